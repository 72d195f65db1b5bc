/*
 * profile.h. A profile is a numbered member of the family that the manifest's `profiles` names. Its
 * value, the *record*, is {"name", "used"}, where the highest `used` was switched to last.
 */
#include "menu.h"

#include <keepsake/profile.h>

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PROFILE_NAME = 1024 };

const char *profile_of(const struct manifest *manifest, const char *slot)
{
    const char *family = manifest_profiles(manifest);
    struct name key;
    bool is_record = family && manifest_find_key(manifest, slot, &key) && !strcmp(key.text, family);
    return is_record ? slot + strlen(family) - 1 : NULL;
}

static ks_status find_family(const ks_context *context, const char **family, ks_error **err)
{
    const struct manifest *manifest = &context->host.manifest;
    if ((*family = manifest_profiles(manifest)))
        return KS_OK;
    ks_error_format(err, KS_CONFIG, NULL, "%s has no \"profiles\"", text_of(manifest->label));
    return KS_CONFIG;
}

static ks_status no_such_profile(uint32_t id, ks_error **err)
{
    ks_error_format(err, KS_MISSING, NULL, "there is no profile %lu", (unsigned long)id);
    return KS_MISSING;
}

static ks_status record_name(const ks_context *context, uint32_t id, struct name *slot,
                             ks_error **err)
{
    const char *family;
    TRY(find_family(context, &family, err));
    return id && manifest_member(&context->host.manifest, family, id, slot)
               ? KS_OK
               : no_such_profile(id, err);
}

/* A record is a name and no progress, so an earlier one always beats none. */
static ks_status open_record(ks_context *context, uint32_t id, ks_slot **slot, ks_error **err)
{
    struct name name;
    *slot = NULL;
    TRY(record_name(context, id, &name, err));
    ks_member members[] = {{"create", ks_value_new_bool(false)},
                           {"recover", ks_value_new_bool(true)}};
    ks_value *overrides = ks_value_new_members(members, COUNT(members));
    ks_slot_options options = {sizeof options, .overrides = overrides};
    ks_status status =
        overrides ? ks_slot_open(context, name.text, &options, slot, err) : error_no_memory(err);
    ks_value_release(overrides);
    return status;
}

/* A change that failed has been reported, so closing is not to pin it. */
static ks_status close_record(ks_slot *slot, ks_status status)
{
    if (slot && ks_slot_unsaved(slot))
        ks_slot_reload(slot, NULL);
    ks_slot_close(slot, NULL);
    return status;
}

static ks_status open_existing(ks_context *context, uint32_t id, ks_slot **slot, ks_error **err)
{
    TRY(open_record(context, id, slot, err));
    return ks_slot_state(*slot) == KS_STATE_MISSING ? no_such_profile(id, err) : KS_OK;
}

/* Listing */

struct profile {
    uint32_t id;
    uint64_t used;
    ks_value *row;
};

struct profiles {
    struct profile *all; /* The one used last comes first. */
    size_t count;
};

static void profiles_free(struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        ks_value_release(profiles->all[i].row);
    free(profiles->all);
}

static int last_used_first(const void *a, const void *b)
{
    const struct profile *left = a, *right = b;
    if (left->used != right->used)
        return left->used < right->used ? 1 : -1;
    return left->id < right->id ? -1 : 1;
}

/* The number of the profile that `text` spells as ${profile} would; 0 if it is none. */
static uint32_t id_of(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return *text != '0' && digits < 10 && !text[digits] ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static ks_status read_profile(ks_context *context, struct profile *profile, ks_error **err)
{
    ks_slot *slot;
    TRY(open_record(context, profile->id, &slot, err));
    ks_value *provided = host_snapshot(&context->host, &context->host.provided);
    uint32_t current = id_of(ks_value_get_text(provided, "/" PROFILE_VARIABLE, ""));
    ks_value_release(provided);

    bool is_refused = ks_slot_state(slot) == KS_STATE_REFUSED;
    ks_member members[] = {
        {"id", ks_value_new_i64(profile->id)},
        {"name", ks_value_new_text(ks_value_get_text(ks_slot_value(slot), "/name", ""))},
        {"current", ks_value_new_bool(profile->id == current)},
        {"problem", is_refused ? describe_problem(ks_slot_problem(slot)) : NULL},
    };
    profile->used = ks_value_get_u64(ks_slot_value(slot), "/used", 0);
    profile->row = ks_value_new_members(members, COUNT(members) - !is_refused);
    return close_record(slot, profile->row ? KS_OK : error_no_memory(err));
}

/* Free them even after a failure. */
static ks_status profiles_read(struct profiles *profiles, ks_context *context, ks_error **err)
{
    const char *family;
    ks_value *rows;
    TRY(find_family(context, &family, err));
    TRY(ks_context_list(context, family, 0, &rows, err));
    profiles->all = calloc(ks_value_count(rows) + 1, sizeof *profiles->all);
    ks_status status = profiles->all ? KS_OK : error_no_memory(err);
    for (size_t i = 0; profiles->all && status == KS_OK && i < ks_value_count(rows); i++) {
        struct name record;
        uint32_t id =
            id_of(ks_value_get_text(ks_value_at(rows, i), "/slot", "") + strlen(family) - 1);
        if (record_name(context, id, &record, NULL) != KS_OK)
            continue;
        profiles->all[profiles->count].id = id;
        status = read_profile(context, &profiles->all[profiles->count++], err);
    }
    if (profiles->count > 0)
        qsort(profiles->all, profiles->count, sizeof *profiles->all, last_used_first);
    ks_value_release(rows);
    return status;
}

ks_status ks_profile_list(ks_context *context, ks_value **list, ks_error **err)
{
    struct profiles profiles = {0};
    ks_status status = profiles_read(&profiles, context, err);
    *list = status == KS_OK ? ks_value_new_array() : NULL;
    for (size_t i = 0; *list && i < profiles.count; i++)
        if (ks_array_append(list, ks_value_retain(profiles.all[i].row)) != KS_OK)
            value_assign(list, NULL);
    profiles_free(&profiles);
    return status == KS_OK && !*list ? error_no_memory(err) : status;
}

/* Changing */

static ks_status new_name(const char *name, ks_value **text, ks_error **err)
{
    *text = NULL;
    if (!name || strlen(name) > LONGEST_PROFILE_NAME)
        return ks_error_format(err, name ? KS_TOO_LARGE : KS_MISUSE, NULL,
                               "a profile needs a name, of at most %d bytes", LONGEST_PROFILE_NAME);
    *text = ks_value_new_text_mended(ks_span_of(name));
    return *text ? KS_OK : error_no_memory(err);
}

/* Whether the number has a history, or saves with no record, that a new player would inherit. */
static ks_status has_remains(ks_context *context, uint32_t id, bool *remain)
{
    ks_value *report;
    ks_error *error = NULL;
    ks_status status = ks_profile_erase(context, id, KS_ERASE_DRY_RUN, &report, &error);
    *remain = ks_value_get(report ? report : ks_error_detail(error), "/erased/0");
    ks_value_release(report);
    ks_error_free(error);
    return status == KS_NO_MEMORY ? status : KS_OK;
}

/* KS_CONFLICT means that the number is taken. */
static ks_status claim(ks_context *context, uint32_t id, const ks_value *name, ks_error **err)
{
    ks_slot *slot;
    TRY(open_record(context, id, &slot, err));
    bool is_taken = ks_slot_state(slot) != KS_STATE_MISSING;
    ks_status problem = ks_error_status(ks_slot_problem(slot)), status = KS_OK;
    if (problem == KS_UNAVAILABLE || problem == KS_BUSY || problem == KS_CONFIG)
        status = error_share(err, ks_slot_problem(slot));
    if (status == KS_OK && !is_taken)
        status = has_remains(context, id, &is_taken);

    ks_value *record = ks_value_retain(ks_slot_value(slot));
    if (status == KS_OK)
        status =
            is_taken ? KS_CONFLICT : ks_value_set(&record, "/name", ks_value_retain(name), err);
    if (status == KS_OK)
        status = ks_slot_commit(slot, record, err);
    ks_value_release(record);
    return close_record(slot, status);
}

ks_status ks_profile_create(ks_context *context, const char *name, uint32_t *id, ks_error **err)
{
    ks_value *text;
    ks_error *error = NULL;
    *id = 0;
    TRY(new_name(name, &text, err));
    ks_status status = KS_CONFLICT;
    for (uint32_t number = 1; status == KS_CONFLICT; number++) {
        error_clear(&error);
        status = claim(context, number, text, &error);
        *id = status == KS_OK ? number : 0;
    }
    ks_value_release(text);
    return error_return(err, status, error);
}

ks_status ks_profile_rename(ks_context *context, uint32_t id, const char *name, ks_error **err)
{
    ks_value *text;
    ks_slot *slot;
    TRY(new_name(name, &text, err));
    ks_status status = open_existing(context, id, &slot, err);
    if (status == KS_OK)
        status = ks_slot_set(slot, "/name", ks_value_retain(text), err);
    ks_value_release(text);
    return close_record(slot, status);
}

/* A record that does not load must not keep its player from their saves. */
static ks_status switch_to(ks_context *context, uint32_t id, const struct profile *last,
                           ks_error **err)
{
    ks_slot *slot;
    ks_status status = open_existing(context, id, &slot, err);
    if (status == KS_OK) {
        const char *text = profile_of(&context->host.manifest, slot->wiring.slot.text);
        status = ks_context_define(context, PROFILE_VARIABLE, text, err);
    }
    if (status == KS_OK && id != last->id && ks_slot_state(slot) != KS_STATE_REFUSED)
        status = ks_slot_set(slot, "/used", ks_value_new_u64(last->used + 1), err);
    return close_record(slot, status);
}

ks_status ks_profile_switch(ks_context *context, uint32_t id, ks_error **err)
{
    struct profiles profiles = {0};
    ks_status status = profiles_read(&profiles, context, err);
    if (status == KS_OK && profiles.count > 0)
        status = switch_to(context, id ? id : profiles.all->id, profiles.all, err);
    else if (status == KS_OK)
        status = ks_error_set(err, KS_MISSING, NULL, "there is no profile yet");
    profiles_free(&profiles);
    return status;
}

ks_status ks_profile_erase(ks_context *context, uint32_t id, uint32_t flags, ks_value **report,
                           ks_error **err)
{
    struct name slot;
    if (report)
        *report = NULL;
    TRY(record_name(context, id, &slot, err));
    return ks_context_erase(context, slot.text, flags, report, err);
}
