/* Tells another format's file from a ruined one of our own, by the mark that ours begin with. */
#ifndef COMMON_MARK_H
#define COMMON_MARK_H

#include <keepsake/plugin.h>

#include <string.h>

/* Any two differ in several bytes, or each would pass for a damaged one of the other. */
static const ks_span frame_mark = {"\x89KSF\r\n\x1a\n", 8};
static const ks_span seal_mark = {"\x89SEL\r\n\x1a\n", 8};
static const ks_span zstd_mark = {"\x28\xb5\x2f\xfd", 4};
static const ks_span cbor_mark = {"\xd9\xd9\xf7", 3};
static const ks_span fxsv_mark = {"FXSV", 4};

static inline ks_match mark_match(ks_span bytes, ks_span mark)
{
    bool marked = bytes.size >= mark.size && memcmp(bytes.data, mark.data, mark.size) == 0;
    return marked ? KS_MATCH_YES : KS_MATCH_NO;
}

/* A mark that is cut short, zeroed or wrong in one byte is likelier damaged than someone else's. */
static inline bool mark_is_foreign(ks_span bytes, ks_span mark)
{
    size_t wrong = 0;
    bool zeroed = true;
    for (size_t i = 0; i < mark.size && i < bytes.size; i++) {
        wrong += bytes.data[i] != mark.data[i];
        zeroed = zeroed && bytes.data[i] == 0;
    }
    return !zeroed && wrong > (bytes.size >= mark.size ? 1 : 0);
}

/* KS_OK, KS_FOREIGN or KS_DAMAGED. `what` is such as "a zstd frame". */
static inline ks_status mark_check(ks_span bytes, ks_span mark, const char *what, ks_error **err)
{
    if (mark_match(bytes, mark) == KS_MATCH_YES)
        return KS_OK;
    if (mark_is_foreign(bytes, mark))
        return ks_error_format(err, KS_FOREIGN, NULL, "this is not %s", what);
    return ks_error_format(err, KS_DAMAGED, NULL, "the mark that begins %s is missing or altered",
                           what);
}

/*
 * For a format with no mark of its own. A later release of the game may have added a filter or
 * changed the codec, and recovery would undo its save if that were taken for damage.
 */
static inline ks_status mark_refuse_others(ks_span bytes, ks_error **err)
{
    const ks_span marks[] = {frame_mark, seal_mark, zstd_mark, cbor_mark, fxsv_mark};
    static const char *const names[] = {"frame", "seal", "zstd", "cbor", "fxsv"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (mark_match(bytes, marks[i]) == KS_MATCH_YES)
            return ks_error_format(err, KS_FOREIGN, NULL,
                                   "this is not JSON: the plugin %s wrote it", names[i]);
    return KS_OK;
}

#endif
