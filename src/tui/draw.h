/* Text and borders on the curses screen. Whatever passes its width is cut. */
#pragma once

#include "render/render.h"

#include <curses.h>

typedef struct {
    int top, left, height, width;
} Rect;

void draw_set_colour(bool wanted);
attr_t draw_style(Style style);
attr_t draw_accent(void);

/* Each returns the cells that it used. A cut end is marked with ~. */
int draw_text(int y, int x, int width, const char *text, attr_t look);
int draw_format(int y, int x, int width, attr_t look, const char *format, ...) PRINTF_LIKE(5, 6);
int draw_right(int y, int x, int width, const char *text, attr_t look);

/* Leaves out the first `skip` cells of the text. */
int draw_scrolled(int y, int x, int width, const char *text, size_t skip, attr_t look);

/* With `look` other than A_NORMAL, the line's own styles give way to it. */
void draw_line(int y, int x, int width, const Line *line, size_t skip, attr_t look);
void draw_fill(int y, int x, int width, attr_t look);

/* A sentence, wrapped, in the middle of an empty area. */
void draw_notice(Rect area, const char *text, Style style);

/* The border around `inside`, joined to those already there. `fine` uses line-drawing characters.
 */
void draw_box(Rect inside, bool fine);

/* Parts `inside` from what is above it and, with `beside`, from what is left of it. */
void draw_split(Rect inside, bool beside, bool fine);

/* Thickens the top border, to show the focus. */
void draw_focus(Rect inside, bool fine);

/* Words in the top border: at its left, and at its right where they fit. */
void draw_title(Rect inside, const char *title, attr_t look);
void draw_badge(Rect inside, const char *badge, attr_t look);

/* Marks, in the right border, which part of `count` lines is in view. */
void draw_scrollbar(Rect inside, size_t top, size_t count, bool focused, bool fine);
