/* get, set, unset, do and view: a save's value. */
#include "commands.h"
#include "edits.h"
#include "files.h"
#include "output.h"

void print_value(struct tool *tool, const ks_value *result)
{
    say_json(tool, result, 2);
    if (tool->output.size)
        end_line(tool);
}

static ks_status get(struct tool *tool, ks_slot *slot)
{
    ks_status status = require_sound(tool, slot);
    if (status != KS_OK)
        return status;
    const char *pointer = tool->args[1] ? tool->args[1] : "";
    const ks_value *value = ks_value_get(ks_slot_value(slot), pointer);
    if (!value)
        return ks_error_format(&tool->err, KS_MISSING, NULL, "slot \"%s\" has nothing at %s",
                               tool->args[0], pointer);
    return set_result(tool, ks_value_retain(value));
}

ks_status run_get(struct tool *tool)
{
    ks_status status = tool->args[1] ? check_pointer(tool, tool->args[1]) : KS_OK;
    return status == KS_OK ? with_slot(tool, tool->args[0], OPEN_AS_GAME, get) : status;
}

/* Add to the message of the failure `status` what to do about it. */
static ks_status edit_slot(struct tool *tool, ks_slot *slot, struct edits *edits)
{
    bool is_refused = ks_slot_state(slot) == KS_STATE_REFUSED;
    ks_status problem = ks_error_status(ks_slot_problem(slot));
    edits_suit(tool, slot, edits);
    if (!is_refused || !tool->flags[FLAG_MEND]) {
        ks_status status = ks_slot_update(slot, edits_apply, edits, &tool->err);
        if (status == KS_PROTECTED && problem == KS_INVALID)
            return advise(tool, status, "to change it, add --mend");
        return status;
    }
    ks_status status = ks_slot_mend(slot, edits_apply, edits, &tool->err);
    if (status == KS_INVALID)
        return advise(tool, status, "nothing was changed, since one command must mend every fault");
    return status == KS_DAMAGED
               ? advise(tool, status,
                        "try `keepsake restore`, or with no backup `keepsake salvage`")
               : status;
}

/* Make the `edits`, which are consumed, unless reading them has failed with `status`. */
static ks_status run_edits(struct tool *tool, struct edits *edits, ks_status status)
{
    ks_slot *slot = NULL;
    if (status == KS_OK)
        status = open_slot(tool, tool->args[0], OPEN_AS_GAME, &slot);
    if (status == KS_OK)
        status = set_written(tool, slot, edit_slot(tool, slot, edits));
    ks_value_release(edits->list);
    return close_slot(tool, slot, status);
}

ks_status run_set(struct tool *tool)
{
    struct edits edits = {0};
    return run_edits(tool, &edits, edits_read(tool, tool->args + 1, &edits));
}

ks_status run_unset(struct tool *tool)
{
    struct edits edits = {0};
    ks_status status = KS_OK;
    for (char **pointer = tool->args + 1; status == KS_OK && *pointer; pointer++)
        status = edits_add_removal(tool, *pointer, &edits);
    return run_edits(tool, &edits, status);
}

ks_status run_do(struct tool *tool)
{
    ks_slot *slot = NULL;
    ks_value *args;
    ks_status status = read_json(tool, tool->args[2], &args);
    if (status == KS_OK)
        status = open_slot(tool, tool->args[0], OPEN_AS_GAME, &slot);
    if (status == KS_OK)
        status = set_written(tool, slot, ks_slot_act(slot, tool->args[1], args, &tool->err));
    ks_value_release(args);
    return close_slot(tool, slot, status);
}

static ks_status view(struct tool *tool, ks_slot *slot)
{
    ks_value *args;
    ks_status status = read_json(tool, tool->args[1], &args);
    if (status == KS_OK)
        status = require_sound(tool, slot);
    if (status == KS_OK)
        status = ks_slot_view(slot, args, &tool->result, &tool->err);
    ks_value_release(args);
    return status;
}

ks_status run_view(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_AS_GAME, view);
}
