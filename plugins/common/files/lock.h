/* A save's lock, which excludes threads and processes alike and dies with its holder. */
#ifndef COMMON_FILES_LOCK_H
#define COMMON_FILES_LOCK_H

#include "disk.h"

/*
 * Lock the save at `file`, making its folder if need be. Where the file system has no locks, this
 * succeeds and `lock` is FILES_CLOSED.
 */
ks_status files_lock(struct files_io *io, const char *file, files_handle *lock);

/* Release `lock` unless it is FILES_CLOSED, which it then becomes. */
void files_unlock(files_handle *lock);

/* Whether a writer holds that lock now. This creates nothing, and does not wait. */
ks_status files_is_locked(const char *file, bool *is_locked);

#endif
