/* A linear model's predictions after a few features have changed, from the terms of those alone. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct {
    const Pipeline *pipeline;
    const Dataset *data;
    const double *scores; /* [set][row], before the link; NULL where updating cannot serve */
} LinearScores;

/* Of every row of `data`, for a model with one variant. */
bool linear_scores_find(const Pipeline *pipeline, const Dataset *data, Arena *arena,
                        LinearScores *intact, Job *job, Error *error);

/* What pipeline_predict() gives for `altered`, but for rounding: a copy of the data in which some
 * features point to other cells. It writes predictions[row * width + class]. */
void linear_scores_update(const LinearScores *intact, const Dataset *altered, double *predictions);
