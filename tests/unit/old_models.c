/* Model files of every released format must open in every later release, and predict as they did.
 * tests/data/models/expected.json has what each model gave for rows.csv before it was saved.
 * Those named -v2 are of version 2; -v3 and stack-, of 3; and the rest of version 1.
 * Add files for a new model or format; never write the released ones again. */
#include "support/session.h"

#include "pipeline/catalog.h"

#include <stdlib.h>

#define MODELS TEST_DATA "models/"

static int start(void **state)
{
    *state = json_load_file(MODELS "expected.json", 0, NULL);
    return *state == NULL;
}

static int stop(void **state)
{
    json_decref(*state);
    return 0;
}

/* `expected` lists the prediction, then the probability or the interval if there is one. */
static void check_row(json_t *row, json_t *expected)
{
    static const char *const keys[] = {"prediction", "probability", "low", "high"};
    size_t found = 0;
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        json_t *value = json_object_get(row, keys[k]);
        if (json_is_string(value)) {
            assert_true(json_equal(value, json_array_get(expected, found++)));
        } else if (json_is_number(value)) {
            assert_near(json_number_value(value),
                        json_number_value(json_array_get(expected, found++)), 1e-4);
        }
    }
    assert_int_equal(found, json_array_size(expected));
}

static void old_files_predict_as_they_did(void **state)
{
    Session *session = session_new();
    const char *name;
    json_t *expected;
    json_object_foreach((json_t *)*state, name, expected)
    {
        session_run(session, "predict '" MODELS "rows.csv' model='" MODELS "%s'", name);
        json_t *rows = session_json(session, "preview");
        assert_int_equal(json_array_size(rows), json_array_size(expected));
        for (size_t row = 0; row < json_array_size(rows); row++) {
            check_row(json_array_get(rows, row), json_array_get(expected, row));
        }
    }
    session_free(session);
}

static void every_model_has_a_file_for_each_task(void **state)
{
    for (const ModelType *const *type = model_types; *type; type++) {
        for (Task task = TASK_REGRESSION; task <= TASK_CLASSIFICATION; task++) {
            char *name = text_format("%s-%s.fsm", (*type)->name,
                                     task == TASK_REGRESSION ? "regression" : "classification");
            if (model_type_suits(*type, task) && !json_object_get(*state, name)) {
                fail_msg("tests/data/models has no %s", name);
            }
            free(name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_files_predict_as_they_did),
        cmocka_unit_test(every_model_has_a_file_for_each_task),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
