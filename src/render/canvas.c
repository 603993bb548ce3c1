#include "render/canvas.h"

#include "base/unicode.h"
#include "render/page.h"

#include <stdlib.h>
#include <string.h>

Canvas canvas_new(size_t width, size_t height)
{
    return (Canvas){(long)width, (long)height, mem_small(width * height, sizeof(CanvasCell))};
}

static CanvasCell *cell_at(const Canvas *canvas, long column, long row)
{
    const bool inside = column >= 0 && column < canvas->width && row >= 0 && row < canvas->height;
    return inside ? &canvas->cells[row * canvas->width + column] : NULL;
}

bool canvas_is_blank(const Canvas *canvas, long column, long row)
{
    const CanvasCell *cell = cell_at(canvas, column, row);
    return cell && cell->text[0] == '\0' && cell->dots == 0 && !cell->continued;
}

/* Blanks the cell, and the other half of a wide glyph that it belongs to. */
static CanvasCell *clear_cell(Canvas *canvas, long column, long row)
{
    CanvasCell *cell = cell_at(canvas, column, row);
    if (!cell) {
        return NULL;
    }
    if (cell->continued) {
        cell[-1] = (CanvasCell){0};
    } else if (column + 1 < canvas->width && cell[1].continued) {
        cell[1] = (CanvasCell){0};
    }
    *cell = (CanvasCell){0};
    return cell;
}

void canvas_put(Canvas *canvas, long column, long row, char glyph, Style style)
{
    CanvasCell *cell = clear_cell(canvas, column, row);
    if (cell && glyph != ' ') {
        cell->text[0] = glyph;
        cell->style = style;
    }
}

uint8_t braille_dot(long across, long down)
{
    static const uint8_t bits[DOTS_DOWN][DOTS_ACROSS] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    return bits[down][across];
}

void canvas_dots(Canvas *canvas, long column, long row, uint8_t dots, Style style,
                 const void *painter)
{
    CanvasCell *cell = cell_at(canvas, column, row);
    if (!cell) {
        return;
    }
    if (cell->painter != painter) {
        clear_cell(canvas, column, row);
    }
    cell->dots |= dots;
    cell->style = style;
    cell->painter = painter;
}

long text_cells(const char *text)
{
    return (long)unicode_width(text);
}

long canvas_text(Canvas *canvas, long column, long row, const char *text, long room, Style style)
{
    room = MIN(room, canvas->width - column);
    if (room <= 0 || !cell_at(canvas, column, row)) {
        return 0;
    }
    char *clipped = unicode_clip(text, (size_t)room);
    CanvasCell *cell = NULL;
    long used = 0;
    for (const char *at = clipped; *at != '\0';) {
        const char *start = at;
        const int width = unicode_next(&at).width;
        if (width == 2) {
            clear_cell(canvas, column + used + 1, row);
        }
        if (width > 0) {
            cell = clear_cell(canvas, column + used, row);
        }
        if (cell && strlen(cell->text) + (size_t)(at - start) < sizeof cell->text) {
            strncat(cell->text, start, (size_t)(at - start));
            cell->style = style;
        }
        if (cell && width == 2) {
            cell[1].continued = true;
        }
        used += width;
    }
    free(clipped);
    return used;
}

long canvas_text_before(Canvas *canvas, long column, long row, const char *text, long room,
                        Style style)
{
    const long width = MIN(text_cells(text), MIN(room, column));
    return canvas_text(canvas, column - width, row, text, width, style);
}

void canvas_label(Canvas *canvas, long column, long row, const char *name, long room)
{
    enum { LEAST_STEM = 5 };
    const char *level = strchr(name, '=');
    if (text_cells(name) <= room || room <= 2L * LEAST_STEM || level != strrchr(name, '=')) {
        level = NULL;
    }
    long used = 0;
    if (level) {
        char *stem = mem_substring(name, (size_t)(level - name));
        used = canvas_text(canvas, column, row, stem, MAX(room - text_cells(level), LEAST_STEM),
                           STYLE_PLAIN);
        free(stem);
    }
    canvas_text(canvas, column + used, row, level ? level : name, room - used, STYLE_PLAIN);
}

static void add_cell(Text *run, const CanvasCell *cell)
{
    if (cell->text[0] != '\0') {
        text_add_bytes(run, cell->text, strlen(cell->text));
    } else if (cell->dots != 0) {
        const char pattern[] = {'\xe2', (char)(0xa0 | cell->dots >> 6),
                                (char)(0x80 | (cell->dots & 0x3f))}; /* U+2800 + dots */
        text_add_bytes(run, pattern, sizeof pattern);
    } else if (!cell->continued) {
        text_add_bytes(run, " ", 1);
    }
}

void canvas_finish(Canvas *canvas, long rows, Page *page)
{
    for (long row = 0; row < MIN(rows, canvas->height); row++) {
        Line *line = page_add_line(page);
        Text run = {0};
        Style style = STYLE_PLAIN;
        for (long column = 0; column < canvas->width; column++) {
            const CanvasCell *cell = &canvas->cells[row * canvas->width + column];
            if ((cell->text[0] != '\0' || cell->dots != 0) && cell->style != style) {
                line_add(line, style, text_chars(&run));
                text_free(&run);
                style = cell->style;
            }
            add_cell(&run, cell);
        }
        line_add(line, style, text_chars(&run));
        text_free(&run);
        line_trim(line);
    }
    free(canvas->cells);
    *canvas = (Canvas){0};
}
