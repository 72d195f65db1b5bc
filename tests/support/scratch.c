#include "scratch.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static union block {
    union block *next;
    max_align_t alignment;
} * blocks;

static const char *folder;

static void require(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        abort();
    }
}

void *scratch_alloc(size_t size)
{
    union block *block = calloc(1, sizeof *block + size);
    require(block, "calloc");
    block->next = blocks;
    blocks = block;
    return block + 1;
}

const char *scratch_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = scratch_alloc(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void scratch_begin(void)
{
    const char *parent = getenv("TMPDIR");
    folder = mkdtemp((char *)scratch_format("%s/keepsake-XXXXXX", parent ? parent : "/tmp"));
    require(folder, "mkdtemp");
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

void scratch_end(void)
{
    require(nftw(folder, remove_one, 16, FTW_DEPTH | FTW_PHYS) == 0, folder);
    while (blocks) {
        union block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

const char *scratch_path(const char *name)
{
    return scratch_format("%s/%s", folder, name);
}

void scratch_mkdir(const char *name)
{
    require(mkdir(scratch_path(name), 0777) == 0, name);
}

void scratch_write(const char *name, ks_span bytes)
{
    FILE *file = fopen(scratch_path(name), "wb");
    require(file, name);
    require(!bytes.size || fwrite(bytes.data, bytes.size, 1, file) == 1, name);
    require(fclose(file) == 0, name);
}

void scratch_write_text(const char *name, const char *text)
{
    scratch_write(name, ks_span_of(text));
}

static ks_span read_path(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return (ks_span){0};
    require(fseek(file, 0, SEEK_END) == 0, path);
    size_t size = (size_t)ftell(file);
    char *data = scratch_alloc(size + 1);
    require(fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, size, file) == size, path);
    fclose(file);
    return (ks_span){data, size};
}

ks_span scratch_read(const char *name)
{
    return read_path(scratch_path(name));
}

ks_span source_read(const char *name)
{
    ks_span bytes = read_path(scratch_format("%s/%s", TOP_SRCDIR, name));
    require(bytes.data, name);
    return bytes;
}
