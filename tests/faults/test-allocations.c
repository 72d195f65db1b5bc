/* Fails each allocation of each operation in turn. Under ASan this also finds what leaks. */
#include "famine.h"
#include "support/fixture.h"

#include <stdio.h>
#include <string.h>

struct subject {
    const char *keys;
    const char *stored; /* JSON text, put where the slot or its former wiring finds it. */
    const char *pointer, *item;
    const char *action, *args;
};

#define FORMERLY_JSON "'formerly': {'name': 'old', 'codec': 'json', 'filters': []}"

/* Where it can be, the stored save is one that needs migrating, pruning or adopting. */
static const struct subject subjects[] = {
    {"'codec': 'json', 'name': 'old', 'history': 1, 'recover': true",
     "{'a': [1.5, {'$bytes': 'AA=='}], 'a': 2, '\\u0000': 18446744073709551615}", "/b/-", "'x'"},
    {"'codec': 'cartridge', 'schema': 'quiz', 'name': 'old'",
     "{'schema_version': 1, 'by': 'me', 'data': {'ai.question_batches': [{'level': 1, 'questions':"
     " [{'q': 'WHY?', 'choices': ['A', 'B', 'C', 'D'], 'answer': 0}]}]}}",
     "/n", "1", "answer", "{'question': 'WHY?', 'correct': false, 'concept': 'purpose'}"},
    {"'codec': {'plugin': 'fxsv', 'schema_id': 7, 'version': 1}, 'filters': "
     "['base64'], " FORMERLY_JSON,
     "{'b': 'text', 'a': 1}", "/c", "true"},
    {"'codec': 'fxsv', 'schema': {'plugin': 'ferravex', 'type': 'records'}, 'create': true", NULL,
     "/count", "0", "record", "{'id': 'dunes', 'context': '1', 'score': '9', 'time_us': null}"},
    {"'codec': {'plugin': 'adventure', 'catalogue': '" TOP_SRCDIR
     "/conf/adventure-catalogue.json'},"
     " 'name': 'old'",
     "{'v': 1, 'room': 'kitchen', 'inventory': ['candle', 'eel'], 'flags': {'cheat': true},"
     " 'props': {}, 'actors': {}, 'hero': {}, 'unlocked': [], 'visited': {'kitchen': 1},"
     " 'counters': {}, 'seen': {}, 'started': 0}",
     "/flags/met", "true"},
    {"'codec': 'cbor', 'filters': ['zstd', 'seal', 'frame'], " FORMERLY_JSON ","
     " 'schema': {'plugin': 'rules', 'version': 2, 'unversioned': 1,"
     "  'shape': {'properties': {'hp': {'type': 'integer', 'default': 3}}},"
     "  'migrations': [{'to': 2, 'do': [{'move': '/coins', 'to': '/purse/gold'},"
     "                                  {'rename_keys': '/bag', 'ids': {'cord': 'rope'}}]}],"
     "  'content': {'items': ['rope']},"
     "  'references': [{'keys': '/bag', 'in': 'items', 'if_stale': 'prune'}]}",
     "{'coins': 5, 'purse': {'$map': [[1, 1]]}, 'bag': {'$map': [['cord', 1], [7, 2]]}}", "/hp",
     "2"},
};

struct run {
    const struct subject *subject;
    const char *manifest, *path;
    const ks_value *item, *args;
    ks_buffer file;
    ks_context *context;
    ks_slot *slot;
    ks_value *result;
};

typedef ks_status operation_fn(struct run *run, ks_error **err);

static ks_status open_slot(struct run *run, ks_error **err)
{
    ks_context_options options = {sizeof options, .manifest_text = run->manifest};
    ks_status status = ks_context_open(run->path, &options, &run->context, err);
    if (status == KS_OK)
        status = ks_context_define(run->context, "save_key", "secret", err);
    if (status == KS_OK)
        status = ks_slot_open(run->context, "s-1", NULL, &run->slot, err);
    if (status == KS_OK)
        run->result = ks_value_retain(ks_slot_value(run->slot));
    return status;
}

static ks_status update(struct run *run, ks_error **err)
{
    if (run->subject->action)
        return ks_slot_act(run->slot, run->subject->action, run->args, err);
    return ks_slot_set(run->slot, run->subject->pointer, ks_value_retain(run->item), err);
}

static ks_status commit_in_background(struct run *run, ks_error **err)
{
    ks_value *value = ks_value_retain(ks_slot_value(run->slot));
    ks_status status = ks_value_set(&value, run->subject->pointer, ks_value_retain(run->item), err);
    if (status == KS_OK)
        status = ks_slot_commit_async(run->slot, value, NULL, NULL, err);
    ks_value_release(value);
    return status == KS_OK ? ks_slot_flush(run->slot, KS_WAIT_FOREVER, err) : status;
}

static ks_status remove_and_restore(struct run *run, ks_error **err)
{
    ks_status status = ks_slot_remove(run->slot, err);
    if (status == KS_OK)
        status = ks_slot_restore(run->slot, NULL, err);
    /* The save must still be there to restore, whichever step failed. */
    if (status != KS_OK && ks_slot_reload(run->slot, NULL) == KS_OK &&
        ks_slot_state(run->slot) == KS_STATE_MISSING)
        CU_ASSERT_EQUAL(ks_slot_restore(run->slot, NULL, NULL), KS_OK);
    return status;
}

static ks_status export_and_import(struct run *run, ks_error **err)
{
    ks_status status = ks_slot_export(run->slot, 0, &run->file, err);
    return status == KS_OK ? ks_slot_import(run->slot, ks_buffer_span(&run->file), 0, err) : status;
}

static ks_status view(struct run *run, ks_error **err)
{
    return ks_slot_view(run->slot, NULL, &run->result, err);
}

static ks_status check(struct run *run, ks_error **err)
{
    return ks_context_check(run->context, &run->result, err);
}

static ks_status list(struct run *run, ks_error **err)
{
    ks_value *slots;
    ks_status status = ks_context_list(run->context, "s-1", 0, &slots, err);
    run->result = ks_value_retain(ks_value_get(slots, "/0/state"));
    /* A save that memory is too short for is one row's problem, and the listing goes on. */
    if (strcmp(ks_value_get_text(slots, "/0/problem/status", ""), "no_memory") == 0)
        status = ks_error_set(err, KS_NO_MEMORY, NULL, NULL);
    ks_value_release(slots);
    return status;
}

static ks_status copy_store(struct run *run, ks_error **err)
{
    ks_status status = ks_store_copy(run->context, "disk", "ram", NULL, NULL, &run->result, err);
    /* Likewise it is copied, with a warning that it was not seen to load. */
    if (strstr(ks_value_get_text(run->result, "/warnings/0", ""), "out of memory"))
        status = ks_error_set(err, KS_NO_MEMORY, NULL, NULL);
    return status;
}

static void run_close(struct run *run)
{
    ks_context_close(run->context, NULL);
    ks_buffer_free(&run->file);
    ks_value_release(run->result);
    run->context = NULL;
    run->result = NULL;
}

static struct run run_prepare(const struct subject *subject)
{
    fixture_end();
    fixture_begin();
    if (subject->stored)
        scratch_write_text("old", fixture_quote(subject->stored));
    return (struct run){
        subject,
        fixture_quote(
            scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '.'}, 'ram': 'memory'},"
                           " 'slots': {'s-1': {'store': 'disk', %s}}}",
                           subject->keys)),
        scratch_path("game.json"),
        fixture_json(subject->item),
        subject->args ? fixture_json(subject->args) : NULL,
    };
}

static ks_value *stored_value(struct run *run)
{
    ASSERT_OK(open_slot(run, &failure));
    CU_ASSERT_EQUAL(ks_slot_state(run->slot), KS_STATE_LOADED);
    ks_value *value = ks_value_retain(run->result);
    run_close(run);
    return value;
}

struct outcome {
    ks_status status;
    ks_value *result, *stored;
    bool starved;
};

static struct outcome attempt(const struct subject *subject, operation_fn *operation, size_t spared)
{
    struct run run = run_prepare(subject);
    if (operation != open_slot) {
        ASSERT_OK(open_slot(&run, &failure));
        ks_value_release(run.result);
        run.result = NULL;
    }
    famine_begin(spared);
    struct outcome outcome = {operation(&run, &failure)};
    outcome.starved = famine_end();
    if (outcome.status != KS_OK)
        CU_ASSERT_EQUAL(ks_error_status(failure), outcome.status);
    outcome.result = ks_value_retain(run.result);
    run_close(&run);
    outcome.stored = stored_value(&run);
    return outcome;
}

static bool same(const ks_value *a, const ks_value *b)
{
    return ks_value_equal(a, b, KS_EQUAL_DEFAULT);
}

static size_t sweep_subject(const struct subject *subject, operation_fn *operation)
{
    struct run run = run_prepare(subject);
    ks_value *old = stored_value(&run);
    struct outcome well_fed = attempt(subject, operation, 1000000);
    CU_ASSERT_FATAL(well_fed.status == KS_OK && !well_fed.starved);

    size_t spared = 0;
    for (bool starved = true; starved; spared += starved) {
        struct outcome outcome = attempt(subject, operation, spared);
        bool is_new = same(outcome.stored, well_fed.stored);
        bool is_intact = same(outcome.stored, old) || (operation == remove_and_restore && is_new);
        bool is_sound = outcome.status == KS_OK ? is_new && same(outcome.result, well_fed.result)
                                                : outcome.status == KS_NO_MEMORY && is_intact;
        if (!is_sound)
            printf("\n    subject %td, allocation %zu: %s; %s", subject - subjects, spared,
                   ks_status_name(outcome.status), fixture_show(outcome.result));
        CU_ASSERT(is_sound);
        starved = outcome.starved;
        ks_value_release(outcome.result);
        ks_value_release(outcome.stored);
    }
    ks_value_release(well_fed.result);
    ks_value_release(well_fed.stored);
    ks_value_release(old);
    return spared;
}

static void sweep(operation_fn *operation)
{
    size_t failed = 0;
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++)
        failed += sweep_subject(&subjects[i], operation);
    printf("(%zu allocations) ", failed);
    CU_ASSERT(failed > 0);
}

#define SWEEP(operation)                                                                           \
    static void operation##_survives_any_failed_allocation(void)                                   \
    {                                                                                              \
        sweep(operation);                                                                          \
    }

SWEEP(open_slot)
SWEEP(update)
SWEEP(commit_in_background)
SWEEP(remove_and_restore)
SWEEP(export_and_import)
SWEEP(view)
SWEEP(check)
SWEEP(list)
SWEEP(copy_store)

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(open_slot_survives_any_failed_allocation),
        TEST(update_survives_any_failed_allocation),
        TEST(commit_in_background_survives_any_failed_allocation),
        TEST(remove_and_restore_survives_any_failed_allocation),
        TEST(export_and_import_survives_any_failed_allocation),
        TEST(view_survives_any_failed_allocation),
        TEST(check_survives_any_failed_allocation),
        TEST(list_survives_any_failed_allocation),
        TEST(copy_store_survives_any_failed_allocation),
    };
    scratch_in_memory();
    return SUITE_RUN("allocations", tests);
}
