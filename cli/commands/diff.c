/* diff: two files or slots, place by place and by descent. */
#include "commands.h"
#include "files.h"
#include "os.h"
#include "output.h"

#include <string.h>

struct side {
    const char *name;
    ks_slot *slot;      /* NULL for a file. */
    ks_value *document; /* With `value`, `meta` and perhaps `equality`. */
};

static bool names_a_file(const char *name)
{
    enum path_kind kind = os_path_kind(name);
    return kind == PATH_FILE || kind == PATH_STREAM || strpbrk(name, "./\\") ||
           strcmp(name, "-") == 0;
}

static ks_status load_slot(struct tool *tool, struct side *side)
{
    ks_status status = open_slot(tool, side->name, OPEN_AS_FOUND, &side->slot);
    if (status == KS_OK)
        status = require_sound(tool, side->slot);
    if (status != KS_OK)
        return status;
    if (ks_slot_state(side->slot) == KS_STATE_MISSING)
        return ks_error_format(&tool->err, KS_MISSING, NULL, "slot \"%s\" has no save", side->name);
    ks_member members[] = {
        {"value", ks_value_retain(ks_slot_value(side->slot))},
        {"meta", ks_value_retain(ks_slot_meta(side->slot))},
        {"equality", ks_value_retain(ks_object_get(ks_slot_info(side->slot), "equality"))},
    };
    side->document = ks_value_new_members(members, 3);
    return side->document ? KS_OK : KS_NO_MEMORY;
}

/* Beside a slot, a file is read as that slot would: with its key, and through its migrations. */
static ks_status load_file(struct tool *tool, struct side *side, const struct side *other)
{
    if (!other->slot)
        return recognise_file(tool, side->name, &side->document);
    ks_status status = decode_file(tool, side->name, other->slot, &side->document);
    if (status != KS_OK)
        return status;
    return ks_object_put(&side->document, "equality",
                         ks_value_retain(ks_object_get(other->document, "equality")));
}

static bool agree(const struct side *sides, const char *pointer)
{
    return ks_value_equal(ks_value_get(sides[0].document, pointer),
                          ks_value_get(sides[1].document, pointer), KS_EQUAL_DEFAULT);
}

/* Two envelopes are compared whole if only one was opened, or they differ beside their values. */
static bool needs_whole_files(const struct side *sides)
{
    return ks_object_get(sides[0].document, "envelope") && agree(sides, "/envelope") &&
           !(agree(sides, "/codec") && agree(sides, "/meta/cartridge"));
}

static ks_status compare(struct tool *tool, const ks_value *a, const ks_value *b)
{
    /* Between formats, 1 and 1.0 may be one number spelt as each format must. */
    uint64_t equality = ks_value_get_u64(a, "/equality", 0);
    if (equality != ks_value_get_u64(b, "/equality", 0))
        equality = KS_EQUAL_NUMBERS;

    ks_value *differences;
    ks_status status = ks_value_diff(ks_object_get(a, "value"), ks_object_get(b, "value"),
                                     (ks_equality)equality, &differences, &tool->err);
    if (status != KS_OK)
        return status;
    ks_lineage lineage = ks_lineage_compare(ks_object_get(a, "meta"), ks_object_get(b, "meta"));
    ks_member members[] = {
        {"lineage", ks_value_new_text(ks_lineage_name(lineage))},
        {"differences", differences},
    };
    return set_result(tool, ks_value_new_members(members, 2));
}

ks_status run_diff(struct tool *tool)
{
    struct side sides[] = {{tool->args[0]}, {tool->args[1]}};
    ks_status status = KS_OK;
    for (size_t i = 0; status == KS_OK && i < 2; i++)
        if (!names_a_file(sides[i].name))
            status = load_slot(tool, &sides[i]);
    for (size_t i = 0; status == KS_OK && i < 2; i++)
        if (!sides[i].slot)
            status = load_file(tool, &sides[i], &sides[1 - i]);
    bool is_whole = status == KS_OK && needs_whole_files(sides);
    for (size_t i = 0; status == KS_OK && is_whole && i < 2; i++)
        status = recognise_plainly(tool, &sides[i].document);
    if (status == KS_OK)
        status = compare(tool, sides[0].document, sides[1].document);

    for (size_t i = 0; i < 2; i++) {
        ks_value_release(sides[i].document);
        status = close_slot(tool, sides[i].slot, status);
    }
    return status;
}

void print_diff(struct tool *tool, const ks_value *result)
{
    static const char *const relations[] = {
        [KS_LINEAGE_SAME] = "is the same write as",
        [KS_LINEAGE_AHEAD] = "descends from",
        [KS_LINEAGE_BEHIND] = "is an ancestor of",
        [KS_LINEAGE_DIVERGED] = "is neither an ancestor nor a descendant of",
    };
    const char *name = ks_value_get_text(result, "/lineage", "");
    for (ks_lineage lineage = KS_LINEAGE_SAME; lineage <= KS_LINEAGE_DIVERGED; lineage++)
        if (strcmp(name, ks_lineage_name(lineage)) == 0)
            say_line(tool, "%s: %s %s %s", name, tool->args[0], relations[lineage], tool->args[1]);

    const ks_value *differences = ks_object_get(result, "differences");
    for (size_t i = 0; i < ks_value_count(differences); i++)
        say_change(tool, ks_value_at(differences, i), "(absent)");
}
