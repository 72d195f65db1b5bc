/* What a team is told about its own rules. */
#include "support.h"

#define STEP(changes) "'version': 2, 'migrations': [{'to': 2, 'do': [" changes "]}]"
#define REFERENCE(keys) "'content': {'items': ['axe']}, 'references': [{" keys "}]"
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct mistake {
    const char *rules, *words;
};

static void assert_none_opens(const struct mistake *mistakes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ks_slot *slot;
        ASSERT_FAILS(ks_slot_open(game_with(mistakes[i].rules), "save", NULL, &slot, &failure),
                     KS_CONFIG, fixture_quote(mistakes[i].words));
    }
}

static void a_misspelt_word_gives_its_place_and_the_nearest(void)
{
    static const struct mistake mistakes[] = {
        {"'shape': {'properties': {'a': {'minimun': 1}}}",
         "/shape/properties/a/minimun: unknown keyword 'minimun'; did you mean 'minimum'?"},
        {"'shape': {'type': ['null', 'interger']}", "/shape/type/1: unknown word 'interger'"},
        {"'shape': {'properties': {'name': {}}, 'required': ['nmae']}", "did you mean 'name'?"},
        {"'shape': {'$defs': {'item': {}}, 'items': {'$ref': '#/$defs/itme'}}", "mean 'item'?"},
        {"'shape': {'$defs': {'unused': {'tpye': 'null'}}}", "/shape/$defs/unused/tpye"},
        {"'version': 2, 'migrations': [{'to': 2, 'od': []}]", "/migrations/0/od: unknown key"},
        {STEP("{'mvoe': '/a', 'to': '/b'}"),
         "/migrations/0/do/0/mvoe: unknown key 'mvoe'; did you mean 'move'?"},
        {STEP("{'ids': {}, 'rename_key': '/a'}"), "did you mean 'rename_keys'?"},
        {STEP("{'convert': '/a', 'multipy': 2}"), "did you mean 'multiply'?"},
        {STEP("{'convert': '/a', 'round': 'neerest'}"), "did you mean 'nearest'?"},
        {STEP("{'move': '/a', 'to': '/b', 'if_taken': 'replase'}"), "did you mean 'replace'?"},
        {REFERENCE("'keys': '/a', 'in': 'itmes', 'if_stale': 'keep'"), "did you mean 'items'?"},
        {REFERENCE("'keys': '/a', 'in': 'items', 'if_stale': 'prun'"), "did you mean 'prune'?"},
        {REFERENCE("'key': '/a', 'in': 'items', 'if_stale': 'keep'"), "did you mean 'keys'?"},
        {"'sections': {'at': '/m', 'enable': 'mods'}", "did you mean 'enabled'?"},
        {"'sections': {'at': '/m', 'rules': {'a': {'shap': {}}}}", "/sections/rules/a/shap"},
    };
    assert_none_opens(mistakes, COUNT(mistakes));
}

static void a_shape_that_would_not_do_what_it_says_is_refused(void)
{
    static const struct mistake mistakes[] = {
        {"'shape': {'items': {'pattern': 'a'}}", "keyword 'pattern' is not supported"},
        {"'shape': {'oneOf': []}", "/shape/oneOf: must have at least one shape"},
        {"'shape': {'multipleOf': 0}", "must be a finite number above 0"},
        {"'shape': {'multipleOf': -9007199254740993}", "must be a finite number above 0"},
        {"'shape': {'type': 'object', 'uniqueItems': true}", "/shape/uniqueItems: does not apply"},
        {"'shape': {'items': {'definitions': {}}}", "belongs at the top"},
        {"'shape': {'type': 'string', 'maximum': 3}", "/shape/maximum: does not apply"},
        {"'shape': {'exclusiveMinimum': true}", "must be a number, not a boolean"},
        {"'shape': {'minimum': 2, 'maximum': 1}", "is below the minimum"},
        {"'shape': {'minItems': 2, 'maxItems': 1}", "/shape/maxItems: must be a whole number"},
        {"'shape': {'items': [{}]}", "/shape/items: must be an object"},
        {"'shape': {'required': true}", "must be an array of names"},
        {"'shape': {'properties': {'a': {'minimum': 1, 'default': 0}}}",
         "/shape/properties/a/default: must be at least 1"},
        {"'shape': {'$ref': 'other.json'}", "must be a place in this shape"},
        {"'shape': {'title': 'a', '$ref': '#/title'}",
         "/shape/$ref: there is no shape at '#/title'"},
        {"'shape': {'$ref': '#'}", "/shape: leads back to itself"},
        {"'shape': {'$defs': {'a': {'anyOf': [true, {'$ref': '#/$defs/b'}]},"
         " 'b': {'allOf': [{'$ref': '#/$defs/a'}]}}}",
         "leads back to itself"},
        {"'shape': {'default': {}, 'properties': {'next': {'$ref': '#'}}}",
         "/shape/properties/next: has a default that would contain itself"},
    };
    assert_none_opens(mistakes, COUNT(mistakes));
}

static void rules_that_cannot_be_followed_are_refused(void)
{
    static const struct mistake mistakes[] = {
        {"'migrations': []", "'version' is missing"},
        {"'version': 0", "/version: must be a whole number from 1"},
        {"'version': 1, 'unversioned': 2", "/unversioned: must be"},
        {"'version': 1, 'version_at': '/*'", "must name one place"},
        {"'version': 1, 'migrations': [{'to': 2, 'do': []}]", "is above 'version'"},
        {"'version': 2, 'migrations': [{'to': 2, 'do': []}, {'to': 2, 'do': []}]", "one step for"},
        {STEP("{'remove': 'gold'}"), "'gold' is not a JSON Pointer"},
        {STEP("{'remove': '/a~'}"), "is not a JSON Pointer"},
        {STEP("{'remove': ''}"), "the whole value"},
        {STEP("{'remove': '/a', 'add': '/b'}"), "separate changes"},
        {STEP("{'to': '/b'}"), "needs one of move"},
        {STEP("{'move': '/a'}"), "'to' is missing"},
        {STEP("{'move': '/a', 'to': '/a'}"), "moves from"},
        {STEP("{'move': '/a/*/x', 'to': '/b/*/x'}"), "alike up to their last *"},
        {STEP("{'add': '/a/*', 'value': 1}"), "must end in the name"},
        {STEP("{'rename_keys': '/a', 'ids': {'x': null}}"), "/ids/x: must be the new id"},
        {STEP("{'convert': '/a', 'divide': 0}"), "must not be zero"},
        {STEP("{'convert': '/a'}"), "needs one of multiply"},
        {REFERENCE("'keys': '/a', 'in': 'items'"), "'if_stale' is missing"},
        {REFERENCE("'in': 'items', 'if_stale': 'keep'"), "either 'keys' or 'values'"},
        {REFERENCE("'keys': '/a', 'in': [], 'if_stale': 'prune'"), "must name a list"},
        {REFERENCE("'keys': '/a', 'in': 'items', 'if_stale': 'prune', 'prunes': '/b'"),
         "beginning"},
        {"'content': {'a': []}, 'provided': ['a']", "is in 'content' too"},
        {"'sections': {'rules': {}}", "'at' is missing"},
    };
    assert_none_opens(mistakes, COUNT(mistakes));
}

static const ks_value *report_on(const char *rules)
{
    ks_value *report;
    ASSERT_OK(ks_context_check(game_with(rules), &report, &failure));
    return fixture_keep(report);
}

#define CLOSED                                                                                     \
    "'shape': {'additionalProperties': false, 'properties': {'gold': {'type': 'integer'},"         \
    " 'bag': {'items': {'type': 'string'}}}}, "

static void check_finds_what_only_some_saves_would_meet(void)
{
    static const struct mistake mistakes[] = {
        {"'version': 2", "/migrations: there is no step to version 2"},
        {"'version': 4, 'migrations': [{'to': 2, 'do': []}, {'to': 4, 'do': []}]",
         "no step to version 3, so a save of version 2 or older"},
        {"'version': 1, 'unversioned': 0", "no step to version 1"},
        {"'sections': {'at': '/m', 'rules': {'a': {'version': 2}}}",
         "/sections/rules/a/migrations"},
        {STEP("{'move': '/a', 'to': '/b'}, {'convert': '/a/x', 'multiply': 2}"),
         "/migrations/0/do/1: nothing is at '/a/x'"},
        {STEP("{'rename_keys': '/a', 'ids': {'x': 'z', 'y': 'z'}}"), "two keys become 'z'"},
        {CLOSED STEP("{'move': '/coins', 'to': '/glod'}"), "did you mean 'gold'?"},
        {CLOSED STEP("{'move': '/coins', 'to': '/gold/coins'}"), "no place for '/gold/coins'"},
        {CLOSED STEP("{'add': '/gold', 'value': 'none'}"), "/do/0/value: must be of type"},
        {CLOSED REFERENCE("'values': '/bga/*', 'in': 'items', 'if_stale': 'keep'"), "mean 'bag'?"},
        {STEP("{'rename_keys': '/a', 'ids': {'x': 'aex'}}") ", " REFERENCE(
             "'keys': '/a', 'in': 'items', 'if_stale': 'prune'"),
         "the new id 'aex' is not in the list 'items'"},
        {"'sections': {'at': '/m'}, " STEP("{'remove': '/m/*/x'}"), "* never matches a section"},
        {"'shape': {'default': {'a': 'aex'}}, " REFERENCE(
             "'values': '/a', 'in': 'items', 'if_stale': 'prune'"),
         "the default of /a is the stale id 'aex'"},
        {"'version': 1, 'shape': {'type': 'array'}", "no room for"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++)
        ASSERT_HOLDS(ks_value_get_text(report_on(mistakes[i].rules), "/errors/0", ""),
                     fixture_quote(mistakes[i].words));
}

static void check_warns_of_what_may_be_meant(void)
{
    static const struct mistake doubts[] = {
        {"'shape': {'properties': {'gold': {}}}, " STEP("{'convert': '/glod', 'multiply': 2}"),
         "did you mean 'gold'?"},
        {"'oldest': 2, " STEP(""), "never runs"},
    };
    for (size_t i = 0; i < COUNT(doubts); i++) {
        const ks_value *report = report_on(doubts[i].rules);
        ASSERT_JSON(ks_object_get(report, "errors"), "[]");
        ASSERT_HOLDS(ks_value_get_text(report, "/warnings/0", ""), fixture_quote(doubts[i].words));
    }
}

static void check_passes_a_sound_chain(void)
{
    static const char *const sound[] = {
        "'version': 3, 'oldest': 2, 'migrations': [{'to': 3, 'description': 'None', 'do': []}]",
        CLOSED STEP("{'move': '/a', 'to': '/b'}, {'move': '/b', 'to': '/gold'}"),
        CLOSED STEP("{'add': '/gold', 'value': 0.5}, {'convert': '/gold', 'round': 'up'}"),
        STEP("{'move': '/a', 'to': '/t'}, {'move': '/b', 'to': '/a'}, {'remove': '/a/x'}"),
        "'shape': {'properties': {'a': {}}, 'anyOf': [{'properties': {'b': {}}}]}, " STEP(
            "{'add': '/b', 'value': 1}"),
        "'shape': {'properties': {'a': {'prefixItems': [{}], 'items': false}}}, " STEP(
            "{'convert': '/a/0', 'offset': 1}, {'convert': '/a/*', 'offset': 1}"),
        STEP("{'remove': '/a/0'}, {'remove': '/a/0'}"),
        STEP("{'move': '/a', 'to': '/a/n'}, {'convert': '/a/n', 'offset': 1}"),
        STEP("{'rename_keys': '/a', 'ids': {'x': 'y'}}, {'rename_keys': '/a', 'ids': {'y': "
             "'axe'}}") ", " REFERENCE("'keys': '/a', 'in': 'items', 'if_stale': 'prune'"),
    };
    for (size_t i = 0; i < COUNT(sound); i++)
        ASSERT_JSON(report_on(sound[i]), "{'errors': [], 'warnings': []}");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_misspelt_word_gives_its_place_and_the_nearest),
        TEST(a_shape_that_would_not_do_what_it_says_is_refused),
        TEST(rules_that_cannot_be_followed_are_refused),
        TEST(check_finds_what_only_some_saves_would_meet),
        TEST(check_warns_of_what_may_be_meant),
        TEST(check_passes_a_sound_chain),
    };
    return SUITE_RUN("rules: mistakes", tests);
}
