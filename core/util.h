/* Small helpers on values and size-led structs, for the whole core. */
#ifndef CORE_UTIL_H
#define CORE_UTIL_H

#include "error.h"

#include <keepsake/pointer.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Make `*variable` a reference to `value`, releasing what it held. */
void value_assign(ks_value **variable, const ks_value *value);

/* Append to an array that is made on first use. `item` is consumed. */
ks_status list_append(ks_value **list, ks_value *item);

/* The same with text from a printf format. */
ks_status list_format(ks_value **list, const char *format, ...) KS_PRINTF(2, 3);

/* A new reference to `list`, or a new empty array for NULL. */
ks_value *list_or_empty(const ks_value *list);

/* The buffer's text as a new value, or NULL if it has failed. Frees the buffer. */
ks_value *text_take(ks_buffer *buffer);

/* The C string of a text value; NULL for any other kind. */
const char *text_of(const ks_value *value);
const char *key_at(const ks_value *object, size_t index);

/* An object's keys, borrowed, in an array that ends with NULL. Free it; NULL if memory is short. */
const char **keys_of(const ks_value *object);

/* For qsort(), of an array of C strings. */
int by_text(const void *a, const void *b);

/* Read a caller's size-led struct, which may be NULL, older than ours or newer. */
ks_status sized_copy(void *ours, size_t our_size, const void *theirs, ks_error **err);

ks_status flags_check(uint32_t flags, uint32_t known, ks_error **err);

/* Fail with `unknown <what> "<word>"`, and the nearest of the keys of `known`. */
ks_status fail_unknown(ks_error **err, ks_status status, const char *what, const char *word,
                       const ks_value *known);

#endif
