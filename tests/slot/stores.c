#include "stores.h"

#include <keepsake/backend.h>
#include <keepsake/filter.h>

#include <stdlib.h>
#include <string.h>

struct hooked hooked;

static ks_context *context;
static bool on_lmdb;

/* The hooked backend changes its bytes at once, so it suits only writes that succeed. */

static ks_status open_store(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    *self = calloc(1, sizeof(ks_value *));
    return *self ? KS_OK : KS_NO_MEMORY;
}

static void close_store(void *self)
{
    ks_value_release(*(ks_value **)self);
    free(self);
}

static ks_status begin(void *self, ks_call *call, const char *const *names, size_t count,
                       uint32_t timeout_ms, void **txn, ks_error **err)
{
    void (*hook)(void) = hooked.before_next_read;
    hooked.before_next_read = NULL;
    if (hook)
        hook();
    *txn = self;
    return KS_OK;
}

static const char *pointer_to(const char *name, const char *entry)
{
    return entry ? scratch_format("/histories/%s/%s", name, entry)
                 : scratch_format("/saves/%s", name);
}

static ks_status get(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err)
{
    return fetch_from(ks_value_get(*(ks_value **)txn, pointer_to(fetch->name, fetch->entry)), fetch,
                      into);
}

static ks_status put(void *txn, ks_call *call, const char *name, const char *entry, ks_span bytes,
                     ks_error **err)
{
    return ks_value_set(txn, pointer_to(name, entry), ks_value_new_bytes(bytes), err);
}

static ks_status remove_one(void *txn, ks_call *call, const char *name, const char *entry,
                            ks_error **err)
{
    ks_value_unset(txn, pointer_to(name, entry), NULL);
    return KS_OK;
}

static ks_status list(void *txn, ks_call *call, const char *name, ks_list_fn *each, void *user,
                      ks_error **err)
{
    const ks_value *all =
        ks_value_get(*(ks_value **)txn, name ? scratch_format("/histories/%s", name) : "/saves");
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(all); i++)
        status = each(user, ks_value_span(ks_object_key(all, i)).data,
                      ks_value_span(ks_value_at(all, i)).size);
    return status;
}

static ks_status commit(void *txn, ks_call *call, ks_error **err)
{
    return KS_OK;
}

static void end(void *txn, ks_call *call)
{
}

static ks_status scrub(void *self, ks_call *call, const char *const *names, size_t count,
                       uint32_t flags, uint32_t timeout_ms, ks_error **err)
{
    hooked.scrubbed_names = count;
    hooked.scrub_flags = flags;
    hooked.scrubs += hooked.scrub_fails == KS_OK;
    return hooked.scrub_fails;
}

static const void *find_extension(const char *name)
{
    static const ks_backend_quota quota = {HOOKED_QUOTA};
    static const ks_backend_scrub scrubber = {.run = scrub};
    if (strcmp(name, KS_EXTENSION_QUOTA) == 0)
        return &quota;
    return strcmp(name, KS_EXTENSION_SCRUB) == 0 ? &scrubber : NULL;
}

static const ks_backend backend = {
    .plugin = {sizeof backend, KS_ABI, KS_PLUGIN_BACKEND, .name = "hooked", .open = open_store,
               .close = close_store},
    .begin = begin,
    .get = get,
    .put = put,
    .remove = remove_one,
    .list = list,
    .commit = commit,
    .abort = end,
    .find_extension = find_extension,
};

/* The stranger's filter only puts its mark in front. */

static const char mark[] = "STRANGE:";

static ks_match recognise(ks_span bytes)
{
    bool is_marked = bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
    return is_marked ? KS_MATCH_YES : KS_MATCH_NO;
}

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    ks_buffer_append(into, mark, strlen(mark));
    return ks_buffer_append(into, plain.data, plain.size);
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    if (recognise(wrapped) == KS_MATCH_NO)
        return KS_FOREIGN;
    return ks_buffer_append(into, wrapped.data + strlen(mark), wrapped.size - strlen(mark));
}

static const ks_filter stranger = {
    .plugin = {sizeof stranger, KS_ABI, KS_PLUGIN_FILTER, .name = "stranger"},
    .wrap = wrap,
    .unwrap = unwrap,
    .recognise = recognise,
};

const char *store_in(const char *folder)
{
    return on_lmdb ? scratch_format("{'plugin': 'lmdb', 'path': '%s/saves.lmdb',"
                                    " 'timeout_ms': 2000}",
                                    folder)
                   : scratch_format("{'plugin': 'file', 'root': '%s'}", folder);
}

bool needs_files(void)
{
    if (on_lmdb)
        suite_skip("it handles the files themselves");
    return !on_lmdb;
}

void release_close(void)
{
    ks_context_close(context, NULL);
    context = NULL;
}

ks_context *release_with(const char *stores, const char *slots)
{
    release_close();
    ks_context_options options = {
        .size = sizeof options,
        .manifest_text = fixture_quote(scratch_format(
            "{'stores': {'new': %s, 'old': %s, 'hooked': 'hooked'%s%s}, 'slots': {%s}}",
            store_in("new"), store_in("old"), *stores ? ", " : "", stores, slots)),
        .plugins = (const ks_plugin *const[]){&backend.plugin, &stranger.plugin, NULL},
    };
    ASSERT_OK(ks_context_open(scratch_path("keepsake.json"), &options, &context, &failure));
    ASSERT_OK(ks_context_define(context, "save_key", "a key for tests", &failure));
    return context;
}

ks_context *release(const char *slots)
{
    return release_with("", slots);
}

ks_slot *release_again(void)
{
    return fixture_slot(context, "save");
}

ks_slot *release_slot(const char *keys)
{
    release(scratch_format("'model': {'store': 'new', 'codec': 'json'},"
                           "'save': {'like': 'model'%s%s}",
                           *keys ? ", " : "", keys));
    return release_again();
}

void commit_each(ks_slot *slot, int first, int last)
{
    for (int n = first; n <= last; n++)
        commit_json(slot, scratch_format("%d", n));
}

const char *warnings_of(ks_slot *slot)
{
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(warnings); i++)
        text = scratch_format("%s%s\n", text, ks_value_span(ks_value_at(warnings, i)).data);
    return text;
}

void assert_holds(const char *text, const char *words, const char *file, unsigned line)
{
    CU_assertImplementation(strstr(text, words) != NULL, line,
                            scratch_format("<%s> lacks <%s>", text, words), file, "", false);
}

/* A release must close while its test's folder is still there. */
static const struct test *running;

static void run_and_close(void)
{
    const struct test *test = running;
    while (strcmp(test->name, CU_get_current_test()->pName) != 0)
        test++;
    hooked = (struct hooked){0};
    if (!on_lmdb || needs("lmdb"))
        test->run();
    release_close();
    puppet_close();
}

int stores_run(const struct test *tests, size_t count, int argc, char **argv)
{
    struct test *wrapped = calloc(count, sizeof *wrapped);
    if (!wrapped)
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++)
        wrapped[i] = (struct test){tests[i].name, run_and_close};
    running = tests;
    int exit_code = suite_run("on files", wrapped, count, argc, argv);
    on_lmdb = true;
    if (suite_run("on lmdb", wrapped, count, argc, argv) == EXIT_FAILURE)
        exit_code = EXIT_FAILURE;
    free(wrapped);
    return exit_code;
}
