#ifndef CORE_JSON_WRITE_H
#define CORE_JSON_WRITE_H

#include "outline.h"

#include <keepsake/json.h>

/*
 * ks_json_write() in a resolved style, copying from `old`, which was written in the same style.
 * `outline` is NULL if none is wanted. What it receives is the caller's even after a failure.
 */
ks_status write_document(const ks_value *value, const ks_json_style *style, ks_buffer *into,
                         struct old_text old, struct outline **outline, ks_error **err);

/* order.c */

struct ranked_key {
    ks_span key;
    size_t index; /* of the member in its object */
};

/* Fill `keys`, one for each member of `object`, in a KS_JSON_ORDER_* other than KEPT. */
void order_keys(const ks_value *object, uint32_t order, struct ranked_key *keys);

#endif
