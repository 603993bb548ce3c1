/* A plot as an SVG document: its layout, text, axes and legend. */
#include "render/svg.h"

#include "base/unicode.h"

#include <stdlib.h>

enum { CHART_HEIGHT = 380, LABEL_ROOM = 200, LEGEND_NAME = 300, MOST_LEGEND_ENTRIES = 30 };

static const char CENTRED[] = " text-anchor=\"middle\"";
static const char ENDING[] = " text-anchor=\"end\"";

static void rule(const Drawing *drawing, double x, double y, char direction, double length,
                 const char *colour)
{
    fprintf(drawing->stream, "<path d=\"M%.1f %.1f%c%.1f\" stroke=\"%s\"/>\n", x, y, direction,
            length, colour);
}

/* Returns the y just under it. Without a stream it only measures. */
static double flow_legend(const Drawing *drawing, double y)
{
    const Plot *plot = drawing->plot;
    if (plot_has(plot, SERIES_COUNTS) ||
        legend_entries(plot) < (plot_has(plot, SERIES_LINE) ? 1 : 2)) {
        return y;
    }
    const double sample = 30;
    double x = SVG_MARGIN;
    for (size_t i = 0, shown = 0; i < plot->series_count && shown < MOST_LEGEND_ENTRIES; i++) {
        const Series *series = plot->series[i];
        if (!legend_lists(plot, i)) {
            continue;
        }
        const double width = fmin((double)unicode_width(series->name) * SVG_LETTER, LEGEND_NAME);
        if (x + sample + width > SVG_WIDTH - SVG_MARGIN) {
            x = SVG_MARGIN;
            y += SVG_LINE;
        }
        if (drawing->stream) {
            svg_swatch(drawing, series, x + 12, y + SVG_LINE / 2.0);
            svg_text(drawing, x + sample, y + SVG_LINE / 2.0, "", series->name, LEGEND_NAME);
        }
        x += sample + width + 18;
        shown++;
    }
    return y + SVG_LINE;
}

static size_t bar_series(const Plot *plot)
{
    size_t count = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        count += plot->series[i]->shape == SERIES_BARS;
    }
    return count;
}

/* Keeps the outermost markers off the axes. */
static Domain padded(Domain domain, const Plot *plot)
{
    const double margin =
        domain.log || !plot_has(plot, SERIES_POINTS) ? 0 : (domain.high - domain.low) / 50;
    domain.low -= margin;
    domain.high += margin;
    return domain;
}

/* Bars and a matrix have the plot's labels down the side, from the top. */
static void lay_out(Drawing *drawing)
{
    const Plot *plot = drawing->plot;
    const bool bars = plot_has(plot, SERIES_BARS);
    const bool counts = plot_has(plot, SERIES_COUNTS);
    Strings labels = plot->labels;
    labels.count = counts ? MIN(labels.count, SVG_MOST_CLASSES) : labels.count;
    Domain across = bars ? plot_y_domain(plot) : padded(plot_x_domain(plot), plot);
    const Domain up = padded(plot_y_domain(plot), plot);
    drawing->height = CHART_HEIGHT;
    if ((bars || counts) && labels.count > 0) {
        const double rows = (double)labels.count;
        drawing->height = bars ? rows * (10 + SVG_BAR * (double)bar_series(plot))
                               : fmax(fmin(rows * 70, 480), rows * 16);
        across.labels = counts ? &labels : NULL;
    }
    axis_fit(&drawing->y, &up, &(AxisRoom){(size_t)drawing->height, 70, SVG_LINE, 0});
    size_t letters = axis_label_width(&drawing->y);
    if (bars || counts) {
        drawing->y.tick_count = letters = 0;
        for (size_t i = 0; i < labels.count; i++) {
            letters = MAX(letters, unicode_width(labels.items[i]));
        }
    }
    drawing->left = SVG_MARGIN + (bars ? 8 : 30) + fmin((double)letters * SVG_LETTER, LABEL_ROOM);
    const double width = SVG_WIDTH - drawing->left - (bars ? 90 : 1.5 * SVG_MARGIN);
    axis_fit(&drawing->x, &across, &(AxisRoom){(size_t)width, 100, 20, SVG_LETTER});
}

static void write_axes(const Drawing *drawing)
{
    const Plot *plot = drawing->plot;
    const double width = (double)drawing->x.cells;
    const double bottom = drawing->top + drawing->height;
    const bool bars = plot_has(plot, SERIES_BARS);
    const char *const grid = "#e6e6e6";
    for (size_t i = 0; i < drawing->x.tick_count; i++) {
        const double x = svg_x(drawing, drawing->x.ticks[i].position);
        if (!drawing->x.named) {
            rule(drawing, x, drawing->top, 'v', drawing->height, grid);
        }
        svg_text(drawing, x, bottom + 14, CENTRED, tick_label(&drawing->x.ticks[i]),
                 drawing->x.named ? width / (double)drawing->x.tick_count : LABEL_ROOM);
    }
    for (size_t i = 0; i < drawing->y.tick_count; i++) {
        const double y = svg_y(drawing, drawing->y.ticks[i].position);
        rule(drawing, drawing->left, y, 'h', width, grid);
        svg_text(drawing, drawing->left - 8, y, ENDING, tick_label(&drawing->y.ticks[i]),
                 LABEL_ROOM);
    }
    rule(drawing, drawing->left, bottom + 0.5, 'h', width, "#666");
    rule(drawing, drawing->left - 0.5, drawing->top, 'v', drawing->height, bars ? "none" : "#666");
    svg_text(drawing, drawing->left + width / 2, bottom + 38, CENTRED,
             bars && *plot->x_name == '\0' ? plot->y_name : plot->x_name, width);
    if (!bars) {
        svg_text(drawing, -(drawing->top + drawing->height / 2), SVG_MARGIN,
                 " text-anchor=\"middle\" transform=\"rotate(-90)\"", plot->y_name,
                 drawing->height);
    }
}

static void write_side_labels(const Drawing *drawing, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        svg_text(drawing, drawing->left - 8,
                 drawing->top + drawing->height * ((double)i + 0.5) / (double)count, ENDING,
                 drawing->plot->labels.items[i], LABEL_ROOM);
    }
}

/* Each mark's name has a line of its own above the area, so that none can collide. */
static void write_marks(const Drawing *drawing)
{
    for (size_t i = 0; i < drawing->plot->mark_count; i++) {
        const PlotMark *mark = &drawing->plot->marks[i];
        const double position = axis_position(&drawing->x, mark->x);
        if (!axis_holds(&drawing->x, position)) {
            continue;
        }
        const double x = svg_x(drawing, position);
        const double rise = (double)(i + 1) * 15;
        const bool on_right = position > (double)drawing->x.cells / 2;
        fprintf(drawing->stream,
                "<path d=\"M%.1f %.1fv%.1f\" stroke=\"#555\" stroke-dasharray=\"4 3\"/>\n", x,
                drawing->top - rise, drawing->height + rise);
        svg_text(drawing, x + (on_right ? -5 : 5), drawing->top - rise + 6, on_right ? ENDING : "",
                 mark->name, LABEL_ROOM);
    }
}

static void write_chart(const Drawing *drawing)
{
    static const SeriesShape back_to_front[] = {SERIES_REGIONS, SERIES_BINS, SERIES_POINTS,
                                                SERIES_LINE};
    const double bleed = 4; /* for a marker or a stroke on the very edge */
    fprintf(drawing->stream,
            "<clipPath id=\"area\"><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>"
            "</clipPath>\n<g clip-path=\"url(#area)\">\n",
            drawing->left - bleed, drawing->top - bleed, (double)drawing->x.cells + 2 * bleed,
            drawing->height + 2 * bleed);
    for (size_t layer = 0; layer < COUNT_OF(back_to_front); layer++) {
        for (size_t i = 0; i < drawing->plot->series_count; i++) {
            if (drawing->plot->series[i]->shape == back_to_front[layer]) {
                svg_series(drawing, drawing->plot->series[i]);
            }
        }
    }
    fputs("</g>\n", drawing->stream);
    write_marks(drawing);
}

void render_svg(const Plot *plot, FILE *stream)
{
    const double under_title = SVG_MARGIN + SVG_LINE;
    Drawing drawing = {.plot = plot};
    drawing.top = flow_legend(&drawing, under_title) + 12 + (double)plot->mark_count * 15;
    drawing.stream = stream;
    lay_out(&drawing);
    const double height = drawing.top + drawing.height + 60;
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
            "viewBox=\"0 0 %d %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
            "font-size=\"12\" fill=\"#222\">\n",
            SVG_WIDTH, height, SVG_WIDTH, height);
    svg_rectangle(&drawing, 0, 0, SVG_WIDTH, height, "#fff", 1);
    svg_text(&drawing, SVG_MARGIN, SVG_MARGIN + 2, " font-size=\"15\" font-weight=\"bold\"",
             plot->title, SVG_WIDTH * 0.75);
    flow_legend(&drawing, under_title);
    write_axes(&drawing);
    if (plot_has(plot, SERIES_COUNTS)) {
        write_side_labels(&drawing, MIN(plot->labels.count, SVG_MOST_CLASSES));
        svg_counts(&drawing);
    } else if (plot_has(plot, SERIES_BARS)) {
        write_side_labels(&drawing, plot->labels.count);
        svg_bars(&drawing);
    } else {
        write_chart(&drawing);
    }
    fputs("</svg>\n", stream);
}
