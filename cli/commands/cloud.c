/* conflicts, resolve and merge: the other versions of a save that a sync client leaves. */
#include "arguments.h"
#include "commands.h"
#include "files.h"
#include "output.h"

#include <string.h>

ks_status run_conflicts(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    if (status != KS_OK)
        return status;
    return ks_context_conflicts(tool->context, tool->args[0], &tool->result, &tool->err);
}

void print_conflicts(struct tool *tool, const ks_value *result)
{
    int width = column_width(result, "/slot");
    for (size_t i = 0; i < ks_value_count(result); i++) {
        const ks_value *row = ks_value_at(result, i);
        say(tool, "%-*s  %-8s  ", width, ks_value_get_text(row, "/slot", ""),
            ks_value_get_text(row, "/lineage", ""));
        if (ks_object_get(row, "file"))
            say_text(tool, ks_object_get(row, "file"));
        else
            say(tool, "(rolled back) %s", ks_value_get_text(row, "/entry", ""));
        say_time(tool, ks_value_get(row, "/meta/time"));
        say_summary(tool, ks_value_get(row, "/meta/summary"));
        say_problem(tool, ks_object_get(row, "problem"));
        end_line(tool);
    }
}

static void say_side(struct tool *tool, const ks_value *place, const char *side)
{
    say(tool, " %s ", side);
    if (ks_object_get(place, side))
        say_json(tool, ks_object_get(place, side), 0);
    else
        say(tool, "(absent)");
}

void print_merge(struct tool *tool, const ks_value *result)
{
    const ks_value *differences = ks_object_get(result, "differences");
    const ks_value *unsettled = ks_object_get(result, "unsettled");
    for (size_t i = 0; i < ks_value_count(differences) && !ks_value_count(unsettled); i++)
        say_change(tool, ks_value_at(differences, i), "(absent)");
    for (size_t i = 0; i < ks_value_count(unsettled); i++) {
        const ks_value *place = ks_value_at(unsettled, i);
        const char *at = ks_value_get_text(place, "/at", "");
        say(tool, "conflict %s:", *at ? at : "(the save)");
        say_side(tool, place, "mine");
        say(tool, ",");
        say_side(tool, place, "theirs");
        say_line(tool, ": %s", ks_value_get_text(place, "/why", ""));
    }
}

/* The places that are unsettled are the command's result, although it has failed. */
static ks_status show_unsettled(struct tool *tool, ks_status status)
{
    const ks_value *detail = status == KS_CONFLICT ? ks_error_detail(tool->err) : NULL;
    if (!ks_object_get(detail, "unsettled"))
        return status;
    tool->result = ks_value_retain(detail);
    report(tool, status);
    return KS_OK;
}

static ks_status resolve(struct tool *tool, ks_slot *slot)
{
    static const char *const words[] = {"keep", "take", "merge", NULL};
    ks_choice choice = KS_CHOICE_KEEP;
    while (words[choice - 1] && strcmp(words[choice - 1], tool->args[1]) != 0)
        choice++;
    if (!words[choice - 1])
        return wrong_call(tool, "CHOICE is keep (the stored save), take (the other) or merge");
    /* The shell completes a path, and a copy can only be in the slot's own folder. */
    const char *file = tool->args[2];
    while (file && strpbrk(file, "/\\"))
        file = strpbrk(file, "/\\") + 1;
    return show_unsettled(tool,
                          set_written(tool, slot, ks_slot_resolve(slot, file, choice, &tool->err)));
}

ks_status run_resolve(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, resolve);
}

static ks_status merge(struct tool *tool, ks_slot *slot)
{
    ks_status status = read_file(tool, tool->args[1], slot);
    if (status != KS_OK)
        return status;
    ks_span bytes = ks_buffer_span(&tool->file);
    uint32_t flags = tool->flags[FLAG_DRY_RUN] ? KS_MERGE_DRY_RUN : 0;
    status = show_unsettled(tool, ks_slot_merge(slot, bytes, flags, &tool->result, &tool->err));
    return blame(tool, tool->args[1], status);
}

ks_status run_merge(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, merge);
}
