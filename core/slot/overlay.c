#include "overlay.h"

#include "base/base.h"

#include <string.h>

static ks_status check_place(const char *pointer, const ks_value *item, ks_error **err)
{
    if (!*pointer || strcmp(pointer, "/generation") == 0)
        return ks_error_format(err, KS_INVALID, NULL, "a game cannot set \"%s\" in meta", pointer);
    ks_value *trial = NULL;
    ks_status status = ks_value_set(&trial, pointer, ks_value_retain(item), err);
    ks_value_release(trial);
    return status;
}

ks_status overlay_add(ks_value **overlay, const char *pointer, ks_value *item, ks_error **err)
{
    ks_value *grown = *overlay ? ks_value_retain(*overlay) : ks_value_new_object();
    ks_status status = grown ? check_place(pointer, item, err) : KS_NO_MEMORY;
    if (status == KS_OK && ks_object_get(grown, pointer))
        status = ks_object_remove(&grown, pointer);
    if (status == KS_OK)
        status = ks_object_put(&grown, pointer, ks_value_retain(item));
    if (status == KS_OK)
        value_assign(overlay, grown);
    ks_value_release(grown);
    ks_value_release(item);
    return status == KS_NO_MEMORY ? error_no_memory(err) : status;
}

/* What an earlier release stored there must never stop a save, so it gives way if need be. */
static ks_status force(ks_value **meta, const char *pointer, const ks_value *item)
{
    ks_buffer parent = {0};
    ks_status status = ks_value_set(meta, pointer, ks_value_retain(item), NULL);
    for (size_t end = strlen(pointer); status == KS_INVALID && --end > 0;) {
        if (pointer[end] != '/')
            continue;
        parent.size = 0;
        ks_buffer_append(&parent, pointer, end);
        status = ks_buffer_text(&parent)
                     ? ks_value_set(meta, parent.data, ks_value_new_object(), NULL)
                     : KS_NO_MEMORY;
        if (status == KS_OK)
            status = ks_value_set(meta, pointer, ks_value_retain(item), NULL);
    }
    ks_buffer_free(&parent);
    return status;
}

ks_status overlay_apply(const ks_value *overlay, ks_value **meta)
{
    for (size_t i = 0; i < ks_value_count(overlay); i++) {
        const char *pointer = key_at(overlay, i);
        const ks_value *item = ks_value_at(overlay, i);
        if (ks_value_kind(item) != KS_KIND_NULL)
            TRY(force(meta, pointer, item));
        else if (ks_value_get(*meta, pointer))
            TRY(ks_value_unset(meta, pointer, NULL));
    }
    return KS_OK;
}
