/*
 * Every value that is written bears its version. It goes in meta if the wiring stores that. It also
 * goes in the value, at `version_at` or else at "/$version", unless the codec itself stores it. A
 * filter's header is not enough: an export or a copy leaves it behind, and a seal does not cover
 * it.
 */
#include "ruleset.h"

#include <inttypes.h>

static const struct token default_tokens[] = {
    {{"$version", sizeof "$version" - 1}, NOT_AN_INDEX, false, "/$version"},
    {.rest = ""},
};
static const struct pattern default_at = {"/$version", default_tokens, 1};

void rules_read_versions(struct reader *reader, const struct source *rules,
                         struct versions *versions)
{
    struct source version = rules_member(rules, "version"), at = rules_member(rules, "version_at");
    struct source unversioned = rules_member(rules, "unversioned");
    struct source oldest = rules_member(rules, "oldest"), steps = rules_member(rules, "migrations");
    if (at.value || unversioned.value || oldest.value || steps.value)
        rules_needed(reader, rules, "version");
    uint64_t current = rules_read_whole(reader, &version, 1, UINT32_MAX, 0);

    versions->current = current;
    versions->stamp = rules_keep(reader, ks_value_new_i64((int64_t)current));
    versions->at = rules_read_pointer(reader, &at);
    versions->adopts = unversioned.value;
    versions->unversioned = rules_read_whole(reader, &unversioned, 0, current, current);
    versions->oldest =
        rules_read_whole(reader, &oldest, 0, versions->unversioned, versions->unversioned > 0);
    versions->chain = rules_read_chain(reader, &steps, current);
}

static ks_plugin_kind header_holder(const struct ruleset *rules, const ks_call *call)
{
    return rules->is_section ? 0 : ks_call_stores_meta(call, "version");
}

const struct pattern *rules_version_pointer(const struct ruleset *rules, const ks_call *call)
{
    if (rules->versions.at.text)
        return &rules->versions.at;
    return rules->versions.current && header_holder(rules, call) != KS_PLUGIN_CODEC ? &default_at
                                                                                    : NULL;
}

static const ks_value *version_inside(const struct versions *versions, const ks_value *value)
{
    const ks_value *found = versions->at.text ? ks_value_get(value, versions->at.text) : NULL;
    return found ? found : ks_value_get(value, default_at.text);
}

static ks_status unset_if_there(ks_value **value, const struct pattern *at)
{
    return at->text && ks_value_get(*value, at->text) ? ks_value_unset(value, at->text, NULL)
                                                      : KS_OK;
}

/* A `remove` or a function can drop the sections of a mod that the migration's author never saw. */
static ks_status run_change(const struct run *run, const struct ruleset *rules,
                            struct change *change, ks_value **value)
{
    if (change->verb != VERB_REMOVE && change->verb != VERB_CALL)
        return rules_run_change(run, change, value);
    ks_value *before = ks_value_retain(*value);
    ks_status status = rules_run_change(run, change, value);
    if (status == KS_OK)
        status = rules_report_losses(run, rules, before, *value);
    ks_value_release(before);
    return status;
}

static ks_status run_step(const struct run *run, const struct ruleset *rules,
                          const struct step *step, ks_value **value)
{
    ks_value *from = ks_value_new_i64((int64_t)step->to - 1);
    ks_value *to = ks_value_new_i64((int64_t)step->to);
    ks_status status =
        from && to ? rules_record(run, "migrate", run->base, "", from, to) : KS_NO_MEMORY;
    ks_value_release(from);
    ks_value_release(to);

    for (size_t i = 0; i < step->count && status == KS_OK; i++)
        status = run_change(run, rules, &step->changes[i], value);
    if (status == KS_TOO_LARGE)
        status = ks_error_set(run->err, status, NULL, "the value is nested too deep");
    return ks_error_prefix(run->err, status, "migrating to version %" PRIu64, step->to);
}

static ks_status migrate(const struct run *run, const struct ruleset *rules, uint64_t version,
                         ks_value **value)
{
    const struct versions *versions = &rules->versions;
    if (version < versions->oldest)
        return ks_error_at(run->err, KS_INVALID, NULL, run->base,
                           "version %" PRIu64 " is too old: the oldest that loads is %" PRIu64,
                           version, versions->oldest);

    /* Take the version out, so that no step can move or change it. */
    ks_status status = unset_if_there(value, &versions->at);
    if (status == KS_OK)
        status = unset_if_there(value, &default_at);
    for (size_t i = 0; i < versions->chain.count && status == KS_OK; i++) {
        if (versions->chain.steps[i].to == version + 1) {
            status = run_step(run, rules, &versions->chain.steps[i], value);
            version++;
        }
    }
    if (status != KS_OK || version == versions->current)
        return status;
    return ks_error_at(run->err, KS_INVALID, NULL, run->base,
                       "there is no migration from version %" PRIu64 " to %" PRIu64, version,
                       version + 1);
}

/* In a salvage, to guess at a version that was cut off could repeat a migration, or skip one. */
static ks_status refuse_lost_version(const struct run *run, const struct versions *versions,
                                     bool *is_lost)
{
    const ks_value *incomplete = ks_object_get(*ks_call_meta(run->call), "incomplete");
    ks_buffer base = {0};
    ks_status status = incomplete ? ks_pointer_append_trail(&base, run->base) : KS_OK;
    for (size_t i = 0; i < ks_value_count(incomplete); i++)
        *is_lost |=
            ks_span_compare(ks_value_span(ks_value_at(incomplete, i)), ks_buffer_span(&base)) == 0;
    ks_buffer_free(&base);
    if (status != KS_OK || !*is_lost || versions->oldest == versions->current)
        return status;
    return ks_error_at(run->err, KS_INVALID, NULL, run->base,
                       "the version is among what was lost; supply it at %s",
                       versions->at.text ? versions->at.text : default_at.text);
}

/*
 * Whether a save with no version is from a release that had none, which makes it version 1. Without
 * a header it could be a later save that has lost its "$version", and be migrated a second time.
 */
static bool predates_versions(const struct versions *versions, ks_plugin_kind holder)
{
    bool has_version_0 =
        versions->oldest == 0 || (versions->chain.count > 0 && versions->chain.steps[0].to == 1);
    return !versions->at.text && !has_version_0 &&
           (versions->current == 1 || holder == KS_PLUGIN_FILTER);
}

static ks_status load_version(const struct run *run, const struct ruleset *rules, ks_value **value)
{
    const struct versions *versions = &rules->versions;
    ks_plugin_kind holder = header_holder(rules, run->call);
    const ks_value *found = version_inside(versions, *value);
    const ks_value *in_header = holder ? ks_object_get(*ks_call_meta(run->call), "version") : NULL;
    bool is_later = ks_value_get_u64(in_header, "", 0) > versions->current;
    if (in_header && (!found || holder == KS_PLUGIN_CODEC || is_later))
        found = in_header;

    uint64_t version = versions->unversioned;
    bool is_lost = false;
    ks_status status = found ? KS_OK : refuse_lost_version(run, versions, &is_lost);
    if (status != KS_OK)
        return status;
    if (!found && !versions->adopts && !is_lost) {
        if (!predates_versions(versions, holder))
            return ks_error_at(
                run->err, KS_INVALID, NULL, run->base,
                "there is no version, and no \"unversioned\" to say which it counts as");
        version = 1;
    }
    if (found && !ks_value_to_u64(found, &version))
        return ks_error_at(run->err, KS_INVALID, NULL, run->base,
                           "the version must be a whole number, and not negative");
    if (version > versions->current)
        return ks_error_at(run->err, KS_TOO_NEW, NULL, run->base,
                           "version %" PRIu64 " is newer than this game's, which is %" PRIu64,
                           version, versions->current);
    if (version < versions->current)
        return migrate(run, rules, version, value);
    return found ? KS_OK : rules_record(run, "migrate", run->base, "", NULL, versions->stamp);
}

static bool is_current(const struct versions *versions, const ks_value *found)
{
    return ks_value_equal(found, versions->stamp, KS_EQUAL_NUMBERS);
}

static ks_status stamp(const struct run *run, const struct ruleset *rules, ks_value **value)
{
    const struct versions *versions = &rules->versions;
    const struct pattern *at = run->version_at;
    bool has_header = header_holder(rules, run->call);
    /* An array, or a game's own bytes, cannot hold "$version", but a frame may hold it for them. */
    bool may_go_without = has_header || (run->task == TASK_LOAD && !rules->is_section);
    if (at == &default_at && may_go_without && ks_value_kind(*value) != KS_KIND_OBJECT)
        at = NULL;
    ks_status status = KS_OK;
    if (!at || rules_shared_tokens(at, &default_at) == 0)
        status = unset_if_there(value, &default_at);
    if (status == KS_OK && at && !is_current(versions, ks_value_get(*value, at->text)))
        status = rules_set(run, run->base, value, at->text, versions->stamp);
    if (status != KS_OK || run->task != TASK_SAVE || !has_header)
        return status;

    ks_value **meta = ks_call_meta(run->call);
    if (is_current(versions, ks_object_get(*meta, "version")))
        return KS_OK;
    return ks_object_put(meta, "version", ks_value_retain(versions->stamp));
}

/* Stamping a value of another version would skip its migrations; migrating might repeat them. */
static ks_status refuse_other_version(const struct run *run, const struct versions *versions,
                                      const ks_value *value)
{
    const ks_value *found = version_inside(versions, value);
    if (!found || is_current(versions, found))
        return KS_OK;
    return ks_error_at(run->err, KS_INVALID, NULL, run->base,
                       "only version %" PRIu64 " can be written, but %s says otherwise; another "
                       "version must be loaded or imported",
                       versions->current, versions->at.text ? versions->at.text : default_at.text);
}

/*
 * The version that rules with a "version" have given the save; 0 if none have. They write it both
 * in an object and in a filter's header, so a number in only one of the two is the game's own.
 */
static uint64_t stamped_version(const struct ruleset *rules, ks_call *call, const ks_value *value)
{
    ks_plugin_kind holder = header_holder(rules, call);
    bool is_declared = rules->shape && ks_value_get(rules->shape->listed, default_at.text);
    if (holder == KS_PLUGIN_CODEC || is_declared)
        return 0;
    uint64_t inside = ks_value_get_u64(value, default_at.text, 0);
    if (!holder)
        return inside;
    uint64_t in_header = ks_value_get_u64(*ks_call_meta(call), "/version", 0);
    return inside == in_header || ks_value_kind(value) != KS_KIND_OBJECT ? in_header : 0;
}

/*
 * Rules with no "version" are those of a first release. Were it to play on from a later release's
 * save, its next write would have no version, and the later release would migrate that again.
 */
static ks_status refuse_later_release(const struct run *run, const struct ruleset *rules,
                                      const ks_value *value)
{
    bool is_stored = run->task == TASK_SAVE && ks_call_purpose(run->call) == KS_PURPOSE_STORAGE;
    uint64_t version =
        run->task == TASK_LOAD || is_stored ? stamped_version(rules, run->call, value) : 0;
    if (version <= 1)
        return KS_OK;
    return ks_error_at(run->err, is_stored ? KS_INVALID : KS_TOO_NEW, NULL, run->base,
                       "version %" PRIu64 " is newer than this game's, whose rules have no "
                       "\"version\"",
                       version);
}

ks_status rules_make_current(const struct run *run, const struct ruleset *rules, ks_value **value)
{
    if (!rules->versions.current)
        return refuse_later_release(run, rules, *value);
    ks_status status = run->task == TASK_LOAD ? load_version(run, rules, value)
                                              : refuse_other_version(run, &rules->versions, *value);
    return status == KS_OK ? stamp(run, rules, value) : status;
}
