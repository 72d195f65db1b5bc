#include "prune.h"

#include "common/trail.h"
#include "grammar.h"

/* One pass over the entries that a pattern matches. */
struct sweep {
    const char *pattern;
    visit_fn *visit;
    adventure_exists_fn *exists; /* Of the entry's id, for remove_unknown(). */
};

/* The context of this file's visitors. */
struct pruning {
    struct adventure_catalogue *catalogue;
    ks_call *call;
    ks_buffer *warning;
    adventure_exists_fn *exists;
};

/* The engine names an entry with dots, as in "state.players.ann". */
static void say_label(ks_buffer *text, const ks_trail *trail)
{
    if (trail) {
        say_label(text, trail->parent);
        ks_buffer_append(text, ".", 1);
    }
    adventure_say_id(text, trail ? trail->key : ks_span_of("state"));
}

/* Add one entry to the warning. */
static void note(const struct pruning *pruning, const ks_trail *label, const char *suffix,
                 ks_span id)
{
    ks_buffer *text = pruning->warning;
    ks_buffer_format(text, "%s", text->size ? ", " : "save adjusted after a content update: ");
    say_label(text, label);
    ks_buffer_format(text, "%s \"", suffix);
    adventure_say_id(text, id);
    ks_buffer_append(text, "\"", 1);
}

static ks_status remove_entry(const struct pruning *pruning, const ks_trail *trail,
                              const ks_value *entry, struct edit *edit)
{
    note(pruning, trail->parent, "", adventure_entry_id(trail, entry));
    return adventure_change(pruning->call, "prune", trail, entry, NULL, edit);
}

static ks_status run_sweeps(struct pruning pruning, const struct sweep *sweep,
                            const ks_trail *trail, ks_value **value)
{
    ks_status status = KS_OK;
    for (; sweep->pattern && status == KS_OK; sweep++) {
        pruning.exists = sweep->exists;
        status = adventure_walk(sweep->pattern, sweep->visit, &pruning, trail, value);
    }
    return status;
}

static ks_status remove_unknown(const struct visitor *visitor, const ks_trail *trail,
                                const ks_value *entry, struct edit *edit)
{
    const struct pruning *pruning = visitor->context;
    if (pruning->exists(pruning->catalogue, adventure_entry_id(trail, entry)))
        return KS_OK;
    return remove_entry(pruning, trail, entry, edit);
}

static const ks_value *room_if_known(struct adventure_catalogue *catalogue, const ks_value *room)
{
    return room && adventure_has_room(catalogue, ks_value_span(room)) ? room : NULL;
}

static ks_status prune_character(const struct visitor *visitor, const ks_trail *trail,
                                 const ks_value *room, struct edit *edit)
{
    const struct pruning *pruning = visitor->context;
    struct adventure_catalogue *catalogue = pruning->catalogue;
    const ks_value *character = ks_object_get_span(catalogue->characters, trail->key);
    if (!character)
        note(pruning, trail->parent, " character", trail->key);
    else if (!room_if_known(catalogue, room))
        note(pruning, trail->parent, " room", ks_value_span(room));
    else
        return KS_OK;
    const ks_value *home = room_if_known(catalogue, ks_object_get(character, "room"));
    return adventure_change(pruning->call, "prune", trail, room, home, edit);
}

static const struct sweep player_sweeps[] = {
    {"/inventory/*", remove_unknown, adventure_has_item},
    {"/used/*", remove_unknown, adventure_has_item},
    {"/hero/*", remove_unknown, adventure_has_room},
    {0},
};

static ks_status prune_player(const struct visitor *visitor, const ks_trail *trail,
                              const ks_value *player, struct edit *edit)
{
    const struct pruning *pruning = visitor->context;
    struct adventure_catalogue *catalogue = pruning->catalogue;
    if (!adventure_has_player(catalogue, trail->key))
        return remove_entry(pruning, trail, player, edit);

    ks_status status = KS_OK;
    const ks_value *room = ks_object_get(player, "room");
    if (!room_if_known(catalogue, room)) {
        note(pruning, trail, ".room", ks_value_span(room));
        const ks_value *start = adventure_start_of(catalogue, trail->key);
        if (!room_if_known(catalogue, start))
            return adventure_change(pruning->call, "prune", trail, player, NULL, edit);
        status = adventure_report(pruning->call, "prune", MEMBER(trail, "room"), room, start);
        if (status == KS_OK)
            status = ks_object_put(edit_copy(edit, player), "room", ks_value_retain(start));
    }
    if (status != KS_OK)
        return status;
    return run_sweeps(*pruning, player_sweeps, trail, edit_copy(edit, player));
}

static ks_status prune_prop(const struct visitor *visitor, const ks_trail *trail,
                            const ks_value *state, struct edit *edit)
{
    const struct pruning *pruning = visitor->context;
    const ks_value *states = adventure_prop_states(pruning->catalogue, trail->key);
    if (adventure_lists(pruning->catalogue, states, ks_value_span(state)))
        return KS_OK;
    return remove_entry(pruning, trail, state, edit);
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

static ks_status prune_script(const struct visitor *visitor, const ks_trail *trail,
                              const ks_value *progress, struct edit *edit)
{
    const struct pruning *pruning = visitor->context;
    const ks_value *script = ks_object_get_span(pruning->catalogue->scripts, trail->key);
    if (script && can_resume(pruning->catalogue, script, progress))
        return KS_OK;
    return remove_entry(pruning, trail, progress, edit);
}

/* In the order of the warning's notes. */
static const struct sweep state_sweeps[] = {
    {"/inventory/*", remove_unknown, adventure_has_item},
    {"/used/*", remove_unknown, adventure_has_item},
    {"/unlocked/*", remove_unknown, adventure_has_place},
    {"/hero/*", remove_unknown, adventure_has_room},
    {"/visited/*", remove_unknown, adventure_has_room},
    {"/where/*", prune_character, NULL},
    {"/players/*", prune_player, NULL},
    {"/props/*", prune_prop, NULL},
    {"/actors/*", remove_unknown, has_actor_or_prop},
    {"/scripts/*", prune_script, NULL},
    {0},
};

ks_status adventure_prune(struct adventure_catalogue *catalogue, ks_call *call, ks_value **state)
{
    ks_buffer warning = {0};
    struct pruning pruning = {catalogue, call, &warning};
    ks_status status = run_sweeps(pruning, state_sweeps, NULL, state);
    if (status == KS_OK && (warning.size || warning.failed)) {
        const char *message = ks_buffer_text(&warning);
        status = message ? ks_call_warn(call, message) : KS_NO_MEMORY;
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
