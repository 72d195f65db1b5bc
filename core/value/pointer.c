/*
 * A change is made in two passes. The first only reads, and finds every reason to refuse. The
 * second can fail only for want of memory, and attaches its copies last, so it leaves no trace.
 */
#include <keepsake/pointer.h>

#include "container.h"

#include "base/base.h"

/* How far a pointer leads into a value. */
struct lookup {
    const ks_value *value; /* The last value on the way that exists. */
    const char *rest;      /* The steps after it; "" if the pointer leads to it. */
};

/* Count the steps of `pointer`; false if it is malformed. */
static bool count_steps(const char *pointer, size_t *steps)
{
    if (!pointer || (*pointer && *pointer != '/'))
        return false;
    *steps = 0;
    for (; *pointer; pointer++) {
        if (*pointer == '~' && pointer[1] != '0' && pointer[1] != '1')
            return false;
        *steps += *pointer == '/';
    }
    return true;
}

/* Take the step that *pointer begins with. */
static struct key next_step(const char **pointer)
{
    const char *start = *pointer + 1;
    const char *end = start;
    bool escaped = false;
    for (; *end && *end != '/'; end++)
        escaped |= *end == '~';
    *pointer = end;
    return (struct key){{start, (size_t)(end - start)}, escaped};
}

static bool is_append(struct key step)
{
    return step.spelling.size == 1 && step.spelling.data[0] == '-';
}

static size_t find_element(const ks_value *array, ks_span digits)
{
    if (!digits.size || (digits.size > 1 && digits.data[0] == '0'))
        return NO_POSITION;
    uint64_t index = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] < '0' || digits.data[i] > '9')
            return NO_POSITION;
        index = index * 10 + (uint64_t)(digits.data[i] - '0');
        if (index >= value_count(array))
            return NO_POSITION;
    }
    return (size_t)index;
}

static size_t find_child(const ks_value *value, const struct key *step)
{
    ks_kind kind = value_kind(value);
    if (kind == KS_KIND_OBJECT)
        return object_find(value, step);
    return kind == KS_KIND_ARRAY ? find_element(value, step->spelling) : NO_POSITION;
}

static struct lookup follow(const ks_value *root, const char *pointer)
{
    struct lookup found = {root, pointer};
    while (*pointer) {
        struct key step = next_step(&pointer);
        size_t position = find_child(found.value, &step);
        if (position == NO_POSITION)
            break;
        found = (struct lookup){value_child(found.value, position), pointer};
    }
    return found;
}

const ks_value *ks_value_get(const ks_value *root, const char *pointer)
{
    size_t steps;
    if (!count_steps(pointer, &steps))
        return NULL;
    struct lookup found = follow(root, pointer);
    return *found.rest ? NULL : found.value;
}

bool ks_value_get_bool(const ks_value *root, const char *pointer, bool fallback)
{
    ks_value_to_bool(ks_value_get(root, pointer), &fallback);
    return fallback;
}

int64_t ks_value_get_i64(const ks_value *root, const char *pointer, int64_t fallback)
{
    ks_value_to_i64(ks_value_get(root, pointer), &fallback);
    return fallback;
}

uint64_t ks_value_get_u64(const ks_value *root, const char *pointer, uint64_t fallback)
{
    ks_value_to_u64(ks_value_get(root, pointer), &fallback);
    return fallback;
}

double ks_value_get_f64(const ks_value *root, const char *pointer, double fallback)
{
    ks_value_to_f64(ks_value_get(root, pointer), &fallback);
    return fallback;
}

float ks_value_get_f32(const ks_value *root, const char *pointer, float fallback)
{
    ks_value_to_f32(ks_value_get(root, pointer), &fallback);
    return fallback;
}

const char *ks_value_get_text(const ks_value *root, const char *pointer, const char *fallback)
{
    const ks_value *value = ks_value_get(root, pointer);
    return value_kind(value) == KS_KIND_TEXT ? value_span(value).data : fallback;
}

static ks_status add_child(ks_value **container, const struct key *step, ks_value *item)
{
    if (!item)
        return KS_NO_MEMORY;
    if (value_kind(*container) == KS_KIND_ARRAY)
        return array_add(container, item);
    return object_add(container, step, item);
}

/* `item`, which is consumed, inside the parents that `pointer` names; NULL if memory is short. */
static ks_value *wrap(const char *pointer, ks_value *item)
{
    if (!*pointer)
        return item;
    struct key step = next_step(&pointer);
    ks_value *parent =
        (ks_value *)container_new(is_append(step) ? KS_KIND_ARRAY : KS_KIND_OBJECT, 1);
    if (!parent) {
        ks_value_release(item);
        return NULL;
    }
    if (add_child(&parent, &step, wrap(pointer, item)) != KS_OK) {
        ks_value_release(parent);
        return NULL;
    }
    return parent;
}

static ks_status change(ks_value **container, const char *pointer, ks_value *item);

static ks_status change_child(ks_value **container, size_t position, const char *pointer,
                              ks_value *item)
{
    struct value_container *original = value_container(*container);
    bool shared = node_is_shared(&original->node);
    struct value_container *owned =
        shared ? container_copy(original, original->capacity) : original;
    if (!owned) {
        ks_value_release(item);
        return KS_NO_MEMORY;
    }
    ks_value **cell = container_cell(owned, position);
    uint64_t old_cost = value_cost(*cell);
    ks_status status = change(cell, pointer, item);
    if (status == KS_OK) {
        owned->cost -= old_cost;
        container_include(owned, *cell);
        *container = (ks_value *)owned;
    }
    if (shared)
        ks_value_release((ks_value *)(status == KS_OK ? original : owned));
    return status;
}

/* Put `item` at a pointer that has been checked, or remove what is there if `item` is NULL. */
static ks_status change(ks_value **container, const char *pointer, ks_value *item)
{
    struct key step = next_step(&pointer);
    size_t position = find_child(*container, &step);
    if (position == NO_POSITION)
        return add_child(container, &step, wrap(pointer, item));
    if (*pointer)
        return change_child(container, position, pointer, item);
    return item ? container_replace(container, position, item)
                : container_remove(container, position);
}

static ks_status refuse_malformed(const char *pointer, ks_error **err)
{
    return ks_error_format(err, KS_MISUSE, NULL,
                           "\"%s\" is not a JSON Pointer: each key follows a \"/\", and \"~\" is "
                           "written \"~0\"",
                           pointer ? pointer : "(null)");
}

static ks_status check_parents(const ks_value *root, const char *pointer, ks_error **err)
{
    struct lookup found = follow(root, pointer);
    ks_kind kind = value_kind(found.value);
    int known = (int)(found.rest - pointer);
    if (!*found.rest || kind == KS_KIND_NONE || kind == KS_KIND_OBJECT)
        return KS_OK;
    if (kind != KS_KIND_ARRAY)
        return ks_error_format(err, KS_INVALID, NULL,
                               "cannot set %s: \"%.*s\" is %s, not an object or an array", pointer,
                               known, pointer, ks_kind_name(kind));
    if (is_append(next_step(&found.rest)))
        return KS_OK;
    return ks_error_format(err, KS_INVALID, NULL,
                           "cannot set %s: \"%.*s\" is an array of %zu, and \"-\" adds to it",
                           pointer, known, pointer, value_count(found.value));
}

static ks_status check_set(const ks_value *root, const char *pointer, const ks_value *item,
                           ks_error **err)
{
    size_t steps;
    if (!count_steps(pointer, &steps))
        return refuse_malformed(pointer, err);
    if (steps > KS_VALUE_MAX_DEPTH || !value_fits(item, KS_VALUE_MAX_DEPTH - steps))
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "the value would be nested more than %d deep", KS_VALUE_MAX_DEPTH);
    return check_parents(root, pointer, err);
}

static ks_status replace_root(ks_value **root, ks_value *value)
{
    if (!value)
        return KS_NO_MEMORY;
    ks_value_release(*root);
    *root = value;
    return KS_OK;
}

ks_status ks_value_set(ks_value **root, const char *pointer, ks_value *item, ks_error **err)
{
    if (!item)
        return error_no_memory(err);
    container_avoid_cycle(*root, item);
    ks_status status = check_set(*root, pointer, item, err);
    if (status != KS_OK) {
        ks_value_release(item);
        return status;
    }
    if (*root && *pointer)
        status = change(root, pointer, item);
    else
        status = replace_root(root, wrap(pointer, item));
    return status == KS_OK ? KS_OK : error_no_memory(err);
}

ks_status ks_value_set_bool(ks_value **root, const char *pointer, bool truth, ks_error **err)
{
    return ks_value_set(root, pointer, ks_value_new_bool(truth), err);
}

ks_status ks_value_set_i64(ks_value **root, const char *pointer, int64_t number, ks_error **err)
{
    return ks_value_set(root, pointer, ks_value_new_i64(number), err);
}

ks_status ks_value_set_u64(ks_value **root, const char *pointer, uint64_t number, ks_error **err)
{
    return ks_value_set(root, pointer, ks_value_new_u64(number), err);
}

ks_status ks_value_set_f64(ks_value **root, const char *pointer, double number, ks_error **err)
{
    return ks_value_set(root, pointer, ks_value_new_f64(number), err);
}

ks_status ks_value_set_f32(ks_value **root, const char *pointer, float number, ks_error **err)
{
    return ks_value_set(root, pointer, ks_value_new_f32(number), err);
}

ks_status ks_value_set_text(ks_value **root, const char *pointer, const char *text, ks_error **err)
{
    if (!text)
        return ks_error_set(err, KS_MISUSE, NULL, "the text to set is NULL");
    return ks_value_set(root, pointer, ks_value_new_text(text), err);
}

ks_status ks_value_unset(ks_value **root, const char *pointer, ks_error **err)
{
    size_t steps;
    if (!count_steps(pointer, &steps))
        return refuse_malformed(pointer, err);
    if (steps == 0)
        return ks_error_set(err, KS_MISUSE, NULL, "the whole value cannot be removed");
    if (*follow(*root, pointer).rest)
        return ks_error_format(err, KS_MISSING, NULL, "there is nothing at %s", pointer);
    return change(root, pointer, NULL) == KS_OK ? KS_OK : error_no_memory(err);
}

ks_status ks_pointer_append(ks_buffer *pointer, ks_span key)
{
    char *end = ks_buffer_reserve(pointer, 1 + 2 * key.size);
    if (!end)
        return KS_NO_MEMORY;
    *end++ = '/';
    for (size_t i = 0; i < key.size; i++) {
        char byte = key.data[i];
        if (byte == '~' || byte == '/') {
            *end++ = '~';
            byte = byte == '~' ? '0' : '1';
        }
        *end++ = byte;
    }
    pointer->size = (size_t)(end - pointer->data);
    return KS_OK;
}
