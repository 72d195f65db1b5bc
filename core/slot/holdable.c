/* The checks that an exact codec makes for itself, made for one that is not. */
#include "holdable.h"

#include "base/base.h"

#include <keepsake/text.h>

struct walk {
    const ks_codec *codec;
    ks_buffer place;
};

static bool is_bad_text(const ks_value *value)
{
    return text_of(value) && ks_utf8_check(ks_value_span(value)) != ks_value_span(value).size;
}

static ks_status check(struct walk *walk, const ks_value *value, size_t depth, ks_error **err);

static ks_status check_children(struct walk *walk, const ks_value *container, size_t depth,
                                ks_error **err)
{
    if (depth == KS_SAVE_MAX_DEPTH)
        return ks_error_set(err, KS_TOO_LARGE, NULL, "it is nested more than 127 deep");
    size_t parent = walk->place.size;
    for (size_t i = 0; i < ks_value_count(container); i++) {
        const ks_value *key = ks_object_key(container, i);
        if (is_bad_text(key))
            return ks_error_set(err, KS_INVALID, NULL, "a key is not UTF-8");
        TRY(key ? ks_pointer_append(&walk->place, ks_value_span(key))
                : ks_buffer_format(&walk->place, "/%zu", i));
        TRY(check(walk, ks_value_at(container, i), depth + 1, err));
        walk->place.size = parent;
    }
    return KS_OK;
}

static ks_status check(struct walk *walk, const ks_value *value, size_t depth, ks_error **err)
{
    ks_kind kind = ks_value_kind(value), held = walk->codec->kinds;
    if (held && !(kind & held))
        return ks_error_format(err, KS_INVALID, NULL, "the codec \"%s\" cannot hold %s",
                               walk->codec->plugin.name, ks_kind_name(kind));
    if (is_bad_text(value))
        return ks_error_set(err, KS_INVALID, NULL, "the text is not UTF-8");
    return kind & (KS_KIND_ARRAY | KS_KIND_OBJECT) ? check_children(walk, value, depth, err)
                                                   : KS_OK;
}

ks_status check_holdable(const ks_codec *codec, const ks_value *value, ks_error **err)
{
    struct walk walk = {codec};
    ks_status status = check(&walk, value, 0, err);
    if (status != KS_OK && walk.place.size && ks_buffer_text(&walk.place))
        status = ks_error_prefix(err, status, "%s", walk.place.data);
    ks_buffer_free(&walk.place);
    return status;
}
