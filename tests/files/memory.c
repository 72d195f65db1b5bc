#include "store.h"

static ks_context *two_stores(void)
{
    return fixture_context("{'game': 'test',"
                           " 'stores': {'a': {'plugin': 'memory'}, 'b': {'plugin': 'memory'}},"
                           " 'slots': {'game-*': {'store': 'a', 'codec': 'json', 'history': 2},"
                           "  'other': {'store': 'b', 'codec': 'json', 'name': 'game-1.json'}}}");
}

static void a_save_outlives_its_handle_and_touches_no_file(void)
{
    ks_context *context = two_stores();
    ks_slot *slot = fixture_slot(context, "game-1");
    ASSERT_OK(store_set(slot, 7));
    ASSERT_OK(ks_slot_close(slot, &failure));

    CU_ASSERT_EQUAL(store_count(fixture_slot(context, "game-1")), 7);
    ASSERT_TEXT(scratch_list("."), "");
}

static void stores_and_contexts_share_nothing(void)
{
    ks_context *context = two_stores();
    ASSERT_OK(store_set(fixture_slot(context, "game-1"), 7));

    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(context, "other")), KS_STATE_MISSING);
    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(two_stores(), "game-1")), KS_STATE_MISSING);
}

static void a_removed_save_stays_in_history(void)
{
    ks_context *context = two_stores();
    ks_slot *slot = fixture_slot(context, "game-1");
    ASSERT_OK(store_set(slot, 7));
    ASSERT_OK(ks_slot_remove(slot, &failure));

    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(context, "game-1")), KS_STATE_MISSING);
    CU_ASSERT_EQUAL(store_previous_count(slot), 7);
}

static void many_saves_each_keep_their_own_value(void)
{
    enum { SAVES = 100 };
    ks_context *context = two_stores();
    for (int i = 0; i < SAVES; i++)
        ASSERT_OK(store_set(fixture_slot(context, scratch_format("game-%d", i)), i));
    for (int i = 0; i < SAVES; i++)
        CU_ASSERT_EQUAL(store_count(fixture_slot(context, scratch_format("game-%d", i))), i);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_save_outlives_its_handle_and_touches_no_file),
        TEST(stores_and_contexts_share_nothing),
        TEST(a_removed_save_stays_in_history),
        TEST(many_saves_each_keep_their_own_value),
    };
    return SUITE_RUN("memory", tests);
}
