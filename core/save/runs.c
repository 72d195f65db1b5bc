/*
 * Giving each write its place in a run. value/lineage.h says what runs are.
 *
 * No place may ever be given twice, or a fork could pass for a descendant. So a run's id is random
 * and is stored nowhere but in saves, and a write carries on a run only from the last place that
 * this context gave out at that location. Anything else begins a new run.
 */
#include "save.h"

#include "platform/platform.h"
#include "portable/entropy.h"
#include "value/lineage.h"

#include <inttypes.h>

/* Each has 6 random bits. */
enum { ID_LETTERS = 11 };

const ks_value *draft_parent(const struct draft *draft)
{
    return draft->parent ? draft->parent : draft->previous->meta;
}

static ks_status put_or_remove(ks_value **meta, const char *name, const ks_value *item)
{
    return item ? ks_object_put(meta, name, ks_value_retain(item)) : object_drop(meta, name);
}

ks_status writer_stamp(const struct wiring *wiring, ks_call *call)
{
    if (!format_stores(wiring->formats, "runs") || call->purpose != KS_PURPOSE_STORAGE)
        return KS_OK;
    TRY(object_drop(&call->meta, "run"));
    TRY(put_or_remove(&call->meta, "written_by", ks_object_get(call->host->manifest.root, "game")));
    return ks_object_put(&call->meta, "written_as", ks_value_new_text(wiring->slot.text));
}

/* With no randomness to be had there is no id, and the write is a run by itself. */
static ks_status new_id(ks_value **id)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    uint8_t random[ID_LETTERS];
    char text[ID_LETTERS + 1] = "";
    if (!entropy_read(random, sizeof random))
        return KS_OK;
    for (size_t i = 0; i < ID_LETTERS; i++)
        text[i] = letters[random[i] % (sizeof letters - 1)];
    *id = ks_value_new_text(text);
    return *id ? KS_OK : KS_NO_MEMORY;
}

/* `last_writes` has, for each location's address, the {run: place} that was given out last. */
static ks_status take_place(struct draft *draft, const ks_value *run, uint64_t place)
{
    struct stores *stores = draft->wiring->stores;
    const char *address = text_of(draft->wiring->locations->address);
    ks_value *taken = ks_value_new_members(&(ks_member){text_of(run), ks_value_new_u64(place)}, 1);
    monitor_enter(stores->lock);
    if (!stores->last_writes)
        stores->last_writes = ks_value_new_object();
    bool is_next = lineage_count(ks_object_get(stores->last_writes, address), run) + 1 == place;
    ks_status status = !taken || !stores->last_writes ? KS_NO_MEMORY
                       : is_next
                           ? ks_object_put(&stores->last_writes, address, ks_value_retain(taken))
                           : KS_OK;
    monitor_leave(stores->lock);
    ks_value_release(taken);
    if (status == KS_OK && is_next) {
        value_assign(&draft->run, run);
        draft->place = place;
    }
    return status;
}

/* Of a draft's proposals only the last is stored, so they can all have one place. */
static ks_status find_place(struct draft *draft)
{
    const ks_value *parent = draft_parent(draft), *run = ks_object_get(parent, "run");
    uint64_t next = lineage_count(ks_object_get(parent, "runs"), run) + 1;
    if (draft->place == 1 ||
        (draft->place == next && ks_value_equal(draft->run, run, KS_EQUAL_DEFAULT)))
        return KS_OK;
    value_assign(&draft->run, NULL);
    draft->place = 0;
    if (next > 1)
        TRY(take_place(draft, run, next));

    ks_value *id = NULL;
    ks_status status = draft->run ? KS_OK : new_id(&id);
    if (id)
        status = take_place(draft, id, 1);
    ks_value_release(id);
    return status;
}

/* The run goes last, as the newest. */
static ks_status add_own_run(const struct draft *draft, ks_value **runs)
{
    const char *run = text_of(draft->run);
    if (!ks_value_equal(ks_object_key(*runs, ks_value_count(*runs) - 1), draft->run,
                        KS_EQUAL_DEFAULT))
        TRY(object_drop(runs, run));
    return ks_object_put(runs, run, ks_value_new_u64(draft->place));
}

/* It is that of the save that the value was made from. A new one is named for where it begins. */
static ks_status stamp_playthrough(const struct draft *draft, ks_call *call)
{
    const ks_value *source = draft->parent ? draft->parent : call->meta;
    if (ks_object_get(source, "id") && !draft->starts_afresh) {
        ks_value *playthrough = ks_value_retain(ks_object_get(source, "playthrough"));
        ks_status status = put_or_remove(&call->meta, "playthrough", playthrough);
        ks_value_release(playthrough);
        return status;
    }
    ks_buffer name = {0};
    ks_buffer_format(&name, "%s.%" PRIu64, draft->run ? text_of(draft->run) : "",
                     draft->run ? draft->place : order_of(call->meta));
    return ks_object_put(&call->meta, "playthrough", text_take(&name));
}

ks_status runs_stamp(struct draft *draft, ks_call *call)
{
    if (!format_stores(draft->wiring->formats, "runs"))
        return KS_OK;
    TRY(find_place(draft));
    TRY(writer_stamp(draft->wiring, call));
    TRY(stamp_playthrough(draft, call));
    TRY(put_or_remove(&call->meta, "run", draft->run));
    ks_value *runs;
    ks_status status = lineage_join(draft_parent(draft), draft->second_parent, &runs);
    if (status == KS_OK && draft->run)
        status = add_own_run(draft, &runs);
    if (status == KS_OK)
        status = ks_object_put(&call->meta, "runs", ks_value_retain(runs));
    ks_value_release(runs);
    return status;
}
