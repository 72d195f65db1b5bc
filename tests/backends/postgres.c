/* The postgres backend when its server misbehaves. test-postgres.sh provides the server. */
#include "database.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { WRITERS = 4, RESTARTS = 3, WRITES_BETWEEN_RESTARTS = 40 };

static void the_table_is_made_by_the_first_write_and_not_by_a_read(void)
{
    ks_slot *slot = fixture_slot(game("'table': 'public.first'"), "save-1");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_MISSING);
    ASSERT_TEXT(sql("SELECT to_regclass('first')"), "");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    ASSERT_TEXT(sql("SELECT name FROM first"), "save-1.json");
}

static void names_and_saves_stay_data(void)
{
    const char *name = "'); DROP TABLE inert; -- %s \\";
    ks_value *keys = NULL;
    ASSERT_OK(ks_value_set_text(&keys, "/name", scratch_format("%s${match}", name), &failure));
    ks_slot_options options = {sizeof options, .overrides = fixture_keep(keys)};
    ks_slot *slot;
    ASSERT_OK(ks_slot_open(game("'table': 'inert'"), "save-1", &options, &slot, &failure));
    ASSERT_OK(ks_slot_commit(slot, keys, &failure));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_VALUE(ks_slot_value(slot), keys);
    ASSERT_TEXT(sql("SELECT name FROM inert"), scratch_format("%s1", name));

    ASSERT_FAILS(ks_slot_open(game("'table': 'a; b'"), "save-1", NULL, &slot, &failure), KS_CONFIG,
                 "TABLE or SCHEMA.TABLE");
}

static void a_stopped_server_is_unavailable_and_never_empty(void)
{
    ks_context *context = game("'table': 'stopped'");
    ks_slot *slot = fixture_slot(context, "save-1");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));

    control_server("-m fast stop");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNAVAILABLE, "cannot reach");
    ks_slot *late = fixture_slot(context, "save-1");
    ASSERT_REFUSED(late, KS_UNAVAILABLE, "cannot reach");
    control_server("start");

    ASSERT_FAILS(ks_slot_commit(late, fixture_json("{}"), &failure), KS_PROTECTED, "");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(late), 2);
}

static void a_restart_between_writes_goes_unnoticed(void)
{
    ks_slot *slot = fixture_slot(game("'table': 'idle'"), "save-1");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    control_server("-m fast restart");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(slot), 2);
}

static struct {
    atomic_int saved, uncertain, unavailable, other;
    atomic_bool is_over;
} load;

static void *write_until_over(void *slot)
{
    while (!load.is_over) {
        ks_status status = ks_slot_update(slot, add_one, NULL, NULL);
        load.saved += status == KS_OK;
        load.uncertain += status == KS_UNCERTAIN;
        load.unavailable += status == KS_UNAVAILABLE;
        load.other += status != KS_OK && status != KS_UNCERTAIN && status != KS_UNAVAILABLE;
        if (status != KS_OK)
            usleep(5000);
    }
    return NULL;
}

static void await_more_writes(void)
{
    int goal = load.saved + WRITES_BETWEEN_RESTARTS;
    for (int patience = 60 * 1000; load.saved < goal && patience > 0; patience--)
        usleep(1000);
    CU_ASSERT(load.saved >= goal);
}

static void crashes_under_load_lose_no_reported_update_and_repeat_none(void)
{
    ks_context *context = game("'table': 'crashes', 'timeout_ms': 60000");
    ks_slot *slots[WRITERS];
    pthread_t threads[WRITERS];
    for (size_t i = 0; i < WRITERS; i++) {
        slots[i] = fixture_slot(context, "save-1");
        CU_ASSERT_FATAL(pthread_create(&threads[i], NULL, write_until_over, slots[i]) == 0);
    }
    for (int i = 0; i < RESTARTS; i++) {
        await_more_writes();
        control_server("-m immediate restart");
    }
    await_more_writes();
    load.is_over = true;
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);

    int64_t count = stored_count(slots[0]);
    printf("(%d stored: %d saved, %d uncertain) ", (int)count, load.saved, load.uncertain);
    CU_ASSERT(count >= load.saved && count <= load.saved + load.uncertain);
    CU_ASSERT(load.unavailable > 0);
    CU_ASSERT_EQUAL(load.other, 0);
}

static void a_connection_lost_in_the_commit_is_uncertain_and_is_not_retried(void)
{
    ks_slot *slot = fixture_slot(game("'table': 'cut'"), "save-1");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    sql("CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        "  PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); RETURN NULL; END $$;"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON cut INITIALLY DEFERRED"
        "  FOR EACH ROW EXECUTE FUNCTION hang_up()");

    int runs = 0;
    ASSERT_FAILS(ks_slot_update(slot, add_one, &runs, &failure), KS_UNCERTAIN, "may or may not");
    CU_ASSERT_EQUAL(runs, 1);
    sql("DROP TRIGGER at_commit ON cut");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(slot), 2);
}

static void a_lock_that_stays_held_is_busy(void)
{
    ks_slot *slot = fixture_slot(game("'table': 'held', 'timeout_ms': 50"), "save-1");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    PGconn *holder = PQconnectdb("");
    PQclear(PQexec(holder, "BEGIN; LOCK TABLE held"));
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_BUSY, "lock timeout");
    PQfinish(holder);
    CU_ASSERT_EQUAL(stored_count(fixture_slot(game("'table': 'held'"), "save-1")), 1);
}

static void a_server_that_falls_silent_is_given_up(void)
{
    const char *options = "'table': 'silent', 'conninfo': 'application_name=frozen',"
                          " 'timeout_ms': 1000, 'silence_ms': 1000";
    ks_slot *slot = fixture_slot(game(options), "save-1");
    pid_t server = (pid_t)strtol(
        sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'frozen'"), NULL, 10);
    CU_ASSERT_FATAL(server > 0 && kill(server, SIGSTOP) == 0);
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    kill(server, SIGCONT);
    CU_ASSERT_EQUAL(stored_count(slot), 1);
}

static void a_server_that_never_greets_is_given_up(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/.s.PGSQL.1", getenv("PGHOST"));
    int mute = socket(AF_UNIX, SOCK_STREAM, 0);
    CU_ASSERT_FATAL(bind(mute, (struct sockaddr *)&address, sizeof address) == 0);
    CU_ASSERT_FATAL(listen(mute, 1) == 0);
    ASSERT_REFUSED(fixture_slot(game("'conninfo': 'port=1', 'timeout_ms': 1"), "save-1"),
                   KS_UNAVAILABLE, "timeout expired");
    close(mute);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_table_is_made_by_the_first_write_and_not_by_a_read),
        TEST(names_and_saves_stay_data),
        TEST(a_stopped_server_is_unavailable_and_never_empty),
        TEST(a_restart_between_writes_goes_unnoticed),
        TEST(crashes_under_load_lose_no_reported_update_and_repeat_none),
        TEST(a_connection_lost_in_the_commit_is_uncertain_and_is_not_retried),
        TEST(a_lock_that_stays_held_is_busy),
        TEST(a_server_that_falls_silent_is_given_up),
        TEST(a_server_that_never_greets_is_given_up),
    };
    return SUITE_RUN("postgres", tests);
}
