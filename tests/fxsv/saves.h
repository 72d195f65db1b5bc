/* Slots and files for the FXSV suites. All that these return lives until the test ends. */
#ifndef FXSV_SAVES_H
#define FXSV_SAVES_H

#include "support/fixture.h"

#define SAVE_FILE "save.fxsave"

/* ASSERT_FAILS, with the format's error class too. */
#define ASSERT_CLASS(call, status, reason, words)                                                  \
    do {                                                                                           \
        ASSERT_FAILS(call, status, words);                                                         \
        ASSERT_TEXT(ks_error_reason(failure), reason);                                             \
    } while (0)

/* ASSERT_REFUSED, with the format's error class too. */
#define ASSERT_REJECTED(slot, status, reason, words)                                               \
    do {                                                                                           \
        ASSERT_REFUSED(slot, status, words);                                                       \
        ASSERT_TEXT(ks_error_reason(ks_slot_problem(slot)), reason);                               \
    } while (0)

/* A slot of these keys, in a context of its own. */
ks_slot *slot_with(const char *keys);

/* A slot on SAVE_FILE, with no schema or with one of Ferravex's. */
ks_slot *untyped_slot(void);
ks_slot *typed_slot(const char *type);

/* The stored bytes that `slot` makes of a value. `meta` is JSON. */
ks_span encoded(ks_slot *slot, const ks_value *value, const char *meta);

/* ks_slot_decode() through any filters, reporting to `failure`. `document` may be NULL. */
ks_status decode(ks_slot *slot, ks_span bytes, const ks_value **document);

/* A copy of `bytes` that may be changed. */
char *copy_of(ks_span bytes);

/* Give an edited file the right checksum again. */
ks_span reseal(char *file, size_t size);

/* The cause of the slot's newest history entry; NULL if there is none. */
const char *newest_cause(ks_slot *slot);

#endif
