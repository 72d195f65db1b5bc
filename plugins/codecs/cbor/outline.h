/*
 * Where the items of a large container lie in the bytes last written, so that the next write can
 * copy those that have not changed. An item is an element, or a member with its key. Small items
 * are grouped into runs, which keeps an outline a fraction of the size of its bytes.
 */
#ifndef CBOR_OUTLINE_H
#define CBOR_OUTLINE_H

#include <keepsake/value.h>

/* The most bytes in a run of several items. Only a container larger than this has an outline. */
enum { CBOR_RUN_SIZE = 512 };

struct cbor_run {
    size_t first, count;        /* Its items, by their index in the container. */
    size_t offset, size;        /* Its bytes, counted from the container's first. */
    uint64_t values;            /* What it adds to the count that max_values limits. */
    struct cbor_outline *inner; /* Owned. NULL unless the run is one large container. */
};

struct cbor_outline {
    const ks_value *container; /* Borrowed from the value that the encoder retains. */
    size_t size;               /* Of the container's bytes. */
    size_t run_count;
    struct cbor_run runs[];
};

/* A container as it was last written. It is all NULL if nothing is known. */
struct cbor_previous {
    struct cbor_outline *outline;
    const char *bytes;
    size_t cursors[2]; /* The next run to try, for each place where an item may have been. */
};

/* Gathers the runs of one container. Start from all zeros. */
struct cbor_outliner {
    ks_buffer closed; /* An array of struct cbor_run. */
    struct cbor_run open;
};

/* Add the run that follows the last one. Its inner outline is consumed. */
void cbor_outliner_add(struct cbor_outliner *outliner, const struct cbor_run *run);

/*
 * Free the outliner, and give the outline of the `size` bytes of `container`. It is NULL for a
 * small container, or if memory is short, which only makes the next write slower.
 */
struct cbor_outline *cbor_outliner_finish(struct cbor_outliner *outliner, const ks_value *container,
                                          size_t size);

void cbor_outline_free(struct cbor_outline *outline);

/*
 * The run of `previous` that `container` still has at `index`, which must rise from call to call.
 * Without one, `*child` is the item's likely earlier version, if that has an outline.
 */
struct cbor_run *cbor_previous_find(struct cbor_previous *previous, const ks_value *container,
                                    size_t index, struct cbor_previous *child);

#endif
