/*
 * The layout of every public struct. Games and plugins that were built for an earlier release rely
 * on it, so a build fails here if a member moves. A struct that begins with `size` may grow at its
 * end: add a line for the new member, and raise the SIZE.
 *
 * Each line has three numbers, for the three ways in which platforms lay these structs out:
 *
 *   1. 64-bit pointers: x86-64, AArch64, 64-bit Windows.
 *   2. 32-bit pointers, with uint64_t aligned to 8 bytes: ARMv7, PowerPC, wasm32, 32-bit Windows.
 *   3. 32-bit pointers, with uint64_t aligned to 4 bytes: i386.
 */
#include <keepsake/backend.h>
#include <keepsake/codec.h>
#include <keepsake/filter.h>
#include <keepsake/json.h>
#include <keepsake/keepsake.h>
#include <keepsake/schema.h>

/* On i386 a uint64_t is aligned less strictly as a member than alone, so measure it as a member. */
struct alignment_probe {
    char first;
    uint64_t wide;
};

enum {
    WIDE_ALIGNMENT = offsetof(struct alignment_probe, wide),
    LAYOUT = sizeof(void *) == 8 && WIDE_ALIGNMENT == 8   ? 1
             : sizeof(void *) == 4 && WIDE_ALIGNMENT == 8 ? 2
             : sizeof(void *) == 4 && WIDE_ALIGNMENT == 4 ? 3
                                                          : 0, /* Such as m68k: not pinned. */
};

#define MATCHES(actual, first, second, third)                                                      \
    (LAYOUT == 0 || (LAYOUT == 1 && (actual) == (first)) ||                                        \
     (LAYOUT == 2 && (actual) == (second)) || (LAYOUT == 3 && (actual) == (third)))

#define OFFSET(type, member, ...)                                                                  \
    _Static_assert(MATCHES(offsetof(type, member), __VA_ARGS__), #type "." #member " has moved")
#define SIZE(type, ...)                                                                            \
    _Static_assert(MATCHES(sizeof(type), __VA_ARGS__), "the size of " #type " has changed")

OFFSET(ks_span, data, 0, 0, 0);
OFFSET(ks_span, size, 8, 4, 4);
SIZE(ks_span, 16, 8, 8);

OFFSET(ks_buffer, data, 0, 0, 0);
OFFSET(ks_buffer, size, 8, 4, 4);
OFFSET(ks_buffer, capacity, 16, 8, 8);
OFFSET(ks_buffer, failed, 24, 12, 12);
SIZE(ks_buffer, 32, 16, 16);

OFFSET(ks_member, key, 0, 0, 0);
OFFSET(ks_member, value, 8, 4, 4);
SIZE(ks_member, 16, 8, 8);

OFFSET(ks_trail, parent, 0, 0, 0);
OFFSET(ks_trail, key, 8, 4, 4);
OFFSET(ks_trail, index, 24, 12, 12);
SIZE(ks_trail, 32, 16, 16);

OFFSET(ks_json_style, size, 0, 0, 0);
OFFSET(ks_json_style, flags, 4, 4, 4);
OFFSET(ks_json_style, indent, 8, 8, 8);
OFFSET(ks_json_style, order, 12, 12, 12);
OFFSET(ks_json_style, numbers, 16, 16, 16);
OFFSET(ks_json_style, max_depth, 20, 20, 20);
SIZE(ks_json_style, 24, 24, 24);

OFFSET(ks_context_options, size, 0, 0, 0);
OFFSET(ks_context_options, flags, 4, 4, 4);
OFFSET(ks_context_options, manifest_text, 8, 8, 8);
OFFSET(ks_context_options, plugins, 16, 12, 12);
OFFSET(ks_context_options, user_folder, 24, 16, 16);
OFFSET(ks_context_options, read, 32, 20, 20);
OFFSET(ks_context_options, read_user, 40, 24, 24);
OFFSET(ks_context_options, destroy, 48, 28, 28);
SIZE(ks_context_options, 56, 32, 32);

OFFSET(ks_slot_options, size, 0, 0, 0);
OFFSET(ks_slot_options, flags, 4, 4, 4);
OFFSET(ks_slot_options, overrides, 8, 8, 8);
SIZE(ks_slot_options, 16, 12, 12);

OFFSET(ks_save_options, size, 0, 0, 0);
OFFSET(ks_save_options, flags, 4, 4, 4);
OFFSET(ks_save_options, summary, 8, 8, 8);
OFFSET(ks_save_options, origin, 16, 12, 12);
OFFSET(ks_save_options, summary_layout, 24, 16, 16);
OFFSET(ks_save_options, summary_struct, 32, 20, 20);
SIZE(ks_save_options, 40, 24, 24);

OFFSET(ks_option, name, 0, 0, 0);
OFFSET(ks_option, kinds, 8, 4, 4);
OFFSET(ks_option, flags, 12, 8, 8);
OFFSET(ks_option, help, 16, 12, 12);
SIZE(ks_option, 24, 16, 16);

OFFSET(ks_plugin, size, 0, 0, 0);
OFFSET(ks_plugin, abi, 4, 4, 4);
OFFSET(ks_plugin, kind, 8, 8, 8);
OFFSET(ks_plugin, flags, 12, 12, 12);
OFFSET(ks_plugin, name, 16, 16, 16);
OFFSET(ks_plugin, summary, 24, 20, 20);
OFFSET(ks_plugin, options, 32, 24, 24);
OFFSET(ks_plugin, stored_meta, 40, 28, 28);
OFFSET(ks_plugin, open, 48, 32, 32);
OFFSET(ks_plugin, close, 56, 36, 36);
OFFSET(ks_plugin, check, 64, 40, 40);
SIZE(ks_plugin, 72, 44, 44);

OFFSET(ks_fetch, name, 0, 0, 0);
OFFSET(ks_fetch, entry, 8, 4, 4);
OFFSET(ks_fetch, limit, 16, 8, 8);
OFFSET(ks_fetch, prefix, 24, 16, 16);
OFFSET(ks_fetch, size, 32, 24, 20);
OFFSET(ks_fetch, expected, 40, 32, 28);
OFFSET(ks_fetch, as_expected, 56, 40, 36);
SIZE(ks_fetch, 64, 48, 40);

OFFSET(ks_backend, plugin, 0, 0, 0);
OFFSET(ks_backend, durability, 72, 44, 44);
OFFSET(ks_backend, exclusion, 76, 48, 48);
OFFSET(ks_backend, abilities, 80, 56, 52);
OFFSET(ks_backend, begin, 88, 64, 60);
OFFSET(ks_backend, get, 96, 68, 64);
OFFSET(ks_backend, put, 104, 72, 68);
OFFSET(ks_backend, copy, 112, 76, 72);
OFFSET(ks_backend, remove, 120, 80, 76);
OFFSET(ks_backend, list, 128, 84, 80);
OFFSET(ks_backend, commit, 136, 88, 84);
OFFSET(ks_backend, abort, 144, 92, 88);
OFFSET(ks_backend, holds_one_save, 152, 96, 92);
OFFSET(ks_backend, find_extension, 160, 100, 96);
SIZE(ks_backend, 168, 104, 100);

OFFSET(ks_backend_address, get, 0, 0, 0);
SIZE(ks_backend_address, 8, 4, 4);

OFFSET(ks_backend_histories, list, 0, 0, 0);
SIZE(ks_backend_histories, 8, 4, 4);

OFFSET(ks_backend_scrub, run, 0, 0, 0);
OFFSET(ks_backend_scrub, list, 8, 4, 4);
SIZE(ks_backend_scrub, 16, 8, 8);

OFFSET(ks_backend_batches, check, 0, 0, 0);
SIZE(ks_backend_batches, 8, 4, 4);

OFFSET(ks_backend_copies, originals, 0, 0, 0);
SIZE(ks_backend_copies, 8, 4, 4);

OFFSET(ks_backend_quota, bytes, 0, 0, 0);
SIZE(ks_backend_quota, 8, 8, 8);

OFFSET(ks_backend_backups, history, 0, 0, 0);
SIZE(ks_backend_backups, 4, 4, 4);

OFFSET(ks_filter, plugin, 0, 0, 0);
OFFSET(ks_filter, wrap, 72, 44, 44);
OFFSET(ks_filter, unwrap, 80, 48, 48);
OFFSET(ks_filter, bound, 88, 52, 52);
OFFSET(ks_filter, peek, 96, 56, 56);
OFFSET(ks_filter, recognise, 104, 60, 60);
OFFSET(ks_filter, find_extension, 112, 64, 64);
SIZE(ks_filter, 120, 68, 68);

OFFSET(ks_codec, plugin, 0, 0, 0);
OFFSET(ks_codec, extension, 72, 44, 44);
OFFSET(ks_codec, kinds, 80, 48, 48);
OFFSET(ks_codec, equality, 84, 52, 52);
OFFSET(ks_codec, decode, 88, 56, 56);
OFFSET(ks_codec, encode, 96, 60, 60);
OFFSET(ks_codec, initial, 104, 64, 64);
OFFSET(ks_codec, max_bytes, 112, 68, 68);
OFFSET(ks_codec, recognise, 120, 72, 72);
OFFSET(ks_codec, reason, 128, 76, 76);
OFFSET(ks_codec, find_extension, 136, 80, 80);
SIZE(ks_codec, 144, 84, 84);

OFFSET(ks_action, name, 0, 0, 0);
OFFSET(ks_action, help, 8, 4, 4);
OFFSET(ks_action, flags, 16, 8, 8);
OFFSET(ks_action, vet, 24, 16, 16);
OFFSET(ks_action, run, 32, 20, 20);
SIZE(ks_action, 40, 24, 24);

OFFSET(ks_schema, plugin, 0, 0, 0);
OFFSET(ks_schema, initial, 72, 44, 44);
OFFSET(ks_schema, load, 80, 48, 48);
OFFSET(ks_schema, save, 88, 52, 52);
OFFSET(ks_schema, max_bytes, 96, 56, 56);
OFFSET(ks_schema, actions, 104, 60, 60);
OFFSET(ks_schema, view, 112, 64, 64);
OFFSET(ks_schema, find_extension, 120, 68, 68);
SIZE(ks_schema, 128, 72, 72);

OFFSET(ks_schema_losses, report, 0, 0, 0);
SIZE(ks_schema_losses, 8, 4, 4);

OFFSET(ks_merge_place, at, 0, 0, 0);
OFFSET(ks_merge_place, mine, 8, 4, 4);
OFFSET(ks_merge_place, theirs, 16, 8, 8);
OFFSET(ks_merge_place, ancestor, 24, 12, 12);
OFFSET(ks_merge_place, has_ancestor, 32, 16, 16);
SIZE(ks_merge_place, 40, 20, 20);

OFFSET(ks_schema_merge, has_rules, 0, 0, 0);
OFFSET(ks_schema_merge, settle, 8, 4, 4);
SIZE(ks_schema_merge, 16, 8, 8);

OFFSET(ks_schema_upgrade, upgrade, 0, 0, 0);
SIZE(ks_schema_upgrade, 8, 4, 4);

OFFSET(ks_salvage, loss, 0, 0, 0);
OFFSET(ks_salvage, condition, 8, 4, 4);
OFFSET(ks_salvage, has_lost_meta, 12, 8, 8);
OFFSET(ks_salvage, open, 16, 12, 12);
SIZE(ks_salvage, 24, 16, 16);

OFFSET(ks_filter_salvage, unwrap, 0, 0, 0);
SIZE(ks_filter_salvage, 8, 4, 4);

OFFSET(ks_codec_salvage, decode, 0, 0, 0);
SIZE(ks_codec_salvage, 8, 4, 4);

OFFSET(ks_packed, type, 0, 0, 0);
OFFSET(ks_packed, count, 8, 4, 4);
OFFSET(ks_packed, size, 16, 8, 8);
OFFSET(ks_packed, data, 24, 12, 12);
OFFSET(ks_packed, stride, 32, 16, 16);
OFFSET(ks_packed, inner, 40, 20, 20);
SIZE(ks_packed, 48, 24, 24);

OFFSET(ks_name, name, 0, 0, 0);
OFFSET(ks_name, number, 8, 8, 4);
SIZE(ks_name, 16, 16, 12);

OFFSET(ks_custom, save, 0, 0, 0);
OFFSET(ks_custom, load, 8, 4, 4);
OFFSET(ks_custom, release, 16, 8, 8);
OFFSET(ks_custom, user, 24, 12, 12);
OFFSET(ks_custom, flags, 32, 16, 16);
SIZE(ks_custom, 40, 20, 20);

OFFSET(ks_field, name, 0, 0, 0);
OFFSET(ks_field, offset, 8, 4, 4);
OFFSET(ks_field, type, 16, 8, 8);
OFFSET(ks_field, size, 24, 12, 12);
OFFSET(ks_field, lengths, 32, 16, 16);
OFFSET(ks_field, flags, 56, 28, 28);
OFFSET(ks_field, count_type, 60, 32, 32);
OFFSET(ks_field, count_offset, 64, 36, 36);
OFFSET(ks_field, count_size, 72, 40, 40);
OFFSET(ks_field, layout, 80, 44, 44);
OFFSET(ks_field, names, 88, 48, 48);
OFFSET(ks_field, custom, 96, 52, 52);
OFFSET(ks_field, stored_as, 104, 56, 56);
OFFSET(ks_field, initial, 112, 60, 60);
OFFSET(ks_field, reserved, 120, 64, 64);
SIZE(ks_field, 128, 68, 68);

OFFSET(ks_layout, struct_size, 0, 0, 0);
OFFSET(ks_layout, fields, 8, 4, 4);
OFFSET(ks_layout, reserved, 16, 8, 8);
SIZE(ks_layout, 24, 12, 12);
