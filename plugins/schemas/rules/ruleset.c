#include "ruleset.h"

void rules_read(struct reader *reader, const struct source *source, const struct ruleset *outer,
                struct ruleset *rules)
{
    /* The core has checked the keys of the whole save's rules, which are the plugin's options. */
    static const char *const section_keys[] = {
        "shape",      "version", "version_at", "unversioned", "oldest", "migrations",
        "references", "content", "provided",   "merge",       NULL};
    if (outer && !rules_read_keys(reader, source, section_keys))
        return;

    struct source shape = rules_member(source, "shape");
    struct source sections = rules_member(source, "sections");
    struct source merge = rules_member(source, "merge");
    rules->is_section = outer;
    rules->shape = rules_read_shape(reader, &shape);
    rules_read_versions(reader, source, &rules->versions);
    rules_read_references(reader, source, outer ? &outer->references.content : NULL,
                          &rules->references);
    rules_read_merge(reader, &merge, &rules->merge);
    rules_read_sections(reader, &sections, rules);
}

/* Follow the references, and give a pruned member its default. */
static ks_status prune(const struct run *run, const struct ruleset *rules, ks_value **value)
{
    ks_value *before = ks_value_retain(*value);
    ks_status status = rules_follow_references(run, &rules->references, value);
    if (status == KS_OK && *value != before)
        status = rules_fill(run, rules->shape, value);
    ks_value_release(before);
    return status;
}

/*
 * Only a load prunes, because only then are the old bytes pinned. A write prunes a copy, to see
 * that the next load will accept the result.
 */
static ks_status validate_pruned(const struct run *run, const struct ruleset *rules,
                                 const ks_value *value)
{
    ks_value *pruned = ks_value_retain(value);
    ks_status status = prune(run, rules, &pruned);
    if (status == KS_OK && pruned != value)
        status = rules_validate(run, rules->shape, run->base, pruned);
    ks_value_release(pruned);
    return status;
}

static ks_status migrate_and_fill(const struct run *run, const struct ruleset *rules,
                                  ks_value **value)
{
    ks_status status = rules_make_current(run, rules, value);
    return status == KS_OK ? rules_fill(run, rules->shape, value) : status;
}

ks_status rules_apply(const struct run *outer, const struct ruleset *rules, ks_value **value)
{
    struct run run = *outer;
    run.version_at = rules_version_pointer(rules, run.call);
    run.sections_at = rules->sections.at.text ? &rules->sections.at : NULL;

    ks_status status = run.task == TASK_LIST_STALE ? KS_OK : migrate_and_fill(&run, rules, value);
    if (status == KS_OK)
        status = rules_apply_sections(&run, rules, value);
    if (status != KS_OK || run.task == TASK_START || run.only_migrates)
        return status;
    if (run.task == TASK_LIST_STALE)
        return rules_follow_references(&run, &rules->references, value);

    if (run.task == TASK_LOAD)
        status = prune(&run, rules, value);
    if (status == KS_OK)
        status = rules_validate(&run, rules->shape, run.base, *value);
    if (status == KS_OK && run.task == TASK_SAVE)
        status = validate_pruned(&run, rules, *value);
    return status;
}
