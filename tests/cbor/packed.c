/* Packed arrays in CBOR: the bytes of each form, other tools' typed arrays, and damage. */
#include "structs/game.h"
#include "support.h"

#include <string.h>

#define RECORDS "d81b82706b65657073616b652f7265636f726473"
#define ROWS "d81b836d6b65657073616b652f726f7773"
#define NAMES "d81b836e6b65657073616b652f6e616d6573"
#define TEXTS "d81b836e6b65657073616b652f7465787473"

static void each_form_is_read_and_written_as_the_manual_says(void)
{
    static const char *const cases[][2] = {
        {"d8404201ff", "[1, 255]"},
        {"d8484201ff", "[1, -1]"},
        {"d845440100ffff", "[1, 65535]"},
        {"d84e44feffffff", "[-2]"},
        {"d84748ffffffffffffffff", "[18446744073709551615]"},
        {"d855443333333f", "[0.7]"},
        {"d85648000000000000f83f", "[1.5]"},
        {"d85540", "[]"},
        {"d82882820202d8404401020304", "[[1, 2], [3, 4]]"},
        {"d8288283020102d8404401020304", "[[[1, 2]], [[3, 4]]]"},
        {"d8288282010282f66161", "[[null, 'a']]"},
        {RECORDS "a26178d840420102617982f5f6", "[{'x': 1, 'y': true}, {'x': 2, 'y': null}]"},
        {ROWS "d846480000000002000000d840420708", "[[], [7, 8]]"},
        {ROWS "01" TEXTS "01426162", "[['a'], ['b']]"},
        {NAMES "d840420009a1636f726300", "['orc', 9]"},
        {TEXTS "0246c3ab61000000", "['\xc3\xab', 'a', '']"},
        {"90f5f4f4f4f4f4f4f4f4f4f4f4f4f4f4f5", "[true, false, false, false, false, false, false,"
                                               " false, false, false, false, false, false, false,"
                                               " false, true]"},
    };
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ks_value *value = decoded(slot, marked(cases[i][0]));
        CU_ASSERT_PTR_NOT_NULL(ks_value_packed(value));
        ASSERT_JSON(value, cases[i][1]);
        ASSERT_BYTES(encoded(slot, value), marked(cases[i][0]));
    }
}

static void other_tools_typed_arrays_are_read(void)
{
    ks_slot *slot = cbor_slot();
    ASSERT_JSON(decoded(slot, marked("d841440001ff00")), "[1, 65280]");
    ASSERT_JSON(decoded(slot, marked("d851443f333333")), "[0.7]");
    ASSERT_JSON(decoded(slot, marked("d84b48fffffffffffffffe")), "[-2]");
    ASSERT_JSON(decoded(slot, marked("d8444180")), "[128]");
    ASSERT_BYTES(encoded(slot, decoded(slot, marked("d841420102"))), marked("d845420201"));
}

static void what_is_wrong_is_refused_by_its_cause(void)
{
    static const struct {
        const char *hex;
        ks_status status;
        const char *words;
    } cases[] = {
        {"d84543010203", KS_DAMAGED, "ends inside a number"},
        {"d8405b7fffffffffffffff", KS_DAMAGED, "ends inside an item"},
        {"d84001", KS_DAMAGED, "wrong parts"},
        {"d854420000", KS_INVALID, "numbers of a kind that no value has"},
        {"d84c4100", KS_INVALID, "numbers of a kind that no value has"},
        {"d82882821a7fffffff01d84040", KS_DAMAGED, "too few items"},
        {"d82882821a7fffffff00d84040", KS_DAMAGED, "impossible dimension"},
        {"d82882821b00000001000000001b0000000100000000d84040", KS_DAMAGED, "impossible dimension"},
        {"d82882820101d840420102", KS_DAMAGED, "end apart"},
        {"d8288282010101", KS_DAMAGED, "need an array"},
        {RECORDS "a0", KS_DAMAGED, "need an object of columns"},
        {RECORDS "a26178d8404101617980", KS_DAMAGED, "one element for each record"},
        {RECORDS RECORDS, KS_DAMAGED, "wrong parts"},
        {ROWS "d84644ffffff7fd84040", KS_DAMAGED, "end apart"},
        {ROWS "d846480200000001000000d8404107", KS_DAMAGED, "ends before it starts"},
        {ROWS "d8404101d8404107", KS_DAMAGED, "wrong parts"},
        {ROWS "00d84040", KS_DAMAGED, "wrong parts"},
        {ROWS "02d8404107", KS_DAMAGED, "end apart"},
        {NAMES "d8404100a16161190100", KS_DAMAGED, "no integer of that size"},
        {NAMES "d8554400000000a0", KS_DAMAGED, "only for integers"},
        {TEXTS "0040", KS_DAMAGED, "wrong parts"},
        {TEXTS "024161", KS_DAMAGED, "wrong parts"},
        {TEXTS "0142c3ab", KS_DAMAGED, "not UTF-8"},
        {"d81b816a6b65657073616b652f7a", KS_TOO_NEW, "a form that this release lacks"},
        {"d81b8164426f6d62", KS_INVALID, "has a tag"},
        {"d81b80", KS_INVALID, "has a tag"},
    };
    ks_slot *slot = cbor_slot();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(decode(slot, marked(cases[i].hex)), cases[i].status, cases[i].words);
}

static ks_span nested(const char *opening, int times, const char *innermost)
{
    const char *hex = innermost;
    while (times-- > 0)
        hex = scratch_format("%s%s", opening, hex);
    return marked(hex);
}

static void packing_is_as_deep_as_what_it_stands_for(void)
{
    ks_slot *slot = cbor_slot();
    const char *const openings[] = {"81", ROWS "01", RECORDS "a16178", "d8288282010181"};
    const int levels[] = {1, 1, 1, 2};
    for (size_t i = 0; i < 4; i++) {
        int most = (KS_SAVE_MAX_DEPTH - 1) / levels[i];
        const ks_value *deepest = decoded(slot, nested(openings[i], most, "d8404107"));
        ASSERT_VALUE(decoded(slot, encoded(slot, deepest)), deepest);
        ASSERT_FAILS(decode(slot, nested(openings[i], most + 1, "d8404107")), KS_TOO_LARGE, "deep");

        ks_value *deeper = NULL;
        ks_buffer bytes = {0};
        ASSERT_OK(ks_value_set(&deeper, "/in", ks_value_retain(deepest), &failure));
        ASSERT_FAILS(ks_slot_encode(slot, fixture_keep(deeper), NULL, 0, &bytes, &failure),
                     KS_TOO_LARGE, "deep");
        ks_buffer_free(&bytes);
    }
}

/* One long name, stored once, would be the text of every element. */
static void what_would_unpack_past_the_memory_limit_is_neither_loaded_nor_saved(void)
{
    enum { COUNT = 60000, LENGTH = 60000 };
    ks_buffer bytes = {0};
    ks_span head = marked(NAMES "d84059ea60");
    char *filler = scratch_alloc(COUNT + 1);
    ks_buffer_append(&bytes, head.data, head.size);
    ks_buffer_append(&bytes, filler, COUNT);
    ks_buffer_append(&bytes, "\xa1\x79\xea\x60", 4);
    ks_buffer_append(&bytes, memset(filler, 'x', LENGTH), LENGTH + 1);
    ks_slot *slot = cbor_slot();
    ASSERT_FAILS(decode(slot, ks_buffer_span(&bytes)), KS_TOO_LARGE, "bytes of memory");
    ks_buffer_free(&bytes);

    ks_value *array;
    ks_packed packed = {KS_TYPE_UINT, COUNT, 1,
                        "",           0,     fixture_json(scratch_format("{'%s': 0}", filler))};
    ASSERT_OK(ks_value_from_packed(&packed, &array, &failure));
    ASSERT_FAILS(ks_slot_commit(slot, fixture_keep(array), &failure), KS_TOO_LARGE,
                 "memory to load");
}

static ks_span game_bytes(ks_slot *slot)
{
    struct game *game = game_new(16, 0);
    ks_value *value;
    ASSERT_OK(ks_value_from_struct(&game_layout, game, &value, &failure));
    game_free(game);
    return encoded(slot, fixture_keep(value));
}

static void max_values_counts_alike_in_both_directions(void)
{
    ks_span bytes = game_bytes(cbor_slot());
    const ks_value *value = decoded(cbor_slot(), bytes);
    size_t loaded = 0;
    for (int most = 100; most < 260; most++) {
        ks_context *context = fixture_context_for(
            scratch_format("'codec': {'plugin': 'cbor', 'max_values': %d}", most));
        ks_slot *slot = fixture_slot(context, "save");
        ks_buffer written = {0};
        ks_status status = decode(slot, bytes);
        CU_ASSERT_EQUAL(ks_slot_encode(slot, value, NULL, 0, &written, NULL), status);
        loaded += status == KS_OK;
        ks_buffer_free(&written);
        fixture_close(context);
    }
    CU_ASSERT(loaded > 0 && loaded < 160);
}

static void no_cut_loads_and_no_changed_byte_does_harm(void)
{
    ks_slot *slot = cbor_slot();
    ks_span sound = game_bytes(slot);
    char *bytes = memcpy(scratch_alloc(sound.size), sound.data, sound.size);
    size_t cuts_loaded = 0, changes_refused = 0;
    for (size_t at = 3; at < sound.size; at++) {
        cuts_loaded += decode(slot, (ks_span){bytes, at}) != KS_DAMAGED;
        bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
        ks_value *document;
        struct game *game = game_empty();
        if (ks_slot_decode(slot, (ks_span){bytes, sound.size}, 0, &document, NULL) == KS_OK)
            ks_value_to_struct(ks_object_get(document, "value"), &game_layout, game, NULL);
        changes_refused += !document;
        game_free(game);
        ks_value_release(document);
        bytes[at] = sound.data[at];
    }
    CU_ASSERT(cuts_loaded == 0 && changes_refused > 0);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_form_is_read_and_written_as_the_manual_says),
        TEST(other_tools_typed_arrays_are_read),
        TEST(what_is_wrong_is_refused_by_its_cause),
        TEST(packing_is_as_deep_as_what_it_stands_for),
        TEST(what_would_unpack_past_the_memory_limit_is_neither_loaded_nor_saved),
        TEST(max_values_counts_alike_in_both_directions),
        TEST(no_cut_loads_and_no_changed_byte_does_harm),
    };
    return SUITE_RUN("packed cbor", tests);
}
