/* The kinds of score. Each is a formula over the totals that scorer.h gathers. */
#pragma once

#include "model/loss.h"

/* In the order in which they are shown. metric.c defines each. Recovery files hold these numbers,
 * so new ones go last. */
#define EACH_METRIC(X)                                                                             \
    X(METRIC_R2)                                                                                   \
    X(METRIC_RMSE)                                                                                 \
    X(METRIC_MSE)                                                                                  \
    X(METRIC_MAE)                                                                                  \
    X(METRIC_MEDAE)                                                                                \
    X(METRIC_ACCURACY)                                                                             \
    X(METRIC_BALANCED_ACCURACY)                                                                    \
    X(METRIC_PRECISION)                                                                            \
    X(METRIC_RECALL)                                                                               \
    X(METRIC_F1)                                                                                   \
    X(METRIC_AUC)                                                                                  \
    X(METRIC_KS)                                                                                   \
    X(METRIC_LOGLOSS)                                                                              \
    X(METRIC_BRIER)                                                                                \
    X(METRIC_AVERAGE_PRECISION)                                                                    \
    X(METRIC_MCC)                                                                                  \
    X(METRIC_SPECIFICITY)                                                                          \
    X(METRIC_DEVIANCE)                                                                             \
    X(METRIC_PINBALL)                                                                              \
    X(METRIC_BIAS)                                                                                 \
    X(METRIC_MAPE)                                                                                 \
    X(METRIC_RMSLE)                                                                                \
    X(METRIC_COST)                                                                                 \
    X(METRIC_COVERAGE)                                                                             \
    X(METRIC_WIDTH)

#define METRIC_ENUMERATOR(id) id,
typedef enum { EACH_METRIC(METRIC_ENUMERATOR) METRIC_LIMIT } MetricId;

/* The part of the totals that a metric reads. The dearer ones are set only if they are wanted. */
typedef enum {
    FROM_SQUARES = 1 << 0,
    FROM_MISSES = 1 << 1,
    FROM_MEDIAN = 1 << 2,
    FROM_COUNTS = 1 << 3,
    FROM_RANKS = 1 << 4,
    FROM_PROBABILITIES = 1 << 5,
    FROM_RATIOS = 1 << 6,
    FROM_LOGS = 1 << 7,
    FROM_DEVIANCES = 1 << 8,
    FROM_BOUNDS = 1 << 9, /* of either task */
} MetricBasis;

/* These cannot be summed piece by piece, so their memory grows with the rows. */
enum { FROM_KEPT_ROWS = FROM_MEDIAN | FROM_RANKS };

typedef struct {
    double actual, predicted, hits;
} ClassCounts;

typedef struct {
    double rows; /* their weights, if they have any; so too in every sum and count */

    /* Values were multiplied by `scale`, a power of two, so that squares neither overflow nor
     * vanish. `spread` is the targets' sum of squares about their mean. */
    double scale, spread, squared; /* FROM_SQUARES */
    double mean;                   /* of the targets, unscaled */
    double missed;                 /* the sum of target less prediction, scaled too */
    double absolute;               /* FROM_MISSES, scaled too */
    double quantile;               /* of pinball */
    double median_miss;            /* FROM_MEDIAN */
    double relative;               /* FROM_RATIOS */
    double log_squared;            /* FROM_LOGS */
    double deviance;               /* FROM_DEVIANCES */

    ClassCounts *classes; /* FROM_COUNTS */
    size_t class_count, positive;
    double auc, ks, average_precision; /* FROM_RANKS */
    double log_loss, brier;            /* FROM_PROBABILITIES, summed over the rows */
    double cost;                       /* FROM_COUNTS; NaN without costs */

    /* FROM_BOUNDS: the rows that have an interval or a set, those that it holds, and its size. */
    double bounded, covered, width;
} ScoreTotals;

static inline void totals_add_bounds(ScoreTotals *totals, double target, double low, double high,
                                     double weight)
{
    totals->bounded += weight;
    totals->covered += low <= target && target <= high ? weight : 0;
    totals->width += weight * (high - low);
}

/* Adds `weight` times the sums, which are all but the mean, the median and the ranks. */
void totals_add(ScoreTotals *sum, const ScoreTotals *part, double weight);
void totals_clear(ScoreTotals *totals);

/* Makes `spread` the squared error of always predicting this. r2 is then measured against that
 * baseline: the spread about a test set's own mean is too small where its rows are few, or alike.
 */
void totals_against(ScoreTotals *totals, double baseline);

bool totals_all_right(const ScoreTotals *totals); /* whether every row got its class */

typedef struct Metric {
    const char *name, *summary;
    MetricId id;
    Task task;
    MetricBasis basis;
    double (*formula)(const ScoreTotals *totals); /* NaN where it is undefined */
    bool lower_is_better;
    bool needs_variety;  /* it can be undefined where the target has one value or lacks a class */
    bool of_positives;   /* of two classes, it is about the positive one */
    bool in_units;       /* it is a size of error, in the target's units */
    bool two_sided;      /* it has a sign, and lower_is_better is said of its size */
    bool from_minus_one; /* it runs from -1 to 1 */
    bool specialised;    /* text shows it only where it bears on the job; JSON always does */
    double cost_of_mistake; /* for a loss of probabilities, about that of a confident one */
    bool unbounded;         /* one wild prediction can make it as bad as you like */
} Metric;

extern const Metric *const metrics[]; /* by MetricId, and NULL-ended */

static inline bool metric_suits(const Metric *metric, Task task)
{
    return metric->task == task || metric->basis == FROM_BOUNDS;
}

const Metric *metric_find(const char *name, Error *error);
const Metric *metric_default(Task task, const Loss *loss);

/* How much better `score` is than `other`; negative if it is worse. */
double metric_gain(const Metric *metric, double score, double other);

/* 1 if scores above this one are worse, else -1. */
double metric_worsening(const Metric *metric, double score);

/* How far a score is from a perfect one, and the way back. */
double metric_loss(const Metric *metric, double score);
double metric_of_loss(const Metric *metric, double loss);

/* The nearest score that the metric can take. NaN stays. */
double metric_clamp(const Metric *metric, double score);

typedef uint32_t MetricSet;
static_assert(METRIC_LIMIT <= 32, "a MetricSet has a bit for each metric");

#define METRIC_BIT(index) ((MetricSet)1 << (index))

MetricSet metrics_of_task(Task task);
MetricSet metrics_from(unsigned bases); /* those with any of these MetricBasis bits */
MetricSet metrics_keeping_rows(void);
MetricSet metrics_needing_variety(void);

/* Writes scores[MetricId], NaN where undefined or not wanted. */
void metrics_compute(MetricSet wanted, const ScoreTotals *totals, double scores[METRIC_LIMIT]);
