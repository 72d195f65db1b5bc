/*
 * KeepsakeNative, the extension's one class: a context and its slots, with a method for each call
 * of the C API that the add-on's scripts need. Those scripts are the API that games use.
 */
#ifndef GODOT_NATIVE_H
#define GODOT_NATIVE_H

#include "defaults.h"

struct native {
    ks_context *context;
    ks_buffer slots;     /* Of struct slot. A script knows one by its index. A free one is zero. */
    ks_buffer snapshots; /* Of ks_value *: data that waits to be saved. Known likewise. */
    variant *delivered;  /* While results are being delivered, the Array that takes them. */
    variant *files;      /* While the manifest is being read, the Array that takes the paths. */
    bool is_busy;        /* A method is running, so a call can only be from a migration. */
};

enum { MAX_ARGUMENTS = 5 };

/* One call of a method. Its arguments are borrowed, and are in the arrays by their position. */
struct call {
    struct native *native;
    struct slot *slot;
    const char *texts[MAX_ARGUMENTS];
    int64_t numbers[MAX_ARGUMENTS];
    ks_value *values[MAX_ARGUMENTS];
    const variant *const *variants;

    /* What it answers: a Variant, or else a report to be built into one. */
    variant answer;
    ks_value *report;
    ks_error *error;
};

struct method {
    const char *name;
    /*
     * A letter for each argument: h a slot's index, t text, p text or "" for NULL, i an integer,
     * v a snapshot, s the number of a kept snapshot, which is taken, V a Variant as it is.
     */
    const char *signature;
    ks_status (*run)(struct call *call);
    bool needs_no_context;
};

/* Ends with a NULL name. */
extern const struct method methods[];

/* NULL unless that slot is open. It lasts until another is opened. */
struct slot *slot_at(const struct native *native, int64_t index);

/* The table of kept snapshots. The first retains `value`, and the second gives it up, or NULL. */
bool snapshots_add(ks_buffer *table, const ks_value *value, int64_t *number);
ks_value *snapshots_take(ks_buffer *table, int64_t number);
void snapshots_free(ks_buffer *table);

/* Close the context, and print what went wrong, if anything. */
void native_end(struct native *native);

/* Make `into` the Dictionary {status, reason, message, detail, value}. It consumes `value`. */
void make_result(variant *into, const ks_error *error, variant *value);

#endif
