/* What the parts of the text plotter share. */
#pragma once

#include "render/axis.h"
#include "render/canvas.h"
#include "render/outline.h"

/* How one series is drawn, so that it can be told from the others without colour. */
typedef struct {
    Style style;
    char glyph;    /* of a line, a bar or a group's points */
    char texture;  /* of a group's region */
    uint8_t dash;  /* in braille, which of each eight dots along a line are drawn; a bar's dots */
    bool lettered; /* it keeps its glyph in braille */
} Pen;

typedef struct {
    const Plot *plot;
    bool braille;
    Canvas canvas;
    long left, top; /* of the area inside the axes */
    Axis x, y;      /* y runs upwards */
    char off_scale; /* the mark last used for something beyond the axes, or 0 */
} Figure;

#define DENSITY_RAMP ".:oO@"

Style series_style(const Series *series);
Pen series_pen(const Plot *plot, const Series *series);
Pen group_pen(const Plot *plot, size_t group);

/* The legend, with a name at its left, on at most `rows` rows from `row` down. */
long legend_rows(const Figure *figure, const char *name, long most);
void legend_draw(Figure *figure, const char *name, long row, long rows);

/* The x axis under the area, on 1 to 3 rows. */
void figure_fit_x(Figure *figure, const Domain *domain, long columns);
void figure_draw_x(Figure *figure, long row, long rows, const char *name);

/* By cell of the area, counting rows upwards. */
void figure_put(Figure *figure, long column, long row, char glyph, Style style);
void figure_dot(Figure *figure, double x, double y, const Pen *pen, const void *painter);

/* Marks the edge if the position is beyond it, and says whether it was. */
bool figure_mark_outside(Figure *figure, double x, double y, Style style);

void paint_points(Figure *figure);
void paint_regions(Figure *figure, const Series *series);
void paint_bins(Figure *figure, const Series *series);
void paint_band(Figure *figure, const Series *series);
void paint_line(Figure *figure, const Series *series);

/* Each draws from `figure->top` down, and returns the row after its last. */
long draw_chart(Figure *figure);
long draw_bars(Figure *figure);
long draw_matrix(Figure *figure);

/* Of any number at all; NaN counts as far below the axis. */
static inline long nearest(double position)
{
    return (long)floor(fmin(fmax(position, -1e9), 1e9) + 0.5);
}

static inline long nearest_inside(const Axis *axis, double position)
{
    return MIN(MAX(nearest(position), 0), (long)axis->cells - 1);
}
