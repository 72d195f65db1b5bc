/* ks_context_erase(): "delete my data". One slot that cannot be erased does not save the others. */
#include "menu.h"

#include "save/sync.h"

#include <stdlib.h>
#include <string.h>

/* A value of ${profile} that no profile is given. */
#define NO_PROFILE "0"

/* The names that were erased from one store, whose traces go together at the end. */
struct swept {
    struct swept *next;
    struct store *store;
    ks_value *names;
};

struct erasure {
    struct stores *stores;
    bool is_real;
    ks_value *erased;    /* The report's array. */
    ks_value *addresses; /* Of the slots' present locations, as keys. */
    struct swept *swept;
    ks_error *failure; /* The first. The others are warnings. */
    size_t failures;
    struct queue *queue; /* If the saves that it holds, and could not store, are to go too. */
};

/* One pattern's worth of slots, which are a profile's if there is a `profile`. */
struct selection {
    ks_value *slots;
    ks_value *copies; /* Their conflict copies. */
    const char *profile;
    const ks_value *as_another; /* The variables of some other profile. */
};

static void selection_clear(struct selection *selection)
{
    ks_value_release(selection->copies);
    ks_value_release(selection->slots);
}

static ks_status note_failure(struct erasure *erasure, ks_call *call, ks_status status,
                              ks_error **err)
{
    if (error_ensure(err, status) == KS_OK || status == KS_NO_MEMORY || status == KS_MISUSE)
        return status;
    if (erasure->failures++ > 0)
        ks_call_warn(call, ks_error_message(*err));
    else
        error_share(&erasure->failure, *err);
    return error_clear(err);
}

/* `name` may be NULL. */
static ks_status note_swept(struct erasure *erasure, struct store *store, const char *name)
{
    struct swept *swept = erasure->swept;
    while (swept && swept->store != store)
        swept = swept->next;
    if (!swept && (swept = malloc(sizeof *swept))) {
        *swept = (struct swept){erasure->swept, store, ks_value_new_object()};
        erasure->swept = swept;
    }
    if (!swept || !swept->names)
        return KS_NO_MEMORY;
    return name ? ks_object_put(&swept->names, name, ks_value_new_null()) : KS_OK;
}

/* An erasure that was interrupted may have left a store no names, and yet bytes to scrub. */
static ks_status find_erasable(struct erasure *erasure, ks_call *call, const char *pattern,
                               struct selection *selection, ks_error **err)
{
    const struct manifest *manifest = &call->host->manifest;
    const ks_value *keys = manifest_slots(manifest);
    ks_status status =
        slots_matching(erasure->stores, call, pattern, NAMES_OF_TRACES, &selection->slots, err);
    if (status == KS_OK && erasure->queue)
        status = unsaved_add_slots(erasure->queue, manifest, pattern, &selection->slots);
    if (status == KS_OK)
        status = note_failure(erasure, call,
                              copies_matching(erasure->stores, call, pattern, &selection->copies,
                                              &selection->slots, err),
                              err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(keys); i++) {
        if (!is_family(key_at(keys, i)) || !pattern_reaches(manifest, pattern, key_at(keys, i)))
            continue;
        struct wiring wiring;
        struct name slot = manifest_any_slot(manifest, key_at(keys, i));
        if (wiring_open(&wiring, erasure->stores, call, slot.text, NULL, NULL) == KS_NO_MEMORY)
            status = KS_NO_MEMORY;
        for (size_t j = 0; status == KS_OK && j < wiring.location_count; j++)
            status = note_swept(erasure, wiring.locations[j].store, NULL);
        wiring_leave(&wiring, call);
    }
    return status;
}

static bool is_among(const struct location *location, const struct wiring *wiring)
{
    for (size_t i = 0; i < wiring->location_count; i++)
        if (!strcmp(text_of(location->address), text_of(wiring->locations[i].address)))
            return true;
    return false;
}

/* A slot that is being erased too has no more need of the former save that it was split from. */
static void drop_erased_heirs(struct wiring *wiring, const ks_value *slots)
{
    for (struct heir **link = &wiring->heirs, *heir; (heir = *link);) {
        if (!ks_object_get(slots, heir->slot.text)) {
            link = &heir->next;
            continue;
        }
        *link = heir->next;
        location_close(&heir->present);
        free(heir);
    }
}

/* The oldest location goes first, so that a crash brings no former save to light. */
static ks_status erase_locations(struct erasure *erasure, const struct wiring *wiring,
                                 const struct wiring *anothers, ks_call *call, bool *found,
                                 ks_error **err)
{
    bool any_stays = false;
    for (size_t i = wiring->location_count; i-- > 0;) {
        const struct location *location = &wiring->locations[i];
        bool stays = false;
        if (is_among(location, anothers))
            continue;
        TRY(former_must_stay(wiring, call, location, &stays, err));
        any_stays |= stays;
        if (stays)
            continue;
        /* The slot must not go back to a former save that stays for the sake of others. */
        enum erasing erasing = !erasure->is_real     ? ERASE_NOTHING
                               : i == 0 && any_stays ? ERASE_BEHIND_TOMBSTONE
                                                     : ERASE_ALL;
        TRY(location_erase(location, call, erasing, found, err));
        TRY(note_swept(erasure, location->store, text_of(location->name)));
    }
    return ks_object_put(&erasure->addresses, text_of(wiring->locations->address),
                         ks_value_new_null());
}

/* `profile` and `file`, which is a conflict copy, may be NULL. */
static ks_status report_erased(struct erasure *erasure, const char *slot, const char *profile,
                               const char *file)
{
    ks_member members[3] = {{"slot", ks_value_new_text(slot)}};
    size_t count = 1;
    if (profile)
        members[count++] = (ks_member){"profile", ks_value_new_text(profile)};
    if (file)
        members[count++] = (ks_member){"file", ks_value_new_text(file)};
    return ks_array_append(&erasure->erased, ks_value_new_members(members, count));
}

/* A write to any other slot, by any release, would have changed or voided "written_as". */
static ks_status was_written_as(const struct wiring *wiring, ks_call *call,
                                const struct location *copy, bool *is_proven)
{
    ks_value *meta;
    ks_status status = ancestry_read(wiring, call, copy, &meta);
    *is_proven = false;
    if (status == KS_OK && !strcmp(ks_value_get_text(meta, "/written_as", ""), wiring->slot.text)) {
        status = copy_check_game(wiring, call, meta, NULL);
        *is_proven = status == KS_OK;
    }
    ks_value_release(meta);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

static ks_status erase_copy_at(struct erasure *erasure, const struct location *copy, ks_call *call,
                               bool *found, ks_error **err)
{
    TRY(location_erase(copy, call, erasure->is_real ? ERASE_ALL : ERASE_NOTHING, found, err));
    TRY(note_swept(erasure, copy->store, text_of(copy->name)));
    return ks_object_put(&erasure->addresses, text_of(copy->address), ks_value_new_null());
}

/* Under a name that a slot could have, a copy may after all be one, unless its frame says not. */
static ks_status erase_copy(struct erasure *erasure, const struct selection *selection,
                            const struct wiring *wiring, ks_call *call, const char *name,
                            ks_error **err)
{
    struct location copy;
    ks_value *users = NULL;
    ks_status status = location_named(&copy, wiring->locations->store, name);
    if (status == KS_OK)
        status = location_users(erasure->stores, call, &copy, &users);
    const char *slot = ks_value_get_text(users, "/0/slot", NULL);
    bool goes_as_slot = slot && ks_object_get(selection->slots, slot);
    bool is_copy = !slot, found = false;
    if (status == KS_OK && slot && !goes_as_slot)
        status = was_written_as(wiring, call, &copy, &is_copy);
    if (status == KS_OK && is_copy)
        status = erase_copy_at(erasure, &copy, call, &found, err);
    else if (status == KS_OK && !goes_as_slot)
        status = ks_call_warn_at(call, NULL,
                                 "slot \"%s\" seems to be a conflict copy of \"%s\", and is erased "
                                 "only if the pattern covers it",
                                 slot, wiring->slot.text);
    if (status == KS_OK && found)
        status = report_erased(erasure, wiring->slot.text, selection->profile, name);
    ks_value_release(users);
    location_close(&copy);
    return status;
}

static ks_status wiring_open_as(struct wiring *wiring, struct stores *stores, ks_call *call,
                                const ks_value *provided, const char *slot, ks_error **err)
{
    ks_value *own = call->provided;
    call->provided = (ks_value *)provided;
    ks_status status = wiring_open(wiring, stores, call, slot, NULL, err);
    call->provided = own;
    return status;
}

/* What another profile would find too, such as the settings, is not this profile's to erase. */
static ks_status erase_slot(struct erasure *erasure, const struct selection *selection,
                            ks_call *call, const char *slot, ks_error **err)
{
    struct wiring wiring, anothers = {0};
    bool found = false;
    ks_status status = wiring_open(&wiring, erasure->stores, call, slot, NULL, err);
    if (status == KS_OK && selection->profile)
        status = wiring_open_as(&anothers, erasure->stores, call, selection->as_another, slot, err);
    drop_erased_heirs(&wiring, selection->slots);
    bool is_own = status == KS_OK && !is_among(wiring.locations, &anothers);
    const ks_value *copies = ks_object_get(selection->copies, slot);
    for (size_t i = 0; is_own && status == KS_OK && i < ks_value_count(copies); i++)
        status =
            erase_copy(erasure, selection, &wiring, call, text_of(ks_value_at(copies, i)), err);
    if (status == KS_OK && is_own)
        status = wiring_error(&wiring,
                              erase_locations(erasure, &wiring, &anothers, call, &found, err), err);
    if (status == KS_OK && found)
        status = report_erased(erasure, slot, selection->profile, NULL);
    wiring_close(&anothers);
    wiring_leave(&wiring, call);
    return status;
}

static ks_status define_profile(ks_value **provided, const char *id)
{
    return ks_value_set(provided, "/" PROFILE_VARIABLE, ks_value_new_text(id), NULL);
}

static ks_status erase_saves_of(struct erasure *erasure, ks_call *call, const char *profile,
                                ks_error **err)
{
    ks_value *own = ks_value_retain(call->provided), *as_another = ks_value_retain(own);
    ks_status status = define_profile(&call->provided, profile);
    if (status == KS_OK)
        status = define_profile(&as_another, strcmp(profile, NO_PROFILE) != 0 ? NO_PROFILE : "1");
    struct selection selection = {.profile = profile, .as_another = as_another};
    if (status == KS_OK)
        status = find_erasable(erasure, call, "*", &selection, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(selection.slots); i++)
        status = note_failure(
            erasure, call, erase_slot(erasure, &selection, call, key_at(selection.slots, i), err),
            err);
    value_assign(&call->provided, own);
    ks_value_release(own);
    ks_value_release(as_another);
    selection_clear(&selection);
    return status;
}

/* A profile's record goes last, so that the profile is listed for as long as any of it is left. */
static ks_status erase_named(struct erasure *erasure, ks_call *call,
                             const struct selection *selection, const char *slot, ks_error **err)
{
    struct host *host = call->host;
    const char *profile = is_slot_name(slot) ? profile_of(&host->manifest, slot) : NULL;
    size_t failures = erasure->failures;
    if (profile)
        TRY(erase_saves_of(erasure, call, profile, err));
    if (erasure->failures > failures)
        return KS_OK;
    TRY(erase_slot(erasure, selection, call, slot, err));
    bool was_current =
        profile && !strcmp(profile, ks_value_get_text(call->provided, "/" PROFILE_VARIABLE, ""));
    return was_current && erasure->is_real
               ? host_register(host, &host->provided, PROFILE_VARIABLE, NULL)
               : KS_OK;
}

/* Where every profile is to go, the rest of the pattern must not fail for want of a current one. */
static ks_status stand_in_for_profile(struct erasure *erasure, ks_call *call, const char *pattern)
{
    const struct manifest *manifest = &call->host->manifest;
    const ks_value *keys = manifest_slots(manifest);
    const char *family = manifest_profiles(manifest);
    bool is_needed = false;
    if (!family || !strstr(pattern, family) || ks_object_get(call->provided, PROFILE_VARIABLE))
        return KS_OK;
    for (size_t i = 0; i < ks_value_count(keys) && !is_needed; i++) {
        struct wiring wiring;
        struct name slot = manifest_any_slot(manifest, key_at(keys, i));
        ks_error *error = NULL;
        wiring_open(&wiring, erasure->stores, call, slot.text, NULL, &error);
        wiring_leave(&wiring, call);
        is_needed = ks_error_reason(error) && !strcmp(ks_error_reason(error), UNDEFINED_VARIABLE);
        ks_error_free(error);
    }
    return is_needed ? define_profile(&call->provided, NO_PROFILE) : KS_OK;
}

static ks_status erase(struct erasure *erasure, ks_call *call, const char *pattern, ks_error **err)
{
    if (!pattern)
        return ks_error_set(err, KS_MISUSE, NULL, "erasing needs a pattern; \"*\" is every slot");
    if (!erasure->erased || !erasure->addresses)
        return KS_NO_MEMORY;
    TRY(pattern_check(&call->host->manifest, pattern, err));
    TRY(stand_in_for_profile(erasure, call, pattern));
    struct selection selection = {0};
    ks_status status = find_erasable(erasure, call, pattern, &selection, err);
    for (size_t i = 0; status == KS_OK && i < ks_value_count(selection.slots); i++)
        status = note_failure(
            erasure, call, erase_named(erasure, call, &selection, key_at(selection.slots, i), err),
            err);
    selection_clear(&selection);
    for (struct swept *swept = erasure->swept; erasure->is_real && swept; swept = swept->next)
        if (status == KS_OK)
            status = note_failure(erasure, call,
                                  store_erase_traces(swept->store, call, swept->names, err), err);
    return status == KS_OK ? error_share(err, erasure->failure) : status;
}

static void erasure_free(struct erasure *erasure)
{
    for (struct swept *swept; (swept = erasure->swept);) {
        erasure->swept = swept->next;
        ks_value_release(swept->names);
        free(swept);
    }
    ks_error_free(erasure->failure);
    ks_value_release(erasure->addresses);
    ks_value_release(erasure->erased);
}

ks_status has_remains(struct stores *stores, ks_call *call, const char *pattern, bool *remain)
{
    struct erasure erasure = {stores, false, ks_value_new_array(), ks_value_new_object()};
    ks_error *error = NULL;
    ks_status status = erase(&erasure, call, pattern, &error);
    *remain = ks_value_count(erasure.erased) > 0;
    value_assign(&call->warnings, NULL);
    ks_error_free(error);
    erasure_free(&erasure);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

ks_status ks_context_erase(ks_context *context, const char *pattern, uint32_t flags,
                           ks_value **report, ks_error **err)
{
    ks_call call;
    if (report)
        *report = NULL;
    TRY(flags_check(flags, KS_ERASE_DRY_RUN, err));
    TRY(guard_direct_call(&context->host, &context->queue, err));
    queue_wait_for_earlier(&context->queue); /* A queued save would bring the data back. */
    call_begin(&call, &context->host);
    struct erasure erasure = {&context->stores, !(flags & KS_ERASE_DRY_RUN), ks_value_new_array(),
                              ks_value_new_object(), .queue = &context->queue};
    ks_status status = error_ensure(&call.error, erase(&erasure, &call, pattern, &call.error));
    if (erasure.is_real)
        slots_forget(&context->queue, erasure.addresses);

    ks_member members[] = {{"erased", ks_value_retain(erasure.erased)},
                           {"warnings", list_or_empty(call.warnings)}};
    ks_value *made = ks_value_new_members(members, COUNT(members));
    if (status != KS_OK)
        ks_error_attach(&call.error, made);
    else if (report && !(*report = ks_value_retain(made)))
        status = KS_NO_MEMORY;
    ks_value_release(made);
    erasure_free(&erasure);
    return call_end(&call, status, err);
}
