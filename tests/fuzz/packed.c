/* Packed CBOR, as far as a game takes it: every element read, into structs, and saved again. */
#include "support/fuzz.h"

#include "structs/game.c" /* NOLINT(bugprone-suspicious-include): a target is one file. */

static void require(bool condition)
{
    if (!condition)
        abort();
}

static uint64_t read_all(const ks_value *value)
{
    uint64_t cost = ks_value_count(value) ? 40 : ks_value_cost(value);
    for (size_t i = 0; i < ks_value_count(value); i++)
        cost += ks_value_cost(ks_object_key(value, i)) + read_all(ks_value_at(value, i));
    return cost;
}

static void play(ks_slot *slot, const ks_value *value)
{
    struct game *game = game_empty(), *again = game_empty();
    if (ks_value_to_struct(value, &game_layout, game, NULL) == KS_OK) {
        require(ks_slot_commit(slot, value, NULL) == KS_OK);
        require(ks_slot_commit_struct(slot, &game_layout, game, NULL) == KS_OK);
        require(ks_slot_load_struct(slot, &game_layout, again, NULL) == KS_OK);
        require(game->folk_count == again->folk_count);
        require(ks_history_purge(slot, NULL) == KS_OK);
        ks_value_release(ks_slot_take_warnings(slot));
    }
    game_free(again);
    game_free(game);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char keys[] = "'codec': 'cbor'";
    ks_value *document;
    ks_span bytes = {(const char *)data, size};
    if (ks_slot_decode(fuzz_slot_for(keys), bytes, KS_AS_STORED, &document, NULL) == KS_OK) {
        const ks_value *value = ks_object_get(document, "value");
        require(read_all(value) <= ks_value_cost(value));
        play(fuzz_slot_for(keys), value);
    }
    ks_value_release(document);
    return fuzz_slot(keys, data, size);
}
