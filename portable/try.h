#ifndef PORTABLE_TRY_H
#define PORTABLE_TRY_H

#include <keepsake/error.h>

/* Return at once if a step fails. Only for functions with nothing to clean up. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        ks_status tried_ = (step);                                                                 \
        if (tried_ != KS_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#endif
