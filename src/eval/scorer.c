#include "eval/scorer.h"

#include "eval/ranking.h"
#include "num/deviance.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct Scorer {
    Scoring scoring;
    Decision decision;
    unsigned bases; /* of the wanted metrics */
    ScoreTotals totals;
    double first_target, mean; /* of the targets less the first, scaled */
    size_t size;               /* rows, whatever their weights */
    double *misses, *miss_weights;
    size_t miss_capacity, weight_capacity;
    RankedRows *ranked; /* NULL unless it is needed */
};

/* At most SCORER_RUN rows. */
typedef struct {
    const double *targets, *predictions;
    const double *weights; /* or NULL */
    size_t size;
    double weight; /* of them all */
} Piece;

static_assert((size_t)SCORER_RUN <= (size_t)DEVIANCE_RUN);

static double weighted_sum(const Piece *piece, const double *values)
{
    return piece->weights ? vector_dot(piece->weights, values, piece->size)
                          : vector_sum(values, piece->size);
}

Scoring scoring_of(const Dataset *data, MetricSet wanted, bool probabilities)
{
    return (Scoring){.wanted = wanted & metrics_of_task(data->task),
                     .class_count = data->class_count,
                     .positive = data->positive,
                     .costs = data->costs,
                     .deviance_power = data->deviance_power,
                     .pinball_quantile = data->pinball_quantile,
                     .probabilities = probabilities};
}

void scorer_decide(Scorer *scorer, const Decision *decision)
{
    scorer->decision = *decision;
}

void scorer_add_bounds(Scorer *scorer, double target, double low, double high, double weight)
{
    totals_add_bounds(&scorer->totals, target, low, high, weight);
}

void scorer_clear(Scorer *scorer)
{
    totals_clear(&scorer->totals);
    scorer->mean = 0;
    scorer->size = 0;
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
        scorer->ranked = ranked_new(scoring->class_count, scoring->positive, scoring->expected_rows,
                                    scorer->scoring.wanted & METRIC_BIT(METRIC_AVERAGE_PRECISION));
    }
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    if (scorer) {
        ranked_free(scorer->ranked);
        free(scorer->misses);
        free(scorer->miss_weights);
        free(scorer->totals.classes);
        free(scorer);
    }
}

ALWAYS_INLINE void sum_numbers(Scorer *scorer, const Piece *piece, const double *weights)
{
    const double *targets = piece->targets;
    const double *predictions = piece->predictions;
    const size_t rows = piece->size;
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
        const double weight = weights ? weights[i] : 1;
        total += weight * (targets[i] - first) * scale;
        squared += weight * miss * miss;
        missed += weight * miss;
        absolute += weight * fabs(miss);
    }
    const double mean = total / piece->weight;
    double spread = 0;
#pragma omp simd reduction(+ : spread)
    for (size_t i = 0; i < rows; i++) {
        const double deviation = (targets[i] - first) * scale - mean;
        spread += (weights ? weights[i] : 1) * deviation * deviation;
    }
    const double step = mean - scorer->mean;
    const double weight = piece->weight / (totals->rows + piece->weight);
    totals->spread += spread + step * step * totals->rows * weight;
    scorer->mean += step * weight;
    totals->mean = first + scorer->mean / scale;
    totals->squared += squared;
    totals->missed += missed;
    totals->absolute += absolute;
}

VECTORISED static void add_numbers(Scorer *scorer, const Piece *piece)
{
    if (piece->weights) {
        sum_numbers(scorer, piece, piece->weights);
    } else {
        sum_numbers(scorer, piece, nullptr);
    }
}

/* A negative prediction counts as 0. */
VECTORISED static double squared_log_errors(const Piece *piece, double *errors)
{
    const double *targets = piece->targets;
    const double *predictions = piece->predictions;
    size_t undefined = 0;
    for (size_t i = 0; i < piece->size; i++) {
        undefined += (targets[i] < 0) | !(predictions[i] < INFINITY);
        errors[i] = (1 + MAX(predictions[i], 0)) / (1 + targets[i]);
    }
    if (undefined > 0) {
        return NAN;
    }
    vector_log(errors, errors, piece->size);
    vector_multiply(errors, errors, errors, piece->size);
    return weighted_sum(piece, errors);
}

/* Each is given up at the first row that leaves it undefined. */
VECTORISED static void add_relative_errors(Scorer *scorer, const Piece *piece)
{
    ScoreTotals *totals = &scorer->totals;
    double errors[SCORER_RUN];
    if (scorer->bases & FROM_RATIOS && isfinite(totals->relative)) {
        for (size_t i = 0; i < piece->size; i++) {
            errors[i] = fabs((piece->predictions[i] - piece->targets[i]) / piece->targets[i]);
        }
        totals->relative += weighted_sum(piece, errors);
    }
    if (scorer->bases & FROM_LOGS && isfinite(totals->log_squared)) {
        totals->log_squared += squared_log_errors(piece, errors);
    }
    if (scorer->bases & FROM_DEVIANCES && isfinite(totals->deviance)) {
        unit_deviances(fmax(scorer->scoring.deviance_power, 1), piece->targets, piece->predictions,
                       piece->size, errors);
        totals->deviance += weighted_sum(piece, errors);
    }
}

static bool keep_misses(Scorer *scorer, const Piece *piece, Error *error)
{
    const size_t room = MAX(scorer->size + piece->size, scorer->scoring.expected_rows);
    if (!mem_reserve((void *)&scorer->misses, &scorer->miss_capacity, room, sizeof(double),
                     error) ||
        (piece->weights && !mem_reserve((void *)&scorer->miss_weights, &scorer->weight_capacity,
                                        room, sizeof(double), error))) {
        return false;
    }
    double *misses = scorer->misses + scorer->size;
#pragma omp simd
    for (size_t i = 0; i < piece->size; i++) {
        misses[i] = fabs(piece->targets[i] - piece->predictions[i]);
    }
    if (piece->weights) {
        memcpy(scorer->miss_weights + scorer->size, piece->weights, piece->size * sizeof(double));
    }
    return true;
}

static bool add_regression(Scorer *scorer, const Piece *piece, Error *error)
{
    if (scorer->size == 0) {
        const double size = vector_max_abs(piece->targets, piece->size);
        const bool extreme = size > 1e100 || (size < 1e-100 && size >= DBL_MIN);
        const double quantile = scorer->scoring.pinball_quantile;
        scorer->totals.scale = extreme ? ldexp(1, -ilogb(size)) : 1;
        scorer->totals.quantile = quantile > 0 ? quantile : 0.5;
        scorer->first_target = piece->targets[0];
    }
    add_numbers(scorer, piece);
    add_relative_errors(scorer, piece);
    return !(scorer->bases & FROM_MEDIAN) || keep_misses(scorer, piece, error);
}

VECTORISED static void add_probabilities(ScoreTotals *totals, const Piece *piece)
{
    const double *targets = piece->targets;
    const double *predictions = piece->predictions;
    const size_t rows = piece->size;
    const size_t width = totals->class_count;
    double right[SCORER_RUN];
    double briers[SCORER_RUN];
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
        briers[i] = (1 - given) * (1 - given) + wrong;
        right[i] = MIN(MAX(given, DBL_EPSILON), 1 - DBL_EPSILON);
    }
    vector_log(right, right, rows);
    totals->brier += weighted_sum(piece, briers);
    totals->log_loss -= weighted_sum(piece, right);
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

static void count_classes(ClassCounts *counts, size_t width, const Decision *decision,
                          const Piece *piece)
{
    for (size_t i = 0; i < piece->size; i++) {
        const size_t actual = (size_t)piece->targets[i];
        const size_t predicted = decision_class(decision, piece->predictions + i * width, width);
        const double weight = piece->weights ? piece->weights[i] : 1;
        counts[actual].actual += weight;
        counts[predicted].predicted += weight;
        counts[actual].hits += (actual == predicted) * weight;
    }
}

static void add_sets(ScoreTotals *totals, const Decision *decision, const Piece *piece)
{
    const size_t width = totals->class_count;
    for (size_t i = 0; i < piece->size; i++) {
        const double weight = piece->weights ? piece->weights[i] : 1;
        const double *scores = piece->predictions + i * width;
        const size_t likeliest = predicted_class(scores, width);
        totals->bounded += weight;
        for (size_t c = 0; c < width; c++) {
            const bool included = decision_includes(decision, scores, likeliest, c);
            totals->width += included ? weight : 0;
            totals->covered += included && c == (size_t)piece->targets[i] ? weight : 0;
        }
    }
}

static double cost_of(const Piece *piece, Decision decision, const Scoring *scoring)
{
    decision.has_threshold |= decision.for_cost_alone;
    double cost = 0;
    for (size_t i = 0; i < piece->size; i++) {
        const size_t actual = (size_t)piece->targets[i];
        if (decision_class(&decision, piece->predictions + 2 * i, 2) != actual) {
            cost +=
                (piece->weights ? piece->weights[i] : 1) *
                (actual == scoring->positive ? scoring->costs.miss : scoring->costs.false_alarm);
        }
    }
    return cost;
}

static bool add_classification(Scorer *scorer, const Piece *piece, Error *error)
{
    ScoreTotals *totals = &scorer->totals;
    if (totals->class_count == 2 && !piece->weights && !scorer->decision.has_threshold) {
        count_two_classes(totals->classes, piece->targets, piece->predictions, piece->size);
    } else {
        count_classes(totals->classes, totals->class_count, &scorer->decision, piece);
    }
    totals->cost += costs_are_set(&scorer->scoring.costs)
                        ? cost_of(piece, scorer->decision, &scorer->scoring)
                        : NAN;
    if (scorer->decision.has_sets) {
        add_sets(totals, &scorer->decision, piece);
    }
    if (scorer->bases & FROM_PROBABILITIES) {
        add_probabilities(totals, piece);
    }
    return !scorer->ranked || ranked_add(scorer->ranked, piece->targets, piece->predictions,
                                         piece->weights, piece->size, error);
}

bool scorer_add(Scorer *scorer, const double *targets, const double *predictions,
                const double *weights, size_t rows, Error *error)
{
    const size_t classes = scorer->scoring.class_count;
    bool ok = true;
    for (size_t first = 0; ok && first < rows; first += SCORER_RUN) {
        const size_t size = MIN(rows - first, SCORER_RUN);
        const Piece piece = {.targets = targets + first,
                             .predictions = predictions + first * MAX(classes, 1),
                             .weights = weights ? weights + first : nullptr,
                             .size = size,
                             .weight = weights ? vector_sum(weights + first, size) : (double)size};
        ok = classes > 0 ? add_classification(scorer, &piece, error)
                         : add_regression(scorer, &piece, error);
        scorer->totals.rows += piece.weight;
        scorer->size += size;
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
            isnan(totals->absolute)
                ? NAN
                : select_weighted_median(scorer->misses, scorer->miss_weights, scorer->size);
    }
    Separation separation = {NAN, NAN, NAN};
    const bool ok = !scorer->ranked || ranked_finish(scorer->ranked, scoring->every_class,
                                                     &separation, scoring->job, error);
    totals->auc = separation.auc;
    totals->ks = separation.ks;
    totals->average_precision = separation.average_precision;
    metrics_compute(scoring->wanted, totals, scores);
    scorer_clear(scorer);
    return ok;
}
