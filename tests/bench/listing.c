/* What the size of its saves adds to a load menu, and what Continue reads. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KILOBYTE = 1 << 10, MEGABYTE = 1 << 20, SAVES = 100, ROUNDS = 31 };

static ks_context *store_of(const char *folder, size_t save_size)
{
    scratch_mkdir(folder);
    ks_context *context =
        fixture_context(scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}},"
                                       " 'slots': {'save-*': {'store': 'disk', 'codec': 'raw',"
                                       " 'filters': ['frame']}}}",
                                       folder));
    const ks_value *body =
        fixture_keep(ks_value_new_bytes((ks_span){scratch_alloc(save_size), save_size}));
    for (int i = 0; i < SAVES; i++) {
        ks_slot *slot = fixture_slot(context, scratch_format("save-%d", i));
        ASSERT_OK(ks_slot_set_meta(slot, "/summary/title", ks_value_new_text("Quay"), &failure));
        ASSERT_OK(ks_slot_commit(slot, body, &failure));
        ASSERT_OK(ks_slot_close(slot, &failure));
    }
    return context;
}

static void list(void *context)
{
    ks_value *slots;
    ASSERT_OK(ks_context_list(context, NULL, 0, &slots, &failure));
    CU_ASSERT_EQUAL(ks_value_count(slots), SAVES);
    ASSERT_TEXT(ks_value_get_text(slots, "/0/meta/summary/title", NULL), "Quay");
    ks_value_release(slots);
}

/* The bytes that this process has read so far, where the system counts them. */
static double bytes_read(void)
{
    char line[64] = "";
    FILE *counts = fopen("/proc/self/io", "r");
    bool has_count = counts && fgets(line, sizeof line, counts);
    if (counts)
        fclose(counts);
    return has_count ? strtod(line + strlen("rchar:"), NULL) : 0;
}

static void measure_latest(ks_context *context)
{
    const char *title = "Bytes read for the latest of 100 framed saves of 1 MB, against one save";
    ks_value *found;
    double before = bytes_read();
    ASSERT_OK(ks_context_latest(context, NULL, &found, &failure));
    double read = bytes_read() - before;
    ASSERT_TEXT(ks_value_get_text(fixture_keep(found), "/slot", NULL), "save-99");
    if (read > 0)
        bench_report(title, 1.2, read / 1e6, MEGABYTE / 1e6, "MB");
    else
        printf("%s: skipped, since there is no /proc/self/io\n", title);
}

static void benchmark(void)
{
    ks_context *large = store_of("large", MEGABYTE);
    measure_latest(large);
    bench_at_most("Listing 100 framed saves of 1 MB, against 100 of 10 KB", 2,
                  (struct contestant){list, large},
                  (struct contestant){list, store_of("small", 10 * KILOBYTE)}, ROUNDS);
}

int main(void)
{
    return bench_main(benchmark);
}
