/* Bytes to a value that the game may use, and back, through all of a wiring. No I/O. */
#ifndef CORE_SLOT_CONVERT_H
#define CORE_SLOT_CONVERT_H

#include "wiring.h"

/*
 * Decode, migrate and check `bytes`, leaving their meta and changes in the call. Each route that
 * shares `place` is tried, or every route for NULL. `used` may be NULL. KS_MISSING means blank.
 */
ks_status convert_load(const struct wiring *wiring, ks_call *call, const struct route *place,
                       ks_span bytes, ks_value **value, const struct route **used, ks_error **err);

/* The same, where blank bytes are no save: for files and history entries. */
ks_status convert_load_file(const struct wiring *wiring, ks_call *call, ks_span bytes,
                            ks_value **value, const struct route **used, ks_error **err);

/* Run the game's own check, if there is one. */
ks_status convert_check(const struct wiring *wiring, const ks_value *value, ks_error **err);

/* The steps of saving, in order, with route_encode() before the last. */

/* Give the call's meta this generation, and the time. */
ks_status convert_stamp(ks_call *call, uint64_t generation);

/* Have the schema and the game accept *value, which the schema may normalise. */
ks_status convert_vet(const struct wiring *wiring, ks_call *call, ks_value **value, ks_error **err);

/* Run the filters. Unless the wiring is exact, also see that `bytes` load back as `value`. */
ks_status convert_finish(const struct wiring *wiring, ks_call *call, const ks_value *value,
                         ks_buffer *bytes, ks_error **err);

bool convert_is_exact(const struct wiring *wiring);

#endif
