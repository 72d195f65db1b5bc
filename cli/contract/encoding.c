/* Taking values to bytes and back, and damaging the bytes on the way. */
#include "checks.h"
#include "processes.h"
#include "threads.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DAMAGED_BYTES = 256, STRETCH = 100 * 1000, INSTANCES = 4, ROUND_TRIPS = 200 };

bool is_refusal_to_write(ks_status status)
{
    return status == KS_INVALID || status == KS_TOO_LARGE;
}

bool is_refusal_to_load(ks_status status)
{
    return is_refusal_to_write(status) || status == KS_DAMAGED || status == KS_FOREIGN ||
           status == KS_TOO_NEW || status == KS_MISSING;
}

static bool same_for(const ks_slot *slot, const ks_value *a, const ks_value *b)
{
    return ks_value_equal(a, b, (ks_equality)ks_value_get_u64(ks_slot_info(slot), "/equality", 0));
}

const ks_value *test_encode(struct test *test, ks_slot *slot, const ks_value *value)
{
    test->buffer.size = 0;
    ks_status status = ks_slot_encode(slot, value, NULL, KS_AS_STORED, &test->buffer, &test->err);
    if (is_refusal_to_write(status))
        return NULL;
    test_ok(test, status, "writing a value");
    return test_keep(test, ks_value_new_bytes(ks_buffer_span(&test->buffer)));
}

const ks_value *test_decode(struct test *test, ks_slot *slot, const ks_value *bytes)
{
    ks_value *document;
    test_ok(test, ks_slot_decode(slot, ks_value_span(bytes), KS_AS_STORED, &document, &test->err),
            "loading what it wrote");
    return test_keep(test, document);
}

bool test_holds(struct test *test, ks_slot *slot, const ks_value *value)
{
    const ks_value *bytes = test_encode(test, slot, value);
    if (!bytes)
        return false;
    const ks_value *back = ks_object_get(test_decode(test, slot, bytes), "value");
    test_require(test, same_for(slot, value, back), "%s came back as %s", test_show(test, value),
                 test_show(test, back));
    return true;
}

const ks_value *test_hold_somewhere(struct test *test, ks_slot *slot, const ks_value *item)
{
    static const char *const pointers[] = {"/sample/value", "/sample", ""};
    const ks_value *held = NULL;
    for (size_t i = 0; i < COUNT(pointers); i++) {
        ks_value *changed = new_with_item(ks_slot_value(slot), pointers[i], item);
        if (changed && test_holds(test, slot, test_keep(test, changed)) && !held)
            held = changed;
    }
    return held;
}

const ks_value *test_sample(struct test *test, ks_slot *slot, unsigned variant)
{
    /* A schema may rightly reshape what it did not expect. */
    if (ks_value_kind(ks_object_get(ks_slot_info(slot), "schema")) == KS_KIND_TEXT)
        return ks_slot_value(slot);

    const ks_value *items[] = {
        test_json(test, test_format(test, "{\"list\":[%u,0.5,true,null],\"a\":\"b\"}", variant)),
        test_json(test, test_format(test, "\"sample %u\"", variant)),
        test_keep(test, ks_value_new_i64(variant)),
        test_noise(test, 40 + variant, variant),
    };
    for (size_t i = 0; i < COUNT(items); i++) {
        const ks_value *held = test_hold_somewhere(test, slot, items[i]);
        if (held)
            return held;
    }
    return test_holds(test, slot, ks_slot_value(slot)) ? ks_slot_value(slot) : NULL;
}

ks_status test_load_damaged(struct test *test, ks_slot *slot, ks_span bytes, const char *what)
{
    /* With no slack after the bytes, a sanitiser sees any read past their end. */
    char *exact = malloc(bytes.size ? bytes.size : 1);
    test_require(test, exact, "out of memory");
    if (bytes.size)
        memcpy(exact, bytes.data, bytes.size);
    ks_value *document;
    ks_status status =
        ks_slot_decode(slot, (ks_span){exact, bytes.size}, KS_AS_STORED, &document, &test->err);
    ks_value_release(document);
    free(exact);
    test_show_life(test->contract);
    test_require(test, status == KS_OK || is_refusal_to_load(status),
                 "loading %s answered %s, which does not describe a save: %s", what,
                 ks_status_name(status), ks_error_message(test->err));
    return status;
}

/* Load `sound` with its byte `at` replaced by `count` of `byte`. */
static void load_altered(struct test *test, ks_slot *slot, ks_span sound, size_t at, int byte,
                         size_t count)
{
    ks_buffer *altered = &test->buffer;
    altered->size = 0;
    char *room = ks_buffer_reserve(altered, sound.size + count);
    test_require(test, room, "out of memory");
    memcpy(room, sound.data, at);
    memset(room + at, byte, count);
    memcpy(room + at + count, sound.data + at + 1, sound.size - at - 1);
    altered->size = sound.size - 1 + count;
    test_load_damaged(test, slot, ks_buffer_span(altered),
                      test_format(test, "a save altered at byte %lu", (unsigned long)at));
}

void test_damage(struct test *test, ks_slot *slot, ks_span sound)
{
    size_t stride = sound.size / MOST_DAMAGED_BYTES + 1;
    for (size_t at = 0; at < sound.size; at += at < MOST_DAMAGED_BYTES / 2 ? 1 : stride) {
        int byte = (unsigned char)sound.data[at];
        int flipped[] = {byte ^ 0x01, byte ^ 0x80, 0x00, 0xff};
        test_load_damaged(test, slot, (ks_span){sound.data, at},
                          test_format(test, "a save cut at byte %lu", (unsigned long)at));
        for (size_t i = 0; i < COUNT(flipped); i++)
            load_altered(test, slot, sound, at, flipped[i], 1);
        /* Where this byte opens a container, the run of them nests past any stack. */
        load_altered(test, slot, sound, at, byte, STRETCH);
    }
}

static ks_status round_trip(struct worker *worker)
{
    ks_buffer bytes = {0};
    ks_value *document = NULL;
    ks_slot *slot = worker->slot;
    ks_status status =
        ks_slot_encode(slot, worker->value, NULL, KS_AS_STORED, &bytes, &worker->err);
    if (status == KS_OK)
        status =
            ks_slot_decode(slot, ks_buffer_span(&bytes), KS_AS_STORED, &document, &worker->err);
    if (status == KS_OK && !same_for(slot, worker->value, ks_object_get(document, "value")))
        status = ks_error_set(&worker->err, KS_DAMAGED, NULL, "another value came back");
    ks_value_release(document);
    ks_buffer_free(&bytes);
    return status;
}

void test_instances(struct test *test, const ks_value *keys)
{
    struct worker workers[INSTANCES];
    const ks_value *written[INSTANCES];
    for (unsigned i = 0; i < INSTANCES; i++) {
        workers[i] = (struct worker){.step = round_trip, .steps = ROUND_TRIPS};
        test_ok(test, test_open(test, test->context, i, keys, &workers[i].slot), "opening a slot");
        const ks_value *sample = test_sample(test, workers[i].slot, i);
        written[i] = sample ? test_encode(test, workers[i].slot, sample) : NULL;
        test_require(test, written[i], "it refuses every sample");
        workers[i].value = ks_object_get(test_decode(test, workers[i].slot, written[i]), "value");
    }
    for (size_t i = 0; i < INSTANCES; i++) {
        ks_slot *other = workers[(i + 1) % INSTANCES].slot;
        const ks_value *back = ks_object_get(test_decode(test, other, written[i]), "value");
        test_require(test, same_for(other, workers[i].value, back),
                     "another instance loaded %s as %s", test_show(test, workers[i].value),
                     test_show(test, back));
    }
    test_together(test, workers, INSTANCES, "writing and loading on several threads");
}

void it_does_not_claim_noise(struct test *test)
{
    static const size_t sizes[] = {0, 1, 2, 3, 7, 4096};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        ks_value *document;
        ks_span noise = ks_value_span(test_noise(test, sizes[i], 1));
        ks_status status = ks_context_recognise(test->context, noise, &document, &test->err);
        ks_value_release(document);
        if (noise.size > 7) /* Less may be anyone's by chance, and need only be survived. */
            test_expect(test, status, KS_FOREIGN, "recognising random bytes");
    }
}
