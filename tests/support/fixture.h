/*
 * What a test needs to act as a game. All that it returns lives until the test ends. It and the
 * assertions belong to the main thread. In JSON given to it, ' stands for ".
 */
#ifndef SUPPORT_FIXTURE_H
#define SUPPORT_FIXTURE_H

#include "scratch.h"
#include "suite.h"

#include <keepsake/keepsake.h>

/* Pass &failure as the `err` of a call under ASSERT_OK or ASSERT_FAILS. */
extern ks_error *failure;

/* Ends the test if the call fails, showing its message. */
#define ASSERT_OK(call) fixture_assert_ok((call), #call, __FILE__, __LINE__)

/* The call answers `status`, with `words` somewhere in its message. */
#define ASSERT_FAILS(call, status, words)                                                          \
    fixture_assert_fails((call), status, words, #call, __FILE__, __LINE__)

/* The slot is refused, for `status`, with `words` somewhere in the message. */
#define ASSERT_REFUSED(slot, status, words)                                                        \
    fixture_assert_refused(slot, status, words, __FILE__, __LINE__)

/* Equal under KS_EQUAL_DEFAULT; both are shown if not. */
#define ASSERT_VALUE(value, expected) fixture_assert_value(value, expected, __FILE__, __LINE__)
#define ASSERT_JSON(value, json) ASSERT_VALUE(value, fixture_json(json))

/* Either may be NULL, which equals only NULL. */
#define ASSERT_TEXT(text, expected) ASSERT_BYTES(ks_span_of(text), ks_span_of(expected))
#define ASSERT_BYTES(bytes, expected) fixture_assert_bytes(bytes, expected, __FILE__, __LINE__)

void fixture_begin(void);
void fixture_end(void);

/* Take over a reference, to release it when the test ends. */
const ks_value *fixture_keep(ks_value *value);

const ks_value *fixture_json(const char *json);

/* A value as compact JSON, with ' for ". */
const char *fixture_show(const ks_value *value);

/* `json` with each ' turned into ". */
const char *fixture_quote(const char *json);

ks_span fixture_hex(const char *hex);

/* A context on this manifest, whose relative paths start in the scratch folder. */
ks_context *fixture_context(const char *manifest);

/* A context with one slot "save", of these keys, in the file store "disk" on the scratch folder. */
ks_context *fixture_context_for(const char *slot_keys);

/* Whether these plugins, as in "zstd seal", are built. If not, the test is skipped. */
bool needs(const char *plugins);

/* Close a context before the test ends. */
void fixture_close(ks_context *context);

/* An open slot, which closes with its context. */
ks_slot *fixture_slot(ks_context *context, const char *name);

/* Run each case of a file in tests/vectors, in a fresh fixture, and return how many there were. */
size_t fixture_vectors(const char *name, void (*run)(const ks_value *vector));

void fixture_assert_ok(ks_status status, const char *call, const char *file, unsigned line);
void fixture_assert_fails(ks_status status, ks_status expected, const char *words, const char *call,
                          const char *file, unsigned line);
void fixture_assert_refused(const ks_slot *slot, ks_status expected, const char *words,
                            const char *file, unsigned line);
void fixture_assert_value(const ks_value *value, const ks_value *expected, const char *file,
                          unsigned line);
void fixture_assert_bytes(ks_span bytes, ks_span expected, const char *file, unsigned line);

#endif
