/* What the codecs whose files are JSON have in common. */
#ifndef COMMON_JSON_FILE_H
#define COMMON_JSON_FILE_H

#include "common/salvage.h"

#include <keepsake/codec.h>
#include <keepsake/json.h>

#include <string.h>

/* What follows a byte order mark and any of `blanks`. */
static inline ks_span json_file_content(ks_span bytes, const char *blanks)
{
    if (bytes.size >= 3 && memcmp(bytes.data, "\xEF\xBB\xBF", 3) == 0)
        bytes = (ks_span){bytes.data + 3, bytes.size - 3};
    while (bytes.size && *bytes.data && strchr(blanks, *bytes.data))
        bytes = (ks_span){bytes.data + 1, bytes.size - 1};
    return bytes;
}

/*
 * False only if no string in `bytes` is the ASCII `word`, however it is escaped. That is far
 * quicker to find than by parsing, so recognise() asks it first.
 */
static inline bool json_file_may_hold(ks_span bytes, const char *word)
{
    size_t size = strlen(word);
    for (size_t at = 0; at + size <= bytes.size; at++) {
        const char *here = bytes.data + at;
        if (*here == *word && memcmp(here, word, size) == 0)
            return true;
        if (*here == '\\' && at + 5 <= bytes.size && memcmp(here, "\\u00", 4) == 0 &&
            here[4] >= '2' && here[4] <= '7')
            return true;
    }
    return false;
}

/* The most memory that a file's value may take. There is no `call` in recognise(). */
static inline uint64_t json_file_max_cost(const ks_call *call)
{
    enum { WITHOUT_A_CALL = 256 * 1024 * 1024, ENVELOPE_AROUND_THE_VALUE = 1024 * 1024 };
    uint64_t limit = call ? ks_call_memory_limit(call) : WITHOUT_A_CALL;
    return limit < UINT64_MAX - ENVELOPE_AROUND_THE_VALUE ? limit + ENVELOPE_AROUND_THE_VALUE
                                                          : limit;
}

/* ks_json_read() of a whole save. `call` may be NULL. */
static inline ks_status json_file_read(const ks_call *call, ks_span bytes,
                                       const ks_json_style *style, ks_value **value,
                                       ks_value **repeated, ks_error **err)
{
    return ks_json_read_limited(bytes, style, json_file_max_cost(call), value, repeated, err);
}

typedef ks_status json_file_decode_fn(void *self, ks_call *call, ks_span bytes, ks_value **value,
                                      ks_error **err);

/* An envelope is no use unless it is whole, so its salvage only drops a stale tail. */
static inline ks_status json_file_salvage_tail(json_file_decode_fn *decode, void *self,
                                               ks_call *call, ks_span bytes, ks_salvage *salvage,
                                               ks_value **value, ks_error **err)
{
    ks_buffer whole = {0};
    size_t kept, open;
    ks_status status = ks_json_salvage(bytes, &whole, &kept, &open, NULL);
    ks_buffer_free(&whole);
    if (status != KS_OK)
        return status;
    if (open || kept == bytes.size || salvage->condition != KS_CONDITION_WHOLE)
        return KS_DAMAGED;
    status = salvage_drop_tail(salvage, "the JSON", bytes.size - kept);
    return status == KS_OK ? decode(self, call, (ks_span){bytes.data, kept}, value, err) : status;
}

/* Warn of repeated keys, and report each as a change so that the next write pins the old file. */
static inline ks_status json_file_report_repeats(ks_call *call, const ks_value *repeated)
{
    enum { MOST_WARNINGS = 10 };
    ks_status status = KS_OK;
    for (size_t i = 0; i < ks_value_count(repeated) && status == KS_OK; i++) {
        const char *pointer = ks_value_span(ks_value_at(repeated, i)).data;
        status = ks_call_change(call, "drop", pointer, NULL, NULL);
        if (status == KS_OK && i <= MOST_WARNINGS)
            status = ks_call_warn_at(call, NULL,
                                     "%s is repeated in the file, and only its last value is kept",
                                     i < MOST_WARNINGS ? pointer : "at least one more key");
    }
    return status;
}

#endif
