/**
 * @file
 * Comparing two values, and two copies of a save.
 */
#ifndef KEEPSAKE_COMPARE_H
#define KEEPSAKE_COMPARE_H

#include <keepsake/value.h>

KS_BEGIN_DECLS

/** When two numbers are the same. Member order never matters. */
typedef uint32_t ks_equality;
enum {
    KS_EQUAL_DEFAULT = 0, /**< Integers by value, floats by bits; 1 is not 1.0. */
    KS_EQUAL_KINDS = 1,   /**< As the default, but an i64 is never a u64. */
    KS_EQUAL_ZEROS = 2,   /**< As the default, but 0.0 is -0.0. */
    KS_EQUAL_NUMBERS = 3, /**< By mathematical value alone: 1 is 1.0, and 0 is -0.0. */
};

/**
 * Whether two values hold the same data. Parts that they share cost nothing to compare. NULL equals
 * only NULL.
 *
 * @threads Any.
 */
KS_API bool ks_value_equal(const ks_value *a, const ks_value *b, ks_equality equality);

/**
 * List where two values differ.
 *
 * @param differences Receives an array of `{"at": pointer, "from": in a, "to": in b}`. A side that
 *                    has nothing there is left out.
 * @return KS_TOO_LARGE if the list would be nested past KS_VALUE_MAX_DEPTH.
 * @threads Any.
 */
KS_API ks_status ks_value_diff(const ks_value *a, const ks_value *b, ks_equality equality,
                               ks_value **differences, ks_error **err);

/**
 * Make to `*value` the changes that ks_value_diff() has listed. It need only agree with that call's
 * `a` at those places. A failure changes nothing.
 *
 * @return KS_CONFLICT if a place does not hold its `from`; KS_INVALID if @p differences is no such
 *         list, or leads through a key that has a NUL; otherwise as ks_value_set().
 * @threads One call at a time per variable. Snapshots are unaffected.
 * @since 1.1
 */
KS_API ks_status ks_value_patch(ks_value **value, const ks_value *differences, ks_error **err);

/** How one copy of a save relates to another. */
typedef uint32_t ks_lineage;
enum {
    KS_LINEAGE_UNKNOWN = 0,  /**< A copy records no ancestry. */
    KS_LINEAGE_SAME = 1,     /**< They are the same write. */
    KS_LINEAGE_AHEAD = 2,    /**< The first descends from the second. */
    KS_LINEAGE_BEHIND = 3,   /**< The second descends from the first. */
    KS_LINEAGE_DIVERGED = 4, /**< Neither records the other as an ancestor: keep both. */
};

/**
 * Relate two copies by the `id`, `ancestors` and `runs` in their meta. No clock is consulted.
 *
 * @threads Any.
 */
KS_API ks_lineage ks_lineage_compare(const ks_value *meta, const ks_value *other_meta);

/**
 * The lower-case name of @p lineage, such as "diverged".
 *
 * @return A static string.
 * @threads Any.
 */
KS_API const char *ks_lineage_name(ks_lineage lineage);

KS_END_DECLS

#endif
