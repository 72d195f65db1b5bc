/* A game in a scripting language. Above all, its migrations never run on the writer's thread. */
#include "support/fixture.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static ks_context *context;
static ks_slot *slot;
static pthread_t game;
static int calls, calls_elsewhere;
static ks_status answer, reentry;

static ks_status double_gold(void *user, ks_value **value, ks_error **err)
{
    calls++;
    calls_elsewhere += !pthread_equal(pthread_self(), game);
    reentry = ks_context_poll(context, NULL);
    if (answer != KS_OK)
        return ks_error_set(err, answer, NULL, "the script raised");
    return ks_value_set_i64(value, "/gold", 2 * ks_value_get_i64(*value, "/gold", 0), err);
}

static ks_status add_one(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "/gold", ks_value_get_i64(*value, "/gold", 0) + 1, err);
}

/* An old save, and a handle on it that has read nothing. No lock is waited for. */
static void begin(uint32_t flags)
{
    scratch_write_text("old.json", "{\"$version\": 1, \"gold\": 10}");
    const char *manifest =
        scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s', 'timeout_ms': 0}},"
                       " 'slots': {'*': {'store': 'disk', 'codec': 'json', 'name': '${slot}.json',"
                       "  'schema': {'plugin': 'rules', 'version': 2,"
                       "             'migrations': [{'to': 2, 'do': [{'call': 'double'}]}]}}}}",
                       scratch_path(""));
    ks_context_options options = {
        .size = sizeof options, .flags = flags, .manifest_text = fixture_quote(manifest)};
    game = pthread_self();
    calls = calls_elsewhere = 0;
    answer = reentry = KS_OK;
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    ASSERT_OK(ks_context_provide_function(context, "double", double_gold, NULL, &failure));
    ks_slot_options deferred = {.size = sizeof deferred, .flags = KS_SLOT_DEFERRED};
    ASSERT_OK(ks_slot_open(context, "old", &deferred, &slot, &failure));
}

static void assert_ran_here(int times)
{
    CU_ASSERT_EQUAL(calls, times);
    CU_ASSERT_EQUAL(calls_elsewhere, 0);
    CU_ASSERT_EQUAL(reentry, KS_MISUSE);
}

static int64_t gold(const ks_slot *of)
{
    return ks_value_get_i64(ks_slot_value(of), "/gold", 0);
}

static void without_the_flag_the_writer_runs_it(void)
{
    if (!needs("rules"))
        return;
    begin(0);
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    ASSERT_OK(ks_context_close(context, &failure));
    CU_ASSERT_EQUAL(calls_elsewhere, 1);
}

static void a_poll_runs_it(void)
{
    if (!needs("rules"))
        return;
    begin(KS_CONTEXT_GAME_THREAD);
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    for (; ks_slot_pending(slot); usleep(200))
        ASSERT_OK(ks_context_poll(context, &failure));
    CU_ASSERT_EQUAL(gold(slot), 20);
    assert_ran_here(1);
    ASSERT_OK(ks_context_close(context, &failure));
}

static void its_failure_reaches_a_flush_and_protects_the_save(void)
{
    if (!needs("rules"))
        return;
    begin(KS_CONTEXT_GAME_THREAD);
    answer = KS_INVALID;
    ASSERT_OK(ks_slot_reload_async(slot, NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_INVALID, "the script raised");
    ASSERT_REFUSED(slot, KS_INVALID, "the script raised");
    assert_ran_here(1);
    ASSERT_OK(ks_context_close(context, &failure));
}

static void a_direct_call_does_not_wait_for_the_lock_of_a_waiting_writer(void)
{
    if (!needs("rules"))
        return;
    begin(KS_CONTEXT_GAME_THREAD);
    ks_slot *second;
    ks_slot_options deferred = {.size = sizeof deferred, .flags = KS_SLOT_DEFERRED};
    ASSERT_OK(ks_slot_open(context, "old", &deferred, &second, &failure));
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    usleep(20000); /* Time for the writer to take the lock. */
    ASSERT_OK(ks_slot_update(second, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(gold(second), 22);
    assert_ran_here(1);
    ASSERT_OK(ks_context_close(context, &failure));
}

static void the_last_release_runs_it(void)
{
    if (!needs("rules"))
        return;
    begin(KS_CONTEXT_GAME_THREAD);
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_release(slot, &failure));
    ASSERT_OK(ks_context_release(context, &failure));
    assert_ran_here(1);
    ASSERT_JSON(fixture_json(scratch_read("old.json").data), "{'$version': 2, 'gold': 21}");
}

static ks_status note_signals(void *user, ks_value **value, ks_error **err)
{
    pthread_sigmask(SIG_BLOCK, NULL, user);
    return KS_OK;
}

static void a_collector_can_stop_the_writer_and_the_games_signals_cannot(void)
{
    if (!needs("rules"))
        return;
    sigset_t blocked;
    begin(0);
    ASSERT_OK(ks_slot_update_async(slot, note_signals, NULL, &blocked, &failure));
    ASSERT_OK(ks_context_close(context, &failure));
    CU_ASSERT(sigismember(&blocked, SIGINT));
    CU_ASSERT_FALSE(sigismember(&blocked, SIGXCPU));
#ifdef __linux__
    CU_ASSERT_FALSE(sigismember(&blocked, SIGPWR) || sigismember(&blocked, SIGRTMIN + 1));
#endif
}

static void count(void *user)
{
    calls++;
}

static ks_status read_pack(void *user, const char *path, ks_buffer *into, ks_error **err)
{
    return ks_buffer_format(into, "%s", fixture_quote("{'plugin_path': 'mods', 'slots': {}}"));
}

static void native_code_is_kept_apart_from_the_scripts_and_the_players_files(void)
{
    if (!needs("rules"))
        return;
    calls = 0;
    ks_context_options options = {.size = sizeof options, .destroy = count};
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    ks_status status =
        ks_context_load_functions(context, TOP_BUILDDIR "/tests/repair/.libs/functions.so", NULL);
    ASSERT_OK(ks_context_close(context, &failure));
    if (status == KS_UNSUPPORTED) {
        suite_skip("a static build loads no libraries");
        return;
    }
    CU_ASSERT_EQUAL(status, KS_OK);
    CU_ASSERT_EQUAL(calls, 0);

    options.read = read_pack;
    options.user_folder = scratch_path("user");
    ASSERT_FAILS(ks_context_open("k.json", &options, &context, &failure), KS_CONFIG,
                 "/plugin_path: in a pack");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(without_the_flag_the_writer_runs_it),
        TEST(a_poll_runs_it),
        TEST(its_failure_reaches_a_flush_and_protects_the_save),
        TEST(a_direct_call_does_not_wait_for_the_lock_of_a_waiting_writer),
        TEST(the_last_release_runs_it),
        TEST(a_collector_can_stop_the_writer_and_the_games_signals_cannot),
        TEST(native_code_is_kept_apart_from_the_scripts_and_the_players_files),
    };
    return SUITE_RUN("scripts", tests);
}
