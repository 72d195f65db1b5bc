#include "puppet.h"

#include <keepsake/backend.h>
#include <keepsake/codec.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct puppet puppet;

static ks_context *context;
static const char *manifest;
static ks_value *shelves[2]; /* Each store's bytes, under "<name>" or "<name>/<entry>". */

struct staging {
    ks_value **shelf;
    ks_value *staged;
};

struct key {
    char text[160];
};

static struct key key_of(const char *name, const char *entry)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%s%s%s", name, entry ? "/" : "", entry ? entry : "");
    return key;
}

static ks_status open_store(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    uint64_t shelf = ks_value_get_u64(options, "/shelf", 0);
    if (shelf > 1)
        return ks_error_set(err, KS_UNSUPPORTED, NULL, "there is no such shelf here");
    *self = &shelves[shelf];
    return KS_OK;
}

static ks_status begin(void *self, ks_call *call, const char *const *names, size_t count,
                       uint32_t timeout_ms, void **txn, ks_error **err)
{
    puppet.begins++;
    while (count && puppet.is_held) {
        puppet.is_waiting = true;
        usleep(200);
    }
    if (puppet.begin_fails)
        return puppet.begin_fails;
    for (size_t i = 0; i < count && puppet.taken; i++)
        if (strcmp(names[i], puppet.taken) == 0)
            return KS_BUSY;
    struct staging *staging = *txn = malloc(sizeof *staging);
    if (!staging)
        return KS_NO_MEMORY;
    *staging = (struct staging){self, ks_value_retain(*(ks_value **)self)};
    return KS_OK;
}

ks_status fetch_from(const ks_value *stored, ks_fetch *fetch, ks_buffer *into)
{
    ks_span bytes = ks_value_span(stored);
    if (!bytes.data)
        return KS_MISSING;
    fetch->size = bytes.size;
    if (bytes.size > fetch->limit && !fetch->prefix)
        return KS_TOO_LARGE;
    return ks_buffer_append(into, bytes.data,
                            bytes.size < fetch->limit ? bytes.size : fetch->limit);
}

static ks_status get(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err)
{
    const struct staging *staging = txn;
    if (puppet.get_fails)
        return puppet.get_fails;
    return fetch_from(ks_object_get(staging->staged, key_of(fetch->name, fetch->entry).text), fetch,
                      into);
}

static ks_status put(void *txn, ks_call *call, const char *name, const char *entry, ks_span bytes,
                     ks_error **err)
{
    struct staging *staging = txn;
    ks_status refusal = entry ? puppet.entry_put_fails : puppet.put_fails;
    if (refusal)
        return refusal;
    bytes.size -= puppet.garbles;
    return ks_object_put(&staging->staged, key_of(name, entry).text, ks_value_new_bytes(bytes));
}

static ks_status remove_one(void *txn, ks_call *call, const char *name, const char *entry,
                            ks_error **err)
{
    struct staging *staging = txn;
    ks_object_remove_span(&staging->staged, ks_span_of(key_of(name, entry).text));
    return KS_OK;
}

static ks_status list(void *txn, ks_call *call, const char *name, ks_list_fn *each, void *user,
                      ks_error **err)
{
    const ks_value *staged = ((const struct staging *)txn)->staged;
    struct key prefix = name ? key_of(name, "") : key_of("", NULL);
    size_t skipped = strlen(prefix.text);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(staged); i++) {
        const char *key = ks_value_span(ks_object_key(staged, i)).data;
        if (strncmp(key, prefix.text, skipped) == 0 && !strchr(key + skipped, '/'))
            status = each(user, key + skipped, ks_value_span(ks_value_at(staged, i)).size);
    }
    return status;
}

static void end(void *txn, ks_call *call)
{
    ks_value_release(((struct staging *)txn)->staged);
    free(txn);
}

static ks_status commit(void *txn, ks_call *call, ks_error **err)
{
    struct staging *staging = txn;
    puppet.commits++;
    if (!puppet.commit_fails || puppet.commit_lands) {
        ks_value_release(*staging->shelf);
        *staging->shelf = ks_value_retain(staging->staged);
    }
    end(txn, call);
    return puppet.commit_fails;
}

static const ks_backend backend = {
    .plugin = {sizeof backend, KS_ABI, KS_PLUGIN_BACKEND, .name = "puppet", .open = open_store,
               .options = (const ks_option[]){{"shelf", KS_KIND_U64}, {0}}},
    .abilities = KS_BACKEND_ATOMIC,
    .begin = begin,
    .get = get,
    .put = put,
    .remove = remove_one,
    .list = list,
    .commit = commit,
    .abort = end,
};

static ks_status decode(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err)
{
    puppet.decodes++;
    if (bytes.size == 0)
        return KS_MISSING;
    if (bytes.data[0] == 'v')
        return ks_error_set(err, KS_TOO_NEW, NULL, "it is of a later version");
    ks_status status = ks_json_read(bytes, NULL, value, NULL, err);
    /* This member stands for content that has gone from the game. */
    if (status == KS_OK && ks_value_unset(value, "/stale", NULL) == KS_OK)
        ks_call_change(call, "prune", "/stale", NULL, NULL);
    return status;
}

static ks_status encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                        ks_error **err)
{
    puppet.encodes++;
    return ks_json_write(value, NULL, into, err);
}

static const ks_codec codec = {
    .plugin = {sizeof codec, KS_ABI, KS_PLUGIN_CODEC, .name = "counted"},
    .extension = "",
    .kinds = KS_KINDS_ALL & ~KS_KIND_BYTES,
    .decode = decode,
    .encode = encode,
};

void puppet_close(void)
{
    puppet.is_held = false;
    ks_context_close(context, NULL);
    context = NULL;
    for (size_t i = 0; i < 2; i++) {
        ks_value_release(shelves[i]);
        shelves[i] = NULL;
    }
}

static ks_context *open_context(void)
{
    ks_context_options options = {
        .size = sizeof options,
        .manifest_text = manifest,
        .plugins = (const ks_plugin *const[]){&backend.plugin, &codec.plugin, NULL},
    };
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
    return context;
}

ks_context *puppet_context(const char *slots)
{
    puppet_close();
    memset(&puppet, 0, sizeof puppet);
    for (size_t i = 0; i < 2; i++)
        shelves[i] = ks_value_new_object();
    manifest = fixture_quote(
        scratch_format("{'stores': {'ram': 'puppet', 'old': {'plugin': 'puppet', 'shelf': 1},"
                       " 'absent': {'plugin': 'puppet', 'shelf': 2}}, 'slots': {%s}}",
                       slots));
    return open_context();
}

ks_status puppet_restart(ks_context **reopened)
{
    ks_error *error = NULL;
    ks_status status = ks_context_close(context, &error);
    *reopened = open_context();
    failure = error;
    return status;
}

ks_slot *puppet_again(void)
{
    return fixture_slot(context, "save");
}

ks_slot *puppet_slot(const char *keys)
{
    puppet_context(scratch_format("'save': {'store': 'ram', 'codec': 'counted'%s%s}",
                                  *keys ? ", " : "", keys));
    return puppet_again();
}

static ks_value **shelf_of(const char **name)
{
    bool is_old = strncmp(*name, "old:", 4) == 0;
    *name += is_old ? 4 : 0;
    return &shelves[is_old];
}

const char *puppet_read(const char *name)
{
    ks_value **shelf = shelf_of(&name);
    ks_span bytes = ks_value_span(ks_object_get(*shelf, name));
    if (!bytes.data)
        return NULL;
    char *text = (char *)scratch_format("%s", bytes.data);
    for (char *quote; (quote = strchr(text, '"'));)
        *quote = '\'';
    return text;
}

void puppet_write(const char *name, const char *text)
{
    ks_value **shelf = shelf_of(&name);
    if (text)
        ASSERT_OK(ks_object_put(shelf, name, ks_value_new_bytes(ks_span_of(fixture_quote(text)))));
    else
        ks_object_remove(shelf, name);
}

void puppet_jam(ks_slot *slot, const char *json)
{
    puppet.is_waiting = false;
    puppet.is_held = true;
    commit_json_async(slot, json);
    while (!puppet.is_waiting)
        usleep(200);
}

const char *history_of(ks_slot *slot)
{
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    fixture_keep(entries);
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(entries); i++) {
        const ks_value *entry = ks_value_at(entries, i);
        ks_value *document;
        ks_history_load(slot, ks_value_get_text(entry, "/entry", ""), &document, NULL);
        text =
            scratch_format("%s%s%s=%s", text, i ? " " : "", ks_value_get_text(entry, "/cause", ""),
                           document ? fixture_show(ks_object_get(document, "value")) : "?");
        ks_value_release(document);
    }
    return text;
}

void commit_json(ks_slot *slot, const char *json)
{
    ASSERT_OK(ks_slot_commit(slot, fixture_json(json), &failure));
}

void commit_json_async(ks_slot *slot, const char *json)
{
    ASSERT_OK(ks_slot_commit_async(slot, fixture_json(json), NULL, NULL, &failure));
}

ks_status leave_alone(void *user, ks_value **value, ks_error **err)
{
    return KS_OK;
}

ks_status add_one(void *user, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "/n", ks_value_get_i64(*value, "/n", 0) + 1, err);
}
