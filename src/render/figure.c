/* Drawing inside a figure's axes, and the x axis that charts and bars share. */
#include "render/figure.h"

void figure_put(Figure *figure, long column, long row, char glyph, Style style)
{
    const long rows = (long)figure->y.cells;
    if (column >= 0 && column < (long)figure->x.cells && row >= 0 && row < rows) {
        canvas_put(&figure->canvas, figure->left + column, figure->top + rows - 1 - row, glyph,
                   style);
    }
}

void figure_dot(Figure *figure, double x, double y, const Pen *pen, const void *painter)
{
    const long across = (long)floor((x + 0.5) * DOTS_ACROSS);
    const long down = (long)figure->y.cells * DOTS_DOWN - 1 - (long)floor((y + 0.5) * DOTS_DOWN);
    if (across >= 0 && across < (long)figure->x.cells * DOTS_ACROSS && down >= 0 &&
        down < (long)figure->y.cells * DOTS_DOWN) {
        canvas_dots(&figure->canvas, figure->left + across / DOTS_ACROSS,
                    figure->top + down / DOTS_DOWN,
                    braille_dot(across % DOTS_ACROSS, down % DOTS_DOWN), pen->style, painter);
    }
}

bool figure_mark_outside(Figure *figure, double x, double y, Style style)
{
    if (!axis_holds(&figure->y, y)) {
        figure->off_scale = y > 0 ? '^' : 'v';
    } else if (!axis_holds(&figure->x, x)) {
        figure->off_scale = x > 0 ? '>' : '<';
    } else {
        return false;
    }
    figure_put(figure, nearest_inside(&figure->x, x), nearest_inside(&figure->y, y),
               figure->off_scale, style);
    return true;
}

void figure_fit_x(Figure *figure, const Domain *domain, long columns)
{
    const AxisRoom room = {.cells = (size_t)columns,
                           .ideal_gap = fmin(fmax((double)columns / 7, 9), 18),
                           .least_gap = 3,
                           .letter = 1};
    axis_fit(&figure->x, domain, &room);
}

/* Labels are centred on their ticks. One that would touch another, or pass `end`, is left out.
 * Returns the column where the first begins. */
static long label_ticks(Figure *figure, long row, long end, bool on_rule)
{
    const Axis *axis = &figure->x;
    const double gap = axis->tick_count > 1 ? axis->ticks[1].position - axis->ticks[0].position
                                            : (double)axis->cells;
    long free_from = 0;
    long first = end;
    for (size_t i = 0; i < axis->tick_count; i++) {
        const char *label = tick_label(&axis->ticks[i]);
        const long centre = figure->left + nearest(axis->ticks[i].position);
        const long width = axis->named ? MIN(text_cells(label), (long)gap - 1) : text_cells(label);
        const long start = MIN(MAX(centre - width / 2, 0), end - width);
        if (start < free_from || centre >= end) {
            continue;
        }
        if (on_rule) {
            canvas_put(&figure->canvas, start - 1, row, ' ', STYLE_PLAIN);
            canvas_put(&figure->canvas, start + width, row, ' ', STYLE_PLAIN);
        }
        canvas_text(&figure->canvas, start, row, label, width, STYLE_PLAIN);
        free_from = start + width + 1;
        first = MIN(first, start);
    }
    return first;
}

void figure_draw_x(Figure *figure, long row, long rows, const char *name)
{
    Canvas *canvas = &figure->canvas;
    const long columns = (long)figure->x.cells;
    long end = figure->left + columns;
    const bool cornered = figure->y.cells > 0;
    for (long column = figure->left; column < end; column++) {
        canvas_put(canvas, column, row, '-', STYLE_FAINT);
    }
    for (size_t i = 0; rows > 1 && i < figure->x.tick_count; i++) {
        const long column = nearest(figure->x.ticks[i].position);
        canvas_put(canvas, figure->left + column, row, column == 0 && cornered ? '-' : '+',
                   STYLE_FAINT);
    }
    if (rows > 2) {
        const long indent = MAX((columns - text_cells(name)) / 2, 0);
        canvas_text(canvas, figure->left + indent, row + 2, name, columns, STYLE_PLAIN);
    } else if (*name != '\0') {
        const long room = (rows == 1 ? columns * 2 / 5 : columns * 3 / 4) + canvas->width - end;
        end = canvas->width - 1 -
              canvas_text_before(canvas, canvas->width, row, name, room, STYLE_PLAIN);
        canvas_put(canvas, end, row, ' ', STYLE_PLAIN);
    }
    long label_start = 0;
    if (rows == 1) {
        label_start = label_ticks(figure, row, end, true);
    } else {
        label_ticks(figure, row + 1, canvas->width, false);
    }
    if (cornered && (rows > 1 || label_start > figure->left + 1)) {
        canvas_put(canvas, figure->left - 1, row, '+', STYLE_FAINT);
    }
}
