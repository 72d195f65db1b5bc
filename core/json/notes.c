#include "notes.h"

#include "base/base.h"
#include "diagnose.h"

/* Bytes of pointers in a list. Below the top level they could be the input squared. */
enum { POINTERS_BUDGET = 16 * 1024 };

/* Each warning counts lines from the start, so there must be few. */
enum { MOST_WARNINGS = 10 };

static const struct {
    const char *words;
    bool changes_value; /* If not, it is only a spelling, and one warning speaks for all. */
} kinds[NOTE_COUNT] = {
    [NOTE_REPEATED_KEY] = {"is repeated in the file, and only its last value is kept", true},
    [NOTE_LONG_INTEGER] = {"is an integer of more than 64 bits, and is rounded", true},
    [NOTE_OVERFLOW] = {"is too large a number, and is read as infinity", true},
    [NOTE_NAN] = {"is NaN, which is not JSON, and is read as null", true},
    [NOTE_HALF_PAIR] = {"has half of a surrogate pair, which is read as U+FFFD", true},
    [NOTE_INFINITY] = {"is Infinity, which JSON spells 1e99999"},
    [NOTE_NUMBER_KEY] = {"has a number for its key, which is read as text"},
    [NOTE_COMMENT] = {"comments are not JSON, and are not kept"},
    [NOTE_TRAILING_COMMA] = {"trailing commas are not JSON, and are not kept"},
    [NOTE_PADDING] = {"zero bytes follow the document, and are not kept"},
};

static ks_value *new_warning(const struct notes *notes, enum note note, const char *at,
                             const ks_value *pointer)
{
    struct position position = diagnose_position(notes->source, at);
    ks_buffer text = {0};
    ks_buffer_format(&text, "line %zu, column %zu: ", position.line, position.column);
    if (note < NOTE_COMMENT)
        ks_buffer_format(&text, "%s ",
                         ks_value_span(pointer).size ? text_of(pointer) : "the value");
    ks_buffer_format(&text, "%s%s", kinds[note].words,
                     notes->counts[note] == MOST_WARNINGS ? "; any more go unmentioned" : "");
    return text_take(&text);
}

/* The first of a kind is always listed. A codec with an envelope needs every repeat at the top. */
static bool has_room(const struct notes *notes, enum note note, const ks_trail *trail)
{
    bool within_budget = notes->pointers_size < POINTERS_BUDGET;
    size_t count = notes->counts[note];
    if (note == NOTE_REPEATED_KEY)
        return !count || within_budget || !trail->parent;
    return notes->in_full &&
           (!count || (kinds[note].changes_value && count < MOST_WARNINGS && within_budget));
}

ks_status notes_add(struct notes *notes, enum note note, const char *at, const ks_trail *trail)
{
    if (!notes->list || !has_room(notes, note, trail))
        return KS_OK;
    ks_buffer spelling = {0};
    ks_pointer_append_trail(&spelling, trail);
    notes->pointers_size += spelling.size;
    notes->counts[note]++;
    ks_value *pointer = text_take(&spelling);
    if (!notes->in_full)
        return ks_array_append(notes->list, pointer);

    ks_member members[3] = {
        {"change", ks_value_new_text(note == NOTE_REPEATED_KEY ? "drop" : "convert")},
        {"at", pointer},
    };
    size_t count = 2;
    if (notes->counts[note] <= MOST_WARNINGS)
        members[count++] = (ks_member){"warning", new_warning(notes, note, at, pointer)};
    return ks_array_append(notes->list, ks_value_new_members(members, count));
}
