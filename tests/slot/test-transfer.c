/* Listing slots, and moving saves in, out and across. */
#include "puppet.h"

#include <string.h>

#define FAMILY "'s-*': {'store': 'ram', 'codec': 'counted'}"

static const char *listing(ks_context *context, const char *pattern)
{
    ks_value *slots;
    ASSERT_OK(ks_context_list(context, pattern, 0, &slots, &failure));
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const ks_value *slot = ks_value_at(slots, i);
        text = scratch_format(
            "%s%s%s:%s:%d", text, i ? " " : "", ks_value_get_text(slot, "/slot", ""),
            ks_value_get_text(slot, "/problem/status", ks_value_get_text(slot, "/state", "")),
            (int)ks_value_get_i64(slot, "/size", -1));
    }
    ks_value_release(slots);
    return text;
}

static void a_listing_has_every_plain_slot_and_each_stored_member_in_order(void)
{
    ks_context *context = puppet_context(
        "'auto': {'store': 'ram', 'codec': 'counted', 'create': true},"
        "'s-*': {'store': 'ram', 'codec': 'counted', 'name': 'n${match}.x', 'max_bytes': 3,"
        "        'formerly': {'store': 'old'}}");
    puppet_write("n10.x", "1");
    puppet_write("n2.x", "{");
    puppet_write("n3.x", "12345");
    puppet_write("old:n1.x", "22");
    puppet_write("nUPPER.x", "1");
    puppet_write("notes.txt", "1");
    ASSERT_TEXT(listing(context, NULL),
                "auto:missing:0 s-1:loaded:2 s-2:damaged:1 s-3:too_large:5 s-10:loaded:1");
    ASSERT_TEXT(listing(context, "s-1*"), "s-1:loaded:2 s-10:loaded:1");
    ASSERT_TEXT(listing(context, "s-7"), "s-7:missing:0");
    CU_ASSERT_EQUAL(puppet.commits, 0);

    ks_value *slots;
    puppet.begin_fails = KS_UNAVAILABLE;
    ASSERT_FAILS(ks_context_list(context, NULL, 0, &slots, &failure), KS_UNAVAILABLE, "\"old\"");
}

static void a_file_is_the_codecs_own_with_no_filters(void)
{
    ks_slot *slot = puppet_slot("'filters': ['base64']");
    ks_buffer file = {0};
    ASSERT_FAILS(ks_slot_export(slot, 0, &file, &failure), KS_MISSING, "no save");
    ASSERT_OK(ks_slot_import(slot, ks_span_of("[ 1 ]"), 0, &failure));
    ASSERT_TEXT(puppet_read("save"), "WzFd");
    ASSERT_OK(ks_slot_export(slot, 0, &file, &failure));
    ASSERT_OK(ks_slot_export(slot, KS_AS_STORED, &file, &failure));
    ASSERT_TEXT(ks_buffer_text(&file), "[1]WzFd");
    ks_buffer_free(&file);
}

static void an_import_that_does_not_load_changes_nothing(void)
{
    ks_slot *slot = puppet_slot("");
    commit_json(slot, "1");
    ASSERT_FAILS(ks_slot_import(slot, ks_span_of("{"), 0, &failure), KS_DAMAGED, "line 1");
    ASSERT_FAILS(ks_slot_import(slot, ks_span_of(""), 0, &failure), KS_DAMAGED, "blank");
    CU_ASSERT_EQUAL(puppet.commits, 1);
}

static void a_slot_that_does_not_load_is_never_free(void)
{
    ks_context *context = puppet_context(FAMILY);
    puppet_write("s-1", "1");
    puppet_write("s-2", "v9");
    ks_slot *slot;
    ASSERT_OK(ks_family_import(context, "s-*", 3, ks_span_of("7"), &slot, &failure));
    ASSERT_TEXT(ks_value_get_text(ks_slot_info(slot), "/slot", NULL), "s-3");
    ASSERT_FAILS(ks_family_import(context, "s-*", 3, ks_span_of("8"), &slot, &failure), KS_FULL,
                 "no slot of \"s-*\" is free");
    CU_ASSERT_PTR_NULL(slot);
    ASSERT_TEXT(puppet_read("s-2"), "v9");
}

static void a_copy_is_verbatim_only_between_slots_wired_alike(void)
{
    ks_context *context =
        puppet_context(FAMILY ", 'other': {'store': 'old', 'codec': 'cartridge'}");
    puppet_write("s-1", "{ 'n': 1 }");
    puppet_write("s-2", "2");
    ks_slot *from = fixture_slot(context, "s-1"), *twin = fixture_slot(context, "s-2");
    ASSERT_OK(ks_slot_copy(from, twin, &failure));
    ASSERT_TEXT(puppet_read("s-2"), "{ 'n': 1 }");
    ASSERT_TEXT(history_of(twin), "import=2");

    ASSERT_OK(ks_slot_copy(from, fixture_slot(context, "other"), &failure));
    ASSERT_TEXT(puppet_read("old:other.sav"),
                "{\n  'schema_version': 1,\n  'data': {\n    'n': 1\n  }\n}\n");
    ASSERT_FAILS(ks_slot_copy(fixture_slot(context, "s-9"), twin, &failure), KS_MISSING, "s-9");
}

static void count_progress(void *calls, const char *name, uint64_t done, uint64_t total)
{
    CU_ASSERT_EQUAL(++*(uint64_t *)calls, done);
    CU_ASSERT_EQUAL(total, 3);
}

static void a_store_moves_byte_for_byte_with_its_history(void)
{
    ks_context *context = puppet_context(FAMILY);
    puppet_write("old:s-1", " 1 ");
    puppet_write("old:s-1/000004-reset", "0");
    puppet_write("old:s-2", "{");
    puppet_write("old:s-3", "3");
    puppet_write("old:stray", "4");
    puppet_write("s-3", "33");

    for (int run = 0; run < 2; run++) {
        ks_value *report;
        uint64_t calls = 0;
        ASSERT_OK(ks_store_copy(context, "old", "ram", count_progress, &calls, &report, &failure));
        fixture_keep(report);
        CU_ASSERT_EQUAL(ks_value_get_u64(report, "/copied", 0), 3);
        CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(report, "/warnings/0", ""), "stray"));
        CU_ASSERT_PTR_NOT_NULL(strstr(ks_value_get_text(report, "/warnings/1", ""), "s-2"));
        CU_ASSERT_EQUAL(puppet.commits, 3);
    }
    ASSERT_TEXT(puppet_read("s-1"), " 1 ");
    ASSERT_TEXT(puppet_read("s-1/000004-reset"), "0");
    ASSERT_TEXT(puppet_read("s-2"), "{");
    ASSERT_TEXT(puppet_read("s-3/000001-import"), "33");
    ASSERT_TEXT(puppet_read("old:s-3"), "3");
}

static void a_file_is_recognised_with_no_manifest(void)
{
    ks_context *context = fixture_context("{}");
    ks_value *document;
    ks_span file = ks_span_of(fixture_quote("{'schema_version': 1, 'data': {'n': 1}}"));
    ASSERT_OK(ks_context_recognise(context, file, &document, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(document), "value"), "{'n': 1}");
    ASSERT_JSON(ks_object_get(document, "codec"), "'cartridge'");
    ASSERT_FAILS(ks_context_recognise(context, ks_span_of("\x01\x02"), &document, &failure),
                 KS_FOREIGN, "no installed plugin");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_listing_has_every_plain_slot_and_each_stored_member_in_order),
        TEST(a_file_is_the_codecs_own_with_no_filters),
        TEST(an_import_that_does_not_load_changes_nothing),
        TEST(a_slot_that_does_not_load_is_never_free),
        TEST(a_copy_is_verbatim_only_between_slots_wired_alike),
        TEST(a_store_moves_byte_for_byte_with_its_history),
        TEST(a_file_is_recognised_with_no_manifest),
    };
    int exit_code = SUITE_RUN("transfer", tests);
    puppet_close();
    return exit_code;
}
