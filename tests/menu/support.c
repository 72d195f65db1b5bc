#include "support.h"

#include "support/host.h"

#include <string.h>

ks_context *menu_game(const char *keys)
{
    return release(
        scratch_format("'model-*': {'store': 'new', 'codec': 'json', 'name': '${slot}'},"
                       "'quick': {'like': 'model-*'%s%s},"
                       "'auto-*': {'like': 'quick', 'rotate': 3}, 'manual-*': {'like': 'auto-*'},"
                       "'settings': {'store': 'new', 'codec': 'json', 'history': 1}",
                       *keys ? ", " : "", keys));
}

static const char *save_with(ks_context *game, const char *target, const char *json,
                             const ks_value *summary)
{
    ks_value *saved;
    ks_save_options options = {sizeof options, .summary = summary};
    ASSERT_OK(ks_context_save(game, target, fixture_json(json), &options, &saved, &failure));
    return ks_value_get_text(fixture_keep(saved), "/slot", NULL);
}

const char *save_json(ks_context *game, const char *target, const char *json)
{
    return save_with(game, target, json, NULL);
}

const char *save_titled(ks_context *game, const char *target, const char *json, const char *title)
{
    return save_with(game, target, json, fixture_json(scratch_format("{'title': '%s'}", title)));
}

const char *latest_of(ks_context *game, const char *pattern)
{
    ks_value *found;
    ASSERT_OK(ks_context_latest(game, pattern, &found, &failure));
    return ks_value_get_text(fixture_keep(found), "/slot", NULL);
}

const ks_value *rows_of(ks_context *game, const char *pattern, uint32_t flags)
{
    ks_value *rows;
    ASSERT_OK(ks_context_list(game, pattern, flags, &rows, &failure));
    return fixture_keep(rows);
}

static const char *join(const char *text, const char *word)
{
    return scratch_format("%s%s%s", text, *text && *word ? " " : "", word);
}

const char *slots_of(ks_context *game, const char *pattern, uint32_t flags)
{
    const ks_value *rows = rows_of(game, pattern, flags);
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(rows); i++)
        text = join(text, ks_value_get_text(ks_value_at(rows, i), "/slot", ""));
    return text;
}

const char *value_of(ks_context *game, const char *slot)
{
    ks_slot *handle = fixture_slot(game, slot);
    ks_state state = ks_slot_state(handle);
    const char *text = state == KS_STATE_MISSING   ? "-"
                       : state == KS_STATE_REFUSED ? "?"
                                                   : fixture_show(ks_slot_value(handle));
    ASSERT_OK(ks_slot_close(handle, &failure));
    return text;
}

const ks_value *entries_of(ks_slot *slot)
{
    ks_value *entries;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    return fixture_keep(entries);
}

ks_slot *slot_with(ks_context *game, const char *slot, const char *overrides)
{
    ks_slot *handle;
    ks_slot_options options = {sizeof options,
                               .overrides = fixture_json(scratch_format("{%s}", overrides))};
    ASSERT_OK(ks_slot_open(game, slot, &options, &handle, &failure));
    return handle;
}

void harm(ks_context *game, const char *slot, enum harm harm)
{
    ks_slot *raw = slot_with(game, slot,
                             "'codec': 'raw', 'filters': [], 'schema': null, 'history': 0,"
                             " 'rotate': null");
    ks_span stored = ks_value_span(ks_slot_value(raw));
    CU_ASSERT_FATAL(stored.size > 2);
    char *bytes = memcpy(scratch_alloc(stored.size), stored.data, stored.size);
    bytes[stored.size - 1] ^= 1;
    ks_span harmed = {bytes, stored.size - (harm == CUT_SHORT ? 2 : 0)};
    ASSERT_OK(ks_slot_commit(raw, fixture_keep(ks_value_new_bytes(harmed)), &failure));
    ASSERT_OK(ks_slot_close(raw, &failure));
}

struct search {
    const char *folder;
    const char *words;
    const char *found;
};

static void search_entry(void *user, const char *name)
{
    struct search *search = user;
    const char *path = scratch_format("%s/%s", search->folder, name);
    search->found = join(search->found,
                         strstr(name, search->words) ? path : files_holding(path, search->words));
}

const char *files_holding(const char *folder, const char *words)
{
    struct search search = {folder, words, ""};
    if (host_list(scratch_path(folder), search_entry, &search))
        return search.found;
    ks_span bytes = scratch_read(folder);
    for (size_t i = 0; i + strlen(words) <= bytes.size; i++)
        if (memcmp(bytes.data + i, words, strlen(words)) == 0)
            return folder;
    return "";
}
