#include "harm.h"

#include <string.h>

#define SECRET "{'secret': 'the butler did it'}"

/* Either key may be NULL. */
static ks_slot *game_with(const char *key, const char *old_key)
{
    ks_context *game =
        fixture_context_for("'codec': 'json', 'history': 1, 'recover': true,"
                            " 'filters': [{'plugin': 'seal', 'keys': ['key', 'old_key']}]");
    if (key)
        ASSERT_OK(ks_context_define(game, "key", key, &failure));
    if (old_key)
        ASSERT_OK(ks_context_define(game, "old_key", old_key, &failure));
    return fixture_slot(game, "save");
}

static bool contains(ks_span bytes, const char *text)
{
    for (size_t at = 0; at + strlen(text) <= bytes.size; at++)
        if (memcmp(bytes.data + at, text, strlen(text)) == 0)
            return true;
    return false;
}

static void the_file_shows_neither_the_save_nor_the_key_and_never_repeats(void)
{
    ks_slot *slot = game_with("swordfish", NULL);
    ASSERT_OK(ks_slot_commit(slot, fixture_json(SECRET), &failure));
    ks_span first = scratch_read("save.json");
    CU_ASSERT(contains(first, "SEL") && !contains(first, "butler") &&
              !contains(first, "swordfish"));
    ASSERT_OK(ks_slot_commit(slot, fixture_json(SECRET), &failure));
    CU_ASSERT(ks_span_compare(scratch_read("save.json"), first) != 0);
    ASSERT_JSON(ks_slot_value(game_with("swordfish", NULL)), SECRET);
}

static void a_wrong_key_is_not_damage_so_nothing_is_recovered_over_it(void)
{
    ASSERT_OK(ks_slot_commit(game_with("first", NULL), fixture_json("{}"), &failure));
    ASSERT_OK(ks_slot_commit(game_with("second", "first"), fixture_json(SECRET), &failure));
    ks_span stored = scratch_read("save.json");

    ks_slot *slot = game_with("first", NULL);
    ASSERT_REFUSED(slot, KS_FOREIGN, "another key");
    ASSERT_TEXT(ks_error_reason(ks_slot_problem(slot)), "wrong_key");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("{}"), &failure), KS_PROTECTED, "");
    ASSERT_BYTES(scratch_read("save.json"), stored);
}

static void an_older_key_opens_a_save_and_migrating_seals_it_with_the_new(void)
{
    ASSERT_OK(ks_slot_commit(game_with("first", NULL), fixture_json(SECRET), &failure));
    ks_slot *slot = game_with("second", "first");
    ASSERT_JSON(ks_slot_value(slot), SECRET);
    ASSERT_OK(ks_slot_migrate(slot, &failure));
    ASSERT_JSON(ks_slot_value(game_with("second", NULL)), SECRET);
}

static void with_no_key_nothing_is_written_or_read(void)
{
    ASSERT_FAILS(ks_slot_commit(game_with(NULL, "first"), fixture_json(SECRET), &failure),
                 KS_CONFIG, "needs a key");
    CU_ASSERT_PTR_NULL(scratch_read("save.json").data);
    ASSERT_OK(ks_slot_commit(game_with("first", NULL), fixture_json(SECRET), &failure));
    ASSERT_REFUSED(game_with(NULL, NULL), KS_FOREIGN, "needs a key");
}

static void a_plain_save_cannot_be_slipped_in(void)
{
    scratch_write_text("save.json", "{\"gold\": 999999}");
    ASSERT_REFUSED(game_with("first", NULL), KS_FOREIGN, "not a sealed save");
}

static void every_cut_and_every_flipped_bit_is_damage_and_never_a_wrong_key(void)
{
    CU_ASSERT_EQUAL(harm_everywhere(game_with("first", NULL), fixture_json(SECRET)), 0);
}

static void a_queued_save_is_sealed_with_the_key_of_its_time(void)
{
    ks_context *game = fixture_context_for("'codec': 'json', 'filters': ['seal']");
    ks_slot *slot = fixture_slot(game, "save");
    for (int round = 0; round < 20; round++) {
        ASSERT_OK(ks_context_define(game, "save_key", "alice", &failure));
        ASSERT_OK(ks_slot_reload(slot, &failure));
        ASSERT_OK(ks_slot_commit_async(slot, fixture_json("1"), NULL, NULL, &failure));
        ASSERT_OK(ks_context_define(game, "save_key", "bob", &failure));
        ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
        ASSERT_REFUSED(fixture_slot(game, "save"), KS_FOREIGN, "key");
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_file_shows_neither_the_save_nor_the_key_and_never_repeats),
        TEST(a_wrong_key_is_not_damage_so_nothing_is_recovered_over_it),
        TEST(an_older_key_opens_a_save_and_migrating_seals_it_with_the_new),
        TEST(with_no_key_nothing_is_written_or_read),
        TEST(a_plain_save_cannot_be_slipped_in),
        TEST(every_cut_and_every_flipped_bit_is_damage_and_never_a_wrong_key),
        TEST(a_queued_save_is_sealed_with_the_key_of_its_time),
    };
    return SUITE_RUN("seal", tests);
}
