/* Loading a CBOR save from its file, beside jansson parsing the same data from memory. */
#include "harness.h"

#include <jansson.h>

enum { MEGABYTE = 1 << 20, ROUNDS = 31 };

struct load {
    ks_context *context;
    ks_slot *slot;
};

struct parse {
    ks_span text;
    json_t *tree;
};

static void load(void *user)
{
    struct load *job = user;
    job->slot = fixture_slot(job->context, "save");
    CU_ASSERT_EQUAL(ks_slot_state(job->slot), KS_STATE_LOADED);
}

static void unload(void *user)
{
    struct load *job = user;
    ASSERT_OK(ks_slot_close(job->slot, &failure));
}

static void parse(void *user)
{
    struct parse *job = user;
    job->tree = json_loadb(job->text.data, job->text.size, 0, NULL);
}

static void drop_tree(void *user)
{
    struct parse *job = user;
    json_decref(job->tree);
}

static struct load stored(const char *slot_keys, const ks_value *value)
{
    struct load job = {fixture_context_for(slot_keys)};
    job.slot = fixture_slot(job.context, "save");
    ASSERT_OK(ks_slot_commit(job.slot, value, &failure));
    return job;
}

static void benchmark(void)
{
    const ks_value *value = fixture_keep(sample_save(MEGABYTE, 1));
    struct load ours = stored("'codec': 'cbor'", value);
    stored("'codec': 'json'", value);
    struct parse theirs = {scratch_read("save.json")};

    bench_faster(scratch_format("Loading CBOR, against jansson parsing it as %zu KB of JSON",
                                theirs.text.size / 1024),
                 5, (struct contestant){load, &ours, unload},
                 (struct contestant){parse, &theirs, drop_tree, .own_thread = true}, ROUNDS);
    ASSERT_VALUE(ks_slot_value(ours.slot), value);
    CU_ASSERT_PTR_NOT_NULL(theirs.tree);
    drop_tree(&theirs);
}

int main(void)
{
    return bench_main(benchmark);
}
