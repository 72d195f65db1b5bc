/* What exists in the game today. Every look-up takes constant time. */
#ifndef ADVENTURE_CATALOGUE_H
#define ADVENTURE_CATALOGUE_H

#include <keepsake/value.h>

struct adventure_catalogue {
    ks_value *root;
    ks_value *indexes; /* A set for each long list that has been searched, by the list's address. */

    /* Borrowed from the root. Those that are optional may be NULL. */
    const ks_value *game_id, *version, *start_room, *migrations;
    const ks_value *rooms, *items, *places, *characters, *players, *scripts;
    ks_span hero;
};

/* "<room>.<name>", cut at the first dot. */
struct adventure_room_key {
    ks_span room; /* `data` is NULL if the key has no room part. */
    ks_span name;
};

/* Retains `root`, or answers KS_CONFIG if it has the wrong shape. */
ks_status adventure_catalogue_open(struct adventure_catalogue *catalogue, const ks_value *root,
                                   ks_error **err);
void adventure_catalogue_close(struct adventure_catalogue *catalogue);

struct adventure_room_key adventure_room_key(ks_span key);

/* Append `key` with its room part renamed. If the room keeps its name, return false instead. */
bool adventure_rename_room_key(ks_span key, const ks_value *renames, ks_buffer *into);

/* Whether `list`, which is part of the catalogue or NULL, holds `id`. */
bool adventure_lists(struct adventure_catalogue *catalogue, const ks_value *list, ks_span id);

typedef bool adventure_exists_fn(struct adventure_catalogue *catalogue, ks_span id);
adventure_exists_fn adventure_has_room, adventure_has_item, adventure_has_place,
    adventure_has_character, adventure_has_player, adventure_has_script;

/* These take a room key. */
adventure_exists_fn adventure_has_prop, adventure_has_actor;

/* The states of the prop at a room key; NULL if there is no such prop. */
const ks_value *adventure_prop_states(const struct adventure_catalogue *catalogue, ks_span key);

/* The room where `player` begins. It may not exist. */
const ks_value *adventure_start_of(const struct adventure_catalogue *catalogue, ks_span player);

#endif
