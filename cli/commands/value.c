/* get, set, unset, do and view: a save's value. */
#include "arguments.h"
#include "commands.h"
#include "files.h"
#include "output.h"

#include <keepsake/text.h>
#include <string.h>

struct edit {
    const char *pointer;
    ks_value *item; /* NULL removes the place. */
    bool keep_kinds;
};

static ks_status check_pointer(struct tool *tool, const char *pointer)
{
    if (*pointer && *pointer != '/')
        return ks_error_format(&tool->err, KS_MISUSE, NULL,
                               "a JSON Pointer begins with /; did you mean \"/%s\"?", pointer);
    for (const char *tilde = pointer; (tilde = strchr(tilde, '~')); tilde++)
        if (tilde[1] != '0' && tilde[1] != '1')
            return ks_error_format(&tool->err, KS_MISUSE, NULL,
                                   "\"%s\" is not a JSON Pointer: write ~ as ~0", pointer);
    return KS_OK;
}

void print_value(struct tool *tool, const ks_value *result)
{
    say_json(tool, result, 2);
    if (tool->output.size)
        end_line(tool);
}

static ks_status get(struct tool *tool, ks_slot *slot)
{
    ks_status status = require_sound(tool, slot);
    if (status != KS_OK)
        return status;
    const char *pointer = tool->args[1] ? tool->args[1] : "";
    const ks_value *value = ks_value_get(ks_slot_value(slot), pointer);
    if (!value)
        return ks_error_format(&tool->err, KS_MISSING, NULL, "slot \"%s\" has nothing at %s",
                               tool->args[0], pointer);
    return set_result(tool, ks_value_retain(value));
}

ks_status run_get(struct tool *tool)
{
    ks_status status = tool->args[1] ? check_pointer(tool, tool->args[1]) : KS_OK;
    return status == KS_OK ? with_slot(tool, tool->args[0], OPEN_AS_GAME, get) : status;
}

/* A new reference to `value`: as a number of this `kind` if it fits exactly, or else as it is. */
static ks_value *as_number(const ks_value *value, ks_kind kind)
{
    int64_t i64;
    uint64_t u64;
    double f64;
    if (kind == KS_KIND_I64 && ks_value_to_i64(value, &i64))
        return ks_value_new_i64(i64);
    if (kind == KS_KIND_U64 && ks_value_to_u64(value, &u64))
        return ks_value_new_u64(u64);
    if (kind == KS_KIND_F64 && ks_value_to_f64(value, &f64))
        return ks_value_new_f64(f64);
    return ks_value_retain(value);
}

/* A new reference to `item`, each number being of the kind that `old` has in its place. */
static ks_value *with_kinds_of(const ks_value *item, const ks_value *old)
{
    ks_value *kept = as_number(item, ks_value_kind(old));
    for (size_t i = 0; kept && ks_object_key(item, i); i++) {
        ks_span key = ks_value_span(ks_object_key(item, i));
        ks_value *member = with_kinds_of(ks_value_at(item, i), ks_object_get_span(old, key));
        if (ks_object_put_span(&kept, key, member) != KS_OK) {
            ks_value_release(kept);
            return NULL;
        }
    }
    return kept;
}

static ks_value *decode_bytes(const ks_value *base64)
{
    ks_buffer bytes = {0};
    ks_value *value = NULL;
    ks_status status = ks_base64_decode(ks_value_span(base64), &bytes, NULL);
    if (status != KS_NO_MEMORY)
        value =
            status == KS_OK ? ks_value_new_bytes(ks_buffer_span(&bytes)) : ks_value_retain(base64);
    ks_buffer_free(&bytes);
    return value;
}

static ks_status convert(struct tool *tool, ks_value **item, const char *name)
{
    const char *names[] = {"bool", "i64", "u64", "f64", "text", "bytes", NULL};
    ks_kind kind = KS_KIND_BOOL;
    while (kind <= KS_KIND_BYTES && strcmp(name, ks_kind_name(kind)) != 0)
        kind <<= 1;
    if (kind > KS_KIND_BYTES)
        return unknown_word(tool, "kind", name, names);

    bool is_base64 = kind == KS_KIND_BYTES && ks_value_kind(*item) == KS_KIND_TEXT;
    ks_value *converted = is_base64 ? decode_bytes(*item) : as_number(*item, kind);
    ks_value_release(*item);
    *item = converted;
    if (!converted)
        return KS_NO_MEMORY;
    if (ks_value_kind(converted) != kind)
        return ks_error_format(&tool->err, KS_MISUSE, NULL, "--as %s: the value %s", name,
                               is_base64 ? "is not base64" : "does not fit that kind exactly");
    return KS_OK;
}

static ks_status apply_edit(void *user, ks_value **value, ks_error **err)
{
    const struct edit *edit = user;
    if (!edit->item)
        return ks_value_unset(value, edit->pointer, err);
    const ks_value *old = edit->keep_kinds ? ks_value_get(*value, edit->pointer) : NULL;
    ks_value *item = old ? with_kinds_of(edit->item, old) : ks_value_retain(edit->item);
    return ks_value_set(value, edit->pointer, item, err);
}

static ks_status run_edit(struct tool *tool, ks_value *item)
{
    ks_slot *slot = NULL;
    struct edit edit = {.pointer = tool->args[1], .item = item};
    ks_status status = check_pointer(tool, edit.pointer);
    if (status == KS_OK)
        status = open_slot(tool, tool->args[0], OPEN_AS_GAME, &slot);
    if (status == KS_OK) {
        edit.keep_kinds = !tool->flags[FLAG_AS] &&
                          ks_value_get_u64(ks_slot_info(slot), "/equality", 0) == KS_EQUAL_KINDS;
        status = set_written(tool, slot, ks_slot_update(slot, apply_edit, &edit, &tool->err));
    }
    return close_slot(tool, slot, status);
}

ks_status run_set(struct tool *tool)
{
    ks_value *item;
    ks_status status = read_json(tool, tool->args[2], &item);
    if (status == KS_OK && tool->flags[FLAG_AS])
        status = convert(tool, &item, tool->flags[FLAG_AS]);
    if (status == KS_OK)
        status = run_edit(tool, item);
    ks_value_release(item);
    return status;
}

ks_status run_unset(struct tool *tool)
{
    if (!*tool->args[1])
        return ks_error_set(&tool->err, KS_MISUSE, NULL,
                            "the whole value cannot be unset: use `reset` or `remove`");
    return run_edit(tool, NULL);
}

ks_status run_do(struct tool *tool)
{
    ks_slot *slot = NULL;
    ks_value *args;
    ks_status status = read_json(tool, tool->args[2], &args);
    if (status == KS_OK)
        status = open_slot(tool, tool->args[0], OPEN_AS_GAME, &slot);
    if (status == KS_OK)
        status = set_written(tool, slot, ks_slot_act(slot, tool->args[1], args, &tool->err));
    ks_value_release(args);
    return close_slot(tool, slot, status);
}

static ks_status view(struct tool *tool, ks_slot *slot)
{
    ks_value *args;
    ks_status status = read_json(tool, tool->args[1], &args);
    if (status == KS_OK)
        status = require_sound(tool, slot);
    if (status == KS_OK)
        status = ks_slot_view(slot, args, &tool->result, &tool->err);
    ks_value_release(args);
    return status;
}

ks_status run_view(struct tool *tool)
{
    return with_slot(tool, tool->args[0], OPEN_AS_GAME, view);
}
