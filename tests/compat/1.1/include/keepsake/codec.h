/**
 * @file
 * Codecs: a document to bytes, and back.
 */
#ifndef KEEPSAKE_CODEC_H
#define KEEPSAKE_CODEC_H

#include <keepsake/compare.h>
#include <keepsake/plugin.h>

KS_BEGIN_DECLS

/** Where an operation failed, for ks_codec.reason. */
typedef uint32_t ks_step;
enum {
    KS_STEP_NAME = 1,     /**< The slot's name is not allowed. */
    KS_STEP_READ = 2,     /**< Reading storage. */
    KS_STEP_UNWRAP = 3,   /**< A filter, loading. */
    KS_STEP_DECODE = 4,   /**< The codec, loading. */
    KS_STEP_VALIDATE = 5, /**< The schema, one of its actions, or the game's check. */
    KS_STEP_ENCODE = 6,   /**< The codec or a filter, saving. */
    KS_STEP_CREATE = 7,   /**< Storing the first save, under `create`. */
    KS_STEP_WRITE = 8,    /**< Any other storing, KS_PROTECTED and KS_CONFLICT included. */
};

/** A codec's descriptor. An instance gets one call at a time. */
typedef struct ks_codec {
    ks_plugin plugin;
    const char *extension; /**< Of its files, such as ".json". NULL is ".sav". */
    /** The kinds it holds; 0 is all. Unless it is exact, the core refuses the others for it. */
    ks_kind kinds;
    ks_equality equality; /**< When an update has changed nothing, and need not be written. */

    /**
     * Make a new value from untrusted @p bytes, migrating it if the format does that. What the
     * bytes say about it goes in ks_call_meta().
     *
     * @return KS_DAMAGED; KS_FOREIGN for another format or game; KS_TOO_NEW only for a recognised
     *         header; KS_INVALID for a sound save that this game cannot use; KS_MISSING for a blank
     *         file that the format counts as a fresh save.
     */
    ks_status (*decode)(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err);

    /**
     * Append @p value, and what the format keeps of ks_call_meta(), to the empty buffer @p into.
     *
     * @return KS_INVALID or KS_TOO_LARGE, naming the place, for what the format cannot hold.
     */
    ks_status (*encode)(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                        ks_error **err);

    /** Optional. Make the value of a missing save, where neither slot nor schema gives one. */
    ks_status (*initial)(void *self, ks_call *call, ks_value **value, ks_error **err);

    /** Optional. The format's size limit in bytes, or 0 for none of its own. */
    uint64_t (*max_bytes)(void *self);

    /** Optional. Whether @p bytes are this format's. Called with no instance, on any thread. */
    ks_match (*recognise)(ks_span bytes);

    /**
     * Optional. The format's word for a failure that has no reason yet: a static string, or NULL.
     * KS_PROTECTED with none takes the reason why the save was refused. Called with no instance, on
     * any thread.
     */
    const char *(*reason)(ks_step step, ks_status status);

    ks_extension_fn *find_extension; /**< Optional. See ks_codec_salvage. @since 1.1 */
} ks_codec;

/** A codec's KS_EXTENSION_SALVAGE. @since 1.1 */
typedef struct ks_codec_salvage {
    /**
     * Make a new value of the members that @p bytes hold whole, and of nothing else. Called once
     * `decode` has refused the bytes, or in its place if they are not whole.
     *
     * @return As `decode`. A bare KS_DAMAGED leaves that one's answer standing.
     */
    ks_status (*decode)(void *self, ks_call *call, ks_span bytes, ks_salvage *salvage,
                        ks_value **value, ks_error **err);
} ks_codec_salvage;

KS_END_DECLS

#endif
