#include "scratch.h"

#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    folder = host_temporary_folder();
    require(folder, "the scratch folder");
}

void scratch_end(void)
{
    require(host_remove_tree(folder), folder);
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
    require(host_make_folder(scratch_path(name)), name);
}

static void gather(void *names, const char *name)
{
    const char *copy = scratch_format("%s", name);
    require(ks_buffer_append(names, &copy, sizeof copy) == KS_OK, name);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *scratch_list(const char *name)
{
    ks_buffer gathered = {0};
    if (!host_list(scratch_path(name), gather, &gathered))
        return NULL;
    const char **names = (void *)gathered.data, *text = "";
    size_t count = gathered.size / sizeof *names;
    if (count)
        qsort(names, count, sizeof *names, by_name);
    for (size_t i = 0; i < count; i++)
        text = scratch_format("%s%s%s", text, i ? " " : "", names[i]);
    ks_buffer_free(&gathered);
    return text;
}

void scratch_write(const char *name, ks_span bytes)
{
    FILE *file = host_open(scratch_path(name), "wb");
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
    FILE *file = host_open(path, "rb");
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

static ks_span read_under(const char *tree, const char *name)
{
    ks_span bytes = read_path(scratch_format("%s/%s", tree, name));
    require(bytes.data, name);
    return bytes;
}

ks_span source_read(const char *name)
{
    return read_under(TOP_SRCDIR, name);
}

ks_span built_read(const char *name)
{
    return read_under(TOP_BUILDDIR, name);
}
