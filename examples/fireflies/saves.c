/* All of the game's save code. Keepsake's thread does the work, so no frame waits for a disk. */
#include "saves.h"

#include "layouts.h"

static ks_context *saves;
static ks_error *err;
static ks_value *origin; /* The save that was loaded. What a mod has added to it is saved again. */

/* Every job ends here, on the game's thread. */
static void done(void *user, const ks_value *result, const ks_error *error)
{
    struct job *job = user;
    struct list *list = job->list;
    const ks_layout *layout = job->kind == LIST_BACKUPS ? &backup_layout : &row_layout;
    ks_status status =
        list ? ks_value_to_structs(result, layout, list->rows, MOST_ROWS, &list->count, &err)
             : ks_value_to_struct(result, layout, &job->result, &err);
    if (status != KS_OK)
        error = err;
    if (job->kind == LOAD && result) {
        ks_value_release(origin);
        origin = ks_value_retain(ks_value_get(result, "/value"));
        job->world->was_loaded = true;
    }

    const ks_value *warnings = ks_value_get(result, "/warnings");
    for (size_t i = 0; i < ks_value_count(warnings); i++)
        job_warn(job, ks_value_get_text(ks_value_at(warnings, i), "", ""));
    job_end(job, ks_status_name(ks_error_status(error)), ks_error_message(error));
}

/* The world is copied at once, so play goes on while it is written. */
static ks_status save(struct job *job)
{
    bool is_new = !job->world->was_loaded && !job->world->was_saved;
    job->world->was_saved = true;
    ks_save_options options = {.size = sizeof options,
                               .flags = is_new ? KS_SAVE_NEW_GAME : 0,
                               .origin = job->world->was_loaded ? origin : NULL,
                               .summary_layout = &summary_layout,
                               .summary_struct = job->summary};
    return ks_context_save_struct_async(saves, job->slot, &world_layout, job->world, &options, done,
                                        job, &err);
}

static ks_status ask(struct job *job)
{
    switch (job->kind) {
    case SAVE:
        return save(job);
    case LOAD:
        return ks_context_load_struct_async(saves, job->slot, &world_layout, job->world, done, job,
                                            &err);
    case LIST_SAVES:
        return ks_context_list_async(saves, job->slot, KS_LIST_NEWEST_FIRST | KS_LIST_LOAD, done,
                                     job, &err);
    case LIST_BACKUPS:
        return ks_context_history_async(saves, job->slot, done, job, &err);
    case RESTORE:
        return ks_context_restore_async(saves, job->slot, job->name, done, job, &err);
    case LIST_CONFLICTS:
        return ks_context_conflicts_async(saves, job->slot, done, job, &err);
    case RESOLVE:
        return ks_context_resolve_async(saves, job->slot, job->name,
                                        job->takes_other ? KS_CHOICE_TAKE : KS_CHOICE_KEEP, done,
                                        job, &err);
    case LIST_PROFILES:
        return ks_profile_list_async(saves, done, job, &err);
    case ADD_PROFILE:
        return ks_profile_create_async(saves, job->name, done, job, &err);
    case SWITCH_PROFILE:
        return ks_profile_switch_async(saves, job->profile, done, job, &err);
    }
    return KS_MISUSE;
}

const char *saves_open(const char *manifest)
{
    return ks_context_open(manifest, NULL, &saves, &err) == KS_OK ? NULL : ks_error_message(err);
}

void saves_start(struct job *job)
{
    if (ask(job) != KS_OK)
        done(job, NULL, err);
}

void saves_poll(void)
{
    ks_context_poll(saves, NULL); /* Each failure goes to done(). */
}

void saves_close(void)
{
    ks_context_close(saves, NULL); /* It finishes whatever is queued, and calls done(). */
    ks_value_release(origin);
    ks_error_free(err);
}
