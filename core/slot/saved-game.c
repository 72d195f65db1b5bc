/*
 * Telling a saved game from settings, achievements or a world's chunks, which are often stored in
 * just the same way. Continue needs that when it is given no pattern, and so does a rotation, to
 * know a new game from one that was continued.
 */
#include "slot.h"

#include "save/sync.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Each may also have an "s" at its end. */
static const char *const game_words[] = {
    "auto", "autosave", "manual", "quick", "quicksave", "save", "savegame", "slot", NULL,
};
static const char *const other_words[] = {
    "achievement", "chunk",   "config", "control",   "highscore", "option", "pref",
    "preference",  "setting", "score",  "statistic", "stat",      "unlock", NULL,
};

static bool is_among(const char *const *words, const char *word, size_t length)
{
    length -= length > 0 && word[length - 1] == 's';
    for (; *words; words++)
        if (strlen(*words) == length && memcmp(*words, word, length) == 0)
            return true;
    return false;
}

/* The last word says what a thing is: "save-stats" are stats, and "control-room" is a room. */
enum contents contents_by_name(const char *slot)
{
    const char *last = "";
    size_t length = 0;
    for (const char *word = slot; (word = strpbrk(word, LETTERS)); word += length) {
        last = word;
        length = strspn(word, LETTERS);
    }
    return is_among(game_words, last, length)    ? CONTENTS_GAME
           : is_among(other_words, last, length) ? CONTENTS_OTHER
                                                 : CONTENTS_UNKNOWN;
}

enum contents contents_of(const struct wiring *wiring, const ks_value *meta)
{
    bool is_game = ks_object_get(meta, "summary") || is_rotated(wiring);
    return is_game ? CONTENTS_GAME : contents_by_name(wiring->slot.text);
}

void note_load(const struct wiring *wiring, const ks_value *meta)
{
    seen_note(wiring, meta);
    if (order_of(meta) && contents_of(wiring, meta) == CONTENTS_GAME)
        played_up_to(wiring->stores, order_of(meta));
}

/* A member such as "$version" is Keepsake's own, and says nothing of what the value is. */
static size_t count_members(const ks_value *object, const ks_value *also_in)
{
    size_t count = 0;
    for (size_t i = 0; i < ks_value_count(object); i++) {
        ks_span key = ks_value_span(ks_object_key(object, i));
        count += (key.size == 0 || key.data[0] != '$') && ks_object_get_span(also_in, key);
    }
    return count;
}

bool values_resemble(const ks_value *a, const ks_value *b)
{
    if (ks_value_kind(a) != KS_KIND_OBJECT || ks_value_kind(b) != KS_KIND_OBJECT)
        return ks_value_kind(a) == ks_value_kind(b);
    size_t in_a = count_members(a, a), in_b = count_members(b, b);
    size_t shared = count_members(a, b);
    if (shared < 2) /* One name in common, such as "gold", is chance unless there is no other. */
        return in_a == shared && in_b == shared;
    return 2 * shared > (in_a < in_b ? in_a : in_b);
}
