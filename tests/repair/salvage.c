/* ks_slot_salvage(): what it rescues loads, and holds nothing that the player's save did not. */
#include "portable/endian.h"
#include "support/fixture.h"

#include <keepsake/packed.h>

#include <stdio.h>
#include <string.h>

#define SAVE                                                                                       \
    "{'name': 'Ada \\'A\\' \\\\', 'gold': 12345, 'alive': true, 'at': [1.5, -20, 300],"            \
    " 'bag': [{'id': 'lamp', 'n': 2}, {'id': 'rope', 'n': 0}, [], {}], 'icon': {'$bytes': "        \
    "'AAEC'},"                                                                                     \
    " 'quests': {'well': {'step': 70000, 'note': null}}, 'tiles': [7,8,9,1,2,3,4,5,6,7,8,9,10]}"
#define META                                                                                       \
    "{'time': 1700000000000, 'summary': {'title': 'W}ll', 'thumbnail': {'$bytes': 'AAECAwQF'}}}"
#define THIRD_VERSION                                                                              \
    "'schema': {'plugin': 'rules', 'version': 3, 'unversioned': 1, 'migrations': ["                \
    "  {'to': 2, 'do': [{'convert': '/gold', 'multiply': 10}]}, {'to': 3, 'do': []}]}"

enum { FRAME_FIXED = 32 };

static ks_slot *slot_with(const char *keys)
{
    ks_context *context = fixture_context_for(keys);
    ASSERT_OK(ks_context_define(context, "save_key", "open sesame", &failure));
    return fixture_slot(context, "save");
}

static ks_span keep_bytes(ks_buffer *bytes)
{
    const ks_value *kept = fixture_keep(ks_value_new_bytes(ks_buffer_span(bytes)));
    ks_buffer_free(bytes);
    return ks_value_span(kept);
}

static ks_span stored(ks_slot *slot, const ks_value *value)
{
    ks_buffer bytes = {0};
    ASSERT_OK(ks_slot_encode(slot, value, fixture_json(META), KS_AS_STORED, &bytes, &failure));
    return keep_bytes(&bytes);
}

/* A copy to damage, with `more` zeros after it. */
static char *copy_of(ks_span bytes, size_t more)
{
    return memcpy(scratch_alloc(bytes.size + more), bytes.data, bytes.size);
}

static size_t header_end_of(ks_span frame)
{
    return FRAME_FIXED + (size_t)load_le(frame.data + 12, 4);
}

static bool is_among(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static ks_span text(const char *json)
{
    return ks_span_of(fixture_quote(json));
}

/* On success `*report` is the caller's to release, and the bytes have loaded as its value. */
static ks_status salvage(ks_slot *slot, ks_span bytes, ks_value **report)
{
    ks_buffer out = {0};
    ks_value *loaded = NULL;
    ks_status status = ks_slot_salvage(slot, bytes, NULL, NULL, &out, report, &failure);
    if (status == KS_OK)
        ASSERT_OK(ks_slot_decode(slot, ks_buffer_span(&out), KS_AS_STORED, &loaded, &failure));
    CU_ASSERT(ks_value_equal(ks_object_get(loaded, "value"), ks_object_get(*report, "value"),
                             KS_EQUAL_DEFAULT));
    CU_ASSERT_EQUAL(out.size > 0, status == KS_OK);
    ks_value_release(loaded);
    ks_buffer_free(&out);
    return status;
}

static const ks_value *rescued(ks_slot *slot, ks_span bytes)
{
    ks_value *report;
    ASSERT_OK(salvage(slot, bytes, &report));
    return fixture_keep(report);
}

static ks_status refusal(ks_slot *slot, ks_span bytes)
{
    ks_value *report;
    ks_status status = salvage(slot, bytes, &report);
    ks_value_release(report);
    return status;
}

static bool says(const ks_value *report, const char *words)
{
    return strstr(fixture_show(ks_object_get(report, "lost")), words);
}

/* Whether `part` is the start of `whole`, with only its last `open` containers unfinished. */
static bool is_start_of(const ks_value *part, const ks_value *whole, size_t open)
{
    if (!open)
        return ks_value_equal(part, whole, KS_EQUAL_DEFAULT);
    size_t count = ks_value_count(part);
    bool is_start = count > 0 && ks_value_kind(part) == ks_value_kind(whole);
    for (size_t i = 0; is_start && i < count; i++)
        is_start =
            ks_value_equal(ks_object_key(part, i), ks_object_key(whole, i), 0) &&
            is_start_of(ks_value_at(part, i), ks_value_at(whole, i), i + 1 == count ? open - 1 : 0);
    return is_start;
}

/* Whether anything is rescued. That must be a start of `whole`, with its damage reported. */
static bool rescues_truly(ks_slot *slot, ks_span bytes, const ks_value *whole)
{
    ks_value *report;
    if (salvage(slot, bytes, &report) != KS_OK)
        return false;
    const ks_value *value = ks_object_get(report, "value");
    size_t open = ks_value_count(ks_object_get(report, "incomplete"));
    if (!is_start_of(value, whole, open))
        ASSERT_VALUE(value, whole);
    CU_ASSERT(!open || ks_value_get(report, "/lost/0"));
    ks_value_release(report);
    return true;
}

static bool loads(ks_slot *slot, ks_span bytes)
{
    ks_value *document;
    ks_status status = ks_slot_decode(slot, bytes, KS_AS_STORED, &document, NULL);
    ks_value_release(document);
    return status == KS_OK;
}

struct tally {
    size_t size, cuts, zeroings, flips;
};

enum { FLIPS = 8 / SWEEP_STEP + 1 }; /* For each byte: one bit at a time, and then all. */

/*
 * Cut, zero and flip a save at every byte. With no checksum a flip can make another sound save, or
 * the start of one, so then all that can be asked is that the result loads.
 */
static struct tally sweep(const char *codec, const char *filters, bool has_checksum)
{
    ks_slot *slot = slot_with(scratch_format("'codec': '%s', 'filters': [%s]", codec, filters));
    const ks_value *whole = fixture_json(SAVE);
    ks_span bytes = stored(slot, whole);
    struct tally tally = {bytes.size};
    for (size_t at = 0; at < bytes.size; at++) {
        char *copy = copy_of(bytes, 0);
        ks_span harmed = {copy, bytes.size};
        for (int bit = 0; bit <= 8; bit += SWEEP_STEP) {
            copy[at] = (char)(bytes.data[at] ^ (bit < 8 ? 1 << bit : 0xff));
            /* base64 skips white space, and a byte that goes from the middle looks like a cut. */
            bool vanishes = strstr(filters, "base64") && is_among(copy[at], " \t\n\f\r");
            tally.flips += has_checksum && !vanishes ? rescues_truly(slot, harmed, whole)
                                                     : refusal(slot, harmed) == KS_OK;
        }
        memset(copy + at, 0, bytes.size - at);
        if (ks_span_compare(harmed, bytes) != 0 && (has_checksum || !loads(slot, harmed)))
            tally.zeroings += rescues_truly(slot, harmed, whole);
        tally.cuts += rescues_truly(slot, (ks_span){bytes.data, at}, whole);
    }

    char *longer = copy_of(bytes, 5);
    memcpy(longer + bytes.size, "00}\n", 5);
    if (!strstr(filters, "base64") && strcmp(filters, "'seal'") != 0)
        ASSERT_VALUE(ks_object_get(rescued(slot, (ks_span){longer, bytes.size + 4}), "value"),
                     whole);
    printf("\n    %s [%s], %zu bytes: rescued %zu cuts, %zu zeroings, %zu of %zu flips", codec,
           filters, tally.size, tally.cuts, tally.zeroings, tally.flips, FLIPS * tally.size);
    return tally;
}

static void sweep_both(const char *filters, bool has_checksum, size_t fewest_cuts)
{
    CU_ASSERT(sweep("json", filters, has_checksum).cuts >= fewest_cuts);
    CU_ASSERT(sweep("cbor", filters, has_checksum).cuts >= fewest_cuts);
}

static void sweep_of_bare_saves(void)
{
    if (needs("cbor"))
        sweep_both("", false, 100);
}

static void zeros_at_the_end_of_cbor_are_no_values(void)
{
    if (!needs("cbor"))
        return;
    ks_slot *slot = slot_with("'codec': 'cbor'");
    ks_span zeroed = fixture_hex("d9d9f7a3616101616283020000000000");
    ASSERT_JSON(ks_object_get(rescued(slot, zeroed), "value"), "{'a': 1, 'b': [2]}");
}

static void sweep_of_framed_saves(void)
{
    if (!needs("cbor frame"))
        return;
    sweep_both("'frame'", true, 100);
}

static void sweep_of_deflated_saves(void)
{
    if (!needs("cbor deflate frame"))
        return;
    sweep_both("'deflate'", true, 50);
    sweep_both("{'plugin': 'deflate', 'format': 'zlib'}", true, 50);
    sweep_both("{'plugin': 'deflate', 'format': 'raw'}", false, 50);
    sweep_both("'deflate', 'frame'", true, 50);
    sweep_both("'frame', 'deflate'", true, 20); /* The header takes up most of the stream. */
}

static void sweep_of_zstd_saves(void)
{
    if (!needs("cbor zstd frame"))
        return;
    sweep_both("'zstd'", true, 4);
    sweep_both("'zstd', 'frame'", true, 4);
}

static void sweep_of_saves_in_base64(void)
{
    if (needs("cbor base64 frame"))
        sweep_both("'frame', 'base64'", true, 100);
}

static void a_seal_that_fails_gives_nothing(void)
{
    if (!needs("cbor seal frame"))
        return;
    struct tally bare = sweep("json", "'seal'", true);
    CU_ASSERT_EQUAL(bare.cuts + bare.zeroings + bare.flips, 0);

    /* Only the frame's own bytes can be done without. */
    struct tally framed = sweep("cbor", "'seal', 'frame'", true);
    ks_slot *slot = slot_with("'codec': 'cbor', 'filters': ['seal', 'frame']");
    ks_span bytes = stored(slot, fixture_json(SAVE));
    size_t head = header_end_of(bytes) + 8;
    CU_ASSERT_EQUAL(framed.cuts, 0);
    CU_ASSERT_EQUAL(framed.flips, FLIPS * head);
}

static void a_sealed_slot_takes_no_plain_file_and_no_other_key(void)
{
    if (!needs("seal frame"))
        return;
    ks_span plain = stored(slot_with("'codec': 'json', 'filters': ['frame']"), fixture_json(SAVE));
    ks_context *context = fixture_context_for("'codec': 'json', 'filters': ['seal', 'frame']");
    ks_slot *slot = fixture_slot(context, "save");
    ASSERT_OK(ks_context_define(context, "save_key", "one", &failure));
    ASSERT_FAILS(refusal(slot, plain), KS_FOREIGN, "not a sealed save");
    ASSERT_FAILS(refusal(slot, (ks_span){plain.data, plain.size - 9}), KS_DAMAGED, "seal");
    ASSERT_FAILS(refusal(slot, text("{'gold': 1, 'x")), KS_FOREIGN, "not a framed save");

    ks_span sealed = stored(slot, fixture_json(SAVE));
    char *copy = copy_of(sealed, 0);
    copy[FRAME_FIXED + 3] ^= 1;
    ASSERT_OK(ks_context_define(context, "save_key", "two", &failure));
    ASSERT_FAILS(refusal(slot, (ks_span){copy, sealed.size}), KS_FOREIGN, "another key");
}

static void a_cut_is_described(void)
{
    ks_slot *slot = slot_with("'codec': 'json'");
    ks_span cut = text("{'gold': 9, 'bag': [{'id': 'lamp'}, {'id': 'rope', 'n': 12");
    const ks_value *report = rescued(slot, cut);
    ASSERT_JSON(ks_object_get(report, "value"),
                "{'gold': 9, 'bag': [{'id': 'lamp'}, {'id': 'rope'}]}");
    ASSERT_JSON(ks_object_get(report, "incomplete"), "['', '/bag', '/bag/1']");
    CU_ASSERT(says(report, "all that came after /bag/1/id is lost"));
    CU_ASSERT_FALSE(loads(slot, cut));
    CU_ASSERT_PTR_NULL(scratch_read("save.json").data);

    ASSERT_FAILS(refusal(slot, text("{'bag': [{'id")), KS_DAMAGED, "no member is whole");
    ASSERT_FAILS(refusal(slot, text("")), KS_DAMAGED, "nothing can be salvaged");
    ASSERT_FAILS(refusal(slot, text("{'a': 1,\n 'b' 2, 'c': 3}")), KS_DAMAGED, "line 2");
}

static void a_slip_in_an_editor_does_not_pass_for_a_cut_or_a_tail(void)
{
    ks_slot *slot = slot_with("'codec': 'json'");
    ASSERT_FAILS(refusal(slot, text("{'gold': 5,\n'name': 'Ada,\n'hp': 3}")), KS_DAMAGED, "line 2");
    ASSERT_FAILS(refusal(slot, text("{'gold':5,'name':'Ada,'hp':3,'xp':9}")), KS_DAMAGED, "line 1");
    CU_ASSERT(says(rescued(slot, text("{'p': {'hp': 1, 'bag': [1]}")), "bracket is missing"));
    CU_ASSERT(says(rescued(slot, (ks_span){"[1, 2, \0\0\0 4]", 13}), "text after them"));

    ks_span stray = text("{'p': {'hp': 1}}, 'gold': 50, '$version': 3}");
    CU_ASSERT(says(rescued(slot, stray), "bracket too many"));
    slot = slot_with("'codec': 'json', " THIRD_VERSION);
    ASSERT_FAILS(refusal(slot, stray), KS_INVALID, "supply it at /$version");
}

static void a_sound_file_is_given_back_as_it_is(void)
{
    ks_slot *slot = slot_with("'codec': 'json'");
    ks_buffer out = {0};
    ks_value *report;
    ASSERT_OK(ks_slot_salvage(slot, text("{'a':1}"), NULL, NULL, &out, &report, &failure));
    ASSERT_BYTES(keep_bytes(&out), text("{'a':1}"));
    ASSERT_JSON(ks_object_get(fixture_keep(report), "lost"), "[]");

    ASSERT_OK(ks_slot_salvage(slot, text("{'a':1}"), NULL, NULL, &out, NULL, &failure));
    ASSERT_BYTES(keep_bytes(&out), text("{'a':1}"));
}

static void an_invalid_remnant_is_dropped_and_defaults_are_listed(void)
{
    ks_slot *slot = slot_with(
        "'codec': 'json', 'schema': {'plugin': 'rules', 'shape': {'required': ['name'],"
        " 'properties': {'name': {'default': 'x'}, 'bag': {'items': {'required': ['id', 'n']}}}}},"
        " 'default': {'name': 'x'}");
    const ks_value *report = rescued(slot, text("{'bag': [{'id': 1, 'n': 1}, {'id': 2, 'n"));
    ASSERT_JSON(ks_object_get(report, "value"), "{'bag': [{'id': 1, 'n': 1}], 'name': 'x'}");
    CU_ASSERT(says(report, "what was left of /bag/1 is dropped, since with it: slot"));
    ASSERT_FAILS(refusal(slot, text("{'bag': [{'id': 1}, {'id': 2, 'n")), KS_INVALID, "/bag/0");
    ASSERT_JSON(ks_object_get(report, "changes"), "[{'change': 'add', 'at': '/name', 'to': 'x'}]");
}

static ks_status supply_version(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "/$version", 3, err);
}

static void a_version_that_was_cut_off_is_never_guessed(void)
{
    ks_slot *slot = slot_with("'codec': 'json', " THIRD_VERSION);
    ks_span cut = text("{'gold': 50, '$vers");
    ASSERT_FAILS(refusal(slot, cut), KS_INVALID, "supply it at /$version");

    ks_buffer out = {0};
    ks_value *report;
    ASSERT_OK(ks_slot_salvage(slot, cut, supply_version, NULL, &out, &report, &failure));
    ks_buffer_free(&out);
    ASSERT_JSON(ks_object_get(fixture_keep(report), "value"), "{'gold': 50, '$version': 3}");
    ASSERT_JSON(ks_object_get(rescued(slot, text("{'gold': 50}0}")), "value"),
                "{'gold': 500, '$version': 3}");

    slot = slot_with("'codec': 'json', 'schema': {'plugin': 'rules', 'version': 1}");
    ASSERT_JSON(ks_object_get(rescued(slot, cut), "value"), "{'gold': 50, '$version': 1}");
}

static void a_header_that_is_sound_keeps_the_version_and_summary_but_not_the_ancestry(void)
{
    if (!needs("frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'json', 'filters': ['frame'], " THIRD_VERSION);
    ks_span bytes = stored(slot, fixture_json("{'gold': 50, 'name': 'Ada'}"));
    const ks_value *report = rescued(slot, (ks_span){bytes.data, bytes.size - 22});
    ASSERT_JSON(ks_object_get(report, "value"), "{'gold': 50, '$version': 3}");
    ASSERT_JSON(ks_value_get(report, "/meta/summary/title"), "'W}ll'");
    ASSERT_JSON(ks_value_get(report, "/meta/time"), "1700000000000");
    CU_ASSERT_EQUAL(ks_lineage_compare(ks_object_get(report, "meta"),
                                       ks_object_get(rescued(slot, bytes), "meta")),
                    KS_LINEAGE_DIVERGED);
}

static void a_damaged_header_costs_only_what_it_held(void)
{
    if (!needs("cbor frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'cbor', 'filters': ['frame']");
    ks_span bytes = stored(slot, fixture_json(SAVE));
    size_t header_end = header_end_of(bytes);
    for (size_t at = 0; at < header_end + 8; at++) {
        char *copy = copy_of(bytes, 0);
        copy[at] ^= 0x10;
        const ks_value *report = rescued(slot, (ks_span){copy, bytes.size});
        ASSERT_JSON(ks_object_get(report, "value"), SAVE);
        CU_ASSERT_EQUAL(ks_value_get(report, "/meta/summary") != NULL, at < FRAME_FIXED);
        CU_ASSERT(says(report, at < FRAME_FIXED ? "restored exactly" : "thumbnail"));
    }
    ks_span overwritten = {memset(copy_of(bytes, 0), 'x', FRAME_FIXED), bytes.size};
    /* A checksum that begins like more JSON hides where the header ends. */
    bool hides_end = is_among(bytes.data[header_end], ",]}");
    CU_ASSERT(rescues_truly(slot, overwritten, fixture_json(SAVE)) || hides_end);
    for (size_t zeroed = 1; zeroed <= bytes.size; zeroed++) {
        char *copy = memset(copy_of(bytes, 0), 0, zeroed);
        bool is_rescued = rescues_truly(slot, (ks_span){copy, bytes.size}, fixture_json(SAVE));
        CU_ASSERT(is_rescued || zeroed >= header_end || hides_end || bytes.data[zeroed] == '}');
    }
}

static void bytes_that_went_from_the_middle_are_no_cut(void)
{
    if (!needs("cbor frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'json', 'filters': ['frame']");
    ks_span bytes = stored(slot, fixture_json("{'gold': 900}"));
    char *copy = copy_of(bytes, 0);
    memmove(copy + bytes.size - 4, copy + bytes.size - 3, 3);
    ASSERT_FAILS(refusal(slot, (ks_span){copy, bytes.size - 1}), KS_DAMAGED, "may have changed");
}

static const ks_value *with_packed_zeros(void)
{
    static const uint16_t tiles[64];
    ks_value *save = ks_value_retain(fixture_json("{'gold': 900, 'name': 'Ada'}")), *map;
    ASSERT_OK(ks_value_from_packed(&(ks_packed){KS_TYPE_UINT, 64, 2, tiles, 2}, &map, &failure));
    ASSERT_OK(ks_value_set(&save, "/map", map, &failure));
    return fixture_keep(save);
}

static void a_packed_array_is_whole_or_lost_and_its_zeros_hide_no_flip(void)
{
    if (!needs("cbor frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'cbor', 'filters': ['frame']");
    ks_span bytes = stored(slot, with_packed_zeros());
    ASSERT_JSON(ks_object_get(rescued(slot, (ks_span){bytes.data, bytes.size - 9}), "value"),
                "{'gold': 900, 'name': 'Ada'}");
    char *copy = copy_of(bytes, 0), *number = copy;
    while (memcmp(number, "gold", 4) != 0)
        number++;
    number[6] ^= 1;
    ASSERT_FAILS(refusal(slot, (ks_span){copy, bytes.size}), KS_DAMAGED, "may have changed");
}

static void a_cut_zstd_save_of_any_size_gives_its_whole_blocks(void)
{
    if (!needs("cbor zstd frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'cbor', 'filters': ['zstd', 'frame']");
    for (uint32_t count = 500; count <= 500000; count *= 10) {
        ks_value *numbers = ks_value_new_array();
        for (uint32_t i = 0; i < count; i++)
            ASSERT_OK(ks_array_append(&numbers, ks_value_new_i64(i * 2654435761u >> 12)));
        ks_span bytes = stored(slot, fixture_keep(numbers));
        const ks_value *value =
            ks_object_get(rescued(slot, (ks_span){bytes.data, bytes.size / 4 * 3}), "value");
        CU_ASSERT(ks_value_count(value) > count / 3);
        CU_ASSERT(is_start_of(value, numbers, 1));
    }
}

static void a_codec_with_no_extension_takes_only_a_whole_payload(void)
{
    if (!needs("raw frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'raw', 'filters': ['frame']");
    const ks_value *save = fixture_json("{'$bytes': 'AAECAwQFBgcICQ=='}");
    ks_span bytes = stored(slot, save);
    ASSERT_FAILS(refusal(slot, (ks_span){bytes.data, bytes.size - 1}), KS_DAMAGED,
                 "raw can read only a whole one");
    char *copy = copy_of(bytes, 0);
    copy[FRAME_FIXED + 3] ^= 1;
    ASSERT_VALUE(ks_object_get(rescued(slot, (ks_span){copy, bytes.size}), "value"), save);
}

static void a_cartridge_loses_a_stale_tail_and_is_no_use_when_cut(void)
{
    if (!needs("cartridge"))
        return;
    ks_slot *slot = slot_with("'codec': 'cartridge'");
    ks_span bytes = stored(slot, fixture_json("{'gold': 900, 'name': 'Ada'}"));
    char *longer = copy_of(bytes, 1);
    longer[bytes.size] = '}';
    ASSERT_JSON(ks_object_get(rescued(slot, (ks_span){longer, bytes.size + 1}), "value"),
                "{'gold': 900, 'name': 'Ada'}");
    CU_ASSERT_EQUAL(refusal(slot, (ks_span){bytes.data, bytes.size - 4}), KS_DAMAGED);
}

static void a_save_of_a_former_wiring_comes_out_in_the_present_one(void)
{
    if (!needs("cbor frame"))
        return;
    ks_slot *slot = slot_with("'codec': 'cbor', 'filters': ['frame'],"
                              " 'formerly': [{'name': 'old', 'codec': 'json', 'filters': []}]");
    ASSERT_JSON(ks_object_get(rescued(slot, text("{'gold': 9, 'na")), "value"), "{'gold': 9}");
    ASSERT_FAILS(refusal(slot, text("{'gold")), KS_DAMAGED, "no member is whole");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(sweep_of_bare_saves),
        TEST(zeros_at_the_end_of_cbor_are_no_values),
        TEST(sweep_of_framed_saves),
        TEST(sweep_of_deflated_saves),
        TEST(sweep_of_zstd_saves),
        TEST(sweep_of_saves_in_base64),
        TEST(a_seal_that_fails_gives_nothing),
        TEST(a_sealed_slot_takes_no_plain_file_and_no_other_key),
        TEST(a_cut_is_described),
        TEST(a_slip_in_an_editor_does_not_pass_for_a_cut_or_a_tail),
        TEST(a_sound_file_is_given_back_as_it_is),
        TEST(an_invalid_remnant_is_dropped_and_defaults_are_listed),
        TEST(a_version_that_was_cut_off_is_never_guessed),
        TEST(a_header_that_is_sound_keeps_the_version_and_summary_but_not_the_ancestry),
        TEST(a_damaged_header_costs_only_what_it_held),
        TEST(bytes_that_went_from_the_middle_are_no_cut),
        TEST(a_packed_array_is_whole_or_lost_and_its_zeros_hide_no_flip),
        TEST(a_cut_zstd_save_of_any_size_gives_its_whole_blocks),
        TEST(a_codec_with_no_extension_takes_only_a_whole_payload),
        TEST(a_cartridge_loses_a_stale_tail_and_is_no_use_when_cut),
        TEST(a_save_of_a_former_wiring_comes_out_in_the_present_one),
    };
    return SUITE_RUN("repair: salvage", tests);
}
