#include "game.h"

void game_insert_cartridge(void)
{
    static const char marker[] = GAME_CARTRIDGE "/README";
    if (scratch_read(marker).data)
        return;
    scratch_mkdir(GAME_CARTRIDGE);
    scratch_write_text(marker, "");
}

static ks_context *launch(void)
{
    game_insert_cartridge();
    ks_context *context = fixture_context(source_read("conf/cartridge.json").data);
    ASSERT_OK(ks_context_define(context, "cartridge", scratch_path(GAME_CARTRIDGE), &failure));
    return context;
}

ks_slot *game_open(const char *data)
{
    if (data)
        scratch_write_text(GAME_SAVE,
                           fixture_quote(scratch_format("{'schema_version':1,'data':%s}", data)));
    return fixture_slot(launch(), "progress");
}

ks_status game_act(ks_slot *slot, const char *action, const char *args)
{
    return ks_slot_act(slot, action, fixture_json(args), &failure);
}

const ks_value *game_view(ks_slot *slot, const char *args)
{
    ks_value *view;
    ASSERT_OK(ks_slot_view(slot, args ? fixture_json(args) : NULL, &view, &failure));
    return fixture_keep(view);
}

ks_value *game_new_question(const char *stem)
{
    static const char *const choices[][2] = {
        {"THE CLOCK", "IT TICKS, AND THE REST FOLLOW."},
        {"THE QUEUE", "IT ONLY WAITS FOR ITS TURN."},
        {"THE CACHE", "IT FORGETS WHAT IT WAS TOLD."},
        {"THE PLAYER", "THEY WATCH, BUT DO NOT LEAD."},
    };
    ks_value *question = NULL;
    ks_value_set_text(&question, "/q", stem, NULL);
    ks_value_set_text(&question, "/concept", "purpose", NULL);
    ks_value_set_i64(&question, "/answer", 0, NULL);
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        ks_member choice[] = {{"text", ks_value_new_text(choices[i][0])},
                              {"why", ks_value_new_text(choices[i][1])}};
        ks_value_set(&question, "/choices/-", ks_value_new_members(choice, 2), NULL);
    }
    return question;
}

ks_value *game_new_batch(int64_t level, ks_value *question)
{
    ks_member batch[] = {{"level", ks_value_new_i64(level)},
                         {"questions", ks_value_new_items(&question, 1)}};
    return ks_value_new_members(batch, 2);
}

ks_value *game_new_answer(const char *stem, bool correct)
{
    ks_member answer[] = {{"question", ks_value_new_text(stem)},
                          {"correct", ks_value_new_bool(correct)},
                          {"concept", ks_value_new_text("purpose")}};
    return ks_value_new_members(answer, 3);
}
