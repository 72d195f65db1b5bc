/* play save|load MANIFEST SLOT: save the game of game.h, or see that a save holds exactly that. */
#include "game.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    struct game *game = game_new(20, 0xee), *loaded = game_empty();
    ks_context *context;
    ks_slot *slot;
    ks_error *err = NULL;
    ks_status status = ks_context_open(argv[2], NULL, &context, &err);
    if (status == KS_OK)
        status = ks_slot_open(context, argv[3], NULL, &slot, &err);
    if (status == KS_OK && strcmp(argv[1], "save") == 0)
        status = ks_slot_commit_struct(slot, &game_layout, game, &err);
    if (status == KS_OK)
        status = ks_slot_load_struct(slot, &game_layout, loaded, &err);
    if (status == KS_OK && !game_equal(game, loaded))
        status = ks_error_set(&err, KS_INVALID, NULL, "the save holds another game");
    if (status != KS_OK)
        fprintf(stderr, "%s\n", ks_error_message(err));
    ks_error_free(err);
    game_free(loaded);
    game_free(game);
    return ks_context_close(context, NULL) != KS_OK || status != KS_OK;
}
