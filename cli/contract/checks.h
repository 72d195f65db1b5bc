/* The checks of each suite, and what several suites share. */
#ifndef CONTRACT_CHECKS_H
#define CONTRACT_CHECKS_H

#include "test.h"

struct check {
    const char *name;
    check_fn *run;
    bool is_gate; /* Later checks run only if it passes. It must not write to a store. */
};

// clang-format off
#define CHECK(function) {#function, function, false}
#define GATE(function) {#function, function, true}
// clang-format on

/* Each ends with a NULL name. */
extern const struct check backend_checks[], filter_checks[], codec_checks[], schema_checks[];

/* backend.c */

/* Remove what a check left in the store. */
check_fn backend_tidy;

/* A new handle must find `expected` in the save, or no save if that is NULL. */
void require_stored(struct test *test, size_t save, const ks_value *expected);

/* The slot's history must be exactly `expected`, newest first. */
void require_history(struct test *test, ks_slot *slot, const ks_value *const *expected,
                     size_t count);

/* backend-extensions.c */
check_fn one_store_has_one_address, two_stores_have_two_addresses,
    the_history_of_a_removed_save_is_found, a_scrub_harms_no_save_and_no_other_history,
    an_erasure_harms_no_other_save_and_frees_the_name;

bool offers_extension(const struct test *test, const char *name);

/* Skip the check unless the backend offers this extension. */
void require_extension(struct test *test, const char *name);

/* The option that gives the store's file or folder, as a pointer; NULL if it has none. */
const char *store_path_option(const struct test *test);

/* backend-menu.c */
check_fn it_serves_a_save_menu;

/* backend-sharing.c */
check_fn a_stale_commit_is_a_conflict, threads_lose_no_update, a_batch_is_all_or_nothing;

/* Whether the backend is atomic, or this store of it says that it is. */
bool takes_batches(struct test *test);

enum { COUNTING_THREADS = 4, COUNTING_PROCESSES = 4, COUNTING_ROUNDS = 100 };

/* Add 1 to the count in save 0, `rounds` times on each thread of each of `contexts`. */
void count_on_threads(struct test *test, size_t contexts, unsigned rounds);
void require_count(struct test *test, unsigned expected);

/* backend-processes.c, or no-processes.c where there is no fork() */
check_fn processes_lose_no_update, a_killed_writer_leaves_a_whole_save,
    a_killed_lock_holder_blocks_nobody, a_purged_save_leaves_no_bytes_on_the_disk,
    an_erased_save_leaves_not_even_its_name;

/* samples.c */

/* A new value of `size` bytes that look random, and depend on `seed` alone. */
ks_value *new_noise(size_t size, uint64_t seed);
const ks_value *test_noise(struct test *test, size_t size, uint64_t seed);

/* An array of scalars and containers that formats and schemas get wrong. */
const ks_value *hard_values(struct test *test);

/* A new reference to `root` with `item` at `pointer`; NULL if the pointer cannot be set. */
ks_value *new_with_item(const ks_value *root, const char *pointer, const ks_value *item);

/* An array of the codecs to pair a plugin with, each as the slot keys {"codec": ...}. */
const ks_value *codec_keys(struct test *test);
const char *codec_name(const ks_value *keys);

/* encoding.c */

bool is_refusal_to_write(ks_status status);
bool is_refusal_to_load(ks_status status);

/* The bytes that the slot would store for `value`; NULL if it refuses to. */
const ks_value *test_encode(struct test *test, ks_slot *slot, const ks_value *value);

/* The document that the slot loads from bytes that it wrote. */
const ks_value *test_decode(struct test *test, ks_slot *slot, const ks_value *bytes);

/* Whether the slot writes `value`. If it does, the same must come back. */
bool test_holds(struct test *test, ks_slot *slot, const ks_value *value);

/* A value that the slot holds: its default with `item` inside, or else `item`; otherwise NULL. */
const ks_value *test_hold_somewhere(struct test *test, ks_slot *slot, const ks_value *item);

/* A small value that the slot holds, and that differs for each `variant` if it can; or NULL. */
const ks_value *test_sample(struct test *test, ks_slot *slot, unsigned variant);

/* Load `bytes`, which must end in a value or a refusal. */
ks_status test_load_damaged(struct test *test, ks_slot *slot, ks_span bytes, const char *what);

/* The same for a save that is cut, flipped and stretched at every byte. */
void test_damage(struct test *test, ks_slot *slot, ks_span sound);

/* For a codec or filter: `keepsake show` must not take random bytes for its format. */
check_fn it_does_not_claim_noise;

/* Have several threads write and load values at once, each through its own handle. */
void test_instances(struct test *test, const ks_value *keys);

#endif
