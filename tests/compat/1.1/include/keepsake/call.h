/**
 * @file
 * What a plugin can learn and say during one callback.
 *
 * A ks_call, and all that is borrowed from it, lives until the callback returns and belongs to the
 * callback's thread.
 */
#ifndef KEEPSAKE_CALL_H
#define KEEPSAKE_CALL_H

#include <keepsake/pointer.h>

KS_BEGIN_DECLS

typedef struct ks_call ks_call;

typedef uint32_t ks_plugin_kind;
enum {
    KS_PLUGIN_BACKEND = 1,
    KS_PLUGIN_FILTER = 2,
    KS_PLUGIN_CODEC = 3,
    KS_PLUGIN_SCHEMA = 4,
};

/** What the bytes are for. */
typedef uint32_t ks_purpose;
enum {
    KS_PURPOSE_STORAGE = 0,  /**< A slot's save, or its history. */
    KS_PURPOSE_TRANSFER = 1, /**< A file that a player imports or exports. */
    /**
     * An unknown file. There are no options, even required ones: show it as it is. The instance may
     * then be asked to write for storage, and should keep to whatever form it found the file in.
     */
    KS_PURPOSE_INSPECT = 2,
};

/**
 * @name Asking
 * None of these fails. Results are borrowed from the call.
 * @threads The callback's.
 * @{
 */
KS_API ks_purpose ks_call_purpose(const ks_call *call);

/**
 * The document's meta: an object that every stage reads and changes, through this variable.
 *
 * A load starts it empty. A write starts it from the save being replaced (a reset, from nothing),
 * with the next `generation`, the `time` in Unix milliseconds, and what the game set. Other shared
 * members are `schema_id`, `version`, `summary`, `order`, `id`, and the ancestry that
 * the filter `frame` documents. A plugin keeps its own under its name.
 *
 * In a salvage, `incomplete` lists the JSON Pointers of the containers that may have lost members
 * or their header. A schema must not take a version that is absent there for one never written.
 */
KS_API ks_value **ks_call_meta(ks_call *call);

/** In a write, the meta of the save being replaced; NULL if there is none that loads. */
KS_API const ks_value *ks_call_previous_meta(const ks_call *call);

/** What stores the member @p name of meta: KS_PLUGIN_CODEC, else KS_PLUGIN_FILTER, else 0. */
KS_API ks_plugin_kind ks_call_stores_meta(const ks_call *call, const char *name);

/** The most bytes that this stage may produce. Check it before taking memory. */
KS_API uint64_t ks_call_limit(const ks_call *call);

/**
 * The most memory that a decoded value may take, as ks_value_cost() counts it. A few compressed
 * bytes can describe millions of values, so a codec checks this as it goes.
 * @since 1.1
 */
KS_API uint64_t ks_call_memory_limit(const ks_call *call);

/** What the game registered as @p name with ks_context_provide(); NULL if nothing. */
KS_API const ks_value *ks_call_provided(const ks_call *call, const char *name);
/** @} */

/**
 * Run the function that the game registered as @p name on @p value.
 *
 * @return What it returned; KS_CONFIG if there is none.
 * @threads The callback's.
 */
KS_API ks_status ks_call_function(ks_call *call, const char *name, ks_value **value,
                                  ks_error **err);

/**
 * @name Reporting
 * Text is copied and values are retained. Each returns KS_OK or KS_NO_MEMORY. The core remembers
 * the latter and fails a load or a check with it, so a plugin may carry on.
 * @threads The callback's.
 * @{
 */

/** Add a warning that the game can show. */
KS_API ks_status ks_call_warn(ks_call *call, const char *message);

/** In `check`, report a mistake. */
KS_API ks_status ks_call_fault(ks_call *call, const char *message);

/**
 * The same two with a printf format, after "<pointer>: " unless @p trail is NULL.
 * @since 1.1
 */
KS_API ks_status ks_call_warn_at(ks_call *call, const ks_trail *trail, const char *format, ...)
    KS_PRINTF(3, 4);
KS_API ks_status ks_call_fault_at(ks_call *call, const ks_trail *trail, const char *format, ...)
    KS_PRINTF(3, 4);

/**
 * In a load, record that the value differs from what is stored. The next write then pins the old
 * bytes, and `keepsake migrate` has work to do.
 *
 * @param change "migrate" (from one version to another), "rename", "move", "drop", "add",
 *               "convert", or "prune" (content has gone; `keepsake check --strict` fails on it).
 *               The core itself adds "adopt", for a save that came through a former wiring.
 * @param at     The place, as a JSON Pointer.
 * @param from   What was there; may be NULL.
 * @param to     What is there now; may be NULL.
 */
KS_API ks_status ks_call_change(ks_call *call, const char *change, const char *at,
                                const ks_value *from, const ks_value *to);
/** @} */

KS_END_DECLS

#endif
