/* A game written for release 1.0. It aborts if the library does not do as it did then. */
#undef NDEBUG
#include <assert.h>
#include <keepsake/keepsake.h>
#include <string.h>

static void count_success(void *successes, ks_slot *slot, const ks_error *error)
{
    *(int *)successes += !error;
}

static int64_t score_in(const ks_slot *slot)
{
    return ks_value_get_i64(ks_slot_value(slot), "", -1);
}

static void play(ks_slot *slot)
{
    int successes = 0;
    assert(ks_slot_reload(slot, NULL) == KS_OK);
    assert(ks_slot_state(slot) == KS_STATE_MISSING && score_in(slot) == 40);
    assert(ks_slot_act(slot, "add", NULL, NULL) == KS_OK);
    assert(ks_slot_act_async(slot, "add", NULL, count_success, &successes, NULL) == KS_OK);
    assert(ks_slot_flush(slot, KS_WAIT_FOREVER, NULL) == KS_OK && successes == 1);
    assert(ks_slot_reload(slot, NULL) == KS_OK && score_in(slot) == 42);
}

static void break_a_rule(ks_slot *slot)
{
    ks_error *err = NULL;
    assert(ks_slot_set(slot, "", ks_value_new_i64(-1), &err) == KS_INVALID);
    assert(strcmp(ks_error_reason(err), "negative") == 0 && score_in(slot) == 42);
    ks_error_free(err);
}

static void look_back(ks_slot *slot)
{
    ks_buffer stored = {0};
    assert(ks_slot_encode(slot, ks_slot_value(slot), NULL, KS_AS_STORED, &stored, NULL) == KS_OK);
    assert(ks_span_compare(ks_buffer_span(&stored), ks_span_of("score=42")) == 0);
    ks_buffer_free(&stored);
    assert(ks_slot_restore(slot, NULL, NULL) == KS_OK && score_in(slot) == 41);
    assert(ks_slot_act(slot, "clear", NULL, NULL) == KS_OK && score_in(slot) == 40);
}

int main(void)
{
    ks_context_options options = {.size = sizeof options};
    ks_slot_options deferred = {.size = sizeof deferred, .flags = KS_SLOT_DEFERRED};
    ks_context *context;
    ks_slot *slot;
    assert(ks_context_open("keepsake.json", &options, &context, NULL) == KS_OK);
    assert(ks_slot_open(context, "score", &deferred, &slot, NULL) == KS_OK);
    assert(ks_slot_state(slot) == KS_STATE_UNLOADED);
    play(slot);
    break_a_rule(slot);
    look_back(slot);
    return ks_context_close(context, NULL);
}
