/* A report as styled lines, plain text, JSON or SVG. */
#pragma once

#include "base/job.h"
#include "report/report.h"

#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_FAINT,
    STYLE_NOTE,
    STYLE_ERROR,
    STYLE_TRAIN,
    STYLE_TEST,
    STYLE_MODEL,
    STYLE_TRUTH,
    STYLE_GROUP, /* the first of STYLE_GROUP_COUNT */
    STYLE_GROUP_COUNT = 6,
    STYLE_COUNT = STYLE_GROUP + STYLE_GROUP_COUNT
} Style;

typedef struct {
    int colour; /* ANSI, 0 to 7, readable on dark and light; -1 is the terminal's own */
    bool bold, faint;
} StyleLook;

StyleLook style_look(Style style);

typedef struct {
    char *text; /* printable UTF-8 */
    Style style;
} Span;

typedef struct {
    Span *spans;
    size_t span_count;
    const char *action; /* the command of a grid row, borrowed from the report; or NULL */
} Line;

/* Start from {0}. */
typedef struct {
    Line *lines;
    size_t count;
} Page;

typedef struct {
    size_t width;
    size_t plot_height; /* with axes and legend; 0 leaves plots out of a report */
    bool braille;
    bool untitled; /* a plot's title is left to the pane's border */
} Layout;

/* Each appends lines. Only verbatim lines, and grids that cannot shrink, pass the width. */
void render_report(Page *page, const Report *report, const Layout *layout); /* not notes, error */
void render_notes(Page *page, const Report *report, const Layout *layout);  /* notes, then error */
void render_grid(Page *page, const Grid *grid, const Layout *layout);
void render_plot(Page *page, const Plot *plot, const Layout *layout);
void render_sentence(Page *page, const char *text, Style style, const Layout *layout);

/* Appends one cell for each count. */
void render_histogram(Text *text, const double *counts, size_t count, bool braille);

void page_write(const Page *page, bool colour, FILE *stream);
void page_free(Page *page);

/* One line. The job, which may be NULL, can stop a plot's points; the record then says so. */
bool render_json(const Report *report, FILE *stream, const Job *job, Error *error);

/* A grid alone, on one line, in the shape that it has in its report. */
bool render_grid_json(const Grid *grid, FILE *stream, Error *error);

/* A whole document. The caller checks the stream for write errors. */
void render_svg(const Plot *plot, FILE *stream);
