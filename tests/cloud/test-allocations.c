/* Each call of cloud.h, with each of its allocations failing in turn. */
#include "support.h"

#include "faults/famine.h"

#include <stdio.h>
#include <string.h>

#define KEYS MERGING("'/won': 'union', '/kills': 'sum'")
#define LAST_WRITE "{'won': [1, {'a': 2}], 'kills': 11}"
#define STORED "{'won': [1, 3], 'kills': 20, 'seen': {'$map': [[1, 1]]}}"
#define COPY "{'won': [1, 4], 'kills': 110, 'seen': {'$map': [[2, 1]]}}"

struct game {
    ks_context *context;
    ks_slot *slot;
    ks_span copy;
    ks_value *result;
};

typedef ks_status operation_fn(struct game *game, ks_error **err);

/* The slot has a rollback and a conflict copy. */
static struct game game_in_conflict(void)
{
    fixture_end();
    fixture_begin();
    play("desk", KEYS, "{'won': [1], 'kills': 10}");
    send_save("desk", "laptop");
    send_save("desk", "deck");
    play("desk", KEYS, LAST_WRITE);
    play("laptop", KEYS, STORED);
    play("deck", KEYS, COPY);
    send_save("laptop", "desk");
    copy_file("deck/save.sav", "desk/save-orion.sav");
    ks_context *context = launch("desk", KEYS);
    return (struct game){context, fixture_slot(context, "save"), scratch_read("deck/save.sav")};
}

static ks_status reload(struct game *game, ks_error **err)
{
    ks_status status = ks_slot_reload(game->slot, err);
    CU_ASSERT(status != KS_OK || ks_slot_rollback(game->slot));
    return status;
}

static ks_status list(struct game *game, ks_error **err)
{
    ks_status status = ks_context_conflicts(game->context, NULL, &game->result, err);
    CU_ASSERT(status != KS_OK || ks_value_count(game->result) == 2);
    return status;
}

static ks_status take_rollback(struct game *game, ks_error **err)
{
    return ks_slot_resolve(game->slot, NULL, KS_CHOICE_TAKE, err);
}

static ks_status discard_copy(struct game *game, ks_error **err)
{
    return ks_slot_resolve(game->slot, "save-orion.sav", KS_CHOICE_KEEP, err);
}

static ks_status merge(struct game *game, ks_error **err)
{
    ks_status status = ks_slot_merge(game->slot, game->copy, 0, &game->result, err);
    CU_ASSERT(status != KS_OK || ks_value_get_i64(ks_slot_value(game->slot), "/kills", 0) == 120);
    return status;
}

/* Whatever happens, each version is as it was, or is pinned. */
static void sweep(operation_fn *operation)
{
    size_t spared = 0;
    for (bool starved = true; starved; spared++) {
        struct game game = game_in_conflict();
        famine_begin(spared);
        ks_status status = operation(&game, &failure);
        starved = famine_end();
        if (status != KS_OK && (status != KS_NO_MEMORY || !starved))
            ASSERT_TEXT(scratch_format("%zu: %s", spared, ks_error_message(failure)), "");
        ks_value_release(game.result);
        ks_slot *slot = launch_slot("desk", KEYS);
        CU_ASSERT(ks_slot_rollback(slot) || is_pinned(slot, LAST_WRITE));
        CU_ASSERT(scratch_read("desk/save-orion.sav").data || is_pinned(slot, COPY));
    }
    printf("(%zu allocations) ", spared - 1);
    CU_ASSERT(spared > 1);
}

#define SWEEP(operation)                                                                           \
    static void operation##_survives_any_failed_allocation(void)                                   \
    {                                                                                              \
        sweep(operation);                                                                          \
    }

SWEEP(reload)
SWEEP(list)
SWEEP(take_rollback)
SWEEP(discard_copy)
SWEEP(merge)

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(reload_survives_any_failed_allocation),
        TEST(list_survives_any_failed_allocation),
        TEST(take_rollback_survives_any_failed_allocation),
        TEST(discard_copy_survives_any_failed_allocation),
        TEST(merge_survives_any_failed_allocation),
    };
    scratch_in_memory();
    return SUITE_RUN("allocations of conflicts", tests);
}
