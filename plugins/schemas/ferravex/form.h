/*
 * A form reads the members of one object against their rules, and keeps each in its proper kind.
 * The first failure sticks, and later reads give zero, so rules can be listed one after another.
 */
#ifndef FERRAVEX_FORM_H
#define FERRAVEX_FORM_H

#include "common/fxsv.h"
#include "common/trail.h"

#include <keepsake/plugin.h>

enum ferravex_source {
    FERRAVEX_FROM_FXSV,  /* Tags never convert, and a real is tested before it is narrowed. */
    FERRAVEX_FROM_VALUE, /* A number may be of any kind that fits, and a real is narrowed first. */
};

struct ferravex_form {
    const ks_value *given;
    enum ferravex_source source;
    const ks_trail *trail; /* Of `given`, for messages. */
    ks_value *kept;
    ks_status status;
    ks_error **err;
};

struct ferravex_form ferravex_form_begin(const ks_value *given, enum ferravex_source source,
                                         const ks_trail *trail, ks_error **err);

/* Free the form, and return its status. On success what it kept replaces `*value`, if asked. */
ks_status ferravex_form_end(struct ferravex_form *form, ks_value **value);

/* Fail with a printf message about the member `key`, unless the form has failed already. */
#define FERRAVEX_REFUSE(form, key, ...)                                                            \
    ((void)((form)->status ||                                                                      \
            ((form)->status = ks_error_at((form)->err, KS_INVALID, FXSV_INVALID_DATA,              \
                                          MEMBER((form)->trail, key), __VA_ARGS__))))

/* Unless `holds`, fail with "/key: rule". Returns false if the form has failed, now or before. */
bool ferravex_require(struct ferravex_form *form, bool holds, const char *key, const char *rule);

/* Fail with `status`, unless that is KS_OK or the form has failed already. */
void ferravex_note(struct ferravex_form *form, ks_status status);

/* Fail if anything was given that was not kept. */
void ferravex_refuse_others(struct ferravex_form *form);

/* Keep `item`, which is consumed. */
void ferravex_keep(struct ferravex_form *form, const char *key, ks_value *item);

bool ferravex_bool(struct ferravex_form *form, const char *key);
uint64_t ferravex_u64(struct ferravex_form *form, const char *key, uint64_t least, uint64_t most);

/* An f64 that is an f32 in the game. */
float ferravex_f32(struct ferravex_form *form, const char *key, long least, long most);

/* Text, bytes or an array. NULL after a failure. */
const ks_value *ferravex_member(struct ferravex_form *form, const char *key, ks_kind kind);

/* A u64 as a view spells it, in decimal text, or as a number. */
uint64_t ferravex_decimal(struct ferravex_form *form, const char *key, uint64_t least,
                          uint64_t most);
ks_value *ferravex_new_decimal(uint64_t number);

/* The f32s that are packed in a bytes field. */
float ferravex_load_f32(const char *from);
void ferravex_store_f32(char *to, float number);

#endif
