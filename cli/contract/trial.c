#include "trial.h"

#include "processes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const ks_json_style with_bytes = {.size = sizeof with_bytes, .flags = KS_JSON_BYTES};

void trial_end(struct trial *trial, enum contract_verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->outcome->detail, sizeof trial->outcome->detail, format, arguments);
    va_end(arguments);
    trial->outcome->verdict = verdict;
    longjmp(trial->end, 1);
}

void trial_expect(struct trial *trial, ks_status status, ks_status expected, const char *doing)
{
    trial_show_life(trial->contract);
    trial->outcome->status = status;
    bool explained = status != KS_OK && ks_error_status(trial->err) == status;
    trial_require(trial, status == expected, "%s answered %s, not %s%s%s", doing,
                  ks_status_name(status), ks_status_name(expected), explained ? ": " : "",
                  explained ? ks_error_message(trial->err) : "");
}

void trial_ok(struct trial *trial, ks_status status, const char *doing)
{
    trial_expect(trial, status, KS_OK, doing);
}

const ks_value *trial_keep(struct trial *trial, ks_value *value)
{
    trial_require(trial, ks_array_append(&trial->kept, value) == KS_OK, "out of memory");
    return value;
}

const ks_value *trial_json(struct trial *trial, const char *json)
{
    ks_value *value;
    trial_ok(trial, ks_json_read(ks_span_of(json), &with_bytes, &value, NULL, &trial->err), json);
    return trial_keep(trial, value);
}

const char *trial_format(struct trial *trial, const char *format, ...)
{
    char text[sizeof trial->outcome->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ks_value_span(trial_keep(trial, ks_value_new_text(text))).data;
}

/* NULL if the value has no JSON form. */
static const char *to_json(struct trial *trial, const ks_value *value)
{
    ks_buffer json = {0};
    bool written = ks_json_write(value, &with_bytes, &json, NULL) == KS_OK;
    ks_value *text = written ? ks_value_new_text_span(ks_buffer_span(&json)) : NULL;
    ks_buffer_free(&json);
    return written ? ks_value_span(trial_keep(trial, text)).data : NULL;
}

const char *trial_show(struct trial *trial, const ks_value *value)
{
    const char *json = to_json(trial, value);
    if (!json)
        return "a value with no JSON form";
    return trial_format(trial, "%.100s%s", json, strlen(json) > 100 ? "..." : "");
}

const ks_value *trial_find_plugin(const struct trial *trial, const char *kind, const char *name)
{
    for (size_t i = 0; i < ks_value_count(trial->plugins); i++) {
        const ks_value *plugin = ks_value_at(trial->plugins, i);
        if (strcmp(ks_value_get_text(plugin, "/kind", ""), kind) == 0 &&
            strcmp(ks_value_get_text(plugin, "/name", ""), name) == 0)
            return plugin;
    }
    return NULL;
}

bool trial_has_plugin(const struct trial *trial, const char *kind, const char *name)
{
    return ks_object_get(trial_find_plugin(trial, kind, name), "summary");
}

bool trial_declares(const struct trial *trial, const char *promise, uint32_t level)
{
    return ks_value_get_u64(ks_object_get(trial->declared, promise), "", 0) >= level;
}

/* Put `item` at `pointer` in a kept value, giving another. */
static const ks_value *with(struct trial *trial, const ks_value *root, const char *pointer,
                            const ks_value *item)
{
    ks_value *changed = ks_value_retain(root);
    ks_status status = ks_value_set(&changed, pointer, ks_value_retain(item), &trial->err);
    trial_keep(trial, changed);
    trial_ok(trial, status, "composing the manifest");
    return changed;
}

static const ks_value *text(struct trial *trial, const char *content)
{
    return trial_keep(trial, ks_value_new_text(content));
}

/* A backend that is given no options keeps its saves in the suite's folder, if it can be told to.
 */
static const ks_value *placed_backend(struct trial *trial)
{
    const ks_value *plugin = trial->contract->plugin;
    const ks_value *options = ks_object_get(trial->declared, "options");
    for (size_t i = 0; ks_value_count(plugin) == 1 && i < ks_value_count(options); i++) {
        const char *name = ks_value_get_text(ks_value_at(options, i), "/name", "");
        if (strcmp(name, "root") == 0 || strcmp(name, "path") == 0)
            plugin = with(trial, plugin, trial_format(trial, "/%s", name), text(trial, "store"));
    }
    return plugin;
}

static const char *family(struct trial *trial, enum wiring wiring)
{
    return trial_format(trial, "%s-%d-*", trial->prefix, (int)wiring);
}

static const ks_value *add_slots(struct trial *trial, const ks_value *manifest)
{
    const struct contract *contract = trial->contract;
    bool is_backend = strcmp(contract->kind, "backend") == 0;
    const ks_value *store = is_backend ? placed_backend(trial) : text(trial, "memory");
    const ks_value *plain = trial_json(
        trial,
        trial_format(trial, "{\"store\":\"store\",\"codec\":\"raw\",\"name\":\"%s-${match}.sav\"}",
                     trial->prefix));
    const ks_value *tested = plain;
    if (strcmp(contract->kind, "filter") == 0)
        tested = with(trial, plain, "/filters/-", contract->plugin);
    else if (!is_backend)
        tested = with(trial, plain, trial_format(trial, "/%s", contract->kind), contract->plugin);

    manifest = with(trial, manifest, "/stores/store", store);
    const ks_value *families[] = {
        [WITH_PLUGIN] = tested, [WITHOUT_PLUGIN] = plain, [FRAMED] = plain};
    if (trial_has_plugin(trial, "filter", "frame"))
        families[FRAMED] = with(trial, plain, "/filters/-", text(trial, "frame"));
    for (enum wiring wiring = 0; wiring < COUNT(families); wiring++) {
        const char *place = trial_format(trial, "/slots/%s", family(trial, wiring));
        manifest = with(trial, manifest, place, families[wiring]);
    }
    return manifest;
}

ks_context *trial_context(struct trial *trial, size_t number)
{
    const struct contract *contract = trial->contract;
    ks_context **context = &trial->contexts[number];
    if (*context)
        return *context;
    ks_context_options options = {
        .size = sizeof options,
        .manifest_text = trial->manifest,
        .plugins = contract->linked,
    };
    trial->buffer.size = 0;
    trial_ok(trial, ks_buffer_format(&trial->buffer, "%s/contract.json", contract->folder),
             "naming");
    trial_ok(trial, ks_context_open(ks_buffer_text(&trial->buffer), &options, context, &trial->err),
             "opening the manifest");
    for (size_t i = 0; i < ks_value_count(contract->provided); i++) {
        const char *name = ks_value_span(ks_object_key(contract->provided, i)).data;
        const ks_value *value = ks_value_at(contract->provided, i);
        trial_ok(trial, ks_context_provide(*context, name, value, &trial->err), name);
    }
    return *context;
}

static void close_contexts(struct trial *trial)
{
    for (size_t i = 0; i < TRIAL_CONTEXTS; i++) {
        ks_context_close(trial->contexts[i], NULL);
        trial->contexts[i] = NULL;
    }
}

void trial_reopen(struct trial *trial)
{
    close_contexts(trial);
    trial->context = trial_context(trial, 0);
}

static void use_manifest(struct trial *trial, const ks_value *manifest)
{
    trial->manifest = to_json(trial, manifest);
    trial_require(trial, trial->manifest, "its path or options are not UTF-8");
    trial_reopen(trial);
}

/* The manifest depends on what the plugin declares, so one with no slots comes first. */
static void begin(struct trial *trial)
{
    const struct contract *contract = trial->contract;
    const ks_value *manifest =
        trial_json(trial, "{\"game\":\"contract\",\"stores\":{},\"slots\":{}}");
    if (contract->plugin_path)
        manifest = with(trial, manifest, "/plugin_path/-", text(trial, contract->plugin_path));
    use_manifest(trial, manifest);

    ks_value *plugins;
    trial_ok(trial, ks_context_plugins(trial->context, &plugins, &trial->err), "listing plugins");
    trial->plugins = trial_keep(trial, plugins);
    const char *name = ks_value_get_text(contract->plugin, "/plugin", "");
    if (strcmp(contract->kind, "backend") == 0 && strcmp(name, "file") == 0)
        name = trial_has_plugin(trial, "backend", "win32") ? "win32" : "posix";
    trial->declared = trial_find_plugin(trial, contract->kind, name);
    use_manifest(trial, add_slots(trial, manifest));
}

/* Apart from trial_run(), so that longjmp() cannot disturb the variable that holds the trial. */
static void attempt(struct trial *trial, check_fn *check)
{
    if (setjmp(trial->end))
        return;
    trial_require(trial, trial->kept, "out of memory");
    begin(trial);
    check(trial);
}

void trial_run(const struct contract *contract, const char *prefix, check_fn *check,
               struct outcome *outcome)
{
    struct trial trial = {
        .contract = contract,
        .prefix = prefix,
        .kept = ks_value_new_array(),
        .outcome = outcome,
    };
    *outcome = (struct outcome){CONTRACT_PASSED};
    attempt(&trial, check);
    close_contexts(&trial);
    ks_value_release(trial.kept);
    ks_buffer_free(&trial.buffer);
    ks_error_free(trial.err);
}

static const char *slot_name(struct trial *trial, enum wiring wiring, size_t save)
{
    /* Each name begins with the one before it, to catch a store that matches by prefix. */
    return trial_format(trial, "%s-%d-1%.*s", trial->prefix, (int)wiring, (int)save, "000000");
}

ks_status trial_open(struct trial *trial, ks_context *context, enum wiring wiring, size_t save,
                     const ks_value *keys, ks_slot **slot)
{
    ks_slot_options options = {.size = sizeof options, .overrides = keys};
    return ks_slot_open(context, slot_name(trial, wiring, save), &options, slot, &trial->err);
}

ks_slot *trial_slot(struct trial *trial, size_t save, const char *keys)
{
    ks_slot *slot;
    const ks_value *overrides = keys ? trial_json(trial, keys) : NULL;
    trial_ok(trial, trial_open(trial, trial->context, WITH_PLUGIN, save, overrides, &slot),
             "opening a slot");
    return slot;
}

const ks_value *trial_list(struct trial *trial, enum wiring wiring)
{
    ks_value *slots;
    const char *pattern = family(trial, wiring);
    trial_ok(trial, ks_context_list(trial->context, pattern, 0, &slots, &trial->err), "listing");
    return trial_keep(trial, slots);
}
