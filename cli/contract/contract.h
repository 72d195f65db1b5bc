/*
 * The contract suites: what every backend, filter, codec and schema must do, checked through a
 * generated manifest and the public API. They need the raw codec and the memory backend.
 *
 * Where there is fork(), each check runs in a process of its own, so a plugin that crashes or hangs
 * fails only that check. The caller must then have no other thread running.
 */
#ifndef CONTRACT_CONTRACT_H
#define CONTRACT_CONTRACT_H

#include <keepsake/value.h>

enum contract_verdict { CONTRACT_PASSED, CONTRACT_FAILED, CONTRACT_SKIPPED };

/* Receives the outcome of each check. `detail` says why it failed or was skipped, and may be "". */
typedef void contract_report_fn(void *user, const char *check, enum contract_verdict verdict,
                                const char *detail);

/* What to test. Everything is borrowed, and the members after `report` may be left zero. */
struct contract {
    const char *kind;       /* "backend", "filter", "codec" or "schema". */
    const ks_value *plugin; /* As a manifest gives it: {"plugin": NAME, OPTION: VALUE...}. */
    /*
     * Where relative paths in those options start. A backend's `root` or `path` defaults to a path
     * in it. The store need not be empty: the suite's saves have names of their own, and go again.
     */
    const char *folder;
    contract_report_fn *report;
    void *user;

    const char *plugin_path;        /* A folder to look in first. */
    const ks_plugin *const *linked; /* As in ks_context_options. */
    const ks_value *provided;       /* An object of what a game would provide, such as a key. */
    const ks_value *codecs; /* An array of codecs with options, for those that cannot do without. */
    unsigned patience;      /* Seconds after which a call has hung; 0 is 30. */
    bool *unusable; /* Set if the plugin is not there, does not load or refuses its options. */
};

/* Run the suite of that kind, and return how many checks failed. */
unsigned contract_run(const struct contract *contract);

/* "passed", "failed" or "skipped". */
const char *contract_verdict_name(enum contract_verdict verdict);

#endif
