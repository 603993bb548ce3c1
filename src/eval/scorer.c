#include "eval/scorer.h"

#include "eval/ranking.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct Scorer {
    Scoring scoring;
    unsigned bases; /* of the wanted metrics */
    ScoreTotals totals;
    double first_target, mean; /* of the targets less the first, scaled */
    double *misses;
    size_t miss_capacity;
    RankedRows *ranked; /* NULL unless it is needed */
};

Scoring scoring_of(const Dataset *data, MetricSet wanted, bool probabilities)
{
    return (Scoring){.wanted = wanted & metrics_of_task(data->task),
                     .class_count = data->class_count,
                     .positive = data->positive,
                     .probabilities = probabilities};
}

void scorer_clear(Scorer *scorer)
{
    totals_clear(&scorer->totals);
    scorer->mean = 0;
}

const ScoreTotals *scorer_totals(const Scorer *scorer)
{
    return &scorer->totals;
}

Scorer *scorer_new(const Scoring *scoring)
{
    Scorer *scorer = mem_small(1, sizeof *scorer);
    scorer->scoring = *scoring;
    scorer->scoring.wanted &=
        metrics_of_task(scoring->class_count ? TASK_CLASSIFICATION : TASK_REGRESSION);
    if (!scoring->probabilities) {
        scorer->scoring.wanted &= ~metrics_from(FROM_PROBABILITIES);
    }
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        scorer->bases |= scorer->scoring.wanted & METRIC_BIT(m) ? metrics[m]->basis : 0;
    }
    scorer->totals = (ScoreTotals){.classes = mem_small(scoring->class_count, sizeof(ClassCounts)),
                                   .class_count = scoring->class_count,
                                   .positive = scoring->positive};
    if (scorer->bases & FROM_RANKS) {
        scorer->ranked =
            ranked_new(scoring->class_count, scoring->positive, scoring->expected_rows);
    }
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    if (scorer) {
        ranked_free(scorer->ranked);
        free(scorer->misses);
        free(scorer->totals.classes);
        free(scorer);
    }
}

VECTORISED static void add_numbers(Scorer *scorer, const double *targets, const double *predictions,
                                   size_t rows)
{
    ScoreTotals *totals = &scorer->totals;
    const double scale = totals->scale;
    const double first = scorer->first_target;
    double total = 0;
    double squared = 0;
    double missed = 0;
    double absolute = 0;
#pragma omp simd reduction(+ : total, squared, missed, absolute)
    for (size_t i = 0; i < rows; i++) {
        const double miss = (targets[i] - predictions[i]) * scale;
        total += (targets[i] - first) * scale;
        squared += miss * miss;
        missed += miss;
        absolute += fabs(miss);
    }
    const double mean = total / (double)rows;
    double spread = 0;
#pragma omp simd reduction(+ : spread)
    for (size_t i = 0; i < rows; i++) {
        const double deviation = (targets[i] - first) * scale - mean;
        spread += deviation * deviation;
    }
    const double step = mean - scorer->mean;
    const double weight = (double)rows / (totals->rows + (double)rows);
    totals->spread += spread + step * step * totals->rows * weight;
    scorer->mean += step * weight;
    totals->mean = first + scorer->mean / scale;
    totals->squared += squared;
    totals->missed += missed;
    totals->absolute += absolute;
}

static bool add_regression(Scorer *scorer, const double *targets, const double *predictions,
                           size_t rows, Error *error)
{
    const size_t before = (size_t)scorer->totals.rows;
    if (before == 0) {
        const double size = vector_max_abs(targets, rows);
        const bool extreme = size > 1e100 || (size < 1e-100 && size >= DBL_MIN);
        scorer->totals.scale = extreme ? ldexp(1, -ilogb(size)) : 1;
        scorer->first_target = targets[0];
    }
    add_numbers(scorer, targets, predictions, rows);
    if (!(scorer->bases & FROM_MEDIAN)) {
        return true;
    }
    if (!mem_reserve((void *)&scorer->misses, &scorer->miss_capacity,
                     MAX(before + rows, scorer->scoring.expected_rows), sizeof(double), error)) {
        return false;
    }
    double *misses = scorer->misses + before;
#pragma omp simd
    for (size_t i = 0; i < rows; i++) {
        misses[i] = fabs(targets[i] - predictions[i]);
    }
    return true;
}

VECTORISED static void add_probabilities(ScoreTotals *totals, const double *targets,
                                         const double *predictions, size_t rows)
{
    const size_t width = totals->class_count;
    double right[SCORER_RUN];
    double brier = 0;
    for (size_t i = 0; i < rows; i++) {
        const double *scores = predictions + i * width;
        const size_t actual = (size_t)targets[i];
        const double given = scores[actual];
        double wrong = 0;
        if (width > 2) {
#pragma omp simd reduction(+ : wrong)
            for (size_t c = 0; c < width; c++) {
                const double score = scores[c];
                wrong += c == actual ? 0 : score * score;
            }
        }
        brier += (1 - given) * (1 - given) + wrong;
        right[i] = MIN(MAX(given, DBL_EPSILON), 1 - DBL_EPSILON);
    }
    vector_log(right, right, rows);
    totals->brier += brier;
    totals->log_loss -= vector_sum(right, rows);
}

VECTORISED static void count_two_classes(ClassCounts *counts, const double *targets,
                                         const double *predictions, size_t rows)
{
    double actual = 0;
    double predicted = 0;
    double both = 0;
#pragma omp simd reduction(+ : actual, predicted, both)
    for (size_t i = 0; i < rows; i++) {
        const double second = predictions[2 * i + 1] > predictions[2 * i] ? 1 : 0;
        actual += targets[i];
        predicted += second;
        both += targets[i] * second;
    }
    counts[1].actual += actual;
    counts[1].predicted += predicted;
    counts[1].hits += both;
    counts[0].actual += (double)rows - actual;
    counts[0].predicted += (double)rows - predicted;
    counts[0].hits += (double)rows - (actual + predicted - both);
}

static void count_many_classes(ClassCounts *counts, size_t width, const double *targets,
                               const double *predictions, size_t rows)
{
    for (size_t i = 0; i < rows; i++) {
        const size_t actual = (size_t)targets[i];
        const size_t predicted = predicted_class(predictions + i * width, width);
        counts[actual].actual++;
        counts[predicted].predicted++;
        counts[actual].hits += actual == predicted;
    }
}

static bool add_classification(Scorer *scorer, const double *targets, const double *predictions,
                               size_t rows, Error *error)
{
    ScoreTotals *totals = &scorer->totals;
    if (totals->class_count == 2) {
        count_two_classes(totals->classes, targets, predictions, rows);
    } else {
        count_many_classes(totals->classes, totals->class_count, targets, predictions, rows);
    }
    if (scorer->bases & FROM_PROBABILITIES) {
        add_probabilities(totals, targets, predictions, rows);
    }
    return !scorer->ranked || ranked_add(scorer->ranked, targets, predictions, rows, error);
}

bool scorer_add(Scorer *scorer, const double *targets, const double *predictions, size_t rows,
                Error *error)
{
    const size_t classes = scorer->scoring.class_count;
    bool ok = true;
    for (size_t first = 0; ok && first < rows; first += SCORER_RUN) {
        const size_t run = MIN(rows - first, SCORER_RUN);
        ok = classes > 0 ? add_classification(scorer, targets + first,
                                              predictions + first * classes, run, error)
                         : add_regression(scorer, targets + first, predictions + first, run, error);
        scorer->totals.rows += (double)run;
        ok = ok && job_check(scorer->scoring.job, error);
    }
    return ok;
}

bool scorer_finish(Scorer *scorer, double scores[METRIC_LIMIT], Error *error)
{
    const Scoring *scoring = &scorer->scoring;
    ScoreTotals *totals = &scorer->totals;
    if (scorer->bases & FROM_MEDIAN) {
        totals->median_miss =
            isnan(totals->absolute) ? NAN : select_median(scorer->misses, (size_t)totals->rows);
    }
    Separation separation = {NAN, NAN};
    const bool ok = !scorer->ranked || ranked_finish(scorer->ranked, scoring->every_class,
                                                     &separation, scoring->job, error);
    totals->auc = separation.auc;
    totals->ks = separation.ks;
    metrics_compute(scoring->wanted, totals, scores);
    scorer_clear(scorer);
    return ok;
}
