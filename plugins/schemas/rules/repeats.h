/* Finding two equal items in an array, without comparing every pair. */
#ifndef RULES_REPEATS_H
#define RULES_REPEATS_H

#include <keepsake/value.h>

struct repeat {
    size_t first, second;
};

/* KS_INVALID, with their indexes, if two items are equal. Numbers compare by value. */
ks_status rules_find_repeat(const ks_value *array, struct repeat *repeat);

#endif
