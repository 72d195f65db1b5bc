/* show: any save file, with no manifest. */
#include "commands.h"
#include "files.h"
#include "output.h"

/* JSON cannot tell an i64 from a u64, so a format that does has its fields' kinds spelt out. */
static ks_status add_tags(ks_value **result, const ks_value *fields)
{
    ks_value *tags = ks_value_new_object();
    ks_status status = tags ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && ks_object_key(fields, i); i++) {
        const char *tag = ks_kind_name(ks_value_kind(ks_value_at(fields, i)));
        status = ks_object_put_span(&tags, ks_value_span(ks_object_key(fields, i)),
                                    ks_value_new_text(tag));
    }
    if (status == KS_OK)
        return ks_object_put(result, "tags", tags);
    ks_value_release(tags);
    return status;
}

static ks_status describe(struct tool *tool, const ks_value *document)
{
    const ks_value *value = ks_object_get(document, "value");
    ks_member members[] = {
        {"codec", ks_value_retain(ks_object_get(document, "codec"))},
        {"filters", ks_value_retain(ks_object_get(document, "filters"))},
        {"meta", ks_value_retain(ks_object_get(document, "meta"))},
        {"value", ks_value_retain(value)},
    };
    ks_status status = set_result(tool, ks_value_new_members(members, 4));
    if (status == KS_OK && ks_value_kind(value) == KS_KIND_OBJECT &&
        ks_value_get_u64(document, "/equality", 0) == KS_EQUAL_KINDS)
        status = add_tags(&tool->result, value);
    return status;
}

ks_status run_show(struct tool *tool)
{
    ks_value *document;
    ks_status status = recognise_file(tool, tool->args[0], &document);
    if (status == KS_OK)
        status = describe(tool, document);
    ks_value_release(document);
    return status;
}

/* One line for each member of `object`, with its tag if there are `tags`. */
static void say_members(struct tool *tool, const ks_value *object, const ks_value *tags)
{
    for (size_t i = 0; i < ks_value_count(object); i++) {
        say(tool, "  ");
        say_text(tool, ks_object_key(object, i));
        if (tags)
            say(tool, " (%s)", ks_value_get_text(ks_value_at(tags, i), "", ""));
        say(tool, ": ");
        say_json(tool, ks_value_at(object, i), 0);
        end_line(tool);
    }
}

void print_show(struct tool *tool, const ks_value *result)
{
    const ks_value *filters = ks_object_get(result, "filters");
    const ks_value *meta = ks_object_get(result, "meta");
    const ks_value *tags = ks_object_get(result, "tags");

    say_line(tool, "codec: %s", ks_value_get_text(result, "/codec", ""));
    say(tool, "filters:%s", ks_value_count(filters) ? "" : " none");
    for (size_t i = 0; i < ks_value_count(filters); i++)
        say(tool, "%s %s", i ? "," : "", ks_value_get_text(ks_value_at(filters, i), "", ""));
    end_line(tool);
    say_line(tool, "meta:%s", ks_value_count(meta) ? "" : " none");
    say_members(tool, meta, NULL);
    if (tags) {
        say_line(tool, "fields:");
        say_members(tool, ks_object_get(result, "value"), tags);
    } else {
        say(tool, "value: ");
        print_value(tool, ks_object_get(result, "value"));
    }
}
