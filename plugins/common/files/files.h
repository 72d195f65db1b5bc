/* A backend that keeps each save in a file of its own, over whichever os.h is linked with it. */
#ifndef COMMON_FILES_FILES_H
#define COMMON_FILES_FILES_H

#include <keepsake/backend.h>

extern const ks_option files_options[];

ks_status files_open(ks_call *call, const ks_value *options, void **self, ks_error **err);
void files_close(void *self);
bool files_holds_one_save(void *self);
ks_status files_begin(void *self, ks_call *call, const char *const *names, size_t count,
                      uint32_t timeout_ms, void **begun, ks_error **err);
ks_status files_get(void *begun, ks_call *call, ks_fetch *fetch, ks_buffer *into, ks_error **err);
ks_status files_list(void *begun, ks_call *call, const char *name, ks_list_fn *each, void *user,
                     ks_error **err);
ks_status files_put(void *begun, ks_call *call, const char *name, const char *entry, ks_span bytes,
                    ks_error **err);
ks_status files_copy(void *begun, ks_call *call, const char *name, const char *entry,
                     ks_error **err);
ks_status files_drop(void *begun, ks_call *call, const char *name, const char *entry,
                     ks_error **err);
ks_status files_commit(void *begun, ks_call *call, ks_error **err);
void files_abort(void *begun, ks_call *call);
const void *files_find_extension(const char *name);

/* The initialiser of its ks_backend. */
#define FILES_BACKEND(plugin_name, plugin_summary)                                                 \
    {                                                                                              \
        .plugin = {.size = sizeof(ks_backend),                                                     \
                   .abi = KS_ABI,                                                                  \
                   .kind = KS_PLUGIN_BACKEND,                                                      \
                   .name = (plugin_name),                                                          \
                   .summary = (plugin_summary),                                                    \
                   .options = files_options,                                                       \
                   .open = files_open,                                                             \
                   .close = files_close},                                                          \
        .durability = KS_DURABILITY_POWER_CUT, .exclusion = KS_EXCLUSION_PROCESSES,                \
        .abilities = KS_BACKEND_CONCURRENT, .begin = files_begin, .get = files_get,                \
        .put = files_put, .copy = files_copy, .remove = files_drop, .list = files_list,            \
        .commit = files_commit, .abort = files_abort, .holds_one_save = files_holds_one_save,      \
        .find_extension = files_find_extension,                                                    \
    }

#endif
