#include "support/fixture.h"

static ks_value *own(const char *json)
{
    return ks_value_retain(fixture_json(json));
}

static const char *steps(size_t count)
{
    char *pointer = scratch_alloc(2 * count + 1);
    for (size_t i = 0; i < 2 * count; i++)
        pointer[i] = i % 2 ? 'a' : '/';
    return pointer;
}

static void a_pointer_names_members_and_elements(void)
{
    const ks_value *root = fixture_json("{'bag':[10,{'':11}],'a/b':12,'m~n':13,'~1':14,'0':15}");
    CU_ASSERT_PTR_EQUAL(ks_value_get(root, ""), root);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/bag/0", 0), 10);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/bag/1/", 0), 11);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/a~1b", 0), 12);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/m~0n", 0), 13);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/~01", 0), 14);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/0", 0), 15);
}

static void a_place_that_is_not_there_gives_nothing(void)
{
    static const char *const absent[] = {
        "bag",     "/bag/2",  "/bag/-", "/bag/01", "/bag/+1", "/bag/",
        "/bag/1x", "/bag/0/", "/m~n",   "/m~",     NULL,      "/bag/18446744073709551616",
    };
    const ks_value *root = fixture_json("{'bag':[10,11],'m~n':13,'m~':14}");
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        CU_ASSERT_PTR_NULL(ks_value_get(root, absent[i]));
    CU_ASSERT_PTR_NULL(ks_value_get(NULL, "/bag"));
}

static void typed_readers_fall_back_unless_the_value_converts(void)
{
    const ks_value *root =
        fixture_json("{'n':-2,'f':2.5,'t':'hi','b':false,'y':{'$bytes':'aGk='}}");
    CU_ASSERT_EQUAL(ks_value_get_f64(root, "/n", 9), -2.0);
    CU_ASSERT_EQUAL(ks_value_get_u64(root, "/n", 9), 9);
    CU_ASSERT_EQUAL(ks_value_get_i64(root, "/f", 9), 9);
    CU_ASSERT_FALSE(ks_value_get_bool(root, "/b", true));
    CU_ASSERT_TRUE(ks_value_get_bool(root, "/n", true));
    ASSERT_TEXT(ks_value_get_text(root, "/t", "none"), "hi");
    ASSERT_TEXT(ks_value_get_text(root, "/y", "none"), "none");
}

static void setting_makes_the_missing_parents(void)
{
    ks_value *root = NULL;
    ASSERT_OK(ks_value_set_text(&root, "/bag/-/name", "key", &failure));
    ASSERT_OK(ks_value_set_bool(&root, "/bag/-", true, &failure));
    ASSERT_OK(ks_value_set_u64(&root, "/map/0/a~1b", UINT64_MAX, &failure));
    ASSERT_OK(ks_value_set_f64(&root, "/map/-", 0.5, &failure));
    ASSERT_OK(ks_value_set_i64(&root, "/bag/0/name", -1, &failure));
    ASSERT_JSON(root,
                "{'bag':[{'name':-1},true],'map':{'0':{'a/b':18446744073709551615},'-':0.5}}");
    ASSERT_OK(ks_value_set_i64(&root, "", 3, &failure));
    ASSERT_JSON(fixture_keep(root), "3");
}

static void a_change_shares_what_it_did_not_touch(void)
{
    const ks_value *before = fixture_json("{'player':{'gold':1,'bag':['key']},'world':[1,2]}");
    ks_value *root = ks_value_retain(before);
    ASSERT_OK(ks_value_set_i64(&root, "/player/gold", 2, &failure));
    CU_ASSERT_EQUAL(ks_value_get_i64(before, "/player/gold", 0), 1);
    CU_ASSERT_PTR_EQUAL(ks_value_get(root, "/world"), ks_value_get(before, "/world"));
    CU_ASSERT_PTR_EQUAL(ks_value_get(root, "/player/bag"), ks_value_get(before, "/player/bag"));

    const ks_value *player = ks_value_get(root, "/player");
    ASSERT_OK(ks_value_set_i64(&root, "/player/gold", 3, &failure));
    CU_ASSERT_PTR_EQUAL(ks_value_get(root, "/player"), player);
    ks_value_release(root);
}

static void a_refused_set_names_the_place_and_changes_nothing(void)
{
    const ks_value *before = fixture_json("{'a':{'n':null,'bag':[1]}}");
    ks_value *root = ks_value_retain(before);
    ASSERT_FAILS(ks_value_set_text(&root, "a", "x", &failure), KS_MISUSE, "not a JSON Pointer");
    ASSERT_FAILS(ks_value_set_text(&root, "/b/c~2", "x", &failure), KS_MISUSE, "/b/c~2");
    ASSERT_FAILS(ks_value_set_text(&root, "/b", NULL, &failure), KS_MISUSE, "NULL");
    ASSERT_FAILS(ks_value_set_text(&root, "/a/n/x", "x", &failure), KS_INVALID, "\"/a/n\" is null");
    ASSERT_FAILS(ks_value_set_text(&root, "/a/bag/1", "x", &failure), KS_INVALID, "array of 1");
    ASSERT_FAILS(ks_value_set_text(&root, "/a/bag/x/y", "x", &failure), KS_INVALID, "\"/a/bag\"");
    ASSERT_FAILS(ks_value_set(&root, "/b", NULL, &failure), KS_NO_MEMORY, "memory");
    CU_ASSERT_PTR_EQUAL(fixture_keep(root), before);
}

static void unsetting_removes_one_place(void)
{
    ks_value *root = own("{'a':{'bag':[1,2,3],'n':4}}");
    ASSERT_OK(ks_value_unset(&root, "/a/bag/1", &failure));
    ASSERT_OK(ks_value_unset(&root, "/a/n", &failure));
    ASSERT_FAILS(ks_value_unset(&root, "/a/n", &failure), KS_MISSING, "/a/n");
    ASSERT_FAILS(ks_value_unset(&root, "/a/bag/-", &failure), KS_MISSING, "/a/bag/-");
    ASSERT_FAILS(ks_value_unset(&root, "/a/bag/0/x", &failure), KS_MISSING, "/a/bag/0/x");
    ASSERT_FAILS(ks_value_unset(&root, "", &failure), KS_MISUSE, "whole");
    ASSERT_FAILS(ks_value_unset(&root, "a", &failure), KS_MISUSE, "JSON Pointer");
    ASSERT_JSON(fixture_keep(root), "{'a':{'bag':[1,3]}}");
}

static void a_value_set_inside_itself_is_a_copy(void)
{
    ks_value *root = NULL;
    ASSERT_OK(ks_value_set_i64(&root, "/a/n", 1, &failure));
    ASSERT_OK(ks_value_set(&root, "/a/b", ks_value_retain(ks_value_get(root, "/a")), &failure));
    ASSERT_OK(ks_value_set(&root, "/a/n", ks_value_retain(root), &failure));
    ASSERT_JSON(root, "{'a':{'n':{'a':{'n':1,'b':{'n':1}}},'b':{'n':1}}}");
    ASSERT_OK(ks_value_set(&root, "", ks_value_retain(ks_value_get(root, "/a/b")), &failure));
    ASSERT_OK(ks_value_set(&root, "/x/y", root, &failure));
    ASSERT_JSON(fixture_keep(root), "{'n':1,'x':{'y':{'n':1}}}");
}

static void a_set_stops_exactly_at_the_depth_limit(void)
{
    const char *deepest = steps(KS_VALUE_MAX_DEPTH);
    ks_value *root = NULL, *outer = NULL;
    ASSERT_FAILS(ks_value_set_i64(&root, steps(100000), 1, &failure), KS_TOO_LARGE, "255");
    ASSERT_FAILS(ks_value_set(&root, deepest, ks_value_new_array(), &failure), KS_TOO_LARGE, "255");
    ASSERT_OK(ks_value_set_i64(&root, "/a/a/b", 1, &failure));
    ASSERT_OK(ks_value_set_i64(&root, deepest, 1, &failure));
    ASSERT_FAILS(ks_value_set(&outer, "/b", ks_value_retain(root), &failure), KS_TOO_LARGE, "255");
    ASSERT_OK(ks_value_unset(&root, steps(KS_VALUE_MAX_DEPTH - 1), &failure));
    ASSERT_OK(ks_value_set(&outer, "/b", root, &failure));
    ks_value_release(outer);
}

static void any_key_that_a_player_types_stays_one_key(void)
{
    static const char *const typed[] = {"a/b", "~", "~1", "/~0/", "", "0", "Zoë/../x"};
    ks_value *root = NULL;
    for (size_t i = 0; i < 70; i++) {
        const char *key = scratch_format("%s%.*s", typed[i % 7], (int)(i / 7), "~~~~/////");
        ks_buffer pointer = {0};
        CU_ASSERT_EQUAL(ks_pointer_append(&pointer, ks_span_of(key)), KS_OK);
        ASSERT_OK(ks_value_set_u64(&root, ks_buffer_text(&pointer), i, &failure));
        CU_ASSERT_EQUAL(ks_value_get_u64(root, pointer.data, 99), i);
        CU_ASSERT_EQUAL(ks_value_get_u64(ks_object_get(root, key), "", 99), i);
        ks_buffer_free(&pointer);
    }
    ks_value_release(root);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_pointer_names_members_and_elements),
        TEST(a_place_that_is_not_there_gives_nothing),
        TEST(typed_readers_fall_back_unless_the_value_converts),
        TEST(setting_makes_the_missing_parents),
        TEST(a_change_shares_what_it_did_not_touch),
        TEST(a_refused_set_names_the_place_and_changes_nothing),
        TEST(unsetting_removes_one_place),
        TEST(a_value_set_inside_itself_is_a_copy),
        TEST(a_set_stops_exactly_at_the_depth_limit),
        TEST(any_key_that_a_player_types_stays_one_key),
    };
    return SUITE_RUN("pointer", tests);
}
