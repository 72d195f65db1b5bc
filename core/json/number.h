/* JSON's numbers as text, in each of the KS_JSON_NUMBERS_* dialects. */
#ifndef CORE_JSON_NUMBER_H
#define CORE_JSON_NUMBER_H

#include <keepsake/json.h>

/* The room that printing needs, which is more than it fills. */
enum { NUMBER_ROOM = 64 };

/* What became of a number, beyond the rounding that any fraction meets. */
enum number_fit { NUMBER_FITS, NUMBER_LONG_INTEGER, NUMBER_INFINITE };

bool number_is_valid(ks_span word);

/* KS_INVALID if `word` is not a JSON number. */
ks_status number_parse(ks_span word, uint32_t dialect, ks_value **number, enum number_fit *fit);

/* Returns the end of the text, or NULL if the dialect cannot hold this number. */
char *number_print(char *out, const ks_value *number, uint32_t dialect);

#endif
