/*
 * What a reader sees of a batch that is committed but not finished: the files as they will be. It
 * takes no lock and changes nothing.
 */
#include "path.h"
#include "transaction.h"

#include <stdlib.h>
#include <string.h>

static bool find_step(const struct files_journal *journal, const char *name, const char *entry,
                      struct files_step *step)
{
    name = files_journal_find(journal, name);
    for (size_t i = 0; name && files_journal_step(journal, name, i, step); i++)
        if (!ks_span_compare(ks_span_of(step->entry), ks_span_of(entry)))
            return true;
    return false;
}

static ks_status read_step(const struct files_journal *journal, struct files_io *io,
                           const struct files_step *step, ks_fetch *fetch, ks_buffer *into,
                           bool *is_pending)
{
    enum files_progress progress;
    ks_status status = files_step_progress(journal, io, step, &progress);
    *is_pending = status == KS_OK && progress == FILES_STEP_PENDING;
    if (!*is_pending)
        return status;
    if (!*step->after)
        return KS_MISSING;
    char *numbered = files_journal_staged(journal, step->number);
    status = numbered ? files_step_verify(journal, io, step) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = files_read(io, numbered, fetch, into);
    free(numbered);
    return status;
}

/*
 * The batch may be finished meanwhile, and its numbered file be gone or be the next batch's. Then
 * the answer is dropped, and the save's own file has the right one.
 */
static ks_status read_while_it_stands(struct files_journal *journal, struct files_store *store,
                                      struct files_io *io, const struct files_step *step,
                                      ks_fetch *fetch, ks_buffer *into, bool *is_pending)
{
    size_t start = into->size;
    ks_status status = read_step(journal, io, step, fetch, into, is_pending);
    if (!*is_pending)
        return status;
    ks_value *before = ks_value_retain(journal->value);
    ks_error *error = NULL;
    ks_status again =
        files_journal_read(journal, &(struct files_io){&error, io->timeout_ms}, &store->journal);
    *is_pending = again == KS_OK && files_journal_is_same(before, journal->value);
    ks_value_release(before);
    if (*is_pending)
        return status;

    into->size = start;
    fetch->as_expected = false;
    files_replace_error(io, error);
    return again;
}

ks_status files_pending_read(struct files_store *store, struct files_io *io, const char *save,
                             ks_fetch *fetch, ks_buffer *into, bool *is_pending)
{
    struct files_journal journal;
    struct files_step step;
    char *root = files_path_parent(save);
    *is_pending = false;
    ks_status status = files_journal_open(&journal, root);
    if (status == KS_OK)
        status = files_journal_read(&journal, io, &store->journal);
    if (status == KS_OK && find_step(&journal, files_path_name(save), fetch->entry, &step))
        status = read_while_it_stands(&journal, store, io, &step, fetch, into, is_pending);
    files_journal_close(&journal);
    free(root);
    return status;
}

/* A step that is taken counts too, since that may have happened after the folder was read. */
static ks_status amend(const struct files_journal *journal, struct files_io *io,
                       const struct files_step *step, ks_value **sizes)
{
    enum files_progress progress;
    const char *key = step->entry ? step->entry : step->name;
    ks_status status = files_step_progress(journal, io, step, &progress);
    if (status != KS_OK || progress == FILES_STEP_OVERTAKEN)
        return status;
    if (*step->after)
        return ks_object_put(sizes, key, ks_value_new_u64(step->size));
    return ks_object_put(sizes, key, ks_value_new_null());
}

ks_status files_pending_entries(const struct files_journal *journal, struct files_io *io,
                                const char *name, ks_value **sizes)
{
    ks_status status = KS_OK;
    struct files_step step;
    name = files_journal_find(journal, name);
    for (size_t i = 0; name && status == KS_OK && files_journal_step(journal, name, i, &step); i++)
        if (step.entry)
            status = amend(journal, io, &step, sizes);
    return status;
}

ks_status files_pending_saves(const struct files_journal *journal, struct files_io *io,
                              const char *only, ks_value **sizes)
{
    ks_status status = KS_OK;
    struct files_step step;
    for (size_t i = 0; status == KS_OK && i < files_journal_count(journal); i++) {
        const char *name = files_journal_name(journal, i);
        if ((!only || !strcmp(name, only)) && find_step(journal, name, NULL, &step))
            status = amend(journal, io, &step, sizes);
    }
    return status;
}
