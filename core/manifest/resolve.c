/* What a manifest must look like, and what it means once `platforms` and `like` are applied. */
#include "manifest.h"

#include "platform/platform.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { REFERENCE = KS_KIND_TEXT | KS_KIND_OBJECT };
enum { MOST_HISTORY = 10000, MOST_ROTATED = 100, MOST_FORMERS = 64, LONGEST_CHAIN = 32 };

static const ks_option manifest_keys[] = {
    {"$schema", KS_KIND_TEXT},
    {"game", KS_KIND_TEXT},
    {"plugin_path", KS_KIND_TEXT | KS_KIND_ARRAY},
    {"stores", KS_KIND_OBJECT},
    {"slots", KS_KIND_OBJECT},
    {"profiles", KS_KIND_TEXT},
    {"platforms", KS_KIND_OBJECT},
    {0},
};

static const ks_option platform_keys[] = {
    {"linux", KS_KIND_OBJECT},
    {"macos", KS_KIND_OBJECT},
    {"windows", KS_KIND_OBJECT},
    {"web", KS_KIND_OBJECT},
    {0},
};

static const ks_option slot_keys[] = {
    {"store", KS_KIND_TEXT, KS_OPTION_REQUIRED},
    {"codec", REFERENCE, KS_OPTION_REQUIRED},
    {"filters", KS_KIND_ARRAY},
    {"schema", REFERENCE},
    {"name", KS_KIND_TEXT},
    {"like", KS_KIND_TEXT},
    {"default", KS_KINDS_ALL},
    {"create", KS_KIND_BOOL},
    {"history", KS_KIND_U64},
    {"spread", KS_KIND_BOOL},
    {"rotate", KS_KIND_U64},
    {"recover", KS_KIND_BOOL},
    {"on_conflict", KS_KIND_TEXT},
    {"max_bytes", KS_KIND_U64},
    {"formerly", KS_KIND_ARRAY},
    {0},
};

static const ks_option former_keys[] = {
    {"store", KS_KIND_TEXT},
    {"codec", REFERENCE},
    {"filters", KS_KIND_ARRAY},
    {"name", KS_KIND_TEXT},
    {0},
};

static ks_status fail(ks_error **err, const char *message)
{
    return ks_error_set(err, KS_CONFIG, NULL, message);
}

static ks_status check_reference(const ks_value *reference, const char *what, ks_error **err)
{
    if (!reference || (reference_name(reference) && !holds_nul(reference)))
        return KS_OK;
    return ks_error_format(err, KS_CONFIG, NULL,
                           "%s must be a plugin's name, or an object with \"plugin\"", what);
}

static ks_status check_range(const ks_value *keys, const char *key, uint64_t least, uint64_t most,
                             ks_error **err)
{
    uint64_t number;
    if (ks_value_to_u64(ks_object_get(keys, key), &number) && (number < least || number > most))
        return ks_error_format(err, KS_CONFIG, NULL, "\"%s\" must be from %" PRIu64 " to %" PRIu64,
                               key, least, most);
    return KS_OK;
}

static bool is_fixed_name(const char *name)
{
    return name && !strstr(name, "${slot") && !strstr(name, "${match");
}

static ks_status check_wiring(const char *key, const ks_value *keys, const ks_value *stores,
                              ks_error **err)
{
    const char *store = text_of(ks_object_get(keys, "store"));
    if (store && !ks_object_get(stores, store))
        return fail_unknown(err, KS_CONFIG, "store", store, stores);

    const char *name = text_of(ks_object_get(keys, "name"));
    if (is_family(key) && is_fixed_name(name))
        return fail(err, "a family's \"name\" needs ${slot} or ${match}, to tell its saves apart");

    const ks_value *filters = ks_object_get(keys, "filters");
    if (ks_value_count(filters) > MOST_FILTERS)
        return fail(err, "a slot may have at most 8 filters");
    for (size_t i = 0; i < ks_value_count(filters); i++)
        TRY(check_reference(ks_value_at(filters, i), "each filter", err));
    return check_reference(ks_object_get(keys, "codec"), "\"codec\"", err);
}

static ks_status check_former(const char *key, const ks_value *former, const ks_value *stores,
                              ks_error **err)
{
    TRY(options_check(former_keys, NULL, former, "key", err));
    return check_wiring(key, former, stores, err);
}

static ks_status check_slot(const char *key, const ks_value *definition, const ks_value *stores,
                            ks_error **err)
{
    TRY(options_check(slot_keys, NULL, definition, "key", err));
    TRY(check_wiring(key, definition, stores, err));
    TRY(check_reference(ks_object_get(definition, "schema"), "\"schema\"", err));
    TRY(check_range(definition, "history", 0, MOST_HISTORY, err));
    TRY(check_range(definition, "rotate", 1, MOST_ROTATED, err));
    if (ks_object_get(definition, "rotate") && !is_family(key))
        return fail(err, "\"rotate\" is for a family, whose key ends in *");
    TRY(check_range(definition, "max_bytes", 1, UINT32_MAX, err));

    const char *on_conflict = ks_value_get_text(definition, "/on_conflict", "refuse");
    if (strcmp(on_conflict, "refuse") != 0 && strcmp(on_conflict, "overwrite") != 0)
        return fail(err, "\"on_conflict\" must be \"refuse\" or \"overwrite\"");

    const ks_value *formers = ks_object_get(definition, "formerly");
    if (ks_value_count(formers) > MOST_FORMERS)
        return fail(err, "a slot may have at most 64 former wirings");
    for (size_t i = 0; i < ks_value_count(formers); i++)
        TRY(ks_error_prefix(err, check_former(key, ks_value_at(formers, i), stores, err),
                            "in formerly/%zu", i));
    return KS_OK;
}

/* One former wiring may stand without its brackets. */
static ks_status bracket_former(ks_value **definition)
{
    const ks_value *former = ks_object_get(*definition, "formerly");
    if (ks_value_kind(former) != KS_KIND_OBJECT)
        return KS_OK;
    return ks_object_put(definition, "formerly",
                         ks_value_new_items((ks_value *[]){ks_value_retain(former)}, 1));
}

/* A save at a fixed former name is the model's own, and no other slot should adopt it. */
static ks_status drop_fixed_formers(ks_value **definition)
{
    for (size_t i = ks_value_count(ks_object_get(*definition, "formerly")); i-- > 0;) {
        const ks_value *former = ks_value_at(ks_object_get(*definition, "formerly"), i);
        char pointer[sizeof "/formerly/18446744073709551615"];
        snprintf(pointer, sizeof pointer, "/formerly/%zu", i);
        if (is_fixed_name(text_of(ks_object_get(former, "name"))))
            TRY(ks_value_unset(definition, pointer, NULL));
    }
    return KS_OK;
}

/* `depth` bounds the chain of `like`, which also ends a circle. */
static ks_status inherit(const ks_value *slots, const ks_value *own, size_t depth,
                         ks_value **definition, ks_error **err)
{
    const char *like = text_of(ks_object_get(own, "like"));
    if (like) {
        const ks_value *model = ks_object_get(slots, like);
        if (!model)
            return fail_unknown(err, KS_CONFIG, "slot for \"like\"", like, slots);
        if (depth == 0)
            return fail(err, "\"like\" goes round in a circle, or through more than 32 slots");
        TRY(inherit(slots, model, depth - 1, definition, err));
        TRY(drop_fixed_formers(definition));
        /* Manual saves that are like the autosaves must not be saved over in turn. */
        if (ks_object_get(*definition, "rotate"))
            TRY(ks_object_remove(definition, "rotate"));
    }
    TRY(merge_slot(definition, own));
    return bracket_former(definition);
}

static ks_status resolve_slot(ks_value **root, const ks_value *slots, size_t index, ks_error **err)
{
    ks_span key = ks_value_span(ks_object_key(slots, index));
    TRY(slot_key_check(key, err));

    ks_value *definition = NULL;
    ks_status status = inherit(slots, ks_value_at(slots, index), LONGEST_CHAIN, &definition, err);
    if (status == KS_OK)
        status = check_slot(key.data, definition, ks_object_get(*root, "stores"), err);

    char pointer[sizeof "/slots/" + LONGEST_NAME] = "/slots/";
    memcpy(pointer + strlen(pointer), key.data, key.size + 1);
    if (status == KS_OK)
        status = ks_value_set(root, pointer, ks_value_retain(definition), err);
    ks_value_release(definition);
    return status;
}

static ks_status check_store(const ks_value *store, ks_error **err)
{
    TRY(check_reference(store, "a store", err));
    return check_range(store, "timeout_ms", 0, INT32_MAX, err);
}

static ks_status check_profiles(const struct manifest *manifest, ks_error **err)
{
    const char *key = manifest_profiles(manifest);
    const ks_value *family = key ? ks_object_get(manifest_slots(manifest), key) : NULL;
    if (key && !family)
        return fail_unknown(err, KS_CONFIG, "family", key, manifest_slots(manifest));
    if (key && (!is_family(key) || *key == '*' || ks_object_get(family, "rotate")))
        return fail(err, "it must name a family such as \"profile-*\", which does not rotate");
    return KS_OK;
}

/* Fill in `root` and `written` for the platform whose section is `patch`, which may be NULL. */
static ks_status resolve_for(struct manifest *manifest, const ks_value *text, const ks_value *patch,
                             ks_error **err)
{
    manifest->root = ks_value_retain(text);
    if (ks_object_get(patch, "platforms"))
        return fail(err, "\"platforms\" cannot be nested");
    if (patch)
        TRY(merge_manifest(&manifest->root, patch));
    TRY(options_check(manifest_keys, NULL, manifest->root, "key", err));

    const ks_value *folders = ks_object_get(manifest->root, "plugin_path");
    for (size_t i = 0; i < ks_value_count(folders); i++)
        if (!text_of(ks_value_at(folders, i)))
            return fail(err, "\"plugin_path\" must be a folder, or a list of folders");

    const ks_value *stores = manifest_stores(manifest);
    for (size_t i = 0; i < ks_value_count(stores); i++)
        TRY(ks_error_prefix(err, check_store(ks_value_at(stores, i), err), "/stores/%s",
                            key_at(stores, i)));

    const ks_value *slots = manifest->written = ks_value_retain(manifest_slots(manifest));
    for (size_t i = 0; i < ks_value_count(slots); i++)
        TRY(ks_error_prefix(err, resolve_slot(&manifest->root, slots, i, err), "/slots/%s",
                            key_at(slots, i)));
    return ks_error_prefix(err, check_profiles(manifest, err), "/profiles");
}

ks_status manifest_resolve(struct manifest *manifest, const ks_value *text, ks_error **err)
{
    TRY(options_check(manifest_keys, NULL, text, "key", err));
    const ks_value *platforms = ks_object_get(text, "platforms");
    TRY(ks_error_prefix(err, options_check(platform_keys, NULL, platforms, "platform", err),
                        "/platforms"));
    TRY(resolve_for(manifest, text, ks_object_get(platforms, platform.name), err));

    /* A slip meant for another platform is better found here than by its players. */
    for (size_t i = 0; i < ks_value_count(platforms); i++) {
        struct manifest other = {0};
        ks_status status = resolve_for(&other, text, ks_value_at(platforms, i), err);
        manifest_free(&other);
        TRY(ks_error_prefix(err, status, "with /platforms/%s", key_at(platforms, i)));
    }
    return KS_OK;
}

/* An overriding `like` takes the place of the slot's own, as one in `platforms` does. */
static ks_status inherit_anew(const struct manifest *manifest, const char *key,
                              const ks_value *like, ks_value **definition, ks_error **err)
{
    ks_value *own = ks_value_retain(ks_object_get(manifest->written, key));
    value_assign(definition, NULL);
    ks_status status = ks_object_put(&own, "like", ks_value_retain(like));
    if (status == KS_OK)
        status = inherit(manifest->written, own, LONGEST_CHAIN, definition, err);
    ks_value_release(own);
    return status;
}

static ks_status override(const struct manifest *manifest, const char *key,
                          const ks_value *overrides, ks_value **definition, ks_error **err)
{
    const ks_value *like = ks_object_get(overrides, "like");
    if (like)
        TRY(inherit_anew(manifest, key, like, definition, err));
    TRY(merge_slot(definition, overrides));
    TRY(bracket_former(definition));
    return check_slot(key, *definition, manifest_stores(manifest), err);
}

ks_status manifest_slot(const struct manifest *manifest, const char *key, const ks_value *overrides,
                        ks_value **definition, ks_error **err)
{
    *definition = ks_value_retain(ks_object_get(manifest_slots(manifest), key));
    ks_status status = overrides ? override(manifest, key, overrides, definition, err) : KS_OK;
    return ks_error_prefix(err, status, "the overrides of /slots/%s", key);
}

size_t definition_count(const ks_value *definition)
{
    return 1 + ks_value_count(ks_object_get(definition, "formerly"));
}

ks_status definition_keys(const ks_value *definition, size_t number, ks_value **keys)
{
    *keys = ks_value_retain(definition);
    if (number == 0)
        return KS_OK;
    return merge_slot(keys, ks_value_at(ks_object_get(definition, "formerly"), number - 1));
}
