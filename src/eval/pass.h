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
    const Decision *decisions; /* [variant]; else the first variant's own serve them all */
    double *bounds;            /* [variant][low, high][row of the sample], where it has intervals */
    const double *known;       /* [row of the sample][width]: taken in place of predicting */
    double *predictions;       /* [variant][row of the sample][width] */
    const uint8_t *duplicated; /* [row of the sample]: those to leave out of `novel` */
    ScoreRow *novel;
    ScoreTotals *totals; /* [variant]: empty ones, which get the sums */
} Pass;

bool pass_run(const Pass *pass, Job *job, Error *error);

/* Adds the sample's rows, but for those that `skipped` marks; it may be NULL. */
bool scorer_add_rows(Scorer *scorer, const Dataset *data, const Sample *sample,
                     const Predicted *predicted, const uint8_t *skipped, Error *error);

/* Whether its scores include those of intervals about a number. */
bool pass_has_bounds(const Spec *spec, const Dataset *data);
