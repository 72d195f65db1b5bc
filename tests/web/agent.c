/* A game that does as the browser tests ask. A request and its reply are JSON. */
#include "contract/contract.h"

#include <emscripten.h>
#include <keepsake/keepsake.h>
#include <string.h>

// clang-format off
EM_ASYNC_JS(size_t, await_request, (void), {
    Module.request = new TextEncoder().encode(await window["nextRequest"]());
    return Module.request.length;
})
EM_JS(void, read_request, (char *into), { HEAPU8.set(Module.request, into); })
EM_JS(void, send_reply, (const char *json), { window["reply"](JSON.parse(UTF8ToString(json))); })
EM_ASYNC_JS(void, run_meanwhile, (void), { await window["meanwhile"](); })
// clang-format on

enum { MOST_SLOTS = 16 };

static const ks_json_style style = {.size = sizeof style, .flags = KS_JSON_BYTES};
static ks_context *context;
static ks_slot *slots[MOST_SLOTS];
static ks_value *results; /* Of background requests and contract checks, since the last reply. */
static ks_error *err;

static const char *text_in(const ks_value *request, const char *pointer)
{
    return ks_value_get_text(request, pointer, NULL);
}

static ks_status open_game(const ks_value *request)
{
    ks_context_close(context, NULL);
    memset(slots, 0, sizeof slots);
    ks_context_options options = {sizeof options, .manifest_text = text_in(request, "/text")};
    return ks_context_open(text_in(request, "/path"), &options, &context, &err);
}

static ks_status find_slot(const char *name, ks_slot **slot)
{
    size_t i = 0;
    while (slots[i] && strcmp(text_in(ks_slot_info(slots[i]), "/slot"), name) != 0)
        i++;
    ks_status status = slots[i] ? KS_OK : ks_slot_open(context, name, NULL, &slots[i], &err);
    *slot = slots[i];
    return status;
}

static void note_check(void *user, const char *check, enum contract_verdict verdict,
                       const char *detail)
{
    ks_value *row[] = {ks_value_new_text(check), ks_value_new_text(contract_verdict_name(verdict)),
                       ks_value_new_text(detail)};
    ks_array_append(&results, ks_value_new_items(row, 3));
}

static void note_result(void *user, ks_slot *slot, const ks_error *error)
{
    ks_array_append(&results, ks_value_new_text(ks_status_name(ks_error_status(error))));
}

static ks_status run_contract(const ks_value *request)
{
    const char *kind = ks_value_get_text(request, "/kind", "backend");
    struct contract contract = {kind, ks_object_get(request, "plugin"), "/", note_check,
                                .codecs = ks_object_get(request, "codecs")};
    return contract_run(&contract) ? KS_INVALID : KS_OK;
}

/* The page can act between this update's read and its commit. */
static ks_status add_one(void *user, ks_value **value, ks_error **error)
{
    run_meanwhile();
    return ks_value_set_i64(value, "/n", ks_value_get_i64(*value, "/n", 0) + 1, error);
}

struct garbage {
    ks_context *context;
    ks_slot *slot;
};

static ks_status finalize(void *user, ks_value **value, ks_error **error)
{
    const struct garbage *garbage = user;
    ks_context_release(garbage->context, NULL);
    return ks_slot_release(garbage->slot, error);
}

/* A second context queues a save, and is collected during a call on the first. */
static ks_status collect_during_update(ks_slot *slot, const ks_value *request)
{
    struct garbage garbage;
    ks_context_options options = {sizeof options, .manifest_text = text_in(request, "/text")};
    ks_status status = ks_context_open(NULL, &options, &garbage.context, &err);
    if (status == KS_OK)
        status = ks_slot_open(garbage.context, "other-1", NULL, &garbage.slot, &err);
    if (status == KS_OK)
        status =
            ks_slot_commit_async(garbage.slot, ks_object_get(request, "value"), NULL, NULL, &err);
    return status == KS_OK ? ks_slot_update(slot, finalize, &garbage, &err) : status;
}

static ks_status commit_pair(ks_slot *first, const ks_value *request)
{
    ks_slot *pair[] = {first, NULL};
    const ks_value *values[] = {ks_value_get(request, "/value/0"),
                                ks_value_get(request, "/value/1")};
    ks_status status = find_slot(text_in(request, "/with"), &pair[1]);
    return status == KS_OK ? ks_batch_commit(pair, values, 2, &err) : status;
}

static ks_status export_stored(ks_slot *slot)
{
    ks_buffer file = {0};
    ks_status status = ks_slot_export(slot, KS_AS_STORED, &file, &err);
    ks_array_append(&results, ks_value_new_bytes(ks_buffer_span(&file)));
    ks_buffer_free(&file);
    return status;
}

static ks_status use_slot(ks_slot *slot, const char *verb, const ks_value *request)
{
    const ks_value *value = ks_object_get(request, "value");
    if (strcmp(verb, "commit") == 0)
        return ks_slot_commit(slot, value, &err);
    if (strcmp(verb, "add_one") == 0)
        return ks_slot_update(slot, add_one, NULL, &err);
    if (strcmp(verb, "add_one_later") == 0)
        return ks_slot_update_async(slot, add_one, note_result, NULL, &err);
    if (strcmp(verb, "collect") == 0)
        return collect_during_update(slot, request);
    if (strcmp(verb, "poll") == 0)
        return ks_slot_poll(slot, &err);
    if (strcmp(verb, "batch") == 0)
        return commit_pair(slot, request);
    if (strcmp(verb, "migrate") == 0)
        return ks_slot_migrate(slot, &err);
    if (strcmp(verb, "reset") == 0)
        return ks_slot_reset(slot, NULL, &err);
    if (strcmp(verb, "summarise") == 0)
        return ks_slot_set_meta(slot, "/summary", ks_value_retain(value), &err);
    if (strcmp(verb, "export") == 0)
        return export_stored(slot);
    if (strcmp(verb, "import") == 0)
        return ks_slot_import(slot, ks_value_span(value), KS_AS_STORED, &err);
    if (strcmp(verb, "history") == 0) {
        ks_value_release(results);
        return ks_history_list(slot, &results, &err);
    }
    return ks_slot_reload(slot, &err);
}

static ks_status serve(const ks_value *request, ks_value **reply)
{
    const char *verb = text_in(request, "/do");
    if (strcmp(verb, "open") == 0)
        return open_game(request);
    if (strcmp(verb, "provide") == 0)
        return ks_context_provide(context, text_in(request, "/name"),
                                  ks_object_get(request, "value"), &err);
    if (strcmp(verb, "contract") == 0)
        return run_contract(request);
    if (strcmp(verb, "list") == 0) {
        ks_value_release(results);
        return ks_context_list(context, NULL, 0, &results, &err);
    }

    ks_slot *slot;
    ks_status status = find_slot(text_in(request, "/slot"), &slot);
    if (status != KS_OK)
        return status;
    status = use_slot(slot, verb, request);
    ks_value *warnings = ks_slot_take_warnings(slot);
    ks_object_put(reply, "warnings", warnings ? warnings : ks_value_new_array());
    ks_object_put(reply, "state", ks_value_new_text(ks_state_name(ks_slot_state(slot))));
    ks_object_put(reply, "value", ks_value_retain(ks_slot_value(slot)));
    return status;
}

int main(void)
{
    for (;;) {
        ks_buffer json = {0};
        ks_value *request, *reply = ks_value_new_object();
        size_t size = await_request();
        read_request(ks_buffer_reserve(&json, size));
        ks_json_read((ks_span){json.data, size}, &style, &request, NULL, NULL);

        results = ks_value_new_array();
        ks_status status = serve(request, &reply);
        const char *reason = ks_error_reason(err);
        ks_object_put(&reply, "results", results);
        ks_object_put(&reply, "status", ks_value_new_text(ks_status_name(status)));
        ks_object_put(&reply, "reason", ks_value_new_text(reason ? reason : ""));
        ks_object_put(&reply, "message", ks_value_new_text(ks_error_message(err)));
        ks_json_write(reply, &style, &json, NULL);
        send_reply(ks_buffer_text(&json));

        ks_error_free(err);
        err = NULL;
        ks_value_release(reply);
        ks_value_release(request);
        ks_buffer_free(&json);
    }
}
