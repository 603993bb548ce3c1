/* A plot with two axes: sharing out its rows, its y axis, its marks, and the order of painting. */
#include "render/figure.h"

#include <stdlib.h>

static void fit_y(Figure *figure, long rows)
{
    enum { ROOM_FOR_OUTLIERS = 8 };
    Plot plot = *figure->plot;
    if (rows < ROOM_FOR_OUTLIERS && plot.y_bulk.low < plot.y_bulk.high) {
        plot.y_range = plot.y_bulk;
    }
    const Domain domain = plot_y_domain(&plot);
    const AxisRoom room = {.cells = (size_t)rows,
                           .ideal_gap = fmin(fmax((double)rows / 4, rows < 5 ? 1.4 : 2), 6),
                           .least_gap = rows < 6 || domain.labels ? 1 : 2};
    axis_fit(&figure->y, &domain, &room);
    const long most = figure->canvas.width / (domain.labels ? 5 : 2);
    figure->left = MIN((long)axis_label_width(&figure->y), most) + 2;
}

static void draw_y(Figure *figure)
{
    const long bottom = figure->top + (long)figure->y.cells - 1;
    for (long row = figure->top; row <= bottom; row++) {
        canvas_put(&figure->canvas, figure->left - 1, row, '|', STYLE_FAINT);
    }
    for (size_t i = 0; i < figure->y.tick_count; i++) {
        const Tick *tick = &figure->y.ticks[i];
        const long row = bottom - nearest_inside(&figure->y, tick->position);
        canvas_text_before(&figure->canvas, figure->left - 2, row, tick_label(tick),
                           figure->left - 2, STYLE_PLAIN);
        canvas_put(&figure->canvas, figure->left - 1, row, '+', STYLE_FAINT);
    }
}

typedef struct {
    long column, start;
    Text names;
} Flag;

/* One flag for each column that has marks, from left to right. Returns how many. */
static size_t gather_flags(const Figure *figure, Flag *flags)
{
    size_t count = 0;
    for (long column = 0; column < (long)figure->x.cells; column++) {
        Text names = {0};
        for (size_t i = 0; i < figure->plot->mark_count; i++) {
            const PlotMark *mark = &figure->plot->marks[i];
            const double position = axis_position(&figure->x, mark->x);
            if (!isnan(position) && nearest_inside(&figure->x, position) == column) {
                text_add(&names, "%s%s", names.length > 0 ? ", " : "", mark->name);
            }
        }
        if (names.chars) {
            flags[count++] = (Flag){.column = column, .names = names};
        }
    }
    return count;
}

/* Each name is as near to centred on its mark as its neighbours allow. */
static void name_flags(Figure *figure, Flag *flags, size_t count, long row)
{
    long edge = figure->left;
    for (size_t i = 0; i < count; i++) {
        const long width = text_cells(text_chars(&flags[i].names));
        flags[i].start = MAX(figure->left + flags[i].column - width / 2, edge);
        edge = flags[i].start + width + 2;
    }
    edge = figure->canvas.width;
    for (size_t i = count; i-- > 0;) {
        const char *names = text_chars(&flags[i].names);
        const long start = MAX(MIN(flags[i].start, edge - text_cells(names)), figure->left);
        canvas_text(&figure->canvas, start, row, names, edge - start, STYLE_HEADING);
        edge = start - 2;
        text_free(&flags[i].names);
    }
}

static void paint_lines(Figure *figure, SeriesRole role)
{
    for (size_t i = figure->plot->series_count; i-- > 0;) {
        const Series *series = figure->plot->series[i];
        if (series->shape == SERIES_LINE && series->role == role) {
            paint_line(figure, series);
        }
    }
}

/* From back to front: areas, guides, points, then curves with the most telling last. */
static void paint(Figure *figure, const Flag *flags, size_t flag_count)
{
    static const SeriesRole curves[] = {ROLE_DATA,  ROLE_BOUND, ROLE_GROUP, ROLE_TRUTH,
                                        ROLE_TRAIN, ROLE_TEST,  ROLE_MODEL};
    for (size_t i = 0; i < figure->plot->series_count; i++) {
        const Series *series = figure->plot->series[i];
        if (series->shape == SERIES_REGIONS) {
            paint_regions(figure, series);
        } else if (series->shape == SERIES_BINS) {
            paint_bins(figure, series);
        } else if (series->low) {
            paint_band(figure, series);
        }
    }
    paint_lines(figure, ROLE_GUIDE);
    for (size_t i = 0; i < flag_count; i++) {
        for (long row = 0; row < (long)figure->y.cells; row++) {
            figure_put(figure, flags[i].column, row, '|', STYLE_PLAIN);
        }
    }
    paint_points(figure);
    for (size_t i = 0; i < COUNT_OF(curves); i++) {
        paint_lines(figure, curves[i]);
    }
}

long draw_chart(Figure *figure)
{
    const Plot *plot = figure->plot;
    const long rows = figure->canvas.height - figure->top;
    const long legend_top = figure->top;

    /* On the fewest rows a legend is kept only if there are series to tell apart. */
    const bool cramped = rows < 4 || (rows < 7 && legend_entries(plot) < 2);
    const long legend =
        cramped ? 0 : legend_rows(figure, plot->y_name, MAX(rows / 5 - (rows < 12), 1));
    const long flag_rows = plot->mark_count > 0 && rows >= 8 ? 1 : 0;
    const long footer = rows >= 16 ? 3 : rows >= 11 ? 2 : 1;
    figure->top += legend + flag_rows;
    fit_y(figure, rows - legend - flag_rows - footer);
    const Domain domain = plot_x_domain(plot);
    figure_fit_x(figure, &domain, figure->canvas.width - figure->left);

    Flag *flags = mem_small(plot->mark_count, sizeof *flags);
    const size_t flag_count = gather_flags(figure, flags);
    paint(figure, flags, flag_count);
    name_flags(figure, flags, flag_count, figure->top - flag_rows);
    free(flags);

    draw_y(figure);
    figure_draw_x(figure, figure->canvas.height - footer, footer, plot->x_name);
    if (legend > 0) {
        legend_draw(figure, plot->y_name, legend_top, legend);
    }
    return figure->canvas.height;
}
