#include "arguments.h"

#include <keepsake/text.h>

static ks_status check_name(ks_span name, const char *const *names, const char *prefix,
                            ks_error **err)
{
    for (size_t i = 0; names[i]; i++)
        if (ks_span_compare(name, ks_span_of(names[i])) == 0)
            return KS_OK;
    return ks_error_format(err, KS_INVALID, NULL,
                           "there is no argument \"%s%s\"; the nearest is \"%s%s\"", prefix,
                           name.data, prefix, ks_text_nearest(name.data, names));
}

/* What is wrong with `arg`; NULL if nothing is. */
static const char *fault_of(const ks_value *arg, const struct quiz_parameter *parameter)
{
    if (!arg)
        return parameter->required ? "is missing" : NULL;
    if (!(ks_value_kind(arg) & parameter->kinds) ||
        (parameter->accepts && !parameter->accepts(arg)))
        return "is wrong";
    ks_span text = ks_value_span(arg);
    return ks_utf8_check(text) == text.size ? NULL : "is not UTF-8";
}

ks_status quiz_arguments_check(const ks_value *args, const struct quiz_signature *signature,
                               ks_error **err)
{
    const char *names[QUIZ_MOST_PARAMETERS + 1] = {0};
    for (size_t i = 0; i < QUIZ_MOST_PARAMETERS; i++)
        names[i] = signature->parameters[i].name;

    /* Names come first: a misspelt argument explains a missing one. */
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(args); i++)
        status = check_name(ks_value_span(ks_object_key(args, i)), names, signature->prefix, err);
    for (size_t i = 0; status == KS_OK && names[i]; i++) {
        const struct quiz_parameter *parameter = &signature->parameters[i];
        const char *fault = fault_of(ks_object_get(args, names[i]), parameter);
        if (fault)
            status = ks_error_format(err, KS_INVALID, NULL, "argument \"%s%s\" %s: it must be %s",
                                     signature->prefix, names[i], fault, parameter->expected);
    }
    return status;
}
