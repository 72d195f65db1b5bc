/* The filter suite. A filter takes any bytes, and gives exactly those back. */
#include "checks.h"

#include <string.h>

enum { CUTS = 200 };

static const ks_value *zeros(struct trial *trial, size_t size)
{
    char *room = ks_buffer_reserve(&trial->buffer, size + 1);
    trial_require(trial, room, "out of memory");
    return trial_keep(trial, ks_value_new_bytes((ks_span){memset(room, 0, size), size}));
}

static const ks_value *wrap(struct trial *trial, ks_slot *slot, const ks_value *plain)
{
    trial_require(trial, trial_holds(trial, slot, plain), "it refuses %lu bytes: %s",
                  (unsigned long)ks_value_span(plain).size, ks_error_message(trial->err));
    return trial_encode(trial, slot, plain);
}

static void any_bytes_come_back(struct trial *trial)
{
    static const size_t sizes[] = {1000 * 1000, 1, 2, 3, 4, 255, 4096, 65536, 65537};
    ks_slot *slot = trial_slot(trial, 0, NULL);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        wrap(trial, slot, trial_noise(trial, sizes[i], i));
        wrap(trial, slot, zeros(trial, sizes[i]));
    }
    trial_holds(trial, slot, zeros(trial, 0)); /* Not every format can tell this from a cut. */
    wrap(trial, slot, wrap(trial, slot, trial_noise(trial, 100, 1)));
}

static void damaged_input_is_survived(struct trial *trial)
{
    ks_slot *slot = trial_slot(trial, 0, NULL);
    const ks_value *plains[] = {trial_noise(trial, 40, 1), zeros(trial, 300)};
    for (size_t i = 0; i < COUNT(plains); i++) {
        trial_damage(trial, slot, ks_value_span(wrap(trial, slot, plains[i])));
        trial_load_damaged(trial, slot, ks_value_span(plains[i]), "bytes that it never wrapped");
        wrap(trial, slot, plains[i]);
    }
}

/* The library reads no more from storage than the filter's `bound` allows. */
static void a_save_at_the_limit_comes_back_from_storage(struct trial *trial)
{
    static const unsigned limits[] = {1, 100 * 1000};
    for (size_t save = 0; save < COUNT(limits); save++) {
        const char *keys = trial_format(trial, "{\"max_bytes\":%u}", limits[save]);
        const ks_value *plain = trial_noise(trial, limits[save], 1);
        trial_ok(trial, ks_slot_commit(trial_slot(trial, save, keys), plain, &trial->err),
                 "a commit");
        ks_slot *slot = trial_slot(trial, save, keys);
        trial_require(trial, ks_value_equal(ks_slot_value(slot), plain, KS_EQUAL_DEFAULT),
                      "it did not come back. %s", ks_error_message(ks_slot_problem(slot)));
    }
}

static void it_unwraps_nothing_past_the_limit(struct trial *trial)
{
    static const size_t sizes[] = {100 * 1000 + 1, 4 * 1000 * 1000};
    ks_slot *slot = trial_slot(trial, 0, NULL);
    ks_slot *limited = trial_slot(trial, 0, "{\"max_bytes\":100000}");
    for (size_t i = 0; i < COUNT(sizes); i++) {
        ks_span wrapped = ks_value_span(wrap(trial, slot, zeros(trial, sizes[i])));
        trial_expect(trial, trial_load_damaged(trial, limited, wrapped, "a large save"),
                     KS_TOO_LARGE, "a load past the limit");
    }
}

/* A listing calls `peek`, where there is one. */
static void sound_and_cut_saves_can_be_listed(struct trial *trial)
{
    ks_slot *bare;
    trial_ok(trial, trial_open(trial, trial->context, WITHOUT_PLUGIN, 0, NULL, &bare), "opening");
    ks_span sound =
        ks_value_span(wrap(trial, trial_slot(trial, 0, NULL), trial_noise(trial, 40, 1)));
    for (size_t step = 0; step <= CUTS; step++) {
        size_t size = sound.size * step / CUTS;
        const ks_value *cut = trial_keep(trial, ks_value_new_bytes((ks_span){sound.data, size}));
        trial_ok(trial, ks_slot_commit(bare, cut, &trial->err), "storing a cut save");
        const ks_value *slots = trial_list(trial, WITH_PLUGIN);
        trial_require(trial, size < sound.size || !ks_value_get(slots, "/0/problem"),
                      "a sound save is listed as %s", trial_show(trial, slots));
    }
}

static void instances_are_independent(struct trial *trial)
{
    trial_instances(trial, NULL);
}

const struct check filter_checks[] = {
    CHECK(any_bytes_come_back),
    CHECK(damaged_input_is_survived),
    CHECK(a_save_at_the_limit_comes_back_from_storage),
    CHECK(it_unwraps_nothing_past_the_limit),
    CHECK(sound_and_cut_saves_can_be_listed),
    CHECK(it_does_not_claim_noise),
    CHECK(instances_are_independent),
    {0},
};
