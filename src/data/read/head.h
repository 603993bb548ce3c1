/* The first rows of a file, split by one separator, for working out how to read the rest. */
#pragma once

#include "data/read/buffer.h"
#include "data/read/lines.h"
#include "data/read/missing.h"

typedef enum { CELL_EMPTY, CELL_MISSING, CELL_VALUE /* a number or date */, CELL_WORD } CellKind;

typedef struct {
    size_t offset; /* of its text in the pool */
    CellKind kind;
} HeadCell;

typedef struct {
    const char *start, *next; /* in the raw text: the row, and the line after it */
    size_t line;
    size_t first_cell, count;
    size_t reach;     /* the cells up to the last that is not empty */
    size_t filled;    /* those that are not empty */
    bool broken;      /* by a stray quote; it then has no cells */
    bool after_blank; /* a blank row comes before it */
    bool ragged;      /* it may stop short */
} HeadRow;

/* Blank rows are left out. */
typedef struct {
    char separator;
    bool merges; /* a run of separators counts as one */
    HeadRow *rows;
    size_t row_count;
    HeadCell *cells;
    size_t cell_count, cell_capacity;
    Buffer pool;
} Head;

/* Splits the first rows of whole lines of text. Free the head whether or not it succeeds. */
bool head_split(Head *head, const RawRows *text, size_t first_line, const Markers *markers,
                Error *error);
void head_free(Head *head);

static inline void head_swap(Head *a, Head *b)
{
    const Head kept = *a;
    *a = *b;
    *b = kept;
}

/* Cells past the end of a row are empty. */
const char *head_text(const Head *head, size_t row, size_t field);
CellKind head_kind(const Head *head, size_t row, size_t field);

/* Whether the row has `width` fields, empty ones at its end aside. */
static inline bool head_row_fits(const HeadRow *row, size_t width)
{
    return row->reach <= width && (width <= row->count || (row->ragged && !row->broken));
}

void head_allow_short_rows(Head *head);

/* Whether a cell has four or more words, or as much of a script without spaces. */
bool head_is_prose(const char *text);

/* Turns the tabs between fields into spaces, as libcsv takes one separator. */
void tabs_to_spaces(char *text, size_t size);
