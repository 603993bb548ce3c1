/* A rectangle of terminal cells. Whatever is drawn outside it is dropped. */
#pragma once

#include "render/render.h"

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4 };

typedef struct {
    char text[15];  /* one glyph with its accents; "" is blank */
    bool continued; /* the right half of a wide glyph */
    uint8_t dots;   /* a braille pattern, if `text` is blank */
    Style style;
    const void *painter; /* of the dots */
} CanvasCell;

typedef struct {
    long width, height;
    CanvasCell *cells;
} Canvas;

Canvas canvas_new(size_t width, size_t height);

/* Appends the first `rows` rows to the page, and frees the canvas. */
void canvas_finish(Canvas *canvas, long rows, Page *page);

bool canvas_is_blank(const Canvas *canvas, long column, long row);
void canvas_put(Canvas *canvas, long column, long row, char glyph, Style style);

/* Adds to the cell's dots if the same painter made them; else replaces what is there. */
void canvas_dots(Canvas *canvas, long column, long row, uint8_t dots, Style style,
                 const void *painter);
uint8_t braille_dot(long across, long down);

/* Text cut to `room` cells, from the column on or ending just before it. Each returns its width. */
long canvas_text(Canvas *canvas, long column, long row, const char *text, long room, Style style);
long canvas_text_before(Canvas *canvas, long column, long row, const char *text, long room,
                        Style style);

/* Of a name such as town=York that is too long, the column gives way before the level does. */
void canvas_label(Canvas *canvas, long column, long row, const char *name, long room);

long text_cells(const char *text);
