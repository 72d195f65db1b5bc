#include "layouts.h"

#include "rows.h"
#include "world.h"

#include <string.h>

// clang-format off

/* What is saved */

static const ks_name homes[] = {{"wild", WILD}, {"jar", IN_JAR}, {"lamp", AT_LAMP}, {0}};

static const ks_layout point_layout = KS_LAYOUT(struct point,
    KS_FIELD(struct point, x),
    KS_FIELD(struct point, y));

static const ks_layout firefly_layout = KS_LAYOUT(struct firefly,
    KS_FIELD(struct firefly, id),
    KS_FIELD(struct firefly, home, .names = homes),
    KS_FIELD(struct firefly, lamp),
    KS_FIELD(struct firefly, at, .layout = &point_layout),
    KS_FIELD(struct firefly, dx),
    KS_FIELD(struct firefly, dy));

static const ks_layout lamp_layout = KS_LAYOUT(struct lamp,
    KS_FIELD(struct lamp, at, .layout = &point_layout),
    KS_FIELD(struct lamp, is_lit));

static const ks_layout keeper_layout = KS_LAYOUT(struct keeper,
    KS_FIELD(struct keeper, at, .layout = &point_layout),
    KS_FIELD(struct keeper, faces_left));

const ks_layout world_layout = KS_LAYOUT(struct world,
    KS_FIELD(struct world, ticks),
    KS_FIELD(struct world, seed),
    KS_FIELD(struct world, keeper, .layout = &keeper_layout),
    KS_ARRAY(struct world, lamps, .layout = &lamp_layout),
    KS_ARRAY(struct world, fireflies, .layout = &firefly_layout),
    KS_ARRAY_2D(struct world, tiles));

/* What a menu shows of it. The picture is bytes, which take less room than an array of numbers. */

static ks_status save_picture(void *user, const void *item, const ks_trail *trail, ks_value **value,
                              ks_error **err)
{
    *value = ks_value_new_bytes((ks_span){item, sizeof(struct thumbnail)});
    return *value ? KS_OK : KS_NO_MEMORY;
}

static ks_status load_picture(void *user, void *item, const ks_value *value, const ks_trail *trail,
                              ks_error **err)
{
    ks_span bytes = ks_value_span(value);
    if (bytes.size == sizeof(struct thumbnail))
        memcpy(item, bytes.data, bytes.size);
    return KS_OK;
}

static const ks_custom picture = {save_picture, load_picture};

const ks_layout summary_layout = KS_LAYOUT(struct summary,
    KS_FIELD(struct summary, title),
    KS_FIELD(struct summary, play_time),
    KS_FIELD(struct summary, lamps_lit),
    KS_FIELD(struct summary, thumbnail, .custom = &picture));

/* What Keepsake lists. A summary that does not fit is left blank, so it hides no other save. */

static ks_status save_summary(void *user, const void *item, const ks_trail *trail, ks_value **value,
                              ks_error **err)
{
    return ks_value_from_struct(&summary_layout, item, value, err);
}

static ks_status load_summary(void *user, void *item, const ks_value *value, const ks_trail *trail,
                              ks_error **err)
{
    ks_value_to_struct(value, &summary_layout, item, NULL);
    return KS_OK;
}

static const ks_custom any_summary = {save_summary, load_summary};

static const ks_layout meta_layout = KS_LAYOUT(struct meta,
    KS_FIELD(struct meta, time),
    KS_FIELD(struct meta, summary, .custom = &any_summary));

static const ks_layout problem_layout = KS_LAYOUT(struct problem,
    KS_FIELD(struct problem, status));

const ks_layout row_layout = KS_LAYOUT(struct row,
    KS_FIELD(struct row, id),
    KS_FIELD(struct row, name),
    KS_FIELD(struct row, current),
    KS_FIELD(struct row, slot),
    KS_FIELD(struct row, state),
    KS_FIELD(struct row, file),
    KS_FIELD(struct row, lineage),
    KS_FIELD(struct row, meta, .layout = &meta_layout),
    KS_FIELD(struct row, problem, .layout = &problem_layout));

const ks_layout backup_layout = KS_LAYOUT(struct row,
    KS_FIELD(struct row, entry),
    KS_FIELD(struct row, cause),
    KS_FIELD(struct row, meta.time, .stored_as = "time"),
    KS_FIELD(struct row, meta.summary, .stored_as = "summary", .custom = &any_summary));
