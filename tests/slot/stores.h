/* For tests that span stores and releases: real storage, and a linked-in backend with a hook. */
#ifndef SLOT_STORES_H
#define SLOT_STORES_H

#include "puppet.h"

/* The backend "hooked" keeps a little in memory, for one context, and has a quota. */
enum { HOOKED_QUOTA = 8000 };

extern struct hooked {
    void (*before_next_read)(void);
    ks_status scrub_fails;
    unsigned scrubs;
    size_t scrubbed_names; /* What the last scrub was given. */
    uint32_t scrub_flags;
} hooked;

/* As SUITE_RUN, but twice: with the stores in files, and then in lmdb. */
#define STORES_RUN(tests) stores_run(tests, sizeof(tests) / sizeof *(tests), argc, argv)
int stores_run(const struct test *tests, size_t count, int argc, char **argv);

/* Whether the stores are files, which the test can then read and write by hand. If not, skip it. */
bool needs_files(void);

/* A store of the backend under test, that keeps everything inside `folder`. */
const char *store_in(const char *folder);

/*
 * Start a release of the game, once the one before has closed. It has the stores "new" and "old",
 * in folders of those names, and "hooked", as well as `stores`. It provides a "save_key". The
 * filter "stranger" is linked in.
 */
ks_context *release_with(const char *stores, const char *slots);
ks_context *release(const char *slots);
void release_close(void);

/* The slot "save" of a release, in the store "new" with the codec "json" unless `keys` differ. */
ks_slot *release_slot(const char *keys);

/* Another handle on it. */
ks_slot *release_again(void);

/* Commit each number from `first` to `last`. */
void commit_each(ks_slot *slot, int first, int last);

/* Take the slot's warnings, as one text. */
const char *warnings_of(ks_slot *slot);

#define ASSERT_HOLDS(text, words) assert_holds(text, words, __FILE__, __LINE__)
void assert_holds(const char *text, const char *words, const char *file, unsigned line);

#endif
