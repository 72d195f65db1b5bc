#include "envelope.h"

#include "grammar.h"
#include "migrate.h"
#include "prune.h"

#include <keepsake/compare.h>

static int64_t count_of(const ks_value *object, const char *key)
{
    return adventure_count(ks_object_get(object, key));
}

bool adventure_is_envelope(const ks_value *save)
{
    return ks_object_get(save, "format") != NULL;
}

static bool is_ours(const struct adventure_catalogue *catalogue, const ks_value *envelope)
{
    return ks_value_equal(ks_object_get(envelope, "gameId"), catalogue->game_id, KS_EQUAL_DEFAULT);
}

/* An envelope of the wrong shape need not be damaged: a later release may have changed the shape.
 */
static ks_status status_of_wrong_shape(const struct adventure_catalogue *catalogue,
                                       const ks_value *envelope)
{
    const ks_value *format = ks_object_get(envelope, "format");
    if (!adventure_is(format, ADVENTURE_FORMAT))
        return ks_value_kind(format) == KS_KIND_TEXT ? KS_FOREIGN : KS_DAMAGED;
    bool later_game = catalogue->root && is_ours(catalogue, envelope) &&
                      count_of(envelope, "gameSaveVersion") > adventure_count(catalogue->version);
    return later_game || count_of(envelope, "schema") > ADVENTURE_SCHEMA ? KS_TOO_NEW : KS_DAMAGED;
}

static ks_status check_shape(const struct adventure_catalogue *catalogue, const ks_value *save,
                             const ks_trail *trail, ks_error **err)
{
    struct adventure_refusal refusal = {KS_DAMAGED, ADVENTURE_CORRUPT, "the save", err};
    if (!adventure_is_envelope(save))
        return adventure_shape_check(&adventure_state_shape, save, trail, &refusal);

    refusal.status = status_of_wrong_shape(catalogue, save);
    if (refusal.status == KS_TOO_NEW)
        refusal.subject = "a newer release wrote this: the save";
    bool old = count_of(save, "schema") == ADVENTURE_OLD_SCHEMA;
    return adventure_shape_check(old ? &adventure_old_envelope_shape : &adventure_envelope_shape,
                                 save, trail, &refusal);
}

static ks_status check_envelope(struct adventure_game *game, ks_call *call,
                                const ks_value *envelope, ks_error **err)
{
    if (!is_ours(&game->catalogue, envelope)) {
        ks_buffer text = {0};
        adventure_say(&text, "save belongs to game \"%\", not \"%\"",
                      ks_object_get(envelope, "gameId"), game->catalogue.game_id);
        return adventure_fail(err, KS_FOREIGN, "other_game", &text);
    }
    if (count_of(envelope, "gameSaveVersion") != count_of(ks_object_get(envelope, "state"), "v"))
        return ks_error_set(err, KS_DAMAGED, "version_mismatch",
                            "save envelope and state versions disagree");
    return adventure_world_check_save(&game->worlds, call, ks_object_get(envelope, "variant"), err);
}

/* An older form is written back as schema 4, which the engine that wrote it cannot read. */
static ks_status report_upgrade(ks_call *call, const ks_value *save)
{
    bool bare = !adventure_is_envelope(save);
    if (!bare && count_of(save, "schema") == ADVENTURE_SCHEMA)
        return KS_OK;
    return adventure_report_conversion(call, bare ? "bare state" : "schema 3", "schema 4");
}

static ks_status bring_up_to_date(struct adventure_game *game, ks_call *call, const ks_value *save,
                                  ks_value **state, ks_error **err)
{
    ks_status status = adventure_is_envelope(save) ? check_envelope(game, call, save, err) : KS_OK;
    if (status == KS_OK)
        status = report_upgrade(call, save);
    if (status == KS_OK)
        status = adventure_migrate(&game->catalogue, call, state, err);
    if (status == KS_OK)
        status = adventure_check_playable(&game->catalogue, *state, err);
    return status == KS_OK ? adventure_prune(&game->catalogue, call, state) : status;
}

ks_status adventure_envelope_load(struct adventure_game *game, ks_call *call, const ks_value *save,
                                  const ks_trail *trail, ks_value **state, ks_error **err)
{
    ks_status status = check_shape(&game->catalogue, save, trail, err);
    if (status != KS_OK)
        return status;

    const ks_value *saved = adventure_is_envelope(save) ? ks_object_get(save, "state") : save;
    ks_value *loaded = ks_value_retain(saved);
    /* An inspection shows the file's own order, and writes it back. */
    if (ks_call_purpose(call) != KS_PURPOSE_INSPECT)
        status = adventure_shape_arrange(&adventure_state_shape, &loaded);
    if (status == KS_OK && game->catalogue.root)
        status = bring_up_to_date(game, call, save, &loaded, err);
    if (status == KS_OK)
        *state = ks_value_retain(loaded);
    ks_value_release(loaded);
    return status;
}

/* Stale references are no reason to refuse: a load would only prune them. */
static ks_status check_loadable(struct adventure_catalogue *catalogue, const ks_value *state,
                                ks_error **err)
{
    struct adventure_refusal refusal = {KS_INVALID, ADVENTURE_CORRUPT, "the state", err};
    ks_status status = adventure_shape_check(&adventure_state_shape, state, NULL, &refusal);
    if (status != KS_OK)
        return status;
    if (count_of(state, "v") == adventure_count(catalogue->version))
        return adventure_check_playable(catalogue, state, err);

    ks_buffer text = {0};
    adventure_say(&text, "the state's /v is %, but the game's saveVersion is %",
                  ks_object_get(state, "v"), catalogue->version);
    return adventure_fail(err, KS_INVALID, "version_mismatch", &text);
}

ks_status adventure_envelope_make(struct adventure_game *game, ks_call *call, const ks_value *state,
                                  const ks_value *saved_at, ks_value **envelope, ks_error **err)
{
    ks_value *world = NULL;
    ks_status status = check_loadable(&game->catalogue, state, err);
    if (status == KS_OK)
        status = adventure_world_current(&game->worlds, call, &world, err);
    if (status != KS_OK)
        return status;

    ks_member members[] = {
        {"format", ks_value_new_text(ADVENTURE_FORMAT)},
        {"schema", ks_value_new_i64(ADVENTURE_SCHEMA)},
        {"gameId", ks_value_retain(game->catalogue.game_id)},
        {"gameSaveVersion", ks_value_retain(game->catalogue.version)},
        {"savedAt", ks_value_retain(saved_at)},
        {"state", ks_value_retain(state)},
        {"variant", world},
    };
    *envelope = ks_value_new_members(members, sizeof members / sizeof *members);
    return *envelope ? KS_OK : KS_NO_MEMORY;
}
