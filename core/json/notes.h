/* What a reader lists under KS_JSON_NOTES: each place where writing the value would lose text. */
#ifndef CORE_JSON_NOTES_H
#define CORE_JSON_NOTES_H

#include <keepsake/pointer.h>

enum note {
    NOTE_NONE,
    NOTE_REPEATED_KEY,
    NOTE_LONG_INTEGER,
    NOTE_OVERFLOW,
    NOTE_NAN,
    NOTE_HALF_PAIR,
    NOTE_INFINITY,
    NOTE_NUMBER_KEY,
    NOTE_COMMENT, /* From here on, a note is about no one value. */
    NOTE_TRAILING_COMMA,
    NOTE_PADDING,
    NOTE_COUNT,
};

/* Set the first three members and zero the rest. */
struct notes {
    ks_span source;
    ks_value **list; /* An array; NULL if no list is wanted. */
    bool in_full;    /* Otherwise the list is only the pointers of repeated keys. */

    size_t counts[NOTE_COUNT];
    size_t pointers_size;
};

/* Note the token that begins at `at` in the source. `trail` leads to its value, or is NULL. */
ks_status notes_add(struct notes *notes, enum note note, const char *at, const ks_trail *trail);

#endif
