/* The filter suite. A filter takes any bytes, and gives exactly those back. */
#include "checks.h"

#include <string.h>

enum { CUTS = 200 };

static const ks_value *zeros(struct test *test, size_t size)
{
    char *room = ks_buffer_reserve(&test->buffer, size + 1);
    test_require(test, room, "out of memory");
    return test_keep(test, ks_value_new_bytes((ks_span){memset(room, 0, size), size}));
}

static const ks_value *wrap(struct test *test, ks_slot *slot, const ks_value *plain)
{
    test_require(test, test_holds(test, slot, plain), "it refuses %lu bytes: %s",
                 (unsigned long)ks_value_span(plain).size, ks_error_message(test->err));
    return test_encode(test, slot, plain);
}

static void any_bytes_come_back(struct test *test)
{
    static const size_t sizes[] = {1000 * 1000, 1, 2, 3, 4, 255, 4096, 65536, 65537};
    ks_slot *slot = test_slot(test, 0, NULL);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        wrap(test, slot, test_noise(test, sizes[i], i));
        wrap(test, slot, zeros(test, sizes[i]));
    }
    test_holds(test, slot, zeros(test, 0)); /* Not every format can tell this from a cut. */
    wrap(test, slot, wrap(test, slot, test_noise(test, 100, 1)));
}

static void damaged_input_is_survived(struct test *test)
{
    ks_slot *slot = test_slot(test, 0, NULL);
    const ks_value *plains[] = {test_noise(test, 40, 1), zeros(test, 300)};
    for (size_t i = 0; i < COUNT(plains); i++) {
        test_damage(test, slot, ks_value_span(wrap(test, slot, plains[i])));
        test_load_damaged(test, slot, ks_value_span(plains[i]), "bytes that it never wrapped");
        wrap(test, slot, plains[i]);
    }
}

/* The library reads no more from storage than the filter's `bound` allows. */
static void a_save_at_the_limit_comes_back_from_storage(struct test *test)
{
    static const unsigned limits[] = {1, 100 * 1000};
    for (size_t save = 0; save < COUNT(limits); save++) {
        const char *keys = test_format(test, "{\"max_bytes\":%u}", limits[save]);
        const ks_value *plain = test_noise(test, limits[save], 1);
        test_ok(test, ks_slot_commit(test_slot(test, save, keys), plain, &test->err), "a commit");
        ks_slot *slot = test_slot(test, save, keys);
        test_require(test, ks_value_equal(ks_slot_value(slot), plain, KS_EQUAL_DEFAULT),
                     "it did not come back. %s", ks_error_message(ks_slot_problem(slot)));
    }
}

static void it_unwraps_nothing_past_the_limit(struct test *test)
{
    static const size_t sizes[] = {100 * 1000 + 1, 4 * 1000 * 1000};
    ks_slot *slot = test_slot(test, 0, NULL);
    ks_slot *limited = test_slot(test, 0, "{\"max_bytes\":100000}");
    for (size_t i = 0; i < COUNT(sizes); i++) {
        ks_span wrapped = ks_value_span(wrap(test, slot, zeros(test, sizes[i])));
        test_expect(test, test_load_damaged(test, limited, wrapped, "a large save"), KS_TOO_LARGE,
                    "a load past the limit");
    }
}

/* A listing calls `peek`, where there is one. */
static void sound_and_cut_saves_can_be_listed(struct test *test)
{
    ks_slot *bare = test_slot(test, 0, "{\"filters\":[]}");
    ks_span sound = ks_value_span(wrap(test, test_slot(test, 0, NULL), test_noise(test, 40, 1)));
    for (size_t step = 0; step <= CUTS; step++) {
        size_t size = sound.size * step / CUTS;
        const ks_value *cut = test_keep(test, ks_value_new_bytes((ks_span){sound.data, size}));
        test_ok(test, ks_slot_commit(bare, cut, &test->err), "storing a cut save");
        const ks_value *slots = test_list(test);
        test_require(test, size < sound.size || !ks_value_get(slots, "/0/problem"),
                     "a sound save is listed as %s", test_show(test, slots));
    }
}

static void instances_are_independent(struct test *test)
{
    test_instances(test, NULL);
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
