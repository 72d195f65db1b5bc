/*
 * Visiting the places of a value. A walk copies only the containers above what changes, each once,
 * and allocates nothing if nothing does.
 */
#ifndef RULES_WALK_H
#define RULES_WALK_H

#include "place.h"

enum task {
    TASK_START,  /* Make the value of a missing save. */
    TASK_LOAD,   /* The only task whose changes are reported. */
    TASK_SAVE,   /* Refuse what a load would. */
    TASK_SURVEY, /* List the stale ids. */
};

/* One task on a whole save, or on one section of it. */
struct run {
    enum task task;
    ks_call *call;
    ks_error **err;
    const struct place *base;          /* Where the rules' pointers start. */
    const struct pattern *version_at;  /* NULL if the value holds no version. */
    const struct pattern *sections_at; /* NULL if it has no sections. */
    ks_value **stale;                  /* The array that a survey fills. */
};

/* What becomes of a visited value. All zeros leaves it alone. */
struct edit {
    ks_value *value; /* A new reference, which the visitor's caller releases even on failure. */
    bool remove;
};

typedef ks_status visit_fn(const struct run *run, void *job, const struct place *place,
                           const ks_value *value, struct edit *edit);

/* Visit the places that the tokens of `pattern` from `first` up to `end` lead to. */
struct walk {
    const struct pattern *pattern;
    size_t first, end;
    visit_fn *visit;
    void *job;
};

/* A visit_fn whose job is a struct walk. */
visit_fn rules_walk;

/* Visit each member or element of `container`, or none if it is a scalar. */
ks_status rules_visit_children(const struct run *run, visit_fn *visit, void *job,
                               const struct place *place, const ks_value *container,
                               struct edit *edit);

/* Visit the run's whole value, and replace it if that changes it. */
ks_status rules_visit_whole(const struct run *run, visit_fn *visit, void *job, ks_value **value);

/* The variable through which to change a copy of `value`. */
ks_value **rules_draft(struct edit *edit, const ks_value *value);

/* Whether a place holds the version or the sections, which no `*` and no catch-all rule covers. */
bool rules_reserved(const struct run *run, const struct place *place);

/* Report a change at the pointer `rest` below `place`. */
ks_status rules_record(const struct run *run, const char *change, const struct place *place,
                       const char *rest, const ks_value *from, const ks_value *to);

/* ks_value_set() on the value at `place`, for a pointer that the rules gave. */
ks_status rules_set(const struct run *run, const struct place *place, ks_value **value,
                    const char *pointer, const ks_value *item);

#endif
