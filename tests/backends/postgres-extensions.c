/* The extensions of the postgres backend, called as the core calls them. The plugin is linked in.
 */
#include "database.h"

#include <keepsake/backend.h>
#include <stdlib.h>
#include <string.h>

const ks_plugin *keepsake_backend_postgres(void);

static const ks_backend *backend(void)
{
    return (const ks_backend *)keepsake_backend_postgres();
}

static void *open_store(const char *conninfo, const char *table)
{
    ks_value *options = NULL;
    ASSERT_OK(ks_value_set_text(&options, "/conninfo", conninfo, &failure));
    ASSERT_OK(ks_value_set_text(&options, "/table", table, &failure));
    void *store;
    ASSERT_OK(backend()->plugin.open(NULL, fixture_keep(options), &store, &failure));
    return store;
}

/* Each ~ in `conninfo` stands for the scratch folder, where no server listens. */
static const char *address_of(const char *conninfo, const char *table)
{
    for (const char *gap; (gap = strchr(conninfo, '~'));)
        conninfo = scratch_format("%.*s%s%s", (int)(gap - conninfo), conninfo,
                                  scratch_path("nobody"), gap + 1);
    const ks_backend_address *address = backend()->find_extension(KS_EXTENSION_ADDRESS);
    void *store = open_store(conninfo, table);
    ks_buffer text = {0};
    bool ignores_case = false;
    ASSERT_OK(address->get(store, NULL, &text, &ignores_case, &failure));
    CU_ASSERT_FALSE(ignores_case);
    const char *kept = scratch_format("%s", ks_buffer_text(&text));
    ks_buffer_free(&text);
    backend()->plugin.close(store);
    return kept;
}

static void every_spelling_of_one_table_has_one_address(void)
{
    const char *const pairs[][2] = {
        {"host=~ port=7 user=ada dbname=game", "postgresql://ada@:7/game?host=~"},
        {"host=~ dbname=game", " dbname = 'game' host=~/ port=5432 user=test"},
        {"host=~ password=one", "host=~ password=two sslmode=disable connect_timeout=9"},
        {"host=~ user=ada dbname=''", "host=~ user=ada dbname=ada"},
        {"host=localhost,127.0.0.1 port=7", "postgresql://LocalHost:7,127.0.0.1:7"},
        {"host=localhost,127.0.0.1 port=''", "postgresql://localhost,127.0.0.1"},
        {"service=live dbname=game", "postgresql:///game?service=live"},
        {"", scratch_format("host=%s user=test dbname=postgres", getenv("PGHOST"))},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        ASSERT_TEXT(address_of(pairs[i][0], "saves"), address_of(pairs[i][1], "saves"));
}

static void tables_that_could_differ_never_share_an_address(void)
{
    const char *const addresses[] = {
        address_of("", "saves"),
        address_of("", "saves2"),
        address_of("", "public.saves"),
        address_of("host=~", "saves"),
        address_of("host=~/a", "saves"),
        address_of("host=~/A", "saves"),
        address_of("host=~,~/a", "saves"),
        address_of("host=~,~/a port=5432,7", "saves"),
        address_of("hostaddr=127.0.0.1", "saves"),
        address_of("port=7", "saves"),
        address_of("dbname=game", "saves"),
        address_of("dbname=Game", "saves"),
        address_of("user=ada", "saves"),
        address_of("options=-csearch_path=game", "saves"),
        address_of("user=ada options=-csearch_path=game", "saves"),
        address_of("user='ada\\' options=\\'-csearch_path=game'", "saves"),
        address_of("service=live", "saves"),
        address_of("service=trial", "saves"),
        address_of("service=live dbname=postgres", "saves"),
        address_of("service=live dbname=''", "saves"),
    };
    /* A save's name follows its address, so none may even begin with another. */
    size_t count = sizeof addresses / sizeof *addresses;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            CU_ASSERT(i == j || strncmp(addresses[i], addresses[j], strlen(addresses[j])) != 0);
}

static void an_address_holds_no_password(void)
{
    CU_ASSERT_PTR_NULL(strstr(address_of("host=~ password=hunter2", "saves"), "hunter2"));
    CU_ASSERT_PTR_NULL(strstr(address_of("postgres://ada:hunter2@?host=~", "saves"), "hunter2"));
    CU_ASSERT_PTR_NULL(strstr(address_of("service=live password=hunter2", "saves"), "hunter2"));
}

static ks_status count_name(void *counts, const char *name, uint64_t size)
{
    CU_ASSERT_EQUAL(size, 0);
    const char *pointer = scratch_format("/%s", name);
    return ks_value_set_i64(counts, pointer, ks_value_get_i64(*(ks_value **)counts, pointer, 0) + 1,
                            NULL);
}

static const ks_value *histories_in(const char *table)
{
    const ks_backend_histories *histories = backend()->find_extension(KS_EXTENSION_HISTORIES);
    void *store = open_store("", table), *txn;
    ks_value *counts = ks_value_new_object();
    ASSERT_OK(backend()->begin(store, NULL, NULL, 0, 60000, &txn, &failure));
    ASSERT_OK(histories->list(txn, NULL, count_name, &counts, &failure));
    backend()->abort(txn, NULL);
    backend()->plugin.close(store);
    return fixture_keep(counts);
}

static void each_name_with_a_history_is_listed_once_even_if_its_save_has_gone(void)
{
    ASSERT_JSON(histories_in("past"), "{}");
    ASSERT_TEXT(sql("SELECT to_regclass('past')"), "");

    ASSERT_OK(
        ks_slot_update(fixture_slot(game("'table': 'past'"), "save-1"), add_one, NULL, &failure));
    sql("INSERT INTO past VALUES ('kept', '', 'x'), ('kept', '1-save', 'x'),"
        " ('kept', '2-save', 'x'), ('gone', '1-remove', 'x')");
    ASSERT_JSON(histories_in("past"), "{'kept': 1, 'gone': 1}");
}

static void it_does_not_claim_to_scrub(void)
{
    CU_ASSERT_PTR_NULL(backend()->find_extension(KS_EXTENSION_SCRUB));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(every_spelling_of_one_table_has_one_address),
        TEST(tables_that_could_differ_never_share_an_address),
        TEST(an_address_holds_no_password),
        TEST(each_name_with_a_history_is_listed_once_even_if_its_save_has_gone),
        TEST(it_does_not_claim_to_scrub),
    };
    return SUITE_RUN("postgres-extensions", tests);
}
