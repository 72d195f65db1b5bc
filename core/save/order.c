/*
 * Which save is the newest. A save's *order* is the time of its write, unless a save that was seen
 * earlier has a higher one: then it is just above that. So a clock that is set back changes
 * nothing.
 *
 * Meta has an "order" only where that differs from its "time". Where no header holds these, the
 * note that each write leaves in the slot's history serves.
 */
#include "save.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

/*
 * A family with more saves than this, such as a world's chunks, would take too long to survey. Only
 * its numbers are tried, until so many in a row have no save.
 */
enum { MOST_SURVEYED = 500, MOST_MISSES = 10 };

/* A higher one is no time at all, and would leave no room above it. */
#define HIGHEST_ORDER (UINT64_C(1) << 52)

static uint64_t higher(uint64_t order, uint64_t other)
{
    return other > order && other < HIGHEST_ORDER ? other : order;
}

/* Release 1.0 writes back an "order" that it does not know, and so may leave one below the time. */
uint64_t order_of(const ks_value *meta)
{
    return higher(higher(0, ks_value_get_u64(meta, "/time", 0)),
                  ks_value_get_u64(meta, "/order", 0));
}

bool order_is_kept(const struct wiring *wiring)
{
    return wiring->notes_order || format_stores(wiring->formats, "time");
}

/* Even where a header has the order, the note tells this machine's save from any other. */
bool order_is_noted(const struct wiring *wiring)
{
    return wiring->notes_order || wiring->retention.newest > 0;
}

void order_see(struct stores *stores, uint64_t order)
{
    monitor_enter(stores->lock);
    if (higher(stores->last_order, order) != stores->last_order) {
        stores->last_order = order;
        stores->last_order_at = clock_now();
    }
    monitor_leave(stores->lock);
}

/* Behind the last order, time still passes, so that two processes stay in step. */
uint64_t order_next(struct stores *stores, uint64_t now)
{
    monitor_enter(stores->lock);
    uint64_t at = clock_now(), passed = at - stores->last_order_at;
    bool is_ahead = higher(stores->last_order, now) != stores->last_order;
    uint64_t order = is_ahead ? now : stores->last_order + (passed ? passed : 1);
    stores->last_order = order;
    stores->last_order_at = at;
    monitor_leave(stores->lock);
    return order;
}

ks_status order_stamp(const struct wiring *wiring, ks_call *call, uint64_t now)
{
    if (!format_stores(wiring->formats, "order"))
        return KS_OK;
    TRY(object_drop(&call->meta, "order"));
    uint64_t order = order_next(wiring->stores, now), time = order_of(call->meta);
    order_see(wiring->stores, time); /* The game may have set its own. */
    return order > time ? ks_object_put(&call->meta, "order", ks_value_new_u64(order)) : KS_OK;
}

ks_status order_noted(const struct wiring *wiring, struct txn *txn, uint64_t *order, ks_error **err)
{
    struct history history = {0};
    ks_status status = backups_read(wiring, txn, &history, err);
    *order = 0;
    if (status == KS_OK)
        status =
            wiring_error(wiring, history_order(&history, txn, wiring->max_stored, order, err), err);
    *order = higher(0, *order);
    history_free(&history);
    return status;
}

ks_status order_of_save(const struct wiring *wiring, struct txn *txn, const ks_value *meta,
                        uint64_t *order, ks_error **err)
{
    uint64_t noted = 0;
    *order = order_of(meta);
    if (wiring->notes_order || *order == 0)
        TRY(order_noted(wiring, txn, &noted, err));
    *order = higher(*order, noted);
    return KS_OK;
}

/* A damaged header hides the order, but recovery may find it in the second copy. */
static ks_status order_loaded(const struct wiring *wiring, ks_call *call, uint64_t *order,
                              ks_error **err)
{
    struct save save = {0};
    ks_status status = load_save(wiring, &(struct txn){call}, &(struct save){0}, &save);
    *order = higher(*order, order_of(save.meta));
    if (status == KS_OK && !save_has_value(&save))
        status = save.problem ? error_share(err, save.problem) : KS_MISSING;
    save_clear(&save);
    return status;
}

static ks_status read_order(const struct wiring *wiring, ks_call *call, bool may_load,
                            uint64_t *order, ks_error **err)
{
    struct txn none = {call};
    bool has_header = header_read(wiring, call, &(uint64_t){0}), exists;
    *order = has_header ? order_of(call->meta) : 0;
    if (has_header && !wiring->notes_order)
        return KS_OK;

    ks_status status = txn_exists(&none, wiring->locations, NULL, &exists, err);
    if (status == KS_OK && !exists)
        status = formers_exist(wiring, &none, &exists, err);
    TRY(wiring_error(wiring, status, err));
    bool may_be_recovered = !exists && may_load && wiring->recover;
    if (!exists && !may_be_recovered)
        return KS_MISSING;

    /* A history that is out of reach hides the order, and not the save. */
    uint64_t noted;
    if (order_noted(wiring, &none, &noted, NULL) == KS_NO_MEMORY)
        return KS_NO_MEMORY;
    *order = higher(*order, noted);
    bool is_inside = may_load && !has_header && format_stores(wiring->formats, "time");
    return is_inside || may_be_recovered ? order_loaded(wiring, call, order, err) : KS_OK;
}

ks_status order_find(const struct wiring *wiring, ks_call *call, uint64_t *order, ks_error **err)
{
    ks_status status = read_order(wiring, call, true, order, err);
    order_see(wiring->stores, *order);
    return status;
}

ks_status order_is_stale(const struct wiring *wiring, ks_call *call, bool *is_stale)
{
    struct txn none = {call};
    struct history history = {0};
    struct content save = {0};
    *is_stale = false;
    if (!wiring->notes_order || format_stores(wiring->formats, "time"))
        return KS_OK;
    ks_status status = history_read(&history, &none, wiring->locations, NULL);
    if (status == KS_OK && history_note(&history, NOTE_ORDER))
        status = txn_read(&none, wiring->locations, NULL, wiring->max_stored, NULL, &save, NULL);
    *is_stale = save.bytes && !history_notes_save(&history, save);
    content_assign(&save, (struct content){0});
    history_free(&history);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* KS_MISSING if it has no save, or keeps no order. */
static ks_status survey_slot(struct stores *stores, ks_call *call, const char *name)
{
    struct wiring wiring;
    uint64_t order = 0;
    ks_status status = wiring_open(&wiring, stores, call, name, NULL, NULL);
    if (status == KS_OK)
        status =
            order_is_kept(&wiring) ? read_order(&wiring, call, false, &order, NULL) : KS_MISSING;
    order_see(stores, order);
    wiring_leave(&wiring, call);
    return status;
}

static ks_status survey_numbered(struct stores *stores, ks_call *call, const char *key)
{
    ks_status status = KS_OK;
    uint32_t last_found = 0;
    for (uint32_t number = 1;
         status != KS_NO_MEMORY && number <= MOST_SURVEYED && number <= last_found + MOST_MISSES;
         number++) {
        struct name slot;
        if (manifest_member(&call->host->manifest, key, number, &slot) &&
            (status = survey_slot(stores, call, slot.text)) == KS_OK)
            last_found = number;
    }
    return status;
}

/* The slots that one key of the manifest has in a store, up to one more than are surveyed. */
struct members {
    const char *key;
    ks_value *pattern; /* Of their stored names. */
    ks_value *slots;
};

struct census {
    const struct manifest *manifest;
    struct members *members;
    size_t count;
};

/* Names are sorted out as they come, since keeping them all would cost far more than listing. */
static ks_status count_name(void *user, const char *name, uint64_t size)
{
    const struct census *census = user;
    for (struct members *of = census->members; of < census->members + census->count; of++) {
        struct name slot;
        if (of->pattern && ks_value_count(of->slots) <= MOST_SURVEYED &&
            manifest_find_slot(census->manifest, of->key, text_of(of->pattern), name, &slot))
            TRY(list_append(&of->slots, ks_value_new_text(slot.text)));
    }
    return KS_OK;
}

static ks_status take_census(struct census *census, struct store *store, ks_call *call)
{
    const ks_value *keys = manifest_slots(census->manifest);
    for (size_t i = 0; i < ks_value_count(keys); i++) {
        if (strcmp(ks_value_get_text(ks_value_at(keys, i), "/store", ""), store->name) != 0)
            continue;
        struct members *members = &census->members[census->count++];
        members->key = key_at(keys, i);
        if (find_pattern(call, members->key, 0, &members->pattern, NULL) == KS_NO_MEMORY)
            return KS_NO_MEMORY;
    }
    return store_each(store, call, NAMES_OF_SAVES, count_name, census, NULL);
}

static ks_status survey_members(struct stores *stores, ks_call *call, const struct members *members)
{
    size_t count = ks_value_count(members->slots);
    ks_status status = KS_OK;
    if (count > MOST_SURVEYED)
        status = survey_numbered(stores, call, members->key);
    for (size_t i = 0; count <= MOST_SURVEYED && status != KS_NO_MEMORY && i < count; i++)
        status = survey_slot(stores, call, text_of(ks_value_at(members->slots, i)));
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status survey_store(struct stores *stores, struct store *store, ks_call *call)
{
    struct census census = {&call->host->manifest};
    census.members =
        calloc(ks_value_count(manifest_slots(census.manifest)), sizeof *census.members);
    ks_status status = census.members ? take_census(&census, store, call) : KS_NO_MEMORY;
    for (size_t i = 0; i < census.count; i++) {
        if (status == KS_OK)
            status = survey_members(stores, call, &census.members[i]);
        ks_value_release(census.members[i].pattern);
        ks_value_release(census.members[i].slots);
    }
    free(census.members);
    return status;
}

static bool is_surveyed(struct stores *stores, const struct store *store)
{
    monitor_enter(stores->lock);
    bool is_done = store->is_surveyed;
    monitor_leave(stores->lock);
    return is_done;
}

static void survey(struct stores *stores, struct store *store, ks_call *call)
{
    if (is_surveyed(stores, store))
        return;
    ks_status status = survey_store(stores, store, call);
    monitor_enter(stores->lock);
    store->is_surveyed |= status != KS_NO_MEMORY && status != KS_BUSY;
    monitor_leave(stores->lock);
}

/*
 * Nothing that goes wrong with other slots may stop this one's write. Another store that is a
 * server could take seconds to answer, and is left out.
 */
void order_survey(const struct wiring *wiring, const ks_call *call)
{
    struct stores *stores = wiring->stores;
    if (!order_is_kept(wiring) || is_surveyed(stores, wiring->locations->store))
        return;
    ks_call own;
    call_begin_trial(&own, call);
    const ks_value *keys = manifest_slots(&call->host->manifest);
    for (size_t i = 0; i < ks_value_count(keys); i++) {
        const char *name = ks_value_get_text(ks_value_at(keys, i), "/store", "");
        struct store *store;
        if (store_find(stores, &own, name, &store, NULL) == KS_OK &&
            store->backend->exclusion != KS_EXCLUSION_HOSTS)
            survey(stores, store, &own);
    }
    survey(stores, wiring->locations->store, &own);
    call_end(&own, KS_OK, NULL);
}
