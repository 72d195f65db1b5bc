/* What a Ferravex game expects of a slot, on storage that fails when told to. */
#include "saves.h"

#include <keepsake/backend.h>

/* The store "flaky": one save and no history, whose reads and commits answer as set here. */
static struct flaky {
    ks_span stored, staged;
    ks_status read, commit;
} flaky;

static ks_status flaky_begin(void *self, ks_call *call, const char *const *names, size_t count,
                             uint32_t timeout_ms, void **txn, ks_error **err)
{
    *txn = &flaky;
    return KS_OK;
}

static ks_status flaky_get(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                           ks_error **err)
{
    ks_span bytes = flaky.staged.data ? flaky.staged : flaky.stored;
    if (flaky.read != KS_OK)
        return flaky.read;
    if (fetch->entry || !bytes.data)
        return KS_MISSING;
    fetch->size = bytes.size;
    return ks_buffer_append(into, bytes.data, bytes.size);
}

static ks_status flaky_put(void *txn, ks_call *call, const char *name, const char *entry,
                           ks_span bytes, ks_error **err)
{
    flaky.staged = (ks_span){copy_of(bytes), bytes.size};
    return entry ? KS_UNSUPPORTED : KS_OK;
}

static ks_status flaky_remove(void *txn, ks_call *call, const char *name, const char *entry,
                              ks_error **err)
{
    return KS_UNSUPPORTED;
}

static ks_status flaky_list(void *txn, ks_call *call, const char *name, ks_list_fn *each,
                            void *user, ks_error **err)
{
    return name ? KS_OK : KS_UNSUPPORTED;
}

static void flaky_abort(void *txn, ks_call *call)
{
    flaky.staged = (ks_span){0};
}

static ks_status flaky_commit(void *txn, ks_call *call, ks_error **err)
{
    if (flaky.staged.data && (flaky.commit == KS_OK || flaky.commit == KS_UNSYNCED))
        flaky.stored = flaky.staged;
    flaky_abort(txn, call);
    return flaky.commit;
}

static const ks_backend flaky_backend = {
    .plugin = {sizeof flaky_backend, KS_ABI, KS_PLUGIN_BACKEND, .name = "flaky", .summary = ""},
    .begin = flaky_begin,
    .get = flaky_get,
    .put = flaky_put,
    .remove = flaky_remove,
    .list = flaky_list,
    .commit = flaky_commit,
    .abort = flaky_abort,
};

static void with_flaky_records(void (*test)(ks_slot *records))
{
    static const ks_plugin *const plugins[] = {&flaky_backend.plugin, NULL};
    const char *manifest =
        "{'stores': {'flaky': 'flaky'}, 'slots': {'records': {'store': 'flaky',"
        " 'codec': 'fxsv', 'schema': {'plugin': 'ferravex', 'type': 'records'}}}}";
    ks_context_options options = {sizeof options, 0, fixture_quote(manifest), plugins};
    ks_context *context;
    flaky = (struct flaky){0};
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    test(fixture_slot(context, "records"));
    ASSERT_OK(ks_context_close(context, &failure));
}

static const ks_value *attempt(int score)
{
    return fixture_json(scratch_format("{'id': 'dunes', 'context': 1, 'score': %d}", score));
}

static ks_status record(ks_slot *records, int score)
{
    return ks_slot_act(records, "record", attempt(score), &failure);
}

static ks_status record_in_working_copy(ks_slot *records, int score)
{
    const ks_value *unsaved = ks_slot_unsaved(records);
    ks_value *book = ks_value_retain(unsaved ? unsaved : ks_slot_value(records));
    ASSERT_OK(ks_slot_apply(records, "record", attempt(score), &book, &failure));
    return ks_slot_commit(records, fixture_keep(book), &failure);
}

static void unsynced_write(ks_slot *records)
{
    flaky.commit = KS_UNSYNCED;
    ASSERT_CLASS(record(records, 10), KS_UNSYNCED, "durability_uncertain", "");
    CU_ASSERT_EQUAL(ks_slot_state(records), KS_STATE_LOADED);
    CU_ASSERT_EQUAL(ks_slot_generation(records), 1);
    ASSERT_JSON(ks_value_get(ks_slot_value(records), "/score.0"), "10");

    flaky.commit = KS_OK;
    ASSERT_OK(ks_slot_commit(records, ks_slot_value(records), &failure));
    CU_ASSERT_EQUAL(ks_slot_generation(records), 2);
}

static void uncertain_durability_is_reported_and_the_value_taken(void)
{
    with_flaky_records(unsynced_write);
}

static void failed_writes(ks_slot *records)
{
    ASSERT_OK(record(records, 10));
    flaky.commit = KS_FULL;
    ASSERT_CLASS(record_in_working_copy(records, 90), KS_FULL, "unavailable", "");
    ASSERT_CLASS(record_in_working_copy(records, 20), KS_FULL, "unavailable", "");
    CU_ASSERT_EQUAL(ks_slot_generation(records), 1);
    ASSERT_JSON(ks_value_get(ks_slot_value(records), "/score.0"), "10");
    ASSERT_JSON(ks_value_get(ks_slot_unsaved(records), "/score.0"), "90");

    flaky.commit = KS_OK;
    ASSERT_OK(record_in_working_copy(records, 30));
    CU_ASSERT_PTR_NULL(ks_slot_unsaved(records));
    ASSERT_OK(ks_slot_reload(records, &failure));
    ASSERT_JSON(ks_value_get(ks_slot_value(records), "/score.0"), "90");
    ASSERT_JSON(ks_value_get(ks_slot_value(records), "/runs.0"), "4");
}

static void an_unsaved_best_is_saved_by_the_next_commit(void)
{
    with_flaky_records(failed_writes);
}

static void failed_read(ks_slot *records)
{
    ASSERT_OK(record(records, 10));
    flaky.read = KS_UNAVAILABLE;
    ASSERT_CLASS(ks_slot_reload(records, &failure), KS_UNAVAILABLE, "unavailable", "");
    flaky.read = KS_OK;
    ASSERT_CLASS(record_in_working_copy(records, 5), KS_PROTECTED, "protected", "");
    ASSERT_OK(ks_slot_reload(records, &failure));
    ASSERT_JSON(ks_value_get(ks_slot_value(records), "/score.0"), "10");
}

static void an_unreadable_save_is_protected_until_it_is_reloaded(void)
{
    with_flaky_records(failed_read);
}

static void a_best_is_remembered_while_the_save_is_protected(void)
{
    scratch_write_text(SAVE_FILE, "FXSV");
    ks_slot *records = typed_slot("records");
    ASSERT_CLASS(record_in_working_copy(records, 90), KS_PROTECTED, "protected", "");
    ASSERT_CLASS(record_in_working_copy(records, 20), KS_PROTECTED, "protected", "");
    ASSERT_JSON(ks_value_get(ks_slot_unsaved(records), "/score.0"), "90");
    ASSERT_BYTES(scratch_read(SAVE_FILE), ks_span_of("FXSV"));
}

static void an_invalid_change_leaves_a_working_copy_alone(void)
{
    ks_slot *slot = typed_slot("preferences");
    ks_value *copy = ks_value_retain(ks_slot_value(slot));
    ASSERT_CLASS(
        ks_slot_apply(slot, "set", fixture_json("{'muted': true, 'ui': 2}"), &copy, &failure),
        KS_INVALID, "invalid_data", "/ui");
    ASSERT_VALUE(fixture_keep(copy), ks_slot_value(slot));
}

static void only_a_reset_gets_past_the_last_generation(void)
{
    ks_slot *slot = typed_slot("preferences");
    const ks_value *defaults = fixture_keep(ks_value_retain(ks_slot_value(slot)));
    scratch_write(SAVE_FILE, encoded(slot, defaults, "{'generation': 18446744073709551614}"));
    ASSERT_OK(ks_slot_reload(slot, &failure));
    ASSERT_OK(ks_slot_commit(slot, defaults, &failure));
    CU_ASSERT_EQUAL(ks_slot_generation(slot), UINT64_MAX);

    CU_ASSERT_NOT_EQUAL(ks_slot_commit(slot, defaults, &failure), KS_OK);
    ASSERT_TEXT(ks_error_reason(failure), "generation_exhausted");
    CU_ASSERT_NOT_EQUAL(ks_slot_act(slot, "set", fixture_json("{'ui': 2}"), &failure), KS_OK);
    ASSERT_TEXT(ks_error_reason(failure), "generation_exhausted");

    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    CU_ASSERT_EQUAL(ks_slot_generation(typed_slot("preferences")), 1);
}

static void a_rejected_save_is_protected_and_a_reset_keeps_it(void)
{
    scratch_write_text(SAVE_FILE, "");
    ks_slot *slot = typed_slot("preferences");
    ASSERT_REJECTED(slot, KS_DAMAGED, "capacity", "offset 0");
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 0);
    ASSERT_CLASS(ks_slot_act(slot, "set", fixture_json("{'ui': 2}"), &failure), KS_PROTECTED,
                 "protected", "");

    ASSERT_OK(ks_slot_reset(slot, NULL, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    CU_ASSERT_EQUAL(ks_slot_generation(slot), 1);
    ASSERT_TEXT(newest_cause(slot), "reset");
}

static void an_oversized_save_has_one_class_stored_and_another_decoded(void)
{
    ks_span file = {scratch_alloc(1025), 1025};
    scratch_write(SAVE_FILE, file);
    ks_slot *slot = typed_slot("preferences");
    ASSERT_REJECTED(slot, KS_TOO_LARGE, "too_large", "1024");
    ASSERT_CLASS(decode(slot, file, NULL), KS_TOO_LARGE, "capacity", "1024");
}

static ks_status refuse_any_record(void *user, const ks_value *book, ks_error **err)
{
    if (ks_value_get_u64(book, "/count", 0) == 0)
        return KS_OK;
    return ks_error_set(err, KS_INVALID, NULL, "no such level");
}

static void a_save_that_fails_the_games_check_is_protected(void)
{
    ks_slot *records = typed_slot("records");
    ASSERT_OK(record(records, 10));
    ks_span file = scratch_read(SAVE_FILE);
    ASSERT_CLASS(ks_slot_set_check(records, refuse_any_record, NULL, &failure), KS_INVALID,
                 "invalid_data", "no such level");
    ASSERT_REJECTED(records, KS_INVALID, "invalid_data", "no such level");
    ASSERT_CLASS(ks_slot_act(records, "commit", NULL, &failure), KS_PROTECTED, "protected", "");
    ASSERT_BYTES(scratch_read(SAVE_FILE), file);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(uncertain_durability_is_reported_and_the_value_taken),
        TEST(an_unsaved_best_is_saved_by_the_next_commit),
        TEST(an_unreadable_save_is_protected_until_it_is_reloaded),
        TEST(a_best_is_remembered_while_the_save_is_protected),
        TEST(an_invalid_change_leaves_a_working_copy_alone),
        TEST(only_a_reset_gets_past_the_last_generation),
        TEST(a_rejected_save_is_protected_and_a_reset_keeps_it),
        TEST(an_oversized_save_has_one_class_stored_and_another_decoded),
        TEST(a_save_that_fails_the_games_check_is_protected),
    };
    return SUITE_RUN("fxsv slots", tests);
}
