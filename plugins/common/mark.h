/* Tells another format's file from a ruined one of our own, by the mark that ours begin with. */
#ifndef COMMON_MARK_H
#define COMMON_MARK_H

#include <keepsake/plugin.h>

#include <string.h>

static inline ks_match mark_match(ks_span bytes, ks_span mark)
{
    bool marked = bytes.size >= mark.size && memcmp(bytes.data, mark.data, mark.size) == 0;
    return marked ? KS_MATCH_YES : KS_MATCH_NO;
}

/*
 * A mark that is cut short, zeroed or wrong in one byte is likelier damaged than someone else's. So
 * any two formats' marks must differ in several bytes.
 */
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

#endif
