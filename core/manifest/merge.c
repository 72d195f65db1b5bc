/* Laying one object of settings over another. */
#include "manifest.h"

#include <string.h>

typedef ks_status merge_fn(const char *key, ks_value **base, const ks_value *patch);

static ks_status merge_member(ks_value **base, ks_span key, const ks_value *patch, merge_fn *merge)
{
    if (ks_value_kind(patch) == KS_KIND_NULL) {
        ks_status status = ks_object_remove_span(base, key);
        return status == KS_MISSING ? KS_OK : status;
    }
    ks_value *member = ks_value_retain(ks_object_get_span(*base, key));
    ks_status status = merge(key.data, &member, patch);
    if (status == KS_OK)
        return ks_object_put_span(base, key, member);
    ks_value_release(member);
    return status;
}

static ks_status replace(const char *key, ks_value **base, const ks_value *patch)
{
    value_assign(base, patch);
    return KS_OK;
}

static ks_status merge_members(ks_value **base, const ks_value *patch, merge_fn *merge)
{
    if (ks_value_kind(*base) != KS_KIND_OBJECT || ks_value_kind(patch) != KS_KIND_OBJECT)
        return replace(NULL, base, patch);
    for (size_t i = 0; i < ks_value_count(patch); i++)
        TRY(merge_member(base, ks_value_span(ks_object_key(patch, i)), ks_value_at(patch, i),
                         merge));
    return KS_OK;
}

ks_status merge_shallow(ks_value **base, const ks_value *patch)
{
    return merge_members(base, patch, replace);
}

static ks_status merge_reference(const char *key, ks_value **base, const ks_value *patch)
{
    const char *ours = reference_name(*base), *theirs = reference_name(patch);
    if (!ours || (theirs && strcmp(ours, theirs) != 0))
        return replace(key, base, patch);
    if (text_of(*base)) {
        *base = ks_value_new_members(&(ks_member){"plugin", *base}, 1);
        if (!*base)
            return KS_NO_MEMORY;
    }
    return merge_shallow(base, patch);
}

static ks_status merge_slot_key(const char *key, ks_value **base, const ks_value *patch)
{
    bool is_plugin = strcmp(key, "codec") == 0 || strcmp(key, "schema") == 0;
    return (is_plugin ? merge_reference : replace)(key, base, patch);
}

ks_status merge_slot(ks_value **base, const ks_value *patch)
{
    return merge_members(base, patch, merge_slot_key);
}

static ks_status merge_named_slot(const char *key, ks_value **base, const ks_value *patch)
{
    return merge_slot(base, patch);
}

static ks_status merge_section(const char *key, ks_value **base, const ks_value *patch)
{
    if (strcmp(key, "stores") == 0)
        return merge_members(base, patch, merge_reference);
    return merge_members(base, patch, strcmp(key, "slots") == 0 ? merge_named_slot : replace);
}

ks_status merge_manifest(ks_value **base, const ks_value *patch)
{
    return merge_members(base, patch, merge_section);
}
