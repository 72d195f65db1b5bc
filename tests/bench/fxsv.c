/* Decoding and encoding a 1 MB FXSV save, against the checksum that the format makes both pay. */
#include "harness.h"

#include "common/fnv.h"

#include <string.h>

enum { FIELDS = 16, FIELD_SIZE = 65536, ROUNDS = 201 };

struct race {
    ks_slot *slot;
    const ks_value *value;
    ks_buffer file;
    volatile uint64_t hash;
};

static void checksum(void *user)
{
    struct race *race = user;
    race->hash = fnv_extend(FNV_START, ks_buffer_span(&race->file));
}

static void decode(void *user)
{
    struct race *race = user;
    ks_value *document;
    ASSERT_OK(ks_slot_decode(race->slot, ks_buffer_span(&race->file), 0, &document, &failure));
    ks_value_release(document);
}

static void encode(void *user)
{
    struct race *race = user;
    ks_buffer file = {0};
    ASSERT_OK(ks_slot_encode(race->slot, race->value, NULL, 0, &file, &failure));
    ks_buffer_free(&file);
}

/* Characters in random order from the first `kinds` of these, so that no branch can guess them. */
static ks_span random_text(size_t kinds, uint64_t *seed)
{
    static const char *const characters[] = {"a", " ", "\xc3\xa9", "\xe6\x97\xa5",
                                             "\xf0\x9f\x92\xbe"};
    char *text = scratch_alloc(FIELD_SIZE);
    size_t size = 0;
    while (size + 4 <= FIELD_SIZE) {
        ks_span character = ks_span_of(characters[sample_below(seed, kinds)]);
        memcpy(text + size, character.data, character.size);
        size += character.size;
    }
    return (ks_span){text, size};
}

static const ks_value *save_of(ks_value *(*make)(ks_span content), size_t kinds)
{
    uint64_t seed = 1;
    ks_value *fields = ks_value_new_object();
    for (int i = 0; i < FIELDS; i++)
        ASSERT_OK(
            ks_object_put(&fields, scratch_format("part.%d", i), make(random_text(kinds, &seed))));
    return fixture_keep(fields);
}

static void race_on(ks_slot *slot, const char *content, const ks_value *value)
{
    struct race race = {slot, value};
    struct contestant bare = {checksum, &race};
    ASSERT_OK(ks_slot_encode(slot, value, NULL, 0, &race.file, &failure));
    bench_at_most(scratch_format("FXSV decode of 1 MB of %s, against FNV-1a", content), 1.25,
                  (struct contestant){decode, &race}, bare, ROUNDS);
    bench_at_most(scratch_format("FXSV encode of 1 MB of %s, against FNV-1a", content), 1.25,
                  (struct contestant){encode, &race}, bare, ROUNDS);
    ks_buffer_free(&race.file);
}

static void benchmark(void)
{
    ks_slot *slot = fixture_slot(fixture_context_for("'codec': 'fxsv'"), "save");
    race_on(slot, "bytes", save_of(ks_value_new_bytes, 5));
    race_on(slot, "ASCII text", save_of(ks_value_new_text_span, 2));
    race_on(slot, "mixed-script text", save_of(ks_value_new_text_span, 5));
}

int main(void)
{
    return bench_main(benchmark);
}
