#include "files.h"

#include "os.h"
#include "output.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { CHUNK = 64 * 1024, USUAL_MAX_BYTES = 64 * 1024 * 1024 };

ks_status file_error(struct tool *tool, const char *verb, const char *path)
{
    ks_status status = KS_UNAVAILABLE;
    if (errno == ENOENT && strcmp(verb, "read") == 0)
        status = KS_MISSING;
    else if (errno == ENOSPC)
        status = KS_FULL;
    return ks_error_format(&tool->err, status, NULL, "cannot %s %s: %s", verb, path,
                           strerror(errno));
}

static ks_status read_stream(struct tool *tool, FILE *stream, const char *path, uint64_t limit)
{
    ks_buffer *into = &tool->file;
    bool too_large = os_size(stream) > limit;
    into->size = 0;
    while (!too_large && !feof(stream)) {
        char *room = ks_buffer_reserve(into, CHUNK);
        if (!room)
            return KS_NO_MEMORY;
        into->size += fread(room, 1, CHUNK, stream);
        if (ferror(stream))
            return file_error(tool, "read", path);
        too_large = into->size > limit;
    }
    if (too_large)
        return ks_error_format(&tool->err, KS_TOO_LARGE, NULL,
                               "%s is too large for a save: it has over %" PRIu64 " bytes", path,
                               limit);
    return KS_OK;
}

ks_status read_file(struct tool *tool, const char *path, const ks_slot *slot)
{
    /* This leaves room for filters. The exact limit is the library's to judge. */
    uint64_t most =
        ks_value_get_u64(slot ? ks_slot_info(slot) : NULL, "/max_bytes", USUAL_MAX_BYTES);
    uint64_t limit = most < UINT64_MAX / 4 ? 2 * most + 16 * CHUNK : UINT64_MAX;
    if (strcmp(path, "-") == 0)
        return read_stream(tool, stdin, "standard input", limit);

    FILE *file = os_open(path, "rb");
    if (!file)
        return file_error(tool, "read", path);
    ks_status status = read_stream(tool, file, path, limit);
    fclose(file);
    return status;
}

static ks_status write_stream(struct tool *tool, FILE *stream, const char *path)
{
    ks_span bytes = ks_buffer_span(&tool->file);
    if (os_is_terminal(stream) && !is_plain_text(bytes))
        return ks_error_set(&tool->err, KS_MISUSE, NULL,
                            "this save is not text for a terminal: name a file, or redirect it");
    if ((bytes.size && fwrite(bytes.data, bytes.size, 1, stream) != 1) || fflush(stream) != 0)
        return file_error(tool, "write to", path);
    return KS_OK;
}

ks_status write_file(struct tool *tool, const char *path)
{
    if (strcmp(path, "-") == 0)
        return write_stream(tool, stdout, "standard output");
    if (os_path_kind(path) != PATH_STREAM) {
        bool written = os_write_whole(path, ks_buffer_span(&tool->file), true);
        return written ? KS_OK : file_error(tool, "write", path);
    }

    /* A pipe or a device must be written to, not replaced. */
    FILE *stream = os_open(path, "wb");
    if (!stream)
        return file_error(tool, "write to", path);
    ks_status status = write_stream(tool, stream, path);
    fclose(stream);
    return status;
}

ks_status read_json(struct tool *tool, const char *argument, ks_value **value)
{
    *value = NULL;
    if (!argument)
        return KS_OK;
    ks_span text = ks_span_of(argument);
    if (strcmp(argument, "-") == 0) {
        ks_status status = read_file(tool, "-", NULL);
        if (status != KS_OK)
            return status;
        text = ks_buffer_span(&tool->file);
    }

    ks_json_style style = {
        .size = sizeof style,
        .flags = KS_JSON_BYTES | KS_JSON_INFINITY,
        .max_depth = KS_VALUE_MAX_DEPTH,
    };
    ks_status status = ks_json_read(text, &style, value, NULL, &tool->err);
    if (status == KS_OK || status == KS_NO_MEMORY)
        return status;
    bool bare = text.data == argument && !strchr("{[\"-0123456789", *argument);
    return ks_error_format(&tool->err, KS_MISUSE, NULL, "the argument is not JSON: %s%s",
                           ks_error_message(tool->err),
                           bare ? "; text needs its quotes, as in '\"Ada\"'" : "");
}

/*
 * As a stored file it is foreign. It may be an export, which lacks the filters and can differ from
 * what the codec stores, or be sealed with another key.
 */
static ks_status decode_unfiltered(struct tool *tool, ks_slot *slot, ks_value **document)
{
    ks_error *own = NULL;
    ks_status status = ks_slot_decode(slot, ks_buffer_span(&tool->file), 0, document, &own);
    bool filtered = ks_value_count(ks_object_get(ks_slot_info(slot), "filters")) > 0;
    if (status != KS_OK && (filtered || status != KS_FOREIGN))
        status = ks_error_format(&tool->err, status, ks_error_reason(own),
                                 "%s; and as a stored file: %s", ks_error_message(own),
                                 ks_error_message(tool->err));
    ks_error_free(own);
    return status;
}

ks_status decode_file(struct tool *tool, const char *path, ks_slot *slot, ks_value **document)
{
    *document = NULL;
    ks_status status = read_file(tool, path, slot);
    if (status != KS_OK)
        return status;
    status = ks_slot_decode(slot, ks_buffer_span(&tool->file), KS_AS_STORED, document, &tool->err);
    if (status == KS_FOREIGN && !tool->flags[FLAG_STORED])
        status = decode_unfiltered(tool, slot, document);
    report_warnings(tool, path, ks_object_get(*document, "warnings"));
    return blame(tool, path, status);
}

static ks_status add_equality(struct tool *tool, ks_value **document)
{
    ks_value *plugins;
    ks_status status = ks_context_plugins(tool->context, &plugins, &tool->err);
    const ks_value *codec =
        find_plugin(plugins, "codec", ks_value_get_text(*document, "/codec", ""));
    if (status == KS_OK)
        status =
            ks_value_set_u64(document, "/equality",
                             ks_value_get_u64(codec, "/equality", KS_EQUAL_DEFAULT), &tool->err);
    ks_value_release(plugins);
    return status;
}

static bool reads_plainly(struct tool *tool)
{
    ks_value *document;
    ks_status status = ks_context_recognise_with(tool->context, ks_buffer_span(&tool->file),
                                                 KS_RECOGNISE_PLAIN, &document, NULL);
    ks_value_release(document);
    return status == KS_OK;
}

ks_status recognise_file(struct tool *tool, const char *path, ks_value **document)
{
    *document = NULL;
    ks_status status = open_plugins(tool);
    if (status == KS_OK)
        status = read_file(tool, path, NULL);
    if (status != KS_OK)
        return status;
    ks_span bytes = ks_buffer_span(&tool->file);
    uint32_t flags = tool->flags[FLAG_PLAIN] ? KS_RECOGNISE_PLAIN : 0;
    status = ks_context_recognise_with(tool->context, bytes, flags, document, &tool->err);
    if (status != KS_OK && reads_plainly(tool))
        advise(tool, status, "if it is another game's JSON, add --plain");
    if (status != KS_OK)
        return blame(tool, path, status);

    report_warnings(tool, path, ks_object_get(*document, "warnings"));
    if (ks_object_get(*document, "envelope"))
        status = ks_object_put(document, "file", ks_value_new_bytes(bytes));
    return status == KS_OK ? add_equality(tool, document) : status;
}

ks_status recognise_plainly(struct tool *tool, ks_value **document)
{
    ks_value *old = *document;
    ks_status status =
        ks_context_recognise_with(tool->context, ks_value_span(ks_object_get(old, "file")),
                                  KS_RECOGNISE_PLAIN, document, &tool->err);
    ks_value_release(old);
    return status == KS_OK ? add_equality(tool, document) : status;
}
