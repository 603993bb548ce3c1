#include "eval/scorer.h"

#include "eval/ranking.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Values are multiplied by `scale`, a power of two, so that squares neither overflow nor vanish. */
typedef struct {
    double scale, first_target;
    double mean, spread; /* of the targets, less the first; spread is their sum of squares */
    double squared, absolute;
} NumberSums;

typedef struct {
    size_t actual, predicted, hits;
} ClassCounts;

struct Scorer {
    Scoring scoring;
    size_t rows;
    NumberSums numbers;
    ClassCounts *classes;
    double log_loss, brier;
    double *kept; /* absolute errors, or each row's class and then its ranked scores */
    size_t capacity;
};

static bool wants(const Scorer *scorer, MetricSet set)
{
    return (scorer->scoring.wanted & set) != 0;
}

/* Two classes need only the positive one's scores. */
static size_t ranked_classes(const Scoring *scoring)
{
    return scoring->class_count == 2 ? 1 : scoring->class_count;
}

Scoring scoring_of(const Dataset *data, MetricSet wanted, bool probabilities)
{
    return (Scoring){.wanted = wanted & metrics_of_task(data->task),
                     .class_count = data->class_count,
                     .positive = data->positive,
                     .probabilities = probabilities};
}

Scorer *scorer_new(const Scoring *scoring)
{
    Scorer *scorer = mem_small(1, sizeof *scorer);
    scorer->scoring = *scoring;
    scorer->scoring.wanted &=
        metrics_of_task(scoring->class_count ? TASK_CLASSIFICATION : TASK_REGRESSION);
    if (!scoring->probabilities) {
        scorer->scoring.wanted &= ~(METRIC_BIT(METRIC_LOGLOSS) | METRIC_BIT(METRIC_BRIER));
    }
    scorer->classes = mem_small(MAX(scoring->class_count, 1), sizeof *scorer->classes);
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    if (scorer) {
        free(scorer->kept);
        free(scorer->classes);
        free(scorer);
    }
}

VECTORISED static void add_numbers(NumberSums *sums, size_t before, const double *targets,
                                   const double *predictions, size_t rows)
{
    const double scale = sums->scale;
    const double first = sums->first_target;
    double total = 0;
    double squared = 0;
    double absolute = 0;
#pragma omp simd reduction(+ : total, squared, absolute)
    for (size_t i = 0; i < rows; i++) {
        const double miss = (targets[i] - predictions[i]) * scale;
        total += (targets[i] - first) * scale;
        squared += miss * miss;
        absolute += fabs(miss);
    }
    const double mean = total / (double)rows;
    double spread = 0;
#pragma omp simd reduction(+ : spread)
    for (size_t i = 0; i < rows; i++) {
        const double deviation = (targets[i] - first) * scale - mean;
        spread += deviation * deviation;
    }
    const double step = mean - sums->mean;
    const double weight = (double)rows / (double)(before + rows);
    sums->spread += spread + step * step * (double)before * weight;
    sums->mean += step * weight;
    sums->squared += squared;
    sums->absolute += absolute;
}

static void add_regression(Scorer *scorer, const double *targets, const double *predictions,
                           size_t rows)
{
    if (scorer->rows == 0) {
        const double size = vector_largest_size(targets, rows);
        const bool extreme = size > 1e100 || (size < 1e-100 && size >= DBL_MIN);
        scorer->numbers.scale = extreme ? ldexp(1, -ilogb(size)) : 1;
        scorer->numbers.first_target = targets[0];
    }
    add_numbers(&scorer->numbers, scorer->rows, targets, predictions, rows);
    if (wants(scorer, METRIC_BIT(METRIC_MEDAE))) {
        double *misses = scorer->kept + scorer->rows;
#pragma omp simd
        for (size_t i = 0; i < rows; i++) {
            misses[i] = fabs(targets[i] - predictions[i]);
        }
    }
}

static void add_probabilities(Scorer *scorer, const double *targets, const double *predictions,
                              size_t rows)
{
    const size_t width = scorer->scoring.class_count;
    double right[SCORER_RUN];
    double brier = 0;
    for (size_t i = 0; i < rows; i++) {
        const double *scores = predictions + i * width;
        const double given = scores[(size_t)targets[i]];
        double wrong = 0;
        for (size_t c = 0; width > 2 && c < width; c++) {
            wrong += c == (size_t)targets[i] ? 0 : scores[c] * scores[c];
        }
        brier += (1 - given) * (1 - given) + wrong;
        right[i] = MIN(MAX(given, DBL_EPSILON), 1 - DBL_EPSILON);
    }
    scorer->brier += brier;
    if (wants(scorer, METRIC_BIT(METRIC_LOGLOSS))) {
        vector_log(right, right, rows);
        scorer->log_loss -= vector_sum(right, rows);
    }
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
    counts[1].actual += (size_t)actual;
    counts[1].predicted += (size_t)predicted;
    counts[1].hits += (size_t)both;
    counts[0].actual += rows - (size_t)actual;
    counts[0].predicted += rows - (size_t)predicted;
    counts[0].hits += rows - (size_t)(actual + predicted - both);
}

static void add_classification(Scorer *scorer, const double *targets, const double *predictions,
                               size_t rows)
{
    const Scoring *scoring = &scorer->scoring;
    const size_t width = scoring->class_count;
    if (width == 2) {
        count_two_classes(scorer->classes, targets, predictions, rows);
    }
    for (size_t i = 0; width > 2 && i < rows; i++) {
        const size_t actual = (size_t)targets[i];
        const size_t predicted = predicted_class(predictions + i * width, width);
        scorer->classes[actual].actual++;
        scorer->classes[predicted].predicted++;
        scorer->classes[actual].hits += actual == predicted;
    }
    if (wants(scorer, METRIC_BIT(METRIC_LOGLOSS) | METRIC_BIT(METRIC_BRIER))) {
        add_probabilities(scorer, targets, predictions, rows);
    }
    if (wants(scorer, METRIC_BIT(METRIC_AUC) | METRIC_BIT(METRIC_KS))) {
        const size_t ranked = ranked_classes(scoring);
        const double *scores = predictions + (width == 2 ? scoring->positive : 0);
        double *kept = scorer->kept + scorer->rows * (1 + ranked);
        for (size_t i = 0; i < rows; i++) {
            *kept++ = targets[i];
            for (size_t c = 0; c < ranked; c++) {
                *kept++ = scores[i * width + c];
            }
        }
    }
}

bool scorer_add(Scorer *scorer, const double *targets, const double *predictions, size_t rows,
                Error *error)
{
    const size_t classes = scorer->scoring.class_count;
    const size_t needed = (scorer->rows + rows) * (1 + ranked_classes(&scorer->scoring));
    if (wants(scorer, metrics_keeping_rows()) &&
        !mem_reserve((void *)&scorer->kept, &scorer->capacity, needed, sizeof(double), error)) {
        return false;
    }
    for (size_t first = 0; first < rows; first += SCORER_RUN) {
        const size_t run = MIN(rows - first, SCORER_RUN);
        if (classes > 0) {
            add_classification(scorer, targets + first, predictions + first * classes, run);
        } else {
            add_regression(scorer, targets + first, predictions + first, run);
        }
        scorer->rows += run;
    }
    return true;
}

static void finish_regression(Scorer *scorer, double *scores)
{
    const NumberSums *sums = &scorer->numbers;
    const double rows = (double)scorer->rows;
    const double r2 = sums->spread > 0 ? 1 - sums->squared / sums->spread : NAN;
    scores[METRIC_R2] = fabs(r2) < 1e-13 ? 0 : r2; /* the mean itself, but for rounding */
    scores[METRIC_RMSE] = sqrt(sums->squared / rows) / sums->scale;
    scores[METRIC_MSE] = sums->squared / rows / sums->scale / sums->scale;
    scores[METRIC_MAE] = sums->absolute / rows / sums->scale;
    if (wants(scorer, METRIC_BIT(METRIC_MEDAE)) && !isnan(sums->absolute)) {
        scores[METRIC_MEDAE] = select_median(scorer->kept, scorer->rows);
    }
}

static double share(size_t part, size_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

/* As in scikit-learn, macro averages run over the classes that occur or are predicted, and a
 * share of nothing counts as 0. */
static void finish_counts(const Scorer *scorer, double *scores)
{
    const Scoring *scoring = &scorer->scoring;
    const bool two = scoring->class_count == 2;
    double hits = 0, balanced = 0, precision = 0, recall = 0, f1 = 0;
    size_t present = 0, averaged = 0;
    for (size_t c = 0; c < scoring->class_count; c++) {
        const ClassCounts *counts = &scorer->classes[c];
        hits += (double)counts->hits;
        present += counts->actual > 0;
        balanced += share(counts->hits, counts->actual);
        if (two ? c == scoring->positive : counts->actual + counts->predicted > 0) {
            averaged++;
            precision += share(counts->hits, counts->predicted);
            recall += share(counts->hits, counts->actual);
            f1 += share(2 * counts->hits, counts->actual + counts->predicted);
        }
    }
    scores[METRIC_ACCURACY] = hits / (double)scorer->rows;
    scores[METRIC_BALANCED_ACCURACY] = present > 1 ? balanced / (double)present : NAN;
    if (!two || scorer->classes[scoring->positive].actual > 0) {
        scores[METRIC_PRECISION] = precision / (double)averaged;
        scores[METRIC_RECALL] = recall / (double)averaged;
        scores[METRIC_F1] = f1 / (double)averaged;
    }
}

/* Each class against the rest. */
static bool finish_ranks(const Scorer *scorer, double *scores, Error *error)
{
    const Scoring *scoring = &scorer->scoring;
    const size_t ranked = ranked_classes(scoring);
    const size_t rows = scorer->rows;
    double *sides = mem_array(rows, sizeof *sides, error);
    Separation total = {0};
    size_t counted = 0;
    bool ok = sides != NULL;
    for (size_t c = 0; ok && c < ranked; c++) {
        const size_t class = ranked == 1 ? scoring->positive : c;
        const size_t members = scorer->classes[class].actual;
        if (members == 0 || members == rows) {
            continue;
        }
        for (size_t i = 0, inside = 0; i < rows; i++) {
            const double *row = scorer->kept + i * (1 + ranked);
            const size_t member = (uint32_t)row[0] == class;
            sides[member * inside + (1 - member) * (members + i - inside)] = row[1 + c];
            inside += member;
        }
        Separation separation = {0};
        ok = rank_separation(sides, members, sides + members, rows - members, &separation, error);
        total.auc += separation.auc;
        total.ks += separation.ks;
        counted++;
    }
    if (counted == ranked || (counted > 0 && !scoring->every_class)) {
        scores[METRIC_AUC] = total.auc / (double)counted;
        scores[METRIC_KS] = total.ks / (double)counted;
    }
    free(sides);
    return ok;
}

bool scorer_finish(Scorer *scorer, double scores[METRIC_LIMIT], Error *error)
{
    const size_t classes = scorer->scoring.class_count;
    bool ok = true;
    vector_fill(NAN, scores, METRIC_LIMIT);
    if (scorer->rows > 0 && classes == 0) {
        finish_regression(scorer, scores);
    } else if (scorer->rows > 0) {
        finish_counts(scorer, scores);
        scores[METRIC_LOGLOSS] = scorer->log_loss / (double)scorer->rows;
        scores[METRIC_BRIER] = scorer->brier / (double)scorer->rows;
        ok = !wants(scorer, METRIC_BIT(METRIC_AUC) | METRIC_BIT(METRIC_KS)) ||
             finish_ranks(scorer, scores, error);
    }
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        scores[m] = wants(scorer, METRIC_BIT(m)) ? scores[m] : NAN;
    }
    scorer->rows = 0;
    scorer->numbers = (NumberSums){0};
    scorer->log_loss = scorer->brier = 0;
    memset(scorer->classes, 0, classes * sizeof *scorer->classes);
    return ok;
}
