/* The cases in tests/vectors/fxsv. */
#include "saves.h"

#include <inttypes.h>
#include <string.h>

static const char *text_at(const ks_value *vector, const char *pointer)
{
    return ks_value_get_text(vector, pointer, NULL);
}

/* NULL is no file at all. */
static ks_span bytes_at(const ks_value *vector, const char *pointer)
{
    return text_at(vector, pointer) ? fixture_hex(text_at(vector, pointer)) : (ks_span){0};
}

static const char *decimal(const ks_value *number)
{
    return scratch_format("%" PRIu64, ks_value_get_u64(number, "", 0));
}

static ks_span spelled(const ks_value *field)
{
    double real = ks_value_get_f64(field, "", 0);
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    switch (ks_value_kind(field)) {
    case KS_KIND_BOOL:
        return ks_span_of(ks_value_get_bool(field, "", false) ? "1" : "0");
    case KS_KIND_U64:
    case KS_KIND_I64:
        return ks_span_of(fixture_show(field));
    case KS_KIND_F64:
        return ks_span_of(scratch_format("%016" PRIx64, bits));
    default:
        return ks_value_span(field);
    }
}

static void assert_fields(const ks_value *object, const ks_value *expected)
{
    CU_ASSERT_EQUAL(ks_value_count(object), ks_value_count(expected));
    for (size_t i = 0; i < ks_value_count(expected); i++) {
        const ks_value *field = ks_value_at(object, i), *wanted = ks_value_at(expected, i);
        ASSERT_VALUE(ks_object_key(object, i), ks_object_get(wanted, "key"));
        ASSERT_TEXT(ks_kind_name(ks_value_kind(field)), text_at(wanted, "/tag"));
        ASSERT_BYTES(spelled(field), ks_value_kind(field) == KS_KIND_BYTES
                                         ? bytes_at(wanted, "/value")
                                         : ks_value_span(ks_object_get(wanted, "value")));
    }
}

static void container_case(const ks_value *vector)
{
    ks_slot *slot = untyped_slot();
    ks_span file = bytes_at(vector, "/hex");
    const ks_value *document;
    if (text_at(vector, "/expect/error")) {
        CU_ASSERT_NOT_EQUAL(decode(slot, file, &document), KS_OK);
        ASSERT_TEXT(ks_error_reason(failure), text_at(vector, "/expect/error"));
        CU_ASSERT_PTR_NOT_NULL(strstr(ks_error_message(failure), "offset "));
        return;
    }
    ASSERT_OK(decode(slot, file, &document));
    const ks_value *meta = ks_object_get(document, "meta"),
                   *value = ks_object_get(document, "value");
    ASSERT_TEXT(decimal(ks_object_get(meta, "schema_id")), text_at(vector, "/expect/schema"));
    ASSERT_TEXT(decimal(ks_object_get(meta, "generation")), text_at(vector, "/expect/generation"));
    ASSERT_VALUE(ks_object_get(meta, "version"), ks_value_get(vector, "/expect/version"));
    assert_fields(value, ks_value_get(vector, "/expect/fields"));
    ASSERT_BYTES(encoded(slot, value, fixture_show(meta)), file);
}

static void transport_case(const ks_value *vector)
{
    ks_span text = ks_value_span(ks_object_get(vector, "text"));
    scratch_write("item", text);
    ks_slot *slot =
        slot_with(scratch_format("'name': 'item', 'codec': 'raw', 'max_bytes': %" PRIu64 ","
                                 " 'filters': [{'plugin': 'base64', 'prefix': 'fxsv1:'}]",
                                 ks_value_get_u64(vector, "/limit", 8388608)));

    ASSERT_TEXT(ks_error_reason(ks_slot_problem(slot)), text_at(vector, "/expect/error"));
    if (text_at(vector, "/expect/error"))
        return;
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    ASSERT_BYTES(ks_value_span(ks_slot_value(slot)), bytes_at(vector, "/expect/hex"));
    if (strncmp(text_at(vector, "/name"), "canonical_", strlen("canonical_")) == 0)
        ASSERT_BYTES(encoded(slot, ks_slot_value(slot), "{}"), text);
}

static ks_status open_manifest_with_slot(const ks_value *name)
{
    const char *manifest = scratch_format(
        "{'stores': {'ram': 'memory'}, 'slots': {%s: {'store': 'ram', 'codec': 'fxsv'}}}",
        fixture_show(name));
    ks_context_options options = {sizeof options, .manifest_text = fixture_quote(manifest)};
    ks_context *context;
    ks_status status = ks_context_open(NULL, &options, &context, &failure);
    ks_context_close(context, NULL);
    return status;
}

static void name_case(const ks_value *vector)
{
    ks_span name = ks_value_span(ks_object_get(vector, "name"));
    if (strlen(name.data) != name.size) {
        /* No C string can spell it, but a manifest can. */
        ASSERT_FAILS(open_manifest_with_slot(ks_object_get(vector, "name")), KS_CONFIG, "NUL");
        return;
    }

    ks_context *context = fixture_context("{'stores': {'disk': {'plugin': 'file', 'root': '.'}},"
                                          " 'slots': {'*': {'store': 'disk', 'codec': 'fxsv'}}}");
    ks_slot *slot;
    ks_status status = ks_slot_open(context, name.data, NULL, &slot, &failure);
    if (ks_value_get_bool(vector, "/valid", false))
        ASSERT_OK(status);
    else /* The empty name is in no family, so no codec gives it a reason. */
        ASSERT_CLASS(status, KS_MISUSE, name.size ? "invalid_key" : NULL, "cannot name a slot");
}

static void take_step(ks_slot *slot, const ks_value *step)
{
    const ks_value *value = fixture_keep(ks_value_retain(ks_slot_value(slot)));
    ks_span file = scratch_read(SAVE_FILE);
    ks_status status =
        ks_slot_act(slot, text_at(step, "/action"), ks_object_get(step, "args"), &failure);
    if (!text_at(step, "/error")) {
        ASSERT_OK(status);
        return;
    }
    CU_ASSERT_NOT_EQUAL(status, KS_OK);
    ASSERT_TEXT(ks_error_reason(failure), text_at(step, "/error"));
    ASSERT_VALUE(ks_slot_value(slot), value);
    ASSERT_BYTES(scratch_read(SAVE_FILE), file);
}

static void run_typed(const ks_value *vector, bool reopening)
{
    const char *type = text_at(vector, "/type");
    if (text_at(vector, "/hex"))
        scratch_write(SAVE_FILE, bytes_at(vector, "/hex"));
    ks_slot *slot = typed_slot(type);
    if (text_at(vector, "/expect/error")) {
        CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_REFUSED);
        ASSERT_TEXT(ks_error_reason(ks_slot_problem(slot)), text_at(vector, "/expect/error"));
        return;
    }

    const ks_value *steps = ks_object_get(vector, "steps");
    for (size_t i = 0; i < ks_value_count(steps); i++) {
        take_step(slot, ks_value_at(steps, i));
        if (reopening)
            slot = typed_slot(type);
    }
    ks_value *view;
    ASSERT_OK(ks_slot_view(slot, NULL, &view, &failure));
    ASSERT_VALUE(fixture_keep(view), ks_value_get(vector, "/expect/view"));
    ASSERT_BYTES(scratch_read(SAVE_FILE), bytes_at(vector, "/expect/hex"));
}

static void typed_case(const ks_value *vector)
{
    run_typed(vector, false);
}

static void typed_case_reopening(const ks_value *vector)
{
    run_typed(vector, true);
}

static void containers_decode_and_encode_again_exactly(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("fxsv/container.jsonl", container_case), 75);
}

static void browser_text_is_read_as_a_browser_reads_it(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("fxsv/transport.jsonl", transport_case), 41);
}

static void slots_have_portable_names(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("fxsv/names.jsonl", name_case), 77);
}

static void typed_saves_match_byte_for_byte(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("fxsv/typed.jsonl", typed_case), 74);
}

static void reopening_between_steps_changes_nothing(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("fxsv/typed.jsonl", typed_case_reopening), 74);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(containers_decode_and_encode_again_exactly),
        TEST(browser_text_is_read_as_a_browser_reads_it),
        TEST(slots_have_portable_names),
        TEST(typed_saves_match_byte_for_byte),
        TEST(reopening_between_steps_changes_nothing),
    };
    return SUITE_RUN("fxsv vectors", tests);
}
