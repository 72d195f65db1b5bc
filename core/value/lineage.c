#include <keepsake/compare.h>

static bool descends_from(const ks_value *meta, const ks_value *id)
{
    const ks_value *ancestors = ks_object_get(meta, "ancestors");
    for (size_t i = 0; i < ks_value_count(ancestors); i++)
        if (ks_value_equal(ks_value_at(ancestors, i), id, KS_EQUAL_DEFAULT))
            return true;
    return false;
}

ks_lineage ks_lineage_compare(const ks_value *meta, const ks_value *other_meta)
{
    const ks_value *id = ks_object_get(meta, "id");
    const ks_value *other_id = ks_object_get(other_meta, "id");
    if (ks_value_kind(id) != KS_KIND_TEXT || ks_value_kind(other_id) != KS_KIND_TEXT)
        return KS_LINEAGE_UNKNOWN;
    if (ks_value_equal(id, other_id, KS_EQUAL_DEFAULT))
        return KS_LINEAGE_SAME;

    /* Copies that each claim to be the later one cannot be ordered, so neither may be dropped. */
    bool ahead = descends_from(meta, other_id);
    if (ahead == descends_from(other_meta, id))
        return KS_LINEAGE_DIVERGED;
    return ahead ? KS_LINEAGE_AHEAD : KS_LINEAGE_BEHIND;
}

const char *ks_lineage_name(ks_lineage lineage)
{
    static const char *const names[] = {
        [KS_LINEAGE_UNKNOWN] = "unknown",   [KS_LINEAGE_SAME] = "same",
        [KS_LINEAGE_AHEAD] = "ahead",       [KS_LINEAGE_BEHIND] = "behind",
        [KS_LINEAGE_DIVERGED] = "diverged",
    };
    return names[lineage < sizeof names / sizeof *names ? lineage : KS_LINEAGE_UNKNOWN];
}
