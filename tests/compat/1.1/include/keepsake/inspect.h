/**
 * @file
 * Looking without changing: which saves exist, what a file is, whether a manifest is sound.
 */
#ifndef KEEPSAKE_INSPECT_H
#define KEEPSAKE_INSPECT_H

#include <keepsake/context.h>

KS_BEGIN_DECLS

enum {
    /** Load every save in full, even where its header would do. */
    KS_LIST_LOAD = 1 << 0,
    /**
     * List only slots that have no save but a history, with the size and meta of its newest.
     * @since 1.1
     */
    KS_LIST_REMOVED = 1 << 1,
    /** Put the saves in the order that ks_context_latest() tries them. @since 1.1 */
    KS_LIST_NEWEST_FIRST = 1 << 2,
};

/**
 * List slots for a load menu: each plain slot of the manifest, and each member of a family that has
 * a save. They come in order of name, with numbers by value.
 *
 * Where the outermost filter has a header, a save with no problem has the state "unloaded". Of one
 * over 64 KiB only that header is read, unless it gives another version than the schema's. So only
 * KS_LIST_LOAD finds damage or a broken rule further in.
 *
 * @param pattern As in menu.h; NULL is every slot.
 * @param flags   KS_LIST_*.
 * @param slots   Receives an array of `{"slot", "state", "size", "meta", "problem"?}`, with the
 *                ks_state_name(), and a problem of `{"status", "reason", "message"}`.
 * @return KS_MISUSE if the pattern names a slot that the manifest lacks, though a prefix may cover
 *         nothing; KS_UNAVAILABLE or KS_BUSY if a family's store cannot be listed; KS_CONFIG.
 * @threads Any.
 */
KS_API ks_status ks_context_list(ks_context *context, const char *pattern, uint32_t flags,
                                 ks_value **slots, ks_error **err);

/**
 * Open the plugins of every store and slot and have them check their options, touching no save.
 *
 * @param report Receives `{"errors": [text], "warnings": [text]}`.
 * @return KS_OK even if the report holds errors.
 * @threads Any.
 */
KS_API ks_status ks_context_check(ks_context *context, ks_value **report, ks_error **err);

/**
 * Decode a save of unknown format with whichever installed filters and codec recognise it. Nothing
 * is migrated.
 *
 * @param document Receives what ks_slot_decode() gives, with the names of the `codec`, and of the
 *                 `filters` in the order of saving. If the file looks like an envelope that one
 *                 codec makes in another's syntax, `envelope` names the first. Where that one finds
 *                 the file foreign after all, the other reads it, with a warning.
 * @return KS_FOREIGN if no plugin recognises it, or KS_DAMAGED if it then begins with zeros;
 *         otherwise why the one that does refuses it.
 * @threads Any.
 */
KS_API ks_status ks_context_recognise(ks_context *context, ks_span bytes, ks_value **document,
                                      ks_error **err);

enum {
    /**
     * Open no envelope: read it in the syntax that it builds on, so that all of it is value.
     * @since 1.1
     */
    KS_RECOGNISE_PLAIN = 1 << 0,
};

/**
 * As ks_context_recognise(). Any game's JSON may happen to look like an envelope, and only its
 * owner can tell.
 *
 * @param flags    0 or KS_RECOGNISE_PLAIN.
 * @param document Receives a new value, as from ks_context_recognise().
 * @return As ks_context_recognise(); KS_MISUSE for another flag.
 * @threads Any.
 * @since 1.1
 */
KS_API ks_status ks_context_recognise_with(ks_context *context, ks_span bytes, uint32_t flags,
                                           ks_value **document, ks_error **err);

enum {
    /**
     * Write the file even if reading it has dropped or changed something, such as a comment.
     * @since 1.1
     */
    KS_REWRITE_LOSSY = 1 << 0,
};

/**
 * Append to @p into a file like @p bytes, but with another value, touching no storage. It has the
 * same codec, filters, key and meta, and counts as the next write: its generation is one more, and
 * it descends from the old. It is read back to verify it, but no schema checks the value.
 *
 * @param document Borrowed: what ks_context_recognise() gave for @p bytes, with a new `value`.
 * @param flags    0 or KS_REWRITE_LOSSY.
 * @return KS_INVALID or KS_TOO_LARGE for a value that the format cannot hold; KS_INVALID with the
 *         reason "lossy" if reading changes the file; KS_UNSUPPORTED if a plugin cannot write
 *         without its options; otherwise why @p bytes are refused. @p into is then as it was.
 * @threads Any.
 * @since 1.1
 */
KS_API ks_status ks_context_rewrite(ks_context *context, ks_span bytes, const ks_value *document,
                                    uint32_t flags, ks_buffer *into, ks_error **err);

/**
 * Describe every plugin that the context can find.
 *
 * @param plugins Receives an array of `{"kind", "name", "path"}` (null if linked in), with either
 *                `error`, or `summary`, `exact`, `extensions` (their names) and `options` (each
 *                `{"name", "kinds", "required", "help"}`). A backend adds `durability`, `exclusion`
 *                and `atomic` (in every store); a codec `kinds`, `extension` and `equality`; a
 *                schema `actions`, each `{"name", "help"}`.
 * @return KS_OK or KS_NO_MEMORY.
 * @threads Any.
 */
KS_API ks_status ks_context_plugins(ks_context *context, ks_value **plugins, ks_error **err);

KS_END_DECLS

#endif
