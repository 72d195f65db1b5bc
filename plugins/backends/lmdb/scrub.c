/*
 * Erasing what LMDB leaves behind.
 *
 * Removed bytes stay in free pages, and LMDB, which uses its buffers again, also copies them into
 * the unused parts of live ones. Writing zeros over both changes nothing that the last commit
 * needs, so it may stop at any moment. A database remembers which pages it has scrubbed, and after
 * the first time looks only at those that its commits have changed since.
 */
#include "internal.h"

#include "common/files/place.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 256 * 1024, SPARE_ROOM = 256 * 1024 };

struct extent {
    uint64_t offset;
    uint64_t size;
};

struct scrubbing {
    struct walk walk;
    struct database *database;
    const struct free_list *free;
    ks_buffer extents; /* What is to be zeros. Nothing is written until every page has passed. */
    bool has_flaw;
};

static bool is_zeros(const char *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void add_extent(struct scrubbing *self, uint64_t offset, uint64_t size)
{
    if (size)
        ks_buffer_append(&self->extents, &(struct extent){offset, size}, sizeof(struct extent));
}

static uint64_t offset_of(const struct scrubbing *self, size_t number)
{
    return (uint64_t)number * self->database->pager.page_size;
}

/* A page that no commit has changed has no descendant that one has. */
static bool is_unscrubbed(struct walk *walk, const struct branch *at)
{
    const struct scrubbing *self = (struct scrubbing *)walk;
    return !self->has_flaw && !page_set_has(&self->database->scrubbed, at->number);
}

/* A damaged size must not make us take the end of a record for unused. */
static void note_end_of_record(struct scrubbing *self, const struct page *leaf,
                               const struct node *node)
{
    struct pager *pager = &self->database->pager;
    struct record record;
    char rest[LARGEST_PAGE];
    if (!record_locate(pager, leaf, node, &record) ||
        page_set_has(&self->free->pages, node->overflow)) {
        self->has_flaw = true;
        return;
    }
    uint64_t end = record.offset + record.size;
    size_t size = (size_t)(offset_of(self, node->overflow + overflow_run(pager, node->size)) - end);
    if (!pager_read(pager, end, rest, size) || is_zeros(rest, size))
        return;
    if (record_is_intact(pager, &record))
        add_extent(self, end, size);
}

/* A value of the free list, which has been checked, uses only as many words as its first says. */
static void note_end_of_numbers(struct scrubbing *self, const struct page *leaf,
                                const struct node *node)
{
    struct pager *pager = &self->database->pager;
    struct page_start start = {0};
    uint64_t value = offset_of(self, leaf->number) + node->position, end = value + node->size;
    size_t count = 0;
    if (node->overflow) {
        self->has_flaw |= !pager_read(pager, offset_of(self, node->overflow), &start, sizeof start);
        value = offset_of(self, node->overflow) + sizeof start;
        end = offset_of(self, node->overflow + start.run);
    }
    self->has_flaw |= !pager_read(pager, value, &count, sizeof count);
    uint64_t used = value + ((uint64_t)count + 1) * sizeof count;
    if (used < end)
        add_extent(self, used, end - used);
}

static void note_page(struct walk *walk, const struct branch *at, const struct page *page,
                      bool is_sound)
{
    struct scrubbing *self = (struct scrubbing *)walk;
    if (!is_sound || page_set_has(&self->free->pages, at->number)) {
        self->has_flaw = true;
        return;
    }
    size_t gap = (size_t)(page->start.gap_end - page->start.gap_start);
    if (!is_zeros(page->bytes + page->start.gap_start, gap))
        add_extent(self, offset_of(self, at->number) + page->start.gap_start, gap);
    for (size_t i = 0; page->start.kind == PAGE_LEAF && i < page->count; i++) {
        struct node node = page_node(&self->database->pager, page, i);
        if (at->lists_free_pages)
            note_end_of_numbers(self, page, &node);
        else if (node.overflow && !page_set_has(&self->database->scrubbed, node.overflow))
            note_end_of_record(self, page, &node);
    }
}

/* Past the last page there may be what an interrupted commit wrote. */
static void note_free_pages(struct scrubbing *self)
{
    const struct database *database = self->database;
    size_t count = pager_page_count(&database->pager), first = HEADER_PAGES;
    for (size_t number = first; number <= count; number++) {
        if (number < count && !page_set_has(&database->scrubbed, number) &&
            (number > database->head.header.last_page || page_set_has(&self->free->pages, number)))
            continue;
        add_extent(self, offset_of(self, first), offset_of(self, number - first));
        first = number + 1;
    }
}

/* Zeros are left alone, so that a hole in the file still takes no room on the disk. */
static files_code erase(struct database *database, struct extent extent, char *chunk)
{
    size_t step = database->pager.page_size;
    for (uint64_t done = 0; done < extent.size; done += CHUNK) {
        size_t size = extent.size - done < CHUNK ? (size_t)(extent.size - done) : CHUNK;
        size_t first = 0, end = size;
        if (pager_read(&database->pager, extent.offset + done, chunk, size)) {
            while (end - first >= step && is_zeros(chunk + first, step))
                first += step;
            while (end - first >= step && is_zeros(chunk + end - step, step))
                end -= step;
            if (is_zeros(chunk + first, end - first))
                continue;
        }
        memset(chunk, 0, size);
        files_code code =
            writer_write(database->env, extent.offset + done + first, chunk, end - first);
        if (code)
            return code;
    }
    return 0;
}

static ks_status erase_all(struct database *database, ks_span extents, ks_error **err)
{
    char *chunk = malloc(CHUNK);
    ks_status status = chunk ? writer_open(database, err) : KS_NO_MEMORY;
    if (status != KS_OK) {
        free(chunk);
        return status;
    }
    /* The commit before is about to go, so the last must be durable, even if its writer died. */
    int code = mdb_env_sync(database->env, true);
    for (size_t at = 0; !code && at < extents.size; at += sizeof(struct extent)) {
        struct extent extent;
        memcpy(&extent, extents.data + at, sizeof extent);
        code = erase(database, extent, chunk);
    }
    free(chunk);
    /* LMDB's buffers hold old bytes too. A new receipt makes every other context drop its own. */
    database->head.receipt.scrubs++;
    if (!code)
        code = writer_finish(database);
    writer_close(database);
    pager_forget(&database->pager);
    database_check_pager(database, NULL);

    page_set_free(&database->scrubbed);
    if (!code && page_set_make(&database->scrubbed, &database->pager))
        for (size_t number = 0; number < database->scrubbed.count; number++)
            page_set_put(&database->scrubbed, number, true);
    database_check_pager(database, NULL);
    return database_check(database, code, "write", err);
}

/* KS_DAMAGED, with nothing written, if a page is not as it should be. */
static ks_status scrub_in_place(struct database *database, ks_error **err)
{
    struct free_list free_list;
    struct scrubbing self = {{is_unscrubbed, note_page}, database, &free_list};
    self.has_flaw = !commit_reads_free_list(database, &free_list);
    tree_walk(&database->pager, tree_root(&database->head.header, true), &self.walk);
    tree_walk(&database->pager, tree_root(&database->head.header, false), &self.walk);
    note_free_pages(&self);

    ks_status status = self.extents.failed ? KS_NO_MEMORY : database_check_pager(database, err);
    if (status == KS_OK)
        status =
            self.has_flaw ? KS_DAMAGED : erase_all(database, ks_buffer_span(&self.extents), err);
    ks_buffer_free(&self.extents);
    free_list_free(&free_list);
    return status;
}

/* A rebuild at least halves the file, so that all of them together cost no more than two. */
static bool is_mostly_free(const struct database *database)
{
    const struct tree *tree = &database->head.header.main;
    uint64_t used = (uint64_t)tree->branches + tree->leaves + tree->overflows;
    return database->pager.size > 2 * used * database->pager.page_size + SPARE_ROOM;
}

static ks_status rebuild(struct database *database, ks_error **err)
{
    ks_status status = commit_survey(database, err);
    return status == KS_OK ? writer_rebuild(database, err) : status;
}

/* A rebuild that was interrupted has left a copy of every record. */
static ks_status remove_staged(const struct database *database, ks_error **err)
{
    struct files_io io = {err, database->timeout_ms};
    char *staged = files_place_staged(database->target, "");
    ks_status status = staged ? files_remove(&io, staged) : KS_NO_MEMORY;
    free(staged);
    return status;
}

ks_status database_scrub(struct database *database, ks_error **err)
{
    ks_status status = remove_staged(database, err);
    if (status != KS_OK || !database->exists)
        return status;
    /* Only a receipt shows that the free pages really are, and an empty commit makes one. */
    if (!database->head.has_receipt)
        status = database_commit(database, NULL, err);
    /* Even a file that is about to be replaced is scrubbed, since others may have it open. */
    if (status == KS_OK)
        status = scrub_in_place(database, err);
    if (status == KS_DAMAGED)
        return rebuild(database, err);
    /* The bytes have gone, so it is no failure if there is no room to shrink the file. */
    if (status == KS_OK && is_mostly_free(database))
        rebuild(database, NULL);
    return status;
}

ks_status database_drop_old_keys(struct database *database, ks_error **err)
{
    bool has_branches = database->exists && database->head.header.main.branches > 0;
    return has_branches ? rebuild(database, err) : KS_OK;
}
