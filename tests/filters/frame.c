#include "harm.h"

#include "portable/endian.h"
#include "portable/xxh64.h"

#include <string.h>

#define FRAMED "'codec': 'json', 'filters': ['frame']"

/* A device, with a store of its own in the folder of its name. */
static ks_slot *device(const char *name, const char *keys)
{
    return fixture_slot(
        fixture_context(scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}},"
                                       " 'slots': {'save': {'store': 'disk', %s}}}",
                                       name, keys)),
        "save");
}

static void play(ks_slot *slot, int64_t gold)
{
    ASSERT_OK(ks_slot_set(slot, "/gold", ks_value_new_i64(gold), &failure));
}

static void sync_folder(const char *from, const char *to, ks_slot *reader)
{
    scratch_write(scratch_format("%s/save.json", to),
                  scratch_read(scratch_format("%s/save.json", from)));
    ASSERT_OK(ks_slot_reload(reader, &failure));
}

static const char *relation(const ks_slot *one, const ks_slot *other)
{
    return ks_lineage_name(ks_lineage_compare(ks_slot_meta(one), ks_slot_meta(other)));
}

static ks_span frame_of(uint32_t format, const char *header, const char *payload)
{
    return forge_frame(format, header, ks_span_of(payload));
}

/* The values are those that the xxHash project publishes. */
static void the_checksum_is_xxh64(void)
{
    CU_ASSERT(xxh64(ks_span_of("")) == 0xef46db3751d8e999);
    CU_ASSERT(xxh64(ks_span_of("abc")) == 0x44bc2cf5ad770999);
    CU_ASSERT(xxh64(ks_span_of("Nobody inspects the spammish repetition")) == 0xfbcea83c8a378bf1);
}

static void a_cloud_fork_is_reported_and_an_ancestor_reads_as_a_rollback(void)
{
    scratch_mkdir("laptop");
    ks_slot *desk = device("desk", FRAMED), *laptop = device("laptop", FRAMED);
    play(desk, 1);
    sync_folder("desk", "laptop", laptop);
    ASSERT_TEXT(relation(desk, laptop), "same");

    for (int gold = 2; gold < 10; gold++)
        play(desk, gold);
    ASSERT_TEXT(relation(desk, laptop), "ahead");
    ASSERT_TEXT(relation(laptop, desk), "behind");

    play(laptop, 100);
    ASSERT_TEXT(relation(laptop, desk), "diverged");

    /* The cloud drops one copy over the other while the game runs. */
    scratch_write("desk/save.json", scratch_read("laptop/save.json"));
    ASSERT_FAILS(ks_slot_commit(desk, ks_slot_value(desk), &failure), KS_CONFLICT, "");
    ks_slot *arrived = device("desk", FRAMED);
    ASSERT_TEXT(relation(desk, arrived), "diverged");
    ASSERT_JSON(ks_slot_value(arrived), "{'gold': 100}");
    ASSERT_JSON(ks_slot_value(desk), "{'gold': 9}");
}

static void a_copy_further_behind_than_the_ancestors_is_never_discarded(void)
{
    const char *keys = "'codec': 'json', 'filters': [{'plugin': 'frame', 'ancestors': 2}]";
    ks_slot *ahead = device("desk", keys);
    play(ahead, 0);
    ks_slot *behind = device("desk", keys);
    play(ahead, 1);
    for (int launch = 1; launch <= 8; launch++) {
        ASSERT_TEXT(relation(ahead, behind), "ahead");
        play(ahead = device("desk", keys), 1 + launch);
    }
    ASSERT_TEXT(relation(ahead, behind), "diverged");
}

/* Were the body read, its checksum would refuse it. */
static void a_load_menu_reads_the_summary_and_none_of_the_body(void)
{
    ks_context *game = fixture_context_for(FRAMED);
    ks_slot *slot = fixture_slot(game, "save");
    ks_span picture = {scratch_alloc(50000), 50000}, body = {scratch_alloc(300000), 300000};
    ASSERT_OK(ks_slot_set_meta(slot, "/summary/picture", ks_value_new_bytes(picture), &failure));
    ASSERT_OK(ks_slot_set(slot, "/world", ks_value_new_bytes(body), &failure));
    ks_span stored = scratch_read("save.json");
    char *ruined = memcpy(scratch_alloc(stored.size), stored.data, stored.size - body.size);
    scratch_write("save.json", (ks_span){ruined, stored.size});

    ks_value *slots;
    ASSERT_OK(ks_context_list(game, NULL, 0, &slots, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(slots), "/0/state", NULL), "unloaded");
    ASSERT_BYTES(ks_value_span(ks_value_get(slots, "/0/meta/summary/picture")), picture);
    CU_ASSERT(ks_value_get_i64(slots, "/0/meta/time", 0) > 0);
    ASSERT_OK(ks_context_list(game, NULL, KS_LIST_LOAD, &slots, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(slots), "/0/problem/status", NULL), "damaged");
}

static void header_members_from_a_later_release_survive_a_save(void)
{
    scratch_write("save.json", frame_of(1, "{\"generation\":7,\"device\":\"desk\"}", "{}"));
    ks_slot *slot = fixture_slot(fixture_context_for(FRAMED), "save");
    play(slot, 1);
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_object_get(ks_slot_meta(slot), "frame"), "{'device': 'desk'}");
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 8);
}

static void too_new_foreign_and_damaged_are_told_apart(void)
{
    ks_context *game = fixture_context_for(FRAMED);
    scratch_write("save.json", frame_of(2, "not JSON any more", "{}"));
    ASSERT_REFUSED(fixture_slot(game, "save"), KS_TOO_NEW, "format 2");
    scratch_write("save.json", frame_of(1, "[]", "{}"));
    ASSERT_REFUSED(fixture_slot(game, "save"), KS_DAMAGED, "not an object");
    scratch_write_text("save.json", "{\"gold\": 1}");
    ASSERT_REFUSED(fixture_slot(game, "save"), KS_FOREIGN, "not a framed save");
    scratch_write("save.json", (ks_span){scratch_alloc(100), 100});
    ASSERT_REFUSED(fixture_slot(game, "save"), KS_DAMAGED, "mark");
}

static void every_cut_and_every_flipped_bit_is_damage(void)
{
    ks_slot *slot = fixture_slot(fixture_context_for(FRAMED), "save");
    CU_ASSERT_EQUAL(harm_everywhere(slot, fixture_json("{'gold': 123}")), 0);
}

static void a_summary_that_cannot_be_stored_is_refused_at_the_write(void)
{
    ks_slot *slot = fixture_slot(fixture_context_for(FRAMED), "save");
    ks_span huge = {scratch_alloc(4 << 20), 4 << 20};
    ASSERT_OK(ks_slot_set_meta(slot, "/summary", ks_value_new_bytes(huge), &failure));
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_TOO_LARGE, "summary");
    CU_ASSERT_PTR_NULL(scratch_read("save.json").data);
}

/* Each call is a new session of the game. */
static const ks_value *summary_after(const char *pointer, const char *item)
{
    ks_context *game = fixture_context_for("'codec': 'json', 'filters': ['frame']");
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_OK(ks_slot_set_meta(slot, pointer, ks_value_retain(fixture_json(item)), &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json("1"), &failure));
    return ks_object_get(ks_slot_meta(fixture_slot(game, "save")), "summary");
}

static void setting_part_of_a_summary_keeps_the_rest(void)
{
    CU_ASSERT_PTR_NULL(summary_after("/summary/boss", "null"));
    ASSERT_JSON(summary_after("/summary", "'words'"), "'words'");
    ASSERT_JSON(summary_after("/summary/party", "['a', 'b']"), "{'party': ['a', 'b']}");
    ASSERT_JSON(summary_after("/summary/day", "1"), "{'party': ['a', 'b'], 'day': 1}");
    ASSERT_JSON(summary_after("/summary/party/0", "'z'"), "{'party': ['z', 'b'], 'day': 1}");
    ASSERT_JSON(summary_after("/summary/party", "null"), "{'day': 1}");
    ASSERT_JSON(summary_after("/summary", "{'new': 1}"), "{'new': 1}");
}

static void a_damaged_frame_is_recovered_after_the_frame_is_given_up(void)
{
    const char *keys = "'name': 'a', 'codec': 'json', 'history': 3, 'recover': true";
    ks_slot *slot =
        fixture_slot(fixture_context_for(scratch_format("%s, 'filters': ['frame']", keys)), "save");
    ASSERT_OK(ks_slot_commit(slot, fixture_json("1"), &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json("2"), &failure));
    ks_span whole = scratch_read("a");
    scratch_write("a", (ks_span){whole.data, whole.size - 1});
    slot = fixture_slot(
        fixture_context_for(scratch_format("%s, 'formerly': {'filters': ['frame']}", keys)),
        "save");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_RECOVERED);
    ASSERT_JSON(ks_slot_value(slot), "2");
}

static void a_release_from_before_the_frame_does_not_roll_the_save_back(void)
{
    const char *before = "'codec': 'json', 'history': 3, 'recover': true";
    const char *after =
        scratch_format("%s, 'filters': ['frame'], 'formerly': {'filters': []}", before);
    ASSERT_OK(ks_slot_commit(fixture_slot(fixture_context_for(before), "save"), fixture_json("1"),
                             &failure));
    ASSERT_OK(ks_slot_commit(fixture_slot(fixture_context_for(after), "save"), fixture_json("9000"),
                             &failure));
    ASSERT_REFUSED(fixture_slot(fixture_context_for(before), "save"), KS_FOREIGN,
                   "the plugin frame");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_checksum_is_xxh64),
        TEST(a_cloud_fork_is_reported_and_an_ancestor_reads_as_a_rollback),
        TEST(a_copy_further_behind_than_the_ancestors_is_never_discarded),
        TEST(a_load_menu_reads_the_summary_and_none_of_the_body),
        TEST(header_members_from_a_later_release_survive_a_save),
        TEST(too_new_foreign_and_damaged_are_told_apart),
        TEST(every_cut_and_every_flipped_bit_is_damage),
        TEST(a_summary_that_cannot_be_stored_is_refused_at_the_write),
        TEST(setting_part_of_a_summary_keeps_the_rest),
        TEST(a_damaged_frame_is_recovered_after_the_frame_is_given_up),
        TEST(a_release_from_before_the_frame_does_not_roll_the_save_back),
    };
    return SUITE_RUN("frame", tests);
}
