/* A store of many saves, with a model of what each should hold. */
#ifndef LMDB_WORLD_H
#define LMDB_WORLD_H

#include "support/fixture.h"

#define WORLD_FILE "saves.lmdb"

enum { WORLD_SLOTS = 160, LARGEST_SAVE = 10000 };

/* The version of each slot's save. Zero is none. */
struct world {
    unsigned versions[WORLD_SLOTS];
    unsigned last_version;
};

/* What a load gave. */
enum sight {
    SIGHT_RIGHT,
    SIGHT_REFUSED,
    SIGHT_WRONG, /* Missing, older, or another slot's. */
};

/* A context whose slots "save-*" hold raw bytes. The caller closes it. */
ks_context *world_open(void);

/* The same, but it closes when the test ends. */
ks_context *world_game(void);

/* A save's bytes, until the next call. Some fill several pages, and some of those are alike. */
ks_span world_bytes(size_t slot, unsigned version);

/* The model changes only if these succeed. */
ks_status world_save(struct world *world, ks_context *context, size_t slot);
ks_status world_remove(struct world *world, ks_context *context, size_t slot);

/* Purge a slot's history, which scrubs the whole file. */
ks_status world_purge(ks_context *context, size_t slot);

/* Save every slot. */
void world_fill(struct world *world, ks_context *context);

/* One commit, as Keepsake 1.0 makes it: the records and nothing else. */
void world_save_as_1_0(struct world *world, size_t first_slot, size_t count);
void world_remove_as_1_0(struct world *world, size_t slot);

enum sight world_look(const struct world *world, ks_context *context, size_t slot);

/* A listing that succeeds has every save, and no others. */
enum sight world_list(const struct world *world, ks_context *context);

/* Every load is right, and so is the listing. */
void world_assert_whole(const struct world *world, ks_context *context);

/* The file's bytes. Unlike scratch_read(), this takes no more memory each time. */
void world_read_file(ks_buffer *into);

/* Write over part of the file, in place. */
void world_patch_file(size_t offset, ks_span bytes);

size_t world_page_size(void);

/* Where `wanted` first is in `bytes`; SIZE_MAX if nowhere. */
size_t world_find(ks_span bytes, ks_span wanted);

#endif
