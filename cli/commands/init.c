/* init: a manifest fit to ship, from the plugins that are installed. */
#include "commands.h"
#include "files.h"
#include "os.h"
#include "output.h"

#include <errno.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

/* The name becomes a folder on every platform, so "Star Fall!" gives "star-fall". */
static void simplify(const char *title, char name[LONGEST_NAME + 1])
{
    size_t length = 0;
    for (; *title && length < LONGEST_NAME; title++) {
        if (*title >= 'A' && *title <= 'Z')
            name[length++] = (char)(*title - 'A' + 'a');
        else if (strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *title))
            name[length++] = *title;
        else if (length && name[length - 1] != '-')
            name[length++] = '-';
    }
    name[length - (length && name[length - 1] == '-')] = '\0';
}

static ks_status choose_name(struct tool *tool, char name[LONGEST_NAME + 1])
{
    ks_buffer folder = {0};
    const char *title = tool->args[0];
    if (!title && os_absolute(".", &folder))
        title = strrchr(folder.data, '/');
    simplify(title ? title : "", name);
    ks_buffer_free(&folder);
    if (!*name)
        return ks_error_set(
            &tool->err, KS_MISUSE, NULL,
            "the game needs a name of Latin letters or digits: `keepsake init GAME`");
    return KS_OK;
}

static void write_progress_slot(ks_buffer *text, const ks_value *plugins)
{
    bool zstd = find_plugin(plugins, "filter", "zstd");
    bool frame = find_plugin(plugins, "filter", "frame");
    ks_buffer_format(text,
                     "    \"save\": {\n      \"store\": \"disk\",\n      \"codec\": \"%s\",\n",
                     find_plugin(plugins, "codec", "cbor") ? "cbor" : "json");
    if (zstd || frame)
        ks_buffer_format(text, "      \"filters\": [%s%s%s],\n", zstd ? "\"zstd\"" : "",
                         zstd && frame ? ", " : "", frame ? "\"frame\"" : "");
    /* The frame records the version, so that a later release's save is known as too new. */
    if (frame && find_plugin(plugins, "schema", "rules"))
        ks_buffer_format(text, "      \"schema\": { \"plugin\": \"rules\", \"version\": 1 },\n");
    ks_buffer_format(text, "      \"history\": 3,\n      \"recover\": true\n    },\n");
}

static ks_status compose(struct tool *tool, const char *game, const ks_value *plugins)
{
    if (!find_plugin(plugins, "codec", "json") ||
        !(find_plugin(plugins, "backend", "posix") || find_plugin(plugins, "backend", "win32")))
        return ks_error_set(&tool->err, KS_CONFIG, NULL,
                            "a starter manifest needs the json codec and the file backend, and "
                            "`keepsake plugins` does not find both");
    ks_buffer_format(&tool->file,
                     "{\n"
                     "  \"game\": \"%s\",\n"
                     "  \"stores\": {\n"
                     "    \"disk\": { \"plugin\": \"file\", \"root\": \"${user_data}/${game}\" }\n"
                     "  },\n"
                     "  \"slots\": {\n",
                     game);
    write_progress_slot(&tool->file, plugins);
    return ks_buffer_format(&tool->file,
                            "    \"save-*\": { \"like\": \"save\" },\n"
                            "    \"auto-*\": { \"like\": \"save\", \"rotate\": 3 },\n"
                            "    \"settings\": { \"store\": \"disk\", \"codec\": \"json\", "
                            "\"history\": 1, \"recover\": true }\n"
                            "  }\n"
                            "}\n");
}

static ks_status write_manifest(struct tool *tool, const char *game)
{
    const char *path = manifest_path(tool);
    if (!os_write_whole(path, ks_buffer_span(&tool->file), false))
        return errno == EEXIST ? ks_error_format(&tool->err, KS_CONFLICT, NULL,
                                                 "%s already exists, and is left as it is", path)
                               : file_error(tool, "write", path);
    ks_member members[] = {{"manifest", new_valid_text(path)}, {"game", ks_value_new_text(game)}};
    return set_result(tool, ks_value_new_members(members, 2));
}

ks_status run_init(struct tool *tool)
{
    char game[LONGEST_NAME + 1];
    ks_value *plugins = NULL;
    ks_status status = choose_name(tool, game);
    if (status == KS_OK)
        status = ks_context_open(NULL, NULL, &tool->context, &tool->err);
    if (status == KS_OK)
        status = ks_context_plugins(tool->context, &plugins, &tool->err);
    if (status == KS_OK)
        status = compose(tool, game, plugins);
    ks_value_release(plugins);
    return status == KS_OK ? write_manifest(tool, game) : status;
}

void print_init(struct tool *tool, const ks_value *result)
{
    say_line(tool, "wrote %s for the game \"%s\", with the slots save, save-*, auto-* and settings",
             manifest_path(tool), ks_value_get_text(result, "/game", ""));
}
