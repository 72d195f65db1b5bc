/* Ids and lists of them. An id is a string or a whole number, and 7 is the same id as "7". */
#ifndef RULES_IDS_H
#define RULES_IDS_H

#include "reader.h"

struct digits {
    char text[sizeof "-18446744073709551615"];
};

/* An id as text with a NUL after it, which may lie in `digits`. No data if it is not an id. */
ks_span rules_id(const ks_value *value, struct digits *digits);

/* The precision with which "%.*s" quotes an id from a save: not too long, and whole UTF-8. */
int rules_quoted_size(ks_span id);

/* Refuse a save because `value` should be an id. */
ks_status rules_not_an_id(ks_error **err, const ks_trail *trail, const ks_value *value);

/* An object whose keys are the ids of a list. A list that is an object serves as it is. */
const ks_value *rules_read_ids(struct reader *reader, const struct source *list);

/* The same for the list that the game provides as `name`; NULL if it provides none. */
const ks_value *rules_provided_ids(struct reader *reader, ks_call *call, const char *name);

#endif
