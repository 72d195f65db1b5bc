/**
 * @file
 * Schemas: what a value means. Its default, its rules, its migrations and its actions.
 *
 * Where a callback takes `ks_value **value`, that is its own reference, to change or replace. After
 * a failure the core discards whatever is there.
 */
#ifndef KEEPSAKE_SCHEMA_H
#define KEEPSAKE_SCHEMA_H

#include <keepsake/plugin.h>

KS_BEGIN_DECLS

enum {
    /** Write even if the value is unchanged. */
    KS_ACTION_ALWAYS_WRITES = 1 << 0,
    /** Start from the default and store the result as ks_slot_reset() does. */
    KS_ACTION_RESETS = 1 << 1,
};

/** One named action. @p args is always an object. */
typedef struct ks_action {
    const char *name;
    const char *help; /**< One line, naming its arguments. */
    uint64_t flags;   /**< KS_ACTION_*. */

    /** Optional. Refuse wrong arguments, with KS_INVALID, before storage is looked at. */
    ks_status (*vet)(void *self, ks_call *call, const ks_value *args, ks_error **err);

    /** Optional. Change @p value. */
    ks_status (*run)(void *self, ks_call *call, const ks_value *args, ks_value **value,
                     ks_error **err);
} ks_action;

/**
 * A schema's descriptor. Every callback is optional. Actions and the view can run on the game's
 * thread while the writer's is in any callback, so an instance must not change after `open`.
 */
typedef struct ks_schema {
    ks_plugin plugin;

    /** Make the value of a missing save, where the slot gives none. */
    ks_status (*initial)(void *self, ks_call *call, ks_value **value, ks_error **err);

    /**
     * Bring a decoded value to the current version, reporting each ks_call_change(), and validate
     * it.
     *
     * @return KS_INVALID, naming the place; KS_TOO_NEW; KS_FOREIGN for another schema's save.
     */
    ks_status (*load)(void *self, ks_call *call, ks_value **value, ks_error **err);

    /**
     * Validate a value about to be written, and stamp it or ks_call_meta() with the version. It may
     * put the value in the form that `load` would give, and the slot then holds that.
     *
     * @return KS_INVALID, naming the place, for whatever `load` would refuse.
     */
    ks_status (*save)(void *self, ks_call *call, ks_value **value, ks_error **err);

    /** The size limit of such a save in bytes, or 0 for none of its own. */
    uint64_t (*max_bytes)(void *self);

    const ks_action *actions; /**< Ends with a NULL name. May be NULL. */

    /** Make a new @p view of @p value. @p args is always an object. */
    ks_status (*view)(void *self, ks_call *call, const ks_value *args, const ks_value *value,
                      ks_value **view, ks_error **err);

    ks_extension_fn *find_extension; /**< Optional. See the tables below. @since 1.1 */
} ks_schema;

/**
 * The extension of a schema that looks after parts of a save which the game may not know of.
 * @since 1.1
 */
#define KS_EXTENSION_LOSSES "losses"
typedef struct ks_schema_losses {
    /**
     * Called once before @p next replaces @p stored. Report each such part that it lacks with
     * ks_call_warn(), and as a "drop" with ks_call_change(). The core then pins the stored save.
     *
     * @return KS_OK; a failure stops the write.
     */
    ks_status (*report)(void *self, ks_call *call, const ks_value *stored, const ks_value *next,
                        ks_error **err);
} ks_schema_losses;

/**
 * One place where two copies of a save have both changed. A side that lacks it is NULL.
 * @since 1.1
 */
typedef struct ks_merge_place {
    const ks_trail *at;
    const ks_value *mine;
    const ks_value *theirs;
    const ks_value *ancestor;
    bool has_ancestor; /**< Without one, every place is offered, changed or not. */
} ks_merge_place;

/**
 * The extension of a schema that has rules for merging two copies of a save. See cloud.h.
 *
 * @since 1.1
 */
#define KS_EXTENSION_MERGE "merge"
typedef struct ks_schema_merge {
    /** Whether this instance has any. History then keeps the saves that a merge may need. */
    bool (*has_rules)(void *self);

    /**
     * Say what the place becomes. Outer places are offered before those inside them.
     *
     * @param merged Receives a new reference, or stays NULL to leave the place out.
     * @return KS_MISSING if it has no rule there, and the core goes on to the places inside.
     *         KS_CONFLICT, with why, if the player must choose. Any other failure stops the merge.
     */
    ks_status (*settle)(void *self, ks_call *call, const ks_merge_place *place, ks_value **merged,
                        ks_error **err);
} ks_schema_merge;

/**
 * The extension of a schema that can migrate a save which breaks its rules, for repair.h.
 * @since 1.1
 */
#define KS_EXTENSION_UPGRADE "upgrade"
typedef struct ks_schema_upgrade {
    /**
     * Do as `load` does, but validate nothing. The value is then changed, and goes to `save`.
     *
     * @return As `load`; KS_INVALID only if the migration itself fails.
     */
    ks_status (*upgrade)(void *self, ks_call *call, ks_value **value, ks_error **err);
} ks_schema_upgrade;

KS_END_DECLS

#endif
