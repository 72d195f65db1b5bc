/*
 * Where the items of a container lie in the text last written, so that the next write can copy the
 * ones that have not changed. An item is an element, or a member with its key, and includes the
 * line break before it. Positions count items in the order they were written.
 */
#ifndef CORE_JSON_OUTLINE_H
#define CORE_JSON_OUTLINE_H

#include <keepsake/value.h>

struct outline_item {
    uint32_t index;        /* in the container */
    uint32_t end;          /* from the container's opening bracket */
    struct outline *inner; /* owned; NULL for a scalar or a short container */
};

struct outline {
    const ks_value *container; /* borrowed from the document that the writer retains */
    size_t size;               /* of its text */
    size_t count;
    struct outline_item items[];
};

/* The text last written for a container of the same kind, and its outline; or all NULL. */
struct old_text {
    struct outline *outline;
    const char *text;
};

/* Takes over the items' inner outlines, unless it returns NULL. */
struct outline *outline_new(const ks_value *container, size_t size,
                            const struct outline_item *items, size_t count);

void outline_free(struct outline *outline);

/* Whether `container` has the same keys as the outlined one, so that its order still holds. */
bool outline_has_keys_of(const struct outline *outline, const ks_value *container);

/*
 * Find what became the member or element `index` of `container`, now at `position`. Returns its old
 * text if that can be copied. Otherwise `data` is NULL, and `*inner` may help with its contents.
 * Either way the outline in `*inner` is the caller's.
 */
ks_span outline_find(struct old_text old, const ks_value *container, size_t index, size_t position,
                     struct old_text *inner);

#endif
