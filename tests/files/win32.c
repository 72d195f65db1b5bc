/* Files that another program holds, and what else is particular to Windows. */
#include "store.h"

#include "common/files/path.h"
#include "portable/wide.h"

#define IMPATIENT "'root': '.', 'timeout_ms': 30"
#define PATIENT "'root': '.', 'timeout_ms': 60000"
#define SAVE "game-1.sav"
#define STAGED ".game-1.sav.keepsake-tmp"

/* For the name check, which is linked in so that no test goes near a device. */
const char files_os_separators[] = "/\\";

enum { AS_A_SCANNER = FILE_SHARE_READ | FILE_SHARE_WRITE, EXCLUSIVELY = 0 };

static const wchar_t *wide_name(const char *name)
{
    wchar_t *wide = wide_path(scratch_path(name));
    CU_ASSERT_PTR_NOT_NULL_FATAL(wide);
    const wchar_t *kept = wcscpy(scratch_alloc((wcslen(wide) + 1) * sizeof *wide), wide);
    free(wide);
    return kept;
}

static HANDLE hold(const char *name, DWORD sharing)
{
    HANDLE file = CreateFileW(wide_name(name), GENERIC_READ, sharing, NULL, OPEN_ALWAYS, 0, NULL);
    CU_ASSERT_FATAL(file != INVALID_HANDLE_VALUE);
    return file;
}

static DWORD WINAPI close_soon(void *file)
{
    Sleep(150);
    return !CloseHandle(file);
}

static HANDLE hold_briefly(const char *name, DWORD sharing)
{
    return CreateThread(NULL, 0, close_soon, hold(name, sharing), 0, NULL);
}

static void join(HANDLE thread)
{
    CU_ASSERT_EQUAL(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
    CloseHandle(thread);
}

static ks_slot *saved_slot(const char *options)
{
    ks_slot *slot = store_slot(options, "'history': 3");
    ASSERT_OK(store_set(slot, 1));
    return slot;
}

static void a_write_outlasts_a_brief_hold_on_either_file(void)
{
    static const char *const names[] = {SAVE, STAGED};
    ks_slot *slot = saved_slot(PATIENT);
    for (int i = 0; i < 2; i++) {
        HANDLE holder = hold_briefly(names[i], AS_A_SCANNER);
        ASSERT_OK(store_set(slot, 2 + i));
        join(holder);
        CU_ASSERT_EQUAL(store_count_in(SAVE), 2 + i);
    }
}

static void an_endless_hold_on_either_file_is_busy_and_changes_nothing(void)
{
    static const char *const names[] = {STAGED, SAVE};
    ks_slot *slot = saved_slot(IMPATIENT);
    for (int i = 0; i < 2; i++) {
        HANDLE file = hold(names[i], AS_A_SCANNER);
        ASSERT_FAILS(store_set(slot, 2), KS_BUSY, names[i]);
        CloseHandle(file);
        CU_ASSERT_EQUAL(store_count_in(SAVE), 1);
        ASSERT_JSON(store_history(slot), "[]");
    }
    ASSERT_TEXT(scratch_list("."), ".keepsake " SAVE);
    ASSERT_OK(store_set(slot, 2));
}

static void a_held_save_is_not_removed(void)
{
    ks_slot *slot = saved_slot(IMPATIENT);
    HANDLE file = hold(SAVE, AS_A_SCANNER);
    ASSERT_FAILS(ks_slot_remove(slot, &failure), KS_BUSY, SAVE);
    CloseHandle(file);
    CU_ASSERT_EQUAL(store_count_in(SAVE), 1);
}

static void a_load_outlasts_a_brief_exclusive_hold(void)
{
    saved_slot(PATIENT);
    HANDLE holder = hold_briefly(SAVE, EXCLUSIVELY);
    CU_ASSERT_EQUAL(store_count(store_slot(PATIENT, "")), 1);
    join(holder);
}

static void a_save_that_is_held_exclusively_is_not_missing(void)
{
    saved_slot(PATIENT);
    HANDLE file = hold(SAVE, EXCLUSIVELY);
    ASSERT_REFUSED(store_slot(IMPATIENT, ""), KS_BUSY, SAVE);
    CloseHandle(file);
}

static void a_writer_waits_for_the_lock_within_its_time_limit(void)
{
    ks_slot *slot = saved_slot(IMPATIENT);
    HANDLE lock = hold(".keepsake/" SAVE ".lock", AS_A_SCANNER);
    CU_ASSERT(LockFile(lock, 0, 0, 1, 0));
    ASSERT_FAILS(store_set(slot, 2), KS_BUSY, "after 30 ms");
    CloseHandle(lock);
    ASSERT_OK(store_set(slot, 2));
}

static void a_root_may_be_written_with_backslashes(void)
{
    ASSERT_OK(store_set(store_slot("'root': 'My Games\\\\Starfall\\\\'", ""), 1));
    CU_ASSERT_EQUAL(store_count_in("My Games/Starfall/" SAVE), 1);
}

static void a_missing_drive_is_not_an_empty_store(void)
{
    char drive = 'Y';
    while (GetLogicalDrives() >> (drive - 'A') & 1)
        drive--;
    ASSERT_REFUSED(store_slot(scratch_format("'root': '%c:/saves'", drive), ""), KS_UNAVAILABLE,
                   "");
}

static void the_name_check_knows_the_devices(void)
{
    static const char *const devices[] = {"CON",  "nul.sav", "Aux .tar.gz", "prn",
                                          "com1", "LPT9.x",  "com\xc2\xb9", "conout$"};
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        ASSERT_TEXT(files_name_fault(devices[i]), "it is a device on Windows");
    ASSERT_TEXT(files_name_fault("com10"), NULL);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_write_outlasts_a_brief_hold_on_either_file),
        TEST(an_endless_hold_on_either_file_is_busy_and_changes_nothing),
        TEST(a_held_save_is_not_removed),
        TEST(a_load_outlasts_a_brief_exclusive_hold),
        TEST(a_save_that_is_held_exclusively_is_not_missing),
        TEST(a_writer_waits_for_the_lock_within_its_time_limit),
        TEST(a_root_may_be_written_with_backslashes),
        TEST(a_missing_drive_is_not_an_empty_store),
        TEST(the_name_check_knows_the_devices),
    };
    return SUITE_RUN("win32", tests);
}
