/* Rules check a packed array by its columns, and must answer as for an ordinary one. */
#include "structs/game.h"
#include "support/fixture.h"

#include <math.h>

static const char *answer(ks_slot *slot, const ks_value *value)
{
    ks_buffer bytes = {0};
    ks_status status = ks_slot_encode(slot, value, NULL, 0, &bytes, &failure);
    const char *text =
        scratch_format("%s", status ? ks_error_message(failure) : ks_buffer_text(&bytes));
    ks_buffer_free(&bytes);
    return text;
}

static ks_slot *slot_with(const char *items)
{
    return fixture_slot(
        fixture_context_for(scratch_format(
            "'codec': 'json', 'default': [], 'schema': {'plugin': 'rules', 'shape': {'items': %s}}",
            items)),
        "save");
}

static const ks_value *folk_of(struct game *game)
{
    ks_value *folk;
    ASSERT_OK(ks_value_from_structs(&person_layout, game->folk, game->folk_count, &folk, &failure));
    return fixture_keep(folk);
}

static void packed_and_ordinary_arrays_get_the_same_answers(void)
{
    static const char *const places[] = {"id",     "i8",    "u8",  "u16",    "speed",
                                         "wealth", "awake", "job", "name",   "motto",
                                         "hand",   "place", "bag", "scores", "absent"};
    static const char *const shapes[] = {
        "false",
        "{'type': 'integer'}",
        "{'type': ['string', 'boolean', 'array']}",
        "{'minimum': 0, 'maximum': 1.9}",
        "{'exclusiveMaximum': 255}",
        "{'enum': [0, 1.9, 255, 18446744073709551615, true, 'smith', 'thief', 'king', 2, 6]}",
        "{'enum': ['smith', 'king']}",
        "{'multipleOf': 1.9}",
        "{'minLength': 5, 'maxLength': 5}",
        "{'maxLength': 6}",
        "{'minItems': 1, 'maxItems': 3}",
        "{'uniqueItems': true, 'items': {'maximum': 0}}",
        "{'prefixItems': [{'minimum': -3}]}",
        "{'items': {'required': ['count'], 'properties': {'count': {'maximum': 20}}}}",
        "{'items': {'properties': {'new': {'default': 1}}}}",
        "{'required': ['new']}",
        "{'default': 4, 'properties': {'new': {'default': 1}}}",
        "{'additionalProperties': {'type': 'string'}}",
        "{'maxProperties': 1}",
        "{'oneOf': [{'maximum': 0}, {'minimum': 0.15}]}",
    };
    struct game *game = game_new(20, 0);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        for (size_t j = 0; j < 2 * sizeof shapes / sizeof *shapes; j++) {
            game->folk[3].job = j % 2 ? (enum job)2 : JOB_KING;
            game->folk[4].job = j % 2 ? (enum job)4 : JOB_KING;
            game->folk[5].job = j % 2 ? (enum job)6 : JOB_KING;
            const ks_value *packed = folk_of(game);
            ks_slot *slot =
                slot_with(scratch_format("{'properties': {'%s': %s}}", places[i], shapes[j / 2]));
            ASSERT_TEXT(answer(slot, packed), answer(slot, fixture_json(fixture_show(packed))));
        }
        fixture_end();
        fixture_begin();
    }
    game_free(game);
}

static void a_nan_among_floats_is_out_of_range(void)
{
    struct game *game = game_new(20, 0);
    game->folk[11].speed = NAN;
    ks_slot *slot = slot_with("{'properties': {'speed': {'minimum': 0}}}");
    ASSERT_FAILS(ks_slot_commit(slot, folk_of(game), &failure), KS_INVALID,
                 "/11/speed: must be at least 0");
    game_free(game);
}

static void rules_with_nothing_to_change_leave_an_array_packed(void)
{
    struct game *game = game_new(20, 0);
    ks_slot *slot = slot_with("{'properties': {'u8': {'maximum': 255, 'default': 1}}}");
    ASSERT_OK(ks_slot_commit(slot, folk_of(game), &failure));
    CU_ASSERT_PTR_NOT_NULL(ks_value_packed(ks_slot_value(slot)));
    game_free(game);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(packed_and_ordinary_arrays_get_the_same_answers),
        TEST(a_nan_among_floats_is_out_of_range),
        TEST(rules_with_nothing_to_change_leave_an_array_packed),
    };
    return SUITE_RUN("rules on columns", tests);
}
