/* Handles that a garbage collector releases: in any order, from any thread, and in callbacks. */
#include "support/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 8, MANY = 100 };

/* A script's object, as a `user` pointer. Its destructor may release handles. */
static struct object {
    atomic_int results, destroyed;
    ks_context *context;
    ks_slot *slot;
} objects[MANY], reader;

static ks_context *context;
static atomic_bool is_held, is_waiting, was_used_late;

static void release_handles(struct object *object)
{
    ks_context_release(object->context, NULL);
    ks_slot_release(object->slot, NULL);
    object->context = NULL;
    object->slot = NULL;
}

static void destroy(void *user)
{
    struct object *object = user;
    release_handles(object);
    object->destroyed++;
}

static void use(struct object *object)
{
    if (object->destroyed)
        was_used_late = true;
}

static void done(void *user, ks_slot *slot, const ks_error *error)
{
    use(user);
    ((struct object *)user)->results++;
}

static void found(void *user, const ks_value *result, const ks_error *error)
{
    done(user, NULL, error);
}

static ks_status accept_any(void *user, const ks_value *value, ks_error **err)
{
    use(user);
    return KS_OK;
}

static ks_status add_one(void *user, ks_value **value, ks_error **err)
{
    use(user);
    return ks_value_set_i64(value, "/n", ks_value_get_i64(*value, "/n", 0) + 1, err);
}

static ks_status hold(void *user, ks_value **value, ks_error **err)
{
    for (is_waiting = true; is_held;)
        usleep(200);
    return KS_OK;
}

static const char *manifest(void)
{
    return scratch_format("{'stores': {'disk': {'plugin': 'file', 'root': '%s'}},"
                          " 'slots': {'*': {'store': 'disk', 'codec': 'json'}}}",
                          scratch_path("saves"));
}

/* `reader` is destroyed when the context ends. */
static void begin(void)
{
    memset(objects, 0, sizeof objects);
    memset(&reader, 0, sizeof reader);
    was_used_late = false;
    ks_context_options options = {.size = sizeof options,
                                  .manifest_text = fixture_quote(manifest()),
                                  .read_user = &reader,
                                  .destroy = destroy};
    ASSERT_OK(ks_context_open(NULL, &options, &context, &failure));
}

/* Until `is_held` is cleared, the writer is stuck in a request of a slot that has been released. */
static void jam(void)
{
    is_held = true;
    is_waiting = false;
    ks_slot *slot = fixture_slot(context, "jam");
    ASSERT_OK(ks_slot_update_async(slot, hold, NULL, NULL, &failure));
    ASSERT_OK(ks_slot_release(slot, &failure));
    while (!is_waiting)
        usleep(200);
}

static int64_t stored(const char *name)
{
    return ks_value_get_i64(ks_slot_value(fixture_slot(fixture_context(manifest()), name)), "/n",
                            0);
}

static void assert_ended(size_t destroyed)
{
    CU_ASSERT_EQUAL(reader.destroyed, 1);
    for (size_t i = 0; i < MANY; i++)
        CU_ASSERT_EQUAL(objects[i].destroyed, i < destroyed);
    CU_ASSERT_FALSE(was_used_late);
}

static void every_order_of_release_keeps_the_queued_saves(void)
{
    static const char *const orders[] = {"abc", "acb", "bac", "bca", "cab", "cba"};
    for (int i = 0; i < 6; i++) {
        begin();
        ks_slot *slots[] = {fixture_slot(context, "a"), fixture_slot(context, "b")};
        jam();
        ASSERT_OK(ks_slot_update_async(slots[0], add_one, done, &objects[0], &failure));
        ASSERT_OK(ks_slot_update_async(slots[1], add_one, done, &objects[1], &failure));
        for (const char *next = orders[i]; *next; next++) {
            CU_ASSERT_EQUAL(reader.destroyed, 0);
            is_held = next[1]; /* Only the last may wait. */
            ASSERT_OK(*next == 'c' ? ks_context_release(context, &failure)
                                   : ks_slot_release(slots[*next - 'a'], &failure));
        }
        assert_ended(2);
        CU_ASSERT_EQUAL(objects[0].results + objects[1].results, 0);
        CU_ASSERT(stored("a") == i + 1 && stored("b") == i + 1);
    }
}

static void a_slot_outlives_its_released_context(void)
{
    begin();
    ks_slot *slot = fixture_slot(context, "a");
    ASSERT_OK(ks_context_release(context, &failure));
    ASSERT_OK(ks_slot_update(slot, add_one, &objects[1], &failure));
    ASSERT_OK(ks_slot_update_async(slot, add_one, done, &objects[0], &failure));
    ASSERT_OK(ks_slot_close(slot, &failure));
    assert_ended(1);
    CU_ASSERT(objects[0].results == 1 && stored("a") == 2);
}

static void a_flush_delivers_for_a_released_slot_and_then_closes_it(void)
{
    begin();
    ks_slot *slot = fixture_slot(context, "a");
    ASSERT_OK(ks_slot_set_check(slot, accept_any, &objects[0], &failure));
    jam();
    ASSERT_OK(ks_slot_update_async(slot, add_one, done, &objects[1], &failure));
    ASSERT_OK(ks_slot_release(slot, &failure));
    ASSERT_OK(ks_context_poll(context, &failure));
    CU_ASSERT_EQUAL(objects[0].destroyed + objects[1].destroyed, 0);
    is_held = false;
    ASSERT_OK(ks_context_flush(context, KS_WAIT_FOREVER, &failure));
    CU_ASSERT(objects[0].destroyed && objects[1].destroyed && objects[1].results == 1);
    ASSERT_OK(ks_context_close(context, &failure));
    assert_ended(2);
}

static void assert_pinned(const char *json)
{
    ks_slot *slot = fixture_slot(fixture_context(manifest()), "a");
    ks_value *entries, *document;
    ASSERT_OK(ks_history_list(slot, &entries, &failure));
    ASSERT_TEXT(ks_value_get_text(fixture_keep(entries), "/0/cause", ""), "unsaved");
    ASSERT_OK(
        ks_history_load(slot, ks_value_get_text(entries, "/0/entry", ""), &document, &failure));
    ASSERT_JSON(ks_object_get(fixture_keep(document), "value"), json);
}

static void a_save_that_fails_after_its_release_is_pinned_and_reported(void)
{
    begin();
    ks_slot *polled = fixture_slot(context, "a"), *last = fixture_slot(context, "a");
    ASSERT_OK(ks_context_save(context, "a", fixture_json("{'n': 1}"), NULL, NULL, &failure));
    ASSERT_FAILS(ks_slot_commit(polled, fixture_json("{'n': 2}"), &failure), KS_CONFLICT, "");
    ASSERT_OK(ks_slot_release(polled, &failure));
    ASSERT_OK(ks_context_poll(context, &failure)); /* It may not wait for storage. */
    ASSERT_FAILS(ks_context_flush(context, KS_WAIT_FOREVER, &failure), KS_CONFLICT, "\"a\"");
    ASSERT_OK(ks_context_flush(context, KS_WAIT_FOREVER, &failure));
    assert_pinned("{'n': 2}");

    ASSERT_OK(ks_slot_commit_async(last, fixture_json("{'n': 3}"), done, &objects[0], &failure));
    ASSERT_OK(ks_context_release(context, &failure));
    ASSERT_FAILS(ks_slot_release(last, &failure), KS_CONFLICT, "\"a\"");
    assert_ended(1);
    assert_pinned("{'n': 3}");
}

/* The queue folds such requests together, and lets such tasks give way to later ones. */
static void each_request_is_destroyed_once_with_or_without_a_callback(void)
{
    for (int has_callback = 0; has_callback < 2; has_callback++) {
        begin();
        ks_slot *slot = fixture_slot(context, has_callback ? "a" : "b");
        const ks_value *value = fixture_json("{}");
        ks_done_fn *on_done = has_callback ? done : NULL;
        ks_result_fn *on_found = has_callback ? found : NULL;
        struct object *next = objects, shared = {0};
        jam();
        for (int i = 0; i < 20; i++)
            ASSERT_OK(ks_slot_commit_async(slot, value, on_done, &shared, &failure));
        for (int i = 0; i < 20; i++)
            ASSERT_OK(ks_slot_commit_async(slot, value, on_done, next++, &failure));
        for (int i = 0; i < 20; i++) {
            ASSERT_OK(ks_slot_update_async(slot, add_one, on_done, next++, &failure));
            ASSERT_OK(ks_context_save_async(context, "c", value, NULL, on_found, next++, &failure));
            ASSERT_OK(ks_context_list_async(context, NULL, 0, on_found, next++, &failure));
        }
        ASSERT_OK(ks_slot_pin_async(slot, "here", on_done, next++, &failure));
        ASSERT_OK(ks_slot_load_async(slot, accept_any, on_done, next++, &failure));
        ASSERT_FAILS(ks_slot_commit_async(slot, value, on_done, next, &failure), KS_BUSY, "");
        is_held = false;
        ASSERT_OK(ks_context_flush(context, KS_WAIT_FOREVER, &failure));
        CU_ASSERT(shared.destroyed == 20 && shared.results == 20 * has_callback);
        for (struct object *object = objects; object < next; object++)
            CU_ASSERT(object->destroyed == 1 && object->results == has_callback);
        ASSERT_OK(ks_context_release(context, &failure));
        ASSERT_OK(ks_slot_release(slot, &failure));
        was_used_late = false; /* `shared` has results after its first destruction. */
        assert_ended((size_t)(next - objects));
    }
}

static void checks_are_destroyed_when_replaced_and_functions_at_the_end(void)
{
    begin();
    ks_slot *slot = fixture_slot(context, "a");
    ASSERT_OK(ks_context_provide_function(context, "step", add_one, &objects[0], &failure));
    ASSERT_OK(ks_context_provide_function(context, "step", add_one, &objects[1], &failure));
    ASSERT_OK(ks_slot_set_check(slot, accept_any, &objects[2], &failure));
    ASSERT_OK(ks_slot_update_async(slot, add_one, NULL, &objects[3], &failure));
    ASSERT_OK(ks_slot_set_check(slot, accept_any, &objects[4], &failure));
    CU_ASSERT(objects[2].destroyed && !objects[0].destroyed && !objects[4].destroyed);
    ASSERT_OK(ks_context_close(context, &failure));
    assert_ended(5);
}

struct hero {
    int n;
};

static const ks_layout layout = KS_LAYOUT(struct hero, KS_FIELD(struct hero, n));

static void a_dropped_load_does_not_write_to_the_games_struct(void)
{
    struct hero hero = {5};
    begin();
    ks_slot *slot = fixture_slot(context, "a");
    ASSERT_OK(ks_slot_update(slot, add_one, &objects[1], &failure));
    ASSERT_OK(ks_slot_load_struct_async(slot, &layout, &hero, done, &objects[0], &failure));
    ASSERT_OK(ks_slot_release(slot, &failure));
    ASSERT_OK(ks_context_release(context, &failure));
    CU_ASSERT_EQUAL(hero.n, 5);
    assert_ended(1);
}

static void a_destructor_may_release_the_last_handles_during_their_own_flush(void)
{
    for (int by_slot = 0; by_slot < 2; by_slot++) {
        begin();
        ks_slot *slot = objects[0].slot = fixture_slot(context, "a");
        objects[0].context = context;
        ASSERT_OK(ks_slot_update_async(slot, add_one, done, &objects[0], &failure));
        ASSERT_OK(by_slot ? ks_slot_flush(slot, KS_WAIT_FOREVER, &failure)
                          : ks_context_flush(context, KS_WAIT_FOREVER, &failure));
        assert_ended(1);
    }
}

static ks_status release_and_add(void *user, ks_value **value, ks_error **err)
{
    release_handles(user);
    return add_one(user, value, err);
}

static void the_writer_may_release_the_last_handles(void)
{
    begin();
    ks_slot *slot = objects[0].slot = fixture_slot(context, "a");
    objects[0].context = context;
    jam();
    ASSERT_OK(ks_slot_update_async(slot, release_and_add, done, &objects[0], &failure));
    ASSERT_OK(ks_slot_reload_async(slot, done, &objects[1], &failure));
    ASSERT_OK(ks_slot_update_async(slot, add_one, done, &objects[2], &failure));
    is_held = false;
    while (!reader.destroyed)
        usleep(200);
    assert_ended(3);
    CU_ASSERT_EQUAL(stored("a"), 2);
}

static void *finalize(void *object)
{
    release_handles(object);
    return NULL;
}

static void finalizer_threads_release_while_the_game_polls(void)
{
    for (int round = 1; round <= 10; round++) {
        pthread_t threads[SLOTS + 1];
        struct object owners[SLOTS + 1] = {0};
        begin();
        for (int i = 0; i < SLOTS; i++) {
            ks_slot *slot = owners[i].slot = fixture_slot(context, scratch_format("%d", i));
            ASSERT_OK(ks_slot_update_async(slot, add_one, done, &objects[i], &failure));
            CU_ASSERT_FATAL(!pthread_create(&threads[i], NULL, finalize, &owners[i]));
            ASSERT_OK(ks_context_poll(context, &failure));
        }
        owners[SLOTS].context = context;
        CU_ASSERT_FATAL(!pthread_create(&threads[SLOTS], NULL, finalize, &owners[SLOTS]));
        for (int i = 0; i <= SLOTS; i++)
            pthread_join(threads[i], NULL);
        assert_ended(SLOTS);
        for (int i = 0; i < SLOTS; i++)
            CU_ASSERT_EQUAL(stored(scratch_format("%d", i)), round);
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_order_of_release_keeps_the_queued_saves),
        TEST(a_slot_outlives_its_released_context),
        TEST(a_flush_delivers_for_a_released_slot_and_then_closes_it),
        TEST(a_save_that_fails_after_its_release_is_pinned_and_reported),
        TEST(each_request_is_destroyed_once_with_or_without_a_callback),
        TEST(checks_are_destroyed_when_replaced_and_functions_at_the_end),
        TEST(a_dropped_load_does_not_write_to_the_games_struct),
        TEST(a_destructor_may_release_the_last_handles_during_their_own_flush),
        TEST(the_writer_may_release_the_last_handles),
        TEST(finalizer_threads_release_while_the_game_polls),
    };
    return SUITE_RUN("collector", tests);
}
