/**
 * @file
 * What the four kinds of plugin share.
 *
 * A module `<kind>-<name>.so` exports one function, `keepsake_<kind>_<name>`, with any `-` of the
 * name as `_`. It returns the `plugin` member of a static ks_backend, ks_filter, ks_codec or
 * ks_schema. A member left zero means "as before". Each table ends with `find_extension`, through
 * which a plugin offers whatever later releases have added.
 *
 * A plugin has instances, not globals. Its callbacks borrow their arguments until they return, and
 * fail with `return ks_error_format(err, ...)`. They name the place and the cause, and the core
 * adds the slot. A bare status, such as KS_NO_MEMORY, is enough where there is no more to say.
 */
#ifndef KEEPSAKE_PLUGIN_H
#define KEEPSAKE_PLUGIN_H

#include <keepsake/call.h>
#include <keepsake/pointer.h>

KS_BEGIN_DECLS

/** The plugin ABI that these headers describe. */
enum { KS_ABI = 1 };

enum {
    /**
     * This filter, codec or schema refuses to write whatever it would not load back. Unless every
     * stage says so, the core decodes and compares each new save before it replaces the old.
     */
    KS_PLUGIN_EXACT = 1 << 0,
    /**
     * This filter keeps what it wraps secret, and `recognise` knows its bytes for sure. The core
     * wraps in it whatever a slot's history holds from before the filter was added. @since 1.1
     */
    KS_PLUGIN_SECRET = 1 << 1,
    /**
     * Although this filter or codec has a required option, an instance that has read a file for
     * KS_PURPOSE_INSPECT can write one like it, for ks_context_rewrite(). @since 1.1
     */
    KS_PLUGIN_REWRITES = 1 << 2,
};

enum {
    KS_OPTION_REQUIRED = 1 << 0,
    /** Text is a path on disk, and arrives absolute. It cannot lead into a game's pack. */
    KS_OPTION_PATH = 1 << 1,
    /** Text names a JSON file, and the file's value arrives in its place, from a pack too. */
    KS_OPTION_JSON_FILE = 1 << 2,
};

/** One option of a plugin. The core refuses any other name or kind, and expands variables. */
typedef struct ks_option {
    const char *name;
    ks_kind kinds;    /**< A mask. A number that converts exactly to one of them will do. */
    uint32_t flags;   /**< KS_OPTION_*. */
    const char *help; /**< One line, with the default. */
} ks_option;

/** How sure a filter or codec is that some bytes are its own. */
typedef uint32_t ks_match;
enum {
    KS_MATCH_NO = 0,
    KS_MATCH_MAYBE = 1, /**< They look like the general format, which others build on. */
    KS_MATCH_YES = 2,   /**< They bear its own mark, even if they are damaged. */
};

/**
 * Give the table of the extension @p name, such as KS_EXTENSION_ADDRESS, or NULL for one that the
 * plugin does not offer. A name's table never changes, and every member of it is required unless
 * it is marked optional.
 *
 * @return A table that lives as long as the module.
 * @threads Any, with no instance.
 * @since 1.1
 */
typedef const void *ks_extension_fn(const char *name);

/**
 * The extension of a filter or codec that can rescue part of bytes which it would refuse, for
 * ks_slot_salvage() and never for a load. See ks_filter_salvage and ks_codec_salvage.
 *
 * @since 1.1
 */
#define KS_EXTENSION_SALVAGE "salvage"

/** What the filters so far know of the bytes that they pass on. @since 1.1 */
typedef uint32_t ks_condition;
enum {
    KS_CONDITION_WHOLE = 0, /**< Nothing is known against them. */
    KS_CONDITION_CUT = 1,   /**< Their end may be missing. */
    /** They are fewer than were written. If they do have an end, the damage is elsewhere. */
    KS_CONDITION_SHORT = 2,
    /** They fail a checksum, and end in zeros. Unless those are damage, any byte may be wrong. */
    KS_CONDITION_ZEROED = 3,
    /** They may not begin where they should. The next stage must recognise them, and load them. */
    KS_CONDITION_GUESSED = 4,
};

/**
 * One stage's part in a salvage. The core owns it, and all but `condition` starts empty.
 *
 * @since 1.1
 */
typedef struct ks_salvage {
    ks_buffer *loss;        /**< Append one clause that says what is damaged, and what is lost. */
    ks_condition condition; /**< Of the bytes given. A filter sets it to that of its own. */
    uint32_t has_lost_meta; /**< Set to 1 if the meta that this stage stores is lost. */
    /** A codec sets how many containers are cut: the value, its last member, and so on inwards. */
    size_t open;
} ks_salvage;

/** The head of every descriptor. It and all it points to must live as long as the module. */
struct ks_plugin {
    uint32_t size;            /**< sizeof the whole descriptor, such as ks_codec. */
    uint32_t abi;             /**< KS_ABI. */
    ks_plugin_kind kind;      /**< Which descriptor this is the head of. */
    uint32_t flags;           /**< KS_PLUGIN_EXACT and the flags beside it. */
    const char *name;         /**< As a manifest writes it: `a-z 0-9 _ -`. */
    const char *summary;      /**< One line. */
    const ks_option *options; /**< Ends with a NULL name. May be NULL. */
    /** The members of meta that this filter or codec stores, ending with NULL. May be NULL. */
    const char *const *stored_meta;

    /**
     * Optional. Make an instance from an object of checked @p options, touching no storage. A
     * backend has one per store; the other kinds have one per slot handle.
     *
     * @return KS_CONFIG for a wrong option. From a backend, KS_UNSUPPORTED says that this platform
     *         has no such storage at all, and a slot's former wiring then serves.
     * @threads Any; instances open concurrently.
     */
    ks_status (*open)(ks_call *call, const ks_value *options, void **self, ks_error **err);

    /** Optional. Free an instance, once nothing is using it. */
    void (*close)(void *self);

    /**
     * Optional. Look for mistakes that need not stop a load, for `keepsake check`, and report them
     * with ks_call_fault() and ks_call_warn().
     */
    ks_status (*check)(void *self, ks_call *call, ks_error **err);
};

/** Define a module's one symbol: `KS_PLUGIN_ENTRY(codec, ini, descriptor)`. A convenience. */
#ifdef __cplusplus
#define KS_PLUGIN_LINKAGE extern "C"
#else
#define KS_PLUGIN_LINKAGE
#endif
/* A game that links Keepsake's own plugins must not export them. */
#if defined(KS_PLUGINS_ARE_INSIDE)
#define KS_PLUGIN_EXPORT KS_PLUGIN_LINKAGE
#elif defined(_WIN32)
#define KS_PLUGIN_EXPORT KS_PLUGIN_LINKAGE __declspec(dllexport)
#else
#define KS_PLUGIN_EXPORT KS_PLUGIN_LINKAGE KS_EXPORT
#endif
#define KS_PLUGIN_ENTRY(kind, name, descriptor)                                                    \
    KS_PLUGIN_EXPORT const ks_plugin *keepsake_##kind##_##name(void);                              \
    const ks_plugin *keepsake_##kind##_##name(void)                                                \
    {                                                                                              \
        return &(descriptor).plugin;                                                               \
    }

KS_END_DECLS

#endif
