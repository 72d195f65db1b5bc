/* Slot names, families, and the names that saves are stored under. */
#ifndef CORE_MANIFEST_NAMES_H
#define CORE_MANIFEST_NAMES_H

#include "variables.h"

enum { LONGEST_SLOT_KEY = 64 };

bool is_slot_name(const char *name);
bool is_family(const char *key);

/* What the `*` of `key` matches in `name`; NULL if it is no family, or `name` is not in it. */
const char *family_match(const char *key, const char *name);

ks_status slot_name_check(const char *name, ks_status status, ks_error **err);
ks_status slot_key_check(ks_span key, ks_error **err);

/* The keys of a slot's route `index`: its present wiring for 0, and then each former one. */
size_t route_count(const ks_value *definition);
ks_status route_keys(const ks_value *definition, size_t index, ks_value **keys);

/* The name that a route of these keys stores the scope's slot under. */
ks_status stored_name(ks_context *context, const struct scope *scope, const ks_value *keys,
                      ks_value **name, ks_error **err);

/*
 * The reverse. For each key of `stored` that such a route of the manifest's `key` would use, put
 * the slot's name in the object `claims`, under that stored name.
 */
ks_status claim_names(ks_context *context, const char *key, const ks_value *keys,
                      const ks_value *stored, ks_value **claims, ks_error **err);

#endif
