/* Rows in order of time, as one series or as one for each level of a column. */
#pragma once

#include "data/dataset.h"

/* A point is the rows of one series that share a time. Rows without a time or a level are in none.
 */
typedef struct {
    size_t point_count, series_count;
    Row *rows;               /* positions in the sample, point by point */
    uint32_t *point_starts;  /* [point_count + 1]: into `rows` */
    uint32_t *series_starts; /* [series_count + 1]: into the points */
    double *times;           /* [point] */
} TimeIndex;

/* `time` has values, and `within` may be NULL. */
bool time_index_build(const Column *time, const Column *within, const Sample *sample, Arena *arena,
                      TimeIndex *index, Error *error);

/* Of the steps from one point of a series to the next. All are 0 where there are no steps. */
typedef struct {
    double median;
    double longest; /* but for the longest twentieth, which count as holes */
    double mean;    /* without the holes */
    double uneven;  /* the share of the steps that are not about the median */
} Spacing;

Spacing time_index_spacing(const TimeIndex *index);

/* How many points a step of this length passes over: 0 unless it is a hole. */
size_t spacing_skipped(const Spacing *spacing, double step);
