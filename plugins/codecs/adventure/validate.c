#include "validate.h"

#include "grammar.h"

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

struct checker {
    struct adventure_catalogue *catalogue;
    ks_call *call;
    struct step *steps; /* By version, and then as listed. */
    size_t count;
    ks_buffer text; /* The message being written. */
    bool failed;
};

static void report_text(struct checker *checker,
                        ks_status (*report)(ks_call *call, const char *message))
{
    const char *message = ks_buffer_text(&checker->text);
    checker->failed |= !message || report(checker->call, message) != KS_OK;
    checker->text.size = 0;
}

static void begin_fault(struct checker *checker, const struct step *step)
{
    ks_buffer_format(&checker->text, "migrations[%zu]" SEPARATOR, step->index);
}

static void fault(struct checker *checker, const struct step *step, const char *pattern,
                  const ks_value *first, const ks_value *second)
{
    begin_fault(checker, step);
    adventure_say(&checker->text, pattern, first, second);
    report_text(checker, ks_call_fault);
}

static bool is_whole(double number)
{
    double limit = (double)ADVENTURE_MAX_COUNT;
    return number > limit || number < -limit || number == (double)(int64_t)number;
}

static bool is_below_current(const struct checker *checker, double version)
{
    return version < adventure_number(checker->catalogue->version);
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

/* For each field that renames, what its new names must be. */
static const struct target {
    const char *rename;
    const char *drop; /* The field that can retire such an id; may be NULL. */
    adventure_exists_fn *exists;
    bool room_key;
    const char *message;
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

static bool exists_today(const struct checker *checker, const struct target *target, ks_span id)
{
    return target->exists(checker->catalogue, target->room_key ? to_second_dot(id) : id);
}

static bool runs_after(const struct checker *checker, const struct step *later,
                       const struct step *step)
{
    return later->from > step->from && !later->repeats && is_whole(later->from) &&
           is_below_current(checker, later->from);
}

/* Whether `step` renames or drops `id`. If so, that step is checked for what becomes of it. */
static bool renames_or_drops(const struct checker *checker, const struct step *step,
                             const struct target *target, ks_span id)
{
    const ks_value *drops = target->drop ? ks_object_get(step->fields, target->drop) : NULL;
    return ks_object_get_span(ks_object_get(step->fields, target->rename), id) ||
           adventure_lists(checker->catalogue, drops, id);
}

/* Whether later steps rename or drop `id`, or carry it with its room to where it exists. */
static bool is_carried_on(struct checker *checker, const struct step *step,
                          const struct target *target, ks_span id)
{
    ks_buffer held = {0};
    bool taken = false;
    for (const struct step *later = step; !taken && ++later < checker->steps + checker->count;) {
        if (!runs_after(checker, later, step))
            continue;
        ks_buffer moved = {0};
        const ks_value *rooms = ks_object_get(later->fields, "renameRoom");
        if (target->room_key && adventure_rename_room_key(id, rooms, &moved)) {
            ks_buffer_free(&held);
            held = moved;
            id = ks_buffer_span(&held);
            checker->failed |= held.failed;
        }
        taken = renames_or_drops(checker, later, target, id);
    }
    bool carried = taken || exists_today(checker, target, id);
    ks_buffer_free(&held);
    return carried;
}

static void check_targets(struct checker *checker, const struct step *step,
                          const struct target *target)
{
    ks_value *renames = ks_value_retain(ks_object_get(step->fields, target->rename));
    checker->failed |= adventure_order_keys(&renames) != KS_OK;
    for (size_t i = 0; i < ks_value_count(renames); i++) {
        const ks_value *name = ks_value_at(renames, i);
        ks_span id = ks_value_span(name);
        bool may_move_on = target->exists != is_named;
        if (!exists_today(checker, target, id) &&
            !(may_move_on && is_carried_on(checker, step, target, id)))
            fault(checker, step, target->message, name, NULL);
    }
    ks_value_release(renames);
}

static void say_unknown(struct checker *checker, const struct adventure_shape *shape,
                        const ks_value *key)
{
    const char *names[MAX_FIELDS + 1] = {0};
    for (size_t i = 0; i < MAX_FIELDS && shape->fields[i].name; i++)
        names[i] = shape->fields[i].name;
    adventure_say(&checker->text, "unknown field \"%\"", key, NULL);
    ks_buffer_format(&checker->text, " (the nearest is \"%s\")",
                     ks_text_nearest(ks_value_span(key).data, names));
}

static void check_step(struct checker *checker, const struct step *step)
{
    const ks_value *from = ks_object_get(step->fields, "from");
    if (!is_whole(step->from))
        fault(checker, step, "\"from\" must be a version number", NULL, NULL);
    if (step->repeats)
        fault(checker, step, "two migrations from version %", from, NULL);
    if (!is_below_current(checker, step->from))
        fault(checker, step, "from % is not below saveVersion %", from,
              checker->catalogue->version);
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        check_targets(checker, step, &targets[i]);

    for (size_t i = 0; i < ks_value_count(step->fields); i++) {
        const ks_value *key = ks_object_key(step->fields, i);
        if (adventure_shape_field(&adventure_step_shape, ks_value_span(key)))
            continue;
        begin_fault(checker, step);
        say_unknown(checker, &adventure_step_shape, key);
        report_text(checker, ks_call_fault);
    }
}

static void warn_of_gap(struct checker *checker, double version, bool last)
{
    ks_value *number = ks_value_new_f64(version);
    adventure_say(&checker->text,
                  last ? "migrations" SEPARATOR "gaps from version % on are not listed"
                       : "migrations" SEPARATOR
                         "no migration from version %: those saves start a new game",
                  number, NULL);
    report_text(checker, ks_call_warn);
    ks_value_release(number);
}

static void check_gaps(struct checker *checker)
{
    size_t next = 0, gaps = 0;
    double version = checker->steps[0].from;
    while (is_below_current(checker, version) && gaps <= MAX_GAP_WARNINGS) {
        bool covered = false;
        for (; next < checker->count && checker->steps[next].from <= version; next++)
            covered |= checker->steps[next].from == version;
        if (!covered)
            warn_of_gap(checker, version, gaps++ == MAX_GAP_WARNINGS);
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
static void sort_steps(struct checker *checker, const struct step **listed)
{
    struct step *steps = checker->steps;
    for (size_t i = 0; i < checker->count; i++) {
        const ks_value *fields = ks_value_at(checker->catalogue->migrations, i);
        steps[i] = (struct step){fields, i, adventure_number(ks_object_get(fields, "from")), false};
    }
    qsort(steps, checker->count, sizeof *steps, by_version);
    for (size_t i = 0; i < checker->count; i++) {
        steps[i].repeats = i > 0 && steps[i].from == steps[i - 1].from;
        listed[steps[i].index] = &steps[i];
    }
}

static void check_migrations(struct checker *checker)
{
    const struct step **listed = calloc(checker->count, sizeof *listed);
    checker->steps = calloc(checker->count, sizeof *checker->steps);
    if (listed && checker->steps) {
        sort_steps(checker, listed);
        for (size_t i = 0; i < checker->count; i++)
            check_step(checker, listed[i]);
        check_gaps(checker);
    } else {
        checker->failed = true;
    }
    free(listed);
    free(checker->steps);
}

/* A misspelt "items" is an empty list, and would prune every inventory. */
static void check_spelling(struct checker *checker, const struct adventure_shape *shape,
                           const ks_value *value, const ks_trail *parent)
{
    if (shape == &adventure_step_shape || shape == &adventure_manifest_shape)
        return;
    for (size_t i = 0; (shape->each || shape->fields) && i < ks_value_count(value); i++) {
        const ks_value *key = ks_object_key(value, i);
        ks_trail trail = ks_trail_child(parent, value, i);
        const struct adventure_field *field = adventure_shape_field(shape, trail.key);
        if (field || shape->each) {
            check_spelling(checker, field ? field->shape : shape->each, ks_value_at(value, i),
                           &trail);
            continue;
        }
        ks_buffer_format(&checker->text, "catalogue");
        adventure_say_pointer(&checker->text, parent);
        ks_buffer_format(&checker->text, SEPARATOR);
        say_unknown(checker, shape, key);
        report_text(checker, ks_call_warn);
    }
}

ks_status adventure_validate(struct adventure_catalogue *catalogue, ks_call *call)
{
    struct checker checker = {catalogue, call, .count = ks_value_count(catalogue->migrations)};
    if (checker.count > 0)
        check_migrations(&checker);
    check_spelling(&checker, &adventure_catalogue_shape, catalogue->root, NULL);
    ks_buffer_free(&checker.text);
    return checker.failed ? KS_NO_MEMORY : KS_OK;
}
