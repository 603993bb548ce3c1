/* Specs, settings, undo and help, through commands. */
#include "support/fixture.h"

#include "command/command.h"
#include "pipeline/catalog.h"

#include <string.h>

static int open_session(void **state)
{
    *state = session_new();
    session_run(*state, "load sample:diabetes");
    return 0;
}

static void has_model(Session *session, const char *spec)
{
    session_run(session, "model");
    assert_string_equal(session_string(session, "spec"), spec);
}

static void specs_print_only_what_differs(void **state)
{
    session_run(*state, "model Ridge degree=2.0 alpha=1e0");
    has_model(*state, "ridge degree=2");
    session_run(*state, "model bagging; set max_depth=3 n_estimators=5");
    has_model(*state, "bagging (tree max_depth=3) n_estimators=5");
    session_run(*state, "model (vote ridge (bagging (knn n_neighbors=3)))");
    has_model(*state, "vote ridge (bagging (knn n_neighbors=3))");
}

static void a_failed_command_changes_nothing(void **state)
{
    static const char *const refused[][2] = {
        {"set degree=2 alpah=3", "did you mean 'alpha'"},
        {"set alpha=-1", "it takes a number from 0"},
        {"set alpha 3", "NAME=VALUE"},
        {"model rigde", "did you mean 'ridge'"},
        {"model logistic", "predicts classes"},
        {"model (ridge", "never closes"},
        {"option seed=3 metric=auc", "help metrics"},
        {"option colour=no", "did you mean 'color'"},
        {"kfold 3 4", "a word too many"},
        {"kfold 443", "442"},
        {"kfodl", "did you mean 'kfold'"},
        {"lasso", "`model lasso`"},
        {"load", "usage: `load"},
    };
    session_run(*state, "model ridge");
    State *before = workspace_state(session_workspace(*state));
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        session_refuses(*state, refused[i][0], refused[i][1]);
        State *after = workspace_state(session_workspace(*state));
        assert_ptr_equal(after, before);
        state_release(after);
    }
    state_release(before);
}

static void undo_and_redo_walk_the_changes(void **state)
{
    session_run(*state, "model ridge; set alpha=5; set alpha=5; kfold; load sample:penguins");
    session_run(*state, "undo; kfold");
    assert_int_equal(session_number(*state, "rows"), 442);
    session_run(*state, "undo");
    has_model(*state, "ridge");
    session_run(*state, "redo");
    has_model(*state, "ridge alpha=5");
    session_run(*state, "set degree=2");
    session_refuses(*state, "redo", "nothing to redo");
}

static void earlier_commands_change_no_result(void **state)
{
    session_run(*state, "model forest n_estimators=5; kfold");
    const double first = session_number(*state, "metrics/r2/test");
    session_run(*state, "option seed=1; kfold");
    assert_true(session_number(*state, "metrics/r2/test") != first);
    session_run(*state, "features -bmi; fit; features +bmi; option seed=0 threads=1; kfold");
    assert_true(session_number(*state, "metrics/r2/test") == first);
}

static void check_params(const ParamSpec *const *params)
{
    for (; params && *params; params++) {
        ParamValue value = {0};
        Error error;
        if ((*params)->initial && !param_parse(*params, (*params)->initial, &value, &error)) {
            fail_msg("%s", error.message);
        }
        param_free(&value);
        assert_non_null((*params)->help);
    }
}

static void check_dial(const ModelType *type)
{
    Spec *spec = spec_new(type);
    Error error;
    if (type->complexity) {
        assert_int_not_equal(spec_param(spec, type->complexity, &error)->richer, RICHER_NEITHER);
    }
    assert_true(!type->companion || spec_param(spec, type->companion, &error));
    spec_free(spec);
}

static void everything_has_help_and_valid_defaults(void **state)
{
    const Command *command = NULL;
    for (size_t i = 0; (command = command_at(i)); i++) {
        session_run(*state, "help %s", command->name);
        assert_non_null(strstr(session_text(*state), command->name));
        assert_in_range(strlen(command->summary), 1, 60);
        check_params(command->options);
    }
    for (const ModelType *const *type = model_types; *type; type++) {
        session_run(*state, "help %s", (*type)->name);
        assert_non_null((*type)->details);
        check_params((*type)->params);
        check_dial(*type);
    }
    check_params(common_params());
    session_run(*state, "help max_depth");
    assert_non_null(strstr(session_text(*state), "In forest"));
    session_refuses(*state, "help bootsrap", "did you mean 'bootstrap'");
}

#define WITH_TABLE(test) cmocka_unit_test_setup_teardown(test, open_session, fixture_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TABLE(specs_print_only_what_differs),
        WITH_TABLE(a_failed_command_changes_nothing),
        WITH_TABLE(undo_and_redo_walk_the_changes),
        WITH_TABLE(earlier_commands_change_no_result),
        WITH_TABLE(everything_has_help_and_valid_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
