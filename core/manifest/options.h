/*
 * Options, checked against a table and made ready for a plugin. A "reference" is how the manifest
 * names a plugin: as text, or as an object of "plugin" and options. Failures are KS_CONFIG.
 */
#ifndef CORE_MANIFEST_OPTIONS_H
#define CORE_MANIFEST_OPTIONS_H

#include "plugin/module.h"
#include "variables.h"

/* Whether text, or an object's "plugin", would be cut short as a C string. */
bool holds_nul(const ks_value *value);

/* `object` has only members of `table` or `shared`, of their kinds. `what` names such a member. */
ks_status options_check(const ks_option *table, const ks_option *shared, const ks_value *object,
                        const char *what, ks_error **err);

/* NULL if it is no reference. */
const char *reference_name(const ks_value *reference);

/* Load the plugin, and check the names and kinds of its options. */
ks_status reference_check(ks_context *context, ks_plugin_kind kind, const ks_value *reference,
                          const struct module **module, ks_error **err);

/* The same, and then open an instance, with variables expanded and files read. */
ks_status reference_open(ks_call *call, const struct scope *scope, ks_plugin_kind kind,
                         const ks_value *reference, struct instance *instance, ks_error **err);

#endif
