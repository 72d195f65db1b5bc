/*
 * All that the tool prints. Saves, file names and messages can hold anything, so every control
 * character is escaped here, and a line ends only where the tool ends it.
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "tool.h"

/*
 * These add to tool->output. NaN is printed as text, with one warning. Any other value with no JSON
 * form is reported as a failure.
 */
void say(struct tool *tool, const char *format, ...) KS_PRINTF(2, 3);
void say_line(struct tool *tool, const char *format, ...) KS_PRINTF(2, 3);
void say_text(struct tool *tool, const ks_value *text);
void say_json(struct tool *tool, const ks_value *value, uint32_t indent);
void end_line(struct tool *tool);

/* Each adds a column to a row, unless given NULL. A summary's bulk shows only as its size. */
void say_summary(struct tool *tool, const ks_value *summary);
void say_time(struct tool *tool, const ks_value *milliseconds);
void say_problem(struct tool *tool, const ks_value *problem);

/* Put tool->output to the user as a question, on standard error. Returns whether they said yes. */
bool ask(struct tool *tool);

/* One line for a change or a difference: "/gold: 1 -> 2". A side that is absent shows as `none`. */
void say_change(struct tool *tool, const ks_value *change, const char *none);

/* An indented line for each of the changes that a load has made. */
void say_changes(struct tool *tool, const ks_value *changes);

/* The length of the longest text at `pointer` among `rows`. */
int column_width(const ks_value *rows, const char *pointer);

/* Write tool->output to standard output, and report a failure to do so. */
void flush_output(struct tool *tool);

/* Print the failure `status` with tool->err, and raise the exit code. Does nothing for KS_OK. */
void report(struct tool *tool, ks_status status);

/* Print a warning, or each of an array of them, after `subject` unless that is NULL. */
void report_warning(struct tool *tool, const char *subject, const char *message);
void report_warnings(struct tool *tool, const char *subject, const ks_value *warnings);

/* Redraw the last line of a terminal on standard error; NULL clears it. */
void show_progress(const char *name, uint64_t done, uint64_t total);

/* A new text value that JSON can hold, whatever bytes `text` has. */
ks_value *new_valid_text(const char *text);

/* Whether a terminal would show `bytes` as lines of text, and do nothing else. */
bool is_plain_text(ks_span bytes);

#endif
