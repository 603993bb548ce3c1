/* tree, forest and boost as users meet them. Reference values are scikit-learn's. */
#include "base/random.h"
#include "support/fixture.h"

#include <math.h>
#include <string.h>

/* Columns with few enough values that each has a bin of its own. */
#define DIABETES_SIX "load sample:diabetes; features age sex bmi pressure hdl glucose"
#define THREE_GRADES                                                                               \
    "derive grade = if(progression > 200, 2, if(progression > 100, 1, 0)); "                       \
    "target grade task=classification; features age sex bmi pressure hdl glucose"

typedef void RowWriter(Text *text, size_t row, Rng *rng);

static void load_rows(Session *session, const char *header, size_t rows, RowWriter *write)
{
    Text text = {0};
    Rng rng = {rows};
    text_add(&text, "%s\n", header);
    for (size_t row = 0; row < rows; row++) {
        write(&text, row, &rng);
        text_add(&text, "\n");
    }
    session_run(session, "load %s", session_file(session, "rows.csv", text_chars(&text)));
    text_free(&text);
}

static double score(Session *session, const char *model, const char *command, const char *path)
{
    session_run(session, "model %s; %s", model, command);
    return session_number(session, path);
}

static double fitted(Session *session, const char *model, const char *path)
{
    return score(session, model, "fit", path);
}

static double held_out_r2(Session *session, const char *model)
{
    return score(session, model, "kfold 3", "metrics/r2/test");
}

static double held_out_accuracy(Session *session, const char *model)
{
    return score(session, model, "kfold 3", "metrics/accuracy/test");
}

static void check_tree(Session *session, const char *model, size_t leaves, const char *path,
                       double expected)
{
    assert_near(fitted(session, model, path), expected, 1e-10);
    assert_near(session_number(session, "leaves"), (double)leaves, 0);
}

static void trees_match_scikit_learn(void **state)
{
    Session *session = *state;
    const char *r2 = "metrics/r2/train";
    const char *logloss = "metrics/logloss/train";
    session_run(session, "load sample:diabetes");
    check_tree(session, "tree max_depth=3", 8, r2, 0.50067201547);
    check_tree(session, "tree min_samples_leaf=0.05", 15, r2, 0.539162194157);
    check_tree(session, "tree min_samples_split=60", 13, r2, 0.546243289654);
    check_tree(session, "tree ccp_alpha=60", 14, r2, 0.588623500095);
    session_run(session, THREE_GRADES);
    check_tree(session, "tree ccp_alpha=0.015", 5, logloss, 0.845239845327);
    check_tree(session, "tree ccp_alpha=0.015 criterion=entropy", 24, logloss, 0.612749823123);
    session_run(session, "load sample:breast-cancer");
    check_tree(session, "tree ccp_alpha=0.01", 6, logloss, 0.098526109152);
    check_tree(session, "tree ccp_alpha=0.03 criterion=entropy", 5, logloss, 0.127087862073);
}

static void importances_match_scikit_learn(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:diabetes; model tree max_depth=3");
    session_run(session, "importance method=impurity");
    assert_near(session_number(session, "features/triglyceride/value"), 0.582300671125, 1e-9);
    assert_near(session_number(session, "features/age/value"), 0.020780038357, 1e-9);
}

/* scikit-learn keeps its gradients in single precision. */
static void boosting_matches_scikit_learn(void **state)
{
    Session *session = *state;
    const char *r2 = "metrics/r2/train";
    const char *logloss = "metrics/logloss/train";
    session_run(session, DIABETES_SIX);
    assert_near(fitted(session, "boost n_estimators=30", r2), 0.70206846, 1e-7);
    assert_near(fitted(session, "boost n_estimators=30 max_depth=2", r2), 0.52185206, 1e-7);
    assert_near(fitted(session,
                       "boost n_estimators=30 l2_regularization=30 max_leaf_nodes=6 "
                       "learning_rate=0.3",
                       r2),
                0.64865348, 1e-7);
    session_run(session, "derive high = progression > 140; target high");
    session_run(session, "features age sex bmi pressure hdl glucose");
    assert_near(fitted(session, "boost n_estimators=30", logloss), 0.32764338, 1e-7);
    session_run(session, THREE_GRADES);
    assert_near(fitted(session, "boost n_estimators=30 max_depth=2", logloss), 0.70252154, 1e-7);
}

static void a_tree_prints_its_branches(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:diabetes; model tree max_depth=2; fit");
    assert_non_null(strstr(session_text(session), "triglyceride <= 4.6: 109.99 (218 rows)\n"
                                                  "| bmi <= 26.95: 96.31 (171 rows)\n"
                                                  "| bmi > 26.95: 159.74 (47 rows)\n"));
    session_run(session, "model tree; fit");
    assert_non_null(strstr(session_text(session), "31 largest splits"));
    session_run(
        session, "load %s; features day; model tree; fit",
        session_file(session, "days.csv", "day,y\n2024-02-28,1\n2024-02-29,1\n2024-03-01,5\n"));
    assert_non_null(strstr(session_text(session), "day <= 2024-02-29: class 1 100% (2 rows)"));
}

static void write_noisy_classes(Text *text, size_t row, Rng *rng)
{
    const double a = rng_uniform(rng);
    const double b = rng_uniform(rng);
    const size_t label = rng_below(rng, 3) ? (size_t)(a > 0.4) + (b > 0.7) : row % 3;
    text_add(text, "%.4f,%.4f,%.4f,k%zu", a, b, rng_uniform(rng), label);
}

static void each_cure_beats_the_full_tree(void **state)
{
    static const char *const cures[] = {"tree prune=reduced_error", "tree prune=chi2",
                                        "tree prune=mdl", "tree ccp_alpha=0.005",
                                        "forest n_estimators=30"};
    Session *session = *state;
    session_run(session, "generate sine n=900 noise=0.5");
    const double full_r2 = held_out_r2(session, "tree");
    for (size_t i = 0; i < COUNT_OF(cures); i++) {
        assert_true(held_out_r2(session, cures[i]) > full_r2 + 0.05);
    }
    load_rows(session, "a,b,c,y", 900, write_noisy_classes);
    const double full_accuracy = held_out_accuracy(session, "tree");
    for (size_t i = 0; i < COUNT_OF(cures); i++) {
        assert_true(held_out_accuracy(session, cures[i]) > full_accuracy + 0.05);
    }
}

static void early_stopping_beats_running_on(void **state)
{
    Session *session = *state;
    session_run(session, "generate sine n=600 noise=1");
    const double full = held_out_r2(session, "boost n_estimators=300");
    assert_true(held_out_r2(session, "boost n_estimators=300 early_stopping=yes") > full + 0.02);
    session_run(session, "fit");
    assert_true(session_number(session, "iterations") < 100);
}

static void write_noise(Text *text, size_t row, Rng *rng)
{
    (void)row;
    text_add(text, "%.5f,%.5f,v%u,%.5f", rng_uniform(rng), rng_uniform(rng), rng_below(rng, 20),
             rng_normal(rng));
}

static void tests_of_splits_allow_for_the_search(void **state)
{
    Session *session = *state;
    size_t fooled = 0;
    for (size_t rows = 200; rows < 220; rows++) {
        load_rows(session, "a,b,c,y", rows, write_noise);
        fooled += fitted(session, "tree prune=chi2", "leaves") > 1;
        fooled += fitted(session, "tree prune=mdl", "leaves") > 1;
    }
    assert_in_range(fooled, 0, 4);
}

static void write_checkerboard(Text *text, size_t row, Rng *rng)
{
    text_add(text, "%zu,%zu,%.3f", row % 2, row / 2 % 2,
             (double)((row ^ row / 2) % 2) + rng_normal(rng) / 10);
}

static void pruning_keeps_an_interaction(void **state)
{
    Session *session = *state;
    load_rows(session, "a,b,y", 200, write_checkerboard);
    assert_near(fitted(session, "tree prune=chi2", "leaves"), 4, 0);
    assert_near(fitted(session, "tree prune=mdl", "leaves"), 4, 0);
}

static void write_levels(Text *text, size_t row, Rng *rng)
{
    (void)rng;
    const size_t level = row % 45;
    text_add(text, "v%02zu,%d,k%zu", level, level % 3 == 1 ? 10 : 0, level % 3);
}

static void levels_split_into_sets(void **state)
{
    static const char *const stumps[] = {"tree max_depth=1", "forest max_depth=1",
                                         "boost max_depth=1 n_estimators=1 learning_rate=1"};
    Session *session = *state;
    load_rows(session, "shop,y,kind", 900, write_levels);
    session_run(session, "target y task=regression; features shop");
    for (size_t i = 0; i < COUNT_OF(stumps); i++) {
        assert_near(fitted(session, stumps[i], "metrics/r2/train"), 1, 1e-9);
        session_run(session, "predict %s",
                    session_file(session, "new.csv", "shop,y\nv01,10\nnew,0\n"));
        assert_near(session_number(session, "metrics/mae/test"), 0, 1e-9);
    }
    session_run(session, "target kind; features shop");
    check_tree(session, "tree", 3, "metrics/accuracy/train", 1);
    assert_non_null(strstr(session_text(session), " and 11 more}: "));
}

/* A step in y at the middle of each column: microseconds since 1970, and neighbouring doubles. */
static void write_narrow_gaps(Text *text, size_t row, Rng *rng)
{
    (void)rng;
    const size_t step = row / 10;
    text_add(text, "%zu,%.17g,%d", 1700000000000000 + step, 1 + ldexp((double)step, -52),
             step >= 11);
}

static void thresholds_fit_between_any_two_values(void **state)
{
    static const char *const models[] = {"tree", "forest n_estimators=9", "boost n_estimators=9"};
    Session *session = *state;
    load_rows(session, "when,gap,y", 200, write_narrow_gaps);
    session_run(session, "structure none");
    for (size_t i = 0; i < 2 * COUNT_OF(models); i++) {
        session_run(session, "features %s", i % 2 ? "when" : "gap");
        assert_near(held_out_accuracy(session, models[i / 2]), 1, 0);
    }
    session_run(session, "model tree; fit");
    assert_non_null(strstr(session_text(session), "when <= 1700000000000010.5"));
}

static void the_size_of_the_target_changes_nothing(void **state)
{
    static const char *const models[] = {"tree max_depth=4", "tree prune=mdl",
                                         "forest n_estimators=5 max_depth=4",
                                         "boost n_estimators=10"};
    static const char *const targets[] = {"* 1e150", "* 1e-150", "+ 1e12"};
    Session *session = *state;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        session_run(session, DIABETES_SIX);
        const double plain = fitted(session, models[i], "metrics/r2/train");
        for (size_t t = 0; t < COUNT_OF(targets); t++) {
            session_run(session, "derive y%zu = progression %s; target y%zu", t, targets[t], t);
            session_run(session, "features age sex bmi pressure hdl glucose");
            assert_near(fitted(session, models[i], "metrics/r2/train"), plain, 1e-5);
        }
    }
}

static void write_outlier(Text *text, size_t row, Rng *rng)
{
    (void)rng;
    text_add(text, "%zu,%.6f", row % 200, row == 0 ? 1e10 : sin((double)(row % 200) / 30));
}

static void an_outlier_does_not_blur_the_other_rows(void **state)
{
    Session *session = *state;
    load_rows(session, "x,y", 2000, write_outlier);
    assert_near(fitted(session, "tree", "metrics/medae/train"), 0, 1e-12);
    assert_near(fitted(session, "boost min_samples_leaf=1 learning_rate=0.5 n_estimators=80",
                       "metrics/medae/train"),
                0, 1e-3);
}

static void write_many_classes(Text *text, size_t row, Rng *rng)
{
    text_add(text, "%.3f,%zu", (double)(row % 1000) + rng_uniform(rng) / 4, row % 1000);
}

static void a_thousand_classes_are_told_apart(void **state)
{
    Session *session = *state;
    load_rows(session, "x,y", 3000, write_many_classes);
    session_run(session, "target y task=classification");
    assert_near(held_out_accuracy(session, "tree criterion=entropy"), 1, 0);
    session_run(session, "filter y < 100");
    const char *boost = "boost n_estimators=8 min_samples_leaf=1 max_leaf_nodes=3";
    assert_true(fitted(session, boost, "metrics/accuracy/train") > 0.8);
}

static void write_lone_class(Text *text, size_t row, Rng *rng)
{
    (void)rng;
    text_add(text, "%zu,%s", row % 2, row == 0 ? "alone" : row % 2 ? "odd" : "even");
}

static void a_class_may_be_missing_from_training(void **state)
{
    static const char *const models[] = {"tree", "forest", "boost", "boost early_stopping=yes"};
    Session *session = *state;
    load_rows(session, "x,y", 150, write_lone_class);
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const double accuracy =
            score(session, models[i], "kfold 3 stratify=no", "metrics/accuracy/test");
        assert_near(accuracy, 149.0 / 150, 1e-12);
    }
}

static void write_alternation(Text *text, size_t row, Rng *rng)
{
    (void)rng;
    text_add(text, "%zu.5,%zu", row, row % 2);
}

static void a_tree_may_be_as_deep_as_its_rows(void **state)
{
    Session *session = *state;
    load_rows(session, "x,y", 2000, write_alternation);
    check_tree(session, "tree", 2000, "metrics/accuracy/train", 1);
    assert_near(session_number(session, "depth"), 1999, 0);
}

static void write_large(Text *text, size_t row, Rng *rng)
{
    const double a = rng_uniform(rng);
    const double b = rng_normal(rng);
    text_add(text, "%.4f,%s,%u,%u,v%zu,%.3f", a, row % 9 ? number_rounded(b, 4).chars : "",
             rng_below(rng, 5), rng_below(rng, 50), row % 7,
             a * b + (double)(row % 7) / 7 + rng_normal(rng));
}

/* Enough rows that one fit is shared between threads. */
static void threads_change_nothing_in_a_large_fit(void **state)
{
    static const char *const models[] = {
        "tree min_samples_leaf=3", "forest n_estimators=2 prune=reduced_error",
        "boost n_estimators=4 subsample=0.8", "tree splitter=random",
        "boost n_estimators=4 splitter=random max_features=3"};
    Session *session = *state;
    load_rows(session, "a,b,c,d,e,y", 12000, write_large);
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        session_run(session, "option threads=1");
        const double alone = score(session, models[i], "holdout", "metrics/mse/test");
        session_run(session, "option threads=5");
        assert_near(score(session, models[i], "holdout", "metrics/mse/test"), alone, 0);
    }
}

static void write_staircase(Text *text, size_t row, Rng *rng)
{
    const size_t step = row / 10000;
    text_add(text, "%zu,v%u,%zu", step, rng_below(rng, 3), step * step);
}

/* So many rows are boosted in several partitions, and here each partition lacks some of the steps.
 */
static void boosting_adds_up_all_its_partitions(void **state)
{
    Session *session = *state;
    load_rows(session, "step,noise,y", 70000, write_staircase);
    const char *mse = "metrics/mse/train";
    const double variance = 156; /* of the squares of 0 to 6 */
    session_run(session, "option threads=3");
    assert_near(fitted(session, "boost n_estimators=2 learning_rate=0.5", mse), variance / 16,
                1e-6);
    assert_near(fitted(session, "boost n_estimators=2 learning_rate=0.5 subsample=0.5", mse),
                variance / 16, 1e-6);
    session_run(session, "target y task=classification");
    assert_near(fitted(session, "boost n_estimators=1", "metrics/accuracy/train"), 1, 0);
}

/* A threshold drawn evenly between 0 and 10 is below x with chance x / 10. */
static void random_thresholds_interpolate(void **state)
{
    Session *session = *state;
    session_run(session, "load %s; target y task=regression",
                session_file(session, "ends.csv", "x,y\n0,0\n10,1\n0,0\n10,1\n"));
    session_run(session, "model forest splitter=random bootstrap=no n_estimators=4000; predict %s",
                session_file(session, "new.csv", "x,y\n0,0\n1,0.1\n3,0.3\n8,0.8\n10,1\n"));
    assert_near(session_number(session, "metrics/rmse/test"), 0, 0.015);
}

/* A split that is drawn gains what it would if it were found. */
static void random_splits_of_two_valued_columns_are_the_best(void **state)
{
    static const char *const models[] = {"tree max_depth=2", "tree max_depth=2 criterion=entropy",
                                         "tree ccp_alpha=0.004",
                                         "boost n_estimators=5 max_depth=2"};
    Session *session = *state;
    session_run(session, "load sample:diabetes; " THREE_GRADES
                         "; derive a = if(bmi > 26, 2, 0); derive b = if(hdl > 50, 2, 0); derive c "
                         "= if(glucose > 90, 2, 0); derive d = if(pressure > 99, 2, 0)");
    for (size_t i = 0; i < 2 * COUNT_OF(models); i++) {
        const char *path = i % 2 ? "metrics/mse/train" : "metrics/logloss/train";
        session_run(session, "target %s; features a b c d",
                    i % 2 ? "progression" : "grade task=classification");
        const double best = fitted(session, models[i / 2], path);
        session_run(session, "set splitter=random; fit");
        assert_near(session_number(session, path), best, 1e-9);
    }
}

static void random_thresholds_smooth_a_noisy_fit(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:diabetes");
    assert_true(held_out_r2(session, "boost splitter=random") >
                held_out_r2(session, "boost") + 0.02);
}

static void write_two_signals(Text *text, size_t row, Rng *)
{
    text_add(text, "%zu,%zu,%zu", row % 2, row / 2 % 2, 10 * (row % 2) + row / 2 % 2);
}

/* The two columns explain variances of 25 and 0.25. */
static void boosting_samples_columns_and_smooths_paths(void **state)
{
    Session *session = *state;
    const char *mse = "metrics/mse/train";
    load_rows(session, "a,b,y", 400, write_two_signals);
    session_run(session, "structure none; target y task=regression");
    size_t strong = 0;
    for (size_t seed = 0; seed < 40; seed++) {
        session_run(session, "option seed=%zu", seed);
        const double left =
            fitted(session, "boost n_estimators=1 learning_rate=1 max_depth=1 max_features=1", mse);
        assert_near(left, left < 1 ? 0.25 : 25, 1e-9);
        strong += left < 1;
    }
    assert_in_range(strong, 10, 30);

    /* A half has 2/3 of its step of 5. A quarter is midway between that and its own 5 +- 0.5. */
    assert_near(fitted(session, "boost n_estimators=1 learning_rate=1 path_smooth=100", mse),
                25.0 / 36 + 1.0 / 16, 1e-9);
}

enum { FILLER_COLUMNS = 597 };

/* The filler's one step is in a single row, too few for a leaf. */
static void write_wide(Text *text, size_t row, Rng *rng)
{
    for (size_t c = 0; c < FILLER_COLUMNS; c++) {
        text_add(text, "%d,", row == c % 300);
    }
    write_large(text, row, rng);
}

/* A short, wide table keeps no histograms. */
static void useless_columns_do_not_change_boosting(void **state)
{
    Session *session = *state;
    Text header = {0};
    for (size_t c = 0; c < FILLER_COLUMNS; c++) {
        text_add(&header, "f%zu,", c);
    }
    text_add(&header, "a,b,c,d,e,y");
    load_rows(session, text_chars(&header), 300, write_wide);
    text_free(&header);
    const char *model = "boost n_estimators=5 subsample=0.8";
    const char *const paths[] = {"metrics/mse/train", "metrics/logloss/train"};
    const char *const targets[] = {"target y", "target c task=classification"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        session_run(session, "%s; features all", targets[i]);
        const double wide = fitted(session, model, paths[i]);
        session_run(session, "features -f*");
        assert_near(fitted(session, model, paths[i]), wide, 0);
    }
}

static void check_path(Session *session, const char *model, const char *param, const char *values)
{
    enum { POINTS = 3 };
    double settings[POINTS];
    double scores[POINTS];
    session_run(session, "scheme kfold 3; model %s; curve %s %s", model, param, values);
    for (size_t i = 0; i < POINTS; i++) {
        const json_t *point = json_array_get(session_json(session, "points"), i);
        settings[i] = json_number_value(json_object_get(point, "value"));
        scores[i] = json_number_value(json_object_get(point, "test"));
    }
    for (size_t i = 0; i < POINTS; i++) {
        session_run(session, "set %s=%g; kfold 3", param, settings[i]);
        assert_near(session_number(session, "metrics/r2/test"), scores[i], 0);
    }
}

static void paths_equal_refitting_under_every_cure(void **state)
{
    Session *session = *state;
    load_rows(session, "a,b,c,d,e,y", 400, write_large);
    check_path(session, "tree prune=reduced_error", "max_depth", "2,5,30");
    check_path(session, "tree prune=chi2", "max_depth", "1,3,30");
    check_path(session, "tree prune=mdl", "max_depth", "1,3,30");
    check_path(session, "tree splitter=random prune=reduced_error", "max_depth", "2,5,30");
    check_path(session, "boost splitter=random max_features=2", "n_estimators", "3,25,60");
    check_path(session, "tree max_depth=9", "ccp_alpha", "0,0.003,0.02");
    check_path(session, "boost early_stopping=yes subsample=0.5", "n_estimators", "3,25,200");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(trees_match_scikit_learn),
        SESSION_TEST(importances_match_scikit_learn),
        SESSION_TEST(boosting_matches_scikit_learn),
        SESSION_TEST(a_tree_prints_its_branches),
        SESSION_TEST(each_cure_beats_the_full_tree),
        SESSION_TEST(early_stopping_beats_running_on),
        SESSION_TEST(tests_of_splits_allow_for_the_search),
        SESSION_TEST(pruning_keeps_an_interaction),
        SESSION_TEST(levels_split_into_sets),
        SESSION_TEST(thresholds_fit_between_any_two_values),
        SESSION_TEST(the_size_of_the_target_changes_nothing),
        SESSION_TEST(an_outlier_does_not_blur_the_other_rows),
        SESSION_TEST(a_thousand_classes_are_told_apart),
        SESSION_TEST(a_class_may_be_missing_from_training),
        SESSION_TEST(a_tree_may_be_as_deep_as_its_rows),
        SESSION_TEST(threads_change_nothing_in_a_large_fit),
        SESSION_TEST(boosting_adds_up_all_its_partitions),
        SESSION_TEST(random_thresholds_interpolate),
        SESSION_TEST(random_splits_of_two_valued_columns_are_the_best),
        SESSION_TEST(random_thresholds_smooth_a_noisy_fit),
        SESSION_TEST(boosting_samples_columns_and_smooths_paths),
        SESSION_TEST(useless_columns_do_not_change_boosting),
        SESSION_TEST(paths_equal_refitting_under_every_cure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
