/* The schema `quiz`: the question batches and learner progress of a CODE QUEST ADVANCE save. */
#include "actions.h"
#include "progress.h"

static ks_status warn_of_progress(ks_call *call, const ks_value *save)
{
    ks_error *error = NULL;
    ks_status status = quiz_progress_check(save, &error);
    if (status == KS_INVALID)
        status = ks_call_warn_at(call, NULL,
                                 "progress is unreadable, so it counts as empty and answers are "
                                 "refused: %s",
                                 ks_error_message(error));
    ks_error_free(error);
    return status;
}

/* Bad quiz data never refuses the save, since other parts of the game keep their keys in it too. */
static ks_status save(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    if (ks_value_kind(*value) == KS_KIND_OBJECT)
        return KS_OK;
    return ks_error_format(err, KS_INVALID, NULL, "a quiz's save must be an object, not %s",
                           ks_kind_name(ks_value_kind(*value)));
}

static ks_status load(void *self, ks_call *call, ks_value **value, ks_error **err)
{
    ks_status status = save(self, call, value, err);
    return status == KS_OK ? warn_of_progress(call, *value) : status;
}

static const ks_action actions[] = {
    {
        .name = "append-batch",
        .help = "Add questions: level, questions, [normalize]",
        .vet = quiz_append_validate,
        .run = quiz_append_run,
    },
    {
        .name = "answer",
        .help = "Record an answer: question, correct, [concept], [peeked], [review], [pick]",
        .vet = quiz_answer_validate,
        .run = quiz_answer_run,
    },
    {
        .name = "reveal",
        .help = "Record that an answer was looked up: question",
        .vet = quiz_reveal_validate,
        .run = quiz_reveal_run,
    },
    {0},
};

static const ks_schema descriptor = {
    .plugin.size = sizeof(ks_schema),
    .plugin.abi = KS_ABI,
    .plugin.kind = KS_PLUGIN_SCHEMA,
    .plugin.flags = KS_PLUGIN_EXACT,
    .plugin.name = "quiz",
    .plugin.summary = "Question batches, learner progress and mastery in a cartridge save",
    .load = load,
    .save = save,
    .actions = actions,
    .view = quiz_view,
};

KS_PLUGIN_ENTRY(schema, quiz, descriptor)
