/*
 * What the page asks of Keepsake. A save's value stays in this memory, and each request takes out
 * only the few rows that are shown. Requests and replies are JSON. A save's numbers cross as text,
 * so JavaScript never rounds one.
 *
 * A `path` is an array of positions, one for each level, which reaches members of any name.
 */
#include <keepsake/keepsake.h>
#include <keepsake/packed.h>
#include <keepsake/text.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        ks_status tried = (call);                                                                  \
        if (tried != KS_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* worker.js calls these. */
char *inspector_room(size_t size);
const char *inspector_ask(size_t request_size);
const char *inspector_output(void);

enum { PAGE = 100, PREVIEW_SIZE = 160 };

/* The most ks_value_cost() of what is sent whole: in a row, as JSON to edit, and as a picture. */
enum { MOST_IN_ROW = 1000, MOST_AS_JSON = 256 << 10, MOST_WHOLE = 4 << 20 };

/* These slots only measure. They store nothing. */
static const char manifest[] =
    "{\"stores\": {\"none\": {\"plugin\": \"memory\"}}, \"slots\": {"
    "\"json\": {\"store\": \"none\", \"codec\": {\"plugin\": \"json\", \"indent\": 0}},"
    "\"cbor\": {\"store\": \"none\", \"codec\": \"cbor\"}}}";

struct save {
    ks_value *file, *key;
    ks_value *document; /* As ks_context_recognise() gave it. */
    ks_value *versions; /* Its value, and then the value after each edit. */
    ks_equality equality;
};

static const ks_json_style exact = {.size = sizeof exact,
                                    .flags = KS_JSON_BYTES | KS_JSON_INFINITY};

static ks_context *context;
static struct save saves[2];
static ks_value *comparison; /* Of the two saves, until either changes. */
static ks_buffer input, output, answer;

/* The request in hand. */
static ks_value *request, *reply;
static ks_span attached;
static ks_error *err;

static void assign(ks_value **variable, ks_value *value)
{
    ks_value_release(*variable);
    *variable = value;
}

static size_t size_in(const ks_value *value, const char *pointer)
{
    return (size_t)ks_value_get_u64(value, pointer, 0);
}

static const ks_value *value_of(const struct save *save)
{
    return ks_value_at(save->versions, ks_value_count(save->versions) - 1);
}

static const ks_value *root_of(const struct save *save)
{
    bool is_meta = ks_value_get_bool(request, "/meta", false);
    return is_meta ? ks_object_get(save->document, "meta") : value_of(save);
}

static const ks_value *place_in(const ks_value *root)
{
    const ks_value *path = ks_object_get(request, "path"), *place = root;
    for (size_t i = 0; i < ks_value_count(path); i++)
        place = ks_value_at(place, size_in(ks_value_at(path, i), ""));
    return place;
}

/* Rows */

static ks_value *take_text(ks_buffer *buffer)
{
    ks_value *text = buffer->failed ? NULL : ks_value_new_text_mended(ks_buffer_span(buffer));
    ks_buffer_free(buffer);
    return text;
}

/* The start of a text, or the whole of anything else that is small. */
static ks_value *preview(const ks_value *value)
{
    ks_span span = ks_value_span(value);
    if (ks_value_kind(value) == KS_KIND_TEXT) {
        span.size = span.size < PREVIEW_SIZE ? span.size : PREVIEW_SIZE;
        return ks_value_new_text_span((ks_span){span.data, ks_utf8_check(span)});
    }
    double number = ks_value_get_f64(value, "", 0);
    if (!isfinite(number))
        return ks_value_new_text(isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
    ks_buffer text = {0};
    if (value && !span.data && ks_value_cost(value) <= MOST_IN_ROW)
        ks_json_write(value, &exact, &text, NULL);
    return take_text(&text);
}

/* All that a line of the page shows of `value`. `key` is NULL for an element. */
static ks_value *row_of(const ks_value *value, const ks_value *key)
{
    ks_member members[] = {
        {"key", key ? ks_value_retain(key) : ks_value_new_null()},
        {"kind", ks_value_new_text(ks_kind_name(ks_value_kind(value)))},
        {"count", ks_value_new_u64(ks_value_count(value))},
        {"size", ks_value_new_u64(ks_value_span(value).size)},
        {"text", preview(value)},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

static ks_status add_row(ks_value *row)
{
    return ks_value_set(&reply, "/rows/-", row, &err);
}

static ks_status list_children(struct save *save)
{
    const ks_value *place = place_in(root_of(save));
    size_t from = size_in(request, "/from");
    for (size_t i = from; i < from + PAGE && i < ks_value_count(place); i++)
        TRY(add_row(row_of(ks_value_at(place, i), ks_object_key(place, i))));
    return KS_OK;
}

/* One place: its row, and unless it is huge the `whole` of a text or of bytes, or its `json`. */
static ks_status describe_place(struct save *save)
{
    const ks_value *place = place_in(root_of(save));
    TRY(ks_object_put(&reply, "row", row_of(place, NULL)));
    if (ks_value_span(place).data && ks_value_cost(place) <= MOST_WHOLE)
        TRY(ks_object_put(&reply, "whole", ks_value_retain(place)));
    if (ks_value_cost(place) > MOST_AS_JSON)
        return KS_OK;

    /* JSON is offered for editing only if all that is left untouched in it would stay as it is. */
    ks_json_style indented = exact;
    indented.indent = 2;
    ks_buffer text = {0};
    ks_value *back = NULL;
    if (ks_json_write(place, &indented, &text, NULL) == KS_OK)
        ks_json_read(ks_buffer_span(&text), &exact, &back, NULL, NULL);
    ks_status status = KS_OK;
    if (ks_value_equal(place, back, save->equality))
        status = ks_object_put(&reply, "json", take_text(&text));
    ks_value_release(back);
    ks_buffer_free(&text);
    return status;
}

/* The path of a JSON Pointer, as far as it leads. */
static ks_status locate(struct save *save)
{
    const ks_value *place = root_of(save);
    ks_span rest = ks_value_span(ks_object_get(request, "pointer"));
    ks_buffer step = {0};
    ks_status status = ks_object_put(&reply, "path", ks_value_new_array());
    for (size_t i = 0; status == KS_OK && rest.size && i < ks_value_count(place);) {
        ks_trail trail = ks_trail_child(NULL, place, i++);
        step.size = 0;
        status = ks_pointer_append_trail(&step, &trail);
        if (status != KS_OK || step.size > rest.size ||
            memcmp(step.data, rest.data, step.size) != 0 ||
            (step.size < rest.size && rest.data[step.size] != '/'))
            continue;
        status = ks_value_set_u64(&reply, "/path/-", i - 1, &err);
        rest = (ks_span){rest.data + step.size, rest.size - step.size};
        place = ks_value_at(place, i - 1);
        i = 0;
    }
    ks_buffer_free(&step);
    return status == KS_OK ? ks_value_set_bool(&reply, "/found", !rest.size, &err) : status;
}

/* Searching */

struct search {
    ks_span lower, upper; /* The same characters in each case, and so of the same sizes. */
    ks_value *scalar;     /* What the words are as JSON, if they are JSON. */
    size_t from, total;
};

static bool starts_with_words(const struct search *search, const char *text)
{
    const char *lower = search->lower.data, *upper = search->upper.data;
    for (size_t at = 0, size; at < search->lower.size; at += size) {
        for (size = 1; (lower[at + size] & 0xc0) == 0x80;)
            size++;
        if (memcmp(text + at, lower + at, size) != 0 && memcmp(text + at, upper + at, size) != 0)
            return false;
    }
    return true;
}

static bool matches(const struct search *search, const ks_value *value)
{
    if (ks_value_kind(value) != KS_KIND_TEXT)
        return value && ks_value_equal(value, search->scalar, KS_EQUAL_NUMBERS);
    ks_span text = ks_value_span(value);
    for (size_t at = 0; at + search->lower.size <= text.size; at++)
        if ((text.data[at] == *search->lower.data || text.data[at] == *search->upper.data) &&
            starts_with_words(search, text.data + at))
            return true;
    return false;
}

static ks_status search_in(struct search *search, const ks_value *place, const ks_trail *trail)
{
    for (size_t i = 0, count = ks_value_count(place); i < count; i++) {
        const ks_value *child = ks_value_at(place, i);
        ks_trail below = ks_trail_child(trail, place, i);
        bool is_hit = matches(search, ks_object_key(place, i)) || matches(search, child);
        if (is_hit && search->total >= search->from && search->total < search->from + PAGE) {
            ks_buffer pointer = {0};
            ks_pointer_append_trail(&pointer, &below);
            ks_value *at = take_text(&pointer);
            ks_status status = at ? add_row(row_of(child, at)) : KS_NO_MEMORY;
            ks_value_release(at);
            TRY(status);
        }
        search->total += is_hit;
        TRY(search_in(search, child, &below));
    }
    return KS_OK;
}

/* A page of the places that match. The key of each row is its JSON Pointer. */
static ks_status search_save(struct save *save)
{
    struct search search = {ks_value_span(ks_object_get(request, "lower")),
                            ks_value_span(ks_object_get(request, "upper")),
                            .from = size_in(request, "/from")};
    if (search.lower.size == 0 || search.lower.size != search.upper.size)
        return KS_MISUSE;
    ks_json_read(search.lower, &exact, &search.scalar, NULL, NULL);
    ks_status status = search_in(&search, root_of(save), NULL);
    ks_value_release(search.scalar);
    return status == KS_OK ? ks_value_set_u64(&reply, "/total", search.total, &err) : status;
}

/* Measuring */

struct part {
    size_t position, size;
};

static int by_size(const void *a, const void *b)
{
    const struct part *left = a, *right = b;
    if (left->size != right->size)
        return left->size < right->size ? 1 : -1;
    return left->position < right->position ? -1 : 1;
}

/* The bytes that `value` takes in the codec of `ruler`, with whatever begins each of its files. */
static ks_status encoded_size(ks_slot *ruler, const ks_value *value, size_t *size)
{
    output.size = 0;
    ks_status status = ks_slot_encode(ruler, value, NULL, KS_BARE, &output, &err);
    *size = output.size;
    return status;
}

static ks_status add_parts(ks_slot *ruler, const ks_value *place, struct part *parts)
{
    /* Every codec writes 0 in one byte, so the rest is the start of a file. */
    size_t count = ks_value_count(place), start, total = 0;
    ks_value *zero = ks_value_new_i64(0);
    ks_status status = zero ? encoded_size(ruler, zero, &start) : KS_NO_MEMORY;
    ks_value_release(zero);
    TRY(status);
    for (size_t i = 0; i < count; i++) {
        TRY(encoded_size(ruler, ks_value_at(place, i), &parts[i].size));
        parts[i].size += ks_value_span(ks_object_key(place, i)).size - (start - 1);
        parts[i].position = i;
        total += parts[i].size;
    }
    qsort(parts, count, sizeof *parts, by_size);
    for (size_t i = 0; i < count && i < PAGE; i++) {
        size_t at = parts[i].position;
        ks_member members[] = {{"row", row_of(ks_value_at(place, at), ks_object_key(place, at))},
                               {"position", ks_value_new_u64(at)},
                               {"bytes", ks_value_new_u64(parts[i].size)}};
        TRY(add_row(ks_value_new_members(members, 3)));
    }
    TRY(ks_value_set_u64(&reply, "/count", count, &err));
    return ks_value_set_u64(&reply, "/total", total, &err);
}

/* The largest parts of a place. Packed elements have no size of their own, but columns do. */
static ks_status measure(struct save *save)
{
    /* An edit unpacks its array, which the file will not, so the value is taken as it was read. */
    const ks_value *place = place_in(ks_value_at(save->versions, 0));
    const ks_packed *packed = ks_value_packed(place);
    TRY(ks_value_set_bool(&reply, "/packed", packed, &err));
    if (packed)
        place = packed->type == KS_TYPE_STRUCT ? packed->inner : NULL;

    ks_slot *ruler;
    TRY(ks_slot_open(context, ks_value_get_text(request, "/codec", ""), NULL, &ruler, &err));
    struct part *parts = calloc(ks_value_count(place) + 1, sizeof *parts);
    ks_status status = parts ? add_parts(ruler, place, parts) : KS_NO_MEMORY;
    free(parts);
    ks_buffer_free(&output);
    ks_slot_close(ruler, NULL);
    return status;
}

/* Comparing */

static ks_status list_differences(const ks_value *differences)
{
    size_t from = size_in(request, "/from");
    for (size_t i = from; i < from + PAGE && i < ks_value_count(differences); i++) {
        const ks_value *difference = ks_value_at(differences, i);
        ks_member members[] = {{"at", ks_value_retain(ks_object_get(difference, "at"))},
                               {"from", row_of(ks_object_get(difference, "from"), NULL)},
                               {"to", row_of(ks_object_get(difference, "to"), NULL)}};
        TRY(add_row(ks_value_new_members(members, 3)));
    }
    return ks_value_set_u64(&reply, "/total", ks_value_count(differences), &err);
}

static ks_status compare(struct save *save)
{
    /* Between formats, 1 and 1.0 may be one number spelt as each format must. */
    const struct save *a = &saves[0], *b = &saves[1];
    ks_equality equality = a->equality == b->equality ? a->equality : KS_EQUAL_NUMBERS;
    if (!comparison)
        TRY(ks_value_diff(value_of(a), value_of(b), equality, &comparison, &err));
    ks_lineage lineage =
        ks_lineage_compare(ks_object_get(a->document, "meta"), ks_object_get(b->document, "meta"));
    TRY(ks_value_set_text(&reply, "/lineage", ks_lineage_name(lineage), &err));
    return list_differences(comparison);
}

static ks_status list_edits(struct save *save)
{
    ks_value *edits;
    TRY(ks_value_diff(ks_value_at(save->versions, 0), value_of(save), save->equality, &edits,
                      &err));
    ks_status status = list_differences(edits);
    ks_value_release(edits);
    return status;
}

/* Editing */

/* Turn the number that was typed into one of the `kind` that was chosen, if that is exact. */
static ks_status convert_number(ks_value **item, const char *kind)
{
    bool is_integer = ks_value_kind(*item) & KS_KINDS_INTEGER;
    int64_t whole;
    uint64_t natural;
    double real;
    if (strcmp(kind, "i64") == 0 && is_integer && ks_value_to_i64(*item, &whole))
        assign(item, ks_value_new_i64(whole));
    else if (strcmp(kind, "u64") == 0 && is_integer && ks_value_to_u64(*item, &natural))
        assign(item, ks_value_new_u64(natural));
    else if (strcmp(kind, "f64") == 0 && ks_value_to_f64(*item, &real))
        assign(item, ks_value_new_f64(real));
    else
        return ks_error_format(&err, KS_INVALID, "wrong_kind", "%s cannot hold that", kind);
    return KS_OK;
}

/* The request's `json`, which must mean just what it says, as a value of its `kind`. */
static ks_status read_item(ks_value **item)
{
    ks_json_style style = exact;
    style.flags |= KS_JSON_NOTES;
    ks_value *notes;
    TRY(ks_json_read(ks_value_span(ks_object_get(request, "json")), &style, item, &notes, &err));
    const char *kind = ks_value_get_text(request, "/kind", NULL);
    ks_status status = kind ? convert_number(item, kind) : KS_OK;
    if (status == KS_OK && ks_value_count(notes))
        status = ks_error_set(&err, KS_INVALID, NULL, ks_value_get_text(notes, "/0/warning", ""));
    ks_value_release(notes);
    return status;
}

/* Put `item` at the request's path, of which `depth` steps have led to `*place`. */
static ks_status replace(ks_value **place, size_t depth, const ks_value *item)
{
    const ks_value *step = ks_value_at(ks_object_get(request, "path"), depth);
    if (!step) {
        assign(place, ks_value_retain(item));
        return KS_OK;
    }
    size_t position = size_in(step, "");
    ks_value *child = ks_value_retain(ks_value_at(*place, position));
    ks_status status = child ? replace(&child, depth + 1, item) : KS_MISSING;
    if (status != KS_OK) {
        ks_value_release(child);
        return status;
    }
    const ks_value *key = ks_object_key(*place, position);
    return key ? ks_object_put_span(place, ks_value_span(key), child)
               : ks_array_replace(place, position, child);
}

static ks_status edit(struct save *save)
{
    ks_value *item = NULL, *value = ks_value_retain(value_of(save));
    ks_status status = read_item(&item);
    if (status == KS_OK)
        status = item ? replace(&value, 0, item) : KS_NO_MEMORY;
    if (status == KS_OK)
        status = ks_array_append(&save->versions, ks_value_retain(value));
    ks_value_release(value);
    ks_value_release(item);
    assign(&comparison, NULL);
    return status;
}

static ks_status undo(struct save *save)
{
    size_t count = ks_value_count(save->versions);
    assign(&comparison, NULL);
    return count > 1 ? ks_array_remove(&save->versions, count - 1) : KS_OK;
}

/* Files */

static ks_status close_save(struct save *save)
{
    ks_value_release(save->file);
    ks_value_release(save->key);
    ks_value_release(save->document);
    ks_value_release(save->versions);
    *save = (struct save){0};
    assign(&comparison, NULL);
    return KS_OK;
}

static ks_status find_equality(struct save *save)
{
    ks_value *plugins;
    TRY(ks_context_plugins(context, &plugins, &err));
    for (size_t i = 0; i < ks_value_count(plugins); i++) {
        const ks_value *plugin = ks_value_at(plugins, i);
        if (ks_object_get(plugin, "equality") &&
            ks_value_equal(ks_object_get(plugin, "name"), ks_object_get(save->document, "codec"),
                           KS_EQUAL_DEFAULT))
            save->equality = (ks_equality)size_in(plugin, "/equality");
    }
    ks_value_release(plugins);
    return KS_OK;
}

/* Attached are `key_size` bytes of a key, and then the file. */
static ks_status open_save(struct save *save)
{
    size_t key_size = size_in(request, "/key_size");
    close_save(save);
    save->key = ks_value_new_bytes((ks_span){attached.data, key_size});
    save->file = ks_value_new_bytes((ks_span){attached.data + key_size, attached.size - key_size});
    TRY(save->key && save->file ? ks_context_provide(context, "save_key", save->key, &err)
                                : KS_NO_MEMORY);
    TRY(ks_context_recognise(context, ks_value_span(save->file), &save->document, &err));
    TRY(ks_value_set(&save->versions, "/-", ks_value_retain(ks_object_get(save->document, "value")),
                     &err));
    for (const char *const *name = (const char *const[]){"codec", "filters", "warnings", NULL};
         *name; name++)
        TRY(ks_object_put(&reply, *name, ks_value_retain(ks_object_get(save->document, *name))));
    return find_equality(save);
}

static ks_status write_save(struct save *save)
{
    uint32_t flags = ks_value_get_bool(request, "/lossy", false) ? KS_REWRITE_LOSSY : 0;
    ks_value *document = ks_value_retain(save->document);
    ks_status status = ks_object_put(&document, "value", ks_value_retain(value_of(save)));
    if (status == KS_OK)
        status = ks_context_provide(context, "save_key", save->key, &err);
    if (status == KS_OK)
        status =
            ks_context_rewrite(context, ks_value_span(save->file), document, flags, &output, &err);
    ks_value_release(document);
    return status == KS_OK ? ks_value_set_u64(&reply, "/output_size", output.size, &err) : status;
}

/* Requests */

static ks_status serve(size_t request_size)
{
    static const struct {
        const char *verb;
        ks_status (*run)(struct save *save);
    } verbs[] = {
        {"open", open_save},         {"close", close_save}, {"write", write_save},
        {"children", list_children}, {"locate", locate},    {"place", describe_place},
        {"search", search_save},     {"measure", measure},  {"compare", compare},
        {"edits", list_edits},       {"edit", edit},        {"undo", undo},
    };
    ks_context_options options = {.size = sizeof options, .manifest_text = manifest};
    if (!context)
        TRY(ks_context_open(NULL, &options, &context, &err));
    TRY(ks_json_read((ks_span){input.data, request_size}, NULL, &request, NULL, &err));
    attached = (ks_span){input.data + request_size, input.size - request_size};
    TRY(ks_value_set(&reply, "/rows", ks_value_new_array(), &err));
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (strcmp(verbs[i].verb, ks_value_get_text(request, "/do", "")) == 0)
            return verbs[i].run(&saves[size_in(request, "/side") != 0]);
    return KS_MISUSE;
}

static ks_value *describe_failure(ks_status status)
{
    ks_member members[] = {
        {"status", ks_value_new_text(ks_status_name(status))},
        {"reason", ks_value_new_text_mended(ks_span_of(ks_error_reason(err)))},
        {"message", ks_value_new_text_mended(ks_span_of(ks_error_message(err)))},
    };
    return ks_value_new_members(members, sizeof members / sizeof *members);
}

/* Where to put a request and what is attached to it, `size` bytes in all; NULL if it cannot fit. */
char *inspector_room(size_t size)
{
    ks_buffer_free(&input);
    char *room = ks_buffer_reserve(&input, size);
    input.size = room ? size : 0;
    return room;
}

/* The reply, which has a `status` only after a failure; NULL if there is no memory for one. */
const char *inspector_ask(size_t request_size)
{
    ks_buffer_free(&output);
    ks_buffer_free(&answer);
    ks_status status = serve(request_size);
    if (status != KS_OK)
        assign(&reply, describe_failure(status));
    status = reply ? ks_json_write(reply, &exact, &answer, NULL) : KS_NO_MEMORY;
    assign(&request, NULL);
    assign(&reply, NULL);
    ks_buffer_free(&input);
    ks_error_free(err);
    err = NULL;
    return status == KS_OK ? ks_buffer_text(&answer) : NULL;
}

/* The file that the last request wrote. */
const char *inspector_output(void)
{
    return output.data;
}
