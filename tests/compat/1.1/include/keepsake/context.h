/**
 * @file
 * A context: one manifest, the plugins it names, and what the running game adds to it.
 */
#ifndef KEEPSAKE_CONTEXT_H
#define KEEPSAKE_CONTEXT_H

#include <keepsake/buffer.h>
#include <keepsake/value.h>

KS_BEGIN_DECLS

enum {
    /** Keep every store in memory, as KEEPSAKE_TRANSIENT=1 in the environment does. */
    KS_CONTEXT_TRANSIENT = 1 << 0,
    /** Ignore the manifest's `plugin_path`, so that a stranger's manifest runs none of its code. */
    KS_CONTEXT_UNTRUSTED = 1 << 1,
    /**
     * Never run a function of ks_context_provide_function() on the writer's thread, which no script
     * may enter. The writer waits, and the game's next poll, flush, close, last release or direct
     * call runs it, on that call's thread. While there are such functions, a direct call first
     * waits for all the queued work.
     * @since 1.1
     */
    KS_CONTEXT_GAME_THREAD = 1 << 2,
};

/**
 * Reads the manifest, or a file that it names, from a game's pack.
 *
 * @param path As it was given to ks_context_open(). Another file's name follows the manifest's
 *             folder, as in "res://data/shape.json", unless it is absolute or holds "://".
 * @param into Empty. Append the file's bytes.
 * @return KS_OK, or a failure, which becomes KS_CONFIG. It must not reach storage.
 * @threads That of ks_context_open(). Only a name with a variable in it, or one from a slot's
 *          overrides, is read later, by whichever thread first needs it: perhaps the writer's.
 * @since 1.1
 */
typedef ks_status ks_read_fn(void *user, const char *path, ks_buffer *into, ks_error **err);

/**
 * Lets go of a `user` pointer that the library kept past the call that gave it. Each call that
 * succeeds with a `user` other than NULL leads to exactly one of these:
 *
 * - for a background request, when its result has been delivered, with or without a callback;
 * - for ks_slot_set_check(), even if it fails, when the check is replaced or the slot ends;
 * - for ks_context_provide_function() and `read_user`, when the context ends.
 *
 * It is not called for what a library of ks_context_load_functions() registers. It may release
 * handles, and must not otherwise use their context.
 *
 * @threads The one that polls, flushes, closes, sets a check, or releases the last handle.
 * @since 1.1
 */
typedef void ks_destroy_fn(void *user);

/** Optional settings for ks_context_open(). */
typedef struct ks_context_options {
    uint32_t size;
    uint32_t flags; /**< KS_CONTEXT_*. */
    /** The manifest itself, used in place of the file. The path then only anchors its paths. */
    const char *manifest_text;
    /** Linked-in plugins, ending with NULL. They outrank modules, and must outlive the context. */
    const ks_plugin *const *plugins;
    /**
     * The absolute path of an engine's folder for the player's files. It is `${user_data}` and
     * `${user_config}`. With `read`, relative paths on disk, such as a store's, start there too.
     * @since 1.1
     */
    const char *user_folder;
    /** Reads the manifest and the files that it names, in place of the file system. @since 1.1 */
    ks_read_fn *read;
    void *read_user; /**< Given to `read`. @since 1.1 */
    /** The destructor of every `user` pointer that this context and its slots keep. @since 1.1 */
    ks_destroy_fn *destroy;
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
 * @return KS_CONFIG, giving the file, the place and what to fix. KS_MISUSE for wrong options.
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
 * Give up @p context, which may be NULL, in place of closing it: for a garbage collector. Its slots
 * go on working. It ends when it has been released, and each of them released or closed.
 *
 * The call that ends it waits for every queued save, and pins any unsaved value. Results that were
 * never delivered are dropped: no callback runs for them but the ks_destroy_fn. Checks and provided
 * functions that the work needs may run on this thread.
 *
 * @return KS_OK, unless this ends the context: then as ks_context_close().
 * @threads Any, while its slots are in use too, and inside a callback. No call that was given
 *          @p context may be under way, other than a poll or a flush that runs this callback.
 * @since 1.1
 */
KS_API ks_status ks_context_release(ks_context *context, ks_error **err);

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
 * @since 1.1
 */
#define KS_FUNCTIONS_ENTRY(context, err)                                                           \
    KS_FUNCTIONS_EXPORT ks_status keepsake_functions(ks_context *, ks_error **);                   \
    ks_status keepsake_functions(ks_context *(context), ks_error **(err))

#if defined(_WIN32)
#define KS_FUNCTIONS_VISIBLE_ __declspec(dllexport)
#else
#define KS_FUNCTIONS_VISIBLE_ KS_EXPORT
#endif

/** Marks a C function that a shared library exports. @since 1.1 */
#ifdef __cplusplus
#define KS_FUNCTIONS_EXPORT extern "C" KS_FUNCTIONS_VISIBLE_
#else
#define KS_FUNCTIONS_EXPORT KS_FUNCTIONS_VISIBLE_
#endif

KS_END_DECLS

#endif
