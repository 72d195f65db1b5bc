/*
 * profile.h. A profile is a numbered member of the family that the manifest's `profiles` names. Its
 * value, the *record*, is {"name", "used"}, where the highest `used` was switched to last.
 */
#include "menu.h"

#include "save/sync.h"

#include <keepsake/profile.h>

#include <stdio.h>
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

static ks_status find_family(const struct manifest *manifest, const char **family, ks_error **err)
{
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

static ks_status record_name(const struct manifest *manifest, uint32_t id, struct name *slot,
                             ks_error **err)
{
    const char *family;
    TRY(find_family(manifest, &family, err));
    return id && manifest_member(manifest, family, id, slot) ? KS_OK : no_such_profile(id, err);
}

/* Records */

/* A record is a name and no progress, so an earlier one always beats none. */
static ks_value *record_overrides(void)
{
    ks_member members[] = {{"recover", ks_value_new_bool(true)}};
    return ks_value_new_members(members, COUNT(members));
}

/* Clear `record` even after a failure. */
static ks_status record_load(struct task *task, ks_call *call, const char *slot,
                             struct save *record, ks_error **err)
{
    struct wiring wiring;
    ks_value *overrides = record_overrides();
    if (!overrides)
        return KS_NO_MEMORY;
    ks_status status = wiring_open(&wiring, task->stores, call, slot, overrides, err);
    if (status == KS_OK)
        status = load_save(&wiring, &(struct txn){call}, &(struct save){0}, record);
    wiring_leave(&wiring, call);
    value_assign(&call->warnings, NULL);
    ks_value_release(overrides);
    return status;
}

struct edit {
    uint32_t id;
    const char *pointer;
    const ks_value *item;
    bool is_new; /* There must be no record yet. If there is, the answer is KS_CONFLICT. */
};

static ks_status propose_edit(struct write *write, void *user, ks_error **err)
{
    const struct edit *edit = user;
    struct draft *draft = write->drafts;
    if (edit->is_new != (draft->stored.state == KS_STATE_MISSING))
        return edit->is_new ? KS_CONFLICT : no_such_profile(edit->id, err);
    if (draft->stored.state == KS_STATE_REFUSED)
        return check_unprotected(draft->wiring, draft->stored.problem, err);

    ks_value *record = ks_value_retain(draft_value(draft));
    ks_status status = ks_value_set(&record, edit->pointer, ks_value_retain(edit->item), err);
    struct proposal proposal = draft_proposal(draft, record, NULL);
    proposal.only_if_different = !edit->is_new;
    if (status == KS_OK)
        status = draft_propose(draft, write->call, &proposal, err);
    ks_value_release(record);
    return status;
}

static ks_status record_edit(struct task *task, ks_call *call, struct edit edit, ks_error **err)
{
    struct name slot;
    TRY(record_name(&call->host->manifest, edit.id, &slot, err));
    ks_value *overrides = record_overrides();
    ks_status status = overrides
                           ? task_write(task, call, slot.text, overrides, propose_edit, &edit, err)
                           : KS_NO_MEMORY;
    ks_value_release(overrides);
    return status;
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

static ks_status add_profile(struct profiles *profiles, ks_call *call, uint32_t id,
                             const struct save *record)
{
    uint32_t current = id_of(ks_value_get_text(call->provided, "/" PROFILE_VARIABLE, ""));
    bool is_refused = record->state == KS_STATE_REFUSED;
    ks_member members[] = {
        {"id", ks_value_new_i64(id)},
        {"name", ks_value_new_text(ks_value_get_text(record->value, "/name", ""))},
        {"current", ks_value_new_bool(id == current)},
        {"problem", is_refused ? describe_problem(record->problem) : NULL},
    };
    ks_value *row = ks_value_new_members(members, COUNT(members) - !is_refused);
    profiles->all[profiles->count++] =
        (struct profile){id, ks_value_get_u64(record->value, "/used", 0), row};
    return row ? KS_OK : KS_NO_MEMORY;
}

/* Free them even after a failure. */
static ks_status profiles_read(struct profiles *profiles, struct task *task, ks_call *call,
                               ks_error **err)
{
    const char *family;
    ks_value *slots;
    TRY(find_family(&call->host->manifest, &family, err));
    ks_status status = slots_matching(task->stores, call, family, NAMES_OF_SAVES, &slots, err);
    profiles->all = calloc(ks_value_count(slots) + 1, sizeof *profiles->all);
    if (!profiles->all)
        status = KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(slots); i++) {
        struct name slot;
        struct save record = {0};
        uint32_t id = id_of(key_at(slots, i) + strlen(family) - 1);
        if (record_name(&call->host->manifest, id, &slot, NULL) != KS_OK)
            continue;
        status = record_load(task, call, slot.text, &record, err);
        if (status == KS_OK && record.state != KS_STATE_MISSING)
            status = add_profile(profiles, call, id, &record);
        save_clear(&record);
    }
    if (profiles->count > 0)
        qsort(profiles->all, profiles->count, sizeof *profiles->all, last_used_first);
    ks_value_release(slots);
    return status;
}

static ks_status list_profiles(struct task *task, ks_call *call, ks_error **err)
{
    struct profiles profiles = {0};
    ks_status status = profiles_read(&profiles, task, call, err);
    if (status == KS_OK && !(task->result = ks_value_new_array()))
        status = KS_NO_MEMORY;
    for (size_t i = 0; status == KS_OK && i < profiles.count; i++)
        status = ks_array_append(&task->result, ks_value_retain(profiles.all[i].row));
    profiles_free(&profiles);
    return status;
}

ks_status ks_profile_list(ks_context *context, ks_value **list, ks_error **err)
{
    return task_run(context_task(context, list_profiles, NULL, 0), list, err);
}

ks_status ks_profile_list_async(ks_context *context, ks_result_fn *done, void *user, ks_error **err)
{
    return task_queue(context_task(context, list_profiles, NULL, 0), done, user, err);
}

/* Changing */

static struct task *profile_task(ks_context *context, task_fn *run, uint32_t id)
{
    struct task *task =
        context_write_task(context, run, manifest_profiles(&context->host.manifest), NULL);
    if (task)
        task->number = id;
    return task;
}

/* A task whose value is `name`. */
static ks_status naming_task(ks_context *context, task_fn *run, uint32_t id, const char *name,
                             struct task **task, ks_error **err)
{
    *task = NULL;
    if (!name || strlen(name) > LONGEST_PROFILE_NAME)
        return ks_error_format(err, name ? KS_TOO_LARGE : KS_MISUSE, NULL,
                               "a profile needs a name, of at most %d bytes", LONGEST_PROFILE_NAME);
    ks_value *text = ks_value_new_text_mended(ks_span_of(name));
    if (text && (*task = profile_task(context, run, id)))
        value_assign(&(*task)->value, text);
    ks_value_release(text);
    return KS_OK;
}

/* KS_CONFLICT if the number has a record, or a history or saves that a new player would inherit. */
static ks_status check_unused(struct task *task, ks_call *call, uint32_t id, ks_error **err)
{
    struct name slot;
    struct save record = {0};
    TRY(record_name(&call->host->manifest, id, &slot, err));
    ks_status status = record_load(task, call, slot.text, &record, err);
    ks_status problem = ks_error_status(record.problem);
    if (problem == KS_UNAVAILABLE || problem == KS_BUSY || problem == KS_CONFIG)
        status = error_share(err, record.problem);
    bool is_taken = record.state != KS_STATE_MISSING;
    save_clear(&record);
    if (status == KS_OK && !is_taken)
        status = has_remains(task->stores, call, slot.text, &is_taken);
    return status == KS_OK && is_taken ? KS_CONFLICT : status;
}

static ks_value *describe_id(uint32_t id)
{
    ks_member member = {"id", ks_value_new_i64(id)};
    return ks_value_new_members(&member, 1);
}

static ks_status create(struct task *task, ks_call *call, ks_error **err)
{
    ks_status status = KS_CONFLICT;
    for (uint32_t id = 1; status == KS_CONFLICT; id++) {
        error_clear(err);
        ks_value *result = describe_id(id); /* First, so that nothing can fail once it is stored. */
        status = result ? check_unused(task, call, id, err) : KS_NO_MEMORY;
        if (status == KS_OK)
            status = record_edit(task, call, (struct edit){id, "/name", task->value, true}, err);
        value_assign(&task->result, result);
        ks_value_release(result);
    }
    return status;
}

ks_status ks_profile_create(ks_context *context, const char *name, uint32_t *id, ks_error **err)
{
    struct task *task;
    ks_value *result;
    *id = 0;
    TRY(naming_task(context, create, 0, name, &task, err));
    ks_status status = task_run(task, &result, err);
    *id = (uint32_t)ks_value_get_u64(result, "/id", 0);
    ks_value_release(result);
    return status;
}

ks_status ks_profile_create_async(ks_context *context, const char *name, ks_result_fn *done,
                                  void *user, ks_error **err)
{
    struct task *task;
    TRY(naming_task(context, create, 0, name, &task, err));
    return task_queue(task, done, user, err);
}

static ks_status rename_profile(struct task *task, ks_call *call, ks_error **err)
{
    return record_edit(task, call, (struct edit){task->number, "/name", task->value}, err);
}

ks_status ks_profile_rename(ks_context *context, uint32_t id, const char *name, ks_error **err)
{
    struct task *task;
    TRY(naming_task(context, rename_profile, id, name, &task, err));
    return task_run(task, NULL, err);
}

/* Switching */

/* The variable changes on the game's thread, so that the game knows whose each request is. */
static ks_status define_profile(struct task *task)
{
    char id[sizeof "4294967295"];
    struct host *host = task->stores->host;
    played_clear(task->stores); /* What the last player loaded says nothing of this one's game. */
    snprintf(id, sizeof id, "%lu", (unsigned long)task->number);
    ks_value *text = ks_value_new_text(id);
    ks_status status =
        text ? host_register(host, &host->provided, PROFILE_VARIABLE, text) : KS_NO_MEMORY;
    ks_value_release(text);
    return status;
}

/* A record that does not load must not keep its player from their saves. */
static ks_status switch_to(struct task *task, ks_call *call, const struct profile *last,
                           ks_error **err)
{
    struct name slot;
    struct save record = {0};
    uint32_t id = task->number = task->number ? task->number : last->id;
    TRY(record_name(&call->host->manifest, id, &slot, err));
    ks_status status = record_load(task, call, slot.text, &record, err);
    ks_state state = record.state;
    save_clear(&record);
    TRY(status == KS_OK && state == KS_STATE_MISSING ? no_such_profile(id, err) : status);

    task->hand_over = define_profile;
    ks_value *used = ks_value_new_u64(last->used + 1), *result = describe_id(id);
    status = used && result ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK && id != last->id && state != KS_STATE_REFUSED)
        status = record_edit(task, call, (struct edit){id, "/used", used}, err);
    value_assign(&task->result, result);
    ks_value_release(result);
    ks_value_release(used);
    return status;
}

static ks_status switch_profile(struct task *task, ks_call *call, ks_error **err)
{
    struct profiles profiles = {0};
    ks_status status = profiles_read(&profiles, task, call, err);
    if (status == KS_OK && profiles.count > 0)
        status = switch_to(task, call, profiles.all, err);
    else if (status == KS_OK)
        status = ks_error_set(err, KS_MISSING, NULL, "there is no profile yet");
    profiles_free(&profiles);
    return status;
}

ks_status ks_profile_switch(ks_context *context, uint32_t id, ks_error **err)
{
    return task_run(profile_task(context, switch_profile, id), NULL, err);
}

ks_status ks_profile_switch_async(ks_context *context, uint32_t id, ks_result_fn *done, void *user,
                                  ks_error **err)
{
    struct task *task = profile_task(context, switch_profile, id);
    if (task)
        task->saves = id != KS_PROFILE_LAST; /* So finding no profile yet fails no flush. */
    return task_queue(task, done, user, err);
}

ks_status ks_profile_erase(ks_context *context, uint32_t id, uint32_t flags, ks_value **report,
                           ks_error **err)
{
    struct name slot;
    if (report)
        *report = NULL;
    TRY(record_name(&context->host.manifest, id, &slot, err));
    return ks_context_erase(context, slot.text, flags, report, err);
}
