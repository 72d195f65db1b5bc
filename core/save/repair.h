/* Loading what an ordinary load refuses. Only the calls of keepsake/repair.h come this way. */
#ifndef CORE_SAVE_REPAIR_H
#define CORE_SAVE_REPAIR_H

#include "save.h"

/* The caller's change to a value. `run` may be NULL. */
struct mending {
    ks_update_fn *run;
    void *user;
};

/* mend.c */

/* load_file(), but with no schema and no check. */
ks_status load_unchecked(const struct wiring *wiring, struct formats candidates, ks_call *call,
                         ks_span bytes, ks_value **value, const struct format **used,
                         ks_error **err);

/* Migrate and mend a value that has just been decoded. It is yet to be validated for a write. */
ks_status mend_value(const struct wiring *wiring, ks_call *call, struct mending mending,
                     ks_value **value, ks_error **err);

/* salvage.c */

/* Fill the empty `rescued` and `*report` as ks_slot_salvage() does. Free both after a failure. */
ks_status salvage_bytes(const struct wiring *wiring, ks_call *call, ks_span bytes,
                        struct mending mending, ks_buffer *rescued, ks_value **report,
                        ks_error **err);

#endif
