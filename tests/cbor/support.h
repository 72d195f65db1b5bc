/* A cbor slot, spoken to in hex. Results live until the test ends. */
#ifndef CBOR_SUPPORT_H
#define CBOR_SUPPORT_H

#include "support/fixture.h"

/* The self-described tag, which begins every save that the codec writes. */
#define MARK "d9d9f7"

ks_slot *cbor_slot(void);

ks_span encoded(ks_slot *slot, const ks_value *value);
const ks_value *decoded(ks_slot *slot, ks_span bytes);

/* How a load of the bytes ends, with its error in `failure`. */
ks_status decode(ks_slot *slot, ks_span bytes);

/* `hex` after the mark. */
ks_span marked(const char *hex);

#endif
