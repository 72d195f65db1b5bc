/* save, list, latest and label: what a game's save menu does. */
#include "commands.h"
#include "files.h"
#include "output.h"

#include <inttypes.h>

ks_status run_save(struct tool *tool)
{
    ks_value *value = NULL, *summary = NULL;
    ks_status status = read_json(tool, tool->args[1], &value);
    if (status == KS_OK)
        status = read_json(tool, tool->flags[FLAG_SUMMARY], &summary);
    if (status == KS_OK)
        status = open_manifest(tool);
    ks_save_options options = {sizeof options, .summary = summary};
    if (status == KS_OK)
        status = ks_context_save(tool->context, tool->args[0], value, &options, &tool->result,
                                 &tool->err);
    report_warnings(tool, NULL, ks_object_get(tool->result, "warnings"));
    ks_value_release(summary);
    ks_value_release(value);
    return status;
}

ks_status run_list(struct tool *tool)
{
    uint32_t flags = (tool->flags[FLAG_LOAD] ? KS_LIST_LOAD : 0) |
                     (tool->flags[FLAG_NEWEST] ? KS_LIST_NEWEST_FIRST : 0) |
                     (tool->flags[FLAG_REMOVED] ? KS_LIST_REMOVED : 0);
    ks_status status = open_manifest(tool);
    if (status != KS_OK)
        return status;
    return ks_context_list(tool->context, tool->args[0], flags, &tool->result, &tool->err);
}

void print_list(struct tool *tool, const ks_value *result)
{
    int width = column_width(result, "/slot");
    for (size_t i = 0; i < ks_value_count(result); i++) {
        const ks_value *row = ks_value_at(result, i);
        say(tool, "%-*s  %-9s  %9" PRIu64, width, ks_value_get_text(row, "/slot", ""),
            ks_value_get_text(row, "/state", ""), ks_value_get_u64(row, "/size", 0));
        say_summary(tool, ks_value_get(row, "/meta/summary"));
        say_problem(tool, ks_object_get(row, "problem"));
        end_line(tool);
    }
}

ks_status run_latest(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    if (status == KS_OK)
        status = ks_context_latest(tool->context, tool->args[0], &tool->result, &tool->err);
    report_warnings(tool, NULL, ks_object_get(tool->result, "warnings"));
    if (status != KS_OK)
        return status;
    ks_member slot = {"slot", ks_value_retain(ks_object_get(tool->result, "slot"))};
    return set_result(tool, ks_value_new_members(&slot, 1));
}

void print_slot(struct tool *tool, const ks_value *result)
{
    say_line(tool, "%s", ks_value_get_text(result, "/slot", ""));
}

static ks_status label(struct tool *tool, ks_slot *slot)
{
    ks_value *item;
    ks_status status = read_json(tool, tool->args[2], &item);
    if (status != KS_OK)
        return status;
    return set_written(tool, slot, ks_slot_write_summary(slot, tool->args[1], item, &tool->err));
}

ks_status run_label(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_AS_FOUND, label);
}
