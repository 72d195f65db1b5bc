/* The words by which the game recognises a location or trivia. */
#ifndef QUIZ_VOCABULARY_H
#define QUIZ_VOCABULARY_H

#include <keepsake/buffer.h>

/* Entries are in upper case, and sorted by their bytes. */
struct quiz_vocabulary {
    const char *const *entries;
    size_t count;
};

extern const struct quiz_vocabulary quiz_extensions;
extern const struct quiz_vocabulary quiz_technologies;
extern const struct quiz_vocabulary quiz_dot_files;
extern const struct quiz_vocabulary quiz_directories;
extern const struct quiz_vocabulary quiz_location_nouns;
extern const struct quiz_vocabulary quiz_trivia_phrases;

/* Whether `word`, in any case, is an entry. */
bool quiz_vocabulary_has(const struct quiz_vocabulary *vocabulary, ks_span word);

/* The entries whose first word is `word`, in any case. */
struct quiz_vocabulary quiz_vocabulary_starting(const struct quiz_vocabulary *vocabulary,
                                                ks_span word);

#endif
