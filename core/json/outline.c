#include "outline.h"

#include "value/value.h"

#include <stdlib.h>
#include <string.h>

struct outline *outline_new(const ks_value *container, size_t size,
                            const struct outline_item *items, size_t count)
{
    struct outline *outline = malloc(sizeof *outline + count * sizeof *items);
    if (!outline)
        return NULL;
    *outline = (struct outline){container, size, count};
    memcpy(outline->items, items, count * sizeof *items);
    return outline;
}

void outline_free(struct outline *outline)
{
    for (size_t i = 0; outline && i < outline->count; i++)
        if (outline->items[i].inner)
            outline_free(outline->items[i].inner);
    free(outline);
}

/* Elements have no keys, so any two of them agree. */
static inline bool same_key(const ks_value *a, size_t in_a, const ks_value *b, size_t in_b)
{
    if (value_kind(a) == KS_KIND_ARRAY)
        return true;
    const ks_value *left = value_key(a, in_a), *right = value_key(b, in_b);
    return left == right || ks_span_compare(value_span(left), value_span(right)) == 0;
}

static inline const ks_value *child(const ks_value *container, size_t index)
{
    return value_kind(container) == KS_KIND_ARRAY ? value_element(container, index)
                                                  : value_member(container, index);
}

bool outline_has_keys_of(const struct outline *outline, const ks_value *container)
{
    if (!outline || outline->count != value_count(container))
        return false;
    for (size_t i = 0; i < outline->count; i++)
        if (!same_key(outline->container, i, container, i))
            return false;
    return true;
}

static struct old_text take_inner(struct old_text old, struct outline_item *item)
{
    struct outline *inner = item->inner;
    item->inner = NULL;
    return (struct old_text){inner, inner ? old.text + item->end - inner->size : NULL};
}

ks_span outline_find(struct old_text old, const ks_value *container, size_t index, size_t position,
                     struct old_text *inner)
{
    /* An insertion or removal leaves each item as far as it was from the start or from the end. */
    size_t guesses[] = {position, position + old.outline->count - value_count(container)};
    struct outline_item *changed = NULL;
    for (size_t i = 0; i < 2; i++) {
        if (guesses[i] >= old.outline->count)
            continue;
        struct outline_item *item = &old.outline->items[guesses[i]];
        if (!same_key(old.outline->container, item->index, container, index))
            continue;
        if (child(old.outline->container, item->index) == child(container, index)) {
            size_t start = (guesses[i] ? item[-1].end : 0) + 1;
            *inner = take_inner(old, item);
            return (ks_span){old.text + start, item->end - start};
        }
        changed = changed ? changed : item;
    }
    *inner = changed ? take_inner(old, changed) : (struct old_text){0};
    return (ks_span){0};
}
