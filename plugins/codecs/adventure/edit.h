/* Changing the entries of a state, and reporting each change. */
#ifndef ADVENTURE_EDIT_H
#define ADVENTURE_EDIT_H

#include "common/walk.h"
#include "message.h"

#include <keepsake/call.h>

/*
 * Visit whatever `pattern` matches in `value`, which is at `trail`. The pattern is one of this
 * codec's own short constants, and `context` becomes the visitor's.
 */
ks_status adventure_walk(const char *pattern, visit_fn *visit, const void *context,
                         const ks_trail *trail, ks_value **value);

/* The id of a visited entry: its key in a map, and its text in a list. */
ks_span adventure_entry_id(const ks_trail *trail, const ks_value *value);

/* ks_call_change() for the entry at `trail`. */
ks_status adventure_report(ks_call *call, const char *change, const ks_trail *trail,
                           const ks_value *from, const ks_value *to);

/* Report that the next write will change the stored form, which `from` and `to` name. */
ks_status adventure_report_conversion(ks_call *call, const char *from, const char *to);

/* Replace the visited entry `from` by `to`, or remove it if that is NULL, and report the change. */
ks_status adventure_change(ks_call *call, const char *change, const ks_trail *trail,
                           const ks_value *from, const ks_value *to, struct edit *edit);

/*
 * Put an object's keys in JavaScript's order, which decides who wins when two keys are renamed to
 * one, and the order of messages. Other kinds are left alone.
 */
ks_status adventure_order_keys(ks_value **object);

#endif
