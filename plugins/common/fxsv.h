/* What the FXSV codec and the schemas of its saves agree on. */
#ifndef COMMON_FXSV_H
#define COMMON_FXSV_H

#include <keepsake/buffer.h>

#include <inttypes.h>

/* The format's error classes, as reasons. */
#define FXSV_CAPACITY "capacity"
#define FXSV_DUPLICATE_FIELD "duplicate_field"
#define FXSV_INVALID_DATA "invalid_data"
#define FXSV_UNSUPPORTED_VERSION "unsupported_version"
#define FXSV_WRONG_SCHEMA "wrong_schema"
#define FXSV_TOO_LARGE "too_large"
#define FXSV_UNAVAILABLE "unavailable"

/* The member of meta which says that a value was read from FXSV, so that its kinds are tags. */
#define FXSV_META "fxsv"

/* Whether `name` is 1 to `longest` of a-z 0-9 _ . - */
static inline bool fxsv_is_name(ks_span name, size_t longest)
{
    if (name.size == 0 || name.size > longest)
        return false;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (!((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '.' || c == '-'))
            return false;
    }
    return true;
}

/* Refuse a save of another schema, or of a later version. Wanting 0 accepts any. */
static inline ks_status fxsv_check_type(uint64_t id, uint64_t version, uint64_t wanted_id,
                                        uint64_t latest, ks_error **err)
{
    if (wanted_id && id != wanted_id)
        return ks_error_format(err, KS_FOREIGN, FXSV_WRONG_SCHEMA,
                               "the save's schema id is 0x%016" PRIx64 ", not 0x%016" PRIx64, id,
                               wanted_id);
    if (latest && version > latest)
        return ks_error_format(err, KS_TOO_NEW, FXSV_UNSUPPORTED_VERSION,
                               "the save is version %" PRIu64 ", and the latest known is %" PRIu64,
                               version, latest);
    return KS_OK;
}

#endif
