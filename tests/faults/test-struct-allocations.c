/* Fails each allocation of saving and loading structs in turn. Under ASan this also finds leaks. */
#include "famine.h"
#include "structs/game.h"
#include "support/fixture.h"

#include <stdio.h>

#define KEYS                                                                                       \
    "'codec': 'cbor', 'schema': {'plugin': 'rules', 'shape': {'properties': {'folk': {'items':"    \
    " {'properties': {'job': {'enum': ['smith', 'thief', 'king']}, 'u8': {'minimum': 0}}}}}}}"

static struct game *game;

/* Run `operation` with each allocation failing, until it has all that it needs. */
static void sweep(ks_status (*operation)(ks_slot *slot, size_t spared, bool *starved),
                  ks_span stored)
{
    size_t spared = 0;
    for (bool starved = true; starved; spared++) {
        scratch_write("save.sav", stored);
        ks_context *context = fixture_context_for(KEYS);
        ks_slot *slot;
        ks_slot_options deferred = {sizeof deferred, KS_SLOT_DEFERRED};
        ASSERT_OK(ks_slot_open(context, "save", &deferred, &slot, &failure));
        ks_status status = operation(slot, spared, &starved);
        CU_ASSERT(status == KS_OK || (starved && status == KS_NO_MEMORY));
        CU_ASSERT(status == KS_OK || ks_error_status(failure) == status);
        ks_slot_close(slot, NULL);
        fixture_close(context);
    }
    printf("(%zu allocations) ", spared);
    CU_ASSERT(spared > 50);
}

/* A save in which the game, one of its folk, and an item with no id have members that it lacks. */
static ks_span modded_save(void)
{
    ks_value *value;
    ASSERT_OK(ks_value_from_struct(&game_layout, game, &value, &failure));
    ASSERT_OK(ks_value_set_i64(&value, "/mod", 1, &failure));
    ASSERT_OK(ks_value_set_i64(&value, "/folk/3/mod", 2, &failure));
    ASSERT_OK(ks_value_set_i64(&value, "/hero/bag/0/mod", 3, &failure));
    ASSERT_OK(ks_value_set_i64(&value, "/hero/bag/0/count", 99, &failure));
    ASSERT_OK(ks_slot_commit(fixture_slot(fixture_context_for(KEYS), "save"), fixture_keep(value),
                             &failure));
    return scratch_read("save.sav");
}

static ks_status load(ks_slot *slot, size_t spared, bool *starved)
{
    struct game *loaded = game_empty(), *empty = game_empty();
    famine_begin(spared);
    ks_status status = ks_slot_load_struct_async(slot, &game_layout, loaded, NULL, NULL, &failure);
    if (status == KS_OK)
        status = ks_slot_flush(slot, KS_WAIT_FOREVER, &failure);
    *starved = famine_end();
    CU_ASSERT(game_equal(loaded, status == KS_OK ? game : empty));
    game_free(empty);
    game_free(loaded);
    return status;
}

static ks_status save(ks_slot *slot, size_t spared, bool *starved)
{
    ASSERT_OK(ks_slot_reload(slot, &failure));
    famine_begin(spared);
    ks_status status = ks_slot_commit_struct(slot, &game_layout, game, &failure);
    *starved = famine_end();
    CU_ASSERT_EQUAL(ks_slot_reload(slot, NULL), KS_OK);
    const ks_value *stored = ks_slot_value(slot);
    CU_ASSERT(ks_value_get(stored, "/mod") && ks_value_get(stored, "/folk/3/mod"));
    CU_ASSERT_EQUAL(ks_value_get_i64(stored, "/hero/bag/0/count", 0) == 99, status != KS_OK);
    return status;
}

static void a_load_fills_the_struct_wholly_or_not_at_all(void)
{
    ks_slot *slot = fixture_slot(fixture_context_for(KEYS), "save");
    ASSERT_OK(ks_slot_commit_struct(slot, &game_layout, game, &failure));
    sweep(load, scratch_read("save.sav"));
}

static void a_save_carries_all_or_is_not_stored(void)
{
    sweep(save, modded_save());
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_load_fills_the_struct_wholly_or_not_at_all),
        TEST(a_save_carries_all_or_is_not_stored),
    };
    scratch_in_memory();
    game = game_new(16, 0);
    int status = SUITE_RUN("allocations for structs", tests);
    game_free(game);
    return status;
}
