/* The load menu: which slots there are, and what each holds. */
#include "base/base.h"
#include "context.h"
#include "slot/judge.h"

#include <keepsake/inspect.h>

#include <stdlib.h>
#include <string.h>

enum { FIRST_PEEK = 512 };

struct listing {
    const char *pattern;
    uint32_t flags;
    ks_value *names; /* A set, as the keys of an object. */
    ks_value *slots;
};

static bool is_wanted(const struct listing *listing, const char *name)
{
    const char *pattern = listing->pattern;
    return strncmp(pattern, name, is_family(pattern) ? strlen(pattern) - 1 : SIZE_MAX) == 0;
}

static bool may_hold_wanted(const struct listing *listing, const char *family)
{
    size_t ours = strlen(family) - 1, theirs = strcspn(listing->pattern, "*");
    return strncmp(family, listing->pattern, ours < theirs ? ours : theirs) == 0;
}

static ks_status add_name(struct listing *listing, const char *name)
{
    return is_wanted(listing, name) ? ks_object_put(&listing->names, name, ks_value_new_null())
                                    : KS_OK;
}

static ks_status add_members(struct listing *listing, ks_call *call, const char *family,
                             const ks_value *keys, ks_error **err)
{
    struct store *store;
    ks_status status = store_find(call, text_of(ks_object_get(keys, "store")), &store, err);
    if (status != KS_OK)
        return status == KS_UNSUPPORTED ? error_clear(err) : status;

    ks_value *stored, *claims = ks_value_new_object();
    status = store_list(store, call, &stored, err);
    if (status == KS_OK)
        status =
            claims ? claim_names(call->context, family, keys, stored, &claims, err) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(claims); i++)
        status = add_name(listing, text_of(ks_value_at(claims, i)));
    ks_value_release(claims);
    ks_value_release(stored);
    return status;
}

static ks_status add_family(struct listing *listing, ks_call *call, const char *family,
                            const ks_value *definition, ks_error **err)
{
    for (size_t i = 0; i < route_count(definition); i++) {
        ks_value *keys;
        ks_status status = route_keys(definition, i, &keys);
        if (status == KS_OK)
            status = add_members(listing, call, family, keys, err);
        ks_value_release(keys);
        TRY(status);
    }
    return KS_OK;
}

static ks_status find_names(struct listing *listing, ks_call *call, ks_error **err)
{
    if (!is_family(listing->pattern))
        return add_name(listing, listing->pattern);
    const ks_value *slots = manifest_slots(&call->context->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const char *key = key_at(slots, i);
        if (!is_family(key))
            TRY(add_name(listing, key));
        else if (may_hold_wanted(listing, key))
            TRY(add_family(listing, call, key, ks_value_at(slots, i), err));
    }
    return KS_OK;
}

/* "story-2" comes before "story-10". */
static int by_name_and_number(const void *a, const void *b)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    for (; *left && *right; left++, right++) {
        size_t digits = strspn(left, "0123456789"), others = strspn(right, "0123456789");
        if (digits && others && digits != others)
            return digits < others ? -1 : 1;
        if (*left != *right)
            break;
    }
    return *left - *right;
}

/* Leaves the header's meta in the call. After any failure a full load will say what is wrong. */
static bool peek(const struct wiring *wiring, ks_call *call, struct txn *txn, uint64_t *size)
{
    const struct route *route = wiring->routes;
    const struct instance *outermost = &route->filters[route->filter_count - 1];
    ks_fetch fetch = {route_name(route), .prefix = true};
    ks_status status = KS_OK;
    for (uint64_t needed = FIRST_PEEK; status == KS_OK && needed > fetch.limit;) {
        ks_buffer prefix = {0};
        fetch.limit = needed;
        status = txn_get(txn, &fetch, &prefix, NULL);
        needed = 0;
        value_assign(&call->meta, wiring->no_meta);
        if (status == KS_OK)
            status = outermost->module->filter.peek(outermost->self, call, ks_buffer_span(&prefix),
                                                    fetch.size, &needed, NULL);
        if (needed > fetch.size || fetch.size > wiring->max_stored)
            status = KS_DAMAGED;
        ks_buffer_free(&prefix);
    }
    *size = fetch.size;
    return status == KS_OK;
}

/* Learn the save's size where it lies, and its meta too if a header gives that. */
static bool glance(const struct wiring *wiring, const struct route *place, ks_call *call,
                   bool for_header, uint64_t *size)
{
    struct txn txn;
    if (txn_begin(&txn, place->store, call, NULL, 0, NULL) != KS_OK)
        return false;
    ks_fetch fetch = {route_name(place), .prefix = true};
    ks_buffer nothing = {0};
    bool found = for_header ? peek(wiring, call, &txn, &fetch.size)
                            : txn_get(&txn, &fetch, &nothing, NULL) == KS_OK;
    ks_buffer_free(&nothing);
    txn_end(&txn);
    *size = fetch.size;
    return found;
}

static ks_status examine(const struct wiring *wiring, ks_call *call, uint32_t flags,
                         struct snapshot *save, uint64_t *size)
{
    const struct route *route = wiring->routes;
    bool has_header =
        route->filter_count > 0 && route->filters[route->filter_count - 1].module->filter.peek;
    if (has_header && !(flags & KS_LIST_LOAD) && glance(wiring, route, call, true, size)) {
        save->meta = ks_value_retain(call->meta);
        return KS_OK;
    }
    *size = 0;
    TRY(judge_afresh(wiring, call, save));
    if (save->content.bytes)
        *size = blob_span(save->content.bytes).size;
    else if (save->content.exists)
        glance(wiring, save->place, call, false, size);
    return KS_OK;
}

static ks_value *describe_problem(const ks_error *problem)
{
    const char *reason = ks_error_reason(problem);
    ks_member members[] = {
        {"status", ks_value_new_text(ks_status_name(ks_error_status(problem)))},
        {"reason", reason ? ks_value_new_text(reason) : ks_value_new_null()},
        {"message", ks_value_new_text(ks_error_message(problem))},
    };
    return ks_value_new_members(members, COUNT(members));
}

static ks_value *describe(const struct wiring *wiring, const struct snapshot *save, uint64_t size)
{
    ks_member members[] = {
        {"slot", ks_value_new_text(wiring->slot)},
        {"state", ks_value_new_text(ks_state_name(save->state))},
        {"size", ks_value_new_u64(size)},
        {"meta", ks_value_retain(save->meta ? save->meta : wiring->no_meta)},
        {"problem", save->problem ? describe_problem(save->problem) : NULL},
    };
    return ks_value_new_members(members, COUNT(members) - !save->problem);
}

static ks_status add_slot(struct listing *listing, ks_call *call, const char *name, ks_error **err)
{
    struct wiring wiring;
    struct snapshot save = {0};
    uint64_t size = 0;
    ks_status status = wiring_open(&wiring, call, name, NULL, err);
    if (status == KS_OK)
        status = examine(&wiring, call, listing->flags, &save, &size);
    if (status == KS_OK)
        status = ks_array_append(&listing->slots, describe(&wiring, &save, size));
    snapshot_clear(&save);
    wiring_close(&wiring);
    call->route = NULL;
    value_assign(&call->warnings, NULL);
    return status;
}

static ks_status list(ks_call *call, void *argument, ks_error **err)
{
    struct listing *listing = argument;
    TRY(flags_check(listing->flags, KS_LIST_LOAD, err));
    if (!listing->names || !listing->slots)
        return KS_NO_MEMORY;
    TRY(find_names(listing, call, err));

    size_t count = ks_value_count(listing->names);
    const char **names = keys_of(listing->names);
    if (!names)
        return KS_NO_MEMORY;
    qsort(names, count, sizeof *names, by_name_and_number);
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = add_slot(listing, call, names[i], err);
    free(names);
    return status;
}

ks_status ks_context_list(ks_context *context, const char *pattern, uint32_t flags,
                          ks_value **slots, ks_error **err)
{
    struct listing listing = {pattern ? pattern : "*", flags, ks_value_new_object(),
                              ks_value_new_array()};
    ks_status status = context_work(context, KS_PURPOSE_STORAGE, list, &listing, err);
    *slots = status == KS_OK ? ks_value_retain(listing.slots) : NULL;
    ks_value_release(listing.slots);
    ks_value_release(listing.names);
    return status;
}
