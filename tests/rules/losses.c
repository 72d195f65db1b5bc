/* Every write that drops an unknown section warns of it, and pins the save that had it. */
#include "support.h"

#define RULES "'sections': {'at': '/mods', 'enabled': 'mods'}"
#define SAVE "{'gold': 5, 'mods': {'fishing': {'rod': 'old'}, 'plain': 1}}"
#define WITHOUT_FISHING "{'gold': 5, 'mods': {'plain': 1}}"
#define DROPPED(name) "'/mods/" name ": the unknown section \\'" name "\\' was dropped'"

/* The mod "plain" is on, and "fishing" is off. */
static ks_slot *open_save(const char *json)
{
    store(json);
    ks_context *game = game_with(RULES);
    provide(game, "mods", "['plain']");
    return fixture_slot(game, "save");
}

/* The slot's pins, newest first, as [[cause, value], ...]. */
static const ks_value *pins_of(ks_slot *slot)
{
    ks_value *entries, *pins = ks_value_new_array();
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    fixture_keep(entries);
    for (size_t i = 0; i < ks_value_count(entries); i++) {
        const ks_value *entry = ks_value_at(entries, i);
        if (!ks_value_get_bool(entry, "/pinned", false))
            continue;
        ks_value *document;
        ASSERT_OK(
            ks_history_load(slot, ks_value_get_text(entry, "/entry", ""), &document, &failure));
        ks_value *pin[] = {ks_value_retain(ks_object_get(entry, "cause")),
                           ks_value_retain(ks_object_get(fixture_keep(document), "value"))};
        ASSERT_OK(ks_array_append(&pins, ks_value_new_items(pin, 2)));
    }
    return fixture_keep(pins);
}

static const ks_value *take_warnings(ks_slot *slot)
{
    return fixture_keep(ks_slot_take_warnings(slot));
}

static void assert_fishing_was_dropped(ks_slot *slot, const char *cause)
{
    CU_ASSERT_PTR_NULL(ks_value_get(stored(), "/mods/fishing"));
    ASSERT_JSON(take_warnings(slot), "[" DROPPED("fishing") "]");
    ASSERT_JSON(pins_of(slot), scratch_format("[['%s', " SAVE "]]", cause));
}

static void a_purge_warns_and_pins(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_act(slot, "purge", NULL, &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void a_commit_of_a_fresh_value_warns_and_pins(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_commit(slot, fixture_json(WITHOUT_FISHING), &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void a_commit_with_no_sections_at_all_warns_only_of_the_unknown(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'gold': 6}"), &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static ks_status unset_fishing(void *user, ks_value **value, ks_error **err)
{
    return ks_value_unset(value, "/mods/fishing", err);
}

static void an_update_that_unsets_a_section_warns_and_pins(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_update(slot, unset_fishing, NULL, &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void background_commits_warn_and_pin_once(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("{'gold': 6}"), NULL, NULL, &failure));
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("{'gold': 7}"), NULL, NULL, &failure));
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void a_batch_warns_and_pins(void)
{
    ks_slot *slot = open_save(SAVE);
    const ks_value *value = fixture_json(WITHOUT_FISHING);
    ASSERT_OK(ks_batch_commit(&slot, &value, 1, &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void a_reset_warns_and_pins_under_its_own_cause(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    assert_fishing_was_dropped(slot, "reset");
}

static void an_import_warns_and_pins_under_its_own_cause(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_import(slot, ks_span_of(fixture_quote(WITHOUT_FISHING)), 0, &failure));
    assert_fishing_was_dropped(slot, "import");
}

static void a_restore_of_a_save_from_before_the_mod_warns(void)
{
    ks_slot *slot = open_save(WITHOUT_FISHING);
    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json(SAVE), &failure));
    ASSERT_OK(ks_slot_restore(slot, "1", &failure));
    ASSERT_JSON(stored(), WITHOUT_FISHING);
    ASSERT_JSON(take_warnings(slot), "[" DROPPED("fishing") "]");
    ASSERT_JSON(ks_value_at(pins_of(slot), 0), "['restore', " SAVE "]");
}

static void a_dropped_section_outlasts_later_saves(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(ks_slot_act(slot, "purge", NULL, &failure));
    for (int64_t gold = 10; gold < 30; gold++)
        ASSERT_OK(ks_slot_set(slot, "/gold", ks_value_new_i64(gold), &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void every_section_is_unknown_until_the_list_is_provided(void)
{
    ks_slot *slot = load_with(RULES, SAVE);
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{'mods': {}}"), &failure));
    ASSERT_JSON(take_warnings(slot), "[" DROPPED("fishing") ", " DROPPED("plain") "]");
    ASSERT_JSON(pins_of(slot), "[['pruned', " SAVE "]]");
}

static void without_a_list_the_sections_that_have_no_rules_are_unknown(void)
{
    ks_slot *slot = load_with("'sections': {'at': '/mods', 'rules': {'plain': {}}}", SAVE);
    ASSERT_OK(ks_slot_commit(slot, fixture_json("{}"), &failure));
    assert_fishing_was_dropped(slot, "pruned");
}

static void a_game_may_drop_a_section_that_it_knows(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_OK(
        ks_slot_commit(slot, fixture_json("{'mods': {'fishing': {'rod': 'old'}}}"), &failure));
    CU_ASSERT_PTR_NULL(take_warnings(slot));
    ASSERT_JSON(pins_of(slot), "[]");
}

static void a_refused_write_reports_no_loss(void)
{
    ks_slot *slot = open_save(SAVE);
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{'mods': [1]}"), &failure), KS_INVALID,
                 "must be an object of sections");
    ASSERT_JSON(stored(), SAVE);
    CU_ASSERT_PTR_NULL(take_warnings(slot));
    ASSERT_JSON(pins_of(slot), "[]");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_purge_warns_and_pins),
        TEST(a_commit_of_a_fresh_value_warns_and_pins),
        TEST(a_commit_with_no_sections_at_all_warns_only_of_the_unknown),
        TEST(an_update_that_unsets_a_section_warns_and_pins),
        TEST(background_commits_warn_and_pin_once),
        TEST(a_batch_warns_and_pins),
        TEST(a_reset_warns_and_pins_under_its_own_cause),
        TEST(an_import_warns_and_pins_under_its_own_cause),
        TEST(a_restore_of_a_save_from_before_the_mod_warns),
        TEST(a_dropped_section_outlasts_later_saves),
        TEST(every_section_is_unknown_until_the_list_is_provided),
        TEST(without_a_list_the_sections_that_have_no_rules_are_unknown),
        TEST(a_game_may_drop_a_section_that_it_knows),
        TEST(a_refused_write_reports_no_loss),
    };
    return SUITE_RUN("rules: losses", tests);
}
