/* What resampling found out about one model. */
#pragma once

#include "base/text.h"
#include "data/decision.h"
#include "eval/metric.h"

enum { BATCH_LIMIT = 256 };

/* A score's loss, shared out among the batches of held-out rows that batches.h describes. */
typedef struct {
    size_t count;          /* 0 where there is no such account */
    double *shares;        /* they add up to the loss */
    const double *weights; /* each batch's share of the rows */
} Losses;

/* NaN stands for whatever is undefined or was not asked for. */
typedef struct {
    double expect, low, high; /* of the fit to all rows, on new data */
    double standard_error;
    double trials; /* of a proportion: how many rows it is as certain as; else infinite */
    Losses losses;

    double train, test, sd; /* over the splits */
    double novel;           /* on held-out rows with no duplicate among the training rows */
    double b632, b632plus;  /* of a bootstrap */
    double *train_splits, *test_splits; /* [split]; NULL where they were not asked for */
    bool pooled;
} Score;

/* Copies `expect` and all that goes with it. The losses are borrowed. */
void score_take_expectation(Score *score, const Score *from);

typedef struct {
    size_t split_count;
    Score scores[METRIC_LIMIT]; /* by MetricId */

    /* [dataset row][width]: a row's prediction from the first split that held it out. */
    double *held_out;
    int32_t *held_out_split;      /* [dataset row]: that split, or -1 */
    double (*held_out_bounds)[2]; /* [dataset row], or NULL */
    Decision *decisions;          /* [split], with `held_out` */
    bool probabilities;

    char *failure;         /* why it has no scores, or NULL */
    bool complete;         /* otherwise it was stopped, and `split_count` is how far it got */
    size_t duplicate_rows; /* held out while a duplicate was being trained on */
    double train_rows;     /* a mean over the splits */
    double seconds;        /* spent on its fits and scores, over all threads */
    double *inspected;     /* [split][Study.inspected_count] */

    /* Of a bootstrap: 95% of the replicates' values of each of the full fit's coefficients. */
    double (*coefficient_intervals)[2];

    const struct Signal *signal; /* if the study asked for it */

    Strings notes;
    Arena arena;
} Evaluation;

/* Of one row that was held out. */
Predicted evaluation_held_out(const Evaluation *evaluation, const Dataset *data, size_t row);

Evaluation *evaluation_new(void);
void evaluation_free(Evaluation *evaluation); /* frees the struct too; NULL is allowed */

/* The evaluations of a list of candidates. */
typedef struct {
    Evaluation **items;
    size_t count;
} Evaluations;

void evaluations_free(Evaluations *list);

/* The position of the best `expect`, the first of equals; `count` if none has one. */
size_t evaluations_best(const Evaluations *list, const Metric *metric);

/* The same, but none is an error that says why. */
bool evaluations_require_best(const Evaluations *list, const Metric *metric, size_t *best,
                              Error *error);

/* Whether a score is within one standard error of the best. */
bool score_is_near(const Score *score, const Score *best, const Metric *metric);
