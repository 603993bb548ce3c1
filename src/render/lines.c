/* Curves and their bands in text. */
#include "render/figure.h"

#include <stdlib.h>

typedef struct {
    double x, y; /* positions on the axes */
} Spot;

typedef struct {
    Figure *figure;
    const Series *series;
    Pen pen;
    double across, down; /* steps in a cell */
    Spot last;           /* the latest stamp of an unbroken run, or NaN */
} Stroke;

static Spot place_of(const Figure *figure, double x, double y)
{
    return (Spot){axis_position(&figure->x, x), axis_position(&figure->y, y)};
}

static bool is_placed(Spot place)
{
    return !isnan(place.x + place.y);
}

/* `step` counts along the line, for dashes. */
static void press(const Stroke *stroke, Spot place, long step)
{
    Figure *figure = stroke->figure;
    const Pen *pen = &stroke->pen;
    if (!axis_holds(&figure->x, place.x)) {
        return;
    }
    if (!axis_holds(&figure->y, place.y)) {
        if (stroke->series->role != ROLE_GUIDE) {
            figure_mark_outside(figure, place.x, place.y, pen->style);
        }
    } else if (!figure->braille) {
        figure_put(figure, MIN(nearest(place.x), (long)figure->x.cells - 1),
                   MIN(nearest(place.y), (long)figure->y.cells - 1), pen->glyph, pen->style);
    } else if (pen->dash >> (step % 8) & 1) {
        figure_dot(figure, place.x, place.y, pen, stroke->series);
    }
}

/* A jagged curve can slip through a cell without crossing its centre, and leave a hole to fill. */
static void stamp(Stroke *stroke, Spot place, long step)
{
    const Spot last = stroke->last;
    stroke->last = place;
    if (!stroke->figure->braille && is_placed(last) &&
        MAX(labs(nearest(place.x) - nearest(last.x)), labs(nearest(place.y) - nearest(last.y))) ==
            2) {
        press(stroke, (Spot){(place.x + last.x) / 2, (place.y + last.y) / 2}, step);
    }
    press(stroke, place, step);
}

/* The steps of an axis whose centres lie between two positions. */
typedef struct {
    long first, last;
} Crossings;

static Crossings crossings(const Axis *axis, double steps, double a, double b)
{
    const double first = ceil((fmin(a, b) + 0.5) * steps - 0.5);
    const double last = floor((fmax(a, b) + 0.5) * steps - 0.5);
    return (Crossings){(long)fmax(first, 0), (long)fmin(last, (double)axis->cells * steps - 1)};
}

static double centre_of(long step, double steps)
{
    return ((double)step + 0.5) / steps - 0.5;
}

/* A stamp wherever the segment crosses the centre of a column or, if it is steep, of a row. That
 * keeps a curve one cell thick however finely it was sampled. */
static void paint_segment(Stroke *stroke, Spot a, Spot b)
{
    const Figure *figure = stroke->figure;
    const double run = b.x - a.x;
    const double rise = b.y - a.y;
    const bool steep = fabs(rise) * stroke->down > fabs(run) * stroke->across;
    const Crossings columns = crossings(&figure->x, stroke->across, a.x, b.x);
    for (long i = 0; run != 0 && i <= columns.last - columns.first; i++) {
        const long step = run > 0 ? columns.first + i : columns.last - i;
        const double x = centre_of(step, stroke->across);
        const double y = a.y + (x - a.x) / run * rise;
        if (!axis_holds(&figure->y, y)) {
            press(stroke, (Spot){x, y}, step);
        } else if (!steep) {
            stamp(stroke, (Spot){x, y}, step);
        }
    }
    const Crossings rows = crossings(&figure->y, stroke->down, a.y, b.y);
    for (long i = 0; steep && i <= rows.last - rows.first; i++) {
        const long step = rise > 0 ? rows.first + i : rows.last - i;
        const double y = centre_of(step, stroke->down);
        stamp(stroke, (Spot){a.x + (y - a.y) / rise * run, y}, step);
    }
}

static void paint_levels(Stroke *stroke)
{
    const Series *series = stroke->series;
    for (size_t i = 0; i < series->count; i++) {
        const Spot left = place_of(stroke->figure, series->x[i] - LEVEL_REACH, series->y[i]);
        const Spot right = place_of(stroke->figure, series->x[i] + LEVEL_REACH, series->y[i]);
        if (is_placed(left)) {
            stroke->last = left;
            paint_segment(stroke, left, right);
            press(stroke, (Spot){(left.x + right.x) / 2, left.y}, 0);
        }
    }
}

/* Dots cannot tell groups apart, so each curve carries its letter in a few places. */
static void letter_curve(const Stroke *stroke)
{
    const Series *series = stroke->series;
    for (size_t part = 0; part < 3; part++) {
        const size_t i = series->count * (part * 7 + series->group * 3 % 7) / 21;
        const Spot place = place_of(stroke->figure, series->x[i], series->y[i]);
        if (is_placed(place)) {
            figure_put(stroke->figure, nearest(place.x), nearest(place.y), stroke->pen.glyph,
                       stroke->pen.style);
        }
    }
}

void paint_line(Figure *figure, const Series *series)
{
    Stroke stroke = {figure,
                     series,
                     series_pen(figure->plot, series),
                     figure->braille ? DOTS_ACROSS : 1,
                     figure->braille ? DOTS_DOWN : 1,
                     {NAN, NAN}};
    if (plot_has_levels(figure->plot, series)) {
        paint_levels(&stroke);
        return;
    }
    Spot before = {NAN, NAN};
    for (size_t i = 0; i < series->count; i++) {
        const Spot place = place_of(figure, series->x[i], series->y[i]);
        const bool joined = is_placed(before) && is_placed(place);
        if (joined) {
            paint_segment(&stroke, before, place);
        } else {
            stroke.last = place;
        }
        if (is_placed(place) &&
            (!joined || i + 1 == series->count || !axis_holds(&figure->y, place.y))) {
            stamp(&stroke, place, 0);
        }
        before = place;
    }
    if (figure->braille && stroke.pen.lettered && *series->name != '\0' && series->count > 0) {
        letter_curve(&stroke);
    }
}

static void fill_column(Figure *figure, long column, double low, double high, const Pen *pen)
{
    if (isnan(low + high)) {
        return;
    }
    for (long row = MAX(nearest(low), 0); row <= MIN(nearest(high), (long)figure->y.cells); row++) {
        if (figure->braille) {
            figure_dot(figure, (double)column, (double)row, pen, figure);
        } else {
            figure_put(figure, column, row, '.', pen->style);
        }
    }
}

void paint_band(Figure *figure, const Series *series)
{
    Pen pen = series_pen(figure->plot, series);
    pen.style = STYLE_FAINT;

    for (size_t i = 0; i < series->count; i++) {
        const Spot low = place_of(figure, series->x[i], series->low[i]);
        const double high = axis_position(&figure->y, series->high[i]);
        if (!is_placed(low)) {
            continue;
        }
        if (series->shape != SERIES_LINE || series->count == 1) {
            fill_column(figure, nearest(low.x), low.y, high, &pen);
        }
        if (series->shape != SERIES_LINE || i + 1 == series->count) {
            continue;
        }
        const Spot next_low = place_of(figure, series->x[i + 1], series->low[i + 1]);
        const double next_high = axis_position(&figure->y, series->high[i + 1]);
        const Crossings columns = crossings(&figure->x, 1, low.x, next_low.x);
        /* Every other column, so that the curves stand out. */
        for (long column = columns.first + columns.first % 2; column <= columns.last; column += 2) {
            const double share = ((double)column - low.x) / (next_low.x - low.x);
            fill_column(figure, column, low.y + share * (next_low.y - low.y),
                        high + share * (next_high - high), &pen);
        }
    }
}
