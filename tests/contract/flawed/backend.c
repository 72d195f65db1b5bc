/* The least backend that keeps files under one lock, with a flaw. A file is NAME@ENTRY. */
#include "flaw.h"

#include <dirent.h>
#include <fcntl.h>
#include <keepsake/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct txn {
    const ks_value *self;
    int folder;
    ks_value *staged; /* For each file, its bytes, or null to remove it. */
    char file[256];
};

static const char *file_of(struct txn *txn, const char *name, const char *entry)
{
    if (has_flaw(txn->self, "ignores-names"))
        name = "save";
    snprintf(txn->file, sizeof txn->file, "%s@%s", name, entry ? entry : "");
    return txn->file;
}

static ks_status begin(void *self, ks_call *call, const char *const *names, size_t count,
                       uint32_t timeout_ms, void **begun, ks_error **err)
{
    const char *root = ks_value_get_text(self, "/root", "");
    struct txn *txn = malloc(sizeof *txn);
    if (!txn)
        return KS_NO_MEMORY;
    if (count)
        mkdir(root, 0777);
    *txn = (struct txn){self, open(root, O_RDONLY), ks_value_new_object()};
    if (count && !has_flaw(self, "takes-no-lock"))
        flock(txn->folder, LOCK_EX);
    *begun = txn;
    return KS_OK;
}

static ks_status get(void *opaque, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err)
{
    struct txn *txn = opaque;
    const ks_value *staged = ks_object_get(txn->staged, file_of(txn, fetch->name, fetch->entry));
    int file = staged ? -1 : openat(txn->folder, txn->file, O_RDONLY);
    if (file < 0 && ks_value_kind(staged) != KS_KIND_BYTES)
        return KS_MISSING;

    fetch->size = staged ? ks_value_span(staged).size : (uint64_t)lseek(file, 0, SEEK_END);
    size_t wanted = fetch->size < fetch->limit ? fetch->size : fetch->limit;
    char *room = ks_buffer_reserve(into, wanted + 1);
    if (room && staged)
        memcpy(room, ks_value_span(staged).data, wanted);
    if (room && (staged || pread(file, room, wanted, 0) == (ssize_t)wanted))
        into->size += wanted;
    if (file >= 0)
        close(file);
    if (has_flaw(txn->self, "cuts-at-limit"))
        fetch->size = wanted;
    return fetch->size > fetch->limit && !fetch->prefix ? KS_TOO_LARGE : KS_OK;
}

static ks_status put(void *opaque, ks_call *call, const char *name, const char *entry,
                     ks_span bytes, ks_error **err)
{
    struct txn *txn = opaque;
    return ks_object_put(&txn->staged, file_of(txn, name, entry), ks_value_new_bytes(bytes));
}

static ks_status erase(void *opaque, ks_call *call, const char *name, const char *entry,
                       ks_error **err)
{
    struct txn *txn = opaque;
    if (entry && has_flaw(txn->self, "hoards-history"))
        return KS_OK;
    return ks_object_put(&txn->staged, file_of(txn, name, entry), ks_value_new_null());
}

static ks_status list(void *opaque, ks_call *call, const char *name, ks_list_fn *each, void *user,
                      ks_error **err)
{
    struct txn *txn = opaque;
    DIR *folder = opendir(ks_value_get_text(txn->self, "/root", ""));
    ks_status status = KS_OK;
    for (struct dirent *found; folder && status == KS_OK && (found = readdir(folder));) {
        struct stat about;
        char *entry = strchr(found->d_name, '@');
        if (!entry || fstatat(txn->folder, found->d_name, &about, 0) != 0)
            continue;
        *entry++ = '\0';
        if (name ? *entry && strcmp(name, found->d_name) == 0 : !*entry)
            status = each(user, name ? entry : found->d_name, (uint64_t)about.st_size);
    }
    if (folder)
        closedir(folder);
    return status;
}

static bool store(const struct txn *txn, const char *name, ks_span bytes)
{
    bool in_place = has_flaw(txn->self, "writes-in-place");
    char temporary[64];
    snprintf(temporary, sizeof temporary, "spare-%d-%d", (int)getpid(), txn->folder);
    int file = openat(txn->folder, in_place ? name : temporary, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0)
        return false;
    /* Dawdle at the worst moment, so that a kill does not need luck to find it. */
    if (in_place && bytes.size > 10 * 1000)
        nanosleep(&(struct timespec){.tv_nsec = 10 * 1000 * 1000}, NULL);
    bool written = write(file, bytes.data, bytes.size) == (ssize_t)bytes.size;
    close(file);
    return written && (in_place || renameat(txn->folder, temporary, txn->folder, name) == 0);
}

static void end(void *opaque, ks_call *call)
{
    struct txn *txn = opaque;
    if (txn->folder >= 0)
        close(txn->folder);
    ks_value_release(txn->staged);
    free(txn);
}

static ks_status commit(void *opaque, ks_call *call, ks_error **err)
{
    struct txn *txn = opaque;
    bool stored = true;
    for (size_t i = 0; stored && i < ks_value_count(txn->staged); i++) {
        const char *name = ks_value_span(ks_object_key(txn->staged, i)).data;
        ks_span bytes = ks_value_span(ks_value_at(txn->staged, i));
        if (bytes.data)
            stored = store(txn, name, bytes);
        else /* So that a scrub always has something to find. */
            renameat(txn->folder, name, txn->folder, "spare-removed");
    }
    end(txn, call);
    return stored ? KS_OK : KS_UNAVAILABLE;
}

static ks_status get_address(void *self, ks_call *call, ks_buffer *into, bool *ignores_case,
                             ks_error **err)
{
    const char *root =
        has_flaw(self, "has-one-address") ? "" : ks_value_get_text(self, "/root", "");
    if (has_flaw(self, "has-many-addresses"))
        return ks_buffer_format(into, "%p", self);
    for (const char *at = root; *at; at++)
        if (strncmp(at, "/./", 3) == 0)
            at++;
        else
            ks_buffer_append(into, at, 1);
    return ks_buffer_format(into, "/");
}

static ks_status list_histories(void *opaque, ks_call *call, ks_list_fn *each, void *user,
                                ks_error **err)
{
    struct txn *txn = opaque;
    if (has_flaw(txn->self, "forgets-histories"))
        return list(txn, call, NULL, each, user, err);
    DIR *folder = opendir(ks_value_get_text(txn->self, "/root", ""));
    ks_value *names = ks_value_new_object();
    ks_status status = KS_OK;
    for (struct dirent *found; folder && status == KS_OK && (found = readdir(folder));) {
        char *entry = strchr(found->d_name, '@');
        if (!entry || !entry[1])
            continue;
        *entry = '\0';
        if (!ks_object_get(names, found->d_name))
            status = each(user, found->d_name, 0);
        ks_object_put(&names, found->d_name, ks_value_new_null());
    }
    if (folder)
        closedir(folder);
    ks_value_release(names);
    return status;
}

static ks_status scrub(void *self, ks_call *call, const char *const *names, size_t count,
                       uint32_t flags, uint32_t timeout_ms, ks_error **err)
{
    DIR *folder = opendir(ks_value_get_text(self, "/root", ""));
    if (!folder)
        return KS_OK;
    flock(dirfd(folder), LOCK_EX);
    for (struct dirent *found; !has_flaw(self, "scrubs-nothing") && (found = readdir(folder));)
        if (!strchr(found->d_name, '@') || has_flaw(self, "scrubs-everything"))
            unlinkat(dirfd(folder), found->d_name, 0);
    closedir(folder);
    if (count && flags & KS_SCRUB_ERASE && has_flaw(self, "remembers-erased-names")) {
        char note[4096];
        snprintf(note, sizeof note, "%s/erased-%s", ks_value_get_text(self, "/root", ""), *names);
        close(open(note, O_WRONLY | O_CREAT, 0666));
    }
    return KS_OK;
}

static const void *find_extension(const char *name)
{
    static const ks_backend_address address = {get_address};
    static const ks_backend_histories histories = {list_histories};
    static const ks_backend_scrub scrubber = {.run = scrub};
    if (strcmp(name, KS_EXTENSION_ADDRESS) == 0)
        return &address;
    if (strcmp(name, KS_EXTENSION_HISTORIES) == 0)
        return &histories;
    return strcmp(name, KS_EXTENSION_SCRUB) == 0 ? &scrubber : NULL;
}

static const ks_backend backend = {
    .plugin = FLAWED_PLUGIN(ks_backend, KS_PLUGIN_BACKEND),
    .durability = KS_DURABILITY_CRASH,
    .exclusion = KS_EXCLUSION_PROCESSES,
    .abilities = KS_BACKEND_CONCURRENT,
    .begin = begin,
    .get = get,
    .put = put,
    .remove = erase,
    .list = list,
    .commit = commit,
    .abort = end,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(backend, flawed, backend)
