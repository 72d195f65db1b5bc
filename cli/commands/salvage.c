/* salvage: what is left of a damaged file, as a new one. */
#include "arguments.h"
#include "commands.h"
#include "edits.h"
#include "files.h"
#include "os.h"
#include "output.h"

#include <string.h>

/* Replacing nothing is what keeps OUT from being FILE, or the save of some slot. */
static ks_status check_destination(struct tool *tool, const char *path)
{
    if (strcmp(path, "-") == 0)
        return wrong_call(tool, "OUT must be a file, since the report goes to standard output");
    if (os_path_kind(path) != PATH_ABSENT)
        return ks_error_format(&tool->err, KS_MISUSE, NULL,
                               "%s exists already, and salvage replaces nothing", path);
    return KS_OK;
}

static ks_status describe(struct tool *tool, const ks_value *report)
{
    ks_member members[] = {
        {"file", new_valid_text(tool->args[2])},
        {"lost", ks_value_retain(ks_object_get(report, "lost"))},
        {"incomplete", ks_value_retain(ks_object_get(report, "incomplete"))},
        {"changes", ks_value_retain(ks_object_get(report, "changes"))},
    };
    return set_result(tool, ks_value_new_members(members, 4));
}

static ks_status salvage_file(struct tool *tool, ks_slot *slot, struct edits *edits)
{
    const char *from = tool->args[1], *to = tool->args[2];
    ks_status status = read_file(tool, from, slot);
    if (status != KS_OK)
        return status;

    ks_buffer rescued = {0};
    ks_value *report;
    edits_suit(tool, slot, edits);
    status = ks_slot_salvage(slot, ks_buffer_span(&tool->file), edits->list ? edits_apply : NULL,
                             edits, &rescued, &report, &tool->err);
    status = blame(tool, from, status);
    report_warnings(tool, from, ks_object_get(report, "warnings"));
    if (status == KS_OK)
        status = describe(tool, report);
    if (status == KS_OK && !os_write_whole(to, ks_buffer_span(&rescued), false))
        status = file_error(tool, "write", to);
    ks_value_release(report);
    ks_buffer_free(&rescued);
    return status;
}

ks_status run_salvage(struct tool *tool)
{
    ks_slot *slot = NULL;
    struct edits edits = {0};
    ks_status status = check_destination(tool, tool->args[2]);
    if (status == KS_OK)
        status = edits_read(tool, tool->args + 3, &edits);
    if (status == KS_OK)
        status = open_slot(tool, tool->args[0], OPEN_UNREAD, &slot);
    if (status == KS_OK)
        status = salvage_file(tool, slot, &edits);
    ks_value_release(edits.list);
    return close_slot(tool, slot, status);
}

void print_salvage(struct tool *tool, const ks_value *result)
{
    const ks_value *lost = ks_object_get(result, "lost");
    const ks_value *incomplete = ks_object_get(result, "incomplete");
    const ks_value *changes = ks_object_get(result, "changes");
    say_line(tool, "%s", ks_value_count(lost) ? "damage:" : "no damage was found");
    for (size_t i = 0; i < ks_value_count(lost); i++) {
        say(tool, "  ");
        say_text(tool, ks_value_at(lost, i));
        end_line(tool);
    }
    for (size_t i = 0; i < ks_value_count(incomplete); i++) {
        say(tool, i ? ", " : "may lack members: the top level");
        say_text(tool, ks_value_at(incomplete, i));
    }
    if (ks_value_count(incomplete))
        end_line(tool);
    if (ks_value_count(changes))
        say_line(tool, "changed by loading:");
    say_changes(tool, changes);
    say_line(tool, "wrote %s", ks_value_get_text(result, "/file", ""));
}
