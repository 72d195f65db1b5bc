/* Reading JSON: jansson parses each slice of the skeleton, and a walk of its tree makes values. */
#include "base/base.h"
#include "diagnose.h"
#include "notes.h"
#include "number.h"
#include "parser.h"
#include "portable/builder.h"
#include "quote.h"
#include "skeleton.h"
#include "style.h"
#include "value/value.h"

#include <math.h>

/* The edges of a slice's tree on which a node lies. Containers there go on in other slices. */
enum { FIRST = 1, LAST = 2 };

/* An open container. */
struct level {
    struct builder_mark mark;
    ks_trail child; /* Leads to the element or member being read. */
    ks_value *seen; /* How often each key has been met, if keys are being counted. */
};

struct reader {
    const ks_json_style *style;
    ks_span source; /* Without its byte order mark and its padding. */
    bool is_padded;
    uint64_t max_cost;
    ks_value **repeated; /* NULL if a repeated key is an error. */
    ks_error **err;

    struct skeleton skeleton;
    struct builder builder;
    struct notes notes;
    ks_buffer scratch;
    size_t taken;   /* How many scalars of the slice have been read. */
    ks_span token;  /* The last of them. */
    enum note note; /* What there is to say about it, once its place is known. */
    /* Repeated keys are rare, so keys are counted only in a second reading, after one is found. */
    bool found_repeat, counts_keys;
    size_t depth;
    struct level levels[KS_VALUE_MAX_DEPTH];
};

static ks_status refuse(const struct reader *reader, const char *before, const char *after)
{
    return diagnose_token(reader->source, reader->token, before, after, reader->err);
}

static bool allows(const struct reader *reader, uint32_t flag)
{
    return reader->style->flags & flag;
}

static inline bool is(ks_span token, const char *word)
{
    return token.size == strlen(word) && memcmp(token.data, word, token.size) == 0;
}

static ks_status read_string(struct reader *reader)
{
    struct unquoting string = {&reader->scratch, allows(reader, KS_JSON_LENIENT)};
    ks_status status = unquote_text(reader->token, &string);
    if (status == KS_DAMAGED)
        return string.cause ? refuse(reader, "the string ", string.cause)
                            : diagnose_early_end(reader->source, reader->err);
    if (string.has_mended)
        reader->note = NOTE_HALF_PAIR;
    if (status == KS_OK)
        status = builder_push_shared_text(&reader->builder, string.text);
    return status == KS_DAMAGED ? diagnose_encoding(reader->source, reader->err) : status;
}

/* A word that is no JSON value. `why` says so, unless the style has a meaning for it. */
static ks_status read_other(struct reader *reader, const char *why)
{
    ks_span word = reader->token;
    if (allows(reader, KS_JSON_LENIENT) && is(word, "NaN")) {
        reader->note = NOTE_NAN;
        return builder_push(&reader->builder, ks_value_new_null());
    }
    if (allows(reader, KS_JSON_LENIENT) && (is(word, "Infinity") || is(word, "-Infinity"))) {
        reader->note = NOTE_INFINITY;
        return builder_push(&reader->builder,
                            ks_value_new_f64(*word.data == '-' ? -INFINITY : INFINITY));
    }
    if (skeleton_is_comment(word))
        return diagnose_comment(reader->source, word, allows(reader, KS_JSON_COMMENTS),
                                reader->err);
    return diagnose_word(reader->source, word, why, reader->err);
}

static ks_status read_number(struct reader *reader)
{
    ks_span token = reader->token;
    ks_value *number = NULL;
    enum number_fit fit;
    if (number_parse(token, reader->style->numbers, &number, &fit) == KS_INVALID)
        return read_other(reader, " is not a JSON number");
    TRY(builder_push(&reader->builder, number));
    if (fit == NUMBER_LONG_INTEGER)
        reader->note = NOTE_LONG_INTEGER;
    if (fit != NUMBER_INFINITE)
        return KS_OK;
    if (!is(token, STYLE_INFINITY) && !is(token, "-" STYLE_INFINITY))
        reader->note = NOTE_OVERFLOW;
    return allows(reader, KS_JSON_INFINITY) ? KS_OK
                                            : refuse(reader, "the number ", " is too large");
}

static ks_status read_number_as_key(struct reader *reader)
{
    if (!number_is_valid(reader->token))
        return refuse(reader, "expected a key in double quotes, but found ", "");
    reader->note = NOTE_NUMBER_KEY;
    return builder_push_shared_text(&reader->builder, reader->token);
}

/* Move on to the next token that the skeleton set aside. */
static ks_span take_token(struct reader *reader)
{
    reader->note = NOTE_NONE;
    return reader->token = ((ks_span *)reader->skeleton.scalars.data)[reader->taken++];
}

static ks_status read_scalar(struct reader *reader)
{
    ks_span token = take_token(reader);
    if (*token.data == '"')
        return read_string(reader);
    if (*token.data == '-' || (*token.data >= '0' && *token.data <= '9'))
        return read_number(reader);
    if (is(token, "true") || is(token, "false"))
        return builder_push(&reader->builder, ks_value_new_bool(*token.data == 't'));
    if (is(token, "null"))
        return builder_push(&reader->builder, ks_value_new_null());
    return read_other(reader, " is not JSON");
}

/* Note the token just read, at the place that the open containers lead to. */
static inline ks_status add_note(struct reader *reader, enum note note)
{
    if (note == NOTE_NONE)
        return KS_OK;
    const ks_trail *trail = reader->depth ? &reader->levels[reader->depth - 1].child : NULL;
    return notes_add(&reader->notes, note, reader->token.data, trail);
}

static ks_status read_leaf(struct reader *reader)
{
    TRY(read_scalar(reader));
    return add_note(reader, reader->note);
}

/* Count the key just read. The second time that it is met, list it or refuse it. */
static ks_status count_key(struct reader *reader, struct level *level)
{
    ks_span key = level->child.key;
    if (!level->seen && !(level->seen = ks_value_new_object()))
        return KS_NO_MEMORY;
    int64_t times = ks_value_get_i64(ks_object_get_span(level->seen, key), "", 0) + 1;
    TRY(ks_object_put_span(&level->seen, key, ks_value_new_i64(times)));
    if (times != 2)
        return KS_OK;
    return reader->repeated ? add_note(reader, NOTE_REPEATED_KEY)
                            : refuse(reader, "the key ", " is repeated");
}

static ks_status read_key(struct reader *reader, struct level *level)
{
    TRY(*take_token(reader).data == '"' ? read_string(reader) : read_number_as_key(reader));
    level->child.key = value_span(builder_top(&reader->builder));
    TRY(add_note(reader, reader->note));
    return reader->counts_keys ? count_key(reader, level) : KS_OK;
}

/* Push what an object of the reserved shape stands for: bytes, or itself with one `$` fewer. */
static ks_status push_reserved(struct reader *reader, const ks_value *object)
{
    ks_span key = ks_value_span(ks_object_key(object, 0));
    const ks_value *text = ks_value_at(object, 0);
    if (key.size > strlen(STYLE_BYTES_KEY)) {
        ks_member member = {key.data + 1, ks_value_retain(text)};
        return builder_push(&reader->builder, ks_value_new_members(&member, 1));
    }
    reader->scratch.size = 0;
    ks_status status = ks_base64_decode(ks_value_span(text), &reader->scratch, NULL);
    if (status != KS_OK)
        return status == KS_DAMAGED ? refuse(reader, "the bytes ", " are not base64") : status;
    return builder_push(&reader->builder, ks_value_new_bytes(ks_buffer_span(&reader->scratch)));
}

static void open_container(struct reader *reader)
{
    struct level *level = &reader->levels[reader->depth++];
    *level = (struct level){builder_open(&reader->builder)};
    level->child.parent = reader->depth > 1 ? &level[-1].child : NULL;
}

static ks_status close_container(struct reader *reader, bool is_object)
{
    struct level *level = &reader->levels[--reader->depth];
    size_t pushed = builder_count(&reader->builder, level->mark);
    ks_value *container = builder_close(&reader->builder, level->mark, is_object);
    ks_value_release(level->seen);
    if (!container || !is_object)
        return builder_push(&reader->builder, container);

    reader->found_repeat |= 2 * ks_value_count(container) != pushed;
    if (!style_reserves(reader->style, container))
        return builder_push(&reader->builder, container);
    ks_status status = push_reserved(reader, container);
    ks_value_release(container);
    return status;
}

/* Find the node at `index` of `container`, and push its key if it has one. */
static ks_status begin_child(struct reader *reader, const json_t *container, size_t index,
                             const json_t **child)
{
    struct level *level = &reader->levels[reader->depth - 1];
    TRY(builder_check_cost(&reader->builder, reader->err));
    if (json_is_array(container)) {
        level->child.index = builder_count(&reader->builder, level->mark);
        *child = jansson.array_get(container, index);
        return KS_OK;
    }
    char name[SKELETON_NAME_SIZE];
    skeleton_name(name, reader->taken);
    *child = jansson.object_getn(container, name, sizeof name);
    return read_key(reader, level);
}

/* Read a node that is inside `depth` containers. Nodes are met in the order of the source. */
static ks_status read_node(struct reader *reader, const json_t *node, size_t depth, unsigned edges)
{
    if (json_is_null(node))
        return edges & FIRST ? KS_OK : read_leaf(reader);
    if (!(edges & FIRST))
        open_container(reader);

    bool is_object = json_is_object(node);
    size_t count = is_object ? jansson.object_size(node) : jansson.array_size(node);
    for (size_t i = 0; i < count; i++) {
        unsigned child_edges = edges & ((i == 0 ? FIRST : 0) | (i == count - 1 ? LAST : 0));
        const json_t *child;
        if (child_edges & FIRST)
            child = is_object ? jansson.object_getn(node, "", 0) : jansson.array_get(node, 0);
        else
            TRY(begin_child(reader, node, i, &child));
        TRY(read_node(reader, child, depth + 1, child_edges));
    }
    bool goes_on = edges & LAST && depth < reader->skeleton.depth;
    return goes_on ? KS_OK : close_container(reader, is_object);
}

/* Whether jansson met `token` after the bracket that closes the document. */
static bool is_tail(const struct reader *reader, ks_span token, const json_error_t *found)
{
    return json_error_code(found) == json_error_end_of_input_expected &&
           reader->skeleton.has_container && !skeleton_is_comment(token);
}

/* A bad scalar comes first, since a lost quote or a comment upsets all the syntax after it. */
static ks_status refuse_slice(struct reader *reader, const json_error_t *found)
{
    const struct skeleton *skeleton = &reader->skeleton;
    ks_span token = skeleton_token_at(skeleton, (size_t)found->position);
    const ks_span *scalars = (const ks_span *)skeleton->scalars.data;
    bool in_tail = is_tail(reader, token, found);
    while (reader->taken < skeleton->scalars.size / sizeof *scalars &&
           scalars[reader->taken].data < token.data + !in_tail)
        TRY(read_scalar(reader));
    if (in_tail)
        return diagnose_tail(reader->source, token, reader->err);
    if (json_error_code(found) == json_error_premature_end_of_input)
        return diagnose_early_end(reader->source, reader->err);
    return diagnose_syntax(reader->source, token, found->text, reader->err);
}

static ks_status read_slice(struct reader *reader)
{
    struct skeleton *skeleton = &reader->skeleton;
    ks_status status = skeleton_next_slice(skeleton);
    if (status == KS_DAMAGED)
        return diagnose_depth(reader->source, skeleton->token, skeleton->depth, reader->err);
    if (status != KS_OK)
        return status;
    if (!skeleton->text.size)
        return diagnose_early_end(reader->source, reader->err);

    json_t *tree;
    json_error_t found;
    reader->taken = 0;
    status = parser_load(ks_buffer_span(&skeleton->text), &tree, &found);
    if (status == KS_DAMAGED)
        return refuse_slice(reader, &found);
    if (status == KS_OK)
        status = read_node(reader, tree, 0, skeleton->resumed.data ? FIRST | LAST : LAST);
    jansson.delete_tree(tree);
    return status;
}

/*
 * A number alone has no closing mark, so it may have been cut. Plain JSON must be taken at its
 * word, but text that needs leniency need not be.
 */
static bool may_be_cut(const struct reader *reader)
{
    ks_span token = reader->token;
    return allows(reader, KS_JSON_LENIENT) &&
           (reader->is_padded || reader->skeleton.left_out.comment) &&
           token.data + token.size == reader->source.data + reader->source.size &&
           number_is_valid(token);
}

/* Judge and note what lay around the values. */
static ks_status finish_document(struct reader *reader)
{
    struct left_out left_out = reader->skeleton.left_out;
    if (!reader->skeleton.has_container && may_be_cut(reader))
        return refuse(reader, "the number ", " may have been cut short");
    if (left_out.comment)
        TRY(notes_add(&reader->notes, NOTE_COMMENT, left_out.comment, NULL));
    if (left_out.comma)
        TRY(notes_add(&reader->notes, NOTE_TRAILING_COMMA, left_out.comma, NULL));
    if (reader->is_padded)
        TRY(notes_add(&reader->notes, NOTE_PADDING, reader->source.data + reader->source.size,
                      NULL));
    return KS_OK;
}

static ks_status read_document(struct reader *reader, ks_value **value)
{
    *value = NULL;
    if (reader->repeated) {
        ks_value_release(*reader->repeated);
        if (!(*reader->repeated = ks_value_new_array()))
            return KS_NO_MEMORY;
    }
    reader->notes = (struct notes){reader->source, reader->repeated, allows(reader, KS_JSON_NOTES)};
    reader->skeleton =
        (struct skeleton){reader->source, reader->style->max_depth, reader->style->flags};
    reader->builder = (struct builder){reader->max_cost};
    ks_status status = KS_OK;
    while (status == KS_OK && !reader->skeleton.is_complete)
        status = read_slice(reader);
    if (status == KS_OK)
        status = finish_document(reader);
    while (reader->depth)
        ks_value_release(reader->levels[--reader->depth].seen);
    ks_buffer_free(&reader->scratch);
    skeleton_free(&reader->skeleton);
    return builder_finish(&reader->builder, status, value, reader->err);
}

static ks_span without_byte_order_mark(ks_span text)
{
    bool marked = text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0;
    return marked ? (ks_span){text.data + 3, text.size - 3} : text;
}

/* Drop the zero bytes that end `text`, and any white space among them, unless that is all of it. */
static ks_span without_padding(ks_span text)
{
    size_t size = text.size, at = text.size;
    for (; at && (!text.data[at - 1] || strchr(" \t\r\n", text.data[at - 1])); at--)
        if (!text.data[at - 1])
            size = at - 1;
    return at ? (ks_span){text.data, size} : text;
}

ks_status ks_json_read_limited(ks_span text, const ks_json_style *style, uint64_t max_cost,
                               ks_value **value, ks_value **repeated, ks_error **err)
{
    *value = NULL;
    if (repeated)
        *repeated = NULL;
    ks_json_style resolved;
    TRY(style_resolve(style, &resolved, err));
    text = without_byte_order_mark(text);
    TRY(diagnose_opening(text, err));

    ks_span source = resolved.flags & KS_JSON_LENIENT ? without_padding(text) : text;
    struct reader reader = {&resolved, source, source.size < text.size, max_cost, repeated, err};
    ks_status status = read_document(&reader, value);
    if (status == KS_OK && reader.found_repeat) {
        ks_value_release(*value);
        reader.counts_keys = true;
        status = read_document(&reader, value);
    }
    if (status != KS_OK && repeated)
        value_assign(repeated, NULL);
    return status == KS_NO_MEMORY ? error_no_memory(err) : status;
}

ks_status ks_json_read(ks_span text, const ks_json_style *style, ks_value **value,
                       ks_value **repeated, ks_error **err)
{
    return ks_json_read_limited(text, style, UINT64_MAX, value, repeated, err);
}
