#include "form.h"

#include "portable/endian.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_KEY = 80 };

struct ferravex_form ferravex_form_begin(const ks_value *given, enum ferravex_source source,
                                         const ks_trail *trail, ks_error **err)
{
    struct ferravex_form form = {given, source, trail, ks_value_new_object(), KS_OK, err};
    if (!form.kept)
        form.status = KS_NO_MEMORY;
    else if (ks_value_kind(given) != KS_KIND_OBJECT)
        form.status =
            ks_error_at(err, KS_INVALID, FXSV_INVALID_DATA, trail, "%smust be an object, not %s",
                        trail ? "" : "the value: ", ks_kind_name(ks_value_kind(given)));
    return form;
}

ks_status ferravex_form_end(struct ferravex_form *form, ks_value **value)
{
    if (form->status == KS_OK && value) {
        ks_value_release(*value);
        *value = form->kept;
    } else {
        ks_value_release(form->kept);
    }
    return form->status;
}

void ferravex_note(struct ferravex_form *form, ks_status status)
{
    if (form->status == KS_OK)
        form->status = status;
}

bool ferravex_require(struct ferravex_form *form, bool holds, const char *key, const char *rule)
{
    if (!holds)
        FERRAVEX_REFUSE(form, key, "%s", rule);
    return holds && form->status == KS_OK;
}

void ferravex_refuse_others(struct ferravex_form *form)
{
    for (size_t i = 0; form->status == KS_OK && i < ks_value_count(form->given); i++) {
        ks_span key = ks_value_span(ks_object_key(form->given, i));
        if (ks_object_get_span(form->kept, key))
            continue;
        char shown[SHOWN_KEY + 1];
        snprintf(shown, sizeof shown, "%s", key.data);
        FERRAVEX_REFUSE(form, shown, "does not belong here");
    }
}

void ferravex_keep(struct ferravex_form *form, const char *key, ks_value *item)
{
    if (form->status == KS_OK)
        form->status = ks_object_put(&form->kept, key, item);
    else
        ks_value_release(item);
}

/* The member `key`, if it is of `kind` or converts to it. Otherwise the form fails, with NULL. */
static const ks_value *find(struct ferravex_form *form, const char *key, ks_kind kind)
{
    const ks_value *member = ks_object_get(form->given, key);
    bool converts = (kind & KS_KINDS_NUMBER) && form->source == FERRAVEX_FROM_VALUE;
    if (!ferravex_require(form, member != NULL, key, "is missing"))
        return NULL;
    if (ks_value_kind(member) & (converts ? KS_KINDS_NUMBER : kind))
        return member;

    FERRAVEX_REFUSE(form, key, "must be %s, not %s", ks_kind_name(kind),
                    ks_kind_name(ks_value_kind(member)));
    return NULL;
}

const ks_value *ferravex_member(struct ferravex_form *form, const char *key, ks_kind kind)
{
    const ks_value *member = find(form, key, kind);
    ferravex_keep(form, key, ks_value_retain(member));
    return form->status == KS_OK ? member : NULL;
}

bool ferravex_bool(struct ferravex_form *form, const char *key)
{
    return ks_value_get_bool(ferravex_member(form, key, KS_KIND_BOOL), "", false);
}

static uint64_t keep_u64(struct ferravex_form *form, const char *key, bool is_whole,
                         uint64_t number, uint64_t least, uint64_t most)
{
    if (!is_whole || number < least || number > most)
        FERRAVEX_REFUSE(form, key, "must be a whole number from %" PRIu64 " to %" PRIu64, least,
                        most);
    ferravex_keep(form, key, ks_value_new_u64(number));
    return form->status == KS_OK ? number : 0;
}

uint64_t ferravex_u64(struct ferravex_form *form, const char *key, uint64_t least, uint64_t most)
{
    uint64_t number = 0;
    bool is_whole = ks_value_to_u64(find(form, key, KS_KIND_U64), &number);
    return keep_u64(form, key, is_whole, number, least, most);
}

static bool parse_decimal(ks_span text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit > 9 || *number > (UINT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return text.size != 0;
}

uint64_t ferravex_decimal(struct ferravex_form *form, const char *key, uint64_t least,
                          uint64_t most)
{
    const ks_value *member = ks_object_get(form->given, key);
    if (ks_value_kind(member) != KS_KIND_TEXT)
        return ferravex_u64(form, key, least, most);
    uint64_t number;
    bool is_whole = parse_decimal(ks_value_span(member), &number);
    return keep_u64(form, key, is_whole, number, least, most);
}

ks_value *ferravex_new_decimal(uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    return ks_value_new_text(digits);
}

float ferravex_f32(struct ferravex_form *form, const char *key, long least, long most)
{
    double wide = 0;
    bool is_real = ks_value_to_f64(find(form, key, KS_KIND_F64), &wide);
    float narrow = (float)wide;
    double tested = form->source == FERRAVEX_FROM_FXSV ? wide : narrow;
    if (!(is_real && tested >= (double)least && tested <= (double)most))
        FERRAVEX_REFUSE(form, key, "must be a number from %ld to %ld", least, most);
    ferravex_keep(form, key, ks_value_new_f64(narrow));
    return form->status == KS_OK ? narrow : 0;
}

float ferravex_load_f32(const char *from)
{
    uint32_t bits = (uint32_t)load_le(from, sizeof bits);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

void ferravex_store_f32(char *to, float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    store_le(to, sizeof bits, bits);
}
