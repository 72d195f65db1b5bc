/*
 * What a backend that keeps files needs of its operating system.
 *
 * Paths are UTF-8. A function that returns a files_code gives 0, or the system's own number for the
 * failure. None of them waits for another program.
 */
#ifndef COMMON_FILES_OS_H
#define COMMON_FILES_OS_H

#include <keepsake/buffer.h>

typedef int files_code;
typedef intptr_t files_handle;

enum { FILES_CLOSED = -1 };

/* What a files_code means. */
enum files_cause {
    FILES_DONE,
    FILES_ABSENT,
    FILES_EXISTS,
    FILES_FULL,
    FILES_HELD, /* Another program has it, for now. */
    FILES_NO_MEMORY,
    FILES_UNSUPPORTED,
    FILES_FAILED,
};

enum files_kind { FILES_REGULAR, FILES_FOLDER, FILES_LINK, FILES_SPECIAL };

struct files_info {
    const char *path; /* Borrowed from the caller of files_os_inspect(); NULL in a listing. */
    enum files_kind kind;
    uint64_t size;
    uint64_t stamp; /* All but certain to differ once the file is changed or replaced. */
    bool read_only; /* The file's own mark, whoever asks and whatever its folder allows. */
    uint32_t mode;  /* These three mean something to the system alone. */
    uint32_t owner;
    uint32_t group;
};

/* Receives one name of a folder, and returns whether to go on. */
typedef bool files_list_fn(void *user, const char *name, const struct files_info *info);

extern const char files_os_separators[];

enum files_cause files_os_cause(files_code code);

/* Whether a folder on the way may not be entered, or is no folder. */
bool files_os_is_barred(files_code code);

void files_os_describe(files_code code, char *text, size_t capacity);

/* Microseconds, on a clock that never goes back. */
uint64_t files_os_now(void);
void files_os_sleep(uint32_t microseconds);
uint32_t files_os_process(void);

/* A link is described as a link, unless `follow` is set. */
files_code files_os_inspect(const char *path, bool follow, struct files_info *info);

/* The absolute path, with every link followed, for the caller to free. */
files_code files_os_resolve(const char *path, char **resolved);

/* The text of a symbolic link, which may lead nowhere, for the caller to free. */
files_code files_os_read_link(const char *path, char **text);

/* Whether the system says that names in `folder`, which exists, ignore letter case. */
bool files_os_ignores_case(const char *folder);

/*
 * List a folder. With `describe`, each name comes with its info, for which a link is followed if it
 * leads somewhere. Without, the info is NULL and the listing is much faster.
 */
files_code files_os_list(const char *folder, bool describe, files_list_fn *each, void *user);

/* A `hidden` folder is one of Keepsake's own. If root makes it, it goes to its parent's owner. */
files_code files_os_make_folder(const char *path, bool hidden);
files_code files_os_remove_folder(const char *path);
files_code files_os_sync_folder(const char *path);

/* Open for reading. */
files_code files_os_open(const char *path, files_handle *file, uint64_t *size);

/*
 * Make a new file. Unless `like` is NULL it gets that file's permissions, access list and extended
 * attributes, as far as the system allows, but is never made read-only.
 */
files_code files_os_create(const char *path, const struct files_info *like, files_handle *file);

/* Each may move fewer bytes than `size`. Reading none is the end of the file. */
files_code files_os_read(files_handle file, char *into, size_t size, size_t *moved);
files_code files_os_write(files_handle file, const char *bytes, size_t size, size_t *moved);

/* Have the disk begin on what was written, where the system can. This promises nothing. */
void files_os_start_sync(files_handle file);

files_code files_os_sync(files_handle file);
files_code files_os_close(files_handle file);

/* Lengthen a file, with zeros. */
files_code files_os_extend(const char *path, uint64_t size);

/* Give a file a second name, having made its bytes durable if `sync` is set. */
files_code files_os_link(const char *from, const char *to, bool sync);

/* Replaces `to` in one step. */
files_code files_os_rename(const char *from, const char *to);
files_code files_os_remove(const char *path);

/* Unsupported where a read-only file can be replaced and removed as it is. */
files_code files_os_set_read_only(const char *path, bool read_only);

/* Open a lock file, making it if need be. Any two handles exclude each other. No child gets one. */
files_code files_os_lock_open(const char *path, files_handle *file);
files_code files_os_lock_try(files_handle file);
void files_os_lock_close(files_handle file);

/* Whether `path` still names the open `file`. If it names nothing, that may be the code. */
files_code files_os_is_named(files_handle file, const char *path, bool *is_named);

/* Whether anyone holds the lock file `path`. This creates nothing, and needs only to read it. */
bool files_os_lock_is_held(const char *path);

#endif
