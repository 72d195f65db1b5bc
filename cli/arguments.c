#include "arguments.h"

#include "commands.h"
#include "files.h"
#include "output.h"

#include <keepsake/text.h>
#include <string.h>

enum { MOST_COMMANDS = 48 };

static const struct {
    const char *name;
    const char *brief;
    const char *value;       /* What it takes, if anything. */
    const char *commands[5]; /* Those that it belongs to, unless that is all. */
} flags[FLAG_COUNT] = {
    [FLAG_MANIFEST] = {"--manifest", "-m", "MANIFEST"},
    [FLAG_DEFINE] = {"--define", "-D", "NAME=VALUE"},
    [FLAG_DEFINE_FILE] = {"--define-file", .value = "NAME=FILE"},
    [FLAG_FUNCTIONS] = {"--functions", .value = "LIBRARY"},
    [FLAG_JSON] = {"--json"},
    [FLAG_HELP] = {"--help", "-h"},
    [FLAG_VERSION] = {"--version"},
    [FLAG_AS] = {"--as", .value = "KIND", .commands = {"set"}},
    [FLAG_MEND] = {"--mend", .commands = {"set", "unset"}},
    [FLAG_UNSET] = {"--unset", .value = "POINTER", .commands = {"set", "salvage"}},
    [FLAG_PURGE] = {"--purge", .commands = {"history"}},
    [FLAG_STORED] = {"--stored", .commands = {"import", "export", "check"}},
    [FLAG_STORES] = {"--stores", .commands = {"copy"}},
    [FLAG_BARE] = {"--bare", .commands = {"export"}},
    [FLAG_PLAIN] = {"--plain", .commands = {"show", "diff"}},
    [FLAG_REMOVED] = {"--removed", .commands = {"list"}},
    [FLAG_LOAD] = {"--load", .commands = {"list"}},
    [FLAG_NEWEST] = {"--newest", .commands = {"list"}},
    [FLAG_SUMMARY] = {"--summary", .value = "JSON", .commands = {"save"}},
    [FLAG_YES] = {"--yes", "-y", .commands = {"erase", "profiles"}},
    [FLAG_DRY_RUN] = {"--dry-run", .commands = {"migrate", "merge", "erase", "profiles"}},
    [FLAG_STRICT] = {"--strict", .commands = {"check"}},
    [FLAG_TIMEOUT] = {"--timeout", .value = "SECONDS", .commands = {"test-plugin"}},
};

ks_status wrong_call(struct tool *tool, const char *mistake)
{
    const struct command *command = tool->command;
    return ks_error_format(&tool->err, KS_MISUSE, NULL, "%s; usage: keepsake %s%s%s", mistake,
                           command->name, *command->usage ? " " : "", command->usage);
}

ks_status unknown_word(struct tool *tool, const char *what, const char *word,
                       const char *const *known)
{
    return ks_error_format(&tool->err, KS_MISUSE, NULL, "unknown %s \"%s\"; did you mean \"%s\"?",
                           what, word, ks_text_nearest(word, known));
}

/* "-" and negative numbers are arguments. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && !strchr("0123456789.", word[1]);
}

/* Whether `word` is this flag. A value joined to it, as in -mFILE or --as=u64, goes in `joined`. */
static bool spells(const char *word, enum flag flag, const char **joined)
{
    bool is_long = word[1] == '-';
    const char *name = is_long ? flags[flag].name : flags[flag].brief;
    if (!name || strncmp(word, name, strlen(name)) != 0)
        return false;
    const char *rest = word + strlen(name);
    *joined = *rest ? rest + is_long : NULL;
    return !*rest || (flags[flag].value && (!is_long || *rest == '='));
}

/* The file's very bytes. An empty one is far likelier a failed download than a key. */
static ks_status read_definition(struct tool *tool, const char *path, ks_value **value)
{
    ks_status status = read_file(tool, path, NULL);
    if (status == KS_OK && tool->file.size == 0)
        status = ks_error_format(&tool->err, KS_MISUSE, NULL, "%s is empty", path);
    *value = status == KS_OK ? ks_value_new_bytes(ks_buffer_span(&tool->file)) : NULL;
    ks_buffer_free(&tool->file);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    return ks_error_prefix(&tool->err, KS_MISUSE, "%s", flags[FLAG_DEFINE_FILE].name);
}

static ks_status define(struct tool *tool, enum flag flag, const char *definition)
{
    const char *equals = strchr(definition, '=');
    if (!equals || equals == definition) /* It may be a key, so it is not repeated. */
        return ks_error_format(&tool->err, KS_MISUSE, NULL, "%s takes %s",
                               flag == FLAG_DEFINE ? flags[flag].brief : flags[flag].name,
                               flags[flag].value);
    if (!tool->defines && !(tool->defines = ks_value_new_object()))
        return KS_NO_MEMORY;
    ks_value *value = flag == FLAG_DEFINE ? ks_value_new_text(equals + 1) : NULL;
    ks_status status = flag == FLAG_DEFINE ? KS_OK : read_definition(tool, equals + 1, &value);
    ks_span name = {definition, (size_t)(equals - definition)};
    return status == KS_OK ? ks_object_put_span(&tool->defines, name, value) : status;
}

static ks_status add_word(ks_value **words, const char *word)
{
    if (!*words && !(*words = ks_value_new_array()))
        return KS_NO_MEMORY;
    return ks_array_append(words, ks_value_new_text(word));
}

/* Keep the value of a flag that may be given many times. */
static ks_status gather(struct tool *tool, enum flag flag, const char *value)
{
    if (flag == FLAG_DEFINE || flag == FLAG_DEFINE_FILE)
        return define(tool, flag, value);
    if (flag == FLAG_FUNCTIONS || flag == FLAG_UNSET)
        return add_word(flag == FLAG_UNSET ? &tool->unsets : &tool->libraries, value);
    return KS_OK;
}

/* Take the flag at `*word`, moving past its value if that is the next word. */
static ks_status take_flag(struct tool *tool, char ***word)
{
    const char *names[FLAG_COUNT + 1] = {0};
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        const char *value;
        names[flag] = flags[flag].name;
        if (!spells(**word, flag, &value))
            continue;
        if (flags[flag].value && !value && !(*word)[1])
            return ks_error_format(&tool->err, KS_MISUSE, NULL, "%s must be followed by %s", **word,
                                   flags[flag].value);
        if (!value)
            value = flags[flag].value ? *++*word : flags[flag].name;
        tool->flags[flag] = value;
        return gather(tool, flag, value);
    }
    (**word)[strcspn(**word, "=")] = '\0'; /* Its value may be a key. */
    return unknown_word(tool, "flag", **word, names);
}

static char *shift(struct tool *tool)
{
    tool->arg_count--;
    return *tool->args++;
}

static ks_status take_command(struct tool *tool)
{
    if (tool->arg_count && strcmp(*tool->args, "help") == 0)
        tool->flags[FLAG_HELP] = shift(tool);
    if (!tool->arg_count)
        return KS_OK;

    const char *name = shift(tool);
    const char *names[MOST_COMMANDS + 1] = {0};
    for (size_t i = 0; i < MOST_COMMANDS && commands[i].name; i++) {
        names[i] = commands[i].name;
        if (strcmp(name, names[i]) == 0)
            tool->command = &commands[i];
    }
    return tool->command ? KS_OK : unknown_word(tool, "command", name, names);
}

static bool belongs_to(enum flag flag, const struct command *command)
{
    const char *const *owner = flags[flag].commands;
    while (*owner && strcmp(*owner, command->name) != 0)
        owner++;
    return *owner || owner == flags[flag].commands;
}

static ks_status check_call(struct tool *tool)
{
    if (!tool->command)
        return ks_error_set(&tool->err, KS_MISUSE, NULL,
                            "no command was given; `keepsake --help` lists them");
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (tool->flags[flag] && !belongs_to(flag, tool->command))
            return ks_error_format(&tool->err, KS_MISUSE, NULL, "%s is a flag of `%s`, not of `%s`",
                                   flags[flag].name, *flags[flag].commands, tool->command->name);
    if (tool->arg_count < tool->command->least)
        return wrong_call(tool, "too few arguments");
    return tool->arg_count > tool->command->most ? wrong_call(tool, "too many arguments") : KS_OK;
}

ks_status parse_arguments(struct tool *tool, char **words)
{
    ks_status status = KS_OK;
    bool flags_ended = false;
    tool->args = words;
    for (char **word = words; *word; word++) {
        if (flags_ended || !is_flag(*word))
            tool->args[tool->arg_count++] = *word;
        else if (strcmp(*word, "--") == 0)
            flags_ended = true;
        else if (status == KS_OK)
            status = take_flag(tool, &word);
        else if (strcmp(*word, flags[FLAG_JSON].name) == 0)
            tool->flags[FLAG_JSON] = *word; /* It still says how to report the mistake. */
    }
    tool->args[tool->arg_count] = NULL;

    if (status == KS_OK)
        status = take_command(tool);
    if (status != KS_OK || tool->flags[FLAG_HELP] || tool->flags[FLAG_VERSION])
        return status;
    return check_call(tool);
}

void say_help(struct tool *tool)
{
    const struct command *command = tool->command;
    if (command) {
        ks_buffer_format(&tool->output, "Usage: keepsake %s%s%s\n       %s\n\n%s", command->name,
                         *command->usage ? " " : "", command->usage, command->summary,
                         command->details);
        return;
    }
    ks_buffer_format(&tool->output,
                     "Usage: keepsake [-m MANIFEST] [-D NAME=VALUE]... [--json] COMMAND\n"
                     "       look at, change and repair a game's saves\n\nCommands:\n");
    for (command = commands; command->name; command++)
        say_line(tool, "  %s %-*s  %s", command->name, 32 - (int)strlen(command->name),
                 command->usage, command->summary);
    ks_buffer_format(&tool->output,
                     "\nFlags, before or after the command:\n"
                     "  -m, --manifest MANIFEST   the manifest; by default keepsake.json\n"
                     "  -D, --define NAME=VALUE   give the manifest's ${NAME} a value\n"
                     "      --define-file NAME=FILE\n"
                     "                            give NAME a file's bytes, such as a seal's key\n"
                     "      --functions LIBRARY   load the game's own functions, and run its code\n"
                     "      --json                print results, errors and warnings as JSON\n"
                     "  -h, --help                explain the tool, or one command\n"
                     "      --version             print the version\n\n"
                     "A JSON or FILE of - is a standard stream. The exit status is 0 for success,\n"
                     "1 for a refused save or failed operation, 2 for a wrong call or manifest.\n");
}
