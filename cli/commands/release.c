/* migrate and check: carrying old saves into a new release. One failure does not stop either. */
#include "arguments.h"
#include "commands.h"
#include "files.h"
#include "output.h"

#include <string.h>

static ks_status migrate_slot(struct tool *tool, ks_slot *slot)
{
    ks_value *changes = ks_value_retain(ks_slot_changes(slot));
    bool writes = ks_value_count(changes) && !tool->flags[FLAG_DRY_RUN];
    ks_member members[] = {
        {"slot", ks_value_retain(ks_object_get(ks_slot_info(slot), "slot"))},
        {"state", ks_value_new_text(ks_state_name(ks_slot_state(slot)))},
        {"changes", changes},
        {"written", ks_value_new_bool(writes)},
    };
    ks_value *row = ks_value_new_members(members, 4);
    ks_status status = row ? require_sound(tool, slot) : KS_NO_MEMORY;
    if (status == KS_OK && writes)
        status = ks_slot_migrate(slot, &tool->err);
    if (status == KS_OK)
        return ks_array_append(&tool->result, row);
    ks_value_release(row);
    return status;
}

static ks_status migrate_matching(struct tool *tool, const char *pattern)
{
    ks_value *slots;
    ks_status status = ks_context_list(tool->context, pattern, 0, &slots, &tool->err);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const char *name = ks_value_get_text(ks_value_at(slots, i), "/slot", "");
        report(tool, with_slot(tool, name, OPEN_AS_FOUND, migrate_slot));
    }
    ks_value_release(slots);
    return status;
}

ks_status run_migrate(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    if (status == KS_OK)
        status = set_result(tool, ks_value_new_array());
    if (status != KS_OK)
        return status;
    if (!tool->arg_count)
        return migrate_matching(tool, NULL);
    for (char **name = tool->args; *name; name++)
        report(tool, strchr(*name, '*') ? migrate_matching(tool, *name)
                                        : with_slot(tool, *name, OPEN_AS_FOUND, migrate_slot));
    return KS_OK;
}

void print_migrate(struct tool *tool, const ks_value *result)
{
    for (size_t i = 0; i < ks_value_count(result); i++) {
        const ks_value *row = ks_value_at(result, i);
        const ks_value *changes = ks_object_get(row, "changes");
        const char *outcome = "up to date";
        if (ks_value_count(changes))
            outcome = ks_value_get_bool(row, "/written", false) ? "migrated" : "would be migrated";
        else if (strcmp(ks_value_get_text(row, "/state", ""), ks_state_name(KS_STATE_MISSING)) == 0)
            outcome = "no save";
        say_line(tool, "%s: %s", ks_value_get_text(row, "/slot", ""), outcome);
        say_changes(tool, changes);
    }
}

static ks_status judge_strictly(struct tool *tool, const char *path, const ks_value *document)
{
    const ks_value *changes = ks_object_get(document, "changes");
    for (size_t i = 0; i < ks_value_count(changes); i++) {
        const ks_value *change = ks_value_at(changes, i);
        if (strcmp(ks_value_get_text(change, "/change", ""), "prune") == 0)
            return ks_error_format(&tool->err, KS_INVALID, NULL,
                                   "%s: --strict: loading prunes content at %s", path,
                                   ks_value_get_text(change, "/at", ""));
    }
    if (ks_value_count(ks_object_get(document, "warnings")))
        return ks_error_format(&tool->err, KS_INVALID, NULL, "%s: --strict: loading gives warnings",
                               path);
    return KS_OK;
}

static ks_status check_file(struct tool *tool, ks_slot *slot, const char *path)
{
    ks_value *document;
    ks_status verdict = decode_file(tool, path, slot, &document);
    if (verdict == KS_OK && tool->flags[FLAG_STRICT])
        verdict = judge_strictly(tool, path, document);
    report(tool, verdict);

    const ks_value *changes = ks_object_get(document, "changes");
    ks_member members[] = {
        {"file", new_valid_text(path)},
        {"status", ks_value_new_text(ks_status_name(verdict))},
        {"changes", changes ? ks_value_retain(changes) : ks_value_new_array()},
    };
    ks_value_release(document);
    return ks_value_set(&tool->result, "/files/-", ks_value_new_members(members, 3), &tool->err);
}

static ks_status check_files(struct tool *tool, ks_slot *slot)
{
    ks_status status = KS_OK;
    for (char **path = tool->args + 1; status == KS_OK && *path; path++)
        status = check_file(tool, slot, *path);
    return status;
}

static ks_status check_manifest(struct tool *tool)
{
    ks_status status = ks_context_check(tool->context, &tool->result, &tool->err);
    if (status != KS_OK)
        return status;
    const ks_value *errors = ks_object_get(tool->result, "errors");
    const ks_value *warnings = ks_object_get(tool->result, "warnings");
    for (size_t i = 0; i < ks_value_count(errors); i++)
        report(tool, ks_error_set(&tool->err, KS_CONFIG, NULL,
                                  ks_value_get_text(ks_value_at(errors, i), "", "")));
    report_warnings(tool, NULL, warnings);
    if (ks_value_count(warnings) && tool->flags[FLAG_STRICT])
        report(tool, ks_error_format(&tool->err, KS_INVALID, NULL,
                                     "%s: --strict: checking gives warnings", manifest_path(tool)));
    return ks_object_put(&tool->result, "files", ks_value_new_array());
}

ks_status run_check(struct tool *tool)
{
    if (tool->arg_count == 1)
        return wrong_call(tool, "a SLOT needs at least one FILE");
    ks_status status = open_manifest(tool);
    if (status == KS_OK)
        status = check_manifest(tool);
    if (status == KS_OK && tool->arg_count)
        status = with_slot(tool, tool->args[0], OPEN_UNREAD, check_files);
    return status;
}

void print_check(struct tool *tool, const ks_value *result)
{
    bool warned = tool->flags[FLAG_STRICT] && ks_value_get(result, "/warnings/0");
    if (!ks_value_get(result, "/errors/0") && !warned)
        say_line(tool, "%s: ok", manifest_path(tool));
    const ks_value *files = ks_object_get(result, "files");
    for (size_t i = 0; i < ks_value_count(files); i++) {
        const ks_value *file = ks_value_at(files, i);
        say_line(tool, "%s: %s", ks_value_get_text(file, "/file", ""),
                 ks_value_get_text(file, "/status", ""));
        say_changes(tool, ks_object_get(file, "changes"));
    }
}
