/*
 * starter.h. It is linked into the library, but is no part of the core: it names plugins, and like
 * them it stands on the public API alone.
 *
 * Games that have no manifest get this one at every start. So whatever changes here, the saves that
 * an earlier text wrote must still load.
 */
#include "portable/xxh64.h"

#include <keepsake/pointer.h>
#include <keepsake/starter.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 64, HASH_DIGITS = 8 };

/* Windows lets no folder have such a name. */
static bool is_device(const char *name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", NULL};
    for (const char *const *device = devices; *device; device++)
        if (strcmp(name, *device) == 0)
            return true;
    bool is_port = strncmp(name, "com", 3) == 0 || strncmp(name, "lpt", 3) == 0;
    return is_port && name[3] >= '0' && name[3] <= '9' && !name[4];
}

/*
 * The name becomes a folder on every platform, so "Star Fall!" gives "star-fall". Where that would
 * drop letters, or a symbol that is read as a word like the "+" of "N+", two games could get one
 * folder, so a hash of the whole title stands for them. A device's name gains a hash of itself.
 */
static void simplify(const char *title, char name[LONGEST_NAME + 1])
{
    size_t length = 0;
    bool drops_meaning = strpbrk(title, "#$%&*+<=>@^~");
    for (const char *at = title; *at; at++) {
        drops_meaning |= (unsigned char)*at > 0x7f || length == LONGEST_NAME;
        if (length == LONGEST_NAME)
            break;
        if (*at >= 'A' && *at <= 'Z')
            name[length++] = (char)(*at - 'A' + 'a');
        else if (strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *at))
            name[length++] = *at;
        else if (length && name[length - 1] != '-')
            name[length++] = '-';
    }
    if (drops_meaning && length > LONGEST_NAME - HASH_DIGITS - 1)
        length = LONGEST_NAME - HASH_DIGITS - 1;
    length -= length && name[length - 1] == '-';
    name[length] = '\0';
    if (drops_meaning || is_device(name))
        snprintf(name + length, LONGEST_NAME + 1 - length, "%s-%08" PRIx32, length ? "" : "game",
                 (uint32_t)xxh64(ks_span_of(drops_meaning ? title : name)));
}

static bool may_use(const ks_value *plugins, const char *kind, const char *name)
{
    for (size_t i = 0; i < ks_value_count(plugins); i++) {
        const ks_value *plugin = ks_value_at(plugins, i);
        if (strcmp(ks_value_get_text(plugin, "/kind", ""), kind) == 0 &&
            strcmp(ks_value_get_text(plugin, "/name", ""), name) == 0)
            return !ks_object_get(plugin, "error");
    }
    return !plugins;
}

static void write_progress_slot(ks_buffer *text, const ks_value *plugins)
{
    bool zstd = may_use(plugins, "filter", "zstd");
    bool frame = may_use(plugins, "filter", "frame");
    ks_buffer_format(text,
                     "    \"save\": {\n      \"store\": \"disk\",\n      \"codec\": \"%s\",\n",
                     may_use(plugins, "codec", "cbor") ? "cbor" : "json");
    if (zstd || frame)
        ks_buffer_format(text, "      \"filters\": [%s%s%s],\n", zstd ? "\"zstd\"" : "",
                         zstd && frame ? ", " : "", frame ? "\"frame\"" : "");
    /* Rules refuse a later release's save. Only a frame has room for any value's version. */
    if (may_use(plugins, "schema", "rules"))
        ks_buffer_format(text, "      \"schema\": %s,\n",
                         frame ? "{ \"plugin\": \"rules\", \"version\": 1 }" : "\"rules\"");
    ks_buffer_format(text, "      \"history\": 3,\n      \"recover\": true\n    },\n");
}

static ks_status write_manifest(ks_buffer *text, const char *game, const ks_value *plugins)
{
    ks_buffer_format(text,
                     "{\n"
                     "  \"game\": \"%s\",\n"
                     "  \"stores\": {\n"
                     "    \"disk\": { \"plugin\": \"file\", \"root\": \"${user_data}/${game}\" }\n"
                     "  },\n"
                     "  \"slots\": {\n",
                     game);
    write_progress_slot(text, plugins);
    ks_buffer_format(text,
                     "    \"save-*\": { \"like\": \"save\" },\n"
                     "    \"auto-*\": { \"like\": \"save\", \"rotate\": 3 },\n"
                     "    \"settings\": { \"store\": \"disk\", \"codec\": \"json\", %s"
                     "\"history\": 1, \"recover\": true },\n",
                     may_use(plugins, "schema", "rules") ? "\"schema\": \"rules\", " : "");
    return ks_buffer_format(text, "    \"*\": { \"like\": \"save\" }\n"
                                  "  },\n"
                                  "  \"platforms\": {\n"
                                  "    \"web\": { \"stores\": { \"disk\": "
                                  "{ \"plugin\": \"indexeddb\", \"database\": \"${game}\" } } }\n"
                                  "  }\n"
                                  "}\n");
}

ks_status ks_starter_manifest(const char *title, const ks_value *plugins, ks_buffer *into,
                              ks_error **err)
{
    char game[LONGEST_NAME + 1];
    simplify(title ? title : "", game);
    if (!*game)
        return ks_error_set(err, KS_MISUSE, NULL, "the game needs a name with a letter or a digit");
    bool has_store = may_use(plugins, "backend", "posix") || may_use(plugins, "backend", "win32") ||
                     may_use(plugins, "backend", "indexeddb");
    if (!has_store || !may_use(plugins, "codec", "json"))
        return ks_error_set(err, KS_CONFIG, NULL,
                            "a starter manifest needs the json codec and the file backend, and "
                            "`keepsake plugins` does not find both");
    if (write_manifest(into, game, plugins) != KS_OK || !ks_buffer_text(into))
        return ks_error_set(err, KS_NO_MEMORY, NULL, NULL);
    return KS_OK;
}
