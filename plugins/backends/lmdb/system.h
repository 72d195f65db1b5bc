/* What this backend needs of its operating system, beyond common/files/os.h. */
#ifndef LMDB_SYSTEM_H
#define LMDB_SYSTEM_H

#include "common/files/os.h"

#include <lmdb.h>

/* Differs once a file has been replaced, and all but certainly once it has been changed. */
struct file_stamp {
    uint64_t device;
    uint64_t number;
    uint64_t size;
    uint64_t changed;
};

/* Whether an open file can be replaced. If not, we close ours between transactions. */
extern const bool system_replaces_open_files;

/* Links are followed. */
files_code system_stamp(const char *path, struct file_stamp *stamp);

/* Each may move fewer bytes than `size`. Reading none is the end of the file. */
files_code system_read_at(files_handle file, uint64_t offset, void *into, size_t size,
                          size_t *moved);
files_code system_write_at(MDB_env *env, uint64_t offset, const void *bytes, size_t size,
                           size_t *moved);

/* Whether we are allowed to write the file. Nothing is written. */
files_code system_try_writing(const char *path);

/* mdb_env_open(), for a path of any length, and with handles that no child program inherits. */
int system_open_env(MDB_env *env, const char *path, unsigned flags);

#endif
