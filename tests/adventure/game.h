/* What the adventure suites share: a small game, and saves of it. */
#ifndef ADVENTURE_GAME_H
#define ADVENTURE_GAME_H

#include "support/fixture.h"

/* A world that is not the story, as JSON. */
extern const char game_remix[];

/* The catalogue of the game "g" at version 1, with `members` added or replaced. */
const ks_value *game_catalogue(const char *members);

/* Write `catalogue` to "catalogue.json". */
void game_install(const ks_value *catalogue);

/*
 * A context on "catalogue.json" with the slots "auto" and "slot-*", stored as "auto.json" and
 * "slot-N.json", and formerly as "old/auto" and "old/slot.N".
 */
ks_context *game_context(void);

/* The slot "auto" of a new context, for game_catalogue(members). */
ks_slot *game_slot(const char *members);

/* A state at version 1 in the room "hall", with `members` added or replaced. */
const ks_value *game_state(const char *members);

/* Files: that state bare, in a schema 3 envelope, and in a schema 4 envelope of `world`. */
ks_span game_bare(const char *members);
ks_span game_envelope(const char *members);
ks_span game_envelope_in(const char *world, const char *members);

/* The file of a slot record. */
ks_span game_record(const char *meta, ks_span envelope);

ks_span game_text(const ks_value *value);
const ks_value *game_parse(ks_span text);

/* The document that `file` imports as. */
const ks_value *game_decode(ks_slot *slot, ks_span file);

/* Importing `file` fails so. */
void game_refuses(ks_slot *slot, ks_span file, ks_status status, const char *reason,
                  const char *words);

/* What `keepsake check` would say of "catalogue.json". */
const ks_value *game_report(void);

#endif
