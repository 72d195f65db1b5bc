/* Pocket Rally's best lap, as poses of x, y and angle taken twenty times a second. */
#include "type.h"

#include <math.h>

enum {
    HZ = 20,
    US_PER_POSE = 1000000 / HZ,
    PARTS = 3,
    PART_SIZE = 4,
    POSE_SIZE = PARTS * PART_SIZE,
    MAX_POSES = 6000,
    MAX_PART = 1000000,
};

static ks_value *new_lap(uint64_t context, uint64_t time_us, ks_span poses)
{
    const ks_member fields[] = {
        {"context", ks_value_new_u64(context)},
        {"hz", ks_value_new_u64(HZ)},
        {"poses", ks_value_new_bytes(poses)},
        {"time-us", ks_value_new_u64(time_us)},
    };
    return FERRAVEX_OBJECT(fields);
}

static ks_value *initial(void)
{
    return new_lap(0, 0, ks_span_of(""));
}

static void refuse_pose(struct ferravex_form *form, size_t index)
{
    FERRAVEX_REFUSE(form, "poses", "pose %zu must be three numbers from -%d to %d", index, MAX_PART,
                    MAX_PART);
}

static void check_poses(struct ferravex_form *form, ks_span poses, uint64_t time_us)
{
    size_t count = poses.size / POSE_SIZE;
    ferravex_require(form, poses.size % POSE_SIZE == 0, "poses", "must have 12 bytes to a pose");
    ferravex_require(form, count >= 1 && count <= MAX_POSES, "poses", "a lap has 1 to 6000 poses");
    ferravex_require(form, count <= (time_us + US_PER_POSE - 1) / US_PER_POSE + 1, "poses",
                     "has more poses than the lap has time for");
    for (size_t at = 0; form->status == KS_OK && at < poses.size; at += PART_SIZE)
        if (!(fabsf(ferravex_load_f32(poses.data + at)) <= MAX_PART))
            refuse_pose(form, at / POSE_SIZE);
}

static void read_fields(struct ferravex_form *form, uint64_t version)
{
    uint64_t context = ferravex_u64(form, "context", 0, UINT64_MAX);
    ferravex_require(form, ferravex_u64(form, "hz", 0, UINT64_MAX) == HZ, "hz", "must be 20");
    ks_span poses = ks_value_span(ferravex_member(form, "poses", KS_KIND_BYTES));
    uint64_t time_us = ferravex_u64(form, "time-us", 0, FERRAVEX_WEEK_US);
    if (time_us != 0) {
        check_poses(form, poses, time_us);
    } else {
        ferravex_require(form, context == 0, "context", "must be 0 while there is no lap time");
        ferravex_require(form, poses.size == 0, "poses",
                         "must be empty while there is no lap time");
    }
}

static ks_value *view_pose(const char *pose)
{
    ks_value *parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = ks_value_new_f64(ferravex_load_f32(pose + i * PART_SIZE));
    return ks_value_new_items(parts, PARTS);
}

static ks_value *view(const ks_value *fields)
{
    ks_span packed = ks_value_span(ks_object_get(fields, "poses"));
    ks_value *poses = ks_value_new_array();
    for (size_t at = 0; at < packed.size; at += POSE_SIZE)
        ferravex_append(&poses, view_pose(packed.data + at));
    const ks_member members[] = {
        {"context", ferravex_new_decimal(ferravex_field(fields, "context"))},
        {"time_us", ferravex_new_decimal(ferravex_field(fields, "time-us"))},
        {"poses", poses},
    };
    return FERRAVEX_OBJECT(members);
}

static bool pack_pose(const ks_value *pose, char *to)
{
    if (ks_value_kind(pose) != KS_KIND_ARRAY || ks_value_count(pose) != PARTS)
        return false;
    for (size_t i = 0; i < PARTS; i++) {
        double part;
        if (!ks_value_to_f64(ks_value_at(pose, i), &part))
            return false;
        ferravex_store_f32(to + i * PART_SIZE, (float)part);
    }
    return true;
}

static void pack_poses(struct ferravex_form *form, ks_buffer *into)
{
    const ks_value *poses = ferravex_member(form, "poses", KS_KIND_ARRAY);
    for (size_t i = 0; form->status == KS_OK && i < ks_value_count(poses); i++) {
        char pose[POSE_SIZE];
        if (pack_pose(ks_value_at(poses, i), pose))
            ferravex_note(form, ks_buffer_append(into, pose, sizeof pose));
        else
            refuse_pose(form, i);
    }
}

static ks_status set(const ks_value *args, ks_value **fields, ks_error **err)
{
    struct ferravex_form form = ferravex_form_begin(args, FERRAVEX_FROM_VALUE, NULL, err);
    uint64_t context = ferravex_decimal(&form, "context", 0, UINT64_MAX);
    uint64_t time_us = ferravex_decimal(&form, "time_us", 0, UINT64_MAX);
    ks_buffer poses = {0};
    pack_poses(&form, &poses);
    ferravex_refuse_others(&form);
    if (form.status == KS_OK)
        ferravex_note(&form, ks_value_set(fields, "",
                                          new_lap(context, time_us, ks_buffer_span(&poses)), err));
    ks_buffer_free(&poses);
    return ferravex_form_end(&form, NULL);
}

const struct ferravex_type ferravex_ghost = {
    .name = "ghost",
    .schema_id = UINT64_C(0x465852414c4c5931), /* FXRALLY1 */
    .version = 1,
    .max_bytes = 81920,
    .initial = initial,
    .read = read_fields,
    .view = view,
    .set = set,
};
