/* What every part of the core uses: errors, buffers, and shorthand for values. */
#ifndef CORE_BASE_BASE_H
#define CORE_BASE_BASE_H

#include "portable/try.h"

#include <keepsake/pointer.h>

#include <stdarg.h>

/* error.c. Inside the core, `err` is NULL or `*err` is empty when a function is called. */

/* Leave the one error that needs no memory, and return KS_NO_MEMORY. */
ks_status error_no_memory(ks_error **err);

/*
 * Make sure that *err describes `status`, which a callback may have returned bare or changed, and
 * return it. *err must have been empty before that callback ran. KS_OK empties it.
 */
ks_status error_ensure(ks_error **err, ks_status status);

/* Empty *err, for a failure that has been dealt with, and return KS_OK. */
ks_status error_clear(ks_error **err);

/* Give *err this reason, unless it has one. */
void error_default_reason(ks_error **err, const char *reason);

/* Share `error` through *err, and return its status. KS_OK for NULL, leaving *err alone. */
ks_status error_share(ks_error **err, const ks_error *error);

/* Make `*variable` a reference to `error`, freeing what it held. Either may be NULL. */
void error_assign(ks_error **variable, const ks_error *error);

/* End a public call: error_ensure() `error`, which is consumed, and hand it to the caller. */
ks_status error_return(ks_error **err, ks_status status, ks_error *error);

/* buffer.c */

/* ks_buffer_format(), for functions that are themselves variadic. */
ks_status buffer_vformat(ks_buffer *buffer, const char *format, va_list arguments) KS_PRINTF(2, 0);

/* Bytes that no longer change, shared by reference among threads. */
struct blob;

/* Takes over the buffer, and frees it on failure. NULL if memory is short. */
struct blob *blob_take(ks_buffer *buffer);
ks_span blob_span(const struct blob *blob); /* Empty for NULL, and never without `data`. */

/* Make `*variable` a reference to `blob`, releasing what it held. Either may be NULL. */
void blob_assign(struct blob **variable, struct blob *blob);

/* trail.c */

/* Fill an empty buffer with "<pointer>: <text>", or for a NULL trail with the text alone. */
ks_status buffer_vformat_at(ks_buffer *buffer, const ks_trail *trail, const char *format,
                            va_list arguments) KS_PRINTF(3, 0);

/* util.c */

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Make `*variable` a reference to `value`, releasing what it held. */
void value_assign(ks_value **variable, const ks_value *value);

/* Remove a member of an object, if it has that. */
ks_status object_drop(ks_value **object, const char *key);

/* Append to an array that is made on first use. `item` is consumed. */
ks_status list_append(ks_value **list, ks_value *item);

/* The same with text from a printf format. */
ks_status list_format(ks_value **list, const char *format, ...) KS_PRINTF(2, 3);

/* Add the texts of the array `more`, which may be NULL, but for repeats, and up to a limit. */
void warnings_add(ks_value **warnings, const ks_value *more);

/* A new reference to `list`, or a new empty array for NULL. */
ks_value *list_or_empty(const ks_value *list);

/* The buffer's text as a new value, or NULL if it has failed. Frees the buffer. */
ks_value *text_take(ks_buffer *buffer);

/* The C string of a text value; NULL for any other kind. */
const char *text_of(const ks_value *value);
const char *key_at(const ks_value *object, size_t index);

/* An object's keys, borrowed, in an array that ends with NULL. Free it; NULL if memory is short. */
const char **keys_of(const ks_value *object);

/* The tighter of two limits, where 0 is none. */
uint64_t tighter(uint64_t a, uint64_t b);

/* For qsort(), of an array of C strings. */
int by_text(const void *a, const void *b);

/* Read a caller's size-led struct, which may be NULL, older than ours or newer. */
ks_status sized_copy(void *ours, size_t our_size, const void *theirs, ks_error **err);

ks_status flags_check(uint32_t flags, uint32_t known, ks_error **err);

/* Fail with `unknown <what> "<word>"`, and the nearest of the keys of `known`. */
ks_status fail_unknown(ks_error **err, ks_status status, const char *what, const char *word,
                       const ks_value *known);

#endif
