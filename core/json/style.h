/* What the reader and the writer must agree on about a dialect. */
#ifndef CORE_JSON_STYLE_H
#define CORE_JSON_STYLE_H

#include <keepsake/json.h>

#define STYLE_BYTES_KEY "$bytes"
#define STYLE_INFINITY "1e99999"

/* Check `given`, which may be NULL, and copy it with its defaults filled in. */
ks_status style_resolve(const ks_json_style *given, ks_json_style *style, ks_error **err);

/* Whether `object` is one text under "$bytes", "$$bytes" and so on, in a style with bytes. */
bool style_reserves(const ks_json_style *style, const ks_value *object);

#endif
