/* Says what is wrong with a JSON text and where, as its author sees it. Each gives KS_DAMAGED. */
#ifndef CORE_JSON_DIAGNOSE_H
#define CORE_JSON_DIAGNOSE_H

#include "mask.h"

#include <jansson.h>

/* KS_OK, unless `source` is empty or in a wider encoding than UTF-8. */
ks_status diagnose_opening(ks_span source, ks_error **err);

/* The fault at which the exactness pass stopped. */
ks_status diagnose_mask(const struct mask *mask, ks_error **err);

/* What jansson found in the rewritten text. */
ks_status diagnose_syntax(const struct mask *mask, const json_error_t *found, ks_error **err);

/* That the nth string, counting keys and from 1, should have been base64. */
ks_status diagnose_base64(ks_span source, size_t nth, ks_error **err);

#endif
