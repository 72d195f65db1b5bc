/*
 * The postgres backend with a primary and a standby. test-postgres-standby.sh provides the first,
 * and each test makes the second, whose socket is in the same folder.
 */
#include "database.h"

#include <stdlib.h>

#define STANDBY "port=5433"
#define WAITS_FOR_STANDBY "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"

static void control_standby(const char *arguments)
{
    run_by_server(
        scratch_format("pg_ctl -s -w -t 300 -D standby -l standby.log -o '-p 5433' %s", arguments));
}

/* Undo what an earlier test did to the primary, and give it a new standby. */
static void start_pair(void)
{
    run_by_server("test ! -e standby/postmaster.pid ||"
                  " \"$PGHOST/run\" pg_ctl -s -w -D standby -m immediate stop");
    control_server("-m fast stop");
    run_by_server("rm -rf standby data/standby.signal data/postgresql.auto.conf");
    control_server("start");
    run_by_server("pg_basebackup -D standby -R -c fast --no-sync");
    control_standby("start");
}

static void await_standby(void)
{
    await_sql(STANDBY, scratch_format("SELECT pg_last_wal_replay_lsn() >= '%s'",
                                      sql("SELECT pg_current_wal_flush_lsn()")));
}

/* The options of a store that knows both servers, the old primary first. */
static const char *both(const char *table)
{
    const char *folder = getenv("PGHOST");
    return scratch_format(
        "'table': '%s', 'conninfo': 'host=%s,%s port=5432,5433 connect_timeout=60'", table, folder,
        folder);
}

static void fence_primary(void)
{
    sql("ALTER SYSTEM SET default_transaction_read_only = on");
    control_server("reload");
    await_sql("", "SELECT current_setting('transaction_read_only')::bool");
}

static void demote_primary(void)
{
    control_server("-m fast stop");
    run_by_server("touch data/standby.signal");
    control_server("start");
}

static void switch_over(const char *table, void (*step_down)(void))
{
    start_pair();
    ks_slot *writer = saved_slot(both(table));
    ks_slot *reader = fixture_slot(game(both(table)), "save-1");
    const char *old_only = scratch_format("'table': '%s'", table);
    ks_slot *stranded = fixture_slot(game(old_only), "save-1");
    await_standby();
    step_down();
    control_standby("promote");
    saved_slot(scratch_format("'table': '%s', 'conninfo': '" STANDBY "'", table));

    CU_ASSERT_EQUAL(stored_count(reader), 2);
    ASSERT_FAILS(ks_slot_reload(stranded, &failure), KS_UNAVAILABLE, "read-only");
    ASSERT_REFUSED(fixture_slot(game(old_only), "save-1"), KS_UNAVAILABLE, "read-only");
    ASSERT_OK(ks_slot_update(writer, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(reader), 3);
}

static void loads_and_writes_leave_a_primary_that_was_made_read_only(void)
{
    switch_over("fenced", fence_primary);
}

static void loads_and_writes_leave_a_primary_that_came_back_as_a_standby(void)
{
    switch_over("demoted", demote_primary);
}

static void only_a_store_that_asks_for_a_standby_loads_from_one(void)
{
    start_pair();
    saved_slot("'table': 'copied'");
    await_standby();
    ASSERT_REFUSED(fixture_slot(game("'table': 'copied', 'conninfo': '" STANDBY "'"), "save-1"),
                   KS_UNAVAILABLE, "read-only");

    ks_slot *slot = fixture_slot(
        game("'table': 'copied', 'conninfo': '" STANDBY " target_session_attrs=any'"), "save-1");
    CU_ASSERT_EQUAL(stored_count(slot), 1);
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNAVAILABLE, "read-only");
}

/* A saved slot, whose next commit will wait for a synchronous standby that has stopped. */
static ks_slot *slot_that_lost_its_standby(const char *options)
{
    start_pair();
    sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
    /* Either of these could keep a client from learning that its commit was not replicated. */
    sql("ALTER SYSTEM SET synchronous_commit = off");
    sql("ALTER SYSTEM SET client_min_messages = error");
    control_server("-m fast restart");
    await_sql("", "SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')");
    ks_slot *slot = saved_slot(options);
    control_standby("-m fast stop");
    return slot;
}

static void a_cancelled_wait_for_the_standby_is_unsynced(void)
{
    ks_slot *slot = slot_that_lost_its_standby("'table': 'cancelled'");
    meddle("", "EXISTS (SELECT " WAITS_FOR_STANDBY ")",
           "SELECT pg_cancel_backend(pid) " WAITS_FOR_STANDBY);
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNSYNCED, "synchronous standby");
    end_meddling();

    control_standby("start");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    control_server("-m immediate stop");
    control_standby("promote");
    CU_ASSERT_EQUAL(stored_count(fixture_slot(game(both("cancelled")), "save-1")), 3);
    control_server("start");
}

static void a_commit_that_outwaits_its_client_is_uncertain_until_the_next_update(void)
{
    const char *options = "'table': 'outwaited', 'timeout_ms': 1000, 'silence_ms': 7000, " PATIENT;
    ks_slot *slot = slot_that_lost_its_standby(options);
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_UNCERTAIN, "silent");
    ASSERT_FAILS(ks_slot_update(slot, add_one, NULL, &failure), KS_BUSY, "lock timeout");

    control_standby("start");
    await_sql("", "SELECT NOT EXISTS (SELECT " WAITS_FOR_STANDBY ")");
    ASSERT_OK(ks_slot_update(slot, add_one, NULL, &failure));
    CU_ASSERT_EQUAL(stored_count(slot), 3);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(loads_and_writes_leave_a_primary_that_was_made_read_only),
        TEST(loads_and_writes_leave_a_primary_that_came_back_as_a_standby),
        TEST(only_a_store_that_asks_for_a_standby_loads_from_one),
        TEST(a_cancelled_wait_for_the_standby_is_unsynced),
        TEST(a_commit_that_outwaits_its_client_is_uncertain_until_the_next_update),
    };
    return SUITE_RUN("postgres-standby", tests);
}
