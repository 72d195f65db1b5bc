/* profiles and erase: whose data there is, and destroying it. */
#include "arguments.h"
#include "commands.h"
#include "os.h"
#include "output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Erase a profile, or for the id 0 the pattern that the command was given. */
static ks_status erase(struct tool *tool, uint32_t id, uint32_t flags)
{
    ks_value_release(tool->result);
    return id ? ks_profile_erase(tool->context, id, flags, &tool->result, &tool->err)
              : ks_context_erase(tool->context, tool->args[0], flags, &tool->result, &tool->err);
}

static void say_erased(struct tool *tool, const ks_value *report, const char *verb)
{
    const ks_value *erased = ks_object_get(report, "erased");
    for (size_t i = 0; i < ks_value_count(erased); i++) {
        const char *profile = ks_value_get_text(ks_value_at(erased, i), "/profile", NULL);
        const char *file = ks_value_get_text(ks_value_at(erased, i), "/file", NULL);
        say(tool, "%s %s%s", verb, file ? file : "", file ? ", a conflict copy of " : "");
        say_line(tool, "%s%s%s", ks_value_get_text(ks_value_at(erased, i), "/slot", ""),
                 profile ? " of profile " : "", profile ? profile : "");
    }
}

static ks_status confirm(struct tool *tool, uint32_t id)
{
    ks_status status = erase(tool, id, KS_ERASE_DRY_RUN);
    if (status == KS_MISUSE || status == KS_CONFIG ||
        (status == KS_OK && ks_value_count(ks_object_get(tool->result, "erased")) == 0))
        return status;
    say_erased(tool, status == KS_OK ? tool->result : ks_error_detail(tool->err), "will erase");
    say(tool, "This cannot be undone: their history goes too. Erase? [y/N] ");
    return ask(tool) ? KS_OK : ks_error_set(&tool->err, KS_PROTECTED, NULL, "nothing was erased");
}

static ks_status erase_if_meant(struct tool *tool, uint32_t id)
{
    bool asks = !tool->flags[FLAG_YES] && !tool->flags[FLAG_DRY_RUN] && os_is_terminal(stdin);
    ks_status status = asks ? confirm(tool, id) : KS_OK;
    if (status != KS_OK)
        return status;
    status = erase(tool, id, tool->flags[FLAG_DRY_RUN] ? KS_ERASE_DRY_RUN : 0);
    const ks_value *report = status == KS_OK ? tool->result : ks_error_detail(tool->err);
    report_warnings(tool, NULL, ks_object_get(report, "warnings"));
    if (status != KS_OK && !tool->flags[FLAG_JSON] && !tool->flags[FLAG_DRY_RUN]) {
        say_erased(tool, report, "erased");
        flush_output(tool);
    }
    return status;
}

ks_status run_erase(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    return status == KS_OK ? erase_if_meant(tool, 0) : status;
}

void print_erased(struct tool *tool, const ks_value *result)
{
    say_erased(tool, result, tool->flags[FLAG_DRY_RUN] ? "would erase" : "erased");
    if (ks_value_count(ks_object_get(result, "erased")) == 0)
        say_line(tool, "there is nothing to erase");
}

static bool is_action(const struct tool *tool, const char *action, size_t arguments)
{
    return tool->arg_count == 1 + arguments && strcmp(tool->args[0], action) == 0;
}

static ks_status read_id(struct tool *tool, uint32_t *id)
{
    const char *text = tool->args[1];
    size_t digits = strspn(text, "0123456789");
    *id = digits < 10 && !text[digits] ? (uint32_t)strtoul(text, NULL, 10) : 0;
    return *id ? KS_OK : wrong_call(tool, "an ID is a number from `keepsake profiles`");
}

static ks_status change_profile(struct tool *tool)
{
    bool adds = is_action(tool, "add", 1), switches = is_action(tool, "switch", 1);
    bool erases = is_action(tool, "erase", 1);
    if (!adds && !switches && !erases && !is_action(tool, "rename", 2))
        return wrong_call(tool, "ACTION is add NAME, switch ID, rename ID NAME or erase ID");
    if (!erases && tool->flags[FLAG_DRY_RUN])
        return wrong_call(tool, "only erase has a dry run");

    uint32_t id;
    ks_status status = adds ? ks_profile_create(tool->context, tool->args[1], &id, &tool->err)
                            : read_id(tool, &id);
    if (status == KS_OK && erases)
        return erase_if_meant(tool, id);
    if (status == KS_OK && !adds)
        status = switches ? ks_profile_switch(tool->context, id, &tool->err)
                          : ks_profile_rename(tool->context, id, tool->args[2], &tool->err);
    return status == KS_OK ? ks_value_set_i64(&tool->result, "/id", id, &tool->err) : status;
}

ks_status run_profiles(struct tool *tool)
{
    ks_status status = open_manifest(tool);
    if (status != KS_OK)
        return status;
    return tool->arg_count ? change_profile(tool)
                           : ks_profile_list(tool->context, &tool->result, &tool->err);
}

void print_profiles(struct tool *tool, const ks_value *result)
{
    if (is_action(tool, "erase", 1))
        print_erased(tool, result);
    if (is_action(tool, "add", 1))
        say_line(tool, "%" PRIu64, ks_value_get_u64(result, "/id", 0));
    for (size_t i = 0; tool->arg_count == 0 && i < ks_value_count(result); i++) {
        const ks_value *row = ks_value_at(result, i);
        say(tool, "%c %3" PRIu64 "  ", ks_value_get_bool(row, "/current", false) ? '*' : ' ',
            ks_value_get_u64(row, "/id", 0));
        say_text(tool, ks_object_get(row, "name"));
        say_problem(tool, ks_object_get(row, "problem"));
        end_line(tool);
    }
}
