/* import, export, copy and move: moving saves. */
#include "commands.h"
#include "files.h"
#include "os.h"
#include "output.h"

#include <inttypes.h>
#include <string.h>

static ks_status import_file(struct tool *tool, ks_slot *slot)
{
    ks_status status = read_file(tool, tool->args[1], slot);
    if (status != KS_OK)
        return status;
    ks_span bytes = ks_buffer_span(&tool->file);
    bool is_stored = tool->flags[FLAG_STORED];
    status = ks_slot_import(slot, bytes, is_stored ? KS_AS_STORED : 0, &tool->err);
    if (!is_stored && (status == KS_FOREIGN || status == KS_DAMAGED) &&
        loads_as_stored(slot, bytes))
        status = ks_error_format(&tool->err, status, ks_error_reason(tool->err),
                                 "%s; it is a copy of a stored save, so add --stored",
                                 ks_error_message(tool->err));
    return set_written(tool, slot, blame(tool, tool->args[1], status));
}

static ks_status import_to_family(struct tool *tool)
{
    ks_slot *slot = NULL;
    ks_status status = open_manifest(tool);
    if (status == KS_OK)
        status = read_file(tool, tool->args[1], NULL);
    if (status == KS_OK)
        status = ks_family_import(tool->context, tool->args[0], UINT32_MAX,
                                  ks_buffer_span(&tool->file), &slot, &tool->err);
    if (status == KS_OK)
        status = set_written(tool, slot, status);
    return close_slot(tool, slot, status);
}

void print_import(struct tool *tool, const ks_value *result)
{
    if (strchr(tool->args[0], '*'))
        print_slot(tool, result);
}

ks_status run_import(struct tool *tool)
{
    if (strchr(tool->args[0], '*') && !tool->flags[FLAG_STORED])
        return import_to_family(tool);
    return with_slot(tool, tool->args[0], OPEN_UNREAD, import_file);
}

static ks_status export_file(struct tool *tool, ks_slot *slot)
{
    uint32_t flags = tool->flags[FLAG_STORED] ? KS_AS_STORED : tool->flags[FLAG_BARE] ? KS_BARE : 0;
    ks_status status = ks_slot_export(slot, flags, &tool->file, &tool->err);
    if (status != KS_OK)
        return status;
    if (tool->args[1] && strcmp(tool->args[1], "-") != 0)
        return set_written(tool, slot, write_file(tool, tool->args[1]));
    if (tool->flags[FLAG_JSON])
        return set_result(tool, ks_value_new_bytes(ks_buffer_span(&tool->file)));
    return write_file(tool, "-");
}

ks_status run_export(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_AS_FOUND, export_file);
}

static ks_status send_to_slot(struct tool *tool, ks_slot *from,
                              ks_status (*send)(ks_slot *from, ks_slot *to, ks_error **err))
{
    ks_slot *to;
    ks_status status = open_slot(tool, tool->args[1], OPEN_AS_FOUND, &to);
    if (status == KS_OK)
        status = set_written(tool, to, send(from, to, &tool->err));
    return close_slot(tool, to, status);
}

static ks_status copy_slot(struct tool *tool, ks_slot *from)
{
    return send_to_slot(tool, from, ks_slot_copy);
}

static ks_status move_slot(struct tool *tool, ks_slot *from)
{
    return send_to_slot(tool, from, ks_slot_move);
}

ks_status run_move(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_UNREAD, move_slot);
}

static void progress(void *user, const char *name, uint64_t done, uint64_t total)
{
    show_progress(name, done, total);
}

static ks_status copy_store(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    if (status != KS_OK)
        return status;
    bool watched = os_is_terminal(stderr) && !tool->flags[FLAG_JSON];
    status = ks_store_copy(tool->context, tool->args[0], tool->args[1], watched ? progress : NULL,
                           NULL, &tool->result, &tool->err);
    if (watched)
        show_progress(NULL, 0, 0);
    const ks_value *report = status == KS_OK ? tool->result : ks_error_detail(tool->err);
    report_warnings(tool, NULL, ks_object_get(report, "warnings"));
    return status;
}

ks_status run_copy(struct tool *tool)
{
    if (tool->flags[FLAG_STORES])
        return copy_store(tool);
    return with_slot(tool, tool->args[0], OPEN_AS_FOUND, copy_slot);
}

void print_copy(struct tool *tool, const ks_value *result)
{
    uint64_t count = ks_value_get_u64(result, "/copied", 0);
    if (tool->flags[FLAG_STORES])
        say_line(tool, "copied %" PRIu64 " %s from %s to %s", count, count == 1 ? "save" : "saves",
                 tool->args[0], tool->args[1]);
}
