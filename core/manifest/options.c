/* Checking an object of settings against a table. */
#include "manifest.h"

#include <string.h>

bool holds_nul(const ks_value *value)
{
    const ks_value *text = text_of(value) ? value : ks_object_get(value, "plugin");
    return text_of(text) && strlen(text_of(text)) != ks_value_span(text).size;
}

const char *reference_name(const ks_value *reference)
{
    return text_of(reference) ? text_of(reference) : text_of(ks_object_get(reference, "plugin"));
}

static const ks_option *find_option(const ks_option *table, ks_span name)
{
    for (; table && table->name; table++)
        if (ks_span_compare(ks_span_of(table->name), name) == 0)
            return table;
    return NULL;
}

static ks_kind accepted_kinds(const ks_option *option)
{
    bool names_a_file = option->flags & (KS_OPTION_PATH | KS_OPTION_JSON_FILE);
    return option->kinds | (names_a_file ? KS_KIND_TEXT : 0);
}

/* The kind among `kinds` that `value` has or converts to exactly; KS_KIND_NONE if there is none. */
static ks_kind fitting_kind(const ks_value *value, ks_kind kinds)
{
    if (ks_value_kind(value) & kinds)
        return ks_value_kind(value);
    if (kinds & KS_KIND_I64 && ks_value_to_i64(value, &(int64_t){0}))
        return KS_KIND_I64;
    if (kinds & KS_KIND_U64 && ks_value_to_u64(value, &(uint64_t){0}))
        return KS_KIND_U64;
    if (kinds & KS_KIND_F64 && ks_value_to_f64(value, &(double){0}))
        return KS_KIND_F64;
    return KS_KIND_NONE;
}

ks_status option_kind_error(const char *name, ks_kind kinds, ks_error **err)
{
    static const struct {
        ks_kind kind, covers;
        const char *words;
    } phrases[] = {
        {KS_KIND_BOOL, 0, "true or false"},
        {KS_KIND_F64, KS_KINDS_NUMBER, "a number"},
        {KS_KIND_I64, KS_KINDS_INTEGER, "a whole number"},
        {KS_KIND_U64, 0, "a whole number, 0 or more"},
        {KS_KIND_TEXT, 0, "text"},
        {KS_KIND_BYTES, 0, "bytes"},
        {KS_KIND_ARRAY, 0, "an array"},
        {KS_KIND_OBJECT, 0, "an object"},
        {KS_KIND_NULL, 0, "null"},
    };
    ks_buffer expected = {0};
    for (size_t i = 0; i < COUNT(phrases); i++) {
        if (kinds & phrases[i].kind) {
            ks_buffer_format(&expected, "%s%s", expected.size ? " or " : "", phrases[i].words);
            kinds &= ~phrases[i].covers;
        }
    }
    const char *words = ks_buffer_text(&expected);
    ks_status status = words
                           ? ks_error_format(err, KS_CONFIG, NULL, "\"%s\" must be %s", name, words)
                           : KS_NO_MEMORY;
    ks_buffer_free(&expected);
    return status;
}

static ks_status add_names(ks_value **names, const ks_option *table)
{
    for (; table && table->name; table++)
        if (strcmp(table->name, "plugin") != 0)
            TRY(ks_object_put(names, table->name, ks_value_new_null()));
    return KS_OK;
}

static ks_status fail_name(const ks_option *table, const ks_option *shared, const char *what,
                           const char *name, ks_error **err)
{
    ks_value *names = ks_value_new_object();
    ks_status status = KS_NO_MEMORY;
    if (names && add_names(&names, table) == KS_OK && add_names(&names, shared) == KS_OK)
        status = fail_unknown(err, KS_CONFIG, what, name, names);
    ks_value_release(names);
    return status;
}

static ks_status check_member(const ks_option *option, const ks_value *value, ks_error **err)
{
    if (!fitting_kind(value, accepted_kinds(option)))
        return option_kind_error(option->name, accepted_kinds(option), err);
    if (option->kinds != KS_KINDS_ALL && holds_nul(value))
        return ks_error_format(err, KS_CONFIG, NULL, "\"%s\" cannot hold NUL", option->name);
    return KS_OK;
}

static ks_status check_required(const ks_option *table, const ks_value *object, const char *what,
                                ks_error **err)
{
    for (; table && table->name; table++)
        if (table->flags & KS_OPTION_REQUIRED && !ks_object_get(object, table->name))
            return ks_error_format(err, KS_CONFIG, NULL, "the %s \"%s\" is required", what,
                                   table->name);
    return KS_OK;
}

ks_status options_check(const ks_option *table, const ks_option *shared, const ks_value *object,
                        const char *what, ks_error **err)
{
    if (object && ks_value_kind(object) != KS_KIND_OBJECT)
        return ks_error_set(err, KS_CONFIG, NULL, "it must be an object");
    for (size_t i = 0; i < ks_value_count(object); i++) {
        ks_span name = ks_value_span(ks_object_key(object, i));
        const ks_option *option = find_option(table, name);
        if (!option)
            option = find_option(shared, name);
        if (!option)
            return fail_name(table, shared, what, name.data, err);
        TRY(check_member(option, ks_value_at(object, i), err));
    }
    return check_required(table, object, what, err);
}

ks_value *option_convert(const ks_value *value, ks_kind kinds)
{
    ks_kind kind = fitting_kind(value, kinds);
    if (kind == ks_value_kind(value))
        return ks_value_retain(value);
    if (kind == KS_KIND_I64)
        return ks_value_new_i64(ks_value_get_i64(value, "", 0));
    if (kind == KS_KIND_U64)
        return ks_value_new_u64(ks_value_get_u64(value, "", 0));
    return ks_value_new_f64(ks_value_get_f64(value, "", 0));
}
