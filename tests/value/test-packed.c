/* Packed arrays are ordinary arrays to all that reads or changes them. And floats of 32 bits. */
#include "support/fixture.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ks_value *pack(ks_packed packed)
{
    ks_value *array;
    ASSERT_OK(ks_value_from_packed(&packed, &array, &failure));
    return fixture_keep(array);
}

#define PACK(type, c_type, ...)                                                                    \
    pack((ks_packed){type, sizeof((c_type[]){__VA_ARGS__}) / sizeof(c_type), sizeof(c_type),       \
                     (c_type[]){__VA_ARGS__}, sizeof(c_type)})

static const ks_value *records(void)
{
    const ks_value *cells = PACK(KS_TYPE_FLOAT, float, 0.1F, 0.2F, 0.3F);
    ks_member columns[] = {
        {"id", ks_value_retain(PACK(KS_TYPE_INT, int64_t, INT64_MIN, 2))},
        {"note", ks_value_retain(fixture_json("[null, {'a': 'b'}]"))},
        {"path",
         ks_value_retain(pack((ks_packed){KS_TYPE_ROW, 2, 0, (uint32_t[]){0, 3}, 4, cells}))},
    };
    return pack(
        (ks_packed){KS_TYPE_STRUCT, 2, .inner = fixture_keep(ks_value_new_members(columns, 3))});
}

#define RECORDS                                                                                    \
    "[{'id': -9223372036854775808, 'note': null, 'path': []},"                                     \
    " {'id': 2, 'note': {'a': 'b'}, 'path': [0.1, 0.2, 0.3]}]"

static void each_type_reads_as_ordinary_elements(void)
{
    ASSERT_JSON(PACK(KS_TYPE_BOOL, uint8_t, 0, 1, 2), "[false, true, true]");
    ASSERT_JSON(PACK(KS_TYPE_INT, int8_t, -128, 127), "[-128, 127]");
    ASSERT_JSON(PACK(KS_TYPE_UINT, uint32_t, UINT32_MAX), "[4294967295]");
    ASSERT_JSON(PACK(KS_TYPE_UINT, uint64_t, 1, UINT64_MAX), "[1, 18446744073709551615]");
    ASSERT_JSON(PACK(KS_TYPE_FLOAT, double, 0.1, -2), "[0.1, -2.0]");
    ASSERT_JSON(pack((ks_packed){KS_TYPE_CHARS, 3, 3, "abc-d\0x-\0yz", 4}), "['abc', 'd', '']");
    ASSERT_JSON(pack((ks_packed){KS_TYPE_INT, 3, 2, (int16_t[]){-1, 5, 0}, 2,
                                 fixture_json("{'up': 0, 'down': -1, 'under': -1}")}),
                "['down', 5, 'up']");
    ASSERT_JSON(pack((ks_packed){KS_TYPE_ROW, 2, 2, .inner = fixture_json("[1, 2, 3, 'x']")}),
                "[[1, 2], [3, 'x']]");
    ASSERT_JSON(pack((ks_packed){KS_TYPE_FLOAT, 0, 4}), "[]");
    ASSERT_JSON(records(), RECORDS);
    ASSERT_JSON(ks_value_get(records(), "/1/path/2"), "0.3");
    CU_ASSERT_PTR_NULL(ks_value_at(records(), 2));
}

static void a_record_with_many_members_finds_each(void)
{
    ks_value *columns = ks_value_new_object();
    for (int16_t i = 0; i < 100; i++)
        ASSERT_OK(ks_object_put(&columns, scratch_format("m%d", i),
                                ks_value_retain(PACK(KS_TYPE_INT, int16_t, 0, i))));
    ks_value *record = ks_value_retain(
        ks_value_at(pack((ks_packed){KS_TYPE_STRUCT, 2, .inner = fixture_keep(columns)}), 1));
    for (int round = 0; round < 2; round++) {
        for (int i = round; i < 100; i++)
            CU_ASSERT_EQUAL(ks_value_get_i64(record, scratch_format("/m%d", i), -1), i);
        CU_ASSERT_EQUAL(ks_object_remove(&record, "m0"), round ? KS_MISSING : KS_OK);
    }
    ks_value_release(record);
}

static void an_element_outlives_the_last_reference_to_its_array(void)
{
    ks_value *array, *rows;
    ASSERT_OK(ks_value_from_packed(&(ks_packed){KS_TYPE_FLOAT, 2, 4, (float[]){1.5F, 2.5F}, 4},
                                   &array, &failure));
    ASSERT_OK(
        ks_value_from_packed(&(ks_packed){KS_TYPE_ROW, 1, 2, .inner = array}, &rows, &failure));
    ks_value *row = ks_value_retain(ks_value_at(rows, 0));
    ks_value_release(array);
    ks_value_release(rows);
    ks_value *number = ks_value_retain(ks_value_at(row, 1));
    ASSERT_OK(ks_array_append(&row, ks_value_retain(row)));
    ASSERT_JSON(row, "[1.5, 2.5, [1.5, 2.5]]");
    ks_value_release(row);
    ASSERT_JSON(fixture_keep(number), "2.5");
}

static void every_change_matches_that_of_an_ordinary_array(void)
{
    const ks_value *packed = records(), *ordinary = fixture_json(RECORDS);
    ks_value *values[] = {ks_value_retain(packed), ks_value_retain(ordinary)};
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(ks_value_set_i64(&values[i], "/1/path/1", 7, &failure));
        ASSERT_OK(ks_value_set_i64(&values[i], "/0/path/-", 8, &failure));
        ASSERT_OK(ks_value_set_i64(&values[i], "/1/note/c", 9, &failure));
        ASSERT_OK(ks_value_unset(&values[i], "/0/id", &failure));
        ASSERT_OK(ks_array_insert(&values[i], 1, ks_value_retain(ks_value_at(packed, 1))));
        ASSERT_OK(ks_array_remove(&values[i], 0));
    }
    ASSERT_VALUE(fixture_keep(values[0]), fixture_keep(values[1]));
    CU_ASSERT_EQUAL(ks_value_cost(values[0]), ks_value_cost(values[1]));
    ASSERT_VALUE(packed, ordinary);
    CU_ASSERT(ks_value_cost(packed) >= ks_value_cost(ordinary));
}

static void equality_is_of_the_elements_and_not_of_the_bytes(void)
{
    const ks_value *ones = PACK(KS_TYPE_UINT, uint8_t, 1, 1);
    CU_ASSERT(ks_value_equal(records(), records(), KS_EQUAL_KINDS));
    CU_ASSERT(ks_value_equal(ones, PACK(KS_TYPE_INT, int64_t, 1, 1), KS_EQUAL_KINDS));
    CU_ASSERT(!ks_value_equal(ones, PACK(KS_TYPE_UINT, uint8_t, 1, 2), KS_EQUAL_DEFAULT));
    CU_ASSERT(!ks_value_equal(ones, PACK(KS_TYPE_BOOL, uint8_t, 1, 1), KS_EQUAL_DEFAULT));
    ks_packed a = *ks_value_packed(ones), b = a;
    a.inner = fixture_json("{'x': 1, 'y': 1}");
    b.inner = fixture_json("{'y': 1, 'x': 1}");
    CU_ASSERT(!ks_value_equal(pack(a), pack(b), KS_EQUAL_DEFAULT));
    CU_ASSERT(!ks_value_equal(ones, pack(b), KS_EQUAL_DEFAULT));
}

static void parts_that_disagree_are_refused(void)
{
    const ks_value *three = fixture_json("[1, 2, 3]");
    const ks_packed wrong[] = {
        {0, 1, 1, "x", 1},
        {KS_TYPE_INT, 1, 3, "xyz", 3},
        {KS_TYPE_INT, 1, 1},
        {KS_TYPE_TEXT, 1, sizeof(char *), &three, sizeof(char *)},
        {KS_TYPE_FLOAT, 0, 4, .inner = fixture_json("{'a': 1}")},
        {KS_TYPE_UINT, 0, 1, .inner = fixture_json("{'a': 256}")},
        {KS_TYPE_STRUCT, 5, .inner = fixture_json("{}")},
        {KS_TYPE_STRUCT, 1, .inner = fixture_json("{'a': [1], 'b': []}")},
        {KS_TYPE_STRUCT, 1, .inner = fixture_json("{'a': {'b': 1}}")},
        {KS_TYPE_ROW, 1, 1},
        {KS_TYPE_ROW, 1, 2, .inner = three},
        {KS_TYPE_ROW, SIZE_MAX / 2 + 2, 2, .inner = fixture_json("[1, 2]")},
        {KS_TYPE_ROW, 2, 0, (uint32_t[]){4, 3}, 4, three},
        {KS_TYPE_ROW, 2, 0, (uint32_t[]){1, 4}, 4, three},
    };
    ks_value *array;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ASSERT_FAILS(ks_value_from_packed(&wrong[i], &array, &failure), KS_INVALID, "packed array");
    ASSERT_FAILS(ks_value_from_packed(&(ks_packed){KS_TYPE_INT, (size_t)INT32_MAX + 1, 1, "x"},
                                      &array, &failure),
                 KS_TOO_LARGE, "too long");
}

static void rows_nest_only_as_deep_as_any_value(void)
{
    const ks_value *inner = fixture_json("[1]");
    ks_value *array;
    int depth = 1;
    while (ks_value_from_packed(&(ks_packed){KS_TYPE_ROW, 1, 1, .inner = inner}, &array, NULL) ==
           KS_OK) {
        inner = fixture_keep(array);
        CU_ASSERT_FATAL(++depth <= KS_VALUE_MAX_DEPTH);
    }
    for (; depth > 0; depth--)
        inner = ks_value_at(inner, 0);
    ASSERT_JSON(inner, "1");
}

static const char *extremes(const ks_value *array)
{
    return fixture_show(fixture_keep(ks_array_extremes(array)));
}

static void the_extremes_stand_for_every_scalar(void)
{
    ASSERT_TEXT(extremes(PACK(KS_TYPE_INT, int16_t, 3, -9, 20, 0)), "[-9,20]");
    ASSERT_TEXT(extremes(PACK(KS_TYPE_UINT, uint64_t, UINT64_MAX, 4)), "[4,18446744073709551615]");
    ASSERT_TEXT(extremes(PACK(KS_TYPE_FLOAT, float, -1, 0.7F, -2.5F, 0)), "[-2.5,0.7]");
    ASSERT_TEXT(extremes(pack((ks_packed){KS_TYPE_CHARS, 3, 4, "ab\0\0\xe2\x82\xac\0abc", 4})),
                "['\xe2\x82\xac','abc']");
    ASSERT_TEXT(extremes(pack((ks_packed){KS_TYPE_UINT, 5, 2, (uint16_t[]){1, 257, 7, 1, 9}, 2,
                                          fixture_json("{'unused': 0, 'a': 1, 'b': 257}")})),
                "['a','b',7,9]");
    const ks_value *odd = fixture_keep(ks_array_extremes(PACK(KS_TYPE_FLOAT, double, 1, NAN, 2)));
    CU_ASSERT(ks_value_get_f64(odd, "/1", 0) == 2 && isnan(ks_value_get_f64(odd, "/2", 0)));
    CU_ASSERT(!ks_array_extremes(records()) && !ks_array_extremes(fixture_json("[1]")));
}

static const char *written(float number)
{
    return fixture_show(fixture_keep(ks_value_new_f32(number)));
}

static void a_float_is_written_with_its_own_few_digits(void)
{
    ASSERT_TEXT(written(0.7F), "0.7");
    ASSERT_TEXT(written(-0.1F), "-0.1");
    ASSERT_TEXT(written(16777216), "16777216.0");
    ASSERT_TEXT(written(FLT_MAX), "3.4028235e+38");
    ks_value *root = NULL;
    ASSERT_OK(ks_value_set_f32(&root, "/volume", 0.7F, &failure));
    ASSERT_JSON(fixture_keep(root), "{'volume': 0.7}");
    CU_ASSERT(ks_value_get_f32(root, "/volume", 0) == 0.7F);
    CU_ASSERT(ks_value_get_f32(fixture_json("3.4028236e38"), "", 1) == 1);
    CU_ASSERT(ks_value_get_f32(fixture_json("'0.5'"), "", 1) == 1);
}

static bool comes_back(float number, double *wide)
{
    ks_value *value = ks_value_new_f32(number);
    float again = 0;
    bool is_same =
        ks_value_to_f64(value, wide) && ks_value_to_f32(value, &again) && again == number;
    ks_value_release(value);
    return is_same;
}

/* Set KEEPSAKE_EVERY_FLOAT to try all two thousand million. */
static void floats_come_back_the_same_and_in_order(void)
{
    uint32_t step = getenv("KEEPSAKE_EVERY_FLOAT") ? 1 : 20011, wrong = 0;
    double last = -1, wide;
    for (uint32_t bits = 0; bits <= 0x7f800000; bits += step) {
        float number;
        memcpy(&number, &bits, sizeof number);
        wrong += !comes_back(number, &wide) || wide <= last;
        last = wide;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    const float hard[] = {7.038531e-26F, FLT_MAX, -FLT_MAX, FLT_MIN, FLT_TRUE_MIN, INFINITY};
    for (size_t i = 0; i < sizeof hard / sizeof *hard; i++)
        CU_ASSERT(comes_back(hard[i], &wide));
}

static void every_number_of_six_digits_is_itself(void)
{
    uint32_t wrong = 0;
    for (int32_t digits = 1; digits < 1000000; digits += 7) {
        double wide, typed = digits / 1000.0;
        wrong += !comes_back((float)typed, &wide) || wide != typed;
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_type_reads_as_ordinary_elements),
        TEST(a_record_with_many_members_finds_each),
        TEST(an_element_outlives_the_last_reference_to_its_array),
        TEST(every_change_matches_that_of_an_ordinary_array),
        TEST(equality_is_of_the_elements_and_not_of_the_bytes),
        TEST(parts_that_disagree_are_refused),
        TEST(rows_nest_only_as_deep_as_any_value),
        TEST(the_extremes_stand_for_every_scalar),
        TEST(a_float_is_written_with_its_own_few_digits),
        TEST(floats_come_back_the_same_and_in_order),
        TEST(every_number_of_six_digits_is_itself),
    };
    return SUITE_RUN("packed arrays", tests);
}
