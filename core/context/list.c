/* ks_context_list(): which slots there are, and what each holds, for a load menu. */
#include "context.h"

#include <keepsake/inspect.h>

#include <stdlib.h>
#include <string.h>

enum { FIRST_PEEK = 512 };

struct listing {
    struct stores *stores;
    const char *pattern;
    uint32_t flags;
    ks_value *names; /* For each slot, whether it is listed only if it has a save. */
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

static ks_status add_name(struct listing *listing, const char *name, bool is_member)
{
    if (!is_wanted(listing, name))
        return KS_OK;
    return ks_object_put(&listing->names, name, ks_value_new_bool(is_member));
}

ks_status find_slots(ks_call *call, const char *key, size_t number, const ks_value *stored,
                     ks_value **slots, ks_error **err)
{
    const struct manifest *manifest = &call->host->manifest;
    struct name wildcard, slot;
    struct scope scope = pattern_scope(call, key, &wildcard);
    ks_value *keys, *pattern = NULL;
    ks_status status = definition_keys(ks_object_get(manifest_slots(manifest), key), number, &keys);
    if (status == KS_OK)
        status = *slots ? stored_name(call, &scope, keys, &pattern, err) : KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(stored); i++)
        if (manifest_find_slot(manifest, key, text_of(pattern), key_at(stored, i), &slot))
            status = ks_object_put(slots, key_at(stored, i), ks_value_new_text(slot.text));
    ks_value_release(pattern);
    ks_value_release(keys);
    return status;
}

/* Whether what a member's former wiring would find is the present save of some other slot. */
static ks_status is_anothers(struct listing *listing, ks_call *call, const struct scope *scope,
                             const ks_value *keys, bool *anothers, ks_error **err)
{
    struct location location;
    ks_value *users = NULL;
    ks_status status = location_open(&location, listing->stores, call, scope, keys, err);
    if (status == KS_OK)
        status = location_users(listing->stores, call, &location, &users);
    for (size_t i = 0; i < ks_value_count(users); i++)
        *anothers |=
            !ks_value_get_bool(ks_value_at(users, i), "/former", false) &&
            strcmp(ks_value_get_text(ks_value_at(users, i), "/slot", ""), scope->slot) != 0;
    ks_value_release(users);
    location_close(&location);
    return status;
}

static ks_status add_members(struct listing *listing, ks_call *call, const char *family,
                             size_t number, const ks_value *keys, ks_error **err)
{
    struct store *store;
    ks_status status =
        store_find(listing->stores, call, text_of(ks_object_get(keys, "store")), &store, err);
    if (status != KS_OK)
        return status == KS_UNSUPPORTED ? error_clear(err) : status;

    /* A menu that left out the saves which damage hides would show their slots as free. */
    ks_value *stored = ks_value_new_object(), *members = ks_value_new_object();
    status = store_list(store, call, false, &stored, err);
    status = status == KS_DAMAGED ? error_ensure(err, KS_UNAVAILABLE) : status;
    if (status == KS_OK)
        status = find_slots(call, family, number, stored, &members, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(members); i++) {
        struct scope scope = {&call->host->manifest, call->provided,
                              text_of(ks_value_at(members, i)), family};
        bool anothers = false;
        if (number > 0)
            status = is_anothers(listing, call, &scope, keys, &anothers, err);
        if (status == KS_OK && !anothers)
            status = add_name(listing, scope.slot, true);
    }
    ks_value_release(members);
    ks_value_release(stored);
    return status;
}

/* The present wiring comes last, since that is where a save may move meanwhile. */
static ks_status add_family(struct listing *listing, ks_call *call, const char *family,
                            const ks_value *definition, ks_error **err)
{
    for (size_t i = definition_count(definition); i-- > 0;) {
        ks_value *keys;
        ks_status status = definition_keys(definition, i, &keys);
        if (status == KS_OK)
            status = add_members(listing, call, family, i, keys, err);
        ks_value_release(keys);
        TRY(status);
    }
    return KS_OK;
}

static ks_status find_names(struct listing *listing, ks_call *call, ks_error **err)
{
    if (!is_family(listing->pattern))
        return add_name(listing, listing->pattern, false);
    const ks_value *slots = manifest_slots(&call->host->manifest);
    for (size_t i = 0; i < ks_value_count(slots); i++) {
        const char *key = key_at(slots, i);
        if (!is_family(key))
            TRY(add_name(listing, key, false));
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
static bool read_header(const struct wiring *wiring, ks_call *call, uint64_t *size)
{
    const struct format *format = wiring->formats;
    const struct instance *outermost = &format->stages[format->count - 1];
    if (format->count == 1 || !outermost->module->filter.peek)
        return false;
    struct txn txn = {call};
    ks_fetch fetch = {.prefix = true};
    ks_status status = txn_begin(&txn, format->location->store, NULL, 0, NULL);
    format_use(format, call);
    for (uint64_t needed = FIRST_PEEK; status == KS_OK && needed > fetch.limit;) {
        ks_buffer prefix = {0};
        fetch.limit = needed;
        status = txn_get(&txn, format->location, &fetch, &prefix, NULL);
        needed = 0;
        value_assign(&call->meta, wiring->no_meta);
        if (status == KS_OK)
            status = outermost->module->filter.peek(outermost->self, call, ks_buffer_span(&prefix),
                                                    fetch.size, &needed, NULL);
        if (needed > fetch.size || fetch.size > wiring->max_stored)
            status = KS_DAMAGED;
        ks_buffer_free(&prefix);
    }
    txn_end(&txn);
    *size = fetch.size;
    return status == KS_OK;
}

static ks_status examine(const struct wiring *wiring, ks_call *call, uint32_t flags,
                         struct save *save, uint64_t *size)
{
    if (!(flags & KS_LIST_LOAD) && read_header(wiring, call, size)) {
        save->meta = ks_value_retain(call->meta);
        return KS_OK;
    }
    /* One save that needs more memory than there is must not hide the others. */
    struct txn none = {call};
    ks_status status = load_save(wiring, &none, &(struct save){0}, save);
    call->lost_a_report = false;
    if (!save->content.exists)
        TRY(status);

    ks_fetch fetch = {.prefix = true, .size = blob_span(save->content.bytes).size};
    ks_buffer nothing = {0};
    if (save->content.exists && !save->content.bytes)
        txn_get(&none, save->location, &fetch, &nothing, NULL);
    ks_buffer_free(&nothing);
    *size = fetch.size;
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

static ks_value *describe(const struct wiring *wiring, const struct save *save, uint64_t size)
{
    ks_member members[] = {
        {"slot", ks_value_new_text(wiring->slot.text)},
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
    struct save save = {0};
    uint64_t size = 0;
    ks_status status = wiring_open(&wiring, listing->stores, call, name, NULL, err);
    if (status == KS_OK)
        status = examine(&wiring, call, listing->flags, &save, &size);
    /* A removed member's former copy may still be there, for the slots that were split from it. */
    bool is_gone = save.state == KS_STATE_MISSING && !save.content.exists &&
                   ks_value_get_bool(ks_object_get(listing->names, name), "", false);
    if (status == KS_OK && !is_gone)
        status = ks_array_append(&listing->slots, describe(&wiring, &save, size));
    save_clear(&save);
    wiring_close(&wiring);
    call->stage_count = 0;
    value_assign(&call->warnings, NULL);
    return status;
}

static ks_status list(struct listing *listing, ks_call *call, ks_error **err)
{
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
    ks_call call;
    *slots = NULL;
    TRY(context_enter(context, &call, err));
    struct listing listing = {&context->stores, pattern ? pattern : "*", flags,
                              ks_value_new_object(), ks_value_new_array()};
    ks_status status = list(&listing, &call, &call.error);
    *slots = status == KS_OK ? ks_value_retain(listing.slots) : NULL;
    ks_value_release(listing.slots);
    ks_value_release(listing.names);
    return call_end(&call, status, err);
}
