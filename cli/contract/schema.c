/* The schema suite. It starts from the default value, and spoils each part of that in turn. */
#include "checks.h"

#include <string.h>

enum { MOST_POINTERS = 24 };

static bool carries_the_default(struct test *test, const ks_value *keys)
{
    ks_slot *slot;
    if (test_open(test, test->context, 0, keys, &slot) != KS_OK)
        return false;
    const ks_value *bytes = test_encode(test, slot, ks_slot_value(slot));
    return bytes && test_load_damaged(test, slot, ks_value_span(bytes), "its default") == KS_OK;
}

/* Slot keys for the schema: the roomiest codec that suits it, in a frame that keeps its meta. */
static const ks_value *choose_codec(struct test *test)
{
    const ks_value *all = codec_keys(test);
    const ks_value *chosen = NULL;
    size_t most_kinds = 0;
    for (size_t i = 0; i < ks_value_count(all); i++) {
        const ks_value *keys = ks_value_at(all, i);
        const ks_value *codec = test_find_plugin(test, "codec", codec_name(keys));
        size_t kinds = ks_value_count(ks_object_get(codec, "kinds"));
        if (test_has_plugin(test, "filter", "frame"))
            keys = test_keep(test, new_with_item(keys, "/filters", test_json(test, "[\"frame\"]")));
        if (kinds > most_kinds && carries_the_default(test, keys)) {
            chosen = keys;
            most_kinds = kinds;
        }
    }
    test_require(test, chosen, "no installed codec saves and loads its default value: %s",
                 ks_error_message(test->err));
    return chosen;
}

struct subject {
    ks_slot *slot;
    ks_slot *bare; /* The same codec with no schema, to write what the schema would not. */
    const ks_value *document; /* The default, saved and loaded. */
    const ks_value *value;
};

static struct subject open_subject(struct test *test)
{
    struct subject subject;
    const ks_value *keys = choose_codec(test);
    test_ok(test, test_open(test, test->context, 0, keys, &subject.slot), "opening");
    keys = test_with(test, keys, "/schema", test_json(test, "null"));
    test_ok(test, test_open(test, test->context, 0, keys, &subject.bare), "opening");
    const ks_value *bytes = test_encode(test, subject.slot, ks_slot_value(subject.slot));
    subject.document = test_decode(test, subject.slot, bytes);
    subject.value = ks_object_get(subject.document, "value");
    return subject;
}

/* If the schema writes `value`, that must load, and need no migration. */
static bool saves_soundly(struct test *test, ks_slot *slot, const ks_value *value)
{
    const ks_value *bytes = test_encode(test, slot, value);
    const ks_value *changes =
        bytes ? ks_object_get(test_decode(test, slot, bytes), "changes") : NULL;
    test_require(test, !ks_value_count(changes), "what it has just written needs migrating: %s",
                 test_show(test, changes));
    return bytes;
}

/* The bytes of a save made behind the schema's back; NULL if the codec cannot hold it. */
static const ks_value *forge(struct test *test, const struct subject *subject,
                             const ks_value *value, const ks_value *meta)
{
    ks_buffer *bytes = &test->buffer;
    bytes->size = 0;
    if (ks_slot_encode(subject->bare, value, meta, KS_AS_STORED, bytes, &test->err) != KS_OK)
        return NULL;
    return test_keep(test, ks_value_new_bytes(ks_buffer_span(bytes)));
}

static void find_pointers(struct test *test, const ks_value *value, const char *pointer,
                          const char **pointers, size_t *count)
{
    if (*count < MOST_POINTERS)
        pointers[(*count)++] = pointer;
    for (size_t i = 0; *count < MOST_POINTERS && i < ks_value_count(value); i++) {
        test->buffer.size = 0;
        if (ks_object_key(value, i))
            ks_pointer_append(&test->buffer, ks_value_span(ks_object_key(value, i)));
        else
            ks_buffer_format(&test->buffer, "/%u", (unsigned)i);
        test_require(test, ks_buffer_text(&test->buffer), "out of memory");
        const char *below = test_format(test, "%s%s", pointer, test->buffer.data);
        find_pointers(test, ks_value_at(value, i), below, pointers, count);
    }
}

typedef void spoilt_fn(struct test *test, const struct subject *subject, const ks_value *value);

/* Call `each` on the default with each part removed, and replaced by each hard value. */
static void spoil(struct test *test, spoilt_fn *each)
{
    struct subject subject = open_subject(test);
    const ks_value *items = hard_values(test);
    const char *pointers[MOST_POINTERS] = {"/unknown"};
    size_t count = 1;
    find_pointers(test, subject.value, "", pointers, &count);
    for (size_t at = 0; at < count; at++) {
        ks_value *lacking = ks_value_retain(subject.value);
        ks_value_unset(&lacking, pointers[at], NULL);
        each(test, &subject, test_keep(test, lacking));
        for (size_t i = 0; i < ks_value_count(items); i++) {
            ks_value *spoilt = new_with_item(subject.value, pointers[at], ks_value_at(items, i));
            if (spoilt)
                each(test, &subject, test_keep(test, spoilt));
        }
    }
}

static void its_default_is_saved_and_loaded(struct test *test)
{
    struct subject subject = open_subject(test);
    test_require(test, saves_soundly(test, subject.slot, subject.value),
                 "it refuses to save its default once loaded: %s", ks_error_message(test->err));
    test_ok(test, ks_slot_commit(subject.slot, subject.value, &test->err), "a commit");
    test_ok(test, ks_slot_reload(subject.slot, &test->err), "a reload");
    test_require(test, ks_value_equal(ks_slot_value(subject.slot), subject.value, 0),
                 "%s came back as %s", test_show(test, subject.value),
                 test_show(test, ks_slot_value(subject.slot)));
    test_end(test, CONTRACT_PASSED, "with the codec %s",
             ks_value_get_text(ks_slot_info(subject.slot), "/codec", ""));
}

static void try_saving(struct test *test, const struct subject *subject, const ks_value *value)
{
    saves_soundly(test, subject->slot, value);
}

static void what_it_saves_it_loads(struct test *test)
{
    spoil(test, try_saving);
}

static void try_loading(struct test *test, const struct subject *subject, const ks_value *value)
{
    const ks_value *bytes = forge(test, subject, value, ks_object_get(subject->document, "meta"));
    if (!bytes || test_load_damaged(test, subject->slot, ks_value_span(bytes), "a wrong value"))
        return;
    const ks_value *loaded = ks_object_get(test_decode(test, subject->slot, bytes), "value");
    test_require(test, saves_soundly(test, subject->slot, loaded),
                 "it loads %s, and then refuses to save it: %s", test_show(test, value),
                 ks_error_message(test->err));
}

static void what_it_loads_it_saves(struct test *test)
{
    spoil(test, try_loading);
}

static void a_later_version_is_too_new(struct test *test)
{
    struct subject subject = open_subject(test);
    const ks_value *meta = ks_object_get(subject.document, "meta");
    uint64_t version = ks_value_get_u64(meta, "/version", 0);
    const ks_value *next = test_keep(test, ks_value_new_u64(version + 1));
    const ks_value *later = test_keep(test, new_with_item(meta, "/version", next));
    const ks_value *bytes = forge(test, &subject, subject.value, later);
    if (!version || !bytes || ks_value_equal(bytes, forge(test, &subject, subject.value, meta), 0))
        test_end(test, CONTRACT_SKIPPED, "it keeps no version in a save's meta");
    test_expect(test, test_load_damaged(test, subject.slot, ks_value_span(bytes), "a later save"),
                KS_TOO_NEW, "loading a later version");
}

static void require_answer(struct test *test, ks_status status, const char *doing)
{
    test_ok(test, is_refusal_to_write(status) ? KS_OK : status, doing);
}

static void try_arguments(struct test *test, const struct subject *subject, const ks_value *args)
{
    const ks_value *actions = ks_object_get(test->declared, "actions");
    for (size_t i = 0; i < ks_value_count(actions); i++) {
        const char *action = ks_value_get_text(ks_value_at(actions, i), "/name", "");
        ks_value *value = ks_value_retain(subject->value);
        ks_status status = ks_slot_apply(subject->slot, action, args, &value, &test->err);
        test_keep(test, value);
        if (status != KS_MISUSE) /* Its options may have ruled the action out. */
            require_answer(test, status, test_format(test, "the action %s", action));
        saves_soundly(test, subject->slot, value);
    }
    ks_value *view;
    ks_status status = ks_slot_view(subject->slot, args, &view, &test->err);
    ks_value_release(view);
    require_answer(test, status, "the view");
}

/* Each word of an action's help is tried as an argument's name, since the help names them all. */
static void try_words(struct test *test, const struct subject *subject, const char *help,
                      const ks_value *items)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    while (*(help += strcspn(help, letters))) {
        size_t length = strspn(help, letters);
        const char *pointer = test_format(test, "/%.*s", (int)length, help);
        for (size_t i = 0; i < ks_value_count(items); i++)
            try_arguments(test, subject,
                          test_keep(test, new_with_item(NULL, pointer, ks_value_at(items, i))));
        help += length;
    }
}

static void actions_and_the_view_survive_wrong_arguments(struct test *test)
{
    struct subject subject = open_subject(test);
    const ks_value *actions = ks_object_get(test->declared, "actions");
    try_arguments(test, &subject, NULL);
    for (size_t i = 0; i < ks_value_count(actions); i++)
        try_words(test, &subject, ks_value_get_text(ks_value_at(actions, i), "/help", ""),
                  hard_values(test));
}

static void instances_are_independent(struct test *test)
{
    test_instances(test, choose_codec(test));
}

const struct check schema_checks[] = {
    GATE(its_default_is_saved_and_loaded),
    CHECK(what_it_saves_it_loads),
    CHECK(what_it_loads_it_saves),
    CHECK(a_later_version_is_too_new),
    CHECK(actions_and_the_view_survive_wrong_arguments),
    CHECK(instances_are_independent),
    {0},
};
