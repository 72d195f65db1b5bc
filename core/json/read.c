/* Reading JSON: the exactness pass, then jansson, then a walk that turns its tree into values. */
#include "base/base.h"
#include "diagnose.h"
#include "emit.h"
#include "mask.h"
#include "style.h"

#include <keepsake/pointer.h>
#include <keepsake/text.h>

#include <errno.h>
#include <jansson.h>
#include <string.h>

enum {
    RECENT_TEXTS = 512,
    LONGEST_SHARED_TEXT = 32,
    /* Bytes of pointers to repeated keys. Below the top level they could be the input squared. */
    REPEATS_BUDGET = 16 * 1024,
};

/* The way from the root to a value, linked backwards. */
struct step {
    const struct step *parent;
    const ks_value *key; /* NULL in an array */
    size_t index;
};

struct reader {
    struct mask mask;
    ks_buffer stack; /* ks_value *: what the open containers hold so far */
    ks_buffer scratch;
    size_t strings; /* how many have been met */
    ks_value *repeated;
    size_t repeated_size;
    ks_value *recent[RECENT_TEXTS];
};

static ks_value **stack_top(const struct reader *reader)
{
    return (ks_value **)(reader->stack.data + reader->stack.size);
}

static ks_status push(struct reader *reader, ks_value *value)
{
    if (value && emit(&reader->stack, &value, sizeof value) == KS_OK)
        return KS_OK;
    ks_value_release(value);
    return KS_NO_MEMORY;
}

/* The references become the caller's, and stay where they are until the next push. */
static ks_value **pop(struct reader *reader, size_t count)
{
    reader->stack.size -= count * sizeof(ks_value *);
    return stack_top(reader);
}

/* A save says the same keys and short words over and over, and one value serves for each. */
static ks_value *share_text(struct reader *reader, ks_span text)
{
    if (text.size > LONGEST_SHARED_TEXT)
        return ks_value_new_text_span(text);
    size_t hash = 0;
    for (size_t i = 0; i < text.size; i++)
        hash = hash * 31 + (unsigned char)text.data[i];
    ks_value **recent = &reader->recent[hash % RECENT_TEXTS];
    if (!*recent || ks_span_compare(ks_value_span(*recent), text) != 0) {
        ks_value_release(*recent);
        *recent = ks_value_new_text_span(text);
    }
    return ks_value_retain(*recent);
}

static ks_status push_text(struct reader *reader, ks_span text)
{
    reader->strings++;
    if (!reader->mask.escaped)
        return push(reader, share_text(reader, text));

    char *plain = ks_buffer_reserve(&reader->scratch, text.size);
    if (!plain)
        return KS_NO_MEMORY;
    size_t size = 0;
    for (const char *at = text.data; at < text.data + text.size; at++)
        plain[size++] = (char)(*at == MASK_ESCAPE ? *++at - '0' : *at);
    return push(reader, share_text(reader, (ks_span){plain, size}));
}

static ks_status append_pointer(ks_buffer *pointer, const struct step *step)
{
    if (!step)
        return KS_OK;
    TRY(append_pointer(pointer, step->parent));
    return step->key ? ks_pointer_append(pointer, ks_value_span(step->key))
                     : ks_buffer_format(pointer, "/%zu", step->index);
}

static ks_status note_repeat(struct reader *reader, const struct step *step)
{
    ks_buffer pointer = {0};
    ks_status status = append_pointer(&pointer, step);
    if (status == KS_OK)
        status =
            ks_array_append(&reader->repeated, ks_value_new_text_span(ks_buffer_span(&pointer)));
    reader->repeated_size += pointer.size;
    ks_buffer_free(&pointer);
    return status;
}

/* Note once each key that `pairs` has more than once. */
static ks_status note_repeats(struct reader *reader, ks_value *const *pairs, size_t count,
                              const struct step *parent)
{
    ks_value *seen = ks_value_new_object();
    ks_status status = seen ? KS_OK : KS_NO_MEMORY;
    for (size_t i = 0; i < count && status == KS_OK; i++) {
        ks_span key = ks_value_span(pairs[2 * i]);
        int64_t times = 0;
        ks_value_to_i64(ks_object_get_span(seen, key), &times);
        status = ks_object_put_span(&seen, key, ks_value_new_i64(times + 1));
        if (status == KS_OK && times == 1 && (!parent || reader->repeated_size < REPEATS_BUDGET))
            status = note_repeat(reader, &(struct step){parent, pairs[2 * i]});
    }
    ks_value_release(seen);
    return status;
}

/* Push what an object of the reserved shape stands for: bytes, or itself with one `$` fewer. */
static ks_status push_reserved(struct reader *reader, const ks_value *object)
{
    ks_span key = ks_value_span(ks_object_key(object, 0));
    const ks_value *text = ks_value_at(object, 0);
    if (key.size > strlen(STYLE_BYTES_KEY))
        return push(reader,
                    ks_value_new_members(&(ks_member){key.data + 1, ks_value_retain(text)}, 1));

    ks_buffer bytes = {0};
    ks_status status = ks_base64_decode(ks_value_span(text), &bytes, NULL);
    if (status == KS_OK)
        status = push(reader, ks_value_new_bytes(ks_buffer_span(&bytes)));
    ks_buffer_free(&bytes);
    return status;
}

static ks_status push_node(struct reader *reader, json_t *node, const struct step *place);

/*
 * Members are taken off the front, because json_object_iter_next() is also a name in json-c, and a
 * game that links that library would have its function called instead.
 */
static ks_status push_members(struct reader *reader, json_t *object, const struct step *parent)
{
    for (void *first; (first = json_object_iter(object));) {
        ks_span stored = {json_object_iter_key(first), json_object_iter_key_len(first)};
        ks_span key = stored;
        if (reader->mask.number_keys)
            key.size = (size_t)(strrchr(key.data, MASK_SERIAL) - key.data);
        TRY(push_text(reader, key));
        struct step step = {parent, stack_top(reader)[-1]};
        TRY(push_node(reader, json_object_iter_value(first), &step));
        json_object_deln(object, stored.data, stored.size);
    }
    return KS_OK;
}

static ks_status push_object(struct reader *reader, json_t *node, const struct step *place)
{
    size_t count = json_object_size(node);
    TRY(push_members(reader, node, place));
    if (reader->mask.number_keys)
        TRY(note_repeats(reader, stack_top(reader) - 2 * count, count, place));

    ks_value *object = ks_value_new_pairs(pop(reader, 2 * count), count);
    if (!style_reserves(reader->mask.style, object))
        return push(reader, object);
    ks_status status = push_reserved(reader, object);
    ks_value_release(object);
    return status;
}

static ks_status push_array(struct reader *reader, json_t *node, const struct step *place)
{
    size_t count = json_array_size(node);
    for (struct step step = {place}; step.index < count; step.index++)
        TRY(push_node(reader, json_array_get(node, step.index), &step));
    return push(reader, ks_value_new_items(pop(reader, count), count));
}

/* Nodes are met in the order of the text. KS_DAMAGED means that the last string is not base64. */
static ks_status push_node(struct reader *reader, json_t *node, const struct step *place)
{
    switch (json_typeof(node)) {
    case JSON_OBJECT:
        return push_object(reader, node, place);
    case JSON_ARRAY:
        return push_array(reader, node, place);
    case JSON_STRING:
        return push_text(reader, (ks_span){json_string_value(node), json_string_length(node)});
    case JSON_NULL:
        return push(reader, mask_take(&reader->mask));
    default:
        return push(reader, ks_value_new_bool(json_is_true(node)));
    }
}

static ks_status convert(struct reader *reader, json_t *tree, ks_value **value, ks_error **err)
{
    ks_status status =
        ks_buffer_reserve(&reader->stack, 0) ? push_node(reader, tree, NULL) : KS_NO_MEMORY;
    if (status == KS_DAMAGED)
        return diagnose_base64(reader->mask.source, reader->strings, err);
    if (status != KS_OK)
        return error_no_memory(err);
    *value = *pop(reader, 1);
    return KS_OK;
}

/* `*tree` is the caller's even after a failure. */
static ks_status parse(struct mask *mask, bool allow_repeats, json_t **tree, ks_error **err)
{
    if (mask_run(mask, SIZE_MAX) == KS_NO_MEMORY)
        return error_no_memory(err);
    if (mask->fault == MASK_TOO_DEEP)
        return diagnose_mask(mask, err);

    /* After any other fault the text before it is still parsed: an earlier error may be its cause.
     */
    json_error_t found = {0};
    errno = 0;
    *tree = json_loadb(mask->text.data, mask->text.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES,
                       &found);
    /* Short of memory, jansson may blame the text, or drop a character and carry on. */
    if (errno == ENOMEM || (!*tree && !*found.text))
        return error_no_memory(err);
    ks_buffer_free(&mask->text);
    if (*tree)
        return mask->fault ? diagnose_mask(mask, err) : KS_OK;
    if (!allow_repeats || json_error_code(&found) != json_error_duplicate_key)
        return diagnose_syntax(mask, &found, err);

    mask_free(mask);
    *mask = (struct mask){mask->source, mask->style, .number_keys = true};
    return parse(mask, false, tree, err);
}

static void reader_free(struct reader *reader)
{
    while (reader->stack.size)
        ks_value_release(*pop(reader, 1));
    for (size_t i = 0; i < RECENT_TEXTS; i++)
        ks_value_release(reader->recent[i]);
    ks_value_release(reader->repeated);
    ks_buffer_free(&reader->stack);
    ks_buffer_free(&reader->scratch);
    mask_free(&reader->mask);
}

static ks_span without_byte_order_mark(ks_span text)
{
    bool marked = text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0;
    return marked ? (ks_span){text.data + 3, text.size - 3} : text;
}

ks_status ks_json_read(ks_span text, const ks_json_style *style, ks_value **value,
                       ks_value **repeated, ks_error **err)
{
    *value = NULL;
    if (repeated)
        *repeated = NULL;
    ks_json_style resolved;
    TRY(style_resolve(style, &resolved, err));
    struct reader reader = {.mask = {without_byte_order_mark(text), &resolved}};
    TRY(diagnose_opening(reader.mask.source, err));
    if (repeated && !(reader.repeated = ks_value_new_array()))
        return error_no_memory(err);

    json_t *tree = NULL;
    ks_status status = parse(&reader.mask, repeated != NULL, &tree, err);
    if (status == KS_OK && tree)
        status = convert(&reader, tree, value, err);
    if (status == KS_OK && repeated)
        *repeated = ks_value_retain(reader.repeated);
    json_decref(tree);
    reader_free(&reader);
    return status;
}
