/* Axes for text and SVG alike: what they must span, where values fall, and their ticks. */
#pragma once

#include "report/plot.h"

#include <math.h>

/* What an axis has to show. */
typedef struct {
    double low, high;
    bool whole;    /* ticks between whole numbers would mean nothing */
    bool discrete; /* its points stand at a few whole numbers */
    bool log, dates;
    const Strings *labels; /* of 0, 1, 2...; or NULL */
} Domain;

Domain plot_x_domain(const Plot *plot);
Domain plot_y_domain(const Plot *plot); /* of bars, their lengths */

/* A cell is a character or a pixel. */
typedef struct {
    size_t cells;
    double ideal_gap, least_gap; /* between ticks */
    double letter;               /* cells that one letter of a label takes along the axis */
} AxisRoom;

enum { TICK_LIMIT = 64 };

typedef struct {
    double position;
    NumberText number;
    const char *name; /* shown instead of the number; or NULL */
} Tick;

/* Cell i is centred on position i. */
typedef struct {
    size_t cells;
    double scale, shift;
    bool log, named;
    double spread; /* how widely points at one value are spread, so that their number shows */
    Tick ticks[TICK_LIMIT];
    size_t tick_count;
} Axis;

void axis_fit(Axis *axis, const Domain *domain, const AxisRoom *room);

/* NaN stays NaN. Anything far outside comes back far outside, but finite. */
static inline double axis_position(const Axis *axis, double value)
{
    const double far = 1e9;
    const double position = (axis->log ? log10(value) : value) * axis->scale - axis->shift;
    return position > far ? far : position < -far ? -far : position;
}

/* The position of the index-th point of a series. */
static inline double axis_scatter(const Axis *axis, double value, size_t index, uint32_t stride)
{
    return axis_position(axis,
                         value + axis->spread * (int32_t)((uint32_t)index * stride) * 0x1p-32);
}

/* The plastic number's low-discrepancy sequence, in units of 2^-32. */
#define SCATTER_X UINT32_C(3242174889)
#define SCATTER_Y UINT32_C(2447445414)

static inline bool axis_holds(const Axis *axis, double position)
{
    return position >= -0.5 && position <= (double)axis->cells - 0.5;
}

static inline const char *tick_label(const Tick *tick)
{
    return tick->name ? tick->name : tick->number.chars;
}

size_t axis_label_width(const Axis *axis); /* of the widest, in letters */

/* Adds a tick, unless it is off the axis or there are too many. */
static inline void axis_add_tick(Axis *axis, double value, NumberText number, const char *name)
{
    const double position = axis_position(axis, value);
    if (axis->tick_count < TICK_LIMIT && axis_holds(axis, position)) {
        axis->ticks[axis->tick_count++] = (Tick){position, number, name};
    }
}

/* Calendar ticks for an axis whose scale is set. False if no calendar step suits it. */
bool axis_tick_dates(Axis *axis, const Domain *domain, const AxisRoom *room);
