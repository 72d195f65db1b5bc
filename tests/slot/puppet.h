/*
 * Linked-in plugins whose strings a test can pull: the backend "puppet", which keeps its bytes in
 * memory, and the codec "counted", which is JSON that does not declare itself exact.
 */
#ifndef SLOT_PUPPET_H
#define SLOT_PUPPET_H

#include "support/fixture.h"

#include <keepsake/backend.h>

#include <stdatomic.h>

extern struct puppet {
    /* Each is answered until it is set back to KS_OK. */
    _Atomic ks_status begin_fails, get_fails, put_fails, entry_put_fails, commit_fails;
    atomic_bool commit_lands; /* Even though it fails. */
    atomic_bool garbles;      /* What is put is not what is got. */
    atomic_bool is_held;      /* A write waits in `begin` until this is cleared. */
    atomic_bool is_waiting;
    atomic_uint begins, commits, decodes, encodes;
    _Atomic(const char *) taken; /* The name of a save whose lock someone else holds. */
} puppet;

/*
 * A context with the empty puppet stores "ram" and "old", the store "absent" that no platform has,
 * and these slots. It closes when the next one opens, or with puppet_close().
 */
ks_context *puppet_context(const char *slots);
void puppet_close(void);

/* Close it and open it again, on the same stores. The result, and `failure`, are the close's. */
ks_status puppet_restart(ks_context **reopened);

/* The slot "save" of such a context, in "ram" with the codec "counted", and with these keys too. */
ks_slot *puppet_slot(const char *keys);

/* Another handle on it. */
ks_slot *puppet_again(void);

/* A save's text, with ' for ", and NULL for none. Names in "old" begin with "old:". */
const char *puppet_read(const char *name);
void puppet_write(const char *name, const char *text);

/* Queue a commit of `json`, and return once the writer is stuck in it. */
void puppet_jam(ks_slot *slot, const char *json);

/* A slot's history, newest first, as in "reset={'a':1} save={}". What does not load shows as "?".
 */
const char *history_of(ks_slot *slot);

void commit_json(ks_slot *slot, const char *json);

void commit_json_async(ks_slot *slot, const char *json);

/* Changes nothing. */
ks_status leave_alone(void *user, ks_value **value, ks_error **err);

/* Adds 1 to "/n". */
ks_status add_one(void *user, ks_value **value, ks_error **err);

/* A backend's `get`, from the value of the stored bytes, or NULL. */
ks_status fetch_from(const ks_value *stored, ks_fetch *fetch, ks_buffer *into);

#endif
