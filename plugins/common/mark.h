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

/* Whether `bytes` begin with a mark that has line ends, once those are left out of both. */
static inline bool mark_differs_in_line_ends(ks_span bytes, ks_span mark)
{
    size_t at = 0;
    for (size_t i = 0; i < mark.size; i++) {
        if (mark.data[i] == '\r' || mark.data[i] == '\n')
            continue;
        size_t start = at;
        bool ends_line = i > 0 && mark.data[i - 1] == '\n';
        while (ends_line && at < bytes.size && (bytes.data[at] == '\r' || bytes.data[at] == '\n'))
            at++;
        if ((ends_line && at == start) || at == bytes.size || bytes.data[at++] != mark.data[i])
            return false;
    }
    return mark.data[mark.size - 1] == '\n';
}

/* A mark with line ends and one byte past ASCII, as PNG has, shows if it was taken for text. */
static inline const char *mark_conversion(ks_span bytes, ks_span mark)
{
    ks_span ascii = {mark.data + 1, mark.size - 1};
    /* One wrong byte is no sign of it, unless that is a CR put before the last LF. */
    bool has_cr = bytes.size > mark.size && memcmp(bytes.data + ascii.size, "\r\n", 2) == 0;
    if (mark_differs_in_line_ends(bytes, mark) && (has_cr || mark_is_foreign(bytes, mark)))
        return "its line ends were converted, as by a transfer in text mode";
    /* In UTF-8 the first byte has become two or three. */
    for (size_t at = 2; at <= 3 && at < bytes.size && (uint8_t)*bytes.data >= 0xc2; at++)
        if (mark_differs_in_line_ends((ks_span){bytes.data + at, bytes.size - at}, ascii))
            return "it was converted to UTF-8, as by a text editor";
    return NULL;
}

/*
 * As mark_match(), but KS_MATCH_MAYBE if enough of a damaged mark is left to tell whose it was.
 * Whoever opens the file is then told what is wrong with it.
 */
static inline ks_match mark_match_damaged(ks_span bytes, ks_span mark)
{
    enum { FEWEST_TELLING_BYTES = 3 };
    if (mark_match(bytes, mark) == KS_MATCH_YES)
        return KS_MATCH_YES;
    size_t right = 0;
    for (size_t i = 0; i < mark.size && i < bytes.size; i++)
        right += bytes.data[i] == mark.data[i];
    bool is_near = right >= FEWEST_TELLING_BYTES && !mark_is_foreign(bytes, mark);
    return is_near || mark_conversion(bytes, mark) ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

/* KS_OK, KS_FOREIGN or KS_DAMAGED. `what` is such as "a zstd frame". */
static inline ks_status mark_check(ks_span bytes, ks_span mark, const char *what, ks_error **err)
{
    if (mark_match(bytes, mark) == KS_MATCH_YES)
        return KS_OK;
    const char *conversion = mark_conversion(bytes, mark);
    if (conversion)
        return ks_error_format(err, KS_DAMAGED, NULL, "this was %s, but %s", what, conversion);
    if (mark_is_foreign(bytes, mark))
        return ks_error_format(err, KS_FOREIGN, NULL, "this is not %s", what);
    if (bytes.size && bytes.size < mark.size && *bytes.data)
        return ks_error_format(err, KS_DAMAGED, NULL,
                               "it is cut short, inside the mark that begins %s", what);
    return ks_error_format(err, KS_DAMAGED, NULL, "the mark that begins %s is missing or altered",
                           what);
}

#endif
