#include "trailer.h"

#include "portable/endian.h"

#include <keepsake/json.h>

enum { LENGTH_SIZE = 4 };

static const char *const members[] = {"schema_id", "version", "generation", "time", NULL};

static const ks_json_style style = {.size = sizeof style, .flags = KS_JSON_BYTES};

bool seal_trailer_is_needed(const ks_call *call)
{
    for (const char *const *name = members; *name; name++)
        if (ks_call_stores_meta(call, *name) == KS_PLUGIN_FILTER)
            return true;
    return false;
}

static ks_status write_members(ks_call *call, ks_buffer *into, ks_error **err)
{
    ks_value *sealed = ks_value_new_object();
    ks_status status = sealed ? KS_OK : KS_NO_MEMORY;
    for (const char *const *name = members; status == KS_OK && *name; name++) {
        const ks_value *member = ks_object_get(*ks_call_meta(call), *name);
        if (member && ks_call_stores_meta(call, *name))
            status = ks_object_put(&sealed, *name, ks_value_retain(member));
    }
    if (status == KS_OK)
        status = ks_error_prefix(err, ks_json_write(sealed, &style, into, err), "in the meta");
    ks_value_release(sealed);
    return status;
}

ks_status seal_trailer_write(ks_call *call, ks_buffer *into, ks_error **err)
{
    ks_status status = write_members(call, into, err);
    if (status != KS_OK)
        return status;
    if (into->size > SEAL_MAX_TRAILER - LENGTH_SIZE)
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "the meta that is sealed has %zu bytes: the limit is %d", into->size,
                               SEAL_MAX_TRAILER - LENGTH_SIZE);
    char size[LENGTH_SIZE];
    store_le(size, sizeof size, into->size);
    return ks_buffer_append(into, size, sizeof size);
}

/* A member that the trailer lacks is removed, since an outer filter's header may have gained it. */
static ks_status replace_members(const ks_value *sealed, ks_value **meta)
{
    ks_status status = KS_OK;
    for (const char *const *name = members; status == KS_OK && *name; name++) {
        const ks_value *member = ks_object_get(sealed, *name);
        if (member)
            status = ks_object_put(meta, *name, ks_value_retain(member));
        else if (ks_object_get(*meta, *name))
            status = ks_object_remove(meta, *name);
    }
    return status;
}

/*
 * A schema looks for the version in meta only if its wiring stores that. Were the frame cut off,
 * a former wiring without one would take the save for unversioned, and migrate it again.
 */
static bool has_lost_its_header(const ks_call *call, const ks_value *sealed)
{
    return ks_call_purpose(call) != KS_PURPOSE_INSPECT && ks_object_get(sealed, "version") &&
           !ks_call_stores_meta(call, "version");
}

static ks_status read_members(ks_call *call, ks_span text, ks_error **err)
{
    ks_value *sealed;
    ks_status status =
        ks_error_prefix(err, ks_json_read(text, &style, &sealed, NULL, err), "in the sealed meta");
    if (status != KS_OK)
        return status;
    if (ks_value_kind(sealed) != KS_KIND_OBJECT)
        status = ks_error_set(err, KS_DAMAGED, NULL, "the sealed meta is not an object");
    else if (has_lost_its_header(call, sealed))
        status = ks_error_set(err, KS_FOREIGN, NULL,
                              "the save was sealed for a wiring that stores its version");
    else
        status = replace_members(sealed, ks_call_meta(call));
    ks_value_release(sealed);
    return status;
}

ks_status seal_trailer_take(ks_call *call, ks_buffer *plain, ks_error **err)
{
    if (plain->size < LENGTH_SIZE)
        return ks_error_set(err, KS_DAMAGED, NULL, "the sealed meta is missing");
    plain->size -= LENGTH_SIZE;
    size_t size = (size_t)load_le(plain->data + plain->size, LENGTH_SIZE);
    if (size > plain->size || size > SEAL_MAX_TRAILER - LENGTH_SIZE)
        return ks_error_set(err, KS_DAMAGED, NULL, "the sealed meta has an impossible size");
    plain->size -= size;
    return read_members(call, (ks_span){plain->data + plain->size, size}, err);
}
