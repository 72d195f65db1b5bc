/*
 * A frame says twice where its payload lies, by the header's size and by its own, and has a
 * checksum for each half. So whichever one field is damaged, the others find the payload and vouch
 * for it.
 */
#include "salvage.h"

#include "header.h"
#include "layout.h"

#include "common/salvage.h"
#include "portable/endian.h"
#include "portable/try.h"
#include "portable/xxh64.h"

#include <inttypes.h>
#include <string.h>

enum { SMALLEST_HEAD = HEADER_AT + CHECKSUM_SIZE };

#define HEADER_IS_LOST "the summary, thumbnail, time and ancestry in it are lost"

struct frame {
    ks_span bytes;
    ks_call *call;
    ks_salvage *salvage;
    ks_buffer *into;
    ks_error **err;
};

static uint64_t field(const struct frame *frame, size_t at, size_t size)
{
    return load_le(frame->bytes.data + at, size);
}

/* The checksum that is stored just before a payload which begins `at`. */
static uint64_t head_checksum(const struct frame *frame, size_t at)
{
    return field(frame, at - CHECKSUM_SIZE, CHECKSUM_SIZE);
}

static ks_status read_header(const struct frame *frame, size_t payload_at)
{
    ks_span header = {frame->bytes.data + HEADER_AT, payload_at - SMALLEST_HEAD};
    TRY(frame_header_read(header, field(frame, PAYLOAD_CHECKSUM_AT, CHECKSUM_SIZE),
                          ks_call_meta(frame->call), frame->err));
    return frame_set_id(ks_call_meta(frame->call), head_checksum(frame, payload_at));
}

static ks_status take_payload(const struct frame *frame, size_t at, size_t size,
                              ks_condition condition)
{
    if (size > ks_call_limit(frame->call))
        return KS_TOO_LARGE;
    frame->salvage->condition = condition;
    size_t tail = frame->bytes.size - at - size;
    if (tail && frame->salvage->loss->size)
        ks_buffer_format(frame->salvage->loss, "; ");
    if (tail)
        salvage_drop_tail(frame->salvage, "the frame", tail);
    return ks_buffer_append(frame->into, frame->bytes.data + at, size);
}

/* The header is sound, so the payload is cut, zeroed, changed, or followed by something. */
static ks_status salvage_payload(const struct frame *frame, size_t at)
{
    uint64_t size = field(frame, PAYLOAD_SIZE_AT, 8);
    size_t there = frame->bytes.size - at;
    ks_span payload = {frame->bytes.data + at, size < there ? (size_t)size : there};
    size_t before_zeros = salvage_without_zeros(payload, SALVAGE_TELLING_ZEROS).size;
    TRY(read_header(frame, at));
    if (size <= there && xxh64(payload) == field(frame, PAYLOAD_CHECKSUM_AT, CHECKSUM_SIZE))
        return take_payload(frame, at, payload.size, KS_CONDITION_WHOLE);
    if (size <= there && before_zeros == size)
        return ks_error_set(frame->err, KS_DAMAGED, NULL,
                            "the frame's payload does not match its checksum, so any value in it "
                            "may have changed");

    ks_buffer_format(frame->salvage->loss,
                     "the frame has only the first %zu of its payload's %" PRIu64
                     " bytes, which cannot be checked",
                     before_zeros, size);
    return take_payload(frame, at, payload.size,
                        size > there ? KS_CONDITION_SHORT : KS_CONDITION_ZEROED);
}

/* Whether the header matches its checksum, once the fields before it describe this payload. */
static ks_status header_fits(const struct frame *frame, size_t at, size_t size, uint64_t checksum,
                             bool *fits)
{
    ks_buffer head = {0};
    TRY(ks_buffer_append(&head, frame->bytes.data, at - CHECKSUM_SIZE));
    memcpy(head.data, own_mark.data, own_mark.size);
    store_le(head.data + FORMAT_AT, 4, FORMAT);
    store_le(head.data + HEADER_SIZE_AT, 4, at - SMALLEST_HEAD);
    store_le(head.data + PAYLOAD_SIZE_AT, 8, size);
    store_le(head.data + PAYLOAD_CHECKSUM_AT, CHECKSUM_SIZE, checksum);
    *fits = xxh64(ks_buffer_span(&head)) == head_checksum(frame, at);
    ks_buffer_free(&head);
    return KS_OK;
}

/* Take the payload from here if either checksum vouches for it. KS_MISSING if neither does. */
static ks_status try_payload(const struct frame *frame, uint64_t at, uint64_t size)
{
    if (at < SMALLEST_HEAD || at > SMALLEST_HEAD + MAX_HEADER_SIZE || at > frame->bytes.size ||
        size > frame->bytes.size - at)
        return KS_MISSING;
    uint64_t checksum = xxh64((ks_span){frame->bytes.data + at, (size_t)size});
    bool has_header;
    TRY(header_fits(frame, (size_t)at, (size_t)size, checksum, &has_header));
    if (!has_header && checksum != field(frame, PAYLOAD_CHECKSUM_AT, CHECKSUM_SIZE))
        return KS_MISSING;

    if (has_header)
        TRY(read_header(frame, (size_t)at));
    frame->salvage->has_lost_meta = !has_header;
    ks_buffer_format(frame->salvage->loss, "%s",
                     has_header ? "the frame's first bytes were damaged, and are restored exactly"
                                : "the frame's header is damaged, and " HEADER_IS_LOST
                                  "; the payload is sound");
    return take_payload(frame, (size_t)at, (size_t)size, KS_CONDITION_WHOLE);
}

/*
 * Where the payload begins if the frame's first bytes are overwritten; 0 if that is not known. The
 * rest of the header is JSON on one line, whose last brace ends a value and has no punctuation
 * next.
 */
static size_t guess_payload(ks_span bytes)
{
    size_t at = 0;
    while (at < bytes.size && bytes.data[at] == 0)
        at++;
    if (at < PAYLOAD_SIZE_AT && bytes.data[HEADER_AT] != '{')
        return 0;
    at = at < HEADER_AT ? HEADER_AT : at;
    for (; at + 1 + CHECKSUM_SIZE < bytes.size && (uint8_t)bytes.data[at] >= ' '; at++) {
        char previous = bytes.data[at - 1], next = bytes.data[at + 1];
        if (bytes.data[at] == '}' && strchr("\"]}0123456789", previous) && next != ',' &&
            next != ']' && next != '}')
            return at + 1 + CHECKSUM_SIZE;
    }
    return 0;
}

/* The header does not match its checksum. */
static ks_status salvage_behind_header(const struct frame *frame, uint64_t at)
{
    uint64_t size = field(frame, PAYLOAD_SIZE_AT, 8), total = frame->bytes.size;
    size_t guess = guess_payload(frame->bytes);
    const uint64_t places[][2] = {
        {at, size}, {at, total - at}, {total - size, size}, {guess, total - guess}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        ks_status status = try_payload(frame, places[i][0], places[i][1]);
        if (status != KS_MISSING)
            return status;
    }
    if (!guess)
        return KS_DAMAGED;
    frame->salvage->has_lost_meta = true;
    ks_buffer_format(frame->salvage->loss, "the frame's header is overwritten, and " HEADER_IS_LOST
                                           ", with the checksum of the payload");
    return take_payload(frame, guess, frame->bytes.size - guess, KS_CONDITION_GUESSED);
}

ks_status frame_salvage(void *self, ks_call *call, ks_span wrapped, ks_salvage *salvage,
                        ks_buffer *into, ks_error **err)
{
    const struct frame frame = {wrapped, call, salvage, into, err};
    if (wrapped.size < SMALLEST_HEAD)
        return KS_DAMAGED;
    uint64_t at = SMALLEST_HEAD + field(&frame, HEADER_SIZE_AT, 4);
    bool is_sound =
        at <= wrapped.size && xxh64((ks_span){wrapped.data, (size_t)at - CHECKSUM_SIZE}) ==
                                  head_checksum(&frame, (size_t)at);
    if (!is_sound)
        return salvage_behind_header(&frame, at);
    return field(&frame, FORMAT_AT, 4) == FORMAT ? salvage_payload(&frame, (size_t)at) : KS_DAMAGED;
}
