/* map.h */
#include "base/base.h"

#include <keepsake/defaults.h>
#include <keepsake/json.h>
#include <keepsake/map.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAP_TAG "$map"

/* The members that Keepsake adds to the top of a save, beside the tag. */
static bool is_added(ks_span name)
{
    return ks_span_compare(name, ks_span_of("$version")) == 0 ||
           ks_span_compare(name, ks_span_of(KS_REMOVED_KEY)) == 0;
}

static bool is_array(const ks_value *value)
{
    return ks_value_kind(value) == KS_KIND_ARRAY;
}

bool ks_value_is_map(const ks_value *value)
{
    const ks_value *pairs = ks_value_count(value) <= 3 ? ks_object_get(value, MAP_TAG) : NULL;
    bool is_so = is_array(pairs);
    for (size_t i = 0; is_so && i < ks_value_count(value); i++)
        is_so = ks_value_at(value, i) == pairs || is_added(ks_value_span(ks_object_key(value, i)));
    for (size_t i = 0; is_so && i < ks_value_count(pairs); i++)
        is_so = is_array(ks_value_at(pairs, i)) && ks_value_count(ks_value_at(pairs, i)) == 2;
    return is_so;
}

/* A key that JSON cannot spell, such as NaN, is known by its position alone. */
static ks_status name_key(const ks_value *key, size_t position, const ks_value *taken,
                          ks_buffer *name)
{
    ks_json_style style = {.size = sizeof style, .flags = KS_JSON_INFINITY | KS_JSON_BYTES};
    ks_status status = KS_OK;
    name->size = 0;
    if (ks_value_kind(key) == KS_KIND_TEXT)
        ks_buffer_append(name, ks_value_span(key).data, ks_value_span(key).size);
    else if ((status = ks_json_write(key, &style, name, NULL)) != KS_OK)
        name->size = 0;
    while (!name->failed && ks_object_get_span(taken, ks_buffer_span(name)))
        ks_buffer_format(name, "#%zu", position);
    return name->failed || status == KS_NO_MEMORY ? KS_NO_MEMORY : KS_OK;
}

static ks_status add_pairs(const ks_value *pairs, ks_value **members, ks_value **keys)
{
    ks_buffer name = {0};
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(pairs); i++) {
        const ks_value *pair = ks_value_at(pairs, i), *key = ks_value_at(pair, 0);
        status = name_key(key, i, *members, &name);
        if (status == KS_OK)
            status = ks_object_put_span(keys, ks_buffer_span(&name), ks_value_retain(key));
        if (status == KS_OK)
            status = ks_object_put_span(members, ks_buffer_span(&name),
                                        ks_value_retain(ks_value_at(pair, 1)));
    }
    ks_buffer_free(&name);
    return status;
}

static ks_status add_text_keys(const ks_value *object, ks_value **keys)
{
    for (size_t i = 0; i < ks_value_count(object); i++) {
        const ks_value *key = ks_object_key(object, i);
        if (!is_added(ks_value_span(key)))
            TRY(ks_object_put_span(keys, ks_value_span(key), ks_value_retain(key)));
    }
    return KS_OK;
}

ks_status ks_map_open(const ks_value *map, ks_value **members, ks_value **keys)
{
    *members = NULL;
    if (!*keys && !(*keys = ks_value_new_object()))
        return KS_NO_MEMORY;
    *members = ks_value_retain(map);
    ks_status status;
    if (!ks_value_is_map(map))
        status = add_text_keys(map, keys);
    else if ((status = ks_object_remove(members, MAP_TAG)) == KS_OK)
        status = add_pairs(ks_object_get(map, MAP_TAG), members, keys);
    if (status != KS_OK)
        value_assign(members, NULL);
    return status;
}

/* A new reference; NULL if memory is short. */
static ks_value *key_named(const ks_value *name, const ks_value *keys)
{
    const ks_value *known = ks_object_get_span(keys, ks_value_span(name));
    if (known)
        return ks_value_retain(known);
    char digits[24];
    int64_t number = strtoll(text_of(name), NULL, 10);
    ks_span spelt = {digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, number)};
    return ks_span_compare(spelt, ks_value_span(name)) == 0 ? ks_value_new_i64(number)
                                                            : ks_value_retain(name);
}

/* `*needs_map` becomes true at a key that an object could not have, or would take for a tag. */
static ks_status sort_members(const ks_value *members, const ks_value *keys, ks_value **map,
                              ks_value **pairs, bool *needs_map)
{
    for (size_t i = 0; i < ks_value_count(members); i++) {
        ks_span name = ks_value_span(ks_object_key(members, i));
        const ks_value *member = ks_value_at(members, i);
        if (is_added(name) && !ks_object_get_span(keys, name)) {
            TRY(ks_object_put_span(map, name, ks_value_retain(member)));
            continue;
        }
        ks_value *key = key_named(ks_object_key(members, i), keys);
        *needs_map |= ks_value_kind(key) != KS_KIND_TEXT || *text_of(key) == '$';
        ks_value *pair = ks_value_new_items((ks_value *[]){key, ks_value_retain(member)}, 2);
        TRY(ks_array_append(pairs, pair));
    }
    return KS_OK;
}

ks_status ks_map_close(ks_value **members, const ks_value *keys)
{
    ks_value *map = ks_value_new_object(), *pairs = ks_value_new_array();
    bool needs_map = false;
    ks_status status =
        map && pairs ? sort_members(*members, keys, &map, &pairs, &needs_map) : KS_NO_MEMORY;
    if (status == KS_OK && needs_map)
        status = ks_object_put(&map, MAP_TAG, ks_value_retain(pairs));
    if (status == KS_OK && needs_map)
        value_assign(members, map);
    ks_value_release(pairs);
    ks_value_release(map);
    return status;
}
