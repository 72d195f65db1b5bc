/* The raw codec, through a slot on real files. */
#include "support/fixture.h"

static ks_slot *open_save(void)
{
    return fixture_slot(fixture_context_for("'codec': 'raw'"), "save");
}

static void the_file_is_the_bytes(void)
{
    ks_span bytes = fixture_hex("efbbbf000d0aff");
    ASSERT_OK(ks_slot_set(open_save(), "", ks_value_new_bytes(bytes), &failure));
    ASSERT_BYTES(scratch_read("save.sav"), bytes);
    ASSERT_VALUE(ks_slot_value(open_save()), fixture_keep(ks_value_new_bytes(bytes)));
}

static void a_missing_save_and_an_empty_one_both_give_no_bytes(void)
{
    ks_slot *slot = open_save();
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_JSON(ks_slot_value(slot), "{'$bytes': ''}");

    ASSERT_OK(ks_slot_commit(slot, ks_slot_value(slot), &failure));
    slot = open_save();
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    ASSERT_JSON(ks_slot_value(slot), "{'$bytes': ''}");
}

static void anything_but_bytes_is_refused(void)
{
    ASSERT_FAILS(ks_slot_commit(open_save(), fixture_json("'text'"), &failure), KS_INVALID,
                 "must be bytes");
    CU_ASSERT_PTR_NULL(scratch_read("save.sav").data);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_file_is_the_bytes),
        TEST(a_missing_save_and_an_empty_one_both_give_no_bytes),
        TEST(anything_but_bytes_is_refused),
    };
    return SUITE_RUN("raw codec", tests);
}
