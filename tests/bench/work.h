/* What the benchmarks measure: things a game does with one save, our way and the usual ways. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include "harness.h"

#include <jansson.h>

enum { KB = 1000, MB = 1000 * KB };

/* A slot of work.c's manifest, whose file holds a sample save. */
struct work {
    const char *name;
    size_t size;
    uint64_t round;
    ks_context *context;
    ks_slot *slot;
    ks_value *value, *previous;
    ks_span bytes; /* of the file, as it was first stored */
    json_t *tree;
    char place[48];
};

/* The save of this size, as it is stored now. `wiring` is "cartridge", "history" or "json". */
struct work work_on(const char *wiring, size_t size);

/* The same, after storing a sample there. */
struct work work_store(const char *wiring, size_t size);

/* Free what the work holds in memory. It can begin again from its file. */
void work_drop(void *user);

/* The next nested key of `save` to change. Valid until the next call. */
const char *work_place(struct work *work, const ks_value *save);

/* These fit a contestant, whose `user` is a work. Drop it before loading or parsing again. */
void work_load(void *user);
void work_update(void *user);
void work_invent(void *user); /* A value that shares nothing with the last. */
void work_commit(void *user);

void bare_write(void *user);
void jansson_parse(void *user);
void jansson_load(void *user);
void jansson_update(void *user);
void jansson_commit(void *user);

/* Such as "Cold load, 8 MB". */
const char *work_title(const char *what, size_t size);

/* Enough for a steady median, in a second or two. */
size_t work_rounds(size_t size);

#endif
