/*
 * The exactness pass: rewrites JSON so that jansson, which parses it, can lose nothing.
 *
 * - jansson refuses large integers, drops the sign of -0 and follows the locale. So each number is
 *   converted here and set aside, and `null` takes its place. A real null is set aside too.
 * - It refuses NUL in a key. So U+0000 becomes U+0001 "0", and U+0001 becomes U+0001 "1".
 * - It cannot say which keys were repeated. So on request each key gets "#" and a serial number.
 * - It is slow over white space, which is dropped.
 */
#ifndef CORE_JSON_MASK_H
#define CORE_JSON_MASK_H

#include <keepsake/json.h>

enum { MASK_ESCAPE = 1, MASK_SERIAL = '#' };

/* Why the pass stopped short. */
enum mask_fault { MASK_COMPLETE, MASK_TOO_DEEP, MASK_BAD_WORD, MASK_BAD_NUMBER, MASK_HUGE_NUMBER };

/* Set the first three members and zero the rest. */
struct mask {
    ks_span source;
    const ks_json_style *style;
    bool number_keys;

    ks_buffer text;
    ks_buffer set_aside; /* ks_value *, one for each null in the text */
    size_t taken;        /* how many of those have left through mask_take() */
    bool escaped;        /* whether MASK_ESCAPE was needed */
    size_t depth;
    ks_span token; /* in the source: the last that was looked at */
    enum mask_fault fault;
};

/* Rewrite the source, until it ends or the text is `enough` bytes long. KS_DAMAGED is a fault. */
ks_status mask_run(struct mask *mask, size_t enough);

/* The caller's reference to what the next null stands for. */
ks_value *mask_take(struct mask *mask);

void mask_free(struct mask *mask);

/* The string, word or punctuation mark that follows `previous`; empty at the end. */
ks_span mask_next_token(ks_span source, ks_span previous);

#endif
