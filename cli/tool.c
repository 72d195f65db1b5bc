#include "tool.h"

#include "os.h"
#include "output.h"

#include <string.h>

const char *manifest_path(const struct tool *tool)
{
    return tool->flags[FLAG_MANIFEST] ? tool->flags[FLAG_MANIFEST] : "keepsake.json";
}

static ks_status open_context(struct tool *tool, const char *path)
{
    if (tool->context)
        return KS_OK;

    /* Only a manifest that the user named may bring code of its own. */
    ks_context_options options = {
        .size = sizeof options,
        .flags = tool->flags[FLAG_MANIFEST] ? 0 : KS_CONTEXT_UNTRUSTED,
    };
    ks_status status = ks_context_open(path, &options, &tool->context, &tool->err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(tool->libraries); i++) {
        const char *library = ks_value_span(ks_value_at(tool->libraries, i)).data;
        status = ks_context_load_functions(tool->context, library, &tool->err);
    }
    for (size_t i = 0; status == KS_OK && i < ks_value_count(tool->defines); i++) {
        const char *name = ks_value_span(ks_object_key(tool->defines, i)).data;
        status = ks_context_provide(tool->context, name, ks_value_at(tool->defines, i), &tool->err);
    }
    return status;
}

ks_status open_manifest(struct tool *tool)
{
    if (!tool->flags[FLAG_MANIFEST] && os_path_kind(manifest_path(tool)) == PATH_ABSENT)
        return ks_error_set(&tool->err, KS_CONFIG, NULL,
                            "there is no keepsake.json here: name a manifest with -m, or write one "
                            "with `keepsake init`");
    if (tool->context)
        return KS_OK;
    ks_status status = open_context(tool, manifest_path(tool));
    /* Where there is no profile to switch to, a slot that needs one says so. */
    if (status == KS_OK && !ks_object_get(tool->defines, "profile"))
        ks_profile_switch(tool->context, KS_PROFILE_LAST, NULL);
    return status;
}

ks_status open_plugins(struct tool *tool)
{
    return open_context(tool, tool->flags[FLAG_MANIFEST]);
}

ks_status open_slot(struct tool *tool, const char *name, enum opening opening, ks_slot **slot)
{
    *slot = NULL;
    ks_value *overrides = NULL;
    ks_status status = open_manifest(tool);
    if (status == KS_OK && opening != OPEN_AS_GAME)
        status = ks_value_set_bool(&overrides, "/create", false, &tool->err);

    ks_slot_options options = {
        .size = sizeof options,
        .flags = opening == OPEN_UNREAD ? KS_SLOT_DEFERRED : 0,
        .overrides = overrides,
    };
    if (status == KS_OK)
        status = ks_slot_open(tool->context, name, &options, slot, &tool->err);
    ks_value_release(overrides);
    return status;
}

ks_status close_slot(struct tool *tool, ks_slot *slot, ks_status status)
{
    if (!slot)
        return status;
    ks_value *warnings = ks_slot_take_warnings(slot);
    report_warnings(tool, NULL, warnings);
    ks_value_release(warnings);

    /* A command that failed changes nothing, so closing must not pin what it was to store. */
    if (ks_slot_unsaved(slot))
        ks_slot_reload(slot, NULL);
    ks_status closed = ks_slot_close(slot, status == KS_OK ? &tool->err : NULL);
    return status == KS_OK ? closed : status;
}

ks_status with_slot(struct tool *tool, const char *name, enum opening opening, slot_fn *work)
{
    ks_slot *slot;
    ks_status status = open_slot(tool, name, opening, &slot);
    if (status == KS_OK)
        status = work(tool, slot);
    return close_slot(tool, slot, status);
}

ks_status require_sound(struct tool *tool, const ks_slot *slot)
{
    if (ks_slot_state(slot) != KS_STATE_REFUSED)
        return KS_OK;
    const ks_error *problem = ks_slot_problem(slot);
    return ks_error_set(&tool->err, ks_error_status(problem), ks_error_reason(problem),
                        ks_error_message(problem));
}

ks_status set_result(struct tool *tool, ks_value *result)
{
    ks_value_release(tool->result);
    tool->result = result;
    return result ? KS_OK : KS_NO_MEMORY;
}

ks_status set_written(struct tool *tool, const ks_slot *slot, ks_status status)
{
    if (status != KS_OK)
        return status;
    ks_member members[] = {
        {"slot", ks_value_retain(ks_object_get(ks_slot_info(slot), "slot"))},
        {"state", ks_value_new_text(ks_state_name(ks_slot_state(slot)))},
    };
    return set_result(tool, ks_value_new_members(members, 2));
}

ks_status blame(struct tool *tool, const char *subject, ks_status status)
{
    if (status == KS_OK || ks_error_status(tool->err) != status)
        return status;
    return ks_error_format(&tool->err, status, ks_error_reason(tool->err), "%s: %s", subject,
                           ks_error_message(tool->err));
}

ks_status advise(struct tool *tool, ks_status status, const char *advice)
{
    return ks_error_format(&tool->err, status, ks_error_reason(tool->err), "%s; %s",
                           ks_error_message(tool->err), advice);
}

const ks_value *find_plugin(const ks_value *plugins, const char *kind, const char *name)
{
    for (size_t i = 0; i < ks_value_count(plugins); i++) {
        const ks_value *plugin = ks_value_at(plugins, i);
        if (strcmp(ks_value_get_text(plugin, "/kind", ""), kind) == 0 &&
            strcmp(ks_value_get_text(plugin, "/name", ""), name) == 0)
            return ks_object_get(plugin, "error") ? NULL : plugin;
    }
    return NULL;
}
