/* What a manifest must look like, whichever plugins are installed. Failures are KS_CONFIG. */
#ifndef CORE_MANIFEST_SHAPE_H
#define CORE_MANIFEST_SHAPE_H

#include <keepsake/value.h>

enum { MOST_FILTERS = 8 };

/* Check the manifest for every platform it names, and give it as it stands for `platform_name`. */
ks_status shape_resolve(const ks_value *written, const char *platform_name, ks_value **root,
                        ks_error **err);

ks_status shape_check_slot(const char *key, const ks_value *definition, const ks_value *stores,
                           ks_error **err);

#endif
