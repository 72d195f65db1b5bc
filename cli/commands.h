/* The commands. Each leaves a result, which is printed as JSON or by the command's printer. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "tool.h"

typedef ks_status command_fn(struct tool *tool);
typedef void printer_fn(struct tool *tool, const ks_value *result);

struct command {
    const char *name;
    const char *usage;
    size_t least, most; /* Arguments. */
    command_fn *run;
    printer_fn *print; /* NULL if success is silent. */
    const char *summary;
    const char *details;
};

/* Ends with a NULL name. */
extern const struct command commands[];

command_fn run_get, run_set, run_unset, run_do, run_view;
command_fn run_save, run_list, run_latest, run_label;
command_fn run_profiles, run_erase;
command_fn run_remove, run_history, run_pin, run_unpin, run_restore, run_reset, run_salvage;
command_fn run_import, run_export, run_copy, run_move;
command_fn run_conflicts, run_resolve, run_merge;
command_fn run_show, run_diff;
command_fn run_migrate, run_check;
command_fn run_init, run_plugins, run_test_plugin;

printer_fn print_value, print_list, print_history, print_copy, print_show, print_diff;
printer_fn print_slot, print_import, print_profiles, print_erased, print_salvage;
printer_fn print_conflicts, print_merge;
printer_fn print_migrate, print_check, print_init, print_plugins, print_test_plugin;

#endif
