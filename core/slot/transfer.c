/* transfer.h: a save as a file, and from slot to slot. Whole stores are in context/store-copy.c. */
#include "slot.h"

#include "save/sync.h"

#include <keepsake/compare.h>
#include <keepsake/transfer.h>

#include <stdio.h>
#include <string.h>

static ks_purpose purpose_of(uint32_t flags)
{
    return flags & KS_AS_STORED ? KS_PURPOSE_STORAGE : KS_PURPOSE_TRANSFER;
}

static ks_status enter(ks_slot *slot, uint32_t flags, ks_call *call, ks_error **err)
{
    TRY(flags_check(flags, KS_AS_STORED | KS_BARE, err));
    TRY(slot_enter(slot, call, err));
    call->purpose = purpose_of(flags);
    return KS_OK;
}

ks_status ks_slot_decode(ks_slot *slot, ks_span bytes, uint32_t flags, ks_value **document,
                         ks_error **err)
{
    const struct wiring *wiring = &slot->wiring;
    ks_call call;
    ks_value *value;
    *document = NULL;
    TRY(enter(slot, flags, &call, err));
    ks_status status = export_load(wiring, &call, bytes, &value, NULL, &call.error);
    if (status == KS_OK)
        status = call_take_document(&call, value, document);
    return slot_leave(slot, &call, status, err);
}

static ks_status hand_over(ks_buffer *bytes, ks_buffer *into)
{
    if (into->data || into->failed)
        return ks_buffer_append(into, bytes->data, bytes->size);
    *into = *bytes;
    *bytes = (ks_buffer){0};
    return KS_OK;
}

/* The meta is taken as it is. Only what it lacks is made up. */
static ks_status encode(const ks_slot *slot, ks_call *call, const ks_value *given,
                        const ks_value *meta, uint32_t flags, ks_buffer *into, ks_error **err)
{
    if (!given)
        return ks_error_set(err, KS_MISUSE, NULL, "there is no value to encode");
    if (meta && ks_value_kind(meta) != KS_KIND_OBJECT)
        return ks_error_set(err, KS_MISUSE, NULL, "meta must be an object");
    call->previous_meta = slot->shown.save.meta;
    TRY(stamp_meta(&slot->wiring, call, NULL, 1));
    TRY(merge_shallow(&call->meta, meta ? meta : ks_slot_meta(slot)));
    TRY(meta_apply(meta ? NULL : slot->edits, &call->meta));

    ks_value *value = ks_value_retain(given);
    ks_buffer bytes = {0};
    ks_status status = encode_value(&slot->wiring, call, &value, &bytes, err);
    if (status == KS_OK && !flags)
        status = export_add_summary(&slot->wiring, call, &bytes, err);
    if (status == KS_OK)
        status = hand_over(&bytes, into);
    ks_buffer_free(&bytes);
    ks_value_release(value);
    return status;
}

ks_status ks_slot_encode(ks_slot *slot, const ks_value *value, const ks_value *meta, uint32_t flags,
                         ks_buffer *into, ks_error **err)
{
    ks_call call;
    TRY(enter(slot, flags, &call, err));
    return slot_leave(slot, &call, encode(slot, &call, value, meta, flags, into, &call.error), err);
}

static ks_status pass_on_refusal(const ks_slot *slot, ks_error **err)
{
    return ks_slot_state(slot) == KS_STATE_REFUSED ? error_share(err, ks_slot_problem(slot))
                                                   : KS_OK;
}

static ks_status export_save(const ks_slot *slot, ks_call *call, uint32_t flags, ks_buffer *into,
                             ks_error **err)
{
    const struct save *save = &slot->shown.save;
    TRY(pass_on_refusal(slot, err));
    if (!save_has_value(save))
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save",
                               slot->wiring.slot.text);
    /* Bytes that would be pinned are not the value: loading changed it, or recovered it. */
    if (call->purpose != KS_PURPOSE_STORAGE || save->pin)
        return encode(slot, call, save->value, save->meta, flags, into, err);
    ks_span bytes = blob_span(save->content.bytes);
    return ks_buffer_append(into, bytes.data, bytes.size);
}

ks_status ks_slot_export(ks_slot *slot, uint32_t flags, ks_buffer *into, ks_error **err)
{
    ks_call call;
    TRY(enter(slot, flags, &call, err));
    return slot_leave(slot, &call, export_save(slot, &call, flags, into, &call.error), err);
}

struct import {
    ks_span bytes;
    uint32_t flags;
    bool is_copy; /* The bytes are another slot's. */
};

static ks_status propose_verbatim(struct draft *draft, const ks_call *call, const ks_value *value,
                                  ks_span bytes)
{
    ks_buffer copy = {0};
    ks_buffer_append(&copy, bytes.data, bytes.size);
    save_set_value(&draft->next, call, value);
    draft->next.content = (struct content){true, blob_take(&copy)};
    draft->intent = DRAFT_PUTS;
    return draft->next.content.bytes ? KS_OK : KS_NO_MEMORY;
}

/* A save must descend from what it replaces, or other machines would take it for a rollback. */
static bool would_fork(const struct import *import, const ks_value *meta, const ks_value *replaced)
{
    ks_lineage lineage = ks_lineage_compare(meta, replaced);
    /* A copy that was encoded for this slot names the save as its parent, but lacks its runs. */
    return lineage == KS_LINEAGE_BEHIND || lineage == KS_LINEAGE_DIVERGED ||
           (lineage == KS_LINEAGE_AHEAD && import->is_copy);
}

/* Bytes that do not name their slot could pass for another's conflict copy on another machine. */
static bool needs_new_name(const struct wiring *wiring, const char *written_as)
{
    return format_stores(wiring->formats, "written_as") &&
           strcmp(written_as, wiring->slot.text) != 0 && copy_could_be(wiring);
}

static ks_status propose_import(struct request *request, struct write *write, ks_error **err)
{
    const struct import *import = request->user;
    struct draft *draft = write->drafts;
    const struct wiring *wiring = draft->wiring;
    ks_call *call = write->call;
    ks_value *value;
    const struct format *used;
    call->purpose = purpose_of(import->flags);
    ks_status status = export_load(wiring, call, import->bytes, &value, &used, err);
    call->purpose = KS_PURPOSE_STORAGE;
    TRY(status);

    bool is_stored = import->flags & KS_AS_STORED && used == wiring->formats;
    bool needs_new_header =
        is_stored && (would_fork(import, call->meta, draft->previous->meta) ||
                      needs_new_name(wiring, ks_value_get_text(call->meta, "/written_as", "")));
    draft->keeps_time = needs_new_header;
    draft->pin = CAUSE_IMPORT;
    if (import->flags & KS_IF_FREE && !save_is_absent(&draft->stored))
        status =
            ks_error_format(err, KS_CONFLICT, NULL, "slot \"%s\" is not free", wiring->slot.text);
    else if (is_stored && !needs_new_header)
        status = propose_verbatim(draft, call, value, import->bytes);
    else
        status = propose_loaded(draft, call, value, err);
    ks_value_release(value);
    return status;
}

ks_status ks_slot_import(ks_slot *slot, ks_span bytes, uint32_t flags, ks_error **err)
{
    TRY(flags_check(flags, KS_AS_STORED | KS_IF_FREE, err));
    return request_replace(slot, propose_import, &(struct import){bytes, flags}, err);
}

/* It is still the save of that day, so it keeps its time and takes none of today's meta. */
static ks_status propose_migration(struct request *request, struct write *write, ks_error **err)
{
    if (ks_value_count(write->drafts->stored.changes) == 0)
        return KS_OK;
    value_assign(&request->parts->edits, NULL);
    TRY(propose_again(write, NULL, err));
    request->parts->value = ks_value_retain(write->drafts->next.value);
    return KS_OK;
}

ks_status ks_slot_migrate(ks_slot *slot, ks_error **err)
{
    ks_call call;
    TRY(slot_enter(slot, &call, err));
    TRY(slot_leave(slot, &call, pass_on_refusal(slot, &call.error), err));
    /* Look before locking, which would create a store that never was. */
    if (ks_value_count(ks_slot_changes(slot)) == 0)
        return KS_OK;
    return request_run(request_new(CHANGE_UPDATE, propose_migration, &slot, 1), err);
}

/* The rest are conveniences that any game could write. */

static bool agree_on(const ks_slot *a, const ks_slot *b, const char *key)
{
    return ks_value_equal(ks_object_get(ks_slot_info(a), key), ks_object_get(ks_slot_info(b), key),
                          KS_EQUAL_DEFAULT);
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

/* Plugins of the same names may differ in their options, such as a key. Only a trial tells. */
bool loads_verbatim(ks_slot *from, ks_slot *to, ks_span bytes)
{
    if (needs_new_name(&to->wiring, from->wiring.slot.text))
        return false;
    ks_value *document = NULL;
    bool loads = agree_on(from, to, "codec") && agree_on(from, to, "filters") &&
                 ks_slot_decode(to, bytes, KS_AS_STORED, &document, NULL) == KS_OK;
    ks_value_release(document);
    return loads;
}

static ks_status import_and_verify(ks_slot *slot, ks_span bytes, ks_error **err)
{
    ks_status status =
        request_replace(slot, propose_import, &(struct import){bytes, KS_AS_STORED, true}, err);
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
        return error_no_memory(err);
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
        if (status != KS_CONFLICT)
            return error_return(err, status, error);
        ks_error_free(error);
    }
    return ks_error_format(err, KS_FULL, "no_free_slot", "no slot of \"%s\" is free", family);
}
