/* Metrics against scikit-learn 1.9 and SciPy's ks_2samp. */
#include "support/session.h"

#include "base/random.h"
#include "eval/scorer.h"

#include <math.h>

static const double number_targets[] = {3, -0.5, 2, 7, 4.2, 1};
static const double number_guesses[] = {2.5, 0, 2.1, 8, 3, 1.4};
static const double two_targets[] = {0, 0, 1, 1, 0, 1, 0, 0};
static const double two_guesses[] = {.9, .1, .6, .4, .6, .4, .2, .8, .3, .7, .1, .9, .5, .5, 0, 1};
static const double three_targets[] = {0, 1, 2, 2, 1, 0, 0};
static const double three_guesses[] = {.7, .2, .1, .3, .4, .3, .2, .5, .3,  .4, .3,
                                       .3, .1, .8, .1, .2, .6, .2, .5, .25, .25};

typedef struct {
    double of[METRIC_LIMIT];
} Scores;

static Scoring scoring_for(size_t classes, size_t positive)
{
    return (Scoring){
        .wanted = UINT32_MAX, .class_count = classes, .positive = positive, .probabilities = true};
}

static Scores score(Scoring scoring, const double *targets, const double *guesses, size_t rows)
{
    Scores scores;
    Scorer *scorer = scorer_new(&scoring);
    assert_true(scorer_add(scorer, targets, guesses, nullptr, rows, &(Error){0}));
    assert_true(scorer_finish(scorer, scores.of, &(Error){0}));
    scorer_free(scorer);
    return scores;
}

/* In the order of the list, for one task; the other task's are undefined. */
static void check_scores(Scores scores, Task task, const double *expected)
{
    for (size_t m = 0; metrics[m]; m++) {
        if (m == METRIC_COST || metrics[m]->basis == FROM_BOUNDS) {
            assert_true(isnan(scores.of[m])); /* without costs or intervals */
        } else if (metrics[m]->task == task && isnan(*expected)) {
            assert_true(isnan(scores.of[m]));
            expected++;
        } else if (metrics[m]->task == task) {
            assert_near(scores.of[m], *expected++, 1e-12);
        } else {
            assert_true(isnan(scores.of[m]));
        }
    }
}

static void numbers_score_as_in_scikit_learn(void **state)
{
    check_scores(score(scoring_for(0, 0), number_targets, number_guesses, 6), TASK_REGRESSION,
                 (double[]){0.9096149188665537, 0.7199537022151726, 0.5183333333333334,
                            0.6166666666666667, 0.5, NAN, 0.308333333333333, 0.05,
                            0.340873015873016, NAN});
}

static void classes_score_as_in_scikit_learn(void **state)
{
    check_scores(score(scoring_for(2, 1), two_targets, two_guesses, 8), TASK_CLASSIFICATION,
                 (double[]){0.625, 19. / 30, 0.5, 2. / 3, 4. / 7, 19. / 30, 7. / 15,
                            4.9752192890341, 0.29, 0.531746031746032, 0.258198889747161, 0.6});
    check_scores(score(scoring_for(2, 0), two_targets, two_guesses, 8), TASK_CLASSIFICATION,
                 (double[]){0.625, 19. / 30, 0.75, 0.6, 2. / 3, 19. / 30, 7. / 15, 4.9752192890341,
                            0.29, 0.768333333333333, 0.258198889747161, 0.666666666666667});
    check_scores(score(scoring_for(3, 2), three_targets, three_guesses, 7), TASK_CLASSIFICATION,
                 (double[]){4. / 7, 5. / 9, 7. / 18, 5. / 9, 4. / 9, 0.8305555555556,
                            0.6888888888889, 0.8866628469676, 0.525, 0.75, 0.396928310067868,
                            0.783333333333333});
}

static void what_is_undefined_is_not_a_number(void **state)
{
    const Scores constant = score(scoring_for(0, 0), (double[]){0.1, 0.1, 0.1}, number_guesses, 3);
    assert_true(isnan(constant.of[METRIC_R2]) && isfinite(constant.of[METRIC_MSE]));

    const Scores negatives = score(scoring_for(2, 1), two_targets, two_guesses, 2);
    assert_true(isnan(negatives.of[METRIC_AUC]) && isnan(negatives.of[METRIC_RECALL]));
    assert_near(negatives.of[METRIC_ACCURACY], 1, 0);

    Scoring scoring = scoring_for(3, 2);
    assert_near(score(scoring, three_targets, three_guesses, 2).of[METRIC_AUC], 1, 0);
    scoring.every_class = true;
    scoring.probabilities = false;
    const Scores strict = score(scoring, three_targets, three_guesses, 2);
    assert_true(isnan(strict.of[METRIC_AUC]) && isnan(strict.of[METRIC_LOGLOSS]) &&
                isnan(strict.of[METRIC_BRIER]));
}

static void units_and_offsets_do_not_matter(void **state)
{
    static const double changes[][2] = {{1e200, 0}, {1e-200, 0}, {1, 1e9}};
    for (size_t c = 0; c < COUNT_OF(changes); c++) {
        double targets[6], guesses[6];
        for (size_t i = 0; i < 6; i++) {
            targets[i] = number_targets[i] * changes[c][0] + changes[c][1];
            guesses[i] = number_guesses[i] * changes[c][0] + changes[c][1];
        }
        const Scores scores = score(scoring_for(0, 0), targets, guesses, 6);
        assert_near(scores.of[METRIC_R2], 0.9096149188665537, 1e-7);
        assert_near(scores.of[METRIC_RMSE] / changes[c][0], 0.7199537022151726, 1e-6);
    }
}

static void pieces_score_as_the_whole_does(void **state)
{
    enum { ROWS = 3000 };
    static double targets[ROWS], guesses[3 * ROWS];
    for (size_t classes = 0; classes <= 3; classes += classes == 0 ? 2 : 1) {
        const size_t width = MAX(classes, 1);
        Rng rng = {classes};
        for (size_t i = 0; i < ROWS * width; i++) {
            targets[i / width] = classes ? rng_below(&rng, classes) : exp(rng_normal(&rng));
            guesses[i] = (1 + rng_below(&rng, 50)) / 50.0;
        }
        const Scoring scoring = scoring_for(classes, 1);
        const Scores whole = score(scoring, targets, guesses, ROWS);
        Scorer *scorer = scorer_new(&scoring);
        for (size_t first = 0, size = 0; first < ROWS; first += size) {
            size = rng_below(&rng, 700);
            size = MIN(size, ROWS - first);
            assert_true(scorer_add(scorer, targets + first, guesses + first * width, nullptr, size,
                                   &(Error){0}));
        }
        Scores pieces;
        assert_true(scorer_finish(scorer, pieces.of, &(Error){0}));
        for (size_t m = 0; metrics[m]; m++) {
            if (m < METRIC_COST && (metrics[m]->task == TASK_REGRESSION) == (classes == 0)) {
                assert_near(pieces.of[m], whole.of[m], 1e-12);
            }
        }
        scorer_free(scorer);
    }
}

/* Class 1 against class 0, from every pair of rows and every threshold. */
static void check_ranks(const double *targets, const double *guesses, size_t rows)
{
    double sizes[2] = {0}, wins = 0, widest = 0;
    for (size_t i = 0; i < rows; i++) {
        sizes[(size_t)targets[i]]++;
    }
    for (size_t i = 0; i < rows; i++) {
        double reached[2] = {0};
        for (size_t j = 0; j < rows; j++) {
            const double own = guesses[2 * i + 1], other = guesses[2 * j + 1];
            reached[(size_t)targets[j]] += other <= own;
            wins += targets[i] > targets[j] ? (own > other) + (own == other) / 2.0 : 0;
        }
        widest = fmax(widest, fabs(reached[0] / sizes[0] - reached[1] / sizes[1]));
    }
    const Scores scores = score(scoring_for(2, 1), targets, guesses, rows);
    assert_near(scores.of[METRIC_AUC], wins / sizes[0] / sizes[1], 1e-12);
    assert_near(scores.of[METRIC_KS], widest, 1e-12);
}

static void ranks_count_every_pair_however_scores_crowd(void **state)
{
    enum { MOST_ROWS = 700 };
    static const double oddities[] = {-INFINITY, INFINITY, 0, -0.0, 1e-310, 1e308, -1e308};
    static double targets[MOST_ROWS], guesses[2 * MOST_ROWS];
    Rng rng = {0};
    for (size_t trial = 0; trial < 120; trial++) {
        const size_t rows = 2 + rng_below(&rng, trial % 3 ? 12 : MOST_ROWS - 2);
        const double positives = rng_uniform(&rng);
        for (size_t i = 0; i < rows; i++) {
            targets[i] = i < 2 ? (double)i : rng_uniform(&rng) < positives;
            const double z = rng_normal(&rng) + targets[i];
            const double shapes[] = {z, round(z), 1 / (1 + exp(-30 * z)), 0.5,
                                     z > 0 ? z : oddities[rng_below(&rng, COUNT_OF(oddities))]};
            guesses[2 * i + 1] = shapes[trial % COUNT_OF(shapes)];
        }
        check_ranks(targets, guesses, rows);
    }
    guesses[1] = NAN;
    assert_true(isnan(score(scoring_for(2, 1), targets, guesses, 2).of[METRIC_AUC]));
}

static void a_weight_scores_as_copies_do(void **state)
{
    enum { ROWS = 1500 };
    static double targets[ROWS], guesses[3 * ROWS], weights[ROWS];
    for (size_t classes = 0; classes <= 3; classes += classes == 0 ? 2 : 1) {
        const size_t width = MAX(classes, 1);
        const Scoring scoring = scoring_for(classes, 1);
        Scorer *copies = scorer_new(&scoring);
        Scorer *weighted = scorer_new(&scoring);
        Rng rng = {classes};
        for (size_t i = 0; i < ROWS; i++) {
            targets[i] = classes ? rng_below(&rng, classes) : 0.1 + rng_uniform(&rng);
            for (size_t c = 0; c < width; c++) {
                guesses[i * width + c] = (1 + rng_below(&rng, 50)) / 51.0;
            }
            weights[i] = 0;
            for (size_t copy = 1 + rng_below(&rng, 4); copy > 0; copy--) {
                weights[i] += 0.37;
                assert_true(
                    scorer_add(copies, targets + i, guesses + i * width, nullptr, 1, &(Error){0}));
            }
        }
        Scores expected, found;
        assert_true(scorer_add(weighted, targets, guesses, weights, ROWS, &(Error){0}));
        assert_true(scorer_finish(copies, expected.of, &(Error){0}));
        assert_true(scorer_finish(weighted, found.of, &(Error){0}));
        for (size_t m = 0; m <= METRIC_RMSLE; m++) {
            if ((metrics[m]->task == TASK_REGRESSION) == (classes == 0)) {
                assert_near(found.of[m], expected.of[m], 1e-10);
            }
        }
        scorer_free(copies);
        scorer_free(weighted);
    }
}

static void positive_numbers_score_as_in_scikit_learn(void **state)
{
    static const double targets[] = {3, 0.5, 2, 7, 4.2, 1};
    static const double guesses[] = {2.5, 0.2, 2.1, 8, 3, 1.4};
    static const double deviances[][2] = {
        {1, 0.183173705598767}, {1.5, 0.176393054254342}, {2, 0.24179197826417}};
    Scoring scoring = scoring_for(0, 0);
    scoring.pinball_quantile = 0.9;
    for (size_t d = 0; d < COUNT_OF(deviances); d++) {
        scoring.deviance_power = deviances[d][0];
        const Scores scores = score(scoring, targets, guesses, 6);
        assert_near(scores.of[METRIC_DEVIANCE], deviances[d][1], 1e-12);
        assert_near(scores.of[METRIC_PINBALL], 0.325, 1e-12);
        assert_near(scores.of[METRIC_MAPE], 0.274206349206349, 1e-12);
        assert_near(scores.of[METRIC_RMSLE], 0.175427026908578, 1e-12);
    }
    const Scores zero = score(scoring_for(0, 0), (double[]){0, 0}, (double[]){0, 2}, 2);
    assert_near(zero.of[METRIC_DEVIANCE], 2, 1e-12);
    assert_true(isnan(zero.of[METRIC_MAPE]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_score_as_in_scikit_learn),
        cmocka_unit_test(positive_numbers_score_as_in_scikit_learn),
        cmocka_unit_test(a_weight_scores_as_copies_do),
        cmocka_unit_test(classes_score_as_in_scikit_learn),
        cmocka_unit_test(what_is_undefined_is_not_a_number),
        cmocka_unit_test(units_and_offsets_do_not_matter),
        cmocka_unit_test(pieces_score_as_the_whole_does),
        cmocka_unit_test(ranks_count_every_pair_however_scores_crowd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
