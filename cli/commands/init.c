/* init: a manifest fit to ship, from the plugins that are installed. */
#include "commands.h"
#include "files.h"
#include "os.h"
#include "output.h"

#include <errno.h>
#include <string.h>

static ks_status compose(struct tool *tool, const ks_value *plugins)
{
    ks_buffer folder = {0};
    const char *title = tool->args[0];
    if (!title && os_absolute(".", &folder))
        title = strrchr(folder.data, '/') + 1;
    ks_status status = ks_starter_manifest(title, plugins, &tool->file, &tool->err);
    ks_buffer_free(&folder);
    if (status == KS_MISUSE)
        return ks_error_set(&tool->err, status, NULL,
                            "the game needs a name with a letter or a digit: `keepsake init GAME`");
    return status;
}

static ks_status write_manifest(struct tool *tool)
{
    const char *path = manifest_path(tool);
    if (!os_write_whole(path, ks_buffer_span(&tool->file), false))
        return errno == EEXIST ? ks_error_format(&tool->err, KS_CONFLICT, NULL,
                                                 "%s already exists, and is left as it is", path)
                               : file_error(tool, "write", path);
    ks_value *manifest;
    ks_status status = ks_json_read(ks_buffer_span(&tool->file), NULL, &manifest, NULL, &tool->err);
    if (status != KS_OK)
        return status;
    ks_member members[] = {{"manifest", new_valid_text(path)},
                           {"game", ks_value_retain(ks_object_get(manifest, "game"))}};
    ks_value_release(manifest);
    return set_result(tool, ks_value_new_members(members, 2));
}

ks_status run_init(struct tool *tool)
{
    ks_value *plugins = NULL;
    ks_status status = ks_context_open(NULL, NULL, &tool->context, &tool->err);
    if (status == KS_OK)
        status = ks_context_plugins(tool->context, &plugins, &tool->err);
    if (status == KS_OK)
        status = compose(tool, plugins);
    ks_value_release(plugins);
    return status == KS_OK ? write_manifest(tool) : status;
}

void print_init(struct tool *tool, const ks_value *result)
{
    say_line(tool,
             "wrote %s for the game \"%s\", with the slots save, save-*, auto-* and settings, "
             "and * for any other",
             manifest_path(tool), ks_value_get_text(result, "/game", ""));
}
