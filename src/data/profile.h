/* What a column looks like on some of its rows, such as the visible ones. A sample's counts are
 * ignored. Every function here is safe to call from several threads. */
#pragma once

#include "data/dataset.h"

/* One pass over the rows. */
typedef struct {
    size_t count, missing; /* cells with a value, and without */
    double mean, min, max; /* of numbers and dates; NaN for text, or with no values */
} ColumnSummary;

ColumnSummary profile_summary(const Column *column, const Sample *rows);

/* The sample sd of numbers or dates; NaN with fewer than two. */
double profile_sd(const Column *column, const Sample *rows, const ColumnSummary *extent);

/* Quantiles of the cells that are not missing, for fractions in rising order. */
bool profile_quantiles(const Column *column, const Sample *rows, const double *fractions,
                       size_t count, double *quantiles, Error *error);

typedef struct {
    int32_t code;
    size_t count;
} LevelCount;

/* The levels that occur, commonest first. The caller frees the list. */
LevelCount *profile_levels(const Column *column, const Sample *rows, size_t *count, Error *error);

/* Counts in equal bins from the least number to the greatest; or those of the commonest levels,
 * then zeros. */
bool profile_histogram(const Column *column, const Sample *rows, double *counts, size_t bins,
                       Error *error);

/* A target on those rows, made ready once for comparing with every column. */
typedef struct {
    Sample rows;
    const double *values;   /* [table row], for regression */
    ColumnSummary extent;   /* of `values` */
    const int32_t *classes; /* [row of the sample], for classification */
    size_t class_count;
} ProfiledTarget;

bool profile_target(const Column *target, Task task, const Sample *rows, Arena *arena,
                    ProfiledTarget *outcome, Error *error);

typedef struct {
    double value; /* NaN where it means nothing: free text, a constant, too few rows */
    bool has_sign;
} Association;

/* Numbers against numbers: Pearson's correlation, which has a sign. Numbers against levels: the
 * correlation ratio. Levels against levels: Cramer's V. The last two run from 0 to 1, and are
 * corrected for the number of levels. Rows where either is missing are left out. */
bool profile_association(const Column *column, const ProfiledTarget *outcome,
                         Association *association, Error *error);
