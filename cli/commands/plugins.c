/* plugins: what is installed. */
#include "commands.h"
#include "output.h"

ks_status run_plugins(struct tool *tool)
{
    ks_status status = open_plugins(tool);
    return status == KS_OK ? ks_context_plugins(tool->context, &tool->result, &tool->err) : status;
}

/* Options or actions. */
static void say_entries(struct tool *tool, const char *what, const ks_value *entries)
{
    int width = column_width(entries, "/name");
    for (size_t i = 0; i < ks_value_count(entries); i++) {
        const ks_value *entry = ks_value_at(entries, i);
        say_line(tool, "  %s %-*s  %s%s", what, width, ks_value_get_text(entry, "/name", ""),
                 ks_value_get_bool(entry, "/required", false) ? "(required) " : "",
                 ks_value_get_text(entry, "/help", ""));
    }
}

void print_plugins(struct tool *tool, const ks_value *result)
{
    for (size_t i = 0; i < ks_value_count(result); i++) {
        const ks_value *plugin = ks_value_at(result, i);
        const char *error = ks_value_get_text(plugin, "/error", NULL);
        say_line(tool, "%s %s: %s%s", ks_value_get_text(plugin, "/kind", ""),
                 ks_value_get_text(plugin, "/name", ""), error ? "does not load: " : "",
                 error ? error : ks_value_get_text(plugin, "/summary", ""));
        say_entries(tool, "option", ks_object_get(plugin, "options"));
        say_entries(tool, "action", ks_object_get(plugin, "actions"));
    }
}
