/* What the codec promises beyond the engine's own results. */
#include "game.h"

#include <string.h>

static void assert_loads_as(ks_slot *slot, const char *saved, const char *loaded)
{
    const ks_value *document = game_decode(slot, game_envelope(saved));
    ASSERT_BYTES(game_text(ks_object_get(document, "value")), game_bare(loaded));
}

static ks_span edited(ks_span file, const char *pointer, const char *json)
{
    ks_value *value = ks_value_retain(game_parse(file));
    ASSERT_OK(ks_value_set(&value, pointer, ks_value_retain(fixture_json(json)), &failure));
    return game_text(fixture_keep(value));
}

static void a_missing_save_is_a_new_game(void)
{
    ASSERT_VALUE(ks_slot_value(game_slot("")), game_state(""));
    ASSERT_VALUE(
        ks_slot_value(game_slot("'saveVersion': 4, 'players': {'hero': {'room': 'yard'}}")),
        game_state("'v': 4, 'room': 'yard'"));
}

static void newer_foreign_and_damaged_saves_are_told_apart(void)
{
    ks_slot *slot = game_slot("");
    ks_span sound = game_envelope("");
    game_refuses(slot, game_envelope("'v': 2"), KS_TOO_NEW, "no_migration", "version 2");
    game_refuses(slot, game_envelope("'v': 2, 'flags': []"), KS_TOO_NEW, "corrupt", "newer");
    game_refuses(slot, edited(sound, "/schema", "5"), KS_TOO_NEW, "corrupt", "newer");
    game_refuses(slot, edited(sound, "/schema", "2"), KS_DAMAGED, "corrupt", "/schema must be");
    game_refuses(slot, edited(sound, "/format", "'x'"), KS_FOREIGN, "corrupt", "/format must be");
    game_refuses(slot, edited(sound, "/gameId", "'h'"), KS_FOREIGN, "other_game", "\"h\"");
    game_refuses(slot, edited(sound, "/state/v", "0"), KS_DAMAGED, "version_mismatch", "disagree");
    game_refuses(slot, game_envelope("'v': 0"), KS_INVALID, "no_migration", "version 0");
    game_refuses(slot, game_envelope("'room': 'x'"), KS_INVALID, "unknown_room", "\"x\"");
    game_refuses(slot, game_envelope("'active': 'x'"), KS_INVALID, "unknown_player", "\"x\"");
    game_refuses(slot, fixture_hex("00000000"), KS_DAMAGED, "corrupt", "");
}

static void damage_is_refused_naming_its_place(void)
{
    ks_slot *slot = game_slot("");
    game_refuses(slot, game_envelope("'hero': {'a/b': [1, null]}"), KS_DAMAGED, "corrupt",
                 "/state/hero/a~1b/1 must be a finite number");
    game_refuses(slot, game_bare("'camera': {'x': 1}"), KS_DAMAGED, "corrupt",
                 "/camera/follow is missing");
    game_refuses(slot, ks_span_of("{\n\"x\": \"\\ud800\"}"), KS_DAMAGED, "corrupt", "line 2");
    game_refuses(slot, ks_span_of("{\n\"x\": 1e999}"), KS_DAMAGED, "corrupt", "line 2");
}

static void what_would_not_load_is_not_written(void)
{
    static const char *const cases[][3] = {
        {"'flags': {'a': []}", "corrupt", "/flags/a"},
        {"'visited': {'hall': -1}", "corrupt", "/visited/hall"},
        {"'flags': {'a': 9007199254740993}", "corrupt", "/flags/a"},
        {"'extra': {'$bytes': 'AA=='}", "corrupt", "/extra"},
        {"'v': 2", "version_mismatch", "saveVersion is 1"},
        {"'room': 'attic'", "unknown_room", "\"attic\""},
        {"'active': 'ghost'", "unknown_player", "\"ghost\""},
    };
    ks_slot *slot = game_slot("");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(ks_slot_commit(slot, game_state(cases[i][0]), &failure), KS_INVALID,
                     cases[i][2]);
        ASSERT_TEXT(ks_error_reason(failure), cases[i][1]);
    }
    CU_ASSERT_PTR_NULL(scratch_read("auto.json").data);
}

static void every_adjustment_is_listed(void)
{
    ks_slot *slot = game_slot(
        "'saveVersion': 2, 'characters': {'dog': {'room': 'yard'}}, 'migrations': [{'from': 1,"
        " 'renameFlag': {'a': 'b'}, 'dropFlag': ['c'], 'renameItem': {'pick': 'key'}}]");
    ks_span file = game_envelope("'flags': {'a': 1, 'b': 2, 'c': 3}, 'inventory': ['eel', 'pick'],"
                                 " 'where': {'dog': 'attic'}");
    ASSERT_JSON(ks_object_get(game_decode(slot, file), "changes"),
                "[{'change': 'convert', 'at': '', 'from': 'schema 3', 'to': 'schema 4'},"
                " {'change': 'migrate', 'at': '/v', 'from': 1, 'to': 2},"
                " {'change': 'rename', 'at': '/flags/a', 'from': 'a', 'to': 'b'},"
                " {'change': 'drop', 'at': '/flags/b', 'from': 1},"
                " {'change': 'drop', 'at': '/flags/c', 'from': 3},"
                " {'change': 'rename', 'at': '/inventory/1', 'from': 'pick', 'to': 'key'},"
                " {'change': 'prune', 'at': '/inventory/0', 'from': 'eel'},"
                " {'change': 'prune', 'at': '/where/dog', 'from': 'attic', 'to': 'yard'}]");
}

static void a_rename_to_a_number_leads_in_the_next_step(void)
{
    ks_slot *slot = game_slot("'saveVersion': 3, 'migrations': ["
                              " {'from': 1, 'renameFlag': {'b': '7'}},"
                              " {'from': 2, 'renameFlag': {'7': 'a'}}]");
    assert_loads_as(slot, "'flags': {'z': 0, 'a': 1, 'b': 2}", "'v': 3, 'flags': {'a': 1, 'z': 0}");
}

static void a_chain_is_at_most_a_thousand_steps(void)
{
    ks_buffer steps = {0};
    for (int from = 0; from <= 1000; from++)
        ks_buffer_format(&steps, "%s{'from': %d}", from ? "," : "", from);
    const char *members =
        scratch_format("'saveVersion': 1001, 'migrations': [%s]", ks_buffer_text(&steps));
    ks_buffer_free(&steps);

    ks_slot *slot = game_slot(members);
    assert_loads_as(slot, "'v': 1", "'v': 1001");
    game_refuses(slot, game_envelope("'v': 0"), KS_INVALID, "no_migration", "version 0 cannot");
}

static void ids_that_mean_something_to_javascript_are_ordinary(void)
{
    ks_slot *slot = game_slot("'saveVersion': 2, 'items': ['__proto__'],"
                              " 'migrations': [{'from': 1, 'renameFlag': {'toString': 'said'}}]");
    assert_loads_as(slot,
                    "'inventory': ['constructor', '__proto__'],"
                    " 'flags': {'__proto__': 1, 'constructor': 2, 'toString': 3}",
                    "'v': 2, 'inventory': ['__proto__'],"
                    " 'flags': {'__proto__': 1, 'constructor': 2, 'said': 3}");
}

static void an_id_may_hold_nul(void)
{
    ks_slot *slot = game_slot("'saveVersion': 2, 'items': ['a\\u0000b'],"
                              " 'migrations': [{'from': 1, 'renameFlag': {'f\\u0000': 'g'}}]");
    const char *saved = "'inventory': ['a', 'a\\u0000b', 'a\\u0000c'],"
                        " 'flags': {'f': 1, 'f\\u0000': 2}";
    assert_loads_as(slot, saved, "'v': 2, 'inventory': ['a\\u0000b'], 'flags': {'f': 1, 'g': 2}");
    ASSERT_TEXT(ks_value_get_text(game_decode(slot, game_envelope(saved)), "/warnings/0", ""),
                "save adjusted after a content update: state.inventory \"a\", "
                "state.inventory \"a\\u0000c\"");
}

static void long_lists_give_the_same_answers_as_short_ones(void)
{
    ks_slot *slot = game_slot("'items': ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j'],"
                              " 'places': ['k', 'l', 'm', 'n', 'o', 'p', 'q', 'r', 's', 't']");
    assert_loads_as(slot, "'inventory': ['j', 'k', 'a'], 'unlocked': ['j', 'k']",
                    "'inventory': ['j', 'a'], 'unlocked': ['k']");
}

static void a_mismatch_hands_over_the_world_to_switch_to(void)
{
    scratch_write("auto.json", game_envelope_in(game_remix, "'room': 'yard'"));
    game_install(game_catalogue(""));
    ks_context *context = game_context();
    ks_slot *slot = fixture_slot(context, "auto");
    ASSERT_REFUSED(slot, KS_FOREIGN, "(seed tuesday, mode remix)");
    const ks_value *world = ks_error_detail(ks_slot_problem(slot));
    ASSERT_JSON(world, game_remix);

    ASSERT_OK(ks_context_provide(context, "adventure_world", world, &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_OK(ks_slot_set(slot, "/flags/a", ks_value_new_bool(true), &failure));
    ASSERT_JSON(ks_object_get(game_parse(scratch_read("auto.json")), "variant"), game_remix);
}

static void a_schema_3_save_hands_over_the_story_world(void)
{
    scratch_write("auto.json", game_envelope(""));
    ks_slot *slot = game_slot(scratch_format("'world': {'variant': %s}", game_remix));
    ASSERT_TEXT(ks_value_get_text(ks_error_detail(ks_slot_problem(slot)), "/hash", ""),
                "72baf2e7f8b460835b327da4fc39af0dd31d4d0855a4e95a8411880dca746d92");
}

static void a_slot_can_be_opened_in_a_world_of_its_own(void)
{
    scratch_write("auto.json", game_envelope_in(game_remix, ""));
    game_install(game_catalogue(""));
    ks_slot_options options = {
        .size = sizeof options,
        .overrides = fixture_json(scratch_format("{'codec': {'world': %s}}", game_remix)),
    };
    ks_slot *slot;
    ASSERT_OK(ks_slot_open(game_context(), "auto", &options, &slot, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
}

static void a_wrong_catalogue_or_world_names_its_place(void)
{
    ks_slot *slot;
    game_install(game_catalogue("'migrations': [{'from': '1'}]"));
    ASSERT_FAILS(ks_slot_open(game_context(), "auto", NULL, &slot, &failure), KS_CONFIG,
                 "/migrations/0/from must be a finite number");

    game_install(game_catalogue(""));
    ks_context *context = game_context();
    slot = fixture_slot(context, "auto");
    ASSERT_OK(ks_context_provide(context, "adventure_world", fixture_json("{}"), &failure));
    ASSERT_FAILS(ks_slot_commit(slot, game_state(""), &failure), KS_CONFIG, "/seed is missing");
}

static const ks_value *faults(const char *members)
{
    game_install(game_catalogue(members));
    return ks_object_get(game_report(), "errors");
}

static void assert_only(const ks_value *messages, const char *words)
{
    CU_ASSERT_EQUAL(ks_value_count(messages), 1);
    CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(messages, "/0", ""), fixture_quote(words)));
}

static void check_follows_an_id_through_later_steps(void)
{
    ASSERT_JSON(faults("'saveVersion': 4, 'migrations': ["
                       " {'from': 3, 'renameItem': {'c': 'key'}, 'renameRoom': {'lobby': 'hall'}},"
                       " {'from': 1, 'renameItem': {'a': 'b', 'x': 'y'},"
                       "  'renameProp': {'lobby.gate': 'lobby.door'}},"
                       " {'from': 2, 'renameItem': {'b': 'c'}, 'dropItem': ['y']}]"),
                "[]");
    assert_only(faults("'saveVersion': 3, 'migrations': [{'from': 1, 'renameItem': {'a': 'b'}},"
                       " {'from': 2, 'renameItem': {'b': 'c'}}]"),
                "migrations[1] › renamed item does not exist: 'c'");
}

static void check_is_not_satisfied_by_a_step_that_does_not_run_later(void)
{
    assert_only(faults("'saveVersion': 3, 'migrations': [{'from': 2, 'renameItem': {'a': 'b'}},"
                       " {'from': 1, 'renameItem': {'b': 'key'}}]"),
                "migrations[0] › renamed item does not exist: 'b'");
    assert_only(faults("'saveVersion': 2,"
                       " 'migrations': [{'from': 1, 'renameItem': {'a': 'b', 'b': 'key'}}]"),
                "migrations[0] › renamed item does not exist: 'b'");
}

static void check_reports_a_misspelt_field_that_loading_ignores(void)
{
    const char *misspelt = "'saveVersion': 2, 'migrations': [{'from': 1, 'dropFlags': ['a']}]";
    assert_only(faults(misspelt),
                "migrations[0] › unknown field 'dropFlags' (the nearest is 'dropFlag')");
    assert_loads_as(game_slot(misspelt), "'flags': {'a': 1}", "'v': 2, 'flags': {'a': 1}");

    game_install(game_catalogue("'scripts': {'tide': {'step': []}}"));
    assert_only(ks_object_get(game_report(), "warnings"),
                "catalogue/scripts/tide › unknown field 'step' (the nearest is 'steps')");
}

static void check_lists_only_so_many_gaps(void)
{
    game_install(
        game_catalogue("'saveVersion': 9007199254740991, 'migrations': [{'from': -1e30}]"));
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(game_report(), "warnings")), 1001);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_missing_save_is_a_new_game),
        TEST(newer_foreign_and_damaged_saves_are_told_apart),
        TEST(damage_is_refused_naming_its_place),
        TEST(what_would_not_load_is_not_written),
        TEST(every_adjustment_is_listed),
        TEST(a_rename_to_a_number_leads_in_the_next_step),
        TEST(a_chain_is_at_most_a_thousand_steps),
        TEST(ids_that_mean_something_to_javascript_are_ordinary),
        TEST(an_id_may_hold_nul),
        TEST(long_lists_give_the_same_answers_as_short_ones),
        TEST(a_mismatch_hands_over_the_world_to_switch_to),
        TEST(a_schema_3_save_hands_over_the_story_world),
        TEST(a_slot_can_be_opened_in_a_world_of_its_own),
        TEST(a_wrong_catalogue_or_world_names_its_place),
        TEST(check_follows_an_id_through_later_steps),
        TEST(check_is_not_satisfied_by_a_step_that_does_not_run_later),
        TEST(check_reports_a_misspelt_field_that_loading_ignores),
        TEST(check_lists_only_so_many_gaps),
    };
    return SUITE_RUN("adventure codec", tests);
}
