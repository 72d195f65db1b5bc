/* Reading JSON in a game that has given jansson an allocator of its own, which runs short. */
#include "support/fixture.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

static const char document[] =
    "{'a key that is longer than most': ['a text that outgrows any small buffer, twice over', 1.5,"
    " 123456789012345678, {}, [], true], 'escapes': '\\u00e9\\ud83d\\ude00\\n\\t and "
    "more\\\\\\u0000"
    "\\n\\n\\n\\n\\n\\n\\n\\n1234567890123\\n1234567890123', 'many': {'a': 0, 'b': 1, 'c': 2, 'd': "
    "3,"
    " 'e': 4, 'f': 5, 'g': 6, 'h': 7, 'i': [1, 2, 3, 4, 5, 6, 7, 8, 9], 'a': 'again'}}";

/* The allocations from `first_refused` to `last_refused` fail, and none of them sets errno. */
static size_t allocations, first_refused, last_refused;

static void *refusing_malloc(size_t size)
{
    allocations++;
    return allocations >= first_refused && allocations <= last_refused ? NULL : malloc(size);
}

/* glibc does this when a thread's arena cannot grow and it finds the memory elsewhere. */
static void *errno_setting_malloc(size_t size)
{
    void *block = malloc(size);
    errno = ENOMEM;
    return block;
}

static ks_status read_with(json_malloc_t allocate, ks_value **value)
{
    ks_value *repeated;
    json_set_alloc_funcs(allocate, free);
    ks_status status =
        ks_json_read(ks_span_of(fixture_quote(document)), NULL, value, &repeated, NULL);
    json_set_alloc_funcs(malloc, free);
    ks_value_release(repeated);
    return status;
}

static void refuse_each_allocation(bool and_all_after_it)
{
    for (first_refused = 1;; first_refused++) {
        last_refused = and_all_after_it ? SIZE_MAX : first_refused;
        allocations = 0;
        ks_value *value;
        ks_status status = read_with(refusing_malloc, &value);
        ks_value_release(value);
        CU_ASSERT_EQUAL(status, allocations < first_refused ? KS_OK : KS_NO_MEMORY);
        if (allocations < first_refused)
            break;
    }
    CU_ASSERT(first_refused > 50);
}

static void any_one_refused_allocation_is_no_memory(void)
{
    refuse_each_allocation(false);
}

static void running_out_at_any_allocation_is_no_memory(void)
{
    refuse_each_allocation(true);
}

static void an_allocation_that_succeeds_may_set_errno(void)
{
    ks_value *value;
    CU_ASSERT_EQUAL(read_with(errno_setting_malloc, &value), KS_OK);
    ASSERT_JSON(ks_value_get(fixture_keep(value), "/many/a"), "'again'");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(any_one_refused_allocation_is_no_memory),
        TEST(running_out_at_any_allocation_is_no_memory),
        TEST(an_allocation_that_succeeds_may_set_errno),
    };
    return SUITE_RUN("JSON short of memory", tests);
}
