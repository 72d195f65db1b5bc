/* All the rules of a save, or of one section of it. They do not change once read. */
#ifndef RULES_RULESET_H
#define RULES_RULESET_H

#include "references.h"
#include "shape.h"
#include "steps.h"

struct versions {
    uint64_t current; /* 0 if the rules have no version. */
    uint64_t oldest;
    const ks_value *stamp; /* `current`, ready to be stored. */
    bool adopts;           /* A save with no version counts as `unversioned`. */
    uint64_t unversioned;
    struct pattern at;
    struct chain chain;
};

struct sections {
    struct pattern at;
    const char *enabled;   /* The name of the provided list; NULL if every one below is on. */
    const ks_value *names; /* Each name, with the index of its rules. */
    struct ruleset *rules;
};

enum merge_verb {
    MERGE_UNION,
    MERGE_MAX,
    MERGE_MIN,
    MERGE_SUM,
    MERGE_MINE,
    MERGE_THEIRS,
    MERGE_CALL
};

struct merge_rule {
    struct pattern at;
    enum merge_verb verb;
    const char *function; /* For MERGE_CALL. */
};

struct merge_rules {
    struct merge_rule *each;
    size_t count;
};

struct ruleset {
    bool is_section;
    struct versions versions;
    const struct shape *shape;
    struct references references;
    struct sections sections;
    struct merge_rules merge;
};

/* Borrows the source. `outer` is NULL, or the rules of the save that has this section. */
void rules_read(struct reader *reader, const struct source *source, const struct ruleset *outer,
                struct ruleset *rules);

/* Do the task of `outer` on the value at its base. */
ks_status rules_apply(const struct run *outer, const struct ruleset *rules, ks_value **value);

/* version.c */

void rules_read_versions(struct reader *reader, const struct source *rules,
                         struct versions *versions);

/* Where the value must hold its version during this call; NULL if nowhere. */
const struct pattern *rules_version_pointer(const struct ruleset *rules, const ks_call *call);

/* In a load, migrate the value. In any task, mark it as of the current version. */
ks_status rules_make_current(const struct run *run, const struct ruleset *rules, ks_value **value);

/* sections.c */

void rules_read_sections(struct reader *reader, const struct source *source, struct ruleset *rules);

/* Do the run's task on each known section. */
ks_status rules_apply_sections(const struct run *run, const struct ruleset *rules,
                               ks_value **value);

/* The rules of the section `name`, read with `reader` if need be; NULL if it has none or is off. */
const struct ruleset *rules_of_section(struct reader *reader, const struct ruleset *outer,
                                       ks_call *call, ks_span name, bool *is_known);

/* A new array of the names of the sections in `value` that are not known. */
ks_status rules_unknown_sections(const struct ruleset *rules, ks_call *call, const ks_value *value,
                                 ks_value **names, ks_error **err);

/*
 * Warn of each unknown section of `stored` that `next` lacks. In a write, also record it as a
 * "drop"; a migration has recorded its changes already.
 */
ks_status rules_report_losses(const struct run *run, const struct ruleset *rules,
                              const ks_value *stored, const ks_value *next);

/* Remove the unknown sections of the array `names`, or all of them if it is NULL. */
ks_status rules_purge_sections(const struct ruleset *rules, ks_call *call, const ks_value *names,
                               ks_value **value, ks_error **err);

/* merge.c */

void rules_read_merge(struct reader *reader, const struct source *source,
                      struct merge_rules *merge);

/* The two calls of ks_schema_merge. */
bool rules_can_merge(const struct ruleset *rules);
ks_status rules_settle(const struct ruleset *rules, ks_call *call, const ks_merge_place *place,
                       ks_value **merged, ks_error **err);

/* merge_union.c */

/* A new array of the elements of both, which is the same whichever is given first. */
ks_status rules_union(const ks_value *a, const ks_value *b, ks_value **both);

/* check.c */

/* Report the mistakes that a load meets only with certain saves. `trail` leads to the rules. */
ks_status rules_check(const struct ruleset *rules, ks_call *call, const ks_trail *trail);

#endif
