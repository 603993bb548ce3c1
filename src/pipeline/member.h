/* A fitted pipeline inside an ensemble, or inside a Pipeline. It lives in its owner's arena. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct {
    const ModelType *type;
    Steps steps;
    const Prep *prep;
    void *state;
} Member;

/* A copy of `member` that takes on whatever preprocessing the ensemble has changed. Each member
 * then learns it from its own rows. */
Spec *member_spec(const Spec *ensemble, const Spec *member);

/* As pipeline_prepare(), but the result lives in `arena`. */
bool member_prepare(const Spec *spec, const PrepareInput *input, Arena *arena,
                    const Shared **shared, Error *error);

/* An empty one, which takes over the spec. */
Pipeline *pipeline_new(Spec *spec, const Dataset *data, size_t variants);

/* Whether nothing around the model rules out its shortcut to leave-one-out. */
bool pipeline_may_take_shortcut(const Spec *spec, const Dataset *data);

/* As pipeline_fit(), but without output stages: it predicts in the response's units. */
Pipeline *member_fit(const FitRequest *request, Error *error);
double member_cost(const Spec *spec, const Dataset *data, size_t rows);

/* Moves what predicts into the ensemble's arena, with the notes, and frees the model. */
Member member_adopt(Pipeline *pipeline, Fitted *ensemble);

Member pipeline_as_member(const Pipeline *pipeline);

/* In the response's units, for the rows of `design`. */
bool member_predict(const Member *member, const Design *design, const Output *output, Job *job,
                    Error *error);

/* See FitInput.refit_without. */
bool member_predict_left_out(const FitInput *input, size_t row, const Output *output, Job *job,
                             Error *error);
void member_archive(Member *member, const Spec *spec, const Dataset *data, Archive *archive,
                    Arena *arena);

/* Adds the model's importances, if it has any, to the ensemble's. */
bool member_credit(const Pipeline *pipeline, const Dataset *data, Fitted *ensemble, Error *error);

/* Turns each row's class scores into 1 for the predicted class and 0 for the rest. */
void scores_to_votes(double *scores, size_t rows, size_t width);
