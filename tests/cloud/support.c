#include "support.h"

#include <stdio.h>
#include <string.h>

ks_context *launch(const char *machine, const char *keys)
{
    return fixture_context(
        scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}}, 'slots': {'save':"
                       " {'store': 'disk', 'codec': 'json', 'name': '${slot}.sav', %s},"
                       " 'story-*': {'like': 'save'}}}",
                       machine, keys));
}

ks_slot *launch_slot(const char *machine, const char *keys)
{
    return fixture_slot(launch(machine, keys), "save");
}

void play_in(const char *machine, const char *keys, const char *slot, const char *json)
{
    ks_context *game = launch(machine, keys);
    commit_json(fixture_slot(game, slot), json);
    fixture_close(game);
}

void play(const char *machine, const char *keys, const char *json)
{
    play_in(machine, keys, "save", json);
}

void copy_file(const char *from, const char *to)
{
    const char *folder = scratch_format("%.*s", (int)strcspn(to, "/"), to);
    if (strchr(to, '/') && !scratch_list(folder))
        scratch_mkdir(folder);
    CU_ASSERT_PTR_NOT_NULL_FATAL(scratch_read(from).data);
    scratch_write(to, scratch_read(from));
}

void send_save(const char *from_machine, const char *to_machine)
{
    copy_file(scratch_format("%s/save.sav", from_machine),
              scratch_format("%s/save.sav", to_machine));
}

const ks_value *meta_of(const char *file)
{
    ks_context *reader = launch("reader", FRAMED);
    ks_value *document;
    ASSERT_OK(ks_slot_decode(fixture_slot(reader, "save"), scratch_read(file), KS_AS_STORED,
                             &document, &failure));
    fixture_close(reader);
    return ks_object_get(fixture_keep(document), "meta");
}

const char *lineage_of(const char *file, const char *other)
{
    return ks_lineage_name(ks_lineage_compare(meta_of(file), meta_of(other)));
}

const char *conflicts_of(ks_context *game, const char *pattern)
{
    ks_value *rows;
    ASSERT_OK(ks_context_conflicts(game, pattern, &rows, &failure));
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(rows); i++) {
        const ks_value *row = ks_value_at(rows, i);
        text = scratch_format(
            "%s%s%s %s %s", text, i ? "; " : "", ks_value_get_text(row, "/slot", ""),
            ks_value_get_text(row, "/problem/status", ks_value_get_text(row, "/lineage", "")),
            ks_value_get_text(row, "/file", "entry"));
    }
    ks_value_release(rows);
    return text;
}

const char *slots_listed(ks_context *game)
{
    ks_value *rows;
    ASSERT_OK(ks_context_list(game, NULL, 0, &rows, &failure));
    const char *text = "";
    for (size_t i = 0; i < ks_value_count(rows); i++)
        text = scratch_format("%s%s%s", text, i ? " " : "",
                              ks_value_get_text(ks_value_at(rows, i), "/slot", ""));
    ks_value_release(rows);
    return text;
}

bool is_pinned(ks_slot *slot, const char *json)
{
    ks_value *entries;
    bool is_so = false;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    for (size_t i = 0; i < ks_value_count(entries) && !is_so; i++) {
        const ks_value *entry = ks_value_at(entries, i);
        ks_value *document = NULL;
        if (ks_value_get_bool(entry, "/pinned", false))
            ks_history_load(slot, ks_value_get_text(entry, "/entry", ""), &document, NULL);
        is_so =
            ks_value_equal(ks_object_get(document, "value"), fixture_json(json), KS_EQUAL_DEFAULT);
        ks_value_release(document);
    }
    ks_value_release(entries);
    return is_so;
}

uint32_t roll(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % limit;
}
