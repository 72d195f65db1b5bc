/* What the scratch folder needs of the operating system. Paths are UTF-8; false is failure. */
#ifndef SUPPORT_HOST_H
#define SUPPORT_HOST_H

#include <stdbool.h>
#include <stdio.h>

/* A new folder, as an absolute path with forward slashes, in scratch memory; NULL on failure. */
const char *host_temporary_folder(void);

bool host_make_folder(const char *path);
bool host_remove_tree(const char *path);
FILE *host_open(const char *path, const char *mode);

/* Call `each` with every name in a folder but "." and "..". */
bool host_list(const char *path, void (*each)(void *user, const char *name), void *user);

#endif
