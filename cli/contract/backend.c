/* The backend suite: what one writer can see. */
#include "checks.h"

#include <keepsake/backend.h>
#include <string.h>

static void commit(struct trial *trial, ks_slot *slot, const ks_value *value)
{
    trial_ok(trial, ks_slot_commit(slot, value, &trial->err), "a commit");
}

/* A new handle must find `expected` in the save, or no save if that is NULL. */
static void require_stored(struct trial *trial, size_t save, const ks_value *expected)
{
    ks_slot *slot = trial_slot(trial, save, NULL);
    ks_state state = ks_slot_state(slot);
    trial_require(trial, state == (expected ? KS_STATE_LOADED : KS_STATE_MISSING),
                  "a save that should be %s is %s. %s", expected ? "there" : "missing",
                  ks_state_name(state), ks_error_message(ks_slot_problem(slot)));
    trial_require(trial, !expected || ks_value_equal(ks_slot_value(slot), expected, 0),
                  "%s came back as %s", trial_show(trial, expected),
                  trial_show(trial, ks_slot_value(slot)));
}

/* The slot's history must be exactly `expected`, newest first. */
static void require_history(struct trial *trial, ks_slot *slot, const ks_value *const *expected,
                            size_t count)
{
    ks_value *entries;
    trial_ok(trial, ks_history_list(slot, &entries, &trial->err), "listing history");
    trial_keep(trial, entries);
    trial_require(trial, ks_value_count(entries) == count, "history should hold %u, but is %s",
                  (unsigned)count, trial_show(trial, entries));
    for (size_t i = 0; i < count; i++) {
        ks_value *document;
        const char *entry = ks_value_get_text(ks_value_at(entries, i), "/entry", "");
        trial_ok(trial, ks_history_load(slot, entry, &document, &trial->err), "loading history");
        trial_keep(trial, document);
        trial_require(trial, ks_value_equal(ks_object_get(document, "value"), expected[i], 0),
                      "the history entry %s holds other bytes than it was given", entry);
    }
}

void backend_tidy(struct trial *trial)
{
    for (size_t save = 0; save < TRIAL_SAVES; save++) {
        ks_slot *slot = trial_slot(trial, save, NULL);
        if (ks_slot_state(slot) != KS_STATE_MISSING)
            trial_ok(trial, ks_slot_remove(slot, &trial->err), "removing the check's save");
        ks_value *entries;
        trial_ok(trial, ks_history_list(slot, &entries, &trial->err), "listing history");
        if (ks_value_count(trial_keep(trial, entries)))
            trial_ok(trial, ks_history_purge(slot, &trial->err), "purging the check's history");
    }
}

/* Whatever is found under a name made up just now is someone else's, so nothing may be written. */
static void a_save_never_written_is_missing(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    trial_require(trial,
                  !ks_value_get_bool(ks_slot_info(slot), "/transient", false) ||
                      !trial_declares(trial, "durability", KS_DURABILITY_EXIT),
                  "KEEPSAKE_TRANSIENT is set, so the backend would never be reached");
    require_stored(trial, 0, NULL);
    require_history(trial, slot, NULL, 0);
    trial_require(trial, !ks_value_count(trial_list(trial, WITH_PLUGIN)),
                  "it lists saves that were never written");
}

static void any_bytes_come_back(struct trial *trial)
{
    static const size_t sizes[] = {1, 4096, 300 * 1000, 255, 0, 65537};
    ks_slot *slot = trial_slot(trial, 0, NULL);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const ks_value *bytes = trial_noise(trial, sizes[i], i);
        commit(trial, slot, bytes);
        require_stored(trial, 0, bytes);
    }
}

static void a_save_outlives_its_context(struct trial *trial)
{
    if (!trial_declares(trial, "durability", KS_DURABILITY_EXIT))
        trial_end(trial, CONTRACT_SKIPPED, "it declares no durability");
    const ks_value *bytes = trial_noise(trial, 1000, 1);
    commit(trial, trial_slot(trial, 0, NULL), bytes);
    trial_reopen(trial);
    require_stored(trial, 0, bytes);
}

static void saves_are_kept_apart_and_listed(struct trial *trial)
{
    for (size_t save = 0; save < TRIAL_SAVES; save++) {
        ks_slot *slot = trial_slot(trial, save, "{\"history\":1}");
        commit(trial, slot, trial_noise(trial, 5, save));
        commit(trial, slot, trial_noise(trial, 10 + save, save));
    }
    const ks_value *slots = trial_list(trial, WITH_PLUGIN);
    trial_require(trial, ks_value_count(slots) == TRIAL_SAVES, "%d saves are listed as %s",
                  TRIAL_SAVES, trial_show(trial, slots));
    for (size_t save = 0; save < TRIAL_SAVES; save++) {
        const ks_value *row = ks_value_at(slots, save);
        const ks_value *earlier = trial_noise(trial, 5, save);
        trial_require(trial, ks_value_get_u64(row, "/size", 0) == 10 + save,
                      "a save of %u bytes is listed as %s", (unsigned)(10 + save),
                      trial_show(trial, row));
        require_stored(trial, save, trial_noise(trial, 10 + save, save));
        require_history(trial, trial_slot(trial, save, NULL), &earlier, 1);
    }
}

static void a_removed_save_is_gone_but_pinned(struct trial *trial)
{
    const ks_value *bytes = trial_noise(trial, 100, 1);
    ks_slot *slot = trial_slot(trial, 0, NULL);
    commit(trial, slot, bytes);
    commit(trial, trial_slot(trial, 1, NULL), bytes);
    trial_ok(trial, ks_slot_remove(slot, &trial->err), "a removal");
    trial_expect(trial, ks_slot_remove(slot, &trial->err), KS_MISSING, "a second removal");

    require_stored(trial, 0, NULL);
    require_stored(trial, 1, bytes);
    require_history(trial, slot, &bytes, 1);
    trial_require(trial, ks_value_count(trial_list(trial, WITH_PLUGIN)) == 1,
                  "a removed save is still listed");
}

static void history_is_kept_trimmed_and_purged(struct trial *trial)
{
    const ks_value *saves[5];
    ks_slot *slot = trial_slot(trial, 0, "{\"history\":2}");
    for (size_t i = COUNT(saves); i-- > 0;) {
        saves[i] = trial_noise(trial, 100, i);
        commit(trial, slot, saves[i]);
    }
    require_history(trial, slot, saves + 1, 2);
    trial_ok(trial, ks_slot_restore(slot, NULL, &trial->err), "a restore");
    trial_ok(trial, ks_history_purge(slot, &trial->err), "a purge");
    require_history(trial, slot, NULL, 0);
    require_stored(trial, 0, saves[1]);
}

static ks_status give_up(void *user, ks_value **value, ks_error **err)
{
    return ks_error_set(err, KS_INVALID, NULL, "the game gave up");
}

static void an_abandoned_write_changes_nothing(struct trial *trial)
{
    const ks_value *bytes = trial_noise(trial, 100, 1);
    ks_slot *slot = trial_slot(trial, 0, "{\"history\":2}");
    trial_expect(trial, ks_slot_update(slot, give_up, NULL, &trial->err), KS_INVALID, "an update");
    require_stored(trial, 0, NULL);
    commit(trial, slot, bytes);
    trial_expect(trial, ks_slot_update(slot, give_up, NULL, &trial->err), KS_INVALID, "an update");
    require_stored(trial, 0, bytes);
    require_history(trial, slot, NULL, 0);
}

static void a_save_past_the_limit_is_refused_and_kept(struct trial *trial)
{
    const ks_value *bytes = trial_noise(trial, 1001, 1);
    commit(trial, trial_slot(trial, 0, "{\"max_bytes\":1001}"), bytes);
    ks_slot *exact = trial_slot(trial, 0, "{\"max_bytes\":1001}");
    trial_require(trial, ks_slot_state(exact) == KS_STATE_LOADED, "a save at the limit is refused");

    ks_slot *slot = trial_slot(trial, 0, "{\"max_bytes\":1000}");
    trial_expect(trial, ks_slot_reload(slot, &trial->err), KS_TOO_LARGE, "a load past the limit");
    trial_expect(trial, ks_slot_commit(slot, trial_noise(trial, 1, 1), &trial->err), KS_PROTECTED,
                 "a commit over it");
    require_stored(trial, 0, bytes);
    trial_ok(trial, ks_slot_reset(slot, NULL, &trial->err), "a reset over it");
    require_history(trial, exact, &bytes, 1);
}

/* A listing reads only the start of a framed save. */
static void the_start_of_a_save_can_be_read_alone(struct trial *trial)
{
    if (!trial_has_plugin(trial, "filter", "frame"))
        trial_end(trial, CONTRACT_SKIPPED, "the frame filter is not installed");
    ks_slot *slot;
    trial_ok(trial, trial_open(trial, trial->context, FRAMED, 0, NULL, &slot), "opening a slot");
    trial_ok(trial, ks_slot_set_meta(slot, "/summary", ks_value_new_text("cave"), &trial->err),
             "setting a summary");
    commit(trial, slot, trial_noise(trial, 200 * 1000, 1));

    const ks_value *slots = trial_list(trial, FRAMED);
    trial_require(trial,
                  strcmp(ks_value_get_text(slots, "/0/meta/summary", ""), "cave") == 0 &&
                      ks_value_get_u64(slots, "/0/size", 0) > 200 * 1000,
                  "a framed save is listed as %s", trial_show(trial, slots));
}

/* False if the codec cannot be used as it is given, which is no fault of the backend's. */
static bool store_with(struct trial *trial, const ks_value *keys)
{
    ks_slot *slot;
    if (trial_open(trial, trial->context, WITH_PLUGIN, 0, keys, &slot) != KS_OK)
        return false;
    const ks_value *sample = trial_sample(trial, slot, 1);
    if (!sample)
        return false;
    const char *codec = ks_value_get_text(ks_slot_info(slot), "/codec", "");
    trial_ok(trial, ks_slot_commit(slot, sample, &trial->err), codec);
    trial_ok(trial, trial_open(trial, trial->context, WITH_PLUGIN, 0, keys, &slot), codec);
    trial_require(trial, ks_value_equal(ks_slot_value(slot), sample, KS_EQUAL_NUMBERS),
                  "with the codec %s, %s came back as %s", codec, trial_show(trial, sample),
                  trial_show(trial, ks_slot_value(slot)));
    backend_tidy(trial);
    return true;
}

static void it_serves_every_codec(struct trial *trial)
{
    const ks_value *all = codec_keys(trial);
    const char *used = "";
    const char *left = "";
    for (size_t i = 0; i < ks_value_count(all); i++) {
        const ks_value *keys = ks_value_at(all, i);
        const char **list = store_with(trial, keys) ? &used : &left;
        *list = trial_format(trial, "%s %s", *list, codec_name(keys));
    }
    trial_end(trial, CONTRACT_PASSED, "with%s%s%s", used,
              *left ? "; skipped for want of options:" : "", left);
}

const struct check backend_checks[] = {
    GATE(a_save_never_written_is_missing),
    CHECK(any_bytes_come_back),
    CHECK(a_save_outlives_its_context),
    CHECK(saves_are_kept_apart_and_listed),
    CHECK(a_removed_save_is_gone_but_pinned),
    CHECK(history_is_kept_trimmed_and_purged),
    CHECK(an_abandoned_write_changes_nothing),
    CHECK(a_save_past_the_limit_is_refused_and_kept),
    CHECK(the_start_of_a_save_can_be_read_alone),
    CHECK(it_serves_every_codec),
    CHECK(a_stale_commit_is_a_conflict),
    CHECK(a_batch_is_all_or_nothing),
    CHECK(threads_lose_no_update),
    CHECK(processes_lose_no_update),
    CHECK(a_killed_lock_holder_blocks_nobody),
    CHECK(a_killed_writer_leaves_a_whole_save),
    {0},
};
