/*
 * A best score that outlives a failed write.
 *
 *     records conf/ferravex.json 120 900 450
 *
 * Each attempt goes into the newest book, saved or not, and the whole book is committed. The player
 * sees the best since launch, and the next write that succeeds saves all of it.
 */
#include <keepsake/keepsake.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char level[] = "sector-07";
enum { RULES = 1 };

static const ks_value *newest_book(const ks_slot *records)
{
    return ks_slot_unsaved(records) ? ks_slot_unsaved(records) : ks_slot_value(records);
}

static uint64_t entry_field(const ks_value *book, const char *name, uint64_t index)
{
    char pointer[48];
    snprintf(pointer, sizeof pointer, "/%s.%" PRIu64, name, index);
    return ks_value_get_u64(book, pointer, 0);
}

static uint64_t best_score(const ks_value *book)
{
    for (uint64_t i = 0; i < ks_value_get_u64(book, "/count", 0); i++) {
        char id[48];
        snprintf(id, sizeof id, "/id.%" PRIu64, i);
        if (strcmp(ks_value_get_text(book, id, ""), level) == 0 &&
            entry_field(book, "context", i) == RULES)
            return entry_field(book, "score", i);
    }
    return 0;
}

static ks_status record(ks_slot *records, const char *score, ks_error **err)
{
    const ks_member members[] = {
        {"id", ks_value_new_text(level)},
        {"context", ks_value_new_u64(RULES)},
        {"score", ks_value_new_text(score)},
    };
    ks_value *attempt = ks_value_new_members(members, sizeof members / sizeof *members);
    if (!attempt)
        return ks_error_set(err, KS_NO_MEMORY, NULL, "out of memory");

    ks_value *book = ks_value_retain(newest_book(records));
    ks_status status = ks_slot_apply(records, "record", attempt, &book, err);
    if (status == KS_OK)
        status = ks_slot_commit(records, book, err);
    ks_value_release(book);
    ks_value_release(attempt);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: records MANIFEST SCORE...\n", stderr);
        return 2;
    }
    ks_error *err = NULL;
    ks_context *context;
    ks_slot *records = NULL;
    ks_status status = ks_context_open(argv[1], NULL, &context, &err);
    if (status == KS_OK)
        status = ks_context_define(context, "game", "neon-swarm", &err);
    if (status == KS_OK)
        status = ks_slot_open(context, "records", NULL, &records, &err);

    for (int i = 2; records && i < argc; i++) {
        status = record(records, argv[i], &err);
        printf("scored %s, best %" PRIu64 "%s\n", argv[i], best_score(newest_book(records)),
               ks_slot_unsaved(records) ? " (not saved)" : "");
    }
    if (err)
        fprintf(stderr, "%s\n", ks_error_message(err));
    ks_context_close(context, NULL);
    ks_error_free(err);
    return status != KS_OK;
}
