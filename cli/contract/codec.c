/* The codec suite. A codec may refuse any value, but must give back exactly what it takes. */
#include "checks.h"

#include <string.h>

static const ks_value *sample_bytes(struct test *test, ks_slot *slot)
{
    const ks_value *sample = test_sample(test, slot, 1);
    test_require(test, sample, "it refuses every sample: %s", ks_error_message(test->err));
    return test_encode(test, slot, sample);
}

static void a_save_comes_back_from_storage(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    for (unsigned variant = 0; variant < 2; variant++) {
        const ks_value *sample = test_sample(test, slot, variant);
        test_require(test, sample, "it refuses every sample: %s", ks_error_message(test->err));
        test_keep(test, ks_value_retain(sample));
        test_ok(test, ks_slot_commit(slot, sample, &test->err), "a commit");
        const ks_value *back = ks_slot_value(test_slot(test, 0, NULL));
        test_require(test, ks_value_equal(sample, back, KS_EQUAL_NUMBERS), "%s came back as %s",
                     test_show(test, sample), test_show(test, back));
    }
}

static bool declares_kind(const struct test *test, ks_kind kind)
{
    const ks_value *kinds = ks_object_get(test->declared, "kinds");
    for (size_t i = 0; i < ks_value_count(kinds); i++)
        if (strcmp(ks_value_get_text(ks_value_at(kinds, i), "", ""), ks_kind_name(kind)) == 0)
            return true;
    return false;
}

static void it_holds_each_kind_that_it_declares(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    const ks_value *items[] = {
        test_json(test, "null"), test_json(test, "true"),
        test_json(test, "-7"),   test_keep(test, ks_value_new_u64(7)),
        test_json(test, "0.5"),  test_json(test, "\"seven\""),
        test_noise(test, 7, 7),  test_json(test, "[]"),
        test_json(test, "{}"),
    };
    for (size_t i = 0; i < COUNT(items); i++) {
        ks_kind kind = ks_value_kind(items[i]);
        test_require(test,
                     !declares_kind(test, kind) || test_hold_somewhere(test, slot, items[i]) ||
                         kind == ks_value_kind(ks_slot_value(slot)),
                     "it declares the kind %s, but refuses %s: %s", ks_kind_name(kind),
                     test_show(test, items[i]), ks_error_message(test->err));
    }
}

static void hard_values_come_back_or_are_refused(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    const ks_value *values = hard_values(test);
    unsigned held = 0;
    for (size_t i = 0; i < ks_value_count(values); i++)
        held += test_hold_somewhere(test, slot, ks_value_at(values, i)) != NULL;
    test_end(test, CONTRACT_PASSED, "it holds %u of %u", held, (unsigned)ks_value_count(values));
}

static void deep_and_large_values_come_back_or_are_refused(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    const ks_value *nested = test_json(test, "\"core\"");
    for (size_t depth = 1; depth <= 200; depth++) {
        nested = test_keep(test, new_with_item(NULL, "/a", nested));
        if (depth == 200 || (depth > KS_SAVE_MAX_DEPTH - 8 && depth <= KS_SAVE_MAX_DEPTH + 1))
            test_hold_somewhere(test, slot, nested);
    }

    ks_value *wide = ks_value_new_object();
    ks_status status = KS_OK;
    for (unsigned i = 0; status == KS_OK && i < 10 * 1000; i++) {
        test->buffer.size = 0;
        ks_buffer_format(&test->buffer, "k%u", i);
        status = ks_object_put_span(&wide, ks_buffer_span(&test->buffer), ks_value_new_text("v"));
    }
    test_keep(test, wide);
    test_ok(test, status, "making a sample");
    test_hold_somewhere(test, slot, wide);
    test_hold_somewhere(test, slot, test_noise(test, 1000 * 1000, 1));
}

static void damaged_input_is_survived(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    const ks_value *sound = sample_bytes(test, slot);
    test_damage(test, slot, ks_value_span(sound));
    test_decode(test, slot, sound);
}

/* Were it to load as a fresh save, the next autosave would destroy whatever the file really is. */
static void noise_is_refused(struct test *test)
{
    static const char zeros[4096];
    ks_slot *slot = test_slot(test, 0, NULL);
    const ks_value *inputs[] = {
        test_noise(test, 4096, 1),
        test_keep(test, ks_value_new_bytes((ks_span){zeros, sizeof zeros})),
    };
    for (size_t i = 0; i < COUNT(inputs); i++) {
        const char *what = i ? "a file of zeros" : "random bytes";
        ks_status status = test_load_damaged(test, slot, ks_value_span(inputs[i]), what);
        test_require(test, status != KS_MISSING && status != KS_TOO_NEW, "it calls %s %s", what,
                     ks_status_name(status));
        if (status != KS_OK)
            continue;
        const ks_value *value = ks_object_get(test_decode(test, slot, inputs[i]), "value");
        test_require(test, ks_value_equal(test_encode(test, slot, value), inputs[i], 0),
                     "it loads %s as %s", what, test_show(test, value));
    }
}

static void the_size_limit_is_exact(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    ks_span bytes = ks_value_span(sample_bytes(test, slot));
    for (unsigned short_by = 0; short_by < 2; short_by++) {
        ks_slot *limited;
        const char *keys = test_format(test, "{\"max_bytes\":%u}", (unsigned)bytes.size - short_by);
        if (test_open(test, test->context, 0, test_json(test, keys), &limited))
            test_end(test, CONTRACT_SKIPPED, "no sample is larger than its default value");
        test_expect(test, test_load_damaged(test, limited, bytes, "a sound save"),
                    short_by ? KS_TOO_LARGE : KS_OK,
                    short_by ? "a load past the limit" : "a load at the limit");
    }
}

static void instances_are_independent(struct test *test)
{
    test_instances(test, NULL);
}

const struct check codec_checks[] = {
    CHECK(a_save_comes_back_from_storage),
    CHECK(it_holds_each_kind_that_it_declares),
    CHECK(hard_values_come_back_or_are_refused),
    CHECK(deep_and_large_values_come_back_or_are_refused),
    CHECK(damaged_input_is_survived),
    CHECK(noise_is_refused),
    CHECK(the_size_limit_is_exact),
    CHECK(it_does_not_claim_noise),
    CHECK(instances_are_independent),
    {0},
};
