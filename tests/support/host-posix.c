#include "host.h"

#include "scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void scratch_in_memory(void)
{
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", 1);
}

const char *host_temporary_folder(void)
{
    const char *parent = getenv("TMPDIR");
    return mkdtemp((char *)scratch_format("%s/keepsake-XXXXXX", parent ? parent : "/tmp"));
}

bool host_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

bool host_remove_tree(const char *path)
{
    return nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

FILE *host_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

bool host_list(const char *path, void (*each)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *item; (item = readdir(folder));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            each(user, item->d_name);
    return closedir(folder) == 0;
}
