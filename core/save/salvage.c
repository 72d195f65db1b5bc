/*
 * Salvage. Each stage of a format first reads its bytes as in a load. One that refuses them, or is
 * given damaged ones, goes on only by its own salvage extension. A stage without that, such as a
 * seal, therefore lets nothing through that a load would not.
 */
#include "repair.h"

/* One attempt, with one format. */
struct rescue {
    const struct wiring *wiring;
    ks_call *call;
    struct mending mending;

    ks_span bytes;  /* What the next stage is to read. */
    ks_buffer held; /* Where they lie, once a filter has been through them. */
    ks_condition condition;
    bool is_known; /* A stage has taken the bytes for its own. */
    bool has_lost_meta;
    ks_value *value;
    size_t open; /* As in ks_salvage. */
    ks_value *lost;
};

static void rescue_clear(struct rescue *rescue)
{
    ks_buffer_free(&rescue->held);
    ks_value_release(rescue->value);
    ks_value_release(rescue->lost);
    *rescue = (struct rescue){rescue->wiring, rescue->call, rescue->mending};
}

/* From bytes to a value */

/* Zeros or a stale tail can make bytes look like another format's, or like a forbidden value. */
static bool may_be_damage(ks_status status)
{
    return status == KS_DAMAGED || status == KS_FOREIGN || status == KS_INVALID;
}

static bool is_codec(const struct instance *stage)
{
    return stage->module->plugin.kind == KS_PLUGIN_CODEC;
}

static ks_status load_stage(struct rescue *rescue, const struct instance *stage, ks_error **err)
{
    if (!is_codec(stage))
        return filter_run(stage, false, rescue->call, &rescue->bytes, &rescue->held, err);
    ks_value *value = NULL;
    TRY(stage->module->codec.decode(stage->self, rescue->call, rescue->bytes, &value, err));
    rescue->value = value;
    return value ? KS_OK : KS_NO_MEMORY;
}

static ks_status salvage_filter(struct rescue *rescue, const struct instance *stage,
                                const ks_filter_salvage *extension, ks_salvage *salvage,
                                ks_error **err)
{
    ks_buffer made = {0};
    ks_status status =
        extension->unwrap(stage->self, rescue->call, rescue->bytes, salvage, &made, err);
    if (status == KS_OK && (made.failed || made.size > rescue->call->limit))
        status = made.failed ? KS_NO_MEMORY : KS_TOO_LARGE;
    ks_buffer_free(&rescue->held);
    rescue->held = made;
    rescue->bytes = ks_buffer_span(&rescue->held);
    return status;
}

static ks_status salvage_codec(struct rescue *rescue, const struct instance *stage,
                               const ks_codec_salvage *extension, ks_salvage *salvage,
                               ks_error **err)
{
    ks_value *value = NULL;
    TRY(extension->decode(stage->self, rescue->call, rescue->bytes, salvage, &value, err));
    rescue->value = value;
    rescue->open = salvage->open;
    return value ? KS_OK : KS_NO_MEMORY;
}

/* `*err` may hold why a load refused the bytes. That stands unless the plugin has more to say. */
static ks_status salvage_stage(struct rescue *rescue, const struct instance *stage,
                               const void *extension, ks_error **err)
{
    ks_buffer loss = {0};
    ks_error *error = NULL;
    ks_salvage salvage = {&loss, rescue->condition};
    ks_status status = is_codec(stage) ? salvage_codec(rescue, stage, extension, &salvage, &error)
                                       : salvage_filter(rescue, stage, extension, &salvage, &error);
    if (status == KS_OK && (loss.size || loss.failed))
        status = list_append(&rescue->lost, text_take(&loss));
    ks_buffer_free(&loss);
    rescue->condition = salvage.condition;
    rescue->has_lost_meta |= salvage.has_lost_meta;

    if (status == KS_DAMAGED && !error && *err)
        return ks_error_status(*err);
    error_clear(err);
    return error_return(err, status, error);
}

static ks_status run_stage(struct rescue *rescue, const struct instance *stage, ks_error **err)
{
    const void *extension = instance_extension(stage, KS_EXTENSION_SALVAGE);
    const char *name = stage->module->plugin.name;
    if (rescue->condition == KS_CONDITION_GUESSED) {
        if (module_recognise(stage->module, rescue->bytes) == KS_MATCH_NO)
            return ks_error_set(err, KS_DAMAGED, NULL,
                                "the header has gone, and the save's start cannot be found");
        rescue->condition = KS_CONDITION_WHOLE;
        extension = NULL;
    }
    if (rescue->condition == KS_CONDITION_WHOLE) {
        ks_status status = error_ensure(err, load_stage(rescue, stage, err));
        if (!extension || !may_be_damage(status))
            return status;
    } else if (!extension) {
        return ks_error_format(err, KS_DAMAGED, NULL,
                               "the end of the save has gone, and %s can read only a whole one",
                               name);
    }
    return salvage_stage(rescue, stage, extension, err);
}

static ks_status run_stages(struct rescue *rescue, const struct format *format, ks_span bytes,
                            ks_error **err)
{
    ks_call *call = rescue->call;
    format_use(format, call);
    call->memory_limit = memory_limit(format->limits[0], bytes.size);
    value_assign(&call->meta, rescue->wiring->no_meta);
    value_assign(&call->changes, NULL);
    value_assign(&call->warnings, NULL);

    rescue->bytes = bytes;
    ks_status status = bytes.size > format->limits[format->count - 1] ? KS_TOO_LARGE : KS_OK;
    for (size_t index = format->count; status == KS_OK && index-- > 0;) {
        const struct instance *stage = &format->stages[index];
        call->limit = format->limits[index ? index - 1 : 0];
        rescue->is_known |= module_recognise(stage->module, rescue->bytes) == KS_MATCH_YES;
        status = run_stage(rescue, stage, err);
    }
    return error_ensure(err, status == KS_MISSING ? KS_DAMAGED : status);
}

/* The failure is from the format that knows the bytes, or else the first that is not foreign. */
static ks_status try_formats(struct rescue *rescue, ks_span bytes, ks_error **err)
{
    struct formats all = wiring_formats(rescue->wiring, NULL);
    for (const struct format *format = all.first; format < all.end; format++) {
        ks_error *error = NULL;
        rescue_clear(rescue);
        ks_status status = run_stages(rescue, format, bytes, &error);
        bool is_final = status == KS_OK || status == KS_NO_MEMORY;
        if (is_final || rescue->is_known || !*err ||
            (ks_error_status(*err) == KS_FOREIGN && status != KS_FOREIGN))
            error_assign(err, error);
        ks_error_free(error);
        if (is_final || (rescue->is_known && status != KS_FOREIGN))
            break;
    }
    ks_status status = ks_error_prefix(err, ks_error_status(*err), "nothing can be salvaged");
    return format_error(all.first, KS_STEP_DECODE, status, err);
}

static ks_status decode(struct rescue *rescue, ks_span bytes, const struct format **sound,
                        ks_error **err)
{
    const struct format *used = NULL;
    ks_status status = load_unchecked(rescue->wiring, wiring_formats(rescue->wiring, NULL),
                                      rescue->call, bytes, &rescue->value, &used, err);
    *sound = status == KS_OK ? used : NULL;
    if (!may_be_damage(status))
        return status;
    error_clear(err);
    return try_formats(rescue, bytes, err);
}

/* What a cut runs through: the value, its last member, the last member of that, and so on */

static const ks_value *last_of(const ks_value *container)
{
    size_t count = ks_value_count(container);
    return count ? ks_value_at(container, count - 1) : NULL;
}

static const ks_value *innermost(const ks_value *value, size_t open)
{
    return open > 1 ? innermost(last_of(value), open - 1) : value;
}

/* A new array of the pointers of the first `count` of those; NULL if memory is short. */
static ks_value *pointers_to_last(const ks_value *value, size_t count)
{
    ks_value *pointers = ks_value_new_array();
    ks_buffer pointer = {0};
    ks_status status = KS_OK;
    for (size_t i = 0; i < count && value && status == KS_OK; i++, value = last_of(value)) {
        status = ks_array_append(&pointers, ks_value_new_text_span(ks_buffer_span(&pointer)));
        if (status == KS_OK && last_of(value)) {
            ks_trail last = ks_trail_child(NULL, value, ks_value_count(value) - 1);
            status = ks_pointer_append_trail(&pointer, &last);
        }
    }
    ks_buffer_free(&pointer);
    if (status != KS_OK)
        value_assign(&pointers, NULL);
    return pointers;
}

/* Remove the innermost of `open` containers, of which there are at least two. */
static ks_status remove_innermost(ks_value **container, size_t open)
{
    if (!last_of(*container))
        return KS_OK;
    size_t last = ks_value_count(*container) - 1;
    ks_value *key = ks_value_retain(ks_object_key(*container, last));
    ks_value *child = ks_value_retain(last_of(*container));
    ks_status status = open > 2 ? remove_innermost(&child, open - 1) : KS_OK;
    if (status == KS_OK && open > 2)
        status = key ? ks_object_put_span(container, ks_value_span(key), ks_value_retain(child))
                     : ks_array_replace(container, last, ks_value_retain(child));
    else if (status == KS_OK)
        status = key ? ks_object_remove_span(container, ks_value_span(key))
                     : ks_array_remove(container, last);
    ks_value_release(child);
    ks_value_release(key);
    return status;
}

/* Give up the innermost open container. `why` ends a sentence about it, unless it is NULL. */
static ks_status give_up_innermost(struct rescue *rescue, const char *why)
{
    ks_value *pointers = pointers_to_last(rescue->value, rescue->open);
    ks_status status = pointers ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK && why)
        status = list_format(&rescue->lost, "what was left of %s is dropped, since with it: %s",
                             text_of(last_of(pointers)), why);
    ks_value_release(pointers);
    return status == KS_OK ? remove_innermost(&rescue->value, rescue->open--) : status;
}

/* An empty container that the cut ran through would claim that there was nothing in it. */
static ks_status drop_empty(struct rescue *rescue, ks_error **err)
{
    while (rescue->open > 1 && !last_of(innermost(rescue->value, rescue->open)))
        TRY(give_up_innermost(rescue, NULL));
    if (!rescue->open || last_of(rescue->value))
        return KS_OK;
    ks_status status =
        ks_error_set(err, KS_DAMAGED, NULL, "nothing can be salvaged: no member is whole");
    return format_error(rescue->wiring->formats, KS_STEP_DECODE, status, err);
}

static ks_status describe_cut(struct rescue *rescue)
{
    ks_value *pointers = pointers_to_last(rescue->value, rescue->open + 1);
    ks_status status = pointers ? list_format(&rescue->lost, "all that came after %s is lost",
                                              text_of(last_of(pointers)))
                                : KS_NO_MEMORY;
    ks_value_release(pointers);
    return status;
}

/* From the value to a new save */

/* It keeps its time. But a part must not pass for a descendant of the whole, and so replace it. */
static ks_status restamp(const struct rescue *rescue)
{
    ks_call *call = rescue->call;
    TRY(object_drop(&call->meta, "incomplete"));
    if (rescue->open) {
        TRY(object_drop(&call->meta, "id"));
        TRY(object_drop(&call->meta, "ancestors"));
        TRY(object_drop(&call->meta, "runs"));
        TRY(object_drop(&call->meta, "playthrough"));
    }
    ks_value *meta = ks_value_retain(call->meta);
    ks_status status = stamp_meta(rescue->wiring, call, NULL, 1);
    if (status == KS_OK)
        status = merge_shallow(&call->meta, meta);
    ks_value_release(meta);
    return status;
}

static ks_status load_value(const struct rescue *rescue, ks_value **value, ks_error **err)
{
    ks_call *call = rescue->call;
    size_t doubtful = rescue->open ? rescue->open : rescue->has_lost_meta;
    if (doubtful)
        TRY(ks_object_put(&call->meta, "incomplete", pointers_to_last(*value, doubtful)));
    return mend_value(rescue->wiring, call, rescue->mending, value, err);
}

static ks_status make_report(const struct rescue *rescue, const ks_value *value, ks_value **report)
{
    TRY(call_take_document(rescue->call, ks_value_retain(value), report));
    TRY(ks_object_put(report, "lost", list_or_empty(rescue->lost)));
    return ks_object_put(report, "incomplete", pointers_to_last(rescue->value, rescue->open));
}

static ks_status encode(const struct rescue *rescue, ks_value **value, ks_buffer *rescued,
                        ks_error **err)
{
    TRY(restamp(rescue));
    return encode_value(rescue->wiring, rescue->call, value, rescued, err);
}

/* Write the value out, or use the bytes `as_they_are` if there are any. */
static ks_status try_value(const struct rescue *rescue, const ks_span *as_they_are,
                           ks_buffer *rescued, ks_value **report, ks_error **err)
{
    ks_value *value = ks_value_retain(rescue->value);
    ks_status status = load_value(rescue, &value, err);
    if (status == KS_OK)
        status = as_they_are ? ks_buffer_append(rescued, as_they_are->data, as_they_are->size)
                             : encode(rescue, &value, rescued, err);
    if (status == KS_OK)
        status = rescue->call->lost_a_report ? KS_NO_MEMORY : make_report(rescue, value, report);
    ks_value_release(value);
    return status;
}

/* Give up one open container after another, from the inside, until what is left is valid. */
static ks_status try_values(struct rescue *rescue, const ks_span *as_they_are, ks_buffer *rescued,
                            ks_value **report, ks_error **err)
{
    ks_call *call = rescue->call;
    ks_call decoded = *call;
    struct checkpoint checkpoint = call_checkpoint(call);
    ks_status status = try_value(rescue, as_they_are, rescued, report, err);
    while (status == KS_INVALID && rescue->open > 1) {
        ks_buffer_free(rescued);
        call_rewind(call, &checkpoint);
        call->stages = decoded.stages;
        call->stage_count = decoded.stage_count;

        status = give_up_innermost(rescue, ks_error_message(*err));
        if (status == KS_OK)
            status = drop_empty(rescue, NULL);
        if (status == KS_DAMAGED) {
            status = KS_INVALID; /* Nothing is left, and the last refusal says why. */
            break;
        }
        error_clear(err);
        if (status == KS_OK)
            status = try_value(rescue, NULL, rescued, report, err);
    }
    checkpoint_clear(&checkpoint);
    return status;
}

ks_status salvage_bytes(const struct wiring *wiring, ks_call *call, ks_span bytes,
                        struct mending mending, ks_buffer *rescued, ks_value **report,
                        ks_error **err)
{
    struct rescue rescue = {wiring, call, mending};
    const struct format *sound;
    ks_status status = decode(&rescue, bytes, &sound, err);
    if (status == KS_OK)
        status = drop_empty(&rescue, err);
    if (status == KS_OK && rescue.open)
        status = describe_cut(&rescue);
    bool needs_no_change = sound == wiring->formats && !mending.run;
    if (status == KS_OK)
        status = try_values(&rescue, needs_no_change ? &bytes : NULL, rescued, report, err);
    rescue_clear(&rescue);
    return status;
}
