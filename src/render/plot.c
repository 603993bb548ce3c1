/* A plot as text: its title, then a chart, bars or a matrix. */
#include "render/figure.h"

enum { LEAST_WIDTH = 16, LEAST_ROWS = 3, LARGEST_SIDE = 1000 };

void render_plot(Page *page, const Plot *plot, const Layout *layout)
{
    Figure figure = {.plot = plot, .braille = layout->braille};
    Canvas *canvas = &figure.canvas;
    *canvas = canvas_new(MIN(layout->width, LARGEST_SIDE), MIN(layout->plot_height, LARGEST_SIDE));
    if (!layout->untitled && *plot->title != '\0') {
        canvas_text(canvas, 0, figure.top++, plot->title, canvas->width, STYLE_HEADING);
    }
    long rows = figure.top + 1;
    if (canvas->width < LEAST_WIDTH || canvas->height - figure.top < LEAST_ROWS) {
        canvas_text(canvas, 0, figure.top, "(no room to plot)", canvas->width, STYLE_FAINT);
    } else if (plot_has(plot, SERIES_COUNTS)) {
        rows = draw_matrix(&figure);
    } else if (plot_has(plot, SERIES_BARS)) {
        rows = draw_bars(&figure);
    } else {
        rows = draw_chart(&figure);
    }
    canvas_finish(canvas, rows, page);
}
