#ifndef CORE_SLOT_HOLDABLE_H
#define CORE_SLOT_HOLDABLE_H

#include <keepsake/codec.h>

/* Refuse, naming the place, a kind that `codec` does not hold, bad UTF-8, or too great a depth. */
ks_status check_holdable(const ks_codec *codec, const ks_value *value, ks_error **err);

#endif
