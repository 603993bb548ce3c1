/* Thresholds, calibration and intervals: what they report, and what then happens on fresh rows. */
#include "support/drawn.h"
#include "support/toy.h"

#include "eval/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* About 7% default, and a logistic model is true. */
static void write_loans(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng);
    text_add(csv, "%.4f,%.4f,%s", x, rng_normal(rng),
             rng_uniform(rng) < 1 / (1 + exp(3.3 - 1.4 * x)) ? "default" : "paid");
}

static const char *load_loans(Session *session, int rows)
{
    const char *fresh = write_drawn(session, "fresh.csv", "x,z,loan", 20000, 99, write_loans);
    load_drawn(session, "x,z,loan", rows, 1, write_loans);
    return fresh;
}

static void a_fixed_threshold_and_costs_give_the_counts_by_hand(void **state)
{
    /* Each level's share of yes is its probability: 0.2, 0.4 and 0.8. */
    session_run(*state, "load %s; structure none; model tree",
                session_file(*state, "t.csv",
                             "k,y\na,yes\na,no\na,no\na,no\na,no\nb,yes\nb,yes\nb,no\nb,no\nb,"
                             "no\nc,yes\nc,yes\nc,yes\nc,yes\nc,no\n"));
    session_run(*state, "costs fp=2 fn=5; fit");
    assert_near(session_number(*state, "metrics/cost/train"), (2 * 1 + 5 * 3) / 15.0, 1e-12);
    session_run(*state, "set threshold=0.4; fit");
    assert_near(session_number(*state, "metrics/cost/train"), (2 * 4 + 5 * 1) / 15.0, 1e-12);
    assert_near(session_number(*state, "metrics/recall/train"), 6.0 / 7, 1e-12);
    session_run(*state, "target y positive=no; set threshold=0.7; fit");
    assert_near(session_number(*state, "metrics/cost/train"), (2 * 1 + 5 * 4) / 15.0, 1e-12);
}

static void a_threshold_by_cost_is_near_the_best_and_says_so(void **state)
{
    const char *fresh = load_loans(*state, 4000);
    session_run(*state, "costs fp=1 fn=9; set threshold=0.1; predict %s", fresh);
    const double best = session_number(*state, "metrics/cost/test");
    session_run(*state, "set threshold=cost; fit");
    assert_near(session_number(*state, "threshold"), 0.1, 0.02);
    session_run(*state, "kfold");
    assert_true(session_number(*state, "metrics/cost/ci/0") < best &&
                best < session_number(*state, "metrics/cost/ci/1"));
    const char *model = session_file(*state, "m.fsm", NULL);
    session_run(*state, "save model %s; costs off; model tree; predict %s model=%s", model, fresh,
                model);
    assert_near(session_number(*state, "metrics/cost/test"), best, 0.01);
}

static void the_baseline_takes_the_cheaper_answer(void **state)
{
    load_loans(*state, 1000);
    session_run(*state, "model baseline; kfold");
    const double paid = session_number(*state, "metrics/accuracy/expect");
    session_run(*state, "model logistic; costs fp=1 fn=2; kfold");
    assert_near(session_number(*state, "metrics/cost/baseline"), 2 * (1 - paid), 1e-9);
    session_run(*state, "costs fn=100; kfold");
    assert_near(session_number(*state, "metrics/cost/baseline"), paid, 1e-9);
    assert_near(session_number(*state, "metrics/accuracy/baseline"), paid, 1e-9);
}

static void auto_and_compare_decide_by_the_costs(void **state)
{
    load_loans(*state, 600);
    session_run(*state, "costs fn=9; set threshold=0.1; kfold");
    const double cost = session_number(*state, "metrics/cost/expect");
    session_run(*state, "model knn; compare");
    assert_true(session_number(*state, "models/0/expect") < cost + 0.03);
    session_run(*state, "set interval=0.9; auto effort=quick");
    assert_true(session_noted(*state, "without interval=0.9"));
    assert_near(session_number(*state, "metrics/cost/expect"), cost, 0.06);
    assert_non_null(strstr(session_string(*state, "simplest"), "threshold=0.1"));
    session_run(*state, "auto members=current");
}

static void aims_are_met_on_fresh_rows(void **state)
{
    const char *fresh = load_loans(*state, 5000);
    session_run(*state, "set threshold=recall:0.8; predict %s", fresh);
    assert_near(session_number(*state, "metrics/recall/test"), 0.8, 0.05);
    session_run(*state, "set threshold=precision:0.3; predict %s", fresh);
    assert_near(session_number(*state, "metrics/precision/test"), 0.3, 0.05);
    for (const char *const *aim = PARAM_WORDS("f1", "balanced_accuracy"); *aim; aim++) {
        char *path = text_format("metrics/%s/test", *aim);
        session_run(*state, "set threshold=%s; predict %s", *aim, fresh);
        const double chosen = session_number(*state, path);
        for (const char *const *cut = PARAM_WORDS("0.03", "0.07", "0.12", "0.2", "0.5"); *cut;
             cut++) {
            session_run(*state, "set threshold=%s; predict %s", *cut, fresh);
            assert_true(chosen > session_number(*state, path) - 0.01);
        }
        free(path);
    }
}

static void calibration_mends_a_forest_and_diagnose_says_so(void **state)
{
    const char *fresh = load_loans(*state, 2500);
    session_run(*state, "predict %s", fresh);
    const double best = session_number(*state, "metrics/logloss/test");
    session_run(*state, "diagnose");
    char *findings = json_dumps(session_json(*state, "findings"), 0);
    assert_null(strstr(findings, "calibrate"));
    free(findings);
    session_run(*state, "model forest n_estimators=30; predict %s", fresh);
    assert_true(session_number(*state, "metrics/logloss/test") > 2 * best);
    session_run(*state, "diagnose");
    findings = json_dumps(session_json(*state, "findings"), 0);
    assert_non_null(strstr(findings, "set calibrate=sigmoid"));
    free(findings);
    for (const char *const *method = PARAM_WORDS("sigmoid", "isotonic"); *method; method++) {
        session_run(*state, "set calibrate=%s; predict %s", *method, fresh);
        assert_true(session_number(*state, "metrics/logloss/test") < 1.2 * best);
    }
}

static void calibration_gives_an_svm_probabilities(void **state)
{
    session_run(*state, "load sample:penguins; model svm calibrate=sigmoid; kfold");
    assert_true(session_number(*state, "metrics/logloss/test") < 0.15);
}

static void write_prices(Text *csv, int, Rng *rng)
{
    const double size = rng_uniform(rng);
    text_add(csv, "%.4f,%.4f,%.4f", size, rng_uniform(rng),
             20 + 5 * size + (0.2 + size) * rng_normal(rng));
}

static void intervals_cover_and_widen_with_the_noise(void **state)
{
    const char *fresh = write_drawn(*state, "fresh.csv", "size,age,price", 8000, 99, write_prices);
    const char *ends = session_file(*state, "ends.csv", "size,age\n0.1,0.5\n0.9,0.5\n");
    load_drawn(*state, "size,age,price", 2000, 1, write_prices);
    for (const char *const *setup =
             PARAM_WORDS("model linear", "model knn", "target price transform=log");
         *setup; setup++) {
        session_run(*state, "%s; set interval=0.9; kfold", *setup);
        assert_near(session_number(*state, "metrics/coverage/expect"), 0.9, 0.02);
        assert_near(session_number(*state, "metrics/coverage/ci/0"), 0.885, 0.025);
        const double low = session_number(*state, "metrics/width/ci/0"),
                     high = session_number(*state, "metrics/width/ci/1");
        session_run(*state, "predict %s", fresh);
        assert_near(session_number(*state, "metrics/coverage/test"), 0.9, 0.025);
        assert_near(session_number(*state, "metrics/width/test"), (low + high) / 2,
                    (high - low) / 2);
        session_run(*state, "predict %s", ends);
        assert_true(session_number(*state, "preview/1/high") -
                        session_number(*state, "preview/1/low") >
                    2 * (session_number(*state, "preview/0/high") -
                         session_number(*state, "preview/0/low")));
    }
}

/* Each subject's rows share an error that no feature but its fingerprint tells. */
static void write_visits(Text *csv, int row, Rng *rng)
{
    text_add(csv, "p%d,%.4f,%.4f", row / 6, fixed_normal(row / 6, 0),
             fixed_normal(row / 6, 1) + 0.05 * rng_normal(rng));
}

static void intervals_follow_the_structure(void **state)
{
    load_drawn(*state, "patient,x,y", 1800, 1, write_visits);
    session_run(*state, "structure group=patient; model knn interval=0.8; kfold");
    assert_near(session_number(*state, "metrics/coverage/expect"), 0.8, 0.06);
    assert_true(session_number(*state, "metrics/width/expect") > 2);
}

static void write_grades(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng), grade = x + rng_normal(rng);
    text_add(csv, "%.4f,%s", x, grade < -0.6 ? "low" : grade < 0.6 ? "mid" : "top");
}

static void sets_of_classes_cover(void **state)
{
    const char *fresh = write_drawn(*state, "fresh.csv", "x,grade", 8000, 99, write_grades);
    const char *out = session_file(*state, "out.csv", NULL);
    load_drawn(*state, "x,grade", 2000, 1, write_grades);
    session_run(*state, "set interval=0.9; predict %s", fresh);
    assert_near(session_number(*state, "metrics/coverage/test"), 0.9, 0.02);
    assert_near(session_number(*state, "metrics/width/test"), 1.9, 0.2);
    session_run(*state, "predict %s out=%s; load %s; rows",
                session_file(*state, "new.csv", "x\n-3\n0\n1\n"), out, out);
    assert_string_equal(session_string(*state, "rows/0/5"), "low");
    assert_string_equal(session_string(*state, "rows/1/5"), "low|mid|top");
    assert_string_equal(session_string(*state, "rows/2/5"), "mid|top");
}

static void settings_that_cannot_work_say_why(void **state)
{
    session_run(*state, "generate sine n=15");
    session_refuses(*state, "set threshold=0.3", "threshold= is for classes");
    session_refuses(*state, "model ridge calibrate=sigmoid", "calibrate= is for classes");
    session_refuses(*state, "costs fn=3", "between two classes");
    session_refuses(*state, "model linear interval=0.95; fit", "needs 39 rows");
    session_run(*state, "load sample:penguins");
    session_refuses(*state, "set threshold=f1; kfold", "needs two classes");
    session_run(*state, "load sample:breast-cancer");
    session_refuses(*state, "set threshold=recall:2", "recall:R");
    session_refuses(*state, "set threshold=cost; kfold", "costs fp=1");
    session_refuses(*state, "model svm threshold=0.2; kfold", "calibrate=sigmoid");
    session_refuses(*state, "model vote (svm calibrate=sigmoid) tree", "not to a member");
}

static double recall_of(Study study, const char *model)
{
    Spec *spec = toy_spec("%s", model);
    study.candidates = &(Candidate){.spec = spec};
    Evaluation *evaluation = study_run_one(&study, &(Job){0}, &(Error){0});
    const double recall = evaluation->scores[METRIC_RECALL].expect;
    evaluation_free(evaluation);
    spec_free(spec);
    return recall;
}

/* The kept fits are a forest's, so a study that names a baseline shows whether it uses them. */
static void kept_fits_serve_another_threshold(void **)
{
    Toy toy = toy_new((ToyShape){.rows = 200, .numbers = 3, .classes = 2, .noise = 1});
    const Scheme scheme = scheme_default(SCHEME_KFOLD);
    SplitPlan *plan = plan_new(&scheme, &toy.data, 0, &(Job){0}, &(Error){0});
    Study study = {
        .data = &toy.data, .plan = plan, .count = 1, .metrics = METRIC_BIT(METRIC_RECALL)};
    const double refitted = recall_of(study, "forest threshold=0.2");
    _Atomic(Pipeline *) fits[5] = {};
    study.fits = fits;
    assert_true(recall_of(study, "forest") < refitted);
    assert_near(recall_of(study, "baseline threshold=0.2"), refitted, 0);
    assert_true(refitted < 1);
    for (size_t split = 0; split < COUNT_OF(fits); split++) {
        pipeline_free(fits[split]);
    }
    plan_free(plan);
    toy_free(&toy);
}

static void a_saved_script_keeps_the_costs(void **state)
{
    const char *script = session_file(*state, "s.fsc", NULL);
    session_run(*state, "load sample:breast-cancer; costs fp=1 fn=7.5; set threshold=cost; kfold");
    const double cost = session_number(*state, "metrics/cost/test");
    session_run(*state, "save script %s; generate sine; source %s; kfold", script, script);
    assert_near(session_number(*state, "metrics/cost/test"), cost, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_fixed_threshold_and_costs_give_the_counts_by_hand),
        SESSION_TEST(a_threshold_by_cost_is_near_the_best_and_says_so),
        SESSION_TEST(the_baseline_takes_the_cheaper_answer),
        SESSION_TEST(auto_and_compare_decide_by_the_costs),
        SESSION_TEST(aims_are_met_on_fresh_rows),
        SESSION_TEST(calibration_mends_a_forest_and_diagnose_says_so),
        SESSION_TEST(calibration_gives_an_svm_probabilities),
        SESSION_TEST(intervals_cover_and_widen_with_the_noise),
        SESSION_TEST(intervals_follow_the_structure),
        SESSION_TEST(sets_of_classes_cover),
        SESSION_TEST(settings_that_cannot_work_say_why),
        cmocka_unit_test(kept_fits_serve_another_threshold),
        SESSION_TEST(a_saved_script_keeps_the_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
