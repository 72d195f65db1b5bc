/*
 * A game's own check: could this checkpoint have been reached in this level?
 *
 *     orchard conf/ferravex.json
 *
 * The schema knows what any checkpoint may hold. Only the game knows the level. A save that fails
 * its check is refused and protected, as a damaged one is.
 */
#include <keepsake/keepsake.h>

#include <inttypes.h>
#include <stdio.h>

enum { PLOT_SIZE = 14, MAX_WAVES = 16 };

struct level {
    uint64_t context; /* In the game, the FNV-1a of the scene file. */
    uint64_t plots, lives, money, kill_reward, wave_count;
    struct {
        uint64_t pests, reward;
    } waves[MAX_WAVES];
};

static struct level meadow = {
    .context = 4242,
    .plots = 3,
    .lives = 10,
    .money = 150,
    .kill_reward = 5,
    .wave_count = 3,
    .waves = {{8, 20}, {12, 30}, {20, 50}},
};

static uint64_t field(const ks_value *checkpoint, const char *pointer)
{
    return ks_value_get_u64(checkpoint, pointer, 0);
}

static bool belongs_to(const struct level *level, const ks_value *checkpoint)
{
    return ks_value_get_bool(checkpoint, "/present", false) &&
           field(checkpoint, "/context") == level->context;
}

/* After the count, each plot begins with its kind and its level, which the schema has checked. */
static uint64_t cost_of(ks_span towers)
{
    static const uint64_t building[] = {0, 60, 80}, upgrades[] = {0, 65, 165};
    uint64_t cost = 0;
    for (size_t at = 1; at < towers.size; at += PLOT_SIZE)
        cost += building[(uint8_t)towers.data[at]] + upgrades[(uint8_t)towers.data[at + 1]];
    return cost;
}

/* What does not add up, or NULL. */
static const char *fault_in(const struct level *level, const ks_value *checkpoint)
{
    ks_span towers = ks_value_span(ks_value_get(checkpoint, "/towers"));
    uint64_t wave = field(checkpoint, "/wave"), lives = field(checkpoint, "/lives");
    uint64_t kills = field(checkpoint, "/kills"), escaped = field(checkpoint, "/escaped");
    if (wave >= level->wave_count)
        return "/wave: the level has no wave left to play";
    if ((uint8_t)towers.data[0] != level->plots)
        return "/towers: the level has another number of plots";
    if (lives + escaped != level->lives)
        return "/lives: one is lost for each pest that escaped";

    uint64_t pests = 0, earned = level->money + kills * level->kill_reward;
    for (size_t i = 0; i < wave; i++) {
        pests += level->waves[i].pests;
        earned += level->waves[i].reward;
    }
    if (kills + escaped != pests)
        return "/kills: every pest so far was killed or escaped";
    if (field(checkpoint, "/money") + cost_of(towers) != earned)
        return "/money: it is not what was earned, less the towers";
    return NULL;
}

/* A checkpoint of another level is sound. There is just nothing to resume. */
static ks_status check_level(void *level, const ks_value *checkpoint, ks_error **err)
{
    const char *fault = belongs_to(level, checkpoint) ? fault_in(level, checkpoint) : NULL;
    return fault ? ks_error_set(err, KS_INVALID, NULL, fault) : KS_OK;
}

static ks_status resume(ks_context *context, struct level *level, ks_error **err)
{
    ks_slot *slot;
    ks_status status = ks_slot_open(context, "checkpoint", NULL, &slot, err);
    if (status == KS_OK)
        status = ks_slot_set_check(slot, check_level, level, err);
    if (status != KS_OK)
        return status;
    const ks_error *problem = ks_slot_problem(slot);
    if (ks_slot_state(slot) == KS_STATE_REFUSED)
        return ks_error_set(err, ks_error_status(problem), NULL, ks_error_message(problem));

    const ks_value *checkpoint = ks_slot_value(slot);
    if (belongs_to(level, checkpoint))
        printf("resuming at wave %" PRIu64 "\n", field(checkpoint, "/wave") + 1);
    else
        puts("nothing to resume");
    return KS_OK;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: orchard MANIFEST\n", stderr);
        return 2;
    }
    ks_error *err = NULL;
    ks_context *context;
    ks_status status = ks_context_open(argv[1], NULL, &context, &err);
    if (status == KS_OK)
        status = resume(context, &meadow, &err);
    if (status != KS_OK)
        fprintf(stderr, "%s\n", ks_error_message(err));
    ks_context_close(context, NULL);
    ks_error_free(err);
    return status != KS_OK;
}
