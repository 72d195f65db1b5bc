/* A game that calls exit() with saves still queued. Each game here is a child process. */
#include "support/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { QUIT = 0, WENT_WRONG = 1, WATCHDOG_SECONDS = 20 };

static ks_context *context;

static void must(ks_status status)
{
    if (status != KS_OK)
        _exit(WENT_WRONG);
}

static ks_status never(void *user, ks_value **value, ks_error **err)
{
    _exit(WENT_WRONG);
}

static ks_status quit(void *user, ks_value **value, ks_error **err)
{
    exit(QUIT);
}

/* Slow enough that an exit() which did not wait would come first. */
static ks_status earn_slowly(void *user, ks_value **value, ks_error **err)
{
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    return ks_value_set_i64(value, "/gold", 7, err);
}

static ks_slot *open_slot(const char *name)
{
    ks_slot *slot;
    ks_slot_options deferred = {.size = sizeof deferred, .flags = KS_SLOT_DEFERRED};
    must(ks_slot_open(context, name, &deferred, &slot, NULL));
    return slot;
}

static void queue_a_save(void)
{
    must(ks_slot_update_async(open_slot("save"), earn_slowly, NULL, NULL, NULL));
}

/* Whether the game quit by itself. It is given a context with `flags`. */
static bool play(void (*game)(void), uint32_t flags)
{
    const char *manifest =
        scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}}, 'slots': {"
                       " 'save': {'store': 'disk', 'codec': 'json'},"
                       " 'old': {'store': 'disk', 'codec': 'json', 'schema': {'plugin': 'rules',"
                       "  'version': 2, 'migrations': [{'to': 2, 'do': [{'call': 'script'}]}]}}}}",
                       scratch_path(""));
    ks_context_options options = {
        .size = sizeof options, .flags = flags, .manifest_text = fixture_quote(manifest)};
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(WATCHDOG_SECONDS);
        must(ks_context_open(NULL, &options, &context, NULL));
        game();
        exit(QUIT);
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == QUIT;
}

static void assert_saved(void)
{
    const char *text = scratch_read("save.json").data;
    CU_ASSERT(text && strstr(text, "7"));
}

static void exit_waits_for_a_queued_save(void)
{
    CU_ASSERT(play(queue_a_save, 0));
    assert_saved();
}

static void save_and_quit(void *user, ks_slot *slot, const ks_error *error)
{
    must(ks_slot_update_async(slot, earn_slowly, NULL, NULL, NULL));
    exit(QUIT);
}

static void quit_from_a_result(void)
{
    must(ks_slot_reload_async(open_slot("save"), save_and_quit, NULL, NULL));
    ks_context_flush(context, KS_WAIT_FOREVER, NULL);
    _exit(WENT_WRONG);
}

static void it_waits_when_a_result_calls_it(void)
{
    CU_ASSERT(play(quit_from_a_result, 0));
    assert_saved();
}

static void migrate_and_save(void)
{
    must(ks_context_provide_function(context, "script", never, NULL, NULL));
    ks_slot *old = open_slot("old"), *save = open_slot("save");
    must(ks_slot_reload_async(old, NULL, NULL, NULL));
    must(ks_slot_update_async(save, earn_slowly, NULL, NULL, NULL));
}

static void it_runs_no_script_and_stores_what_is_queued_behind_one(void)
{
    if (!needs("rules"))
        return;
    scratch_write_text("old.json", "{\"$version\": 1}");
    CU_ASSERT(play(migrate_and_save, KS_CONTEXT_GAME_THREAD));
    assert_saved();
}

static void quit_on_the_writer(void)
{
    must(ks_slot_update_async(open_slot("save"), quit, NULL, NULL, NULL));
    for (;;)
        pause();
}

static void the_writer_does_not_wait_for_itself(void)
{
    CU_ASSERT(play(quit_on_the_writer, 0));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(exit_waits_for_a_queued_save),
        TEST(it_waits_when_a_result_calls_it),
        TEST(it_runs_no_script_and_stores_what_is_queued_behind_one),
        TEST(the_writer_does_not_wait_for_itself),
    };
    return SUITE_RUN("exit", tests);
}
