#include "prune.h"

#include "grammar.h"

struct sweep {
    const char *path;
    adventure_visit_fn *visit;
    adventure_exists_fn *exists; /* Of the entry's id, for remove_unknown(). */
};

struct pruning {
    struct adventure_catalogue *catalogue;
    ks_buffer *warning;
    adventure_exists_fn *exists;
};

static void say_label(ks_buffer *text, const struct adventure_place *place)
{
    if (place->parent) {
        say_label(text, place->parent);
        ks_buffer_append(text, ".", 1);
    }
    adventure_say_id(text, place->parent ? place->key : ks_span_of("state"));
}

static void note(const struct pruning *pruning, const struct adventure_place *label,
                 const char *suffix, ks_span id)
{
    ks_buffer *text = pruning->warning;
    ks_buffer_format(text, "%s", text->size ? ", " : "save adjusted after a content update: ");
    say_label(text, label);
    ks_buffer_format(text, "%s \"", suffix);
    adventure_say_id(text, id);
    ks_buffer_append(text, "\"", 1);
}

static ks_status keep_if(bool sound, const struct pruning *pruning, struct adventure_entry *entry)
{
    if (sound)
        return KS_OK;
    note(pruning, entry->place.parent, "", adventure_entry_id(entry));
    return adventure_entry_change(entry, "prune", NULL);
}

static ks_status run_sweeps(struct pruning pruning, const struct sweep *sweep,
                            struct adventure_entry *entry)
{
    ks_status status = KS_OK;
    for (; sweep->path && status == KS_OK; sweep++) {
        pruning.exists = sweep->exists;
        status = adventure_edit(entry, sweep->path, sweep->visit, &pruning);
    }
    return status;
}

static ks_status remove_unknown(struct adventure_entry *entry, const void *rule)
{
    const struct pruning *pruning = rule;
    return keep_if(pruning->exists(pruning->catalogue, adventure_entry_id(entry)), pruning, entry);
}

static const ks_value *room_if_known(struct adventure_catalogue *catalogue, const ks_value *room)
{
    return room && adventure_has_room(catalogue, ks_value_span(room)) ? room : NULL;
}

static ks_status prune_character(struct adventure_entry *entry, const void *rule)
{
    const struct pruning *pruning = rule;
    struct adventure_catalogue *catalogue = pruning->catalogue;
    const ks_value *character = ks_object_get_span(catalogue->characters, entry->place.key);
    if (!character)
        note(pruning, entry->place.parent, " character", entry->place.key);
    else if (!room_if_known(catalogue, entry->value))
        note(pruning, entry->place.parent, " room", ks_value_span(entry->value));
    else
        return KS_OK;
    const ks_value *home = room_if_known(catalogue, ks_object_get(character, "room"));
    return adventure_entry_change(entry, "prune", home);
}

static ks_status send_to_start(struct adventure_entry *room, const void *start)
{
    return adventure_entry_change(room, "prune", start);
}

static const struct sweep player_sweeps[] = {
    {"inventory *", remove_unknown, adventure_has_item},
    {"used *", remove_unknown, adventure_has_item},
    {"hero *", remove_unknown, adventure_has_room},
    {0},
};

static ks_status prune_player(struct adventure_entry *player, const void *rule)
{
    const struct pruning *pruning = rule;
    struct adventure_catalogue *catalogue = pruning->catalogue;
    if (!adventure_has_player(catalogue, player->place.key))
        return keep_if(false, pruning, player);

    ks_status status = KS_OK;
    const ks_value *room = ks_object_get(player->value, "room");
    if (!room_if_known(catalogue, room)) {
        note(pruning, &player->place, ".room", ks_value_span(room));
        const ks_value *start = adventure_start_of(catalogue, player->place.key);
        if (!room_if_known(catalogue, start))
            return adventure_entry_change(player, "prune", NULL);
        status = adventure_edit(player, "room", send_to_start, start);
    }
    return status == KS_OK ? run_sweeps(*pruning, player_sweeps, player) : status;
}

static ks_status prune_prop(struct adventure_entry *prop, const void *rule)
{
    const struct pruning *pruning = rule;
    const ks_value *states = adventure_prop_states(pruning->catalogue, prop->place.key);
    bool sound = adventure_lists(pruning->catalogue, states, ks_value_span(prop->value));
    return keep_if(sound, pruning, prop);
}

static bool has_actor_or_prop(struct adventure_catalogue *catalogue, ks_span key)
{
    return adventure_has_actor(catalogue, key) || adventure_has_prop(catalogue, key);
}

static bool can_resume(struct adventure_catalogue *catalogue, const ks_value *script,
                       const ks_value *progress)
{
    const ks_value *steps = ks_object_get(script, "steps");
    const ks_value *step = ks_object_get(progress, "step");
    if (step)
        return !steps || adventure_lists(catalogue, steps, ks_value_span(step));

    const ks_value *length = ks_object_get(script, "length");
    int64_t end = length ? adventure_count(length) : (int64_t)ks_value_count(steps);
    return adventure_count(ks_object_get(progress, "pc")) <= end;
}

static ks_status prune_script(struct adventure_entry *entry, const void *rule)
{
    const struct pruning *pruning = rule;
    const ks_value *script = ks_object_get_span(pruning->catalogue->scripts, entry->place.key);
    return keep_if(script && can_resume(pruning->catalogue, script, entry->value), pruning, entry);
}

/* In the order of the warning's notes. */
static const struct sweep state_sweeps[] = {
    {"inventory *", remove_unknown, adventure_has_item},
    {"used *", remove_unknown, adventure_has_item},
    {"unlocked *", remove_unknown, adventure_has_place},
    {"hero *", remove_unknown, adventure_has_room},
    {"visited *", remove_unknown, adventure_has_room},
    {"where *", prune_character, NULL},
    {"players *", prune_player, NULL},
    {"props *", prune_prop, NULL},
    {"actors *", remove_unknown, has_actor_or_prop},
    {"scripts *", prune_script, NULL},
    {0},
};

ks_status adventure_prune(struct adventure_catalogue *catalogue, struct adventure_entry *state)
{
    ks_buffer warning = {0};
    struct pruning pruning = {.catalogue = catalogue, .warning = &warning};
    ks_status status = run_sweeps(pruning, state_sweeps, state);
    if (status == KS_OK && (warning.size || warning.failed)) {
        const char *message = ks_buffer_text(&warning);
        status = message ? ks_call_warn(state->call, message) : KS_NO_MEMORY;
    }
    ks_buffer_free(&warning);
    return status;
}

ks_status adventure_check_playable(struct adventure_catalogue *catalogue, const ks_value *state,
                                   ks_error **err)
{
    ks_buffer text = {0};
    const ks_value *room = ks_object_get(state, "room");
    if (!room_if_known(catalogue, room)) {
        adventure_say(&text, "state.room: unknown current room \"%\"", room, NULL);
        return adventure_fail(err, KS_INVALID, "unknown_room", &text);
    }
    const ks_value *active = ks_object_get(state, "active");
    if (ks_value_span(active).size && !adventure_has_player(catalogue, ks_value_span(active))) {
        adventure_say(&text, "state.active: unknown active player \"%\"", active, NULL);
        return adventure_fail(err, KS_INVALID, "unknown_player", &text);
    }
    return KS_OK;
}
