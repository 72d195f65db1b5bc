/* The schema suite. It starts from the default value, and spoils each place of that in turn. */
#include "checks.h"

#include <string.h>

enum { MOST_PLACES = 24 };

static bool carries_the_default(struct trial *trial, const ks_value *keys)
{
    ks_slot *slot;
    if (trial_open(trial, trial->context, WITH_PLUGIN, 0, keys, &slot) != KS_OK)
        return false;
    const ks_value *bytes = trial_encode(trial, slot, ks_slot_value(slot));
    return bytes && trial_load_damaged(trial, slot, ks_value_span(bytes), "its default") == KS_OK;
}

/* Slot keys for the schema: the roomiest codec that suits it, in a frame that keeps its meta. */
static const ks_value *choose_codec(struct trial *trial)
{
    const ks_value *all = codec_keys(trial);
    const ks_value *chosen = NULL;
    size_t most_kinds = 0;
    for (size_t i = 0; i < ks_value_count(all); i++) {
        const ks_value *keys = ks_value_at(all, i);
        const ks_value *codec = trial_find_plugin(trial, "codec", codec_name(keys));
        size_t kinds = ks_value_count(ks_object_get(codec, "kinds"));
        if (trial_has_plugin(trial, "filter", "frame"))
            keys =
                trial_keep(trial, new_placed(keys, "/filters", trial_json(trial, "[\"frame\"]")));
        if (kinds > most_kinds && carries_the_default(trial, keys)) {
            chosen = keys;
            most_kinds = kinds;
        }
    }
    trial_require(trial, chosen, "no installed codec saves and loads its default value: %s",
                  ks_error_message(trial->err));
    return chosen;
}

struct subject {
    ks_slot *slot;
    ks_slot *bare; /* The same codec with no schema, to write what the schema would not. */
    const ks_value *document; /* The default, saved and loaded. */
    const ks_value *value;
};

static struct subject open_subject(struct trial *trial)
{
    struct subject subject;
    const ks_value *keys = choose_codec(trial);
    trial_ok(trial, trial_open(trial, trial->context, WITH_PLUGIN, 0, keys, &subject.slot),
             "opening");
    trial_ok(trial, trial_open(trial, trial->context, WITHOUT_PLUGIN, 0, keys, &subject.bare),
             "opening");
    const ks_value *bytes = trial_encode(trial, subject.slot, ks_slot_value(subject.slot));
    subject.document = trial_decode(trial, subject.slot, bytes);
    subject.value = ks_object_get(subject.document, "value");
    return subject;
}

/* If the schema writes `value`, that must load, and need no migration. */
static bool saves_soundly(struct trial *trial, ks_slot *slot, const ks_value *value)
{
    const ks_value *bytes = trial_encode(trial, slot, value);
    const ks_value *changes =
        bytes ? ks_object_get(trial_decode(trial, slot, bytes), "changes") : NULL;
    trial_require(trial, !ks_value_count(changes), "what it has just written needs migrating: %s",
                  trial_show(trial, changes));
    return bytes;
}

/* The bytes of a save made behind the schema's back; NULL if the codec cannot hold it. */
static const ks_value *forge(struct trial *trial, const struct subject *subject,
                             const ks_value *value, const ks_value *meta)
{
    ks_buffer *bytes = &trial->buffer;
    bytes->size = 0;
    if (ks_slot_encode(subject->bare, value, meta, KS_AS_STORED, bytes, &trial->err) != KS_OK)
        return NULL;
    return trial_keep(trial, ks_value_new_bytes(ks_buffer_span(bytes)));
}

static void find_places(struct trial *trial, const ks_value *value, const char *pointer,
                        const char **places, size_t *count)
{
    if (*count < MOST_PLACES)
        places[(*count)++] = pointer;
    for (size_t i = 0; *count < MOST_PLACES && i < ks_value_count(value); i++) {
        trial->buffer.size = 0;
        if (ks_object_key(value, i))
            ks_pointer_append(&trial->buffer, ks_value_span(ks_object_key(value, i)));
        else
            ks_buffer_format(&trial->buffer, "/%u", (unsigned)i);
        trial_require(trial, ks_buffer_text(&trial->buffer), "out of memory");
        const char *below = trial_format(trial, "%s%s", pointer, trial->buffer.data);
        find_places(trial, ks_value_at(value, i), below, places, count);
    }
}

typedef void spoilt_fn(struct trial *trial, const struct subject *subject, const ks_value *value);

/* Call `each` on the default with each place removed, and replaced by each hard value. */
static void spoil(struct trial *trial, spoilt_fn *each)
{
    struct subject subject = open_subject(trial);
    const ks_value *items = hard_values(trial);
    const char *places[MOST_PLACES] = {"/unknown"};
    size_t count = 1;
    find_places(trial, subject.value, "", places, &count);
    for (size_t place = 0; place < count; place++) {
        ks_value *lacking = ks_value_retain(subject.value);
        ks_value_unset(&lacking, places[place], NULL);
        each(trial, &subject, trial_keep(trial, lacking));
        for (size_t i = 0; i < ks_value_count(items); i++) {
            ks_value *spoilt = new_placed(subject.value, places[place], ks_value_at(items, i));
            if (spoilt)
                each(trial, &subject, trial_keep(trial, spoilt));
        }
    }
}

static void its_default_is_saved_and_loaded(struct trial *trial)
{
    struct subject subject = open_subject(trial);
    trial_require(trial, saves_soundly(trial, subject.slot, subject.value),
                  "it refuses to save its default once loaded: %s", ks_error_message(trial->err));
    trial_ok(trial, ks_slot_commit(subject.slot, subject.value, &trial->err), "a commit");
    trial_ok(trial, ks_slot_reload(subject.slot, &trial->err), "a reload");
    trial_require(trial, ks_value_equal(ks_slot_value(subject.slot), subject.value, 0),
                  "%s came back as %s", trial_show(trial, subject.value),
                  trial_show(trial, ks_slot_value(subject.slot)));
    trial_end(trial, CONTRACT_PASSED, "with the codec %s",
              ks_value_get_text(ks_slot_info(subject.slot), "/codec", ""));
}

static void try_saving(struct trial *trial, const struct subject *subject, const ks_value *value)
{
    saves_soundly(trial, subject->slot, value);
}

static void what_it_saves_it_loads(struct trial *trial)
{
    spoil(trial, try_saving);
}

static void try_loading(struct trial *trial, const struct subject *subject, const ks_value *value)
{
    const ks_value *bytes = forge(trial, subject, value, ks_object_get(subject->document, "meta"));
    if (!bytes || trial_load_damaged(trial, subject->slot, ks_value_span(bytes), "a wrong value"))
        return;
    const ks_value *loaded = ks_object_get(trial_decode(trial, subject->slot, bytes), "value");
    trial_require(trial, saves_soundly(trial, subject->slot, loaded),
                  "it loads %s, and then refuses to save it: %s", trial_show(trial, value),
                  ks_error_message(trial->err));
}

static void what_it_loads_it_saves(struct trial *trial)
{
    spoil(trial, try_loading);
}

static void a_later_version_is_too_new(struct trial *trial)
{
    struct subject subject = open_subject(trial);
    const ks_value *meta = ks_object_get(subject.document, "meta");
    uint64_t version = ks_value_get_u64(meta, "/version", 0);
    const ks_value *next = trial_keep(trial, ks_value_new_u64(version + 1));
    const ks_value *later = trial_keep(trial, new_placed(meta, "/version", next));
    const ks_value *bytes = forge(trial, &subject, subject.value, later);
    if (!version || !bytes || ks_value_equal(bytes, forge(trial, &subject, subject.value, meta), 0))
        trial_end(trial, CONTRACT_SKIPPED, "it keeps no version in a save's meta");
    trial_expect(trial,
                 trial_load_damaged(trial, subject.slot, ks_value_span(bytes), "a later save"),
                 KS_TOO_NEW, "loading a later version");
}

static void require_answer(struct trial *trial, ks_status status, const char *doing)
{
    trial_ok(trial, is_refusal_to_write(status) ? KS_OK : status, doing);
}

static void try_arguments(struct trial *trial, const struct subject *subject, const ks_value *args)
{
    const ks_value *actions = ks_object_get(trial->declared, "actions");
    for (size_t i = 0; i < ks_value_count(actions); i++) {
        const char *action = ks_value_get_text(ks_value_at(actions, i), "/name", "");
        ks_value *value = ks_value_retain(subject->value);
        ks_status status = ks_slot_apply(subject->slot, action, args, &value, &trial->err);
        trial_keep(trial, value);
        if (status != KS_MISUSE) /* Its options may have ruled the action out. */
            require_answer(trial, status, trial_format(trial, "the action %s", action));
        saves_soundly(trial, subject->slot, value);
    }
    ks_value *view;
    ks_status status = ks_slot_view(subject->slot, args, &view, &trial->err);
    ks_value_release(view);
    require_answer(trial, status, "the view");
}

/* Each word of an action's help is tried as an argument's name, since the help names them all. */
static void try_words(struct trial *trial, const struct subject *subject, const char *help,
                      const ks_value *items)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    while (*(help += strcspn(help, letters))) {
        size_t length = strspn(help, letters);
        const char *pointer = trial_format(trial, "/%.*s", (int)length, help);
        for (size_t i = 0; i < ks_value_count(items); i++)
            try_arguments(trial, subject,
                          trial_keep(trial, new_placed(NULL, pointer, ks_value_at(items, i))));
        help += length;
    }
}

static void actions_and_the_view_survive_wrong_arguments(struct trial *trial)
{
    struct subject subject = open_subject(trial);
    const ks_value *actions = ks_object_get(trial->declared, "actions");
    try_arguments(trial, &subject, NULL);
    for (size_t i = 0; i < ks_value_count(actions); i++)
        try_words(trial, &subject, ks_value_get_text(ks_value_at(actions, i), "/help", ""),
                  hard_values(trial));
}

static void instances_are_independent(struct trial *trial)
{
    trial_instances(trial, choose_codec(trial));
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
