/*
 * Which commit was the last.
 *
 * LMDB writes its two headers in turn, and believes whichever has the higher number. One flipped
 * bit can so undo a commit. After each commit we put a receipt beside both, with a checksum and a
 * copy of each. Where there is none, because Keepsake 1.0 wrote last or a writer was killed, a
 * header can still be told by its list of free pages, which ends with the number of its commit.
 */
#include "internal.h"

#include "portable/xxh64.h"

#include <assert.h>
#include <string.h>

#define MAGIC UINT32_C(0xBEEFC0DE)
#define MAGIC_REVERSED UINT32_C(0xDEC0EFBE)
#define UNKNOWN SIZE_MAX

enum { DATA_VERSION = 1, SECTOR = 512, USUAL_PAGE = 4096, TREE_FLAGS = 0x7e };

static_assert(sizeof(struct header) <= RECEIPT_OFFSET, "a receipt follows its header");
static_assert(sizeof(struct header_page) <= SECTOR, "a header and its receipt fit a sector");

static uint64_t checksum_of(const struct receipt *receipt)
{
    size_t skipped = sizeof receipt->checksum;
    return xxh64((ks_span){(const char *)receipt + skipped, sizeof *receipt - skipped});
}

void receipt_sign(struct receipt *receipt)
{
    receipt->checksum = checksum_of(receipt);
}

static bool is_signed(const struct receipt *receipt)
{
    return receipt->headers[0].magic == MAGIC && receipt->checksum == checksum_of(receipt);
}

const struct header *head_newer(const struct header headers[HEADER_PAGES])
{
    return &headers[headers[1].commit > headers[0].commit];
}

static size_t commit_of(const struct receipt *receipt)
{
    return head_newer(receipt->headers)->commit;
}

static bool is_same(const struct header *left, const struct header *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

static bool is_page_size(size_t size)
{
    return size >= SECTOR && size <= LARGEST_PAGE && (size & (size - 1)) == 0;
}

static bool is_header(const struct header *header, size_t index, size_t page_size)
{
    return header->start.number == index && header->start.kind == PAGE_HEADER &&
           header->magic == MAGIC && header->version == DATA_VERSION &&
           header->free.page_size == page_size &&
           (header->free.flags & TREE_FLAGS) == MDB_INTEGERKEY && header->main.flags == 0;
}

static void read_page(struct pager *pager, uint64_t offset, struct header_page *page)
{
    if (!pager_read(pager, offset, page, sizeof *page))
        memset(page, 0, sizeof *page);
}

/* The first header may be the damaged one, so the second is looked for wherever it could be. */
static size_t find_page_size(struct pager *pager)
{
    struct header_page first, second;
    read_page(pager, 0, &first);
    size_t signed_size = first.receipt.headers[0].free.page_size;
    if (is_signed(&first.receipt) && is_page_size(signed_size))
        return signed_size;
    for (size_t size = SECTOR; size <= LARGEST_PAGE; size *= 2) {
        read_page(pager, size, &second);
        if (is_header(&second.header, 1, size) ||
            (is_signed(&second.receipt) && second.receipt.headers[0].free.page_size == size))
            return size;
    }
    return is_page_size(first.header.free.page_size) ? first.header.free.page_size : USUAL_PAGE;
}

static void read_both(struct pager *pager, struct header_page pages[HEADER_PAGES])
{
    /* Every load comes here, and one call for both is cheaper than two. */
    char both[USUAL_PAGE + sizeof *pages];
    if (pager->page_size == USUAL_PAGE && pager_read(pager, 0, both, sizeof both)) {
        memcpy(&pages[0], both, sizeof *pages);
        memcpy(&pages[1], both + USUAL_PAGE, sizeof *pages);
        return;
    }
    read_page(pager, 0, &pages[0]);
    read_page(pager, pager->page_size, &pages[1]);
}

void head_read(struct pager *pager, struct header_page pages[HEADER_PAGES])
{
    if (pager->page_size) {
        read_both(pager, pages);
        if (is_header(&pages[0].header, 0, pager->page_size) &&
            is_header(&pages[1].header, 1, pager->page_size))
            return;
    }
    size_t page_size = find_page_size(pager);
    if (page_size != pager->page_size)
        pager_set_page_size(pager, page_size);
    read_both(pager, pages);
}

static const struct receipt *latest_receipt(const struct header_page pages[HEADER_PAGES])
{
    const struct receipt *first = &pages[0].receipt, *second = &pages[1].receipt;
    if (!is_signed(first))
        return is_signed(second) ? second : NULL;
    return is_signed(second) && commit_of(second) > commit_of(first) ? second : first;
}

static struct head head_of_receipt(const struct receipt *receipt)
{
    return (struct head){*head_newer(receipt->headers), *receipt, true, true};
}

static bool is_whole(const struct pager *pager, const struct header *header)
{
    return header->last_page < pager_page_count(pager);
}

bool head_accept(const struct pager *pager, const struct header_page pages[HEADER_PAGES],
                 struct head *head)
{
    const struct receipt *receipt = latest_receipt(pages);
    if (!receipt || !is_same(&receipt->headers[0], &pages[0].header) ||
        !is_same(&receipt->headers[1], &pages[1].header))
        return false;
    *head = head_of_receipt(receipt);
    head->is_sound = is_whole(pager, &head->header);
    return true;
}

/* The commit that a header belongs to, going by its list of free pages. */
static size_t trace(struct pager *pager, const struct header *header)
{
    struct free_list list;
    free_list_read(pager, header, &list);
    free_list_free(&list);
    if (!list.is_sound)
        return UNKNOWN;
    return list.last_commit ? list.last_commit : header->main.root != NO_PAGE;
}

/* Whether any page lists what `commit` freed. An interrupted commit may leave one too. */
static bool has_trace_of(struct pager *pager, const struct header *header, size_t commit)
{
    struct branch at = tree_root(header, true);
    ks_span wanted = {(const char *)&commit, sizeof commit};
    for (at.number = HEADER_PAGES; at.number < pager_page_count(pager); at.number++) {
        bool is_sound;
        const struct page *page = pager_page(pager, &at, &is_sound);
        if (page && page->is_well_formed && page->start.kind == PAGE_LEAF &&
            ks_span_compare(page_node(pager, page, page->count - 1).key, wanted) == 0)
            return true;
    }
    return false;
}

static int vote(size_t commit, size_t known)
{
    return commit == UNKNOWN ? 0 : (commit == known + 1) - (commit == known - 1);
}

enum age { OLDER, NEWER, UNDECIDED };

/* Whether a damaged header was written before or after the `known` one. */
static enum age judge_age(struct pager *pager, const struct header *header, size_t traced,
                          const struct header *known)
{
    int stated = header->magic == MAGIC ? vote(header->commit, known->commit) : 0;
    int votes = stated + vote(traced, known->commit);
    if (votes > 0 || vote(traced, known->commit) > 0)
        return NEWER;
    return votes < 0 || !has_trace_of(pager, known, known->commit + 1) ? OLDER : UNDECIDED;
}

static const char *explain_foreign(const struct header_page *page)
{
    /* Other layouts have the magic number at other places, with their version after it. */
    uint32_t words[10];
    memcpy(words, page, sizeof words);
    for (size_t i = 3; i + 1 < sizeof words / sizeof *words; i++) {
        if (words[i] == MAGIC && words[i + 1] != DATA_VERSION)
            return "another version of LMDB made it, and Keepsake needs the files of LMDB 0.9";
        if (words[i] == MAGIC && i * sizeof *words == offsetof(struct header, magic))
            return "both of its headers are damaged, or it is another program's database";
        if (words[i] == MAGIC || words[i] == MAGIC_REVERSED)
            return "it was made on a machine with another word size or byte order";
    }
    return "it is not an LMDB file, or both of its headers are damaged";
}

/*
 * A header that differs from the receipt's copy is damaged, unless it belongs to a later commit.
 * It can also belong to a rival with the same number: a power cut left only the receipt's far
 * copy, and Keepsake 1.0 then carried on from the commit before.
 */
static bool supersedes(const struct header_page *page, const struct receipt *receipt)
{
    if (!receipt || page->header.commit > commit_of(receipt))
        return true;
    return page->header.commit == commit_of(receipt) && is_signed(&page->receipt) &&
           commit_of(&page->receipt) < commit_of(receipt) &&
           !is_same(&page->header, head_newer(receipt->headers));
}

const char *head_deduce(struct pager *pager, const struct header_page pages[HEADER_PAGES],
                        struct head *head)
{
    const struct receipt *receipt = latest_receipt(pages);
    size_t traced[HEADER_PAGES], known = UNKNOWN;
    bool is_good[HEADER_PAGES];
    for (size_t i = 0; i < HEADER_PAGES; i++) {
        const struct header *header = &pages[i].header;
        traced[i] = trace(pager, header);
        bool is_true = is_header(header, i, pager->page_size) && header->commit == traced[i] &&
                       header->commit != UNKNOWN && (header->commit % 2 == i || !header->commit);
        is_good[i] = is_true || (receipt && is_same(header, &receipt->headers[i]));
        if (is_true && supersedes(&pages[i], receipt) &&
            (known == UNKNOWN || header->commit > pages[known].header.commit))
            known = i;
    }

    /* The two lists of free pages may share the page that is damaged. */
    const struct header stated[] = {pages[0].header, pages[1].header}, *newer = head_newer(stated);
    if (known == UNKNOWN && is_header(&stated[0], 0, pager->page_size) &&
        is_header(&stated[1], 1, pager->page_size) && vote(stated[0].commit, stated[1].commit) &&
        (!receipt || (!is_good[0] && !is_good[1] && newer->commit > commit_of(receipt) + 1)))
        known = (size_t)(newer - stated);

    if (known != UNKNOWN) {
        *head = (struct head){pages[known].header, .had_receipts = receipt};
        head->is_sound = is_good[0] && is_good[1];
    } else if (receipt) {
        *head = head_of_receipt(receipt);
        known = head->header.commit % 2;
    } else {
        return explain_foreign(&pages[0]);
    }

    const struct header *other = &pages[!known].header;
    enum age age = is_good[!known] ? OLDER : judge_age(pager, other, traced[!known], &head->header);
    if (age == UNDECIDED)
        return "the header of its last commit is damaged";
    if (age == NEWER) {
        size_t commit = head->header.commit + 1;
        *head = (struct head){*other, .had_receipts = receipt};
        head->header.commit = commit;
    }
    head->is_sound &= is_whole(pager, &head->header);
    return NULL;
}
