/* Adding to a history, and deciding what it lets go. */
#include "history.h"

#include "base/base.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { NEWEST_PINS_KEPT = 4, LONGEST_ENTRY = 64 };

struct ledger {
    struct txn *txn;
    const char *name;
    struct history history;
    uint64_t last_sequence;
};

static ks_status is_twin(struct ledger *ledger, const struct keeping *keeping,
                         const struct entry *entry, bool *twin, ks_error **err)
{
    *twin = false;
    if (!keeping->content.bytes || strcmp(entry->cause, keeping->cause) != 0)
        return KS_OK;
    ks_span bytes = blob_span(keeping->content.bytes);
    if (entry->size != bytes.size)
        return KS_OK;
    return txn_holds(ledger->txn, ledger->name, entry->name, bytes, twin, err);
}

static ks_status add_entry(struct ledger *ledger, const struct keeping *keeping, ks_error **err)
{
    char entry[LONGEST_ENTRY + 1];
    snprintf(entry, sizeof entry, "%06" PRIu64 "-%s", ++ledger->last_sequence, keeping->cause);
    if (keeping->content.exists && keeping->lies_there)
        return txn_copy(ledger->txn, ledger->name, entry, err);
    const struct blob *bytes = keeping->content.bytes;
    return txn_put(ledger->txn, ledger->name, entry, bytes ? blob_span(bytes) : ks_span_of(""),
                   err);
}

static ks_status trim_saves(struct ledger *ledger, const struct keeping *keeping, ks_error **err)
{
    size_t kept = 1;
    for (size_t i = 0; i < ledger->history.count; i++) {
        const struct entry *entry = &ledger->history.entries[i];
        if (strcmp(entry->cause, CAUSE_SAVE) == 0 && ++kept > keeping->depth)
            TRY(txn_remove(ledger->txn, ledger->name, entry->name, err));
    }
    return KS_OK;
}

/* A cause keeps its oldest pin and its newest few. An earlier twin gives way to the new pin. */
static ks_status trim_pins(struct ledger *ledger, const struct keeping *keeping, ks_error **err)
{
    size_t older = 0, kept = 1;
    for (size_t i = 0; i < ledger->history.count; i++)
        older += strcmp(ledger->history.entries[i].cause, keeping->cause) == 0;
    bool is_only = older == 1;

    for (const struct entry *entry = ledger->history.entries; older > 0; entry++) {
        if (strcmp(entry->cause, keeping->cause) != 0)
            continue;
        bool is_oldest = --older == 0, twin;
        TRY(is_twin(ledger, keeping, entry, &twin, err));
        if (is_oldest ? twin && is_only : twin || ++kept > NEWEST_PINS_KEPT)
            TRY(txn_remove(ledger->txn, ledger->name, entry->name, err));
    }
    return KS_OK;
}

static ks_status keep(struct ledger *ledger, const struct keeping *keeping, ks_error **err)
{
    const struct entry *newest = ledger->history.count ? ledger->history.entries : NULL;
    bool is_untouched = newest && newest->sequence == ledger->last_sequence;

    /* With nothing to keep, an empty entry still stops recovery from reaching past a fresh start.
     */
    if (!keeping->content.exists) {
        bool needs_mark =
            is_fresh_start(keeping->cause) && newest && !is_fresh_start(newest->cause);
        return needs_mark ? add_entry(ledger, keeping, err) : KS_OK;
    }

    /* A write that died half way may have kept these bytes already. */
    bool twin = false;
    if (is_untouched)
        TRY(is_twin(ledger, keeping, newest, &twin, err));
    if (twin)
        return KS_OK;
    TRY(add_entry(ledger, keeping, err));
    bool is_pin = strcmp(keeping->cause, CAUSE_SAVE) != 0;
    return (is_pin ? trim_pins : trim_saves)(ledger, keeping, err);
}

ks_status history_keep(struct txn *txn, const char *name, const struct keeping *keepings,
                       size_t count, ks_error **err)
{
    struct ledger ledger = {txn, name};
    ks_status status = history_read(&ledger.history, txn, name, err);
    if (ledger.history.count)
        ledger.last_sequence = ledger.history.entries->sequence;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = keep(&ledger, &keepings[i], err);
    history_free(&ledger.history);
    return status;
}
