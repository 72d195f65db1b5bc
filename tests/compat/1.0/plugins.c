/* One plugin of each kind, as a stranger might have written them for release 1.0. */
#include <keepsake/backend.h>
#include <keepsake/codec.h>
#include <keepsake/filter.h>
#include <keepsake/json.h>
#include <keepsake/schema.h>
#include <stdlib.h>
#include <string.h>

#define HEAD(descriptor, its_kind)                                                                 \
    .size = sizeof(descriptor), .abi = KS_ABI, .kind = (its_kind), .name = #descriptor,            \
    .summary = "Written for 1.0"

/* The backend holds {name: {entry: bytes}}, where the save itself is the entry "". */
struct shelf {
    ks_value *committed, *staged;
};

static ks_status shelf_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    *self = calloc(1, sizeof(struct shelf));
    return *self ? KS_OK : KS_NO_MEMORY;
}

static void shelf_close(void *self)
{
    ks_value_release(((struct shelf *)self)->committed);
    free(self);
}

static ks_status shelf_begin(void *self, ks_call *call, const char *const *names, size_t count,
                             uint32_t timeout_ms, void **txn, ks_error **err)
{
    struct shelf *shelf = *txn = self;
    shelf->staged = shelf->committed ? ks_value_retain(shelf->committed) : ks_value_new_object();
    return shelf->staged ? KS_OK : KS_NO_MEMORY;
}

static ks_status shelf_get(void *txn, ks_call *call, ks_fetch *fetch, ks_buffer *into,
                           ks_error **err)
{
    const ks_value *entries = ks_object_get(((struct shelf *)txn)->staged, fetch->name);
    const ks_value *found = ks_object_get(entries, fetch->entry ? fetch->entry : "");
    if (!found)
        return KS_MISSING;
    ks_span bytes = ks_value_span(found);
    fetch->size = bytes.size;
    if (bytes.size > fetch->limit && !fetch->prefix)
        return KS_TOO_LARGE;
    return ks_buffer_append(into, bytes.data,
                            bytes.size < fetch->limit ? bytes.size : fetch->limit);
}

static ks_value *entries_of(const struct shelf *shelf, const char *name)
{
    const ks_value *entries = ks_object_get(shelf->staged, name);
    return entries ? ks_value_retain(entries) : ks_value_new_object();
}

static ks_status shelf_put(void *txn, ks_call *call, const char *name, const char *entry,
                           ks_span bytes, ks_error **err)
{
    struct shelf *shelf = txn;
    ks_value *entries = entries_of(shelf, name);
    ks_status status = ks_object_put(&entries, entry ? entry : "", ks_value_new_bytes(bytes));
    ks_status kept = ks_object_put(&shelf->staged, name, entries);
    return status == KS_OK ? kept : status;
}

static ks_status shelf_remove(void *txn, ks_call *call, const char *name, const char *entry,
                              ks_error **err)
{
    struct shelf *shelf = txn;
    ks_value *entries = entries_of(shelf, name);
    ks_status status = ks_object_remove(&entries, entry ? entry : "");
    ks_status kept = ks_object_put(&shelf->staged, name, entries);
    return status == KS_OK || status == KS_MISSING ? kept : status;
}

static ks_status shelf_list(void *txn, ks_call *call, const char *name, ks_list_fn *each,
                            void *user, ks_error **err)
{
    const ks_value *all = ((struct shelf *)txn)->staged;
    const ks_value *listed = name ? ks_object_get(all, name) : all;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(listed); i++) {
        ks_span key = ks_value_span(ks_object_key(listed, i));
        const ks_value *member = ks_value_at(listed, i);
        const ks_value *bytes = name ? member : ks_object_get(member, "");
        if (bytes && key.size)
            status = each(user, key.data, ks_value_span(bytes).size);
    }
    return status;
}

static ks_status shelf_commit(void *txn, ks_call *call, ks_error **err)
{
    struct shelf *shelf = txn;
    ks_value_release(shelf->committed);
    shelf->committed = shelf->staged;
    return KS_OK;
}

static void shelf_abort(void *txn, ks_call *call)
{
    ks_value_release(((struct shelf *)txn)->staged);
}

static const ks_backend shelf = {
    .plugin = {HEAD(shelf, KS_PLUGIN_BACKEND), .open = shelf_open, .close = shelf_close},
    .durability = KS_DURABILITY_NONE,
    .exclusion = KS_EXCLUSION_CONTEXT,
    .abilities = KS_BACKEND_ATOMIC,
    .begin = shelf_begin,
    .get = shelf_get,
    .put = shelf_put,
    .remove = shelf_remove,
    .list = shelf_list,
    .commit = shelf_commit,
    .abort = shelf_abort,
};

KS_PLUGIN_ENTRY(backend, shelf, shelf)

static ks_status label_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    *self = ks_value_retain(ks_object_get(options, "text"));
    return KS_OK;
}

static void label_close(void *self)
{
    ks_value_release(self);
}

static ks_status label_wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into,
                            ks_error **err)
{
    ks_span text = ks_value_span(self);
    ks_buffer_append(into, text.data, text.size);
    return ks_buffer_append(into, plain.data, plain.size);
}

static ks_status label_unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into,
                              ks_error **err)
{
    ks_span text = ks_value_span(self);
    if (wrapped.size < text.size || memcmp(wrapped.data, text.data, text.size) != 0)
        return ks_error_set(err, KS_FOREIGN, "unlabelled", "it lacks the label");
    return ks_buffer_append(into, wrapped.data + text.size, wrapped.size - text.size);
}

static const ks_option label_options[] = {
    {"text", KS_KIND_TEXT, KS_OPTION_REQUIRED, "What goes first"},
    {0},
};

static const ks_filter label = {
    .plugin = {HEAD(label, KS_PLUGIN_FILTER), .options = label_options, .open = label_open,
               .close = label_close},
    .wrap = label_wrap,
    .unwrap = label_unwrap,
};

KS_PLUGIN_ENTRY(filter, label, label)

static const ks_json_style compact = {.size = sizeof compact};

static ks_status digits_decode(void *self, ks_call *call, ks_span bytes, ks_value **value,
                               ks_error **err)
{
    return ks_json_read(bytes, &compact, value, NULL, err);
}

static ks_status digits_encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                               ks_error **err)
{
    return ks_json_write(value, &compact, into, err);
}

static const ks_codec digits = {
    .plugin = {HEAD(digits, KS_PLUGIN_CODEC)},
    .extension = ".txt",
    .decode = digits_decode,
    .encode = digits_encode,
};

KS_PLUGIN_ENTRY(codec, digits, digits)

static ks_status counter_initial(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    return ks_value_set_i64(value, "", 40, err);
}

static ks_status counter_check(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    if (ks_value_get_i64(*value, "", -1) < 0)
        return ks_error_format(err, KS_INVALID, "negative", "a count starts at %d", 0);
    return KS_OK;
}

static ks_status counter_add(void *self, ks_call *call, const ks_value *args, ks_value **value,
                             ks_error **err)
{
    return ks_value_set_i64(value, "", ks_value_get_i64(*value, "", 0) + 1, err);
}

static const ks_action counter_actions[] = {
    {.name = "add", .help = "Count one more", .run = counter_add},
    {.name = "clear", .help = "Start again", .flags = KS_ACTION_RESETS},
    {0},
};

static const ks_schema counter = {
    .plugin = {HEAD(counter, KS_PLUGIN_SCHEMA)},
    .initial = counter_initial,
    .load = counter_check,
    .save = counter_check,
    .actions = counter_actions,
};

KS_PLUGIN_ENTRY(schema, counter, counter)
