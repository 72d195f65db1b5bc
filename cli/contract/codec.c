/* The codec suite. A codec may refuse any value, but must give back exactly what it takes. */
#include "checks.h"

#include <string.h>

static const ks_value *sample_bytes(struct trial *trial, ks_slot *slot)
{
    const ks_value *sample = trial_sample(trial, slot, 1);
    trial_require(trial, sample, "it refuses every sample: %s", ks_error_message(trial->err));
    return trial_encode(trial, slot, sample);
}

static void a_save_comes_back_from_storage(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    for (unsigned variant = 0; variant < 2; variant++) {
        const ks_value *sample = trial_sample(trial, slot, variant);
        trial_require(trial, sample, "it refuses every sample: %s", ks_error_message(trial->err));
        trial_keep(trial, ks_value_retain(sample));
        trial_ok(trial, ks_slot_commit(slot, sample, &trial->err), "a commit");
        const ks_value *back = ks_slot_value(trial_slot(trial, 0, NULL));
        trial_require(trial, ks_value_equal(sample, back, KS_EQUAL_NUMBERS), "%s came back as %s",
                      trial_show(trial, sample), trial_show(trial, back));
    }
}

static bool declares_kind(const struct trial *trial, ks_kind kind)
{
    const ks_value *kinds = ks_object_get(trial->declared, "kinds");
    for (size_t i = 0; i < ks_value_count(kinds); i++)
        if (strcmp(ks_value_get_text(ks_value_at(kinds, i), "", ""), ks_kind_name(kind)) == 0)
            return true;
    return false;
}

static void it_holds_each_kind_that_it_declares(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    const ks_value *items[] = {
        trial_json(trial, "null"), trial_json(trial, "true"),
        trial_json(trial, "-7"),   trial_keep(trial, ks_value_new_u64(7)),
        trial_json(trial, "0.5"),  trial_json(trial, "\"seven\""),
        trial_noise(trial, 7, 7),  trial_json(trial, "[]"),
        trial_json(trial, "{}"),
    };
    for (size_t i = 0; i < COUNT(items); i++) {
        ks_kind kind = ks_value_kind(items[i]);
        trial_require(trial,
                      !declares_kind(trial, kind) || trial_hold_somewhere(trial, slot, items[i]) ||
                          kind == ks_value_kind(ks_slot_value(slot)),
                      "it declares the kind %s, but refuses %s: %s", ks_kind_name(kind),
                      trial_show(trial, items[i]), ks_error_message(trial->err));
    }
}

static void hard_values_come_back_or_are_refused(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    const ks_value *values = hard_values(trial);
    unsigned held = 0;
    for (size_t i = 0; i < ks_value_count(values); i++)
        held += trial_hold_somewhere(trial, slot, ks_value_at(values, i)) != NULL;
    trial_end(trial, CONTRACT_PASSED, "it holds %u of %u", held, (unsigned)ks_value_count(values));
}

static void deep_and_large_values_come_back_or_are_refused(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    const ks_value *nested = trial_json(trial, "\"core\"");
    for (size_t depth = 1; depth <= 200; depth++) {
        nested = trial_keep(trial, new_placed(NULL, "/a", nested));
        if (depth == 200 || (depth > KS_SAVE_MAX_DEPTH - 8 && depth <= KS_SAVE_MAX_DEPTH + 1))
            trial_hold_somewhere(trial, slot, nested);
    }

    ks_value *wide = ks_value_new_object();
    ks_status status = KS_OK;
    for (unsigned i = 0; status == KS_OK && i < 10 * 1000; i++) {
        trial->buffer.size = 0;
        ks_buffer_format(&trial->buffer, "k%u", i);
        status = ks_object_put_span(&wide, ks_buffer_span(&trial->buffer), ks_value_new_text("v"));
    }
    trial_keep(trial, wide);
    trial_ok(trial, status, "making a sample");
    trial_hold_somewhere(trial, slot, wide);
    trial_hold_somewhere(trial, slot, trial_noise(trial, 1000 * 1000, 1));
}

static void damaged_input_is_survived(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    const ks_value *sound = sample_bytes(trial, slot);
    trial_damage(trial, slot, ks_value_span(sound));
    trial_decode(trial, slot, sound);
}

/* Were it to load as a fresh save, the next autosave would destroy whatever the file really is. */
static void noise_is_refused(struct trial *trial)
{
    static const char zeros[4096];
    ks_slot *slot = trial_slot(trial, 0, NULL);
    const ks_value *inputs[] = {
        trial_noise(trial, 4096, 1),
        trial_keep(trial, ks_value_new_bytes((ks_span){zeros, sizeof zeros})),
    };
    for (size_t i = 0; i < COUNT(inputs); i++) {
        const char *what = i ? "a file of zeros" : "random bytes";
        ks_status status = trial_load_damaged(trial, slot, ks_value_span(inputs[i]), what);
        trial_require(trial, status != KS_MISSING && status != KS_TOO_NEW, "it calls %s %s", what,
                      ks_status_name(status));
        if (status != KS_OK)
            continue;
        const ks_value *value = ks_object_get(trial_decode(trial, slot, inputs[i]), "value");
        trial_require(trial, ks_value_equal(trial_encode(trial, slot, value), inputs[i], 0),
                      "it loads %s as %s", what, trial_show(trial, value));
    }
}

static void the_size_limit_is_exact(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    ks_span bytes = ks_value_span(sample_bytes(trial, slot));
    for (unsigned short_by = 0; short_by < 2; short_by++) {
        ks_slot *limited;
        const char *keys =
            trial_format(trial, "{\"max_bytes\":%u}", (unsigned)bytes.size - short_by);
        if (trial_open(trial, trial->context, WITH_PLUGIN, 0, trial_json(trial, keys), &limited))
            trial_end(trial, CONTRACT_SKIPPED, "no sample is larger than its default value");
        trial_expect(trial, trial_load_damaged(trial, limited, bytes, "a sound save"),
                     short_by ? KS_TOO_LARGE : KS_OK,
                     short_by ? "a load past the limit" : "a load at the limit");
    }
}

static void instances_are_independent(struct trial *trial)
{
    trial_instances(trial, NULL);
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
