/* JavaScript's key order, which decides who wins a collision and how messages are ordered. */
#ifndef ADVENTURE_ORDER_H
#define ADVENTURE_ORDER_H

#include <keepsake/value.h>

/* Move an object's integer-like keys to its front, ascending. Other kinds are left alone. */
ks_status adventure_order_keys(ks_value **object);

#endif
