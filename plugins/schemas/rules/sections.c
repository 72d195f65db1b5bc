#include "ids.h"
#include "ruleset.h"

static void read_section_rules(struct reader *reader, const struct source *all,
                               struct ruleset *outer)
{
    struct sections *sections = &outer->sections;
    size_t count = ks_value_count(all->value);
    ks_value *names = ks_value_new_object();
    sections->rules = rules_allocate(reader, count, sizeof *sections->rules);
    for (size_t i = 0; names && i < count && reader->status == KS_OK; i++) {
        struct source one = rules_nth(all, i);
        reader->status = ks_object_put_span(&names, one.trail.key, ks_value_new_u64(i));
        rules_read(reader, &one, outer, &sections->rules[i]);
    }
    sections->names = rules_keep(reader, names);
}

void rules_read_sections(struct reader *reader, const struct source *source, struct ruleset *rules)
{
    if (!rules_read_keys(reader, source, (const char *const[]){"at", "enabled", "rules", NULL}))
        return;
    struct source at = rules_needed(reader, source, "at");
    struct source enabled = rules_member(source, "enabled"), all = rules_member(source, "rules");
    rules->sections.at = rules_read_pointer(reader, &at);
    if (rules_given(reader, &enabled, KS_KIND_TEXT, "the name of a list that the game provides"))
        rules->sections.enabled = ks_value_span(enabled.value).data;
    rules_given(reader, &all, KS_KIND_OBJECT, "an object");
    read_section_rules(reader, &all, rules);
}

/* An object whose keys are the known sections; NULL if the game has not said which are on. */
static const ks_value *known_sections(struct reader *reader, const struct sections *sections,
                                      ks_call *call)
{
    return sections->enabled ? rules_provided_ids(reader, call, sections->enabled)
                             : sections->names;
}

/* The rules of a known section: those provided with its name, or else the manifest's, or NULL. */
static const struct ruleset *rules_of(struct reader *reader, const struct ruleset *outer,
                                      const ks_value *known, size_t index)
{
    const struct sections *sections = &outer->sections;
    struct source list = {known, {MEMBER(NULL, "provided"), ks_span_of(sections->enabled)}};
    struct source entry = rules_nth(&list, index);
    if (ks_value_kind(entry.value) == KS_KIND_OBJECT) {
        struct ruleset *provided = rules_allocate(reader, 1, sizeof *provided);
        if (provided)
            rules_read(reader, &entry, outer, provided);
        return reader->status == KS_OK ? provided : NULL;
    }
    uint64_t declared;
    bool found = ks_value_to_u64(ks_object_get_span(sections->names, entry.trail.key), &declared);
    return found ? &sections->rules[declared] : NULL;
}

const struct ruleset *rules_of_section(struct reader *reader, const struct ruleset *outer,
                                       ks_call *call, ks_span name, bool *is_known)
{
    const ks_value *known = known_sections(reader, &outer->sections, call);
    size_t index = 0;
    while (index < ks_value_count(known) &&
           ks_span_compare(ks_value_span(ks_object_key(known, index)), name) != 0)
        index++;
    *is_known = index < ks_value_count(known);
    return *is_known ? rules_of(reader, outer, known, index) : NULL;
}

/* `*section` is NULL where the save has none, and stays so unless the shape has a default. */
static ks_status apply_section(const struct run *run, const struct ruleset *rules,
                               ks_value **section)
{
    if (*section)
        return rules_apply(run, rules, section);
    if (run->task == TASK_LIST_STALE || !rules->shape || !rules->shape->fresh)
        return KS_OK;

    struct run start = *run;
    start.task = TASK_START;
    *section = ks_value_retain(rules->shape->fresh);
    ks_status status = rules_apply(&start, rules, section);
    if (status == KS_OK)
        status = rules_apply(run, rules, section);
    return status == KS_OK ? rules_record(run, "add", run->base, "", NULL, *section) : status;
}

/* Do the task on the section at the run's base, in a container that may not exist yet. */
static ks_status apply_in(const struct run *run, const struct ruleset *rules, ks_value **container)
{
    const ks_value *before = ks_object_get_span(*container, run->base->key);
    ks_value *section = ks_value_retain(before);
    ks_status status = apply_section(run, rules, &section);
    if (status == KS_OK && section != before) {
        if (!*container)
            *container = ks_value_new_object();
        status = *container
                     ? ks_object_put_span(container, run->base->key, ks_value_retain(section))
                     : KS_NO_MEMORY;
    }
    ks_value_release(section);
    return status;
}

/* Without this warning, a game that forgot to provide its list would use unmigrated sections. */
static ks_status warn_of_skipped(const struct run *run, const struct sections *sections,
                                 const ks_trail *trail, const ks_value *container)
{
    for (size_t i = 0; run->task == TASK_LOAD && i < ks_value_count(sections->names); i++)
        if (ks_object_get_span(container, ks_value_span(ks_object_key(sections->names, i))))
            return ks_call_warn_at(
                run->call, trail,
                "no section was migrated or checked: the list \"%s\" was not provided",
                sections->enabled);
    return KS_OK;
}

static ks_status apply_known(const struct run *run, const struct ruleset *outer,
                             const ks_trail *trail, ks_value **container)
{
    struct arena arena = {0};
    struct reader reader = {&arena, run->err};
    const ks_value *known = known_sections(&reader, &outer->sections, run->call);
    if (!known && reader.status == KS_OK)
        reader.status = warn_of_skipped(run, &outer->sections, trail, *container);
    for (size_t i = 0; i < ks_value_count(known) && reader.status == KS_OK; i++) {
        const struct ruleset *rules = rules_of(&reader, outer, known, i);
        ks_trail here = ks_trail_child(trail, known, i);
        struct run inner = *run;
        inner.base = &here;
        if (rules)
            reader.status = apply_in(&inner, rules, container);
    }
    rules_arena_free(&arena);
    return reader.status;
}

/* Extend `trail` by the tokens of `at` from `depth` on, and then apply each section's rules. */
static ks_status apply_below(const struct run *run, const struct ruleset *rules, size_t depth,
                             const ks_trail *trail, ks_value **value)
{
    const struct pattern *at = &rules->sections.at;
    if (depth < at->count)
        return apply_below(run, rules, depth + 1, &(ks_trail){trail, at->tokens[depth].key}, value);

    const ks_value *before = ks_value_get(*value, at->text);
    if (rules_is_empty_array(before))
        before = NULL;
    if (before && ks_value_kind(before) != KS_KIND_OBJECT)
        return ks_error_at(run->err, KS_INVALID, NULL, trail,
                           "must be an object of sections, not %s", rules_kind_phrase(before));
    ks_value *container = ks_value_retain(before);
    ks_status status = apply_known(run, rules, trail, &container);
    if (status == KS_OK && container != before)
        status = rules_set(run, run->base, value, at->text, container);
    ks_value_release(container);
    return status;
}

ks_status rules_apply_sections(const struct run *run, const struct ruleset *rules, ks_value **value)
{
    return rules->sections.at.text ? apply_below(run, rules, 0, run->base, value) : KS_OK;
}

static const ks_value *container_in(const struct ruleset *rules, const ks_value *value)
{
    const char *at = rules->sections.at.text;
    const ks_value *container = at ? ks_value_get(value, at) : NULL;
    return ks_value_kind(container) == KS_KIND_OBJECT ? container : NULL;
}

ks_status rules_unknown_sections(const struct ruleset *rules, ks_call *call, const ks_value *value,
                                 ks_value **names, ks_error **err)
{
    struct arena arena = {0};
    struct reader reader = {&arena, err};
    const ks_value *known = known_sections(&reader, &rules->sections, call);
    const ks_value *container = container_in(rules, value);
    *names = ks_value_new_array();
    ks_status status = *names ? reader.status : KS_NO_MEMORY;
    for (size_t i = 0; i < ks_value_count(container) && status == KS_OK; i++) {
        const ks_value *name = ks_object_key(container, i);
        if (!ks_object_get_span(known, ks_value_span(name)))
            status = ks_array_append(names, ks_value_retain(name));
    }
    rules_arena_free(&arena);
    return status;
}

static ks_status report_dropped(const struct run *run, const struct sections *sections,
                                ks_span name, const ks_value *section)
{
    ks_buffer pointer = {0};
    ks_buffer_format(&pointer, "%s", sections->at.text);
    ks_pointer_append(&pointer, name);
    const char *at = ks_buffer_text(&pointer);
    ks_status status = at ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK && run->task == TASK_SAVE)
        status = ks_call_change(run->call, "drop", at, section, NULL);
    if (status == KS_OK)
        status = ks_call_warn_at(run->call, NULL, "%s: the unknown section \"%s\" was dropped", at,
                                 name.data);
    ks_buffer_free(&pointer);
    return status;
}

/* The position of the first member of `before`, from `index` on, that `after` lacks. */
static size_t next_dropped(const ks_value *before, const ks_value *after, size_t index)
{
    while (index < ks_value_count(before) &&
           ks_object_get_span(after, ks_value_span(ks_object_key(before, index))))
        index++;
    return index;
}

ks_status rules_report_losses(const struct run *run, const struct ruleset *rules,
                              const ks_value *stored, const ks_value *next)
{
    const ks_value *before = container_in(rules, stored), *after = container_in(rules, next);
    size_t count = ks_value_count(before);
    size_t i = before == after ? count : next_dropped(before, after, 0);
    if (i == count)
        return KS_OK;

    struct arena arena = {0};
    struct reader reader = {&arena, run->err};
    const ks_value *known = known_sections(&reader, &rules->sections, run->call);
    ks_status status = reader.status;
    for (; i < count && status == KS_OK; i = next_dropped(before, after, i + 1)) {
        ks_span name = ks_value_span(ks_object_key(before, i));
        if (!ks_object_get_span(known, name))
            status = report_dropped(run, &rules->sections, name, ks_value_at(before, i));
    }
    rules_arena_free(&arena);
    return status;
}

struct purge {
    const ks_value *known;
    const ks_value *chosen; /* NULL for every unknown section. */
};

static ks_status purge_section(const struct visitor *visitor, const ks_trail *trail,
                               const ks_value *value, struct edit *edit)
{
    const struct run *run = visitor->context;
    const struct purge *purge = visitor->job;
    bool known = ks_object_get_span(purge->known, trail->key);
    edit->remove = purge->chosen ? ks_object_get_span(purge->chosen, trail->key) != NULL : !known;
    if (edit->remove && known)
        return ks_error_at(run->err, KS_INVALID, NULL, trail,
                           "is a known section, and is not purged");
    return KS_OK;
}

static ks_status purge_container(const struct visitor *visitor, const ks_trail *trail,
                                 const ks_value *value, struct edit *edit)
{
    struct visitor sections = rules_visitor(visitor->context, purge_section, visitor->job);
    return walk_children(&sections, trail, value, edit);
}

static ks_status validate_purge(const struct ruleset *rules, const struct purge *purge,
                                const ks_value *container, ks_error **err)
{
    if (!rules->sections.at.text)
        return ks_error_format(err, KS_INVALID, NULL, "the rules have no \"sections\" to purge");
    if (!purge->known && !purge->chosen)
        return ks_error_format(
            err, KS_INVALID, NULL,
            "the list \"%s\" was not provided, so name the \"sections\" to purge",
            rules->sections.enabled);
    for (size_t i = 0; i < ks_value_count(purge->chosen); i++) {
        ks_span name = ks_value_span(ks_object_key(purge->chosen, i));
        if (!ks_object_get_span(container, name))
            return ks_error_format(err, KS_INVALID, NULL, "there is no section \"%s\"", name.data);
    }
    return KS_OK;
}

ks_status rules_purge_sections(const struct ruleset *rules, ks_call *call, const ks_value *names,
                               ks_value **value, ks_error **err)
{
    struct arena arena = {0};
    struct reader reader = {&arena, err};
    struct purge purge = {known_sections(&reader, &rules->sections, call)};
    purge.chosen = rules_read_ids(&reader, &(struct source){names, *MEMBER(NULL, "sections")});
    const ks_value *container = container_in(rules, *value);

    ks_status status =
        reader.status ? reader.status : validate_purge(rules, &purge, container, err);
    if (status == KS_OK && container) {
        const struct pattern *at = &rules->sections.at;
        struct run run = {TASK_SAVE, call, err};
        status = rules_walk(&run, at, at->count, purge_container, &purge, value);
    }
    rules_arena_free(&arena);
    return status;
}
