#include "header.h"

#include "portable/try.h"

#include <keepsake/json.h>
#include <keepsake/pointer.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const frame_stored_meta[] = {
    "id",      "frame",     "generation", "time", "order",      "schema_id", "version",
    "summary", "ancestors", "runs",       "run",  "written_as", NULL,
};

/* The members after `id` and `frame` are copied as they are between meta and the header. */
static const char *const *const shared_members = frame_stored_meta + 2;

static const ks_json_style style = {.size = sizeof style, .flags = KS_JSON_BYTES};

static bool is_shared(ks_span key)
{
    for (const char *const *name = shared_members; *name; name++)
        if (ks_span_compare(key, ks_span_of(*name)) == 0)
            return true;
    return false;
}

ks_status frame_set_ancestors(ks_value **meta, const ks_value *parent, size_t limit)
{
    const ks_value *earlier = ks_object_get(parent, "ancestors");
    const ks_value *id = ks_object_get(parent, "id");
    ks_value *ancestors = ks_value_new_array();
    ks_status status = ancestors ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < limit && ks_value_kind(id) == KS_KIND_TEXT; i++) {
        status = ks_array_append(&ancestors, ks_value_retain(id));
        id = ks_value_at(earlier, i);
    }
    if (status == KS_OK)
        status = ks_object_put(meta, "ancestors", ks_value_retain(ancestors));
    ks_value_release(ancestors);
    return status;
}

ks_status frame_trim_runs(ks_value **meta, size_t limit)
{
    const ks_value *runs = ks_object_get(*meta, "runs");
    size_t count = ks_value_count(runs);
    if (count <= limit || ks_value_kind(runs) != KS_KIND_OBJECT)
        return KS_OK;
    ks_value *newest = ks_value_new_object();
    ks_status status = newest ? KS_OK : KS_NO_MEMORY;
    for (size_t i = count - limit; status == KS_OK && i < count; i++)
        status = ks_object_put_span(&newest, ks_value_span(ks_object_key(runs, i)),
                                    ks_value_retain(ks_value_at(runs, i)));
    if (status == KS_OK)
        status = ks_object_put(meta, "runs", ks_value_retain(newest));
    ks_value_release(newest);
    return status;
}

ks_status frame_set_id(ks_value **meta, uint64_t checksum)
{
    char id[2 * sizeof checksum + 1];
    snprintf(id, sizeof id, "%016" PRIx64, checksum);
    return ks_object_put(meta, "id", ks_value_new_text(id));
}

/* Copy either the shared members of `from`, or all the others. */
static ks_status copy_members(const ks_value *from, bool shared, ks_value **to)
{
    ks_status status = *to ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && ks_object_key(from, i); i++) {
        ks_span key = ks_value_span(ks_object_key(from, i));
        if (is_shared(key) == shared)
            status = ks_object_put_span(to, key, ks_value_retain(ks_value_at(from, i)));
    }
    return status;
}

/* Say that the JSON which failed was the header's, and not the save's. */
static ks_status in_header(ks_status status, ks_error **err)
{
    return ks_error_prefix(err, status, "in the frame's header");
}

/*
 * Release 1.0 copies the members that it does not know into its own writes. So the two that are
 * true of one write alone come with a stamp, which no later write would match.
 */
struct stamp {
    char text[sizeof "18446744073709551615-0123456789abcdef"];
};

static struct stamp stamp_of(const ks_value *header, uint64_t payload_checksum)
{
    struct stamp stamp;
    snprintf(stamp.text, sizeof stamp.text, "%" PRIu64 "-%016" PRIx64,
             ks_value_get_u64(header, "/generation", 0), payload_checksum);
    return stamp;
}

static ks_status drop_member(ks_value **header, const char *name)
{
    return ks_object_get(*header, name) ? ks_object_remove(header, name) : KS_OK;
}

static ks_status check_stamp(ks_value **header, uint64_t payload_checksum)
{
    struct stamp stamp = stamp_of(*header, payload_checksum);
    if (strcmp(stamp.text, ks_value_get_text(*header, "/stamp", "")) != 0) {
        TRY(drop_member(header, "run"));
        TRY(drop_member(header, "written_as"));
    }
    return drop_member(header, "stamp");
}

ks_status frame_header_write(const ks_value *meta, uint64_t payload_checksum, ks_buffer *into,
                             ks_error **err)
{
    ks_value *header = ks_value_new_object();
    ks_status status = copy_members(meta, true, &header);
    if (status == KS_OK)
        status = copy_members(ks_object_get(meta, "frame"), false, &header);
    struct stamp stamp = stamp_of(header, payload_checksum);
    if (status == KS_OK && ks_object_get(header, "written_as"))
        status = ks_object_put(&header, "stamp", ks_value_new_text(stamp.text));
    if (status == KS_OK)
        status = in_header(ks_json_write(header, &style, into, err), err);
    ks_value_release(header);
    return status;
}

static ks_status keep_unknown(const ks_value *header, ks_value **meta)
{
    ks_value *unknown = ks_value_new_object();
    ks_status status = copy_members(header, false, &unknown);
    if (status == KS_OK && ks_value_count(unknown))
        status = ks_object_put(meta, "frame", ks_value_retain(unknown));
    ks_value_release(unknown);
    return status;
}

ks_status frame_header_read(ks_span text, uint64_t payload_checksum, ks_value **meta,
                            ks_error **err)
{
    ks_value *header;
    ks_status status = in_header(ks_json_read(text, &style, &header, NULL, err), err);
    if (status == KS_OK && ks_value_kind(header) != KS_KIND_OBJECT)
        status = ks_error_set(err, KS_DAMAGED, NULL, "the frame's header is not an object");
    if (status == KS_OK)
        status = check_stamp(&header, payload_checksum);
    if (status == KS_OK)
        status = copy_members(header, true, meta);
    if (status == KS_OK)
        status = keep_unknown(header, meta);
    ks_value_release(header);
    return status;
}
