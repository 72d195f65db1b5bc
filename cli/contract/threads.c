#include "threads.h"

#include "processes.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

static void work(struct worker *worker)
{
    for (unsigned i = 0; worker->status == KS_OK && i < worker->steps; i++) {
        worker->status = worker->step(worker);
        test_show_life(worker->contract);
    }
}

#ifdef _WIN32
typedef HANDLE thread;

static DWORD WINAPI enter(void *worker)
{
    work(worker);
    return 0;
}

static bool start(thread *started, struct worker *worker)
{
    *started = CreateThread(NULL, 0, enter, worker, 0, NULL);
    return *started;
}

static void join(thread started)
{
    WaitForSingleObject(started, INFINITE);
    CloseHandle(started);
}
#else
typedef pthread_t thread;

static void *enter(void *worker)
{
    work(worker);
    return NULL;
}

static bool start(thread *started, struct worker *worker)
{
    return pthread_create(started, NULL, enter, worker) == 0;
}

static void join(thread started)
{
    pthread_join(started, NULL);
}
#endif

void test_together(struct test *test, struct worker *workers, size_t count, const char *doing)
{
    thread threads[MOST_WORKERS];
    size_t started = 0;
    for (; started < count; started++) {
        workers[started].contract = test->contract;
        if (!start(&threads[started], &workers[started]))
            break;
    }

    ks_status status = KS_OK;
    for (size_t i = 0; i < started; i++) {
        join(threads[i]);
        if (workers[i].status != KS_OK)
            status =
                ks_error_set(&test->err, workers[i].status, NULL, ks_error_message(workers[i].err));
        ks_error_free(workers[i].err);
    }
    if (!started)
        test_end(test, CONTRACT_SKIPPED, "this platform has no threads");
    test_require(test, started == count, "cannot start a thread");
    test_ok(test, status, doing);
}
