#include "world.h"

#include "grammar.h"

#include <keepsake/pointer.h>
#include <sodium.h>

#define ALGORITHM "web-scumm-remix-1"

static const char empty_manifest[] = "{\"algorithm\":\"" ALGORITHM "\",\"constraints\":[],"
                                     "\"dimensions\":[],\"modes\":[],\"schema\":1}";

static const ks_json_style canonical = {
    .size = sizeof canonical,
    .order = KS_JSON_ORDER_UTF16,
    .numbers = KS_JSON_NUMBERS_JAVASCRIPT,
};

static ks_value *exact_digits(double whole)
{
    ks_buffer digits = {0};
    ks_buffer_format(&digits, "%.0f", whole); /* It has no decimal point for a locale to change. */
    return adventure_take_text(&digits);
}

struct spelling {
    ks_value *(*of)(double large);
};

static ks_status respell(const struct visitor *visitor, const ks_trail *trail,
                         const ks_value *value, struct edit *edit)
{
    const struct spelling *spelling = visitor->context;
    double number = adventure_number(value);
    if (number > (double)ADVENTURE_MAX_COUNT || number < -(double)ADVENTURE_MAX_COUNT) {
        edit->value = spelling->of(number);
        return edit->value ? KS_OK : KS_NO_MEMORY;
    }
    return walk_children(visitor, trail, value, edit);
}

/* A copy of `value` with `spell` applied to each number past 2^53-1. NULL if memory is short. */
static ks_value *with_large_numbers(const ks_value *value, ks_value *(*spell)(double large))
{
    ks_value *copy = ks_value_retain(value);
    if (adventure_walk("", respell, &(struct spelling){spell}, NULL, &copy) == KS_OK)
        return copy;
    ks_value_release(copy);
    return NULL;
}

static ks_value *digest_of_text(ks_span text)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    crypto_hash_sha256(hash, (const unsigned char *)text.data, text.size);
    return ks_value_new_text(sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
}

static ks_status put_digest(ks_value **world, const char *key, const ks_value *value,
                            ks_error **err)
{
    ks_buffer text = {0};
    ks_value *quoted = with_large_numbers(value, exact_digits);
    ks_status status = quoted ? ks_json_write(quoted, &canonical, &text, err) : KS_NO_MEMORY;
    ks_value_release(quoted);
    if (status == KS_OK)
        status = ks_object_put(world, key, digest_of_text(ks_buffer_span(&text)));
    ks_buffer_free(&text);
    return status;
}

static ks_value *story_assignment(const ks_value *dimension)
{
    const ks_value *story = ks_object_get(dimension, "story");
    if (!adventure_is(ks_object_get(dimension, "kind"), "item-placement"))
        return ks_value_retain(story);

    ks_span room = ks_value_span(ks_object_get(story, "room"));
    ks_span anchor = ks_value_span(ks_object_get(story, "anchor"));
    ks_buffer key = {0};
    ks_buffer_append(&key, room.data, room.size);
    ks_buffer_append(&key, ".", 1);
    ks_buffer_append(&key, anchor.data, anchor.size);
    return adventure_take_text(&key);
}

static ks_value *story_assignments(const ks_value *dimensions)
{
    ks_value *assignments = ks_value_new_object();
    for (size_t i = 0; assignments && i < ks_value_count(dimensions); i++) {
        const ks_value *dimension = ks_value_at(dimensions, i);
        ks_span id = ks_value_span(ks_object_get(dimension, "id"));
        if (ks_object_put_span(&assignments, id, story_assignment(dimension)) != KS_OK) {
            ks_value_release(assignments);
            assignments = NULL;
        }
    }
    return assignments;
}

static ks_status make_story(const ks_value *manifest, ks_value **story, ks_error **err)
{
    ks_member members[] = {
        {"seed", ks_value_new_text("story")},
        {"algorithm", ks_value_new_text(ALGORITHM)},
        {"algorithmVersion", ks_value_new_i64(1)},
        {"manifestHash", digest_of_text(ks_span_of(empty_manifest))},
        {"mode", ks_value_new_text("story")},
        {"assignments", story_assignments(ks_object_get(manifest, "dimensions"))},
    };
    ks_value *world = ks_value_new_members(members, sizeof members / sizeof *members);
    ks_status status = world ? KS_OK : KS_NO_MEMORY;
    if (status == KS_OK && manifest)
        status = put_digest(&world, "manifestHash", manifest, err);
    if (status == KS_OK)
        status = put_digest(&world, "hash", world, err);
    if (status == KS_OK)
        *story = ks_value_retain(world);
    ks_value_release(world);
    return status;
}

static ks_status need_story(struct adventure_worlds *worlds, ks_error **err)
{
    return worlds->story ? KS_OK : make_story(worlds->manifest, &worlds->story, err);
}

static ks_status check_world(const ks_value *world, const char *subject, ks_error **err)
{
    struct adventure_refusal refusal = {KS_CONFIG, NULL, subject, err};
    return adventure_shape_check(&adventure_world_shape, world, NULL, &refusal);
}

/* `world` is NULL if the game has not named one, and so plays the story. */
static ks_status find_chosen(const struct adventure_worlds *worlds, ks_call *call,
                             const ks_value **world, ks_error **err)
{
    const ks_value *provided = ks_call_provided(call, ADVENTURE_PROVIDED_WORLD);
    if (provided && !worlds->option) {
        *world = provided;
        return check_world(provided, ADVENTURE_PROVIDED_WORLD, err);
    }
    *world = worlds->option ? worlds->option : worlds->listed;
    return KS_OK;
}

ks_status adventure_worlds_open(struct adventure_worlds *worlds, const ks_value *catalogue,
                                const ks_value *option, ks_error **err)
{
    *worlds = (struct adventure_worlds){
        .option = ks_value_retain(option),
        .listed = ks_value_get(catalogue, "/world/variant"),
        .manifest = ks_value_get(catalogue, "/world/manifest"),
    };
    return option ? check_world(option, "the world", err) : KS_OK;
}

void adventure_worlds_close(struct adventure_worlds *worlds)
{
    ks_value_release(worlds->option);
    ks_value_release(worlds->story);
}

ks_status adventure_world_current(struct adventure_worlds *worlds, ks_call *call, ks_value **world,
                                  ks_error **err)
{
    const ks_value *chosen;
    ks_status status = find_chosen(worlds, call, &chosen, err);
    if (status == KS_OK && !chosen)
        status = need_story(worlds, err);
    if (status != KS_OK)
        return status;
    /* A catalogue's integers arrive exact, but in this format every number is a double. */
    *world = with_large_numbers(chosen ? chosen : worlds->story, ks_value_new_f64);
    return *world ? KS_OK : KS_NO_MEMORY;
}

static bool is_story(const ks_value *world)
{
    return !world || adventure_is(ks_object_get(world, "mode"), "story");
}

static bool same_hash(const ks_value *a, const ks_value *b)
{
    return b && adventure_is(ks_object_get(a, "hash"), ks_value_get_text(b, "/hash", ""));
}

ks_status adventure_world_check_save(struct adventure_worlds *worlds, ks_call *call,
                                     const ks_value *saved, ks_error **err)
{
    const ks_value *chosen;
    ks_status status = find_chosen(worlds, call, &chosen, err);
    if (status != KS_OK || (is_story(saved) && is_story(chosen)) || same_hash(saved, chosen))
        return status;
    if (!saved && (status = need_story(worlds, err)) != KS_OK)
        return status;

    const ks_value *world = saved ? saved : worlds->story;
    ks_buffer text = {0};
    adventure_say(&text,
                  "this save was played in another world (seed %, mode %): load it in that world",
                  ks_object_get(world, "seed"), ks_object_get(world, "mode"));
    status = adventure_fail(err, KS_FOREIGN, "other_world", &text);
    if (status == KS_FOREIGN)
        ks_error_attach(err, world);
    return status;
}
