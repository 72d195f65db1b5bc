/* Loading and updating a CBOR save, beside the least that the same data costs as JSON. */
#include "work.h"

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

static void loading(void)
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

static void updating(void)
{
    const ks_value *value = fixture_keep(sample_save(MB, 1));
    struct load framed =
        stored("'name': 'framed', 'codec': 'cbor', 'filters': ['frame'], 'history': 0", value);
    stored("'name': 'text', 'codec': 'json'", value);
    struct work ours = {.slot = framed.slot}, bare = {.bytes = scratch_read("text")};

    bench_at_most(
        work_title("One key changed as framed CBOR, against a bare write of its JSON", MB), 2,
        (struct contestant){work_update, &ours}, (struct contestant){bare_write, &bare},
        work_rounds(MB));
    ASSERT_VALUE(ks_slot_value(fixture_slot(framed.context, "save")), ks_slot_value(ours.slot));
}

static void benchmark(void)
{
    loading();
    updating();
}

int main(void)
{
    return bench_main(benchmark);
}
