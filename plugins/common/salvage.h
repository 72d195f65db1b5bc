/* What the salvage extensions of several plugins have in common. */
#ifndef COMMON_SALVAGE_H
#define COMMON_SALVAGE_H

#include <keepsake/plugin.h>

/* No checksum ends in this many zeros by chance. */
enum { SALVAGE_TELLING_ZEROS = 8 };

/* A crash can leave a file at its full length, with zeros where its end should be. */
static inline ks_span salvage_without_zeros(ks_span bytes, size_t fewest)
{
    size_t size = bytes.size;
    while (size && bytes.data[size - 1] == 0)
        size--;
    return bytes.size - size >= fewest ? (ks_span){bytes.data, size} : bytes;
}

/* `what` is such as "the gzip data". */
static inline ks_status salvage_drop_tail(ks_salvage *salvage, const char *what, size_t size)
{
    return ks_buffer_format(salvage->loss, "%zu %s after the end of %s %s dropped", size,
                            size == 1 ? "byte" : "bytes", what, size == 1 ? "is" : "are");
}

/* End the salvage of a compressed stream that has unpacked to `size` bytes, and then run out. */
static inline ks_status salvage_cut_stream(ks_salvage *salvage, const char *what, size_t size,
                                           ks_error **err)
{
    salvage->condition = KS_CONDITION_CUT;
    if (!size)
        return ks_error_format(err, KS_DAMAGED, NULL, "%s ends before any of it unpacks", what);
    return ks_buffer_format(salvage->loss,
                            "%s is cut short; it unpacks to %zu bytes, which cannot be checked",
                            what, size);
}

/* For a value that has its end, although a filter found bytes to be missing or wrong. */
static inline ks_status salvage_refuse_altered(const char *what, ks_error **err)
{
    return ks_error_format(err, KS_DAMAGED, NULL,
                           "%s is not what was written, and is not just cut short, so any value in "
                           "it may have changed",
                           what);
}

/* End the salvage of a codec that has used `kept` of its `size` bytes, and set `open`. */
static inline ks_status salvage_decoded(ks_salvage *salvage, const char *what, size_t kept,
                                        size_t size)
{
    if (salvage->open)
        return ks_buffer_format(salvage->loss, "%s is cut short; %zu of its %zu bytes are whole",
                                what, kept, size);
    return kept < size ? salvage_drop_tail(salvage, what, size - kept) : KS_OK;
}

#endif
