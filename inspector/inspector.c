/*
 * What the page asks of Keepsake. A save's value stays in this memory, and each request takes out
 * only the few rows that are shown. Requests and replies are JSON. A save's numbers cross as text,
 * so JavaScript never rounds one.
 *
 * A `path` is an array of positions, one for each level, which reaches members of any name.
 */
#include "edits.h"

#include <keepsake/packed.h>
#include <keepsake/text.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* worker.js calls these. */
char *inspector_room(size_t size);
const char *inspector_ask(size_t request_size);
const char *inspector_output(void);

enum { PAGE = 100, PREVIEW_SIZE = 160, HEX_SIZE = 16, LEAD_IN = 24 };

/* The most ks_value_cost() of what is sent whole, in a row and in the pane. */
enum { MOST_IN_ROW = 1000, MOST_WHOLE = 4 << 20 };

enum { MOST_JSON_BYTES = 256 << 10 };

/* These slots only measure. They store nothing. */
static const char manifest[] =
    "{\"stores\": {\"none\": {\"plugin\": \"memory\"}}, \"slots\": {"
    "\"json\": {\"store\": \"none\", \"codec\": {\"plugin\": \"json\", \"indent\": 0}},"
    "\"cbor\": {\"store\": \"none\", \"codec\": \"cbor\"}}}";

struct save {
    ks_value *file, *key;
    ks_value *document; /* As ks_context_recognise() gave it. */
    struct edits edits;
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

static size_t size_in(const ks_value *value, const char *pointer)
{
    return (size_t)ks_value_get_u64(value, pointer, 0);
}

static const ks_value *root_of(const struct save *save)
{
    bool is_meta = ks_value_get_bool(request, "/meta", false);
    return is_meta ? ks_object_get(save->document, "meta") : save->edits.value;
}

static const ks_value *place_in(const ks_value *root)
{
    return value_at_path(root, ks_object_get(request, "path"));
}

/* Rows */

static ks_value *take_text(ks_buffer *buffer)
{
    ks_value *text = buffer->failed ? NULL : ks_value_new_text_mended(ks_buffer_span(buffer));
    ks_buffer_free(buffer);
    return text;
}

/* The start of `text`, in whole characters. */
static ks_value *preview_text(ks_span text)
{
    text.size = text.size < PREVIEW_SIZE ? text.size : PREVIEW_SIZE;
    return ks_value_new_text_span((ks_span){text.data, ks_utf8_check(text)});
}

/* The start of a text, or the whole of anything else that is small. */
static ks_value *preview(const ks_value *value)
{
    ks_span span = ks_value_span(value);
    if (ks_value_kind(value) == KS_KIND_TEXT)
        return preview_text(span);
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

/*
 * One place: its row, and unless it is huge the `whole` of a text or of bytes, and its `json`.
 * `inexact` says that it is small enough, but JSON would change it.
 */
static ks_status describe_place(struct save *save)
{
    const ks_value *place = place_in(root_of(save));
    TRY(ks_object_put(&reply, "row", row_of(place, NULL)));
    if (ks_value_span(place).data && ks_value_cost(place) <= MOST_WHOLE)
        TRY(ks_object_put(&reply, "whole", ks_value_retain(place)));
    if (ks_value_cost(place) > MOST_WHOLE)
        return KS_OK;

    /* JSON is offered for editing only if all that is left untouched in it would stay as it is. */
    ks_json_style indented = exact;
    indented.indent = 2;
    ks_buffer text = {0};
    ks_value *back = NULL;
    ks_status status = ks_json_write(place, &indented, &text, NULL);
    bool fits = text.size <= MOST_JSON_BYTES;
    if (status == KS_OK && fits)
        ks_json_read(ks_buffer_span(&text), &exact, &back, NULL, NULL);
    status = ks_value_equal(place, back, save->equality)
                 ? ks_object_put(&reply, "json", take_text(&text))
                 : ks_value_set_bool(&reply, "/inexact", fits, &err);
    ks_value_release(back);
    ks_buffer_free(&text);
    return status;
}

/* Whether `token`, which is one step of a JSON Pointer, spells `key`. */
static bool spells(ks_span token, ks_span key)
{
    size_t at = 0;
    for (size_t i = 0; i < key.size; i++) {
        const char *escape = key.data[i] == '~' ? "~0" : key.data[i] == '/' ? "~1" : NULL;
        size_t size = escape ? 2 : 1;
        if (size > token.size - at ||
            memcmp(token.data + at, escape ? escape : key.data + i, size) != 0)
            return false;
        at += size;
    }
    return at == token.size;
}

/* The position that `token` names in `place`, which is past the end if it names none. */
static uint64_t position_of(const ks_value *place, ks_span token)
{
    uint64_t position = 0, count = ks_value_count(place);
    if (ks_value_kind(place) == KS_KIND_OBJECT) {
        size_t i = 0;
        while (i < count && !spells(token, ks_value_span(ks_object_key(place, i))))
            i++;
        return i;
    }
    if (token.size == 0 || (token.size > 1 && *token.data == '0'))
        return count;
    for (size_t i = 0; i < token.size && position < count; i++) {
        bool is_digit = token.data[i] >= '0' && token.data[i] <= '9';
        position = is_digit ? 10 * position + (uint64_t)(token.data[i] - '0') : count;
    }
    return position;
}

/* The path of a JSON Pointer, as far as it leads. */
static ks_status locate(struct save *save)
{
    const ks_value *place = root_of(save);
    ks_span rest = ks_value_span(ks_object_get(request, "pointer"));
    TRY(ks_object_put(&reply, "path", ks_value_new_array()));
    while (rest.size && *rest.data == '/') {
        const char *end = memchr(rest.data + 1, '/', rest.size - 1);
        size_t size = end ? (size_t)(end - rest.data) : rest.size;
        uint64_t position = position_of(place, (ks_span){rest.data + 1, size - 1});
        if (position >= ks_value_count(place))
            break;
        TRY(ks_value_set_u64(&reply, "/path/-", position, &err));
        rest = (ks_span){rest.data + size, rest.size - size};
        place = ks_value_at(place, (size_t)position);
    }
    return ks_value_set_bool(&reply, "/found", !rest.size, &err);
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

/*
 * The bytes that `value` takes in the codec of `ruler`, with whatever begins each of its files.
 * With no ruler it is measured as JSON, as a header holds it.
 */
static ks_status encoded_size(ks_slot *ruler, const ks_value *value, size_t *size)
{
    output.size = 0;
    ks_status status = ruler ? ks_slot_encode(ruler, value, NULL, KS_BARE, &output, &err)
                             : ks_json_write(value, &exact, &output, &err);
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
    bool is_meta = ks_value_get_bool(request, "/meta", false);
    const ks_value *whole = place_in(is_meta ? root_of(save) : save->edits.original);
    const ks_value *place = whole;
    const ks_packed *packed = ks_value_packed(place);
    TRY(ks_value_set_bool(&reply, "/packed", packed, &err));
    if (packed)
        place = packed->type == KS_TYPE_STRUCT ? packed->inner : NULL;

    ks_slot *ruler = NULL;
    if (!is_meta)
        TRY(ks_slot_open(context, ks_value_get_text(request, "/codec", ""), NULL, &ruler, &err));
    struct part *parts = calloc(ks_value_count(place) + 1, sizeof *parts);
    ks_status status = parts ? add_parts(ruler, place, parts) : KS_NO_MEMORY;
    size_t size = 0;
    if (status == KS_OK && ks_value_count(place) == 0)
        status = encoded_size(ruler, whole, &size);
    if (status == KS_OK && size)
        status = ks_value_set_u64(&reply, "/total", size, &err);
    free(parts);
    ks_buffer_free(&output);
    if (ruler)
        ks_slot_close(ruler, NULL);
    return status == KS_OK ? ks_object_put(&reply, "row", row_of(whole, NULL)) : status;
}

/* Comparing */

static ks_value *preview_hex(ks_span bytes)
{
    ks_buffer text = {0};
    for (size_t i = 0; i < bytes.size && i < HEX_SIZE; i++)
        ks_buffer_format(&text, "%s%02x", i ? " " : "", (unsigned char)bytes.data[i]);
    return take_text(&text);
}

static bool is_sound_text(const ks_value *value)
{
    ks_span text = ks_value_span(value);
    return ks_value_kind(value) == KS_KIND_TEXT && ks_utf8_check(text) == text.size;
}

/*
 * Make a row show how `value` differs from `other`. Bytes, and the bits of two NaNs, get `hex`.
 * That and a text begin at the byte `start`, which is at or just before the first that differs.
 */
static ks_status show_contrast(ks_value **row, const ks_value *value, const ks_value *other)
{
    double number = ks_value_get_f64(value, "", 0);
    if (isnan(number) && isnan(ks_value_get_f64(other, "", 0))) {
        uint64_t bits;
        ks_buffer text = {0};
        memcpy(&bits, &number, sizeof bits);
        ks_buffer_format(&text, "%016" PRIx64, bits);
        return ks_object_put(row, "hex", take_text(&text));
    }
    ks_span mine = ks_value_span(value), theirs = ks_value_span(other);
    if (!mine.data || ks_value_kind(value) != ks_value_kind(other))
        return KS_OK;
    size_t start = 0;
    while (start < mine.size && start < theirs.size && mine.data[start] == theirs.data[start])
        start++;
    bool is_text = is_sound_text(value) && is_sound_text(other);
    if (is_text)
        start = start > 2 * LEAD_IN ? start - LEAD_IN : 0;
    while (is_text && start && (mine.data[start] & 0xc0) == 0x80)
        start--;
    ks_span rest = {mine.data + start, mine.size - start};
    TRY(ks_object_put(row, "start", ks_value_new_u64(start)));
    return is_text ? ks_object_put(row, "text", preview_text(rest))
                   : ks_object_put(row, "hex", preview_hex(rest));
}

static ks_value *side_of(const ks_value *value, const ks_value *other)
{
    ks_value *row = row_of(value, NULL);
    if (row && show_contrast(&row, value, other) != KS_OK)
        assign(&row, NULL);
    return row;
}

static ks_status list_differences(const ks_value *differences)
{
    size_t from = size_in(request, "/from");
    for (size_t i = from; i < from + PAGE && i < ks_value_count(differences); i++) {
        const ks_value *difference = ks_value_at(differences, i);
        const ks_value *a = ks_object_get(difference, "from"), *b = ks_object_get(difference, "to");
        ks_member members[] = {{"at", ks_value_retain(ks_object_get(difference, "at"))},
                               {"edit", ks_value_new_u64(size_in(difference, "/edit"))},
                               {"from", side_of(a, b)},
                               {"to", side_of(b, a)}};
        TRY(add_row(ks_value_new_members(members, 4)));
    }
    return ks_value_set_u64(&reply, "/total", ks_value_count(differences), &err);
}

static ks_status compare(struct save *save)
{
    /* Between formats, 1 and 1.0 may be one number spelt as each format must. */
    const struct save *a = &saves[0], *b = &saves[1];
    ks_equality equality = a->equality == b->equality ? a->equality : KS_EQUAL_NUMBERS;
    if (!comparison)
        TRY(ks_value_diff(a->edits.value, b->edits.value, equality, &comparison, &err));
    const ks_value *metas[] = {ks_object_get(a->document, "meta"),
                               ks_object_get(b->document, "meta")};
    ks_lineage lineage = ks_lineage_compare(metas[0], metas[1]);
    TRY(ks_value_set_bool(&reply, "/same_meta", ks_value_equal(metas[0], metas[1], equality),
                          &err));
    TRY(ks_value_set_text(&reply, "/lineage", ks_lineage_name(lineage), &err));
    return list_differences(comparison);
}

static ks_status list_edits(struct save *save)
{
    ks_value *edits;
    ks_status status = edits_list(&save->edits, save->equality, &edits, &err);
    if (status == KS_OK)
        status = list_differences(edits);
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
    return *item ? KS_OK : KS_NO_MEMORY;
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

/* With no `json`, the place is removed. */
static ks_status edit(struct save *save)
{
    ks_value *item = NULL;
    ks_status status = ks_object_get(request, "json") ? read_item(&item) : KS_OK;
    if (status == KS_OK)
        status = edits_make(&save->edits, ks_object_get(request, "path"),
                            ks_object_get(request, "key"), item, &err);
    ks_value_release(item);
    assign(&comparison, NULL);
    return status;
}

static ks_status undo(struct save *save)
{
    assign(&comparison, NULL);
    return edits_undo(&save->edits);
}

/* Files */

static ks_status close_save(struct save *save)
{
    ks_value_release(save->file);
    ks_value_release(save->key);
    ks_value_release(save->document);
    edits_end(&save->edits);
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

static ks_status recognise(struct save *save, bool is_plain)
{
    assign(&save->document, NULL);
    return ks_context_recognise_with(context, ks_value_span(save->file),
                                     is_plain ? KS_RECOGNISE_PLAIN : 0, &save->document, &err);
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
    TRY(recognise(save, ks_value_get_bool(request, "/plain", false)));
    /* An envelope's other members would be out of the reach of a search or an edit. */
    if (ks_value_get(save->document, "/meta/cartridge"))
        TRY(recognise(save, true));
    TRY(edits_begin(&save->edits, ks_object_get(save->document, "value")));
    TRY(ks_value_set_text(&reply, "/envelope", ks_value_get_text(save->document, "/envelope", ""),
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
    ks_status status = ks_object_put(&document, "value", ks_value_retain(save->edits.value));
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
