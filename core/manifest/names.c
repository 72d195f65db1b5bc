#include "names.h"

#include "base/base.h"
#include "context.h"
#include "merge.h"
#include "options.h"

#include <stdio.h>
#include <string.h>

/* Stands for what `*` matches while a name is turned into a pattern. */
#define WILDCARD "\001"

static bool is_device(const char *name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul"};
    for (size_t i = 0; i < COUNT(devices); i++)
        if (strcmp(name, devices[i]) == 0)
            return true;
    return (strncmp(name, "com", 3) == 0 || strncmp(name, "lpt", 3) == 0) && name[3] >= '1' &&
           name[3] <= '9' && name[4] == '\0';
}

bool is_slot_name(const char *name)
{
    return is_plain_name(name) && !is_device(name);
}

bool is_family(const char *key)
{
    return *key && key[strlen(key) - 1] == '*';
}

const char *family_match(const char *key, const char *name)
{
    if (!is_family(key))
        return NULL;
    size_t prefix = strlen(key) - 1;
    return strncmp(key, name, prefix) == 0 && name[prefix] ? name + prefix : NULL;
}

ks_status slot_name_check(const char *name, ks_status status, ks_error **err)
{
    if (is_slot_name(name))
        return KS_OK;
    return ks_error_format(err, status, NULL, "\"%s\" cannot name a slot: %s", name,
                           is_device(name) ? "Windows reserves it for a device"
                                           : "use 1 to 64 of a-z, 0-9, _ and -");
}

ks_status slot_key_check(ks_span key, ks_error **err)
{
    if (strlen(key.data) != key.size)
        return ks_error_set(err, KS_CONFIG, NULL, "a slot's name cannot hold NUL");
    if (!is_family(key.data) || key.size > LONGEST_SLOT_KEY)
        return slot_name_check(key.data, KS_CONFIG, err);

    char member[LONGEST_SLOT_KEY + 1];
    snprintf(member, sizeof member, "%.*s0", (int)key.size - 1, key.data);
    return is_slot_name(member) ? KS_OK : slot_name_check(key.data, KS_CONFIG, err);
}

size_t route_count(const ks_value *definition)
{
    return 1 + ks_value_count(ks_object_get(definition, "formerly"));
}

ks_status route_keys(const ks_value *definition, size_t index, ks_value **keys)
{
    *keys = ks_value_retain(definition);
    if (index == 0)
        return KS_OK;
    return merge_slot(keys, ks_value_at(ks_object_get(definition, "formerly"), index - 1));
}

ks_status stored_name(ks_context *context, const struct scope *scope, const ks_value *keys,
                      ks_value **name, ks_error **err)
{
    const char *pattern = text_of(ks_object_get(keys, "name"));
    if (pattern)
        return scope_text(scope, pattern, name, err);

    const struct module *module;
    const char *codec = reference_name(ks_object_get(keys, "codec"));
    TRY(loader_find(&context->loader, KS_PLUGIN_CODEC, codec, &module, err));
    ks_buffer text = {0};
    ks_buffer_format(&text, "%s%s", scope->slot, module_extension(module));
    *name = text_take(&text);
    return *name ? KS_OK : KS_NO_MEMORY;
}

/* Whether `name` fits `pattern`, with the same `match` at each wildcard. */
static bool fits(const char *pattern, const char *name, ks_span *match)
{
    size_t wildcards = 0;
    for (const char *at = pattern; *at; at++)
        wildcards += *at == *WILDCARD;
    size_t fixed = strlen(pattern) - wildcards, length = strlen(name);
    *match = (ks_span){"", 0};
    if (wildcards == 0 || length <= fixed)
        return wildcards == 0 && strcmp(pattern, name) == 0;

    *match = (ks_span){name + strcspn(pattern, WILDCARD), (length - fixed) / wildcards};
    for (; *pattern; pattern++) {
        ks_span piece = *pattern == *WILDCARD ? *match : (ks_span){pattern, 1};
        if (strncmp(name, piece.data, piece.size) != 0)
            return false;
        name += piece.size;
    }
    return *name == '\0';
}

static ks_status claim(const struct manifest *manifest, const char *key, const char *pattern,
                       const char *name, ks_value **claims)
{
    ks_span match;
    if (!fits(pattern, name, &match) || match.size > LONGEST_SLOT_KEY)
        return KS_OK;
    char slot[2 * LONGEST_SLOT_KEY + 1];
    snprintf(slot, sizeof slot, "%.*s%.*s", (int)strcspn(key, "*"), key, (int)match.size,
             match.data);
    const char *owner = is_slot_name(slot) ? manifest_slot_key(manifest, slot) : NULL;
    if (!owner || strcmp(owner, key) != 0)
        return KS_OK;
    return ks_object_put(claims, name, ks_value_new_text(slot));
}

ks_status claim_names(ks_context *context, const char *key, const ks_value *keys,
                      const ks_value *stored, ks_value **claims, ks_error **err)
{
    const char *wildcard = is_family(key) ? WILDCARD : "";
    char slot[LONGEST_SLOT_KEY + 1];
    snprintf(slot, sizeof slot, "%.*s%s", (int)strcspn(key, "*"), key, wildcard);

    ks_value *provided = registry_values(&context->registry), *pattern = NULL;
    struct scope scope = {&context->manifest, provided, slot, wildcard};
    ks_status status = stored_name(context, &scope, keys, &pattern, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(stored); i++)
        status = claim(&context->manifest, key, text_of(pattern), key_at(stored, i), claims);
    ks_value_release(pattern);
    ks_value_release(provided);
    return manifest_blame(&context->manifest, "slots", key, status, err);
}
