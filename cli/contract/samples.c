/* What the checks feed to plugins. */
#include "checks.h"

#include <math.h>
#include <string.h>

ks_value *new_noise(size_t size, uint64_t seed)
{
    ks_buffer bytes = {0};
    char *room = ks_buffer_reserve(&bytes, size + 1);
    for (size_t i = 0; room && i < size; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        room[i] = (char)(seed >> 56);
    }
    ks_value *value = room ? ks_value_new_bytes((ks_span){room, size}) : NULL;
    ks_buffer_free(&bytes);
    return value;
}

const ks_value *test_noise(struct test *test, size_t size, uint64_t seed)
{
    return test_keep(test, new_noise(size, seed));
}

static ks_value *new_long_text(void)
{
    char text[5000];
    memset(text, 'x', sizeof text);
    return ks_value_new_text_span((ks_span){text, sizeof text});
}

const ks_value *hard_values(struct test *test)
{
    static const char json[] =
        "[null, true, false, 0, -1, 4294967296, 9007199254740993, 9223372036854775807,"
        " -9223372036854775808, 18446744073709551615, 1.0, -0.0, 0.1, 0.30000000000000004, 5e-324,"
        " 1.7976931348623157e308, \"\", \"12\", \"true\", \" padded \", \"a\\u0000b\", "
        "\"a\\nb\\r\\n\","
        " \"\\\"'\\\\ ;#=[]<&>%s\", \"\\ufeff\\u00e9\\u4e16\\ud83c\\udfae\", {\"$bytes\": \"\"},"
        " {\"$bytes\": \"AP8KgA==\"}, {\"$$bytes\": \"AA==\"}, [], {}, [[], {}], [null, 1, \"a\"],"
        " {\"\": \"a\"}, {\"a\\u0000b\": \"a\", \"a\": \"b\"}, {\"A\": \"a\", \"a\": \"b\"},"
        " {\"a/b~c\": \"a\"}, {\" a=b]\\n\": \"a\"}, {\"10\": \"a\", \"9\": \"b\"}]";
    ks_value *values = ks_value_retain(test_json(test, json));
    ks_value *more[] = {
        ks_value_new_u64(7),
        ks_value_new_f64(NAN),
        ks_value_new_f64(INFINITY),
        ks_value_new_text("a\xff"),
        ks_value_new_text("\xed\xa0\x80"),
        new_long_text(),
    };
    bool whole = true;
    for (size_t i = 0; i < COUNT(more); i++)
        whole &= ks_array_append(&values, more[i]) == KS_OK;
    test_keep(test, values);
    test_require(test, whole, "out of memory");
    return values;
}

ks_value *new_with_item(const ks_value *root, const char *pointer, const ks_value *item)
{
    ks_value *changed = ks_value_retain(root);
    if (ks_value_set(&changed, pointer, ks_value_retain(item), NULL) == KS_OK)
        return changed;
    ks_value_release(changed);
    return NULL;
}

/* The codec as the caller gave it with options, or else its bare name. */
static const ks_value *with_options(const struct test *test, const ks_value *name)
{
    const ks_value *codecs = test->contract->codecs;
    for (size_t i = 0; i < ks_value_count(codecs); i++)
        if (ks_value_equal(ks_object_get(ks_value_at(codecs, i), "plugin"), name, KS_EQUAL_DEFAULT))
            return ks_value_at(codecs, i);
    return name;
}

const ks_value *codec_keys(struct test *test)
{
    const ks_value *all = test_json(test, "[]");
    for (size_t i = 0; i < ks_value_count(test->plugins); i++) {
        const ks_value *name = ks_object_get(ks_value_at(test->plugins, i), "name");
        if (strcmp(ks_value_get_text(ks_value_at(test->plugins, i), "/kind", ""), "codec") == 0 &&
            test_has_plugin(test, "codec", ks_value_span(name).data))
            all = test_keep(test, new_with_item(all, "/-/codec", with_options(test, name)));
    }
    return all;
}

const char *codec_name(const ks_value *keys)
{
    return ks_value_get_text(keys, "/codec/plugin", ks_value_get_text(keys, "/codec", ""));
}
