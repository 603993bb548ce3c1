/* Predictions for a fit's own rows that are as good as it will make for new ones, and no better. */
#pragma once

#include "pipeline/pipeline.h"

/* For some or all of the request's rows, by every variant, in the response's units and in `arena`.
 * `pipeline` is the fit to them all, and makes them itself where the needs are lenient and it is
 * rigid, or the rows are too few for folds. */
bool out_of_fold_predict(const Pipeline *pipeline, const FitRequest *request, OutputNeeds needs,
                         Arena *arena, Sample *rows, Output *predictions, Error *error);

/* The same from a cross-fitted model's own predictions, which it puts in order of row. */
bool out_of_fold_order(const Dataset *data, const Sample *train, const InnerFolds *folds,
                       const double *by_fold, Arena *arena, Sample *rows, Output *predictions,
                       Error *error);

/* What the first costs, in fits to all the rows. */
double out_of_fold_fits(const Spec *spec, const Dataset *data, size_t rows, OutputNeeds needs);
