#include "style.h"

#include "base/base.h"

#include <string.h>

enum {
    WIDEST_INDENT = 16,
    KNOWN_FLAGS = KS_JSON_BYTES | KS_JSON_FINAL_NEWLINE | KS_JSON_INFINITY | KS_JSON_COMMENTS |
                  KS_JSON_LENIENT | KS_JSON_NOTES,
};

static const char *wrong_member(const ks_json_style *style)
{
    if (style->flags & ~(uint32_t)KNOWN_FLAGS)
        return "flags";
    if (style->indent > WIDEST_INDENT)
        return "indent";
    if (style->order > KS_JSON_ORDER_UTF16)
        return "order";
    if (style->numbers > KS_JSON_NUMBERS_JAVASCRIPT)
        return "numbers";
    return style->max_depth > KS_VALUE_MAX_DEPTH ? "max_depth" : NULL;
}

ks_status style_resolve(const ks_json_style *given, ks_json_style *style, ks_error **err)
{
    static const ks_json_style zeros;
    if (given && given->size < sizeof zeros && memcmp(given, &zeros, sizeof zeros) != 0)
        return ks_error_set(err, KS_MISUSE, NULL, "the JSON style's size is out of range");
    TRY(sized_copy(style, sizeof *style, given && given->size ? given : NULL, err));
    const char *wrong = wrong_member(style);
    style->size = sizeof *style;
    if (!style->max_depth)
        style->max_depth = KS_SAVE_MAX_DEPTH;
    if (style->flags & KS_JSON_LENIENT)
        style->flags |= KS_JSON_INFINITY | KS_JSON_COMMENTS;
    if (wrong)
        return ks_error_format(err, KS_MISUSE, NULL, "the JSON style's %s is out of range", wrong);
    return KS_OK;
}

bool style_reserves(const ks_json_style *style, const ks_value *object)
{
    if (!(style->flags & KS_JSON_BYTES) || ks_value_count(object) != 1 ||
        ks_value_kind(object) != KS_KIND_OBJECT ||
        ks_value_kind(ks_value_at(object, 0)) != KS_KIND_TEXT)
        return false;
    ks_span key = ks_value_span(ks_object_key(object, 0));
    while (key.size > strlen(STYLE_BYTES_KEY) && key.data[0] == '$')
        key = (ks_span){key.data + 1, key.size - 1};
    return ks_span_compare(key, ks_span_of(STYLE_BYTES_KEY)) == 0;
}
