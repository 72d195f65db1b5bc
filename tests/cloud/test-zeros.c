/* Zeros in a save that has no checksum: damage, or what another machine wrote? */
#include "support.h"

#include <stdio.h>
#include <string.h>

#define CBOR "'codec': 'cbor'"
#define RAW "'codec': 'raw'"
#define SAVE "desk/save.sav"

static ks_context *launch_as(const char *machine, const char *keys)
{
    return fixture_context(scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}},"
                                          " 'slots': {'save': {'store': 'disk', %s}}}",
                                          machine, keys));
}

static ks_slot *open_as(const char *keys)
{
    return fixture_slot(launch_as("desk", keys), "save");
}

static void commit_bytes(ks_slot *slot, ks_span bytes)
{
    ASSERT_OK(ks_slot_set(slot, "", ks_value_new_bytes(bytes), &failure));
}

static ks_span filled(size_t size)
{
    return (ks_span){memset(scratch_alloc(size), 'x', size), size};
}

static ks_span zeroed(ks_span bytes, size_t start, size_t count)
{
    char *copy = memcpy(scratch_alloc(bytes.size), bytes.data, bytes.size);
    memset(copy + start, 0, count);
    return (ks_span){copy, bytes.size};
}

static void zero_end(size_t count)
{
    ks_span save = scratch_read(SAVE);
    scratch_write(SAVE, zeroed(save, save.size - count, count));
}

static void assert_protected(const char *keys)
{
    ks_slot *slot = open_as(keys);
    ASSERT_REFUSED(slot, KS_DAMAGED, "zeros have replaced");
    ASSERT_FAILS(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_PROTECTED, "zeros");
    ASSERT_FAILS(ks_slot_mend(slot, leave_alone, NULL, &failure), KS_DAMAGED, "zeros");
}

static void zeros_at_the_end_of_cbor_are_damage(void)
{
    static const struct {
        const char *json;
        size_t zeros;
    } cases[] = {
        {"{'gold': 1000}", 2},
        {"{'gold': 1}", 2},
        {"{'name': 'Ada'}", 1},
        {"{'x': 0.1}", 8},
        {"[1, 2, 3, 4, 5, 6, 7, 8, 9]", 9},
    };
    if (!needs("cbor"))
        return;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fixture_end();
        fixture_begin();
        commit_json(open_as(CBOR), cases[i].json);
        zero_end(cases[i].zeros);
        assert_protected(CBOR);
        ks_slot *slot = open_as(CBOR);
        ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
        ASSERT_JSON(ks_slot_value(slot), cases[i].json);
    }
}

static void lost_sectors_are_damage_in_cbor_and_raw(void)
{
    const char *keys[] = {CBOR, RAW};
    if (!needs("cbor raw"))
        return;
    for (size_t i = 0; i < 2; i++) {
        fixture_end();
        fixture_begin();
        commit_bytes(open_as(keys[i]), filled(9000));
        ks_span save = scratch_read(SAVE);
        scratch_write(SAVE, zeroed(zeroed(save, 512, 512), 4096, 4096));
        assert_protected(keys[i]);
        scratch_write(SAVE, zeroed(save, save.size - 700, 700));
        assert_protected(keys[i]);
    }
    scratch_write(SAVE, zeroed(filled(9000), 0, 9000));
    assert_protected(RAW);
}

static void recovery_takes_the_last_write_even_where_the_zeros_break_a_rule(void)
{
    const char *keys = CBOR ", 'recover': true, 'schema': {'plugin': 'rules', 'shape':"
                            " {'properties': {'hp': {'minimum': 1, 'default': 1}}}}";
    if (!needs("cbor"))
        return;
    commit_json(open_as(keys), "{'hp': 1000}");
    zero_end(2);
    ks_slot *slot = open_as(keys);
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_RECOVERED);
    ASSERT_JSON(ks_slot_value(slot), "{'hp': 1000}");
}

static void a_restore_passes_over_the_damaged_bytes(void)
{
    const char *keys = CBOR ", 'recover': true";
    if (!needs("cbor"))
        return;
    commit_json(open_as(keys), "1000");
    zero_end(2);
    ks_slot *slot = open_as(keys);
    commit_json(slot, "1001");
    ASSERT_HOLDS(history_of(slot), "damaged=0");
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), "1000");
}

static void a_running_game_does_not_build_on_the_zeros(void)
{
    if (!needs("cbor"))
        return;
    ks_slot *slot = open_as(CBOR);
    commit_json(slot, "{'n': 1000}");
    zero_end(2);
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_PROTECTED, "zeros");
}

static void another_machine_may_set_a_number_to_zero(void)
{
    static const char *const cases[][2] = {
        {"{'lives': 1}", "{'lives': 0}"},
        {"{'gold': 1000}", "{'gold': 768}"},
        {"{'x': 1.5}", "{'x': 0.0}"},
        {"[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]", "[2, 0, 0, 0, 0, 0, 0, 0, 0, 0]"},
    };
    if (!needs("cbor"))
        return;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        commit_json(open_as(CBOR), cases[i][0]);
        commit_json(fixture_slot(launch_as("laptop", CBOR), "save"), cases[i][1]);
        CU_ASSERT_EQUAL(scratch_read(SAVE).size, scratch_read("laptop/save.sav").size);
        send_save("laptop", "desk");
        ks_slot *slot = open_as(CBOR);
        ASSERT_JSON(ks_slot_value(slot), cases[i][1]);
        ASSERT_TEXT(warnings_of(slot), "");
        commit_each(slot, 1, 9);
        CU_ASSERT(is_pinned(slot, cases[i][0]));
    }
}

static void another_machine_may_clear_a_block_that_is_not_whole_sectors(void)
{
    if (!needs("raw"))
        return;
    commit_bytes(open_as(RAW), filled(9000));
    scratch_write(SAVE, zeroed(filled(9000), 100, 4096));
    CU_ASSERT_EQUAL(ks_slot_state(open_as(RAW)), KS_STATE_LOADED);
}

static void the_game_may_save_zeros_and_an_earlier_save_is_a_rollback(void)
{
    if (!needs("raw"))
        return;
    ks_span blank = zeroed(filled(2000), 0, 2000);
    commit_bytes(open_as(RAW), filled(2000));
    commit_bytes(open_as(RAW), blank);
    ks_slot *slot = open_as(RAW);
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    commit_bytes(slot, filled(2000));
    scratch_write(SAVE, blank);
    CU_ASSERT_PTR_NOT_NULL(ks_slot_rollback(open_as(RAW)));
}

static void zeros_that_change_no_value_are_no_damage(void)
{
    play("desk", BARE, "{'gold': 1}");
    zero_end(1);
    CU_ASSERT_EQUAL(ks_slot_state(launch_slot("desk", BARE)), KS_STATE_LOADED);
}

static unsigned reads_to_reload(ks_slot *slot, ks_span bytes)
{
    commit_bytes(slot, bytes);
    unsigned before = puppet.begins;
    ASSERT_OK(ks_slot_reload(slot, &failure));
    return puppet.begins - before;
}

static void a_sound_save_that_ends_in_zeros_costs_no_more_reads(void)
{
    if (!needs("raw"))
        return;
    ks_context *game = puppet_context("'save': {'store': 'ram', 'codec': 'raw', 'history': 3}");
    ks_slot *slot = fixture_slot(game, "save");
    unsigned usual = reads_to_reload(slot, filled(20));
    CU_ASSERT_EQUAL(reads_to_reload(slot, zeroed(filled(20), 10, 10)), usual);
    puppet_close();
}

static void a_write_that_would_pass_for_damage_needs_its_history(void)
{
    const char *history = scratch_path("desk/.keepsake/save.sav.history");
    ks_slot *slot = open_as(RAW);
    commit_bytes(slot, filled(100));
    CU_ASSERT_EQUAL(rename(history, scratch_path("away")), 0);
    scratch_write("desk/.keepsake/save.sav.history", ks_span_of("in the way"));
    ks_value *cleared = ks_value_new_bytes(zeroed(filled(100), 50, 50));
    ASSERT_FAILS(ks_slot_set(slot, "", cleared, &failure), KS_UNAVAILABLE, "");
    commit_bytes(slot, filled(99));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(zeros_at_the_end_of_cbor_are_damage),
        TEST(lost_sectors_are_damage_in_cbor_and_raw),
        TEST(recovery_takes_the_last_write_even_where_the_zeros_break_a_rule),
        TEST(a_restore_passes_over_the_damaged_bytes),
        TEST(a_running_game_does_not_build_on_the_zeros),
        TEST(another_machine_may_set_a_number_to_zero),
        TEST(another_machine_may_clear_a_block_that_is_not_whole_sectors),
        TEST(the_game_may_save_zeros_and_an_earlier_save_is_a_rollback),
        TEST(a_write_that_would_pass_for_damage_needs_its_history),
        TEST(zeros_that_change_no_value_are_no_damage),
        TEST(a_sound_save_that_ends_in_zeros_costs_no_more_reads),
    };
    scratch_in_memory();
    return SUITE_RUN("zeros", tests);
}
