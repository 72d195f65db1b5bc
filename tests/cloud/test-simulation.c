/*
 * Three machines and a careless sync client, from a seed.
 *
 * The model knows every write's true ancestors. Each write also adds a new number to the save's
 * "done", and one to its "count", so the saves themselves show what was lost or counted twice.
 */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEYS MERGING("'/done': 'union', '/count': 'sum'")

enum { MACHINES = 3, STEPS = 120, MOST_VERSIONS = 1024 };

struct set {
    uint8_t has[MOST_VERSIONS];
};

/* Every save that has ever been stored. */
struct version {
    ks_span bytes;
    const ks_value *meta, *value;
    struct set ancestry;
};

struct machine {
    const char *folder;
    ks_context *game; /* NULL while it is not running. */
    ks_slot *slot;
    const struct version *last_write;
};

static struct world {
    uint64_t seed;
    struct machine machines[MACHINES];
    struct version *versions;
    size_t count;
    int writes;
    unsigned folders;
    bool only_merges; /* Otherwise the player sometimes chooses one side, and gives up the other. */
} world;

static struct {
    unsigned long pairs, ahead, rollbacks, copies, merges, unsettled;
} tally;

static const char *path_in(const struct machine *machine, const char *name)
{
    return scratch_format("%s/%s", machine->folder, name);
}

static const struct version *version_with(const ks_value *meta)
{
    for (size_t i = 0; i < world.count; i++)
        if (ks_lineage_compare(world.versions[i].meta, meta) == KS_LINEAGE_SAME)
            return &world.versions[i];
    return NULL;
}

static const struct version *version_in(const char *file)
{
    ks_span bytes = scratch_read(file);
    for (size_t i = 0; bytes.data && i < world.count; i++)
        if (ks_span_compare(world.versions[i].bytes, bytes) == 0)
            return &world.versions[i];
    return NULL;
}

static bool covers(const struct version *version, const struct version *other)
{
    return version->ancestry.has[other - world.versions];
}

static void inherit(struct version *version, const struct version *parent)
{
    for (size_t i = 0; parent && i < world.count; i++)
        version->ancestry.has[i] |= parent->ancestry.has[i];
}

/* Note what the machine's slot has just written, if that is new. Its parents may be NULL. */
static void record(struct machine *machine, const struct version *a, const struct version *b)
{
    if (ks_slot_state(machine->slot) == KS_STATE_MISSING ||
        version_with(ks_slot_meta(machine->slot)))
        return;
    CU_ASSERT_FATAL(world.count < MOST_VERSIONS);
    struct version *version = &world.versions[world.count];
    *version = (struct version){scratch_read(path_in(machine, "save.sav")),
                                fixture_keep(ks_value_retain(ks_slot_meta(machine->slot))),
                                fixture_keep(ks_value_retain(ks_slot_value(machine->slot)))};
    version->ancestry.has[world.count++] = true;
    inherit(version, a);
    inherit(version, b);
    machine->last_write = version;

    /* A sum that went wrong would count some write twice, or not at all. */
    if (world.only_merges)
        CU_ASSERT_EQUAL(ks_value_get_u64(version->value, "/count", 0),
                        ks_value_count(ks_object_get(version->value, "done")));
    for (const struct version *other = world.versions; other < version; other++) {
        ks_lineage lineage = ks_lineage_compare(version->meta, other->meta);
        CU_ASSERT_EQUAL_FATAL(lineage,
                              covers(version, other) ? KS_LINEAGE_AHEAD : KS_LINEAGE_DIVERGED);
        tally.pairs++;
        tally.ahead += lineage == KS_LINEAGE_AHEAD;
    }
}

static const struct version *held_by(const struct machine *machine)
{
    return version_with(ks_slot_meta(machine->slot));
}

static void quit(struct machine *machine)
{
    if (machine->game)
        fixture_close(machine->game);
    machine->game = NULL;
}

/* It must be told of a rollback exactly when the save lacks something of its last write. */
static void start(struct machine *machine)
{
    quit(machine);
    machine->game = launch(machine->folder, KEYS);
    machine->slot = fixture_slot(machine->game, "save");
    const struct version *stored = held_by(machine), *last = machine->last_write;
    bool is_lost = stored && last && !covers(stored, last) &&
                   !ks_value_equal(stored->value, last->value, KS_EQUAL_DEFAULT);
    CU_ASSERT_EQUAL(ks_slot_rollback(machine->slot) != NULL, is_lost);
    tally.rollbacks += is_lost;
}

static bool history_has(const struct machine *machine, const struct version *wanted, bool as_pin)
{
    const char *folder = path_in(machine, ".keepsake/save.sav.history"),
               *names = scratch_list(folder);
    for (const char *name = names; name && *name; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " ");
        const char *entry = scratch_format("%s/%.*s", folder, length, name);
        if (!(as_pin && strstr(entry, "-save")) &&
            ks_span_compare(scratch_read(entry), wanted->bytes) == 0)
            return true;
        name += length;
    }
    return false;
}

static bool stands_for(const struct version *version, const struct version *old)
{
    const ks_value *done = ks_object_get(old->value, "done");
    const ks_value *now = ks_object_get(version->value, "done");
    size_t found = 0;
    for (size_t i = 0; i < ks_value_count(now); i++)
        found += ks_value_equal(ks_value_at(now, i), ks_value_at(done, found), KS_EQUAL_DEFAULT);
    return covers(version, old) || found == ks_value_count(done);
}

/* Once a machine has written again, its last write lives on in that save, or else in a pin. */
static void check_superseded(const struct machine *machine, const struct version *old)
{
    bool is_kept = !old || stands_for(machine->last_write, old);
    for (size_t i = 0; !is_kept && i < world.count; i++)
        is_kept =
            stands_for(&world.versions[i], old) && history_has(machine, &world.versions[i], true);
    CU_ASSERT(is_kept);
}

static void save_once(struct machine *machine)
{
    const struct version *held = held_by(machine), *old = machine->last_write;
    const struct version *stored = version_in(path_in(machine, "save.sav"));
    ks_value *value = ks_value_retain(ks_slot_value(machine->slot));
    if (!ks_object_get(value, "done"))
        ASSERT_OK(ks_object_put(&value, "done", ks_value_new_array()));
    ASSERT_OK(ks_value_set_i64(&value, "/done/-", ++world.writes, &failure));
    ASSERT_OK(
        ks_value_set_u64(&value, "/count", ks_value_get_u64(value, "/count", 0) + 1, &failure));
    ks_status status = ks_slot_commit(machine->slot, fixture_keep(value), NULL);
    bool was_replaced = status == KS_CONFLICT; /* By the client, under the running game. */
    CU_ASSERT(was_replaced || !stored ||
              (held && covers(stored, held) &&
               ks_value_equal(stored->value, held->value, KS_EQUAL_DEFAULT)));
    ASSERT_OK(was_replaced ? ks_slot_keep_mine(machine->slot, &failure) : status);
    record(machine, was_replaced ? held : stored, NULL);
    check_superseded(machine, old);
}

static void play_a_while(struct machine *machine)
{
    if (!machine->game || roll(&world.seed, 2))
        start(machine);
    for (uint32_t saves = 1 + roll(&world.seed, 5); saves > 0; saves--)
        save_once(machine);
}

static void settle_one(struct machine *machine, const ks_value *conflict)
{
    const char *file = ks_value_get_text(conflict, "/file", NULL);
    const struct version *stored = held_by(machine), *old = machine->last_write;
    const struct version *other = version_with(ks_object_get(conflict, "meta"));
    if (!other) {
        CU_FAIL("a conflict is no version that was ever stored");
        return;
    }
    ks_choice choice = world.only_merges ? KS_CHOICE_MERGE : KS_CHOICE_KEEP + roll(&world.seed, 3);
    ks_status status = ks_slot_resolve(machine->slot, file, choice, NULL);
    CU_ASSERT_FATAL(status == KS_OK || status == KS_CONFLICT);
    tally.unsettled += status == KS_CONFLICT;
    if (status != KS_OK)
        return;
    tally.copies += file != NULL;
    tally.merges += choice == KS_CHOICE_MERGE;
    record(machine, stored, other);
    CU_ASSERT(history_has(machine, other, true));
    if (machine->last_write != old)
        check_superseded(machine, old);
}

static void settle_conflicts(struct machine *machine)
{
    start(machine);
    ks_value *rows;
    ASSERT_OK(ks_context_conflicts(machine->game, NULL, &rows, &failure));
    fixture_keep(rows);
    for (size_t i = 0; i < ks_value_count(rows); i++)
        settle_one(machine, ks_value_at(rows, i));
}

/* The client gives a machine some version, however stale, over its save or beside it. */
static void deliver(struct machine *machine)
{
    static const char *const names[] = {"save.sav", "save.sav", "save.sav", "save-laptop.sav",
                                        "save.sync-conflict-20260102-101010-ABCDEFG.sav"};
    const struct machine *sender = &world.machines[roll(&world.seed, MACHINES)];
    const struct version *version = world.count && roll(&world.seed, 4) == 0
                                        ? &world.versions[roll(&world.seed, (uint32_t)world.count)]
                                        : sender->last_write;
    if (version)
        scratch_write(path_in(machine, names[roll(&world.seed, 5)]), version->bytes);
}

static void copy_folder(const char *from, const char *to)
{
    scratch_mkdir(to);
    for (const char *name = scratch_list(from); name && *name; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " ");
        const char *source = scratch_format("%s/%.*s", from, length, name);
        const char *target = scratch_format("%s/%.*s", to, length, name);
        if (scratch_list(source))
            copy_folder(source, target);
        else
            scratch_write(target, scratch_read(source));
        name += length;
    }
}

/* A new computer is set up from another's whole folder, hidden part and all. */
static void replace_machine(struct machine *machine)
{
    const struct machine *source = &world.machines[roll(&world.seed, MACHINES)];
    const char *folder = scratch_format("machine-%u", ++world.folders);
    copy_folder(source->folder, folder);
    quit(machine);
    *machine = (struct machine){folder, .last_write = source->last_write};
}

static void simulate(uint64_t seed)
{
    world = (struct world){seed, .versions = scratch_alloc(MOST_VERSIONS * sizeof *world.versions),
                           .only_merges = seed % 2};
    for (struct machine *machine = world.machines; machine < world.machines + MACHINES; machine++) {
        machine->folder = scratch_format("machine-%u", ++world.folders);
        scratch_mkdir(machine->folder);
    }
    for (int step = 0; step < STEPS; step++) {
        struct machine *machine = &world.machines[roll(&world.seed, MACHINES)];
        uint32_t event = roll(&world.seed, 20);
        (event < 7    ? play_a_while
         : event < 15 ? deliver
         : event < 19 ? settle_conflicts
                      : replace_machine)(machine);
        CU_ASSERT(!machine->last_write || history_has(machine, machine->last_write, false));
    }
}

static void no_last_write_is_lost_and_no_fork_is_called_ahead(void)
{
    const char *wanted = getenv("KEEPSAKE_TEST_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : 12 / SWEEP_STEP;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        fixture_end();
        fixture_begin();
        unsigned failures = CU_get_number_of_failures();
        simulate(seed);
        if (CU_get_number_of_failures() > failures)
            printf("    with the seed %u\n", (unsigned)seed);
    }
    printf("    %lu pairs compared, %lu of them ahead; %lu rollbacks noticed; %lu copies settled; "
           "%lu merges, and %lu refused\n",
           tally.pairs, tally.ahead, tally.rollbacks, tally.copies, tally.merges, tally.unsettled);
    CU_ASSERT(tally.ahead > 0 && tally.ahead < tally.pairs);
    CU_ASSERT(tally.rollbacks > 0 && tally.copies > 0 && tally.merges > 0);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(no_last_write_is_lost_and_no_fork_is_called_ahead)};
    scratch_in_memory();
    return SUITE_RUN("three machines", tests);
}
