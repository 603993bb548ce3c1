#include "base/folders.h"
#include "support/session.h"

#include <stdlib.h>

static void assert_config_folder(const char *expected)
{
    char *folder = config_folder();
    assert_true(text_equal(folder, expected));
    free(folder);
}

static void only_an_absolute_path_replaces_the_home(void **state)
{
    (void)state;
    setenv("HOME", "/home/user", 1);
    setenv("XDG_CONFIG_HOME", "/settings", 1);
    assert_config_folder("/settings/fitscope");
    setenv("XDG_CONFIG_HOME", "settings", 1);
    assert_config_folder("/home/user/.config/fitscope");
    unsetenv("HOME");
    assert_config_folder(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_an_absolute_path_replaces_the_home)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
