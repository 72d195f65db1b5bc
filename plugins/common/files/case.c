/*
 * A sync client that has been through Windows may change the letter case of a folder. Where case
 * matters, the saves then lie in a *twin* of the store's folder, and the game would start afresh.
 */
#include "path.h"
#include "transaction.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough for COMPANY/GAME/saves/PLAYER. The folders above those are not the game's. */
enum { MOST_LEVELS = 4 };

struct search {
    const char *wanted;
    uint32_t owner; /* Of the part of that path which exists. Another user's folder is no twin. */
    char *twin;
    bool is_short_of_memory;
};

/* One folder's part in it: `rest` of the wanted path is still to be matched inside `folder`. */
struct level {
    struct search *search;
    const char *folder;
    const char *rest;
    char *name; /* The first name in `rest`. */
};

static void search_in(struct search *search, const char *folder, const char *rest);

static bool on_name(void *user, const char *name, const struct files_info *info)
{
    const struct level *level = user;
    if (files_names_match(name, level->name)) {
        char *child = files_path_join(level->folder, name, "");
        search_in(level->search, child, level->rest + strlen(name));
        free(child);
    }
    return !level->search->is_short_of_memory;
}

static void consider(struct search *search, const char *folder)
{
    struct files_info info;
    if (!strcmp(folder, search->wanted) || (search->twin && strcmp(search->twin, folder) < 0) ||
        files_os_inspect(folder, true, &info) || info.kind != FILES_FOLDER ||
        info.owner != search->owner)
        return;
    free(search->twin);
    search->twin = files_path_add(folder, "");
    search->is_short_of_memory |= !search->twin;
}

static void search_in(struct search *search, const char *folder, const char *rest)
{
    rest += strspn(rest, files_os_separators);
    struct level level = {search, folder, rest, files_path_add(rest, "")};
    if (!folder || !level.name) {
        search->is_short_of_memory = true;
    } else if (!*rest) {
        consider(search, folder);
    } else {
        level.name[strcspn(rest, files_os_separators)] = '\0';
        search->is_short_of_memory |=
            files_os_cause(files_os_list(folder, false, on_name, &level)) == FILES_NO_MEMORY;
    }
    free(level.name);
}

/* Climb while the folders are the same user's, and search down again from there. */
static void search_around(struct search *search)
{
    char *top = files_path_add(search->wanted, "");
    bool has_owner = false;
    for (size_t level = 0; top && level < MOST_LEVELS && *files_path_name(top); level++) {
        struct files_info info;
        bool exists = !files_os_inspect(top, true, &info);
        if (exists && has_owner && info.owner != search->owner)
            break;
        search->owner = exists ? info.owner : search->owner;
        has_owner |= exists;
        char *parent = files_path_parent(top);
        free(top);
        top = parent;
    }
    struct files_info info;
    if (top && !has_owner && !files_os_inspect(top, true, &info))
        search->owner = info.owner;
    search_in(search, top, top ? search->wanted + strlen(top) : "");
    free(top);
}

/* The store keeps the answer, which is "" if there is no twin. Of two threads, the first's stays.
 */
static ks_status look_once(struct files_store *store)
{
    if (shared_pointer_load(&store->twin))
        return KS_OK;
    bool ignores_case;
    ks_buffer real = {0};
    ks_status status = files_ignores_case(store->folder, &ignores_case);
    bool is_needed = status == KS_OK && !ignores_case && !store->beside;
    if (is_needed)
        status = files_real_path(store->folder, &real);
    struct search search = {real.data};
    if (status == KS_OK && is_needed)
        search_around(&search);
    ks_buffer_free(&real);
    char *answer = search.twin ? search.twin : files_path_add("", "");
    status = answer && !search.is_short_of_memory ? status : KS_NO_MEMORY;
    if (status != KS_OK || !shared_pointer_replace(&store->twin, NULL, answer))
        free(answer);
    return status;
}

/* A store that has been written to is where it should be, so most launches never look. */
ks_status files_adopt_twin(struct files_store *store, ks_call *call)
{
    char *hidden = files_path_join(store->folder, FILES_HIDDEN_FOLDER, "");
    ks_status status = !hidden ? KS_NO_MEMORY : files_is_absent(hidden) ? look_once(store) : KS_OK;
    free(hidden);
    char *twin = shared_pointer_load(&store->twin);
    if (!twin || !*twin || !files_is_absent(store->folder))
        return status;

    status = ks_call_warn_at(call, NULL, "there is no folder %s, so %s is used in its place",
                             store->folder, twin);
    free(store->folder);
    store->folder = twin;
    shared_pointer_store(&store->twin, NULL);
    return status;
}

static ks_status warn(const struct files_store *store, ks_call *call, const char *twin,
                      const char *name)
{
    char *path = files_path_join(twin, name, "");
    ks_status status = path ? KS_OK : KS_NO_MEMORY;
    if (path && !files_is_absent(path))
        status = ks_call_warn_at(call, NULL,
                                 "there is a save %s in %s, whose name differs only in letter case "
                                 "from %s; it is not used",
                                 name, twin, store->folder);
    free(path);
    return status;
}

static bool copy_first_name(void *into, const char *name, const struct files_info *info)
{
    if (!files_name_fault(name))
        snprintf(into, FILES_LONGEST_NAME + 1, "%s", name);
    return !*(char *)into;
}

ks_status files_warn_of_twin(struct files_store *store, ks_call *call, const char *name,
                             bool is_missing)
{
    ks_status status = is_missing ? look_once(store) : KS_OK;
    const char *twin = shared_pointer_load(&store->twin);
    if (!twin || !*twin)
        return status;
    char first[FILES_LONGEST_NAME + 1] = "";
    if (!name)
        files_os_list(twin, false, copy_first_name, first);
    return name || *first ? warn(store, call, twin, name ? name : first) : KS_OK;
}
