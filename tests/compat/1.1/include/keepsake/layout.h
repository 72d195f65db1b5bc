/**
 * @file
 * Layouts: saving and loading a game's own structs.
 *
 *     static const ks_layout hero_layout = KS_LAYOUT(struct hero,
 *         KS_FIELD(struct hero, name),
 *         KS_FIELD(struct hero, hp, KS_DEFAULT(100)),
 *         KS_FIELD(struct hero, job, .names = job_names),
 *         KS_LIST(struct hero, bag, bag_count, .layout = &item_layout));
 *
 * A struct is saved as an object, with a member for each field. Saving only copies, and reads
 * nothing of the game's once the call has returned. Loading matches members by name, and changes
 * the struct wholly or not at all. It leaves alone what the layout does not list, except in the
 * items of a list, where that is zeroed.
 *
 * A load puts new memory in each pointer, which is the game's to free, and does not free what the
 * pointer held. Only ks_field_load() and ks_field_load_items() differ. So to load over a struct
 * that is in use, keep a copy of it, and give that to ks_struct_free_fields() if the load succeeds.
 *
 * A call that takes a layout answers KS_MISUSE if the layout is wrong. It answers KS_INVALID,
 * naming the place, for what does not fit a field: a value of another kind, a number out of range,
 * text past its buffer, a list past its room, or an unknown name.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_LAYOUT_H
#define KEEPSAKE_LAYOUT_H

#include <keepsake/background.h>
#include <keepsake/packed.h>
#include <keepsake/pointer.h>

KS_BEGIN_DECLS

/** One value of an enum. A table of them ends with `{0}`. */
typedef struct ks_name {
    const char *name;
    int64_t number;
} ks_name;

enum {
    /** It holds structs that stay of one type, so their unknown members are carried as usual. */
    KS_CUSTOM_CONTAINER = 1 << 0,
};

/**
 * A game's own conversion of a field, such as a union, or a pointer that is saved as an id. Each
 * function is given the address of one item. The first two return KS_OK, or a failure made with
 * ks_error_at() and @p trail. They may be called twice for an item, and must not reach storage.
 *
 * @threads The caller's; for a background load, the writer's.
 */
typedef struct ks_custom {
    /** Leave a new reference in @p value. */
    ks_status (*save)(void *user, const void *item, const ks_trail *trail, ks_value **value,
                      ks_error **err);
    /** Replace the item. It starts as zeros, and is afterwards moved with memcpy(). */
    ks_status (*load)(void *user, void *item, const ks_value *value, const ks_trail *trail,
                      ks_error **err);
    /** Optional. Free what `load` made. The item may still be zeros. */
    void (*release)(void *user, void *item);
    void *user;     /**< Given to each of them, such as the table in which an id is looked up. */
    uint32_t flags; /**< KS_CUSTOM_*. Without one, the item is saved exactly as `save` gives it. */
} ks_custom;

enum {
    /** The member points to the items of its list. A load gets them from malloc(). */
    KS_FIELD_POINTER = 1 << 0,
};

/** One member of a struct. The macros below fill it in, and a binding can do so itself. */
typedef struct ks_field {
    const char *name; /**< NULL ends a layout's fields. */
    size_t offset;
    ks_type type; /**< Of one item: the member, or an element of it. */
    size_t size;  /**< Of one item, in bytes. */

    /** The lengths of an array, outermost first, and then 0. A list's first is its room. */
    size_t lengths[3];
    uint32_t flags;     /**< KS_FIELD_*. With KS_FIELD_POINTER, a room of 0 has no limit. */
    ks_type count_type; /**< For a list, KS_TYPE_INT or KS_TYPE_UINT: the member that counts it. */
    size_t count_offset;
    size_t count_size;

    const struct ks_layout *layout; /**< For KS_TYPE_STRUCT. */
    const ks_name *names;    /**< Saves an integer by name, or as a number if it has no name. */
    const ks_custom *custom; /**< Takes the place of `type`. */
    const char *stored_as;   /**< The key in the save, if that is not `name`. */
    const char *initial;     /**< As JSON, what a save that lacks it loads. NULL is zeros. */
    const void *reserved;    /**< NULL. Fields lie in arrays, so they can grow only through this. */
} ks_field;

/** A struct's fields. A layout, and all that it points to, must outlive the calls that use it. */
typedef struct ks_layout {
    size_t struct_size;
    const ks_field *fields;
    const void *reserved; /**< NULL. A layout can grow only through this. */
} ks_layout;

/**
 * @name Describing a struct
 * For C11, outside any function. After the member may come KS_DEFAULT(), `.layout`, `.names`,
 * `.custom` and `.stored_as`. Plain `char` is saved as unsigned, so that all platforms agree.
 * @{
 */
// clang-format off
#define KS_LAYOUT(T, ...) {sizeof(T), (const ks_field[]){__VA_ARGS__, {0}}, NULL}

/** A number, bool, enum, `char *`, `ks_value *`, struct, or `char[N]` as text, up to its NUL. */
#define KS_FIELD(T, ...) KS_FIELD_(T, __VA_ARGS__, )
/** A fixed array of any of those, with one, two or three dimensions. */
#define KS_ARRAY(T, ...) KS_ARRAY_(T, __VA_ARGS__, )
#define KS_ARRAY_2D(T, ...) KS_ARRAY_2D_(T, __VA_ARGS__, )
#define KS_ARRAY_3D(T, ...) KS_ARRAY_3D_(T, __VA_ARGS__, )
/** An array, and then the member that says how many of its items are in use. */
#define KS_LIST(T, member, ...) KS_LIST_(T, member, __VA_ARGS__, )
/** The same for a pointer to the items. */
#define KS_POINTER_LIST(T, member, ...) KS_POINTER_LIST_(T, member, __VA_ARGS__, )

/**
 * A `ks_value *` in which a load keeps the members that the layout lacks, to be saved again with
 * this struct, in any slot. Without one, a commit leaves in place those that its own slot has,
 * following an item of a list by its field "id". Any that it cannot follow are pinned in history.
 */
#define KS_REST(T, member) \
    {#member, offsetof(T, member), _Generic(KS_IN_(T, member), ks_value *: KS_TYPE_REST), \
     sizeof(ks_value *), .initial = NULL}

/** A field's default, as JSON: `KS_DEFAULT(0.5)`, `KS_DEFAULT("orc")`, `KS_DEFAULT([1, 2])`. */
#define KS_DEFAULT(...) .initial = #__VA_ARGS__
/** @} */

/* What those are made of. */
#define KS_IN_(T, member) (((T *)0)->member)
#define KS_LENGTH_(array) (sizeof(array) / sizeof((array)[0]))
#define KS_TYPE_OF_(item) _Generic(&(item), \
    bool *: KS_TYPE_BOOL, float *: KS_TYPE_FLOAT, double *: KS_TYPE_FLOAT, \
    signed char *: KS_TYPE_INT, short *: KS_TYPE_INT, int *: KS_TYPE_INT, long *: KS_TYPE_INT, \
    long long *: KS_TYPE_INT, char *: KS_TYPE_UINT, unsigned char *: KS_TYPE_UINT, \
    unsigned short *: KS_TYPE_UINT, unsigned *: KS_TYPE_UINT, unsigned long *: KS_TYPE_UINT, \
    unsigned long long *: KS_TYPE_UINT, char (*)[sizeof(item)]: KS_TYPE_CHARS, \
    char **: KS_TYPE_TEXT, const char **: KS_TYPE_TEXT, ks_value **: KS_TYPE_VALUE, \
    default: KS_IS_POINTER_(item) ? 0 : KS_TYPE_STRUCT)
#ifdef __GNUC__
#define KS_IS_POINTER_(item) (__builtin_classify_type(item) == __builtin_classify_type(""))
#else
#define KS_IS_POINTER_(item) 0
#endif
#define KS_ITEMS_(member, at, item) \
    .name = #member, .offset = (at), .type = KS_TYPE_OF_(item), .size = sizeof(item)
/* An array's macro does not compile for a pointer, nor a pointer's for an array. */
#define KS_INLINE_(T, member, first) KS_ITEMS_(member, offsetof(T, first), KS_IN_(T, first))
#define KS_POINTER_AT_(T, member) \
    (offsetof(T, member) + 0 * sizeof(char[sizeof(KS_IN_(T, member)) == sizeof(void *) ? 1 : -1]))
#define KS_COUNT_(T, count) .count_type = KS_TYPE_OF_(KS_IN_(T, count)), \
    .count_offset = offsetof(T, count), .count_size = sizeof(KS_IN_(T, count))
#define KS_FIELD_(T, m, ...) {KS_INLINE_(T, m, m), __VA_ARGS__}
#define KS_ARRAY_(T, m, ...) \
    {KS_INLINE_(T, m, m[0]), .lengths = {KS_LENGTH_(KS_IN_(T, m))}, __VA_ARGS__}
#define KS_ARRAY_2D_(T, m, ...) {KS_INLINE_(T, m, m[0][0]), \
    .lengths = {KS_LENGTH_(KS_IN_(T, m)), KS_LENGTH_(KS_IN_(T, m)[0])}, __VA_ARGS__}
#define KS_ARRAY_3D_(T, m, ...) {KS_INLINE_(T, m, m[0][0][0]), \
    .lengths = {KS_LENGTH_(KS_IN_(T, m)), KS_LENGTH_(KS_IN_(T, m)[0]), \
                KS_LENGTH_(KS_IN_(T, m)[0][0])}, __VA_ARGS__}
#define KS_LIST_(T, m, count, ...) KS_ARRAY_(T, m, KS_COUNT_(T, count), __VA_ARGS__)
#define KS_POINTER_LIST_(T, m, count, ...) {KS_ITEMS_(m, KS_POINTER_AT_(T, m), KS_IN_(T, m)[0]), \
    .flags = KS_FIELD_POINTER, KS_COUNT_(T, count), __VA_ARGS__}
// clang-format on

/**
 * Check a layout, and all that it leads to, as each call that takes one does.
 *
 * @return KS_MISUSE, naming the field, if it is wrong.
 * @threads Any.
 */
KS_API ks_status ks_layout_check(const ks_layout *layout, ks_error **err);

/**
 * @name Structs and slots
 * The commits are ks_value_from_struct() and then the commit of slot.h or background.h. The loads
 * are ks_slot_load() and ks_slot_load_async() with ks_value_to_struct(), so a save that does not
 * fit is refused, and is not overwritten. A missing save gives the defaults.
 *
 * A background load does its work on the writer's thread. The poll that delivers it copies the
 * result to @p into, which must stay valid until then, and then calls @p done. As in background.h,
 * @p done may be NULL.
 * @threads One call at a time per slot.
 * @{
 */
KS_API ks_status ks_slot_commit_struct(ks_slot *slot, const ks_layout *layout, const void *from,
                                       ks_error **err);
KS_API ks_status ks_slot_commit_struct_async(ks_slot *slot, const ks_layout *layout,
                                             const void *from, ks_done_fn *done, void *user,
                                             ks_error **err);
KS_API ks_status ks_slot_load_struct(ks_slot *slot, const ks_layout *layout, void *into,
                                     ks_error **err);
KS_API ks_status ks_slot_load_struct_async(ks_slot *slot, const ks_layout *layout, void *into,
                                           ks_done_fn *done, void *user, ks_error **err);
/** @} */

/**
 * @name Structs and values
 * Long arrays are packed. A NULL or null @p value gives the defaults.
 * @threads Any.
 * @{
 */
KS_API ks_status ks_value_from_struct(const ks_layout *layout, const void *from, ks_value **value,
                                      ks_error **err);
KS_API ks_status ks_value_to_struct(const ks_value *value, const ks_layout *layout, void *into,
                                    ks_error **err);

/**
 * The same for a list of @p count structs. @p into has space for @p room of them. A longer list is
 * KS_INVALID, and a failure changes neither @p into nor `*count`.
 */
KS_API ks_status ks_value_from_structs(const ks_layout *layout, const void *from, size_t count,
                                       ks_value **value, ks_error **err);
KS_API ks_status ks_value_to_structs(const ks_value *value, const ks_layout *layout, void *into,
                                     size_t room, size_t *count, ks_error **err);
/** @} */

/**
 * Free the text, lists and values that the fields of @p loaded point to, and set those pointers and
 * their counts to zero. Each must be NULL, or have come from a load or from malloc(). A custom
 * field is given to its `release`. The struct itself is not freed.
 *
 * @param layout Not checked. It must describe @p loaded and pass ks_layout_check(), as the layout
 *               of a load that succeeded does.
 * @threads Any.
 */
KS_API void ks_struct_free_fields(const ks_layout *layout, void *loaded);

/**
 * @name One field at a time
 * For a ks_custom or a binding, whose containers hold items that @p field describes. The field is
 * no list, its `offset` is ignored, and it is not checked. Messages name places below @p trail.
 *
 * The loads work in place, and may have changed part of the item when they fail. They free the
 * pointers that they replace. What has no default and is not in @p value is kept, unless a list.
 * @threads Any.
 * @{
 */
KS_API ks_status ks_field_save(const ks_field *field, const void *item, const ks_trail *trail,
                               ks_value **value, ks_error **err);
KS_API ks_status ks_field_load(const ks_field *field, void *item, const ks_value *value,
                               const ks_trail *trail, ks_error **err);

/** The same for @p count items in a row, as an array. A longer array is refused. */
KS_API ks_status ks_field_save_items(const ks_field *field, const void *items, size_t count,
                                     const ks_trail *trail, ks_value **value, ks_error **err);
KS_API ks_status ks_field_load_items(const ks_field *field, void *items, size_t count,
                                     const ks_value *value, const ks_trail *trail, ks_error **err);
/** @} */

KS_END_DECLS

#endif
