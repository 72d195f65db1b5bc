/* JSON's numbers as text, in each of the KS_JSON_NUMBERS_* dialects. */
#ifndef CORE_JSON_NUMBER_H
#define CORE_JSON_NUMBER_H

#include <keepsake/json.h>

/* The room that printing needs, which is more than it fills. */
enum { NUMBER_ROOM = 64 };

/* KS_INVALID if `word` is not a JSON number, and KS_TOO_LARGE if no double holds it. */
ks_status number_parse(ks_span word, uint32_t dialect, ks_value **number);

/* Returns the end of the text, or NULL if the dialect cannot hold this number. */
char *number_print(char *out, const ks_value *number, uint32_t dialect);

#endif
