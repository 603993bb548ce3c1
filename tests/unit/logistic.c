/* Logistic regression: reference values, each solver's optimality, and awkward classes. */
#include "support/optimality.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From scikit-learn 1.9.1, with tolerances of 1e-11 or less. */
static void losses_agree_with_scikit_learn(void **state)
{
    (void)state;
    static const struct {
        const char *sample, *params;
        double train, test;
    } cases[] = {
        {"breast-cancer", "", 0.0529684641, 0.0737850509},
        {"breast-cancer", "C=10 scale=none", 0.0714599991, 0.1044413961},
        {"breast-cancer", "class_weight=balanced C=0.1", 0.0894433772, 0.0986552798},
        {"breast-cancer", "penalty=l1 C=0.1", 0.1208231192, 0.1304504919},
        {"penguins", "", 0.0300315212, 0.0365379865},
        {"penguins", "class_weight=balanced C=0.05", 0.1676864806, 0.1714077742},
        {"penguins", "penalty=l1 C=0.1", 0.1491986585, 0.1545990609},
    };
    Session *session = session_new();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_run(session, "load sample:%s; model logistic %s; kfold", cases[i].sample,
                    cases[i].params);
        assert_near(session_number(session, "metrics/logloss/train"), cases[i].train, 1e-7);
        assert_near(session_number(session, "metrics/logloss/test"), cases[i].test, 1e-7);
    }
    session_free(session);
}

static Pipeline *fit_all(const Dataset *data, Spec *spec)
{
    Pipeline *model = toy_fit(&(const Spec *){spec}, 1, (FitRequest){.data = data});
    spec_free(spec);
    return model;
}

static void fits_are_optimal(void **state)
{
    (void)state;
    static const struct {
        ToyShape shape;
        double c;
        const char *more;
    } cases[] = {
        {{.rows = 200, .numbers = 6, .classes = 2, .levels = 5, .missing = 0.1}, 1, "scale=none"},
        {{.rows = 200, .numbers = 6, .classes = 4, .levels = 5}, 100, "scale=minmax"},
        {{.rows = 80, .numbers = 1, .classes = 2}, 1e4, "degree=30"},
        {{.rows = 9000, .numbers = 4, .classes = 3}, 0.1, ""},  /* starts from a thinned fit */
        {{.rows = 40, .numbers = 700, .classes = 2}, 10, ""},   /* too wide for a Hessian */
        {{.rows = 300, .numbers = 30, .classes = 25}, 0.5, ""}, /* a Hessian for each class */
        {{.rows = 100, .numbers = 3, .classes = 3}, 1e-3, "degree=2"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        ToyShape shape = cases[c].shape;
        shape.noise = 1;
        shape.seed = c;
        Toy toy = toy_new(shape);
        for (int sparse = 0; sparse < 2; sparse++) {
            Pipeline *model = fit_all(&toy.data, toy_spec("logistic C=%g penalty=%s %s", cases[c].c,
                                                          sparse ? "l1" : "l2", cases[c].more));
            assert_int_equal(model->fitted.notes.count, 0);
            assert_optimal(model, &toy.data, sparse / cases[c].c, !sparse / cases[c].c, 1e-7);
            pipeline_free(model);
        }
        toy_free(&toy);
    }
}

static void a_table_too_large_to_copy_is_read_on_each_pass(void **state)
{
    (void)state;
    Toy toy =
        toy_new((ToyShape){.rows = 80000, .numbers = 3, .levels = 50, .classes = 2, .noise = 1});
    Pipeline *model = fit_all(&toy.data, toy_spec("logistic"));
    assert_optimal(model, &toy.data, 0, 1, 1e-7);
    pipeline_free(model);
    toy_free(&toy);
}

/* A tall fit starts from some of the rows, which will miss most of these columns' few ones. */
static void rare_columns_of_a_tall_table_are_fitted(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 24000, .numbers = 6, .classes = 2, .noise = 1});
    for (size_t f = 2; f < toy.data.feature_count; f++) {
        double *values = (double *)toy.data.features[f].values;
        for (size_t i = 0; i < toy.data.rows; i++) {
            values[i] = i / 2 == 100 * f;
            toy.target[i] = values[i] > 0 ? i % 2 == 0 : toy.target[i];
        }
    }
    static const struct {
        const char *params;
        double l1, l2;
    } cases[] = {{"", 0, 1}, {"C=1e8", 0, 1e-8}, {"penalty=none", 0, 0}, {"penalty=l1", 1, 0}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        for (int scaled = 0; scaled < 2; scaled++) {
            Pipeline *model = fit_all(&toy.data, toy_spec("logistic %s scale=%s", cases[c].params,
                                                          scaled ? "standard" : "none"));
            assert_int_equal(model->fitted.notes.count, 0);
            assert_optimal(model, &toy.data, cases[c].l1, cases[c].l2, 1e-7);
            pipeline_free(model);
        }
    }
    toy_free(&toy);
}

static void a_fit_that_cannot_be_finished_says_so(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session,
                "generate moons n=200 noise=0.5; model logistic degree=14 penalty=none; fit");
    assert_true(session_noted(session, "did not converge") || session_noted(session, "separable"));
    session_run(session, "set penalty=l2; fit");
    assert_false(session_noted(session, "did not converge"));
    session_run(session, "load sample:breast-cancer; derive huge = mean_area * 1e200");
    session_refuses(session, "model logistic scale=none; fit", "use scale=standard");
    session_free(session);
}

/* So many classes rule out a Hessian under L1 too. */
static void hundreds_of_classes_converge(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 450, .numbers = 2, .classes = 400});
    for (size_t i = 0; i < toy.data.rows; i++) {
        toy.target[i] = (double)(i % 400);
    }
    Pipeline *model = fit_all(&toy.data, toy_spec("logistic penalty=l1"));
    assert_int_equal(model->fitted.notes.count, 0);
    assert_optimal(model, &toy.data, 1, 0, 1e-7);
    pipeline_free(model);
    toy_free(&toy);
}

static void a_class_without_rows_is_never_predicted(void **state)
{
    (void)state;
    for (size_t classes = 2; classes <= 4; classes++) {
        for (size_t absent = 0; absent < classes; absent++) {
            Toy toy = toy_new((ToyShape){.rows = 60, .numbers = 3, .classes = classes, .noise = 1});
            for (size_t i = 0; i < toy.data.rows; i++) {
                const size_t label = (size_t)toy.target[i];
                toy.target[i] = (double)(label == absent ? (label + 1) % classes : label);
            }
            Pipeline *model = fit_all(&toy.data, toy_spec("logistic"));
            double *chances = toy_predict(model, &toy.data, NULL);
            for (size_t i = 0; i < toy.data.rows; i++) {
                assert_true(chances[i * classes + absent] == 0);
            }
            assert_true(toy_score(&toy.data, chances, 0) > 0.6);
            free(chances);
            pipeline_free(model);
            toy_free(&toy);
        }
    }
}

static void separation_is_noted(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "generate moons n=200; model logistic penalty=none; fit");
    assert_false(session_noted(session, "separable"));
    session_run(session, "load %s; model logistic penalty=none; fit",
                session_file(session, "apart.csv", "x,y\n1.5,a\n2,a\n3,a\n4,b\n5,b\n7,b\n"));
    assert_true(session_noted(session, "the classes are perfectly separable"));
    assert_true(session_number(session, "metrics/accuracy/train") == 1);
    session_run(session, "load %s; model logistic penalty=none; fit",
                session_file(session, "tied.csv", "x,y\n1.5,a\n2,a\n3,a\n3,b\n5,b\n7,b\n"));
    assert_true(session_noted(session, "some rows are perfectly separable"));
    session_run(session, "set penalty=l2; fit");
    assert_false(session_noted(session, "separable"));
    session_free(session);
}

/* Larger tumours are malignant. */
static void coefficients_are_towards_the_positive_class(void **state)
{
    (void)state;
    static const char *const models[] = {"logistic", "svm kernel=linear"};
    static const char *const classes[] = {"malignant", "benign"};
    Session *session = session_new();
    session_run(session, "load sample:breast-cancer");
    for (size_t i = 0; i < 2 * COUNT_OF(models); i++) {
        const double sign = i % 2 == 0 ? 1 : -1;
        session_run(session, "target diagnosis positive=%s; features mean_radius; model %s; fit",
                    classes[i % 2], models[i / 2]);
        const double slope = session_number(session, "coefficients/mean_radius/value");
        const double per_sd = session_number(session, "coefficients/mean_radius/standardised");
        assert_true(sign * slope > 0 && sign * per_sd > 0);
        assert_near(-session_number(session, "coefficients/0/value") / slope, 14.8, 0.3);
        assert_string_equal(session_string(session, "positive"), classes[i % 2]);
        assert_non_null(strstr(session_text(session), classes[i % 2]));
        session_run(session, "bootstrap 20");
        assert_near(session_number(session, "coefficients/mean_radius/value"), slope, 1e-9);
        assert_true(sign * session_number(session, "coefficients/mean_radius/ci/0") > 0);
        assert_true(sign * session_number(session, "coefficients/mean_radius/ci/1") > 0);
    }
    session_run(session, "model logistic; fit");
    assert_near(session_number(session, "coefficients/mean_radius/value"), -0.943, 1e-3);
    session_run(session, "plot coef");
    assert_true(session_number(session, "series/0/y/0") < 0);
    assert_non_null(strstr(session_text(session), "towards benign"));
    session_run(session, "plot path");
    assert_true(session_number(session, "series/0/y/39") < 0);
    session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(losses_agree_with_scikit_learn),
        cmocka_unit_test(fits_are_optimal),
        cmocka_unit_test(a_table_too_large_to_copy_is_read_on_each_pass),
        cmocka_unit_test(rare_columns_of_a_tall_table_are_fitted),
        cmocka_unit_test(a_fit_that_cannot_be_finished_says_so),
        cmocka_unit_test(hundreds_of_classes_converge),
        cmocka_unit_test(a_class_without_rows_is_never_predicted),
        cmocka_unit_test(separation_is_noted),
        cmocka_unit_test(coefficients_are_towards_the_positive_class),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
