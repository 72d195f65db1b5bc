/**
 * @file
 * A manifest for a game that has not written one.
 */
#ifndef KEEPSAKE_STARTER_H
#define KEEPSAKE_STARTER_H

#include <keepsake/buffer.h>
#include <keepsake/value.h>

KS_BEGIN_DECLS

/**
 * Append the manifest that `keepsake init` writes, and a NUL that is not counted, so that
 * `into->data` can be a `manifest_text`. It has a slot for every valid name, with backups. Saves go
 * to `${user_data}/${game}`, and in a browser to IndexedDB.
 *
 * @param title   The game's. It names the folder, reduced to `a-z 0-9 _ -`, so never change it.
 *                One that is not ASCII, or is longer than 64, gains a hash that keeps it apart.
 *                So does one with any of `# $ % & * + < = > @ ^ ~`, such as "N++", and one that
 *                Windows reserves for a device, such as "Con".
 * @param plugins NULL for the usual ones, which later releases will go on loading the saves of.
 *                Or a list from ks_context_plugins(), to do without any that it lacks: store that
 *                manifest, since another list may give one that cannot read its saves.
 * @return KS_MISUSE if nothing is left of @p title; KS_CONFIG if @p plugins are too few.
 * @threads Any.
 * @since 1.1
 */
KS_API ks_status ks_starter_manifest(const char *title, const ks_value *plugins, ks_buffer *into,
                                     ks_error **err);

KS_END_DECLS

#endif
