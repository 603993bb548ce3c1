/* The stages between a model's predictions and the user's. */
#pragma once

#include "model/type.h"
#include "pipeline/outputs/type.h"

extern const StageType *const stage_types[]; /* NULL-ended, in the order that they run */

/* Whether a parameter is a stage's. Those are for a whole model, not an ensemble's members. */
bool param_is_of_stage(const ParamSpec *param);

/* The first of them that the spec has changed, or NULL. The second passes over a fixed threshold,
 * which needs no learning. */
const ParamSpec *outputs_changed_param(const Spec *spec);
const ParamSpec *outputs_learned_param(const Spec *spec);

/* Gives a spec the threshold that true probabilities would want under these costs, if any are set;
 * or threshold=cost, if it has no probabilities. */
void spec_take_costs(Spec *spec, const Costs *costs);

/* Whether the predictions, after the stages, are probabilities; and whether they have intervals
 * or sets from them. */
bool outputs_give_probabilities(const Spec *spec);
bool outputs_give_intervals(const Spec *spec);

typedef struct {
    const StageType *type;
    char *states; /* [variant], of the type's size */
} Stage;

/* Those that act. */
typedef struct {
    Stage *items;
    size_t count;
} Outputs;

/* What the stages that act want to learn from: no folds if there are none. */
typedef struct {
    size_t folds;
    bool lenient;
} OutputNeeds;

OutputNeeds outputs_needs(const Spec *spec, const Dataset *data);
bool outputs_check(const Spec *spec, const Dataset *data, Error *error);

/* Learns from each variant's predictions for input->design's rows, which it overwrites. */
bool outputs_learn(Outputs *outputs, const FitInput *input, const Output *predictions,
                   Fitted *fitted, Error *error);

bool outputs_apply(const Outputs *outputs, size_t variant, const Prediction *prediction,
                   Error *error);

/* `spec` is the variant's, or one that differs from it in a fixed threshold. */
Decision outputs_decide(const Outputs *outputs, size_t variant, const Spec *spec,
                        const Dataset *data);
void outputs_describe(const Outputs *outputs, const Spec *spec, const Dataset *data,
                      Report *report);

/* Writes those of one variant, or reads them into `arena`. */
void outputs_archive(Outputs *outputs, const Spec *spec, const Dataset *data, Archive *archive,
                     Arena *arena);
