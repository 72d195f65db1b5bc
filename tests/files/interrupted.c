#include "interrupted.h"

#include "common/files/lock.h"

#include <string.h>

ks_slot **open_members(ks_context *context, size_t count)
{
    ks_slot **slots = scratch_alloc(count * sizeof(ks_slot *));
    for (size_t i = 0; i < count; i++)
        slots[i] = fixture_slot(context, scratch_format("game-%u", (unsigned)i + 1));
    return slots;
}

ks_status advance_all(void *user, ks_value **values, size_t count, ks_error **err)
{
    int64_t next = ks_value_get_i64(*values, "/count", 0) + 1;
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < count; i++)
        status = ks_value_set_i64(&values[i], "/count", next, err);
    return status;
}

/* A writer of release 1.0 could do the same. */
static ks_status lock_the_second(void *lock, ks_value **values, size_t count, ks_error **err)
{
    ks_status status = files_lock(&(struct files_io){err}, scratch_path("saves/game-2.sav"), lock);
    return status == KS_OK ? advance_all(NULL, values, count, err) : status;
}

void interrupt_a_batch(void)
{
    ks_context *context = store_context("'root': 'saves', 'batches': true, 'timeout_ms': 0", "");
    ks_slot **slots = open_members(context, MEMBERS);
    files_handle lock = FILES_CLOSED;
    ASSERT_OK(ks_batch_update(slots, 2, advance_all, NULL, &failure));
    ASSERT_OK(ks_batch_update(slots, MEMBERS, lock_the_second, &lock, &failure));
    files_unlock(&lock);
    CU_ASSERT(strstr(fixture_show(fixture_keep(ks_slot_take_warnings(*slots))),
                     "the next write must finish it") != NULL);
    fixture_close(context);

    CU_ASSERT_EQUAL(store_count_in("saves/game-1.sav"), 2);
    CU_ASSERT_EQUAL(store_count_in("saves/game-2.sav"), 1);
    ASSERT_TEXT(scratch_list("saves"), ".keepsake game-1.sav game-2.sav");
}

const ks_value *snapshot_of(const char *folder)
{
    const char *names = scratch_list(folder);
    if (!names)
        return fixture_keep(ks_value_new_bytes(scratch_read(folder)));
    ks_value *children = ks_value_new_object();
    for (size_t size; (size = strcspn(names, " ")); names += size + (names[size] != 0)) {
        const char *name = scratch_format("%.*s", (int)size, names);
        const ks_value *child = snapshot_of(scratch_format("%s/%s", folder, name));
        ASSERT_OK(ks_object_put(&children, name, ks_value_retain(child)));
    }
    return fixture_keep(children);
}
