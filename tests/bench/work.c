#include "work.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char manifest[] =
    "{'stores': {'disk': {'plugin': 'file', 'root': '.'}}, 'slots': {"
    " 'cartridge-*': {'store': 'disk', 'name': '${slot}', 'codec': 'cartridge', 'history': 0},"
    " 'history-*': {'store': 'disk', 'name': '${slot}', 'codec': 'cartridge'},"
    " 'json-*': {'store': 'disk', 'name': '${slot}', 'codec': 'json', 'history': 0}}}";

static void require(bool succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        abort();
    }
}

struct work work_on(const char *wiring, size_t size)
{
    return (struct work){scratch_format("%s-%zu", wiring, size), size,
                         .context = fixture_context(manifest)};
}

struct work work_store(const char *wiring, size_t size)
{
    struct work work = work_on(wiring, size);
    work_load(&work);
    work_invent(&work);
    work_commit(&work);
    work_drop(&work);
    work.bytes = scratch_read(work.name);
    return work;
}

void work_drop(void *user)
{
    struct work *work = user;
    require(ks_slot_close(work->slot, NULL) == KS_OK, "ks_slot_close");
    ks_value_release(work->value);
    ks_value_release(work->previous);
    json_decref(work->tree);
    work->slot = NULL;
    work->value = work->previous = NULL;
    work->tree = NULL;
}

void work_load(void *user)
{
    struct work *work = user;
    ks_status status = ks_slot_open(work->context, work->name, NULL, &work->slot, NULL);
    require(status == KS_OK && !ks_slot_problem(work->slot), "ks_slot_open");
}

/* The nested key that an update changes is this one's health. */
static size_t next_entity(struct work *work, size_t entities)
{
    return sample_below(&work->round, entities);
}

static int64_t next_health(const struct work *work)
{
    return (int64_t)(1000 + work->round % 1000000);
}

const char *work_place(struct work *work, const ks_value *save)
{
    size_t entities = ks_value_count(ks_object_get(save, "entities"));
    snprintf(work->place, sizeof work->place, "/entities/%zu/health", next_entity(work, entities));
    return work->place;
}

void work_update(void *user)
{
    struct work *work = user;
    const char *place = work_place(work, ks_slot_value(work->slot));
    ASSERT_OK(ks_slot_set(work->slot, place, ks_value_new_i64(next_health(work)), &failure));
}

/* The last value is held through the commit, since jansson is not timed freeing a tree either. */
void work_invent(void *user)
{
    struct work *work = user;
    ks_value_release(work->previous);
    work->previous = work->value;
    work->value = sample_save(work->size, ++work->round);
}

void work_commit(void *user)
{
    struct work *work = user;
    ASSERT_OK(ks_slot_commit(work->slot, work->value, &failure));
}

/* The baselines write beside the slot's file, which would otherwise meet a conflict. */
static void write_durably(ks_span bytes)
{
    int folder = open(scratch_path("."), O_RDONLY | O_DIRECTORY);
    int file = openat(folder, "new", O_WRONLY | O_CREAT | O_EXCL, 0600);
    require(file >= 0 && write(file, bytes.data, bytes.size) == (ssize_t)bytes.size, "write");
    require(fsync(file) == 0 && close(file) == 0, "fsync");
    require(renameat(folder, "new", folder, "baseline") == 0, "rename");
    require(fsync(folder) == 0 && close(folder) == 0, "fsync of the folder");
}

void bare_write(void *user)
{
    struct work *work = user;
    write_durably(work->bytes);
}

void jansson_parse(void *user)
{
    struct work *work = user;
    work->tree = json_loadb(work->bytes.data, work->bytes.size, 0, NULL);
    require(work->tree, "json_loadb");
}

/* The whole file is read first, because json_load_file() is much slower. */
void jansson_load(void *user)
{
    struct work *work = user;
    struct stat about;
    int file = open(scratch_path(work->name), O_RDONLY);
    require(file >= 0 && fstat(file, &about) == 0, "open");
    size_t size = (size_t)about.st_size;
    char *text = malloc(size);
    require(text && read(file, text, size) == (ssize_t)size && close(file) == 0, "read");
    work->tree = json_loadb(text, size, 0, NULL);
    require(work->tree, "json_loadb");
    free(text);
}

void jansson_commit(void *user)
{
    struct work *work = user;
    char *text = json_dumps(work->tree, JSON_INDENT(2));
    require(text, "json_dumps");
    write_durably(ks_span_of(text));
    free(text);
}

void jansson_update(void *user)
{
    struct work *work = user;
    jansson_load(work);
    json_t *entities = json_object_get(json_object_get(work->tree, "data"), "entities");
    json_t *entity = json_array_get(entities, next_entity(work, json_array_size(entities)));
    require(json_object_set_new(entity, "health", json_integer(next_health(work))) == 0, "set");
    jansson_commit(work);
    work_drop(work);
}

const char *work_title(const char *what, size_t size)
{
    return size < MB ? scratch_format("%s, %zu KB", what, size / KB)
                     : scratch_format("%s, %zu MB", what, size / MB);
}

size_t work_rounds(size_t size)
{
    return size < MB / 10 ? 201 : size <= MB ? 41 : 7;
}
