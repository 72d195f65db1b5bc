/* What a file holds, in few enough bytes for a journal to record. */
#ifndef COMMON_FILES_DIGEST_H
#define COMMON_FILES_DIGEST_H

#include "disk.h"

enum { FILES_DIGEST_SIZE = 16 };

/* Stands for a link, a folder or a device, which no batch reads through or replaces. */
#define FILES_NOT_REGULAR "?"

/* Stands for a history entry that is only to be removed, and so need not even be readable. */
#define FILES_UNREAD "-"

/* Lower-case hex digits; or "" for no file at all; or one of those two. */
struct files_digest {
    char text[FILES_DIGEST_SIZE + 1];
};

struct files_digest files_digest_bytes(ks_span bytes);
ks_status files_digest_file(struct files_io *io, const char *path, struct files_digest *digest);

#endif
