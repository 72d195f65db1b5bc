/* list, remove, history, restore and reset: which saves there are, and were. */
#include "commands.h"
#include "output.h"

#include <inttypes.h>

ks_status run_list(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    if (status != KS_OK)
        return status;
    return ks_context_list(tool->context, tool->args[0], 0, &tool->result, &tool->err);
}

void print_list(struct tool *tool, const ks_value *result)
{
    int width = column_width(result, "/slot");
    for (size_t i = 0; i < ks_value_count(result); i++) {
        const ks_value *row = ks_value_at(result, i);
        const ks_value *summary = ks_value_get(row, "/meta/summary");
        say(tool, "%-*s  %-9s  %9" PRIu64, width, ks_value_get_text(row, "/slot", ""),
            ks_value_get_text(row, "/state", ""), ks_value_get_u64(row, "/size", 0));
        if (summary) {
            say(tool, "  ");
            say_json(tool, summary, 0);
        }
        if (ks_value_get(row, "/problem/status"))
            say(tool, "  %s: %s", ks_value_get_text(row, "/problem/status", ""),
                ks_value_get_text(row, "/problem/message", ""));
        end_line(tool);
    }
}

static ks_status remove_save(struct tool *tool, ks_slot *slot)
{
    return set_written(tool, slot, ks_slot_remove(slot, &tool->err));
}

ks_status run_remove(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, remove_save);
}

static ks_status history(struct tool *tool, ks_slot *slot)
{
    ks_status status = tool->flags[FLAG_PURGE] ? ks_history_purge(slot, &tool->err) : KS_OK;
    return status == KS_OK ? ks_history_list(slot, &tool->result, &tool->err) : status;
}

ks_status run_history(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, history);
}

void print_history(struct tool *tool, const ks_value *result)
{
    int entry_width = column_width(result, "/entry");
    int cause_width = column_width(result, "/cause");
    for (size_t i = 0; i < ks_value_count(result); i++) {
        const ks_value *row = ks_value_at(result, i);
        say_line(tool, "%-*s  %-*s  %9" PRIu64 "%s", entry_width,
                 ks_value_get_text(row, "/entry", ""), cause_width,
                 ks_value_get_text(row, "/cause", ""), ks_value_get_u64(row, "/size", 0),
                 ks_value_get_bool(row, "/pinned", false) ? "  pinned" : "");
    }
}

static ks_status restore(struct tool *tool, ks_slot *slot)
{
    return set_written(tool, slot, ks_slot_restore(slot, tool->args[1], &tool->err));
}

ks_status run_restore(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, restore);
}

static ks_status reset(struct tool *tool, ks_slot *slot)
{
    return set_written(tool, slot, ks_slot_reset(slot, NULL, &tool->err));
}

ks_status run_reset(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, reset);
}
