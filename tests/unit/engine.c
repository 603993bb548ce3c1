/* A model file scores a CSV file with no command linked: see this program's rule in Makefile.am. */
#include "eval/predict_file.h"
#include "pipeline/io/model_file.h"

#include <jansson.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define MODELS TOP_SRCDIR "/tests/data/models/"

/* Returns the CSV that was written, for the caller to free. */
static char *score_rows(const char *model_path, FilePredictions *result)
{
    Error error;
    Job job = {0};
    TrainedModel trained;
    assert_true(model_file_open(model_path, &trained, &error));
    Origin *origin = origin_new(MODELS "rows.csv", &(ReadOptions){.markers = trained.markers});
    Strings names = schema_required_names(&trained), notes = {0};
    Reader *reader = reader_open(origin, &names, &job, &error);
    assert_non_null(reader);

    char *written = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&written, &size);
    SchemaMatch match;
    assert_true(schema_match(&match, &trained, reader, &error));
    assert_true(predict_file(result, &match, reader, stream, &notes, &job, &error));
    assert_int_equal(fclose(stream), 0);

    schema_match_free(&match);
    reader_close(reader);
    strings_free(&notes);
    strings_free(&names);
    origin_release(origin);
    trained_model_free(&trained);
    return written;
}

static void a_model_file_scores_a_csv_file(void **state)
{
    (void)state;
    static const double prices[] = {40.05, 30.63, 24.73, 34.49, 35.55};
    json_t *all = json_load_file(MODELS "expected.json", 0, NULL);
    json_t *expected = json_object_get(all, "boost-v2.fsm");
    FilePredictions result;
    char *written = score_rows(MODELS "boost-v2.fsm", &result);
    assert_int_equal(result.scored, COUNT_OF(prices));
    assert_int_equal(result.unseen, 1);

    char *rest = written;
    assert_string_equal(strsep(&rest, "\n"), "a,b,day,kind,price,grade,prediction");
    double mse = 0;
    for (size_t row = 0; row < COUNT_OF(prices); row++) {
        const double wanted = json_number_value(json_array_get(json_array_get(expected, row), 0));
        const char *last_cell = strrchr(strsep(&rest, "\n"), ',') + 1;
        assert_true(fabs(strtod(last_cell, NULL) - wanted) < 1e-9);
        mse += pow(prices[row] - wanted, 2) / (double)result.scored;
    }
    assert_string_equal(rest, "");
    assert_true(fabs(result.scores[METRIC_MSE] - mse) < 1e-8);
    free(written);
    file_predictions_free(&result);
    json_decref(all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_model_file_scores_a_csv_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
