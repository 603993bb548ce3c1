/* The kinds of score. scorer.h computes them. */
#pragma once

#include "data/dataset.h"

/* Positions in the list. */
typedef enum {
    METRIC_R2,
    METRIC_RMSE,
    METRIC_MSE,
    METRIC_MAE,
    METRIC_MEDAE,
    METRIC_ACCURACY,
    METRIC_BALANCED_ACCURACY,
    METRIC_PRECISION,
    METRIC_RECALL,
    METRIC_F1,
    METRIC_AUC,
    METRIC_KS,
    METRIC_LOGLOSS,
    METRIC_BRIER,
    METRIC_LIMIT
} MetricId;

typedef struct Metric {
    const char *name, *summary;
    MetricId id;
    Task task;
    bool lower_is_better;
    bool keeps_rows; /* it cannot be summed piece by piece, so its memory grows with the rows */
} Metric;

extern const Metric *const metrics[]; /* NULL-ended; a task's first is its default */

const Metric *metric_find(const char *name, Error *error);
const Metric *metric_default(Task task);

/* How much better `score` is than `other`; negative if it is worse. */
double metric_gain(const Metric *metric, double score, double other);

/* The nearest score that the metric can take. NaN stays. */
double metric_clamp(const Metric *metric, double score);

typedef uint32_t MetricSet;

#define METRIC_BIT(index) ((MetricSet)1 << (index))

MetricSet metrics_of_task(Task task);
MetricSet metrics_keeping_rows(void);
