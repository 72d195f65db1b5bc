#include <keepsake/compare.h>
#include <keepsake/pointer.h>

#include "packed.h"

#include "base/base.h"

static bool same_integer(const ks_value *a, const ks_value *b)
{
    int64_t signed_a, signed_b;
    uint64_t unsigned_a, unsigned_b;
    if (ks_value_to_i64(a, &signed_a))
        return ks_value_to_i64(b, &signed_b) && signed_a == signed_b;
    return ks_value_to_u64(a, &unsigned_a) && ks_value_to_u64(b, &unsigned_b) &&
           unsigned_a == unsigned_b;
}

static bool same_number(const ks_value *a, const ks_value *b, ks_equality equality)
{
    ks_kind kinds = value_kind(a) | value_kind(b);
    if (kinds == KS_KIND_F64) {
        bool by_value = equality == KS_EQUAL_ZEROS || equality == KS_EQUAL_NUMBERS;
        return value_bits(a) == value_bits(b) || (by_value && value_f64(a) == value_f64(b));
    }
    if (kinds == KS_KINDS_INTEGER && equality == KS_EQUAL_KINDS)
        return false;
    if (kinds & KS_KIND_F64 && equality != KS_EQUAL_NUMBERS)
        return false;
    return same_integer(a, b);
}

/* The member of `other` with the name of member `index` of `object`. Orders usually agree. */
static const ks_value *counterpart(const ks_value *object, size_t index, const ks_value *other)
{
    const ks_value *name = value_key(object, index);
    struct key key = key_plain(value_span(name));
    if (index < value_count(other)) {
        const ks_value *other_name = value_key(other, index);
        if (name == other_name || key_matches(&key, value_span(other_name)))
            return value_member(other, index);
    }
    return ks_object_get_span(other, key.spelling);
}

static bool same_children(const ks_value *a, const ks_value *b, ks_equality equality)
{
    if (value_count(a) != value_count(b))
        return false;
    if (value_has_flag(a, NODE_PACKED) && packed_identical(a, b))
        return true;
    bool is_array = value_kind(a) == KS_KIND_ARRAY;
    for (size_t i = 0; i < value_count(a); i++) {
        const ks_value *ours = is_array ? value_element(a, i) : value_member(a, i);
        const ks_value *theirs = is_array ? value_element(b, i) : counterpart(a, i, b);
        if (ours != theirs && !ks_value_equal(ours, theirs, equality))
            return false;
    }
    return true;
}

bool ks_value_equal(const ks_value *a, const ks_value *b, ks_equality equality)
{
    if (a == b)
        return true;
    ks_kind kind = value_kind(a);
    if (kind & KS_KINDS_NUMBER && value_kind(b) & KS_KINDS_NUMBER)
        return same_number(a, b, equality);
    if (kind != value_kind(b))
        return false;
    if (kind & (KS_KIND_TEXT | KS_KIND_BYTES))
        return ks_span_compare(value_span(a), value_span(b)) == 0;
    return value_is_container(a) && same_children(a, b, equality);
}

struct diff {
    ks_equality equality;
    ks_value *differences;
    ks_buffer pointer;
};

static ks_status record(struct diff *diff, const ks_trail *trail, const ks_value *from,
                        const ks_value *to)
{
    if (!value_fits(from, KS_VALUE_MAX_DEPTH - 2) || !value_fits(to, KS_VALUE_MAX_DEPTH - 2))
        return KS_TOO_LARGE;
    diff->pointer.size = 0;
    TRY(ks_pointer_append_trail(&diff->pointer, trail));

    ks_member members[3] = {{"at", ks_value_new_text_span(ks_buffer_span(&diff->pointer))}};
    size_t count = 1;
    if (from)
        members[count++] = (ks_member){"from", value_retain(from)};
    if (to)
        members[count++] = (ks_member){"to", value_retain(to)};
    return ks_array_append(&diff->differences, ks_value_new_members(members, count));
}

static ks_status diff_values(struct diff *diff, const ks_trail *trail, const ks_value *a,
                             const ks_value *b)
{
    ks_kind kind = value_kind(a);
    if (kind != value_kind(b) || !value_is_container(a))
        return ks_value_equal(a, b, diff->equality) ? KS_OK : record(diff, trail, a, b);

    for (size_t i = 0; a != b && i < value_count(a); i++) {
        const ks_value *ours = value_child(a, i);
        const ks_value *theirs = kind == KS_KIND_ARRAY ? ks_value_at(b, i) : counterpart(a, i, b);
        if (ours == theirs)
            continue;
        ks_trail child = ks_trail_child(trail, a, i);
        TRY(diff_values(diff, &child, ours, theirs));
    }
    for (size_t i = 0; a != b && i < value_count(b); i++) {
        if (kind == KS_KIND_ARRAY ? i < value_count(a) : counterpart(b, i, a) != NULL)
            continue;
        ks_trail child = ks_trail_child(trail, b, i);
        TRY(record(diff, &child, NULL, ks_value_at(b, i)));
    }
    return KS_OK;
}

ks_status ks_value_diff(const ks_value *a, const ks_value *b, ks_equality equality,
                        ks_value **differences, ks_error **err)
{
    struct diff diff = {equality, ks_value_new_array()};
    ks_status status = diff.differences ? diff_values(&diff, NULL, a, b) : KS_NO_MEMORY;
    ks_buffer_free(&diff.pointer);
    *differences = status == KS_OK ? diff.differences : NULL;
    if (status == KS_OK)
        return KS_OK;
    ks_value_release(diff.differences);
    if (status == KS_NO_MEMORY)
        return error_no_memory(err);
    return ks_error_set(err, status, NULL, "a difference is nested too deep to list");
}
