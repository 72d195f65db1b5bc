/* The codec copies what has not changed since its last write, and that must never show. */
#include "support.h"

#include "support/sample.h"

enum { SEEDS = 12, ROUNDS = 120 };

static const char *random_key(uint64_t *seed)
{
    return scratch_format("k%zu", sample_below(seed, 400));
}

/* Text is sometimes long enough to be a run by itself. Small numbers often repeat. */
static ks_value *random_scalar(uint64_t *seed)
{
    static const char zeros[700];
    switch (sample_below(seed, 8)) {
    case 0:
        return ks_value_new_text_span((ks_span){zeros, sample_below(seed, sizeof zeros)});
    case 1:
        return ks_value_new_f64((double)sample_next(seed));
    default:
        return ks_value_new_i64((int64_t)sample_below(seed, 3));
    }
}

static void add(ks_value **container, ks_value *item, uint64_t *seed)
{
    bool is_array = ks_value_kind(*container) == KS_KIND_ARRAY;
    ASSERT_OK(is_array ? ks_array_append(container, item)
                       : ks_object_put(container, random_key(seed), item));
}

static ks_value *empty_container(uint64_t *seed)
{
    return sample_below(seed, 2) ? ks_value_new_array() : ks_value_new_object();
}

static ks_value *random_container(size_t depth, uint64_t *seed)
{
    ks_value *container = empty_container(seed);
    for (size_t count = sample_below(seed, 60); count > 0; count--) {
        bool nests = depth > 0 && sample_below(seed, 8) == 0;
        add(&container, nests ? random_container(depth - 1, seed) : random_scalar(seed), seed);
    }
    return container;
}

static ks_value *edited(const ks_value *old, uint64_t *seed);

/* Add a changed form of `item`, or nothing, to `container`. `key` is NULL for an element. */
static void add_edited(ks_value **container, const char *key, const ks_value *item,
                       const ks_value *sibling, uint64_t *seed)
{
    size_t choice = sample_below(seed, 12);
    if (choice == 0)
        return;
    if (choice == 1)
        add(container, random_container(1, seed), seed);
    if (choice == 2 && key)
        key = random_key(seed);
    ks_value *next = choice <= 2   ? ks_value_retain(item)
                     : choice == 3 ? ks_value_retain(sibling)
                                   : edited(item, seed);
    ASSERT_OK(key ? ks_object_put(container, key, next) : ks_array_append(container, next));
}

/* A copy with items removed, inserted, renamed, repeated or edited, and sometimes of another kind.
 */
static ks_value *edited(const ks_value *old, uint64_t *seed)
{
    size_t count = ks_value_count(old);
    if (count == 0)
        return sample_below(seed, 4) ? random_scalar(seed) : random_container(1, seed);

    bool is_array = (ks_value_kind(old) == KS_KIND_ARRAY) != (sample_below(seed, 20) == 0);
    ks_value *next = is_array ? ks_value_new_array() : ks_value_new_object();
    for (size_t i = 0; i < count; i++) {
        const char *key = ks_value_span(ks_object_key(old, i)).data;
        key = is_array ? NULL : key ? key : random_key(seed);
        const ks_value *item = ks_value_at(old, i);
        if (sample_below(seed, ks_value_count(item) ? 4 : count) == 0)
            add_edited(&next, key, item, ks_value_at(old, sample_below(seed, count)), seed);
        else if (key)
            ASSERT_OK(ks_object_put(&next, key, ks_value_retain(item)));
        else
            ASSERT_OK(ks_array_append(&next, ks_value_retain(item)));
    }
    return next;
}

/* Encode with a slot that has written before and with a new one. Returns whether they could. */
static bool assert_as_fresh(ks_context *context, ks_slot *used, const ks_value *value)
{
    ks_slot *fresh = fixture_slot(context, "save");
    ks_buffer ours = {0}, theirs = {0};
    ks_error *our_error = NULL, *their_error = NULL;
    ks_status status = ks_slot_encode(used, value, NULL, 0, &ours, &our_error);
    CU_ASSERT_EQUAL(status, ks_slot_encode(fresh, value, NULL, 0, &theirs, &their_error));
    CU_ASSERT(ks_span_compare(ks_buffer_span(&ours), ks_buffer_span(&theirs)) == 0);
    ASSERT_TEXT(ks_error_message(our_error), ks_error_message(their_error));
    ks_error_free(our_error);
    ks_error_free(their_error);
    ks_buffer_free(&ours);
    ks_buffer_free(&theirs);
    ASSERT_OK(ks_slot_close(fresh, &failure));
    return status == KS_OK;
}

/* Returns how many of the versions were refused. The next one then grows from the last good one. */
static size_t edit_at_random(const char *slot_keys)
{
    ks_context *context = fixture_context_for(slot_keys);
    ks_slot *slot = fixture_slot(context, "save");
    size_t refused = 0;
    for (uint64_t start = 1; start <= SEEDS; start++) {
        uint64_t seed = start;
        ks_value *value = random_container(2, &seed);
        for (size_t round = 0; round < ROUNDS; round++) {
            ks_value *next = edited(value, &seed);
            bool written = assert_as_fresh(context, slot, next);
            refused += !written;
            ks_value_release(written ? value : next);
            value = written ? next : value;
        }
        ks_value_release(value);
    }
    return refused;
}

static void any_run_of_edits_gives_the_bytes_of_a_fresh_encoding(void)
{
    CU_ASSERT_EQUAL(edit_at_random("'codec': 'cbor'"), 0);
}

static void what_is_copied_counts_against_the_limits_with_the_same_errors(void)
{
    size_t refused = edit_at_random("'codec': {'plugin': 'cbor', 'max_values': 1500}");
    CU_ASSERT(refused > 0 && refused < (size_t)SEEDS * ROUNDS);
    refused = edit_at_random("'codec': 'cbor', 'max_bytes': 40000");
    CU_ASSERT(refused > 0 && refused < (size_t)SEEDS * ROUNDS);
}

static void a_value_changed_in_place_is_written_as_it_now_is(void)
{
    ks_context *context = fixture_context_for("'codec': 'cbor'");
    ks_slot *slot = fixture_slot(context, "save");
    ks_value *value = sample_save(50000, 1);
    for (int i = 0; i < 50; i++) {
        CU_ASSERT(assert_as_fresh(context, slot, value));
        const char *pointer = scratch_format("/entities/%d/position/1", i * 37 % 200);
        ASSERT_OK(ks_value_set_i64(&value, pointer, i, &failure));
    }
    ks_value_release(value);
}

static void a_part_that_was_written_is_still_refused_once_it_lies_too_deep(void)
{
    ks_context *context = fixture_context_for("'codec': 'cbor'");
    ks_slot *slot = fixture_slot(context, "save");
    ks_value *value = ks_value_new_text(scratch_format("%1000d", 1));
    for (size_t depth = 1; depth <= KS_SAVE_MAX_DEPTH + 1; depth++) {
        value = ks_value_new_items(&value, 1);
        CU_ASSERT_EQUAL(assert_as_fresh(context, slot, value), depth <= KS_SAVE_MAX_DEPTH);
    }
    ks_value_release(value);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(any_run_of_edits_gives_the_bytes_of_a_fresh_encoding),
        TEST(what_is_copied_counts_against_the_limits_with_the_same_errors),
        TEST(a_value_changed_in_place_is_written_as_it_now_is),
        TEST(a_part_that_was_written_is_still_refused_once_it_lies_too_deep),
    };
    return SUITE_RUN("cbor rewrites", tests);
}
