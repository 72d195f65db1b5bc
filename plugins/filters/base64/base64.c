/* The filter `base64`: a prefix and one line of base64, for storage that holds only text. */
#include "common/fxsv.h"
#include "common/salvage.h"

#include <keepsake/filter.h>
#include <keepsake/text.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ENCODED_FXSV "RlhTVj" /* How every FXSV file begins, in base64. */

enum {
    MAX_PREFIX = 64,
    MAX_BYTES_PER_UNIT = 3, /* Of UTF-8, for one unit of UTF-16. */
    FEWEST_TELLING_SYMBOLS = 16,
    SAMPLED_BYTES = 64,
};

struct prefix {
    char text[MAX_PREFIX];
    size_t size;
};

/* The six bits that `c` stands for; -1 if it is no symbol of base64. */
static int symbol_value(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

static bool is_symbol(char c)
{
    return symbol_value(c) >= 0;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static ks_span after(ks_span text, size_t skipped)
{
    return skipped ? (ks_span){text.data + skipped, text.size - skipped} : text;
}

static bool begins_with(ks_span text, ks_span start)
{
    return text.size >= start.size && ks_span_compare((ks_span){text.data, start.size}, start) == 0;
}

/* Whether the first byte of `text` has no place in base64 that was written on full lines. */
static bool begins_with_separator(ks_span text)
{
    if (text.data[0] == '=')
        return text.size > 1 && is_symbol(text.data[1]);
    return !is_symbol(text.data[0]) && !is_line_end(text.data[0]);
}

/*
 * In a file of unknown wiring, the prefix ends with its last separator. A prefix that ends in a
 * letter cannot be told from what follows, unless that is an FXSV file.
 */
static ks_span guess_prefix(ks_span text)
{
    ks_span prefix = {text.data, 0};
    for (size_t i = 0; i < text.size && i <= MAX_PREFIX; i++) {
        if (begins_with(after(text, i), ks_span_of(ENCODED_FXSV)))
            return (ks_span){text.data, i};
        if (i < MAX_PREFIX && begins_with_separator(after(text, i)))
            prefix.size = i + 1;
    }
    return prefix;
}

static ks_span prefix_of(const struct prefix *prefix)
{
    return (ks_span){prefix->text, prefix->size};
}

static void set_prefix(struct prefix *prefix, ks_span text)
{
    prefix->size = text.size;
    if (text.size)
        memcpy(prefix->text, text.data, text.size);
}

/* The instance is the prefix. */
static ks_status base64_open(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    ks_span prefix = ks_value_span(ks_object_get(options, "prefix"));
    if (prefix.size > MAX_PREFIX)
        return ks_error_format(err, KS_CONFIG, NULL, "prefix must have at most %d bytes",
                               MAX_PREFIX);
    *self = malloc(sizeof(struct prefix));
    if (!*self)
        return KS_NO_MEMORY;
    set_prefix(*self, prefix);
    return KS_OK;
}

/* The length of `size` bytes in base64. It saturates, leaving room for what callers add. */
static uint64_t symbols_for(uint64_t size)
{
    return size > UINT64_MAX / 8 ? UINT64_MAX / 4 : (size + 2) / 3 * 4;
}

/* The length that a browser would give UTF-8 text. */
static uint64_t utf16_length(ks_span text)
{
    uint64_t units = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        units += (unsigned)((byte & 0xc0) != 0x80) + (byte >= 0xf0);
    }
    return units;
}

/* Unwrap measures length in UTF-16 units, so text with stray characters must get that far. */
static uint64_t base64_bound(void *self, uint64_t size)
{
    return MAX_BYTES_PER_UNIT * (prefix_of(self).size + symbols_for(size));
}

static ks_status base64_wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into,
                             ks_error **err)
{
    ks_span prefix = prefix_of(self);
    if (prefix.size && plain.size == 0)
        return ks_error_set(err, KS_INVALID, FXSV_UNAVAILABLE,
                            "an empty save cannot follow a prefix: it would look cut short");
    ks_status status = ks_buffer_append(into, prefix.data, prefix.size);
    return status == KS_OK ? ks_base64_encode(plain, into) : status;
}

static ks_status too_large(uint64_t limit, ks_error **err)
{
    return ks_error_format(err, KS_TOO_LARGE, FXSV_TOO_LARGE,
                           "the base64 text is too long for a save of at most %" PRIu64 " bytes",
                           limit);
}

static ks_status check_prefix(ks_span text, ks_span prefix, ks_error **err)
{
    if (begins_with(text, prefix))
        return KS_OK;
    bool cut_or_zeroed = begins_with(prefix, text) || text.data[0] == '\0';
    return ks_error_format(err, cut_or_zeroed ? KS_DAMAGED : KS_FOREIGN, FXSV_UNAVAILABLE,
                           "the text does not begin with \"%.*s\"", (int)prefix.size, prefix.data);
}

static ks_status decode(ks_span symbols, ks_buffer *into, ks_error **err)
{
    ks_error *cause = NULL;
    ks_status status = ks_base64_decode(symbols, into, &cause);
    if (status == KS_DAMAGED)
        status = ks_error_set(err, status, FXSV_UNAVAILABLE, ks_error_message(cause));
    ks_error_free(cause);
    return status;
}

static ks_status base64_unwrap(void *self, ks_call *call, ks_span text, ks_buffer *into,
                               ks_error **err)
{
    if (ks_call_purpose(call) == KS_PURPOSE_INSPECT)
        set_prefix(self, guess_prefix(text));
    ks_span prefix = prefix_of(self);
    uint64_t limit = ks_call_limit(call);
    uint64_t longest = utf16_length(prefix) + symbols_for(limit);
    if (text.size > longest && utf16_length(text) > longest)
        return too_large(limit, err);

    ks_status status = check_prefix(text, prefix, err);
    if (status == KS_OK)
        status = decode(after(text, prefix.size), into, err);
    if (status != KS_OK)
        return status;
    if (prefix.size && into->size == 0)
        return ks_error_set(err, KS_DAMAGED, FXSV_UNAVAILABLE, "no base64 follows the prefix");
    return into->size > limit ? too_large(limit, err) : KS_OK;
}

/* Text that is cut short still has every group of four symbols before the cut. */
static ks_status base64_salvage(void *self, ks_call *call, ks_span text, ks_salvage *salvage,
                                ks_buffer *into, ks_error **err)
{
    size_t start = prefix_of(self).size, whole = start, symbols = 0;
    text = salvage_without_zeros(text, 1);
    for (size_t i = start; i < text.size; i++) {
        if (is_symbol(text.data[i]) || text.data[i] == '=')
            whole = ++symbols % 4 == 0 ? i + 1 : whole;
        else if (!is_one_of(text.data[i], " \t\r\n"))
            return KS_DAMAGED;
    }
    if (whole == start)
        return KS_DAMAGED;
    ks_status status = base64_unwrap(self, call, (ks_span){text.data, whole}, into, err);
    if (status != KS_OK)
        return status;
    salvage->condition = KS_CONDITION_CUT;
    return ks_buffer_format(salvage->loss, "the base64 is cut short; it holds %zu bytes",
                            into->size);
}

/* Decode one byte of base64 that is nothing but symbols, without taking memory. */
static char decoded_at(const char *symbols, size_t index)
{
    const char *pair = symbols + index / 3 * 4 + index % 3;
    unsigned bits = (unsigned)symbol_value(pair[0]) << 6 | (unsigned)symbol_value(pair[1]);
    return (char)(bits >> (4 - 2 * (index % 3)) & 0xff);
}

static bool is_json_scalar(ks_span text)
{
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (ks_span_compare(text, ks_span_of(words[i])) == 0)
            return true;
    for (size_t i = 0; i < text.size; i++)
        if (!is_one_of(text.data[i], "0123456789+-.eE"))
            return false;
    return is_one_of(text.data[0], "-0123456789") &&
           is_one_of(text.data[text.size - 1], "0123456789");
}

/* Whether `count` symbols decode to something that begins and ends as JSON does. */
static bool encodes_json(const char *symbols, size_t count)
{
    size_t size = count / 4 * 3 + count % 4 * 3 / 4;
    if (size && decoded_at(symbols, size - 1) == '\n')
        size--;
    if (size == 0)
        return false;

    char start[SAMPLED_BYTES];
    size_t sampled = size < sizeof start ? size : sizeof start;
    for (size_t i = 0; i < sampled; i++) {
        start[i] = decoded_at(symbols, i);
        if ((uint8_t)start[i] < ' ' && !is_one_of(start[i], "\t\r\n"))
            return false;
    }
    char last = decoded_at(symbols, size - 1);
    if (size > 1 && start[0] == '{')
        return last == '}' && is_one_of(start[1], "\"} \t\r\n");
    if (size > 1 && (start[0] == '[' || start[0] == '"'))
        return last == (start[0] == '[' ? ']' : '"');
    return is_json_scalar((ks_span){start, sampled});
}

/* Whether `text` is JSON as wrap writes it. Every place where the prefix may end is tried. */
static bool wraps_json(ks_span text)
{
    size_t end = text.size;
    while (end > 0 && text.size - end < 2 && text.data[end - 1] == '=')
        end--;
    size_t start = end;
    while (start > 0 && is_symbol(text.data[start - 1]))
        start--;
    for (; start < end && start <= MAX_PREFIX; start++)
        if ((text.size - start) % 4 == 0 && encodes_json(text.data + start, end - start))
            return true;
    return false;
}

/*
 * Whether `text` looks like base64 of unknown bytes. Words, numbers and hex are symbols too, but
 * do not mix both cases with digits.
 */
static bool looks_encoded(ks_span text)
{
    bool upper = false, lower = false, other = false;
    size_t line = 0;
    for (; line < text.size && is_symbol(text.data[line]); line++) {
        int value = symbol_value(text.data[line]);
        upper |= value < 26;
        lower |= value >= 26 && value < 52;
        other |= value >= 52;
    }
    for (size_t i = line; i < text.size; i++)
        if (!is_symbol(text.data[i]) && !is_one_of(text.data[i], "=\r\n"))
            return false;
    bool is_padded = line < text.size && text.data[line] == '=';
    return upper && lower && other && (line >= FEWEST_TELLING_SYMBOLS || is_padded);
}

/* A claim stops recovery from replacing the file, so ordinary damage must not make one. */
static ks_match base64_recognise(ks_span bytes)
{
    ks_span prefix = guess_prefix(bytes), rest = after(bytes, prefix.size);
    if (begins_with(rest, ks_span_of(ENCODED_FXSV)) || wraps_json(bytes))
        return KS_MATCH_YES;
    /* After a quotation mark, it is likelier JSON that was cut short inside a string. */
    bool is_quoted = prefix.size && memchr(prefix.data, '"', prefix.size);
    return !is_quoted && looks_encoded(rest) ? KS_MATCH_MAYBE : KS_MATCH_NO;
}

static const void *find_extension(const char *name)
{
    static const ks_filter_salvage extension = {base64_salvage};
    return strcmp(name, KS_EXTENSION_SALVAGE) == 0 ? &extension : NULL;
}

static const ks_option options[] = {
    {"prefix", KS_KIND_TEXT, 0,
     "Text that comes before the base64, such as \"fxsv1:\". Default: none."},
    {NULL},
};

static const ks_filter filter = {
    .plugin =
        {
            .size = sizeof filter,
            .abi = KS_ABI,
            .kind = KS_PLUGIN_FILTER,
            .flags = KS_PLUGIN_EXACT,
            .name = "base64",
            .summary = "One line of base64 after a prefix, for storage that holds only text",
            .options = options,
            .open = base64_open,
            .close = free,
        },
    .wrap = base64_wrap,
    .unwrap = base64_unwrap,
    .bound = base64_bound,
    .recognise = base64_recognise,
    .find_extension = find_extension,
};

KS_PLUGIN_ENTRY(filter, base64, filter)
