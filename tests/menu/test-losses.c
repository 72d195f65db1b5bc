/* What a save with no handle keeps of the saves that it replaces, where there are no backups. */
#include "support.h"

#define NO_BACKUPS FRAMED ", 'history': 0"

struct pet {
    uint8_t id;
};

struct hero {
    uint8_t hp;
    struct pet pets[20];
    int pet_count;
};

static const ks_layout pet_layout = KS_LAYOUT(struct pet, KS_FIELD(struct pet, id));
static const ks_layout hero_layout =
    KS_LAYOUT(struct hero, KS_FIELD(struct hero, hp),
              KS_LIST(struct hero, pets, pet_count, .layout = &pet_layout));

/* Gives the first warning. */
static const char *save_hero(ks_context *game, const char *target, const struct hero *hero)
{
    ks_value *saved;
    ASSERT_OK(ks_context_save_struct(game, target, &hero_layout, hero, NULL, &saved, &failure));
    return ks_value_get_text(fixture_keep(saved), "/warnings/0", "");
}

static const char *history_at(ks_context *game, const char *slot)
{
    return history_of(fixture_slot(game, slot));
}

static const char *autosave_pins(ks_context *game)
{
    return scratch_format("%s|%s|%s", history_at(game, "auto-1"), history_at(game, "auto-2"),
                          history_at(game, "auto-3"));
}

static void autosave_each(ks_context *game, int first, int last)
{
    for (int n = first; n <= last; n++)
        save_json(game, "auto-*", scratch_format("%d", n));
}

static void members_that_a_struct_lacks_are_pinned_once_if_it_has_no_origin(void)
{
    static const char *const olds[][2] = {
        {"quick", "{'hp':1,'mod':5}"},
        {"manual-1", "{'hp':1,'pets':[{'id':1},{'id':2,'hat':true}]}"},
    };
    ks_context *game = menu_game(NO_BACKUPS);
    for (size_t i = 0; i < 2; i++) {
        const char *slot = olds[i][0];
        struct hero hero;
        save_json(game, slot, olds[i][1]);
        ASSERT_OK(ks_context_load_struct(game, slot, &hero_layout, &hero, NULL, &failure));
        ASSERT_HOLDS(save_hero(game, slot, &hero), "origin");
        ASSERT_TEXT(save_hero(game, slot, &hero), "");
        ASSERT_TEXT(history_at(game, slot), scratch_format("pruned=%s", olds[i][1]));
    }
    ASSERT_TEXT(value_of(game, "quick"), "{'hp':1,'pets':[]}");
}

static void what_a_schema_adds_to_a_struct_is_no_loss(void)
{
    if (!needs("rules"))
        return;
    ks_context *game = menu_game(NO_BACKUPS ", 'schema': {'plugin': 'rules', 'version': 1, 'shape':"
                                            " {'properties': {'rods': {'default': 0}}}}");
    for (int count = 0; count <= 20; count += 5)
        ASSERT_TEXT(save_hero(game, "quick", &(struct hero){.pet_count = count}), "");
    ASSERT_TEXT(history_at(game, "quick"), "");
    save_json(game, "quick", "{'rods': 2}");
    ASSERT_HOLDS(save_hero(game, "quick", &(struct hero){0}), "pinned");
}

static void a_new_game_pins_the_last_autosave_of_the_old_one(void)
{
    autosave_each(menu_game(NO_BACKUPS), 1, 5);
    autosave_each(menu_game(NO_BACKUPS), 101, 101);
    ks_context *game = menu_game(NO_BACKUPS);
    ASSERT_TEXT(value_of(game, latest_of(game, NULL)), "101");
    autosave_each(game, 102, 110);
    ASSERT_TEXT(autosave_pins(game), "|held=5|");
}

static void a_new_game_after_a_look_for_continue_does_so_too(void)
{
    ks_context *game = menu_game("'history': 0");
    autosave_each(game, 1, 4);
    latest_of(game, NULL);
    autosave_each(game, 101, 110);
    ASSERT_TEXT(autosave_pins(game), "held=4||");
}

static void a_game_that_is_continued_pins_no_autosave(void)
{
    struct hero hero = {0};
    for (int launch = 0; launch < 4; launch++) {
        ks_context *game = menu_game(NO_BACKUPS);
        if (launch % 2)
            ASSERT_OK(ks_context_load_struct(game, NULL, &hero_layout, &hero, NULL, &failure));
        else if (launch)
            value_of(game, latest_of(game, NULL));
        for (int n = 0; n < 4; n++) {
            save_hero(game, "auto-*", &hero);
            rows_of(game, "auto-*", KS_LIST_LOAD);
        }
    }
    ASSERT_TEXT(autosave_pins(menu_game(NO_BACKUPS)), "||");
}

static void nor_does_one_that_is_continued_from_a_newer_manual_save(void)
{
    for (int launch = 0; launch < 3; launch++) {
        ks_context *game = menu_game(NO_BACKUPS);
        if (launch)
            ASSERT_TEXT(value_of(game, latest_of(game, NULL)), "7");
        autosave_each(game, 1, 4);
        save_json(game, "manual-1", "7");
    }
    ks_context *game = menu_game(NO_BACKUPS);
    ASSERT_TEXT(autosave_pins(game), "||");

    game = menu_game(NO_BACKUPS); /* A new game, which quits before its first autosave. */
    save_json(game, "manual-2", "100");
    game = menu_game(NO_BACKUPS);
    ASSERT_TEXT(value_of(game, latest_of(game, NULL)), "100");
    autosave_each(game, 101, 104);
    ASSERT_TEXT(autosave_pins(game), "||held=4");
}

static void the_newest_autosave_is_pinned_if_it_does_not_fit_the_struct(void)
{
    for (int by_handle = 0; by_handle < 2; by_handle++) {
        ks_context *game = menu_game(NO_BACKUPS);
        struct hero hero = {0};
        ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
        save_json(game, "auto-*", "{'hp': 1}");
        save_json(game, "auto-*", "{'hp': 300}");
        game = menu_game(NO_BACKUPS);
        if (by_handle)
            ASSERT_FAILS(
                ks_slot_load_struct(fixture_slot(game, "auto-2"), &hero_layout, &hero, &failure),
                KS_INVALID, "/hp");
        ASSERT_OK(ks_context_load_struct(game, NULL, &hero_layout, &hero, NULL, &failure));
        for (int n = 0; n < 6; n++)
            save_hero(game, "auto-*", &hero);
        ASSERT_TEXT(autosave_pins(game), "|held={'hp':300}|");
    }
}

static void a_damaged_autosave_does_not_stand_for_the_one_before_it(void)
{
    ks_context *game = menu_game(NO_BACKUPS);
    autosave_each(game, 1, 3);
    harm(game, "auto-3", FLIP_LAST_BIT);
    autosave_each(game = menu_game(NO_BACKUPS), 101, 106);
    ASSERT_TEXT(autosave_pins(game), "|held=2|damaged=?");
}

static void an_autosave_that_arrives_during_play_is_pinned_although_none_was_loaded_there(void)
{
    if (!needs_files())
        return;
    autosave_each(menu_game(NO_BACKUPS), 50, 51);
    ks_span laptops = scratch_read("new/auto-2");
    ks_context *game = menu_game(NO_BACKUPS);
    ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
    autosave_each(game, 1, 1);
    scratch_write("new/auto-2", laptops);
    autosave_each(game, 2, 6);
    ASSERT_TEXT(autosave_pins(game), "|conflict=51|");
}

static void a_game_can_say_that_it_is_new(void)
{
    ks_context *game = menu_game(NO_BACKUPS);
    ks_save_options options = {sizeof options, KS_SAVE_NEW_GAME};
    autosave_each(game, 1, 3);
    ASSERT_OK(ks_context_save(game, "quick", fixture_json("100"), &options, NULL, &failure));
    autosave_each(game, 101, 110);
    ASSERT_TEXT(autosave_pins(game), "||held=3");
}

/* Continue passes over the saves after the first, since they have too many hit points. */
static ks_context *continue_past(const char *second, const char *third, struct hero *hero)
{
    ks_context *game = menu_game(NO_BACKUPS);
    ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
    save_json(game, "auto-*", "{'hp': 1}");
    save_json(game, second, "{'hp': 300}");
    save_json(game, third, "{'hp': 301}");
    game = menu_game(NO_BACKUPS);
    ASSERT_OK(ks_context_load_struct(game, NULL, &hero_layout, hero, NULL, &failure));
    CU_ASSERT_EQUAL(hero->hp, 1);
    return game;
}

static void each_autosave_that_does_not_fit_outlasts_a_later_launch(void)
{
    for (int is_manual = 0; is_manual < 2; is_manual++) {
        struct hero hero;
        save_hero(continue_past("auto-*", "auto-*", &hero), is_manual ? "quick" : "auto-*", &hero);
        ks_context *game = menu_game(NO_BACKUPS);
        ASSERT_OK(ks_context_load_struct(game, NULL, &hero_layout, &hero, NULL, &failure));
        for (int n = 0; n < 6; n++)
            save_hero(game, "auto-*", &hero);
        ASSERT_TEXT(autosave_pins(game), "|held={'hp':300}|held={'hp':301}");
    }
}

static void so_does_a_manual_save_that_does_not_fit(void)
{
    struct hero hero;
    ks_context *game = continue_past("manual-1", "manual-2", &hero);
    save_hero(game, "manual-1", &hero);
    save_hero(game, "manual-1", &hero);
    save_hero(game = menu_game(NO_BACKUPS), "manual-2", &hero);
    ASSERT_TEXT(history_at(game, "manual-1"), "invalid={'hp':300}");
    ASSERT_TEXT(history_at(game, "manual-2"), "held={'hp':301}");
}

static void a_handle_pins_a_save_that_continue_passed_over(void)
{
    struct hero hero;
    ks_slot *slot = fixture_slot(continue_past("manual-1", "manual-2", &hero), "manual-1");
    commit_json(slot, "{'hp': 2}");
    commit_json(slot, "{'hp': 3}");
    ASSERT_TEXT(history_of(slot), "invalid={'hp':300}");
}

static void a_save_that_did_not_fit_leaves_no_trace_once_erased(void)
{
    if (!needs_files())
        return;
    struct hero hero;
    ks_context *game = continue_past("manual-1", "manual-2", &hero);
    ASSERT_OK(ks_context_erase(game, "manual-*", 0, NULL, &failure));
    save_hero(game, "auto-*", &hero);
    ASSERT_TEXT(files_holding("new", "manual"), "");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(members_that_a_struct_lacks_are_pinned_once_if_it_has_no_origin),
        TEST(what_a_schema_adds_to_a_struct_is_no_loss),
        TEST(a_new_game_pins_the_last_autosave_of_the_old_one),
        TEST(a_new_game_after_a_look_for_continue_does_so_too),
        TEST(a_game_that_is_continued_pins_no_autosave),
        TEST(nor_does_one_that_is_continued_from_a_newer_manual_save),
        TEST(the_newest_autosave_is_pinned_if_it_does_not_fit_the_struct),
        TEST(a_damaged_autosave_does_not_stand_for_the_one_before_it),
        TEST(an_autosave_that_arrives_during_play_is_pinned_although_none_was_loaded_there),
        TEST(a_game_can_say_that_it_is_new),
        TEST(each_autosave_that_does_not_fit_outlasts_a_later_launch),
        TEST(so_does_a_manual_save_that_does_not_fit),
        TEST(a_handle_pins_a_save_that_continue_passed_over),
        TEST(a_save_that_did_not_fit_leaves_no_trace_once_erased),
    };
    return STORES_RUN(tests);
}
