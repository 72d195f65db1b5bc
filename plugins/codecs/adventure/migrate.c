#include "migrate.h"

#include "grammar.h"

/* The context of this file's visitors: one field of the step being applied. */
struct rule {
    struct adventure_catalogue *catalogue;
    ks_call *call;
    const ks_value *ids;
};

/* NULL if `id` stays as it is. */
static const ks_value *new_name(const ks_value *renames, ks_span id)
{
    const ks_value *name = ks_object_get_span(renames, id);
    return name && ks_span_compare(ks_value_span(name), id) != 0 ? name : NULL;
}

/* Whether `renames` changes `key`. If so, `*renamed` is the new key, or NULL for want of memory. */
typedef bool rename_fn(const ks_value *renames, ks_span key, ks_value **renamed);

static bool rename_whole_key(const ks_value *renames, ks_span key, ks_value **renamed)
{
    *renamed = ks_value_retain(new_name(renames, key));
    return *renamed != NULL;
}

static bool rename_room_in_key(const ks_value *renames, ks_span key, ks_value **renamed)
{
    ks_buffer text = {0};
    bool changes = adventure_rename_room_key(key, renames, &text);
    *renamed = changes ? adventure_take_text(&text) : NULL;
    return changes;
}

static bool renames_any(const struct rule *rule, rename_fn *rename, const ks_value *map)
{
    for (size_t i = 0, count = ks_value_count(map); i < count; i++) {
        ks_value *key;
        if (rename(rule->ids, ks_value_span(ks_object_key(map, i)), &key)) {
            ks_value_release(key);
            return true;
        }
    }
    return false;
}

/* Where two keys become one, the later value replaces the earlier, whose loss is reported. */
static ks_status put_member(ks_call *call, const ks_trail *trail, const ks_value *member,
                            ks_value **map)
{
    const ks_value *lost = ks_object_get_span(*map, trail->key);
    ks_status status = lost ? adventure_report(call, "drop", trail, lost, NULL) : KS_OK;
    return status == KS_OK ? ks_object_put_span(map, trail->key, ks_value_retain(member)) : status;
}

static ks_status rename_members(const struct rule *rule, rename_fn *rename, const ks_trail *trail,
                                const ks_value *map, struct edit *edit)
{
    if (!renames_any(rule, rename, map))
        return KS_OK;
    edit->value = ks_value_new_object();
    ks_status status = edit->value ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0, count = ks_value_count(map); i < count && status == KS_OK; i++) {
        ks_trail here = ks_trail_child(trail, map, i);
        ks_value *key;
        if (rename(rule->ids, here.key, &key)) {
            status = key ? adventure_report(rule->call, "rename", &here, ks_object_key(map, i), key)
                         : KS_NO_MEMORY;
            here.key = ks_value_span(key);
        }
        if (status == KS_OK)
            status = put_member(rule->call, &here, ks_value_at(map, i), &edit->value);
        ks_value_release(key);
    }
    return status == KS_OK ? adventure_order_keys(&edit->value) : status;
}

static ks_status rename_keys(const struct visitor *visitor, const ks_trail *trail,
                             const ks_value *map, struct edit *edit)
{
    return rename_members(visitor->context, rename_whole_key, trail, map, edit);
}

static ks_status rename_room_keys(const struct visitor *visitor, const ks_trail *trail,
                                  const ks_value *map, struct edit *edit)
{
    return rename_members(visitor->context, rename_room_in_key, trail, map, edit);
}

static ks_status rename_value(const struct visitor *visitor, const ks_trail *trail,
                              const ks_value *id, struct edit *edit)
{
    const struct rule *rule = visitor->context;
    const ks_value *name = new_name(rule->ids, ks_value_span(id));
    return name ? adventure_change(rule->call, "rename", trail, id, name, edit) : KS_OK;
}

/* Each script has renames of its own. */
static ks_status rename_script_step(const struct visitor *visitor, const ks_trail *trail,
                                    const ks_value *id, struct edit *edit)
{
    const struct rule *rule = visitor->context;
    const ks_value *renames = ks_object_get_span(rule->ids, trail->parent->key);
    const ks_value *name = new_name(renames, ks_value_span(id));
    return name ? adventure_change(rule->call, "rename", trail, id, name, edit) : KS_OK;
}

static ks_status drop(const struct visitor *visitor, const ks_trail *trail, const ks_value *entry,
                      struct edit *edit)
{
    const struct rule *rule = visitor->context;
    if (!adventure_lists(rule->catalogue, rule->ids, adventure_entry_id(trail, entry)))
        return KS_OK;
    return adventure_change(rule->call, "drop", trail, entry, NULL, edit);
}

/* The order is part of the format: it decides whether a field sees old names or new ones. */
static const struct effect {
    const char *field;
    const char *pattern;
    visit_fn *apply;
} effects[] = {
    {"renameFlag", "/flags", rename_keys},
    {"dropFlag", "/flags/*", drop},
    {"dropItem", "/inventory/*", drop},
    {"dropItem", "/used/*", drop},
    {"dropItem", "/players/*/inventory/*", drop},
    {"dropItem", "/players/*/used/*", drop},
    {"renameItem", "/inventory/*", rename_value},
    {"renameItem", "/used/*", rename_value},
    {"renameItem", "/players/*/inventory/*", rename_value},
    {"renameItem", "/players/*/used/*", rename_value},
    {"renameRoom", "/room", rename_value},
    {"renameRoom", "/hero", rename_keys},
    {"renameRoom", "/visited", rename_keys},
    {"renameRoom", "/props", rename_room_keys},
    {"renameRoom", "/actors", rename_room_keys},
    {"renameRoom", "/where/*", rename_value},
    {"renameRoom", "/players/*/room", rename_value},
    {"renameRoom", "/players/*/hero", rename_keys},
    {"renameProp", "/props", rename_keys},
    {"renameActor", "/actors", rename_keys},
    {"renamePlace", "/unlocked/*", rename_value},
    {"renameCounter", "/counters", rename_keys},
    {"dropCounter", "/counters/*", drop},
    {"renameSeen", "/seen", rename_keys},
    {"dropSeen", "/seen/*", drop},
    {"renameScript", "/scripts", rename_keys},
    {"dropScript", "/scripts/*", drop},
    {"renameScriptStep", "/scripts/*/step", rename_script_step},
    {"renameCharacter", "/where", rename_keys},
    {"renamePlayer", "/active", rename_value},
    {"renamePlayer", "/players", rename_keys},
};

static ks_status raise_version(const struct visitor *visitor, const ks_trail *trail,
                               const ks_value *version, struct edit *edit)
{
    const struct rule *rule = visitor->context;
    edit->value = ks_value_new_i64(adventure_count(version) + 1);
    return edit->value ? adventure_report(rule->call, "migrate", trail, version, edit->value)
                       : KS_NO_MEMORY;
}

static ks_status apply(struct adventure_catalogue *catalogue, ks_call *call, const ks_value *step,
                       ks_value **state)
{
    struct rule rule = {catalogue, call};
    /* The version comes first, so that it heads the step's entries in the list of changes. */
    ks_status status = adventure_walk("/v", raise_version, &rule, NULL, state);
    for (size_t i = 0; i < sizeof effects / sizeof *effects && status == KS_OK; i++) {
        rule.ids = ks_object_get(step, effects[i].field);
        if (ks_value_count(rule.ids) > 0)
            status = adventure_walk(effects[i].pattern, effects[i].apply, &rule, NULL, state);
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

ks_status adventure_migrate(struct adventure_catalogue *catalogue, ks_call *call, ks_value **state,
                            ks_error **err)
{
    const ks_value *saved = ks_object_get(*state, "v");
    int64_t length = adventure_count(catalogue->version) - adventure_count(saved);
    const ks_value *chain[ADVENTURE_MAX_STEPS] = {0};
    if (!find_chain(catalogue->migrations, adventure_count(saved), length, chain)) {
        ks_buffer text = {0};
        adventure_say(&text, "save version % cannot be migrated to %", saved, catalogue->version);
        return adventure_fail(err, length < 0 ? KS_TOO_NEW : KS_INVALID, "no_migration", &text);
    }

    ks_status status = KS_OK;
    for (int64_t i = 0; i < length && status == KS_OK; i++)
        status = apply(catalogue, call, chain[i], state);
    return status;
}
