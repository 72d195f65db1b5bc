#include "story.h"

#include <string.h>

enum { NEW_NUMBER = 99, NO_SAVE = 0, NOT_WHOLE = -1, DEFAULT_BACKUPS = 3, PADDING = 9000 };

struct game {
    ks_context *context;
    ks_slot *slots[2];
};

/* Longer than a page, and different all through for each number. */
static const ks_value *save_numbered(int64_t number)
{
    char *padding = scratch_alloc(PADDING + 1);
    memset(padding, 'a' + (int)(number % 26), PADDING);
    return fixture_json(scratch_format("{'n': %d, 'pad': '%s'}", (int)number, padding));
}

static int64_t number_of(const ks_value *save)
{
    int64_t number = ks_value_get_i64(save, "/n", NOT_WHOLE);
    const char *padding = ks_value_get_text(save, "/pad", "");
    bool is_whole = strspn(padding, (char[]){(char)('a' + number % 26), '\0'}) == PADDING;
    return is_whole ? number : NOT_WHOLE;
}

static ks_status game_open(struct game *game, const struct story *story, const char *tree)
{
    const char *history =
        story->history == DEFAULT_HISTORY ? "" : scratch_format(", 'history': %d", story->history);
    const char *manifest = scratch_format("{'stores': {'disk': %s}, 'slots': {'*': {'store': "
                                          "'disk', 'codec': 'json'%s}}}",
                                          story->store, history);
    ks_context_options options = {sizeof options, .manifest_text = fixture_quote(manifest)};
    ks_status status = ks_context_open(scratch_path("game.json"), &options, &game->context, NULL);
    if (status == KS_OK)
        status = ks_context_define(game->context, "tree", tree, NULL);
    if (status == KS_OK)
        status = ks_slot_open(game->context, "player", NULL, &game->slots[0], NULL);
    if (status == KS_OK)
        status = ks_slot_open(game->context, "chunk", NULL, &game->slots[1], NULL);
    return status;
}

static ks_status commit(const struct game *game, const struct story *story, const ks_value *save)
{
    return ks_batch_commit(game->slots, (const ks_value *[]){save, save},
                           story->deed == BATCH ? 2 : 1, NULL);
}

const char *story_tree(void)
{
    static unsigned trees;
    return scratch_format("tree-%u", ++trees);
}

const char *story_prepare(const struct story *story)
{
    const char *tree = story_tree();
    struct game game = {0};
    scratch_mkdir(tree);
    ASSERT_OK(game_open(&game, story, tree));
    for (int number = 1; number <= story->earlier_saves; number++)
        ASSERT_OK(commit(&game, story, save_numbered(number)));
    ks_context_close(game.context, NULL);
    return tree;
}

ks_status story_act(const struct story *story, const char *tree, void (*ready)(void))
{
    struct game game = {0};
    const ks_value *save = save_numbered(NEW_NUMBER);
    ks_status status = game_open(&game, story, tree);
    if (ready)
        ready();
    if (status == KS_OK && story->deed == RESET)
        status = ks_slot_reset(game.slots[0], save, NULL);
    else if (status == KS_OK && story->deed == REMOVE)
        status = ks_slot_remove(game.slots[0], NULL);
    else if (status == KS_OK)
        status = commit(&game, story, save);
    ks_context_close(game.context, NULL);
    return status;
}

static ks_status change_nothing(void *user, ks_value **value, ks_error **err)
{
    return KS_OK;
}

ks_status story_go_on(const struct story *story, const char *tree, void (*ready)(void))
{
    struct game game = {0};
    ks_status status = game_open(&game, story, tree);
    if (ready)
        ready();
    if (status == KS_OK)
        status = ks_slot_update(game.slots[0], change_nothing, NULL, NULL);
    ks_context_close(game.context, NULL);
    return status;
}

static int64_t stored_number(const ks_slot *slot)
{
    return ks_slot_state(slot) == KS_STATE_MISSING ? NO_SAVE : number_of(ks_slot_value(slot));
}

/* Every entry is whole, and those numbered from `first` to `last` are all there. */
static bool history_holds(ks_slot *slot, int64_t first, int64_t last, bool may_hold_new)
{
    ks_value *entries;
    uint64_t found = 0;
    bool is_sound = ks_history_list(slot, &entries, NULL) == KS_OK;
    for (size_t i = 0; is_sound && i < ks_value_count(entries); i++) {
        ks_value *document;
        ks_history_load(slot, ks_value_get_text(ks_value_at(entries, i), "/entry", ""), &document,
                        NULL);
        int64_t number = number_of(ks_object_get(document, "value"));
        /* Closing pins the value that a failed commit left. */
        bool is_unsaved =
            strcmp(ks_value_get_text(ks_value_at(entries, i), "/cause", ""), "unsaved") == 0;
        is_sound = number == NEW_NUMBER ? is_unsaved || may_hold_new
                                        : !is_unsaved && number > 0 && number <= last + 1;
        found |= is_sound && number != NEW_NUMBER ? UINT64_C(1) << number : 0;
        ks_value_release(document);
    }
    ks_value_release(entries);
    for (int64_t number = first > 1 ? first : 1; number <= last; number++)
        is_sound = is_sound && found >> number & 1;
    return is_sound;
}

/*
 * A listing hides the second copy while it is the same as the save, so ask for it by its name. A
 * failed attempt may have used up a number or two.
 */
static bool has_second_copy(ks_slot *slot, const struct story *story)
{
    bool has_copy = false;
    for (int later = 1; !has_copy && later <= 3; later++) {
        ks_value *document = NULL;
        const char *entry = scratch_format("%06d-save", story->earlier_saves + later);
        ks_history_load(slot, entry, &document, NULL);
        has_copy = number_of(ks_object_get(document, "value")) == NEW_NUMBER;
        ks_value_release(document);
    }
    return has_copy;
}

static enum ending ending_of(ks_slot *slot, const struct story *story)
{
    int64_t number = stored_number(slot), old = story->earlier_saves;
    int kept = story->history == DEFAULT_HISTORY ? DEFAULT_BACKUPS : story->history;
    /* A single write adds its second copy first. A batch adds it with all the rest. */
    bool copies_first = kept && story->deed != BATCH;
    if (number == old)
        return history_holds(slot, old - kept, old - 1, copies_first) ? ENDING_OLD : ENDING_LOST;

    bool pins = story->deed == RESET || story->deed == REMOVE;
    bool has_stray = copies_first && story->was_killed;
    if (number != (story->deed == REMOVE ? NO_SAVE : NEW_NUMBER) ||
        !history_holds(slot, pins || has_stray ? old : old - kept + 1, old, has_stray))
        return ENDING_LOST;
    bool needs_copy = kept && story->deed != REMOVE;
    return needs_copy && !has_second_copy(slot, story) ? ENDING_NEW_ALONE : ENDING_NEW;
}

static bool listing_agrees(const struct game *game)
{
    ks_value *slots = NULL;
    size_t count = (stored_number(game->slots[0]) != NO_SAVE) +
                   (size_t)(stored_number(game->slots[1]) != NO_SAVE);
    bool agrees = ks_context_list(game->context, NULL, 0, &slots, NULL) == KS_OK &&
                  ks_value_count(slots) == count;
    ks_value_release(slots);
    return agrees;
}

enum ending story_ending(const struct story *story, const char *tree)
{
    struct game game = {0};
    ASSERT_OK(game_open(&game, story, tree));
    enum ending ending = ending_of(game.slots[0], story);
    enum ending other = story->deed == BATCH ? ending_of(game.slots[1], story) : ending;
    /* A fault may cost one save of a batch its second copy, and not the other. */
    if (other != ending)
        ending =
            (other | ending) == (ENDING_NEW | ENDING_NEW_ALONE) ? ENDING_NEW_ALONE : ENDING_LOST;
    if (story->deed == BATCH && !listing_agrees(&game))
        ending = ENDING_LOST;
    ks_context_close(game.context, NULL);
    return ending;
}
