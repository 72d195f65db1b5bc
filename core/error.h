/* What the core does with errors, beyond the public calls. Each takes a NULL or empty error. */
#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include <keepsake/error.h>

/* Return at once if a step fails. Only for functions with nothing to clean up. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        ks_status tried_ = (step);                                                                 \
        if (tried_ != KS_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* Leave the one error that needs no memory, and return KS_NO_MEMORY. */
ks_status error_no_memory(ks_error **err);

/*
 * Make sure that *err describes `status`, which a callback may have returned bare or changed, and
 * return it. *err must have been empty before that callback ran. KS_OK empties it.
 */
ks_status error_settle(ks_error **err, ks_status status);

/* Settle *err, and put "<text>: " before its message. */
ks_status error_prefix(ks_error **err, ks_status status, const char *format, ...) KS_PRINTF(3, 4);

/* Give *err this reason, unless it has one. */
void error_default_reason(ks_error **err, const char *reason);

/* Share `error` through *err, and return its status. KS_OK for NULL, leaving *err alone. */
ks_status error_share(ks_error **err, const ks_error *error);

/* End a public call: settle `error`, which is consumed, and hand it to the caller. */
ks_status error_return(ks_error **err, ks_status status, ks_error *error);

#endif
