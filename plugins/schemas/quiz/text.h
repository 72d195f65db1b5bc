/* Words, lengths and identities. White space is Unicode's; case and letters are ASCII's alone. */
#ifndef QUIZ_TEXT_H
#define QUIZ_TEXT_H

#include <keepsake/value.h>

static inline char quiz_upper(char byte)
{
    return (char)(byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
}

static inline ks_span quiz_slice(ks_span text, size_t start, size_t end)
{
    return (ks_span){text.data + start, end - start};
}

/* Move the first word of *rest to *word; false if there is none. */
bool quiz_next_word(ks_span *rest, ks_span *word);

bool quiz_has_word(ks_span text);
ks_span quiz_trim(ks_span text);

/* In code points. */
size_t quiz_length(ks_span text);

/* The lines that `text` takes on a screen `width` code points wide. */
size_t quiz_line_count(ks_span text, size_t width);

bool quiz_same_but_for_case(ks_span a, ks_span b);

/* Fill `identity` with the words of `text`, upper-cased and joined by single spaces. */
ks_status quiz_identify(ks_span text, ks_buffer *identity);

bool quiz_has_identity(ks_span text, ks_span identity);

/* The identity of `text`, with ASCII for its typographic punctuation; NULL if memory is short. */
ks_value *quiz_normalize(ks_span text);

#endif
