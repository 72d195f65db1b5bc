#include "ids.h"

#include <inttypes.h>
#include <keepsake/text.h>
#include <stdio.h>
#include <string.h>

ks_span rules_id(const ks_value *value, struct digits *digits)
{
    int64_t signed_id;
    uint64_t unsigned_id;
    if (ks_value_kind(value) == KS_KIND_TEXT)
        return ks_value_span(value);
    if (ks_value_to_i64(value, &signed_id))
        snprintf(digits->text, sizeof digits->text, "%" PRId64, signed_id);
    else if (ks_value_to_u64(value, &unsigned_id))
        snprintf(digits->text, sizeof digits->text, "%" PRIu64, unsigned_id);
    else
        return (ks_span){0};
    return ks_span_of(digits->text);
}

int rules_quoted_size(ks_span id)
{
    enum { LONGEST_QUOTED = 200 };
    return (int)ks_utf8_check(
        (ks_span){id.data, id.size < LONGEST_QUOTED ? id.size : LONGEST_QUOTED});
}

ks_status rules_not_an_id(ks_error **err, const ks_trail *trail, const ks_value *value)
{
    bool container = ks_value_kind(value) & (KS_KIND_ARRAY | KS_KIND_OBJECT);
    return ks_error_at(err, KS_INVALID, NULL, trail,
                       "must be an id (a string or a whole number), not %s%s",
                       rules_kind_phrase(value),
                       container ? "; a pointer that ends in /* names what is in it" : "");
}

static void add_id(struct reader *reader, ks_value **set, ks_span id)
{
    if (reader->status == KS_OK)
        reader->status = *set ? ks_object_put_span(set, id, ks_value_new_null()) : KS_NO_MEMORY;
}

const ks_value *rules_read_ids(struct reader *reader, const struct source *list)
{
    if (!rules_given(reader, list, KS_KIND_ARRAY | KS_KIND_OBJECT, "a list of ids"))
        return NULL;
    if (ks_value_kind(list->value) == KS_KIND_OBJECT)
        return list->value;

    ks_value *set = ks_value_new_object();
    for (size_t i = 0; i < ks_value_count(list->value); i++) {
        struct source entry = rules_nth(list, i);
        const ks_value *member = ks_object_get(entry.value, "id");
        struct digits digits;
        ks_span id = rules_id(member ? member : entry.value, &digits);
        if (!id.data)
            MISTAKE(reader, &entry,
                    "must be a string, a whole number, or an object with an \"id\"");
        add_id(reader, &set, id);
    }
    return rules_keep(reader, set);
}

/* Text is all that the command line can provide. */
static const ks_value *split_ids(struct reader *reader, const char *text)
{
    ks_value *set = ks_value_new_object();
    while (*(text += strspn(text, ", "))) {
        ks_span id = {text, strcspn(text, ",")};
        text += id.size;
        while (id.data[id.size - 1] == ' ')
            id.size--;
        add_id(reader, &set, id);
    }
    return rules_keep(reader, set);
}

const ks_value *rules_provided_ids(struct reader *reader, ks_call *call, const char *name)
{
    struct source list = {ks_call_provided(call, name),
                          {MEMBER(NULL, "provided"), ks_span_of(name)}};
    if (ks_value_kind(list.value) == KS_KIND_TEXT)
        return split_ids(reader, ks_value_span(list.value).data);
    return rules_read_ids(reader, &list);
}
