/* remove, history, pin, unpin, restore and reset: the saves that there were. */
#include "commands.h"
#include "output.h"

#include <inttypes.h>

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
        say(tool, "%-*s  %-*s  %9" PRIu64, entry_width, ks_value_get_text(row, "/entry", ""),
            cause_width, ks_value_get_text(row, "/cause", ""), ks_value_get_u64(row, "/size", 0));
        say_time(tool, ks_object_get(row, "time"));
        if (ks_value_get_bool(row, "/pinned", false))
            say(tool, "  pinned");
        if (ks_object_get(row, "label")) {
            say(tool, "  ");
            say_json(tool, ks_object_get(row, "label"), 0);
        }
        say_summary(tool, ks_object_get(row, "summary"));
        end_line(tool);
    }
}

static ks_status pin(struct tool *tool, ks_slot *slot)
{
    return set_written(tool, slot, ks_slot_pin(slot, tool->args[1], &tool->err));
}

ks_status run_pin(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_AS_FOUND, pin);
}

static ks_status unpin(struct tool *tool, ks_slot *slot)
{
    return set_written(tool, slot, ks_slot_unpin(slot, tool->args[1], &tool->err));
}

ks_status run_unpin(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_AS_FOUND, unpin);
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
