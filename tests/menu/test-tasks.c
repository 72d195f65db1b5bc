/* The menu's work in the background, and from several threads. */
#include "support.h"

#include <pthread.h>

struct heard {
    unsigned count, failures;
    const ks_value *result;
};

static void hear(void *user, const ks_value *result, const ks_error *error)
{
    struct heard *heard = user;
    heard->count++;
    heard->failures += error != NULL;
    CU_ASSERT(!result != !error);
    heard->result = result ? fixture_keep(ks_value_retain(result)) : NULL;
}

static ks_context *game_in_memory(void)
{
    return puppet_context("'save': {'store': 'ram', 'codec': 'counted', 'name': '${slot}'},"
                          "'auto-*': {'like': 'save', 'rotate': 3}, 'manual-*': {'like': 'save'}");
}

/* A game whose writer is stuck until the puppet lets go. */
static ks_context *jammed_game(void)
{
    ks_context *game = game_in_memory();
    puppet_jam(puppet_again(), "0");
    return game;
}

static void queue_save(ks_context *game, const char *target, int value, struct heard *heard)
{
    ASSERT_OK(ks_context_save_async(game, target, fixture_json(scratch_format("%d", value)), NULL,
                                    heard ? hear : NULL, heard, &failure));
}

static void let_go_and_flush(ks_context *game)
{
    puppet.is_held = false;
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
}

static void the_games_thread_never_touches_storage(void)
{
    ks_context *game = jammed_game();
    struct heard saved = {0}, listed = {0}, found = {0};
    unsigned begins = puppet.begins;
    queue_save(game, "auto-*", 1, &saved);
    ASSERT_OK(ks_context_list_async(game, "auto-*", 0, hear, &listed, &failure));
    ASSERT_OK(ks_context_latest_async(game, "auto-*", hear, &found, &failure));
    ASSERT_OK(ks_context_poll(game, &failure));
    CU_ASSERT_EQUAL(puppet.begins, begins);
    CU_ASSERT_EQUAL(saved.count + listed.count + found.count, 0);

    let_go_and_flush(game);
    ASSERT_JSON(saved.result, "{'slot': 'auto-1', 'warnings': []}");
    ASSERT_TEXT(ks_value_get_text(listed.result, "/0/slot", NULL), "auto-1");
    ASSERT_TEXT(ks_value_get_text(found.result, "/slot", NULL), "auto-1");
}

static void a_flood_of_autosaves_stores_the_newest_few_and_answers_all(void)
{
    ks_context *game = jammed_game();
    struct heard heard = {0};
    for (int n = 1; n <= 1000; n++)
        queue_save(game, "auto-*", n, n % 2 ? &heard : NULL);
    let_go_and_flush(game);
    CU_ASSERT_EQUAL(heard.count, 500);
    CU_ASSERT_EQUAL(heard.failures, 0);
    CU_ASSERT(puppet.commits <= 6);
    const ks_value *rows = rows_of(game, "auto-*", KS_LIST_NEWEST_FIRST);
    for (size_t i = 0; i < 3; i++)
        ASSERT_TEXT(value_of(game, ks_value_get_text(ks_value_at(rows, i), "/slot", "")),
                    scratch_format("%zu", 1000 - i));
}

static void every_queued_save_to_a_new_slot_is_stored(void)
{
    ks_context *game = jammed_game();
    for (int n = 1; n <= 20; n++)
        queue_save(game, "manual-*", n, NULL);
    let_go_and_flush(game);
    for (int n = 1; n <= 20; n++)
        ASSERT_TEXT(puppet_read(scratch_format("manual-%d", n)), scratch_format("%d", n));
}

static void a_quick_load_waits_for_the_quick_save(void)
{
    ks_context *game = game_in_memory();
    for (int n = 1; n <= 50; n++) {
        queue_save(game, "manual-1", n, NULL);
        ASSERT_TEXT(value_of(game, "manual-1"), scratch_format("%d", n));
        queue_save(game, "auto-*", n, NULL);
        ASSERT_TEXT(latest_of(game, "auto-*"), scratch_format("auto-%d", (n - 1) % 3 + 1));
    }
}

static void a_failed_save_is_never_silent(void)
{
    ks_context *game = game_in_memory();
    struct heard heard = {0};
    puppet.commit_fails = KS_FULL;
    queue_save(game, "auto-*", 1, NULL);
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_FULL, "auto-1");
    queue_save(game, "auto-*", 2, &heard);
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_FULL, "auto-1");
    CU_ASSERT_EQUAL(heard.failures, 1);
    queue_save(game, "auto-*", 3, NULL);
    ASSERT_FAILS(puppet_restart(&game), KS_FULL, "auto-1");
}

static void finding_no_save_to_continue_fails_no_flush(void)
{
    ks_context *game = game_in_memory();
    struct heard heard = {0};
    ASSERT_OK(ks_context_latest_async(game, NULL, hear, &heard, &failure));
    let_go_and_flush(game);
    CU_ASSERT_EQUAL(heard.failures, 1);
}

static void save_again(void *game, const ks_value *result, const ks_error *error)
{
    ASSERT_FAILS(ks_context_save(game, "save", result, NULL, NULL, &failure), KS_MISUSE,
                 "callback");
    ASSERT_FAILS(ks_context_save_async(game, "save", result, NULL, NULL, NULL, &failure), KS_MISUSE,
                 "closing");
}

static void closing_finishes_a_queued_save_and_takes_no_more(void)
{
    ks_context *game = game_in_memory();
    ASSERT_OK(
        ks_context_save_async(game, "auto-*", fixture_json("1"), NULL, save_again, game, &failure));
    ASSERT_OK(puppet_restart(&game));
    ASSERT_TEXT(slots_of(game, "auto-*", 0), "auto-1");
}

static void a_pin_in_the_background_keeps_the_commit_before_it(void)
{
    ks_context *game = game_in_memory();
    ks_slot *slot = fixture_slot(game, "manual-1");
    puppet_jam(puppet_again(), "0");
    commit_json_async(slot, "1");
    ASSERT_OK(ks_slot_pin_async(slot, "boss", NULL, NULL, &failure));
    commit_json_async(slot, "2");
    let_go_and_flush(game);
    ASSERT_TEXT(history_of(slot), "pin=1");
}

static void a_pin_in_the_background_keeps_the_save_before_it(void)
{
    ks_context *game = game_in_memory();
    ks_slot *slot = fixture_slot(game, "manual-1");
    puppet_jam(puppet_again(), "0");
    queue_save(game, "manual-1", 1, NULL);
    ASSERT_OK(ks_slot_pin_async(slot, NULL, NULL, NULL, &failure));
    for (int n = 2; n < 20; n++)
        queue_save(game, "manual-1", n, NULL);
    let_go_and_flush(game);
    ASSERT_TEXT(history_of(slot), "pin=1");
}

static void continue_gives_what_was_asked_for_last_whichever_calls_asked(void)
{
    ks_context *game = game_in_memory();
    ks_slot *slot = slot_with(game, "auto-9", "");
    puppet_jam(puppet_again(), "0");
    commit_json_async(slot, "1");
    queue_save(game, "auto-1", 2, NULL);
    commit_json_async(slot, "3");
    puppet.is_held = false;
    ASSERT_TEXT(latest_of(game, "auto-*"), "auto-9");
    for (int n = 0; n < 50; n++) {
        commit_json_async(slot, "4");
        save_json(game, "auto-1", "5");
        ASSERT_TEXT(latest_of(game, "auto-*"), "auto-1");
        ASSERT_OK(ks_context_poll(game, &failure));
        queue_save(game, "auto-1", 6, NULL);
        commit_json(slot, "7");
        ASSERT_TEXT(latest_of(game, "auto-*"), "auto-9");
    }
}

enum { THREADS = 4, SAVES_EACH = 5 };

struct saver {
    pthread_t thread;
    ks_context *game;
    const char *target;
    const ks_value *value;
    unsigned stored;
};

static void *save_some(void *user)
{
    struct saver *saver = user;
    for (int i = 0; i < SAVES_EACH; i++)
        saver->stored +=
            ks_context_save(saver->game, saver->target, saver->value, NULL, NULL, NULL) == KS_OK;
    return NULL;
}

static void rival_contexts_never_take_the_same_free_slot(void)
{
    const char *manifest = "{'stores': {'disk': {'plugin': 'file', 'root': '.'}}, 'slots': {"
                           " 'manual-*': {'store': 'disk', 'codec': 'json'},"
                           " 'auto-*': {'like': 'manual-*', 'rotate': 20}}}";
    static const char *const targets[] = {"manual-*", "auto-*"};
    for (size_t t = 0; t < 2; t++) {
        struct saver savers[THREADS];
        for (size_t i = 0; i < THREADS; i++)
            savers[i] =
                (struct saver){.game = fixture_context(manifest), targets[t], fixture_json("1")};
        for (size_t i = 0; i < THREADS; i++)
            CU_ASSERT_FATAL(!pthread_create(&savers[i].thread, NULL, save_some, &savers[i]));
        for (size_t i = 0; i < THREADS; i++) {
            pthread_join(savers[i].thread, NULL);
            CU_ASSERT_EQUAL(savers[i].stored, SAVES_EACH);
        }
        CU_ASSERT_EQUAL(ks_value_count(rows_of(savers->game, targets[t], 0)),
                        (size_t)THREADS * SAVES_EACH);
    }
}

static void fail_to_save(ks_context *game, const char *target, int value)
{
    struct heard heard = {0};
    puppet.commit_fails = KS_FULL;
    queue_save(game, target, value, &heard);
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_FULL, "");
    puppet.commit_fails = KS_OK;
}

static void a_failed_save_fails_every_flush_and_is_pinned_at_close(void)
{
    static const char *const targets[][2] = {
        {"save", "save"}, {"auto-*", "auto-2"}, {"manual-*", "manual-2"}};
    for (size_t i = 0; i < 3; i++) {
        ks_context *game = game_in_memory();
        save_json(game, targets[i][0], "0");
        for (int n = 1; n <= 3; n++)
            fail_to_save(game, targets[i][0], n);
        save_json(game, "manual-9", "4");
        ASSERT_FAILS(ks_context_flush(game, 0, &failure), KS_FULL, targets[i][1]);
        ASSERT_FAILS(puppet_restart(&game), KS_FULL, targets[i][1]);
        ASSERT_TEXT(history_of(fixture_slot(game, targets[i][1])), "unsaved=3");
    }
}

static void what_is_unsaved_can_be_pinned_once_with_nothing_closed(void)
{
    ks_context *game = game_in_memory();
    ks_slot *slot = fixture_slot(game, "manual-1");
    fail_to_save(game, "save", 1);
    puppet.commit_fails = KS_FULL;
    ASSERT_FAILS(ks_slot_commit(slot, fixture_json("2"), &failure), KS_FULL, "");
    ASSERT_FAILS(ks_context_pin_unsaved(game, &failure), KS_FULL, "");
    puppet.commit_fails = KS_OK;
    for (int i = 0; i < 2; i++)
        ASSERT_OK(ks_context_pin_unsaved(game, &failure));
    ASSERT_TEXT(history_of(slot), "unsaved=2");
    ASSERT_JSON(ks_slot_unsaved(slot), "2");
    save_json(game, "manual-2", "3");
    ASSERT_FAILS(puppet_restart(&game), KS_FULL, "");
    ASSERT_TEXT(history_of(fixture_slot(game, "save")), "unsaved=1");
}

static void a_direct_save_that_storage_fails_is_kept_too(void)
{
    ks_context *game = game_in_memory();
    puppet.commit_fails = KS_FULL;
    ASSERT_FAILS(ks_context_save(game, "save", fixture_json("1"), NULL, NULL, &failure), KS_FULL,
                 "");
    puppet.commit_fails = KS_OK;
    ASSERT_FAILS(puppet_restart(&game), KS_FULL, "");
    ASSERT_TEXT(history_of(fixture_slot(game, "save")), "unsaved=1");
}

static void only_a_later_save_of_the_target_makes_up_for_a_failed_one(void)
{
    ks_context *game = game_in_memory();
    fail_to_save(game, "auto-*", 1);
    queue_save(game, "auto-*", 2, NULL);
    let_go_and_flush(game);
    fail_to_save(game, "save", 3);
    save_json(game, "manual-*", "3"); /* Equal values are common among chunks. */
    ASSERT_FAILS(ks_context_flush(game, 0, &failure), KS_FULL, "");
    commit_json(fixture_slot(game, "save"), "4");
    ASSERT_OK(puppet_restart(&game));
    ASSERT_TEXT(history_of(fixture_slot(game, "save")), "");
}

static void a_value_that_is_refused_does_not_displace_one_that_is_unsaved(void)
{
    ks_context *game = puppet_context("'save': {'store': 'ram', 'codec': 'json', 'max_bytes': 4}");
    fail_to_save(game, "save", 1);
    queue_save(game, "save", 123456, NULL);
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "");
    ASSERT_FAILS(puppet_restart(&game), KS_FULL, "");
    ASSERT_TEXT(history_of(fixture_slot(game, "save")), "unsaved=1");

    queue_save(game, "save", 123456, NULL);
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "");
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "");
}

static void erasing_forgets_a_failed_save_even_of_a_slot_that_was_never_stored(void)
{
    ks_context *game = game_in_memory();
    fail_to_save(game, "manual-*", 1);
    ASSERT_OK(ks_context_erase(game, "*", KS_ERASE_DRY_RUN, NULL, &failure));
    ASSERT_OK(ks_context_erase(game, "auto-*", 0, NULL, &failure));
    ASSERT_FAILS(ks_context_flush(game, 0, &failure), KS_FULL, "");
    ASSERT_OK(ks_context_erase(game, "manual-*", 0, NULL, &failure));
    ASSERT_OK(puppet_restart(&game));
    ASSERT_TEXT(history_of(fixture_slot(game, "manual-1")), "");
}

static void a_failed_save_stays_with_its_profile(void)
{
    ks_context *game = fixture_context(
        "{'profiles': 'profile-*', 'stores': {'shared': {'plugin': 'file', 'root': '.'},"
        " 'own': {'plugin': 'file', 'root': '${profile}'}}, 'slots': {"
        " 'profile-*': {'store': 'shared', 'codec': 'json'},"
        " 'manual-*': {'store': 'own', 'codec': 'json', 'max_bytes': 4}}}");
    uint32_t ada, bo;
    ASSERT_OK(ks_profile_create(game, "Ada", &ada, &failure));
    ASSERT_OK(ks_profile_create(game, "Bo", &bo, &failure));
    ASSERT_OK(ks_profile_switch(game, ada, &failure));
    queue_save(game, "manual-*", 123456, NULL);
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "");
    ASSERT_OK(ks_profile_switch(game, bo, &failure));
    save_json(game, "manual-*", "1");
    ASSERT_OK(ks_context_erase(game, "*", 0, NULL, &failure));
    ASSERT_FAILS(ks_context_flush(game, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "");
    ASSERT_OK(ks_profile_erase(game, ada, 0, NULL, &failure));
    ASSERT_OK(ks_context_flush(game, KS_WAIT_FOREVER, &failure));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_games_thread_never_touches_storage),
        TEST(a_flood_of_autosaves_stores_the_newest_few_and_answers_all),
        TEST(every_queued_save_to_a_new_slot_is_stored),
        TEST(a_quick_load_waits_for_the_quick_save),
        TEST(a_failed_save_is_never_silent),
        TEST(finding_no_save_to_continue_fails_no_flush),
        TEST(closing_finishes_a_queued_save_and_takes_no_more),
        TEST(a_pin_in_the_background_keeps_the_commit_before_it),
        TEST(a_pin_in_the_background_keeps_the_save_before_it),
        TEST(continue_gives_what_was_asked_for_last_whichever_calls_asked),
        TEST(rival_contexts_never_take_the_same_free_slot),
        TEST(a_failed_save_fails_every_flush_and_is_pinned_at_close),
        TEST(what_is_unsaved_can_be_pinned_once_with_nothing_closed),
        TEST(a_direct_save_that_storage_fails_is_kept_too),
        TEST(only_a_later_save_of_the_target_makes_up_for_a_failed_one),
        TEST(a_value_that_is_refused_does_not_displace_one_that_is_unsaved),
        TEST(erasing_forgets_a_failed_save_even_of_a_slot_that_was_never_stored),
        TEST(a_failed_save_stays_with_its_profile),
    };
    int exit_code = SUITE_RUN("tasks", tests);
    puppet_close();
    return exit_code;
}
