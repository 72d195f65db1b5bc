/*
 * What the parts of a database share. From the bottom up:
 *
 *     tree.c       LMDB's pages: reading, checking and walking them
 *     head.c       its two headers, and the receipt that we add to them
 *     survey.c     all that can be found in a file that is damaged or has no receipt
 *     database.c   transactions, and reading
 *     writer.c     what LMDB does for us: a commit, and a new file
 *     commit.c     deciding whether and how it may
 *     scrub.c      erasing
 *
 * Three things vouch for a record. Its *witness* is a second key that repeats its checksum. The
 * *total* is a key that names the last commit and sums up all records. The *receipt* beside LMDB's
 * headers says that we made that commit, so that the other two are up to date.
 *
 * The total sorts after every record and before every witness. So a page that leads to both a
 * record and its witness leads to the total too, and cannot be an old one without that showing.
 */
#ifndef LMDB_INTERNAL_H
#define LMDB_INTERNAL_H

#include "database.h"
#include "system.h"

#include "common/files/disk.h"

#define FORMAT_KEY "keepsake"
#define FORMAT "1"
#define TOTAL_KEY "total"
#define WITNESS_PREFIX "witness/"

/* LMDB 0.9's layout, which is in the machine's own word size and byte order. */

enum { PAGE_BRANCH = 1, PAGE_LEAF = 2, PAGE_OVERFLOW = 4, PAGE_HEADER = 8 };
enum { HEADER_PAGES = 2, LONGEST_KEY = 511, DEEPEST_TREE = 32, LARGEST_PAGE = 32 * 1024 };

#define NO_PAGE SIZE_MAX

struct page_start {
    size_t number;
    uint16_t unused;
    uint16_t kind;
    union {
        struct {
            uint16_t gap_start; /* The offsets of the nodes end here, */
            uint16_t gap_end;   /* and the nodes fill the page from here. */
        };
        uint32_t run; /* How many pages an overflow has. */
    };
};

struct tree {
    uint32_t page_size; /* In the tree of free pages alone. */
    uint16_t flags;
    uint16_t depth;
    size_t branches;
    size_t leaves;
    size_t overflows;
    size_t entries;
    size_t root;
};

struct header {
    struct page_start start;
    uint32_t magic;
    uint32_t version;
    size_t map_address;
    size_t map_size;
    struct tree free; /* From a commit's number to the pages that it freed. */
    struct tree main;
    size_t last_page;
    size_t commit;
};

/* tree.c */

enum { CACHE_WAYS = 64 };

struct page {
    size_t number;
    uint64_t epoch;
    bool lists_free_pages;
    bool is_well_formed;
    struct page_start start;
    size_t count; /* Of nodes. */
    char bytes[];
};

struct pager {
    files_handle file;
    uint64_t size;
    size_t page_size;
    /* A failure is noted here, and to the caller looks like damage. Check before blaming any. */
    files_code read_failure;
    bool is_short_of_memory;
    /* Each level has its own places, so a page stays while its descendants are read. */
    uint64_t epoch;
    struct page *cache[DEEPEST_TREE][CACHE_WAYS];
};

/* The keys from `low` up to but not including `high`. A bound with no data is no bound. */
struct range {
    ks_span low;
    ks_span high;
};

struct node {
    ks_span key;
    size_t child;    /* In a branch. */
    size_t size;     /* In a leaf: of the value, */
    size_t overflow; /* which starts in this page if it is not 0, */
    size_t position; /* and otherwise at this place in the leaf. */
    size_t end;      /* Where the next node starts. */
};

/* A place in a tree. */
struct branch {
    const struct tree *tree;
    bool lists_free_pages;
    size_t number;
    size_t level;
    struct range range;
};

struct walk {
    /* Optional. Whether to read this page and those below it. */
    bool (*wants)(struct walk *walk, const struct branch *at);
    /* `page` is NULL if it cannot be read. Only a sound page's children are visited. */
    void (*visit)(struct walk *walk, const struct branch *at, const struct page *page,
                  bool is_sound);
};

struct page_set {
    uint8_t *bits;
    size_t count;
};

struct free_list {
    struct page_set pages;
    struct page_set own_pages; /* Those that hold the list. */
    size_t last_commit;        /* That freed any. Every commit but the first does. */
    uint64_t checksum;
    bool is_sound;
};

/* A set of the file's pages, at first empty. Other numbers are never in it. */
bool page_set_make(struct page_set *set, struct pager *pager);
bool page_set_has(const struct page_set *set, size_t number);
void page_set_put(struct page_set *set, size_t number, bool is_in);
void page_set_free(struct page_set *set);

/* False if any of the bytes cannot be read. */
bool pager_read(struct pager *pager, uint64_t offset, void *into, size_t size);
size_t pager_page_count(const struct pager *pager);
void pager_set_page_size(struct pager *pager, size_t page_size);
void pager_forget(struct pager *pager);

/* The page stays until another of the same level is asked for. NULL if it cannot be read. */
const struct page *pager_page(struct pager *pager, const struct branch *at, bool *is_sound);

/* Where the offsets at the start of a page say that a node is. */
size_t page_node_position(const struct page *page, size_t index);

/* False if no node can be at `position`. For a page that need not be well formed. */
bool page_parse_node(const struct pager *pager, const struct page *page, bool is_leaf,
                     size_t position, struct node *node);

/* These three are for a sound page. A search finds the last key up to `key`, or else the first. */
size_t page_search(const struct pager *pager, const struct page *page, ks_span key);
struct node page_node(const struct pager *pager, const struct page *page, size_t index);
struct branch page_child(const struct pager *pager, const struct page *page,
                         const struct branch *at, size_t index);

bool range_has(struct range range, ks_span key);
bool key_starts_with(ks_span key, ks_span prefix);

/* How many pages a value of this size needs to itself. */
size_t overflow_run(const struct pager *pager, size_t size);

/* Find a leaf node's record. False if its overflow is not what the node says. */
bool record_locate(struct pager *pager, const struct page *leaf, const struct node *node,
                   struct record *record);
bool record_is_intact(struct pager *pager, const struct record *record);

struct branch tree_root(const struct header *header, bool of_free_pages);
void tree_walk(struct pager *pager, struct branch at, struct walk *walk);

/* KS_OK, KS_MISSING, or KS_DAMAGED if a page on the way is not sound. */
ks_status tree_find(struct pager *pager, const struct header *header, ks_span key,
                    const struct page **leaf, struct node *node);

void free_list_read(struct pager *pager, const struct header *header, struct free_list *list);
void free_list_free(struct free_list *list);

/* head.c */

struct receipt {
    uint64_t checksum; /* Of the rest. */
    uint64_t total;
    uint64_t free_list_checksum;
    uint64_t scrubs; /* Changed by a scrub, so that other contexts notice one. */
    struct header headers[HEADER_PAGES];
};

enum { RECEIPT_OFFSET = 160 };

/* The start of a header page. It fits a sector, which a disk writes whole or not at all. */
struct header_page {
    union {
        struct header header;
        char room[RECEIPT_OFFSET];
    };
    struct receipt receipt;
};

/* The last commit, as far as the header pages tell. */
struct head {
    struct header header;
    struct receipt receipt;
    bool has_receipt;  /* For this very commit. */
    bool had_receipts; /* For this or an earlier one. */
    bool is_sound;     /* LMDB would find the same commit, and all its pages are in the file. */
};

/* Read both header pages, finding the size of a page if the pager does not know it. */
void head_read(struct pager *pager, struct header_page pages[HEADER_PAGES]);

/* True, and the head, if a receipt vouches for both headers. It needs no lock. */
bool head_accept(const struct pager *pager, const struct header_page pages[HEADER_PAGES],
                 struct head *head);

/* Otherwise work out the last commit, under the lock. Returns why that cannot be done, or NULL. */
const char *head_deduce(struct pager *pager, const struct header_page pages[HEADER_PAGES],
                        struct head *head);

const struct header *head_newer(const struct header headers[HEADER_PAGES]);
void receipt_sign(struct receipt *receipt);

/* survey.c */

struct witness {
    uint64_t checksum;
    uint64_t overflow;
};

struct total {
    uint64_t commit;
    uint64_t sum;
};

struct entry {
    ks_span key;
    struct record record;
    bool is_lost; /* There is or may be such a record, but none can be trusted. */
};

struct survey {
    struct entry *entries; /* In the order of their keys. */
    size_t count;
    ks_buffer keys;
    uint64_t sum;
    bool knows_every_key;
    bool is_complete;  /* It knows every key, and no entry is lost. */
    bool is_sound;     /* Every page is in order, so that LMDB may touch any. */
    bool is_witnessed; /* Every record has its witness, and there are no others. */
    files_code read_failure;
};

/* What a record adds to the total. */
uint64_t total_term(ks_span key, uint64_t checksum);

/* Make the key of a record's witness in `room`. */
ks_span witness_key(ks_span key, char room[LONGEST_KEY]);

/* KS_OK, KS_NO_MEMORY, or KS_UNAVAILABLE with the reason that the file is not ours to read. */
ks_status survey_make(struct pager *pager, const struct head *head, struct survey *survey,
                      const char **refusal);

/* The index of the first entry whose key is not less than `key`. */
size_t survey_seek(const struct survey *survey, ks_span key);
const struct entry *survey_find(const struct survey *survey, ks_span key);
void survey_free(struct survey *survey);

/* database.c */

struct database {
    const char *path;

    /* The transaction. */
    uint32_t timeout_ms;
    bool writable;
    char *target; /* Once it is locked: the path, with a link followed. */
    files_handle lock;

    /* What is known of the file. It is forgotten when anybody else changes the file. */
    bool exists;
    struct file_stamp stamp;
    struct header_page header_pages[HEADER_PAGES];
    bool knows_head;
    struct head head;
    bool is_surveyed;
    struct survey survey;
    struct pager pager;
    MDB_env *env;
    struct page_set scrubbed; /* The pages that hold nothing to erase. */
    bool is_folder_synced;
};

ks_status database_refuse(const struct database *database, const char *why, ks_error **err);

/* Report a code of LMDB's or of the system's. Code 0 is KS_OK. */
ks_status database_check(const struct database *database, int code, const char *verb,
                         ks_error **err);

/* Report the failure that the pager has noted, if any, and clear it. */
ks_status database_check_pager(struct database *database, ks_error **err);

/* Close the file, and forget all that is known of it. */
void database_forget(struct database *database);
void database_forget_survey(struct database *database);

/* Under the lock: catch up with the file, and find its last commit. */
ks_status database_refresh(struct database *database, ks_error **err);

/* Under the lock: survey the file, unless that has been done. */
ks_status database_survey(struct database *database, ks_error **err);

/* Find a record that its witness vouches for. KS_DAMAGED if it takes a survey to tell. */
ks_status database_find(struct database *database, ks_span key, struct record *record,
                        struct witness *witness);

/* writer.c */

struct change {
    ks_span key;
    ks_span record; /* No data for a removal. */
};

struct commit {
    const struct change *changes;
    size_t count;
    uint64_t sum;                      /* Of all records, once the changes are made. */
    bool renews_witnesses;             /* First replace them all, from the survey. */
    const struct page_set *free_pages; /* Before the commit, if they are known. */
};

/* Open the file for writing, unless it is. */
ks_status writer_open(struct database *database, ks_error **err);
void writer_close(struct database *database);
files_code writer_write(MDB_env *env, uint64_t offset, const void *bytes, size_t size);

/* Sign the head's receipt, write it beside both headers, and make the file durable. */
int writer_finish(struct database *database);

/* Every page that LMDB will touch must have been checked. */
ks_status writer_commit(struct database *database, const struct commit *commit, ks_error **err);

/* Make the first file, or replace it with one that holds the entries of a complete survey. */
ks_status writer_rebuild(struct database *database, ks_error **err);

/* commit.c */

/* Survey the file afresh, and refuse unless it is complete. */
ks_status commit_survey(struct database *database, ks_error **err);

/* Whether the list of free pages is the one that the receipt vouches for. */
bool commit_reads_free_list(struct database *database, struct free_list *list);

#endif
