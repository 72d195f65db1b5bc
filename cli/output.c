#include "output.h"

#include <errno.h>
#include <inttypes.h>
#include <keepsake/text.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum escaping { ESCAPE_INVALID, ESCAPE_ALL_BUT_LINES, ESCAPE_ALL };

/* The length of the C0, DEL or C1 character at `at` in valid UTF-8; 0 if it is none of those. */
static size_t control_length(const char *at)
{
    unsigned char first = (unsigned char)at[0];
    if (first == 0xc2)
        return (unsigned char)at[1] < 0xa0 ? 2 : 0;
    return first < 0x20 || first == 0x7f;
}

/* The escapes are JSON's own, so JSON stays JSON. */
static void escape_controls(ks_buffer *into, ks_span text, enum escaping escaping)
{
    size_t copied = 0;
    for (size_t i = 0; escaping != ESCAPE_INVALID && i < text.size; i++) {
        size_t length = control_length(text.data + i);
        if (!length || (text.data[i] == '\n' && escaping == ESCAPE_ALL_BUT_LINES))
            continue;
        ks_buffer_append(into, text.data + copied, i - copied);
        copied = i + length;
        ks_buffer_format(into, "\\u%04x", (unsigned char)text.data[copied - 1]);
    }
    ks_buffer_append(into, text.data + copied, text.size - copied);
}

static void escape(ks_buffer *into, ks_span text, enum escaping escaping)
{
    while (text.size) {
        size_t valid = ks_utf8_check(text);
        escape_controls(into, (ks_span){text.data, valid}, escaping);
        if (valid == text.size)
            return;
        ks_buffer_format(into, "\\x%02x", (unsigned char)text.data[valid]);
        text = (ks_span){text.data + valid + 1, text.size - valid - 1};
    }
}

/* Escape `text` into `into`, and free it. */
static void escape_buffer(ks_buffer *into, ks_buffer *text, enum escaping escaping)
{
    escape(into, ks_buffer_span(text), escaping);
    into->failed |= text->failed;
    ks_buffer_free(text);
}

bool is_plain_text(ks_span bytes)
{
    if (ks_utf8_check(bytes) != bytes.size)
        return false;
    for (size_t i = 0; i < bytes.size; i++)
        if (control_length(bytes.data + i) && bytes.data[i] != '\n' && bytes.data[i] != '\t')
            return false;
    return true;
}

ks_value *new_valid_text(const char *text)
{
    ks_buffer valid = {0};
    escape(&valid, ks_span_of(text), ESCAPE_INVALID);
    ks_value *value = ks_value_new_text(ks_buffer_text(&valid));
    ks_buffer_free(&valid);
    return value;
}

static ks_status append_json(ks_buffer *into, const ks_value *value, uint32_t indent,
                             ks_error **err)
{
    ks_json_style style = {
        .size = sizeof style,
        .flags = KS_JSON_BYTES | KS_JSON_INFINITY,
        .indent = indent,
        .max_depth = KS_VALUE_MAX_DEPTH,
    };
    ks_buffer json = {0};
    ks_status status = ks_json_write(value, &style, &json, err);
    escape_buffer(into, &json, ESCAPE_ALL_BUT_LINES);
    return status;
}

KS_PRINTF(2, 0) static void say_list(struct tool *tool, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    ks_buffer text = {0};
    int length = vsnprintf(NULL, 0, format, arguments);
    if (length > 0 && ks_buffer_reserve(&text, (size_t)length + 1))
        text.size = (size_t)vsnprintf(text.data, (size_t)length + 1, format, again);
    va_end(again);
    escape_buffer(&tool->output, &text, ESCAPE_ALL);
}

void say(struct tool *tool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(tool, format, arguments);
    va_end(arguments);
}

void say_line(struct tool *tool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(tool, format, arguments);
    va_end(arguments);
    end_line(tool);
}

void say_text(struct tool *tool, const ks_value *text)
{
    escape(&tool->output, ks_value_span(text), ESCAPE_ALL);
}

/* A new reference to `value`, with what `convert` makes of each item; NULL if memory is short. */
static ks_value *with_items(const ks_value *value, ks_value *(*convert)(const ks_value *))
{
    ks_value *copy = ks_value_retain(value);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(value); i++) {
        const ks_value *key = ks_object_key(value, i), *old = ks_value_at(value, i);
        ks_value *item = convert(old);
        if (item == old)
            ks_value_release(item);
        else
            status = key ? ks_object_put_span(&copy, ks_value_span(key), item)
                         : ks_array_replace(&copy, i, item);
    }
    if (status == KS_OK)
        return copy;
    ks_value_release(copy);
    return NULL;
}

static ks_value *with_nan_as_text(const ks_value *value)
{
    return isnan(ks_value_get_f64(value, "", 0)) ? ks_value_new_text("NaN")
                                                 : with_items(value, with_nan_as_text);
}

void say_json(struct tool *tool, const ks_value *value, uint32_t indent)
{
    ks_status status = append_json(&tool->output, value, indent, &tool->err);
    if (status == KS_INVALID) {
        ks_value *printable = with_nan_as_text(value);
        status =
            printable ? append_json(&tool->output, printable, indent, &tool->err) : KS_NO_MEMORY;
        ks_value_release(printable);
        if (status == KS_OK && !tool->has_printed_nan)
            report_warning(tool, NULL,
                           "JSON has no NaN, so that number is printed as the text \"NaN\"");
        tool->has_printed_nan |= status == KS_OK;
    }
    report(tool, status);
}

void end_line(struct tool *tool)
{
    ks_buffer_append(&tool->output, "\n", 1);
}

/* A new reference to `value`, with a few words in place of bytes, and of text too long to read. */
static ks_value *abridged(const ks_value *value)
{
    enum { LONGEST_TEXT = 200 };
    size_t size = ks_value_span(value).size;
    char words[sizeof "(18446744073709551615 bytes)"];
    if (ks_value_kind(value) != KS_KIND_BYTES && size <= LONGEST_TEXT)
        return with_items(value, abridged);
    snprintf(words, sizeof words, "(%zu bytes)", size);
    return ks_value_new_text(words);
}

void say_summary(struct tool *tool, const ks_value *summary)
{
    if (!summary)
        return;
    ks_value *brief = abridged(summary);
    say(tool, "  ");
    if (brief)
        say_json(tool, brief, 0);
    else
        report(tool, KS_NO_MEMORY);
    ks_value_release(brief);
}

void say_time(struct tool *tool, const ks_value *milliseconds)
{
    time_t seconds = (time_t)(ks_value_get_i64(milliseconds, "", 0) / 1000);
    const struct tm *parts = milliseconds ? gmtime(&seconds) : NULL;
    char text[sizeof "2026-12-31 23:59:59"];
    if (parts && strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", parts))
        say(tool, "  %s UTC", text);
}

void say_problem(struct tool *tool, const ks_value *problem)
{
    if (problem)
        say(tool, "  %s: %s", ks_value_get_text(problem, "/status", ""),
            ks_value_get_text(problem, "/message", ""));
}

bool ask(struct tool *tool)
{
    char answer[16] = "";
    bool has_asked = ks_buffer_text(&tool->output) && fputs(tool->output.data, stderr) >= 0;
    ks_buffer_free(&tool->output);
    if (!has_asked || !fgets(answer, sizeof answer, stdin))
        return false;
    answer[strcspn(answer, " \r\n")] = '\0';
    return !strcmp(answer, "y") || !strcmp(answer, "Y") || !strcmp(answer, "yes");
}

static void say_side(struct tool *tool, const char *lead, const ks_value *side, const char *none)
{
    say(tool, "%s%s", lead, side ? "" : none);
    if (side)
        say_json(tool, side, 0);
}

void say_change(struct tool *tool, const ks_value *change, const char *none)
{
    const ks_value *at = ks_object_get(change, "at");
    const ks_value *from = ks_object_get(change, "from");
    const ks_value *to = ks_object_get(change, "to");
    if (ks_value_span(at).size)
        say_text(tool, at);
    else
        say(tool, "(the save)");
    if (from || to) {
        say_side(tool, ": ", from, none);
        say_side(tool, " -> ", to, none);
    }
    end_line(tool);
}

void say_changes(struct tool *tool, const ks_value *changes)
{
    for (size_t i = 0; i < ks_value_count(changes); i++) {
        const ks_value *change = ks_value_at(changes, i);
        say(tool, "  %s ", ks_value_get_text(change, "/change", ""));
        if (ks_object_get(change, "more"))
            say_line(tool, "%" PRIu64 " more", ks_value_get_u64(change, "/more", 0));
        else
            say_change(tool, change, "(none)");
    }
}

int column_width(const ks_value *rows, const char *pointer)
{
    size_t width = 0;
    for (size_t i = 0; i < ks_value_count(rows); i++) {
        size_t length = ks_value_span(ks_value_get(ks_value_at(rows, i), pointer)).size;
        width = length > width ? length : width;
    }
    return (int)width;
}

void flush_output(struct tool *tool)
{
    ks_buffer *output = &tool->output;
    if (output->failed)
        report(tool, KS_NO_MEMORY);
    else if (output->size && (fwrite(output->data, output->size, 1, stdout) != 1 || fflush(stdout)))
        report(tool, ks_error_format(&tool->err, errno == ENOSPC ? KS_FULL : KS_UNAVAILABLE, NULL,
                                     "cannot write to standard output: %s", strerror(errno)));
    ks_buffer_free(output);
}

/* Print a line on standard error: `json` under --json, and otherwise `text`. Frees both. */
static void complain(const struct tool *tool, ks_value *json, ks_buffer *text)
{
    ks_buffer line = {0};
    bool as_json = tool->flags[FLAG_JSON];
    if (as_json)
        line.failed = !json || append_json(&line, json, 0, NULL) != KS_OK;
    else
        escape_buffer(&line, text, ESCAPE_ALL);

    if (ks_buffer_text(&line))
        fprintf(stderr, "%s%s\n", as_json ? "" : "keepsake: ", line.data);
    else if (as_json)
        fputs("{\"status\":\"no_memory\",\"reason\":null,\"message\":\"out of memory\"}\n", stderr);
    else
        fputs("keepsake: out of memory\n", stderr);
    ks_buffer_free(&line);
    ks_buffer_free(text);
    ks_value_release(json);
}

static void report_error(const struct tool *tool, const char *status, const char *reason,
                         const char *message)
{
    ks_member members[] = {
        {"status", ks_value_new_text(status)},
        {"reason", reason ? new_valid_text(reason) : ks_value_new_null()},
        {"message", new_valid_text(message)},
    };
    ks_buffer text = {0};
    ks_buffer_format(&text, "%s", message);
    if (reason && !strstr(message, reason))
        ks_buffer_format(&text, " (%s)", reason);
    complain(tool, ks_value_new_members(members, 3), &text);
}

void report(struct tool *tool, ks_status status)
{
    if (status == KS_OK)
        return;
    if (ks_error_status(tool->err) == status)
        report_error(tool, ks_status_name(status), ks_error_reason(tool->err),
                     ks_error_message(tool->err));
    else
        report_error(tool, ks_status_name(status), NULL,
                     status == KS_NO_MEMORY ? "out of memory" : ks_status_name(status));
    ks_error_free(tool->err);
    tool->err = NULL;

    int code = status == KS_CONFIG || status == KS_MISUSE ? EXIT_WRONG_CALL : EXIT_REFUSED;
    if (code > tool->exit_code)
        tool->exit_code = code;
}

void report_warning(struct tool *tool, const char *subject, const char *message)
{
    static const char lead[] = "warning: ";
    ks_buffer text = {0};
    ks_buffer_format(&text, "%s%s%s%s", lead, subject ? subject : "", subject ? ": " : "", message);
    ks_member warning = {"warning", NULL};
    if (ks_buffer_text(&text))
        warning.value = new_valid_text(text.data + strlen(lead));
    complain(tool, ks_value_new_members(&warning, 1), &text);
    tool->warning_count++;
}

void report_warnings(struct tool *tool, const char *subject, const ks_value *warnings)
{
    for (size_t i = 0; i < ks_value_count(warnings); i++)
        report_warning(tool, subject, ks_value_get_text(ks_value_at(warnings, i), "", ""));
}

void show_progress(const char *name, uint64_t done, uint64_t total)
{
    ks_buffer line = {0};
    if (name) {
        ks_buffer_format(&line, "%" PRIu64 "/%" PRIu64 " ", done, total);
        escape(&line, ks_span_of(name), ESCAPE_ALL);
    }
    if (ks_buffer_text(&line))
        fprintf(stderr, "\r\033[K%s", line.data);
    ks_buffer_free(&line);
}
