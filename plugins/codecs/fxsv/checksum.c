/*
 * FNV-1a waits on one multiplication per byte, and a UTF-8 check with no branches fits in that
 * wait. A pass of its own would take longer than the checksum.
 *
 * A state is a bit position. Each byte has a row, which holds at that position the next state.
 */
#include "container.h"

#include "common/fnv.h"

enum {
    REJECTED = 0, /* No row leads out of it. */
    WHOLE = 6,
    NEED_1 = 12,
    NEED_2 = 18,
    NEED_3 = 24,
    AFTER_E0 = 30, /* Below A0 would be overlong. */
    AFTER_ED = 36, /* From A0 would be a surrogate. */
    AFTER_F0 = 42, /* Below 90 would be overlong. */
    AFTER_F4 = 48, /* From 90 would be past U+10FFFF. */
    STATE_MASK = 63,
};

#define EDGE(byte, first, last, from, to)                                                          \
    ((uint64_t)((byte) >= (first)) * ((byte) <= (last)) * (to) << (from))

#define ROW(b)                                                                                     \
    (EDGE(b, 0x00, 0x7f, WHOLE, WHOLE) | EDGE(b, 0xc2, 0xdf, WHOLE, NEED_1) |                      \
     EDGE(b, 0xe0, 0xe0, WHOLE, AFTER_E0) | EDGE(b, 0xe1, 0xec, WHOLE, NEED_2) |                   \
     EDGE(b, 0xed, 0xed, WHOLE, AFTER_ED) | EDGE(b, 0xee, 0xef, WHOLE, NEED_2) |                   \
     EDGE(b, 0xf0, 0xf0, WHOLE, AFTER_F0) | EDGE(b, 0xf1, 0xf3, WHOLE, NEED_3) |                   \
     EDGE(b, 0xf4, 0xf4, WHOLE, AFTER_F4) | EDGE(b, 0x80, 0xbf, NEED_1, WHOLE) |                   \
     EDGE(b, 0x80, 0xbf, NEED_2, NEED_1) | EDGE(b, 0x80, 0xbf, NEED_3, NEED_2) |                   \
     EDGE(b, 0xa0, 0xbf, AFTER_E0, NEED_1) | EDGE(b, 0x80, 0x9f, AFTER_ED, NEED_1) |               \
     EDGE(b, 0x90, 0xbf, AFTER_F0, NEED_2) | EDGE(b, 0x80, 0x8f, AFTER_F4, NEED_2))

#define ROWS_4(b) ROW(b), ROW((b) + 1), ROW((b) + 2), ROW((b) + 3)
#define ROWS_16(b) ROWS_4(b), ROWS_4((b) + 4), ROWS_4((b) + 8), ROWS_4((b) + 12)
#define ROWS_64(b) ROWS_16(b), ROWS_16((b) + 16), ROWS_16((b) + 32), ROWS_16((b) + 48)

static const uint64_t rows[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

bool fxsv_hash_text(uint64_t *hash, ks_span text)
{
    uint64_t sum = *hash, state = WHOLE;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        state = rows[byte] >> (state & STATE_MASK);
        sum = fnv_step(sum, byte);
    }
    *hash = sum;
    return (state & STATE_MASK) == WHOLE;
}
