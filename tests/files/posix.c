/* Modes, owners, links and special files. */
#include "store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#define ROOT "'root': 'saves'"
#define SAVE "saves/game-1.sav"

enum { PLAYER = 12345 }; /* A user and a group that own nothing else. */

static struct stat status_of(const char *name)
{
    struct stat status = {0};
    CU_ASSERT_EQUAL(lstat(scratch_path(name), &status), 0);
    return status;
}

static mode_t mode_of(const char *name)
{
    return status_of(name).st_mode & 07777;
}

static void given_a_save(void)
{
    scratch_mkdir("saves");
    scratch_write_text(SAVE, "{\"count\": 1}");
}

static void link_to(const char *target, const char *name)
{
    CU_ASSERT_EQUAL_FATAL(symlink(target, scratch_path(name)), 0);
}

static void new_files_follow_the_umask(void)
{
    mode_t before = umask(027);
    ks_status status = store_set(store_slot(ROOT, ""), 1);
    umask(before);

    ASSERT_OK(status);
    CU_ASSERT_EQUAL(mode_of(SAVE), 0640);
    CU_ASSERT_EQUAL(mode_of("saves") & 0777, 0750);
}

static void the_users_base_folders_are_made_private(void)
{
    mode_t before = umask(022);
    setenv("XDG_DATA_HOME", scratch_path("moved//data/"), 1);
    static const char *const roots[] = {".local/share/game", ".config/game", "moved/data/game"};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        ks_slot *slot = store_slot(scratch_format("'root': '%s'", roots[i]), "");
        CU_ASSERT_EQUAL(store_set(slot, 1), KS_OK);
        CU_ASSERT_EQUAL(mode_of(roots[i]) & 0777, 0755);
        CU_ASSERT_EQUAL(mode_of(scratch_format("%s/..", roots[i])) & 0777, 0700);
    }
    CU_ASSERT_EQUAL(mode_of(".local") & 0777, 0700);
    unsetenv("XDG_DATA_HOME");
    umask(before);
}

#ifdef __linux__
/* The kernel's form of user::rw- user:12345:r-- group::--- mask::r-- other::---. */
#define ONE_READER                                                                                 \
    fixture_hex("02000000"                                                                         \
                "01000600ffffffff"                                                                 \
                "0200040039300000"                                                                 \
                "04000000ffffffff"                                                                 \
                "10000400ffffffff"                                                                 \
                "20000000ffffffff")

static bool set_attribute(const char *file, const char *name, ks_span value)
{
    bool is_set = setxattr(scratch_path(file), name, value.data, value.size, 0) == 0;
    if (!is_set)
        suite_skip("this file system has no access lists or extended attributes");
    return is_set;
}

static ks_span attribute_of(const char *file, const char *name)
{
    char *value = scratch_alloc(100);
    ssize_t size = getxattr(scratch_path(file), name, value, 100);
    return size < 0 ? (ks_span){0} : (ks_span){value, (size_t)size};
}

static void a_save_keeps_its_access_list_and_extended_attributes(void)
{
    given_a_save();
    if (!set_attribute(SAVE, "user.xdg.tags", ks_span_of("favourite")) ||
        !set_attribute(SAVE, "system.posix_acl_access", ONE_READER))
        return;
    ASSERT_OK(store_set(store_slot(ROOT, ""), 2));
    ASSERT_BYTES(attribute_of(SAVE, "user.xdg.tags"), ks_span_of("favourite"));
    ASSERT_BYTES(attribute_of(SAVE, "system.posix_acl_access"), ONE_READER);
}

static void a_save_gains_no_reader_from_its_folder(void)
{
    given_a_save();
    if (!set_attribute("saves", "system.posix_acl_default", ONE_READER))
        return;
    ASSERT_OK(store_set(store_slot(ROOT, ""), 2));
    CU_ASSERT_PTR_NULL(attribute_of(SAVE, "system.posix_acl_access").data);
}
#endif

static void a_save_keeps_its_mode(void)
{
    static const mode_t modes[] = {0600, 0666, 0644, 0750};
    given_a_save();
    ks_slot *slot = store_slot(ROOT, "");
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        CU_ASSERT_EQUAL(chmod(scratch_path(SAVE), modes[i]), 0);
        ASSERT_OK(ks_slot_update(slot, store_increment, NULL, &failure));
        CU_ASSERT_EQUAL(mode_of(SAVE), modes[i]);
    }
}

/* Run `act` on the slot as a user whom permissions bind, and return its status. */
static ks_status as_a_player(ks_status (*act)(ks_slot *slot))
{
    CU_ASSERT_EQUAL(chmod(scratch_path("."), 0755), 0);
    pid_t child = fork();
    if (child == 0) {
        /* Opened first, since the player may not be able to reach the plugins. */
        ks_slot *slot = store_slot(ROOT, "'history': 2");
        if (geteuid() == 0 && (setgid(PLAYER) || setuid(PLAYER)))
            abort();
        _exit(act(slot));
    }
    int outcome = 0;
    CU_ASSERT_FATAL(waitpid(child, &outcome, 0) == child && WIFEXITED(outcome));
    return WEXITSTATUS(outcome);
}

static ks_status reload_finds_one(ks_slot *slot)
{
    ks_status status = ks_slot_reload(slot, NULL);
    return status == KS_OK && store_count(slot) != 1 ? KS_INVALID : status;
}

static ks_status increment(ks_slot *slot)
{
    return ks_slot_update(slot, store_increment, NULL, NULL);
}

static void a_read_only_folder_can_be_read_and_refuses_writes(void)
{
    given_a_save();
    CU_ASSERT_EQUAL(chmod(scratch_path(SAVE), 0444), 0);
    CU_ASSERT_EQUAL(chmod(scratch_path("saves"), 0555), 0);

    CU_ASSERT_EQUAL(as_a_player(reload_finds_one), KS_OK);
    CU_ASSERT_EQUAL(as_a_player(increment), KS_UNAVAILABLE);
    ASSERT_TEXT(scratch_list("saves"), "game-1.sav");
    CU_ASSERT_EQUAL(chmod(scratch_path("saves"), 0755), 0);
}

static void a_folder_that_may_not_be_entered_is_not_an_empty_store(void)
{
    given_a_save();
    CU_ASSERT_EQUAL(chmod(scratch_path("saves"), 0), 0);
    CU_ASSERT_EQUAL(as_a_player(reload_finds_one), KS_UNAVAILABLE);
    CU_ASSERT_EQUAL(chmod(scratch_path("saves"), 0755), 0);
}

static void a_write_by_root_leaves_the_save_to_its_player(void)
{
    given_a_save();
    if (geteuid() != 0 || chown(scratch_path("saves"), PLAYER, PLAYER) ||
        chown(scratch_path(SAVE), PLAYER, PLAYER)) {
        suite_skip("only root can give a file away");
        return;
    }
    ASSERT_OK(store_set(store_slot(ROOT, "'history': 2"), 2));

    CU_ASSERT_EQUAL(status_of(SAVE).st_uid, PLAYER);
    CU_ASSERT_EQUAL(status_of(SAVE).st_gid, PLAYER);
    CU_ASSERT_EQUAL(as_a_player(increment), KS_OK);
    CU_ASSERT_EQUAL(store_count_in(SAVE), 3);
}

static void history_takes_the_old_file_without_copying_it(void)
{
    given_a_save();
    ino_t old = status_of(SAVE).st_ino;
    ASSERT_OK(store_set(store_slot(ROOT, "'history': 1"), 2));

    CU_ASSERT_EQUAL(status_of("saves/.keepsake/game-1.sav.history/000001-save").st_ino, old);
    CU_ASSERT_EQUAL(status_of(SAVE).st_nlink, 1);
}

static ks_slot *linked_slot(void)
{
    scratch_mkdir("saves");
    scratch_mkdir("cloud");
    scratch_write_text("cloud/real.sav", "{\"count\": 1}");
    link_to("real.sav", "cloud/hop");
    link_to("../cloud/hop", SAVE);
    return store_slot(ROOT, "'history': 1");
}

static void a_linked_save_is_written_at_its_target(void)
{
    ks_slot *slot = linked_slot();
    ASSERT_OK(store_set(slot, 2));

    CU_ASSERT(S_ISLNK(status_of(SAVE).st_mode));
    CU_ASSERT_EQUAL(store_count_in("cloud/real.sav"), 2);
    CU_ASSERT_EQUAL(store_previous_count(slot), 1);
    ASSERT_TEXT(scratch_list("cloud/.keepsake"), "real.sav.lock");
}

static void removing_a_linked_save_leaves_no_dangling_link(void)
{
    ks_slot *slot = linked_slot();
    ASSERT_OK(ks_slot_remove(slot, &failure));

    CU_ASSERT_EQUAL(ks_slot_state(store_slot(ROOT, "")), KS_STATE_MISSING);
    CU_ASSERT_EQUAL(store_count_in("cloud/real.sav"), 1);
}

static void a_link_to_a_read_only_save_is_refused_too(void)
{
    ks_slot *slot = linked_slot();
    CU_ASSERT_EQUAL(chmod(scratch_path("cloud/real.sav"), 0444), 0);
    ASSERT_FAILS(store_set(slot, 2), KS_UNAVAILABLE, "real.sav: it is read-only");
    CU_ASSERT_EQUAL(store_count_in("cloud/real.sav"), 1);
}

static void removing_a_linked_save_clears_leftovers_on_both_sides(void)
{
    ks_slot *slot = linked_slot();
    scratch_write_text("saves/.game-1.sav.keepsake-tmp", "from before it was a link");
    scratch_write_text("cloud/.real.sav.keepsake-tmp", "half");
    scratch_write_text("cloud/.real.sav.1f4-7ffe10.keepsake-tmp", "half");
    ASSERT_OK(ks_slot_remove(slot, &failure));

    ASSERT_TEXT(scratch_list("saves"), ".keepsake");
    ASSERT_TEXT(scratch_list("cloud"), ".keepsake hop real.sav");
}

static void assert_out_of_reach(const char *options, const char *words)
{
    ks_slot *slot = store_slot(options, "");
    ASSERT_REFUSED(slot, KS_UNAVAILABLE, words);
    ASSERT_FAILS(ks_slot_reset(slot, NULL, &failure), KS_UNAVAILABLE, words);
}

static void a_dangling_link_is_not_a_missing_save(void)
{
    scratch_mkdir("saves");
    link_to("../unmounted/real.sav", SAVE);
    assert_out_of_reach(ROOT, "leads nowhere");
    ASSERT_TEXT(scratch_list("."), "saves");
    CU_ASSERT(S_ISLNK(status_of(SAVE).st_mode));
}

static void a_dangling_link_above_the_save_is_not_an_empty_store(void)
{
    link_to("unmounted", "saves");
    assert_out_of_reach("'root': 'saves/'", "leads nowhere");
    assert_out_of_reach("'root': 'saves/profile/1'", "leads nowhere");
    ASSERT_TEXT(scratch_list("."), "saves");
}

static void a_link_to_itself_is_unavailable(void)
{
    scratch_mkdir("saves");
    link_to("game-1.sav", SAVE);
    assert_out_of_reach(ROOT, "game-1.sav");
}

static void a_fifo_is_refused_without_waiting_for_its_writer(void)
{
    scratch_mkdir("saves");
    CU_ASSERT_EQUAL_FATAL(mkfifo(scratch_path(SAVE), 0666), 0);
    assert_out_of_reach(ROOT, "not a regular file");
    CU_ASSERT(S_ISFIFO(status_of(SAVE).st_mode));
}

static void a_link_in_place_of_the_temporary_file_is_not_written_through(void)
{
    given_a_save();
    scratch_write_text("diary", "dear diary");
    link_to("../diary", "saves/.game-1.sav.keepsake-tmp");
    ASSERT_OK(store_set(store_slot(ROOT, ""), 2));

    ASSERT_TEXT(scratch_read("diary").data, "dear diary");
    CU_ASSERT(S_ISREG(status_of(SAVE).st_mode));
}

static void beside_a_link_is_beside_its_target(void)
{
    scratch_mkdir("carts");
    scratch_mkdir("carts/moon");
    link_to("carts/moon", "shortcut");
    ASSERT_OK(store_set(store_slot("'beside': 'shortcut'", ""), 1));
    CU_ASSERT_EQUAL(store_count_in("carts/moon.sav"), 1);
}

static void beside_takes_the_longest_name_that_a_file_can_have(void)
{
    const char *folder = memset(scratch_alloc(252), 'm', 251);
    scratch_mkdir(folder);
    ks_slot *slot = store_slot(scratch_format("'beside': '%s'", folder), "'history': 1");
    ASSERT_OK(store_set(slot, 1));
    ASSERT_OK(store_set(slot, 2));

    CU_ASSERT_EQUAL(store_count_in(scratch_format("%s.sav", folder)), 2);
    CU_ASSERT_EQUAL(store_previous_count(slot), 1);
}

static void a_huge_file_is_refused_unread(void)
{
    given_a_save();
    CU_ASSERT_EQUAL_FATAL(truncate(scratch_path(SAVE), (off_t)1 << 36), 0);
    ASSERT_REFUSED(store_slot(ROOT, ""), KS_TOO_LARGE, "");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(new_files_follow_the_umask),
        TEST(the_users_base_folders_are_made_private),
#ifdef __linux__
        TEST(a_save_keeps_its_access_list_and_extended_attributes),
        TEST(a_save_gains_no_reader_from_its_folder),
#endif
        TEST(a_save_keeps_its_mode),
        TEST(a_read_only_folder_can_be_read_and_refuses_writes),
        TEST(a_folder_that_may_not_be_entered_is_not_an_empty_store),
        TEST(a_write_by_root_leaves_the_save_to_its_player),
        TEST(history_takes_the_old_file_without_copying_it),
        TEST(a_linked_save_is_written_at_its_target),
        TEST(removing_a_linked_save_leaves_no_dangling_link),
        TEST(a_link_to_a_read_only_save_is_refused_too),
        TEST(removing_a_linked_save_clears_leftovers_on_both_sides),
        TEST(a_dangling_link_is_not_a_missing_save),
        TEST(a_dangling_link_above_the_save_is_not_an_empty_store),
        TEST(a_link_to_itself_is_unavailable),
        TEST(a_fifo_is_refused_without_waiting_for_its_writer),
        TEST(a_link_in_place_of_the_temporary_file_is_not_written_through),
        TEST(beside_a_link_is_beside_its_target),
        TEST(beside_takes_the_longest_name_that_a_file_can_have),
        TEST(a_huge_file_is_refused_unread),
    };
    return SUITE_RUN("posix", tests);
}
