#include "edits.h"

/* At the end of `path`, `from` becomes `to`. Either is NULL where there is nothing. */
struct change {
    const ks_value *path, *key, *from, *to;
};

void assign(ks_value **variable, ks_value *value)
{
    ks_value_release(*variable);
    *variable = value;
}

static size_t position_at(const ks_value *path, size_t depth)
{
    return (size_t)ks_value_get_u64(ks_value_at(path, depth), "", 0);
}

const ks_value *value_at_path(const ks_value *root, const ks_value *path)
{
    for (size_t depth = 0; depth < ks_value_count(path); depth++)
        root = ks_value_at(root, position_at(path, depth));
    return root;
}

/* An object grows only at its end, so one that gets a member back is made anew. */
static ks_status insert_member(ks_value **object, size_t position, const struct change *change)
{
    size_t count = ks_value_count(*object);
    if (position == count)
        return ks_object_put_span(object, ks_value_span(change->key), ks_value_retain(change->to));
    ks_value *made = ks_value_new_object();
    ks_status status = made ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < count; i++) {
        if (i == position)
            status = insert_member(&made, i, change);
        if (status == KS_OK)
            status = ks_object_put_span(&made, ks_value_span(ks_object_key(*object, i)),
                                        ks_value_retain(ks_value_at(*object, i)));
    }
    assign(object, made);
    return status;
}

/* Make a change of which `depth` steps have led to `*place`. A failure may spoil that. */
static ks_status apply(ks_value **place, size_t depth, const struct change *change)
{
    size_t steps = ks_value_count(change->path), position = position_at(change->path, depth);
    if (depth == steps) {
        assign(place, ks_value_retain(change->to));
        return KS_OK;
    }
    const ks_value *key = ks_object_key(*place, position);
    if (depth + 1 == steps && !change->to)
        return key ? ks_object_remove_span(place, ks_value_span(change->key))
                   : ks_array_remove(place, position);
    if (depth + 1 == steps && !change->from)
        return change->key ? insert_member(place, position, change)
                           : ks_array_insert(place, position, ks_value_retain(change->to));

    ks_value *child = ks_value_retain(ks_value_at(*place, position));
    ks_status status = apply(&child, depth + 1, change);
    if (status != KS_OK) {
        ks_value_release(child);
        return status;
    }
    return key ? ks_object_put_span(place, ks_value_span(key), child)
               : ks_array_replace(place, position, child);
}

static ks_status put_if_any(ks_value **object, const char *key, const ks_value *item)
{
    return item ? ks_object_put(object, key, ks_value_retain(item)) : KS_OK;
}

/* Fill in the `from` and the `key` of a change, and spell its place in `pointer`. */
static ks_status resolve(const ks_value *root, struct change *change, ks_buffer *pointer,
                         ks_error **err)
{
    const ks_value *name = change->key, *parent = NULL;
    change->from = root;
    for (size_t depth = 0; depth < ks_value_count(change->path); depth++) {
        size_t position = position_at(change->path, depth);
        parent = change->from;
        bool is_object = ks_value_kind(parent) == KS_KIND_OBJECT;
        if ((!is_object && ks_value_kind(parent) != KS_KIND_ARRAY) ||
            position > ks_value_count(parent))
            return KS_MISSING;
        change->from = ks_value_at(parent, position);
        change->key = !is_object ? NULL : change->from ? ks_object_key(parent, position) : name;
        if (is_object && !change->key)
            return KS_MISUSE;
        TRY(is_object ? ks_pointer_append(pointer, ks_value_span(change->key))
                      : ks_buffer_format(pointer, "/%zu", position));
    }
    if (!change->to && !(parent && change->from))
        return KS_MISSING;
    if (!change->from && change->key && ks_object_get_span(parent, ks_value_span(change->key)))
        return ks_error_set(err, KS_INVALID, "name_taken", "There is a member of that name.");
    return KS_OK;
}

static ks_status record(ks_value **entry, const struct change *change, ks_span pointer)
{
    TRY(ks_value_set(entry, "/at", ks_value_new_text_mended(pointer), NULL));
    TRY(put_if_any(entry, "path", change->path));
    TRY(put_if_any(entry, "key", change->key));
    TRY(put_if_any(entry, "from", change->from));
    return put_if_any(entry, "to", change->to);
}

ks_status edits_make(struct edits *edits, const ks_value *path, const ks_value *key,
                     const ks_value *item, ks_error **err)
{
    struct change change = {path, key, .to = item};
    ks_buffer pointer = {0};
    ks_value *entry = NULL, *value = ks_value_retain(edits->value);
    ks_status status = resolve(value, &change, &pointer, err);
    if (status == KS_OK)
        status = record(&entry, &change, ks_buffer_span(&pointer));
    if (status == KS_OK)
        status = apply(&value, 0, &change);
    if (status == KS_OK)
        status = ks_array_append(&edits->log, ks_value_retain(entry));
    if (status == KS_OK)
        assign(&edits->value, ks_value_retain(value));
    ks_value_release(value);
    ks_value_release(entry);
    ks_buffer_free(&pointer);
    return status;
}

ks_status edits_undo(struct edits *edits)
{
    size_t count = ks_value_count(edits->log);
    if (count == 0)
        return KS_OK;
    const ks_value *last = ks_value_at(edits->log, count - 1);
    struct change back = {ks_object_get(last, "path"), ks_object_get(last, "key"),
                          .from = ks_object_get(last, "to"), .to = ks_object_get(last, "from")};
    ks_value *value = ks_value_retain(count > 1 ? edits->value : edits->original);
    ks_status status = count > 1 ? apply(&value, 0, &back) : KS_OK;
    if (status == KS_OK)
        status = ks_array_remove(&edits->log, count - 1);
    if (status == KS_OK)
        assign(&edits->value, ks_value_retain(value));
    ks_value_release(value);
    return status;
}

/* Append `difference`, whose own pointer continues `start`. */
static ks_status add_difference(ks_value **differences, const ks_value *difference, ks_span start,
                                size_t edit)
{
    ks_span rest = ks_value_span(ks_object_get(difference, "at"));
    ks_buffer at = {0};
    ks_buffer_append(&at, start.data, start.size);
    ks_status status = ks_buffer_append(&at, rest.data, rest.size);
    ks_value *row = ks_value_retain(difference);
    if (status == KS_OK)
        status = ks_object_put(&row, "at", ks_value_new_text_mended(ks_buffer_span(&at)));
    if (status == KS_OK)
        status = ks_object_put(&row, "edit", ks_value_new_u64(edit));
    if (status == KS_OK)
        status = ks_array_append(differences, ks_value_retain(row));
    ks_value_release(row);
    ks_buffer_free(&at);
    return status;
}

ks_status edits_list(const struct edits *edits, ks_equality equality, ks_value **differences,
                     ks_error **err)
{
    *differences = ks_value_new_array();
    ks_status status = *differences ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(edits->log); i++) {
        const ks_value *entry = ks_value_at(edits->log, i);
        const ks_value *from = ks_object_get(entry, "from"), *to = ks_object_get(entry, "to");
        ks_value *inside = NULL;
        status = from && to ? ks_value_diff(from, to, equality, &inside, err)
                            : add_difference(differences, entry, ks_span_of(""), i);
        for (size_t j = 0; status == KS_OK && j < ks_value_count(inside); j++)
            status = add_difference(differences, ks_value_at(inside, j),
                                    ks_value_span(ks_object_get(entry, "at")), i);
        ks_value_release(inside);
    }
    return status;
}

ks_status edits_begin(struct edits *edits, const ks_value *original)
{
    ks_value *log = ks_value_new_array();
    if (!log)
        return KS_NO_MEMORY;
    *edits = (struct edits){ks_value_retain(original), ks_value_retain(original), log};
    return KS_OK;
}

void edits_end(struct edits *edits)
{
    ks_value_release(edits->original);
    ks_value_release(edits->value);
    ks_value_release(edits->log);
    *edits = (struct edits){0};
}
