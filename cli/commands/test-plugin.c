/* test-plugin: the contract suite, on anyone's plugin. */
#include "arguments.h"
#include "commands.h"
#include "contract/contract.h"
#include "files.h"
#include "os.h"
#include "output.h"

#include <inttypes.h>
#include <string.h>

static ks_status check_kind(struct tool *tool, const char *kind)
{
    static const char *const kinds[] = {"backend", "filter", "codec", "schema", NULL};
    for (const char *const *known = kinds; *known; known++)
        if (strcmp(kind, *known) == 0)
            return KS_OK;
    return unknown_word(tool, "kind", kind, kinds);
}

static ks_status read_patience(struct tool *tool, unsigned *patience)
{
    ks_value *number = NULL;
    if (!tool->flags[FLAG_TIMEOUT])
        return KS_OK;
    ks_json_read(ks_span_of(tool->flags[FLAG_TIMEOUT]), NULL, &number, NULL, NULL);
    uint64_t seconds = ks_value_get_u64(number, "", 0);
    ks_value_release(number);
    *patience = (unsigned)seconds;
    if (seconds < 1 || seconds > 86400)
        return wrong_call(tool, "--timeout takes whole seconds, from 1 to 86400");
    return KS_OK;
}

/* Take the plugin's name from that of its module, FOLDER/KIND-NAME.so, and give the folder. */
static ks_status locate_module(struct tool *tool, ks_value **plugin, ks_buffer *folder)
{
    const char *kind = tool->args[0];
    const char *path = ks_value_get_text(*plugin, "/plugin", "");
    if (!os_absolute(path, folder))
        return ks_error_format(&tool->err, KS_MISUSE, NULL, "there is no module %s", path);
    char *file = strrchr(folder->data, '/');
    *file++ = '\0';
    if (strncmp(file, kind, strlen(kind)) != 0 || file[strlen(kind)] != '-')
        return ks_error_format(&tool->err, KS_MISUSE, NULL,
                               "%s is not a %s's module: its name must begin with \"%s-\"", path,
                               kind, kind);
    const char *name = file + strlen(kind) + 1;
    return ks_object_put(plugin, "plugin",
                         ks_value_new_text_span((ks_span){name, strcspn(name, ".")}));
}

static ks_status read_plugin(struct tool *tool, ks_value **plugin, ks_buffer *folder)
{
    const char *given = tool->args[1];
    ks_status status = *given == '{' || strcmp(given, "-") == 0
                           ? read_json(tool, given, plugin)
                           : ks_value_set_text(plugin, "/plugin", given, &tool->err);
    if (status != KS_OK)
        return status;
    const char *name = ks_value_get_text(*plugin, "/plugin", NULL);
    if (!name)
        return wrong_call(tool, "the object must name its \"plugin\"");
    return strpbrk(name, "./\\") ? locate_module(tool, plugin, folder) : KS_OK;
}

/* Verdicts are shown as they come, since a suite can take a while. */
static void record(void *user, const char *check, enum contract_verdict verdict, const char *detail)
{
    struct tool *tool = user;
    const char *name = contract_verdict_name(verdict);
    ks_member members[] = {
        {"check", ks_value_new_text(check)},
        {"verdict", ks_value_new_text(name)},
        {"detail", new_valid_text(detail)},
    };
    uint64_t count = ks_value_get_u64(ks_object_get(tool->result, name), "", 0);
    report(tool, ks_object_put(&tool->result, name, ks_value_new_u64(count + 1)));
    report(tool, ks_value_set(&tool->result, "/checks/-", ks_value_new_members(members, 3), NULL));
    if (tool->flags[FLAG_JSON])
        return;
    say_line(tool, "%-7s  %s%s%s", verdict == CONTRACT_FAILED ? "FAILED" : name, check,
             *detail ? ": " : "", detail);
    flush_output(tool);
}

static ks_status run_suite(struct tool *tool, struct contract contract)
{
    ks_member counts[] = {
        {"passed", ks_value_new_u64(0)},
        {"failed", ks_value_new_u64(0)},
        {"skipped", ks_value_new_u64(0)},
    };
    ks_status status = set_result(tool, ks_value_new_members(counts, 3));
    if (status != KS_OK)
        return status;
    ks_buffer *scratch = &tool->file;
    scratch->size = 0;
    if (!os_make_temporary_folder(scratch))
        return file_error(tool, "make", "a temporary folder");

    /* A backend's paths are written to. Those of the other kinds are the user's files, to read. */
    contract.folder = strcmp(contract.kind, "backend") == 0 ? scratch->data : ".";
    bool unusable = false;
    contract.unusable = &unusable;
    if (contract_run(&contract))
        report(tool, ks_error_format(
                         &tool->err, unusable ? KS_CONFIG : KS_INVALID, NULL, "the %s \"%s\" %s",
                         contract.kind, ks_value_get_text(contract.plugin, "/plugin", ""),
                         unusable ? "cannot be used as it is given" : "breaks its contract"));
    if (!os_remove_tree(scratch->data))
        report(tool, file_error(tool, "remove", scratch->data));
    return KS_OK;
}

ks_status run_test_plugin(struct tool *tool)
{
    ks_value *plugin = NULL;
    ks_buffer folder = {0};
    struct contract contract = {
        .kind = tool->args[0],
        .report = record,
        .user = tool,
        .provided = tool->defines,
    };
    ks_status status = check_kind(tool, contract.kind);
    if (status == KS_OK)
        status = read_patience(tool, &contract.patience);
    if (status == KS_OK)
        status = read_plugin(tool, &plugin, &folder);
    contract.plugin = plugin;
    contract.plugin_path = folder.data;
    if (status == KS_OK)
        status = run_suite(tool, contract);
    ks_value_release(plugin);
    ks_buffer_free(&folder);
    return status;
}

void print_test_plugin(struct tool *tool, const ks_value *result)
{
    say_line(tool, "%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " skipped",
             ks_value_get_u64(result, "/passed", 0), ks_value_get_u64(result, "/failed", 0),
             ks_value_get_u64(result, "/skipped", 0));
}
