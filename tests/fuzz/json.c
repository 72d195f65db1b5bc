#include "support/fuzz.h"

#include <keepsake/keepsake.h>

#include <stdlib.h>

static ks_value *read_as(ks_span text, uint32_t flags)
{
    ks_json_style style = {.size = sizeof style, .flags = flags};
    ks_value *value;
    ks_json_read(text, &style, &value, NULL, NULL);
    return value;
}

/* Leniency must never change what standard JSON means. */
static void compare_dialects(ks_span text)
{
    ks_value *strict = read_as(text, 0), *lenient = read_as(text, KS_JSON_LENIENT);
    if (strict && !ks_value_equal(strict, lenient, KS_EQUAL_DEFAULT))
        abort();
    ks_value_release(strict);
    ks_value_release(lenient);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compare_dialects((ks_span){(const char *)data, size});
    return fuzz_slot("'codec': 'json'", data, size);
}
