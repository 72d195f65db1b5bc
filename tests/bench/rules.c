/* What the rules add to a write, and how a migration grows with the save. */
#include "harness.h"

enum { MEGABYTE = 1 << 20, ROUNDS = 15 };

#define RULES                                                                                      \
    "'schema': {'plugin': 'rules', 'version': 2, 'unversioned': 1,"                                \
    " 'shape': {'properties': {'entities': {'items': {'required': ['id'], 'properties': {"         \
    "  'id': {'type': 'integer'}, 'name': {'type': 'string', 'maxLength': 80},"                    \
    "  'health': {'minimum': 0, 'default': 1}, 'position': {'items': {'type': 'number'}}}}}}},"    \
    " 'migrations': [{'to': 2, 'do': [{'convert': '/entities/*/health', 'multiply': 10},"          \
    "  {'rename_values': '/entities/*/kind', 'ids': {'wolf': 'chest'}}]}],"                        \
    " 'content': {'kinds': ['villager', 'wolf', 'chest', 'lantern', 'merchant']},"                 \
    " 'references': [{'values': '/entities/*/kind', 'in': 'kinds', 'if_stale': 'refuse'}]}"

struct job {
    ks_slot *slot;
    const ks_value *value;
    ks_buffer bytes;
};

static void encode(void *user)
{
    struct job *job = user;
    job->bytes.size = 0;
    ASSERT_OK(ks_slot_encode(job->slot, job->value, NULL, 0, &job->bytes, &failure));
}

static void decode(void *user)
{
    struct job *job = user;
    ks_value *document;
    ASSERT_OK(ks_slot_decode(job->slot, ks_buffer_span(&job->bytes), 0, &document, &failure));
    ks_value_release(document);
}

static struct job job_of(const char *slot_keys, size_t size)
{
    struct job job = {fixture_slot(fixture_context_for(slot_keys), "save"),
                      fixture_keep(sample_save(size, 1))};
    encode(&job);
    return job;
}

static void benchmark(void)
{
    struct job plain = job_of("'codec': 'json'", MEGABYTE);
    struct job large = job_of("'codec': 'json'", 8 * MEGABYTE);
    struct job ruled = job_of("'codec': 'json', " RULES, MEGABYTE);
    bench_at_most("loading 1 MB under rules, against none", 1.25,
                  (struct contestant){decode, &ruled}, (struct contestant){decode, &plain}, ROUNDS);

    /* These bytes have no version, so they are migrated. */
    plain.slot = large.slot = ruled.slot;
    bench_at_most("migrating 8 MB, against 1 MB", 12, (struct contestant){decode, &large},
                  (struct contestant){decode, &plain}, ROUNDS);
    ks_buffer_free(&plain.bytes);
    ks_buffer_free(&large.bytes);
    ks_buffer_free(&ruled.bytes);
}

int main(void)
{
    return bench_main(benchmark);
}
