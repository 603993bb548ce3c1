/* Users' text on its way to a terminal, and comparisons that ignore letter case. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t code; /* safe to print: controls, direction overrides and bad bytes are replaced */
    int width;    /* 0, 1 or 2 cells */
} Glyph;

/* Reads one glyph and moves *text past it. *text must not be at its end. */
Glyph unicode_next(const char **text);

size_t unicode_width(const char *text);

/* These return a string that the caller frees. */
char *unicode_printable(const char *text);
char *unicode_clip(const char *text, size_t width); /* printable; a cut end is marked with ~ */
char *unicode_valid(const char *text);              /* only bad bytes are replaced */
char *unicode_fold(const char *text);               /* one form for every case and width */
