/* Conveniences that any game could write: they use the public API alone. */
#include <keepsake/keepsake.h>

#include <stdio.h>
#include <string.h>

static bool agree_on(const ks_slot *a, const ks_slot *b, const char *key)
{
    return ks_value_equal(ks_object_get(ks_slot_info(a), key), ks_object_get(ks_slot_info(b), key),
                          KS_EQUAL_DEFAULT);
}

static ks_status pass_on_refusal(const ks_slot *slot, ks_error **err)
{
    const ks_error *problem = ks_slot_problem(slot);
    if (ks_slot_state(slot) != KS_STATE_REFUSED)
        return KS_OK;
    ks_status status = ks_error_set(err, ks_error_status(problem), ks_error_reason(problem),
                                    ks_error_message(problem));
    ks_error_attach(err, ks_error_detail(problem));
    return status;
}

/* Within a format all meta means the same. Across formats only what the game itself said does. */
static ks_status translate(ks_slot *from, ks_slot *to, ks_buffer *bytes, ks_error **err)
{
    const ks_value *theirs = ks_slot_meta(from);
    ks_value *meta = agree_on(from, to, "codec") ? ks_value_retain(theirs) : NULL;
    ks_status status = ks_value_set_u64(&meta, "/generation", ks_slot_generation(to) + 1, err);
    const ks_value *summary = ks_object_get(theirs, "summary");
    if (status == KS_OK && summary)
        status = ks_value_set(&meta, "/summary", ks_value_retain(summary), err);
    if (status == KS_OK)
        status = ks_slot_encode(to, ks_slot_value(from), meta, KS_AS_STORED, bytes, err);
    ks_value_release(meta);
    return status;
}

/* Plugins of the same names may still differ in their options, a key for one. Only a trial tells.
 */
static bool loads_verbatim(ks_slot *from, ks_slot *to, ks_span bytes)
{
    ks_value *document = NULL;
    bool loads = agree_on(from, to, "codec") && agree_on(from, to, "filters") &&
                 ks_slot_decode(to, bytes, KS_AS_STORED, &document, NULL) == KS_OK;
    ks_value_release(document);
    return loads;
}

static ks_status import_and_verify(ks_slot *slot, ks_span bytes, ks_error **err)
{
    ks_status status = ks_slot_import(slot, bytes, KS_AS_STORED, err);
    if (status != KS_OK)
        return status;
    ks_value *expected = ks_value_retain(ks_slot_value(slot));
    status = ks_slot_reload(slot, err);
    if (status == KS_OK && !ks_value_equal(expected, ks_slot_value(slot), KS_EQUAL_DEFAULT))
        status = ks_error_format(err, KS_CONFLICT, NULL,
                                 "slot \"%s\": something other than the copy loads from it",
                                 ks_value_get_text(ks_slot_info(slot), "/slot", ""));
    ks_value_release(expected);
    return status;
}

ks_status ks_slot_copy(ks_slot *from, ks_slot *to, ks_error **err)
{
    ks_buffer bytes = {0};
    ks_status status = ks_slot_export(from, KS_AS_STORED, &bytes, err);
    if (status == KS_OK && !loads_verbatim(from, to, ks_buffer_span(&bytes))) {
        ks_buffer_free(&bytes);
        status = translate(from, to, &bytes, err);
    }
    if (status == KS_OK)
        status = import_and_verify(to, ks_buffer_span(&bytes), err);
    ks_buffer_free(&bytes);
    return status;
}

/* KS_CONFLICT means that the slot is taken. */
static ks_status import_if_free(ks_context *context, const char *name, ks_span bytes,
                                ks_slot **slot, ks_error **err)
{
    ks_value *overrides = ks_value_new_members(&(ks_member){"create", ks_value_new_bool(false)}, 1);
    if (!overrides)
        return ks_error_set(err, KS_NO_MEMORY, NULL, NULL);
    ks_slot_options options = {sizeof options, .overrides = overrides};
    ks_status status = ks_slot_open(context, name, &options, slot, err);
    ks_value_release(overrides);
    if (status != KS_OK)
        return status;

    /* A store that is out of reach says nothing of whether the slot is taken, so let it fail. */
    ks_status problem = ks_error_status(ks_slot_problem(*slot));
    if (ks_slot_state(*slot) == KS_STATE_LOADED)
        status = KS_CONFLICT;
    else if (problem == KS_UNAVAILABLE || problem == KS_BUSY)
        status = pass_on_refusal(*slot, err);
    else
        status = ks_slot_import(*slot, bytes, KS_IF_FREE, err);
    if (status != KS_OK) {
        ks_slot_close(*slot, NULL);
        *slot = NULL;
    }
    return status;
}

ks_status ks_family_import(ks_context *context, const char *family, uint32_t count, ks_span bytes,
                           ks_slot **slot, ks_error **err)
{
    enum { LONGEST_PREFIX = 63 };
    *slot = NULL;
    size_t prefix = strcspn(family, "*");
    if (prefix > LONGEST_PREFIX || strcmp(family + prefix, "*") != 0)
        return ks_error_format(err, KS_MISUSE, NULL, "\"%s\" is no family of slots", family);

    for (uint32_t taken = 0; taken < count; taken++) {
        char name[LONGEST_PREFIX + sizeof "4294967295"];
        snprintf(name, sizeof name, "%.*s%lu", (int)prefix, family, (unsigned long)taken + 1);
        ks_error *error = NULL;
        ks_status status = import_if_free(context, name, bytes, slot, &error);
        if (status == KS_OK || status == KS_CONFLICT || !err) {
            ks_error_free(error);
        } else {
            ks_error_free(*err);
            *err = error;
        }
        if (status != KS_CONFLICT)
            return status;
    }
    return ks_error_format(err, KS_FULL, "no_free_slot", "no slot of \"%s\" is free", family);
}
