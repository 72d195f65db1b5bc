/* A game written for release 1.1. It aborts if the library does not do as it did then. */
#undef NDEBUG
#include <assert.h>
#include <keepsake/keepsake.h>
#include <string.h>

enum mood { CALM, ANGRY };

struct orc {
    float x;
    enum mood mood;
};

struct world {
    char name[8];
    struct orc orcs[4];
    unsigned orc_count;
};

static const ks_name moods[] = {{"calm", CALM}, {"angry", ANGRY}, {0}};
static const ks_layout orc_layout =
    KS_LAYOUT(struct orc, KS_FIELD(struct orc, x), KS_FIELD(struct orc, mood, .names = moods));
static const ks_layout world_layout =
    KS_LAYOUT(struct world, KS_FIELD(struct world, name, KS_DEFAULT("Moor")),
              KS_LIST(struct world, orcs, orc_count, .layout = &orc_layout));

static int successes, destroyed;

static void count_success(void *user, const ks_value *result, const ks_error *error)
{
    successes += !error;
}

static void count_destroyed(void *user)
{
    destroyed++;
}

static bool has_text(const ks_value *value, const char *pointer, const char *text)
{
    return strcmp(ks_value_get_text(value, pointer, ""), text) == 0;
}

static void autosave_and_continue(ks_context *context)
{
    struct world world = {"Fen", {{0.7F, ANGRY}}, 1}, loaded = {0};
    ks_save_options options = {
        .size = sizeof options, .summary_layout = &orc_layout, .summary_struct = world.orcs};
    for (int i = 0; i < 3; i++, world.orc_count++) {
        assert(ks_context_save_struct_async(context, "auto-*", &world_layout, &world, &options,
                                            count_success, &world, NULL) == KS_OK);
        assert(ks_context_flush(context, KS_WAIT_FOREVER, NULL) == KS_OK);
    }
    assert(successes == 3 && destroyed == 3);

    ks_value *found;
    assert(ks_context_load_struct(context, "auto-*", &world_layout, &loaded, &found, NULL) ==
           KS_OK);
    assert(has_text(found, "/slot", "auto-1") && has_text(found, "/value/orcs/0/mood", "angry"));
    assert(strcmp(loaded.name, "Fen") == 0 && loaded.orc_count == 3 && loaded.orcs[0].x == 0.7F);
    ks_value_release(found);
}

static void salvage(ks_context *context)
{
    ks_slot *slot;
    ks_buffer rescued = {0};
    assert(ks_slot_open(context, "marked", NULL, &slot, NULL) == KS_OK);
    assert(ks_slot_salvage(slot, ks_span_of("?[12]"), NULL, NULL, &rescued, NULL, NULL) == KS_OK);
    assert(ks_slot_import(slot, ks_buffer_span(&rescued), KS_AS_STORED, NULL) == KS_OK);
    assert(ks_value_get_i64(ks_slot_value(slot), "/0", 0) == 12);
    ks_buffer_free(&rescued);
}

int main(void)
{
    ks_context_options options = {.size = sizeof options, .destroy = count_destroyed};
    ks_context *context;
    assert(ks_context_open("keepsake.json", &options, &context, NULL) == KS_OK);
    autosave_and_continue(context);
    salvage(context);
    return ks_context_close(context, NULL);
}
