/* Whom a writer keeps out, and for how long. */
#include "store.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define IMPATIENT "'root': '.', 'timeout_ms': 20"
#define PATIENT "'root': '.', 'timeout_ms': 60000"

static ks_status announce_and_hang(void *pipe_end, ks_value **value, ks_error **err)
{
    if (write(*(int *)pipe_end, "!", 1) == 1)
        pause();
    return KS_UNAVAILABLE;
}

/* A process that is in the middle of updating "game-1". */
static pid_t start_holder(void)
{
    int ends[2];
    CU_ASSERT_EQUAL_FATAL(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(ks_slot_update(store_slot(PATIENT, ""), announce_and_hang, &ends[1], NULL));
    close(ends[1]);
    CU_ASSERT_FATAL(child > 0 && read(ends[0], &(char){0}, 1) == 1);
    close(ends[0]);
    return child;
}

static void stop(pid_t child)
{
    CU_ASSERT_FATAL(child > 0);
    kill(child, SIGKILL);
    CU_ASSERT_EQUAL(waitpid(child, NULL, 0), child);
}

static void a_writer_is_busy_until_the_holder_is_killed(void)
{
    pid_t holder = start_holder();
    ks_slot *slot = store_slot(IMPATIENT, "");
    ASSERT_FAILS(store_set(slot, 1), KS_BUSY, "after 20 ms");
    stop(holder);
    ASSERT_OK(store_set(slot, 1));
}

static void a_holder_stops_no_reader_and_no_other_save(void)
{
    scratch_write_text("game-1.sav", "{\"count\": 1}");
    pid_t holder = start_holder();
    ks_context *context = store_context(IMPATIENT, "");
    CU_ASSERT_EQUAL(store_count(fixture_slot(context, "game-1")), 1);
    CU_ASSERT_EQUAL(store_set(fixture_slot(context, "game-2"), 1), KS_OK);
    stop(holder);
}

static void a_link_shares_the_lock_of_its_target(void)
{
    scratch_write_text("game-1.sav", "{}");
    CU_ASSERT_EQUAL_FATAL(symlink("game-1.sav", scratch_path("game-2.sav")), 0);
    pid_t holder = start_holder();
    ASSERT_FAILS(store_set(fixture_slot(store_context(IMPATIENT, ""), "game-2"), 1), KS_BUSY,
                 "game-1.sav");
    stop(holder);
}

static int hold_the_lock_file(void)
{
    int lock = open(scratch_path(".keepsake/game-1.sav.lock"), O_RDWR | O_CREAT, 0666);
    CU_ASSERT_FALSE_FATAL(flock(lock, LOCK_EX));
    return lock;
}

/* The test plays an erasure, and then the writer that makes the next lock file. */
static void a_writer_that_waited_for_a_removed_lock_file_waits_for_the_new_one(void)
{
    scratch_mkdir(".keepsake");
    ks_slot *slot = store_slot(PATIENT, "");
    int removed = hold_the_lock_file();
    ASSERT_OK(ks_slot_update_async(slot, store_increment, NULL, NULL, &failure));
    while (access(scratch_path(".keepsake/game-1.sav.turn"), F_OK) != 0)
        usleep(1000);
    CU_ASSERT_FALSE(unlink(scratch_path(".keepsake/game-1.sav.lock")));
    int made = hold_the_lock_file();
    close(removed);

    CU_ASSERT_NOT_EQUAL(ks_slot_flush(slot, 300, NULL), KS_OK);
    close(made);
    ASSERT_OK(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure));
    CU_ASSERT_EQUAL(store_count_in("game-1.sav"), 1);
}

static ks_status fork_a_bystander(void *child, ks_value **value, ks_error **err)
{
    *(pid_t *)child = fork();
    if (*(pid_t *)child == 0)
        _exit(pause());
    return store_increment(NULL, value, err);
}

static void a_child_forked_during_a_write_does_not_keep_the_lock(void)
{
    pid_t child = 0;
    ASSERT_OK(ks_slot_update(store_slot(IMPATIENT, ""), fork_a_bystander, &child, &failure));
    CU_ASSERT_EQUAL(store_set(store_slot(IMPATIENT, ""), 5), KS_OK);
    stop(child);
}

static ks_status fork_and_die(void *sockets, ks_value **value, ks_error **err)
{
    const int *ends = sockets;
    /* The child says that it is running, and lives until the test closes the socket. */
    if (fork() == 0)
        _exit(write(ends[1], "!", 1) != 1 || read(ends[1], &(char){0}, 1) != 0);
    raise(SIGKILL);
    return KS_UNAVAILABLE;
}

static void a_child_does_not_keep_the_lock_of_a_killed_writer(void)
{
    int ends[2];
    CU_ASSERT_EQUAL_FATAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t writer = fork();
    if (writer == 0) {
        close(ends[0]);
        _exit(ks_slot_update(store_slot(PATIENT, ""), fork_and_die, ends, NULL));
    }
    close(ends[1]);
    CU_ASSERT_EQUAL(read(ends[0], &(char){0}, 1), 1);
    CU_ASSERT_EQUAL(waitpid(writer, NULL, 0), writer);
    CU_ASSERT_EQUAL(store_set(store_slot(IMPATIENT, ""), 1), KS_OK);
    close(ends[0]);
}

static int count_inheritable(void)
{
    int count = 0;
    for (int file = 0; file < 256; file++)
        count += fcntl(file, F_GETFD) == 0;
    return count;
}

static ks_status note_inheritable(void *count, ks_value **value, ks_error **err)
{
    *(int *)count = count_inheritable();
    return KS_OK;
}

static void a_program_started_during_a_write_inherits_no_file(void)
{
    int before = count_inheritable(), during = -1;
    ASSERT_OK(ks_slot_update(store_slot(PATIENT, ""), note_inheritable, &during, &failure));
    CU_ASSERT_EQUAL(during, before);
}

static void a_suspended_waiter_blocks_nobody(void)
{
    ks_slot *slot = store_slot(IMPATIENT, "");
    ASSERT_OK(store_set(slot, 1));
    int turn = open(scratch_path(".keepsake/game-1.sav.turn"), O_RDWR | O_CREAT, 0666);
    CU_ASSERT_EQUAL(flock(turn, LOCK_EX), 0);
    CU_ASSERT_EQUAL(store_set(slot, 2), KS_OK);
    close(turn);
}

enum { CONTENDERS = 16, TURNS_WANTED = 5 };

struct contender {
    pthread_t thread;
    ks_slot *slot;
    atomic_int *unsatisfied;
    int turns;
    ks_status status;
};

/* Nobody stops before everybody has had enough, so one that is starved runs out of time. */
static void *contend(void *user)
{
    struct contender *self = user;
    while (self->status == KS_OK && atomic_load(self->unsatisfied) > 0) {
        self->status = ks_slot_update(self->slot, store_increment, NULL, NULL);
        if (self->status != KS_OK)
            atomic_store(self->unsatisfied, 0);
        else if (++self->turns == TURNS_WANTED)
            atomic_fetch_sub(self->unsatisfied, 1);
    }
    return NULL;
}

static void writers_that_never_rest_all_get_turns_and_lose_nothing(void)
{
    ks_context *contexts[] = {store_context(PATIENT, ""), store_context(PATIENT, "")};
    struct contender all[CONTENDERS];
    atomic_int unsatisfied = CONTENDERS;
    for (int i = 0; i < CONTENDERS; i++)
        all[i] = (struct contender){.slot = fixture_slot(contexts[i % 2], "game-1"), &unsatisfied};
    for (int i = 0; i < CONTENDERS; i++)
        CU_ASSERT_EQUAL_FATAL(pthread_create(&all[i].thread, NULL, contend, &all[i]), 0);

    int total = 0;
    for (int i = 0; i < CONTENDERS; i++) {
        pthread_join(all[i].thread, NULL);
        CU_ASSERT_EQUAL(all[i].status, KS_OK);
        total += all[i].turns;
    }
    CU_ASSERT_EQUAL(store_count_in("game-1.sav"), total);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_writer_is_busy_until_the_holder_is_killed),
        TEST(a_holder_stops_no_reader_and_no_other_save),
        TEST(a_link_shares_the_lock_of_its_target),
        TEST(a_writer_that_waited_for_a_removed_lock_file_waits_for_the_new_one),
        TEST(a_child_forked_during_a_write_does_not_keep_the_lock),
        TEST(a_child_does_not_keep_the_lock_of_a_killed_writer),
        TEST(a_program_started_during_a_write_inherits_no_file),
        TEST(a_suspended_waiter_blocks_nobody),
        TEST(writers_that_never_rest_all_get_turns_and_lose_nothing),
    };
    return SUITE_RUN("locks", tests);
}
