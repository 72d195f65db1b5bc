/* Several games on one cartridge at once. */
#include "game.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 3, THREADS = 3, TURNS = 8, ALL_TURNS = PROCESSES * THREADS * TURNS };

struct player {
    pthread_t thread;
    ks_context *context;
    int number;
    ks_status status;
};

static ks_status act(ks_slot *slot, const char *action, ks_value *args)
{
    ks_status status = ks_slot_act(slot, action, args, NULL);
    ks_value_release(args);
    return status;
}

static void *play(void *user)
{
    struct player *player = user;
    ks_slot *slot;
    player->status = ks_slot_open(player->context, "progress", NULL, &slot, NULL);
    for (int turn = 0; player->status == KS_OK && turn < TURNS; turn++) {
        char stem[48];
        snprintf(stem, sizeof stem, "WHY PLAYER %d, TURN %d?", player->number, turn);
        player->status = act(slot, "append-batch", game_new_batch(1, game_new_question(stem)));
        if (player->status == KS_OK)
            player->status = act(slot, "answer", game_new_answer(stem, turn % 2));
    }
    return NULL;
}

/* Returns the first failure, as an exit code. */
static int run_game(int number, const char *cartridge)
{
    ks_context *context;
    ks_status status = ks_context_open(TOP_SRCDIR "/conf/cartridge.json", NULL, &context, NULL);
    if (status != KS_OK || ks_context_define(context, "cartridge", cartridge, NULL) != KS_OK)
        abort();
    struct player players[THREADS];
    for (int i = 0; i < THREADS; i++) {
        players[i] = (struct player){.context = context, .number = number * THREADS + i};
        if (pthread_create(&players[i].thread, NULL, play, &players[i]) != 0)
            abort();
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(players[i].thread, NULL);
        status = status == KS_OK ? players[i].status : status;
    }
    ks_context_close(context, NULL);
    return status;
}

static void batches_and_answers_from_threads_and_processes_all_reach_the_save(void)
{
    game_insert_cartridge();
    fflush(NULL);
    for (int number = 0; number < PROCESSES; number++)
        if (fork() == 0)
            _exit(run_game(number, scratch_path(GAME_CARTRIDGE)));
    for (int number = 0; number < PROCESSES; number++) {
        int exit_status = -1;
        wait(&exit_status);
        CU_ASSERT_EQUAL(exit_status, 0);
    }

    const ks_value *view = game_view(game_open(NULL), NULL);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(view, "journal")), ALL_TURNS);
    CU_ASSERT_EQUAL(ks_value_count(ks_object_get(view, "queue")), ALL_TURNS / 2);
    CU_ASSERT_EQUAL(ks_value_get_i64(view, "/mastery/purpose/first_try", 0), ALL_TURNS / 2);
    CU_ASSERT_EQUAL(ks_value_get_i64(view, "/mastery/purpose/missed", 0), ALL_TURNS / 2);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(batches_and_answers_from_threads_and_processes_all_reach_the_save),
    };
    return SUITE_RUN("quiz together", tests);
}
