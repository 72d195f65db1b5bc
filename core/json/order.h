/* The orders in which an object's members can be written. */
#ifndef CORE_JSON_ORDER_H
#define CORE_JSON_ORDER_H

#include <keepsake/json.h>

struct ranked_key {
    ks_span key;
    size_t index; /* of the member in its object */
};

/* Fill `keys`, one for each member of `object`, in a KS_JSON_ORDER_* other than KEPT. */
void order_keys(const ks_value *object, uint32_t order, struct ranked_key *keys);

#endif
