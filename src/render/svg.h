/* What the parts of the SVG writer share. Lengths are in pixels. */
#pragma once

#include "render/axis.h"
#include "render/outline.h"
#include "render/render.h"

enum { SVG_WIDTH = 800, SVG_MARGIN = 20, SVG_LETTER = 7, SVG_LINE = 20, SVG_BAR = 14 };

typedef struct {
    const Plot *plot;
    FILE *stream;
    double left, top; /* of the area inside the axes */
    double height;    /* of that area */
    Axis x, y;        /* y runs upwards */
} Drawing;

static inline double svg_x(const Drawing *drawing, double position)
{
    return drawing->left + position + 0.5;
}

static inline double svg_y(const Drawing *drawing, double position)
{
    return drawing->top + drawing->height - position - 0.5;
}

/* Escaped, and cut to about `room`. `attributes` is markup of our own. */
void svg_text(const Drawing *drawing, double x, double y, const char *attributes, const char *text,
              double room);
void svg_rectangle(const Drawing *drawing, double x, double y, double width, double height,
                   const char *colour, double opacity);

/* The series' sample in a legend, centred on a place. */
void svg_swatch(const Drawing *drawing, const Series *series, double x, double y);

/* Any but bars and counts. However many points it has, the markup stays small. */
void svg_series(const Drawing *drawing, const Series *series);
void svg_bars(const Drawing *drawing);
void svg_counts(const Drawing *drawing);

enum { SVG_MOST_CLASSES = 60 }; /* in a matrix */
