/* The public calls that turn bytes into a document and back, with no storage. */
#include "base/base.h"
#include "convert.h"
#include "draft.h"
#include "manifest/merge.h"
#include "overlay.h"
#include "slot.h"

#include <keepsake/transfer.h>

struct conversion {
    ks_span bytes;
    ks_value **document;
    const ks_value *value;
    const ks_value *meta;
    ks_buffer *into;
};

static ks_status convert(ks_slot *slot, uint32_t flags, slot_work_fn *work,
                         struct conversion conversion, ks_error **err)
{
    TRY(flags_check(flags, KS_AS_STORED, err));
    ks_purpose purpose = flags & KS_AS_STORED ? KS_PURPOSE_STORAGE : KS_PURPOSE_TRANSFER;
    return slot_work(slot, purpose, work, &conversion, err);
}

static ks_status decode(ks_slot *slot, ks_call *call, void *argument, ks_error **err)
{
    const struct conversion *conversion = argument;
    ks_value *value;
    TRY(convert_load_file(&slot->wiring, call, conversion->bytes, &value, NULL, err));
    return call_take_document(call, value, conversion->document);
}

ks_status ks_slot_decode(ks_slot *slot, ks_span bytes, uint32_t flags, ks_value **document,
                         ks_error **err)
{
    *document = NULL;
    return convert(slot, flags, decode, (struct conversion){bytes, document}, err);
}

/* The meta is taken as it is. Only what it lacks is made up. */
static ks_status begin_meta(const ks_slot *slot, ks_call *call, const ks_value *given,
                            ks_error **err)
{
    if (given && ks_value_kind(given) != KS_KIND_OBJECT)
        return ks_error_set(err, KS_MISUSE, NULL, "meta must be an object");
    call->previous_meta = slot->shown.meta;
    value_assign(&call->meta, slot->wiring.no_meta);
    TRY(convert_stamp(call, 1));
    TRY(merge_shallow(&call->meta, given ? given : ks_slot_meta(slot)));
    return given ? KS_OK : overlay_apply(slot->overlay, &call->meta);
}

static ks_status hand_over(ks_buffer *bytes, ks_buffer *into)
{
    if (into->data || into->failed)
        return ks_buffer_append(into, bytes->data, bytes->size);
    *into = *bytes;
    *bytes = (ks_buffer){0};
    return KS_OK;
}

static ks_status encode(ks_slot *slot, ks_call *call, void *argument, ks_error **err)
{
    const struct conversion *conversion = argument;
    const struct wiring *wiring = &slot->wiring;
    TRY(begin_meta(slot, call, conversion->meta, err));

    ks_value *value = ks_value_retain(conversion->value);
    ks_buffer bytes = {0};
    ks_status status = convert_vet(wiring, call, &value, err);
    if (status == KS_OK)
        status = route_encode(wiring->routes, call, value, &bytes, err);
    if (status == KS_OK)
        status = convert_finish(wiring, call, value, &bytes, err);
    if (status == KS_OK)
        status = hand_over(&bytes, conversion->into);
    ks_buffer_free(&bytes);
    ks_value_release(value);
    return status;
}

ks_status ks_slot_encode(ks_slot *slot, const ks_value *value, const ks_value *meta, uint32_t flags,
                         ks_buffer *into, ks_error **err)
{
    if (!value)
        return ks_error_set(err, KS_MISUSE, NULL, "there is no value to encode");
    struct conversion conversion = {.value = value, .meta = meta, .into = into};
    return convert(slot, flags, encode, conversion, err);
}

static ks_status export_save(ks_slot *slot, ks_call *call, void *argument, ks_error **err)
{
    struct conversion *conversion = argument;
    const struct snapshot *save = &slot->shown;
    if (save->state == KS_STATE_REFUSED)
        return error_share(err, save->problem);
    if (save->state != KS_STATE_LOADED && save->state != KS_STATE_RECOVERED)
        return ks_error_format(err, KS_MISSING, NULL, "slot \"%s\": there is no save",
                               slot->wiring.slot);

    if (call->purpose == KS_PURPOSE_STORAGE && snapshot_is_pristine(save)) {
        ks_span bytes = blob_span(save->content.bytes);
        return ks_buffer_append(conversion->into, bytes.data, bytes.size);
    }
    conversion->value = save->value;
    conversion->meta = save->meta;
    return encode(slot, call, conversion, err);
}

ks_status ks_slot_export(ks_slot *slot, uint32_t flags, ks_buffer *into, ks_error **err)
{
    return convert(slot, flags, export_save, (struct conversion){.into = into}, err);
}
