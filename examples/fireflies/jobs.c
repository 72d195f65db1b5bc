#include "jobs.h"

#include "notices.h"
#include "saves.h"

#include <SDL.h>

static int pending, saving, failed;

static const char *const headlines[] = {
    [SAVE] = "Could not save",
    [LOAD] = "Could not load",
    [LIST_SAVES] = "Could not list the saves",
    [LIST_BACKUPS] = "Could not list the backups",
    [RESTORE] = "Could not restore the backup",
    [LIST_CONFLICTS] = "Could not look for cloud conflicts",
    [RESOLVE] = "Could not settle the conflict",
    [LIST_PROFILES] = "Could not list the profiles",
    [ADD_PROFILE] = "Could not add the profile",
    [SWITCH_PROFILE] = "Could not store your choice of profile",
};

const char *reason_for(const char *status)
{
    static const struct {
        const char *status, *reason;
    } reasons[] = {
        {"missing", "there is no such save"},
        {"damaged", "the save is damaged"},
        {"too_new", "the save needs a newer Fireflies"},
        {"foreign", "the save is another game's"},
        {"invalid", "the save does not fit this game"},
        {"protected", "the slot holds a save that must be kept"},
        {"full", "the disk is full"},
        {"unavailable", "the save folder is out of reach"},
        {"busy", "another program is using the save"},
    };
    for (size_t i = 0; i < SDL_arraysize(reasons); i++)
        if (SDL_strcmp(status, reasons[i].status) == 0)
            return reasons[i].reason;
    return "something went wrong";
}

static void finish(struct job *job, const char *status, const char *message)
{
    bool is_first_launch = job->kind == SWITCH_PROFILE && SDL_strcmp(status, "missing") == 0;
    job->succeeded = SDL_strcmp(status, "ok") == 0;
    if (!job->succeeded && !is_first_launch) {
        notice_add(FAILURE, message, "%s: %s", headlines[job->kind], reason_for(status));
        failed++;
    }
    pending--;
    saving -= job->kind == SAVE;
    if (job->then)
        job->then(job);
}

void job_start(const struct job *job)
{
    struct job *copy = SDL_malloc(sizeof *copy);
    pending++;
    saving += job->kind == SAVE;
    if (copy) {
        *copy = *job;
        saves_start(copy);
    } else {
        struct job unstarted = *job;
        finish(&unstarted, "no_memory", "there is no memory left");
    }
}

void job_warn(const struct job *job, const char *message)
{
    bool is_about_this_save = SDL_strstr(message, job->result.slot);
    if (job->kind == RESOLVE) /* It is about the conflict that the player has just seen. */
        SDL_Log("%s", message);
    else if (job->kind != LOAD)
        notice_add(WARNING, message, "Saved, with a warning");
    else if (is_about_this_save && SDL_strcmp(job->result.state, "recovered") == 0)
        notice_add(WARNING, message, "The save was damaged, so its backup was loaded");
    else
        notice_add(WARNING, message, "This may not be your latest progress");
}

void job_end(struct job *job, const char *status, const char *message)
{
    finish(job, status, message);
    SDL_free(job);
}

int jobs_pending(void)
{
    return pending;
}

int jobs_saving(void)
{
    return saving;
}

int jobs_failed(void)
{
    return failed;
}
