/* A journal is one line, "keepsake-batch VERSION DIGEST", and then the JSON with that digest. */
#include "journal.h"

#include "path.h"
#include "place.h"

#include <keepsake/json.h>
#include <keepsake/pointer.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "keepsake-batch "
#define MARK_AND_VERSION MARK "1 "

enum {
    HEADER_SIZE = sizeof MARK_AND_VERSION - 1 + FILES_DIGEST_SIZE + 1,
    LARGEST_JOURNAL = 256 << 20, /* About two million steps. */
};

ks_status files_journal_open(struct files_journal *journal, const char *root)
{
    *journal = (struct files_journal){files_path_add(root, "")};
    journal->folder = files_path_join(root, FILES_HIDDEN_FOLDER "/batch", "");
    journal->path = files_path_join(journal->folder, "journal", "");
    return journal->root && journal->path ? KS_OK : KS_NO_MEMORY;
}

void files_journal_close(struct files_journal *journal)
{
    free(journal->root);
    free(journal->folder);
    free(journal->path);
    ks_value_release(journal->value);
}

/* Steps */

static const ks_value *saves_of(const struct files_journal *journal)
{
    return ks_object_get(journal->value, "saves");
}

size_t files_journal_count(const struct files_journal *journal)
{
    return ks_value_count(saves_of(journal));
}

const char *files_journal_name(const struct files_journal *journal, size_t index)
{
    return ks_value_span(ks_object_key(saves_of(journal), index)).data;
}

const char *files_journal_find(const struct files_journal *journal, const char *name)
{
    if (ks_object_get(saves_of(journal), name))
        return name;
    for (size_t i = 0; i < files_journal_count(journal); i++)
        if (files_names_match(files_journal_name(journal, i), name))
            return files_os_ignores_case(journal->root) ? files_journal_name(journal, i) : NULL;
    return NULL;
}

bool files_journal_step(const struct files_journal *journal, const char *name, size_t index,
                        struct files_step *step)
{
    const ks_value *found = ks_value_at(ks_object_get(saves_of(journal), name), index);
    const char *entry = ks_value_get_text(found, "/entry", FILES_NOT_REGULAR);
    *step = (struct files_step){
        .name = name,
        .entry = *entry ? entry : NULL,
        .before = ks_value_get_text(found, "/before", FILES_NOT_REGULAR),
        .after = ks_value_get_text(found, "/after", FILES_NOT_REGULAR),
        .size = ks_value_get_u64(found, "/size", 0),
        .number = ks_value_get_u64(found, "/file", 0),
    };
    return found;
}

ks_status files_journal_add(struct files_journal *journal, const struct files_step *step)
{
    ks_member members[] = {
        {"entry", ks_value_new_text(step->entry ? step->entry : "")},
        {"before", ks_value_new_text(step->before)},
        {"after", ks_value_new_text(step->after)},
        {"size", ks_value_new_u64(step->size)},
        {"file", ks_value_new_u64(step->number)},
    };
    ks_value *added = ks_value_new_members(members, sizeof members / sizeof *members);
    if (!journal->value)
        journal->value = ks_value_new_object();
    /* A name has no slash, but a pointer must still escape its tildes. */
    ks_buffer pointer = {0};
    ks_buffer_format(&pointer, "/saves/");
    for (const char *at = step->name; *at; at++)
        ks_buffer_append(&pointer, *at == '~' ? "~0" : at, *at == '~' ? 2 : 1);
    ks_buffer_format(&pointer, "/-");
    ks_status status = KS_NO_MEMORY;
    if (journal->value && ks_buffer_text(&pointer))
        status = ks_value_set(&journal->value, pointer.data, added, NULL);
    else
        ks_value_release(added);
    ks_buffer_free(&pointer);
    return status;
}

char *files_journal_staged(const struct files_journal *journal, uint64_t number)
{
    char name[24];
    snprintf(name, sizeof name, "%" PRIu64, number);
    return files_path_join(journal->folder, name, "");
}

char *files_step_path(const struct files_journal *journal, const struct files_step *step)
{
    char *save = files_path_join(journal->root, step->name, "");
    if (!save || !step->entry)
        return save;
    char *history = files_place_history(save);
    char *path = files_path_join(history, step->entry, "");
    free(history);
    free(save);
    return path;
}

/* A history folder that is a link could lead a step out of the store. */
static ks_status digest_step(struct files_io *io, const struct files_step *step, const char *path,
                             struct files_digest *digest)
{
    if (!step->entry)
        return files_digest_file(io, path, digest);
    struct files_info info;
    char *history = files_path_parent(path);
    ks_status status = history ? files_find_itself(io, history, &info) : KS_NO_MEMORY;
    free(history);
    if (status == KS_OK && info.kind != FILES_FOLDER)
        *digest = (struct files_digest){FILES_NOT_REGULAR};
    else if (status == KS_OK && !*step->after && !files_is_absent(path))
        *digest = (struct files_digest){FILES_UNREAD};
    else if (status == KS_OK || status == KS_MISSING)
        status = files_digest_file(io, path, digest);
    return status;
}

ks_status files_step_progress(const struct files_journal *journal, struct files_io *io,
                              const struct files_step *step, enum files_progress *progress)
{
    struct files_digest now = {""};
    char *path = files_step_path(journal, step);
    ks_status status = path ? digest_step(io, step, path, &now) : KS_NO_MEMORY;
    free(path);
    /* A file that has gone may have met the first half of a two-step rename. */
    bool is_as_before =
        !*now.text || !strcmp(now.text, step->before) || !strcmp(now.text, FILES_UNREAD);
    *progress = !strcmp(now.text, step->after) ? FILES_STEP_TAKEN
                : is_as_before                 ? FILES_STEP_PENDING
                                               : FILES_STEP_OVERTAKEN;
    return status;
}

static ks_status refuse_damage(const struct files_journal *journal, struct files_io *io,
                               const char *path)
{
    return ks_error_format(io->err, KS_UNAVAILABLE, NULL,
                           "an interrupted batch cannot be finished, since %s is damaged; to use "
                           "the saves as they are, some perhaps old and some new, move %s away",
                           path, journal->folder);
}

ks_status files_step_verify(const struct files_journal *journal, struct files_io *io,
                            const struct files_step *step)
{
    if (!*step->after)
        return KS_OK;
    struct files_digest found;
    char *staged = files_journal_staged(journal, step->number);
    ks_status status = staged ? files_digest_file(io, staged, &found) : KS_NO_MEMORY;
    if (status == KS_OK && strcmp(found.text, step->after) != 0)
        status = refuse_damage(journal, io, staged);
    free(staged);
    return status;
}

/* Reading */

static bool is_digest(const char *text)
{
    size_t size = strspn(text, "0123456789abcdef");
    return !text[size] && (size == 0 || size == FILES_DIGEST_SIZE);
}

/* Only names that a writer could have been given get past this, so no step leaves the store. */
static bool is_sound(const struct files_journal *journal)
{
    bool sound = ks_value_kind(saves_of(journal)) == KS_KIND_OBJECT;
    for (size_t i = 0; sound && i < files_journal_count(journal); i++) {
        const char *name = files_journal_name(journal, i);
        struct files_step step;
        sound = !files_name_fault(name) &&
                ks_value_kind(ks_object_get(saves_of(journal), name)) == KS_KIND_ARRAY;
        for (size_t j = 0; sound && files_journal_step(journal, name, j, &step); j++)
            sound = (!step.entry || files_is_entry(step.entry)) && is_digest(step.before) &&
                    is_digest(step.after);
    }
    return sound;
}

static ks_status add_header(ks_buffer *into, ks_span body)
{
    return ks_buffer_format(into, MARK_AND_VERSION "%s\n", files_digest_bytes(body).text);
}

static bool is_too_new(const char *text)
{
    return !strncmp(text, MARK, strlen(MARK)) && strtoul(text + strlen(MARK), NULL, 10) > 1;
}

/* The value keeps its first line as "header", by which a cached one is known. */
static ks_status parse(struct files_journal *journal, ks_span text)
{
    if (text.size < HEADER_SIZE)
        return KS_DAMAGED;
    ks_span header = {text.data, HEADER_SIZE};
    ks_span body = {text.data + HEADER_SIZE, text.size - HEADER_SIZE};
    ks_buffer expected = {0};
    ks_status status = add_header(&expected, body);
    if (status == KS_OK && ks_span_compare(ks_buffer_span(&expected), header) != 0)
        status = KS_DAMAGED;
    ks_buffer_free(&expected);
    if (status == KS_OK)
        status = ks_json_read(body, NULL, &journal->value, NULL, NULL);
    if (status == KS_OK && !is_sound(journal))
        status = KS_DAMAGED;
    return status == KS_OK ? ks_object_put(&journal->value, "header", ks_value_new_bytes(header))
                           : status;
}

static ks_status read_whole(struct files_journal *journal, struct files_io *io)
{
    ks_buffer text = {0};
    ks_status status = files_read(io, journal->path, &(ks_fetch){.limit = LARGEST_JOURNAL}, &text);
    if (status == KS_OK && !ks_buffer_text(&text))
        status = KS_NO_MEMORY;
    if (status == KS_OK && is_too_new(text.data))
        status = ks_error_format(io->err, KS_UNAVAILABLE, NULL,
                                 "%s is an interrupted batch of a later release of Keepsake; save "
                                 "once with that release to finish it",
                                 journal->path);
    if (status == KS_OK)
        status = parse(journal, ks_buffer_span(&text));
    ks_buffer_free(&text);
    return status == KS_DAMAGED || status == KS_TOO_LARGE
               ? refuse_damage(journal, io, journal->path)
               : status;
}

static ks_span header_of(const ks_value *value)
{
    return ks_value_span(ks_object_get(value, "header"));
}

bool files_journal_is_same(const ks_value *a, const ks_value *b)
{
    return !ks_span_compare(header_of(a), header_of(b));
}

/* The cache is emptied while it is looked at, so that no other thread can free its value. */
static ks_status read_cached(struct files_journal *journal, struct files_io *io,
                             files_journal_cache *cache)
{
    ks_buffer header = {0};
    ks_fetch fetch = {.limit = HEADER_SIZE, .prefix = true};
    ks_status status = files_read(io, journal->path, &fetch, &header);
    ks_value *known = shared_pointer_exchange(cache, NULL);
    if (status == KS_OK && known && !ks_span_compare(header_of(known), ks_buffer_span(&header)))
        journal->value = ks_value_retain(known);
    else if (status == KS_OK)
        status = read_whole(journal, io);
    if (status == KS_OK)
        ks_value_release(shared_pointer_exchange(cache, ks_value_retain(journal->value)));
    ks_value_release(known);
    ks_buffer_free(&header);
    return status;
}

ks_status files_journal_has_folder(const struct files_journal *journal, struct files_io *io,
                                   bool *has_folder)
{
    struct files_info info;
    files_code code = files_os_inspect(journal->folder, false, &info);
    *has_folder = false;
    if (files_os_cause(code) == FILES_ABSENT || files_os_is_barred(code))
        return KS_OK;
    ks_status status = files_find_itself(io, journal->folder, &info);
    /* Clearing up would remove the files of whichever folder a link leads to. */
    if (status == KS_OK && info.kind != FILES_FOLDER)
        return refuse_damage(journal, io, journal->folder);
    *has_folder = status == KS_OK;
    return status == KS_MISSING ? KS_OK : status;
}

static void forget(struct files_journal *journal)
{
    ks_value_release(journal->value);
    journal->value = NULL;
}

ks_status files_journal_read(struct files_journal *journal, struct files_io *io,
                             files_journal_cache *cache)
{
    forget(journal);
    bool has_folder;
    ks_status status = files_journal_has_folder(journal, io, &has_folder);
    if (status == KS_OK && has_folder)
        status = cache ? read_cached(journal, io, cache) : read_whole(journal, io);
    if (status != KS_OK)
        forget(journal);
    return status == KS_MISSING ? KS_OK : status;
}

/* Writing */

/* The id tells apart two batches that make the same change. */
static ks_status compose(struct files_journal *journal, ks_buffer *text)
{
    char id[32];
    snprintf(id, sizeof id, "%" PRIx32 "-%" PRIx64, files_os_process(), files_os_now());
    ks_buffer body = {0};
    ks_status status = ks_object_put(&journal->value, "id", ks_value_new_text(id));
    if (status == KS_OK)
        status = ks_json_write(journal->value, NULL, &body, NULL);
    if (status == KS_OK)
        status = add_header(text, ks_buffer_span(&body));
    if (status == KS_OK)
        status = ks_buffer_append(text, body.data, body.size);
    ks_buffer_free(&body);
    return status;
}

/* Whatever the journal names must be durable before it is. */
static ks_status stage(struct files_journal *journal, struct files_io *io, const char *staged)
{
    ks_buffer text = {0};
    ks_status status = compose(journal, &text);
    if (status == KS_OK && text.size > LARGEST_JOURNAL)
        status = ks_error_set(io->err, KS_TOO_LARGE, NULL, "the batch changes too many files");
    if (status == KS_OK)
        status = files_write(io, staged, NULL, ks_buffer_span(&text));
    ks_buffer_free(&text);
    return status == KS_OK ? files_sync_folder(io, journal->folder) : status;
}

static ks_status publish(const struct files_journal *journal, struct files_io *io,
                         const char *staged)
{
    files_code code = files_rename(io, staged, journal->path);
    /* A network file system can do the rename and lose the answer. */
    if (code && !files_is_absent(journal->path))
        return files_report(io, KS_UNCERTAIN, journal->path, "may or may not be in place", code);
    if (code)
        return files_check(io, code, "make", journal->path);
    code = files_os_sync_folder(journal->folder);
    return code ? files_report(io, KS_UNSYNCED, journal->path,
                               "is in place, but its folder could not be synced", code)
                : KS_OK;
}

ks_status files_journal_write(struct files_journal *journal, struct files_io *io)
{
    char *staged = files_place_staged(journal->path, "");
    ks_status status = staged ? stage(journal, io, staged) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = publish(journal, io, staged);
    free(staged);
    return status;
}
