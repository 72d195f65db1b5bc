/* Places in a save or in the rules, patterns that match them, and errors that name them. */
#ifndef RULES_PLACE_H
#define RULES_PLACE_H

#include <keepsake/compare.h>
#include <keepsake/schema.h>

/* A chain of these on the stack says where a walk is, at no cost until it fails. NULL is the top.
 */
struct place {
    const struct place *parent;
    ks_span key; /* With no data for an array's element. */
    size_t index;
};

#define MEMBER(parent, name) (&(const struct place){parent, ks_span_of(name), 0})
#define ELEMENT(parent, index) (&(const struct place){parent, {NULL, 0}, index})

struct token {
    ks_span key;      /* Unescaped, with a NUL after it. */
    size_t index;     /* SIZE_MAX unless the key is also an array index. */
    bool any;         /* It is `*`. */
    const char *rest; /* The pointer from this token on. */
};

/* A JSON Pointer in which `*` is every member or element. A last, extra token has the rest "". */
struct pattern {
    const char *text; /* NULL if the rules give none. */
    const struct token *tokens;
    size_t count;
    size_t wild; /* How many tokens it takes to include every `*`. */
};

struct place rules_child_place(const struct place *parent, const ks_value *container, size_t index);

/* The member or element that a token other than `*` names, or NULL. */
const ks_value *rules_child(const ks_value *container, const struct token *token);

/* Whether `pattern`, which has no `*`, leads from `base` to `place`. */
bool rules_place_is(const struct place *place, const struct place *base,
                    const struct pattern *pattern);

/* How many leading tokens are written alike. */
size_t rules_shared_tokens(const struct pattern *a, const struct pattern *b);

/* The JSON Pointer of `place` and then `rest`, as a new text; NULL if memory is short. */
ks_value *rules_pointer(const struct place *place, const char *rest);

/* Fail with the message "<place>: <cause>". */
ks_status rules_fail(ks_error **err, ks_status status, const struct place *place,
                     const char *format, ...) KS_PRINTF(4, 5);

/* Give the same kind of message to ks_call_warn() or ks_call_fault(). */
ks_status rules_tell(ks_status (*listener)(ks_call *, const char *), ks_call *call,
                     const struct place *place, const char *format, ...) KS_PRINTF(4, 5);

/* "an object", "a number" and so on, for a message. */
const char *rules_kind_phrase(const ks_value *value);

#endif
