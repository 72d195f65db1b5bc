/* The places that a game sets in the meta of its writes: items by JSON Pointer, oldest first. */
#ifndef CORE_SLOT_OVERLAY_H
#define CORE_SLOT_OVERLAY_H

#include <keepsake/pointer.h>

/* `*overlay` may start as NULL. `item` is consumed. A failure changes nothing. */
ks_status overlay_add(ks_value **overlay, const char *pointer, ks_value *item, ks_error **err);

/* `overlay` may be NULL. */
ks_status overlay_apply(const ks_value *overlay, ks_value **meta);

#endif
