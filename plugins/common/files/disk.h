/*
 * Whole operations on files, over os.h. They wait out a program that holds a file, and explain
 * their failures.
 */
#ifndef COMMON_FILES_DISK_H
#define COMMON_FILES_DISK_H

#include "os.h"

#include <keepsake/backend.h>

/* Where one callback reports failure, and how long it may still wait for the disk. */
struct files_io {
    ks_error **err;
    uint32_t timeout_ms;
    uint64_t waiting_since; /* Zero until something is found held. */
    unsigned looks;         /* How often files_look_again() has said yes. */
};

/* Report "cannot VERB PATH: cause", with the status that fits. Code 0 is KS_OK. */
ks_status files_check(struct files_io *io, files_code code, const char *verb, const char *path);

/* Report "PATH OUTCOME: cause". The status says what became of a save, so it always stands. */
ks_status files_report(struct files_io *io, ks_status status, const char *path, const char *outcome,
                       files_code code);

/* Take back what was reported, in favour of `error`, which may be NULL and is taken over. */
void files_replace_error(struct files_io *io, ks_error *error);

/* If there is time left, pause and return true. */
bool files_pause(struct files_io *io);

/* files_pause(), if `code` says that a file is held. */
bool files_retry(struct files_io *io, files_code code);

/* Whether the system says that nothing at all is at `path`, not even a link. */
bool files_is_absent(const char *path);

/* Describe what `path` leads to. A broken link on the way is KS_UNAVAILABLE, not KS_MISSING. */
ks_status files_find(struct files_io *io, const char *path, struct files_info *info);

/* The same, for something that must be a regular file. */
ks_status files_find_regular(struct files_io *io, const char *path, struct files_info *info);

/* Describe `path` itself, which is a link only if it leads elsewhere: a cloud file does not. */
ks_status files_find_itself(struct files_io *io, const char *path, struct files_info *info);

bool files_is_read_only(const char *path);

/* Receives one piece of a file. All but the last have FILES_PIECE bytes, and none is empty. */
typedef ks_status files_piece_fn(void *user, ks_span piece);
enum { FILES_PIECE = 64 * 1024 };

ks_status files_read_pieces(struct files_io *io, const char *path, files_piece_fn *each,
                            void *user);

ks_status files_read(struct files_io *io, const char *path, ks_fetch *fetch, ks_buffer *into);

/*
 * Make a durable file, replacing one that a killed writer left, and leaving none on failure. It
 * takes the permissions of `like`, which may be NULL.
 */
ks_status files_write(struct files_io *io, const char *path, const struct files_info *like,
                      ks_span bytes);

/* The same in two halves, between which the disk works by itself. The second closes `file`. */
ks_status files_write_begin(struct files_io *io, const char *path, const struct files_info *like,
                            ks_span bytes, files_handle *file);
ks_status files_write_end(struct files_io *io, const char *path, files_handle file, bool syncs);

/* files_write() of another file's bytes and permissions. */
ks_status files_duplicate(struct files_io *io, const char *from, const char *to);

/*
 * Append `path` with its links followed and its "." and ".." resolved. The part of it that does not
 * exist yet is taken as it is written.
 */
ks_status files_real_path(const char *path, ks_buffer *into);

/* Whether names in `folder`, or where it would be made, are known to ignore letter case. */
ks_status files_ignores_case(const char *folder, bool *ignores_case);

/* Make a folder and its missing parents, durably. */
ks_status files_make_folder(struct files_io *io, const char *path);

ks_status files_sync_folder(struct files_io *io, const char *path);
ks_status files_sync_parent(struct files_io *io, const char *path);

/* files_os_rename(), tried again while a file is held. */
files_code files_rename(struct files_io *io, const char *from, const char *to);

/* Where that stands in the way of changing `path`, lift its read-only mark and return true. */
bool files_unprotect(const char *path);

/* Remove a file, even a read-only one. Removing what is not there succeeds. */
ks_status files_remove(struct files_io *io, const char *path);

/* The same for a folder and the files in it. The caller has made sure that it is no link. */
ks_status files_remove_folder(struct files_io *io, const char *path);

#endif
