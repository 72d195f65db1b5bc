#include "snapshot.h"

#include "base/base.h"

#include <stdatomic.h>
#include <stdlib.h>

struct blob {
    atomic_size_t references;
    ks_buffer bytes;
};

struct blob *blob_take(ks_buffer *buffer)
{
    struct blob *blob = buffer->failed ? NULL : malloc(sizeof *blob);
    if (!blob) {
        ks_buffer_free(buffer);
        return NULL;
    }
    atomic_init(&blob->references, 1);
    blob->bytes = *buffer;
    *buffer = (ks_buffer){0};
    return blob;
}

ks_span blob_span(const struct blob *blob)
{
    return blob->bytes.data ? ks_buffer_span(&blob->bytes) : ks_span_of("");
}

static void blob_retain(struct blob *blob)
{
    if (blob)
        atomic_fetch_add(&blob->references, 1);
}

static void blob_release(struct blob *blob)
{
    if (blob && atomic_fetch_sub(&blob->references, 1) == 1) {
        ks_buffer_free(&blob->bytes);
        free(blob);
    }
}

void content_assign(struct content *content, struct content from)
{
    blob_retain(from.bytes);
    blob_release(content->bytes);
    *content = from;
}

bool content_equal(struct content a, struct content b)
{
    if (a.exists != b.exists || !a.bytes != !b.bytes)
        return false;
    if (a.bytes == b.bytes)
        return true;
    ks_span left = blob_span(a.bytes), right = blob_span(b.bytes);
    return left.size == right.size && ks_span_compare(left, right) == 0;
}

void snapshot_assign(struct snapshot *snapshot, const struct snapshot *from)
{
    struct snapshot copy = *from;
    copy.problem = NULL;
    error_share(&copy.problem, from->problem);
    ks_value_retain(copy.value);
    ks_value_retain(copy.meta);
    ks_value_retain(copy.changes);
    ks_value_retain(copy.provided);
    blob_retain(copy.content.bytes);
    blob_retain(copy.rescue.bytes);
    blob_retain(copy.alternative.bytes);
    snapshot_clear(snapshot);
    *snapshot = copy;
}

void snapshot_clear(struct snapshot *snapshot)
{
    ks_error_free(snapshot->problem);
    ks_value_release(snapshot->value);
    ks_value_release(snapshot->meta);
    ks_value_release(snapshot->changes);
    ks_value_release(snapshot->provided);
    blob_release(snapshot->content.bytes);
    blob_release(snapshot->rescue.bytes);
    blob_release(snapshot->alternative.bytes);
    *snapshot = (struct snapshot){0};
}

bool snapshot_accepts(const struct snapshot *snapshot, struct content content)
{
    return content_equal(snapshot->content, content) ||
           (snapshot->in_doubt && content_equal(snapshot->alternative, content));
}

bool snapshot_is_pristine(const struct snapshot *snapshot)
{
    return snapshot->state == KS_STATE_LOADED && !snapshot->pin;
}
