/* Plots of scores along a parameter. */
#pragma once

#include "command/lab/lab.h"

/* Where points lie along a plot's x axis. */
typedef struct {
    double *x;       /* [point] */
    uint32_t *order; /* from left to right */
    size_t count;
} Places;

/* Numbers lie at their values; if any value is a word, all lie at labels. */
Places places_of_sweep(const Sweep *sweep, Plot *plot);
Places places_of_numbers(const double *numbers, size_t count);
void places_free(Places *places);

/* A line through y[point]. */
Series *plot_add_line(Plot *plot, const char *name, SeriesRole role, const Places *places,
                      const double *y, Error *error);

/* Keeps test scores that are far worse than any training score from flattening the rest. */
void plot_limit_scores(Plot *plot, const Series *train, const Series *test, const Metric *metric);

/* Training scores and `expect`, the latter with a band of one standard error. */
bool plot_add_scores(Plot *plot, const Places *places, const Evaluations *results,
                     const Metric *metric, Error *error);
