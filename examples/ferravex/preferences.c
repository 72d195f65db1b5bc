/*
 * Preferences with an override that takes effect but is never saved.
 *
 *     FERRAVEX_QUALITY=low preferences conf/ferravex.json pocket-rally '{"muted": true}'
 *
 * The override stays out of the slot's value, and is applied where the value is read. No write can
 * store it by accident, and the player's own choice is back as soon as it is lifted.
 */
#include <keepsake/keepsake.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const qualities[] = {"auto", "low", "medium", "high"};

static const char *quality_in_effect(const char *saved)
{
    const char *forced = getenv("FERRAVEX_QUALITY");
    for (size_t i = 1; forced && i < sizeof qualities / sizeof *qualities; i++)
        if (strcmp(forced, qualities[i]) == 0)
            return qualities[i];
    return saved;
}

static void show(const ks_value *preferences)
{
    /* The schema has made sure of the range. */
    const char *saved = qualities[ks_value_get_u64(preferences, "/quality", 0)];
    printf("quality: %s (saved: %s)\n", quality_in_effect(saved), saved);
    printf("volume: %.0f%%%s\n", 100 * ks_value_get_f64(preferences, "/master", 0),
           ks_value_get_bool(preferences, "/muted", false) ? ", muted" : "");
}

/* A sound change that storage refused still holds until the game ends. */
static const ks_value *in_effect(const ks_slot *slot)
{
    return ks_slot_unsaved(slot) ? ks_slot_unsaved(slot) : ks_slot_value(slot);
}

static ks_status change(ks_slot *slot, const char *json, ks_error **err)
{
    ks_value *members, *changed = ks_value_retain(in_effect(slot));
    ks_status status = ks_json_read(ks_span_of(json), NULL, &members, NULL, err);
    if (status == KS_OK)
        status = ks_slot_apply(slot, "set", members, &changed, err);
    if (status == KS_OK && !ks_value_equal(changed, in_effect(slot), KS_EQUAL_KINDS))
        status = ks_slot_commit(slot, changed, err);
    ks_value_release(changed);
    ks_value_release(members);
    return status;
}

static ks_status run(ks_context *context, const char *game, const char *changes, ks_error **err)
{
    ks_slot *slot;
    ks_status status = ks_context_define(context, "game", game, err);
    if (status == KS_OK)
        status = ks_slot_open(context, "preferences", NULL, &slot, err);
    if (status != KS_OK)
        return status;

    if (ks_slot_problem(slot))
        printf("using the defaults: %s\n", ks_error_message(ks_slot_problem(slot)));
    if (changes)
        status = change(slot, changes, err);
    show(in_effect(slot));
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fputs("usage: preferences MANIFEST GAME [CHANGES]\n", stderr);
        return 2;
    }
    ks_error *err = NULL;
    ks_context *context;
    ks_status status = ks_context_open(argv[1], NULL, &context, &err);
    if (status == KS_OK)
        status = run(context, argv[2], argv[3], &err);
    if (status != KS_OK)
        fprintf(stderr, "%s\n", ks_error_message(err));
    ks_context_close(context, NULL);
    ks_error_free(err);
    return status != KS_OK;
}
