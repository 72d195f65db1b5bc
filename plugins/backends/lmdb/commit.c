/*
 * Whether and how a commit may go ahead.
 *
 * Usually it is enough to check the list of free pages, and the pages that LMDB will touch. If any
 * is damaged, or the file has no receipt, the whole file is surveyed. A sound one is then written
 * as it is, and a damaged one is first rebuilt, unless that would leave a record behind.
 */
#include "internal.h"

#include "portable/endian.h"

#include <stdlib.h>
#include <string.h>

/* A key that the commit will put or remove. */
struct touch {
    ks_span key;
    bool removes;
};

struct inspection {
    struct walk walk;
    struct pager *pager;
    const struct free_list *free;
    bool has_flaw;
    bool needs_whole_tree;
};

static bool is_in_use(const struct free_list *free, size_t number)
{
    return !page_set_has(&free->pages, number) && !page_set_has(&free->own_pages, number);
}

static void inspect_page(struct walk *walk, const struct branch *at, const struct page *page,
                         bool is_sound)
{
    struct inspection *self = (struct inspection *)walk;
    self->has_flaw |= !is_sound || !is_in_use(self->free, at->number);
}

static size_t count_removals(const struct touch *touches, size_t count)
{
    size_t removals = 0;
    for (size_t i = 0; i < count; i++)
        removals += touches[i].removes;
    return removals;
}

/*
 * A put touches only the pages on the way to its key. A removal may also merge its leaf with a
 * neighbour, and the next removal with the next. If that could leave a branch with one child, LMDB
 * would go on to rearrange the branches, and might look anywhere.
 */
static void inspect(struct inspection *self, struct branch at, const struct touch *touches,
                    size_t count)
{
    bool is_sound;
    const struct page *page = pager_page(self->pager, &at, &is_sound);
    inspect_page(&self->walk, &at, page, is_sound);
    if (self->has_flaw || page->start.kind == PAGE_LEAF)
        return;

    size_t removals = count_removals(touches, count), reached = 0;
    size_t reach = at.level + 2 == at.tree->depth ? removals : 0;
    self->needs_whole_tree |= at.level > 0 && removals + 1 >= page->count;
    for (size_t done = 0, taken; done < count && !self->has_flaw; done += taken) {
        size_t index = page_search(self->pager, page, touches[done].key);
        struct branch child = page_child(self->pager, page, &at, index);
        for (taken = 1; done + taken < count && range_has(child.range, touches[done + taken].key);)
            taken++;
        inspect(self, child, touches + done, taken);
        if (!reach || !count_removals(touches + done, taken))
            continue;
        if (index > reached + reach)
            reached = index - reach;
        for (; reached <= index + reach && reached < page->count; reached++)
            inspect(self, page_child(self->pager, page, &at, reached), NULL, 0);
    }
}

/* The changes are in order, and so then are the touches. `keys` holds those of the witnesses. */
static bool list_touches(const struct commit *commit, struct touch *touches, ks_buffer *keys)
{
    char room[LONGEST_KEY];
    for (size_t i = 0; i < commit->count; i++) {
        ks_span key = witness_key(commit->changes[i].key, room);
        ks_buffer_append(keys, key.data, key.size);
    }
    if (keys->failed)
        return false;
    touches[commit->count] = (struct touch){ks_span_of(TOTAL_KEY)};
    for (size_t i = 0, used = 0; i < commit->count; i++) {
        const struct change *change = &commit->changes[i];
        ks_span key = {keys->data + used, witness_key(change->key, room).size};
        touches[i] = (struct touch){change->key, !change->record.data};
        touches[commit->count + 1 + i] = (struct touch){key, !change->record.data};
        used += key.size;
    }
    return true;
}

static bool has_sound_pages(struct database *database, const struct commit *commit,
                            const struct free_list *free_list)
{
    struct inspection self = {{NULL, inspect_page}, &database->pager, free_list};
    struct branch root = tree_root(&database->head.header, false);
    size_t count = 2 * commit->count + 1;
    struct touch *touches = malloc(count * sizeof *touches);
    ks_buffer keys = {0};
    if (touches && list_touches(commit, touches, &keys))
        inspect(&self, root, touches, count);
    else
        self.has_flaw = database->pager.is_short_of_memory = true;
    if (self.needs_whole_tree && !self.has_flaw)
        tree_walk(&database->pager, root, &self.walk);
    ks_buffer_free(&keys);
    free(touches);
    return !self.has_flaw;
}

static uint64_t term_of(const struct change *change)
{
    return change->record.data
               ? total_term(change->key, load_le(change->record.data, CHECKSUM_SIZE))
               : 0;
}

/* LMDB frees the overflow of a record that it replaces, so that must be the record's own. */
static bool sum_by_witnesses(struct database *database, struct commit *commit)
{
    commit->sum = database->head.receipt.total;
    for (size_t i = 0; i < commit->count; i++) {
        const struct change *change = &commit->changes[i];
        struct record old;
        struct witness witness;
        ks_status status = database_find(database, change->key, &old, &witness);
        if (status == KS_OK && (!old.overflow || old.overflow == witness.overflow))
            commit->sum -= total_term(change->key, old.checksum);
        else if (status != KS_MISSING)
            return false;
        commit->sum += term_of(change);
    }
    return true;
}

static void sum_by_survey(const struct survey *survey, struct commit *commit)
{
    commit->sum = survey->sum;
    for (size_t i = 0; i < commit->count; i++) {
        const struct entry *old = survey_find(survey, commit->changes[i].key);
        commit->sum -= old ? total_term(old->key, old->record.checksum) : 0;
        commit->sum += term_of(&commit->changes[i]);
    }
}

bool commit_reads_free_list(struct database *database, struct free_list *list)
{
    const struct head *head = &database->head;
    *list = (struct free_list){0};
    if (head->has_receipt && head->is_sound)
        free_list_read(&database->pager, &head->header, list);
    return list->is_sound && list->checksum == head->receipt.free_list_checksum;
}

ks_status commit_survey(struct database *database, ks_error **err)
{
    ks_status status = database_survey(database, err);
    if (status == KS_OK)
        status = database_check(database, database->survey.read_failure, "read", err);
    if (status != KS_OK || database->survey.is_complete)
        return status;
    return ks_error_format(err, KS_UNAVAILABLE, NULL,
                           "cannot write %s: it is damaged, and a write could make that worse; "
                           "`keepsake copy --stores` can copy out the saves that are sound",
                           database->path);
}

static ks_status commit_after_survey(struct database *database, struct commit *commit,
                                     ks_error **err)
{
    ks_status status = commit_survey(database, err);
    if (status == KS_OK && !database->survey.is_sound) {
        status = writer_rebuild(database, err);
        if (status == KS_OK)
            status = commit_survey(database, err);
        if (status == KS_OK && !database->survey.is_sound)
            status = database_refuse(database, "the disk does not keep what is written to it", err);
    }
    if (status != KS_OK)
        return status;
    sum_by_survey(&database->survey, commit);
    commit->renews_witnesses = !database->survey.is_witnessed;
    return writer_commit(database, commit, err);
}

static ks_status commit_changes(struct database *database, struct commit *commit, ks_error **err)
{
    struct free_list free_list;
    bool is_safe = commit_reads_free_list(database, &free_list) &&
                   sum_by_witnesses(database, commit) &&
                   has_sound_pages(database, commit, &free_list);
    ks_status status = database_check_pager(database, err);
    commit->free_pages = is_safe ? &free_list.pages : NULL;
    if (status == KS_OK)
        status = is_safe ? writer_commit(database, commit, err)
                         : commit_after_survey(database, commit, err);
    commit->free_pages = NULL;
    free_list_free(&free_list);
    return status;
}

static int by_key(const void *left, const void *right)
{
    return ks_span_compare(((const struct change *)left)->key, ((const struct change *)right)->key);
}

ks_status database_commit(struct database *database, const ks_value *changes, ks_error **err)
{
    size_t count = ks_value_count(changes);
    struct change *sorted = malloc((count + 1) * sizeof *sorted);
    if (!sorted)
        return KS_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const ks_value *record = ks_value_at(changes, i);
        sorted[i] = (struct change){ks_value_span(ks_object_key(changes, i))};
        if (ks_value_kind(record) != KS_KIND_NULL)
            sorted[i].record = ks_value_span(record);
    }
    qsort(sorted, count, sizeof *sorted, by_key);

    ks_status status = database->exists ? KS_OK : writer_rebuild(database, err);
    if (status == KS_OK)
        status = commit_changes(database, &(struct commit){sorted, count}, err);
    free(sorted);
    return status;
}
