/* One run of the tool. It owns all that a command opens, so a command may return at any point. */
#ifndef CLI_TOOL_H
#define CLI_TOOL_H

#include <keepsake/keepsake.h>

enum { EXIT_REFUSED = 1, EXIT_WRONG_CALL = 2 };

enum flag {
    FLAG_MANIFEST,
    FLAG_DEFINE,
    FLAG_DEFINE_FILE,
    FLAG_FUNCTIONS,
    FLAG_JSON,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_AS, /* From here on, each belongs to certain commands. */
    FLAG_MEND,
    FLAG_UNSET,
    FLAG_PURGE,
    FLAG_STORED,
    FLAG_STORES,
    FLAG_BARE,
    FLAG_PLAIN,
    FLAG_REMOVED,
    FLAG_LOAD,
    FLAG_NEWEST,
    FLAG_SUMMARY,
    FLAG_YES,
    FLAG_DRY_RUN,
    FLAG_STRICT,
    FLAG_TIMEOUT,
    FLAG_COUNT,
};

struct tool {
    const struct command *command;
    char **args; /* The command's own, ending with NULL. */
    size_t arg_count;
    const char *flags[FLAG_COUNT]; /* The value of each, or its name; NULL if it was not given. */
    ks_value *defines;             /* An object of every -D and --define-file. */
    ks_value *libraries;           /* An array of every --functions, */
    ks_value *unsets;              /* and one of every --unset. */

    ks_context *context;
    ks_buffer file;   /* The file last read or exported. */
    ks_value *result; /* What the command has to tell; NULL if nothing. */
    ks_buffer output; /* Not yet written to standard output. */
    ks_error *err;
    size_t warning_count;
    bool has_printed_nan;
    int exit_code;
};

/* How with_slot() opens a slot. */
enum opening {
    OPEN_AS_GAME, /* The manifest's `create` counts. */
    OPEN_AS_FOUND,
    OPEN_UNREAD, /* Storage is not touched. */
};

typedef ks_status slot_fn(struct tool *tool, ks_slot *slot);

const char *manifest_path(const struct tool *tool);

/* Open tool->context on the manifest, unless it is open, as the profile that was used last. */
ks_status open_manifest(struct tool *tool);

/* The same for a command that needs only plugins: it has a manifest only if -m names one. */
ks_status open_plugins(struct tool *tool);

ks_status open_slot(struct tool *tool, const char *name, enum opening opening, ks_slot **slot);

/* Print the warnings of `slot`, which may be NULL, and close it. Gives the first failure. */
ks_status close_slot(struct tool *tool, ks_slot *slot, ks_status status);

ks_status with_slot(struct tool *tool, const char *name, enum opening opening, slot_fn *work);

/* Fail with the reason why the slot's save is refused, if it is. */
ks_status require_sound(struct tool *tool, const ks_slot *slot);

/* Consume `result`, taking NULL as a failed allocation. */
ks_status set_result(struct tool *tool, ks_value *result);

/* Pass on the `status` of a write, and make a success the result. */
ks_status set_written(struct tool *tool, const ks_slot *slot, ks_status status);

/* Put `subject`, such as a file's name, before the message of the failure `status`. */
ks_status blame(struct tool *tool, const char *subject, ks_status status);

/* Add to the error what the user can do about it. */
ks_status advise(struct tool *tool, ks_status status, const char *advice);

/* The plugin so described in what ks_context_plugins() gave; NULL if there is none that loads. */
const ks_value *find_plugin(const ks_value *plugins, const char *kind, const char *name);

#endif
