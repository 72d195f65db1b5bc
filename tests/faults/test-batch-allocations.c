/* Fails each allocation of a batch on plain files, and of whoever comes upon one half done. */
#include "famine.h"
#include "files/interrupted.h"

#include <stdio.h>

typedef ks_status operation_fn(ks_context *context, ks_slot **slots);

static ks_status commit_a_batch(ks_context *context, ks_slot **slots)
{
    return ks_batch_update(slots, MEMBERS, advance_all, NULL, NULL);
}

static ks_status load_the_last(ks_context *context, ks_slot **slots)
{
    ks_status status = ks_slot_reload(slots[2], NULL);
    CU_ASSERT(status != KS_OK || store_count(slots[2]) == 2);
    return status;
}

static ks_status list_them(ks_context *context, ks_slot **slots)
{
    ks_value *listed = NULL;
    ks_status status = ks_context_list(context, NULL, 0, &listed, NULL);
    CU_ASSERT(status != KS_OK || ks_value_count(listed) == MEMBERS);
    ks_value_release(listed);
    return status;
}

static ks_status erase_another(ks_context *context, ks_slot **slots)
{
    return ks_context_erase(context, "game-other", 0, NULL, NULL);
}

/* Whether an allocation failed. */
static bool attempt(operation_fn *operation, size_t spared)
{
    fixture_end();
    fixture_begin();
    interrupt_a_batch();
    scratch_write_text("saves/.game-other.sav.1f4-7ffe10.keepsake-tmp", "half");
    ks_context *context = store_context(BATCHES, "");
    ks_slot **slots = open_members(context, MEMBERS);
    famine_begin(spared);
    ks_status status = operation(context, slots);
    bool starved = famine_end();
    CU_ASSERT(status == KS_OK || (starved && status == KS_NO_MEMORY));

    slots = open_members(store_context(PLAIN, ""), MEMBERS);
    for (size_t i = 0; i < MEMBERS; i++)
        CU_ASSERT_EQUAL(store_count(slots[i]),
                        operation == commit_a_batch && status == KS_OK ? 3 : 2);
    return starved;
}

static void sweep(operation_fn *operation)
{
    size_t spared = 0;
    while (attempt(operation, spared))
        spared++;
    printf("(%zu allocations) ", spared);
    CU_ASSERT(spared > 0);
}

static void a_batch_that_must_first_finish_another_is_all_or_nothing(void)
{
    sweep(commit_a_batch);
}

static void a_reader_fails_or_sees_the_whole_batch(void)
{
    sweep(load_the_last);
    sweep(list_them);
}

static void an_erasure_harms_no_batch(void)
{
    sweep(erase_another);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_batch_that_must_first_finish_another_is_all_or_nothing),
        TEST(a_reader_fails_or_sees_the_whole_batch),
        TEST(an_erasure_harms_no_batch),
    };
    scratch_in_memory();
    return SUITE_RUN("batch-allocations", tests);
}
