/*
 * Members are kept in order. A small object is scanned. A large one is followed by a hash table,
 * at most half full, in which each bucket holds a member's position plus one, or 0.
 */
#include "container.h"

#include "base/base.h"

enum { MOST_SCANNED = 16 };

static bool is_indexed(size_t capacity)
{
    return capacity > MOST_SCANNED;
}

size_t object_index_size(size_t capacity)
{
    return is_indexed(capacity) ? 2 * capacity * sizeof(uint32_t) : 0;
}

static uint32_t *buckets_of(struct value_container *object)
{
    return (uint32_t *)(object->cells + 2 * (size_t)object->capacity);
}

static ks_span name_at(const struct value_container *object, size_t position)
{
    return value_span(object->cells[2 * position]);
}

/* The bucket that holds `key`, or the empty one where it belongs. */
static uint32_t *probe(struct value_container *object, const struct key *key)
{
    uint32_t *buckets = buckets_of(object);
    uint64_t count = 2 * (uint64_t)object->capacity;
    size_t at = (size_t)(key_hash(key) * count >> 32);
    while (buckets[at] && !key_matches(key, name_at(object, buckets[at] - 1)))
        at = at + 1 < count ? at + 1 : 0;
    return &buckets[at];
}

static size_t scan(const struct value_container *object, const struct key *key)
{
    for (size_t i = 0; i < object->count; i++)
        if (key_matches(key, name_at(object, i)))
            return i;
    return NO_POSITION;
}

size_t object_find(const ks_value *object, const struct key *key)
{
    struct value_container *members = value_container(object);
    if (!is_indexed(members->capacity))
        return scan(members, key);
    uint32_t bucket = *probe(members, key);
    return bucket ? bucket - 1 : NO_POSITION;
}

void object_reindex(struct value_container *object)
{
    if (!is_indexed(object->capacity))
        return;
    memset(buckets_of(object), 0, object_index_size(object->capacity));
    for (uint32_t i = 0; i < object->count; i++) {
        struct key key = key_plain(name_at(object, i));
        *probe(object, &key) = i + 1;
    }
}

/* The position of `name`. If it is new, that is the end, and the index expects it there. */
static size_t claim(struct value_container *object, ks_span name)
{
    struct key key = key_plain(name);
    if (!is_indexed(object->capacity)) {
        size_t position = scan(object, &key);
        return position == NO_POSITION ? object->count : position;
    }
    uint32_t *bucket = probe(object, &key);
    if (!*bucket)
        *bucket = object->count + 1;
    return *bucket - 1;
}

/* Consume a name and a value into an object that has room for them. */
static void store(struct value_container *object, ks_value *name, ks_value *item)
{
    size_t position = claim(object, value_span(name));
    ks_value **pair = object->cells + 2 * position;
    container_include(object, name);
    container_include(object, item);
    if (position == object->count) {
        object->count++;
    } else {
        container_drop(object, pair[0]);
        container_drop(object, pair[1]);
    }
    pair[0] = name;
    pair[1] = item;
}

static bool is_sound(const ks_value *name, const ks_value *item)
{
    return value_kind(name) == KS_KIND_TEXT && item && value_fits(item, KS_VALUE_MAX_DEPTH - 1);
}

ks_value *ks_value_new_object(void)
{
    return (ks_value *)container_new(KS_KIND_OBJECT, 0);
}

ks_value *ks_value_new_pairs(ks_value *const *pairs, size_t count)
{
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++)
        sound = is_sound(pairs[2 * i], pairs[2 * i + 1]);
    struct value_container *object = sound ? container_new(KS_KIND_OBJECT, count) : NULL;
    if (!object) {
        cells_release(pairs, 2 * count);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        store(object, pairs[2 * i], pairs[2 * i + 1]);
    return (ks_value *)object;
}

ks_value *ks_value_new_members(const ks_member *members, size_t count)
{
    ks_value *object = (ks_value *)container_new(KS_KIND_OBJECT, count);
    for (size_t i = 0; i < count; i++) {
        /* After a failure there is no object, and each put just consumes its value. */
        if (ks_object_put(&object, members[i].key, members[i].value) != KS_OK) {
            ks_value_release(object);
            object = NULL;
        }
    }
    return object;
}

const ks_value *ks_object_key(const ks_value *object, size_t index)
{
    if (value_kind(object) != KS_KIND_OBJECT || index >= value_count(object))
        return NULL;
    return value_key(object, index);
}

const ks_value *ks_object_get_span(const ks_value *object, ks_span key)
{
    if (value_kind(object) != KS_KIND_OBJECT)
        return NULL;
    struct key plain = key_plain(key);
    size_t position = object_find(object, &plain);
    return position == NO_POSITION ? NULL : value_member(object, position);
}

const ks_value *ks_object_get(const ks_value *object, const char *key)
{
    return key ? ks_object_get_span(object, ks_span_of(key)) : NULL;
}

ks_status object_add(ks_value **object, const struct key *key, ks_value *item)
{
    ks_value *name = key_to_text(key);
    struct value_container *owned = name ? container_own(object, 1) : NULL;
    if (!owned) {
        ks_value_release(name);
        ks_value_release(item);
        return KS_NO_MEMORY;
    }
    store(owned, name, item);
    return KS_OK;
}

ks_status ks_object_put_span(ks_value **object, ks_span key, ks_value *item)
{
    TRY(container_admit(*object, KS_KIND_OBJECT, item));
    struct key plain = key_plain(key);
    size_t position = object_find(*object, &plain);
    if (position == NO_POSITION)
        return object_add(object, &plain, item);
    return container_replace(object, position, item);
}

ks_status ks_object_put(ks_value **object, const char *key, ks_value *item)
{
    if (!key) {
        ks_value_release(item);
        return KS_MISUSE;
    }
    return ks_object_put_span(object, ks_span_of(key), item);
}

ks_status ks_object_remove_span(ks_value **object, ks_span key)
{
    if (value_kind(*object) != KS_KIND_OBJECT)
        return KS_MISUSE;
    struct key plain = key_plain(key);
    size_t position = object_find(*object, &plain);
    return position == NO_POSITION ? KS_MISSING : container_remove(object, position);
}

ks_status ks_object_remove(ks_value **object, const char *key)
{
    return ks_object_remove_span(object, ks_span_of(key));
}
