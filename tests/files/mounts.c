/* Real file systems that are full, or lack features. Mounting them takes root. */
#include "store.h"

#include <stdlib.h>
#include <string.h>

#define ROOT "'root': 'disk/saves'"
#define SAVE "disk/saves/game-1.sav"

static bool run(const char *script)
{
    setenv("SCRATCH", scratch_path("."), 1);
    const char *command =
        scratch_format("cd \"$SCRATCH\" && PATH=$PATH:/usr/sbin:/sbin && (%s) >log 2>&1", script);
    return system(command) == 0; // NOLINT(cert-env33-c): mounting is a job for the shell.
}

static bool mounted(const char *script, const char *why_not)
{
    scratch_mkdir("disk");
    bool done = run(script);
    if (!done)
        suite_skip(why_not);
    return done;
}

static ks_status write_text_of(ks_slot *slot, size_t size)
{
    ks_span text = {memset(scratch_alloc(size), 'x', size), size};
    return ks_slot_set(slot, "/text", ks_value_new_text_span(text), &failure);
}

/* No assertion between a mount and its unmount is a fatal one. */
static void a_full_disk_refuses_each_save_and_keeps_the_old_ones(void)
{
    ks_context *context = store_context(ROOT, "'history': 3");
    ks_slot *slot = fixture_slot(context, "game-1");
    if (!mounted("mount -t tmpfs -o size=256k tmpfs disk", "cannot mount a tmpfs"))
        return;
    CU_ASSERT_EQUAL(store_set(slot, 1), KS_OK);
    CU_ASSERT_EQUAL(store_set(slot, 2), KS_OK);
    const char *history = scratch_list("disk/saves/.keepsake/game-1.sav.history");

    ASSERT_FAILS(write_text_of(slot, 300000), KS_FULL, "cannot write");
    CU_ASSERT_FALSE(run("cat /dev/zero >disk/filler"));
    for (int count = 3; count < 13; count++)
        ASSERT_FAILS(store_set(slot, count), KS_FULL, "cannot write");
    CU_ASSERT_EQUAL(store_count_in(SAVE), 2);
    ASSERT_TEXT(scratch_list("disk/saves"), ".keepsake game-1.sav");
    ASSERT_TEXT(scratch_list("disk/saves/.keepsake/game-1.sav.history"), history);

    CU_ASSERT(run("rm disk/filler"));
    CU_ASSERT_EQUAL(store_set(slot, 3), KS_OK);
    CU_ASSERT(run("umount disk"));
}

static void keeps_saves_and_history_on(const char *mount_script, const char *why_not)
{
    ks_slot *slot = store_slot(ROOT, "'history': 2");
    if (!mounted(mount_script, why_not))
        return;
    CU_ASSERT_EQUAL(store_set(slot, 1), KS_OK);
    CU_ASSERT_EQUAL(write_text_of(slot, 600000), KS_OK);
    CU_ASSERT_EQUAL(store_set(slot, 2), KS_OK);
    CU_ASSERT_EQUAL(store_set(slot, 3), KS_OK);
    CU_ASSERT_EQUAL(ks_slot_restore(slot, NULL, &failure), KS_OK);

    CU_ASSERT_EQUAL(store_count_in(SAVE), 2);
    ASSERT_TEXT(scratch_list("disk/saves"), ".keepsake game-1.sav");
    CU_ASSERT(run("umount disk && { [ ! -f loop ] || losetup -d \"$(cat loop)\"; }"));
}

static void fat_keeps_saves_and_history(void)
{
    keeps_saves_and_history_on(
        "truncate -s 32M image && mkfs.vfat image && fusefat -o rw+ image disk",
        "cannot mount FAT: it takes root, dosfstools and fusefat");
}

static void keeps_saves_and_history_on_exfat(const char *options)
{
    keeps_saves_and_history_on(
        scratch_format(
            "truncate -s 32M image && mkfs.exfat image && losetup -f --show image >loop &&"
            " { mount.exfat-fuse %s \"$(cat loop)\" disk || ! losetup -d \"$(cat loop)\"; }",
            options),
        "cannot mount exFAT: it takes root, exfatprogs and exfat-fuse");
}

static void exfat_keeps_saves_and_history(void)
{
    keeps_saves_and_history_on_exfat("");
}

static void a_file_system_that_shows_every_file_as_read_only_keeps_saves(void)
{
    keeps_saves_and_history_on_exfat("-o fmask=0222");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_full_disk_refuses_each_save_and_keeps_the_old_ones),
        TEST(fat_keeps_saves_and_history),
        TEST(exfat_keeps_saves_and_history),
        TEST(a_file_system_that_shows_every_file_as_read_only_keeps_saves),
    };
    return SUITE_RUN("mounts", tests);
}
