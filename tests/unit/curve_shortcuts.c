/* A linear model's curve is scored from per-fold sums, and must equal predicting each row. */
#include "support/session.h"

#include <math.h>

static void curve_equals_kfold(const char *setting, const char *model)
{
    static const char *const alphas[] = {"1e-6", "0.05", "3"};
    Session *session = session_new();
    session_run(session, "%s; model %s; option metric=mse; curve alpha 1e-6,0.05,3", setting,
                model);
    double points[COUNT_OF(alphas)];
    for (size_t i = 0; i < COUNT_OF(alphas); i++) {
        const json_t *point = json_array_get(session_json(session, "points"), i);
        points[i] = json_number_value(json_object_get(point, "test"));
    }
    for (size_t i = 0; i < COUNT_OF(alphas); i++) {
        session_run(session, "set alpha=%s; kfold", alphas[i]);
        assert_near(points[i], session_number(session, "metrics/mse/test"), 1e-7 * points[i]);
    }
    session_free(session);
}

static void on_plain_numbers(void **state)
{
    curve_equals_kfold("load sample:diabetes", "ridge degree=2");
    curve_equals_kfold("load sample:diabetes", "lasso scale=minmax");
}

static void with_gaps_and_categories(void **state)
{
    curve_equals_kfold("load sample:penguins; target year", "ridge");
    curve_equals_kfold("load sample:penguins; target year", "elasticnet impute=mean");
}

static void where_the_sums_cannot_serve(void **state)
{
    curve_equals_kfold("generate quadratic n=300 noise=1e-6", "ridge degree=2");
    curve_equals_kfold("load sample:diabetes; target progression transform=log", "ridge");
    curve_equals_kfold("load sample:diabetes", "ridge augment=1");
}

/* A long table's folds are summed a stretch at a time, and a tiny fold misses some stretches. */
static void on_a_long_table_with_uneven_folds(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "generate sparse n=30000; derive gappy = log(x29 + 0.5); "
                         "derive part = if(abs(x30) < 1e-4, \"few\", \"most\"); model ridge; "
                         "holdout column=part train=most test=few");
    const double plain = session_number(session, "metrics/mse/test");
    session_run(session, "kfold column=part");
    assert_near(session_number(session, "metrics/mse/splits/0"), plain, 1e-9 * plain);
    session_free(session);
    curve_equals_kfold("generate sparse n=30000; derive gappy = log(x29 + 0.5)", "ridge");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_plain_numbers),
        cmocka_unit_test(with_gaps_and_categories),
        cmocka_unit_test(where_the_sums_cannot_serve),
        cmocka_unit_test(on_a_long_table_with_uneven_folds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
