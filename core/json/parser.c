#include "parser.h"

#include <string.h>

struct jansson jansson = {
    json_loadb,       json_delete,      json_array_size,   json_array_get,
    json_object_size, json_object_getn, json_string_value, json_string_length,
};

/*
 * ELF binds each name to its first definition in the program, so ask jansson's library itself. A
 * jansson that the build has put inside this library has names of its own, and needs no such care.
 */
#if defined(__ELF__) && !defined(JANSSON_IS_INSIDE)
#include <dlfcn.h>

/* A static build need not link these. */
#pragma weak dladdr
#pragma weak dlsym
#pragma weak dlclose

static void rebind(void *library, const char *name, void *function)
{
    void *found = dlsym(library, name);
    if (found)
        memcpy(function, &found, sizeof found);
}

__attribute__((constructor)) static void rebind_all(void)
{
    Dl_info holder;
    if (!dladdr || !dlsym || !dlclose || !dladdr(jansson_version_str(), &holder))
        return;
    /* glibc warns at any wholly static link that names dlopen(). */
    void *(*open_library)(const char *path, int flags) = NULL;
    rebind(RTLD_DEFAULT, "dlopen", &open_library);
    void *library = open_library ? open_library(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return;
    rebind(library, "json_loadb", &jansson.loadb);
    rebind(library, "json_delete", &jansson.delete_tree);
    rebind(library, "json_array_size", &jansson.array_size);
    rebind(library, "json_array_get", &jansson.array_get);
    rebind(library, "json_object_size", &jansson.object_size);
    rebind(library, "json_object_getn", &jansson.object_getn);
    rebind(library, "json_string_value", &jansson.string_value);
    rebind(library, "json_string_length", &jansson.string_length);
    dlclose(library);
}
#endif

bool parser_says(const json_error_t *found, const char *words)
{
    return strncmp(found->text, words, strlen(words)) == 0;
}

ks_status parser_load(ks_span text, json_t **tree, json_error_t *found)
{
    *found = (json_error_t){0};
    *tree = jansson.loadb(text.data, text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, found);
    if (*tree)
        return KS_OK;
    /* Short of memory, jansson says nothing, or takes a valid string for an unknown token. */
    bool is_short = !*found->text || json_error_code(found) == json_error_out_of_memory ||
                    parser_says(found, "invalid token") ||
                    parser_says(found, "string or '}' expected near '\"");
    return is_short ? KS_NO_MEMORY : KS_DAMAGED;
}
