/* The postgres backend when its server misbehaves. test-postgres.sh provides the server. */
#include "database.h"

#include "portable/xxh64.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { WRITERS = 4, RESTARTS = 3, WRITES_BETWEEN_RESTARTS = 40 };
enum { TICK_US = 10 * 1000, MOST_TICKS = 6000 };

/* For meddle(): some session is waiting for a lock that this one holds. */
#define IS_IN_THE_WAY                                                                              \
    "EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY "                   \
    "(pg_blocking_pids(pid)))"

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
    const char *name = "'); DROP TABLE inert; -- %s \"},{\\";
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
    ks_slot *slot = fixture_slot(game("'table': 'held', 'timeout_ms': 50, " PATIENT), "save-1");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    PGconn *holder = PQconnectdb("");
    PQclear(PQexec(holder, "BEGIN; LOCK TABLE held"));
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_BUSY, "lock timeout");
    PQfinish(holder);
    CU_ASSERT_EQUAL(stored_count(fixture_slot(game("'table': 'held'"), "save-1")), 1);
}

static ks_status add_one_to_each(void *user, ks_value **values, size_t count, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = add_one(NULL, &values[i], err);
    return status;
}

static ks_slot **open_slots(ks_context *context, size_t count)
{
    ks_slot **slots = scratch_alloc(count * sizeof *slots);
    for (size_t i = 0; i < count; i++)
        slots[i] = fixture_slot(context, scratch_format("save-%zu", i));
    return slots;
}

/* Each of the locks is let go once the batch has waited for it for a fifth of the timeout. */
static void the_timeout_is_for_all_the_locks_of_a_batch_together(void)
{
    enum { COUNT = 8 };
    ks_slot **slots = open_slots(game("'table': 'relay', 'timeout_ms': 1500, " PATIENT), COUNT);
    ASSERT_OK(ks_batch_update(slots, COUNT, add_one_to_each, NULL, &failure));
    for (int of_rows = 0; of_rows <= 1; of_rows++) {
        for (size_t i = 0; i < COUNT; i++) {
            const char *name = scratch_format("save-%zu.json", i);
            meddle(of_rows ? scratch_format("BEGIN; SELECT FROM relay WHERE name = '%s' FOR UPDATE",
                                            name)
                           : scratch_format("BEGIN; SELECT pg_advisory_xact_lock(%" PRId64 ")",
                                            (int64_t)xxh64(ks_span_of(name))),
                   IS_IN_THE_WAY, "SELECT pg_sleep(0.3); COMMIT");
        }
        ASSERT_FAILS(ks_batch_update(slots, COUNT, add_one_to_each, NULL, &failure), KS_BUSY,
                     "lock timeout");
        end_meddling();
    }
    CU_ASSERT_EQUAL(stored_count(slots[0]), 1);
}

static void a_batch_may_have_more_slots_than_the_server_has_locks(void)
{
    enum { COUNT = 3000 };
    control_server("-m fast -o '-c max_locks_per_transaction=10 -c max_connections=10' restart");
    ks_slot **slots = open_slots(game("'table': 'crowd', 'timeout_ms': 60000"), COUNT);
    CU_ASSERT_EQUAL(ks_batch_update(slots, COUNT, add_one_to_each, NULL, &failure), KS_OK);
    control_server("-m fast stop");
    control_server("start");
    ASSERT_TEXT(sql("SELECT count(*) FROM crowd"), scratch_format("%d", COUNT));
}

static void an_edit_by_hand_is_waited_for_and_not_undone(void)
{
    ks_slot *slot = saved_slot("'table': 'edited', 'timeout_ms': 60000");
    meddle("BEGIN; UPDATE edited SET bytes = '{\"n\": 100}'", IS_IN_THE_WAY, "COMMIT");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    end_meddling();
    CU_ASSERT_EQUAL(stored_count(slot), 101);
}

static void a_table_that_is_being_rewritten_is_never_empty(void)
{
    ks_slot *slot = saved_slot("'table': 'rewritten', 'timeout_ms': 60000");
    meddle("BEGIN; ALTER TABLE rewritten ADD serial_number serial", IS_IN_THE_WAY, "COMMIT");
    CU_ASSERT_EQUAL(stored_count(slot), 1);
    end_meddling();
}

static void a_table_in_a_schema_that_the_role_may_not_use_is_never_empty(void)
{
    sql("CREATE ROLE barred LOGIN; CREATE SCHEMA \"The, \"\"vault\";"
        "GRANT ALL ON SCHEMA public, \"The, \"\"vault\" TO barred;"
        "ALTER ROLE barred SET search_path = \"The, \"\"vault\", public");
    const char *options = "'table': 'vaulted', 'conninfo': 'user=barred'";
    ks_slot *slot = saved_slot(options);

    sql("REVOKE USAGE ON SCHEMA \"The, \"\"vault\" FROM barred");
    ks_value *listed = NULL;
    ASSERT_FAILS(ks_context_list(game(options), NULL, 0, &listed, &failure), KS_UNAVAILABLE,
                 "USAGE");
    ks_value_release(listed);
    ASSERT_REFUSED(fixture_slot(game(options), "save-1"), KS_UNAVAILABLE, "The, \"vault");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNAVAILABLE, "USAGE");
    ASSERT_TEXT(sql("SELECT to_regclass('public.vaulted')"), "");

    /* Nor does a table further along the search path stand in for it. */
    sql("CREATE TABLE IF NOT EXISTS public.vaulted (LIKE \"The, \"\"vault\".vaulted INCLUDING ALL);"
        "GRANT ALL ON public.vaulted TO barred");
    ASSERT_REFUSED(fixture_slot(game(options), "save-1"), KS_UNAVAILABLE, "USAGE");

    sql("GRANT USAGE ON SCHEMA \"The, \"\"vault\" TO barred");
    CU_ASSERT_EQUAL(stored_count(slot), 1);
}

static void a_named_schema_that_the_role_may_not_use_is_never_empty(void)
{
    sql("CREATE ROLE outsider LOGIN; CREATE SCHEMA closed");
    saved_slot("'table': 'closed.shut'");
    ASSERT_REFUSED(
        fixture_slot(game("'table': 'closed.shut', 'conninfo': 'user=outsider'"), "save-1"),
        KS_UNAVAILABLE, "permission denied");
}

static void a_table_that_has_left_the_search_path_is_never_empty(void)
{
    ks_slot *slot = saved_slot("'table': 'moved'");
    sql("CREATE SCHEMA attic; ALTER TABLE moved SET SCHEMA attic");
    ASSERT_REFUSED(fixture_slot(game("'table': 'moved'"), "save-1"), KS_UNAVAILABLE, "\"attic\"");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNAVAILABLE, "SCHEMA.moved");
    ASSERT_TEXT(sql("SELECT to_regclass('public.moved')"), "");
    CU_ASSERT_EQUAL(stored_count(fixture_slot(game("'table': 'attic.moved'"), "save-1")), 1);
}

static void other_tables_of_the_same_name_are_no_obstacle(void)
{
    sql("CREATE SCHEMA shop; CREATE TABLE shop.common (price int);"
        "CREATE ROLE ada LOGIN; CREATE SCHEMA AUTHORIZATION ada;"
        "CREATE ROLE bob LOGIN; CREATE SCHEMA AUTHORIZATION bob");
    ks_slot *adas = saved_slot("'table': 'common', 'conninfo': 'user=ada'");
    saved_slot("'table': 'bob.common', 'conninfo': 'user=bob'");
    ks_slot *bobs = saved_slot("'table': 'common', 'conninfo': 'user=bob'");
    CU_ASSERT_EQUAL(stored_count(adas), 1);
    CU_ASSERT_EQUAL(stored_count(bobs), 2);
}

static void rows_that_a_policy_hides_are_never_missing(void)
{
    saved_slot("'table': 'policed'");
    sql("CREATE ROLE player LOGIN; GRANT SELECT, INSERT, UPDATE, DELETE ON policed TO player");
    const char *options = "'table': 'policed', 'conninfo': 'user=player'";
    ks_slot *slot = saved_slot(options);

    sql("ALTER TABLE policed ENABLE ROW LEVEL SECURITY");
    ASSERT_REFUSED(fixture_slot(game(options), "save-1"), KS_UNAVAILABLE, "row-level security");
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_UNAVAILABLE, "row-level security");
    sql("ALTER ROLE player BYPASSRLS");
    CU_ASSERT_EQUAL(stored_count(fixture_slot(game(options), "save-1")), 2);
}

static void a_change_that_a_trigger_swallows_is_a_failure(void)
{
    ks_slot *slot = saved_slot("'table': 'swallowed'");
    sql("CREATE FUNCTION swallow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
        "CREATE TRIGGER no_removal BEFORE DELETE ON swallowed"
        "  FOR EACH ROW EXECUTE FUNCTION swallow()");
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_UNAVAILABLE, "ignored a change");

    sql("DROP TRIGGER no_removal ON swallowed;"
        "CREATE TRIGGER no_history BEFORE INSERT ON swallowed"
        "  FOR EACH ROW WHEN (new.entry <> '') EXECUTE FUNCTION swallow()");
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, "ignored a change");
    CU_ASSERT_EQUAL(stored_count(slot), 1);
}

static void a_commit_to_an_unlogged_table_is_unsynced(void)
{
    ks_slot *slot = saved_slot("'table': 'fleeting'");
    sql("ALTER TABLE fleeting SET UNLOGGED");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNSYNCED, "unlogged");
    sql("ALTER TABLE fleeting SET LOGGED");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(slot), 3);
}

static void a_commit_without_fsync_is_unsynced(void)
{
    ks_slot *slot = saved_slot("'table': 'reckless'");
    control_server("-m fast -o -F restart");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNSYNCED, "fsync off");
    control_server("-m fast stop");
    control_server("start");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(slot), 3);
}

/* The error is what a pooler sends when it loses its server. */
static void a_commit_whose_fate_the_server_does_not_know_is_uncertain(void)
{
    ks_slot *slot = saved_slot("'table': 'pooled'");
    sql("CREATE FUNCTION shrug() RETURNS trigger LANGUAGE plpgsql AS"
        "  'BEGIN RAISE connection_failure; END';"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON pooled INITIALLY DEFERRED"
        "  FOR EACH ROW EXECUTE FUNCTION shrug()");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNCERTAIN, "08006");
}

static struct {
    pid_t server;
    volatile sig_atomic_t ticks;
} frozen;

/* A game's timer. In the end it thaws the server, so that a failing test does not hang. */
static void tick(int signal)
{
    if (++frozen.ticks == MOST_TICKS)
        kill(frozen.server, SIGCONT);
}

static void update_past_a_frozen_connection(const char *table, suseconds_t tick_us)
{
    ks_slot *slot = saved_slot(
        scratch_format("'table': '%s', 'conninfo': 'application_name=%s connect_timeout=60',"
                       " 'timeout_ms': 1000, 'silence_ms': 3000",
                       table, table));
    const char *pid = sql(
        scratch_format("SELECT pid FROM pg_stat_activity WHERE application_name = '%s'", table));
    frozen.server = (pid_t)strtol(pid, NULL, 10);
    frozen.ticks = 0;
    CU_ASSERT_FATAL(frozen.server > 0 && kill(frozen.server, SIGSTOP) == 0);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, tick_us}, {0, tick_us}}, NULL);
    ks_status status = ks_slot_update(slot, add_one, NULL, &failure);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    kill(frozen.server, SIGCONT);
    ASSERT_OK(status);
    CU_ASSERT_EQUAL(stored_count(slot), 2);
}

static void a_server_that_falls_silent_is_given_up(void)
{
    update_past_a_frozen_connection("silent", 0);
}

static void a_periodic_signal_does_not_put_off_giving_up(void)
{
    update_past_a_frozen_connection("ticking", TICK_US);
    CU_ASSERT(frozen.ticks > 0 && frozen.ticks < MOST_TICKS);
}

static void a_server_that_never_greets_is_given_up_for_the_next(void)
{
    const char *folder = getenv("PGHOST");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/.s.PGSQL.1", folder);
    int mute = socket(AF_UNIX, SOCK_STREAM, 0);
    CU_ASSERT_FATAL(bind(mute, (struct sockaddr *)&address, sizeof address) == 0);
    CU_ASSERT_FATAL(listen(mute, SOMAXCONN) == 0);
    ASSERT_REFUSED(fixture_slot(game("'conninfo': 'port=1', 'timeout_ms': 1"), "save-1"),
                   KS_UNAVAILABLE, "timeout expired");
    saved_slot(
        scratch_format("'table': 'second', 'conninfo': 'host=%s,%s port=1,5432'", folder, folder));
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
        TEST(the_timeout_is_for_all_the_locks_of_a_batch_together),
        TEST(a_batch_may_have_more_slots_than_the_server_has_locks),
        TEST(an_edit_by_hand_is_waited_for_and_not_undone),
        TEST(a_table_that_is_being_rewritten_is_never_empty),
        TEST(a_table_in_a_schema_that_the_role_may_not_use_is_never_empty),
        TEST(a_named_schema_that_the_role_may_not_use_is_never_empty),
        TEST(a_table_that_has_left_the_search_path_is_never_empty),
        TEST(other_tables_of_the_same_name_are_no_obstacle),
        TEST(rows_that_a_policy_hides_are_never_missing),
        TEST(a_change_that_a_trigger_swallows_is_a_failure),
        TEST(a_commit_to_an_unlogged_table_is_unsynced),
        TEST(a_commit_without_fsync_is_unsynced),
        TEST(a_commit_whose_fate_the_server_does_not_know_is_uncertain),
        TEST(a_server_that_falls_silent_is_given_up),
        TEST(a_periodic_signal_does_not_put_off_giving_up),
        TEST(a_server_that_never_greets_is_given_up_for_the_next),
    };
    return SUITE_RUN("postgres", tests);
}
