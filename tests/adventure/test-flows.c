/* A game's dealings with its slots, and the ways in which the engine's own lose progress. */
#include "game.h"

#include <string.h>

static const char revision[] = "{'rev': 7, 'fingerprint': 'abc'}";

static ks_context *game(void)
{
    game_install(game_catalogue(""));
    return game_context();
}

static const ks_value *stored(const char *name, const char *pointer)
{
    return ks_value_get(game_parse(scratch_read(name)), pointer);
}

static const ks_value *summary_of(ks_span record)
{
    scratch_write("slot-1.json", record);
    return ks_object_get(ks_slot_meta(fixture_slot(game(), "slot-1")), "summary");
}

static ks_slot *saved_with_revision(ks_context *context)
{
    ks_slot *slot = fixture_slot(context, "slot-1");
    ASSERT_OK(ks_slot_set_meta(slot, "/adventure/revision", ks_value_retain(fixture_json(revision)),
                               &failure));
    ASSERT_OK(ks_slot_set_meta(slot, "/time", ks_value_new_i64(99), &failure));
    ASSERT_OK(ks_slot_commit(slot, game_state(""), &failure));
    return slot;
}

static void a_manual_slot_holds_a_compact_record(void)
{
    saved_with_revision(game());
    ks_span expected = ks_span_of(fixture_quote(
        "{'meta':{'at':99,'room':'hall','roomName':'The hall','v':1,"
        "'revision':{'rev':7,'fingerprint':'abc'}},'envelope':{'format':'web-scumm-save',"
        "'schema':4,'gameId':'g','gameSaveVersion':1,'savedAt':99,'state':{'v':1,"));
    ks_span file = scratch_read("slot-1.json");
    CU_ASSERT_FATAL(file.size > expected.size);
    ASSERT_BYTES(((ks_span){file.data, expected.size}), expected);
}

static void a_records_meta_is_read_leniently(void)
{
    ks_span save = game_envelope("");
    ASSERT_JSON(summary_of(game_record("null", save)),
                "{'at': 0, 'room': 'hall', 'roomName': 'hall', 'v': 1}");
    ASSERT_JSON(summary_of(game_record("{'at': ' 12 ', 'room': 'x', 'roomName': 1.50, 'v': 9,"
                                       " 'revision': {'rev': -1, 'fingerprint': 'f'}}",
                                       save)),
                "{'at': 12, 'room': 'hall', 'roomName': '1.5', 'v': 1}");
    const char *old = scratch_format("{'meta': {'at': 'noon', 'roomName': null}, 'envelope': null,"
                                     " 'state': %s, 'other': 1}",
                                     game_bare("'room': 'yard'").data);
    ASSERT_JSON(summary_of(ks_span_of(fixture_quote(old))),
                "{'at': 0, 'room': 'yard', 'roomName': 'yard', 'v': 1}");
}

/* Store `record`, save over it, and give the cause of the pin that this made; NULL for none. */
static const char *pin_after_saving_over(const char *name, ks_span record)
{
    scratch_write(scratch_format("%s.json", name), record);
    ks_slot *slot = fixture_slot(game(), name);
    ASSERT_OK(ks_slot_commit(slot, game_state("'room': 'yard'"), &failure));
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    bool pinned = ks_value_get_bool(fixture_keep(entries), "/0/pinned", false);
    return pinned ? ks_value_get_text(entries, "/0/cause", NULL) : NULL;
}

static void a_record_with_unlisted_members_is_pinned_before_a_write_drops_them(void)
{
    saved_with_revision(game());
    ks_span save = game_text(stored("slot-1.json", "/envelope"));
    ASSERT_TEXT(pin_after_saving_over("slot-1", game_record("{'at': 1, 'v': 1}", save)), NULL);
    ASSERT_TEXT(pin_after_saving_over("slot-2", game_record("{'note': 'mine'}", save)), "migrated");
    ASSERT_TEXT(pin_after_saving_over("slot-3", game_record("{}, 'picture': 'x'", save)),
                "migrated");
}

static void a_record_and_a_save_file_do_not_pass_for_each_other(void)
{
    scratch_write("slot-1.json", game_envelope(""));
    ks_slot *slot = fixture_slot(game(), "slot-1");
    ASSERT_REFUSED(slot, KS_FOREIGN, "not a save slot");
    game_refuses(slot, game_record("{}", game_envelope("")), KS_FOREIGN, "corrupt", "slot record");
    ASSERT_JSON(ks_value_get(game_decode(slot, game_bare("'meta': 1, 'state': 2")), "/value/meta"),
                "1");
}

static void a_load_menu_shows_each_slots_summary(void)
{
    ks_context *context = game();
    saved_with_revision(context);
    ks_value *slots;
    ASSERT_OK(ks_context_list(context, "slot-*", 0, &slots, &failure));
    ASSERT_JSON(ks_value_get(fixture_keep(slots), "/0/meta/summary"),
                scratch_format("{'at': 99, 'room': 'hall', 'roomName': 'The hall', 'v': 1,"
                               " 'revision': %s}",
                               revision));
}

static void a_title_that_a_record_cannot_hold_is_not_dropped_in_silence(void)
{
    ks_context *context = game();
    saved_with_revision(context);
    ks_slot *slot = fixture_slot(context, "slot-1");
    ASSERT_FAILS(ks_slot_write_summary(slot, "/title", ks_value_new_text("Quay"), &failure),
                 KS_CONFIG, "no room for \"/summary/title\"");
    ks_value *saved;
    ks_save_options options = {sizeof options, .summary = fixture_json("{'title': 'Quay'}")};
    ASSERT_OK(ks_context_save(context, "slot-*", ks_slot_value(slot), &options, &saved, &failure));
    ASSERT_JSON(
        fixture_keep(saved),
        "{'slot': 'slot-2', 'warnings': ['slot \\'slot-2\\' has no room for that summary']}");
}

static void a_new_save_does_not_inherit_the_old_ones_meta(void)
{
    ks_context *context = game();
    saved_with_revision(context);
    ASSERT_OK(
        ks_slot_commit(fixture_slot(context, "slot-1"), game_state("'room': 'yard'"), &failure));
    CU_ASSERT_PTR_NULL(stored("slot-1.json", "/meta/revision"));
    ASSERT_JSON(stored("slot-1.json", "/meta/roomName"), "'yard'");
    CU_ASSERT(ks_value_get_i64(stored("slot-1.json", "/meta/at"), "", 0) > 99);
}

static void an_import_has_no_revision(void)
{
    ks_context *context = game();
    saved_with_revision(context);
    ASSERT_OK(ks_slot_import(fixture_slot(context, "slot-1"), game_envelope(""), 0, &failure));
    CU_ASSERT_PTR_NULL(stored("slot-1.json", "/meta/revision"));
}

static void migrating_or_restoring_a_record_keeps_its_revision(void)
{
    const char *meta = scratch_format("{'revision': %s}", revision);
    scratch_write("slot-1.json", game_record(meta, game_envelope("'inventory': ['eel']")));
    ks_slot *slot = fixture_slot(game(), "slot-1");
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(stored("slot-1.json", "/envelope/state/inventory"), "[]");
    ASSERT_JSON(stored("slot-1.json", "/meta/revision"), revision);

    ASSERT_OK(ks_slot_commit(slot, game_state("'room': 'yard'"), &failure));
    ASSERT_OK(ks_slot_restore(fixture_slot(game(), "slot-1"), NULL, &failure));
    ASSERT_JSON(stored("slot-1.json", "/meta/revision"), revision);
}

static void a_revision_that_would_not_be_read_back_is_refused(void)
{
    ks_slot *slot = fixture_slot(game(), "slot-1");
    ASSERT_OK(ks_slot_set_meta(slot, "/adventure/revision/rev", ks_value_new_i64(1), &failure));
    ASSERT_FAILS(ks_slot_commit(slot, game_state(""), &failure), KS_INVALID, "fingerprint");
}

static void an_export_is_the_indented_envelope_whatever_the_slot_stores(void)
{
    ks_context *context = game();
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_encode(fixture_slot(context, "slot-1"), game_state(""),
                             fixture_json("{'time': 5}"), 0, &file, &failure));
    ks_slot *autosave = fixture_slot(context, "auto");
    ASSERT_OK(ks_slot_set_meta(autosave, "/time", ks_value_new_i64(5), &failure));
    ASSERT_OK(ks_slot_commit(autosave, game_state(""), &failure));
    ASSERT_BYTES(ks_buffer_span(&file), scratch_read("auto.json"));
    ks_buffer_free(&file);
}

static void an_import_is_migrated_into_the_first_free_slot(void)
{
    ks_context *context = game();
    saved_with_revision(context);
    ks_slot *slot;
    ks_span file = game_envelope("'inventory': ['eel', 'map']");
    ASSERT_OK(ks_family_import(context, "slot-*", 2, file, &slot, &failure));
    ASSERT_JSON(stored("slot-2.json", "/envelope/state/inventory"), "['map']");
    CU_ASSERT(ks_value_get_i64(stored("slot-2.json", "/meta/at"), "", 0) > 42);
    ASSERT_FAILS(ks_family_import(context, "slot-*", 2, file, &slot, &failure), KS_FULL, "");
    ASSERT_TEXT(ks_error_reason(failure), "no_free_slot");
}

static void removal_says_whether_it_happened(void)
{
    scratch_mkdir("old");
    scratch_write("old/auto", game_bare(""));
    ks_slot *slot = fixture_slot(game(), "auto");
    ASSERT_OK(ks_slot_remove(slot, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(game(), "auto")), KS_STATE_MISSING);
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_MISSING, "");
}

static void an_older_store_is_adopted_and_only_then_retired(void)
{
    scratch_mkdir("old");
    scratch_write("old/auto", game_bare("'room': 'yard'"));
    ks_slot *slot = fixture_slot(game(), "auto");
    ASSERT_VALUE(ks_slot_value(slot), game_state("'room': 'yard'"));
    CU_ASSERT_PTR_NOT_NULL(scratch_read("old/auto").data);

    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(stored("auto.json", "/state/room"), "'yard'");
    CU_ASSERT_PTR_NULL(scratch_read("old/auto").data);
}

static void a_flush_fails_until_the_game_is_saved(void)
{
    ks_context *context = game();
    ks_slot *slot = fixture_slot(context, "auto");
    ASSERT_OK(ks_slot_commit_async(slot, game_state("'room': 'attic'"), NULL, NULL, &failure));
    ASSERT_FAILS(ks_context_flush(context, KS_WAIT_FOREVER, &failure), KS_INVALID, "attic");
    ASSERT_OK(ks_slot_commit_async(slot, game_state("'room': 'yard'"), NULL, NULL, &failure));
    ASSERT_OK(ks_context_flush(context, KS_WAIT_FOREVER, &failure));
    ASSERT_JSON(stored("auto.json", "/state/room"), "'yard'");
}

static void a_write_that_fails_its_check_leaves_the_good_save(void)
{
    ks_span good = game_envelope("'inventory': ['key']");
    scratch_write("auto.json", good);
    ks_slot *slot = fixture_slot(game(), "auto");
    ASSERT_FAILS(ks_slot_commit(slot, game_state("'room': 'attic'"), &failure), KS_INVALID,
                 "attic");
    ASSERT_BYTES(scratch_read("auto.json"), good);

    ASSERT_OK(ks_slot_commit(slot, game_state("'inventory': ['key', 'eel']"), &failure));
    ASSERT_JSON(stored("auto.json", "/state/inventory"), "['key', 'eel']");
}

static void what_a_forgotten_rename_pruned_comes_back_in_the_next_release(void)
{
    scratch_write("auto.json", game_envelope("'inventory': ['chart']"));
    ks_slot *careless = game_slot("'saveVersion': 2, 'migrations': [{'from': 1}]");
    ASSERT_JSON(ks_object_get(ks_slot_value(careless), "inventory"), "[]");
    for (int64_t turn = 0; turn < 12; turn++)
        ASSERT_OK(ks_slot_set(careless, "/counters/turn", ks_value_new_i64(turn), &failure));

    ks_slot *mended =
        game_slot("'saveVersion': 2, 'migrations': [{'from': 1, 'renameItem': {'chart': 'map'}}]");
    ASSERT_OK(ks_slot_restore(mended, "000001-pruned", &failure));
    ASSERT_JSON(ks_object_get(ks_slot_value(mended), "inventory"), "['map']");
}

static void a_slot_that_does_not_load_is_never_free(void)
{
    ks_span newer = game_record("{}", game_envelope("'v': 2"));
    scratch_write("slot-1.json", newer);
    scratch_write("slot-2.json", game_record("{}", game_envelope_in(game_remix, "")));
    scratch_mkdir("old");
    scratch_write_text("old/slot.3", "{\"meta\":");
    ks_context *context = game();

    ks_value *slots;
    ASSERT_OK(ks_context_list(context, "slot-*", 0, &slots, &failure));
    ASSERT_JSON(ks_value_get(fixture_keep(slots), "/0/problem/status"), "'too_new'");
    ASSERT_JSON(ks_value_get(slots, "/1/problem/reason"), "'other_world'");
    ASSERT_JSON(ks_value_get(slots, "/2/problem/reason"), "'corrupt'");

    ks_slot *slot = fixture_slot(context, "slot-1");
    ASSERT_FAILS(ks_slot_commit(slot, game_state(""), &failure), KS_PROTECTED, "");
    ASSERT_OK(ks_family_import(context, "slot-*", 4, game_envelope(""), &slot, &failure));
    ASSERT_JSON(ks_object_get(ks_slot_info(slot), "slot"), "'slot-4'");
    ASSERT_BYTES(scratch_read("slot-1.json"), newer);
}

static void a_refused_autosave_is_kept_and_the_manual_slots_still_work(void)
{
    ks_span refused = game_envelope("'room': 'attic'");
    scratch_write("auto.json", refused);
    scratch_write("slot-1.json", game_record("{}", game_envelope("'room': 'yard'")));
    ks_context *context = game();
    ks_slot *autosave = fixture_slot(context, "auto"), *manual = fixture_slot(context, "slot-1");
    ASSERT_REFUSED(autosave, KS_INVALID, "attic");

    ASSERT_VALUE(ks_slot_value(manual), game_state("'room': 'yard'"));
    ASSERT_OK(ks_slot_commit(manual, game_state(""), &failure));
    ASSERT_FAILS(ks_slot_commit(autosave, game_state(""), &failure), KS_PROTECTED, "attic");
    ASSERT_BYTES(scratch_read("auto.json"), refused);
}

static void an_autosave_from_another_world_is_kept_until_it_is_cleared(void)
{
    ks_span remix = game_envelope_in(game_remix, "");
    scratch_write("auto.json", remix);
    ks_slot *slot = fixture_slot(game(), "auto");
    ASSERT_FAILS(ks_slot_commit(slot, game_state(""), &failure), KS_PROTECTED,
                 "load it in that world; it is kept, not overwritten");
    ASSERT_TEXT(ks_error_reason(failure), "other_world");
    ASSERT_BYTES(scratch_read("auto.json"), remix);
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_OK(ks_slot_commit(slot, game_state(""), &failure));
}

static void adoption_loses_neither_copy_where_both_stores_have_one(void)
{
    ks_span older = game_record("{}", game_envelope("'inventory': ['key']"));
    scratch_mkdir("old");
    scratch_write("old/slot.1", older);
    scratch_write("slot-1.json", game_record("{}", game_envelope("'inventory': ['map']")));
    ks_slot *slot = fixture_slot(game(), "slot-1");
    ASSERT_JSON(ks_object_get(ks_slot_value(slot), "inventory"), "['map']");
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(warnings, "/0", ""), "\"slot.1\""));
    ASSERT_OK(ks_slot_commit(slot, ks_slot_value(slot), &failure));
    ASSERT_BYTES(scratch_read("old/slot.1"), older);
}

static void an_older_copy_never_displaces_a_save_from_another_world(void)
{
    ks_span remix = game_envelope_in(game_remix, "");
    scratch_mkdir("old");
    scratch_write("old/auto", game_bare(""));
    scratch_write("auto.json", remix);
    ks_slot *slot = fixture_slot(game(), "auto");
    ASSERT_REFUSED(slot, KS_FOREIGN, "another world");
    ASSERT_FAILS(ks_slot_commit(slot, game_state(""), &failure), KS_PROTECTED, "");
    ASSERT_BYTES(scratch_read("auto.json"), remix);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_manual_slot_holds_a_compact_record),
        TEST(a_records_meta_is_read_leniently),
        TEST(a_record_with_unlisted_members_is_pinned_before_a_write_drops_them),
        TEST(a_record_and_a_save_file_do_not_pass_for_each_other),
        TEST(a_load_menu_shows_each_slots_summary),
        TEST(a_title_that_a_record_cannot_hold_is_not_dropped_in_silence),
        TEST(a_new_save_does_not_inherit_the_old_ones_meta),
        TEST(an_import_has_no_revision),
        TEST(migrating_or_restoring_a_record_keeps_its_revision),
        TEST(a_revision_that_would_not_be_read_back_is_refused),
        TEST(an_export_is_the_indented_envelope_whatever_the_slot_stores),
        TEST(an_import_is_migrated_into_the_first_free_slot),
        TEST(removal_says_whether_it_happened),
        TEST(an_older_store_is_adopted_and_only_then_retired),
        TEST(a_flush_fails_until_the_game_is_saved),
        TEST(a_write_that_fails_its_check_leaves_the_good_save),
        TEST(what_a_forgotten_rename_pruned_comes_back_in_the_next_release),
        TEST(a_slot_that_does_not_load_is_never_free),
        TEST(a_refused_autosave_is_kept_and_the_manual_slots_still_work),
        TEST(an_autosave_from_another_world_is_kept_until_it_is_cleared),
        TEST(adoption_loses_neither_copy_where_both_stores_have_one),
        TEST(an_older_copy_never_displaces_a_save_from_another_world),
    };
    return SUITE_RUN("adventure flows", tests);
}
