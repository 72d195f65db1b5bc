/* Runs a table of tests under CUnit. Arguments, if any, name the tests to run. */
#ifndef SUPPORT_SUITE_H
#define SUPPORT_SUITE_H

#include <CUnit/CUnit.h>
#include <stddef.h>

struct test {
    const char *name;
    void (*run)(void);
};

// clang-format off
#define TEST(function) {#function, function}
// clang-format on

/* A test that tries thousands of cases takes one in this many. Wine makes each far slower. */
#ifdef _WIN32
enum { SWEEP_STEP = 4 };
#else
enum { SWEEP_STEP = 1 };
#endif

#define SUITE_RUN(name, tests) suite_run(name, tests, sizeof(tests) / sizeof *(tests), argc, argv)

/* Each test gets a fresh scratch folder and fixture. Returns the exit code for main(). */
int suite_run(const char *name, const struct test *tests, size_t count, int argc, char **argv);

/* Say that the running test cannot run here, and why. The test must then return. */
void suite_skip(const char *why);

#endif
