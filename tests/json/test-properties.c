/* What must hold of JSON for any value, tried on seeded ones. */
#include "support/fixture.h"
#include "support/sample.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t seed;

static size_t below(size_t bound)
{
    return sample_below(&seed, bound);
}

static double from_bits(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return isfinite(number) ? number : 1;
}

/* Made of whatever some part of the reader or the writer treats specially. */
static ks_value *random_text(void)
{
    static const char *const pieces[] = {"a",    "0",    "1",  "#",  "$", "$bytes", "\"",
                                         "\\",   "u000", "\1", "\n", "é", "Ａ",     "😀",
                                         "null", ":",    "[",  " ",  ""};
    ks_buffer text = {0};
    for (size_t count = below(4); count > 0; count--) {
        const char *piece = pieces[below(sizeof pieces / sizeof *pieces)];
        ks_buffer_append(&text, piece, *piece ? strlen(piece) : 1);
    }
    ks_value *value = ks_value_new_text_span(ks_buffer_span(&text));
    ks_buffer_free(&text);
    return value;
}

static ks_value *random_scalar(void)
{
    uint64_t bits = sample_next(&seed);
    switch (below(8)) {
    case 0:
        return bits & 1 ? ks_value_new_null() : ks_value_new_bool(bits & 2);
    case 1:
        return ks_value_new_u64(bits >> below(64));
    case 2:
        return ks_value_new_i64(-(int64_t)(bits >> 1 >> below(63)));
    case 3:
        return ks_value_new_f64(from_bits(bits));
    case 4:
        return ks_value_new_bytes((ks_span){"\0\xFF\xFE\x80", below(5)});
    default:
        return random_text();
    }
}

static void add(ks_value **container, ks_value *item)
{
    ks_value *key = random_text();
    CU_ASSERT_EQUAL(ks_value_kind(*container) == KS_KIND_ARRAY
                        ? ks_array_append(container, item)
                        : ks_object_put_span(container, ks_value_span(key), item),
                    KS_OK);
    ks_value_release(key);
}

static ks_value *random_value(size_t depth, size_t width)
{
    if (!depth)
        return random_scalar();
    ks_value *container = below(2) ? ks_value_new_array() : ks_value_new_object();
    for (size_t count = below(width); count > 0; count--)
        add(&container, random_value(below(4) ? depth - 1 : 0, width));
    return container;
}

static ks_json_style random_style(void)
{
    ks_json_style style = {sizeof style, KS_JSON_BYTES};
    style.flags |= below(2) ? KS_JSON_FINAL_NEWLINE : 0;
    style.indent = (uint32_t)below(3);
    style.order = (uint32_t)below(KS_JSON_ORDER_UTF16 + 1);
    return style;
}

static void assert_round_trip(const ks_value *value, const ks_json_style *style, ks_buffer *text)
{
    ks_value *again;
    text->size = 0;
    ASSERT_OK(ks_json_write(value, style, text, &failure));
    ASSERT_OK(ks_json_read(ks_buffer_span(text), style, &again, NULL, &failure));
    ASSERT_VALUE(again, value);
    ks_value_release(again);
}

static void what_is_written_reads_back_the_same(void)
{
    ks_buffer text = {0};
    for (uint64_t round = 0; round < 3000; round++) {
        seed = round;
        ks_json_style style = random_style();
        assert_round_trip(fixture_keep(random_value(below(5), 5)), &style, &text);
    }
    ks_buffer_free(&text);
}

/* Replace an item, or with NULL remove it. */
static void replace(ks_value **container, size_t index, ks_value *item)
{
    ks_value *key = ks_value_retain(ks_object_key(*container, index));
    ks_status status;
    if (key)
        status = item ? ks_object_put_span(container, ks_value_span(key), item)
                      : ks_object_remove_span(container, ks_value_span(key));
    else
        status =
            item ? ks_array_replace(container, index, item) : ks_array_remove(container, index);
    CU_ASSERT_EQUAL(status, KS_OK);
    ks_value_release(key);
}

/* One edit at any depth. Some move a shared part to another key, position or level. */
static void edit(ks_value **value)
{
    size_t count = ks_value_count(*value);
    if (!count) {
        ks_value_release(*value);
        *value = random_value(below(3), 20);
        return;
    }
    size_t index = below(count), choice = below(12);
    ks_value *item = ks_value_retain(ks_value_at(*value, below(count)));
    if (choice == 0) {
        add(value, ks_value_retain(item));
    } else if (choice == 1) {
        replace(value, index, NULL);
    } else if (choice == 2) {
        replace(value, index, ks_value_retain(item));
    } else if (choice == 3) {
        replace(value, index, ks_value_new_items((ks_value *[]){ks_value_retain(item)}, 1));
    } else {
        ks_value *child = ks_value_retain(ks_value_at(*value, index));
        edit(&child);
        replace(value, index, child);
    }
    ks_value_release(item);
}

static void assert_writer_agrees(ks_json_writer *writer, const ks_json_style *style,
                                 const ks_value *value)
{
    ks_buffer plain = {0}, reused = {0};
    size_t lead = below(4);
    ks_buffer_append(&plain, "...", lead);
    ks_buffer_append(&reused, "...", lead);
    CU_ASSERT_EQUAL(ks_json_writer_write(writer, value, &reused, NULL),
                    ks_json_write(value, style, &plain, NULL));
    ASSERT_BYTES(ks_buffer_span(&reused), ks_buffer_span(&plain));
    ks_buffer_free(&plain);
    ks_buffer_free(&reused);
}

static void a_writer_gives_the_plain_bytes_after_any_edit_or_failure(void)
{
    for (uint64_t round = 0; round < 20; round++) {
        seed = round;
        ks_json_style style = random_style();
        ks_json_writer *writer;
        ASSERT_OK(ks_json_writer_open(&style, &writer, &failure));
        ks_value *value = random_value(3, 30);
        for (int step = 0; step < 60; step++) {
            for (size_t edits = below(3); edits > 0; edits--)
                edit(&value);
            assert_writer_agrees(writer, &style, value);
            if (ks_value_count(value) && !below(10)) {
                ks_value *spoilt = ks_value_retain(value);
                add(&spoilt, ks_value_new_f64(NAN));
                assert_writer_agrees(writer, &style, spoilt);
                ks_value_release(spoilt);
            }
        }
        ks_value_release(value);
        ks_json_writer_close(writer);
    }
}

static int significant_digits(const char *text)
{
    int count = 0, seen = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        seen += *text != '.';
        if (*text != '.' && *text != '0')
            count = seen;
    }
    return count;
}

static double read_real(const char *text)
{
    ks_value *value;
    double number = NAN;
    ks_json_read(ks_span_of(text), NULL, &value, NULL, NULL);
    ks_value_to_f64(value, &number);
    ks_value_release(value);
    return number;
}

/* printf is the witness: 17 of its digits must read back, and one fewer than ours must not. */
static void assert_shortest(double number, ks_buffer *text)
{
    ks_value *value = ks_value_new_f64(number);
    assert_round_trip(value, NULL, text);
    ks_value_release(value);

    char printed[40];
    snprintf(printed, sizeof printed, "%.16e", number);
    CU_ASSERT(read_real(printed) == number);
    int digits = significant_digits(ks_buffer_text(text));
    if (digits > 1) {
        snprintf(printed, sizeof printed, "%.*e", digits - 2, number);
        CU_ASSERT(read_real(printed) != number);
    }
}

static void doubles_take_the_fewest_digits_that_read_back(void)
{
    ks_buffer text = {0};
    seed = 1;
    for (int i = 0; i < 10000; i++) {
        uint64_t bits = sample_next(&seed);
        assert_shortest(from_bits(bits), &text);
        assert_shortest(ldexp((double)(bits >> 11), (int)below(120) - 100), &text);
    }
    for (uint64_t power = 1; power < 0x7FF; power++)
        for (uint64_t bits = (power << 52) - 1; bits <= (power << 52) + 1; bits++)
            assert_shortest(from_bits(bits), &text);
    ks_buffer_free(&text);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(what_is_written_reads_back_the_same),
        TEST(a_writer_gives_the_plain_bytes_after_any_edit_or_failure),
        TEST(doubles_take_the_fewest_digits_that_read_back),
    };
    return SUITE_RUN("JSON properties", tests);
}
