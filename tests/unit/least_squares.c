/* linear, ridge, lasso, elasticnet, subset and bayes, as a user meets them. */
#include "support/fixture.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

static void load_text(Session *session, Text *text)
{
    session_run(session, "load %s; target y task=regression",
                session_file(session, "table.csv", text_chars(text)));
    text_free(text);
}

static double coefficient(Session *session, size_t position)
{
    char *path = text_format("coefficients/%zu/value", position);
    const double value = session_number(session, path);
    free(path);
    return value;
}

/* From scikit-learn 1.9.1, with tolerances of 1e-13. */
static void scores_agree_with_scikit_learn(void **state)
{
    static const struct {
        const char *spec;
        double train, test;
    } cases[] = {
        {"linear", 0.5194196261, 0.4891549734},
        {"ridge alpha=20", 0.5156449193, 0.4891784274},
        {"ridge alpha=3 scale=none", 0.5181502757, 0.4879203815},
        {"ridge alpha=50 degree=2", 0.5286480697, 0.4934044592},
        {"lasso alpha=2", 0.5104061417, 0.4870523336},
        {"lasso alpha=0.5 degree=2", 0.5333580886, 0.4922057050},
        {"lasso alpha=0", 0.5194196261, 0.4891549734},
        {"elasticnet alpha=0.2 l1_ratio=0.7 scale=minmax", 0.4052266897, 0.3918294635},
        {"subset k=10", 0.5194196261, 0.4891549734},
        {"bayes", 0.5161835372, 0.4888904429},
    };
    session_run(*state, "load sample:diabetes");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_run(*state, "model %s; kfold", cases[i].spec);
        assert_near(session_number(*state, "metrics/r2/train"), cases[i].train, 1e-7);
        assert_near(session_number(*state, "metrics/r2/test"), cases[i].test, 1e-7);
    }
    session_run(*state, "model lasso; fit");
    assert_true(session_noted(*state, "alpha=auto is 0.4516"));
}

/* Sixth differences are orthogonal to every quintic, so adding any amount of them to Wampler's
 * 1 + x + ... + x^5 leaves the answer exact. */
static void wampler_polynomials_come_out_exact(void **state)
{
    static const double differences[] = {1, -6, 15, -20, 15, -6, 1};
    static const double amounts[] = {0, 100, 1e4, 1e6};
    static const char *const scales[] = {"standard", "minmax", "none"};
    for (size_t a = 0; a < COUNT_OF(amounts); a++) {
        Text text = {0};
        text_add(&text, "x,y\n");
        for (int x = 0; x <= 20; x++) {
            const double y = 1 + x * (1 + x * (1 + x * (1 + x * (1.0 + x))));
            text_add(&text, "%d,%.0f\n", x, y + amounts[a] * differences[x % 7]);
        }
        load_text(*state, &text);
        for (size_t s = 0; s < COUNT_OF(scales); s++) {
            session_run(*state, "features x; model linear degree=5 scale=%s; fit", scales[s]);
            for (size_t k = 0; k <= 5; k++) {
                assert_near(coefficient(*state, k), 1, 2e-8 + 1e-11 * amounts[a]);
            }
        }
    }
}

static void a_tenth_degree_keeps_all_its_terms(void **state)
{
    Text text = {0};
    text_add(&text, "x,y\n");
    for (int i = 0; i < 80; i++) {
        const double x = 3 + i / 16.0;
        text_add(&text, "%.17g,%.17g\n", x, pow(x - 5, 10));
    }
    load_text(*state, &text);
    session_run(*state, "features x; model linear degree=10; fit");
    assert_false(session_noted(*state, "collinear"));
    assert_near(coefficient(*state, 10), 1, 1e-7);
    assert_near(coefficient(*state, 0) / pow(5, 10), 1, 1e-7);
}

static void collinear_columns_are_named_and_share_their_weight(void **state)
{
    static const double offsets[] = {0, 1.7e9};
    for (size_t o = 0; o < COUNT_OF(offsets); o++) {
        Text text = {0};
        Rng rng = {1};
        text_add(&text, "start,other,length,end,y\n");
        for (int i = 0; i < 50; i++) {
            const double begin = offsets[o] + rng_below(&rng, 100) / 10.0;
            const double length = rng_below(&rng, 100) / 10.0;
            const double other = rng_below(&rng, 10);
            text_add(&text, "%.1f,%g,%.1f,%.1f,%.1f\n", begin, other, length, begin + length,
                     3 * length + other);
        }
        load_text(*state, &text);
        session_run(*state, "features start other length end; model linear scale=none; fit");
        assert_true(session_noted(*state, "collinear columns (start, length, end)"));
        assert_near(session_number(*state, "coefficients/start/value"), -1, 1e-6);
        assert_near(session_number(*state, "coefficients/other/value"), 1, 1e-6);
        assert_near(session_number(*state, "coefficients/length/value"), 2, 1e-6);
        assert_near(session_number(*state, "coefficients/end/value"), 1, 1e-6);
    }
}

static void the_targets_units_change_nothing(void **state)
{
    static const char *const specs[] = {"linear", "ridge", "lasso", "subset", "bayes"};
    static const char *const targets[] = {"y * 1e-100", "y * 1e100", "y + 1e9"};
    for (size_t s = 0; s < COUNT_OF(specs); s++) {
        session_run(*state, "generate friedman n=200; model %s; kfold", specs[s]);
        const double expected = session_number(*state, "metrics/r2/test");
        for (size_t t = 0; t < COUNT_OF(targets); t++) {
            session_run(*state, "derive z%zu = %s; target z%zu; features x*; kfold", t, targets[t],
                        t);
            assert_near(session_number(*state, "metrics/r2/test"), expected, 1e-6);
        }
    }
}

static void the_elastic_net_finds_its_way_on_a_large_target(void **state)
{
    session_run(*state, "generate sparse; model elasticnet; kfold");
    const double r2 = session_number(*state, "metrics/r2/test");
    session_run(*state, "derive price = y * 1e6; target price; features x*; kfold");
    assert_near(session_number(*state, "metrics/r2/test"), r2, 1e-9);
    session_run(*state, "curve alpha");
    assert_true(session_number(*state, "best") < 1);
}

static void penalties_tame_a_polynomial(void **state)
{
    static const char *const cures[] = {"ridge alpha=1e-3", "lasso alpha=1e-3",
                                        "elasticnet alpha=1e-3", "subset"};
    session_run(*state, "generate sine n=60 noise=0.3 seed=1; model linear degree=30; kfold");
    const double unrestrained = session_number(*state, "metrics/medae/test");
    const double squared = session_number(*state, "metrics/mse/test");
    for (size_t c = 0; c < COUNT_OF(cures); c++) {
        session_run(*state, "model %s degree=30; kfold", cures[c]);
        assert_true(session_number(*state, "metrics/medae/test") < unrestrained);
        assert_true(session_number(*state, "metrics/mse/test") < squared / 10);
        assert_false(session_noted(*state, "converge"));
    }
}

/* With so many rows, leaving one out costs a polynomial hardly more than the noise. */
static void a_high_degree_leaves_one_out_of_many_rows(void **state)
{
    session_run(*state, "generate sine n=20000 noise=0.5; model linear degree=25; loo");
    const double train = session_number(*state, "metrics/mse/train");
    assert_near(train, 0.25, 0.01);
    assert_near(session_number(*state, "metrics/mse/test") / train, 1 + 2 * 21 / 20000.0, 5e-4);
}

static void sparse_models_recover_the_columns(void **state)
{
    static const char *const specs[] = {"lasso alpha=0.25", "subset k=4", "subset"};
    session_run(*state, "generate sparse n=200 seed=2");
    for (size_t s = 0; s < COUNT_OF(specs); s++) {
        session_run(*state, "model %s; fit", specs[s]);
        assert_int_equal(session_number(*state, "nonzero"), 4);
        for (size_t k = 1; k <= 4; k++) {
            assert_near(coefficient(*state, k), (k % 2 ? 1 : -1) * (6.0 - (double)k), 0.7);
        }
    }
    assert_true(session_noted(*state, "stepwise"));
    session_run(*state, "features -x2?; fit");
    assert_true(session_noted(*state, "was exact"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(scores_agree_with_scikit_learn),
        SESSION_TEST(wampler_polynomials_come_out_exact),
        SESSION_TEST(a_tenth_degree_keeps_all_its_terms),
        SESSION_TEST(collinear_columns_are_named_and_share_their_weight),
        SESSION_TEST(the_targets_units_change_nothing),
        SESSION_TEST(the_elastic_net_finds_its_way_on_a_large_target),
        SESSION_TEST(penalties_tame_a_polynomial),
        SESSION_TEST(a_high_degree_leaves_one_out_of_many_rows),
        SESSION_TEST(sparse_models_recover_the_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
