/* A save is the same whatever locale the game has set. */
#include "support/fixture.h"

#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

/* Compile a locale into the scratch folder and switch to it, since few machines have it. */
static bool enter_locale(const char *name, const char *charset)
{
    const char *command[] = {"localedef", "-i", name, "-f", charset, scratch_path(name), NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char **)command, (char *[]){NULL}) != 0)
        return false;
    waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_path(""), 1);
    return setlocale(LC_NUMERIC, name) != NULL;
}

static void assert_numbers_survive(void)
{
    ks_context *context = fixture_context_for("'codec': {'plugin': 'json', 'indent': 0}");
    ks_value *numbers[] = {ks_value_new_f64(0.98), ks_value_new_f64(-1.5e300),
                           ks_value_new_i64(1234567)};
    const ks_value *value = fixture_keep(ks_value_new_items(numbers, 3));
    ks_slot *slot = fixture_slot(context, "save");
    if (ks_slot_state(slot) != KS_STATE_MISSING)
        ASSERT_VALUE(ks_slot_value(slot), value);
    ASSERT_OK(ks_slot_commit(slot, value, &failure));
    ASSERT_TEXT(scratch_read("save.json").data, "[0.98,-1.5e+300,1234567]");
}

static void swap_saves_with(const char *locale, const char *charset, const char *half)
{
    if (!enter_locale(locale, charset)) {
        suite_skip("localedef could not build the locale");
        return;
    }
    const char *turns[] = {"C", locale, "C", locale};
    for (size_t i = 0; i < sizeof turns / sizeof *turns; i++) {
        setlocale(LC_NUMERIC, turns[i]);
        assert_numbers_survive();
    }
    ASSERT_TEXT(scratch_format("%.1f", 0.5), half);
    setlocale(LC_NUMERIC, "C");
}

static void a_decimal_comma_changes_no_save(void)
{
    swap_saves_with("de_DE", "ISO-8859-1", "0,5");
}

static void a_decimal_point_of_two_bytes_changes_no_save(void)
{
    swap_saves_with("ps_AF", "UTF-8", "0٫5");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_decimal_comma_changes_no_save),
        TEST(a_decimal_point_of_two_bytes_changes_no_save),
    };
    return SUITE_RUN("JSON in other locales", tests);
}
