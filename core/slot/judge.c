#include "judge.h"

#include "base/base.h"
#include "convert.h"
#include "history.h"

#include <string.h>

void verdict_default(struct snapshot *verdict, const struct wiring *wiring, ks_state state,
                     const ks_error *problem)
{
    verdict->state = state;
    verdict->pin = NULL;
    error_clear(&verdict->problem);
    error_share(&verdict->problem, problem);
    value_assign(&verdict->value, wiring->initial);
    value_assign(&verdict->meta, NULL);
    value_assign(&verdict->changes, NULL);
}

static const char *pin_for(const ks_value *changes)
{
    const char *cause = NULL;
    for (size_t i = 0; i < ks_value_count(changes); i++) {
        const char *change = ks_value_get_text(ks_value_at(changes, i), "/change", "");
        if (strcmp(change, "prune") == 0)
            return CAUSE_PRUNED;
        cause = strcmp(change, "adopt") == 0 ? CAUSE_ADOPTED : CAUSE_MIGRATED;
    }
    return cause;
}

void verdict_loaded(struct snapshot *verdict, const ks_call *call, ks_value *value)
{
    verdict->state = KS_STATE_LOADED;
    verdict->pin = pin_for(call->changes);
    ks_value_release(verdict->value);
    verdict->value = value;
    value_assign(&verdict->meta, call->meta);
    value_assign(&verdict->changes, call->changes);
    value_assign(&verdict->provided, call->provided);
}

/* If something lies there, even a failure sets `content->exists`. */
static ks_status fetch(const struct wiring *wiring, const struct route *place, struct txn *txn,
                       struct content expected, struct content *content, ks_error **err)
{
    ks_buffer bytes = {0};
    ks_fetch request = {route_name(place), NULL, wiring->max_stored};
    if (expected.bytes)
        request.expected = blob_span(expected.bytes);
    struct txn spare, *reach;
    ks_status status = route_reach(place, txn, &spare, &reach, err);
    bool was_asked = status == KS_OK;
    if (was_asked)
        status = txn_get(reach, &request, &bytes, err);
    txn_end(&spare);

    *content = (struct content){
        .exists = was_asked && (status == KS_OK || status == KS_TOO_LARGE || status == KS_DAMAGED),
        .bytes = status == KS_OK && !request.as_expected ? blob_take(&bytes) : NULL,
    };
    if (status == KS_OK && request.as_expected)
        content_assign(content, expected);
    ks_buffer_free(&bytes);
    if (status == KS_OK && !content->bytes)
        return KS_NO_MEMORY;
    return route_blame(place, KS_STEP_READ, status == KS_MISSING ? KS_OK : status, err);
}

/* A former place counts only while the present one is empty, and one out of reach is not empty. */
static ks_status locate(const struct wiring *wiring, struct txn *txn, struct content expected,
                        struct snapshot *verdict, ks_error **err)
{
    for (size_t i = 0; i < wiring->route_count; i++) {
        if (!wiring_is_new_place(wiring, i))
            continue;
        verdict->place = &wiring->routes[i];
        ks_status status = fetch(wiring, verdict->place, txn, expected, &verdict->content, err);
        if (status != KS_OK || verdict->content.exists)
            return status;
    }
    verdict->place = wiring->routes;
    return KS_MISSING;
}

static ks_value *describe_place(const struct route *route)
{
    ks_member members[] = {
        {"store", ks_value_new_text(route->store->name)},
        {"name", ks_value_retain(route->name)},
        {"codec", ks_value_new_text(route->codec.module->plugin.name)},
    };
    return ks_value_new_members(members, COUNT(members));
}

static ks_status note_adoption(const struct wiring *wiring, const struct route *used, ks_call *call)
{
    ks_value *from = describe_place(used), *to = describe_place(wiring->routes);
    ks_status status = from && to ? ks_call_change(call, "adopt", "", from, to) : KS_NO_MEMORY;
    ks_value_release(to);
    ks_value_release(from);
    return status;
}

/* A file cut to nothing looks just like a fresh one. Only history can tell them apart. */
static ks_status judge_blank(const struct wiring *wiring, struct txn *txn, ks_error **err)
{
    struct history history;
    error_clear(err);
    ks_status status = history_find(&history, wiring, txn, err);
    size_t earlier_saves = history.count;
    history_free(&history);
    TRY(status);
    if (earlier_saves == 0)
        return KS_MISSING;
    status = ks_error_set(err, KS_DAMAGED, NULL, "the save is blank, although it has a history");
    return route_blame(wiring->routes, KS_STEP_DECODE, status, err);
}

static ks_status load(const struct wiring *wiring, struct txn *txn, ks_call *call,
                      struct snapshot *verdict, ks_error **err)
{
    ks_value *value;
    const struct route *used;
    ks_status status = convert_load(wiring, call, verdict->place, blob_span(verdict->content.bytes),
                                    &value, &used, err);
    if (status == KS_MISSING)
        return judge_blank(wiring, txn, err);
    if (status == KS_OK && used != wiring->routes)
        status = note_adoption(wiring, used, call);
    if (status == KS_OK)
        verdict_loaded(verdict, call, value);
    else
        ks_value_release(value);
    return status;
}

/* The verdict stays a refusal if nothing in history loads. */
static ks_status recover(const struct wiring *wiring, struct txn *txn, ks_call *call,
                         struct snapshot *verdict)
{
    struct recalled recalled = {0};
    ks_error *error = NULL;
    ks_status status = history_recover(wiring, txn, &recalled, &error);
    if (status == KS_OK) {
        verdict_loaded(verdict, call, ks_value_retain(recalled.value));
        verdict->state = KS_STATE_RECOVERED;
        verdict->pin = CAUSE_DAMAGED;
        content_assign(&verdict->rescue, recalled.content);
        status = list_format(&call->warnings, "%s; recovered the earlier save %s",
                             ks_error_message(verdict->problem), text_of(recalled.name));
    }
    ks_error_free(error);
    recalled_clear(&recalled);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static bool is_known(const struct snapshot *known, const struct snapshot *found,
                     const ks_call *call)
{
    return known && (known->state == KS_STATE_LOADED || known->state == KS_STATE_RECOVERED) &&
           known->provided == call->provided && known->place == found->place &&
           content_equal(known->content, found->content);
}

ks_status judge(const struct wiring *wiring, struct txn *txn, ks_call *call,
                const struct snapshot *known, struct snapshot *verdict)
{
    ks_error *problem = NULL;
    ks_status status =
        locate(wiring, txn, known ? known->content : (struct content){0}, verdict, &problem);
    if (status == KS_OK && is_known(known, verdict, call))
        snapshot_assign(verdict, known);
    else if (status == KS_OK)
        status = load(wiring, txn, call, verdict, &problem);

    if (status == KS_MISSING)
        verdict_default(verdict, wiring, KS_STATE_MISSING, NULL);
    else if (status != KS_OK)
        verdict_default(verdict, wiring, KS_STATE_REFUSED, problem);
    ks_error_free(problem);

    if (status == KS_DAMAGED && wiring->recover)
        return recover(wiring, txn, call, verdict);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* An older release of the game may have gone on saving there. Only the player knows which to keep.
 */
static ks_status warn_if_hidden(const struct route *place, struct txn *txn, ks_call *call)
{
    struct txn spare, *reach;
    bool exists = false;
    ks_status status = route_reach(place, txn, &spare, &reach, NULL);
    if (status == KS_OK)
        status = txn_exists(reach, route_name(place), &exists, NULL);
    txn_end(&spare);
    if (!exists)
        return status == KS_NO_MEMORY ? status : KS_OK;
    return list_format(&call->warnings,
                       "slot \"%s\": another save lies at its former place, \"%s\" in the store "
                       "\"%s\"; it is kept, but not used",
                       place->slot, route_name(place), place->store->name);
}

/* A player or a sync client may have deleted it. A new game is allowed, but not in silence. */
static ks_status warn_if_vanished(const struct wiring *wiring, struct txn *txn, ks_call *call)
{
    struct history history;
    ks_status status = history_find(&history, wiring, txn, NULL);
    bool has_vanished = history.count && strcmp(history.entries->cause, CAUSE_REMOVE) != 0;
    history_free(&history);
    if (!has_vanished)
        return status == KS_NO_MEMORY ? status : KS_OK;
    return list_format(&call->warnings,
                       "slot \"%s\": the save is missing, but an earlier one can be restored",
                       wiring->slot);
}

ks_status judge_afresh(const struct wiring *wiring, ks_call *call, struct snapshot *verdict)
{
    struct txn txn;
    ks_error *problem = NULL;
    ks_status status = txn_begin(&txn, wiring->routes->store, call, NULL, 0, &problem);
    if (status != KS_OK) {
        status = route_blame(wiring->routes, KS_STEP_READ, status, &problem);
        verdict_default(verdict, wiring, KS_STATE_REFUSED, problem);
        verdict->place = wiring->routes;
        ks_error_free(problem);
        return status == KS_NO_MEMORY ? status : KS_OK;
    }

    status = judge(wiring, &txn, call, NULL, verdict);
    if (status == KS_OK && verdict->state == KS_STATE_MISSING && wiring->history > 0)
        status = warn_if_vanished(wiring, &txn, call);
    size_t used = (size_t)(verdict->place - wiring->routes);
    for (size_t i = used + 1; i < wiring->route_count; i++)
        if (status == KS_OK && verdict->content.exists && wiring_is_new_place(wiring, i))
            status = warn_if_hidden(&wiring->routes[i], &txn, call);
    txn_end(&txn);
    return status;
}
