/* Sideways bars in text. A label's bars lie one under another if there are rows enough, and else
 * share a row, with the shortest in front, or the later of two that end in one cell. */
#include "render/cell.h"
#include "render/figure.h"

#include <stdlib.h>

typedef struct {
    Figure *figure;
    const Series **series;
    size_t count;
    int decimals;
    long value_width;
    long zero; /* its column of the area */
} Bars;

static double length_of(const Series *series, size_t label)
{
    return label < series->count ? series->y[label] : NAN;
}

static NumberText length_text(const Bars *bars, const Series *series, size_t label)
{
    const double length = length_of(series, label);
    const bool negligible =
        bars->decimals != OWN_DECIMALS && fabs(length) < 0.5 * pow(10, -bars->decimals);
    return number_in_column(negligible ? 0 : length, bars->decimals);
}

/* Beside bars the size of scores, 1.18e-05 would read as the longest; it is 0.000. */
static int shared_decimals(const Bars *bars, size_t labels)
{
    enum { SCORE_DECIMALS = 3 };
    double longest = 0;
    Value *lengths = mem_small(labels * bars->count, sizeof *lengths);
    for (size_t i = 0; i < labels * bars->count; i++) {
        lengths[i] = value_number(length_of(bars->series[i % bars->count], i / bars->count));
        longest = fmax(longest, fabs(lengths[i].number));
    }
    const int decimals = cells_decimals(lengths, labels * bars->count, 1);
    free(lengths);
    return decimals == OWN_DECIMALS && longest >= 0.1 && longest < 10 ? SCORE_DECIMALS : decimals;
}

static long column_of(const Bars *bars, double value)
{
    const Axis *axis = &bars->figure->x;
    return MIN(MAX(nearest(axis_position(axis, value)), 0), (long)axis->cells - 1);
}

static void put(const Bars *bars, long column, long row, char glyph, Style style)
{
    canvas_put(&bars->figure->canvas, bars->figure->left + column, row, glyph, style);
}

static void paint_bar(const Bars *bars, const Series *series, size_t label, long row)
{
    Figure *figure = bars->figure;
    const double length = length_of(series, label);
    const Pen pen = series_pen(figure->plot, series);
    const long end = column_of(bars, length);
    for (long column = MIN(end, bars->zero + 1); column <= MAX(end, bars->zero - 1); column++) {
        if (figure->braille && !pen.lettered) {
            canvas_dots(&figure->canvas, figure->left + column, row, pen.dash, pen.style, series);
        } else {
            put(bars, column, row, pen.glyph, pen.style);
        }
    }
    put(bars, bars->zero, row, '|', STYLE_FAINT);
    if (!axis_holds(&figure->x, axis_position(&figure->x, length))) {
        figure->off_scale = length > 0 ? '>' : '<';
        put(bars, end, row, figure->off_scale, STYLE_HEADING);
    }
}

/* Brackets at the ends, and dashes wherever there is no bar between them. */
static void paint_whiskers(const Bars *bars, const Series *series, size_t label, long row)
{
    if (!series->low || label >= series->count || isnan(series->low[label] + series->high[label])) {
        return;
    }
    const long low = column_of(bars, series->low[label]);
    const long high = column_of(bars, series->high[label]);
    if (high - low < 2) {
        return;
    }
    const Canvas *canvas = &bars->figure->canvas;
    for (long column = low; column <= high; column++) {
        if (column == low || column == high) {
            const Axis *axis = &bars->figure->x;
            const double end = column == low ? series->low[label] : series->high[label];
            const char *ends = axis_holds(axis, axis_position(axis, end)) ? "[]" : "<>";
            put(bars, column, row, ends[column == high], STYLE_PLAIN);
        } else if (canvas_is_blank(canvas, bars->figure->left + column, row)) {
            put(bars, column, row, '-', STYLE_PLAIN);
        }
    }
}

static long cells_of(const Bars *bars, size_t series, size_t label)
{
    const double length = length_of(bars->series[series], label);
    return isnan(length) ? -1 : labs(column_of(bars, length) - bars->zero);
}

/* Series `first` to `first + count - 1` on one row. */
static void paint_row(const Bars *bars, size_t first, size_t count, size_t label, long row)
{
    Canvas *canvas = &bars->figure->canvas;
    put(bars, bars->zero, row, '|', STYLE_FAINT);
    for (size_t behind = 0; behind < count; behind++) {
        for (size_t i = first; i < first + count; i++) {
            const long size = cells_of(bars, i, label);
            size_t longer = 0;
            for (size_t j = first; j < first + count; j++) {
                longer += cells_of(bars, j, label) > size;
            }
            if (longer == behind && size >= 0) {
                paint_bar(bars, bars->series[i], label, row);
            }
        }
    }
    for (size_t i = first; i < first + count; i++) {
        const Series *series = bars->series[i];
        const long end = canvas->width - (long)(first + count - 1 - i) * (bars->value_width + 1);
        paint_whiskers(bars, series, label, row);
        if (bars->value_width > 0) {
            canvas_text_before(canvas, end, row, length_text(bars, series, label).chars,
                               bars->value_width, series_style(series));
        }
    }
}

/* Shares the width between labels, bars and values. */
static void lay_out(Bars *bars, size_t labels, long values_a_row)
{
    Figure *figure = bars->figure;
    const long width = figure->canvas.width;
    const Domain domain = plot_y_domain(figure->plot);
    bars->decimals = shared_decimals(bars, labels);
    long label_width = 0;
    for (size_t label = 0; label < labels; label++) {
        label_width = MAX(label_width, text_cells(figure->plot->labels.items[label]));
        for (size_t i = 0; i < bars->count; i++) {
            const NumberText value = length_text(bars, bars->series[i], label);
            bars->value_width = MAX(bars->value_width, text_cells(value.chars));
        }
    }
    if ((bars->value_width + 1) * values_a_row > width / 3) {
        bars->value_width = 0;
    }
    const long values = bars->value_width > 0 ? (bars->value_width + 1) * values_a_row : 0;
    figure->left = MIN(label_width, width * 2 / 5 - values / 3) + 1;

    figure_fit_x(figure, &domain, width - figure->left - values);
    bars->zero = column_of(bars, 0);
}

long draw_bars(Figure *figure)
{
    const Plot *plot = figure->plot;
    Bars bars = {.figure = figure};
    for (size_t i = 0; i < plot->series_count; i++) {
        if (plot->series[i]->shape == SERIES_BARS) {
            *(const Series **)PUSH(bars.series, bars.count) = plot->series[i];
        }
    }
    const long legend_top = figure->top;
    const long legend = legend_entries(plot) > 1 && figure->canvas.height - figure->top > 3 ? 1 : 0;
    const size_t room = (size_t)(figure->canvas.height - figure->top - legend - 1);
    const size_t rows_each = plot->labels.count * bars.count <= room ? bars.count : 1;
    const size_t labels = plot->labels.count <= room ? plot->labels.count : room - 1;
    const size_t abreast = rows_each == 1 ? bars.count : 1;
    lay_out(&bars, labels, (long)abreast);

    long row = figure->top + legend;
    for (size_t label = 0; label < labels; label++) {
        canvas_label(&figure->canvas, 0, row, plot->labels.items[label], figure->left - 1);
        for (size_t i = 0; i < rows_each; i++) {
            paint_row(&bars, i, abreast, label, row++);
        }
    }
    if (labels < plot->labels.count) {
        char *rest = text_format("... and %zu more", plot->labels.count - labels);
        canvas_text(&figure->canvas, 0, row++, rest, figure->canvas.width, STYLE_FAINT);
        free(rest);
    }
    const char *name = *plot->x_name != '\0' ? plot->x_name : plot->y_name;
    const long footer = MIN(figure->canvas.height - row, *name != '\0' ? 3 : 2);
    figure_draw_x(figure, row, footer, name);
    if (legend > 0) {
        legend_draw(figure, "", legend_top, legend);
    }
    free((void *)bars.series);
    return row + footer;
}
