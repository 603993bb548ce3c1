/* Building the lines of a page. */
#pragma once

#include "render/render.h"

Line *page_add_line(Page *page); /* valid until the next line is added */

/* Appends any text, made printable. */
void line_add(Line *line, Style style, const char *text);
void line_pad(Line *line, size_t cells);

/* Drops blanks from the end. */
void line_trim(Line *line);

/* The start of *text that fits in `width`, broken at a blank if there is one. Moves *text to the
 * start of the next line. The caller frees the result. */
char *wrap_next(const char **text, size_t width);
