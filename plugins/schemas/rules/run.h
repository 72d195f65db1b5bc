/* One run of the rules over a value: its task, how it walks the value, and what it reports. */
#ifndef RULES_RUN_H
#define RULES_RUN_H

#include "common/trail.h"
#include "common/walk.h"

#include <keepsake/compare.h>
#include <keepsake/schema.h>

enum task {
    TASK_START,      /* Make the value of a missing save. */
    TASK_LOAD,       /* Migrate, prune and validate. Only this task reports its changes. */
    TASK_SAVE,       /* Refuse what a load would. */
    TASK_LIST_STALE, /* List the stale ids. */
};

/* One task on a whole save, or on one section of it. */
struct run {
    enum task task;
    ks_call *call;
    ks_error **err;
    const ks_trail *base;              /* Where the rules' pointers start. */
    const struct pattern *version_at;  /* NULL if the value holds no version. */
    const struct pattern *sections_at; /* NULL if it has no sections. */
    ks_value **stale;                  /* The array that TASK_LIST_STALE fills. */
    const struct shape **awaited;      /* See rules_fill(). */
    bool only_migrates;                /* A load stops before it prunes and validates. */
};

/* A visitor whose context is `run`, and whose `*` passes over whatever is reserved. */
struct visitor rules_visitor(const struct run *run, visit_fn *visit, void *job);

/* Visit what the first `count` tokens of `pattern` match in `value`, which is at the run's base. */
ks_status rules_walk(const struct run *run, const struct pattern *pattern, size_t count,
                     visit_fn *visit, void *job, ks_value **value);

/* Whether `pattern`, which may be NULL, leads from `base` to `trail`. */
bool rules_leads_to(const struct pattern *pattern, const ks_trail *base, const ks_trail *trail);

/* Whether `trail` leads to the version or to sections, which no `*` or catch-all rule covers. */
bool rules_reserved(const struct run *run, const ks_trail *trail);

/* One bit if the version is at or below `trail`, and another if the sections are. */
unsigned rules_reserved_below(const struct run *run, const ks_trail *trail);

/* Whether `trail` leads to the version. */
bool rules_is_version(const struct run *run, const ks_trail *trail);

/* In a load, report a change at the pointer `rest` below `trail`. */
ks_status rules_record(const struct run *run, const char *change, const ks_trail *trail,
                       const char *rest, const ks_value *from, const ks_value *to);

/* Whether a value is `[]`, which is also how Lua and PHP write an empty object. */
bool rules_is_empty_array(const ks_value *value);

/*
 * ks_value_set() on the value at `trail`, for a pointer that the rules gave. An empty array that
 * must take a member becomes an object.
 */
ks_status rules_set(const struct run *run, const ks_trail *trail, ks_value **value,
                    const char *pointer, const ks_value *item);

/* The JSON Pointer of `trail` and then `rest`, as a new text; NULL if memory is short. */
ks_value *rules_pointer(const ks_trail *trail, const char *rest);

/* How many leading tokens of two patterns are written alike. */
size_t rules_shared_tokens(const struct pattern *a, const struct pattern *b);

/* "an object", "a number" and so on, for a message. */
const char *rules_kind_phrase(const ks_value *value);

#endif
