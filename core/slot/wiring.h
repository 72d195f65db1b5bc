/* A slot's definition brought to life: its routes, its schema, its default and its policies. */
#ifndef CORE_SLOT_WIRING_H
#define CORE_SLOT_WIRING_H

#include "manifest/names.h"
#include "route.h"

#include <keepsake/slot.h>

struct wiring {
    char slot[LONGEST_SLOT_KEY + 1];
    struct route *routes; /* The present one, and then the former ones. */
    size_t route_count;
    uint64_t max_stored; /* The most that any of them could load. */
    struct instance schema;
    ks_check_fn *check;
    void *check_user;

    ks_value *initial;
    ks_value *no_meta;
    ks_value *no_changes;
    uint32_t history;
    bool create;
    bool recover;
    bool overwrites;
};

/* `wiring` must not move afterwards, and is closed even after a failure. */
ks_status wiring_open(struct wiring *wiring, ks_call *call, const char *name,
                      const ks_value *overrides, ks_error **err);
void wiring_close(struct wiring *wiring);

/* A new value for ks_slot_info(); NULL if memory is short. */
ks_value *wiring_describe(const struct wiring *wiring);

/* The schema's descriptor, or one with every member absent. */
const ks_schema *wiring_schema(const struct wiring *wiring);

/* Whether route `index` is the first to keep its bytes where it does. */
bool wiring_is_new_place(const struct wiring *wiring, size_t index);

#endif
