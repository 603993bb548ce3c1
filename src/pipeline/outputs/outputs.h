/* The stages between a model's predictions and the user's. */
#pragma once

#include "model/type.h"
#include "pipeline/outputs/type.h"

extern const StageType *const stage_types[]; /* NULL-ended, in the order that they run */

typedef struct {
    const StageType *type;
    char *states; /* [variant], of the type's size */
} Stage;

typedef struct {
    Stage *items;
    size_t count;
} Outputs;

/* The inner folds that they want; 0 if none acts. */
size_t outputs_folds(const Spec *spec, const Dataset *data);

/* Learns from each variant's predictions for the sample, which it overwrites. */
bool outputs_learn(Outputs *outputs, const Spec *const *specs, size_t variants, const Dataset *data,
                   const Sample *sample, const Output *predictions, Arena *arena, Error *error);

void outputs_apply(const Outputs *outputs, size_t variant, const Prediction *prediction);
void outputs_describe(const Outputs *outputs, const Dataset *data, Report *report);

/* Writes those of one variant, or reads them into `arena`. */
void outputs_archive(Outputs *outputs, const Spec *spec, const Dataset *data, Archive *archive,
                     Arena *arena);
