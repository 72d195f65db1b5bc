/* A save that its owner has made read-only, on every platform and for every user. */
#include "store.h"

#include <sys/stat.h>

#ifdef _WIN32
#include "portable/wide.h"
#else
#include <unistd.h>
#endif

#define ROOT "'root': '.'"
#define SAVE "game-1.sav"
#define HISTORY ".keepsake/game-1.sav.history"
#define ENTRY HISTORY "/000001-save"

#ifdef _WIN32
static void set_read_only(const char *name, bool read_only)
{
    wchar_t *path = wide_path(scratch_path(name));
    CU_ASSERT(
        SetFileAttributesW(path, read_only ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL));
    free(path);
}

static bool is_read_only(const char *name)
{
    wchar_t *path = wide_path(scratch_path(name));
    DWORD attributes = GetFileAttributesW(path);
    free(path);
    CU_ASSERT(attributes != INVALID_FILE_ATTRIBUTES);
    return attributes & FILE_ATTRIBUTE_READONLY;
}

static void add_name(const char *name, const char *second)
{
    wchar_t *path = wide_path(scratch_path(name)), *new_path = wide_path(scratch_path(second));
    CU_ASSERT(CreateHardLinkW(new_path, path, NULL));
    free(path);
    free(new_path);
}
#else
static void set_read_only(const char *name, bool read_only)
{
    CU_ASSERT_EQUAL(chmod(scratch_path(name), read_only ? 0444 : 0644), 0);
}

static bool is_read_only(const char *name)
{
    struct stat found = {0};
    CU_ASSERT_EQUAL(stat(scratch_path(name), &found), 0);
    return !(found.st_mode & S_IWUSR);
}

static void add_name(const char *name, const char *second)
{
    CU_ASSERT_EQUAL(link(scratch_path(name), scratch_path(second)), 0);
}
#endif

static ks_slot *slot_with_one_entry(void)
{
    ks_slot *slot = store_slot(ROOT, "'history': 1, 'spread': false");
    ASSERT_OK(store_set(slot, 1));
    ASSERT_OK(store_set(slot, 2));
    return slot;
}

static void a_read_only_save_is_neither_replaced_nor_removed(void)
{
    ks_slot *slot = slot_with_one_entry();
    const char *entries = scratch_list(HISTORY);
    set_read_only(SAVE, true);

    ASSERT_FAILS(store_set(slot, 3), KS_UNAVAILABLE, "read-only; make it writable");
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, "cannot replace");
    ASSERT_FAILS(ks_slot_restore(slot, NULL, &failure), KS_UNAVAILABLE, "cannot replace");
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_UNAVAILABLE, "cannot remove");
    CU_ASSERT_EQUAL(store_count(store_slot(ROOT, "")), 2);
    CU_ASSERT(is_read_only(SAVE));
    ASSERT_TEXT(scratch_list("."), ".keepsake " SAVE);
    ASSERT_TEXT(scratch_list(HISTORY), entries);

    set_read_only(SAVE, false);
    ASSERT_OK(store_set(slot, 3));
}

static void a_read_only_entry_is_trimmed(void)
{
    ks_slot *slot = slot_with_one_entry();
    set_read_only(ENTRY, true);
    ASSERT_OK(store_set(slot, 3));
    CU_ASSERT_PTR_NULL(scratch_read(ENTRY).data);
    CU_ASSERT_EQUAL(store_previous_count(slot), 2);
}

static void a_read_only_entry_is_restored_as_a_writable_save(void)
{
    ks_slot *slot = slot_with_one_entry();
    set_read_only(ENTRY, true);
    ASSERT_OK(ks_slot_restore(slot, NULL, &failure));
    CU_ASSERT_EQUAL(store_count_in(SAVE), 1);
    CU_ASSERT_FALSE(is_read_only(SAVE));
}

/* A writer that is killed just before its rename leaves such an entry. */
static void purging_an_entry_that_is_the_saves_second_name_leaves_the_save_read_only(void)
{
    ks_slot *slot = slot_with_one_entry();
    ASSERT_OK(ks_history_purge(slot, &failure));
    if (!scratch_list(HISTORY))
        scratch_mkdir(HISTORY);
    add_name(SAVE, ENTRY);
    set_read_only(SAVE, true);

    ASSERT_OK(ks_history_purge(slot, &failure));
    ASSERT_JSON(store_history(slot), "[]");
    CU_ASSERT(is_read_only(SAVE));
    set_read_only(SAVE, false);
}

static void a_read_only_leftover_stops_no_write(void)
{
    scratch_write_text("." SAVE ".keepsake-tmp", "half");
    set_read_only("." SAVE ".keepsake-tmp", true);
    slot_with_one_entry();
    ASSERT_TEXT(scratch_list("."), ".keepsake " SAVE);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_read_only_save_is_neither_replaced_nor_removed),
        TEST(a_read_only_entry_is_trimmed),
        TEST(a_read_only_entry_is_restored_as_a_writable_save),
        TEST(purging_an_entry_that_is_the_saves_second_name_leaves_the_save_read_only),
        TEST(a_read_only_leftover_stops_no_write),
    };
    return SUITE_RUN("read-only", tests);
}
