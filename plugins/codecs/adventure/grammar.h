/* The shapes of the format and of the catalogue. */
#ifndef ADVENTURE_GRAMMAR_H
#define ADVENTURE_GRAMMAR_H

#include "shape.h"

#define ADVENTURE_FORMAT "web-scumm-save"

/* 2^53 - 1: up to here a double holds every whole number. */
#define ADVENTURE_MAX_COUNT INT64_C(9007199254740991)

enum { ADVENTURE_OLD_SCHEMA = 3, ADVENTURE_SCHEMA = 4 };

extern const struct adventure_shape adventure_state_shape;
extern const struct adventure_shape adventure_world_shape;
extern const struct adventure_shape adventure_envelope_shape;
extern const struct adventure_shape adventure_old_envelope_shape;
extern const struct adventure_shape adventure_revision_shape;
extern const struct adventure_shape adventure_meta_shape;
extern const struct adventure_shape adventure_manifest_shape;
extern const struct adventure_shape adventure_step_shape;
extern const struct adventure_shape adventure_catalogue_shape;

/* Whether `value` is the text `word`. */
bool adventure_is(const ks_value *value, const char *word);

/* `value` as a count; -1 if it is not one. */
int64_t adventure_count(const ks_value *value);

/* The double nearest to the number `value`; 0 for other kinds. */
double adventure_number(const ks_value *value);

#endif
