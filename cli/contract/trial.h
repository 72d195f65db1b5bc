/*
 * One check in progress. A call here that finds fault ends the check on the spot, and the trial
 * owns all that it hands out, so a check reads straight through. It belongs to one thread.
 */
#ifndef CONTRACT_TRIAL_H
#define CONTRACT_TRIAL_H

#include "contract.h"

#include <keepsake/keepsake.h>
#include <setjmp.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    TRIAL_SAVES = 4, /* A check's saves are numbered from 0 to one less than this. */
    TRIAL_CONTEXTS = 4,
    TRIAL_NAME_SIZE = 65,
};

struct outcome {
    enum contract_verdict verdict;
    char detail[512];
    ks_status status; /* The last answer of a call. */
};

struct trial {
    const struct contract *contract;
    const char *prefix;       /* Of the name of every slot and save. */
    const ks_value *plugins;  /* All that are installed. */
    const ks_value *declared; /* The one under test, among those. */
    ks_context *context;      /* The first of `contexts`. */
    ks_error *err;
    ks_buffer buffer; /* For any use. */

    const char *manifest;
    ks_context *contexts[TRIAL_CONTEXTS];
    ks_value *kept;
    struct outcome *outcome;
    jmp_buf end;
};

typedef void check_fn(struct trial *trial);

/* Run a check in this process. */
void trial_run(const struct contract *contract, const char *prefix, check_fn *check,
               struct outcome *outcome);

_Noreturn void trial_end(struct trial *trial, enum contract_verdict verdict, const char *format,
                         ...) KS_PRINTF(3, 4);

#define trial_require(trial, condition, ...)                                                       \
    ((condition) ? (void)0 : trial_end(trial, CONTRACT_FAILED, __VA_ARGS__))

/* Require a call, made with &trial->err, to have answered `expected`. */
void trial_expect(struct trial *trial, ks_status status, ks_status expected, const char *doing);
void trial_ok(struct trial *trial, ks_status status, const char *doing);

/* Take over a reference. NULL is a failed allocation. */
const ks_value *trial_keep(struct trial *trial, ks_value *value);

const ks_value *trial_json(struct trial *trial, const char *json);
const char *trial_format(struct trial *trial, const char *format, ...) KS_PRINTF(2, 3);

/* The start of a value's JSON, for a message. */
const char *trial_show(struct trial *trial, const ks_value *value);

/* A plugin as ks_context_plugins() describes it, or NULL; and whether it is there and loads. */
const ks_value *trial_find_plugin(const struct trial *trial, const char *kind, const char *name);
bool trial_has_plugin(const struct trial *trial, const char *kind, const char *name);

/* Whether the plugin declares at least this level of `durability` or `exclusion`. */
bool trial_declares(const struct trial *trial, const char *promise, uint32_t level);

/* The context with this number, opened on first use. All share one manifest. */
ks_context *trial_context(struct trial *trial, size_t number);

/* Close every context, and open the first again. */
void trial_reopen(struct trial *trial);

enum wiring {
    WITH_PLUGIN,    /* The raw codec, unless the plugin or `keys` say otherwise. */
    WITHOUT_PLUGIN, /* The same save with no filter or schema, and the raw codec. */
    FRAMED,         /* That with the frame filter, if it is installed. */
};

/* What ks_context_list() gives for the slots that are wired so. */
const ks_value *trial_list(struct trial *trial, enum wiring wiring);

/* Open a slot, which closes with its context. `keys` override its own, and may be NULL. */
ks_status trial_open(struct trial *trial, ks_context *context, enum wiring wiring, size_t save,
                     const ks_value *keys, ks_slot **slot);

/* trial_open() with the plugin, in the first context, which must succeed. `keys` is JSON or NULL.
 */
ks_slot *trial_slot(struct trial *trial, size_t save, const char *keys);

#endif
