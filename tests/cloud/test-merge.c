/* Merging two machines' saves. */
#include "support.h"

#include <stdio.h>
#include <string.h>

#define GAME_RULES MERGING("'/won': 'union', '/best/*': 'max', '/kills': 'sum'")

static ks_status merge_file(ks_slot *slot, const char *file, uint32_t flags,
                            const ks_value **report)
{
    ks_value *made;
    ks_status status = ks_slot_merge(slot, scratch_read(file), flags, &made, &failure);
    if (report)
        *report = fixture_keep(made ? made : ks_value_retain(ks_error_detail(failure)));
    else
        ks_value_release(made);
    return status;
}

/* Start afresh. With no `ancestor`, each machine begins a game of its own. */
static void fork_saves(const char *keys, const char *ancestor, const char *mine, const char *theirs)
{
    fixture_end();
    fixture_begin();
    if (ancestor) {
        play("desk", keys, ancestor);
        send_save("desk", "laptop");
    }
    play("desk", keys, mine);
    play("laptop", keys, theirs);
    copy_file("desk/save.sav", "mine");
    copy_file("laptop/save.sav", "theirs");
}

/* The merged value, or else the places that are unsettled, as in "! /a /b". */
static const char *outcome(ks_slot *slot, const char *file)
{
    const ks_value *report;
    ks_status status = merge_file(slot, file, 0, &report);
    if (status == KS_OK)
        return fixture_show(ks_slot_value(slot));
    ASSERT_FAILS(status, KS_CONFLICT, "cannot merge");
    const char *text = "!";
    const ks_value *places = ks_object_get(report, "unsettled");
    for (size_t i = 0; i < ks_value_count(places); i++)
        text = scratch_format("%s %s", text, ks_value_get_text(ks_value_at(places, i), "/at", ""));
    return text;
}

struct merge_case {
    const char *rules, *ancestor, *mine, *theirs, *outcome;
};

static void run_cases(const struct merge_case *cases, size_t count)
{
    for (const struct merge_case *one = cases; one < cases + count; one++) {
        char keys[512];
        snprintf(keys, sizeof keys, MERGING("%s"), one->rules);
        fork_saves(keys, one->ancestor, one->mine, one->theirs);
        ASSERT_TEXT(outcome(launch_slot("desk", keys), "theirs"), one->outcome);
        if (*one->outcome == '!')
            ASSERT_BYTES(scratch_read("desk/save.sav"), scratch_read("mine"));
    }
}

#define RUN_CASES(cases) run_cases(cases, sizeof(cases) / sizeof *(cases))

static void a_place_that_one_side_changed_takes_that_change(void)
{
    static const struct merge_case cases[] = {
        {"", "{'a':1,'b':1,'c':1}", "{'a':2,'b':1,'c':1,'m':0}", "{'a':1,'b':3,'t':0}",
         "{'a':2,'b':3,'m':0,'t':0}"},
        {"", "{'a':{'x':1,'y':1}}", "{'a':{'x':2,'y':1}}", "{'a':{'x':1,'y':2}}",
         "{'a':{'x':2,'y':2}}"},
        {"", "{'a':1}", "{'a':2}", "{'a':2}", "{'a':2}"},
        {"", "{}", "{'n':{'x':1}}", "{'n':{'y':1}}", "{'n':{'x':1,'y':1}}"},
        {"'/a':'max'", "{'a':5,'b':1}", "{'a':5,'b':2}", "{'a':0,'b':1}", "{'a':0,'b':2}"},
        {"", "{'a':1,'b':1}", "{'a':2,'b':2}", "{'a':3}", "! /a /b"},
        {"", "{'a':{'x':1}}", "{'a':{'x':2}}", "{'a':7}", "! /a"},
        {"", NULL, "{'a':1,'b':1}", "{'a':1,'b':2,'c':3}", "! /b /c"},
    };
    RUN_CASES(cases);
}

static void arrays_merge_by_index_only_while_they_are_in_line(void)
{
    static const struct merge_case cases[] = {
        {"", "[0,0,0]", "[1,0,0]", "[0,0,2]", "[1,0,2]"},
        {"", "[0]", "[1]", "[0,5]", "[1,5]"},
        {"", "[0]", "[0,4]", "[0,5]", "! /1"},
        {"", "[]", "[{'x':1}]", "[{'y':1}]", "! /0/x /0/y"},
        {"", "{'a':[1,2,3]}", "{'a':[2,3]}", "{'a':[1,2,9]}", "! /a"},
        {"", "[{'n':'sword','c':1},{'n':'potion','c':1}]",
         "[{'n':'potion','c':1},{'n':'lamp','c':1}]", "[{'n':'sword','c':1},{'n':'potion','c':9}]",
         "! "},
        {"", "[[1,0],[2,0]]", "[[2,0],[3,0]]", "[[1,9],[2,0]]", "! "},
        {"", "[{'n':'Ada','hp':5,'xp':0}]", "[{'n':'Ada','hp':1,'xp':0}]",
         "[{'n':'Ada','hp':5,'xp':9}]", "[{'n':'Ada','hp':1,'xp':9}]"},
        {"", "[{'id':1,'hp':5,'xp':0}]", "[{'id':1,'hp':1,'xp':0},{'id':2}]",
         "[{'id':1,'hp':5,'xp':9}]", "[{'id':1,'hp':1,'xp':9},{'id':2}]"},
        {"'/*':'max'", "[1]", "[4,5]", "[2,9,7]", "[4,9,7]"},
    };
    RUN_CASES(cases);
}

static void records_merge_by_id_wherever_they_have_moved(void)
{
    static const struct merge_case cases[] = {
        {"", "[{'id':1,'hp':5},{'id':2,'hp':5}]", "[{'id':2,'hp':5},{'id':1,'hp':5}]",
         "[{'id':1,'hp':0},{'id':2,'hp':5}]", "[{'id':2,'hp':5},{'id':1,'hp':0}]"},
        {"", "[{'id':1},{'id':2}]", "[{'id':2},{'id':10}]", "[{'id':1},{'id':2,'a':1},{'id':9}]",
         "[{'id':2,'a':1},{'id':9},{'id':10}]"},
        {"", "[]", "[{'id':7,'n':'a'}]", "[{'id':7,'n':'b'}]", "! /0/n"},
        {"'':'union'", "[{'id':'a','s':0}]", "[{'id':'a','s':1}]", "[{'id':'a','s':0},{'id':'b'}]",
         "[{'id':'a','s':1},{'id':'b'}]"},
        {"'':'union','/*/s':'max'", NULL, "[{'id':1,'s':1},{'id':3}]", "[{'id':1,'s':2},{'id':2}]",
         "[{'id':1,'s':2},{'id':2},{'id':3}]"},
    };
    RUN_CASES(cases);
}

static void each_rule_settles_its_place(void)
{
    static const struct merge_case cases[] = {
        {"'':'union'", "['a']", "['a','c']", "['a','b']", "['a','b','c']"},
        {"'':'union'", NULL, "[2,2,10,{'a':1,'b':2}]", "[2.0,9,{'b':2,'a':1}]",
         "[2,2,9,{'b':2,'a':1},10]"},
        {"'':'union'", NULL, "[9007199254740993]", "[9007199254740992]",
         "[9007199254740992,9007199254740993]"},
        {"'/w':'union'", NULL, "{'w':{'a':true}}", "{'w':{'b':true}}", "{'w':{'a':true,'b':true}}"},
        {"'/*':'max'", NULL, "{'a':1,'b':true,'c':'x','m':1}", "{'a':1.5,'b':false,'c':'y'}",
         "{'a':1.5,'b':true,'c':'y','m':1}"},
        {"'/*':'min'", NULL, "{'a':-1,'b':null}", "{'a':18446744073709551615,'b':7}",
         "{'a':-1,'b':7}"},
        {"'/*':'max','/b':'min'", NULL, "{'a':1,'b':1}", "{'a':2,'b':2}", "{'a':2,'b':1}"},
        {"'/a':'mine','/b':'theirs'", NULL, "{'a':1,'b':1}", "{'a':2}", "{'a':1}"},
        {"'/k':'sum'", "{'k':10}", "{'k':15}", "{'k':13}", "{'k':18}"},
        {"'/k':'sum'", "{'k':10}", "{'k':15}", "{'k':15}", "{'k':20}"},
        {"'/k/*':'sum'", "{'k':{}}", "{'k':{'a':1,'b':0.5}}", "{'k':{'a':2,'b':1}}",
         "{'k':{'a':3,'b':1.5}}"},
        {"'':'sum'", "9007199254740992", "9007199254740993", "9007199254740994",
         "9007199254740995"},
        {"'/k':'sum'", NULL, "{'k':15}", "{'k':13}", "! /k"},
        {"'/s/k':'sum','/b':'max'", NULL, "{'s':{'k':15},'b':1}", "{'s':{'k':15},'b':2}", "! /s/k"},
        {"'/k':'sum','/b':'max'", NULL, "{'k':0,'b':1}", "{'k':0,'b':2}", "{'k':0,'b':2}"},
        {"'/k':'sum'", NULL, "{'k':15}", "{'k':15}", "{'k':15}"},
        {"'/k':'sum'", "{'k':0}", "{'k':18446744073709551615}", "{'k':1}", "! /k"},
        {"'/*':'max'", NULL, "{'a':1}", "{'a':'one'}", "! /a"},
        {"'/*':'union'", NULL, "{'a':[1]}", "{'a':2}", "! /a"},
    };
    RUN_CASES(cases);
}

static void the_result_pins_both_is_ahead_of_both_and_is_final(void)
{
    const char *mine = "{'won':['a','b'],'best':{'x':5},'kills':15}";
    const char *theirs = "{'won':['a','c'],'best':{'x':7,'y':1},'kills':12}";
    const char *merged = "{'won':['a','b','c'],'best':{'x':7,'y':1},'kills':17}";
    fork_saves(GAME_RULES, "{'won':['a'],'best':{'x':1},'kills':10}", mine, theirs);
    ks_slot *slot = launch_slot("desk", GAME_RULES);
    const ks_value *report;
    ASSERT_OK(merge_file(slot, "theirs", KS_MERGE_DRY_RUN, &report));
    ASSERT_JSON(ks_value_get(report, "/differences/3"), "{'at': '/kills', 'from': 15, 'to': 17}");
    ASSERT_TEXT(ks_value_get_text(report, "/ancestor", ""), "000001-save");
    ASSERT_BYTES(scratch_read("desk/save.sav"), scratch_read("mine"));

    ASSERT_TEXT(outcome(slot, "theirs"), merged);
    CU_ASSERT(is_pinned(slot, mine) && is_pinned(slot, theirs));
    ASSERT_TEXT(lineage_of("desk/save.sav", "mine"), "ahead");
    ASSERT_TEXT(lineage_of("desk/save.sav", "theirs"), "ahead");
    copy_file("desk/save.sav", "merged");
    const char *history = history_of(slot);
    ASSERT_TEXT(outcome(slot, "theirs"), merged);
    ASSERT_TEXT(outcome(slot, "mine"), merged);
    ASSERT_TEXT(outcome(slot, "merged"), merged);
    ASSERT_BYTES(scratch_read("desk/save.sav"), scratch_read("merged"));
    ASSERT_TEXT(history_of(slot), history);
    ASSERT_TEXT(outcome(launch_slot("laptop", GAME_RULES), "merged"), merged);
}

static void a_second_merge_counts_only_what_is_new(void)
{
    fork_saves(GAME_RULES, "{'kills':10}", "{'kills':11}", "{'kills':20}");
    ASSERT_TEXT(outcome(launch_slot("desk", GAME_RULES), "theirs"), "{'kills':21}");
    play("laptop", GAME_RULES, "{'kills':120}");
    ASSERT_TEXT(outcome(launch_slot("desk", GAME_RULES), "laptop/save.sav"), "{'kills':121}");
}

static void kill_each(ks_slot *slot, int first, int last)
{
    for (int kills = first; kills <= last; kills++)
        ASSERT_OK(ks_slot_set(slot, "/kills", ks_value_new_i64(kills), &failure));
}

static void the_ancestor_outlasts_several_evenings_of_autosaves(void)
{
    kill_each(launch_slot("desk", GAME_RULES), 1, 50);
    send_save("desk", "laptop");
    kill_each(launch_slot("laptop", GAME_RULES), 51, 55);
    for (int evening = 0; evening < 7; evening++)
        kill_each(launch_slot("desk", GAME_RULES), 51 + 20 * evening, 70 + 20 * evening);
    ks_slot *slot = launch_slot("desk", GAME_RULES);
    const ks_value *report;
    ASSERT_OK(merge_file(slot, "laptop/save.sav", KS_MERGE_DRY_RUN, &report));
    ASSERT_JSON(ks_value_get(report, "/differences/0/to"), "195");

    /* The oldest backup is an ancestor too, and would count 49 kills twice. */
    for (int evening = 0; evening < 12; evening++)
        kill_each(launch_slot("desk", GAME_RULES), 200 + 20 * evening, 219 + 20 * evening);
    ASSERT_TEXT(outcome(slot, "laptop/save.sav"), "! /kills");
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    CU_ASSERT(ks_value_count(fixture_keep(entries)) <= 3 + 7 + 8);
}

static void a_rollback_and_an_unsaved_value_can_be_merged(void)
{
    fork_saves(GAME_RULES, "{'kills':10}", "{'kills':11}", "{'kills':20}");
    send_save("laptop", "desk");
    ks_slot *slot = launch_slot("desk", GAME_RULES);
    ASSERT_OK(ks_slot_resolve(slot, NULL, KS_CHOICE_MERGE, &failure));
    ASSERT_JSON(ks_slot_value(slot), "{'kills':21}");
    CU_ASSERT(!ks_slot_rollback(slot) && is_pinned(slot, "{'kills':11}") &&
              is_pinned(slot, "{'kills':20}"));

    send_save("desk", "laptop");
    play("laptop", GAME_RULES, "{'kills':121}");
    send_save("laptop", "desk");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'kills':22}"), &failure), KS_CONFLICT, "");
    ks_buffer live = {0};
    ASSERT_OK(ks_slot_encode(slot, ks_slot_unsaved(slot), NULL, KS_AS_STORED, &live, &failure));
    ASSERT_OK(ks_slot_merge(slot, ks_buffer_span(&live), 0, NULL, &failure));
    ks_buffer_free(&live);
    ASSERT_JSON(ks_slot_value(slot), "{'kills':122}");
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
}

static void a_merge_that_fails_leaves_the_handles_conflict_standing(void)
{
    fork_saves(FRAMED, "{'gold':1}", "{'gold':1}", "{'gold':3000}");
    ks_slot *slot = launch_slot("desk", FRAMED);
    send_save("laptop", "desk");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'gold':2}"), &failure), KS_CONFLICT, "");
    ASSERT_FAILS(ks_slot_merge(slot, ks_span_of("{\"gold\":2}"), 0, NULL, &failure), KS_CONFLICT,
                 "cannot merge");
    ASSERT_JSON(ks_slot_unsaved(slot), "{'gold':2}");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'gold':3}"), &failure), KS_CONFLICT,
                 "has changed");
    ASSERT_OK(ks_slot_reload(slot, &failure));
}

static void no_merge_starts_from_before_a_reset(void)
{
    fork_saves(GAME_RULES, "{'level':30,'kills':10}", "{'level':30,'kills':11}",
               "{'level':30,'kills':20}");
    ks_slot *slot = launch_slot("desk", GAME_RULES);
    ASSERT_OK(ks_slot_reset(slot, fixture_json("{'level':1,'kills':0}"), &failure));
    ASSERT_TEXT(outcome(slot, "theirs"), "! /level /kills");
}

static ks_context *launch_rotating(const char *machine)
{
    return fixture_context(scratch_format(
        "{'stores': {'disk': {'plugin': 'file', 'root': '%s'}}, 'slots': {'auto-*': {'store': "
        "'disk',"
        " 'codec': 'json', 'rotate': 2, " MERGING("'/kills': 'sum', '/day': 'max'") "}}}",
        machine));
}

static void autosave(ks_context *game, const char *json)
{
    ASSERT_OK(ks_context_save(game, "auto-*", fixture_json(json), NULL, NULL, &failure));
}

/* Both machines played on from auto-2, so what auto-1 held before is not where they parted. */
static void an_autosave_is_not_made_from_the_one_that_it_replaces(void)
{
    ks_context *desk = launch_rotating("desk");
    autosave(desk, "{'kills':10}");
    autosave(desk, "{'kills':30}");
    copy_file("desk/auto-1.json", "laptop/auto-1.json");
    copy_file("desk/auto-2.json", "laptop/auto-2.json");
    autosave(desk, "{'kills':35}");
    autosave(launch_rotating("laptop"), "{'kills':32}");
    ASSERT_TEXT(outcome(fixture_slot(desk, "auto-1"), "laptop/auto-1.json"), "! /kills");
}

static void a_game_that_loads_a_slot_and_saves_over_it_merges_three_ways(void)
{
    fork_saves(GAME_RULES, "{'kills':10}", "{'kills':11}", "{'kills':20}");
    ks_context *game = launch("desk", GAME_RULES);
    ks_slot *slot = fixture_slot(game, "save");
    for (int n = 0; n < 2; n++)
        ASSERT_OK(
            ks_context_save(game, "save", fixture_json("{'kills':12}"), NULL, NULL, &failure));
    ASSERT_TEXT(outcome(slot, "theirs"), "{'kills':22}");
    ASSERT_OK(ks_slot_import(slot, ks_span_of("{\"kills\":30}"), 0, &failure));
    play("laptop", GAME_RULES, "{'kills':21}");
    ASSERT_TEXT(outcome(slot, "laptop/save.sav"), "{'kills':31}");
}

static void merging_an_old_autosave_leaves_continue_where_it_was(void)
{
    autosave(launch_rotating("laptop"), "{'day':1}");
    copy_file("laptop/auto-1.json", "desk/auto-2.json"); /* So that the desk's turns come later. */
    ks_context *desk = launch_rotating("desk");
    autosave(desk, "{'day':4}");
    autosave(desk, "{'day':60}");
    ASSERT_TEXT(outcome(fixture_slot(desk, "auto-1"), "laptop/auto-1.json"), "{'day':4}");
    ks_value *found;
    ASSERT_OK(ks_context_latest(desk, NULL, &found, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/slot", ""), "auto-2");
}

static void all_three_sides_are_migrated_first(void)
{
    const char *old = FRAMED ", 'schema': {'plugin': 'rules', 'version': 1}";
    const char *new =
        FRAMED ", 'schema': {'plugin': 'rules', 'version': 2, 'merge': {'/kills': 'sum'},"
               " 'migrations': [{'to': 2, 'do': [{'move': '/frags', 'to': '/kills'}]}]}";
    fork_saves(old, "{'frags':10}", "{'frags':11}", "{'frags':20}");
    ks_slot *slot = launch_slot("desk", new);
    ASSERT_TEXT(outcome(slot, "theirs"), "{'kills':21,'$version':2}");
    CU_ASSERT(is_pinned(slot, "{'kills':11,'$version':2}") &&
              is_pinned(slot, "{'kills':20,'$version':2}"));
    ASSERT_FAILS(merge_file(launch_slot("laptop", old), "desk/save.sav", 0, NULL), KS_TOO_NEW, "");
}

static void a_result_that_breaks_the_shape_is_not_written(void)
{
    const char *keys = FRAMED ", 'schema': {'plugin': 'rules', 'merge': {'/hp': 'sum'},"
                              " 'shape': {'properties': {'hp': {'maximum': 100}}}}";
    fork_saves(keys, "{'hp':0}", "{'hp':60}", "{'hp':70}");
    ks_slot *slot = launch_slot("desk", keys);
    ASSERT_FAILS(merge_file(slot, "theirs", KS_MERGE_DRY_RUN, NULL), KS_INVALID, "/hp");
    ASSERT_FAILS(merge_file(slot, "theirs", 0, NULL), KS_INVALID, "/hp");
    ASSERT_BYTES(scratch_read("desk/save.sav"), scratch_read("mine"));
    ASSERT_TEXT(history_of(slot), "save={'hp':0}");
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
}

static ks_status join_names(void *user, ks_value **sides, ks_error **err)
{
    if (*(ks_status *)user != KS_OK)
        return ks_error_set(err, *(ks_status *)user, NULL, "ask the player");
    const char *joined = scratch_format("%s: %s, %s, %s", ks_value_get_text(*sides, "/at", ""),
                                        ks_value_get_text(*sides, "/ancestor", ""),
                                        ks_value_get_text(*sides, "/mine", ""),
                                        ks_value_get_text(*sides, "/theirs", ""));
    return ks_value_set_text(sides, "", joined, err);
}

static void a_games_own_function_settles_a_place_or_declines(void)
{
    const char *keys = MERGING("'/name': {'call': 'join'}");
    fork_saves(keys, "{'name':'a'}", "{'name':'b'}", "{'name':'c'}");
    ks_context *game = launch("desk", keys);
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_FAILS(merge_file(slot, "theirs", 0, NULL), KS_CONFIG, "no function \"join\"");
    ks_status answer = KS_CONFLICT;
    ASSERT_OK(ks_context_provide_function(game, "join", join_names, &answer, &failure));
    ASSERT_FAILS(merge_file(slot, "theirs", 0, NULL), KS_CONFLICT, "ask the player");
    answer = KS_MISSING;
    ASSERT_FAILS(merge_file(slot, "theirs", 0, NULL), KS_INVALID, "calling \"join\"");
    answer = KS_OK;
    ASSERT_TEXT(outcome(slot, "theirs"), "{'name':'/name: a, b, c'}");
}

static ks_status count_members(void *user, ks_value **sides, ks_error **err)
{
    size_t count = ks_value_count(ks_object_get(*sides, "mine")) +
                   ks_value_count(ks_object_get(*sides, "theirs"));
    ks_member members[] = {{"n", ks_value_new_u64(count)}};
    return ks_value_set(sides, "", ks_value_new_members(members, 1), err);
}

static void no_rule_sees_or_loses_the_notes_of_removed_defaults(void)
{
    const char *all_keys[] = {MERGING("'': {'call': 'count'}"), MERGING("'/*': 'max'")};
    for (size_t i = 0; i < 2; i++) {
        fork_saves(all_keys[i], "{'n':0}", "{'n':1,'$removed':{'a':null}}",
                   "{'n':2,'$removed':{'b':null}}");
        ks_context *game = launch("desk", all_keys[i]);
        ASSERT_OK(ks_context_provide_function(game, "count", count_members, NULL, &failure));
        ASSERT_TEXT(outcome(fixture_slot(game, "save"), "theirs"),
                    "{'n':2,'$removed':{'a':null,'b':null}}");
    }
}

static void maps_merge_by_their_keys_even_with_an_object(void)
{
    const char *keys = MERGING("'/*': 'max'");
    fork_saves(keys, "{'$map':[[1,1],[3,1]]}", "{'$map':[[1,5],[2,1],[3,2]]}",
               "{'$map':[[3,4],[1,1]]}");
    ASSERT_TEXT(outcome(launch_slot("desk", keys), "theirs"), "{'$map':[[1,5],[2,1],[3,4]]}");
    fork_saves(keys, "{'a':1}", "{'a':1,'9':2}", "{'$map':[['a',1],[1,3]]}");
    ASSERT_TEXT(outcome(launch_slot("desk", keys), "theirs"), "{'$map':[['a',1],['9',2],[1,3]]}");
}

static void a_section_has_its_own_rules_and_an_unknown_one_is_left_whole(void)
{
    const char *keys = FRAMED ", 'schema': {'plugin': 'rules', 'merge': {'/*': 'mine'}, 'sections':"
                              " {'at': '/mods', 'rules': {'fish': {'merge': {'/caught': 'sum'}}}}}";
    fork_saves(keys, "{'mods':{'fish':{'caught':1}}}", "{'mods':{'fish':{'caught':2}}}",
               "{'mods':{'fish':{'caught':3}}}");
    ASSERT_TEXT(outcome(launch_slot("desk", keys), "theirs"), "{'mods':{'fish':{'caught':4}}}");
    fork_saves(keys, "{'mods':{'off':{'a':1,'b':1}}}", "{'mods':{'off':{'a':2,'b':1}}}",
               "{'mods':{'off':{'a':1,'b':2}}}");
    ASSERT_TEXT(outcome(launch_slot("desk", keys), "theirs"), "! /mods/off");
}

static void saves_with_no_frame_and_exports_merge_by_the_rules_alone(void)
{
    const char *keys = "'schema': {'plugin': 'rules', 'merge': {'': 'union'}}";
    fork_saves(keys, "[1]", "[1,2]", "[1,3]");
    ks_slot *slot = launch_slot("desk", keys);
    ASSERT_TEXT(outcome(slot, "theirs"), "[1,2,3]");
    const char *history = history_of(slot);
    ASSERT_TEXT(outcome(slot, "theirs"), "[1,2,3]");
    ASSERT_TEXT(history_of(slot), history);

    slot = launch_slot("framed", MERGING("'': 'union'"));
    commit_json(slot, "[0]");
    ASSERT_OK(ks_slot_merge(slot, scratch_read("theirs"), 0, NULL, &failure));
    ASSERT_JSON(ks_slot_value(slot), "[0,1,3]");
    CU_ASSERT(is_pinned(slot, "[1,3]"));
}

static void a_check_finds_rules_that_could_never_work(void)
{
    ks_value *report;
    ks_context *game =
        launch("desk", "'schema': {'plugin': 'rules', 'merge': {'/a': 'sum'}, 'shape':"
                       " {'properties': {'a': {'type': 'string'}}}}");
    ASSERT_OK(ks_context_check(game, &report, &failure));
    ASSERT_HOLDS(ks_value_get_text(fixture_keep(report), "/errors/0", ""),
                 "does not suit its type");
    ASSERT_HOLDS(ks_value_get_text(report, "/warnings/0", ""), "the filter \"frame\"");
    ASSERT_OK(ks_context_check(launch("desk", GAME_RULES), &report, &failure));
    ASSERT_JSON(fixture_keep(report), "{'errors': [], 'warnings': []}");
}

static void a_mistake_in_the_rules_is_named(void)
{
    static const char *const mistakes[][2] = {
        {"'/a': 'unoin'", "did you mean \"union\""},
        {"'a': 'max'", "not a JSON Pointer"},
        {"'/a': 3", "a rule such as"},
        {"'/a': {'cal': 'f'}", "call"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        ks_slot *slot;
        ks_context *game = launch("desk", scratch_format(MERGING("%s"), mistakes[i][0]));
        ASSERT_FAILS(ks_slot_open(game, "save", NULL, &slot, &failure), KS_CONFIG, mistakes[i][1]);
    }
}

/* The order of the sides */

static const char *random_json(uint64_t *seed, int depth)
{
    static const char *const scalars[] = {"0",    "1",    "2",   "1.0", "2.5",
                                          "null", "true", "'a'", "'b'"};
    uint32_t kind = roll(seed, depth > 0 ? 5 : 2);
    if (kind == 4)
        return scratch_format("[{'id':%u,'a':1},{'id':%u,'a':1}]", roll(seed, 3),
                              2 + roll(seed, 3));
    if (kind < 2)
        return scalars[roll(seed, kind ? 3 : 9)];
    const char *text = "";
    for (uint32_t i = 0, count = roll(seed, 4), first = roll(seed, 3); i < count; i++)
        text = scratch_format(
            "%s%s%s%s", text, i ? "," : "",
            kind == 2 ? "" : (const char *[]){"'a':", "'b':", "'id':"}[(first + i) % 3],
            random_json(seed, depth - 1));
    return scratch_format(kind == 2 ? "[%s]" : "{%s}", text);
}

/* A value like `value`, with a few places changed. */
static ks_value *mutate(uint64_t *seed, const ks_value *value)
{
    if (roll(seed, ks_value_count(value) ? 12 : 3) == 0)
        return ks_value_retain(fixture_json(random_json(seed, ks_value_count(value) ? 2 : 0)));
    ks_value *changed = ks_value_retain(value);
    for (size_t i = 0; i < ks_value_count(value); i++) {
        ks_value *item = mutate(seed, ks_value_at(value, i));
        ASSERT_OK(ks_object_key(value, i)
                      ? ks_object_put_span(&changed, ks_value_span(ks_object_key(value, i)), item)
                      : ks_array_replace(&changed, i, item));
    }
    if (ks_value_kind(value) == KS_KIND_ARRAY && roll(seed, 2))
        ASSERT_OK(ks_array_append(&changed, ks_value_retain(fixture_json(random_json(seed, 1)))));
    return changed;
}

/* An object of what a merge gives: its value, or its unsettled places as keys. */
static const ks_value *merge_in_memory(const char *keys, const ks_value *ancestor,
                                       const ks_value *mine, const ks_value *theirs,
                                       bool *is_merged)
{
    ks_context *game =
        fixture_context(scratch_format("{'stores': {'ram': 'memory'}, 'slots': {'*': {'store': "
                                       "'ram', 'codec': 'json', 'history': 3, %s}}}",
                                       keys));
    ks_slot *desk = fixture_slot(game, "desk"), *laptop = fixture_slot(game, "laptop");
    if (ancestor) {
        ASSERT_OK(ks_slot_commit(desk, ancestor, &failure));
        ASSERT_OK(ks_slot_copy(desk, laptop, &failure));
    }
    ASSERT_OK(ks_slot_commit(desk, mine, &failure));
    ASSERT_OK(ks_slot_commit(laptop, theirs, &failure));
    ks_buffer bytes = {0};
    ks_error *error = NULL;
    ASSERT_OK(ks_slot_export(laptop, KS_AS_STORED, &bytes, &failure));
    ks_status status = ks_slot_merge(desk, ks_buffer_span(&bytes), 0, NULL, &error);
    CU_ASSERT(status == KS_OK || status == KS_CONFLICT);
    *is_merged = status == KS_OK;
    ks_value *result = *is_merged ? ks_value_retain(ks_slot_value(desk)) : ks_value_new_object();
    const ks_value *places = ks_object_get(ks_error_detail(error), "unsettled");
    for (size_t i = 0; i < ks_value_count(places); i++)
        ASSERT_OK(ks_object_put(&result, ks_value_get_text(ks_value_at(places, i), "/at", ""),
                                ks_value_new_null()));
    if (*is_merged) {
        ASSERT_OK(ks_slot_merge(desk, ks_buffer_span(&bytes), 0, NULL, &failure));
        ASSERT_VALUE(ks_slot_value(desk), result);
    }
    ks_error_free(error);
    ks_buffer_free(&bytes);
    fixture_close(game);
    return fixture_keep(result);
}

static void the_order_of_the_two_sides_does_not_matter(void)
{
    static const char *const verbs[] = {"union", "max", "min", "sum"};
    enum { CASES = 1500 / SWEEP_STEP };
    unsigned merged = 0;
    for (uint64_t number = 1; number <= CASES; number++) {
        uint64_t seed = number;
        const char *keys =
            scratch_format(MERGING("'/a': '%s', '/b/*': '%s', '/*/*/*': '%s'"),
                           verbs[roll(&seed, 4)], verbs[roll(&seed, 4)], verbs[roll(&seed, 4)]);
        const ks_value *start =
            fixture_json(scratch_format("{'a':%s,'b':%s,'c':%s}", random_json(&seed, 1),
                                        random_json(&seed, 2), random_json(&seed, 2)));
        const ks_value *one = fixture_keep(mutate(&seed, start)),
                       *other = fixture_keep(mutate(&seed, start));
        const ks_value *ancestor = roll(&seed, 4) ? start : NULL;
        bool is_merged, is_merged_too;
        ASSERT_VALUE(merge_in_memory(keys, ancestor, one, other, &is_merged),
                     merge_in_memory(keys, ancestor, other, one, &is_merged_too));
        CU_ASSERT_EQUAL(is_merged, is_merged_too);
        merged += is_merged;
    }
    printf("    %u of %d pairs merged, and the rest had conflicts\n", merged, CASES);
    CU_ASSERT(merged > CASES / 5 && merged < CASES * 9 / 10);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_place_that_one_side_changed_takes_that_change),
        TEST(arrays_merge_by_index_only_while_they_are_in_line),
        TEST(records_merge_by_id_wherever_they_have_moved),
        TEST(each_rule_settles_its_place),
        TEST(the_result_pins_both_is_ahead_of_both_and_is_final),
        TEST(a_second_merge_counts_only_what_is_new),
        TEST(the_ancestor_outlasts_several_evenings_of_autosaves),
        TEST(a_rollback_and_an_unsaved_value_can_be_merged),
        TEST(a_merge_that_fails_leaves_the_handles_conflict_standing),
        TEST(no_merge_starts_from_before_a_reset),
        TEST(an_autosave_is_not_made_from_the_one_that_it_replaces),
        TEST(a_game_that_loads_a_slot_and_saves_over_it_merges_three_ways),
        TEST(merging_an_old_autosave_leaves_continue_where_it_was),
        TEST(all_three_sides_are_migrated_first),
        TEST(a_result_that_breaks_the_shape_is_not_written),
        TEST(a_games_own_function_settles_a_place_or_declines),
        TEST(no_rule_sees_or_loses_the_notes_of_removed_defaults),
        TEST(maps_merge_by_their_keys_even_with_an_object),
        TEST(a_section_has_its_own_rules_and_an_unknown_one_is_left_whole),
        TEST(saves_with_no_frame_and_exports_merge_by_the_rules_alone),
        TEST(a_check_finds_rules_that_could_never_work),
        TEST(a_mistake_in_the_rules_is_named),
        TEST(the_order_of_the_two_sides_does_not_matter),
    };
    scratch_in_memory();
    return SUITE_RUN("merge", tests);
}
