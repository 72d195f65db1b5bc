/* The backend suite: the extensions, each through the call that makes the library use it. */
#include "checks.h"

#include <keepsake/backend.h>
#include <string.h>

bool offers_extension(const struct test *test, const char *name)
{
    const ks_value *offered = ks_object_get(test->declared, "extensions");
    for (size_t i = 0; i < ks_value_count(offered); i++)
        if (strcmp(ks_value_get_text(ks_value_at(offered, i), "", ""), name) == 0)
            return true;
    return false;
}

void require_extension(struct test *test, const char *name)
{
    if (!offers_extension(test, name))
        test_end(test, CONTRACT_SKIPPED, "it does not offer the extension \"%s\"", name);
}

static const ks_value *store_of(const struct test *test)
{
    return ks_value_get(test->manifest, "/stores/store");
}

const char *store_path_option(const struct test *test)
{
    if (ks_value_get_text(store_of(test), "/root", NULL))
        return "/root";
    return ks_value_get_text(store_of(test), "/path", NULL) ? "/path" : NULL;
}

static const ks_value *store_with(struct test *test, const char *option, const char *text)
{
    return test_with(test, store_of(test), option, test_keep(test, ks_value_new_text(text)));
}

/* Open save 0, in a manifest where a slot of the store `other` has the same stored name. */
static ks_status open_beside_a_twin(struct test *test, const ks_value *other)
{
    const ks_value *manifest = test->manifest;
    const char *keys =
        test_format(test, "{\"store\":\"other\",\"codec\":\"raw\",\"name\":\"%s.sav\"}",
                    ks_value_get_text(ks_slot_info(test_slot(test, 0, NULL)), "/slot", ""));
    test_change_manifest(test, "/stores/other", other);
    test_change_manifest(test, "/slots/twin", test_json(test, keys));
    ks_slot *slot;
    ks_status status = test_open(test, test->context, 0, NULL, &slot);
    test_change_manifest(test, "", manifest);
    return status;
}

/* The same options, with "./" before the last name of the store's path if it has one. */
static const ks_value *respelt_store(struct test *test)
{
    const char *option = store_path_option(test);
    if (!option)
        return store_of(test);
    const char *path = ks_value_get_text(store_of(test), option, "");
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash - path) + 1 : 0;
    return store_with(test, option, test_format(test, "%.*s././%s", folder, path, path + folder));
}

void one_store_has_one_address(struct test *test)
{
    require_extension(test, KS_EXTENSION_ADDRESS);
    const ks_value *respelt = respelt_store(test);
    const char *doing = "opening one of two slots that reach the same save";
    test_expect(test, open_beside_a_twin(test, respelt), KS_CONFIG, doing);
    /* The store may not have existed until now. */
    test_ok(test, ks_slot_commit(test_slot(test, 0, NULL), test_noise(test, 1, 1), &test->err),
            "a commit");
    test_expect(test, open_beside_a_twin(test, respelt), KS_CONFIG, doing);
}

static bool takes_option(const struct test *test, const char *name)
{
    const ks_value *options = ks_object_get(test->declared, "options");
    for (size_t i = 0; i < ks_value_count(options); i++)
        if (strcmp(ks_value_get_text(ks_value_at(options, i), "/name", ""), name) == 0)
            return true;
    return false;
}

void two_stores_have_two_addresses(struct test *test)
{
    require_extension(test, KS_EXTENSION_ADDRESS);
    const char *option = store_path_option(test);
    if (!option && takes_option(test, "prefix"))
        option = "/prefix";
    if (!option)
        test_end(test, CONTRACT_SKIPPED, "it has no option root, path or prefix to vary");
    const char *other =
        test_format(test, "%s-other", ks_value_get_text(store_of(test), option, ""));
    test_ok(test, open_beside_a_twin(test, store_with(test, option, other)),
            "opening a slot whose name is also used in another store");
}

/* Leave save `save` with one history entry: its pin if it is removed, or else its earlier bytes. */
static ks_slot *make_history(struct test *test, size_t save, bool removed)
{
    ks_slot *slot = test_slot(test, save, "{\"history\":1}");
    test_ok(test, ks_slot_commit(slot, test_noise(test, 100, save), &test->err), "a commit");
    if (removed)
        test_ok(test, ks_slot_remove(slot, &test->err), "a removal");
    else
        test_ok(test, ks_slot_commit(slot, test_noise(test, 50, save), &test->err), "a commit");
    return slot;
}

void the_history_of_a_removed_save_is_found(struct test *test)
{
    require_extension(test, KS_EXTENSION_HISTORIES);
    test_change_manifest(test, "/stores/copy", test_json(test, "\"memory\""));
    for (size_t save = 0; save < TEST_SAVES; save++)
        make_history(test, save, save != 1);
    ks_value *report;
    test_ok(test, ks_store_copy(test->context, "store", "copy", NULL, NULL, &report, &test->err),
            "copying the store");
    ks_value_release(report);
    for (size_t save = 0; save < TEST_SAVES; save++) {
        const ks_value *kept = test_noise(test, 100, save);
        require_history(test, test_slot(test, save, "{\"store\":\"copy\"}"), &kept, 1);
    }
}

void a_scrub_harms_no_save_and_no_other_history(struct test *test)
{
    require_extension(test, KS_EXTENSION_SCRUB);
    test_ok(test, ks_history_purge(test_slot(test, 0, NULL), &test->err), "a purge of nothing");
    ks_slot *purged = make_history(test, 0, false), *other = make_history(test, 1, false);
    test_ok(test, ks_history_purge(purged, &test->err), "a purge");

    const ks_value *earlier = test_noise(test, 100, 1);
    require_stored(test, 0, test_noise(test, 50, 0));
    require_stored(test, 1, test_noise(test, 50, 1));
    require_history(test, other, &earlier, 1);
}

static void erase(struct test *test, const ks_slot *slot, const char *doing)
{
    const char *name = test_format(test, "%s", ks_value_get_text(ks_slot_info(slot), "/slot", ""));
    test_ok(test, ks_context_erase(test->context, name, 0, NULL, &test->err), doing);
}

void an_erasure_harms_no_other_save_and_frees_the_name(struct test *test)
{
    require_extension(test, KS_EXTENSION_SCRUB);
    erase(test, test_slot(test, 0, NULL), "an erasure of nothing");
    ks_slot *erased = make_history(test, 0, false), *other = make_history(test, 1, false);
    erase(test, erased, "an erasure");

    const ks_value *earlier = test_noise(test, 100, 1), *later = test_noise(test, 10, 2);
    require_stored(test, 0, NULL);
    require_history(test, erased, NULL, 0);
    require_stored(test, 1, test_noise(test, 50, 1));
    require_history(test, other, &earlier, 1);
    test_ok(test, ks_slot_commit(erased, later, &test->err), "a commit after an erasure");
    require_stored(test, 0, later);
}
