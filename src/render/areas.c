/* Points, regions and histograms in text. */
#include "render/figure.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CELL_DOTS = DOTS_ACROSS * DOTS_DOWN };

/* The points of one series, counted by braille dot. */
typedef struct {
    long columns, rows; /* in cells */
    uint32_t *dots;     /* [row of dots, upwards][column of dots] */
    uint32_t *cells;
    uint32_t most; /* in one cell */
} PointCounts;

static size_t dot_index(const PointCounts *tally, long cell, long dot)
{
    const long across = cell % tally->columns * DOTS_ACROSS + dot % DOTS_ACROSS;
    const long up = cell / tally->columns * DOTS_DOWN + dot / DOTS_ACROSS;
    return (size_t)(up * tally->columns * DOTS_ACROSS + across);
}

/* Returns whether any point lay outside. */
static bool count_points(const Figure *figure, const Series *series, PointCounts *tally)
{
    const long across = tally->columns * DOTS_ACROSS;
    const long up = tally->rows * DOTS_DOWN;
    bool outside = false;
    memset(tally->dots, 0, (size_t)(across * up) * sizeof *tally->dots);
    for (size_t i = 0; i < series->count; i++) {
        const double x = (axis_scatter(&figure->x, series->x[i], i, SCATTER_X) + 0.5) * DOTS_ACROSS;
        const double y = (axis_scatter(&figure->y, series->y[i], i, SCATTER_Y) + 0.5) * DOTS_DOWN;
        if (x >= 0 && x <= (double)across && y >= 0 && y <= (double)up) {
            tally->dots[MIN((long)y, up - 1) * across + MIN((long)x, across - 1)]++;
        } else {
            outside |= !isnan(x + y);
        }
    }
    tally->most = 0;
    for (long cell = 0; cell < tally->columns * tally->rows; cell++) {
        tally->cells[cell] = 0;
        for (long dot = 0; dot < CELL_DOTS; dot++) {
            tally->cells[cell] += tally->dots[dot_index(tally, cell, dot)];
        }
        tally->most = MAX(tally->most, tally->cells[cell]);
    }
    return outside;
}

/* From 0 for one point to 1 for the fullest cell, or for a dozen if none is that full. */
static double density(const PointCounts *tally, long cell)
{
    return pow((tally->cells[cell] - 1) / fmax(tally->most - 1, 11), 0.6);
}

/* A cell shows its fullest dots, and more of them the denser it is. */
static void shade_with_dots(Figure *figure, PointCounts *tally, long cell, const Series *series)
{
    const long shown = 1 + (long)(density(tally, cell) * (CELL_DOTS - 0.5));
    uint8_t pattern = 0;
    for (long i = 0; i < shown; i++) {
        long fullest = 0;
        for (long dot = 1; dot < CELL_DOTS; dot++) {
            if (tally->dots[dot_index(tally, cell, dot)] >
                tally->dots[dot_index(tally, cell, fullest)]) {
                fullest = dot;
            }
        }
        uint32_t *count = &tally->dots[dot_index(tally, cell, fullest)];
        if (*count > 0) {
            pattern |= braille_dot(fullest % DOTS_ACROSS, DOTS_DOWN - 1 - fullest / DOTS_ACROSS);
        }
        *count = 0;
    }
    canvas_dots(&figure->canvas, figure->left + cell % tally->columns,
                figure->top + tally->rows - 1 - cell / tally->columns, pattern,
                series_style(series), series);
}

/* Of several groups in one cell, the one with the most points there shows. Held-out points show
 * unless more training points share their cell, or a large table would show nothing else. */
static void paint_tally(Figure *figure, const Series *series, PointCounts *tally, uint32_t *winners)
{
    const Pen pen = series_pen(figure->plot, series);
    for (long cell = 0; cell < tally->columns * tally->rows; cell++) {
        const uint32_t needed = series->role == ROLE_GROUP  ? winners[cell] + 1
                                : series->role == ROLE_TEST ? MAX(winners[cell], 1)
                                                            : 1;
        if (tally->cells[cell] < needed) {
            continue;
        }
        winners[cell] = tally->cells[cell];
        const double dense = density(tally, cell);
        char glyph = DENSITY_RAMP[(size_t)(dense * (sizeof DENSITY_RAMP - 1.01))];
        if (pen.lettered) {
            glyph = (char)(dense > 0.5 ? toupper(pen.glyph) : pen.glyph);
        } else if (figure->braille) {
            shade_with_dots(figure, tally, cell, series);
            continue;
        } else if (series->count * 2 <= (size_t)tally->columns) {
            glyph = 'o'; /* so few would be lost as full stops */
        }
        figure_put(figure, cell % tally->columns, cell / tally->columns, glyph, pen.style);
    }
}

static void mark_outliers(Figure *figure, const Series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        const double x = axis_scatter(&figure->x, series->x[i], i, SCATTER_X);
        const double y = axis_scatter(&figure->y, series->y[i], i, SCATTER_Y);
        if (!isnan(x + y) && !(axis_holds(&figure->x, x) && axis_holds(&figure->y, y))) {
            figure_mark_outside(figure, x, y, series_style(series));
        }
    }
}

void paint_points(Figure *figure)
{
    const size_t cells = figure->x.cells * figure->y.cells;
    PointCounts tally = {.columns = (long)figure->x.cells,
                         .rows = (long)figure->y.cells,
                         .dots = mem_small(cells * CELL_DOTS, sizeof(uint32_t)),
                         .cells = mem_small(cells, sizeof(uint32_t))};
    uint32_t *winners = mem_small(cells, sizeof *winners);
    for (size_t i = 0; i < figure->plot->series_count; i++) {
        const Series *series = figure->plot->series[i];
        if (series->shape != SERIES_POINTS) {
            continue;
        }
        const bool outside = count_points(figure, series, &tally);
        paint_tally(figure, series, &tally, winners);
        if (outside) {
            mark_outliers(figure, series);
        }
    }
    free(tally.dots);
    free(tally.cells);
    free(winners);
}

/* Which of `count` even steps from `first` to `last` is nearest to a cell. */
static size_t step_at(const Axis *axis, long cell, double first, double last, size_t count)
{
    const double from = axis_position(axis, first);
    const double span = axis_position(axis, last) - from;
    const double share = span > 0 ? fmin(fmax(((double)cell - from) / span, 0), 1) : 0;
    return (size_t)nearest(share * (double)(count - 1));
}

void paint_regions(Figure *figure, const Series *series)
{
    if (series->count == 0) {
        return;
    }
    const size_t last = series->count - 1;
    size_t pen_group = SIZE_MAX;
    Pen pen = {0};
    for (long row = 0; row < (long)figure->y.cells; row++) {
        const size_t up = step_at(&figure->y, row, series->y[0], series->y[last],
                                  series->count / series->columns);
        for (long column = 0; column < (long)figure->x.cells; column++) {
            const size_t across =
                step_at(&figure->x, column, series->x[0], series->x[last], series->columns);
            if (series->groups[up * series->columns + across] != pen_group) {
                pen_group = series->groups[up * series->columns + across];
                pen = group_pen(figure->plot, pen_group);
            }
            figure_put(figure, column, row, pen.texture, pen.style);
        }
    }
}

/* A bin that is not empty always shows, if only as a sliver. */
static void paint_pillar(Figure *figure, const Series *series, double x, double height)
{
    const Pen pen = series_pen(figure->plot, series);
    const double base = fmax(axis_position(&figure->y, 0), 0);
    height = fmin(height, (double)figure->y.cells);
    if (figure->braille) {
        for (long dot = 0; dot <= (long)((height - base) * DOTS_DOWN); dot++) {
            figure_dot(figure, x, base + (double)dot / DOTS_DOWN, &pen, series);
        }
        return;
    }
    for (long row = nearest(base); row <= nearest(height); row++) {
        const bool brimming = (double)row < height + 0.1 && height > base + 0.25;
        figure_put(figure, nearest(x), row, (char)(brimming ? pen.glyph : '.'), pen.style);
    }
}

void paint_bins(Figure *figure, const Series *series)
{
    const double half = figure->x.named ? 0.4 : bins_width(series) / 2;
    const double steps = figure->braille ? DOTS_ACROSS : 1;
    for (size_t i = 0; i < series->count; i++) {
        const double from = (axis_position(&figure->x, series->x[i] - half) + 0.5) * steps;
        const double to = (axis_position(&figure->x, series->x[i] + half) + 0.5) * steps;
        if (!(series->y[i] > 0) || isnan(from + to)) {
            continue;
        }
        const long end =
            MIN(MAX(nearest(to), nearest(from) + 1), (long)figure->x.cells * DOTS_ACROSS);
        for (long step = MAX(nearest(from), 0); step < end; step++) {
            paint_pillar(figure, series, ((double)step + 0.5) / steps - 0.5,
                         axis_position(&figure->y, series->y[i]));
        }
    }
}
