/*
 * Where a save's files are:
 *
 *     NAME                           the save
 *     .NAME.keepsake-tmp             its next bytes, while they are staged
 *     .keepsake/NAME.lock            held by its writer
 *     .keepsake/NAME.turn            held by the writer that is next
 *     .keepsake/NAME.history/ENTRY   earlier saves
 *
 * journal.h has those of a batch. If the save is a link, its staged bytes and its locks go beside
 * the link's target, so that writers who reach one file by different ways still exclude each other.
 */
#ifndef COMMON_FILES_PLACE_H
#define COMMON_FILES_PLACE_H

#include "disk.h"

#define FILES_STAGED_SUFFIX ".keepsake-tmp"
#define FILES_LOCK_SUFFIX ".lock"
#define FILES_TURN_SUFFIX ".turn"
#define FILES_HISTORY_SUFFIX ".history"

/* These give a path for the caller to free; NULL if memory is short. */
char *files_place_lock(const char *file);
char *files_place_turn(const char *file);
char *files_place_history(const char *file);

/* `tag` tells apart writers that no lock keeps apart, and is otherwise "". */
char *files_place_staged(const char *file, const char *tag);

/* The file that holds the bytes of `file`: itself, or what it links to. */
ks_status files_place_target(struct files_io *io, const char *file, char **target);

#endif
