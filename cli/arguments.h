/* The command line: reading it, and explaining it. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "tool.h"

/* Fill in the tool's command, arguments and flags. `words` ends with NULL, and is rearranged. */
ks_status parse_arguments(struct tool *tool, char **words);

/* Fail as a wrong call, giving `mistake` and the command's usage. */
ks_status wrong_call(struct tool *tool, const char *mistake);

/* Fail as a wrong call: `word` is not a `what`. `known` ends with NULL. */
ks_status unknown_word(struct tool *tool, const char *what, const char *word,
                       const char *const *known);

/* Explain the command, or all of them if there is none. */
void say_help(struct tool *tool);

#endif
