/* Scores predictions, which may come in any number of pieces. */
#pragma once

#include "base/job.h"
#include "data/decision.h"
#include "eval/metric.h"

/* Sums are taken over runs of this many rows, so pieces that are multiples of it give the very
 * same digits as one piece. */
enum { SCORER_RUN = 1024 };

typedef struct {
    MetricSet wanted;   /* leave out metrics_keeping_rows() and the memory stays constant */
    size_t class_count; /* 0 for regression */
    size_t positive;
    Costs costs;
    bool probabilities; /* without them there is no logloss or brier */
    bool every_class; /* auc and ks are undefined, not averaged over fewer, if a class is absent */
    double deviance_power, pinball_quantile; /* as in Dataset */
    size_t expected_rows;                    /* or 0: saves growing what is kept of each */
    Job *job;                                /* or NULL: can stop it, and shares out the ranking */
} Scoring;

Scoring scoring_of(const Dataset *data, MetricSet wanted, bool probabilities);

typedef struct Scorer Scorer;

Scorer *scorer_new(const Scoring *scoring);
void scorer_free(Scorer *scorer); /* NULL is allowed */

/* targets[row], none missing, and predictions[row * width + class]. Weights are positive, and are
 * NULL in every piece or in none. */
bool scorer_add(Scorer *scorer, const double *targets, const double *predictions,
                const double *weights, size_t rows, Error *error);

/* How the rows to come get their classes. */
void scorer_decide(Scorer *scorer, const Decision *decision);

/* A row's interval, besides what scorer_add() takes of it. */
void scorer_add_bounds(Scorer *scorer, double target, double low, double high, double weight);

/* The sums so far. The second empties a scorer that keeps no rows. */
const ScoreTotals *scorer_totals(const Scorer *scorer);
void scorer_clear(Scorer *scorer);

/* Writes scores[MetricId], NaN where undefined or not wanted, and empties the scorer. */
bool scorer_finish(Scorer *scorer, double scores[METRIC_LIMIT], Error *error);
