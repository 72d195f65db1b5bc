/*
 * Visiting and changing the parts of a value that a pattern such as "/party/0/hp" matches, where a
 * `*` stands for every member or element. A walk copies only the containers above what changes,
 * each once, and allocates nothing if nothing changes.
 */
#ifndef COMMON_WALK_H
#define COMMON_WALK_H

#include "portable/key-order.h"

#include <keepsake/pointer.h>

/* One step of a pattern. */
struct token {
    ks_span key;      /* Unescaped, with a NUL after it. */
    uint32_t index;   /* NOT_AN_INDEX unless the key is also an array index. */
    bool any;         /* The key is `*`. */
    const char *rest; /* The pattern's text from this token on. */
};

/* A JSON Pointer that may hold `*`. After its last token comes one more, whose `rest` is "". */
struct pattern {
    const char *text;
    const struct token *tokens;
    size_t count;
    size_t wild; /* How many tokens it takes to include every `*`. */
};

/*
 * Split `text`, which must have a NUL after it. `tokens` needs room for one more than the text has
 * slashes, and `keys` for as many bytes as the text. The pattern borrows all three. Its `text` is
 * NULL if this is no JSON Pointer, or is deeper than a save can be.
 */
struct pattern pattern_parse(ks_span text, struct token *tokens, char *keys);

/* The member or element of `container` that a token other than `*` names, or NULL. */
const ks_value *token_child(const struct token *token, const ks_value *container);

/* What becomes of a visited value. All zeros leaves it alone. */
struct edit {
    ks_value
        *value; /* Its replacement: a reference that the walk releases, even after a failure. */
    bool remove;
};

/* The variable through which to change a copy of the visited `value`. */
ks_value **edit_copy(struct edit *edit, const ks_value *value);

/* A map of map.h, while it is worked on as an object. All zeros if the value was no map. */
struct opened {
    ks_value *members, *keys;
};

/* If `*value` is a map, point it at its members. Call map_leave() even after a failure. */
ks_status map_enter(struct opened *map, const ks_value **value);

/* Make a map again of what `edit`, which may be NULL, has made of those. Passes `status` on. */
ks_status map_leave(struct opened *map, ks_status status, struct edit *edit);

struct visitor;
typedef ks_status visit_fn(const struct visitor *visitor, const ks_trail *trail,
                           const ks_value *value, struct edit *edit);

struct visitor {
    visit_fn *visit;
    void *job;           /* What this `visit` needs. */
    const void *context; /* What all of a plugin's visitors need. */
    /* Optional. Whether `*` passes over the member or element at `trail`. */
    bool (*skips)(const void *context, const ks_trail *trail);
    bool enters_maps; /* Whether tokens name a map's keys, and not its tag. */
};

/*
 * Visit whatever the `count` tokens lead to from `value`, which is at `trail`, and leave in `edit`
 * what becomes of `value`. A part that it lacks is not visited. The first failure ends the walk.
 */
ks_status walk_tokens(const struct visitor *visitor, const struct token *tokens, size_t count,
                      const ks_trail *trail, const ks_value *value, struct edit *edit);

/* The same for a lone `*`: visit each member or element. The caller enters a map first. */
ks_status walk_children(const struct visitor *visitor, const ks_trail *trail, const ks_value *value,
                        struct edit *edit);

/* walk_tokens() on a variable, which is replaced if the walk changes its value. */
ks_status walk_variable(const struct visitor *visitor, const struct token *tokens, size_t count,
                        const ks_trail *trail, ks_value **value);

#endif
