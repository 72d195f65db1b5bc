/*
 * Reading the rules, strictly. Only the first mistake is kept, and after it every call here does
 * nothing and gives back something harmless, so a caller checks `status` once, at the end.
 */
#ifndef RULES_READER_H
#define RULES_READER_H

#include "run.h"

/* Owns all that is read. Start from zeros. */
struct arena {
    struct block *newest;
};

void rules_arena_free(struct arena *arena);

struct reader {
    struct arena *arena;
    ks_error **err;
    ks_status status;
};

/* A part of the rules and where it is. `value` is NULL if they leave it out. */
struct source {
    const ks_value *value;
    ks_trail trail;
    bool top;
};

/* The trail of a source; NULL for the top of the rules. */
const ks_trail *rules_trail(const struct source *source);

struct source rules_member(const struct source *object, const char *key);
struct source rules_nth(const struct source *container, size_t index);

/* Fail the reader with a printf message about `source`, unless it has failed already. */
#define MISTAKE(reader, source, ...)                                                               \
    ((void)((reader)->status ||                                                                    \
            ((reader)->status =                                                                    \
                 ks_error_at((reader)->err, KS_CONFIG, NULL, rules_trail(source), __VA_ARGS__))))

/* Zeroed memory, or NULL. */
void *rules_allocate(struct reader *reader, size_t count, size_t size);

/* Hand a new reference, or the NULL of a failed allocation, to the arena. */
const ks_value *rules_keep(struct reader *reader, ks_value *value);

/* Whether the source is there and is of `kinds`. Another kind is a mistake: it must be `what`. */
bool rules_given(struct reader *reader, const struct source *source, ks_kind kinds,
                 const char *what);

/* The member `key`, whose absence is a mistake. */
struct source rules_needed(struct reader *reader, const struct source *object, const char *key);

/* Which of `words`, which end with NULL, `word` is. If none, the mistake offers the nearest. */
size_t rules_choose(struct reader *reader, const struct source *source, const char *noun,
                    ks_span word, const char *const *words);

/* The same for the text of a source; 0 if it is left out. */
size_t rules_read_word(struct reader *reader, const struct source *source,
                       const char *const *words);

/* Whether the source is an object with no keys but these and "description". */
bool rules_read_keys(struct reader *reader, const struct source *source, const char *const *keys);

uint64_t rules_read_whole(struct reader *reader, const struct source *source, uint64_t least,
                          uint64_t most, uint64_t fallback);

/* The pattern borrows the source's text. Its `text` is NULL if the rules leave it out. */
struct pattern rules_read_pattern(struct reader *reader, const struct source *source);

/* A pattern with no `*`, which leads somewhere below the top. */
struct pattern rules_read_pointer(struct reader *reader, const struct source *source);

/* Room for `more` words, then the keys of `object`, then NULL. NULL after a mistake. */
const char **rules_key_list(struct reader *reader, const ks_value *object, size_t more);

#endif
