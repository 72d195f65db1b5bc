/* Says what is wrong with a JSON text and where, as its author sees it. Each gives KS_DAMAGED. */
#ifndef CORE_JSON_DIAGNOSE_H
#define CORE_JSON_DIAGNOSE_H

#include <keepsake/buffer.h>

struct position {
    size_t line, column;
};

/* Where `at` is in `source`, from 1. Columns count characters. A line ends at LF, CR LF or CR. */
struct position diagnose_position(ks_span source, const char *at);

/* KS_OK, unless `source` is empty or in a wider encoding than UTF-8. */
ks_status diagnose_opening(ks_span source, ks_error **err);

/* Point to the first byte of `source` that is not UTF-8. */
ks_status diagnose_encoding(ks_span source, ks_error **err);

/* Quote the start of `token`, with these words on each side. */
ks_status diagnose_token(ks_span source, ks_span token, const char *before, const char *after,
                         ks_error **err);

/* Quote `word` and then say `why`, unless it cannot be printed. */
ks_status diagnose_word(ks_span source, ks_span word, const char *why, ks_error **err);

/* `comment` was not skipped: either none `is_allowed`, or this one is broken. */
ks_status diagnose_comment(ks_span source, ks_span comment, bool is_allowed, ks_error **err);

/* `token` follows the bracket that closed the document. */
ks_status diagnose_tail(ks_span source, ks_span token, ks_error **err);

ks_status diagnose_depth(ks_span source, ks_span bracket, size_t max_depth, ks_error **err);
ks_status diagnose_early_end(ks_span source, ks_error **err);

/* Put jansson's `complaint` about `token` into our words. */
ks_status diagnose_syntax(ks_span source, ks_span token, const char *complaint, ks_error **err);

#endif
