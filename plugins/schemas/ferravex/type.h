/* One of Ferravex's typed saves. */
#ifndef FERRAVEX_TYPE_H
#define FERRAVEX_TYPE_H

#include "form.h"

#define FERRAVEX_WEEK_SECONDS 604800
#define FERRAVEX_WEEK_US (FERRAVEX_WEEK_SECONDS * UINT64_C(1000000))

struct ferravex_type {
    const char *name;
    uint64_t schema_id;
    uint32_t version;
    uint32_t max_bytes;

    /* The fields of a missing save; NULL if memory is short. */
    ks_value *(*initial)(void);

    /* Keep the fields of a save of `version`, as the current version has them. */
    void (*read)(struct ferravex_form *form, uint64_t version);

    /* Optional. Whether the fields that `read` left out are ones that a write may discard. */
    bool (*may_discard_others)(const ks_value *fields);

    /* The view of valid fields; NULL if memory is short. */
    ks_value *(*view)(const ks_value *fields);

    /* Optional. The action `set`. */
    ks_status (*set)(const ks_value *args, ks_value **fields, ks_error **err);
};

extern const struct ferravex_type ferravex_preferences, ferravex_records, ferravex_ghost,
    ferravex_orchard;

/* The action `record`, and the check of its arguments. */
ks_status ferravex_validate_attempt(const ks_value *args, ks_error **err);
ks_status ferravex_record(const ks_value *args, ks_value **book, ks_error **err);

/* An object of the listed ks_members. */
#define FERRAVEX_OBJECT(members) ks_value_new_members(members, sizeof(members) / sizeof *(members))

/* Append `item`, which is consumed. If memory is short, the array is released and becomes NULL. */
static inline void ferravex_append(ks_value **array, ks_value *item)
{
    if (!*array) {
        ks_value_release(item);
    } else if (ks_array_append(array, item) != KS_OK) {
        ks_value_release(*array);
        *array = NULL;
    }
}

static inline uint64_t ferravex_field(const ks_value *fields, const char *key)
{
    return ks_value_get_u64(ks_object_get(fields, key), "", 0);
}

#endif
