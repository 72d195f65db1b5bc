/* A plugin with an extension, as a stranger might have written it for release 1.1. */
#include <keepsake/filter.h>
#include <string.h>

static ks_status mark_wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into,
                           ks_error **err)
{
    ks_buffer_append(into, "!", 1);
    return ks_buffer_append(into, plain.data, plain.size);
}

static ks_status mark_unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into,
                             ks_error **err)
{
    if (wrapped.size == 0 || wrapped.data[0] != '!')
        return ks_error_set(err, KS_DAMAGED, "unmarked", "it lacks the mark");
    return ks_buffer_append(into, wrapped.data + 1, wrapped.size - 1);
}

static ks_status mark_salvage(void *self, ks_call *call, ks_span wrapped, ks_salvage *salvage,
                              ks_buffer *into, ks_error **err)
{
    if (wrapped.size == 0)
        return KS_DAMAGED;
    ks_buffer_append(salvage->loss, "the mark", strlen("the mark"));
    return ks_buffer_append(into, wrapped.data + 1, wrapped.size - 1);
}

static const void *mark_find_extension(const char *name)
{
    static const ks_filter_salvage salvage = {mark_salvage};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &salvage : NULL;
}

static const ks_filter mark = {
    .plugin = {.size = sizeof mark,
               .abi = KS_ABI,
               .kind = KS_PLUGIN_FILTER,
               .name = "mark",
               .summary = "Written for 1.1"},
    .wrap = mark_wrap,
    .unwrap = mark_unwrap,
    .find_extension = mark_find_extension,
};

KS_PLUGIN_ENTRY(filter, mark, mark)
