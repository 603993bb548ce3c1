/* Weights, exposures and losses, as a user meets them. Reference values are scikit-learn's. */
#include "support/fixture.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void load_text(Session *session, const char *text)
{
    session_run(session, "load %s; structure none", session_file(session, "table.csv", text));
}

static double poisson(Rng *rng, double mean)
{
    double count = 0;
    double time = -log(rng_uniform(rng));
    while (time < mean) {
        time -= log(rng_uniform(rng));
        count++;
    }
    return count;
}

static const char *write_claims(Session *session, const char *name, size_t rows, uint64_t seed)
{
    Rng rng = {seed};
    Text text = {};
    text_add(&text, "a,b,years,w,claims\n");
    for (size_t row = 0; row < rows; row++) {
        const double a = rng_normal(&rng);
        const double b = rng_normal(&rng);
        const double years = 0.02 + rng_uniform(&rng);
        const double weight = exp(rng_normal(&rng));
        text_add(&text, "%.4f,%.4f,%.4f,%.4f,%g\n", a, b, years, weight,
                 poisson(&rng, years * exp(0.8 * a - 0.4 * b)));
    }
    const char *path = session_file(session, name, text.chars);
    text_free(&text);
    return path;
}

static void fits_match_scikit_learn(void **state)
{
    static const struct {
        const char *target, *model;
        double intercept, bmi, tolerance;
    } cases[] = {
        {"weight=w", "linear", -222.4169819, 8.738108346, 1e-08},
        {"weight=w", "ridge alpha=900 scale=none", -209.3585744, 7.969810749, 1e-08},
        {"weight=w", "lasso alpha=20 scale=none", -195.0779356, 7.615495351, 1e-07},
        {"exposure=e", "linear loss=poisson", 2.440755248, 0.05305651945, 1e-06},
        {"exposure=e weight=w", "ridge loss=poisson alpha=90000 scale=none", 2.359497393,
         0.0504189771, 1e-06},
        {"weight=w", "linear loss=gamma", 2.603661602, 0.05425187838, 1e-06},
        {"", "ridge loss=tweedie power=1.3 alpha=9000 scale=none", 2.75554776, 0.05090243606,
         1e-06},
        {"weight=w", "linear loss=quantile quantile=0.9", -119.1182894, 8.462238399, 0.001},
        {"weight=w", "lasso loss=quantile alpha=0.2 scale=none", -218.8902266, 7.031161473, 0.001},
        {"weight=w", "linear loss=huber", -237.8552962, 8.961320654, 0.001},
    };
    Session *session = *state;
    session_run(session, "load sample:diabetes; derive w = age / 37; derive e = sex + 0.5");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_run(session, "target progression %s; features bmi pressure; model %s; fit",
                    cases[i].target, cases[i].model);
        assert_near(session_number(session, "coefficients/0/value") / cases[i].intercept, 1,
                    cases[i].tolerance);
        assert_near(session_number(session, "coefficients/bmi/value") / cases[i].bmi, 1,
                    cases[i].tolerance);
    }
}

/* The copies of a row are its group, and the parts are the same either way. */
static void a_weight_scores_as_copies_on_one_side_do(void **state)
{
    static const char *const models[] = {"ridge alpha=20", "linear loss=poisson", "knn",
                                         "tree max_depth=2", "boost n_estimators=5"};
    static const char *const scores[] = {"metrics/r2/test", "metrics/mae/test",
                                         "metrics/medae/train", "metrics/rmse/baseline"};
    Session *session = *state;
    Text tables[2] = {};
    Rng rng = {5};
    text_add(&tables[0], "part,w,a,y\n");
    text_add(&tables[1], "part,w,a,y\n");
    for (size_t row = 0; row < 90; row++) {
        const double a = rng_normal(&rng);
        const double y = exp(a / 2 + rng_normal(&rng) / 4);
        const size_t weight = rng_below(&rng, 4);
        for (size_t copy = 0; copy <= weight; copy++) {
            text_add(&tables[copy > 0], "p%zu,%zu,%.6f,%.6f\n", row % 3, weight, a, y);
        }
    }
    for (size_t m = 0; m < COUNT_OF(models); m++) {
        double found[2][COUNT_OF(scores)];
        for (size_t copied = 0; copied < 2; copied++) {
            load_text(session, tables[copied].chars);
            session_run(session, "target y %s; features a; model %s; kfold column=part",
                        copied ? "" : "weight=w", models[m]);
            for (size_t s = 0; s < COUNT_OF(scores); s++) {
                found[copied][s] = session_number(session, scores[s]);
            }
        }
        for (size_t s = 0; s < COUNT_OF(scores); s++) {
            if (!(fabs(found[0][s] - found[1][s]) < 1e-7)) {
                fail_msg("%s: %s is %g, but %g with copies", models[m], scores[s], found[0][s],
                         found[1][s]);
            }
        }
    }
    text_free(&tables[0]);
    text_free(&tables[1]);
}

static double interval_width(Session *session, const char *weight)
{
    session_run(session, "load sample:diabetes; derive w = %s; target progression weight=w; kfold",
                weight);
    return session_number(session, "metrics/mse/ci/1") -
           session_number(session, "metrics/mse/ci/0");
}

static void a_weight_is_one_row_to_an_interval(void **state)
{
    Session *session = *state;
    const double plain = interval_width(session, "1 + 0 * age");
    assert_near(interval_width(session, "9 + 0 * age") / plain, 1, 1e-6);
    assert_near(interval_width(session, "0.001 + 0 * age") / plain, 1, 1e-6);
    assert_true(interval_width(session, "1 + 50 * (age > 68)") > 1.5 * plain);
}

static void every_model_predicts_a_rate_times_the_exposure(void **state)
{
    static const char *const models[] = {
        "baseline",
        "linear loss=poisson",
        "lasso loss=tweedie",
        "bayes",
        "knn n_neighbors=30",
        "tree max_depth=3",
        "forest n_estimators=20 min_samples_leaf=10",
        "boost loss=poisson n_estimators=40 max_leaf_nodes=4",
        "mlp loss=poisson hidden=8 learning_rate=0.01 epochs=40",
        "stack (ridge loss=poisson) (boost loss=poisson max_leaf_nodes=3 early_stopping=yes)"};
    Session *session = *state;
    const char *fresh = write_claims(session, "fresh.csv", 4000, 2);
    const char *file = session_file(session, "claims.fsm", nullptr);
    session_run(session, "load %s; target claims exposure=years weight=w",
                write_claims(session, "claims.csv", 1500, 1));
    assert_true(session_noted(session, "linear loss=poisson"));
    for (size_t m = 0; m < COUNT_OF(models); m++) {
        session_run(session, "model %s; predict %s", models[m], fresh);
        const double mae = session_number(session, "metrics/mae/test");
        assert_near(session_number(session, "metrics/bias/test"), 0, 0.12);
        assert_true(session_number(session, "metrics/r2/test") > (m == 0 ? 0.05 : 0.3));
        session_run(session, "save model %s; predict %s model=%s", file, fresh, file);
        assert_near(session_number(session, "metrics/mae/test"), mae, 0);
    }
}

static void predict_says_what_the_file_lacks(void **state)
{
    Session *session = *state;
    session_run(session, "load %s; target claims exposure=years weight=w",
                write_claims(session, "claims.csv", 200, 1));
    session_run(
        session, "predict %s",
        session_file(session, "new.csv", "a,b,years,claims\n0,0,1,1\n0,0,2,3\n0,0,,1\n0,0,0,0\n"));
    assert_true(session_noted(session, "unweighted"));
    assert_true(session_noted(session, "1 row has no prediction"));
    assert_near(session_number(session, "preview/1/prediction"),
                2 * session_number(session, "preview/0/prediction"), 1e-12);
    static const char *const files[][2] = {{"a,b\n0,0\n", "lacks the column years"},
                                           {"a,b,years\n0,0,-1\n", "on line 2, the exposure"}};
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        char *command = text_format("predict %s", session_file(session, "bad.csv", files[f][0]));
        session_refuses(session, command, files[f][1]);
        free(command);
    }
}

static void bad_weights_and_targets_are_refused(void **state)
{
    Session *session = *state;
    load_text(session,
              "x,w,v,name,y\n1,1,1,a,0\n2,-2,0,b,-1\n3,1,,a,4\n4,2,2,b,3\n5,1,1,a,7\n6,1,3,b,2\n");
    session_refuses(session, "target y weight=w", "cannot be negative");
    session_refuses(session, "target y exposure=w", "cannot be negative");
    session_refuses(session, "target y weight=name", "needs numbers");
    session_refuses(session, "target y weight=y", "its own weight");
    session_refuses(session, "target name exposure=x", "for regression");
    session_run(session, "derive z = y + 2; target y exposure=z");
    assert_true(session_noted(session, "derived from the target"));
    session_refuses(session, "filter w > 0; target y weight=w; filter off; fit",
                    "cannot be negative");
    session_refuses(session, "target y task=regression; model linear loss=poisson; fit",
                    "never negative");
    session_run(session, "target y task=regression weight=v; features x; fit");
    assert_true(session_noted(session, "1 whose weight is missing, 1 whose weight is 0"));
    session_run(session, "features x v");
    assert_true(session_noted(session, "'v' is the weight"));
    session_refuses(session, "set loss=gamma; fit", "has zeros");
    session_refuses(session, "target name; model boost loss=poisson; fit", "is for numbers");
}

static void the_metric_and_the_baseline_follow_the_loss(void **state)
{
    static const char *const leads[][2] = {{"absolute", "mae"},
                                           {"huber", "mae"},
                                           {"poisson", "deviance"},
                                           {"gamma", "deviance"},
                                           {"quantile quantile=0.9", "pinball"}};
    Session *session = *state;
    session_run(session, "load sample:diabetes");
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        session_run(session, "model ridge loss=%s; kfold", leads[i][0]);
        assert_string_equal(
            json_object_iter_key(json_object_iter(session_json(session, "metrics"))), leads[i][1]);
    }
    assert_near(session_number(session, "metrics/pinball/baseline"), 14.0, 0.3);
    session_run(session, "target progression transform=log; model linear loss=quantile; fit");
    assert_near(session_number(session, "smearing"), 1, 0);
}

/* Whatever the losses of the candidates, and even if some have no deviance. */
static void comparisons_go_by_the_current_loss(void **state)
{
    Session *session = *state;
    session_run(session, "load %s; target claims exposure=years; features a b; kfold",
                write_claims(session, "claims.csv", 2000, 4));
    session_run(session, "compare linear (linear loss=poisson impute=drop)");
    assert_non_null(
        strstr(session_text(session), "Best: linear loss=poisson impute=drop, expect deviance"));
    session_run(session, "model linear; compare (linear loss=poisson) linear");
    assert_non_null(strstr(session_text(session), "Best: linear loss=poisson, expect r2"));
    session_run(session, "tune loss=squared,poisson");
    assert_string_equal(session_string(session, "metric"), "r2");
    session_run(session, "model linear loss=poisson; auto effort=quick");
    assert_string_equal(session_string(session, "metric"), "deviance");
    assert_near(session_number(session, "metrics/bias/expect"), 0, 0.05);
    session_run(session, "model linear loss=poisson interval=0.8; kfold");
    assert_near(session_number(session, "metrics/coverage/expect"), 0.85, 0.1);
}

static void a_saved_script_gives_the_same_scores(void **state)
{
    Session *session = *state;
    const char *script = session_file(session, "claims.fsc", nullptr);
    session_run(session, "load %s; derive v = w - 0.2; filter v > 0",
                write_claims(session, "claims.csv", 300, 5));
    session_run(session,
                "target claims exposure=years weight=v; set loss=tweedie power=1.2; kfold");
    const double deviance = session_number(session, "metrics/deviance/test");
    session_run(session, "save script %s; load sample:diabetes", script);
    session_run(session, "source %s; kfold", script);
    assert_near(session_number(session, "metrics/deviance/test"), deviance, 0);
}

static void diagnose_tests_the_loss_for_a_count(void **state)
{
    Session *session = *state;
    session_run(session, "load %s; features a b; diagnose",
                write_claims(session, "claims.csv", 1000, 3));
    assert_string_equal(session_string(session, "loss"), "poisson");
    session_run(session, "load sample:diabetes; diagnose");
    assert_null(strstr(session_text(session), "loss="));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(fits_match_scikit_learn),
        SESSION_TEST(a_weight_scores_as_copies_on_one_side_do),
        SESSION_TEST(a_weight_is_one_row_to_an_interval),
        SESSION_TEST(every_model_predicts_a_rate_times_the_exposure),
        SESSION_TEST(predict_says_what_the_file_lacks),
        SESSION_TEST(bad_weights_and_targets_are_refused),
        SESSION_TEST(the_metric_and_the_baseline_follow_the_loss),
        SESSION_TEST(comparisons_go_by_the_current_loss),
        SESSION_TEST(a_saved_script_gives_the_same_scores),
        SESSION_TEST(diagnose_tests_the_loss_for_a_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
