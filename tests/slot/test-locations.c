/* Which save a slot means: variables, shared saves, and one store under two spellings. */
#include "stores.h"

#include <unistd.h>

static ks_context *with_profiles(void)
{
    return release_with(scratch_format("'own': %s", store_in("saves/${name:profile}")),
                        "'save': {'store': 'own', 'codec': 'json'}, 'story-*': {'like': 'save'}");
}

static ks_slot *slot_of(ks_context *game, const char *profile, const char *name)
{
    ASSERT_OK(ks_context_define(game, "profile", profile, &failure));
    return fixture_slot(game, name);
}

/* The names that a load menu would show. */
static const char *listed(ks_context *game, const char *pattern)
{
    ks_value *slots;
    ASSERT_OK(ks_context_list(game, pattern, 0, &slots, &failure));
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(slots); i++)
        text = scratch_format("%s%s%s", text, i ? " " : "",
                              ks_value_get_text(ks_value_at(slots, i), "/slot", ""));
    ks_value_release(slots);
    return text;
}

static void a_slot_opened_after_a_definition_uses_it(void)
{
    ks_context *game = with_profiles();
    ks_slot *ada = slot_of(game, "ada", "save");
    commit_json(ada, "'Ada'");
    ASSERT_OK(ks_slot_close(ada, &failure));
    ks_slot *bob = slot_of(game, "bob", "save");
    CU_ASSERT_EQUAL(ks_slot_state(bob), KS_STATE_MISSING);
    commit_json(bob, "'Bob'");
    ASSERT_JSON(ks_slot_value(slot_of(game, "ada", "save")), "'Ada'");
    ASSERT_JSON(ks_slot_value(slot_of(with_profiles(), "bob", "save")), "'Bob'");
}

static void an_open_handle_keeps_its_store(void)
{
    ks_context *game = with_profiles();
    ks_slot *ada = slot_of(game, "ada", "save"), *bob = slot_of(game, "bob", "save");
    commit_json(ada, "1");
    commit_json(bob, "2");
    ASSERT_OK(ks_slot_commit_async(ada, fixture_json("3"), NULL, NULL, &failure));
    ASSERT_OK(ks_slot_commit_async(bob, fixture_json("4"), NULL, NULL, &failure));
    ASSERT_OK(ks_context_flush(game, -1, &failure));
    game = with_profiles();
    ASSERT_JSON(ks_slot_value(slot_of(game, "ada", "save")), "3");
    ASSERT_JSON(ks_slot_value(slot_of(game, "bob", "save")), "4");
}

static void a_listing_follows_a_definition(void)
{
    ks_context *game = with_profiles();
    commit_json(slot_of(game, "ada", "story-1"), "1");
    commit_json(slot_of(game, "bob", "story-2"), "2");
    ASSERT_TEXT(listed(game, "story-*"), "story-2");
    ASSERT_OK(ks_context_define(game, "profile", "ada", &failure));
    ASSERT_TEXT(listed(game, "story-*"), "story-1");
}

static void a_batch_cannot_span_two_profiles(void)
{
    ks_context *game = with_profiles();
    ks_slot *slots[] = {slot_of(game, "ada", "story-1"), slot_of(game, "bob", "story-2")};
    const ks_value *values[] = {fixture_json("1"), fixture_json("2")};
    CU_ASSERT_NOT_EQUAL(ks_batch_commit(slots, values, 2, NULL), KS_OK);
    ASSERT_TEXT(listed(game, "story-*"), "");
}

static void a_bad_definition_is_refused_even_after_a_good_one(void)
{
    ks_context *game = with_profiles();
    ks_slot *slot = slot_of(game, "ada", "save");
    ASSERT_OK(ks_context_define(game, "profile", "../ada", &failure));
    ASSERT_FAILS(ks_slot_open(game, "save", NULL, &slot, &failure), KS_CONFIG, "profile");
}

static const char *errors_of(ks_context *game)
{
    ks_value *report;
    ASSERT_OK(ks_context_check(game, &report, &failure));
    return fixture_show(ks_object_get(fixture_keep(report), "errors"));
}

static void assert_cannot_open(ks_context *game, const char *name, const char *words)
{
    ks_slot *slot;
    ASSERT_FAILS(ks_slot_open(game, name, NULL, &slot, &failure), KS_CONFIG, words);
    ASSERT_HOLDS(errors_of(game), words);
}

static void assert_shared(ks_context *game, const char *one, const char *other)
{
    assert_cannot_open(game, one, "share one save");
    assert_cannot_open(game, other, "share one save");
}

static void a_like_that_inherits_a_fixed_name_is_a_manifest_error(void)
{
    assert_shared(
        release("'a': {'store': 'new', 'codec': 'json', 'name': 'x'}, 'b': {'like': 'a'}"), "a",
        "b");
}

static void a_family_that_overlaps_a_plain_slot_is_a_manifest_error(void)
{
    ks_context *game = release("'options': {'store': 'new', 'codec': 'json'},"
                               "'s-*': {'like': 'options', 'name': '${match}.json'}");
    assert_shared(game, "options", "s-options");
    commit_json(fixture_slot(game, "s-1"), "1");
}

static void two_families_that_overlap_are_a_manifest_error(void)
{
    assert_shared(release("'a-*': {'store': 'new', 'codec': 'json', 'name': '${match}'},"
                          "'b-*': {'like': 'a-*'}"),
                  "a-1", "b-1");
}

static void a_family_that_covers_only_some_of_another_is_a_manifest_error(void)
{
    assert_shared(release("'a-*': {'store': 'new', 'codec': 'json', 'name': '${match}'},"
                          "'b-*': {'like': 'a-*', 'name': 'auto-${match}'}"),
                  "a-auto-1", "b-1");
}

static void a_former_place_that_is_another_slots_is_a_manifest_error(void)
{
    assert_shared(release("'a': {'store': 'new', 'codec': 'json'},"
                          "'b': {'like': 'a', 'formerly': {'name': 'a.json'}}"),
                  "a", "b");
}

static void slots_that_share_a_save_through_two_stores_are_a_manifest_error(void)
{
    assert_shared(release_with(scratch_format("'twin': %s", store_in("./new")),
                               "'a': {'store': 'new', 'codec': 'json', 'name': 'x'},"
                               "'b': {'like': 'a', 'store': 'twin'}"),
                  "a", "b");
}

static void a_definition_that_makes_two_slots_share_is_refused(void)
{
    ks_context *game = release("'options': {'store': 'new', 'codec': 'json'},"
                               "'save': {'like': 'options', 'name': '${name:profile}.json'}");
    commit_json(slot_of(game, "ada", "save"), "1");
    ASSERT_OK(ks_context_define(game, "profile", "options", &failure));
    assert_cannot_open(game, "save", "share one save");
}

static void overrides_cannot_take_another_slots_save(void)
{
    ks_context *game = release("'a': {'store': 'new', 'codec': 'json'}, 'b': {'like': 'a'}");
    ks_slot_options options = {sizeof options, .overrides = fixture_json("{'name': 'a.json'}")};
    ks_slot *slot;
    ASSERT_FAILS(ks_slot_open(game, "b", &options, &slot, &failure), KS_CONFIG, "share one save");
}

static void one_name_in_two_stores_is_two_saves(void)
{
    ks_context *game = release("'a': {'store': 'new', 'codec': 'json', 'name': 'x'},"
                               "'b': {'like': 'a', 'store': 'old'}");
    ASSERT_TEXT(errors_of(game), "[]");
    commit_json(fixture_slot(game, "a"), "1");
    commit_json(fixture_slot(game, "b"), "2");
    ASSERT_JSON(ks_slot_value(fixture_slot(game, "a")), "1");
}

#define RENAMED_FAMILY                                                                             \
    "'options': {'store': 'new', 'codec': 'json'},"                                                \
    "'s-*': {'like': 'options', 'formerly': {'name': '${match}.json'}}"

static void a_member_whose_former_place_is_taken_fails_and_the_owner_does_not(void)
{
    ks_context *game = release(RENAMED_FAMILY);
    commit_json(fixture_slot(game, "options"), "1");
    commit_json(fixture_slot(game, "s-1"), "2");
    assert_cannot_open(game, "s-options", "share one save");
    ASSERT_TEXT(listed(game, "*"), "options s-1");

    game = release(RENAMED_FAMILY ", 's-options': {'like': 's-*', 'formerly': null}");
    ASSERT_TEXT(errors_of(game), "[]");
    CU_ASSERT_EQUAL(ks_slot_state(fixture_slot(game, "s-options")), KS_STATE_MISSING);
}

static ks_context *with_cartridge(const char *slots)
{
    if (!scratch_list("moon"))
        scratch_mkdir("moon");
    return release_with("'cart': {'plugin': 'file', 'beside': 'moon'},"
                        "'here': {'plugin': 'file', 'root': '.'}",
                        slots);
}

static void two_slots_beside_one_folder_are_a_manifest_error(void)
{
    assert_shared(with_cartridge("'a': {'store': 'cart', 'codec': 'json'}, 'b': {'like': 'a'}"),
                  "a", "b");
    assert_shared(with_cartridge("'a': {'store': 'cart', 'codec': 'json'},"
                                 "'b': {'like': 'a', 'store': 'here', 'name': 'moon.sav'}"),
                  "a", "b");
}

static void a_family_beside_a_folder_is_a_manifest_error(void)
{
    assert_cannot_open(with_cartridge("'s-*': {'store': 'cart', 'codec': 'json'}"), "s-1",
                       "holds one save");
}

static void several_saves_cannot_be_copied_beside_one_folder(void)
{
    ks_context *game = with_cartridge("'a': {'store': 'new', 'codec': 'json'}, 'b': {'like': 'a'}");
    ks_value *report;
    commit_json(fixture_slot(game, "a"), "1");
    commit_json(fixture_slot(game, "b"), "2");
    ASSERT_FAILS(ks_store_copy(game, "new", "cart", NULL, NULL, &report, &failure), KS_MISUSE,
                 "holds one save");
    ks_value_release(report);
    CU_ASSERT_PTR_NULL(scratch_read("moon.sav").data);
}

static void beside_with_a_former_codec_loads_the_old_save(void)
{
    if (!needs("cbor"))
        return;
    commit_json(fixture_slot(with_cartridge("'a': {'store': 'cart', 'codec': 'json'}"), "a"),
                "[1]");
    const char *slots = "'a': {'store': 'cart', 'codec': 'cbor', 'formerly': {'codec': 'json'}}";
    ks_slot *slot = fixture_slot(with_cartridge(slots), "a");
    ASSERT_JSON(ks_slot_value(slot), "[1]");
    commit_json(slot, "[2]");
    slot = fixture_slot(with_cartridge(slots), "a");
    ASSERT_JSON(ks_slot_value(slot), "[2]");
    ASSERT_TEXT(warnings_of(slot), "");
    ASSERT_TEXT(history_of(slot), "adopted=[1]");
}

static ks_slot *formerly_spelt(const char *folder, const char *filters)
{
    release_with(scratch_format("'twin': %s", store_in(folder)),
                 scratch_format("'save': {'store': 'new', 'codec': 'json', 'filters': [%s],"
                                " 'formerly': {'store': 'twin', 'filters': []}}",
                                filters));
    return release_again();
}

static void assert_same_store(const char *folder)
{
    ks_slot *slot = formerly_spelt(folder, "");
    commit_json(slot, "[1]");
    ASSERT_TEXT(warnings_of(release_again()), "");

    slot = formerly_spelt(folder, "'stranger'");
    ASSERT_JSON(ks_slot_value(slot), "[1]");
    commit_json(slot, "[2]");
    ASSERT_JSON(ks_slot_value(release_again()), "[2]");
    ASSERT_OK(ks_slot_remove(slot, &failure));
    ASSERT_TEXT(history_of(slot), "remove=[2] adopted=[1]");
    ASSERT_TEXT(warnings_of(slot), "");
}

static void a_former_store_may_be_the_present_one_under_another_name(void)
{
    assert_same_store("new");
}

static void a_former_store_may_be_the_present_one_spelt_with_dots(void)
{
    scratch_mkdir("other");
    assert_same_store("./other/../new/");
}

static void a_former_store_may_be_a_link_to_the_present_one(void)
{
#ifdef _WIN32
    suite_skip("a link needs a privilege here");
#else
    scratch_mkdir("new");
    CU_ASSERT_EQUAL(symlink("new", scratch_path("link")), 0);
    assert_same_store("link");
#endif
}

static void a_renamed_save_moves_within_a_store_that_is_spelt_twice(void)
{
    commit_json(release_slot("'name': 'first'"), "1");
    release_with(scratch_format("'twin': %s", store_in("./new")),
                 "'save': {'store': 'new', 'codec': 'json',"
                 " 'formerly': {'store': 'twin', 'name': 'first'}}");
    ks_slot *slot = release_again();
    commit_json(slot, "2");
    ASSERT_TEXT(warnings_of(slot), "");
    ASSERT_TEXT(history_of(slot), "adopted=1");
    CU_ASSERT_EQUAL(ks_slot_state(release_slot("'name': 'first'")), KS_STATE_MISSING);
}

static void a_store_cannot_be_copied_to_another_spelling_of_itself(void)
{
    ks_context *game = release_with(scratch_format("'twin': %s", store_in("./new")), "");
    ks_value *report;
    ASSERT_FAILS(ks_store_copy(game, "new", "twin", NULL, NULL, &report, &failure), KS_MISUSE,
                 "itself");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_slot_opened_after_a_definition_uses_it),
        TEST(an_open_handle_keeps_its_store),
        TEST(a_listing_follows_a_definition),
        TEST(a_batch_cannot_span_two_profiles),
        TEST(a_bad_definition_is_refused_even_after_a_good_one),
        TEST(a_like_that_inherits_a_fixed_name_is_a_manifest_error),
        TEST(a_family_that_overlaps_a_plain_slot_is_a_manifest_error),
        TEST(two_families_that_overlap_are_a_manifest_error),
        TEST(a_family_that_covers_only_some_of_another_is_a_manifest_error),
        TEST(a_former_place_that_is_another_slots_is_a_manifest_error),
        TEST(slots_that_share_a_save_through_two_stores_are_a_manifest_error),
        TEST(a_definition_that_makes_two_slots_share_is_refused),
        TEST(overrides_cannot_take_another_slots_save),
        TEST(one_name_in_two_stores_is_two_saves),
        TEST(a_member_whose_former_place_is_taken_fails_and_the_owner_does_not),
        TEST(two_slots_beside_one_folder_are_a_manifest_error),
        TEST(a_family_beside_a_folder_is_a_manifest_error),
        TEST(several_saves_cannot_be_copied_beside_one_folder),
        TEST(beside_with_a_former_codec_loads_the_old_save),
        TEST(a_former_store_may_be_the_present_one_under_another_name),
        TEST(a_former_store_may_be_the_present_one_spelt_with_dots),
        TEST(a_former_store_may_be_a_link_to_the_present_one),
        TEST(a_renamed_save_moves_within_a_store_that_is_spelt_twice),
        TEST(a_store_cannot_be_copied_to_another_spelling_of_itself),
    };
    return STORES_RUN(tests);
}
