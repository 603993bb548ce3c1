/* Text, and the series of a plot, as SVG shapes. */
#include "base/unicode.h"
#include "render/cell.h"
#include "render/svg.h"

#include <stdlib.h>

enum { MOST_MARKERS = 4000, TILE = 4, SHADES = 8, PALETTE = 8 };

void svg_text(const Drawing *drawing, double x, double y, const char *attributes, const char *text,
              double room)
{
    FILE *stream = drawing->stream;
    char *clipped = unicode_clip(text, (size_t)fmax(room / SVG_LETTER, 1));
    fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\" dy=\".35em\"%s>", x, y, attributes);
    for (const char *at = clipped; *at != '\0';) {
        const int32_t code = unicode_next(&at).code;
        if (code < 0x80 && code != '<' && code != '>' && code != '&') {
            fputc(code, stream);
        } else { /* XML forbids U+FFFE and U+FFFF, even as references */
            fprintf(stream, "&#%d;", (code | 1) == 0xffff ? 0xfffd : (int)code);
        }
    }
    fputs("</text>\n", stream);
    free(clipped);
}

void svg_rectangle(const Drawing *drawing, double x, double y, double width, double height,
                   const char *colour, double opacity)
{
    fprintf(drawing->stream,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
            "fill-opacity=\"%.2f\"/>\n",
            fmin(x, x + width), fmin(y, y + height), fabs(width), fabs(height), colour, opacity);
}

/* Colours that the colour-blind can tell apart, after Okabe and Ito. */
static const char *group_colour(size_t group)
{
    static const char *const colours[PALETTE] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                 "#e69f00", "#56b4e9", "#333333", "#8c6d31"};
    return colours[group % PALETTE];
}

static const char *series_colour(const Series *series)
{
    static const size_t groups[] = {[ROLE_DATA] = 0,  [ROLE_TRAIN] = 5, [ROLE_TEST] = 0,
                                    [ROLE_MODEL] = 1, [ROLE_TRUTH] = 2, [ROLE_BOUND] = 1};
    if (series->role == ROLE_GUIDE) {
        return "#888";
    }
    return group_colour(series->role == ROLE_GROUP ? series->group : groups[series->role]);
}

static void open_stroke(const Drawing *drawing, const Series *series)
{
    const bool dashed = series->role == ROLE_TRAIN || series->role == ROLE_BOUND ||
                        series->role == ROLE_TRUTH ||
                        (series->role == ROLE_GROUP && series->group / PALETTE % 2 == 1);
    fprintf(drawing->stream,
            "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%d\" stroke-linejoin=\"round\" "
            "stroke-linecap=\"round\"%s d=\"",
            series_colour(series), series->role == ROLE_GUIDE ? 1 : 2,
            dashed ? " stroke-dasharray=\"6 5\"" : "");
}

static void open_fill(const Drawing *drawing, const char *colour, double opacity)
{
    fprintf(drawing->stream, "<path fill=\"%s\" fill-opacity=\"%.2f\" d=\"", colour, opacity);
}

static void close_path(const Drawing *drawing)
{
    fputs("\"/>\n", drawing->stream);
}

/* Groups, and the two sides of a split, differ in shape as well as in colour. */
static void marker(const Drawing *drawing, const Series *series, double x, double y)
{
    static const char *const outlines[] = {"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m0-4l4 7h-8z",
                                           "m-3-3h6v6h-6z"};
    const size_t shape = series->role == ROLE_GROUP   ? series->group % COUNT_OF(outlines)
                         : series->role == ROLE_TRAIN ? 2
                                                      : 0;
    fprintf(drawing->stream, "<path d=\"M%.1f %.1f%s\"/>\n", x, y, outlines[shape]);
}

void svg_swatch(const Drawing *drawing, const Series *series, double x, double y)
{
    if (series->shape == SERIES_LINE) {
        open_stroke(drawing, series);
        fprintf(drawing->stream, "M%.1f %.1fh22", x - 11, y);
        close_path(drawing);
    } else if (series->shape == SERIES_POINTS) {
        fprintf(drawing->stream, "<g fill=\"%s\">", series_colour(series));
        marker(drawing, series, x + 6, y);
        fputs("</g>\n", drawing->stream);
    } else {
        svg_rectangle(drawing, x, y - 5, 10, 10, series_colour(series), 1);
    }
}

static double held_within(const Axis *axis, double position)
{
    return fmin(fmax(position, 0), (double)axis->cells - 1);
}

/* Hollow arrows at the edge for what lies beyond it, never closer together than their own size. */
static void write_off_scale(const Drawing *drawing, const Series *series)
{
    static const char *const arrows[] = {"l4-7h-8z", "l4 7h-8z", "l7 4v-8z", "l-7 4v-8z"};
    enum { SPACING = 12 };
    bool taken[COUNT_OF(arrows)][SVG_WIDTH / SPACING + 1] = {{false}};
    for (size_t i = 0; i < series->count; i++) {
        const double x = axis_position(&drawing->x, series->x[i]);
        const double y = axis_position(&drawing->y, series->y[i]);
        if (isnan(x + y) || (axis_holds(&drawing->x, x) && axis_holds(&drawing->y, y))) {
            continue;
        }
        const size_t edge = (axis_holds(&drawing->y, y) ? 2U + (x > 0) : y > 0);
        const double inside[] = {held_within(&drawing->x, x), held_within(&drawing->y, y)};
        bool *slot = &taken[edge][(size_t)inside[edge / 2] / SPACING];
        if (!*slot) {
            *slot = true;
            fprintf(drawing->stream, "<path fill=\"#fff\" stroke=\"%s\" d=\"M%.1f %.1f%s\"/>\n",
                    series_colour(series), svg_x(drawing, inside[0]), svg_y(drawing, inside[1]),
                    arrows[edge]);
        }
    }
}

static bool place_point(const Drawing *drawing, const Series *series, size_t i, double place[2])
{
    place[0] = axis_scatter(&drawing->x, series->x[i], i, SCATTER_X);
    place[1] = axis_scatter(&drawing->y, series->y[i], i, SCATTER_Y);
    return axis_holds(&drawing->x, place[0]) && axis_holds(&drawing->y, place[1]);
}

/* Too many points for markers become small tiles, darker where there are more. */
static void write_density(const Drawing *drawing, const Series *series)
{
    const size_t columns = drawing->x.cells / TILE + 1;
    const size_t tiles = columns * (drawing->y.cells / TILE + 1);
    uint32_t *counts = mem_small(tiles, sizeof *counts);
    uint32_t most = 1;
    for (size_t i = 0; i < series->count; i++) {
        double place[2];
        if (place_point(drawing, series, i, place)) {
            const size_t tile =
                (size_t)(place[1] + 0.5) / TILE * columns + (size_t)(place[0] + 0.5) / TILE;
            counts[tile]++;
            most = MAX(most, counts[tile]);
        }
    }
    for (size_t tile = 0; tile < tiles; tile++) {
        counts[tile] = (uint32_t)ceil(SHADES * sqrt((double)counts[tile] / most));
    }
    for (uint32_t shade = 1; shade <= SHADES; shade++) {
        open_fill(drawing, series_colour(series), 0.1 + 0.85 * shade / SHADES);
        for (size_t tile = 0; tile < tiles; tile++) {
            const size_t row = tile / columns;
            if (counts[tile] == shade) {
                fprintf(drawing->stream, "M%.0f %.0fh%dv-%dh-%dz",
                        drawing->left + (double)(tile % columns * TILE),
                        drawing->top + drawing->height - (double)(row * TILE), TILE, TILE, TILE);
            }
        }
        close_path(drawing);
    }
    free(counts);
}

static void write_points(const Drawing *drawing, const Series *series)
{
    const size_t total = plot_points(drawing->plot);
    if (total > MOST_MARKERS && series->role != ROLE_GROUP) {
        write_density(drawing, series);
        return;
    }

    /* Tiles of several colours would be mud, so of many rows in classes an even share is drawn. */
    const size_t stride = MIN(1 + total / (2 * MOST_MARKERS), 1 + series->count / 20);
    fprintf(drawing->stream, "<g fill=\"%s\" fill-opacity=\"%.2f\">\n", series_colour(series),
            total > 1000 ? 0.35 : 0.65);
    for (size_t i = 0; i < series->count; i += stride) {
        double place[2];
        if (place_point(drawing, series, i, place)) {
            marker(drawing, series, svg_x(drawing, place[0]), svg_y(drawing, place[1]));
        }
    }
    fputs("</g>\n", drawing->stream);
}

/* A browser loses its way on coordinates that are vastly out of sight. */
static void path_to(const Drawing *drawing, char command, double x, double y)
{
    const double far = 1e5;
    fprintf(drawing->stream, "%c%.1f %.1f", command, svg_x(drawing, fmin(fmax(x, -far), far)),
            svg_y(drawing, fmin(fmax(y, -far), far)));
}

/* A run of points within one pixel across is drawn as its first, lowest, highest and last. */
static void write_line(const Drawing *drawing, const Series *series)
{
    const bool levels = plot_has_levels(drawing->plot, series);
    bool joined = false;
    open_stroke(drawing, series);
    for (size_t i = 0; i < series->count;) {
        const double x = axis_position(&drawing->x, series->x[i]);
        double y = axis_position(&drawing->y, series->y[i++]);
        if (isnan(x + y)) {
            joined = false;
            continue;
        }
        const double reach = levels ? LEVEL_REACH * drawing->x.scale : 0;
        path_to(drawing, joined && !levels ? 'L' : 'M', x - reach, y);
        if (!joined || levels) {
            path_to(drawing, 'L', x + reach, y);
        }
        joined = true;
        PlotRange run = {y, y};
        for (; i < series->count && fabs(axis_position(&drawing->x, series->x[i]) - x) < 1 &&
               !isnan(series->y[i]);
             i++) {
            y = axis_position(&drawing->y, series->y[i]);
            run = (PlotRange){fmin(run.low, y), fmax(run.high, y)};
        }
        if (run.high - run.low >= 0.5) {
            path_to(drawing, 'L', x, run.low);
            path_to(drawing, 'L', x, run.high);
            path_to(drawing, 'L', x, y);
        }
    }
    close_path(drawing);
}

static void write_band(const Drawing *drawing, const Series *series)
{
    char command = 'M';
    open_fill(drawing, series_colour(series), 0.15);
    for (size_t step = 0; step < 2 * series->count; step++) {
        const bool back = step >= series->count;
        const size_t i = back ? 2 * series->count - 1 - step : step;
        const double x = axis_position(&drawing->x, series->x[i]);
        if (!isnan(x) && !isnan(series->low[i]) && !isnan(series->high[i])) {
            path_to(drawing, command, x,
                    axis_position(&drawing->y, back ? series->high[i] : series->low[i]));
            command = 'L';
        }
    }
    close_path(drawing);
}

static void write_bins(const Drawing *drawing, const Series *series)
{
    const double width = bins_width(series) * drawing->x.scale;
    const double base = svg_y(drawing, axis_position(&drawing->y, 0));
    for (size_t i = 0; i < series->count; i++) {
        const double centre = svg_x(drawing, axis_position(&drawing->x, series->x[i]));
        const double top = svg_y(drawing, axis_position(&drawing->y, series->y[i]));
        if (series->y[i] > 0 && isfinite(centre + width)) {
            svg_rectangle(drawing, centre - width / 2, base, fmax(width - 1, 1),
                          fmin(top - base, -1), series_colour(series), 0.8);
        }
    }
}

/* Where the index-th of a lattice's `count` points begins; the outer ones reach the edges. */
static double lattice_edge(const Axis *axis, const double *values, size_t stride, size_t index,
                           size_t count)
{
    if (index == 0 || index == count) {
        return index == 0 ? -0.5 : (double)axis->cells - 0.5;
    }
    return round(
               axis_position(axis, values[(index - 1) * stride] / 2 + values[index * stride] / 2)) -
           0.5;
}

static void write_regions(const Drawing *drawing, const Series *series)
{
    const size_t columns = series->columns;
    for (size_t first = 0, end = 1; first < series->count; first = end++) {
        while (end % columns != 0 && series->groups[end] == series->groups[first]) {
            end++;
        }
        const size_t rows = series->count / columns;
        const double left = lattice_edge(&drawing->x, series->x, 1, first % columns, columns);
        const double right =
            lattice_edge(&drawing->x, series->x, 1, (end - 1) % columns + 1, columns);
        const double low = lattice_edge(&drawing->y, series->y, columns, first / columns, rows);
        const double high =
            lattice_edge(&drawing->y, series->y, columns, first / columns + 1, rows);
        svg_rectangle(drawing, svg_x(drawing, left), svg_y(drawing, high), right - left, high - low,
                      group_colour(series->groups[first]), 0.15);
    }
}

void svg_series(const Drawing *drawing, const Series *series)
{
    if (series->shape == SERIES_REGIONS) {
        write_regions(drawing, series);
        return;
    }
    if (series->shape == SERIES_BINS) {
        write_bins(drawing, series);
        return;
    }
    if (series->low) {
        write_band(drawing, series);
    }
    (series->shape == SERIES_LINE ? write_line : write_points)(drawing, series);
    if (series->role != ROLE_GUIDE) {
        write_off_scale(drawing, series);
    }
}

static double bar_x(const Drawing *drawing, double value)
{
    return svg_x(drawing, held_within(&drawing->x, axis_position(&drawing->x, value)));
}

void svg_bars(const Drawing *drawing)
{
    const Plot *plot = drawing->plot;
    const double zero = bar_x(drawing, 0);
    double offset = 5;
    for (size_t s = 0; s < plot->series_count; s++) {
        const Series *series = plot->series[s];
        if (series->shape != SERIES_BARS) {
            continue;
        }
        for (size_t i = 0; i < MIN(series->count, plot->labels.count); i++) {
            const double y =
                drawing->top + drawing->height * (double)i / (double)plot->labels.count + offset;
            if (!isnan(series->y[i])) {
                svg_rectangle(drawing, zero, y, bar_x(drawing, series->y[i]) - zero, 13,
                              series_colour(series), 0.9);
            }
            if (series->low && !isnan(series->low[i] + series->high[i])) {
                fprintf(
                    drawing->stream,
                    "<path fill=\"none\" stroke=\"#222\" d=\"M%.1f %.1fv7m0-3.5H%.1fm0-3.5v7\"/>\n",
                    bar_x(drawing, series->low[i]), y + 3, bar_x(drawing, series->high[i]));
            }
            svg_text(drawing, SVG_WIDTH - SVG_MARGIN, y + 6.5, " text-anchor=\"end\"",
                     number_shown(series->y[i]).chars, SVG_WIDTH);
        }
        offset += SVG_BAR;
    }
}

/* Each cell is shaded by its share of its row. */
void svg_counts(const Drawing *drawing)
{
    const Plot *plot = drawing->plot;
    const size_t side = MIN(plot->labels.count, SVG_MOST_CLASSES);
    const double width = (double)drawing->x.cells / (double)side;
    const double height = drawing->height / (double)side;
    for (size_t row = 0; row < MIN(side, plot->series_count); row++) {
        const Series *series = plot->series[row];
        double total = 0;
        for (size_t i = 0; i < series->count; i++) {
            total += series->y[i];
        }
        for (size_t i = 0; i < MIN(side, series->count); i++) {
            const double x = drawing->left + (double)i * width;
            const double y = drawing->top + (double)row * height;
            if (series->y[i] > 0) {
                svg_rectangle(drawing, x + 0.5, y + 0.5, width - 1, height - 1,
                              group_colour(i == row ? 0 : 1), 0.1 + 0.5 * series->y[i] / total);
                svg_text(drawing, x + width / 2, y + height / 2, " text-anchor=\"middle\"",
                         number_grouped((size_t)series->y[i]).chars, width);
            }
        }
    }
    if (side < plot->labels.count) {
        char *note = text_format("the first %zu of %zu classes", side, plot->labels.count);
        svg_text(drawing, SVG_WIDTH - SVG_MARGIN, SVG_MARGIN + 2, " text-anchor=\"end\"", note,
                 SVG_WIDTH);
        free(note);
    }
}
