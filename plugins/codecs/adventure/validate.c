#include "validate.h"

#include "grammar.h"
#include "order.h"

#include <keepsake/text.h>
#include <stdlib.h>

#define SEPARATOR " \xE2\x80\xBA "

enum { MAX_GAP_WARNINGS = 1000, MAX_FIELDS = 32 };

struct step {
    const ks_value *fields;
    size_t index;
    double from;
    bool repeats; /* An earlier step starts from the same version. */
};

struct audit {
    struct adventure_catalogue *catalogue;
    ks_call *call;
    struct step *steps; /* By version, and then as listed. */
    size_t count;
    ks_buffer text; /* The message being written. */
    bool failed;
};

static void send(struct audit *audit, ks_status (*report)(ks_call *call, const char *message))
{
    const char *message = ks_buffer_text(&audit->text);
    audit->failed |= !message || report(audit->call, message) != KS_OK;
    audit->text.size = 0;
}

static void begin_fault(struct audit *audit, const struct step *step)
{
    ks_buffer_format(&audit->text, "migrations[%zu]" SEPARATOR, step->index);
}

static void fault(struct audit *audit, const struct step *step, const char *pattern,
                  const ks_value *first, const ks_value *second)
{
    begin_fault(audit, step);
    adventure_say(&audit->text, pattern, first, second);
    send(audit, ks_call_fault);
}

static bool is_whole(double number)
{
    double limit = (double)ADVENTURE_MAX_COUNT;
    return number > limit || number < -limit || number == (double)(int64_t)number;
}

static bool is_below_current(const struct audit *audit, double version)
{
    return version < adventure_number(audit->catalogue->version);
}

static bool is_named(struct adventure_catalogue *catalogue, ks_span flag)
{
    return flag.size > 0;
}

/* The format's validator reads a room key only as far as its second dot. */
static ks_span to_second_dot(ks_span key)
{
    size_t dots = 0;
    for (size_t i = 0; i < key.size; i++)
        if (key.data[i] == '.' && ++dots == 2)
            return (ks_span){key.data, i};
    return key;
}

static const struct target {
    const char *rename;
    const char *drop; /* The field that can retire such an id; may be NULL. */
    adventure_exists_fn *exists;
    bool room_key;
    const char *complaint;
} targets[] = {
    {"renameFlag", NULL, is_named, false, "empty flag name"},
    {"renameItem", "dropItem", adventure_has_item, false, "renamed item does not exist: \"%\""},
    {"renameRoom", NULL, adventure_has_room, false, "renamed room does not exist: \"%\""},
    {"renamePlace", NULL, adventure_has_place, false, "renamed map place does not exist: \"%\""},
    {"renameScript", "dropScript", adventure_has_script, false,
     "renamed script does not exist: \"%\""},
    {"renamePlayer", NULL, adventure_has_player, false, "renamed player does not exist: \"%\""},
    {"renameCharacter", NULL, adventure_has_character, false,
     "renamed character does not exist: \"%\""},
    {"renameProp", NULL, adventure_has_prop, true, "renamed prop does not exist: \"%\""},
    {"renameActor", NULL, adventure_has_actor, true, "renamed actor does not exist: \"%\""},
};

static bool exists_today(const struct audit *audit, const struct target *target, ks_span id)
{
    return target->exists(audit->catalogue, target->room_key ? to_second_dot(id) : id);
}

static bool runs_after(const struct audit *audit, const struct step *later, const struct step *step)
{
    return later->from > step->from && !later->repeats && is_whole(later->from) &&
           is_below_current(audit, later->from);
}

/* Such a step answers for the id from there on. */
static bool takes_over(const struct audit *audit, const struct step *step,
                       const struct target *target, ks_span id)
{
    const ks_value *drops = target->drop ? ks_object_get(step->fields, target->drop) : NULL;
    return ks_object_get_span(ks_object_get(step->fields, target->rename), id) ||
           adventure_lists(audit->catalogue, drops, id);
}

/* Whether later steps rename or drop `id`, or carry it with its room to where it exists. */
static bool is_carried_on(struct audit *audit, const struct step *step, const struct target *target,
                          ks_span id)
{
    ks_buffer held = {0};
    bool taken = false;
    for (const struct step *later = step; !taken && ++later < audit->steps + audit->count;) {
        if (!runs_after(audit, later, step))
            continue;
        ks_buffer moved = {0};
        const ks_value *rooms = ks_object_get(later->fields, "renameRoom");
        if (target->room_key && adventure_rename_room_key(id, rooms, &moved)) {
            ks_buffer_free(&held);
            held = moved;
            id = ks_buffer_span(&held);
            audit->failed |= held.failed;
        }
        taken = takes_over(audit, later, target, id);
    }
    bool carried = taken || exists_today(audit, target, id);
    ks_buffer_free(&held);
    return carried;
}

static void check_targets(struct audit *audit, const struct step *step, const struct target *target)
{
    ks_value *renames = ks_value_retain(ks_object_get(step->fields, target->rename));
    audit->failed |= adventure_order_keys(&renames) != KS_OK;
    for (size_t i = 0; i < ks_value_count(renames); i++) {
        const ks_value *name = ks_value_at(renames, i);
        ks_span id = ks_value_span(name);
        bool may_move_on = target->exists != is_named;
        if (!exists_today(audit, target, id) &&
            !(may_move_on && is_carried_on(audit, step, target, id)))
            fault(audit, step, target->complaint, name, NULL);
    }
    ks_value_release(renames);
}

static void say_unknown(struct audit *audit, const struct adventure_shape *shape,
                        const ks_value *key)
{
    const char *names[MAX_FIELDS + 1] = {0};
    for (size_t i = 0; i < MAX_FIELDS && shape->fields[i].name; i++)
        names[i] = shape->fields[i].name;
    adventure_say(&audit->text, "unknown field \"%\"", key, NULL);
    ks_buffer_format(&audit->text, " (the nearest is \"%s\")",
                     ks_text_nearest(ks_value_span(key).data, names));
}

static void check_step(struct audit *audit, const struct step *step)
{
    const ks_value *from = ks_object_get(step->fields, "from");
    if (!is_whole(step->from))
        fault(audit, step, "\"from\" must be a version number", NULL, NULL);
    if (step->repeats)
        fault(audit, step, "two migrations from version %", from, NULL);
    if (!is_below_current(audit, step->from))
        fault(audit, step, "from % is not below saveVersion %", from, audit->catalogue->version);
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        check_targets(audit, step, &targets[i]);

    for (size_t i = 0; i < ks_value_count(step->fields); i++) {
        const ks_value *key = ks_object_key(step->fields, i);
        if (adventure_shape_field(&adventure_step_shape, ks_value_span(key)))
            continue;
        begin_fault(audit, step);
        say_unknown(audit, &adventure_step_shape, key);
        send(audit, ks_call_fault);
    }
}

static void warn_of_gap(struct audit *audit, double version, bool last)
{
    ks_value *number = ks_value_new_f64(version);
    adventure_say(&audit->text,
                  last ? "migrations" SEPARATOR "gaps from version % on are not listed"
                       : "migrations" SEPARATOR
                         "no migration from version %: those saves start a new game",
                  number, NULL);
    send(audit, ks_call_warn);
    ks_value_release(number);
}

static void check_gaps(struct audit *audit)
{
    size_t next = 0, gaps = 0;
    double version = audit->steps[0].from;
    while (is_below_current(audit, version) && gaps <= MAX_GAP_WARNINGS) {
        bool covered = false;
        for (; next < audit->count && audit->steps[next].from <= version; next++)
            covered |= audit->steps[next].from == version;
        if (!covered)
            warn_of_gap(audit, version, gaps++ == MAX_GAP_WARNINGS);
        version += 1;
    }
}

static int by_version(const void *a, const void *b)
{
    const struct step *left = a, *right = b;
    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

/* Sort the steps, leaving in `listed` where each one went. */
static void sort_steps(struct audit *audit, const struct step **listed)
{
    struct step *steps = audit->steps;
    for (size_t i = 0; i < audit->count; i++) {
        const ks_value *fields = ks_value_at(audit->catalogue->migrations, i);
        steps[i] = (struct step){fields, i, adventure_number(ks_object_get(fields, "from")), false};
    }
    qsort(steps, audit->count, sizeof *steps, by_version);
    for (size_t i = 0; i < audit->count; i++) {
        steps[i].repeats = i > 0 && steps[i].from == steps[i - 1].from;
        listed[steps[i].index] = &steps[i];
    }
}

static void check_migrations(struct audit *audit)
{
    const struct step **listed = calloc(audit->count, sizeof *listed);
    audit->steps = calloc(audit->count, sizeof *audit->steps);
    if (listed && audit->steps) {
        sort_steps(audit, listed);
        for (size_t i = 0; i < audit->count; i++)
            check_step(audit, listed[i]);
        check_gaps(audit);
    } else {
        audit->failed = true;
    }
    free(listed);
    free(audit->steps);
}

/* A misspelt "items" is an empty list, and would prune every inventory. */
static void check_spelling(struct audit *audit, const struct adventure_shape *shape,
                           const ks_value *value, const struct adventure_place *parent)
{
    if (shape == &adventure_step_shape || shape == &adventure_manifest_shape)
        return;
    for (size_t i = 0; (shape->each || shape->fields) && i < ks_value_count(value); i++) {
        const ks_value *key = ks_object_key(value, i);
        struct adventure_place place = {parent, ks_value_span(key), i};
        const struct adventure_field *field = adventure_shape_field(shape, place.key);
        if (field || shape->each) {
            check_spelling(audit, field ? field->shape : shape->each, ks_value_at(value, i),
                           &place);
            continue;
        }
        ks_buffer_format(&audit->text, "catalogue");
        adventure_say_place(&audit->text, parent);
        ks_buffer_format(&audit->text, SEPARATOR);
        say_unknown(audit, shape, key);
        send(audit, ks_call_warn);
    }
}

ks_status adventure_validate(struct adventure_catalogue *catalogue, ks_call *call)
{
    struct audit audit = {catalogue, call, .count = ks_value_count(catalogue->migrations)};
    if (audit.count > 0)
        check_migrations(&audit);
    check_spelling(&audit, &adventure_catalogue_shape, catalogue->root,
                   &(struct adventure_place){0});
    ks_buffer_free(&audit.text);
    return audit.failed ? KS_NO_MEMORY : KS_OK;
}
