/* What the last failed call to Windows means. */
#ifndef CORE_PLATFORM_WIN32_H
#define CORE_PLATFORM_WIN32_H

#include "portable/wide.h"

#include <keepsake/error.h>

static inline bool ran_out_of_memory(void)
{
    return GetLastError() == ERROR_NOT_ENOUGH_MEMORY;
}

static inline ks_status system_failure(ks_status status, ks_error **err)
{
    if (ran_out_of_memory())
        return KS_NO_MEMORY;
    char cause[256];
    wide_describe(GetLastError(), cause, sizeof cause);
    return ks_error_set(err, status, NULL, cause);
}

#endif
