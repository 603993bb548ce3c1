/* What resampling found out about one model. */
#pragma once

#include "base/text.h"
#include "eval/metric.h"

/* NaN stands for whatever is undefined or was not asked for. */
typedef struct {
    double train, test, sd, low, high;
    double *train_splits, *test_splits; /* [split] */
    bool pooled;
} Score;

typedef struct {
    size_t split_count;
    Score scores[METRIC_LIMIT]; /* by metric_index() */

    /* [dataset row][width]: a row's prediction from the first split that held it out. */
    double *held_out;
    int32_t *held_out_split; /* [dataset row]: that split, or -1 */
    bool probabilities;

    Strings notes;
    Arena arena;
} Evaluation;

void evaluation_free(Evaluation *evaluation); /* frees the struct too; NULL is allowed */
