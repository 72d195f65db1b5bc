#include "trivia.h"

#include "text.h"
#include "vocabulary.h"

#include <string.h>

#define WRAPPERS "\"'`()[]{}<>,;:!?*"

enum { SHORTEST_HASH = 7, LONGEST_HASH = 40, FEWEST_VERSION_PARTS = 3 };

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_alphanumeric(char byte)
{
    return is_digit(byte) || (quiz_upper(byte) >= 'A' && quiz_upper(byte) <= 'Z');
}

static inline bool is_one_of(char byte, const char *set)
{
    return byte && !is_alphanumeric(byte) && strchr(set, byte);
}

static bool is_exactly(ks_span text, const char *word)
{
    return quiz_same_but_for_case(text, ks_span_of(word));
}

static bool has_alphanumeric(ks_span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_alphanumeric(text.data[i]))
            return true;
    return false;
}

static bool has_one_of(ks_span text, const char *set)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_one_of(text.data[i], set))
            return true;
    return false;
}

static ks_span strip(ks_span text, const char *leading, const char *trailing)
{
    while (text.size && is_one_of(text.data[0], leading))
        text = quiz_slice(text, 1, text.size);
    while (text.size && is_one_of(text.data[text.size - 1], trailing))
        text.size--;
    return text;
}

static ks_span core_of(ks_span word)
{
    return strip(word, WRAPPERS, WRAPPERS ".");
}

/* Move the first run of alphanumerics and `others` from *rest to *run; false if there is none. */
static bool next_run(ks_span *rest, const char *others, ks_span *run)
{
    size_t start = 0, end = 0;
    for (; end < rest->size; end++) {
        if (is_alphanumeric(rest->data[end]) || is_one_of(rest->data[end], others))
            continue;
        if (end > start)
            break;
        start++;
    }
    *run = quiz_slice(*rest, start, end);
    *rest = quiz_slice(*rest, end, rest->size);
    return run->size > 0;
}

static bool next_token(ks_span *rest, ks_span *token)
{
    return next_run(rest, "", token);
}

static bool is_file_name(ks_span text)
{
    size_t extension = text.size;
    while (extension && text.data[extension - 1] != '.')
        extension--;
    if (!extension || quiz_vocabulary_has(&quiz_technologies, text) ||
        !quiz_vocabulary_has(&quiz_extensions, quiz_slice(text, extension, text.size)))
        return false;

    ks_span base = quiz_slice(text, 0, extension - 1);
    for (size_t i = 0; i < base.size; i++)
        if (!is_alphanumeric(base.data[i]) && !is_one_of(base.data[i], "_-."))
            return false;
    return !base.size || has_alphanumeric(base);
}

/* What tells "src/main" from "and/or". */
static bool is_side_of_a_path(ks_span side)
{
    return !side.size || is_exactly(side, ".") || is_exactly(side, "..") || is_exactly(side, "~") ||
           is_file_name(side) || quiz_vocabulary_has(&quiz_directories, side);
}

static bool is_path(ks_span text)
{
    if (has_one_of(text, "\\"))
        return true;
    const char *slash = memchr(text.data, '/', text.size);
    if (!slash)
        return false;
    ks_span before = quiz_slice(text, 0, (size_t)(slash - text.data));
    ks_span after = quiz_slice(text, before.size + 1, text.size);
    return has_one_of(after, "/") || is_side_of_a_path(before) || is_side_of_a_path(after);
}

static bool is_location(ks_span text)
{
    if (!has_alphanumeric(text))
        return false;
    return is_path(text) || is_file_name(text) ||
           (text.data[0] == '.' &&
            quiz_vocabulary_has(&quiz_dot_files, quiz_slice(text, 1, text.size)));
}

/* A location, or a file name with more glued on, as in "main.rs-style". */
static bool piece_cites_location(ks_span piece)
{
    for (size_t i = 0; i < piece.size; i++)
        if (piece.data[i] == '-' && is_file_name(quiz_slice(piece, 0, i)))
            return true;
    return is_location(piece);
}

static bool word_cites_location(ks_span word)
{
    if (!has_one_of(word, "./\\"))
        return false;
    if (is_location(core_of(word)))
        return true;
    for (ks_span part; next_run(&word, "./_-", &part);)
        if (piece_cites_location(strip(part, "", ".")) ||
            piece_cites_location(strip(part, "_-", "_-.")))
            return true;
    return false;
}

ks_span quiz_find_location(ks_span text)
{
    for (ks_span word; quiz_next_word(&text, &word);)
        if (word_cites_location(word))
            return word;
    return (ks_span){0};
}

static size_t count_digits(ks_span text)
{
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++)
        digits += is_digit(text.data[i]);
    return digits;
}

static bool is_year(ks_span core)
{
    return core.size == 4 && count_digits(core) == 4 && memcmp(core.data, "1990", 4) >= 0 &&
           memcmp(core.data, "2039", 4) <= 0;
}

static bool is_version(ks_span core)
{
    size_t parts = 0;
    bool in_part = false;
    for (size_t i = core.size && quiz_upper(core.data[0]) == 'V'; i < core.size; i++) {
        bool digit = is_digit(core.data[i]);
        if (!digit && (core.data[i] != '.' || !in_part))
            return false;
        parts += digit && !in_part;
        in_part = digit;
    }
    return in_part && parts >= FEWEST_VERSION_PARTS;
}

static bool is_hash(ks_span core)
{
    if (core.size < SHORTEST_HASH || core.size > LONGEST_HASH)
        return false;
    size_t letters = 0;
    for (size_t i = 0; i < core.size; i++)
        letters += quiz_upper(core.data[i]) >= 'A' && quiz_upper(core.data[i]) <= 'F';
    return letters > 0 && letters < core.size && letters + count_digits(core) == core.size;
}

/* Whether the tokens of `text` begin with those of `phrase`. They then end at *end. */
static bool has_phrase(ks_span text, ks_span phrase, const char **end)
{
    for (ks_span token, expected; next_token(&phrase, &expected);)
        if (!next_token(&text, &token) || !quiz_same_but_for_case(token, expected))
            return false;
    *end = text.data;
    return true;
}

/* Whether one of the first two tokens of `text` is a noun such as "file". It then ends at *end. */
static bool has_location_noun(ks_span text, const char **end)
{
    ks_span token;
    for (int tried = 0; tried < 2 && next_token(&text, &token); tried++)
        if (quiz_vocabulary_has(&quiz_location_nouns, token)) {
            *end = text.data;
            return true;
        }
    return false;
}

/* Whether trivia begins at `token`, which `rest` follows. It then ends at *end. */
static bool begins_trivia(ks_span token, ks_span rest, const char **end)
{
    if ((is_exactly(token, "WHICH") || is_exactly(token, "WHAT")) && has_location_noun(rest, end))
        return true;
    struct quiz_vocabulary phrases = quiz_vocabulary_starting(&quiz_trivia_phrases, token);
    for (size_t i = 0; i < phrases.count; i++)
        if (has_phrase(rest, ks_span_of(phrases.entries[i] + token.size), end))
            return true;
    return false;
}

ks_span quiz_find_trivia(ks_span text)
{
    for (ks_span rest = text, word; quiz_next_word(&rest, &word);) {
        ks_span core = core_of(word);
        if (word_cites_location(word) || is_year(core) || is_version(core) || is_hash(core))
            return word;
    }
    for (ks_span token; next_token(&text, &token);) {
        const char *end;
        if (begins_trivia(token, text, &end))
            return (ks_span){token.data, (size_t)(end - token.data)};
    }
    return (ks_span){0};
}
