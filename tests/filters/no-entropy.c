/*
 * The seal in a process that is denied random bytes, as in a sandbox. It is a program of its own,
 * because libsodium starts only once and a seccomp filter cannot be lifted.
 */
#include "support/fixture.h"

#ifdef __linux__

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static bool deny_getrandom(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getrandom, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static void with_no_entropy_a_save_loads_and_a_write_fails_without_aborting(void)
{
    ks_span sealed = source_read("tests/frozen/1.0/seal/saves/save.sav");
    ks_context *game = fixture_context("{'stores': {'ram': 'memory'}, 'slots': {'save':"
                                       " {'store': 'ram', 'codec': 'raw', 'filters': ['seal']}}}");
    ASSERT_OK(ks_context_define(game, "save_key", "the key of the frozen sample", &failure));
    ks_value *plugins;
    ASSERT_OK(ks_context_plugins(game, &plugins, &failure)); /* Loads the modules, opening none. */
    ks_value_release(plugins);
    if (!deny_getrandom()) {
        suite_skip("seccomp is not available");
        return;
    }

    /* With no descriptors left, /dev/urandom is out of reach too. */
    struct rlimit usual;
    CU_ASSERT_FATAL(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    CU_ASSERT_FATAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}) == 0);
    ks_slot *slot = fixture_slot(game, "save");
    ASSERT_OK(ks_slot_import(slot, sealed, KS_AS_STORED, &failure));
    const ks_value *loaded = fixture_keep(ks_value_retain(ks_slot_value(slot)));
    CU_ASSERT_EQUAL(ks_value_span(loaded).size, 72);
    const ks_value *next = fixture_json("{'$bytes': 'AQID'}");
    ASSERT_FAILS(ks_slot_commit(slot, next, &failure), KS_UNSUPPORTED, "random bytes");
    ASSERT_VALUE(ks_slot_value(fixture_slot(game, "save")), loaded);

    CU_ASSERT_FATAL(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    ASSERT_OK(ks_slot_commit(slot, next, &failure));
    ASSERT_VALUE(ks_slot_value(fixture_slot(game, "save")), next);
}

#else

static void with_no_entropy_a_save_loads_and_a_write_fails_without_aborting(void)
{
    suite_skip("it needs Linux's seccomp");
}

#endif

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(with_no_entropy_a_save_loads_and_a_write_fails_without_aborting),
    };
    return SUITE_RUN("seal with no entropy", tests);
}
