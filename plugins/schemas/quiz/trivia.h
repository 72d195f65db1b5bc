/*
 * The game asks about design, so it refuses questions on where things are, or when they were done.
 * Check a text's length first: these take time that grows with the square of its longest word.
 */
#ifndef QUIZ_TRIVIA_H
#define QUIZ_TRIVIA_H

#include <keepsake/buffer.h>

/* The word of `text` that cites a file or a folder; empty if none does. */
ks_span quiz_find_location(ks_span text);

/* The word or phrase that makes `text` trivia, a location included; empty if it is not. */
ks_span quiz_find_trivia(ks_span text);

#endif
