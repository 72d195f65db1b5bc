/* Loads in a child whose address space is capped, to show how much memory they take. */
#include "support/fixture.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB, DEFAULT_MEMORY_LIMIT = 256 * MIB };

/* A codec's text: an opening, an item many times over, and an ending. */
struct pattern {
    const char *codec, *opening, *item, *ending;
    size_t count;
};

static bool can_cap(void)
{
#ifdef __SANITIZE_ADDRESS__
    suite_skip("AddressSanitizer does not work in a capped address space");
    return false;
#else
    return true;
#endif
}

static ks_slot *slot_of(const char *codec)
{
    const char *keys = scratch_format("'codec': %s, 'filters': ['zstd']", codec);
    return fixture_slot(fixture_context_for(keys), "save");
}

/* The pattern as a slot would store it, compressed. */
static ks_span stored(const struct pattern *pattern)
{
    ks_buffer text = {0}, bytes = {0};
    ks_span item = ks_span_of(fixture_quote(pattern->item));
    ks_buffer_format(&text, "%s", fixture_quote(pattern->opening));
    for (size_t i = 0; i < pattern->count; i++)
        ks_buffer_append(&text, item.data, item.size);
    ks_buffer_format(&text, "%s", fixture_quote(pattern->ending));

    ks_value *value = ks_value_new_bytes(ks_buffer_span(&text));
    ASSERT_OK(ks_slot_encode(slot_of("'raw'"), value, NULL, KS_AS_STORED, &bytes, &failure));
    ks_span kept = {memcpy(scratch_alloc(bytes.size), bytes.data, bytes.size), bytes.size};
    ks_value_release(value);
    ks_buffer_free(&text);
    ks_buffer_free(&bytes);
    return kept;
}

static void cap_address_space(size_t spare)
{
    char pages[64];
    FILE *statm = fopen("/proc/self/statm", "r");
    if (!statm || !fgets(pages, sizeof pages, statm))
        abort();
    fclose(statm);
    rlim_t cap = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + spare;
    if (setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}) != 0)
        abort();
}

/* The name of the status of a load that has `spare` bytes to use, or what else went wrong. */
static const char *load_within(size_t spare, const char *codec, ks_span bytes,
                               uint64_t expected_cost)
{
    enum { WRONG_RESULT = 255 };
    slot_of(codec); /* A handle does not survive fork(), but a mistake should be caught here. */
    pid_t child = fork();
    if (child == 0) {
        ks_slot *slot = slot_of(codec);
        cap_address_space(spare);
        ks_value *document;
        ks_status status = ks_slot_decode(slot, bytes, KS_AS_STORED, &document, &failure);
        if (status == KS_OK && ks_value_cost(ks_object_get(document, "value")) != expected_cost)
            _exit(WRONG_RESULT);
        if (status == KS_TOO_LARGE && !strstr(ks_error_message(failure), "raise max_bytes"))
            _exit(WRONG_RESULT);
        _exit((int)status);
    }
    int ending;
    if (child < 0 || waitpid(child, &ending, 0) != child || !WIFEXITED(ending))
        return "a crash";
    return WEXITSTATUS(ending) == WRONG_RESULT ? "a wrong result"
                                               : ks_status_name(WEXITSTATUS(ending));
}

static void a_long_string_loads_whole_or_is_no_memory_under_any_cap(void)
{
    if (!can_cap())
        return;
    static const struct pattern text = {"'json'", "'\\n", "abc", "'", MIB};
    ks_span bytes = stored(&text);
    size_t loaded = 0, refused = 0;
    for (size_t spare = 0; spare < 24 * MIB; spare += 256 * KIB) {
        const char *result = load_within(spare, text.codec, bytes, 40 + 1 + 3 * MIB);
        bool is_loaded = strcmp(result, "ok") == 0;
        if (!is_loaded)
            ASSERT_TEXT(result, "no_memory");
        loaded += is_loaded;
        refused += !is_loaded;
    }
    CU_ASSERT(loaded > 0 && refused > 0);
}

static void a_small_file_of_millions_of_values_is_refused_near_the_memory_limit(void)
{
    if (!can_cap())
        return;
    static const struct pattern bombs[] = {
        {"'json'", "[", "{},", "0]", 16000000},
        {"'json'", "[", "[[]],", "0]", 12000000},
        {"'json'", "[", "'',", "0]", 16000000},
        {"'json'", "[", "{'a':0.5},", "0]", 6000000},
        {"'cartridge'", "{'schema_version':1,'data':{'a':[", "{},", "0]}}", 16000000},
        {"{'plugin': 'adventure', 'catalogue': '" TOP_SRCDIR "/conf/adventure-catalogue.json'}",
         "[", "{},", "0]", 16000000},
        {"'cbor'", "\xd9\xd9\xf7\x9f", "\xa0", "\xff", 16000000},
        {"'cbor'", "\xd9\xd9\xf7\x9f", "\xa1\x60\x80", "\xff", 5000000},
    };
    for (size_t i = 0; i < sizeof bombs / sizeof *bombs; i++) {
        ks_span bytes = stored(&bombs[i]);
        CU_ASSERT(bytes.size < 16 * KIB);
        size_t spare = bombs[i].count * strlen(bombs[i].item) + DEFAULT_MEMORY_LIMIT / 4 * 5;
        ASSERT_TEXT(load_within(spare, bombs[i].codec, bytes, 0), "too_large");
    }
}

static void a_large_compressed_tile_map_loads_in_little_more_than_its_cost(void)
{
    if (!can_cap())
        return;
    enum { SIDE = 2048, COST = 40 + SIDE * (40 + SIDE * 8) + 8 };
    char row[2 * SIDE + 3] = "[";
    for (size_t i = 0; i < SIDE; i++)
        snprintf(row + 1 + 2 * i, 4, "%s", i + 1 < SIDE ? "7," : "7],");
    struct pattern map = {"'json'", "[", row, "0]", SIDE};
    ks_span bytes = stored(&map);
    ASSERT_TEXT(load_within(SIDE * sizeof row + COST / 4 * 5, map.codec, bytes, COST), "ok");
}

/* A "bomb" is a save of a few kilobytes that would take far more than the limit to load. */

static ks_context *family(void)
{
    return fixture_context(
        "{'stores': {'disk': {'plugin': 'file', 'root': '.'}}, 'slots': {'s-*': {'store': 'disk',"
        " 'name': '${slot}', 'codec': 'json', 'filters': ['zstd'], 'history': 2}}}");
}

/* What a load menu does with the slots "s-bomb" and "s-sound". True if all was as it should be. */
typedef bool menu_fn(ks_context *context, ks_slot *bomb, const char *problem);

static bool list_both(ks_context *context, ks_slot *bomb, const char *problem)
{
    ks_value *rows;
    return ks_context_list(context, "s-*", 0, &rows, NULL) == KS_OK &&
           strcmp(ks_value_get_text(rows, "/0/problem/status", ""), problem) == 0 &&
           strcmp(ks_value_get_text(rows, "/1/state", ""), "loaded") == 0;
}

static bool remove_it(ks_context *context, ks_slot *bomb, const char *problem)
{
    return ks_slot_remove(bomb, NULL) == KS_OK && !scratch_read("s-bomb").data;
}

static bool holds(ks_slot *slot, int64_t number)
{
    return ks_slot_reload(slot, NULL) == KS_OK &&
           ks_value_get_i64(ks_slot_value(slot), "", 0) == number;
}

static bool reset_it(ks_context *context, ks_slot *bomb, const char *problem)
{
    return ks_slot_reset(bomb, fixture_json("7"), NULL) == KS_OK && holds(bomb, 7);
}

static bool restore_it(ks_context *context, ks_slot *bomb, const char *problem)
{
    return ks_slot_restore(bomb, NULL, NULL) == KS_OK && holds(bomb, 2);
}

/* The bomb is now the newest entry in history. */
static bool reset_and_restore_it(ks_context *context, ks_slot *bomb, const char *problem)
{
    ks_value *entries;
    return reset_it(context, bomb, problem) && ks_history_list(bomb, &entries, NULL) == KS_OK &&
           ks_slot_restore(bomb, ks_value_get_text(entries, "/1/entry", ""), NULL) == KS_OK &&
           holds(bomb, 2);
}

static bool works_within(size_t spare, menu_fn *menu, const char *problem)
{
    static const struct pattern objects = {"'json'", "[", "{},", "0]", 16000000};
    ks_context *context = family();
    ks_slot *slot = fixture_slot(context, "s-bomb");
    ASSERT_OK(ks_slot_reset(slot, fixture_json("1"), &failure));
    ASSERT_OK(ks_slot_commit(slot, fixture_json("2"), &failure));
    ASSERT_OK(ks_slot_commit(fixture_slot(context, "s-sound"), fixture_json("3"), &failure));
    fixture_close(context);
    scratch_write("s-bomb", stored(&objects));

    pid_t child = fork();
    if (child == 0) {
        context = family();
        ks_slot_options unread = {sizeof unread, KS_SLOT_DEFERRED};
        cap_address_space(spare);
        _exit(ks_slot_open(context, "s-bomb", &unread, &slot, NULL) != KS_OK ||
              !menu(context, slot, problem));
    }
    int ending;
    return child > 0 && waitpid(child, &ending, 0) == child && ending == 0;
}

/* Once with room to reach the memory limit, and once with less. */
static void assert_works_beside_a_bomb(menu_fn *menu)
{
    if (!can_cap())
        return;
    CU_ASSERT(works_within(2 * (size_t)DEFAULT_MEMORY_LIMIT, menu, "too_large"));
    fixture_end();
    fixture_begin();
    CU_ASSERT(works_within(DEFAULT_MEMORY_LIMIT / 2, menu, "no_memory"));
}

static void a_bomb_is_one_rows_problem_in_a_list(void)
{
    assert_works_beside_a_bomb(list_both);
}

static void a_bomb_can_be_removed(void)
{
    assert_works_beside_a_bomb(remove_it);
}

static void a_bomb_can_be_reset(void)
{
    assert_works_beside_a_bomb(reset_it);
}

static void a_bomb_can_be_replaced_by_a_backup(void)
{
    assert_works_beside_a_bomb(restore_it);
}

static void a_pinned_bomb_hides_no_other_backup(void)
{
    assert_works_beside_a_bomb(reset_and_restore_it);
}

int main(int argc, char **argv)
{
    /* Large blocks go back to the system when freed, so that none is left for a child to reuse. */
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    static const struct test tests[] = {
        TEST(a_long_string_loads_whole_or_is_no_memory_under_any_cap),
        TEST(a_small_file_of_millions_of_values_is_refused_near_the_memory_limit),
        TEST(a_large_compressed_tile_map_loads_in_little_more_than_its_cost),
        TEST(a_bomb_is_one_rows_problem_in_a_list),
        TEST(a_bomb_can_be_removed),
        TEST(a_bomb_can_be_reset),
        TEST(a_bomb_can_be_replaced_by_a_backup),
        TEST(a_pinned_bomb_hides_no_other_backup),
    };
    return SUITE_RUN("loads in a capped address space", tests);
}
