/* What a save has and a layout lacks stays in the save. */
#include "support/fixture.h"

#include <string.h>

struct pet {
    int32_t id, hp;
};

struct gem {
    int32_t size;
};

struct home {
    int32_t gold;
    struct gem ring, crown[2], gems[40];
    struct pet pets[40];
    int gem_count, pet_count;
};

// clang-format off
static const ks_layout pet_layout =
    KS_LAYOUT(struct pet, KS_FIELD(struct pet, id), KS_FIELD(struct pet, hp));
static const ks_layout gem_layout = KS_LAYOUT(struct gem, KS_FIELD(struct gem, size));
static const ks_layout home_layout = KS_LAYOUT(struct home,
    KS_FIELD(struct home, gold),
    KS_FIELD(struct home, ring, .layout = &gem_layout),
    KS_ARRAY(struct home, crown, .layout = &gem_layout),
    KS_LIST(struct home, gems, gem_count, .layout = &gem_layout),
    KS_LIST(struct home, pets, pet_count, .layout = &pet_layout));
// clang-format on

static struct home home;

static ks_slot *load(const char *json)
{
    scratch_write_text("save.json", fixture_quote(json));
    ks_slot *slot = fixture_slot(fixture_context_for("'codec': 'json'"), "save");
    ASSERT_OK(ks_slot_load_struct(slot, &home_layout, &home, &failure));
    return slot;
}

static void save(ks_slot *slot)
{
    ASSERT_OK(ks_slot_commit_struct(slot, &home_layout, &home, &failure));
}

static const ks_value *stored(const char *pointer)
{
    return ks_value_get(ks_slot_value(fixture_slot(fixture_context_for("'codec': 'json'"), "save")),
                        pointer);
}

static size_t pins(ks_slot *slot)
{
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    fixture_keep(entries);
    size_t count = 0;
    for (size_t i = 0; i < ks_value_count(entries); i++)
        count += strcmp(ks_value_get_text(ks_value_at(entries, i), "/cause", ""), "pruned") == 0;
    return count;
}

static void a_disabled_mods_section_outlasts_many_saves(void)
{
    ks_slot *slot = load("{'mods': {'fishing': {'rods': 2}}, 'gold': 1, 'ring': {'glow': true},"
                         " 'crown': [{}, {'size': 1, 'curse': 'itch'}]}");
    for (home.gold = 2; home.gold < 30; home.gold++) {
        home.crown[1].size = home.gold;
        ASSERT_OK(ks_slot_commit_struct_async(slot, &home_layout, &home, NULL, NULL, &failure));
    }
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    save(slot);
    ASSERT_JSON(stored(""),
                "{'gold': 30, 'ring': {'size': 0, 'glow': true}, 'gems': [], 'pets': [],"
                " 'crown': [{'size': 0}, {'size': 29, 'curse': 'itch'}],"
                " 'mods': {'fishing': {'rods': 2}}}");
    CU_ASSERT(pins(slot) == 0 && !ks_slot_take_warnings(slot));
}

static void what_the_game_removes_on_purpose_stays_removed(void)
{
    ks_slot *slot = load("{'mods': 1, 'ring': {'glow': 2}}");
    save(slot);
    ks_value *value = ks_value_retain(ks_slot_value(slot));
    ASSERT_OK(ks_value_unset(&value, "/mods", &failure));
    ASSERT_OK(ks_value_unset(&value, "/ring/glow", &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_keep(value), &failure));
    save(slot);
    CU_ASSERT(stored("/gold") && !stored("/mods") && !stored("/ring/glow"));
}

static void a_reset_starts_afresh(void)
{
    ks_slot *slot = load("{'mods': 1}");
    ks_value *value;
    ASSERT_OK(ks_value_from_struct(&home_layout, &home, &value, &failure));
    ASSERT_OK(ks_slot_reset(slot, fixture_keep(value), &failure));
    CU_ASSERT(stored("/gold") && !stored("/mods"));
}

static ks_status earn(void *user, ks_value **value, ks_error **err)
{
    ks_status status = ks_value_to_struct(*value, &home_layout, &home, err);
    home.gold += *(int *)user;
    ks_value_release(*value);
    *value = NULL;
    return status == KS_OK ? ks_value_from_struct(&home_layout, &home, value, err) : status;
}

static void an_update_through_a_struct_carries_too(void)
{
    ks_slot *slot = load("{'mods': 1, 'gold': 1}");
    ASSERT_OK(ks_slot_update(slot, earn, &(int){2}, &failure));
    CU_ASSERT(ks_value_get_i64(stored(""), "/gold", 0) == 3 && stored("/mods"));
    uint64_t generation = ks_slot_generation(slot);
    ASSERT_OK(ks_slot_update(slot, earn, &(int){0}, &failure));
    CU_ASSERT_EQUAL(ks_slot_generation(slot), generation);
}

static void keeping_mine_keeps_my_members_and_not_theirs(void)
{
    ks_slot *slot = load("{'mine': 1}");
    scratch_write_text("save.json", "{\"theirs\": 1}");
    ASSERT_FAILS(ks_slot_commit_struct(slot, &home_layout, &home, &failure), KS_CONFLICT,
                 "changed");
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    CU_ASSERT(stored("/mine") && !stored("/theirs"));
}

static void an_items_members_follow_its_id(void)
{
    for (int count = 3; count <= 30; count += 27) {
        const char *pets = "{'id': 0, 'tag': 0}";
        for (int i = 1; i < count; i++)
            pets = scratch_format("%s, {'id': %d, 'tag': %d}", pets, i, i);
        ks_slot *slot = load(scratch_format("{'pets': [%s]}", pets));
        home.pets[0] = home.pets[count - 1];
        home.pets[count - 1] = (struct pet){99};
        home.pets[1].hp = 5;
        save(slot);
        home.pet_count--;
        save(slot);
        CU_ASSERT_EQUAL(ks_value_get_i64(stored("/pets/0"), "/tag", -1), count - 1);
        ASSERT_JSON(stored("/pets/1"), "{'id': 1, 'hp': 5, 'tag': 1}");
        home.pets[home.pet_count++] = (struct pet){98};
        save(slot);
        ASSERT_JSON(stored(scratch_format("/pets/%d", count - 1)), "{'id': 98, 'hp': 0}");
        CU_ASSERT(pins(slot) == 0 && !ks_slot_take_warnings(slot));
    }
}

static void an_item_with_no_id_keeps_its_members_while_it_is_unchanged(void)
{
    ks_slot *slot = load("{'gems': [{'size': 1}, {'size': 2, 'glow': true}]}");
    home.gems[0].size = 7;
    home.gem_count = 3;
    save(slot);
    ASSERT_JSON(stored("/gems/1"), "{'size': 2, 'glow': true}");
    CU_ASSERT(pins(slot) == 0 && !ks_slot_take_warnings(slot));
}

static void assert_pinned(ks_slot *slot, const char *list)
{
    save(slot);
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(warnings, "/0", ""), list));
    CU_ASSERT_PTR_NULL(strstr(fixture_show(stored("")), "glow"));
    CU_ASSERT_EQUAL(pins(slot), 1);
    ASSERT_OK(ks_history_purge(slot, &failure));
}

static void members_that_cannot_be_followed_are_pinned_and_never_given_to_another(void)
{
    ks_slot *slot = load("{'gems': [{'size': 1, 'glow': true}, {'size': 2}]}");
    home.gems[0].size = 2;
    home.gems[1].size = 1;
    assert_pinned(slot, "\"/gems\"");

    slot = load("{'gems': [{'size': 1}, {'size': 2, 'glow': true}]}");
    home.gems[0] = home.gems[--home.gem_count];
    assert_pinned(slot, "\"/gems\"");

    slot = load("{'pets': [{'id': 1, 'hp': 1, 'glow': true}, {'id': 1, 'hp': 2}]}");
    home.pets[0] = home.pets[--home.pet_count];
    assert_pinned(slot, "\"/pets\"");
}

static void a_run_of_commits_pins_once(void)
{
    ks_slot *slot = load("{'gems': [{'glow': 1}, {'glow': 2}, {'glow': 3}]}");
    for (int i = 0; i < 3; i++) {
        home.gems[i].size = 9;
        save(slot);
    }
    CU_ASSERT(pins(slot) == 1 && ks_value_count(fixture_keep(ks_slot_take_warnings(slot))) == 1);

    ASSERT_OK(ks_slot_set(slot, "/gems/0/glow", ks_value_new_i64(4), &failure));
    home.gems[0].size = 1;
    save(slot);
    CU_ASSERT_EQUAL(pins(slot), 2);
}

static void an_id_that_comes_to_repeat_gives_no_second_copy(void)
{
    ks_slot *slot = load("{'pets': [{'id': 7, 'glow': 1}]}");
    home.pets[home.pet_count++] = home.pets[0];
    save(slot);
    CU_ASSERT(stored("/pets/0/glow") && !stored("/pets/1/glow") && pins(slot) == 0);
}

struct party {
    struct pet leader, pets[2];
};

// clang-format off
static const ks_layout party_layout = KS_LAYOUT(struct party,
    KS_FIELD(struct party, leader, .layout = &pet_layout),
    KS_ARRAY(struct party, pets, .layout = &pet_layout));
// clang-format on

static void an_id_counts_outside_lists_too(void)
{
    ks_slot *slot =
        load("{'leader': {'id': 1, 'glow': 1}, 'pets': [{'id': 2, 'tag': 2}, {'id': 3}]}");
    struct party party = {{1}, {{3}, {2}}};
    ASSERT_OK(ks_slot_commit_struct(slot, &party_layout, &party, &failure));
    CU_ASSERT(stored("/leader/glow") && !stored("/pets/0/tag") && stored("/pets/1/tag"));
    party.leader.id = 4;
    ASSERT_OK(ks_slot_commit_struct(slot, &party_layout, &party, &failure));
    CU_ASSERT(!stored("/leader/glow") && pins(slot) == 1);
}

static ks_status save_variant(void *user, const void *item, const ks_trail *trail, ks_value **value,
                              ks_error **err)
{
    return ks_value_from_struct(&gem_layout, item, value, err);
}

static ks_status load_variant(void *user, void *item, const ks_value *value, const ks_trail *trail,
                              ks_error **err)
{
    return ks_value_to_struct(value, &gem_layout, item, err);
}

static const ks_custom variant = {save_variant, load_variant};
static const ks_layout variant_layout =
    KS_LAYOUT(struct home, KS_FIELD(struct home, ring, .custom = &variant));

static void a_union_keeps_nothing_of_its_last_variant(void)
{
    ks_slot *slot = load("{'ring': {'edge': 5}}");
    ASSERT_OK(ks_slot_commit_struct(slot, &variant_layout, &home, &failure));
    ASSERT_JSON(stored("/ring"), "{'size': 0}");
}

static const ks_layout id_layout = KS_LAYOUT(struct pet, KS_FIELD(struct pet, id));
static const ks_layout ids_layout =
    KS_LAYOUT(struct home, KS_LIST(struct home, pets, pet_count, .layout = &id_layout));

static void a_whole_column_is_carried_while_its_items_keep_their_order(void)
{
    ks_slot *slot = load("{}");
    for (; home.pet_count < 40; home.pet_count++)
        home.pets[home.pet_count] = (struct pet){home.pet_count, 100 + home.pet_count};
    save(slot);
    ASSERT_OK(ks_slot_commit_struct(slot, &ids_layout, &home, &failure));
    CU_ASSERT_PTR_NOT_NULL(ks_value_packed(ks_value_get(ks_slot_value(slot), "/pets")));
    ASSERT_JSON(stored("/pets/9"), "{'id': 9, 'hp': 109}");

    home.pets[9].id = 10;
    home.pets[10].id = 9;
    ASSERT_OK(ks_slot_commit_struct(slot, &ids_layout, &home, &failure));
    ASSERT_JSON(stored("/pets/9"), "{'id': 10, 'hp': 110}");
}

static void what_is_carried_never_makes_a_save_too_large(void)
{
    scratch_write_text("save.json", scratch_format("{\"mods\": \"%0900d\"}", 0));
    ks_slot *slot = fixture_slot(fixture_context_for("'codec': 'json', 'max_bytes': 1000"), "save");
    ASSERT_OK(ks_slot_load_struct(slot, &home_layout, &home, &failure));
    home.gold = 5;
    save(slot);
    CU_ASSERT(stored("/gold") && !stored("/mods") && pins(slot) == 1);
}

static void a_list_with_nothing_to_carry_stays_packed(void)
{
    ks_slot *slot = load("{'mods': 1, 'pets': [{'id': 1}], 'gems': [{'size': 1}]}");
    home.pet_count = home.gem_count = 40;
    for (int i = 0; i < 2; i++) {
        save(slot);
        CU_ASSERT_PTR_NOT_NULL(ks_value_packed(ks_value_get(ks_slot_value(slot), "/pets")));
        CU_ASSERT_PTR_NOT_NULL(ks_value_packed(ks_value_get(ks_slot_value(slot), "/gems")));
    }
}

struct box {
    int32_t size;
    ks_value *rest;
};

struct cart {
    struct box boxes[20];
    ks_value *rest;
};

// clang-format off
static const ks_layout box_layout =
    KS_LAYOUT(struct box, KS_FIELD(struct box, size), KS_REST(struct box, rest));
static const ks_layout cart_layout = KS_LAYOUT(struct cart,
    KS_REST(struct cart, rest),
    KS_ARRAY(struct cart, boxes, .layout = &box_layout));
// clang-format on

static void the_rest_travels_with_its_struct_to_another_slot(void)
{
    scratch_write_text("a.json", fixture_quote("{'mods': 'a', 'boxes': [{'size': 1, 'glow': 2}]}"));
    scratch_write_text("b.json", fixture_quote("{'stale': 'b'}"));
    ks_context *context = fixture_context("{'stores': {'disk': {'plugin': 'file', 'root': '.'}},"
                                          " 'slots': {'*': {'store': 'disk', 'codec': 'json'}}}");
    struct cart cart;
    ASSERT_OK(ks_slot_load_struct(fixture_slot(context, "a"), &cart_layout, &cart, &failure));
    cart.boxes[7] = cart.boxes[0];
    cart.boxes[0] = (struct box){0};
    ks_slot *b = fixture_slot(context, "b");
    ASSERT_OK(ks_slot_commit_struct(b, &cart_layout, &cart, &failure));
    const ks_value *saved = ks_slot_value(b);
    CU_ASSERT(ks_value_get(saved, "/mods") && !ks_value_get(saved, "/stale"));
    ASSERT_JSON(ks_value_get(saved, "/boxes/7"), "{'size': 1, 'glow': 2}");
    ASSERT_JSON(ks_value_get(saved, "/boxes/0"), "{'size': 0}");
    ks_struct_free_fields(&cart_layout, &cart);
}

static void the_rest_of_packed_records_is_kept(void)
{
    struct pet pets[20] = {[5] = {1, 2}};
    struct box boxes[20];
    ks_value *value;
    size_t count;
    ASSERT_OK(ks_value_from_structs(&pet_layout, pets, 20, &value, &failure));
    ASSERT_OK(ks_value_to_structs(fixture_keep(value), &box_layout, boxes, 20, &count, &failure));
    ASSERT_JSON(boxes[5].rest, "{'id': 1, 'hp': 2}");
    for (size_t i = 0; i < count; i++)
        ks_struct_free_fields(&box_layout, &boxes[i]);
    ASSERT_OK(ks_value_from_structs(&box_layout, boxes, 20, &value, &failure));
    CU_ASSERT_PTR_NOT_NULL(ks_value_packed(fixture_keep(value)));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_disabled_mods_section_outlasts_many_saves),
        TEST(what_the_game_removes_on_purpose_stays_removed),
        TEST(a_reset_starts_afresh),
        TEST(an_update_through_a_struct_carries_too),
        TEST(keeping_mine_keeps_my_members_and_not_theirs),
        TEST(an_items_members_follow_its_id),
        TEST(an_item_with_no_id_keeps_its_members_while_it_is_unchanged),
        TEST(members_that_cannot_be_followed_are_pinned_and_never_given_to_another),
        TEST(a_run_of_commits_pins_once),
        TEST(an_id_that_comes_to_repeat_gives_no_second_copy),
        TEST(an_id_counts_outside_lists_too),
        TEST(a_union_keeps_nothing_of_its_last_variant),
        TEST(a_whole_column_is_carried_while_its_items_keep_their_order),
        TEST(what_is_carried_never_makes_a_save_too_large),
        TEST(a_list_with_nothing_to_carry_stays_packed),
        TEST(the_rest_travels_with_its_struct_to_another_slot),
        TEST(the_rest_of_packed_records_is_kept),
    };
    return SUITE_RUN("carrying", tests);
}
