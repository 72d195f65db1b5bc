/* What the codecs whose files are JSON have in common. */
#ifndef COMMON_JSON_FILE_H
#define COMMON_JSON_FILE_H

#include "mark.h"

#include <keepsake/call.h>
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

/* ks_json_read() of a whole save. */
static inline ks_status json_file_read(ks_span bytes, const ks_json_style *style, ks_value **value,
                                       ks_value **repeated, ks_error **err)
{
    *value = *repeated = NULL;
    ks_status status = mark_refuse_others(bytes, err);
    return status == KS_OK ? ks_json_read(bytes, style, value, repeated, err) : status;
}

/* Warn of the keys that ks_json_read() found repeated. As changes, they get the old bytes pinned.
 */
static inline ks_status json_file_report_repeats(ks_call *call, const ks_value *repeated)
{
    enum { MOST_WARNINGS = 10 };
    ks_buffer warning = {0};
    ks_status status = KS_OK;
    for (size_t i = 0; i < ks_value_count(repeated) && status == KS_OK; i++) {
        const char *place = ks_value_span(ks_value_at(repeated, i)).data;
        status = ks_call_change(call, "drop", place, NULL, NULL);
        if (status != KS_OK || i > MOST_WARNINGS)
            continue;
        warning.size = 0;
        ks_buffer_format(&warning, "%s is repeated in the file, and only its last value is kept",
                         i < MOST_WARNINGS ? place : "at least one more key");
        status = ks_buffer_text(&warning) ? ks_call_warn(call, warning.data) : KS_NO_MEMORY;
    }
    ks_buffer_free(&warning);
    return status;
}

#endif
