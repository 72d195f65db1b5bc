#include "processes.h"

#include "child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_PATIENCE = 30 };

const bool test_can_fork = true;

/* Each process times itself, so one that hangs ends even if its parent has gone. */
void test_show_life(const struct contract *contract)
{
    alarm(contract->patience ? contract->patience : USUAL_PATIENCE);
}

static void become_child(const struct contract *contract)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO); /* What a plugin prints is not the caller's result. */
    test_show_life(contract);
}

struct child *child_start(const struct contract *contract, const char *prefix, check_fn *check)
{
    struct child *child =
        mmap(NULL, sizeof *child, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child == MAP_FAILED)
        return NULL;
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        become_child(contract);
        test_run(contract, prefix, check, &child->outcome);
        child->finished = true;
        _exit(0);
    }
    child->pid = pid;
    if (pid > 0)
        return child;
    munmap(child, sizeof *child);
    return NULL;
}

struct child *child_of(const struct test *test)
{
    return (struct child *)test->outcome;
}

bool child_has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void explain_death(int status, struct outcome *outcome)
{
    char *detail = outcome->detail;
    outcome->verdict = CONTRACT_FAILED;
    if (!WIFSIGNALED(status))
        snprintf(detail, sizeof outcome->detail, "it ended the process, with exit status %d",
                 WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        snprintf(detail, sizeof outcome->detail, "it hung: a call did not return in time");
    else
        snprintf(detail, sizeof outcome->detail, "it crashed: %s", strsignal(WTERMSIG(status)));
}

unsigned child_finish(struct child *child, bool kill_it, struct outcome *outcome)
{
    int status = 0;
    if (kill_it)
        kill(child->pid, SIGKILL);
    unsigned time_left = alarm(0); /* Waiting for a child is no hang. */
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    alarm(time_left);

    *outcome = child->outcome;
    bool killed = kill_it && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (!child->finished && !killed && outcome->verdict != CONTRACT_FAILED)
        explain_death(status, outcome);
    unsigned progress = child->progress;
    munmap(child, sizeof *child);
    return progress;
}

void test_isolate(const struct contract *contract, const char *prefix, check_fn *check,
                  struct outcome *outcome)
{
    struct child *child = child_start(contract, prefix, check);
    if (child) {
        child_finish(child, false, outcome);
        return;
    }
    outcome->verdict = CONTRACT_FAILED;
    snprintf(outcome->detail, sizeof outcome->detail, "cannot fork: %s", strerror(errno));
}
