/* Studies of a cross-fitted model on its own folds, which take no further fit. */
#pragma once

#include "eval/study.h"

typedef struct {
    SplitPlan *plan;
    Candidate candidate; /* the model itself */
    Arena arena;
} OwnFolds;

/* `model` was fitted to all of `data`, and must outlive the result. */
OwnFolds *own_folds_new(const Pipeline *model, const Dataset *data, Job *job, Error *error);
void own_folds_free(OwnFolds *own); /* NULL is allowed */

/* Scores one member's predictions, as if it were the model `spec`. The study's plan is of the same
 * folds; its candidates and hooks are not used. */
Evaluation *own_folds_score_member(const Study *study, const Spec *spec, const CrossFitted *known,
                                   size_t member, Job *job, Error *error);
