#include "support.h"

#include <string.h>

ks_context *game_with(const char *rules)
{
    return fixture_context_for(
        scratch_format("'codec': 'json', 'schema': {'plugin': 'rules', %s}", rules));
}

void store(const char *json)
{
    scratch_write_text("save.json", fixture_quote(json));
}

const ks_value *stored(void)
{
    return fixture_json(scratch_read("save.json").data);
}

ks_slot *load_with(const char *rules, const char *json)
{
    store(json);
    return fixture_slot(game_with(rules), "save");
}

const ks_value *loaded(const ks_slot *slot)
{
    ASSERT_TEXT(ks_error_message(ks_slot_problem(slot)), "");
    CU_ASSERT_EQUAL(ks_slot_state(slot), KS_STATE_LOADED);
    return ks_slot_value(slot);
}

void provide(ks_context *context, const char *name, const char *json)
{
    ASSERT_OK(ks_context_provide(context, name, fixture_json(json), &failure));
}

const char *warnings_of(ks_slot *slot)
{
    const ks_value *warnings = fixture_keep(ks_slot_take_warnings(slot));
    return warnings ? fixture_show(warnings) : "[]";
}

void assert_holds(const char *text, const char *words, const char *file, unsigned line)
{
    CU_assertImplementation(strstr(text, words) != NULL, line,
                            scratch_format("<%s> lacks <%s>", text, words), file, "", CU_FALSE);
}
