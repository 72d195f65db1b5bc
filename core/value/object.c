/*
 * Members are kept in order. A small object is scanned. A large one is followed by a hash table,
 * in which each bucket holds a member's serial number plus one, or 0.
 *
 * A serial number is the position that a member would have if none had been removed since the table
 * was built. So a removal leaves the table alone, and only adds to a short list of removed numbers.
 * When that list is full, the table is built again.
 */
#include "container.h"

#include "base/base.h"

enum { MOST_SCANNED = 16, MEMBERS_PER_REMOVAL = 8 };

/* This follows the cells, and the buckets follow it. */
struct removals {
    uint32_t count;
    uint32_t serials[]; /* Ascending, with room for one in every MEMBERS_PER_REMOVAL. */
};

static bool is_indexed(size_t capacity)
{
    return capacity > MOST_SCANNED;
}

size_t object_index_size(size_t capacity)
{
    size_t words = 1 + capacity / MEMBERS_PER_REMOVAL + 2 * capacity;
    return is_indexed(capacity) ? words * sizeof(uint32_t) : 0;
}

static struct removals *removals_of(struct value_container *object)
{
    return (struct removals *)(object->cells + 2 * (size_t)object->capacity);
}

/* How many members were removed from before this serial number, or from before this position. */
static uint32_t removed_before(const struct removals *removals, uint32_t number, bool is_position)
{
    uint32_t low = 0, high = removals->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (removals->serials[middle] < (is_position ? number + middle + 1 : number))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t position_of(const struct removals *removals, uint32_t serial)
{
    uint32_t before = removed_before(removals, serial, false);
    bool is_removed = before < removals->count && removals->serials[before] == serial;
    return is_removed ? NO_POSITION : serial - before;
}

static ks_span name_at(const struct value_container *object, size_t position)
{
    return value_span(object->cells[2 * position]);
}

/* The position of `key`; or NO_POSITION, with a bucket that could take it in `*vacant`. */
static size_t probe(struct value_container *object, const struct key *key, uint32_t **vacant)
{
    struct removals *removals = removals_of(object);
    uint32_t *buckets = removals->serials + object->capacity / MEMBERS_PER_REMOVAL;
    uint64_t count = 2 * (uint64_t)object->capacity;
    size_t at = (size_t)(key_hash(key) * count >> 32);
    for (*vacant = NULL; buckets[at]; at = at + 1 < count ? at + 1 : 0) {
        size_t position = position_of(removals, buckets[at] - 1);
        if (position == NO_POSITION)
            *vacant = &buckets[at];
        else if (key_matches(key, name_at(object, position)))
            return position;
    }
    if (!*vacant)
        *vacant = &buckets[at];
    return NO_POSITION;
}

static inline size_t scan(const struct value_container *object, const struct key *key)
{
    for (size_t i = 0; i < object->count; i++)
        if (key_matches(key, name_at(object, i)))
            return i;
    return NO_POSITION;
}

size_t object_find(const ks_value *object, const struct key *key)
{
    struct value_container *members = value_container(object);
    uint32_t *vacant;
    return is_indexed(members->capacity) ? probe(members, key, &vacant) : scan(members, key);
}

/* The position of `name`. If it is new, that is `end`, and the index expects it there. */
static inline size_t find_or_index(struct value_container *object, ks_span name, uint32_t end)
{
    struct key key = key_plain(name);
    uint32_t *vacant = NULL;
    size_t position =
        is_indexed(object->capacity) ? probe(object, &key, &vacant) : scan(object, &key);
    if (position != NO_POSITION)
        return position;
    if (vacant)
        *vacant = end + removals_of(object)->count + 1;
    return end;
}

void object_reindex(struct value_container *object)
{
    if (!is_indexed(object->capacity))
        return;
    memset(removals_of(object), 0, object_index_size(object->capacity));
    for (uint32_t i = 0; i < object->count; i++)
        find_or_index(object, name_at(object, i), i);
}

void object_unindex(struct value_container *object, size_t position)
{
    if (!is_indexed(object->capacity))
        return;
    struct removals *removals = removals_of(object);
    if (removals->count == object->capacity / MEMBERS_PER_REMOVAL) {
        object_reindex(object);
        return;
    }
    uint32_t before = removed_before(removals, (uint32_t)position, true);
    uint32_t *entry = &removals->serials[before];
    memmove(entry + 1, entry, (removals->count++ - before) * sizeof *entry);
    *entry = (uint32_t)position + before;
}

/* Consume a name and a value into an object that has room for them. */
static void store(struct value_container *object, ks_value *name, ks_value *item)
{
    size_t position = find_or_index(object, value_span(name), object->count);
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

static bool is_valid_member(const ks_value *name, const ks_value *item)
{
    return value_kind(name) == KS_KIND_TEXT && item && value_fits(item, KS_VALUE_MAX_DEPTH - 1);
}

ks_value *ks_value_new_object(void)
{
    return (ks_value *)container_new(KS_KIND_OBJECT, 0);
}

ks_value *ks_value_new_pairs(ks_value *const *pairs, size_t count)
{
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++)
        valid = is_valid_member(pairs[2 * i], pairs[2 * i + 1]);
    struct value_container *object = valid ? container_new(KS_KIND_OBJECT, count) : NULL;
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
