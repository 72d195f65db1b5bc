/* A game whose slot "save" is a JSON file under the rules given, as the inside of an object. */
#ifndef RULES_SUPPORT_H
#define RULES_SUPPORT_H

#include "support/fixture.h"

ks_context *game_with(const char *rules);

void store(const char *json);
const ks_value *stored(void);

/* Store `json`, and open it under `rules`. */
ks_slot *load_with(const char *rules, const char *json);

/* The value of a slot whose save must have loaded. */
const ks_value *loaded(const ks_slot *slot);

void provide(ks_context *context, const char *name, const char *json);

/* All the slot's warnings as one text; "[]" if there are none. */
const char *warnings_of(ks_slot *slot);

#define ASSERT_HOLDS(text, words) assert_holds(text, words, __FILE__, __LINE__)
void assert_holds(const char *text, const char *words, const char *file, unsigned line);

#endif
