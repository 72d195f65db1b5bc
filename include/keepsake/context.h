/**
 * @file
 * A context: one manifest, the plugins it names, and what the running game adds to it.
 */
#ifndef KEEPSAKE_CONTEXT_H
#define KEEPSAKE_CONTEXT_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

enum {
    /** Keep every store in memory, as KEEPSAKE_TRANSIENT=1 in the environment does. */
    KS_CONTEXT_TRANSIENT = 1 << 0,
    /** Ignore the manifest's `plugin_path`, so that a stranger's manifest runs none of its code. */
    KS_CONTEXT_UNTRUSTED = 1 << 1,
};

/** Optional settings for ks_context_open(). */
typedef struct ks_context_options {
    uint32_t size;
    uint32_t flags; /**< KS_CONTEXT_*. */
    /** The manifest itself, used in place of the file. The path then only anchors its paths. */
    const char *manifest_text;
    /** Linked-in plugins, ending with NULL. They outrank modules, and must outlive the context. */
    const ks_plugin *const *plugins;
} ks_context_options;

/**
 * A game's function that changes a value, with the calls of pointer.h or by replacing it.
 *
 * @param value The function's own reference; whatever it leaves there is taken.
 * @return KS_OK, or a failure, which discards the change. It must not reach storage.
 * @threads The thread that does the work: for a background request, the writer's.
 */
typedef ks_status ks_update_fn(void *user, ks_value **value, ks_error **err);

/**
 * Read a manifest and load the plugins that its slots name. No store is touched.
 *
 * @param path    The manifest. With neither this nor a text, the context has no slots.
 * @param options May be NULL.
 * @return KS_CONFIG, giving the file, the place and what to fix.
 * @threads Any. A context may be shared by threads, but not across fork().
 */
KS_API ks_status ks_context_open(const char *path, const ks_context_options *options,
                                 ks_context **context, ks_error **err);

/**
 * Close every slot still open, as ks_slot_close() does, and free @p context, which may be NULL.
 *
 * @return The first failure among those slots. The context is freed unless it is KS_MISUSE.
 * @threads Nothing else may be using the context or its slots.
 */
KS_API ks_status ks_context_close(ks_context *context, ks_error **err);

/**
 * Register what only the running game knows, such as a key or its enabled mods, for the plugins
 * that ask for it by @p name. Text is also the manifest's variable `${name}`. It counts from the
 * next load or write that is asked for, and not for requests already queued. As a variable it
 * counts for slots opened from now on: an open handle keeps its store and its name.
 *
 * @param value Retained; NULL withdraws the name.
 * @return KS_OK or KS_NO_MEMORY.
 * @threads Any.
 */
KS_API ks_status ks_context_provide(ks_context *context, const char *name, const ks_value *value,
                                    ks_error **err);

/** ks_context_provide() of a copy of @p text, and otherwise the same. */
KS_API ks_status ks_context_define(ks_context *context, const char *name, const char *text,
                                   ks_error **err);

/**
 * Register a function, such as a migration step, for the plugins that call it by @p name.
 *
 * @param user Passed to @p function; must stay valid until the context closes.
 * @return KS_OK or KS_NO_MEMORY.
 * @threads Any.
 */
KS_API ks_status ks_context_provide_function(ks_context *context, const char *name,
                                             ks_update_fn *function, void *user, ks_error **err);

/**
 * Load a shared library of a game's own, and call its KS_FUNCTIONS_ENTRY with @p context. This is
 * how a tool or a server comes by the game's functions. The library is never unloaded.
 *
 * @param path Relative to the current folder. No other folder is searched.
 * @return KS_CONFIG if it is missing, does not load or has no such entry; KS_UNSUPPORTED in a
 *         static build; or what the entry returned.
 * @threads Any.
 * @since 1.1
 */
KS_API ks_status ks_context_load_functions(ks_context *context, const char *path, ks_error **err);

/**
 * Begin the definition of `ks_status keepsake_functions(ks_context *, ks_error **)`, the one symbol
 * that such a library exports, with these names for its parameters. It registers whatever it likes
 * with the calls above, and may keep no reference to the context.
 */
#define KS_FUNCTIONS_ENTRY(context, err)                                                           \
    KS_FUNCTIONS_EXPORT ks_status keepsake_functions(ks_context *, ks_error **);                   \
    ks_status keepsake_functions(ks_context *(context), ks_error **(err))

#if defined(_WIN32)
#define KS_FUNCTIONS_VISIBLE __declspec(dllexport)
#else
#define KS_FUNCTIONS_VISIBLE KS_EXPORT
#endif
#ifdef __cplusplus
#define KS_FUNCTIONS_EXPORT extern "C" KS_FUNCTIONS_VISIBLE
#else
#define KS_FUNCTIONS_EXPORT KS_FUNCTIONS_VISIBLE
#endif

KS_END_DECLS

#endif
