/* A game whose own JSON code uses the names of jansson's functions. */
#include "support/fixture.h"

static int calls;

#define GAME_DEFINES(name)                                                                         \
    __attribute__((visibility("default"))) void *name(void);                                       \
    void *name(void)                                                                               \
    {                                                                                              \
        calls++;                                                                                   \
        return NULL;                                                                               \
    }

GAME_DEFINES(json_array_get)
GAME_DEFINES(json_array_size)
GAME_DEFINES(json_delete)
GAME_DEFINES(json_loadb)
GAME_DEFINES(json_object_get)
GAME_DEFINES(json_object_getn)
GAME_DEFINES(json_object_iter_next)
GAME_DEFINES(json_object_size)
GAME_DEFINES(json_string_length)
GAME_DEFINES(json_string_value)

static void the_games_own_json_functions_are_never_called(void)
{
    const char *json = "{'a':[1,{'b':'two\\nlines'}],'c':{}}";
    ASSERT_TEXT(fixture_show(fixture_json(json)), json);
    fixture_context("{'slots': {}}");
    CU_ASSERT_EQUAL(calls, 0);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_games_own_json_functions_are_never_called),
    };
    return SUITE_RUN("JSON names", tests);
}
