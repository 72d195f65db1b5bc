/*
 * Three releases of one game, each of which plays a day and saves. None has a line of code for the
 * saves of another: the manifests beside this file say all that changed.
 *
 *     lantern RELEASE MANIFEST SAVES [MOD]
 */
#include <keepsake/keepsake.h>

#include <stdio.h>
#include <string.h>

/* Where each release keeps what it counts. */
static const struct release {
    const char *name, *gold, *lamps, *fish, *clock;
    int64_t ticks_per_day;
} releases[] = {
    {"1", "/gold", "/bag/lamp", "/mods/fishing/fish", "/minutes", 20},
    {"2", "/gold", "/bag/oil_lamp", "/mods/fishing/fish", "/minutes", 20},
    {"3", "/player/gold", "/bag/oil_lamp", "/mods/fishing/caught/cod", "/seconds", 20 * 60},
};

struct game {
    const struct release *release;
    const char *manifest, *saves, *mod;
};

static ks_status gain(ks_value **save, const char *place, int64_t amount, ks_error **err)
{
    return ks_value_set_i64(save, place, ks_value_get_i64(*save, place, 0) + amount, err);
}

static ks_status play_a_day(void *user, ks_value **save, ks_error **err)
{
    const struct game *game = user;
    const struct release *release = game->release;
    ks_status status = gain(save, release->gold, 10, err);
    if (status == KS_OK)
        status = gain(save, release->lamps, 1, err);
    if (status == KS_OK)
        status = gain(save, release->clock, release->ticks_per_day, err);
    if (status == KS_OK && strcmp(game->mod, "fishing") == 0)
        status = gain(save, release->fish, 3, err);
    return status;
}

static void show(const struct game *game, const ks_value *save)
{
    const struct release *release = game->release;
    printf("day %d: %d gold, %d lamps, holding the %s",
           (int)(ks_value_get_i64(save, release->clock, 0) / release->ticks_per_day),
           (int)ks_value_get_i64(save, release->gold, 0),
           (int)ks_value_get_i64(save, release->lamps, 0), ks_value_get_text(save, "/held", ""));
    if (strcmp(game->mod, "fishing") == 0)
        printf(", %d fish", (int)ks_value_get_i64(save, release->fish, 0));
    printf("\n");
}

static ks_status play(struct game *game, ks_error **err)
{
    ks_context *context;
    ks_slot *slot;
    ks_status status = ks_context_open(game->manifest, NULL, &context, err);
    if (status == KS_OK)
        status = ks_context_define(context, "saves", game->saves, err);
    if (status == KS_OK)
        status = ks_context_define(context, "mods", game->mod, err);
    if (status == KS_OK)
        status = ks_slot_open(context, "progress", NULL, &slot, err);
    if (status == KS_OK)
        status = ks_slot_update(slot, play_a_day, game, err);
    if (status == KS_OK)
        show(game, ks_slot_value(slot));
    ks_context_close(context, NULL);
    return status;
}

int main(int argc, char **argv)
{
    struct game game = {0};
    for (size_t i = 0; (argc == 4 || argc == 5) && i < sizeof releases / sizeof *releases; i++)
        if (strcmp(argv[1], releases[i].name) == 0)
            game = (struct game){&releases[i], argv[2], argv[3], argc == 5 ? argv[4] : ""};
    if (!game.release) {
        fputs("usage: lantern 1|2|3 MANIFEST SAVES [fishing]\n", stderr);
        return 2;
    }

    ks_error *err = NULL;
    ks_status status = play(&game, &err);
    if (status != KS_OK)
        fprintf(stderr, "lantern: %s\n", ks_error_message(err));
    ks_error_free(err);
    return status != KS_OK;
}
