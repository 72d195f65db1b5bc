/* Mistakes of wiring that would give one save to two slots, or to two formats. */
#include "save.h"

#include <keepsake/compare.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ks_status add_heir(struct wiring *wiring, struct stores *stores, ks_call *call,
                          const struct location *former, const char *slot, const char *key)
{
    struct heir *heir = malloc(sizeof *heir);
    if (!heir)
        return KS_NO_MEMORY;
    *heir = (struct heir){wiring->heirs, .former = former};
    snprintf(heir->slot.text, sizeof heir->slot.text, "%s", slot);
    wiring->heirs = heir;
    const struct manifest *manifest = &call->host->manifest;
    struct scope scope = {manifest, call->provided, slot, key};
    const ks_value *keys = ks_object_get(manifest_slots(manifest), key);
    ks_status status = location_open(&heir->present, stores, call, &scope, keys, NULL);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status check_user(struct wiring *wiring, struct stores *stores, ks_call *call,
                            const struct location *location, const ks_value *user,
                            const char *own_key, bool strict, ks_error **err)
{
    const char *slot = text_of(ks_object_get(user, "slot"));
    const char *key = text_of(ks_object_get(user, "key"));
    bool is_former = ks_value_get_bool(user, "/former", false);
    if (strcmp(slot, wiring->slot.text) == 0)
        return KS_OK;
    if (is_former && location != wiring->locations)
        return add_heir(wiring, stores, call, location, slot, key);
    /* If "s-*" was formerly "${match}.sav", then "s-s-1" is at fault for s-1.sav, and not "s-1". */
    if (is_former && is_family(key) && (!strict || strncmp(key, own_key, strlen(key) - 1) == 0))
        return KS_OK;

    const struct store *store = location->store;
    if (store->holds_one_save)
        return ks_error_format(err, KS_CONFIG, NULL,
                               "slots \"%s\" and \"%s\" share one save, the only one in the store "
                               "\"%s\"; give each a store of its own",
                               wiring->slot.text, slot, store->name);
    return ks_error_format(err, KS_CONFIG, NULL,
                           "slots \"%s\" and \"%s\" share one save, \"%s\" in the store \"%s\"; "
                           "give each a \"name\" of its own",
                           wiring->slot.text, slot, text_of(location->name), store->name);
}

ks_status sharing_check(struct wiring *wiring, struct stores *stores, ks_call *call,
                        const char *key, bool strict, ks_error **err)
{
    for (size_t i = 0; i < wiring->location_count; i++) {
        const struct location *location = &wiring->locations[i];
        if (location->store->holds_one_save && is_family(key))
            return ks_error_format(err, KS_CONFIG, NULL,
                                   "the store \"%s\" holds one save, and \"%s\" is a family",
                                   location->store->name, key);
        ks_value *users;
        ks_status status = location_users(stores, call, location, &users);
        for (size_t j = 0; status == KS_OK && j < ks_value_count(users); j++)
            status =
                check_user(wiring, stores, call, location, ks_value_at(users, j), key, strict, err);
        ks_value_release(users);
        TRY(status);
    }
    return KS_OK;
}

/* A value that `format` can probably hold. Empty bytes would look alike in too many formats. */
static ks_value *new_sample(const struct wiring *wiring, const struct format *format)
{
    if (format_codec(format)->kinds == KS_KIND_BYTES)
        return ks_value_new_bytes(ks_span_of("\x01 a sample \x02"));
    bool is_bytes = ks_value_kind(wiring->initial) == KS_KIND_BYTES;
    return ks_value_retain(is_bytes ? wiring->no_meta : wiring->initial);
}

/* Whether `bytes`, which `format` made of `sample`, decode as something else by an earlier one. */
static ks_status is_misread(const struct wiring *wiring, const struct format *format, ks_call *call,
                            const ks_value *sample, ks_span bytes, bool *misread)
{
    struct formats rivals = wiring_formats(wiring, format->location);
    for (const struct format *reader = rivals.first; reader < format && !*misread; reader++) {
        if (reader->location != format->location)
            continue;
        ks_value *value;
        value_assign(&call->meta, wiring->no_meta);
        if (format_decode(reader, rivals, call, bytes, &value, &(bool){0}, NULL) == KS_NO_MEMORY)
            return KS_NO_MEMORY;
        *misread = value && !ks_value_equal(value, sample, format_codec(format)->equality);
        ks_value_release(value);
    }
    return KS_OK;
}

/* Only a trial can tell. A sample that cannot be written, for want of a key say, proves nothing. */
static ks_status try_format(const struct wiring *wiring, const struct format *format, bool *misread,
                            ks_call *call)
{
    ks_buffer bytes = {0};
    ks_value *sample = new_sample(wiring, format);
    ks_status status = sample ? stamp_meta(wiring, call, NULL, 1) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = format_encode(format, call, sample, &bytes, NULL);
    if (status == KS_OK)
        status = format_wrap(format, (struct formats){format, format}, call, sample, &bytes, NULL);
    if (status == KS_OK)
        status = is_misread(wiring, format, call, sample, ks_buffer_span(&bytes), misread);
    ks_buffer_free(&bytes);
    ks_value_release(sample);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

ks_status formats_check(const struct wiring *wiring, ks_call *call, ks_error **err)
{
    if (wiring->format_count == wiring->location_count)
        return KS_OK;
    for (size_t i = 1; i < wiring->format_count; i++) {
        bool misread = false;
        ks_call trial;
        call_begin(&trial, call->host);
        TRY(call_end(&trial, try_format(wiring, &wiring->formats[i], &misread, &trial), err));
        if (misread)
            return ks_error_format(
                err, KS_CONFIG, NULL,
                "the saves of formerly/%zu would be misread, since nothing tells "
                "them from newer ones; give the slot another \"name\"",
                i - 1);
    }
    return KS_OK;
}
