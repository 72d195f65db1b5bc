/* The manifest, as it stands for this platform. It never changes once the context is open. */
#ifndef CORE_MANIFEST_MANIFEST_H
#define CORE_MANIFEST_MANIFEST_H

#include <keepsake/value.h>

struct manifest {
    ks_value *label;  /* What messages call it. */
    ks_value *folder; /* Absolute, with a final separator. */
    ks_value *root;   /* With `platforms` applied, and every `like` filled in. */
};

/* Read it and check its shape. With neither `path` nor `text` it is empty. */
ks_status manifest_read(struct manifest *manifest, const char *path, const char *text,
                        ks_error **err);
void manifest_free(struct manifest *manifest);

/* Parse configuration: `text`, or else the file. Failures are KS_CONFIG, and name `path`. */
ks_status manifest_parse(const char *path, const char *text, ks_value **value, ks_error **err);

const ks_value *manifest_stores(const struct manifest *manifest);
const ks_value *manifest_slots(const struct manifest *manifest);

/* Put the manifest, and the place of this store or slot in it, before a failure. */
ks_status manifest_blame(const struct manifest *manifest, const char *section, const char *key,
                         ks_status status, ks_error **err);

/* The key of the slot or family that covers `name`; NULL if none does. */
const char *manifest_slot_key(const struct manifest *manifest, const char *name);

/* A new definition: that under `key`, with a game's `overrides`, which may be NULL. */
ks_status manifest_slot(ks_context *context, const char *key, const ks_value *overrides,
                        ks_value **definition, ks_error **err);

ks_status manifest_set_search_path(ks_context *context, bool trusted, ks_error **err);

/* Load every plugin that a slot relies on, and check the options it is given. */
ks_status manifest_check_plugins(ks_context *context, ks_error **err);

#endif
