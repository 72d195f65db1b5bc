#include "support/fixture.h"

#include <math.h>
#include <stdio.h>

static ks_value *own(const char *json)
{
    return ks_value_retain(fixture_json(json));
}

static ks_value *nested(size_t depth)
{
    ks_value *value = ks_value_new_null();
    for (size_t i = 0; i < depth; i++)
        value = ks_value_new_items(&value, 1);
    return value;
}

static void every_integer_keeps_its_kind_and_value(void)
{
    for (int bit = 0; bit < 64; bit++) {
        for (int offset = -1; offset <= 1; offset++) {
            uint64_t bits = (UINT64_C(1) << bit) + (uint64_t)offset;
            const ks_value *unsigned_value = fixture_keep(ks_value_new_u64(bits));
            CU_ASSERT_EQUAL(ks_value_kind(unsigned_value), KS_KIND_U64);
            CU_ASSERT_EQUAL(ks_value_get_u64(unsigned_value, "", ~bits), bits);

            int64_t numbers[] = {(int64_t)bits, (int64_t)(0 - bits)};
            for (size_t i = 0; i < 2; i++) {
                const ks_value *value = fixture_keep(ks_value_new_i64(numbers[i]));
                CU_ASSERT_EQUAL(ks_value_kind(value), KS_KIND_I64);
                CU_ASSERT_EQUAL(ks_value_get_i64(value, "", ~numbers[i]), numbers[i]);
            }
        }
    }
}

static void numbers_convert_only_when_it_is_exact(void)
{
    static const struct {
        const char *json;
        bool to_i64, to_u64, to_f64;
    } cases[] = {
        {"12.0", true, true, true},
        {"12.5", false, false, true},
        {"-1", true, false, true},
        {"-0.5", false, false, true},
        {"9007199254740992", true, true, true},
        {"9007199254740993", true, true, false},
        {"-9007199254740993", true, false, false},
        {"9223372036854775807", true, true, false},
        {"9223372036854775808", false, true, true},
        {"9223372036854775808.0", false, true, true},
        {"-9223372036854775808", true, false, true},
        {"-9223372036854775808.0", true, false, true},
        {"18446744073709551615", false, true, false},
        {"18446744073709551616.0", false, false, true},
        {"'12'", false, false, false},
        {"true", false, false, false},
    };
    int64_t i64;
    uint64_t u64;
    double f64;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ks_value *value = fixture_json(cases[i].json);
        CU_ASSERT_EQUAL(ks_value_to_i64(value, &i64), cases[i].to_i64);
        CU_ASSERT_EQUAL(ks_value_to_u64(value, &u64), cases[i].to_u64);
        CU_ASSERT_EQUAL(ks_value_to_f64(value, &f64), cases[i].to_f64);
    }
    CU_ASSERT_FALSE(ks_value_to_i64(fixture_keep(ks_value_new_f64(NAN)), &i64));
    CU_ASSERT_FALSE(ks_value_to_u64(fixture_keep(ks_value_new_f64(INFINITY)), &u64));
}

static void text_and_bytes_hold_nul_and_end_with_one(void)
{
    ks_span content = {"a\0b!", 3};
    const ks_value *values[] = {fixture_keep(ks_value_new_text_span(content)),
                                fixture_keep(ks_value_new_bytes(content))};
    for (size_t i = 0; i < 2; i++) {
        ASSERT_BYTES(ks_value_span(values[i]), content);
        CU_ASSERT_EQUAL(ks_value_span(values[i]).data[3], '\0');
    }
    ASSERT_TEXT(ks_value_span(fixture_keep(ks_value_new_bytes((ks_span){0}))).data, "");
    CU_ASSERT_PTR_NULL(ks_value_new_text(NULL));
}

static void readers_take_no_value_and_the_wrong_kind(void)
{
    const ks_value *others[] = {NULL, fixture_json("7"), fixture_json("null"), fixture_json("1.5")};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        bool truth;
        CU_ASSERT_FALSE(ks_value_to_bool(others[i], &truth));
        CU_ASSERT_EQUAL(ks_value_count(others[i]), 0);
        CU_ASSERT_PTR_NULL(ks_value_span(others[i]).data);
        CU_ASSERT_PTR_NULL(ks_value_at(others[i], 0));
        CU_ASSERT_PTR_NULL(ks_object_key(others[i], 0));
        CU_ASSERT_PTR_NULL(ks_object_get(others[i], "a"));
    }
    CU_ASSERT_PTR_NULL(ks_object_key(fixture_json("['a']"), 0));
    CU_ASSERT_PTR_NULL(ks_value_retain(NULL));
}

static void each_kind_has_a_name(void)
{
    ASSERT_TEXT(ks_kind_name(KS_KIND_NULL), "null");
    ASSERT_TEXT(ks_kind_name(KS_KIND_U64), "u64");
    ASSERT_TEXT(ks_kind_name(KS_KIND_OBJECT), "object");
    ASSERT_TEXT(ks_kind_name(ks_value_kind(NULL)), "nothing");
    ASSERT_TEXT(ks_kind_name(KS_KINDS_NUMBER), "nothing");
}

static void an_array_changes_and_its_snapshot_does_not(void)
{
    ks_value *array = own("['a','b','c']");
    const ks_value *snapshot = fixture_keep(ks_value_retain(array));
    CU_ASSERT_EQUAL(ks_array_append(&array, ks_value_new_text("d")), KS_OK);
    CU_ASSERT_EQUAL(ks_array_replace(&array, 2, ks_value_new_i64(3)), KS_OK);
    CU_ASSERT_EQUAL(ks_array_remove(&array, 0), KS_OK);
    ASSERT_JSON(fixture_keep(array), "['b',3,'d']");
    ASSERT_TEXT(fixture_show(snapshot), "['a','b','c']");
    CU_ASSERT_PTR_EQUAL(ks_value_at(array, 0), ks_value_at(snapshot, 1));
}

static void members_stay_in_the_order_they_were_added(void)
{
    ks_value *object = own("{'z':1,'a':2,'m':3}");
    CU_ASSERT_EQUAL(ks_object_put(&object, "a", ks_value_new_i64(4)), KS_OK);
    CU_ASSERT_EQUAL(ks_object_remove(&object, "z"), KS_OK);
    CU_ASSERT_EQUAL(ks_object_put(&object, "z", ks_value_new_i64(5)), KS_OK);
    CU_ASSERT_EQUAL(ks_object_put_span(&object, (ks_span){"a\0", 2}, ks_value_new_i64(6)), KS_OK);
    CU_ASSERT_EQUAL(ks_object_put_span(&object, (ks_span){0}, ks_value_new_i64(7)), KS_OK);
    ASSERT_TEXT(fixture_show(fixture_keep(object)), "{'a':4,'m':3,'z':5,'a\\u0000':6,'':7}");
}

static void a_refused_change_says_why_and_changes_nothing(void)
{
    ks_value *array = own("[1]");
    ks_value *object = own("{'a':1}");
    CU_ASSERT_EQUAL(ks_array_append(&object, ks_value_new_text("x")), KS_MISUSE);
    CU_ASSERT_EQUAL(ks_array_remove(&object, 0), KS_MISUSE);
    CU_ASSERT_EQUAL(ks_object_put(&array, "a", ks_value_new_text("x")), KS_MISUSE);
    CU_ASSERT_EQUAL(ks_object_put(&object, NULL, ks_value_new_text("x")), KS_MISUSE);
    CU_ASSERT_EQUAL(ks_object_remove(&array, "a"), KS_MISUSE);
    CU_ASSERT_EQUAL(ks_array_replace(&array, 1, ks_value_new_text("x")), KS_MISSING);
    CU_ASSERT_EQUAL(ks_array_remove(&array, 1), KS_MISSING);
    CU_ASSERT_EQUAL(ks_object_remove(&object, "b"), KS_MISSING);
    CU_ASSERT_EQUAL(ks_array_append(&array, NULL), KS_NO_MEMORY);
    CU_ASSERT_EQUAL(ks_object_put(&object, "a", NULL), KS_NO_MEMORY);
    ASSERT_JSON(fixture_keep(array), "[1]");
    ASSERT_JSON(fixture_keep(object), "{'a':1}");
}

static void a_constructor_fails_if_one_of_its_parts_did(void)
{
    ks_value *items[] = {ks_value_new_text("a"), NULL, ks_value_new_text("b")};
    ks_value *pairs[] = {ks_value_new_text("a"), NULL};
    ks_value *numbered[] = {ks_value_new_i64(1), ks_value_new_text("a")};
    ks_member members[] = {{"a", ks_value_new_text("a")}, {"b"}, {"c", ks_value_new_text("c")}};
    CU_ASSERT_PTR_NULL(ks_value_new_items(items, 3));
    CU_ASSERT_PTR_NULL(ks_value_new_pairs(pairs, 1));
    CU_ASSERT_PTR_NULL(ks_value_new_pairs(numbered, 1));
    CU_ASSERT_PTR_NULL(ks_value_new_members(members, 3));
}

static void a_repeated_key_keeps_its_first_position_and_last_value(void)
{
    enum { MOST = 60 };
    for (size_t count = 3; count <= MOST; count++) {
        ks_value *pairs[2 * MOST];
        for (size_t i = 0; i < count; i++) {
            pairs[2 * i] = ks_value_new_text(scratch_format("k%zu", i % 3));
            pairs[2 * i + 1] = ks_value_new_f64((double)i);
        }
        const ks_value *object = fixture_keep(ks_value_new_pairs(pairs, count));
        size_t last = count - 1;
        CU_ASSERT_EQUAL(ks_value_count(object), 3);
        ASSERT_TEXT(ks_value_span(ks_object_key(object, 1)).data, "k1");
        CU_ASSERT_EQUAL(ks_value_get_u64(object, scratch_format("/k%zu", last % 3), 0), last);
    }
}

static void a_large_object_finds_every_member_after_it_changes(void)
{
    enum { COUNT = 20000, REMOVED_EVERY = 2000 };
    ks_value *object = ks_value_new_object();
    char key[32];
    for (int i = 0; i < COUNT; i++) {
        snprintf(key, sizeof key, "member %d", i);
        CU_ASSERT_EQUAL(ks_object_put(&object, key, ks_value_new_i64(i)), KS_OK);
    }
    const ks_value *snapshot = fixture_keep(ks_value_retain(object));
    for (int i = 0; i < COUNT; i += REMOVED_EVERY)
        ks_object_remove_span(&object, ks_span_of(scratch_format("member %d", i)));
    for (int i = 0; i < COUNT; i++) {
        snprintf(key, sizeof key, "/member %d", i);
        CU_ASSERT_EQUAL(ks_value_get_i64(object, key, -1), i % REMOVED_EVERY ? i : -1);
        CU_ASSERT_EQUAL(ks_value_get_i64(snapshot, key, -1), i);
    }
    ks_value_release(object);
}

static void nesting_stops_exactly_at_the_limit(void)
{
    ks_value *array = ks_value_new_array();
    ks_value *object = ks_value_new_object();
    CU_ASSERT_PTR_NOT_NULL(fixture_keep(nested(KS_VALUE_MAX_DEPTH)));
    CU_ASSERT_PTR_NULL(nested(KS_VALUE_MAX_DEPTH + 1));
    CU_ASSERT_EQUAL(ks_array_append(&array, nested(KS_VALUE_MAX_DEPTH)), KS_TOO_LARGE);
    CU_ASSERT_EQUAL(ks_array_append(&array, nested(KS_VALUE_MAX_DEPTH - 1)), KS_OK);
    CU_ASSERT_EQUAL(ks_object_put(&object, "a", ks_value_retain(array)), KS_TOO_LARGE);
    CU_ASSERT_EQUAL(ks_object_put(&object, "a", nested(KS_VALUE_MAX_DEPTH - 1)), KS_OK);
    CU_ASSERT_EQUAL(ks_array_replace(&array, 0, object), KS_TOO_LARGE);
    ks_value_release(array);
}

static void depth_that_was_removed_no_longer_counts(void)
{
    ks_value *value = nested(KS_VALUE_MAX_DEPTH);
    CU_ASSERT_EQUAL(ks_array_remove(&value, 0), KS_OK);
    for (size_t depth = 1; depth < KS_VALUE_MAX_DEPTH; depth++)
        value = ks_value_new_items(&value, 1);
    CU_ASSERT_PTR_NOT_NULL(value);
    CU_ASSERT_PTR_NULL(ks_value_new_items(&value, 1));
}

static void a_container_put_inside_itself_holds_its_earlier_self(void)
{
    ks_value *array = ks_value_new_array();
    CU_ASSERT_EQUAL(ks_array_append(&array, ks_value_retain(array)), KS_OK);
    CU_ASSERT_EQUAL(ks_array_append(&array, array), KS_OK);
    ASSERT_JSON(fixture_keep(array), "[[],[[]]]");

    ks_value *object = ks_value_new_object();
    CU_ASSERT_EQUAL(ks_object_put(&object, "a", object), KS_OK);
    CU_ASSERT_EQUAL(ks_object_put(&object, "a", ks_value_retain(object)), KS_OK);
    ASSERT_JSON(fixture_keep(object), "{'a':{'a':{}}}");
}

static void an_item_is_inserted_before_any_place_or_at_the_end(void)
{
    const ks_value *snapshot = fixture_json("['b']");
    ks_value *array = ks_value_retain(snapshot), *object = ks_value_retain(fixture_json("{}"));
    CU_ASSERT_EQUAL(ks_array_insert(&array, 0, ks_value_new_text("a")), KS_OK);
    CU_ASSERT_EQUAL(ks_array_insert(&array, 2, ks_value_new_text("d")), KS_OK);
    CU_ASSERT_EQUAL(ks_array_insert(&array, 2, ks_value_new_text("c")), KS_OK);
    CU_ASSERT_EQUAL(ks_array_insert(&array, 1, array), KS_OK);
    CU_ASSERT_EQUAL(ks_array_insert(&array, 6, ks_value_new_text("far")), KS_MISSING);
    CU_ASSERT_EQUAL(ks_array_insert(&array, 0, NULL), KS_NO_MEMORY);
    CU_ASSERT_EQUAL(ks_array_insert(&object, 0, ks_value_new_text("x")), KS_MISUSE);
    ASSERT_JSON(fixture_keep(array), "['a', ['a', 'b', 'c', 'd'], 'b', 'c', 'd']");
    ASSERT_JSON(snapshot, "['b']");
    ks_value_release(object);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_integer_keeps_its_kind_and_value),
        TEST(numbers_convert_only_when_it_is_exact),
        TEST(text_and_bytes_hold_nul_and_end_with_one),
        TEST(readers_take_no_value_and_the_wrong_kind),
        TEST(each_kind_has_a_name),
        TEST(an_array_changes_and_its_snapshot_does_not),
        TEST(members_stay_in_the_order_they_were_added),
        TEST(a_refused_change_says_why_and_changes_nothing),
        TEST(a_constructor_fails_if_one_of_its_parts_did),
        TEST(a_repeated_key_keeps_its_first_position_and_last_value),
        TEST(a_large_object_finds_every_member_after_it_changes),
        TEST(nesting_stops_exactly_at_the_limit),
        TEST(depth_that_was_removed_no_longer_counts),
        TEST(a_container_put_inside_itself_holds_its_earlier_self),
        TEST(an_item_is_inserted_before_any_place_or_at_the_end),
    };
    return SUITE_RUN("value", tests);
}
