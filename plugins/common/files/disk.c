#include "disk.h"

#include "path.h"

#include <stdlib.h>
#include <string.h>

enum { COPY_CHUNK = 256 * 1024, COMPARE_CHUNK = 64 * 1024 };
enum { SHORTEST_PAUSE = 1000, LONGEST_PAUSE = 20000 };
enum { MOST_LINKS = 40 };

static ks_status status_of(files_code code)
{
    switch (files_os_cause(code)) {
    case FILES_FULL:
        return KS_FULL;
    case FILES_HELD:
        return KS_BUSY;
    case FILES_NO_MEMORY:
        return KS_NO_MEMORY;
    default:
        return KS_UNAVAILABLE;
    }
}

ks_status files_check(struct files_io *io, files_code code, const char *verb, const char *path)
{
    if (!code)
        return KS_OK;
    char cause[256];
    files_os_describe(code, cause, sizeof cause);
    return ks_error_format(io->err, status_of(code), NULL, "cannot %s %s: %s", verb, path, cause);
}

ks_status files_report(struct files_io *io, ks_status status, const char *path, const char *outcome,
                       files_code code)
{
    char cause[256];
    files_os_describe(code, cause, sizeof cause);
    ks_error_format(io->err, status, NULL, "%s %s: %s", path, outcome, cause);
    return status;
}

void files_replace_error(struct files_io *io, ks_error *error)
{
    ks_error_free(io->err ? *io->err : error);
    if (io->err)
        *io->err = error;
}

bool files_pause(struct files_io *io)
{
    uint64_t now = files_os_now();
    if (!io->waiting_since)
        io->waiting_since = now;
    uint64_t waited = now - io->waiting_since;
    if (waited / 1000 >= io->timeout_ms)
        return false;
    uint64_t pause = SHORTEST_PAUSE + waited / 16;
    files_os_sleep(pause < LONGEST_PAUSE ? (uint32_t)pause : LONGEST_PAUSE);
    return true;
}

bool files_retry(struct files_io *io, files_code code)
{
    return files_os_cause(code) == FILES_HELD && files_pause(io);
}

bool files_is_absent(const char *path)
{
    struct files_info info;
    return files_os_cause(files_os_inspect(path, false, &info)) == FILES_ABSENT;
}

static ks_status refuse(struct files_io *io, const char *path, const char *why)
{
    return ks_error_format(io->err, KS_UNAVAILABLE, NULL, "cannot reach %s: %s", path, why);
}

/* A link to a drive that is not mounted must not pass for a save that was never made. */
static ks_status explain_absence(struct files_io *io, const char *path)
{
    struct files_info info;
    if (!files_os_inspect(path, false, &info) && info.kind == FILES_LINK)
        return refuse(io, path, "it is a link that leads nowhere");

    char *parent = files_path_parent(path);
    if (!parent)
        return KS_NO_MEMORY;
    ks_status status = KS_MISSING;
    if (*parent)
        status = files_find(io, parent, &info);
    else if (strpbrk(path, files_os_separators))
        status = refuse(io, path, "there is no such drive");
    if (status == KS_OK)
        status = info.kind == FILES_FOLDER ? KS_MISSING : refuse(io, parent, "it is not a folder");
    free(parent);
    return status;
}

ks_status files_find(struct files_io *io, const char *path, struct files_info *info)
{
    files_code code;
    do
        code = files_os_inspect(path, true, info);
    while (files_retry(io, code));
    if (files_os_cause(code) == FILES_ABSENT)
        return explain_absence(io, path);
    return files_check(io, code, "reach", path);
}

ks_status files_find_regular(struct files_io *io, const char *path, struct files_info *info)
{
    ks_status status = files_find(io, path, info);
    if (status == KS_OK && info->kind != FILES_REGULAR)
        return refuse(io, path, "it is not a regular file");
    return status;
}

static ks_status leads_to_itself(const char *link, bool *does)
{
    char *parent = files_path_parent(link), *folder = NULL, *real = NULL;
    files_code code = parent ? files_os_resolve(parent, &folder) : 0;
    if (parent && !code)
        code = files_os_resolve(link, &real);
    char *itself = files_path_join(folder, files_path_name(link), "");
    bool is_short = code ? files_os_cause(code) == FILES_NO_MEMORY : !itself;
    *does = real && itself && !strcmp(real, itself);
    free(itself);
    free(real);
    free(folder);
    free(parent);
    return is_short ? KS_NO_MEMORY : KS_OK;
}

ks_status files_find_itself(struct files_io *io, const char *path, struct files_info *info)
{
    files_code code;
    do
        code = files_os_inspect(path, false, info);
    while (files_retry(io, code));
    if (files_os_cause(code) == FILES_ABSENT)
        return KS_MISSING;
    if (code || info->kind != FILES_LINK)
        return files_check(io, code, "reach", path);
    bool is_plain;
    ks_status status = leads_to_itself(path, &is_plain);
    return status == KS_OK && is_plain ? files_find(io, path, info) : status;
}

bool files_is_read_only(const char *path)
{
    struct files_info info;
    return !files_os_inspect(path, true, &info) && info.read_only;
}

static ks_status open_regular(struct files_io *io, const char *path, struct files_info *info,
                              files_handle *file)
{
    ks_status status = files_find_regular(io, path, info);
    if (status != KS_OK)
        return status;
    files_code code;
    do
        code = files_os_open(path, file, &info->size);
    while (files_retry(io, code));
    if (files_os_cause(code) == FILES_ABSENT)
        return explain_absence(io, path);
    return files_check(io, code, "open", path);
}

/* Append up to `most` bytes. `expected` only sizes the buffer: the file may be changing. */
static ks_status read_up_to(struct files_io *io, const char *path, files_handle file,
                            uint64_t expected, uint64_t most, ks_buffer *into)
{
    for (uint64_t total = 0; total < most;) {
        uint64_t wanted = total <= expected ? expected - total + 1 : COPY_CHUNK;
        if (wanted > most - total)
            wanted = most - total;
        char *room = wanted <= SIZE_MAX ? ks_buffer_reserve(into, (size_t)wanted) : NULL;
        if (!room)
            return KS_NO_MEMORY;
        size_t moved = 0;
        files_code code;
        do
            code = files_os_read(file, room, (size_t)wanted, &moved);
        while (files_retry(io, code));
        if (code || !moved)
            return files_check(io, code, "read", path);
        into->size += moved;
        total += moved;
    }
    return KS_OK;
}

ks_status files_read_pieces(struct files_io *io, const char *path, files_piece_fn *each, void *user)
{
    struct files_info info;
    files_handle file = FILES_CLOSED;
    ks_status status = open_regular(io, path, &info, &file);
    if (status != KS_OK)
        return status;
    ks_buffer piece = {0};
    do {
        piece.size = 0;
        status = read_up_to(io, path, file, info.size, FILES_PIECE, &piece);
        if (status == KS_OK && piece.size)
            status = each(user, ks_buffer_span(&piece));
    } while (status == KS_OK && piece.size == FILES_PIECE);
    ks_buffer_free(&piece);
    files_os_close(file);
    return status;
}

static ks_status read_within(struct files_io *io, const char *path, files_handle file,
                             ks_fetch *fetch, ks_buffer *into)
{
    if (fetch->size > fetch->limit)
        return fetch->prefix ? read_up_to(io, path, file, fetch->size, fetch->limit, into)
                             : KS_TOO_LARGE;

    /* One byte past the limit shows a file that grew. */
    size_t start = into->size;
    uint64_t most = fetch->limit + (!fetch->prefix && fetch->limit < UINT64_MAX);
    ks_status status = read_up_to(io, path, file, fetch->size, most, into);
    fetch->size = into->size - start;
    return status == KS_OK && fetch->size > fetch->limit ? KS_TOO_LARGE : status;
}

/* The file is compared in pieces that stay in the processor's cache, which halves the cost of a
 * large save. */
static ks_status compare_whole(struct files_io *io, const char *path, files_handle file,
                               ks_fetch *fetch)
{
    ks_span rest = fetch->expected;
    ks_buffer piece = {0};
    ks_status status;
    bool same;
    do {
        piece.size = 0;
        status = read_up_to(io, path, file, rest.size, COMPARE_CHUNK, &piece);
        same = status == KS_OK && piece.size <= rest.size &&
               memcmp(piece.data, rest.data, piece.size) == 0;
        if (same)
            rest = (ks_span){rest.data + piece.size, rest.size - piece.size};
    } while (same && piece.size == COMPARE_CHUNK);
    fetch->as_expected = same && rest.size == 0;
    ks_buffer_free(&piece);
    return status;
}

static bool is_worth_comparing(const ks_fetch *fetch)
{
    return fetch->size == fetch->expected.size && fetch->size > COMPARE_CHUNK &&
           fetch->size <= fetch->limit;
}

ks_status files_read(struct files_io *io, const char *path, ks_fetch *fetch, ks_buffer *into)
{
    struct files_info info;
    files_handle file = FILES_CLOSED;
    ks_status status = open_regular(io, path, &info, &file);
    if (status != KS_OK)
        return status;

    size_t start = into->size;
    fetch->size = info.size;
    bool comparing = is_worth_comparing(fetch);
    status =
        comparing ? compare_whole(io, path, file, fetch) : read_within(io, path, file, fetch, into);
    if (status != KS_OK)
        into->size = start;
    files_os_close(file);
    if (status != KS_OK || !comparing || fetch->as_expected)
        return status;
    fetch->expected = (ks_span){0};
    return files_read(io, path, fetch, into);
}

static ks_status create(struct files_io *io, const char *path, const struct files_info *like,
                        files_handle *file)
{
    files_code code = files_os_create(path, like, file);
    if (files_os_cause(code) != FILES_EXISTS && files_os_cause(code) != FILES_HELD)
        return files_check(io, code, "create", path);

    ks_status status = files_remove(io, path);
    if (status != KS_OK)
        return status;
    do
        code = files_os_create(path, like, file);
    while (files_retry(io, code));
    return files_check(io, code, "create", path);
}

static ks_status write_all(struct files_io *io, const char *path, files_handle file, ks_span bytes)
{
    for (size_t done = 0, moved = 0; done < bytes.size; done += moved) {
        files_code code = files_os_write(file, bytes.data + done, bytes.size - done, &moved);
        if (code)
            return files_check(io, code, "write", path);
    }
    return KS_OK;
}

/* A full disk may only show at the sync, or at the close. */
ks_status files_write_end(struct files_io *io, const char *path, files_handle file, bool syncs)
{
    ks_status status = syncs ? files_check(io, files_os_sync(file), "sync", path) : KS_OK;
    files_code closed = files_os_close(file);
    if (status == KS_OK)
        status = files_check(io, closed, "close", path);
    if (status != KS_OK)
        files_os_remove(path);
    return status;
}

static ks_status give_up(const char *path, files_handle file, ks_status status)
{
    files_os_close(file);
    files_os_remove(path);
    return status;
}

ks_status files_write_begin(struct files_io *io, const char *path, const struct files_info *like,
                            ks_span bytes, files_handle *file)
{
    files_handle made = FILES_CLOSED;
    ks_status status = create(io, path, like, &made);
    if (status != KS_OK)
        return status;
    status = write_all(io, path, made, bytes);
    if (status != KS_OK)
        return give_up(path, made, status);
    if (bytes.size)
        files_os_start_sync(made);
    *file = made;
    return KS_OK;
}

ks_status files_write(struct files_io *io, const char *path, const struct files_info *like,
                      ks_span bytes)
{
    files_handle file = FILES_CLOSED;
    ks_status status = files_write_begin(io, path, like, bytes, &file);
    return status == KS_OK ? files_write_end(io, path, file, true) : status;
}

static ks_status copy_bytes(struct files_io *io, const char *from, files_handle source,
                            const char *to, files_handle copy)
{
    ks_buffer chunk = {0};
    ks_status status;
    do {
        chunk.size = 0;
        status = read_up_to(io, from, source, COPY_CHUNK, COPY_CHUNK, &chunk);
        if (status == KS_OK)
            status = write_all(io, to, copy, ks_buffer_span(&chunk));
    } while (status == KS_OK && chunk.size == COPY_CHUNK);
    ks_buffer_free(&chunk);
    return status;
}

ks_status files_duplicate(struct files_io *io, const char *from, const char *to)
{
    struct files_info info;
    files_handle source = FILES_CLOSED, copy = FILES_CLOSED;
    ks_status status = open_regular(io, from, &info, &source);
    if (status != KS_OK)
        return status == KS_MISSING ? refuse(io, from, "it has gone") : status;

    status = create(io, to, &info, &copy);
    if (status == KS_OK) {
        status = copy_bytes(io, from, source, to, copy);
        status = status == KS_OK ? files_write_end(io, to, copy, true) : give_up(to, copy, status);
    }
    files_os_close(source);
    return status;
}

static char *real_path(const char *path, unsigned *links_left);

/* The real path of the child `name` of the real path `folder`. */
static char *real_child(const char *folder, const char *name, unsigned *links_left)
{
    if (!strcmp(name, ".") || (!strcmp(name, "..") && !*files_path_name(folder)))
        return files_path_add(folder, "");
    if (!strcmp(name, ".."))
        return files_path_parent(folder);

    char *child = files_path_join(folder, name, ""), *link = NULL;
    files_code code = child && *links_left ? files_os_read_link(child, &link) : 0;
    if (!link && files_os_cause(code) != FILES_NO_MEMORY)
        return child;
    --*links_left;
    char *target =
        link && *link == '/' ? files_path_add(link, "") : files_path_join(folder, link, "");
    char *real = target ? real_path(target, links_left) : NULL;
    free(target);
    free(link);
    free(child);
    return real;
}

/* The system resolves only what exists, so the rest is added to that one name at a time. */
static char *real_path(const char *path, unsigned *links_left)
{
    char *real = NULL;
    files_code code = files_os_resolve(path, &real);
    if (!code || files_os_cause(code) == FILES_NO_MEMORY)
        return real;

    char *parent = files_path_parent(path);
    if (!parent || !*parent) {
        real = parent ? files_path_add(path, "") : NULL;
        free(parent);
        return real;
    }
    const char *rest = path + strlen(parent);
    char *name = files_path_add(rest + strspn(rest, files_os_separators), "");
    char *folder = name ? real_path(parent, links_left) : NULL;
    if (folder) {
        name[strcspn(name, files_os_separators)] = '\0';
        real = real_child(folder, name, links_left);
    }
    free(folder);
    free(name);
    free(parent);
    return real;
}

ks_status files_real_path(const char *path, ks_buffer *into)
{
    /* Given a folder to start from, a relative path that does not exist is made absolute too. */
    bool is_absolute = strspn(path, files_os_separators) || (*path && path[1] == ':');
    char *start = files_path_add(is_absolute ? "" : "./", path);
    char *real = start ? real_path(start, &(unsigned){MOST_LINKS}) : NULL;
    ks_status status = real ? ks_buffer_format(into, "%s", real) : KS_NO_MEMORY;
    free(real);
    free(start);
    return status;
}

ks_status files_ignores_case(const char *folder, bool *ignores_case)
{
    char *parent = files_path_parent(folder);
    ks_status status = parent ? KS_OK : KS_NO_MEMORY;
    if (parent && *parent && files_is_absent(folder))
        status = files_ignores_case(parent, ignores_case);
    else
        *ignores_case = files_os_ignores_case(folder);
    free(parent);
    return status;
}

static ks_status make_child(struct files_io *io, const char *parent, const char *path)
{
    bool hidden = !strcmp(files_path_name(path), FILES_HIDDEN_FOLDER) ||
                  !strcmp(files_path_name(parent), FILES_HIDDEN_FOLDER);
    files_code made = files_os_make_folder(path, hidden);
    if (made && files_os_cause(made) != FILES_EXISTS)
        return files_check(io, made, "make the folder", path);

    /* Whoever won a race to make it may not have synced it yet. */
    files_code synced = files_os_sync_folder(*parent ? parent : ".");
    /* Left in place, it would pass for durable at the next write. */
    if (synced && !made)
        files_os_remove_folder(path);
    return files_check(io, synced, "sync the folder", parent);
}

ks_status files_make_folder(struct files_io *io, const char *path)
{
    struct files_info info;
    ks_status status = files_find(io, path, &info);
    if (status != KS_MISSING)
        return status;

    char *parent = files_path_parent(path);
    if (!parent)
        return KS_NO_MEMORY;
    status = *parent ? files_make_folder(io, parent) : KS_OK;
    if (status == KS_OK)
        status = make_child(io, parent, path);
    free(parent);
    return status;
}

ks_status files_sync_folder(struct files_io *io, const char *path)
{
    return files_check(io, files_os_sync_folder(path), "sync", path);
}

ks_status files_sync_parent(struct files_io *io, const char *path)
{
    char *parent = files_path_parent(path);
    ks_status status = parent ? files_sync_folder(io, parent) : KS_NO_MEMORY;
    free(parent);
    return status;
}

files_code files_rename(struct files_io *io, const char *from, const char *to)
{
    files_code code;
    do
        code = files_os_rename(from, to);
    while (files_retry(io, code));
    return code;
}

bool files_unprotect(const char *path)
{
    struct files_info info;
    return !files_os_inspect(path, false, &info) && info.read_only &&
           !files_os_set_read_only(path, false);
}

ks_status files_remove(struct files_io *io, const char *path)
{
    files_code code = files_os_remove(path);
    if (files_os_cause(code) == FILES_FAILED && files_unprotect(path))
        code = files_os_remove(path);
    while (files_retry(io, code))
        code = files_os_remove(path);
    return files_os_cause(code) == FILES_ABSENT ? KS_OK : files_check(io, code, "remove", path);
}

struct emptying {
    struct files_io *io;
    const char *folder;
    ks_status status;
};

static bool remove_child(void *user, const char *name, const struct files_info *info)
{
    struct emptying *self = user;
    if (!strcmp(name, ".") || !strcmp(name, ".."))
        return true;
    char *path = files_path_join(self->folder, name, "");
    struct files_info child;
    bool is_folder = path && !files_os_inspect(path, false, &child) && child.kind == FILES_FOLDER;
    self->status = !path       ? KS_NO_MEMORY
                   : is_folder ? files_remove_folder(self->io, path)
                               : files_remove(self->io, path);
    free(path);
    return self->status == KS_OK;
}

ks_status files_remove_folder(struct files_io *io, const char *path)
{
    struct emptying emptying = {io, path};
    files_code code = files_os_list(path, false, remove_child, &emptying);
    if (emptying.status != KS_OK)
        return emptying.status;
    if (!code)
        code = files_os_remove_folder(path);
    return files_os_cause(code) == FILES_ABSENT ? KS_OK : files_check(io, code, "remove", path);
}
