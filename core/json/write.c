/* Writing JSON: one walk, which copies from the previous text wherever it is given an outline. */
#include "write.h"

#include "base/base.h"
#include "emit.h"
#include "number.h"
#include "quote.h"
#include "style.h"
#include "value/value.h"

#include <keepsake/pointer.h>
#include <keepsake/text.h>

#include <math.h>

/* A container with less text than this is quicker to write again than to keep track of. */
enum { SHORTEST_OUTLINED = 1024 };

struct step {
    const ks_value *container;
    size_t index;
};

struct walk {
    const ks_json_style *style;
    ks_buffer *out;
    ks_buffer items; /* struct outline_item, for each item so far of the open containers */
    ks_buffer keys;  /* struct ranked_key, for each member of the open objects that are sorted */
    const char *cause;
    size_t depth; /* A failure leaves it alone, so `path` leads to the value at fault. */
    struct step path[KS_VALUE_MAX_DEPTH];
};

static ks_status refuse(struct walk *walk, const char *cause)
{
    walk->cause = cause;
    return KS_INVALID;
}

static inline ks_status put(struct walk *walk, const char *text)
{
    return emit(walk->out, text, strlen(text));
}

static inline ks_status put_line_break(struct walk *walk)
{
    if (!walk->style->indent)
        return KS_OK;
    enum { STRIDE = 16 };
    size_t spaces = walk->depth * walk->style->indent;
    char *out = emit_room(walk->out, 1 + spaces + STRIDE);
    if (!out)
        return KS_NO_MEMORY;
    *out = '\n';
    for (size_t done = 0; done < spaces; done += STRIDE)
        memcpy(out + 1 + done, "                ", STRIDE);
    walk->out->size += 1 + spaces;
    return KS_OK;
}

static ks_status put_text(struct walk *walk, const ks_value *text, const char *cause)
{
    ks_status status = quote_text(walk->out, value_span(text));
    return status == KS_INVALID ? refuse(walk, cause) : status;
}

static inline ks_status put_colon(struct walk *walk)
{
    return walk->style->indent ? put(walk, ": ") : put(walk, ":");
}

/* A number that the dialect has no digits for. */
static ks_status put_unprintable(struct walk *walk, const ks_value *number)
{
    if (value_kind(number) != KS_KIND_F64)
        return refuse(walk, "is an integer that this format would have to round");
    if (isnan(value_f64(number)))
        return refuse(walk, "is NaN, which JSON cannot hold");
    if (!(walk->style->flags & KS_JSON_INFINITY))
        return refuse(walk, "is infinite, which this format cannot hold");
    return put(walk, value_f64(number) < 0 ? "-" STYLE_INFINITY : STYLE_INFINITY);
}

static ks_status put_number(struct walk *walk, const ks_value *number)
{
    char *out = emit_room(walk->out, NUMBER_ROOM);
    if (!out)
        return KS_NO_MEMORY;
    char *end = number_print(out, number, walk->style->numbers);
    if (!end)
        return put_unprintable(walk, number);
    emit_up_to(walk->out, end);
    return KS_OK;
}

static ks_status open_container(struct walk *walk, const ks_value *container, const char *bracket)
{
    if (walk->depth == walk->style->max_depth)
        return KS_TOO_LARGE;
    walk->path[walk->depth++] = (struct step){container};
    return emit(walk->out, bracket, 1);
}

static ks_status close_container(struct walk *walk, bool empty, const char *bracket)
{
    walk->depth--;
    if (!empty)
        put_line_break(walk);
    return emit(walk->out, bracket, 1);
}

static ks_status put_bytes(struct walk *walk, const ks_value *bytes)
{
    if (!(walk->style->flags & KS_JSON_BYTES))
        return refuse(walk, "is bytes, which this format cannot hold");
    TRY(open_container(walk, bytes, "{"));
    put_line_break(walk);
    put(walk, "\"" STYLE_BYTES_KEY "\"");
    put_colon(walk);
    put(walk, "\"");
    TRY(ks_base64_encode(ks_value_span(bytes), walk->out));
    put(walk, "\"");
    return close_container(walk, false, "}");
}

/* An object that would be read as bytes, or as an escaped object, gains a `$`. */
static ks_status put_reserved(struct walk *walk, const ks_value *object)
{
    TRY(open_container(walk, object, "{"));
    put_line_break(walk);
    ks_buffer_format(walk->out, "\"$%s\"", ks_value_span(ks_object_key(object, 0)).data);
    put_colon(walk);
    TRY(put_text(walk, ks_value_at(object, 0), "is text that is not UTF-8"));
    return close_container(walk, false, "}");
}

static ks_status put_value(struct walk *walk, const ks_value *value, struct old_text old,
                           struct outline **outline);

static ks_status put_item(struct walk *walk, const ks_value *container, size_t index,
                          struct old_text old, struct outline **outline)
{
    walk->path[walk->depth - 1].index = index;
    put_line_break(walk);
    if (value_kind(container) == KS_KIND_ARRAY)
        return put_value(walk, value_element(container, index), old, outline);
    TRY(put_text(walk, value_key(container, index), "has a key that is not UTF-8"));
    put_colon(walk);
    return put_value(walk, value_member(container, index), old, outline);
}

/* Copy or write one item of the container whose text begins at `start`, and note where it ends. */
static ks_status put_outlined_item(struct walk *walk, const ks_value *container, size_t index,
                                   size_t position, size_t start, struct old_text old)
{
    struct old_text inner = {0};
    ks_span same =
        old.outline ? outline_find(old, container, index, position, &inner) : (ks_span){0};
    struct outline *outline = same.data ? inner.outline : NULL;
    ks_status status = same.data ? emit(walk->out, same.data, same.size)
                                 : put_item(walk, container, index, inner, &outline);
    if (inner.outline && !same.data)
        outline_free(inner.outline);

    struct outline_item *item =
        status == KS_OK ? (void *)emit_room(&walk->items, sizeof *item) : NULL;
    if (!item) {
        outline_free(outline);
        return status == KS_OK ? KS_NO_MEMORY : status;
    }
    *item = (struct outline_item){(uint32_t)index, (uint32_t)(walk->out->size - start), outline};
    walk->items.size += sizeof *item;
    return KS_OK;
}

static bool is_sorted_here(const struct walk *walk, const ks_value *container)
{
    uint32_t order = walk->style->order;
    return order != KS_JSON_ORDER_KEPT && value_kind(container) == KS_KIND_OBJECT &&
           (order != KS_JSON_ORDER_SORTED_BELOW || walk->depth > 1);
}

static ks_status rank_keys(struct walk *walk, const ks_value *object, const struct outline *old)
{
    size_t count = value_count(object);
    struct ranked_key *keys = (void *)emit_room(&walk->keys, count * sizeof *keys);
    if (!keys)
        return KS_NO_MEMORY;
    walk->keys.size += count * sizeof *keys;
    if (!outline_has_keys_of(old, object))
        order_keys(object, walk->style->order, keys);
    else
        for (size_t i = 0; i < count; i++)
            keys[i].index = old->items[i].index;
    return KS_OK;
}

static ks_status put_items(struct walk *walk, const ks_value *container, size_t start,
                           struct old_text old, bool outlining)
{
    size_t count = value_count(container), first_key = walk->keys.size;
    bool sorted = is_sorted_here(walk, container);
    if (sorted)
        TRY(rank_keys(walk, container, old.outline));
    for (size_t i = 0; i < count; i++) {
        size_t index = sorted ? ((struct ranked_key *)(walk->keys.data + first_key))[i].index : i;
        if (i)
            put(walk, ",");
        TRY(outlining ? put_outlined_item(walk, container, index, i, start, old)
                      : put_item(walk, container, index, old, NULL));
    }
    walk->keys.size = first_key;
    return KS_OK;
}

/* Gather the items of the container just written, which has `size` bytes of text. */
static ks_status make_outline(struct walk *walk, const ks_value *container, size_t size,
                              struct outline **outline)
{
    size_t count = value_count(container);
    size_t first = walk->items.size - count * sizeof(struct outline_item);
    if (count && size >= SHORTEST_OUTLINED) {
        *outline = outline_new(container, size, (void *)(walk->items.data + first), count);
        if (!*outline)
            return KS_NO_MEMORY;
    }
    walk->items.size = first;
    return KS_OK;
}

static ks_status put_container(struct walk *walk, const ks_value *container, struct old_text old,
                               struct outline **outline)
{
    bool is_object = value_kind(container) == KS_KIND_OBJECT;
    size_t start = walk->out->size;
    if (old.outline && value_kind(old.outline->container) != value_kind(container))
        old = (struct old_text){0};
    TRY(open_container(walk, container, is_object ? "{" : "["));
    TRY(put_items(walk, container, start, old, outline != NULL));
    TRY(close_container(walk, value_count(container) == 0, is_object ? "}" : "]"));
    return outline ? make_outline(walk, container, walk->out->size - start, outline) : KS_OK;
}

static ks_status put_value(struct walk *walk, const ks_value *value, struct old_text old,
                           struct outline **outline)
{
    switch (value_kind(value)) {
    case KS_KIND_NULL:
        return put(walk, "null");
    case KS_KIND_BOOL:
        return value_bool(value) ? put(walk, "true") : put(walk, "false");
    case KS_KIND_TEXT:
        return put_text(walk, value, "is text that is not UTF-8");
    case KS_KIND_BYTES:
        return put_bytes(walk, value);
    case KS_KIND_ARRAY:
        return put_container(walk, value, old, outline);
    case KS_KIND_OBJECT:
        return style_reserves(walk->style, value) ? put_reserved(walk, value)
                                                  : put_container(walk, value, old, outline);
    default:
        return put_number(walk, value);
    }
}

static ks_status report(const struct walk *walk, ks_status status, ks_error **err)
{
    if (status == KS_NO_MEMORY)
        return error_no_memory(err);
    ks_buffer pointer = {0};
    for (const struct step *step = walk->path; step < walk->path + walk->depth; step++) {
        /* A message must be UTF-8, so the pointer leaves out a key that is not. */
        ks_trail trail = ks_trail_child(NULL, step->container, step->index);
        if (ks_utf8_check(trail.key) == trail.key.size)
            ks_pointer_append_trail(&pointer, &trail);
    }
    const char *subject = pointer.size || pointer.failed ? ks_buffer_text(&pointer) : "the value";
    if (!subject)
        status = error_no_memory(err);
    else if (status == KS_TOO_LARGE)
        status = ks_error_format(err, status, NULL, "%s is nested more than %zu levels deep",
                                 subject, walk->depth);
    else
        status = ks_error_format(err, status, NULL, "%s %s", subject, walk->cause);
    ks_buffer_free(&pointer);
    return status;
}

ks_status write_document(const ks_value *value, const ks_json_style *style, ks_buffer *into,
                         struct old_text old, struct outline **outline, ks_error **err)
{
    if (!value)
        return ks_error_set(err, KS_MISUSE, NULL, "there is no value to write as JSON");
    struct walk walk = {style, into};
    size_t start = into->size;
    bool had_failed = into->failed;
    ks_status status = put_value(&walk, value, old, outline);
    if (status == KS_OK && (style->flags & KS_JSON_FINAL_NEWLINE))
        status = put(&walk, "\n");
    if (status != KS_OK) {
        status = report(&walk, status, err);
        into->size = start;
        into->failed = had_failed;
    }
    for (size_t at = 0; at < walk.items.size; at += sizeof(struct outline_item))
        outline_free(((struct outline_item *)(walk.items.data + at))->inner);
    ks_buffer_free(&walk.items);
    ks_buffer_free(&walk.keys);
    return status;
}

ks_status ks_json_write(const ks_value *value, const ks_json_style *style, ks_buffer *into,
                        ks_error **err)
{
    ks_json_style resolved;
    TRY(style_resolve(style, &resolved, err));
    return write_document(value, &resolved, into, (struct old_text){0}, NULL, err);
}
