/* Where the parts of a frame lie. docs/plugins/frame.md has the same as a table. */
#ifndef FRAME_LAYOUT_H
#define FRAME_LAYOUT_H

#include <keepsake/buffer.h>

static const ks_span own_mark = {"\x89KSF\r\n\x1a\n", 8};

enum {
    FORMAT_AT = 8,
    HEADER_SIZE_AT = 12,
    PAYLOAD_SIZE_AT = 16,
    PAYLOAD_CHECKSUM_AT = 24,
    HEADER_AT = 32,
    CHECKSUM_SIZE = 8,
};

enum { FORMAT = 1, MAX_HEADER_SIZE = 4 * 1024 * 1024 };

#endif
