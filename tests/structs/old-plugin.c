/* A schema for release 1.0's headers. It takes every array apart, and puts it together again. */
#include <keepsake/schema.h>

static ks_status rebuild(ks_value **value)
{
    ks_value *old = *value;
    bool is_array = ks_value_kind(old) == KS_KIND_ARRAY;
    if (!is_array && ks_value_kind(old) != KS_KIND_OBJECT)
        return KS_OK;
    *value = is_array ? ks_value_new_array() : ks_value_new_object();
    ks_status status = *value ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(old); i++) {
        ks_value *item = ks_value_retain(ks_value_at(old, i));
        status = rebuild(&item);
        if (status != KS_OK)
            ks_value_release(item);
        else if (is_array)
            status = ks_array_append(value, item);
        else
            status = ks_object_put(value, ks_value_span(ks_object_key(old, i)).data, item);
    }
    ks_value_release(old);
    return status;
}

static ks_status visit(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    return rebuild(value);
}

static const ks_schema schema = {
    .plugin = {.size = sizeof schema,
               .abi = KS_ABI,
               .kind = KS_PLUGIN_SCHEMA,
               .name = "rebuild",
               .summary = "Written for 1.0"},
    .load = visit,
    .save = visit,
};

KS_PLUGIN_ENTRY(schema, rebuild, schema)
