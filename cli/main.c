/* keepsake: look at, change and repair saves. It is a client of the public API, like any game. */
#include "arguments.h"
#include "commands.h"
#include "os.h"
#include "output.h"

static ks_status run_version(struct tool *tool)
{
    if (tool->flags[FLAG_JSON])
        return ks_value_set_text(&tool->result, "/version", ks_version(), &tool->err);
    say_line(tool, "keepsake %s", ks_version());
    return KS_OK;
}

static ks_status run(struct tool *tool)
{
    if (tool->flags[FLAG_HELP]) {
        say_help(tool);
        return KS_OK;
    }
    return tool->flags[FLAG_VERSION] ? run_version(tool) : tool->command->run(tool);
}

static void print_result(struct tool *tool)
{
    if (tool->result && tool->flags[FLAG_JSON]) {
        say_json(tool, tool->result, 0);
        if (tool->output.size)
            end_line(tool);
    } else if (tool->result && tool->command->print) {
        tool->command->print(tool, tool->result);
    }
    flush_output(tool);
}

int main(int argc, char **argv)
{
    struct tool tool = {0};
    char **words = os_start(argv);
    ks_status status = words ? parse_arguments(&tool, words + (argc > 0)) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = run(&tool);
    if (status == KS_OK)
        print_result(&tool);
    report(&tool, status);
    /* Closing repeats the failure of a save, which has just been reported. */
    ks_status closed = ks_context_close(tool.context, &tool.err);
    if (closed != status)
        report(&tool, closed);

    ks_value_release(tool.defines);
    ks_value_release(tool.libraries);
    ks_value_release(tool.unsets);
    ks_value_release(tool.result);
    ks_buffer_free(&tool.file);
    ks_buffer_free(&tool.output);
    ks_error_free(tool.err);
    return tool.exit_code;
}
