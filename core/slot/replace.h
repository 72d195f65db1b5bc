#ifndef CORE_SLOT_REPLACE_H
#define CORE_SLOT_REPLACE_H

#include "request.h"

/* Draft a fresh start with `value`. */
ks_status replace_by_reset(const struct part *part, struct draft *draft, const ks_value *value,
                           ks_error **err);

#endif
