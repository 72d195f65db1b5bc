/* A game that calls exit() with saves still queued. Each game here is a child process. */
#include "support/fixture.h"

#include <keepsake/filter.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { QUIT = 0, WENT_WRONG = 1, WATCHDOG_SECONDS = 20 };

static ks_context_options options;
static const char *updated_file;
static ks_context *context;
static atomic_bool is_exiting;

static void must(ks_status status)
{
    if (status != KS_OK)
        _exit(WENT_WRONG);
}

static void sleep_past_exit(long ms)
{
    while (!is_exiting)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static _Noreturn void quit_now(void)
{
    is_exiting = true;
    exit(QUIT);
}

static ks_status copy(void *self, ks_call *call, ks_span from, ks_buffer *into, ks_error **err)
{
    return ks_buffer_append(into, from.data, from.size);
}

/* An exit() which did not wait would come first. No update may be stored in the meantime. */
static ks_status copy_slowly(void *self, ks_call *call, ks_span from, ks_buffer *into,
                             ks_error **err)
{
    sleep_past_exit(600);
    if (access(updated_file, F_OK) == 0)
        _exit(WENT_WRONG);
    return copy(self, call, from, into, err);
}

static const ks_filter slow = {
    .plugin = {.size = sizeof slow,
               .abi = KS_ABI,
               .kind = KS_PLUGIN_FILTER,
               .name = "slow",
               .summary = "Takes its time"},
    .wrap = copy_slowly,
    .unwrap = copy,
};

static ks_context *open_context(void)
{
    ks_context *opened;
    must(ks_context_open(NULL, &options, &opened, NULL));
    return opened;
}

/* Whether the game quit by itself. */
static bool play(void (*game)(void))
{
    static const ks_plugin *const plugins[] = {&slow.plugin, NULL};
    const char *manifest =
        scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}}, 'slots': {"
                       " 'save': {'store': 'disk', 'codec': 'json', 'filters': ['slow']},"
                       " 'quick': {'store': 'disk', 'codec': 'json'}}}",
                       scratch_path(""));
    options = (ks_context_options){
        .size = sizeof options, .manifest_text = fixture_quote(manifest), .plugins = plugins};
    updated_file = scratch_path("quick.json");
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(WATCHDOG_SECONDS);
        game();
        quit_now();
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == QUIT;
}

static void assert_saved(void)
{
    const char *text = scratch_read("save.json").data;
    CU_ASSERT(text && strstr(text, "7"));
}

static void queue_a_save(void)
{
    ks_value *gold = ks_value_new_i64(7);
    must(ks_context_save_async(context, "save", gold, NULL, NULL, NULL, NULL));
    ks_value_release(gold);
}

static void save_and_quit(void)
{
    context = open_context();
    queue_a_save();
}

static void exit_waits_for_a_queued_save(void)
{
    CU_ASSERT(play(save_and_quit));
    assert_saved();
}

static void on_result(void *user, const ks_value *result, const ks_error *error)
{
    queue_a_save();
    quit_now();
}

static void quit_from_a_result(void)
{
    context = open_context();
    must(ks_context_list_async(context, NULL, 0, on_result, NULL, NULL));
    ks_context_flush(context, KS_WAIT_FOREVER, NULL);
    _exit(WENT_WRONG);
}

static void it_waits_when_a_result_calls_it(void)
{
    CU_ASSERT(play(quit_from_a_result));
    assert_saved();
}

static void save_in_an_exit_handler(void)
{
    atexit(queue_a_save);
    context = open_context();
}

static void it_waits_for_a_save_that_an_exit_handler_queues(void)
{
    CU_ASSERT(play(save_in_an_exit_handler));
    assert_saved();
}

static void queue_an_update(ks_context *in, ks_update_fn *update)
{
    ks_slot *slot;
    ks_slot_options deferred = {.size = sizeof deferred, .flags = KS_SLOT_DEFERRED};
    must(ks_slot_open(in, "quick", &deferred, &slot, NULL));
    must(ks_slot_update_async(slot, update, NULL, NULL, NULL));
}

static ks_status earn(void *user, ks_value **value, ks_error **err)
{
    sleep_past_exit(300);
    return ks_value_set_i64(value, "/gold", 7, err);
}

static void update_beside_a_slow_save(void)
{
    save_and_quit();
    queue_an_update(open_context(), earn);
}

static void the_wait_stores_nothing_from_a_function_of_the_games(void)
{
    CU_ASSERT(play(update_beside_a_slow_save));
    assert_saved();
}

static void close_context(void)
{
    must(ks_context_close(context, NULL));
}

static void update_and_close_in_an_exit_handler(void)
{
    atexit(close_context);
    save_and_quit();
    queue_an_update(context, earn);
}

static void an_exit_handler_that_closes_still_gets_its_update(void)
{
    CU_ASSERT(play(update_and_close_in_an_exit_handler));
    CU_ASSERT_PTR_NOT_NULL(scratch_read("quick.json").data);
}

static ks_status quit(void *user, ks_value **value, ks_error **err)
{
    exit(QUIT);
}

static void quit_on_the_writer(void)
{
    queue_an_update(open_context(), quit);
    for (;;)
        pause();
}

static void the_writer_does_not_wait_for_itself(void)
{
    CU_ASSERT(play(quit_on_the_writer));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(exit_waits_for_a_queued_save),
        TEST(it_waits_when_a_result_calls_it),
        TEST(it_waits_for_a_save_that_an_exit_handler_queues),
        TEST(the_wait_stores_nothing_from_a_function_of_the_games),
        TEST(an_exit_handler_that_closes_still_gets_its_update),
        TEST(the_writer_does_not_wait_for_itself),
    };
    return SUITE_RUN("exit", tests);
}
