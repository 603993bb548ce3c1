/* One class against the rest at every threshold: what the ROC, precision-recall and KS curves are
 * drawn from. For the scores alone, ranking.h is faster. */
#pragma once

#include "data/dataset.h"

/* What calling the rows with at least some score positive would give. */
typedef struct {
    double threshold, true_positives, false_positives;
} RocPoint;

/* A point for each distinct score, the highest first, after one that takes no rows. */
typedef struct {
    size_t class;
    RocPoint *points;
    size_t count;
    double positives, negatives;
    double auc, average_precision;
    const RocPoint *widest; /* where the gap is the Kolmogorov-Smirnov statistic */
} RocCurve;

/* Of a sample of at least one row, given predictions[dataset row][class]. */
bool roc_curve(const Dataset *data, const Sample *rows, const double *predictions, size_t class,
               RocCurve *curve, Arena *arena, Error *error);

double roc_precision(const RocPoint *point);
double roc_gap(const RocCurve *curve, const RocPoint *point); /* between the two positive rates */
