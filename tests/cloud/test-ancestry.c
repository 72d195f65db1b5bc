/* Ancestry that lasts, and that never calls a fork a descendant. */
#include "support.h"

#include "filters/harm.h"

#include <keepsake/json.h>

#include <string.h>

#define IN_MEMORY(keys)                                                                            \
    "{'stores': {'ram': 'memory'}, 'slots': {'save': {'store': 'ram', 'codec': 'json', " keys "}}" \
    "}"

static const char *relation(const ks_value *meta, const ks_value *other)
{
    return ks_lineage_name(ks_lineage_compare(meta, other));
}

static void a_hundred_thousand_autosaves_later_is_still_ahead(void)
{
    ks_context *game = fixture_context(IN_MEMORY(FRAMED));
    ks_slot *slot = fixture_slot(game, "save");
    commit_json(slot, "0");
    const ks_value *first = fixture_keep(ks_value_retain(ks_slot_meta(slot)));
    const ks_value *value = fixture_json("1");
    ks_status status = KS_OK;
    for (int i = 0; status == KS_OK && i < 100000; i++)
        status = i % 100 ? ks_slot_commit(slot, value, NULL)
                         : ks_slot_set(slot, "", ks_value_new_i64(i + 2), NULL);
    ASSERT_OK(status);
    ASSERT_TEXT(relation(ks_slot_meta(slot), first), "ahead");
    ASSERT_TEXT(relation(first, ks_slot_meta(slot)), "behind");
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(ks_slot_meta(slot), "runs")), 1);
}

static void saves_with_no_handle_and_new_handles_are_one_run(void)
{
    ks_context *game = fixture_context(IN_MEMORY(FRAMED));
    for (int i = 0; i < 300; i++) {
        ASSERT_OK(ks_context_save(game, "save", fixture_json("1"), NULL, NULL, &failure));
        commit_json(fixture_slot(game, "save"), "2");
    }
    const ks_value *runs = ks_object_get(ks_slot_meta(fixture_slot(game, "save")), "runs");
    CU_ASSERT_EQUAL(ks_value_count(runs), 1);
    ASSERT_JSON(ks_value_at(runs, 0), "600");
}

static void two_hundred_launches_later_is_still_ahead_in_a_small_header(void)
{
    const char *keys = FRAMED ", 'history': 0";
    play("desk", keys, "0");
    copy_file("desk/save.sav", "first");
    for (int n = 1; n <= 300; n++) {
        play("desk", keys, "1");
        if (n == 250)
            ASSERT_TEXT(lineage_of("desk/save.sav", "first"), "ahead");
    }
    ASSERT_TEXT(lineage_of("desk/save.sav", "first"), "diverged");
    CU_ASSERT(scratch_read("desk/save.sav").size < 6000);
}

/* The machine that goes on is the one that made the copy, so it has every reason to be confused. */
static void a_fork_inside_one_launch_is_never_ahead(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_each(slot, 1, 3);
    copy_file("desk/save.sav", "third");
    commit_each(slot, 4, 5);
    copy_file("desk/save.sav", "fifth");
    copy_file("third", "desk/save.sav");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    commit_each(slot, 6, 80);
    ASSERT_TEXT(lineage_of("desk/save.sav", "fifth"), "diverged");
    ASSERT_TEXT(lineage_of("desk/save.sav", "third"), "ahead");
}

static void a_duplicate_slot_forks_from_its_original(void)
{
    ks_context *game = launch("desk", FRAMED);
    ks_slot *one = fixture_slot(game, "story-1"), *two = fixture_slot(game, "story-2");
    commit_each(one, 1, 2);
    ASSERT_OK(ks_slot_copy(one, two, &failure));
    commit_each(one, 3, 3);
    commit_each(two, 4, 9);
    ASSERT_TEXT(lineage_of("desk/story-2.sav", "desk/story-1.sav"), "diverged");
}

static void an_encoded_value_has_no_place_in_the_run(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_json(slot, "1");
    ks_buffer bytes = {0};
    ASSERT_OK(ks_slot_encode(slot, fixture_json("99"), NULL, KS_AS_STORED, &bytes, &failure));
    scratch_write("live", ks_buffer_span(&bytes));
    ks_buffer_free(&bytes);
    ASSERT_TEXT(lineage_of("live", "desk/save.sav"), "ahead");
    commit_json(slot, "2");
    ASSERT_TEXT(lineage_of("desk/save.sav", "live"), "diverged");
}

static void overwriting_a_save_unseen_is_not_ahead_of_it(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_json(slot, "1");
    copy_file("desk/save.sav", "shared");
    send_save("desk", "laptop");
    play("laptop", FRAMED, "2");
    send_save("laptop", "desk");
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("3"), &failure), KS_CONFLICT, "");
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_TEXT(lineage_of("desk/save.sav", "laptop/save.sav"), "diverged");
    ASSERT_TEXT(lineage_of("desk/save.sav", "shared"), "ahead");
}

/* What release 1.0 writes over `file`: a new generation and parent, and all else as it was. */
static void write_as_first_release(const char *file, const char *payload)
{
    ks_span stored = scratch_read(file);
    const char *start = stored.data + 32;
    ks_value *header;
    ks_buffer text = {0};
    size_t size =
        (size_t)(unsigned char)stored.data[12] + 256 * (size_t)(unsigned char)stored.data[13];
    ASSERT_OK(ks_json_read((ks_span){start, size}, NULL, &header, NULL, &failure));
    ks_value *ancestors = ks_value_retain(ks_object_get(header, "ancestors"));
    ASSERT_OK(ks_array_insert(&ancestors, 0, ks_value_retain(ks_object_get(meta_of(file), "id"))));
    ASSERT_OK(ks_object_put(&header, "ancestors", ancestors));
    ASSERT_OK(ks_value_set_u64(&header, "/generation",
                               ks_value_get_u64(header, "/generation", 0) + 1, &failure));
    ASSERT_OK(ks_json_write(header, NULL, &text, &failure));
    scratch_write(file, forge_frame(1, ks_buffer_text(&text), ks_span_of(payload)));
    ks_buffer_free(&text);
    ks_value_release(header);
}

static void the_first_release_writing_in_between_misleads_nobody(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_json(slot, "1");
    send_save("desk", "laptop");
    write_as_first_release("laptop/save.sav", "[7]");
    ASSERT_TEXT(lineage_of("laptop/save.sav", "desk/save.sav"), "ahead");
    commit_json(slot, "2");
    ASSERT_TEXT(lineage_of("desk/save.sav", "laptop/save.sav"), "diverged");

    copy_file("laptop/save.sav", "old");
    commit_each(launch_slot("laptop", FRAMED), 1, 70);
    ASSERT_TEXT(lineage_of("laptop/save.sav", "old"), "ahead");
}

static void a_value_from_before_an_update_does_not_descend_from_what_that_found(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    commit_json(slot, "{'n': 1}");
    copy_file("desk/save.sav", "shared");
    send_save("desk", "laptop");
    play("laptop", FRAMED, "{'n': 3000}");
    send_save("laptop", "desk");
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    commit_json_async(slot, "{'n': 2}");
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_CONFLICT, "");
    ASSERT_OK(ks_slot_keep_mine(slot, &failure));
    ASSERT_TEXT(lineage_of("desk/save.sav", "laptop/save.sav"), "diverged");
    ASSERT_TEXT(lineage_of("desk/save.sav", "shared"), "ahead");
}

static void a_game_cannot_set_its_own_ancestry(void)
{
    ks_slot *slot = launch_slot("desk", FRAMED);
    ASSERT_FAILS(ks_slot_set_meta(slot, "/runs/a", ks_value_new_i64(9), &failure), KS_INVALID,
                 "sets that itself");
    ASSERT_FAILS(ks_slot_set_meta(slot, "/run", ks_value_new_text("a"), &failure), KS_INVALID,
                 "sets that itself");
}

static void ancestry_of_the_wrong_shape_is_ignored(void)
{
    static const char *const runs[] = {"7", "[1, 2]", "{\"a\": \"b\", \"\": -1}", "null"};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        const char *header = scratch_format("{\"generation\":1,\"run\":3,\"runs\":%s}", runs[i]);
        scratch_write("odd", forge_frame(1, header, ks_span_of("[1]")));
        copy_file("odd", "desk/save.sav");
        play("desk", FRAMED, "[2]");
        ASSERT_TEXT(lineage_of("desk/save.sav", "odd"), "ahead");
    }
}

static void a_copy_over_a_save_is_no_rollback_on_any_machine(void)
{
    play_in("desk", FRAMED, "story-1", "1");
    play("laptop", FRAMED, "2");
    send_save("laptop", "desk");
    play("desk", FRAMED, "3");
    ks_context *game = launch("desk", FRAMED);
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_OK(ks_slot_copy(fixture_slot(game, "story-1"), slot, &failure));
    ASSERT_TEXT(warnings_of(slot), "");
    ASSERT_TEXT(conflicts_of(game, NULL), "");
    CU_ASSERT(is_pinned(slot, "3"));
    ASSERT_VALUE(ks_object_get(ks_slot_meta(slot), "time"),
                 ks_object_get(meta_of("desk/story-1.sav"), "time"));
    ASSERT_TEXT(lineage_of("desk/save.sav", "laptop/save.sav"), "ahead");
    send_save("desk", "laptop");
    ASSERT_TEXT(conflicts_of(launch("laptop", FRAMED), NULL), "");
}

static void import_stored(ks_slot *slot, const char *file)
{
    ASSERT_OK(ks_slot_import(slot, scratch_read(file), KS_AS_STORED, &failure));
}

static void nor_is_an_import_of_an_older_stored_save(void)
{
    play("laptop", FRAMED, "1");
    copy_file("laptop/save.sav", "old");
    play("laptop", FRAMED, "2");
    send_save("laptop", "desk");
    ks_slot *slot = launch_slot("desk", FRAMED);
    import_stored(slot, "old");
    ASSERT_JSON(ks_slot_value(slot), "1");
    ASSERT_VALUE(ks_object_get(ks_slot_meta(slot), "time"), ks_object_get(meta_of("old"), "time"));
    CU_ASSERT(is_pinned(slot, "2"));
    commit_json(slot, "3");
    send_save("desk", "laptop");
    ASSERT_TEXT(conflicts_of(launch("laptop", FRAMED), NULL), "");
}

static void an_import_that_forks_nothing_is_verbatim(void)
{
    for (int n = 1; n <= 2; n++) { /* Into an empty slot, and then over its own ancestor. */
        play("laptop", FRAMED, scratch_format("%d", n));
        import_stored(launch_slot("desk", FRAMED), "laptop/save.sav");
        ASSERT_BYTES(scratch_read("desk/save.sav"), scratch_read("laptop/save.sav"));
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_hundred_thousand_autosaves_later_is_still_ahead),
        TEST(saves_with_no_handle_and_new_handles_are_one_run),
        TEST(two_hundred_launches_later_is_still_ahead_in_a_small_header),
        TEST(a_fork_inside_one_launch_is_never_ahead),
        TEST(a_duplicate_slot_forks_from_its_original),
        TEST(an_encoded_value_has_no_place_in_the_run),
        TEST(overwriting_a_save_unseen_is_not_ahead_of_it),
        TEST(the_first_release_writing_in_between_misleads_nobody),
        TEST(a_value_from_before_an_update_does_not_descend_from_what_that_found),
        TEST(a_game_cannot_set_its_own_ancestry),
        TEST(ancestry_of_the_wrong_shape_is_ignored),
        TEST(a_copy_over_a_save_is_no_rollback_on_any_machine),
        TEST(nor_is_an_import_of_an_older_stored_save),
        TEST(an_import_that_forks_nothing_is_verbatim),
    };
    scratch_in_memory();
    return SUITE_RUN("ancestry", tests);
}
