#include "lineage.h"

#include "base/base.h"

static const ks_value *id_of(const ks_value *meta)
{
    const ks_value *id = ks_object_get(meta, "id");
    return text_of(id) ? id : NULL;
}

uint64_t lineage_count(const ks_value *runs, const ks_value *run)
{
    uint64_t count = 0;
    return text_of(run) && ks_value_to_u64(ks_object_get_span(runs, ks_value_span(run)), &count)
               ? count
               : 0;
}

/* Whether the write `id` is the save itself, or is named among its ancestors. */
static bool holds_id(const ks_value *meta, const ks_value *id)
{
    const ks_value *ancestors = ks_object_get(meta, "ancestors");
    for (size_t i = 0; i < ks_value_count(ancestors); i++)
        if (ks_value_equal(ks_value_at(ancestors, i), id, KS_EQUAL_DEFAULT))
            return true;
    return ks_value_equal(id_of(meta), id, KS_EQUAL_DEFAULT) ||
           lineage_count(ks_object_get(meta, "runs"), id) > 0;
}

bool lineage_holds(const ks_value *meta, const ks_value *other)
{
    const ks_value *run = ks_object_get(other, "run");
    uint64_t count = lineage_count(ks_object_get(other, "runs"), run);
    return id_of(meta) && id_of(other) &&
           (holds_id(meta, id_of(other)) ||
            (count > 0 && lineage_count(ks_object_get(meta, "runs"), run) >= count));
}

/* The newest write that both name by its id; NULL if there is none. */
static const ks_value *last_shared_id(const ks_value *a, const ks_value *b)
{
    const ks_value *id = id_of(a), *ancestors = ks_object_get(a, "ancestors");
    for (size_t i = 0; id && !holds_id(b, id); i++)
        id = ks_value_at(ancestors, i);
    return id;
}

/* Whether `base` has all that the runs of `a` and `b` have in common. */
static bool holds_shared_runs(const ks_value *base, const ks_value *a, const ks_value *b)
{
    const ks_value *runs = ks_object_get(a, "runs");
    for (size_t i = 0; i < ks_value_count(runs); i++) {
        const ks_value *run = ks_object_key(runs, i);
        uint64_t held = lineage_count(ks_object_get(base, "runs"), run);
        if (held == 0 && holds_id(base, run))
            held = 1;
        if (held < lineage_count(runs, run) && held < lineage_count(ks_object_get(b, "runs"), run))
            return false;
    }
    return true;
}

bool lineage_is_shared(const ks_value *a, const ks_value *b)
{
    return !holds_shared_runs(NULL, a, b) || last_shared_id(a, b) || last_shared_id(b, a);
}

static bool holds_last_shared_id(const ks_value *base, const ks_value *a, const ks_value *b)
{
    const ks_value *id = last_shared_id(a, b);
    return !id || holds_id(base, id);
}

bool lineage_forks_at(const ks_value *base, const ks_value *a, const ks_value *b)
{
    return lineage_holds(a, base) && lineage_holds(b, base) && holds_shared_runs(base, a, b) &&
           holds_last_shared_id(base, a, b) && holds_last_shared_id(base, b, a);
}

static ks_status add_run(ks_value **runs, const ks_value *run, uint64_t count)
{
    return text_of(run) && count > lineage_count(*runs, run)
               ? ks_object_put_span(runs, ks_value_span(run), ks_value_new_u64(count))
               : KS_OK;
}

/* Add the run of `meta` that has `newer` others after it, if it has so many. */
static ks_status add_aged(ks_value **runs, const ks_value *meta, size_t newer)
{
    const ks_value *own = id_of(meta) ? ks_object_get(meta, "runs") : NULL;
    size_t count = ks_value_count(own);
    const ks_value *run = newer < count ? ks_object_key(own, count - 1 - newer) : NULL;
    return add_run(runs, run, lineage_count(own, run));
}

/* The two lists are dealt together, so that the runs which are let go first are the oldest of both.
 */
ks_status lineage_join(const ks_value *a, const ks_value *b, ks_value **runs)
{
    const ks_value *own = ks_object_get(a, "runs"), *other = ks_object_get(b, "runs");
    bool is_alone = id_of(a) && !id_of(b) && ks_value_kind(own) == KS_KIND_OBJECT;
    *runs = is_alone ? ks_value_retain(own) : ks_value_new_object();
    if (!*runs)
        return KS_NO_MEMORY;
    for (size_t newer = is_alone ? 0 : ks_value_count(own) + ks_value_count(other); newer-- > 0;) {
        TRY(add_aged(runs, a, newer));
        TRY(add_aged(runs, b, newer));
    }
    TRY(add_run(runs, ks_object_get(b, "run") ? NULL : id_of(b), 1));
    return add_run(runs, ks_object_get(a, "run") ? NULL : id_of(a), 1);
}

ks_lineage ks_lineage_compare(const ks_value *meta, const ks_value *other_meta)
{
    if (!id_of(meta) || !id_of(other_meta))
        return KS_LINEAGE_UNKNOWN;
    if (ks_value_equal(id_of(meta), id_of(other_meta), KS_EQUAL_DEFAULT))
        return KS_LINEAGE_SAME;

    /* Copies that each claim to be the later one cannot be ordered, so neither may be dropped. */
    bool ahead = lineage_holds(meta, other_meta);
    if (ahead == lineage_holds(other_meta, meta))
        return KS_LINEAGE_DIVERGED;
    return ahead ? KS_LINEAGE_AHEAD : KS_LINEAGE_BEHIND;
}

const char *ks_lineage_name(ks_lineage lineage)
{
    static const char *const names[] = {
        [KS_LINEAGE_UNKNOWN] = "unknown",   [KS_LINEAGE_SAME] = "same",
        [KS_LINEAGE_AHEAD] = "ahead",       [KS_LINEAGE_BEHIND] = "behind",
        [KS_LINEAGE_DIVERGED] = "diverged",
    };
    return names[lineage < sizeof names / sizeof *names ? lineage : KS_LINEAGE_UNKNOWN];
}
