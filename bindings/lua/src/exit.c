/*
 * The last resort for queued saves, when exit() is reached with Lua still open: by a host, through
 * the FFI, or through a copy of os.exit from before it was wrapped. Lua cannot be entered here.
 */
#include "native.h"

#ifdef _WIN32

/* Windows ends the writer's thread before it runs a DLL's exit handlers. */
void exit_watch(struct session *session)
{
    (void)session;
}

void exit_forget(struct session *session)
{
    (void)session;
}

#else

#include <stdatomic.h>
#include <stdio.h>

/* The session that last queued work: on this thread, and on any. Only the second is ever cleared.
 */
static _Thread_local struct session *latest_here;
static struct session *_Atomic latest;

void exit_watch(struct session *session)
{
    latest = latest_here = session;
}

void exit_forget(struct session *session)
{
    atomic_compare_exchange_strong(&latest, &session, NULL);
}

__attribute__((destructor)) static void flush_at_exit(void)
{
    struct session *session = latest_here;
    if (!session || session != latest || !session->context)
        return;
    ks_error *error = NULL;
    ks_status status = ks_context_flush(session->context, KS_WAIT_FOREVER, &error);
    const ks_error *failure = status == KS_MISUSE ? NULL : error; /* As in a child of fork(). */
    for (const struct request *done = session->first; done && !failure; done = done->next)
        failure = done->error;
    if (failure)
        fprintf(stderr, "keepsake: %s\n", ks_error_message(failure));
    ks_error_free(error);
}

#endif
