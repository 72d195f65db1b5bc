#include "outline.h"

#include <stdlib.h>
#include <string.h>

static void free_inner_outlines(struct cbor_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cbor_outline_free(runs[i].inner);
}

void cbor_outline_free(struct cbor_outline *outline)
{
    if (outline)
        free_inner_outlines(outline->runs, outline->run_count);
    free(outline);
}

static void close_run(struct cbor_outliner *outliner)
{
    if (ks_buffer_append(&outliner->closed, &outliner->open, sizeof outliner->open) != KS_OK)
        cbor_outline_free(outliner->open.inner);
}

/* A run with an inner outline is over CBOR_RUN_SIZE by itself, so it never joins another. */
void cbor_outliner_add(struct cbor_outliner *outliner, const struct cbor_run *run)
{
    struct cbor_run *open = &outliner->open;
    if (open->count && open->size + run->size <= CBOR_RUN_SIZE) {
        open->count += run->count;
        open->size += run->size;
        open->values += run->values;
        return;
    }
    if (open->count)
        close_run(outliner);
    *open = *run;
}

struct cbor_outline *cbor_outliner_finish(struct cbor_outliner *outliner, const ks_value *container,
                                          size_t size)
{
    if (size <= CBOR_RUN_SIZE)
        return NULL;
    close_run(outliner);
    ks_buffer *runs = &outliner->closed;
    size_t count = runs->size / sizeof(struct cbor_run);
    struct cbor_outline *outline = runs->failed ? NULL : malloc(sizeof *outline + runs->size);
    if (outline) {
        *outline = (struct cbor_outline){container, size, count};
        memcpy(outline->runs, runs->data, runs->size);
    } else {
        free_inner_outlines((void *)runs->data, count);
    }
    ks_buffer_free(runs);
    return outline;
}

/* Elements have no keys, so any two of them agree, and none agrees with a member. */
static bool is_same_key(const ks_value *a, const ks_value *b)
{
    return a == b || (a && b && ks_span_compare(ks_value_span(a), ks_value_span(b)) == 0);
}

/* The old container is retained and so cannot change: the same address is the same value. */
static bool is_unchanged(const ks_value *old, const struct cbor_run *run, const ks_value *container,
                         size_t index)
{
    for (size_t i = 0; i < run->count; i++)
        if (ks_value_at(old, run->first + i) != ks_value_at(container, index + i) ||
            !is_same_key(ks_object_key(old, run->first + i), ks_object_key(container, index + i)))
            return false;
    return true;
}

static struct cbor_run *run_that_begins_at(struct cbor_outline *outline, size_t *cursor,
                                           size_t first)
{
    while (*cursor < outline->run_count && outline->runs[*cursor].first < first)
        ++*cursor;
    bool found = *cursor < outline->run_count && outline->runs[*cursor].first == first;
    return found ? &outline->runs[*cursor] : NULL;
}

struct cbor_run *cbor_previous_find(struct cbor_previous *previous, const ks_value *container,
                                    size_t index, struct cbor_previous *child)
{
    /* An insertion or removal leaves each item as far as it was from the start or from the end. */
    const ks_value *old = previous->outline->container;
    size_t from_end = ks_value_count(container) - index, old_count = ks_value_count(old);
    size_t places[] = {index, from_end <= old_count ? old_count - from_end : 0};

    for (size_t i = 0; i < 2; i++) {
        struct cbor_run *run =
            run_that_begins_at(previous->outline, &previous->cursors[i], places[i]);
        if (run && is_unchanged(old, run, container, index))
            return run;
        if (run && run->inner && !child->outline &&
            is_same_key(ks_object_key(old, run->first), ks_object_key(container, index))) {
            size_t start = run->offset + run->size - run->inner->size;
            *child = (struct cbor_previous){run->inner, previous->bytes + start};
        }
    }
    return NULL;
}
