/* The memory that a load may take, and a small compressed file that asks for more. */
#include "support/fixture.h"

#include <keepsake/codec.h>

#define MIB ((uint64_t)1024 * 1024)

static uint64_t limit_seen;

static ks_status decode(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err)
{
    limit_seen = ks_call_memory_limit(call);
    *value = ks_value_new_null();
    return KS_OK;
}

static ks_status encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                        ks_error **err)
{
    return ks_buffer_append(into, "0", 1);
}

/* What a codec is told when it loads `size` bytes in a slot with this "max_bytes". */
static uint64_t limit_for(uint64_t max_bytes, size_t size)
{
    static const ks_codec codec = {
        .plugin = {sizeof codec, KS_ABI, KS_PLUGIN_CODEC, .name = "nosy"},
        .decode = decode,
        .encode = encode,
    };
    ks_context_options options = {
        .size = sizeof options,
        .manifest_text = fixture_quote(
            scratch_format("{'stores': {'ram': 'memory'},"
                           " 'slots': {'a': {'store': 'ram', 'codec': 'nosy', 'max_bytes': %u}}}",
                           (unsigned)max_bytes)),
        .plugins = (const ks_plugin *const[]){&codec.plugin, NULL},
    };
    ks_context *context;
    ks_value *document;
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    ks_span bytes = {scratch_alloc(size), size};
    ASSERT_OK(ks_slot_decode(fixture_slot(context, "a"), bytes, KS_AS_STORED, &document, &failure));
    ks_value_release(document);
    ASSERT_OK(ks_context_close(context, &failure));
    return limit_seen;
}

static void the_limit_grows_with_max_bytes_and_with_the_stored_size(void)
{
    CU_ASSERT_EQUAL(limit_for(MIB, 100), 256 * MIB);
    CU_ASSERT_EQUAL(limit_for(100 * MIB, 100), 400 * MIB);
    CU_ASSERT_EQUAL(limit_for(100 * MIB, 2 * MIB), 512 * MIB);
}

static const ks_value *array_of(const ks_value *item, size_t count)
{
    ks_value *array = ks_value_new_array();
    for (size_t i = 0; i < count; i++)
        ASSERT_OK(ks_array_append(&array, ks_value_retain(item)));
    return fixture_keep(array);
}

/* Eight million empty objects. They share their memory here, but would not once loaded. */
static const ks_value *costly_value(void)
{
    return array_of(array_of(fixture_json("{}"), 4000), 2000);
}

static void a_save_that_would_not_load_within_the_limit_is_not_written(void)
{
    ks_slot *slot =
        fixture_slot(fixture_context_for("'codec': 'cbor', 'filters': ['zstd']"), "save");
    ASSERT_OK(ks_slot_commit(slot, fixture_json("1"), &failure));
    ASSERT_FAILS(ks_slot_commit(slot, costly_value(), &failure), KS_TOO_LARGE, "max_bytes");
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json("2"), NULL, NULL, &failure));
    ASSERT_OK(ks_slot_commit_async(slot, costly_value(), NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "max_bytes");
    ASSERT_FAILS(ks_slot_set(slot, "", ks_value_retain(costly_value()), &failure), KS_TOO_LARGE,
                 "max_bytes");
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_JSON(ks_slot_value(slot), "2");
}

static ks_status replace_with(void *with, ks_value **value, ks_error **err)
{
    return ks_value_set(value, "", ks_value_retain(with), err);
}

/* The first update keeps the writer busy, so that the other requests share one write. */
static void an_update_past_the_limit_takes_no_earlier_request_with_it(void)
{
    ks_slot *slot =
        fixture_slot(fixture_context_for("'codec': 'cbor', 'filters': ['zstd']"), "save");
    void *costly = (void *)costly_value(), *three = (void *)fixture_json("3");
    for (int is_update = 0; is_update <= 1; is_update++) {
        ASSERT_OK(ks_slot_update_async(slot, replace_with, NULL, costly, &failure));
        ASSERT_OK(is_update ? ks_slot_update_async(slot, replace_with, NULL, three, &failure)
                            : ks_slot_commit_async(slot, fixture_json("2"), NULL, NULL, &failure));
        ASSERT_OK(ks_slot_update_async(slot, replace_with, NULL, costly, &failure));
        ASSERT_FAILS(ks_slot_flush(slot, KS_WAIT_FOREVER, &failure), KS_TOO_LARGE, "max_bytes");
        ASSERT_OK(ks_slot_reload(slot, &failure));
        ASSERT_JSON(ks_slot_value(slot), is_update ? "3" : "2");
    }
}

static void raising_max_bytes_lets_that_save_be_written_and_loaded(void)
{
    ks_context *context =
        fixture_context_for("'codec': 'cbor', 'filters': ['zstd'], 'max_bytes': 100000000");
    ASSERT_OK(ks_slot_commit(fixture_slot(context, "save"), costly_value(), &failure));
    CU_ASSERT_EQUAL(ks_value_count(ks_slot_value(fixture_slot(context, "save"))), 2000);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_limit_grows_with_max_bytes_and_with_the_stored_size),
        TEST(a_save_that_would_not_load_within_the_limit_is_not_written),
        TEST(an_update_past_the_limit_takes_no_earlier_request_with_it),
        TEST(raising_max_bytes_lets_that_save_be_written_and_loaded),
    };
    return SUITE_RUN("memory limit", tests);
}
