/* ${name} in the manifest's text. Failures are KS_CONFIG. */
#ifndef CORE_MANIFEST_VARIABLES_H
#define CORE_MANIFEST_VARIABLES_H

#include "manifest.h"

/* The reason of the failure that a variable with no value and no fallback causes. */
#define UNDEFINED_VARIABLE "undefined_variable"

/* Where variables get their values. All but the manifest may be NULL. */
struct scope {
    const struct manifest *manifest;
    const ks_value *provided;
    const char *slot;
    const char *match;
};

/* New text, with the variables of `pattern` expanded. */
ks_status scope_text(const struct scope *scope, const char *pattern, ks_value **text,
                     ks_error **err);

/* The same, and then made absolute against the manifest's folder. */
ks_status scope_path(const struct scope *scope, const char *pattern, ks_value **path,
                     ks_error **err);

#endif
