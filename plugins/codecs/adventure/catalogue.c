#include "catalogue.h"

#include "grammar.h"

#include <string.h>

enum { LONGEST_SCANNED_LIST = 8 };

ks_status adventure_catalogue_open(struct adventure_catalogue *catalogue, const ks_value *root,
                                   ks_error **err)
{
    struct adventure_refusal refusal = {KS_CONFIG, NULL, "the catalogue", err};
    ks_status status = adventure_shape_check(&adventure_catalogue_shape, root, NULL, &refusal);
    if (status != KS_OK)
        return status;

    const ks_value *hero = ks_object_get(root, "hero");
    *catalogue = (struct adventure_catalogue){
        .root = ks_value_retain(root),
        .indexes = ks_value_new_object(),
        .game_id = ks_object_get(root, "gameId"),
        .version = ks_object_get(root, "saveVersion"),
        .start_room = ks_object_get(root, "startRoom"),
        .migrations = ks_object_get(root, "migrations"),
        .rooms = ks_object_get(root, "rooms"),
        .items = ks_object_get(root, "items"),
        .places = ks_object_get(root, "places"),
        .characters = ks_object_get(root, "characters"),
        .players = ks_object_get(root, "players"),
        .scripts = ks_object_get(root, "scripts"),
        .hero = hero ? ks_value_span(hero) : ks_span_of("hero"),
    };
    return catalogue->indexes ? KS_OK : KS_NO_MEMORY;
}

void adventure_catalogue_close(struct adventure_catalogue *catalogue)
{
    ks_value_release(catalogue->indexes);
    ks_value_release(catalogue->root);
}

struct adventure_room_key adventure_room_key(ks_span key)
{
    const char *dot = key.size ? memchr(key.data, '.', key.size) : NULL;
    if (!dot || dot == key.data)
        return (struct adventure_room_key){.name = key};
    size_t before = (size_t)(dot - key.data);
    return (struct adventure_room_key){{key.data, before}, {dot + 1, key.size - before - 1}};
}

bool adventure_rename_room_key(ks_span key, const ks_value *renames, ks_buffer *into)
{
    ks_span old = adventure_room_key(key).room;
    ks_span room = ks_value_span(old.data ? ks_object_get_span(renames, old) : NULL);
    if (!room.data || ks_span_compare(room, old) == 0)
        return false;
    ks_buffer_append(into, room.data, room.size);
    ks_buffer_append(into, key.data + old.size, key.size - old.size);
    return true;
}

static ks_value *new_index(const ks_value *list)
{
    ks_value *index = ks_value_new_object();
    for (size_t i = 0, count = ks_value_count(list); index && i < count; i++) {
        ks_span id = ks_value_span(ks_value_at(list, i));
        if (ks_object_put_span(&index, id, ks_value_new_null()) != KS_OK) {
            ks_value_release(index);
            index = NULL;
        }
    }
    return index;
}

/* Made on first use, so that opening a slot stays cheap. NULL if memory is short. */
static const ks_value *index_of(struct adventure_catalogue *catalogue, const ks_value *list)
{
    ks_span address = {(const char *)&list, sizeof list};
    if (!ks_object_get_span(catalogue->indexes, address))
        ks_object_put_span(&catalogue->indexes, address, new_index(list));
    return ks_object_get_span(catalogue->indexes, address);
}

bool adventure_lists(struct adventure_catalogue *catalogue, const ks_value *list, ks_span id)
{
    size_t count = ks_value_count(list);
    const ks_value *index = count > LONGEST_SCANNED_LIST ? index_of(catalogue, list) : NULL;
    if (index)
        return ks_object_get_span(index, id) != NULL;
    for (size_t i = 0; i < count; i++)
        if (ks_span_compare(ks_value_span(ks_value_at(list, i)), id) == 0)
            return true;
    return false;
}

bool adventure_has_room(struct adventure_catalogue *catalogue, ks_span id)
{
    return ks_object_get_span(catalogue->rooms, id) != NULL;
}

bool adventure_has_item(struct adventure_catalogue *catalogue, ks_span id)
{
    return adventure_lists(catalogue, catalogue->items, id);
}

bool adventure_has_place(struct adventure_catalogue *catalogue, ks_span id)
{
    return adventure_lists(catalogue, catalogue->places, id);
}

bool adventure_has_character(struct adventure_catalogue *catalogue, ks_span id)
{
    return ks_object_get_span(catalogue->characters, id) != NULL;
}

bool adventure_has_player(struct adventure_catalogue *catalogue, ks_span id)
{
    if (catalogue->players)
        return ks_object_get_span(catalogue->players, id) != NULL;
    return ks_span_compare(id, catalogue->hero) == 0;
}

bool adventure_has_script(struct adventure_catalogue *catalogue, ks_span id)
{
    return ks_object_get_span(catalogue->scripts, id) != NULL;
}

static const ks_value *part_of_room(const struct adventure_catalogue *catalogue, ks_span room,
                                    const char *part)
{
    return room.data ? ks_object_get(ks_object_get_span(catalogue->rooms, room), part) : NULL;
}

const ks_value *adventure_prop_states(const struct adventure_catalogue *catalogue, ks_span key)
{
    struct adventure_room_key prop = adventure_room_key(key);
    return ks_object_get_span(part_of_room(catalogue, prop.room, "props"), prop.name);
}

bool adventure_has_prop(struct adventure_catalogue *catalogue, ks_span id)
{
    return adventure_prop_states(catalogue, id) != NULL;
}

bool adventure_has_actor(struct adventure_catalogue *catalogue, ks_span id)
{
    struct adventure_room_key actor = adventure_room_key(id);
    return adventure_lists(catalogue, part_of_room(catalogue, actor.room, "actors"), actor.name);
}

const ks_value *adventure_start_of(const struct adventure_catalogue *catalogue, ks_span player)
{
    const ks_value *own = ks_object_get(ks_object_get_span(catalogue->players, player), "room");
    return own ? own : catalogue->start_room;
}
