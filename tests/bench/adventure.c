/* Loading an adventure save takes time in proportion to its state and its catalogue. */
#include "bench/harness.h"

enum { SMALL = 10000, LARGE = 100000, ROUNDS = 7 };

/* Ten times the work, with room for a processor cache that holds only the smaller. */
static const double linear = 20;

struct game {
    ks_context *context;
    ks_span save;
    size_t items_kept;
};

/* Append `stem` and `tail` around each number from `first` up to `end`, with commas between. */
static void append_each(ks_buffer *text, size_t first, size_t end, const char *stem,
                        const char *tail)
{
    for (size_t i = first; i < end; i++)
        ks_buffer_format(text, "%s'%s%zu'%s", i > first ? "," : "", stem, i, tail);
}

static void write_catalogue(const char *name, size_t count)
{
    ks_buffer text = {0};
    ks_buffer_format(&text, "{'gameId':'g','saveVersion':2,'startRoom':'a','rooms':{'a':{}},");
    ks_buffer_format(&text, "'items':[");
    append_each(&text, count / 10, count, "item", "");
    ks_buffer_format(&text, "],'migrations':[{'from':1,'dropFlag':[");
    append_each(&text, 0, count / 2, "flag", "");
    ks_buffer_format(&text, "],'renameItem':{");
    for (size_t i = 0; i < count; i++)
        ks_buffer_format(&text, "%s'old%zu':'item%zu'", i ? "," : "", i, i);
    ks_buffer_format(&text, "}}]}");
    scratch_write_text(name, fixture_quote(ks_buffer_text(&text)));
    ks_buffer_free(&text);
}

/* In an outdated save every item is renamed, a tenth are pruned, and half the flags are dropped. */
static struct game game_of(size_t count, bool outdated)
{
    const char *name = scratch_format("catalogue-%zu.json", count);
    write_catalogue(name, count);

    ks_buffer text = {0};
    ks_buffer_format(&text, "{'v':%d,'room':'a','inventory':[", outdated ? 1 : 2);
    if (outdated)
        append_each(&text, 0, count, "old", "");
    else
        append_each(&text, count / 10, count, "item", "");
    ks_buffer_format(&text, "],'flags':{");
    append_each(&text, 0, count, "flag", ":true");
    ks_buffer_format(&text, "},'props':{},'actors':{},'hero':{},'unlocked':[],'visited':{},"
                            "'counters':{},'seen':{},'started':0}");
    struct game game = {
        .context = fixture_context_for(
            scratch_format("'codec': {'plugin': 'adventure', 'catalogue': '%s'}", name)),
        .save = ks_span_of(fixture_quote(ks_buffer_text(&text))),
        .items_kept = count - count / 10,
    };
    ks_buffer_free(&text);
    return game;
}

/* A new handle each time, so that checking and indexing the catalogue are counted. */
static void load(void *user)
{
    struct game *game = user;
    ks_slot *slot = fixture_slot(game->context, "save");
    ks_value *document;
    ASSERT_OK(ks_slot_decode(slot, game->save, 0, &document, &failure));
    CU_ASSERT_EQUAL(ks_value_count(ks_value_get(document, "/value/inventory")), game->items_kept);
    ks_value_release(document);
    ASSERT_OK(ks_slot_close(slot, &failure));
}

static void compare(const char *title, bool outdated)
{
    struct game small = game_of(SMALL, outdated), large = game_of(LARGE, outdated);
    bench_at_most(title, linear, (struct contestant){load, &large},
                  (struct contestant){load, &small}, ROUNDS);
}

static void loading_is_linear(void)
{
    compare("adventure: load 100,000 flags and items, against 10,000", false);
    compare("adventure: migrate and prune 100,000 flags and items, against 10,000", true);
}

int main(void)
{
    return bench_main(loading_is_linear);
}
