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
    };
    int exit_code = SUITE_RUN("tasks", tests);
    puppet_close();
    return exit_code;
}
