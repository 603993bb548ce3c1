/* A square matrix of counts in text, with its diagonal in brackets. One too large for the room
 * becomes a list of its fullest cells off the diagonal. */
#include "render/figure.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHARE_WIDTH = 7 };

static size_t side_of(const Plot *plot)
{
    size_t side = MIN(plot->labels.count, plot->series_count);
    for (size_t i = 0; i < plot->series_count; i++) {
        side = MIN(side, plot->series[i]->count);
    }
    return side;
}

static NumberText count_text(double count)
{
    NumberText text;
    const bool plain = count == floor(count) || count >= 1000; /* a sum of weights may not be */
    snprintf(text.chars, sizeof text.chars, plain ? "%.9g" : "%.3g", plain ? round(count) : count);
    return text;
}

static void draw_row(Figure *figure, size_t index, size_t side, long row, long cell_width)
{
    Canvas *canvas = &figure->canvas;
    const double *counts = figure->plot->series[index]->y;
    canvas_text(canvas, 0, row, figure->plot->labels.items[index], figure->left, STYLE_PLAIN);
    double total = 0;
    long end = figure->left;
    for (size_t i = 0; i < side; i++) {
        end += cell_width;
        total += counts[i];
        const bool blank = counts[i] == 0 && i != index;
        const Style style = i == index ? STYLE_TRUTH : blank ? STYLE_FAINT : STYLE_TEST;
        const long used = canvas_text_before(canvas, end - 1, row,
                                             blank ? "." : count_text(counts[i]).chars, end, style);
        if (i == index) {
            canvas_put(canvas, end - used - 2, row, '[', style);
            canvas_put(canvas, end - 1, row, ']', style);
        }
    }
    if (end + SHARE_WIDTH <= canvas->width && total > 0) {
        char *share = text_format("%.0f%%", floor(100 * counts[index] / total + 1e-9));
        canvas_text_before(canvas, end + SHARE_WIDTH, row, share, SHARE_WIDTH, STYLE_PLAIN);
        free(share);
    }
}

/* Whether one cell off the diagonal comes after another: fuller first, then in reading order. */
static bool comes_after(const Plot *plot, size_t side, size_t cell, size_t other)
{
    const double count = plot->series[cell / side]->y[cell % side];
    const double other_count = plot->series[other / side]->y[other % side];
    return count < other_count || (count == other_count && cell > other);
}

static long list_mistakes(Figure *figure, size_t side, long count_width, long label_width)
{
    const Plot *plot = figure->plot;
    Canvas *canvas = &figure->canvas;
    long row = figure->top;
    char *heading = text_format("commonest mistakes (%s -> %s)", plot->y_name, plot->x_name);
    canvas_text(canvas, 0, row++, heading, canvas->width, STYLE_PLAIN);
    free(heading);
    label_width = MIN(label_width, (canvas->width - count_width - 6) / 2);
    for (size_t last = SIZE_MAX; row < canvas->height; row++) {
        size_t next = SIZE_MAX;
        for (size_t cell = 0; cell < side * side; cell++) {
            if (cell % (side + 1) != 0 && plot->series[cell / side]->y[cell % side] > 0 &&
                (last == SIZE_MAX || comes_after(plot, side, cell, last)) &&
                (next == SIZE_MAX || comes_after(plot, side, next, cell))) {
                next = cell;
            }
        }
        if (next == SIZE_MAX) {
            canvas_text(canvas, 0, row, last == SIZE_MAX ? "none" : "", canvas->width, STYLE_PLAIN);
            return row + (last == SIZE_MAX ? 1 : 0);
        }
        const long arrow = count_width + 2 + label_width;
        canvas_text_before(canvas, count_width, row,
                           count_text(plot->series[next / side]->y[next % side]).chars, count_width,
                           STYLE_TEST);
        canvas_text(canvas, count_width + 2, row, plot->labels.items[next / side], label_width,
                    STYLE_PLAIN);
        canvas_text(canvas, arrow, row, " -> ", canvas->width, STYLE_FAINT);
        canvas_text(canvas, arrow + 4, row, plot->labels.items[next % side], label_width,
                    STYLE_PLAIN);
        last = next;
    }
    return row;
}

long draw_matrix(Figure *figure)
{
    const Plot *plot = figure->plot;
    Canvas *canvas = &figure->canvas;
    const size_t side = side_of(plot);
    long label_width = 0;
    double most = 0;
    for (size_t i = 0; i < side; i++) {
        label_width = MAX(label_width, text_cells(plot->labels.items[i]));
        for (size_t j = 0; j < side; j++) {
            most = fmax(most, plot->series[i]->y[j]);
        }
    }
    const long count_width = text_cells(count_text(most).chars);
    const long across = (long)MAX(side, 1);
    const long spare_rows = canvas->height - figure->top - across - 1;
    figure->left = MIN(MAX(label_width, text_cells(plot->y_name)), canvas->width / 4);
    if (spare_rows < 0 || figure->left + across * (count_width + 2) > canvas->width) {
        return list_mistakes(figure, side, count_width, label_width);
    }
    const long fair = (canvas->width - figure->left - SHARE_WIDTH) / across;
    const long cell_width = MAX(count_width + 2, MIN(MAX(label_width, count_width + 1) + 2, fair));

    long row = figure->top;
    if (spare_rows > 0) {
        const long indent = MAX((across * cell_width - text_cells(plot->x_name)) / 2, 1);
        canvas_text(canvas, figure->left + indent, row++, plot->x_name, canvas->width, STYLE_FAINT);
    }
    canvas_text(canvas, 0, row, plot->y_name, figure->left, STYLE_FAINT);
    for (size_t i = 0; i < side; i++) {
        canvas_text_before(canvas, figure->left + (long)(i + 1) * cell_width - 1, row,
                           plot->labels.items[i], cell_width - (i == 0 ? 2 : 1), STYLE_PLAIN);
        draw_row(figure, i, side, row + 1 + (long)i, cell_width);
    }
    const long end = figure->left + across * cell_width + SHARE_WIDTH;
    if (end <= canvas->width) {
        canvas_text_before(canvas, end, row, "right", SHARE_WIDTH, STYLE_FAINT);
    }
    return row + 1 + (long)side;
}
