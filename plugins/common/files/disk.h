/*
 * Whole operations on files, over os.h. They wait out a program that holds a file, and explain
 * their failures.
 */
#ifndef COMMON_FILES_DISK_H
#define COMMON_FILES_DISK_H

#include "os.h"

#include <keepsake/backend.h>

/* One callback's dealings with the disk. */
struct files_io {
    ks_error **err;
    uint32_t timeout_ms;
    uint64_t waiting_since; /* Zero until something is found held. */
};

/* Report "cannot VERB PATH: cause", with the status that fits. Code 0 is KS_OK. */
ks_status files_check(struct files_io *io, files_code code, const char *verb, const char *path);

/* If `code` says that a file is held and there is time left, pause and return true. */
bool files_retry(struct files_io *io, files_code code);

/* Describe what `path` leads to. KS_MISSING only if the way there is sound and it is absent. */
ks_status files_find(struct files_io *io, const char *path, struct files_info *info);

/* The same, for something that must be a regular file. */
ks_status files_find_regular(struct files_io *io, const char *path, struct files_info *info);

ks_status files_read(struct files_io *io, const char *path, ks_fetch *fetch, ks_buffer *into);

/*
 * Make a durable file, replacing one that a killed writer left, and leaving none on failure. It
 * takes the permissions of `like`, which may be NULL.
 */
ks_status files_write(struct files_io *io, const char *path, const struct files_info *like,
                      ks_span bytes);

/* files_write() of another file's bytes and permissions. */
ks_status files_duplicate(struct files_io *io, const char *from, const char *to);

/*
 * Append `path` with its links followed and its "." and ".." resolved. The part of it that does not
 * exist yet is taken as it is written.
 */
ks_status files_real_path(const char *path, ks_buffer *into);

/* Make a folder and its missing parents, durably. */
ks_status files_make_folder(struct files_io *io, const char *path);

/* Removing what is not there succeeds. */
ks_status files_remove(struct files_io *io, const char *path);

#endif
