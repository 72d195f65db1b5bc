/* What the tool needs beyond standard C. Paths are UTF-8, and a failure leaves errno set. */
#ifndef CLI_OS_H
#define CLI_OS_H

#include <keepsake/buffer.h>
#include <stdio.h>

enum path_kind { PATH_ABSENT, PATH_FILE, PATH_FOLDER, PATH_STREAM };

/* Prepare the standard streams for bytes, and give the arguments in UTF-8; NULL on failure. */
char **os_start(char **argv);

bool os_is_terminal(FILE *stream);
enum path_kind os_path_kind(const char *path);
FILE *os_open(const char *path, const char *mode);

/* The size of an open file; 0 if it has none, as a pipe has not. */
uint64_t os_size(FILE *file);

/* Durably give `path` these bytes, all or none. Unless `replace`, it must not exist. */
bool os_write_whole(const char *path, ks_span bytes, bool replace);

/* Append the absolute form of a path that exists, with / between its parts. */
bool os_absolute(const char *path, ks_buffer *into);

/* Make a new, private folder, and append its path. */
bool os_make_temporary_folder(ks_buffer *into);

bool os_remove_tree(const char *path);

#endif
