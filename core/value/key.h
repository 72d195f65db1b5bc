/* A member's name, as a caller spells it. Lookups read escapes in place, so they need no memory. */
#ifndef CORE_VALUE_KEY_H
#define CORE_VALUE_KEY_H

#include "value.h"

#include <string.h>

struct key {
    ks_span spelling;
    bool escaped; /* It holds "~0" or "~1" from a pointer, and no other "~". */
};

static inline struct key key_plain(ks_span name)
{
    return (struct key){name, false};
}

bool key_matches_escaped(const struct key *key, ks_span name);

static inline bool key_matches(const struct key *key, ks_span name)
{
    if (key->escaped)
        return key_matches_escaped(key, name);
    return key->spelling.size == name.size &&
           (!name.size || (key->spelling.data[0] == name.data[0] &&
                           memcmp(key->spelling.data, name.data, name.size) == 0));
}

/* The same for every spelling of a name, and different in each run of the program. */
uint32_t key_hash(const struct key *key);

/* The name as a text value; NULL if memory is short. */
ks_value *key_to_text(const struct key *key);

#endif
