/* A game's own functions: from the game, or from a library for a program that is not the game. */
#include "context.h"

#include "platform/platform.h"

#define ENTRY_NAME "keepsake_functions"

typedef ks_status functions_entry_fn(ks_context *context, ks_error **err);

/* A library's `user` pointers are not of the type that the context's destructor takes. */
static THREAD_LOCAL bool is_in_library;

ks_status ks_context_provide_function(ks_context *context, const char *name, ks_update_fn *function,
                                      void *user, ks_error **err)
{
    ks_status status =
        host_add_function(&context->host, name, (struct function){function, user}, !is_in_library);
    return error_return(err, status, NULL);
}

/* The path is made absolute, or the system would search its own folders for a bare name. */
static ks_status open_library(const char *path, void **library, ks_error **err)
{
    if (!libraries_can_load)
        return ks_error_set(err, KS_UNSUPPORTED, NULL, "a static build loads no libraries");
    ks_buffer absolute = {0};
    ks_status status = path_absolute(path, &absolute, err);
    if (status == KS_OK)
        status =
            ks_buffer_text(&absolute) ? library_open(absolute.data, library, err) : KS_NO_MEMORY;
    ks_buffer_free(&absolute);
    if (status == KS_MISSING)
        return ks_error_set(err, KS_CONFIG, NULL, "there is no such file");
    return status;
}

/* Once its entry has run the library stays open, since anything may point into it. */
static ks_status load(ks_context *context, const char *path, ks_error **err)
{
    void *library = NULL;
    TRY(open_library(path, &library, err));
    functions_entry_fn *entry =
        (functions_entry_fn *)(void (*)(void))library_entry(library, ENTRY_NAME);
    if (entry) {
        bool was_in_library = is_in_library;
        is_in_library = true;
        ks_status status = entry(context, err);
        is_in_library = was_in_library;
        return status;
    }
    library_close(library);
    return ks_error_set(err, KS_CONFIG, NULL,
                        "it does not export " ENTRY_NAME "; define that with KS_FUNCTIONS_ENTRY");
}

ks_status ks_context_load_functions(ks_context *context, const char *path, ks_error **err)
{
    if (!path)
        return ks_error_set(err, KS_MISUSE, NULL, "there is no path to load functions from");
    ks_error *error = NULL;
    ks_status status = load(context, path, &error);
    status = ks_error_prefix(&error, status, "cannot load functions from %s", path);
    return error_return(err, status, error);
}
