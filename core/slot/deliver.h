#ifndef CORE_SLOT_DELIVER_H
#define CORE_SLOT_DELIVER_H

#include <keepsake/error.h>

/* Finish and deliver the requests of a slot that is closing, or with NULL of a whole context. */
ks_status deliver_last(ks_context *context, ks_slot *slot, ks_error **err);

#endif
