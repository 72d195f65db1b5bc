#include "support/fixture.h"

#include <math.h>

static bool equal(const char *a, const char *b, ks_equality equality)
{
    bool forwards = ks_value_equal(fixture_json(a), fixture_json(b), equality);
    CU_ASSERT_EQUAL(ks_value_equal(fixture_json(b), fixture_json(a), equality), forwards);
    return forwards;
}

static const ks_value *diff(const ks_value *a, const ks_value *b, ks_equality equality)
{
    ks_value *differences;
    ASSERT_OK(ks_value_diff(a, b, equality, &differences, &failure));
    return fixture_keep(differences);
}

static const char *lineage(const char *meta, const char *other)
{
    return ks_lineage_name(ks_lineage_compare(fixture_json(meta), fixture_json(other)));
}

static void member_order_never_matters_and_element_order_does(void)
{
    CU_ASSERT_TRUE(equal("{'a':[1,{'x':1,'y':2}],'b':''}", "{'b':'','a':[1,{'y':2,'x':1}]}", 0));
    CU_ASSERT_FALSE(equal("[1,2]", "[2,1]", KS_EQUAL_DEFAULT));
}

static void different_data_is_never_equal(void)
{
    static const char *const all[] = {
        "null",       "true",    "false",
        "0",          "1",       "-1",
        "1.5",        "''",      "'a'",
        "'a\\u0000'", "[]",      "{'$bytes':'YQ=='}",
        "[null]",     "[[]]",    "{}",
        "{'a':null}", "{'a':1}", "18446744073709551615",
        "{'b':1}",    "['a',1]", "{'a':1,'b':1}",
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        CU_ASSERT_FALSE(ks_value_equal(fixture_json(all[i]), NULL, KS_EQUAL_DEFAULT));
        for (size_t j = 0; j <= i; j++)
            CU_ASSERT_EQUAL(equal(all[i], all[j], KS_EQUAL_NUMBERS), i == j);
    }
    CU_ASSERT_TRUE(ks_value_equal(NULL, NULL, KS_EQUAL_DEFAULT));
}

static void each_equality_has_its_rule_for_numbers(void)
{
    const ks_value *u64 = fixture_keep(ks_value_new_u64(1));
    const ks_value *nan = fixture_keep(ks_value_new_f64(NAN));
    for (ks_equality rule = KS_EQUAL_DEFAULT; rule <= KS_EQUAL_NUMBERS; rule++) {
        bool by_value = rule == KS_EQUAL_NUMBERS;
        CU_ASSERT_EQUAL(ks_value_equal(u64, fixture_json("1"), rule), rule != KS_EQUAL_KINDS);
        CU_ASSERT_EQUAL(equal("[0.0]", "[-0.0]", rule), by_value || rule == KS_EQUAL_ZEROS);
        CU_ASSERT_EQUAL(equal("1", "1.0", rule), by_value);
        CU_ASSERT_EQUAL(equal("0", "-0.0", rule), by_value);
        CU_ASSERT_EQUAL(equal("9223372036854775808", "9223372036854775808.0", rule), by_value);
        CU_ASSERT_FALSE(equal("9007199254740993", "9007199254740992.0", rule));
        CU_ASSERT_TRUE(equal("-9223372036854775808", "-9223372036854775808", rule));
        CU_ASSERT_TRUE(ks_value_equal(nan, fixture_keep(ks_value_new_f64(NAN)), rule));
    }
}

/* Walking this value would take 2^100 steps. */
static void shared_parts_are_not_walked(void)
{
    ks_value *vast = ks_value_new_array();
    for (int i = 0; i < 100; i++)
        vast = ks_value_new_items((ks_value *[]){vast, ks_value_retain(vast)}, 2);
    ks_value *changed = ks_value_retain(fixture_keep(vast));
    ASSERT_OK(ks_value_set_i64(&changed, "/1/1/-", 7, &failure));
    CU_ASSERT_FALSE(ks_value_equal(vast, fixture_keep(changed), KS_EQUAL_DEFAULT));
    ASSERT_JSON(diff(vast, changed, KS_EQUAL_DEFAULT), "[{'at':'/1/1/2','to':7}]");
}

static void a_diff_lists_each_place_that_differs(void)
{
    const ks_value *a = fixture_json("{'same':[1],'a/b':{'n':1},'bag':[1,2],'gone':null,'k':[]}");
    const ks_value *b = fixture_json("{'new':[5],'k':{},'bag':[3],'a/b':{'n':1.0},'same':[1]}");
    ASSERT_JSON(diff(a, b, KS_EQUAL_DEFAULT),
                "[{'at':'/a~1b/n','from':1,'to':1.0}, {'at':'/bag/0','from':1,'to':3},"
                " {'at':'/bag/1','from':2}, {'at':'/gone','from':null},"
                " {'at':'/k','from':[],'to':{}}, {'at':'/new','to':[5]}]");
    CU_ASSERT_EQUAL(ks_value_count(diff(a, b, KS_EQUAL_NUMBERS)), 5);
    ASSERT_JSON(diff(NULL, fixture_json("1"), KS_EQUAL_DEFAULT), "[{'at':'','to':1}]");
    ASSERT_JSON(diff(fixture_json("['a']"), fixture_json("['a']"), KS_EQUAL_DEFAULT), "[]");
}

static void a_difference_too_deep_to_list_is_refused(void)
{
    ks_value *deep = ks_value_new_null(), *differences;
    for (int i = 0; i < KS_VALUE_MAX_DEPTH - 1; i++)
        deep = ks_value_new_items(&deep, 1);
    ASSERT_FAILS(ks_value_diff(fixture_keep(deep), NULL, 0, &differences, &failure), KS_TOO_LARGE,
                 "too deep");
    CU_ASSERT_PTR_NULL(differences);
    CU_ASSERT_EQUAL(ks_value_count(diff(ks_value_at(deep, 0), NULL, 0)), 1);
}

static void ancestry_orders_two_copies_whatever_their_clocks_say(void)
{
    const char *first = "{'id':'a','time':900}";
    const char *third = "{'id':'c','ancestors':['b','a'],'time':1}";
    ASSERT_TEXT(lineage(third, third), "same");
    ASSERT_TEXT(lineage(third, first), "ahead");
    ASSERT_TEXT(lineage(first, third), "behind");
    ASSERT_TEXT(lineage(third, "{'id':'d','ancestors':['b','a']}"), "diverged");
    ASSERT_TEXT(lineage(third, "{'id':'b','ancestors':['c']}"), "diverged");
    ASSERT_TEXT(lineage(third, "{'generation':3}"), "unknown");
    ASSERT_TEXT(lineage("{}", "{}"), "unknown");
    ASSERT_TEXT(ks_lineage_name(99), "unknown");
}

static void a_patch_turns_each_value_into_each_other(void)
{
    const ks_value *values[] = {
        NULL,
        fixture_json("1"),
        fixture_json("[]"),
        fixture_json("[1, [2, 3, 4], {'a': 5}, 6, 7]"),
        fixture_json("[1.0, [2], {'b': null, '-': 1, '': 2}]"),
        fixture_json("{'a/b': [1, 2, 3], '~': {'0': 1}, '-': null}"),
        fixture_json("{'a/b': [0], '~': [1], 'new': {'x': []}}"),
    };
    size_t count = sizeof values / sizeof *values;
    for (size_t i = 0; i < count * count; i++) {
        ks_value *differences, *value = ks_value_retain(values[i / count]);
        ASSERT_OK(
            ks_value_diff(value, values[i % count], KS_EQUAL_DEFAULT, &differences, &failure));
        ASSERT_OK(ks_value_patch(&value, fixture_keep(differences), &failure));
        CU_ASSERT(ks_value_equal(value, values[i % count], KS_EQUAL_DEFAULT));
        ks_value_release(value);
    }
}

static void a_patch_needs_only_its_own_places_and_fails_whole(void)
{
    static const struct {
        const char *second;
        ks_status status;
    } cases[] = {
        {"{'at': '/hp', 'from': 2, 'to': 3}", KS_CONFLICT},
        {"{'at': '/hp', 'to': 3}", KS_CONFLICT},
        {"{'at': '/gone', 'from': 1}", KS_CONFLICT},
        {"{'at': '/gone/x', 'to': 1}", KS_CONFLICT},
        {"{'at': '/bag/2', 'to': 1}", KS_CONFLICT},
        {"{'at': '/hp\\u0000x', 'from': 1}", KS_INVALID},
        {"{'at': 'hp', 'to': 1}", KS_INVALID},
        {"{'at': '/hp'}", KS_INVALID},
        {"{'at': '/bag/1', 'to': 'y'}", KS_OK},
    };
    const ks_value *start = fixture_json("{'gold': 5, 'hp': 1, 'bag': ['x']}");
    ks_value *value = ks_value_retain(start);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *list =
            scratch_format("[{'at': '/gold', 'from': 5.0, 'to': 6}, %s]", cases[i].second);
        CU_ASSERT_PTR_EQUAL(value, start);
        CU_ASSERT_EQUAL(ks_value_patch(&value, fixture_json(list), NULL), cases[i].status);
    }
    ASSERT_JSON(fixture_keep(value), "{'gold': 6, 'hp': 1, 'bag': ['x', 'y']}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(member_order_never_matters_and_element_order_does),
        TEST(different_data_is_never_equal),
        TEST(each_equality_has_its_rule_for_numbers),
        TEST(shared_parts_are_not_walked),
        TEST(a_diff_lists_each_place_that_differs),
        TEST(a_difference_too_deep_to_list_is_refused),
        TEST(ancestry_orders_two_copies_whatever_their_clocks_say),
        TEST(a_patch_turns_each_value_into_each_other),
        TEST(a_patch_needs_only_its_own_places_and_fails_whole),
    };
    return SUITE_RUN("compare", tests);
}
