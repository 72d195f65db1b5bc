/* A backup screen's two calls, which need no handle and so never touch the game's thread. */
#include "menu.h"

static ks_status list_history(struct task *task, ks_call *call, ks_error **err)
{
    struct wiring wiring;
    ks_status status = wiring_open(&wiring, task->stores, call, text_of(task->subject), NULL, err);
    if (status == KS_OK)
        status = backups_describe(&wiring, call, &task->result, err);
    wiring_leave(&wiring, call);
    return status;
}

ks_status ks_context_history_async(ks_context *context, const char *name, ks_result_fn *done,
                                   void *user, ks_error **err)
{
    return task_queue(context_task(context, list_history, name ? name : "", 0), done, user, err);
}

static ks_status propose_restore(struct write *write, void *user, ks_error **err)
{
    const struct task *task = user;
    return propose_entry(write, ks_value_get_text(task->value, "", NULL), err);
}

static ks_status restore(struct task *task, ks_call *call, ks_error **err)
{
    return task_write(task, call, text_of(task->subject), NULL, propose_restore, task, err);
}

ks_status ks_context_restore_async(ks_context *context, const char *name, const char *entry,
                                   ks_result_fn *done, void *user, ks_error **err)
{
    return task_queue(context_write_task(context, restore, name, entry), done, user, err);
}
