/* defaults.h. Both calls are one walk over the members of the defaults that the value lacks. */
#include "base/base.h"

#include <keepsake/defaults.h>
#include <keepsake/pointer.h>

#define REMOVED "$removed"

struct walk {
    bool fills;        /* Otherwise it notes. */
    ks_value *removed; /* An object, whose keys are pointers. */
    ks_buffer pointer;
};

static bool is_record(const ks_value *value)
{
    size_t count = ks_value_count(value) - (ks_object_get(value, "$version") != NULL);
    bool has_tag = false;
    for (size_t i = 0; count == 1 && i < ks_value_count(value); i++) {
        ks_span key = ks_value_span(ks_object_key(value, i));
        has_tag |= key.size && *key.data == '$' && ks_span_compare(key, ks_span_of("$version"));
    }
    return ks_value_kind(value) == KS_KIND_OBJECT && !has_tag;
}

static ks_status visit_lacking(struct walk *walk, ks_value **record, const ks_trail *trail,
                               const ks_value *usual)
{
    walk->pointer.size = 0;
    TRY(ks_pointer_append_trail(&walk->pointer, trail));
    ks_span pointer = ks_buffer_span(&walk->pointer);
    if (!walk->fills)
        return ks_object_put_span(&walk->removed, pointer, ks_value_new_bool(true));
    if (ks_object_get_span(walk->removed, pointer))
        return KS_OK;
    return ks_object_put_span(record, trail->key, ks_value_retain(usual));
}

static ks_status visit(struct walk *walk, ks_value **record, const ks_value *defaults,
                       const ks_trail *trail)
{
    if (!is_record(*record) || !is_record(defaults))
        return KS_OK;
    for (size_t i = 0; i < ks_value_count(defaults); i++) {
        ks_trail here = ks_trail_child(trail, defaults, i);
        const ks_value *before = ks_object_get_span(*record, here.key);
        if (!before) {
            TRY(visit_lacking(walk, record, &here, ks_value_at(defaults, i)));
            continue;
        }
        ks_value *member = ks_value_retain(before);
        ks_status status = visit(walk, &member, ks_value_at(defaults, i), &here);
        if (status == KS_OK && member != before)
            status = ks_object_put_span(record, here.key, ks_value_retain(member));
        ks_value_release(member);
        TRY(status);
    }
    return KS_OK;
}

static ks_status apply(ks_value **value, const ks_value *defaults, bool fills, ks_error **err)
{
    const ks_value *noted = ks_object_get(*value, REMOVED);
    struct walk walk = {fills, noted ? ks_value_retain(noted) : ks_value_new_object()};
    ks_value *changed = ks_value_retain(*value);
    ks_status status = walk.removed ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK && noted)
        status = ks_object_remove(&changed, REMOVED);
    if (status == KS_OK)
        status = visit(&walk, &changed, defaults, NULL);
    if (status == KS_OK && !fills && ks_value_count(walk.removed))
        status = ks_object_put(&changed, REMOVED, ks_value_retain(walk.removed));
    if (status == KS_OK)
        value_assign(value, changed);
    ks_value_release(changed);
    ks_value_release(walk.removed);
    ks_buffer_free(&walk.pointer);
    return error_return(err, status, NULL);
}

ks_status ks_value_note_removed(ks_value **value, const ks_value *defaults, ks_error **err)
{
    if (ks_object_get(*value, REMOVED))
        return ks_error_set(err, KS_INVALID, NULL, "/" REMOVED ": this name is Keepsake's own");
    return apply(value, defaults, false, err);
}

ks_status ks_value_fill_defaults(ks_value **value, const ks_value *defaults, ks_error **err)
{
    return apply(value, defaults, true, err);
}
