#include "suite.h"

#include "fixture.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_ALL_SKIPPED = 77 }; /* As automake understands it. */

static unsigned skipped;

void suite_skip(const char *why)
{
    printf("SKIPPED (%s) ", why);
    skipped++;
}

static bool is_chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc == 1;
}

int suite_run(const char *name, const struct test *tests, size_t count, int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0); /* Tests fork and crash. */
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_pSuite suite =
        CU_add_suite_with_setup_and_teardown(name, NULL, NULL, fixture_begin, fixture_end);
    for (size_t i = 0; i < count; i++)
        if (is_chosen(tests[i].name, argc, argv))
            CU_add_test(suite, tests[i].name, tests[i].run);

    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    unsigned run = CU_get_number_of_tests_run();
    unsigned failed = CU_get_number_of_tests_failed();
    CU_cleanup_registry();

    printf("%s: %u passed, %u failed, %u skipped\n", name, run - failed - skipped, failed, skipped);
    if (failed || !run)
        return 1;
    return skipped == run ? EXIT_ALL_SKIPPED : 0;
}
