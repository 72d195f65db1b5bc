#include "game.h"

const char game_remix[] =
    "{'seed': 'tuesday', 'algorithm': 'a', 'algorithmVersion': 1, 'manifestHash': '',"
    " 'mode': 'remix', 'assignments': {'key-spot': 'yard.well'},"
    " 'hash': '0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef'}";

static const ks_value *merged(const char *base, const char *members)
{
    const ks_value *extra = fixture_json(scratch_format("{%s}", members));
    ks_value *object = ks_value_retain(fixture_json(base));
    for (size_t i = 0; i < ks_value_count(extra); i++)
        ASSERT_OK(ks_object_put_span(&object, ks_value_span(ks_object_key(extra, i)),
                                     ks_value_retain(ks_value_at(extra, i))));
    return fixture_keep(object);
}

const ks_value *game_catalogue(const char *members)
{
    return merged("{'gameId': 'g', 'saveVersion': 1, 'startRoom': 'hall', 'items': ['key', 'map'],"
                  " 'rooms': {'hall': {'name': 'The hall', 'props': {'door': ['shut', 'open']}},"
                  "           'yard': {'actors': ['dog']}}}",
                  members);
}

const ks_value *game_state(const char *members)
{
    return merged("{'v': 1, 'room': 'hall', 'inventory': [], 'flags': {}, 'props': {},"
                  " 'actors': {}, 'hero': {}, 'unlocked': [], 'visited': {}, 'counters': {},"
                  " 'seen': {}, 'started': 0}",
                  members);
}

ks_span game_text(const ks_value *value)
{
    ks_buffer text = {0};
    ASSERT_OK(ks_json_write(value, NULL, &text, &failure));
    ks_span kept = ks_value_span(fixture_keep(ks_value_new_bytes(ks_buffer_span(&text))));
    ks_buffer_free(&text);
    return kept;
}

const ks_value *game_parse(ks_span text)
{
    ks_json_style style = {.size = sizeof style, .numbers = KS_JSON_NUMBERS_JAVASCRIPT};
    ks_value *value, *repeated;
    ASSERT_OK(ks_json_read(text, &style, &value, &repeated, &failure));
    ks_value_release(repeated);
    return fixture_keep(value);
}

void game_install(const ks_value *catalogue)
{
    scratch_write("catalogue.json", game_text(catalogue));
}

ks_context *game_context(void)
{
    return fixture_context(
        "{'stores': {'disk': {'plugin': 'file', 'root': '.'},"
        "            'old': {'plugin': 'file', 'root': 'old'}},"
        " 'slots': {'auto': {'store': 'disk', 'formerly': [{'store': 'old', 'name': 'auto'}],"
        "                    'codec': {'plugin': 'adventure', 'catalogue': 'catalogue.json'}},"
        "           'slot-*': {'store': 'disk',"
        "                      'formerly': [{'store': 'old', 'name': 'slot.${match}'}],"
        "                      'codec': {'plugin': 'adventure', 'catalogue': 'catalogue.json',"
        "                                'record': true, 'compact': true}}}}");
}

ks_slot *game_slot(const char *members)
{
    game_install(game_catalogue(members));
    return fixture_slot(game_context(), "auto");
}

ks_span game_bare(const char *members)
{
    return game_text(game_state(members));
}

ks_span game_envelope_in(const char *world, const char *members)
{
    const ks_value *state = game_state(members);
    return game_text(fixture_json(scratch_format(
        "{'format': 'web-scumm-save', 'schema': %d, 'gameId': 'g', 'gameSaveVersion': %s,"
        " 'savedAt': 42, 'state': %s%s%s}",
        world ? 4 : 3, fixture_show(ks_object_get(state, "v")), fixture_show(state),
        world ? ", 'variant': " : "", world ? world : "")));
}

ks_span game_envelope(const char *members)
{
    return game_envelope_in(NULL, members);
}

ks_span game_record(const char *meta, ks_span envelope)
{
    return ks_span_of(
        fixture_quote(scratch_format("{'meta': %s, 'envelope': %s}", meta, envelope.data)));
}

const ks_value *game_decode(ks_slot *slot, ks_span file)
{
    ks_value *document;
    ASSERT_OK(ks_slot_decode(slot, file, 0, &document, &failure));
    return fixture_keep(document);
}

void game_refuses(ks_slot *slot, ks_span file, ks_status status, const char *reason,
                  const char *words)
{
    ks_value *document;
    ASSERT_FAILS(ks_slot_decode(slot, file, 0, &document, &failure), status, words);
    ASSERT_TEXT(ks_error_reason(failure), reason);
    ks_value_release(document);
}

const ks_value *game_report(void)
{
    ks_value *report;
    ASSERT_OK(ks_context_check(game_context(), &report, &failure));
    return fixture_keep(report);
}
