/* A Keepsake codec for INI settings files: {"key": "text", "section": {"key": "text"}}. */
#include <ini.h>
#include <keepsake/codec.h>
#include <keepsake/text.h>
#include <string.h>

enum { LONGEST_SECTION = 49 }; /* inih would cut a longer name without a word. */

struct parser {
    const char *next, *end;
    int line;
    ks_value **root;
    ks_status status;
    ks_error **err;
};

static void refuse(struct parser *parser, const char *why)
{
    parser->status =
        ks_error_format(parser->err, KS_DAMAGED, NULL, "line %d %s", parser->line, why);
}

/* Add `item` as `key` of `section`, or of the file itself if the section is "". */
static void add(struct parser *parser, const char *section, ks_span key, ks_value *item)
{
    ks_buffer pointer = {0};
    if (*section)
        ks_pointer_append(&pointer, ks_span_of(section));
    ks_pointer_append(&pointer, key);
    if (!ks_buffer_text(&pointer))
        parser->status = KS_NO_MEMORY;
    else if (ks_value_get(*parser->root, pointer.data))
        refuse(parser, "repeats a name");
    else
        parser->status =
            ks_value_set(parser->root, pointer.data, ks_value_retain(item), parser->err);
    ks_value_release(item);
    ks_buffer_free(&pointer);
}

/* The next line, without its indent or its ending, which is LF, CR LF or CR. */
static ks_span take_line(struct parser *parser)
{
    const char *at = parser->next, *end = parser->end;
    while (at < end && *at && strchr(" \t\v\f", *at))
        at++;
    ks_span line = {at, 0};
    for (; at < end && *at != '\r' && *at != '\n'; at++)
        line.size++;
    at += at < end && *at == '\r';
    at += at < end && *at == '\n';
    parser->next = at;
    parser->line++;
    return line;
}

/* Why inih must not be given `line`; NULL if it may. It needs room for an LF and a NUL. */
static const char *fault_in(ks_span line, size_t room)
{
    if (memchr(line.data, 0, line.size))
        return "has a zero byte: the file is damaged, or is UTF-16 and must be saved as UTF-8";
    if (ks_utf8_check(line) < line.size)
        return "is not UTF-8: save the file as UTF-8, not as UTF-16 or in a code page";
    return line.size + 2 > room ? "is too long" : NULL;
}

/* inih would skip it, and the next write would drop it. */
static bool has_more_than_a_section(const char *line)
{
    const char *end = strchr(line, ']');
    return end && !strchr(";#", end[1 + strspn(end + 1, " \t")]);
}

/* Hand inih one whole line at a time, without the indent that it would take for a continuation. */
static char *read_line(char *into, int room, void *user)
{
    struct parser *parser = user;
    if (parser->next == parser->end || parser->status != KS_OK)
        return NULL;
    ks_span line = take_line(parser);
    const char *fault = fault_in(line, (size_t)room);
    if (fault) {
        refuse(parser, fault);
        return NULL;
    }
    memcpy(into, line.data, line.size);
    into[line.size] = '\0';

    /* inih reports only keys, so a section with none would be lost. */
    if (*into == '[' && strcspn(into + 1, "]") > LONGEST_SECTION)
        refuse(parser, "has too long a section name");
    else if (*into == '[' && has_more_than_a_section(into))
        refuse(parser, "has text after its [section]");
    else if (*into == '[')
        add(parser, "", (ks_span){into + 1, strcspn(into + 1, "]")}, ks_value_new_object());
    return into;
}

static int read_key(void *parser, const char *section, const char *key, const char *text)
{
    add(parser, section, ks_span_of(key), ks_value_new_text(text));
    return 1;
}

static ks_status decode(void *self, ks_call *call, ks_span bytes, ks_value **value, ks_error **err)
{
    ks_value *root = ks_value_new_object();
    struct parser parser = {.root = &root, .status = root ? KS_OK : KS_NO_MEMORY, .err = err};
    if (bytes.size) {
        parser.next =
            bytes.data + (bytes.size >= 3 && !memcmp(bytes.data, "\xef\xbb\xbf", 3) ? 3 : 0);
        parser.end = bytes.data + bytes.size;
    }
    parser.line = ini_parse_stream(read_line, &parser, read_key, &parser);
    if (parser.status == KS_OK && parser.line)
        refuse(&parser, "is neither a [section] nor a key = value");
    *value = parser.status == KS_OK ? ks_value_retain(root) : NULL;
    ks_value_release(root);
    return parser.status;
}

static void write_keys(const ks_value *object, ks_buffer *into)
{
    for (size_t i = 0; ks_object_key(object, i); i++)
        if (ks_value_kind(ks_value_at(object, i)) == KS_KIND_TEXT)
            ks_buffer_format(into, "%s = %s\n", ks_value_span(ks_object_key(object, i)).data,
                             ks_value_span(ks_value_at(object, i)).data);
}

/*
 * This codec does not declare itself exact, so Keepsake decodes each new file before it replaces
 * the old. That refuses what INI cannot hold, such as a line break or a section within a section.
 */
static ks_status encode(void *self, ks_call *call, const ks_value *value, ks_buffer *into,
                        ks_error **err)
{
    write_keys(value, into);
    for (size_t i = 0; ks_object_key(value, i); i++) {
        if (ks_value_kind(ks_value_at(value, i)) != KS_KIND_OBJECT)
            continue;
        ks_buffer_format(into, "%s[%s]\n", into->size ? "\n" : "",
                         ks_value_span(ks_object_key(value, i)).data);
        write_keys(ks_value_at(value, i), into);
    }
    return into->failed ? KS_NO_MEMORY : KS_OK;
}

static const ks_codec ini = {
    .plugin =
        {
            .size = sizeof ini,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_CODEC,
            .name = "ini",
            .summary = "Settings that a player can edit, as an INI file",
        },
    .extension = ".ini",
    .kinds = KS_KIND_OBJECT | KS_KIND_TEXT,
    .decode = decode,
    .encode = encode,
};

KS_PLUGIN_ENTRY(codec, ini, ini)
