#include "edits.h"

#include "arguments.h"
#include "files.h"

#include <keepsake/text.h>
#include <string.h>

ks_status check_pointer(struct tool *tool, const char *pointer)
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

/* `item` is consumed, and is NULL for a removal. */
static ks_status add(struct edits *edits, const char *pointer, ks_value *item)
{
    ks_value *parts[] = {ks_value_new_text(pointer), item};
    if (!edits->list)
        edits->list = ks_value_new_array();
    return ks_array_append(&edits->list, ks_value_new_items(parts, item ? 2 : 1));
}

ks_status edits_add_removal(struct tool *tool, const char *pointer, struct edits *edits)
{
    if (!*pointer)
        return ks_error_set(&tool->err, KS_MISUSE, NULL,
                            "the whole value cannot be unset: use `reset` or `remove`");
    ks_status status = check_pointer(tool, pointer);
    return status == KS_OK ? add(edits, pointer, NULL) : status;
}

static ks_status add_setting(struct tool *tool, const char *pointer, const char *json,
                             struct edits *edits)
{
    ks_value *item;
    ks_status status = read_json(tool, json, &item);
    if (status == KS_OK && tool->flags[FLAG_AS])
        status = convert(tool, &item, tool->flags[FLAG_AS]);
    if (status == KS_OK)
        status = check_pointer(tool, pointer);
    if (status == KS_OK)
        return add(edits, pointer, item);
    ks_value_release(item);
    return status;
}

ks_status edits_read(struct tool *tool, char **words, struct edits *edits)
{
    ks_status status = KS_OK;
    for (; status == KS_OK && *words; words += 2) {
        if (!words[1])
            return wrong_call(tool, "each POINTER needs its JSON");
        status = add_setting(tool, words[0], words[1], edits);
    }
    for (size_t i = 0; status == KS_OK && i < ks_value_count(tool->unsets); i++)
        status = edits_add_removal(tool, ks_value_span(ks_value_at(tool->unsets, i)).data, edits);
    return status;
}

void edits_suit(const struct tool *tool, const ks_slot *slot, struct edits *edits)
{
    edits->keep_kinds = !tool->flags[FLAG_AS] &&
                        ks_value_get_u64(ks_slot_info(slot), "/equality", 0) == KS_EQUAL_KINDS;
}

static ks_status apply(const ks_value *edit, bool keep_kinds, ks_value **value, ks_error **err)
{
    const char *pointer = ks_value_span(ks_value_at(edit, 0)).data;
    const ks_value *item = ks_value_at(edit, 1);
    if (!item)
        return ks_value_unset(value, pointer, err);
    const ks_value *old = keep_kinds ? ks_value_get(*value, pointer) : NULL;
    return ks_value_set(value, pointer, old ? with_kinds_of(item, old) : ks_value_retain(item),
                        err);
}

ks_status edits_apply(void *user, ks_value **value, ks_error **err)
{
    const struct edits *edits = user;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(edits->list); i++)
        status = apply(ks_value_at(edits->list, i), edits->keep_kinds, value, err);
    return status;
}
