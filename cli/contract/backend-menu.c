/* A save menu, which changes several entries and notes in each of its transactions. */
#include "checks.h"

#include <string.h>

static void require_slot(struct test *test, ks_value *answer, size_t save, const char *what)
{
    const char *slot = ks_value_get_text(test_keep(test, answer), "/slot", "");
    test_require(test, strcmp(slot, test_slot_name(test, save)) == 0, "%s should be %s, but is %s",
                 what, test_slot_name(test, save), slot);
}

static void require_latest(struct test *test, size_t save)
{
    ks_value *found;
    test_ok(test, ks_context_latest(test->context, NULL, &found, &test->err), "finding the latest");
    require_slot(test, found, save, "the latest save");
}

void it_serves_a_save_menu(struct test *test)
{
    const char *family = test_format(test, "%s-*", test->prefix);
    test_change_slots(test, "/history", test_json(test, "1"));
    test_change_slots(test, "/rotate", test_json(test, "1"));
    for (size_t turn = 0; turn < 3; turn++) {
        const char *target = turn == 1 ? test_slot_name(test, 1) : family;
        ks_value *saved;
        if (turn == 2) /* A game that had not loaded the autosave would pin it. */
            test_slot(test, 0, NULL);
        test_ok(test,
                ks_context_save(test->context, target, test_noise(test, 100, turn), NULL, &saved,
                                &test->err),
                "a save");
        require_slot(test, saved, turn % 2, "the slot that was saved");
        require_latest(test, turn % 2);
    }

    ks_slot *from = test_slot(test, 0, NULL), *to = test_slot(test, 3, NULL);
    const ks_value *history[] = {test_noise(test, 100, 2), test_noise(test, 100, 0)};
    test_ok(test, ks_slot_pin(from, "a label", &test->err), "a pin");
    test_ok(test, ks_slot_move(from, to, &test->err), "a move");
    require_history(test, from, NULL, 0);
    require_history(test, to, history, COUNT(history));
    require_latest(test, 3);

    test_ok(test, ks_context_erase(test->context, family, 0, NULL, &test->err), "an erasure");
    require_history(test, to, NULL, 0);
    test_require(test, ks_value_count(test_list(test)) == 0, "a save outlasted its erasure");
}
