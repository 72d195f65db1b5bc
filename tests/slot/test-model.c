/* Random operations by two handles, with storage failing at random, against a simple model. */
#include "puppet.h"
#include "support/sample.h"

#include <stdio.h>
#include <string.h>

enum { SEEDS = 40, STEPS = 150, HISTORY = 2, MISSING = -1, DAMAGED = -2 };

/* A save is {"n": number}, so the model needs only the number. No two writes store the same one. */
struct model {
    int64_t stored;
    int64_t last_number;
    struct handle {
        ks_slot *slot;
        int64_t seen;
    } handles[2];
};

static const char *text_for(int64_t save)
{
    if (save < 0)
        return save == DAMAGED ? "{" : NULL;
    return scratch_format("{'n':%d}", (int)save);
}

static ks_status expect_write(struct model *model, struct handle *handle, int64_t number)
{
    if (puppet.commit_fails)
        return puppet.commit_fails;
    handle->seen = model->stored = number;
    return KS_OK;
}

static bool is_protected(const struct model *model, const struct handle *handle)
{
    return handle->seen == DAMAGED || model->stored == DAMAGED;
}

static void try_commit(struct model *model, struct handle *handle, bool in_background)
{
    int64_t number = ++model->last_number;
    ks_status expected = is_protected(model, handle)     ? KS_PROTECTED
                         : handle->seen != model->stored ? KS_CONFLICT
                                                         : expect_write(model, handle, number);
    const ks_value *value = fixture_json(text_for(number));
    if (in_background)
        ASSERT_OK(ks_slot_commit_async(handle->slot, value, NULL, NULL, &failure));
    CU_ASSERT_EQUAL(in_background ? ks_slot_flush(handle->slot, KS_WAIT_FOREVER, NULL)
                                  : ks_slot_commit(handle->slot, value, NULL),
                    expected);
    ASSERT_VALUE(ks_slot_unsaved(handle->slot), expected == KS_OK ? NULL : value);
}

static void try_update(struct model *model, struct handle *handle)
{
    int64_t number = ++model->last_number;
    ks_status expected = KS_PROTECTED;
    if (!is_protected(model, handle)) {
        handle->seen = model->stored;
        expected = expect_write(model, handle, number);
    }
    CU_ASSERT_EQUAL(ks_slot_set(handle->slot, "/n", ks_value_new_i64(number), NULL), expected);
}

static void try_replacement(struct model *model, struct handle *handle, bool removes)
{
    int64_t replaced = model->stored, number = removes ? MISSING : ++model->last_number;
    ks_status expected =
        removes && replaced == MISSING ? KS_MISSING : expect_write(model, handle, number);
    CU_ASSERT_EQUAL(removes ? ks_slot_remove(handle->slot, NULL)
                            : ks_slot_reset(handle->slot, fixture_json(text_for(number)), NULL),
                    expected);
    if (expected == KS_OK && replaced != MISSING) {
        const char *pin = scratch_format("%s=%s", removes ? "remove" : "reset",
                                         replaced == DAMAGED ? "?" : text_for(replaced));
        CU_ASSERT_EQUAL(strncmp(history_of(handle->slot), pin, strlen(pin)), 0);
    }
}

static void take_step(struct model *model, uint64_t *seed)
{
    struct handle *handle = &model->handles[sample_below(seed, 2)];
    puppet.commit_fails = sample_below(seed, 6) ? KS_OK : KS_FULL;
    size_t choice = sample_below(seed, 16);
    if (choice < 6) {
        try_commit(model, handle, choice % 2);
    } else if (choice < 9) {
        try_update(model, handle);
    } else if (choice < 12) {
        try_replacement(model, handle, choice == 9);
    } else if (choice < 15) {
        handle->seen = model->stored;
        CU_ASSERT_EQUAL(ks_slot_reload(handle->slot, NULL),
                        model->stored == DAMAGED ? KS_DAMAGED : KS_OK);
    } else {
        model->stored = DAMAGED;
        puppet_write("save", text_for(DAMAGED));
    }

    ASSERT_TEXT(puppet_read("save"), text_for(model->stored));
    ASSERT_JSON(ks_slot_value(handle->slot), handle->seen < 0 ? "{}" : text_for(handle->seen));
    CU_ASSERT_EQUAL(ks_slot_state(handle->slot) == KS_STATE_REFUSED, handle->seen == DAMAGED);
}

static void slots_behave_as_the_model_does(void)
{
    for (uint64_t first = 1; first <= SEEDS; first++) {
        uint64_t seed = first;
        ks_slot *slot = puppet_slot(scratch_format("'history': %d", HISTORY));
        struct model model = {MISSING, 0, {{slot, MISSING}, {puppet_again(), MISSING}}};
        for (int step = 0; step < STEPS; step++) {
            take_step(&model, &seed);
            if (CU_get_number_of_failures() > 0) {
                printf("at step %d of seed %d ", step, (int)first);
                return;
            }
        }
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(slots_behave_as_the_model_does),
    };
    int exit_code = SUITE_RUN("model", tests);
    puppet_close();
    return exit_code;
}
