/*
 * A 60 Hz loop that autosaves without stalling a frame.
 *
 *     autosave MANIFEST FRAMES
 */
#include <keepsake/keepsake.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES_PER_SECOND = 60, FRAMES_PER_AUTOSAVE = 15, QUIT_TIMEOUT_MS = 5000 };

/* Runs inside ks_slot_poll(), on this thread, so it may touch the game freely. */
static void on_saved(void *user, ks_slot *slot, const ks_error *error)
{
    if (!error) {
        printf("Saved at step %" PRId64 "\n", ks_value_get_i64(ks_slot_value(slot), "/steps", 0));
    } else if (ks_error_status(error) == KS_CONFLICT) {
        /* Unanswered, a conflict fails every later autosave. The other save goes to history. */
        printf("Something else changed the save; keeping this game\n");
        ks_slot_keep_mine_async(slot, on_saved, NULL, NULL);
    } else {
        /* The next autosave tries again. */
        printf("Could not save: %s\n", ks_error_message(error));
    }
}

static ks_status play_frame(ks_value **state, ks_error **err)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000000 / FRAMES_PER_SECOND}, NULL);
    return ks_value_set_i64(state, "/steps", ks_value_get_i64(*state, "/steps", 0) + 1, err);
}

static ks_status play(ks_slot *slot, long frames, ks_error **err)
{
    ks_value *state = ks_value_retain(ks_slot_value(slot));
    ks_status status = KS_OK;
    for (long frame = 1; frame <= frames && status == KS_OK; frame++) {
        status = play_frame(&state, err);
        /* The writer gets a snapshot, which the frames that follow cannot change. */
        if (status == KS_OK && (frame % FRAMES_PER_AUTOSAVE == 0 || frame == frames))
            status = ks_slot_commit_async(slot, state, on_saved, NULL, err);
        if (status == KS_OK)
            status = ks_slot_poll(slot, err);
    }
    ks_value_release(state);
    return status == KS_OK ? ks_slot_flush(slot, QUIT_TIMEOUT_MS, err) : status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: autosave MANIFEST FRAMES\n");
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    ks_context *context;
    ks_slot *slot;
    ks_error *err = NULL;
    ks_status status = ks_context_open(argv[1], NULL, &context, &err);
    if (status == KS_OK)
        status = ks_slot_open(context, "autosave", NULL, &slot, &err);
    if (status == KS_OK) {
        if (ks_slot_problem(slot))
            printf("The save is %s: %s\n", ks_state_name(ks_slot_state(slot)),
                   ks_error_message(ks_slot_problem(slot)));
        status = play(slot, strtol(argv[2], NULL, 10), &err);
    }
    if (status != KS_OK)
        fprintf(stderr, "%s\n", ks_error_message(err));
    ks_error_free(err);
    return ks_context_close(context, NULL) != KS_OK || status != KS_OK;
}
