/* One pass of a fitted model over some rows, predicting and scoring a block at a time. */
#pragma once

#include "eval/scorer.h"
#include "pipeline/pipeline.h"

typedef double ScoreRow[METRIC_LIMIT];

typedef struct {
    const Pipeline *model;
    const Dataset *data;
    Sample sample; /* each row is scored once, whatever its count */
    MetricSet wanted;
    bool every_class; /* as in Scoring */
    ScoreRow *scores; /* [variant] */

    /* The rest may be NULL. */
    const double *known;       /* [row of the sample][width]: taken in place of predicting */
    double *predictions;       /* [variant][row of the sample][width] */
    const uint8_t *duplicated; /* [row of the sample]: those to leave out of `novel` */
    ScoreRow *novel;
    ScoreTotals *totals; /* [variant]: empty ones, which get the sums */
} Pass;

bool pass_run(const Pass *pass, Job *job, Error *error);

/* Adds predictions[row of the sample][width], but for rows that `skipped` marks; it may be NULL. */
bool scorer_add_rows(Scorer *scorer, const Dataset *data, const Sample *sample,
                     const double *predictions, const uint8_t *skipped, Error *error);
