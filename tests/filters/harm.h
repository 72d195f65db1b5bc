#ifndef FILTERS_HARM_H
#define FILTERS_HARM_H

#include "support/fixture.h"

/*
 * Store `value`, cut the bytes at every length, and flip each of their bits. Every result must be
 * damaged, unless it still gives `value`. Returns how many did.
 */
size_t harm_everywhere(ks_slot *slot, const ks_value *value);

/* A frame made by the documented layout alone, as anyone could. */
ks_span forge_frame(uint32_t format, const char *header, ks_span payload);

#endif
