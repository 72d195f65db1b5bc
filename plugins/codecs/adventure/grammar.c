#include "grammar.h"

#include <math.h>
#include <string.h>

enum { MAX_WORLD_NAME = 64, HASH_DIGITS = 64, MAX_PLAYER_ID = 128, MAX_FINGERPRINT = 400 };

bool adventure_is(const ks_value *value, const char *word)
{
    return ks_value_kind(value) == KS_KIND_TEXT &&
           ks_span_compare(ks_value_span(value), ks_span_of(word)) == 0;
}

int64_t adventure_count(const ks_value *value)
{
    double number = adventure_number(value);
    bool in_range = number >= 0 && number <= (double)ADVENTURE_MAX_COUNT;
    if (!(ks_value_kind(value) & KS_KINDS_NUMBER) || !in_range || number != (double)(int64_t)number)
        return -1;
    return (int64_t)number;
}

double adventure_number(const ks_value *value)
{
    double real;
    int64_t whole;
    uint64_t large;
    if (ks_value_to_f64(value, &real))
        return real;
    if (ks_value_to_i64(value, &whole))
        return (double)whole;
    return ks_value_to_u64(value, &large) ? (double)large : 0;
}

/* The length of `text`, where a code point beyond the basic plane counts for `astral`. */
static size_t length(const ks_value *text, size_t astral)
{
    ks_span bytes = ks_value_span(text);
    size_t total = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        total += byte >= 0xF0 ? astral : (byte & 0xC0) != 0x80;
    }
    return total;
}

static bool is_id(const ks_value *value)
{
    return ks_value_span(value).size > 0;
}

static bool is_finite(const ks_value *value)
{
    return isfinite(adventure_number(value));
}

static bool is_not_negative(const ks_value *value)
{
    return is_finite(value) && adventure_number(value) >= 0;
}

static bool is_count(const ks_value *value)
{
    return adventure_count(value) >= 0;
}

static bool is_ordinal(const ks_value *value)
{
    return adventure_count(value) >= 1;
}

static bool is_one(const ks_value *value)
{
    return adventure_count(value) == 1;
}

static bool is_pair(const ks_value *value)
{
    return ks_value_count(value) == 2;
}

static bool is_facing(const ks_value *value)
{
    return adventure_is(value, "left") || adventure_is(value, "right");
}

static bool is_player_id(const ks_value *value)
{
    return is_id(value) && length(value, 1) <= MAX_PLAYER_ID;
}

static bool is_fingerprint(const ks_value *value)
{
    return is_id(value) && length(value, 2) <= MAX_FINGERPRINT;
}

static bool is_short(const ks_value *value)
{
    return length(value, 1) <= MAX_WORLD_NAME;
}

static bool is_short_id(const ks_value *value)
{
    return is_id(value) && is_short(value);
}

static bool is_hash(const ks_value *value)
{
    ks_span text = ks_value_span(value);
    return text.size == HASH_DIGITS && strspn(text.data, "0123456789abcdef") == HASH_DIGITS;
}

static bool is_format(const ks_value *value)
{
    return adventure_is(value, ADVENTURE_FORMAT);
}

static bool is_schema(const ks_value *value)
{
    int64_t schema = adventure_count(value);
    return schema == ADVENTURE_SCHEMA || schema == ADVENTURE_OLD_SCHEMA;
}

static bool has_a_story(const ks_value *dimension)
{
    const ks_value *story = ks_object_get(dimension, "story");
    return !adventure_is(ks_object_get(dimension, "kind"), "item-placement") ||
           (ks_value_kind(ks_object_get(story, "room")) == KS_KIND_TEXT &&
            ks_value_kind(ks_object_get(story, "anchor")) == KS_KIND_TEXT);
}

typedef const struct adventure_shape shape;

// clang-format off
#define KIND(kind, words, test) {.kinds = (kind), .expected = (words), .accepts = (test)}
#define LIST(of)    {.kinds = KS_KIND_ARRAY, .expected = "an array", .each = &(of)}
#define MAP(of)     {.kinds = KS_KIND_OBJECT, .expected = "an object", .each = &(of)}
#define TABLE(of)   {.kinds = KS_KIND_OBJECT, .expected = "an object", .each = &(of), .any_key = true}
#define FIELDS(...) (const struct adventure_field[]){__VA_ARGS__, {0}}
#define OPEN(...)   {.kinds = KS_KIND_OBJECT, .expected = "an object", .fields = FIELDS(__VA_ARGS__)}
#define STRICT(...) {.kinds = KS_KIND_OBJECT, .expected = "an object", .fields = FIELDS(__VA_ARGS__), \
                     .strict = true}
#define MUST(name, shape) {name, &(shape), false}
#define MAY(name, shape)  {name, &(shape), true}

static shape anything = KIND(KS_KINDS_ALL, "anything", NULL);
static shape object = KIND(KS_KIND_OBJECT, "an object", NULL);
static shape boolean = KIND(KS_KIND_BOOL, "true or false", NULL);
static shape text = KIND(KS_KIND_TEXT, "a string", NULL);
static shape id = KIND(KS_KIND_TEXT, "a string that is not empty", is_id);
static shape number = KIND(KS_KINDS_NUMBER, "a finite number", is_finite);
static shape count = KIND(KS_KINDS_NUMBER, "a whole number from 0 to 2^53-1", is_count);
static shape ordinal = KIND(KS_KINDS_NUMBER, "a whole number from 1 to 2^53-1", is_ordinal);
static shape ids = LIST(id);
static shape texts = LIST(text);
static shape counts = MAP(count);

/* The state. */

static shape flag = KIND(KS_KIND_BOOL | KS_KINDS_NUMBER | KS_KIND_TEXT,
                         "a boolean, a finite number or a string", is_finite);
static shape one = KIND(KS_KINDS_NUMBER, "1", is_one);
static shape facing = KIND(KS_KIND_TEXT, "\"left\" or \"right\"", is_facing);
static shape seconds = KIND(KS_KINDS_NUMBER, "a finite number, 0 or more", is_not_negative);
static shape player_id = KIND(KS_KIND_TEXT, "a string of 1 to 128 characters", is_player_id);
static shape point = {.kinds = KS_KIND_ARRAY, .expected = "an array of two numbers",
                      .accepts = is_pair, .each = &number};

static shape points = MAP(point);
static shape ordinals = MAP(ordinal);
static shape actor = OPEN(MAY("x", number), MAY("y", number), MAY("pose", id),
                          MAY("facing", facing), MAY("visible", boolean));
static shape script = OPEN(MUST("pc", count), MAY("step", id), MAY("done", boolean),
                           MAY("off", boolean));
static shape player = OPEN(MUST("room", id), MUST("inventory", ids), MUST("hero", points),
                           MAY("used", ids));
static shape camera = OPEN(MUST("x", number), MUST("follow", boolean));
static shape music = OPEN(MUST("id", id), MUST("at", seconds));
static shape reality = STRICT(MAY("playerId", player_id), MUST("cursor", count),
                              MUST("applied", ordinals));

shape adventure_state_shape = OPEN(
    MUST("v", count),
    MUST("room", id),
    MUST("inventory", ids),
    MUST("flags", (shape)MAP(flag)),
    MUST("props", (shape)MAP(text)),
    MUST("actors", (shape)MAP(actor)),
    MUST("hero", points),
    MUST("unlocked", ids),
    MUST("visited", counts),
    MUST("counters", counts),
    MUST("seen", (shape)MAP(one)),
    MAY("used", ids),
    MAY("where", (shape)MAP(id)),
    MAY("scripts", (shape)MAP(script)),
    MAY("camera", camera),
    MAY("active", id),
    MAY("players", (shape)MAP(player)),
    MUST("started", number),
    MAY("done", boolean),
    MAY("music", music),
    MAY("reality", reality));

/* What goes around it. */

static shape short_text = KIND(KS_KIND_TEXT, "a string of up to 64 characters", is_short);
static shape short_id = KIND(KS_KIND_TEXT, "a string of 1 to 64 characters", is_short_id);
static shape hash = KIND(KS_KIND_TEXT, "64 lower-case hex digits", is_hash);
static shape format = KIND(KS_KIND_TEXT, "\"" ADVENTURE_FORMAT "\"", is_format);
static shape schema = KIND(KS_KINDS_NUMBER, "3 or 4", is_schema);
static shape fingerprint = KIND(KS_KIND_TEXT, "a string of 1 to 400 UTF-16 units", is_fingerprint);

shape adventure_world_shape = STRICT(
    MUST("seed", short_id),
    MUST("algorithm", id),
    MUST("algorithmVersion", ordinal),
    MUST("manifestHash", short_text),
    MUST("mode", short_id),
    MUST("assignments", object),
    MUST("hash", hash));

#define ENVELOPE_FIELDS                                                                            \
    MUST("format", format), MUST("schema", schema), MUST("gameId", id),                            \
    MUST("gameSaveVersion", count), MUST("savedAt", number), MUST("state", adventure_state_shape)

shape adventure_old_envelope_shape = STRICT(ENVELOPE_FIELDS);
shape adventure_envelope_shape = STRICT(ENVELOPE_FIELDS, MUST("variant", adventure_world_shape));
shape adventure_revision_shape = OPEN(MUST("rev", count), MUST("fingerprint", fingerprint));

/* What a write takes from the document's meta. */
shape adventure_meta_shape = OPEN(
    MUST("time", number),
    MAY("adventure", (shape)OPEN(MAY("revision", adventure_revision_shape))));

/* The catalogue. Only kinds are checked here; validate.c checks what its ids name. */

static shape renames = TABLE(text);
static shape resident = OPEN(MAY("room", text));
static shape room = OPEN(MAY("name", text), MAY("props", (shape)TABLE(texts)), MAY("actors", texts));
static shape routine = OPEN(MAY("steps", texts), MAY("length", count));
static shape dimension = {
    .kinds = KS_KIND_OBJECT, .accepts = has_a_story,
    .expected = "an object, and an item placement's story must have a room and an anchor",
    .fields = FIELDS(MUST("id", text), MUST("story", anything))};

shape adventure_manifest_shape = OPEN(MAY("dimensions", (shape)LIST(dimension)));

shape adventure_step_shape = OPEN(
    MUST("from", number),
    MAY("renameFlag", renames),    MAY("dropFlag", texts),
    MAY("renameItem", renames),    MAY("dropItem", texts),
    MAY("renameCounter", renames), MAY("dropCounter", texts),
    MAY("renameSeen", renames),    MAY("dropSeen", texts),
    MAY("renameScript", renames),  MAY("dropScript", texts),
    MAY("renameScriptStep", (shape)TABLE(renames)),
    MAY("renameRoom", renames),
    MAY("renameProp", renames),
    MAY("renameActor", renames),
    MAY("renamePlace", renames),
    MAY("renameCharacter", renames),
    MAY("renamePlayer", renames));

shape adventure_catalogue_shape = OPEN(
    MUST("gameId", id),
    MUST("saveVersion", count),
    MUST("startRoom", text),
    MUST("rooms", (shape)TABLE(room)),
    MAY("items", texts),
    MAY("places", texts),
    MAY("characters", (shape)TABLE(resident)),
    MAY("hero", text),
    MAY("players", (shape)TABLE(resident)),
    MAY("scripts", (shape)TABLE(routine)),
    MAY("migrations", (shape)LIST(adventure_step_shape)),
    MAY("slots", count),
    MAY("world", (shape)OPEN(MAY("manifest", adventure_manifest_shape),
                             MAY("variant", adventure_world_shape))));
// clang-format on
