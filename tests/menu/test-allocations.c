/* Each call of the menu, with each of its allocations failing in turn. */
#include "support.h"

#include "faults/famine.h"

#include <stdio.h>
#include <string.h>

struct game {
    ks_context *context;
    ks_slot *slot, *free_slot;
    const ks_value *value;
    ks_save_options options;
    ks_value *result;
};

typedef ks_status operation_fn(struct game *game, ks_error **err);

static struct game game_in_play(void)
{
    fixture_end();
    fixture_begin();
    ks_context *context = fixture_context(
        "{'profiles': 'profile-*', 'stores': {'shared': 'memory', 'own': {'plugin': 'file', 'root':"
        " '${profile}'}}, 'slots': {'profile-*': {'store': 'shared', 'codec': 'json'}, 'auto-*':"
        " {'store': 'own', 'codec': 'json', " FRAMED ", 'rotate': 2},"
        " 'manual-*': {'store': 'own', 'codec': 'json'}}}");
    uint32_t id;
    ASSERT_OK(ks_profile_create(context, "Ada", &id, &failure));
    ASSERT_OK(ks_profile_switch(context, id, &failure));
    for (int n = 1; n <= 4; n++)
        save_titled(context, "auto-*", scratch_format("%d", n), "Quay");
    struct game game = {context, fixture_slot(context, "auto-2"), fixture_slot(context, "manual-1"),
                        fixture_json("5")};
    game.options = (ks_save_options){sizeof game.options, .summary = fixture_json("{'a': 1}")};
    ASSERT_OK(ks_slot_pin(game.slot, "boss", &failure));
    return game;
}

static ks_status rotate(struct game *game, ks_error **err)
{
    return ks_context_save(game->context, "auto-*", game->value, &game->options, &game->result,
                           err);
}

static ks_status save_in_background(struct game *game, ks_error **err)
{
    ks_status status =
        ks_context_save_async(game->context, "manual-*", game->value, NULL, NULL, NULL, err);
    return status == KS_OK ? ks_context_flush(game->context, KS_WAIT_FOREVER, err) : status;
}

static ks_status find_latest(struct game *game, ks_error **err)
{
    ks_status status = ks_context_latest(game->context, NULL, &game->result, err);
    CU_ASSERT(status != KS_OK || !strcmp(ks_value_get_text(game->result, "/slot", ""), "auto-2"));
    return status;
}

static ks_status load(struct game *game, ks_error **err)
{
    struct hero {
        char *name;
    } hero = {0};
    const ks_layout layout = KS_LAYOUT(struct hero, KS_FIELD(struct hero, name));
    ks_value *value = NULL;
    ks_status status = ks_value_set_text(&value, "/name", "Ada", err);
    if (status == KS_OK)
        status = ks_context_save(game->context, "manual-2", value, NULL, NULL, err);
    if (status == KS_OK)
        status =
            ks_context_load_struct(game->context, "manual-2", &layout, &hero, &game->result, err);
    CU_ASSERT_EQUAL(hero.name != NULL, status == KS_OK);
    ks_struct_free_fields(&layout, &hero);
    ks_value_release(value);
    return status;
}

static ks_status restore_in_background(struct game *game, ks_error **err)
{
    ks_status status = ks_context_restore_async(game->context, "auto-1", NULL, NULL, NULL, err);
    return status == KS_OK ? ks_context_flush(game->context, KS_WAIT_FOREVER, err) : status;
}

static ks_status switch_profile(struct game *game, ks_error **err)
{
    return ks_profile_switch(game->context, KS_PROFILE_LAST, err);
}

static ks_status label(struct game *game, ks_error **err)
{
    return ks_slot_write_summary(game->slot, "/title", ks_value_new_text("Cliff"), err);
}

static ks_status pin(struct game *game, ks_error **err)
{
    ks_status status = ks_slot_pin(game->slot, "again", err);
    return status == KS_OK ? ks_history_list(game->slot, &game->result, err) : status;
}

static ks_status move(struct game *game, ks_error **err)
{
    return ks_slot_move(game->slot, game->free_slot, err);
}

static ks_status export_and_import(struct game *game, ks_error **err)
{
    ks_buffer file = {0};
    ks_status status = ks_slot_export(game->slot, 0, &file, err);
    if (status == KS_OK)
        status = ks_slot_import(game->free_slot, ks_buffer_span(&file), 0, err);
    ks_buffer_free(&file);
    return status;
}

static ks_status add_and_erase_a_profile(struct game *game, ks_error **err)
{
    uint32_t id;
    ks_status status = ks_profile_create(game->context, "Bo", &id, err);
    if (status == KS_OK)
        status = ks_profile_erase(game->context, id, 0, NULL, err);
    return status == KS_OK ? ks_profile_list(game->context, &game->result, err) : status;
}

static ks_status erase(struct game *game, ks_error **err)
{
    ks_status status = ks_context_erase(game->context, "auto-1", 0, &game->result, err);
    CU_ASSERT(status != KS_OK || ks_value_count(ks_object_get(game->result, "erased")) == 1);
    return status;
}

/* Whatever happens, the newest save is still somewhere, and so is its pin. */
static void sweep(operation_fn *operation)
{
    size_t spared = 0;
    for (bool starved = true; starved; spared++) {
        struct game game = game_in_play();
        famine_begin(spared);
        ks_status status = operation(&game, &failure);
        starved = famine_end();
        if (status != KS_OK && (status != KS_NO_MEMORY || !starved))
            ASSERT_TEXT(scratch_format("%zu: %s", spared, ks_error_message(failure)), "");
        ks_value_release(game.result);
        const char *slot = strcmp(value_of(game.context, "auto-2"), "4") ? "manual-1" : "auto-2";
        ASSERT_TEXT(value_of(game.context, slot), "4");
        ASSERT_HOLDS(history_of(fixture_slot(game.context, slot)), "pin=4");
    }
    printf("(%zu allocations) ", spared - 1);
    CU_ASSERT(spared > 1);
}

#define SWEEP(operation)                                                                           \
    static void operation##_survives_any_failed_allocation(void)                                   \
    {                                                                                              \
        sweep(operation);                                                                          \
    }

SWEEP(rotate)
SWEEP(save_in_background)
SWEEP(find_latest)
SWEEP(load)
SWEEP(restore_in_background)
SWEEP(switch_profile)
SWEEP(label)
SWEEP(pin)
SWEEP(move)
SWEEP(export_and_import)
SWEEP(add_and_erase_a_profile)
SWEEP(erase)

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(rotate_survives_any_failed_allocation),
        TEST(save_in_background_survives_any_failed_allocation),
        TEST(find_latest_survives_any_failed_allocation),
        TEST(load_survives_any_failed_allocation),
        TEST(restore_in_background_survives_any_failed_allocation),
        TEST(switch_profile_survives_any_failed_allocation),
        TEST(label_survives_any_failed_allocation),
        TEST(pin_survives_any_failed_allocation),
        TEST(move_survives_any_failed_allocation),
        TEST(export_and_import_survives_any_failed_allocation),
        TEST(add_and_erase_a_profile_survives_any_failed_allocation),
        TEST(erase_survives_any_failed_allocation),
    };
    scratch_in_memory();
    return SUITE_RUN("allocations of the menu", tests);
}
