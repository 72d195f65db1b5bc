/*
 * No system can wait for a file lock with a time limit, so waiters poll. Polling alone would let a
 * writer that saves in a loop take the lock straight back, for ever. So once a save has been
 * contended, everyone first takes its turn file: whoever has that is next, and alone polls quickly.
 */
#include "lock.h"

#include "path.h"
#include "place.h"

#include <stdlib.h>

/* In microseconds. */
enum {
    SHORTEST_PAUSE = 50,
    SHORTEST_QUEUED_PAUSE = 2000,
    LONGEST_PAUSE = 10000,
    /* After this the turn is ignored, since its holder may have been suspended. */
    TURN_PATIENCE = 1000000,
};

static ks_status open_lock(struct files_io *io, const char *path, files_handle *file)
{
    files_code code = files_os_lock_open(path, file);
    if (files_os_cause(code) == FILES_ABSENT) {
        char *folder = files_path_parent(path);
        ks_status status = folder ? files_make_folder(io, folder) : KS_NO_MEMORY;
        free(folder);
        if (status != KS_OK)
            return status;
        code = files_os_lock_open(path, file);
    }
    while (files_retry(io, code))
        code = files_os_lock_open(path, file);
    return files_check(io, code, "open the lock", path);
}

/* The waiter that has the turn polls quickly at first, and more slowly the longer it waits. */
static uint64_t pause_when_next(uint64_t waited)
{
    uint64_t pause = SHORTEST_PAUSE + waited / 16;
    return pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
}

/* Other waiters poll faster as they wait, so the oldest is the likeliest to get the turn. */
static uint64_t pause_when_queued(uint64_t waited)
{
    uint64_t credit = waited / 16;
    return credit < LONGEST_PAUSE - SHORTEST_QUEUED_PAUSE ? LONGEST_PAUSE - credit
                                                          : SHORTEST_QUEUED_PAUSE;
}

static files_code poll_until(files_handle file, uint64_t deadline,
                             uint64_t (*pace)(uint64_t waited))
{
    for (uint64_t start = files_os_now();;) {
        files_code code = files_os_lock_try(file);
        uint64_t now = files_os_now();
        if (files_os_cause(code) != FILES_HELD || now >= deadline)
            return code;
        uint64_t pause = pace(now - start);
        files_os_sleep((uint32_t)(pause < deadline - now ? pause : deadline - now));
    }
}

static files_code wait_in_turn(files_handle lock, const char *turn_path, uint32_t timeout_ms)
{
    uint64_t start = files_os_now(), timeout = (uint64_t)timeout_ms * 1000;
    uint64_t patience = timeout / 2 < TURN_PATIENCE ? timeout / 2 : TURN_PATIENCE;
    files_handle turn;
    bool queued = !files_os_lock_open(turn_path, &turn);
    if (queued)
        poll_until(turn, start + patience, pause_when_queued);
    files_code code = poll_until(lock, start + timeout, pause_when_next);
    if (queued)
        files_os_lock_close(turn);
    return code;
}

static files_code take(files_handle lock, const char *turn_path, uint32_t timeout_ms)
{
    struct files_info info;
    bool never_contended = files_os_inspect(turn_path, false, &info) != 0;
    if (never_contended) {
        files_code code = files_os_lock_try(lock);
        if (files_os_cause(code) != FILES_HELD)
            return code;
    }
    return wait_in_turn(lock, turn_path, timeout_ms);
}

static ks_status report_busy(struct files_io *io, const char *file)
{
    return ks_error_format(io->err, KS_BUSY, NULL, "another writer still has %s locked after %u ms",
                           file, (unsigned)io->timeout_ms);
}

static ks_status explain(struct files_io *io, files_code code, const char *file)
{
    if (files_os_cause(code) == FILES_UNSUPPORTED)
        return KS_OK;
    return files_os_cause(code) == FILES_HELD ? report_busy(io, file)
                                              : files_check(io, code, "lock", file);
}

/* An erasure removes a lock file while it holds it. Whoever gets that lock next has got nothing. */
static ks_status lock_once(struct files_io *io, const char *file, const char *path,
                           const char *turn_path, files_handle *lock, bool *was_removed)
{
    files_handle opened = FILES_CLOSED;
    bool is_named = false;
    ks_status status = open_lock(io, path, &opened);
    if (status != KS_OK)
        return status;
    files_code code = take(opened, turn_path, io->timeout_ms);
    if (code) {
        status = explain(io, code, file);
    } else {
        code = files_os_is_named(opened, path, &is_named);
        if (files_os_cause(code) != FILES_ABSENT)
            status = files_check(io, code, "lock", file);
        *was_removed = status == KS_OK && !is_named;
    }
    if (is_named)
        *lock = opened;
    else
        files_os_lock_close(opened);
    return status;
}

ks_status files_lock(struct files_io *io, const char *file, files_handle *lock)
{
    char *path = files_place_lock(file), *turn_path = files_place_turn(file);
    ks_status status = path && turn_path ? KS_OK : KS_NO_MEMORY;
    *lock = FILES_CLOSED;
    for (bool was_removed = true; status == KS_OK && was_removed;) {
        was_removed = false;
        status = lock_once(io, file, path, turn_path, lock, &was_removed);
        if (was_removed && !files_pause(io))
            status = report_busy(io, file);
    }
    free(path);
    free(turn_path);
    return status;
}

void files_unlock(files_handle *lock)
{
    if (*lock != FILES_CLOSED)
        files_os_lock_close(*lock);
    *lock = FILES_CLOSED;
}

ks_status files_is_locked(const char *file, bool *is_locked)
{
    char *path = files_place_lock(file);
    ks_status status = path ? KS_OK : KS_NO_MEMORY;
    *is_locked = path && files_os_lock_is_held(path);
    free(path);
    return status;
}
