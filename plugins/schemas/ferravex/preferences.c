/* Sound and picture settings. The view is the fields themselves. */
#include "type.h"

enum { HIGHEST_QUALITY = 3, FIRST_WITH_BUSES = 2 };

static const char *const buses[] = {"effects", "ambience", "music", "ui"};

static ks_value *initial(void)
{
    const ks_member fields[] = {
        {"master", ks_value_new_f64((float)0.7)},
        {"effects", ks_value_new_f64(1)},
        {"ambience", ks_value_new_f64(1)},
        {"music", ks_value_new_f64(1)},
        {"ui", ks_value_new_f64(1)},
        {"muted", ks_value_new_bool(false)},
        {"quality", ks_value_new_u64(0)},
    };
    return FERRAVEX_OBJECT(fields);
}

static void read_fields(struct ferravex_form *form, uint64_t version)
{
    ferravex_f32(form, "master", 0, 1);
    for (size_t i = 0; i < sizeof buses / sizeof *buses; i++) {
        if (version >= FIRST_WITH_BUSES)
            ferravex_f32(form, buses[i], 0, 1);
        else
            ferravex_keep(form, buses[i], ks_value_new_f64(1));
    }
    ferravex_bool(form, "muted");
    ferravex_u64(form, "quality", 0, HIGHEST_QUALITY);
}

static ks_status set(const ks_value *args, ks_value **fields, ks_error **err)
{
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < ks_value_count(args); i++)
        status = ks_object_put_span(fields, ks_value_span(ks_object_key(args, i)),
                                    ks_value_retain(ks_value_at(args, i)));
    return status;
}

const struct ferravex_type ferravex_preferences = {
    .name = "preferences",
    .schema_id = UINT64_C(0x4658505245465331), /* FXPREFS1 */
    .version = 2,
    .max_bytes = 1024,
    .initial = initial,
    .read = read_fields,
    .view = ks_value_retain,
    .set = set,
};
