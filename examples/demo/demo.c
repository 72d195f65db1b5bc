/* Count one more launch in a cartridge's save: demo MANIFEST CARTRIDGE-FOLDER */
#include <inttypes.h>
#include <keepsake/keepsake.h>
#include <stdio.h>

/* It runs on what is stored now, under the save's lock, so two games never lose a count. */
static ks_status count_launch(void *user, ks_value **save, ks_error **err)
{
    int64_t launches = ks_value_get_i64(*save, "/demo.launches", 0);
    return ks_value_set_i64(save, "/demo.launches", launches + 1, err);
}

static ks_status play(ks_context *context, ks_error **err)
{
    ks_slot *progress;
    ks_status status = ks_slot_open(context, "progress", NULL, &progress, err);
    if (status != KS_OK)
        return status;

    /* A save that does not load leaves the game its defaults, and cannot be overwritten. */
    if (ks_slot_problem(progress))
        printf("Playing without a save: %s\n", ks_error_message(ks_slot_problem(progress)));
    printf("Hello, %s.\n", ks_value_get_text(ks_slot_value(progress), "/demo.player", "stranger"));

    status = ks_slot_update(progress, count_launch, NULL, err);
    if (status == KS_OK)
        printf("Saved launch number %" PRId64 ".\n",
               ks_value_get_i64(ks_slot_value(progress), "/demo.launches", 0));
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: demo MANIFEST CARTRIDGE-FOLDER\n", stderr);
        return 2;
    }

    ks_error *err = NULL;
    ks_context *context;
    ks_status status = ks_context_open(argv[1], NULL, &context, &err);
    if (status == KS_OK)
        status = ks_context_define(context, "cartridge", argv[2], &err);
    if (status == KS_OK)
        status = play(context, &err);
    if (status != KS_OK)
        printf("Not saved (%s): %s\n", ks_status_name(status), ks_error_message(err));

    ks_context_close(context, NULL); /* It closes the slot too. */
    ks_error_free(err);
    return status == KS_OK ? 0 : 1;
}
