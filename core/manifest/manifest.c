/* Reading the manifest. */
#include "manifest.h"

#include "platform/platform.h"

#include <keepsake/json.h>

#include <string.h>

enum { LARGEST_FILE = 64 * 1024 * 1024 };

static ks_status read_bytes(const struct manifest *manifest, const char *path, ks_buffer *into,
                            ks_error **err)
{
    ks_error *error = NULL;
    ks_status status = manifest->read ? manifest->read(manifest->read_user, path, into, &error)
                                      : file_read(path, LARGEST_FILE, into, &error);
    if (into->size > LARGEST_FILE)
        status = ks_error_set(&error, KS_TOO_LARGE, NULL, "it is larger than 64 MiB");
    return error_return(err, into->failed ? KS_NO_MEMORY : status, error);
}

static ks_status parse(const struct manifest *manifest, const char *path, const char *text,
                       ks_value **value, ks_error **err)
{
    static const ks_json_style style = {.size = sizeof style,
                                        .flags = KS_JSON_BYTES | KS_JSON_COMMENTS};
    if (text)
        return ks_json_read(ks_span_of(text), &style, value, NULL, err);

    ks_buffer bytes = {0};
    ks_status status = read_bytes(manifest, path, &bytes, err);
    if (status == KS_OK)
        status = ks_json_read(ks_buffer_span(&bytes), &style, value, NULL, err);
    ks_buffer_free(&bytes);
    return status;
}

ks_status manifest_parse(const struct manifest *manifest, const char *path, const char *text,
                         ks_value **value, ks_error **err)
{
    *value = NULL;
    ks_status status = parse(manifest, path, text, value, err);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_error_prefix(err, KS_CONFIG, "%s", path);
}

/* Fixed now, so that a game may change its current folder later. */
static ks_status find_folder(struct manifest *manifest, const char *path, ks_error **err)
{
    ks_buffer folder = {0};
    path = path ? path : "keepsake.json";
    ks_status status =
        manifest->read ? ks_buffer_format(&folder, "%s", path) : path_absolute(path, &folder, err);
    while (folder.size > 0 && !strchr(platform.separators, folder.data[folder.size - 1]))
        folder.size--;
    manifest->folder = text_take(&folder);
    if (status == KS_UNAVAILABLE)
        return ks_error_prefix(err, KS_CONFIG, "cannot find the current folder");
    return manifest->folder ? status : KS_NO_MEMORY;
}

static ks_status set_user_folder(struct manifest *manifest, const char *folder, ks_error **err)
{
    if (!folder)
        return KS_OK;
    if (!path_is_absolute(folder))
        return ks_error_format(err, KS_MISUSE, NULL,
                               "user_folder must be an absolute path on disk, not \"%s\"", folder);
    manifest->user_folder = ks_value_new_text(folder);
    return manifest->user_folder ? KS_OK : KS_NO_MEMORY;
}

ks_status manifest_read(struct manifest *manifest, const char *path,
                        const ks_context_options *options, ks_error **err)
{
    manifest->read = options->read;
    manifest->read_user = options->read_user;
    TRY(set_user_folder(manifest, options->user_folder, err));
    manifest->label = ks_value_new_text(path ? path : "the manifest");
    if (!manifest->label)
        return KS_NO_MEMORY;
    TRY(find_folder(manifest, path, err));

    const char *label = text_of(manifest->label), *text = options->manifest_text;
    ks_value *written;
    TRY(manifest_parse(manifest, label, path || text ? text : "{}", &written, err));
    ks_status status = manifest_resolve(manifest, written, err);
    ks_value_release(written);
    return ks_error_prefix(err, status, "%s", label);
}

void manifest_free(struct manifest *manifest)
{
    ks_value_release(manifest->user_folder);
    ks_value_release(manifest->written);
    ks_value_release(manifest->root);
    ks_value_release(manifest->folder);
    ks_value_release(manifest->label);
}

const ks_value *manifest_stores(const struct manifest *manifest)
{
    return ks_object_get(manifest->root, "stores");
}

const char *manifest_profiles(const struct manifest *manifest)
{
    return text_of(ks_object_get(manifest->root, "profiles"));
}

const ks_value *manifest_slots(const struct manifest *manifest)
{
    return ks_object_get(manifest->root, "slots");
}

ks_status manifest_error(const struct manifest *manifest, const char *section, const char *key,
                         ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "%s: /%s/%s", text_of(manifest->label), section, key);
}
