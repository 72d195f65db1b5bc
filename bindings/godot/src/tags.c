#include "convert.h"

#include <string.h>

#define FLOATS(width) KS_TYPE_FLOAT, 4, width
#define INTEGERS(width) KS_TYPE_INT, 4, width

const struct tag tags[TYPE(VARIANT_MAX)] = {
    [TYPE(VECTOR2)] = {"$vector2", FLOATS(2)},
    [TYPE(VECTOR2I)] = {"$vector2i", INTEGERS(2)},
    [TYPE(RECT2)] = {"$rect2", FLOATS(4)},
    [TYPE(RECT2I)] = {"$rect2i", INTEGERS(4)},
    [TYPE(VECTOR3)] = {"$vector3", FLOATS(3)},
    [TYPE(VECTOR3I)] = {"$vector3i", INTEGERS(3)},
    [TYPE(TRANSFORM2D)] = {"$transform2d", FLOATS(6)},
    [TYPE(VECTOR4)] = {"$vector4", FLOATS(4)},
    [TYPE(VECTOR4I)] = {"$vector4i", INTEGERS(4)},
    [TYPE(PLANE)] = {"$plane", FLOATS(4)},
    [TYPE(QUATERNION)] = {"$quaternion", FLOATS(4)},
    [TYPE(AABB)] = {"$aabb", FLOATS(6)},
    [TYPE(BASIS)] = {"$basis", FLOATS(9)},
    [TYPE(TRANSFORM3D)] = {"$transform3d", FLOATS(12)},
    [TYPE(PROJECTION)] = {"$projection", FLOATS(16)},
    [TYPE(COLOR)] = {"$color", FLOATS(4)},
    [TYPE(STRING_NAME)] = {.name = "$string_name"},
    [TYPE(NODE_PATH)] = {.name = "$node_path"},
    [TYPE(DICTIONARY)] = {.name = "$map"},
    [TYPE(PACKED_INT32_ARRAY)] = {"$int32_array", INTEGERS(1)},
    [TYPE(PACKED_INT64_ARRAY)] = {"$int64_array", KS_TYPE_INT, 8, 1},
    [TYPE(PACKED_FLOAT32_ARRAY)] = {"$float32_array", FLOATS(1)},
    [TYPE(PACKED_FLOAT64_ARRAY)] = {"$float64_array", KS_TYPE_FLOAT, 8, 1},
    [TYPE(PACKED_STRING_ARRAY)] = {.name = "$string_array"},
    [TYPE(PACKED_VECTOR2_ARRAY)] = {"$vector2_array", FLOATS(2)},
    [TYPE(PACKED_VECTOR3_ARRAY)] = {"$vector3_array", FLOATS(3)},
    [TYPE(PACKED_COLOR_ARRAY)] = {"$color_array", FLOATS(4)},
    [TYPE(PACKED_VECTOR4_ARRAY)] = {"$vector4_array", FLOATS(4)},
};

variant_type tag_type(ks_span key)
{
    if (key.size < 2 || key.data[0] != '$')
        return TYPE(NIL);
    while (key.size > 1 && key.data[1] == '$')
        key = (ks_span){key.data + 1, key.size - 1};
    for (variant_type type = TYPE(NIL); type < TYPE(VARIANT_MAX); type++) {
        const char *name = tags[type].name;
        if (name && strlen(name) == key.size && memcmp(name, key.data, key.size) == 0)
            return type;
    }
    return TYPE(NIL);
}
