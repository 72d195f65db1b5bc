#include "tracer.h"

#include "support/scratch.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SYSCALL_STOP = SIGTRAP | 0x80, NO_SUCH_CALL = -1 };

static void require(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        abort();
    }
}

bool tracer_is_available(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0);
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

void tracer_from_here(void)
{
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0 || kill(getpid(), SIGSTOP) != 0)
        abort();
}

/* The two take turns, and waking another processor for each turn costs more than the turn. */
static void share_one_processor(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

void tracer_start(struct tracee *tracee, int (*child)(const void *argument), const void *argument)
{
    share_one_processor();
    *tracee = (struct tracee){fork(), -1};
    if (tracee->process == 0)
        _exit(child(argument));
    int status;
    require(waitpid(tracee->process, &status, 0) > 0 && WIFSTOPPED(status), "the child's start");
    require(ptrace(PTRACE_SETOPTIONS, tracee->process, NULL,
                   (long)(PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)) == 0,
            "ptrace");
}

/* Run to the next entry to, or exit from, a call. */
static bool step(struct tracee *tracee, struct user_regs_struct *registers)
{
    int status;
    require(ptrace(PTRACE_SYSCALL, tracee->process, NULL, NULL) == 0, "ptrace");
    require(waitpid(tracee->process, &status, 0) > 0, "waitpid");
    if (WIFEXITED(status)) {
        tracee->exit_code = WEXITSTATUS(status);
        return false;
    }
    require(WIFSTOPPED(status) && WSTOPSIG(status) == SYSCALL_STOP, "the child crashed");
    require(ptrace(PTRACE_GETREGS, tracee->process, NULL, registers) == 0, "ptrace");
    return true;
}

static bool is_unseen(const struct user_regs_struct *registers)
{
    static const long calls[] = {
        SYS_brk,    SYS_munmap,      SYS_mremap,         SYS_mprotect,      SYS_madvise,
        SYS_getpid, SYS_gettid,      SYS_geteuid,        SYS_getegid,       SYS_getrandom,
        SYS_futex,  SYS_sigaltstack, SYS_rt_sigprocmask, SYS_clock_gettime, SYS_exit_group,
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if ((long)registers->orig_rax == calls[i])
            return true;
    return registers->orig_rax == SYS_mmap && (int)registers->r8 < 0;
}

bool tracer_next(struct tracee *tracee)
{
    struct user_regs_struct at;
    while (step(tracee, &at)) {
        if (!is_unseen(&at)) {
            *tracee = (struct tracee){tracee->process,
                                      -1,
                                      (long)at.orig_rax,
                                      {at.rdi, at.rsi, at.rdx, at.r10, at.r8, at.r9}};
            return true;
        }
        if (!step(tracee, &at))
            break;
    }
    return false;
}

static void poke(const struct tracee *tracee, size_t offset, int64_t word)
{
    require(ptrace(PTRACE_POKEUSER, tracee->process, offset, word) == 0, "ptrace");
}

int64_t tracer_allow(struct tracee *tracee)
{
    struct user_regs_struct after;
    require(step(tracee, &after), "the child ended inside a call");
    return (int64_t)after.rax;
}

void tracer_answer(struct tracee *tracee, int64_t result)
{
    poke(tracee, offsetof(struct user_regs_struct, orig_rax), NO_SUCH_CALL);
    tracer_allow(tracee);
    poke(tracee, offsetof(struct user_regs_struct, rax), result);
}

void tracer_shorten(struct tracee *tracee)
{
    size_t length = offsetof(struct user_regs_struct, rdx);
    poke(tracee, length, (int64_t)(tracee->arguments[2] + 1) / 2);
    tracer_allow(tracee);
    poke(tracee, length, (int64_t)tracee->arguments[2]);
}

void tracer_finish(struct tracee *tracee)
{
    int status;
    require(ptrace(PTRACE_CONT, tracee->process, NULL, NULL) == 0, "ptrace");
    require(waitpid(tracee->process, &status, 0) > 0 && WIFEXITED(status), "the child crashed");
    tracee->exit_code = WEXITSTATUS(status);
}

void tracer_kill(struct tracee *tracee)
{
    require(kill(tracee->process, SIGKILL) == 0 && waitpid(tracee->process, NULL, 0) > 0, "kill");
}

bool tracer_at_write(const struct tracee *tracee)
{
    return tracee->number == SYS_write || tracee->number == SYS_pwrite64;
}

bool tracer_at_sync(const struct tracee *tracee)
{
    return tracee->number == SYS_fsync || tracee->number == SYS_fdatasync;
}

bool tracer_at_rename(const struct tracee *tracee)
{
    return tracee->number == SYS_rename || tracee->number == SYS_renameat ||
           tracee->number == SYS_renameat2;
}

bool tracer_only_looks(const struct tracee *tracee)
{
    static const long calls[] = {SYS_read,       SYS_pread64, SYS_fstat, SYS_newfstatat,
                                 SYS_getdents64, SYS_flock,   SYS_close, SYS_listxattr};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (tracee->number == calls[i])
            return true;
    return tracee->number == SYS_openat && !(tracee->arguments[2] & (O_CREAT | O_TRUNC));
}

bool tracer_at_synced_write(const struct tracee *tracee)
{
    if (!tracer_at_write(tracee))
        return false;
    char about[256] = "";
    FILE *file = fopen(
        scratch_format("/proc/%d/fdinfo/%d", (int)tracee->process, (int)tracee->arguments[0]), "r");
    require(file && fread(about, 1, sizeof about - 1, file) > 0 && fclose(file) == 0, "fdinfo");
    const char *flags = strstr(about, "flags:");
    return flags && strtol(flags + strlen("flags:"), NULL, 8) & O_DSYNC;
}

const char *tracer_file(const struct tracee *tracee)
{
    return scratch_format("/proc/%d/fd/%d", (int)tracee->process, (int)tracee->arguments[0]);
}
