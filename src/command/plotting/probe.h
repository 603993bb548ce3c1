/* Made-up rows that ask a model what it would predict, and the curves that come of them. */
#pragma once

#include "command/plotting/variable.h"

typedef struct {
    Dataset data;
    double **values; /* [feature][row], to change at will; NULL for a category */
    int32_t **codes;
} Probe;

/* Its rows start as copies of these rows of the dataset. */
bool probe_init(Probe *probe, const Dataset *data, const Row *sources, size_t count, Arena *arena,
                Error *error);

/* Does nothing for a variable that is not a feature. */
void probe_set(Probe *probe, const Variable *variable, size_t row, double value);

/* [row][width], from the arena; NULL on failure. */
double *probe_predict(const Probe *probe, const Pipeline *model, Arena *arena, Job *job,
                      Error *error);

/* How many rows a plot may have the current model predict, and still be drawn at once. */
size_t probe_budget(const Spec *spec, const Dataset *data);

/* Partial dependence: the mean prediction as one variable goes over its range in every row of a
 * small background. So few rows would leave the curve too high or low, so a larger sample, the
 * anchors, sets its level at a few steps, the knots. That is exact for an additive model. */
typedef struct {
    const Variable *variable;
    size_t steps, background, knots, anchors;
    double *at;   /* [step] */
    Row *sources; /* of the probe's rows: [step][background], then [knot][anchor] */
    Probe probe;
} Partial;

bool partial_init(Partial *partial, const Dataset *data, const Variable *variable, size_t budget,
                  Arena *arena, Error *error);

/* The variable's value in one of the probe's rows. */
double partial_value(const Partial *partial, size_t row);

/* Turns one class's predictions for the probe's rows, `width` apart, into curve[step]. */
void partial_average(const Partial *partial, const double *predictions, size_t width,
                     double *curve);
