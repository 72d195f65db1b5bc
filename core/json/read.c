/* Reading JSON: jansson parses each slice of the skeleton, and a walk of its tree makes values. */
#include "base/base.h"
#include "diagnose.h"
#include "number.h"
#include "parser.h"
#include "portable/builder.h"
#include "quote.h"
#include "skeleton.h"
#include "style.h"

/* Bytes of pointers to repeated keys. Below the top level they could be the input squared. */
enum { REPEATS_BUDGET = 16 * 1024 };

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
    ks_span source;
    uint64_t max_cost;
    ks_value **repeated; /* NULL if a repeated key is an error. */
    ks_error **err;

    struct skeleton skeleton;
    struct builder builder;
    ks_buffer scratch;
    size_t taken;  /* How many scalars of the slice have been read. */
    ks_span token; /* The last of them. */
    /* Repeated keys are rare, so keys are counted only in a second reading, after one is found. */
    bool found_repeat, counts_keys;
    size_t repeated_size;
    size_t depth;
    struct level levels[KS_VALUE_MAX_DEPTH];
};

static ks_status refuse(const struct reader *reader, const char *before, const char *after)
{
    return diagnose_token(reader->source, reader->token, before, after, reader->err);
}

static ks_status read_string(struct reader *reader)
{
    ks_span text;
    const char *cause = NULL;
    ks_status status = unquote_text(reader->token, &reader->scratch, &text, &cause);
    if (status == KS_DAMAGED)
        return cause ? refuse(reader, "the string ", cause)
                     : diagnose_early_end(reader->source, reader->err);
    if (status == KS_OK)
        status = builder_push_shared_text(&reader->builder, text);
    return status == KS_DAMAGED ? diagnose_encoding(reader->source, reader->err) : status;
}

static ks_status read_number(struct reader *reader)
{
    ks_value *number = NULL;
    ks_status status = number_parse(reader->token, reader->style->numbers, &number);
    if (status == KS_TOO_LARGE)
        return refuse(reader, "the number ", " is too large");
    if (status == KS_INVALID)
        return diagnose_word(reader->source, reader->token, " is not a JSON number", reader->err);
    return builder_push(&reader->builder, number);
}

static inline bool is(ks_span token, const char *word)
{
    return token.size == strlen(word) && memcmp(token.data, word, token.size) == 0;
}

/* Push the next token that the skeleton set aside. */
static ks_status read_scalar(struct reader *reader)
{
    ks_span token = reader->token = ((ks_span *)reader->skeleton.scalars.data)[reader->taken++];
    if (*token.data == '"')
        return read_string(reader);
    if (*token.data == '-' || (*token.data >= '0' && *token.data <= '9'))
        return read_number(reader);
    if (is(token, "true") || is(token, "false"))
        return builder_push(&reader->builder, ks_value_new_bool(*token.data == 't'));
    if (is(token, "null"))
        return builder_push(&reader->builder, ks_value_new_null());
    return diagnose_word(reader->source, token, " is not JSON", reader->err);
}

/* Count the key just read. The second time that it is met, list it or refuse it. */
static ks_status count_key(struct reader *reader, struct level *level)
{
    ks_span key = level->child.key = ks_value_span(builder_top(&reader->builder));
    if (!level->seen && !(level->seen = ks_value_new_object()))
        return KS_NO_MEMORY;
    int64_t times = ks_value_get_i64(ks_object_get_span(level->seen, key), "", 0) + 1;
    TRY(ks_object_put_span(&level->seen, key, ks_value_new_i64(times)));
    if (times != 2 || (level->child.parent && reader->repeated_size >= REPEATS_BUDGET))
        return KS_OK;
    if (!reader->repeated)
        return refuse(reader, "the key ", " is repeated");

    ks_buffer pointer = {0};
    ks_pointer_append_trail(&pointer, &level->child);
    reader->repeated_size += pointer.size;
    return ks_array_append(reader->repeated, text_take(&pointer));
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
    TRY(read_scalar(reader));
    return reader->counts_keys ? count_key(reader, level) : KS_OK;
}

/* Read a node that is inside `depth` containers. Nodes are met in the order of the source. */
static ks_status read_node(struct reader *reader, const json_t *node, size_t depth, unsigned edges)
{
    if (json_is_null(node))
        return edges & FIRST ? KS_OK : read_scalar(reader);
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

/* A bad scalar comes first, since a lost quote or a comment upsets all the syntax after it. */
static ks_status refuse_slice(struct reader *reader, const json_error_t *found)
{
    const struct skeleton *skeleton = &reader->skeleton;
    ks_span token = skeleton_token_at(skeleton, (size_t)found->position);
    const ks_span *scalars = (const ks_span *)skeleton->scalars.data;
    while (reader->taken < skeleton->scalars.size / sizeof *scalars &&
           scalars[reader->taken].data <= token.data)
        TRY(read_scalar(reader));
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

static ks_status read_document(struct reader *reader, ks_value **value)
{
    reader->skeleton = (struct skeleton){reader->source, reader->style->max_depth};
    reader->builder = (struct builder){reader->max_cost};
    ks_status status = KS_OK;
    while (status == KS_OK && !reader->skeleton.is_complete)
        status = read_slice(reader);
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
    if (repeated && !(*repeated = ks_value_new_array()))
        return error_no_memory(err);

    struct reader reader = {&resolved, text, max_cost, repeated, err};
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
