#include "registry.h"

#include "base/base.h"
#include "context.h"
#include "platform/platform.h"

#include <string.h>

ks_status registry_init(struct registry *registry)
{
    *registry = (struct registry){
        .lock = monitor_new(),
        .values = ks_value_new_object(),
        .functions = ks_value_new_object(),
        .files = ks_value_new_object(),
    };
    bool whole = registry->lock && registry->values && registry->functions && registry->files;
    return whole ? KS_OK : KS_NO_MEMORY;
}

void registry_free(struct registry *registry)
{
    ks_value_release(registry->files);
    ks_value_release(registry->functions);
    ks_value_release(registry->values);
    monitor_free(registry->lock);
}

static ks_status put(struct registry *registry, ks_value **table, const char *name, ks_value *item)
{
    monitor_enter(registry->lock);
    ks_status status = ks_object_put(table, name, item);
    monitor_leave(registry->lock);
    return status;
}

static ks_value *get(struct registry *registry, ks_value *const *table, const char *name)
{
    monitor_enter(registry->lock);
    ks_value *item = ks_value_retain(ks_object_get(*table, name));
    monitor_leave(registry->lock);
    return item;
}

static ks_status withdraw(struct registry *registry, const char *name)
{
    monitor_enter(registry->lock);
    ks_status status = ks_object_remove(&registry->values, name);
    monitor_leave(registry->lock);
    return status == KS_MISSING ? KS_OK : status;
}

ks_status ks_context_provide(ks_context *context, const char *name, const ks_value *value,
                             ks_error **err)
{
    struct registry *registry = &context->registry;
    ks_status status = value ? put(registry, &registry->values, name, ks_value_retain(value))
                             : withdraw(registry, name);
    return error_return(err, status, NULL);
}

ks_status ks_context_define(ks_context *context, const char *name, const char *text, ks_error **err)
{
    ks_value *value = ks_value_new_text(text);
    if (text && !value)
        return error_no_memory(err);
    ks_status status = ks_context_provide(context, name, value, err);
    ks_value_release(value);
    return status;
}

ks_status ks_context_provide_function(ks_context *context, const char *name, ks_update_fn *function,
                                      void *user, ks_error **err)
{
    struct function entry = {function, user};
    ks_value *bytes = ks_value_new_bytes((ks_span){(const char *)&entry, sizeof entry});
    struct registry *registry = &context->registry;
    return error_return(err, put(registry, &registry->functions, name, bytes), NULL);
}

ks_value *registry_values(struct registry *registry)
{
    monitor_enter(registry->lock);
    ks_value *values = ks_value_retain(registry->values);
    monitor_leave(registry->lock);
    return values;
}

bool registry_function(struct registry *registry, const char *name, struct function *function)
{
    *function = (struct function){0};
    ks_value *bytes = get(registry, &registry->functions, name);
    if (bytes)
        memcpy(function, ks_value_span(bytes).data, sizeof *function);
    ks_value_release(bytes);
    return function->run != NULL;
}

ks_status registry_file(struct registry *registry, const char *path, ks_value **value,
                        ks_error **err)
{
    *value = get(registry, &registry->files, path);
    if (*value)
        return KS_OK;
    TRY(manifest_parse(path, NULL, value, err));
    /* Failing to remember it only means reading it again. */
    put(registry, &registry->files, path, ks_value_retain(*value));
    return KS_OK;
}
