/*
 * Records with the same keys, gathered a column at a time into one packed array. A number or a
 * vector then costs a copy of its bytes, and a key costs nothing. Readers see ordinary objects.
 */
#ifndef GODOT_COLUMNS_H
#define GODOT_COLUMNS_H

#include "convert.h"

/* Start from all zeros. */
struct column {
    variant_type type; /* Of every cell, while `cells` has their bytes. NIL once it has values. */
    size_t count;
    ks_buffer cells;
};

/*
 * Add `source`, which is of `type`, as bytes. False, with nothing added, if the column needs it as
 * a value: it is no number or vector, or the column has held another type.
 */
bool column_add_bytes(struct column *column, const variant *source, variant_type type);

/* Consumes `value`. False if that is NULL, or memory is short. */
bool column_add_value(struct column *column, ks_value *value);

/* The cells as a new array, or NULL if memory is short. The column is left empty. */
ks_value *column_finish(struct column *column);

#endif
