/* How well scores tell the members of a class from the rest. */
#pragma once

#include "base/job.h"

/* Rows' classes and scores, kept until they are all there. */
typedef struct RankedRows RankedRows;

/* Without `precisions`, average_precision may be NaN. */
RankedRows *ranked_new(size_t class_count, size_t positive, size_t expected_rows, bool precisions);
void ranked_free(RankedRows *ranked); /* NULL is allowed */
bool ranked_add(RankedRows *ranked, const double *targets, const double *predictions,
                const double *weights, size_t rows, Error *error);

typedef struct {
    double auc; /* a tie counts as half */
    double ks, average_precision;
} Separation;

/* Of the positive class or, beyond two, the mean over the classes that occur. NaN if only one does
 * or, with `every_class`, unless all do. It empties the rows. The job may be NULL. */
bool ranked_finish(RankedRows *ranked, bool every_class, Separation *mean, Job *job, Error *error);
