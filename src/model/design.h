/* Rows of a dataset as seen through learned preprocessing. Nothing is stored: each model copies
 * out the layout that it wants, a block or a column at a time. All of it is safe from several
 * threads. */
#pragma once

#include "base/job.h"
#include "data/dataset.h"

enum {
    DESIGN_COLUMN_LIMIT = 20000,
    DESIGN_LEVEL_LIMIT = 50, /* the default of max_levels, and with one more a tree's most */
    INDICATOR_LIMIT = 5000,  /* of max_levels */
    LEVEL_POOLED = -3,       /* stands for the levels past max_levels */
};

/* An unseen level is taken for the mean of the training levels with these weights, which favour
 * those that are rare but not a mere row or two. */
static inline double rare_level_weight(double rows)
{
    return rows / ((rows + 20) * (rows + 20));
}

typedef struct Prep Prep;

typedef struct {
    const Dataset *data;
    const Prep *prep;
    Sample sample; /* design row i is the dataset's row sample_row(&sample, i) */
    size_t columns;
    Job *job; /* spreads and stops design_multiply(); may be NULL */
} Design;

static inline double design_weight(const Design *design, size_t row)
{
    return fit_weight(design->data, &design->sample, row);
}

typedef enum {
    DESIGN_NUMBER,    /* one feature, its missing cells filled in */
    DESIGN_INDICATOR, /* one-hot: 1 where one feature has one level, or a pooled one */
    DESIGN_LEVELS,    /* one feature's level, from 0 to level_count-1; -1 if unseen */
    DESIGN_PRODUCT,   /* of numeric features */
    DESIGN_COMPONENT, /* a principal component */
} DesignKind;

/* The column's value is (raw - shift) / scale. Columns come in the order of their features, a
 * category's levels in sort order, then the missing and the pooled one. Products come last. */
typedef struct {
    DesignKind kind;
    size_t feature;     /* for the first three kinds */
    double fill;        /* raw, for a missing number (NaN if trees route it) or an unseen level */
    size_t level_count; /* for DESIGN_LEVELS */
    int32_t level;      /* of an indicator: a code of the feature, CODE_MISSING or LEVEL_POOLED */
    double shift, scale;
    double mean, sd; /* of the column's values over the training rows; trees may find zeros */
} DesignColumn;

const DesignColumn *design_column(const Design *design, size_t column);

/* Whether a category's rarer levels share a column. */
bool design_pools_levels(const Design *design);

/* Whether its missing cells read as NaN, as they may under ENCODE_LEVELS. */
bool design_keeps_missing(const Design *design, size_t column);

/* Each writes design rows first to first+count-1, without regard to their counts. */
void design_read_column(const Design *design, size_t column, size_t first, size_t count,
                        double *out);
void design_read_block(const Design *design, size_t first, size_t count, double *out,
                       size_t stride); /* out[column * stride + i] */
void design_read_columns(const Design *design, size_t first_column, size_t columns, size_t first,
                         size_t count, double *out, size_t stride); /* the same, of some columns */
void design_read_rows(const Design *design, size_t first, size_t count,
                      double *out); /* out[i * columns + column] */
void design_read_response(const Design *design, size_t first, size_t count, double *out);

/* Writes every row's response as (response - mean) / sd; as 0 if the sd is. */
typedef struct {
    double mean, sd;
} ResponseScale;

ResponseScale design_standardise_response(const Design *design, double *out);

/* out[v * out_stride + i] = weights[v][0] + sum over c of weights[v][1 + c] * column c, for every
 * design row i and each of `vectors` consecutive weight vectors. Cheaper than reading blocks. */
bool design_multiply(const Design *design, const double *weights, size_t vectors, double *out,
                     size_t out_stride, Error *error);

/* Appends "x", "x^2", "a*b", "city=Oslo" or "pc1"; and the name of one of a column's levels. */
void design_name_column(const Design *design, size_t column, Text *text);
void design_name_level(const Design *design, size_t column, size_t level, Text *text);
