/* Laying one object over another. Each changes *base in place, and a null member removes. */
#ifndef CORE_MANIFEST_MERGE_H
#define CORE_MANIFEST_MERGE_H

#include <keepsake/value.h>

/* Each member of `patch` replaces that of *base. A patch that is no object replaces it all. */
ks_status merge_shallow(ks_value **base, const ks_value *patch);

/* The same, but an object without another `plugin` adds to the options of `codec` or `schema`. */
ks_status merge_slot(ks_value **base, const ks_value *patch);

/* The same, slot by slot and store by store. */
ks_status merge_manifest(ks_value **base, const ks_value *patch);

#endif
