/* Paths and names as text. Nothing here touches storage. */
#ifndef COMMON_FILES_PATH_H
#define COMMON_FILES_PATH_H

#include <keepsake/buffer.h>

#define FILES_HIDDEN_FOLDER ".keepsake"

/* Leaves room, within the 255 bytes of most file systems, for what is added to a name. */
enum { FILES_LONGEST_NAME = 200 };

/* These give text for the caller to free; NULL if memory is short or an argument is NULL. */
char *files_path_add(const char *path, const char *suffix);
char *files_path_join(const char *folder, const char *name, const char *suffix);

/* The folder that holds `path`; "" if it is a root. */
char *files_path_parent(const char *path);

/* The last part of `path`, borrowed from it. */
const char *files_path_name(const char *path);

/* `name` without `suffix`, borrowed from it. The size is 0 if `name` does not end so. */
ks_span files_name_stem(const char *name, const char *suffix);

/* Why `name` is not safe as a file's name on every platform; NULL if it is. */
const char *files_name_fault(const char *name);

/* Put its ASCII letters in lower case. */
void files_name_lower(char *name);

/* Whether two names differ at most in the case of ASCII letters. */
bool files_names_match(const char *a, const char *b);

bool files_is_entry(const char *name);

#endif
