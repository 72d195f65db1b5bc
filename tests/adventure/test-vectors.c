/* The engine's own results for loading, writing and validating. */
#include "game.h"

#include <string.h>

static ks_slot *slot_for(const ks_value *vector)
{
    game_install(ks_object_get(vector, "catalogue"));
    return fixture_slot(game_context(), "auto");
}

static ks_span text_at(const ks_value *vector, const char *pointer)
{
    return ks_value_span(ks_value_get(vector, pointer));
}

/* The core puts the slot's name in front. */
static void assert_says(const char *message, ks_span expected)
{
    size_t length = strlen(message);
    ASSERT_BYTES(ks_span_of(message + (length > expected.size ? length - expected.size : 0)),
                 expected);
}

static void assert_refused(ks_slot *slot, const ks_value *vector)
{
    ks_span file = text_at(vector, "/file");
    scratch_write("auto.json", file);
    CU_ASSERT_NOT_EQUAL(ks_slot_reload(slot, &failure), KS_OK);
    ASSERT_TEXT(ks_error_reason(failure), text_at(vector, "/expect/refused").data);
    if (text_at(vector, "/expect/message").data)
        assert_says(ks_error_message(failure), text_at(vector, "/expect/message"));
    CU_ASSERT_EQUAL(ks_slot_commit(slot, ks_slot_value(slot), &failure), KS_PROTECTED);
    ASSERT_BYTES(scratch_read("auto.json"), file);
}

static void run_load(const ks_value *vector)
{
    ks_slot *slot = slot_for(vector);
    if (ks_value_get(vector, "/expect/refused")) {
        assert_refused(slot, vector);
        return;
    }
    const ks_value *document = game_decode(slot, text_at(vector, "/file"));
    const ks_value *expected = game_parse(game_text(ks_value_get(vector, "/expect/state")));
    /* As text, so that key order counts. */
    ASSERT_BYTES(game_text(ks_object_get(document, "value")), game_text(expected));

    ks_span warning = text_at(vector, "/expect/warning");
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(document, "warnings")), warning.data ? 1 : 0);
    ASSERT_BYTES(text_at(document, "/warnings/0"), warning);
}

static void run_write(const ks_value *vector)
{
    ks_slot *slot = slot_for(vector);
    const ks_value *saved_at = ks_object_get(vector, "saved_at");
    ASSERT_OK(ks_slot_set_meta(slot, "/time", ks_value_retain(saved_at), &failure));
    ASSERT_OK(ks_slot_commit(slot, game_parse(text_at(vector, "/state_json")), &failure));
    ASSERT_BYTES(scratch_read("auto.json"), text_at(vector, "/expect/file"));
}

static void run_validate(const ks_value *vector)
{
    game_install(ks_object_get(vector, "catalogue"));
    ASSERT_VALUE(game_report(), ks_object_get(vector, "expect"));
}

static void saves_load_as_in_the_engine(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("adventure/load.jsonl", run_load), 108);
}

static void saves_are_written_byte_for_byte(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("adventure/write.jsonl", run_write), 17);
}

static void catalogues_get_the_validators_messages(void)
{
    CU_ASSERT_EQUAL(fixture_vectors("adventure/validate.jsonl", run_validate), 21);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(saves_load_as_in_the_engine),
        TEST(saves_are_written_byte_for_byte),
        TEST(catalogues_get_the_validators_messages),
    };
    return SUITE_RUN("adventure vectors", tests);
}
