/*
 * A test is one run of a check. A call here that finds a fault ends it on the spot, and the test
 * owns all that it hands out, so a check reads straight through. It belongs to one thread.
 */
#ifndef CONTRACT_TEST_H
#define CONTRACT_TEST_H

#include "contract.h"

#include <keepsake/keepsake.h>
#include <setjmp.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    TEST_SAVES = 4, /* A check's saves are numbered from 0 to one less than this. */
    TEST_CONTEXTS = 4,
    TEST_NAME_SIZE = 65,
};

struct outcome {
    enum contract_verdict verdict;
    char detail[512];
    ks_status status; /* The last answer of a call. */
};

struct test {
    const struct contract *contract;
    const char *prefix;       /* Of the name of every slot and save. */
    const ks_value *plugins;  /* All that are installed. */
    const ks_value *declared; /* The one under test, among those. */
    ks_context *context;      /* The first of `contexts`. */
    ks_error *err;
    ks_buffer buffer; /* For any use. */

    const ks_value *manifest;
    ks_context *contexts[TEST_CONTEXTS];
    ks_value *kept;
    struct outcome *outcome;
    jmp_buf end;
};

typedef void check_fn(struct test *test);

/* Run a check in this process. */
void test_run(const struct contract *contract, const char *prefix, check_fn *check,
              struct outcome *outcome);

_Noreturn void test_end(struct test *test, enum contract_verdict verdict, const char *format, ...)
    KS_PRINTF(3, 4);

#define test_require(test, condition, ...)                                                         \
    ((condition) ? (void)0 : test_end(test, CONTRACT_FAILED, __VA_ARGS__))

/* Require a call, made with &test->err, to have answered `expected`. */
void test_expect(struct test *test, ks_status status, ks_status expected, const char *doing);
void test_ok(struct test *test, ks_status status, const char *doing);

/* Take over a reference. NULL is a failed allocation. */
const ks_value *test_keep(struct test *test, ks_value *value);

const ks_value *test_json(struct test *test, const char *json);
const char *test_format(struct test *test, const char *format, ...) KS_PRINTF(2, 3);

/* The start of a value's JSON, for a message. */
const char *test_show(struct test *test, const ks_value *value);

/* A plugin as ks_context_plugins() describes it, or NULL; and whether it is there and loads. */
const ks_value *test_find_plugin(const struct test *test, const char *kind, const char *name);
bool test_has_plugin(const struct test *test, const char *kind, const char *name);

/* Whether the plugin declares at least this level of `durability` or `exclusion`. */
bool test_declares(const struct test *test, const char *promise, uint32_t level);

/* The context with this number, opened on first use. All share one manifest. */
ks_context *test_context(struct test *test, size_t number);

/* Close every context, and open the first again. */
void test_reopen(struct test *test);

/* `root` with `item` at `pointer`. */
const ks_value *test_with(struct test *test, const ks_value *root, const char *pointer,
                          const ks_value *item);

/*
 * The manifest has the store "store" and one family of slots, with the plugin and otherwise the raw
 * codec. These put `item` at `pointer` in the manifest, or in that family, and reopen.
 */
void test_change_manifest(struct test *test, const char *pointer, const ks_value *item);
void test_change_slots(struct test *test, const char *pointer, const ks_value *item);

/* What ks_context_list() gives for the family. */
const ks_value *test_list(struct test *test);

/* Save 0 is the member 1 of the family. */
const char *test_slot_name(struct test *test, size_t save);

/* Open a slot, which closes with its context. `keys` override its own, and may be NULL. */
ks_status test_open(struct test *test, ks_context *context, size_t save, const ks_value *keys,
                    ks_slot **slot);

/* test_open() in the first context, which must succeed. `keys` is JSON or NULL. */
ks_slot *test_slot(struct test *test, size_t save, const char *keys);

#endif
