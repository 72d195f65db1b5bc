#include "checks.h"
#include "processes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *kind;
    const struct check *checks;
} suites[] = {
    {"backend", backend_checks},
    {"filter", filter_checks},
    {"codec", codec_checks},
    {"schema", schema_checks},
};

const char *contract_verdict_name(enum contract_verdict verdict)
{
    return (const char *[]){"passed", "failed", "skipped"}[verdict];
}

static void it_loads_and_accepts_its_options(struct test *test)
{
    ks_value *report;
    test_ok(test, ks_context_check(test->context, &report, &test->err), "checking it");
    const char *error = ks_value_get_text(test_keep(test, report), "/errors/0", NULL);
    if (error)
        test_ok(test, ks_error_set(&test->err, KS_CONFIG, NULL, error), "checking it");
}

/* Two runs that share a store must not meet, even if they start in the same second. */
static uint64_t run_id(const struct contract *contract)
{
    uint64_t id = (uint64_t)time(NULL) << 32 ^ (uintptr_t)contract ^ (uint64_t)clock();
    for (const char *at = contract->folder; *at; at++)
        id = id * 1000003 + (unsigned char)*at;
    return id;
}

static struct outcome run_check(const struct contract *contract, const struct check *check,
                                const char *prefix)
{
    struct outcome outcome;
    test_isolate(contract, prefix, check->run, &outcome);
    if (!check->is_gate && strcmp(contract->kind, "backend") == 0) {
        struct outcome tidied;
        test_isolate(contract, prefix, backend_tidy, &tidied);
        if (outcome.verdict != CONTRACT_FAILED && tidied.verdict == CONTRACT_FAILED)
            outcome = tidied;
    }
    contract->report(contract->user, check->name, outcome.verdict, outcome.detail);
    return outcome;
}

unsigned contract_run(const struct contract *contract)
{
    static const struct check loading = GATE(it_loads_and_accepts_its_options);
    const struct check *check = NULL;
    for (size_t i = 0; i < COUNT(suites); i++)
        if (strcmp(contract->kind, suites[i].kind) == 0)
            check = suites[i].checks;

    uint64_t id = run_id(contract);
    struct outcome loaded = run_check(contract, &loading, "contract");
    if (contract->unusable)
        *contract->unusable = loaded.status == KS_CONFIG;
    bool open = loaded.verdict != CONTRACT_FAILED;
    unsigned failures = !open;
    for (unsigned number = 0; check && check->name; check++, number++) {
        char prefix[TEST_NAME_SIZE];
        snprintf(prefix, sizeof prefix, "contract-%016" PRIx64 "-%u", id, number);
        if (!open) {
            contract->report(contract->user, check->name, CONTRACT_SKIPPED,
                             "it depends on the check that failed");
        } else if (run_check(contract, check, prefix).verdict == CONTRACT_FAILED) {
            failures++;
            open = !check->is_gate;
        }
    }
    return failures;
}
