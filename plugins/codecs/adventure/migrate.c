#include "migrate.h"

#include "grammar.h"

/* One field of the step being applied. */
struct rule {
    struct adventure_catalogue *catalogue;
    const ks_value *ids;
};

/* NULL if `id` stays as it is. */
static const ks_value *new_name(const ks_value *renames, ks_span id)
{
    const ks_value *name = ks_object_get_span(renames, id);
    return name && ks_span_compare(ks_value_span(name), id) != 0 ? name : NULL;
}

static ks_status rename_key(struct adventure_entry *entry, const void *user)
{
    const struct rule *rule = user;
    const ks_value *name = new_name(rule->ids, entry->place.key);
    return name ? adventure_entry_rename(entry, ks_value_retain(name)) : KS_OK;
}

static ks_status rename_value(struct adventure_entry *entry, const void *user)
{
    const struct rule *rule = user;
    const ks_value *name = new_name(rule->ids, ks_value_span(entry->value));
    return name ? adventure_entry_change(entry, "rename", name) : KS_OK;
}

static ks_status rename_room_part(struct adventure_entry *entry, const void *user)
{
    const struct rule *rule = user;
    ks_buffer key = {0};
    if (!adventure_rename_room_key(entry->place.key, rule->ids, &key))
        return KS_OK;
    return adventure_entry_rename(entry, adventure_take_text(&key));
}

static ks_status rename_script_step(struct adventure_entry *step, const void *user)
{
    struct rule rule = *(const struct rule *)user;
    rule.ids = ks_object_get_span(rule.ids, step->place.parent->key);
    return rename_value(step, &rule);
}

static ks_status drop(struct adventure_entry *entry, const void *user)
{
    const struct rule *rule = user;
    if (!adventure_lists(rule->catalogue, rule->ids, adventure_entry_id(entry)))
        return KS_OK;
    return adventure_entry_change(entry, "drop", NULL);
}

/* The order is part of the format: it decides whether a field sees old names or new ones. */
static const struct effect {
    const char *field;
    const char *path;
    adventure_visit_fn *apply;
} effects[] = {
    {"renameFlag", "flags *", rename_key},
    {"dropFlag", "flags *", drop},
    {"dropItem", "inventory *", drop},
    {"dropItem", "used *", drop},
    {"dropItem", "players * inventory *", drop},
    {"dropItem", "players * used *", drop},
    {"renameItem", "inventory *", rename_value},
    {"renameItem", "used *", rename_value},
    {"renameItem", "players * inventory *", rename_value},
    {"renameItem", "players * used *", rename_value},
    {"renameRoom", "room", rename_value},
    {"renameRoom", "hero *", rename_key},
    {"renameRoom", "visited *", rename_key},
    {"renameRoom", "props *", rename_room_part},
    {"renameRoom", "actors *", rename_room_part},
    {"renameRoom", "where *", rename_value},
    {"renameRoom", "players * room", rename_value},
    {"renameRoom", "players * hero *", rename_key},
    {"renameProp", "props *", rename_key},
    {"renameActor", "actors *", rename_key},
    {"renamePlace", "unlocked *", rename_value},
    {"renameCounter", "counters *", rename_key},
    {"dropCounter", "counters *", drop},
    {"renameSeen", "seen *", rename_key},
    {"dropSeen", "seen *", drop},
    {"renameScript", "scripts *", rename_key},
    {"dropScript", "scripts *", drop},
    {"renameScriptStep", "scripts * step", rename_script_step},
    {"renameCharacter", "where *", rename_key},
    {"renamePlayer", "active", rename_value},
    {"renamePlayer", "players *", rename_key},
};

static ks_status raise_version(struct adventure_entry *version, const void *unused)
{
    ks_value *next = ks_value_new_i64(adventure_count(version->value) + 1);
    ks_status status = next ? adventure_entry_change(version, "migrate", next) : KS_NO_MEMORY;
    ks_value_release(next);
    return status;
}

static ks_status apply(struct adventure_catalogue *catalogue, const ks_value *step,
                       struct adventure_entry *state)
{
    /* First, so that in the list of changes each step is headed by its versions. */
    ks_status status = adventure_edit(state, "v", raise_version, NULL);
    for (size_t i = 0; i < sizeof effects / sizeof *effects && status == KS_OK; i++) {
        struct rule rule = {catalogue, ks_object_get(step, effects[i].field)};
        if (ks_value_count(rule.ids) > 0)
            status = adventure_edit(state, effects[i].path, effects[i].apply, &rule);
    }
    return status;
}

/* Find the first step listed for each of the `length` versions from `first`, if all have one. */
static bool find_chain(const ks_value *steps, int64_t first, int64_t length,
                       const ks_value *chain[ADVENTURE_MAX_STEPS])
{
    if (length < 0 || length > ADVENTURE_MAX_STEPS)
        return false;
    int64_t found = 0;
    for (size_t i = 0; i < ks_value_count(steps) && found < length; i++) {
        const ks_value *step = ks_value_at(steps, i);
        int64_t link = adventure_count(ks_object_get(step, "from")) - first;
        if (link >= 0 && link < length && !chain[link]) {
            chain[link] = step;
            found++;
        }
    }
    return found == length;
}

ks_status adventure_migrate(struct adventure_catalogue *catalogue, struct adventure_entry *state,
                            ks_error **err)
{
    const ks_value *saved = ks_object_get(state->value, "v");
    int64_t length = adventure_count(catalogue->version) - adventure_count(saved);
    const ks_value *chain[ADVENTURE_MAX_STEPS] = {0};
    if (!find_chain(catalogue->migrations, adventure_count(saved), length, chain)) {
        ks_buffer text = {0};
        adventure_say(&text, "save version % cannot be migrated to %", saved, catalogue->version);
        return adventure_fail(err, length < 0 ? KS_TOO_NEW : KS_INVALID, "no_migration", &text);
    }

    ks_status status = KS_OK;
    for (int64_t i = 0; i < length && status == KS_OK; i++)
        status = apply(catalogue, chain[i], state);
    return status;
}
