#include "support.h"

static const char *referring(const char *reference)
{
    return scratch_format("'content': {'items': ['axe', 7, {'id': 'pot'}], 'rooms': {'hall': 1}},"
                          " 'provided': ['mod_items'], 'references': [%s]",
                          reference);
}

static const ks_value *view_of(ks_slot *slot)
{
    ks_value *view;
    ASSERT_OK(ks_slot_view(slot, NULL, &view, &failure));
    return fixture_keep(view);
}

static void stale_keys_are_pruned_with_one_warning(void)
{
    const char *save = "{'bag': {'axe': 1, 'old': 2, '7': 3, 'older': 4, 'pot': 5}}";
    ks_slot *slot =
        load_with(referring("{'keys': '/bag', 'in': 'items', 'if_stale': 'prune'}"), save);
    ASSERT_JSON(loaded(slot), "{'bag': {'axe': 1, '7': 3, 'pot': 5}}");
    ASSERT_JSON(ks_slot_changes(slot), "[{'change': 'prune', 'at': '/bag/old', 'from': 2},"
                                       " {'change': 'prune', 'at': '/bag/older', 'from': 4}]");
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_EQUAL(ks_value_count(warnings), 1);
    ASSERT_HOLDS(ks_value_get_text(warnings, "/0", ""), "pruned \"old\" and 1 more at \"/bag\"");
    ASSERT_JSON(stored(), save);
}

static void stale_values_are_pruned_alone_or_with_their_owner(void)
{
    const char *save = "{'p': [{'w': 'old'}, {'w': 7}, {'w': null}, {}]}";
    ASSERT_JSON(loaded(load_with(
                    referring("{'values': '/p/*/w', 'in': 'items', 'if_stale': 'prune'}"), save)),
                "{'p': [{}, {'w': 7}, {'w': null}, {}]}");
    ASSERT_JSON(loaded(load_with(referring("{'values': '/p/*/w', 'in': 'items',"
                                           " 'if_stale': 'prune', 'prunes': '/p/*'}"),
                                 save)),
                "{'p': [{'w': 7}, {'w': null}, {}]}");
    ASSERT_JSON(loaded(load_with(referring("{'keys': '/r/*', 'in': 'items',"
                                           " 'if_stale': 'prune', 'prunes': '/r/*'}"),
                                 "{'r': [{'axe': 1, 'old': 1}, {'pot': 1}]}")),
                "{'r': [{'pot': 1}]}");
}

static void a_pruned_member_gets_its_default(void)
{
    const char *rules = scratch_format(
        "%s, 'shape': {'required': ['room'], 'properties': {'room': {'default': 'hall'}}}",
        referring("{'values': '/room', 'in': 'rooms', 'if_stale': 'prune'}"));
    ASSERT_JSON(loaded(load_with(rules, "{'room': 'attic'}")), "{'room': 'hall'}");
}

static void a_stale_id_can_refuse_a_load_and_a_write(void)
{
    const char *rules = referring("{'values': '/room', 'in': 'rooms', 'if_stale': 'refuse'}");
    const char *words = "/room: \"attic\" is not in the list \"rooms\"";
    ASSERT_REFUSED(load_with(rules, "{'room': 'attic'}"), KS_INVALID, words);
    ASSERT_REFUSED(load_with(rules, "{'room': ['hall']}"), KS_INVALID, "/room: must be an id");
    ks_slot *slot = load_with(rules, "{'room': 'hall'}");
    ASSERT_FAILS(ks_slot_set(slot, "/room", ks_value_new_text("attic"), &failure), KS_INVALID,
                 words);
}

static void a_kept_id_is_listed_in_the_view(void)
{
    ks_slot *slot = load_with(referring("{'values': '/bag/*', 'in': 'items', 'if_stale': 'keep'}"),
                              "{'bag': ['axe', 'rod']}");
    ASSERT_JSON(loaded(slot), "{'bag': ['axe', 'rod']}");
    ASSERT_TEXT(warnings_of(slot), "[]");
    ASSERT_JSON(view_of(slot),
                "{'unknown_sections': [], 'stale_ids': [{'at': '/bag/1', 'id': 'rod'}]}");
}

static void a_write_never_prunes(void)
{
    const char *reference = referring("{'values': '/w', 'in': 'items', 'if_stale': 'prune'}");
    ks_slot *slot = load_with(reference, "{}");
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'w': 'old'}"), &failure));
    ASSERT_JSON(stored(), "{'w': 'old'}");
    ASSERT_HOLDS(warnings_of(slot), "the next load will prune");

    slot = load_with(scratch_format("%s, 'shape': {'required': ['w']}", reference), "{'w': 'axe'}");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'w': 'old'}"), &failure), KS_INVALID,
                 "/w: is required");
}

static void a_list_that_was_not_provided_prunes_and_refuses_nothing(void)
{
    const char *save = "{'bag': ['axe', 'rod', 'old']}";
    ks_slot *slot = load_with(
        referring("{'values': '/bag/*', 'in': ['items', 'mod_items'], 'if_stale': 'prune'},"
                  "{'values': '/bag/*', 'in': 'mod_items', 'if_stale': 'refuse'}"),
        save);
    ASSERT_JSON(loaded(slot), save);
    ASSERT_HOLDS(warnings_of(slot), "was not provided");
    ASSERT_JSON(ks_object_get(view_of(slot), "stale_ids"), "[]");
}

static void the_game_provides_a_list_in_any_form(void)
{
    const char *forms[] = {"['rod']", "{'rod': {'price': 3}}", "[{'id': 'rod'}]", "'net, rod ,x'"};
    ks_context *game = game_with(
        referring("{'values': '/bag/*', 'in': ['items', 'mod_items'], 'if_stale': 'prune'}"));
    store("{'bag': ['axe', 'rod', 'old']}");
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        provide(game, "mod_items", forms[i]);
        ASSERT_JSON(loaded(fixture_slot(game, "save")), "{'bag': ['axe', 'rod']}");
    }
    provide(game, "mod_items", "[true]");
    ASSERT_REFUSED(fixture_slot(game, "save"), KS_CONFIG, "/provided/mod_items/0");
}

static void a_large_save_is_checked_against_a_large_list(void)
{
    enum { COUNT = 40000 };
    ks_value *list = ks_value_new_array(), *bag = ks_value_new_object();
    for (int i = 0; i < COUNT; i++) {
        ks_array_append(&list, ks_value_new_i64(2 * i));
        ks_object_put(&bag, scratch_format("%d", i), ks_value_new_i64(i));
    }
    store(fixture_show(fixture_keep(ks_value_new_members(&(ks_member){"bag", bag}, 1))));
    ks_context *game =
        game_with(referring("{'keys': '/bag', 'in': 'mod_items', 'if_stale': 'prune'}"));
    ASSERT_OK(ks_context_provide(game, "mod_items", fixture_keep(list), &failure));

    const ks_value *kept = ks_value_get(loaded(fixture_slot(game, "save")), "/bag");
    CU_ASSERT_EQUAL(ks_value_count(kept), COUNT / 2);
    CU_ASSERT_EQUAL(ks_value_get_i64(kept, "/39998", 0), 39998);
}

static void a_vast_id_is_quoted_in_part_and_the_cause_still_follows(void)
{
    ks_buffer id = {0};
    ks_buffer_format(&id, "x");
    for (int i = 0; i < 5000; i++)
        ks_buffer_format(&id, "\xC3\xA9");
    ks_slot *slot = load_with(referring("{'values': '/held', 'in': 'items', 'if_stale': 'refuse'}"),
                              scratch_format("{'held': '%s'}", ks_buffer_text(&id)));
    ks_buffer_free(&id);
    ASSERT_REFUSED(slot, KS_INVALID, "\xC3\xA9\" is not in the list \"items\"");
    CU_ASSERT(ks_span_of(ks_error_message(ks_slot_problem(slot))).size < 1000);
}

static void an_empty_array_has_no_stale_keys(void)
{
    const char *rules = referring("{'keys': '/bag', 'in': 'items', 'if_stale': 'refuse'}");
    ASSERT_JSON(loaded(load_with(rules, "{'bag': []}")), "{'bag': []}");
    ASSERT_REFUSED(load_with(rules, "{'bag': [1]}"), KS_INVALID, "must be an object with ids");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(stale_keys_are_pruned_with_one_warning),
        TEST(stale_values_are_pruned_alone_or_with_their_owner),
        TEST(a_pruned_member_gets_its_default),
        TEST(a_stale_id_can_refuse_a_load_and_a_write),
        TEST(a_kept_id_is_listed_in_the_view),
        TEST(a_write_never_prunes),
        TEST(a_list_that_was_not_provided_prunes_and_refuses_nothing),
        TEST(the_game_provides_a_list_in_any_form),
        TEST(a_large_save_is_checked_against_a_large_list),
        TEST(a_vast_id_is_quoted_in_part_and_the_cause_still_follows),
        TEST(an_empty_array_has_no_stale_keys),
    };
    return SUITE_RUN("rules: references", tests);
}
