/* Applying what ks_value_diff() lists. */
#include <keepsake/compare.h>

#include "value.h"

#include "base/base.h"

#include <string.h>

struct difference {
    bool has_pointer;
    const char *at;
    const ks_value *from, *to;
};

static struct difference difference_at(const ks_value *differences, size_t index)
{
    const ks_value *item = ks_value_at(differences, index), *at = ks_object_get(item, "at");
    /* A NUL would cut the pointer short, and so lead to another place. */
    bool is_whole = text_of(at) && strlen(text_of(at)) == ks_value_span(at).size;
    return (struct difference){is_whole, is_whole ? text_of(at) : "", ks_object_get(item, "from"),
                               ks_object_get(item, "to")};
}

static ks_status refuse_changed(const char *at, ks_error **err)
{
    return ks_error_format(err, KS_CONFLICT, NULL,
                           "\"%s\" is not as it was when the difference was taken", at);
}

static ks_status check(const ks_value *value, const ks_value *differences, ks_error **err)
{
    if (value_kind(differences) != KS_KIND_ARRAY)
        return ks_error_set(err, KS_INVALID, NULL, "the differences are not an array");
    for (size_t i = 0; i < value_count(differences); i++) {
        struct difference change = difference_at(differences, i);
        if (!change.has_pointer || (*change.at && *change.at != '/') ||
            (!change.from && !change.to))
            return ks_error_format(err, KS_INVALID, NULL,
                                   "difference %zu needs a pointer \"at\", and \"from\" or \"to\"",
                                   i);
        if (!ks_value_equal(ks_value_get(value, change.at), change.from, KS_EQUAL_NUMBERS))
            return refuse_changed(change.at, err);
    }
    return KS_OK;
}

/* ks_value_set() would make up a missing parent, and adds to an array only at "-". */
static ks_status add(ks_value **value, struct difference change, ks_buffer *pointer, ks_error **err)
{
    const char *last = strrchr(change.at, '/');
    pointer->size = 0;
    ks_buffer_append(pointer, change.at, (size_t)(last - change.at));
    const ks_value *parent = ks_value_get(*value, ks_buffer_text(pointer));
    if (pointer->failed)
        return error_no_memory(err);
    if (value_kind(parent) == KS_KIND_OBJECT)
        return ks_value_set(value, change.at, value_retain(change.to), err);
    if (value_kind(parent) != KS_KIND_ARRAY)
        return refuse_changed(change.at, err);

    if (ks_buffer_format(pointer, "/-") != KS_OK || !ks_buffer_text(pointer))
        return error_no_memory(err);
    TRY(ks_value_set(value, pointer->data, value_retain(change.to), err));
    return ks_value_get(*value, change.at) ? KS_OK : refuse_changed(change.at, err);
}

static ks_status apply(ks_value **value, const ks_value *differences, ks_buffer *pointer,
                       ks_error **err)
{
    for (size_t i = 0; i < value_count(differences); i++) {
        struct difference change = difference_at(differences, i);
        if (change.to && (change.from || !*change.at))
            TRY(ks_value_set(value, change.at, value_retain(change.to), err));
        else if (change.to)
            TRY(add(value, change, pointer, err));
    }
    /* Backwards, so that removing one element does not move the next to be removed. */
    for (size_t i = value_count(differences); i-- > 0;) {
        struct difference change = difference_at(differences, i);
        if (!change.to && *change.at)
            TRY(ks_value_unset(value, change.at, err));
        else if (!change.to)
            value_assign(value, NULL);
    }
    return KS_OK;
}

ks_status ks_value_patch(ks_value **value, const ks_value *differences, ks_error **err)
{
    TRY(check(*value, differences, err));
    ks_buffer pointer = {0};
    ks_value *patched = value_retain(*value);
    ks_status status = apply(&patched, differences, &pointer, err);
    if (status == KS_OK)
        value_assign(value, patched);
    ks_value_release(patched);
    ks_buffer_free(&pointer);
    return status;
}
