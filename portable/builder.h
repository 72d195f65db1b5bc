/*
 * What every decoder needs to build a value: a stack on which finished values wait for their
 * container, a cache of short texts, and a count of the memory taken so far.
 */
#ifndef PORTABLE_BUILDER_H
#define PORTABLE_BUILDER_H

#include <keepsake/text.h>
#include <keepsake/value.h>

#include <inttypes.h>
#include <string.h>

enum { BUILDER_CACHED_TEXTS = 512, BUILDER_LONGEST_CACHED = 32 };

/* Set `max_cost` and zero the rest. */
struct builder {
    uint64_t max_cost;
    uint64_t cost;   /* The sum of ks_value_cost() over the stack. */
    ks_buffer stack; /* Of ks_value *. */
    struct builder_text {
        ks_value *value;
        ks_span content;
        uint64_t cost;
    } texts[BUILDER_CACHED_TEXTS];
};

/* The state of the stack when a container was opened. */
struct builder_mark {
    size_t size;
    uint64_t cost;
};

static inline struct builder_mark builder_open(const struct builder *builder)
{
    return (struct builder_mark){builder->stack.size, builder->cost};
}

/* How many values, keys included, have been pushed since `mark`. */
static inline size_t builder_count(const struct builder *builder, struct builder_mark mark)
{
    return (builder->stack.size - mark.size) / sizeof(ks_value *);
}

/* The value pushed last, borrowed. */
static inline ks_value *builder_top(const struct builder *builder)
{
    return ((ks_value **)(builder->stack.data + builder->stack.size))[-1];
}

static inline ks_status builder_append(struct builder *builder, ks_value *value, uint64_t cost)
{
    ks_buffer *stack = &builder->stack;
    bool is_full = stack->capacity - stack->size < sizeof value;
    if (!value || (is_full && !ks_buffer_reserve(stack, sizeof value))) {
        ks_value_release(value);
        return KS_NO_MEMORY;
    }
    *(ks_value **)(stack->data + stack->size) = value;
    stack->size += sizeof value;
    builder->cost += cost;
    return KS_OK;
}

/* Consumes `value`, which is NULL if it could not be made. */
static inline ks_status builder_push(struct builder *builder, ks_value *value)
{
    return builder_append(builder, value, ks_value_cost(value));
}

/* A collision costs only an allocation, so a few of the bytes are enough to hash. */
static inline struct builder_text *builder_cache_entry(struct builder *builder, ks_span text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t hash = text.size;
    if (text.size)
        hash = ((hash * 31 + bytes[0]) * 31 + bytes[text.size / 2]) * 31 + bytes[text.size - 1];
    return &builder->texts[hash % BUILDER_CACHED_TEXTS];
}

/* Push text, or answer KS_DAMAGED if it is not UTF-8. */
static inline ks_status builder_push_text(struct builder *builder, ks_span text)
{
    if (ks_utf8_check(text) != text.size)
        return KS_DAMAGED;
    return builder_push(builder, ks_value_new_text_span(text));
}

/* The same for text that a save is likely to repeat, such as a key. One value serves for each. */
static inline ks_status builder_push_shared_text(struct builder *builder, ks_span text)
{
    if (text.size > BUILDER_LONGEST_CACHED)
        return builder_push_text(builder, text);
    struct builder_text *cached = builder_cache_entry(builder, text);
    if (cached->value && cached->content.size == text.size &&
        (!text.size || memcmp(cached->content.data, text.data, text.size) == 0))
        return builder_append(builder, ks_value_retain(cached->value), cached->cost);

    ks_status status = builder_push_text(builder, text);
    if (status == KS_OK) {
        ks_value *value = ks_value_retain(builder_top(builder));
        ks_value_release(cached->value);
        *cached = (struct builder_text){value, ks_value_span(value), ks_value_cost(value)};
    }
    return status;
}

/* Pop all that was pushed since `mark` into a new array or object; NULL if memory is short. */
static inline ks_value *builder_close(struct builder *builder, struct builder_mark mark,
                                      bool is_object)
{
    size_t count = builder_count(builder, mark);
    ks_value **items = count ? (ks_value **)(builder->stack.data + mark.size) : NULL;
    builder->stack.size = mark.size;
    builder->cost = mark.cost;
    return is_object ? ks_value_new_pairs(items, count / 2) : ks_value_new_items(items, count);
}

/* Pop and release all that was pushed since `mark`. */
static inline void builder_discard(struct builder *builder, struct builder_mark mark)
{
    for (; builder->stack.size > mark.size; builder->stack.size -= sizeof(ks_value *))
        ks_value_release(builder_top(builder));
    builder->cost = mark.cost;
}

/* KS_TOO_LARGE once the stack costs more than it may. Ask before each element or member. */
static inline ks_status builder_check_cost(const struct builder *builder, ks_error **err)
{
    if (builder->cost <= builder->max_cost)
        return KS_OK;
    return ks_error_format(err, KS_TOO_LARGE, NULL,
                           "the value would take more than %" PRIu64
                           " bytes of memory; to load it, raise max_bytes",
                           builder->max_cost);
}

/* Free the builder and return `status`. If that is KS_OK, `*value` gets the one value left. */
static inline ks_status builder_finish(struct builder *builder, ks_status status, ks_value **value,
                                       ks_error **err)
{
    if (status == KS_OK)
        status = builder_check_cost(builder, err);
    *value = status == KS_OK && builder->stack.size ? ks_value_retain(builder_top(builder)) : NULL;
    builder_discard(builder, (struct builder_mark){0});
    for (size_t i = 0; i < BUILDER_CACHED_TEXTS; i++)
        if (builder->texts[i].value)
            ks_value_release(builder->texts[i].value);
    ks_buffer_free(&builder->stack);
    return status;
}

#endif
