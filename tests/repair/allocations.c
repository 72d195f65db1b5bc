/* Fails each allocation of a salvage and of a mend in turn. Under ASan this also finds leaks. */
#include "faults/famine.h"
#include "support/fixture.h"

#define RULES                                                                                      \
    "'schema': {'plugin': 'rules', 'version': 1, 'shape': {'properties': {"                        \
    " 'gold': {'minimum': 0}, 'bag': {'items': {'required': ['id', 'n']}}}}}"
#define SAVE "{'gold': 9, 'bag': [{'id': 1, 'n': 1}, {'id': 2, 'n': 'a text that is cut through'}]}"

static ks_status set_gold(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "/gold", 1, err);
}

/* Short memory must never pass for more damage, and so give a smaller save. */
static void sweep_salvage(const char *keys, size_t cut)
{
    ks_slot *slot = fixture_slot(fixture_context_for(scratch_format("%s, " RULES, keys)), "save");
    ks_buffer bytes = {0};
    ASSERT_OK(ks_slot_encode(slot, fixture_json(SAVE), NULL, KS_AS_STORED, &bytes, &failure));
    ks_span start = {bytes.data, bytes.size - cut};
    size_t spared = 0;
    for (bool starved = true; starved; spared++) {
        ks_buffer out = {0};
        ks_value *report;
        famine_begin(spared);
        ks_status status = ks_slot_salvage(slot, start, set_gold, NULL, &out, &report, &failure);
        starved = famine_end();
        CU_ASSERT(status == KS_OK || (starved && status == KS_NO_MEMORY));
        if (status == KS_OK)
            ASSERT_JSON(ks_object_get(report, "value"),
                        "{'gold': 1, 'bag': [{'id': 1, 'n': 1}], '$version': 1}");
        ks_value_release(report);
        ks_buffer_free(&out);
    }
    CU_ASSERT(spared > 30);
    ks_buffer_free(&bytes);
}

static void a_salvage_of_json(void)
{
    sweep_salvage("'codec': 'json'", 40);
}

static void a_salvage_of_framed_and_deflated_cbor(void)
{
    if (needs("cbor deflate frame"))
        sweep_salvage("'codec': 'cbor', 'filters': [{'plugin': 'deflate', 'level': 0}, 'frame']",
                      28);
}

static void a_mend(void)
{
    size_t spared = 0;
    for (bool starved = true; starved; spared++) {
        scratch_write_text("save.json", "{\"$version\": 1, \"gold\": -1}");
        ks_context *context = fixture_context_for("'codec': 'json', " RULES);
        ks_slot *slot = fixture_slot(context, "save");
        ASSERT_OK(ks_history_purge(slot, &failure));
        famine_begin(spared);
        ks_status status = ks_slot_mend(slot, set_gold, NULL, &failure);
        starved = famine_end();
        CU_ASSERT(status == KS_OK || (starved && status == KS_NO_MEMORY));
        CU_ASSERT_EQUAL(ks_slot_reload(slot, NULL), status == KS_OK ? KS_OK : KS_INVALID);
        fixture_close(context);
    }
    CU_ASSERT(spared > 30);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_salvage_of_json),
        TEST(a_salvage_of_framed_and_deflated_cbor),
        TEST(a_mend),
    };
    return SUITE_RUN("repair: allocations", tests);
}
