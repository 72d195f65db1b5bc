/* Orchard Guard's checkpoint between waves. What depends on the level is the game's to check. */
#include "type.h"

#include <string.h>

/* Where each part of a plot begins. */
enum { AT_KIND = 0, AT_LEVEL = 1, AT_COOLDOWN = 2, AT_AIM_X = 6, AT_AIM_Y = 10, PLOT_SIZE = 14 };

enum { EMPTY, SLING, FROST_HIVE };
enum { MAX_PLOTS = 8, MAX_LEVEL = 2, MAX_LIVES = 255, MAX_WAVE = 16, CHECKPOINT_FIELDS = 11 };

static const char *const tallies[] = {"money", "kills", "fired", "escaped"};

static ks_value *initial(void)
{
    const ks_member fields[] = {{"present", ks_value_new_bool(false)}};
    return FERRAVEX_OBJECT(fields);
}

/* The game rounds each step to f32. A fused or a wider step would disagree with it at the edge. */
static bool is_aim(float x, float y)
{
    volatile float x_squared = x * x, y_squared = y * y;
    volatile float sum = x_squared + y_squared;
    return sum <= 0x1.028f5cp0f; /* 1.01 */
}

/* What is wrong with a plot, or NULL. */
static const char *plot_fault(const char *plot)
{
    static const char empty[PLOT_SIZE];
    float cooldown = ferravex_load_f32(plot + AT_COOLDOWN);
    if (plot[AT_KIND] == EMPTY)
        return memcmp(plot, empty, PLOT_SIZE) == 0 ? NULL : "is empty, so all its bytes must be 0";
    if (plot[AT_KIND] != SLING && plot[AT_KIND] != FROST_HIVE)
        return "must have a kind from 0 to 2";
    if ((uint8_t)plot[AT_LEVEL] > MAX_LEVEL)
        return "must have a level from 0 to 2";
    if (!(cooldown >= 0 && cooldown <= 1))
        return "must have a cooldown from 0 to 1";
    if (!is_aim(ferravex_load_f32(plot + AT_AIM_X), ferravex_load_f32(plot + AT_AIM_Y)))
        return "must have an aim with x*x + y*y at most 1.01";
    return NULL;
}

static bool require_plot_count(struct ferravex_form *form, size_t count)
{
    return ferravex_require(form, count >= 1 && count <= MAX_PLOTS, "towers",
                            "must have 1 to 8 plots");
}

/* Returns the number of plots. */
static size_t read_towers(struct ferravex_form *form)
{
    ks_span towers = ks_value_span(ferravex_member(form, "towers", KS_KIND_BYTES));
    size_t count = towers.size ? (uint8_t)towers.data[0] : 0;
    require_plot_count(form, count);
    ferravex_require(form, towers.size == 1 + count * PLOT_SIZE, "towers",
                     "must have a count, and 14 bytes for each plot");
    for (size_t i = 0; form->status == KS_OK && i < count; i++) {
        const char *fault = plot_fault(towers.data + 1 + i * PLOT_SIZE);
        if (fault)
            FERRAVEX_REFUSE(form, "towers", "plot %zu %s", i, fault);
    }
    return count;
}

/* The fields that a view spells as they are stored. */
static void read_progress(struct ferravex_form *form, size_t plots)
{
    for (size_t i = 0; i < sizeof tallies / sizeof *tallies; i++)
        ferravex_u64(form, tallies[i], 0, UINT32_MAX);
    ferravex_u64(form, "lives", 1, MAX_LIVES);
    ferravex_u64(form, "wave", 0, MAX_WAVE);
    ferravex_u64(form, "selected", 0, plots - 1);
    ferravex_f32(form, "time", 0, FERRAVEX_WEEK_SECONDS);
}

static void read_fields(struct ferravex_form *form, uint64_t version)
{
    if (!ferravex_bool(form, "present"))
        return;
    ferravex_u64(form, "context", 0, UINT64_MAX);
    read_progress(form, read_towers(form));
}

/* A game may end a checkpoint just by clearing `present`. The other fields are then discarded. */
static bool may_discard_others(const ks_value *fields)
{
    return !ks_value_get_bool(fields, "/present", true) &&
           ks_value_count(fields) == CHECKPOINT_FIELDS;
}

static ks_value *view_plot(const char *plot)
{
    if (plot[AT_KIND] == EMPTY)
        return ks_value_new_null();
    const ks_member members[] = {
        {"kind", ks_value_new_u64((uint8_t)plot[AT_KIND])},
        {"level", ks_value_new_u64((uint8_t)plot[AT_LEVEL])},
        {"cooldown", ks_value_new_f64(ferravex_load_f32(plot + AT_COOLDOWN))},
        {"aim_x", ks_value_new_f64(ferravex_load_f32(plot + AT_AIM_X))},
        {"aim_y", ks_value_new_f64(ferravex_load_f32(plot + AT_AIM_Y))},
    };
    return FERRAVEX_OBJECT(members);
}

static ks_value *view_towers(ks_span packed)
{
    ks_value *towers = ks_value_new_array();
    for (size_t at = 1; at < packed.size; at += PLOT_SIZE)
        ferravex_append(&towers, view_plot(packed.data + at));
    return towers;
}

static ks_value *view(const ks_value *fields)
{
    ks_value *shown = ks_value_retain(fields);
    if (!ks_value_get_bool(fields, "/present", false))
        return shown;
    ks_span towers = ks_value_span(ks_object_get(fields, "towers"));
    uint64_t context = ferravex_field(fields, "context");
    if (ks_object_put(&shown, "context", ferravex_new_decimal(context)) == KS_OK &&
        ks_object_put(&shown, "towers", view_towers(towers)) == KS_OK)
        return shown;
    ks_value_release(shown);
    return NULL;
}

/* An aim is only bounded loosely here, since its rule is about both parts together. */
static ks_status pack_tower(const ks_value *tower, size_t index, char *plot, ks_error **err)
{
    const ks_trail *trail = ELEMENT(MEMBER(NULL, "towers"), index);
    struct ferravex_form form = ferravex_form_begin(tower, FERRAVEX_FROM_VALUE, trail, err);
    plot[AT_KIND] = (char)ferravex_u64(&form, "kind", SLING, FROST_HIVE);
    plot[AT_LEVEL] = (char)ferravex_u64(&form, "level", 0, MAX_LEVEL);
    ferravex_store_f32(plot + AT_COOLDOWN, ferravex_f32(&form, "cooldown", 0, 1));
    ferravex_store_f32(plot + AT_AIM_X, ferravex_f32(&form, "aim_x", -2, 2));
    ferravex_store_f32(plot + AT_AIM_Y, ferravex_f32(&form, "aim_y", -2, 2));
    ferravex_refuse_others(&form);
    return ferravex_form_end(&form, NULL);
}

/* Returns the number of plots. */
static size_t pack_towers(struct ferravex_form *form)
{
    const ks_value *towers = ferravex_member(form, "towers", KS_KIND_ARRAY);
    size_t count = ks_value_count(towers);
    if (!require_plot_count(form, count))
        return 0;
    char packed[1 + MAX_PLOTS * PLOT_SIZE] = {(char)count};
    for (size_t i = 0; form->status == KS_OK && i < count; i++) {
        const ks_value *tower = ks_value_at(towers, i);
        if (ks_value_kind(tower) != KS_KIND_NULL)
            ferravex_note(form, pack_tower(tower, i, packed + 1 + i * PLOT_SIZE, form->err));
    }
    ferravex_keep(form, "towers", ks_value_new_bytes((ks_span){packed, 1 + count * PLOT_SIZE}));
    return count;
}

static ks_status set(const ks_value *args, ks_value **fields, ks_error **err)
{
    struct ferravex_form form = ferravex_form_begin(args, FERRAVEX_FROM_VALUE, NULL, err);
    if (ferravex_bool(&form, "present")) {
        ferravex_decimal(&form, "context", 0, UINT64_MAX);
        read_progress(&form, pack_towers(&form));
    }
    if (!may_discard_others(args))
        ferravex_refuse_others(&form);
    return ferravex_form_end(&form, fields);
}

const struct ferravex_type ferravex_orchard = {
    .name = "orchard",
    .schema_id = UINT64_C(0x46584f5243484431), /* FXORCHD1 */
    .version = 1,
    .max_bytes = 4096,
    .initial = initial,
    .read = read_fields,
    .may_discard_others = may_discard_others,
    .view = view,
    .set = set,
};
