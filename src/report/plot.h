/* A plot as data: what to show, with nothing about cells or pixels. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <stdint.h>

typedef enum {
    SERIES_POINTS,  /* shaded by density where they overlap */
    SERIES_LINE,    /* joined in order; NaN breaks it; `low` and `high` make a band */
    SERIES_BINS,    /* a histogram: x are the centres of equal bins, y their counts */
    SERIES_BARS,    /* sideways: y[i] is the length for the plot's label i; with whiskers */
    SERIES_REGIONS, /* an even lattice, row by row from the bottom, and each point's group */
    SERIES_COUNTS,  /* a row of a matrix: y[i] is the count under the plot's label i */
} SeriesShape;

/* What a series means, from which its glyph and colour follow. */
typedef enum {
    ROLE_DATA,
    ROLE_TRAIN,
    ROLE_TEST,
    ROLE_MODEL,
    ROLE_TRUTH,
    ROLE_GUIDE, /* a zero line or a diagonal */
    ROLE_GROUP, /* one of several alike, told apart by `group`: a class, a coefficient */
    ROLE_BOUND, /* an end of the model's interval */
} SeriesRole;

enum { DISCRETE_SPAN = 12 };   /* points at whole numbers within so small a range are spread out */
enum { DISTINCT_GROUPS = 22 }; /* past so many, groups' marks repeat */

typedef struct {
    char *name; /* "" keeps it out of the legend */
    SeriesShape shape;
    SeriesRole role;
    size_t group, count;
    double *x, *y;
    double *low, *high; /* or NULL */
    bool clipped;       /* it cannot stretch the y axis far; where it leaves it is marked */
    uint32_t *groups;   /* of regions */
    size_t columns;     /* of regions: the points in one row of the lattice */
} Series;

/* A named place on the x axis: the best value, the stopping point. */
typedef struct {
    char *name;
    double x;
} PlotMark;

/* Where low < high, an axis spans just this, and whatever lies outside is marked at its edge. */
typedef struct {
    double low, high;
} PlotRange;

typedef struct {
    char *kind, *title, *x_name, *y_name;
    PlotRange x_range, y_range;
    PlotRange y_bulk; /* takes the place of y_range where there are too few rows for outliers */
    bool log_x;
    bool x_dates, y_dates; /* the values are days since 1970 */
    Series **series;
    size_t series_count;
    PlotMark *marks;
    size_t mark_count;
    Strings labels;   /* of bars; else, if any, the names of x = 0, 1, 2... */
    Strings y_labels; /* if any, the names of y = 0, 1, 2... */
    Arena arena;
} Plot;

Plot *plot_new(const char *kind, const char *title);
void plot_free(Plot *plot); /* NULL is allowed */

void plot_name_axes(Plot *plot, const char *x_name, const char *y_name);

/* Has room for `count` points, with x preset to 0, 1, 2... */
Series *plot_add_series(Plot *plot, const char *name, SeriesShape shape, SeriesRole role,
                        size_t count, Error *error);
bool plot_add_band(Plot *plot, Series *series, Error *error); /* `low` and `high` start as NaN */

/* A lattice from corner to corner, whose `groups` the caller fills. */
Series *plot_add_regions(Plot *plot, PlotRange x_range, size_t columns, PlotRange y_range,
                         size_t rows, Error *error);

void plot_add_mark(Plot *plot, const char *name, double x);

/* These look at the finite values only. The range of none has low > high. */
PlotRange range_of(const double *values, size_t count);
void range_widen(PlotRange *range, const double *values, size_t count, double least);
bool are_whole(const double *values, size_t count);
