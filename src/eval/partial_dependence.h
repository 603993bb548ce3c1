/* Partial dependence (Friedman, 2001), and the made-up rows that a model is asked about for it. */
#pragma once

#include "pipeline/pipeline.h"

#define NO_FEATURE SIZE_MAX

/* What is varied: a number over its range, or a category by places 0, 1, 2... */
typedef struct {
    size_t feature; /* NO_FEATURE for a column that the model does not read */
    double low, high;
    size_t places;        /* 0 for a number */
    const int32_t *codes; /* [place] */
} FeatureRange;

typedef struct {
    Dataset data;
    double **values; /* [feature][row], to change at will; NULL for a category */
    int32_t **codes;
} QueryRows;

/* Its rows start as copies of these rows of the dataset. */
bool query_rows_init(QueryRows *queries, const Dataset *data, const Row *sources, size_t count,
                     Arena *arena, Error *error);

void query_rows_set(QueryRows *queries, FeatureRange range, size_t row, double value);

/* [row][width], from the arena; NULL on failure. */
double *query_rows_predict(const QueryRows *queries, const Pipeline *model, Arena *arena, Job *job,
                           Error *error);

/* How many rows to ask about, from the kind of model and the table's size alone. */
size_t query_rows_budget(const Spec *spec, const Dataset *data);

/* The mean prediction as one feature goes over its range in every row of a
 * small background. So few rows would leave the curve too high or low, so a larger sample, the
 * anchors, sets its level at a few steps, the knots. That is exact for an additive model. */
typedef struct {
    FeatureRange range;
    size_t steps, background, knots, anchors;
    bool multiplicative; /* the model is additive in the log, so the anchors set a factor */
    double *at;          /* [step] */
    Row *sources;        /* of the queries: [step][background], then [knot][anchor] */
    QueryRows queries;
} PartialDependence;

bool partial_init(PartialDependence *partial, const Dataset *data, FeatureRange range,
                  size_t budget, Arena *arena, Error *error);

/* The feature's value in one of the queries. */
double partial_value(const PartialDependence *partial, size_t row);

/* Turns one class's predictions for the queries, `width` apart, into curve[step]. */
void partial_average(const PartialDependence *partial, const double *predictions, size_t width,
                     double *curve);
