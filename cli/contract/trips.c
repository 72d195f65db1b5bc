/* Taking values to bytes and back, and damaging the bytes on the way. */
#include "checks.h"
#include "processes.h"
#include "threads.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DAMAGED_PLACES = 256, STRETCH = 100 * 1000, INSTANCES = 4, TRIPS = 200 };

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

const ks_value *trial_encode(struct trial *trial, ks_slot *slot, const ks_value *value)
{
    trial->buffer.size = 0;
    ks_status status = ks_slot_encode(slot, value, NULL, KS_AS_STORED, &trial->buffer, &trial->err);
    if (is_refusal_to_write(status))
        return NULL;
    trial_ok(trial, status, "writing a value");
    return trial_keep(trial, ks_value_new_bytes(ks_buffer_span(&trial->buffer)));
}

const ks_value *trial_decode(struct trial *trial, ks_slot *slot, const ks_value *bytes)
{
    ks_value *document;
    trial_ok(trial,
             ks_slot_decode(slot, ks_value_span(bytes), KS_AS_STORED, &document, &trial->err),
             "loading what it wrote");
    return trial_keep(trial, document);
}

bool trial_holds(struct trial *trial, ks_slot *slot, const ks_value *value)
{
    const ks_value *bytes = trial_encode(trial, slot, value);
    if (!bytes)
        return false;
    const ks_value *back = ks_object_get(trial_decode(trial, slot, bytes), "value");
    trial_require(trial, same_for(slot, value, back), "%s came back as %s",
                  trial_show(trial, value), trial_show(trial, back));
    return true;
}

const ks_value *trial_hold_somewhere(struct trial *trial, ks_slot *slot, const ks_value *item)
{
    static const char *const places[] = {"/sample/value", "/sample", ""};
    const ks_value *held = NULL;
    for (size_t i = 0; i < COUNT(places); i++) {
        ks_value *placed = new_placed(ks_slot_value(slot), places[i], item);
        if (placed && trial_holds(trial, slot, trial_keep(trial, placed)) && !held)
            held = placed;
    }
    return held;
}

const ks_value *trial_sample(struct trial *trial, ks_slot *slot, unsigned variant)
{
    /* A schema may rightly reshape what it did not expect. */
    if (ks_value_kind(ks_object_get(ks_slot_info(slot), "schema")) == KS_KIND_TEXT)
        return ks_slot_value(slot);

    const ks_value *items[] = {
        trial_json(trial,
                   trial_format(trial, "{\"list\":[%u,0.5,true,null],\"a\":\"b\"}", variant)),
        trial_json(trial, trial_format(trial, "\"sample %u\"", variant)),
        trial_keep(trial, ks_value_new_i64(variant)),
        trial_noise(trial, 40 + variant, variant),
    };
    for (size_t i = 0; i < COUNT(items); i++) {
        const ks_value *held = trial_hold_somewhere(trial, slot, items[i]);
        if (held)
            return held;
    }
    return trial_holds(trial, slot, ks_slot_value(slot)) ? ks_slot_value(slot) : NULL;
}

ks_status trial_load_damaged(struct trial *trial, ks_slot *slot, ks_span bytes, const char *what)
{
    /* With no slack after the bytes, a sanitiser sees any read past their end. */
    char *exact = malloc(bytes.size ? bytes.size : 1);
    trial_require(trial, exact, "out of memory");
    if (bytes.size)
        memcpy(exact, bytes.data, bytes.size);
    ks_value *document;
    ks_status status =
        ks_slot_decode(slot, (ks_span){exact, bytes.size}, KS_AS_STORED, &document, &trial->err);
    ks_value_release(document);
    free(exact);
    trial_show_life(trial->contract);
    trial_require(trial, status == KS_OK || is_refusal_to_load(status),
                  "loading %s answered %s, which does not describe a save: %s", what,
                  ks_status_name(status), ks_error_message(trial->err));
    return status;
}

/* Load `sound` with its byte `at` replaced by `count` of `byte`. */
static void load_altered(struct trial *trial, ks_slot *slot, ks_span sound, size_t at, int byte,
                         size_t count)
{
    ks_buffer *altered = &trial->buffer;
    altered->size = 0;
    char *room = ks_buffer_reserve(altered, sound.size + count);
    trial_require(trial, room, "out of memory");
    memcpy(room, sound.data, at);
    memset(room + at, byte, count);
    memcpy(room + at + count, sound.data + at + 1, sound.size - at - 1);
    altered->size = sound.size - 1 + count;
    trial_load_damaged(trial, slot, ks_buffer_span(altered),
                       trial_format(trial, "a save altered at byte %lu", (unsigned long)at));
}

void trial_damage(struct trial *trial, ks_slot *slot, ks_span sound)
{
    size_t stride = sound.size / MOST_DAMAGED_PLACES + 1;
    for (size_t at = 0; at < sound.size; at += at < MOST_DAMAGED_PLACES / 2 ? 1 : stride) {
        int byte = (unsigned char)sound.data[at];
        int flipped[] = {byte ^ 0x01, byte ^ 0x80, 0x00, 0xff};
        trial_load_damaged(trial, slot, (ks_span){sound.data, at},
                           trial_format(trial, "a save cut at byte %lu", (unsigned long)at));
        for (size_t i = 0; i < COUNT(flipped); i++)
            load_altered(trial, slot, sound, at, flipped[i], 1);
        /* Where this byte opens a container, the run of them nests past any stack. */
        load_altered(trial, slot, sound, at, byte, STRETCH);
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

void trial_instances(struct trial *trial, const ks_value *keys)
{
    struct worker workers[INSTANCES];
    const ks_value *written[INSTANCES];
    for (unsigned i = 0; i < INSTANCES; i++) {
        workers[i] = (struct worker){.step = round_trip, .steps = TRIPS};
        trial_ok(trial, trial_open(trial, trial->context, WITH_PLUGIN, i, keys, &workers[i].slot),
                 "opening a slot");
        const ks_value *sample = trial_sample(trial, workers[i].slot, i);
        written[i] = sample ? trial_encode(trial, workers[i].slot, sample) : NULL;
        trial_require(trial, written[i], "it refuses every sample");
        workers[i].value = ks_object_get(trial_decode(trial, workers[i].slot, written[i]), "value");
    }
    for (size_t i = 0; i < INSTANCES; i++) {
        ks_slot *other = workers[(i + 1) % INSTANCES].slot;
        const ks_value *back = ks_object_get(trial_decode(trial, other, written[i]), "value");
        trial_require(trial, same_for(other, workers[i].value, back),
                      "another instance loaded %s as %s", trial_show(trial, workers[i].value),
                      trial_show(trial, back));
    }
    trial_together(trial, workers, INSTANCES, "writing and loading on several threads");
}

void it_does_not_claim_noise(struct trial *trial)
{
    static const size_t sizes[] = {0, 1, 2, 3, 7, 4096};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        ks_value *document;
        ks_span noise = ks_value_span(trial_noise(trial, sizes[i], 1));
        ks_status status = ks_context_recognise(trial->context, noise, &document, &trial->err);
        ks_value_release(document);
        if (noise.size > 7) /* Less may be anyone's by chance, and need only be survived. */
            trial_expect(trial, status, KS_FOREIGN, "recognising random bytes");
    }
}
