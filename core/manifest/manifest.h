/*
 * The manifest: from its text to checked settings. Nothing here loads a plugin or touches a store.
 * Failures are KS_CONFIG.
 */
#ifndef CORE_MANIFEST_MANIFEST_H
#define CORE_MANIFEST_MANIFEST_H

#include "base/base.h"

#include <keepsake/context.h>
#include <keepsake/plugin.h>

enum { LONGEST_NAME = 64, MOST_FILTERS = 8 };

/* manifest.c */

/* The manifest as it stands for this platform. It never changes once it has been read. */
struct manifest {
    ks_value *label;       /* What messages call it. */
    ks_value *folder;      /* With a final separator. Absolute, unless it is in a pack. */
    ks_value *root;        /* With `platforms` applied, and every `like` filled in. */
    ks_value *written;     /* The slots, before `like` was followed. */
    ks_value *user_folder; /* The engine's; NULL for the platform's own. */
    ks_read_fn *read;      /* The game's way into its pack; NULL for files on disk. */
    void *read_user;
};

/* With neither a path nor a text it is empty. It is freed even after a failure. */
ks_status manifest_read(struct manifest *manifest, const char *path,
                        const ks_context_options *options, ks_error **err);
void manifest_free(struct manifest *manifest);

/* Parse a file of settings, or `text` in its place. Failures name `path`. */
ks_status manifest_parse(const struct manifest *manifest, const char *path, const char *text,
                         ks_value **value, ks_error **err);

const ks_value *manifest_stores(const struct manifest *manifest);
const ks_value *manifest_slots(const struct manifest *manifest);

/* The key of the family whose members are the profiles; NULL if there are none. */
const char *manifest_profiles(const struct manifest *manifest);

/* Put the manifest's name, and the pointer of a store or a slot in it, before a failure. */
ks_status manifest_error(const struct manifest *manifest, const char *section, const char *key,
                         ks_status status, ks_error **err);

/* resolve.c */

/* Check `text`, a parsed manifest, for every platform that it names, and keep this platform's. */
ks_status manifest_resolve(struct manifest *manifest, const ks_value *text, ks_error **err);

/* The slot keys under `key`, with a game's `overrides`, which may be NULL. Always release them. */
ks_status manifest_slot(const struct manifest *manifest, const char *key, const ks_value *overrides,
                        ks_value **definition, ks_error **err);

/* A slot has one present wiring, number 0, and then its former ones. Always release `keys`. */
size_t definition_count(const ks_value *definition);
ks_status definition_keys(const ks_value *definition, size_t number, ks_value **keys);

/* merge.c. Each lays `patch` over *base, in place. A null member removes. */

/* Each member of `patch` replaces that of *base. A patch that is no object replaces it all. */
ks_status merge_shallow(ks_value **base, const ks_value *patch);

/* The same, but an object without another `plugin` adds to the options of `codec` or `schema`. */
ks_status merge_slot(ks_value **base, const ks_value *patch);

/* The same, slot by slot and store by store. */
ks_status merge_manifest(ks_value **base, const ks_value *patch);

/* names.c. A key of `slots` is a slot's name, or a family: a prefix and then `*`. */

/* Stands for what `*` matches, where a family's stored name is spelt as a pattern. */
#define WILDCARD "\001"

struct name {
    char text[LONGEST_NAME + 1];
};

/* Whether `name` is 1 to 64 of a-z 0-9 _ -, as the names of plugins and slots are. */
bool is_plain_name(const char *name);
bool is_slot_name(const char *name);
bool is_family(const char *key);
ks_status slot_name_check(const char *name, ks_status status, ks_error **err);
ks_status slot_key_check(ks_span key, ks_error **err);

/* Find the key that covers the slot `name`. */
bool manifest_find_key(const struct manifest *manifest, const char *name, struct name *key);

/* A slot that `key` covers. */
struct name manifest_any_slot(const struct manifest *manifest, const char *key);

/* Spell the member of `family` that has this number. False if that is no slot, or another key's. */
bool manifest_member(const struct manifest *manifest, const char *family, uint32_t number,
                     struct name *slot);

/* Find the slot of `key` for which `pattern` becomes `text`. */
bool manifest_find_slot(const struct manifest *manifest, const char *key, const char *pattern,
                        const char *text, struct name *slot);

/* options.c. A "reference" names a plugin: as text, or as an object of "plugin" and options. */

/* NULL if it is no reference. */
const char *reference_name(const ks_value *reference);

/* Whether text, or an object's "plugin", would be cut short as a C string. */
bool holds_nul(const ks_value *value);

/*
 * Check that `object` has only members of `table` or `shared`, of their kinds, and those that are
 * required. NULL has no members. `what` is the word for one in a message.
 */
ks_status options_check(const ks_option *table, const ks_option *shared, const ks_value *object,
                        const char *what, ks_error **err);

/* A new value of one of `kinds`, which `value` has or converts to exactly. */
ks_value *option_convert(const ks_value *value, ks_kind kinds);

/* Say that the option `name` must be of one of `kinds`. */
ks_status option_kind_error(const char *name, ks_kind kinds, ks_error **err);

/* variables.c */

/* The reason of the failure that a variable with no value and no fallback causes. */
#define UNDEFINED_VARIABLE "undefined_variable"

/* Where ${variables} get their values. All but the manifest may be NULL. */
struct scope {
    const struct manifest *manifest;
    const ks_value *provided;
    const char *slot;
    const char *key; /* The one that covers the slot. */
};

/*
 * Whether `pattern` has a variable that may differ between players, and some value of that could
 * give `text`. In doubt it could.
 */
bool pattern_may_give(const struct manifest *manifest, const char *pattern, const char *text);

/* New text, with the variables of `pattern` expanded. */
ks_status scope_text(const struct scope *scope, const char *pattern, ks_value **text,
                     ks_error **err);

/* The same, and then made an absolute path on disk. */
ks_status scope_path(const struct scope *scope, const char *pattern, ks_value **path,
                     ks_error **err);

/* The same for a file that lies with the manifest, so perhaps in a pack, for manifest_parse(). */
ks_status scope_file(const struct scope *scope, const char *pattern, ks_value **path,
                     ks_error **err);

#endif
