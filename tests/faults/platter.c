#include "platter.h"

#include "support/fixture.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NODES = 64 };

/* A file or a folder. It is held open, so that its inode's number is never used again. */
static struct node {
    int held;
    ino_t inode;
    bool is_folder;
    unsigned folder_bit;    /* In a cut, if its names have changed since it was synced. */
    const ks_value *synced; /* Bytes, or an object of node indexes by name. NULL if it never was. */
} nodes[MOST_NODES];

static size_t node_count;

static struct node *node_at(const char *path)
{
    struct stat about;
    CU_ASSERT_FATAL(stat(path, &about) == 0);
    for (size_t i = 0; i < node_count; i++)
        if (nodes[i].inode == about.st_ino)
            return &nodes[i];

    CU_ASSERT_FATAL(node_count < MOST_NODES);
    nodes[node_count] =
        (struct node){open(path, O_RDONLY | O_CLOEXEC), about.st_ino, S_ISDIR(about.st_mode)};
    return &nodes[node_count++];
}

static const ks_value *names_now(const struct node *folder)
{
    const char *path = scratch_format("/proc/self/fd/%d", folder->held);
    ks_value *names = ks_value_new_object();
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        const struct node *child = node_at(scratch_format("%s/%s", path, entry->d_name));
        ASSERT_OK(ks_object_put(&names, entry->d_name, ks_value_new_i64(child - nodes)));
    }
    if (listing)
        closedir(listing);
    return fixture_keep(names);
}

static const ks_value *bytes_now(const struct node *file)
{
    size_t size = (size_t)lseek(file->held, 0, SEEK_END);
    char *bytes = scratch_alloc(size);
    CU_ASSERT_FATAL(pread(file->held, bytes, size, 0) == (ssize_t)size);
    return fixture_keep(ks_value_new_bytes((ks_span){bytes, size}));
}

static void sync_node(struct node *node)
{
    node->synced = node->is_folder ? names_now(node) : bytes_now(node);
}

void platter_sync(const char *path)
{
    sync_node(node_at(path));
}

void platter_begin(const char *name)
{
    node_count = 0;
    node_at(scratch_path(name));
    /* Syncing a folder finds its children, so this reaches the whole tree. */
    for (size_t i = 0; i < node_count; i++)
        sync_node(&nodes[i]);
}

void platter_end(void)
{
    for (size_t i = 0; i < node_count; i++)
        close(nodes[i].held);
}

static void rebuild(const struct node *node, const char *name, unsigned choice)
{
    if (!node->is_folder) {
        scratch_write(name, ks_value_span(node->synced));
        return;
    }
    scratch_mkdir(name);
    const ks_value *names = choice & node->folder_bit ? names_now(node) : node->synced;
    for (size_t i = 0; i < ks_value_count(names); i++)
        rebuild(&nodes[ks_value_get_i64(ks_value_at(names, i), "", 0)],
                scratch_format("%s/%s", name, ks_value_span(ks_object_key(names, i)).data), choice);
}

unsigned platter_cut(const char *name, unsigned choice)
{
    /* Meet every folder first, so that the count of choices is final. */
    unsigned folder_count = 0;
    for (struct node *node = nodes; node < nodes + node_count; node++) {
        const ks_value *names = node->is_folder ? names_now(node) : NULL;
        bool has_changed =
            names && !(node->synced && ks_value_equal(names, node->synced, KS_EQUAL_DEFAULT));
        node->folder_bit = has_changed ? 1U << folder_count++ : 0;
    }
    rebuild(nodes, name, choice);
    return 1U << folder_count;
}
