/* What a command returns. Text, JSON and the panes are all drawn from it. It copies what it is
 * given, except keys and column specs, which are static. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "report/plot.h"

#include <stdatomic.h>

typedef enum {
    VALUE_NULL, /* also what NaN and infinity show as */
    VALUE_BOOL,
    VALUE_INTEGER,
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_NUMBERS
} ValueKind;

typedef struct {
    ValueKind kind;
    double number;
    const char *text;
    const double *numbers;
    size_t count;
} Value;

Value value_null(void);
Value value_bool(bool truth);
Value value_integer(size_t count);
Value value_number(double number);
Value value_text(const char *text); /* NULL gives null */
Value value_numbers(const double *numbers, size_t count);

bool value_is_null(const Value *value); /* or a number that is not finite */

typedef enum {
    SHOW_PLAIN,     /* a few significant digits */
    SHOW_EXACT,     /* every digit: users' own cells */
    SHOW_INTERVAL,  /* two numbers as "0.68 .. 0.80" */
    SHOW_HISTOGRAM, /* counts as a row of small bars */
} Show;

typedef struct {
    const char *key;   /* in JSON and CSV; NULL leaves the column out of them */
    const char *title; /* in text; NULL leaves the column out of it */
    Show show;
    int drop_order; /* where text is too wide, the highest goes first; 0 always stays */
} GridColumn;

typedef enum {
    GRID_RECORDS, /* in JSON: [{key: value}] */
    GRID_KEYED,   /* {first cell: {key: value}} */
    GRID_PAIRS,   /* {first cell: second cell} */
    GRID_ARRAYS,  /* [[value]] */
} GridShape;

/* A table of results. Text leaves out a column whose cells are all null. */
typedef struct {
    GridShape shape;
    GridColumn *columns; /* copied, with their strings */
    size_t column_count, rows;
    Value *cells;       /* row by row */
    size_t text_rows;   /* if not 0, text shows only so many; unless keyed, it counts the rest */
    size_t text_rank;   /* if not 0, text puts first the rows where this column is null or large */
    bool names_dropped; /* text says which columns did not fit */
    Strings actions;    /* empty, or for each row the command that Enter runs ("" for none) */
    size_t capacity;    /* of `cells` */
    Arena arena;        /* the cells' text and lists */
    Error error;        /* set once a row could not be added */
} Grid;

typedef enum { BLOCK_FIELD, BLOCK_LINE, BLOCK_VERBATIM, BLOCK_GRID, BLOCK_PLOT } BlockKind;

typedef struct {
    BlockKind kind;
    const char *key; /* of a field or grid in JSON; NULL leaves a grid out of it */
    Value value;     /* a field's; the text of a line */
    Grid *grid;
    Plot *plot;
} Block;

/* A counted reference, not changed once its command has returned. */
typedef struct {
    atomic_size_t references;
    char *command;   /* its name */
    char *statement; /* as it was typed */
    Error error;     /* ERROR_NONE if it succeeded */
    double seconds;
    Block *blocks;
    size_t block_count;
    Strings notes;
    char *action; /* a command that it recommends, which one key applies; or NULL */
    Arena arena;  /* the text and lists of its blocks */
} Report;

Report *report_new(const char *command, const char *statement);
Report *report_retain(Report *report);
void report_release(Report *report); /* NULL is allowed */

/* For a command that fails with its output half made. The notes stay. */
void report_drop_blocks(Report *report);

/* A JSON member that text does not show. */
void report_field(Report *report, const char *key, Value value);

/* A sentence, wrapped to the width; not in JSON. The first is the headline for the status line. */
void report_line(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);

/* One line that is never wrapped, such as a branch of a tree; not in JSON. */
void report_verbatim(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);

/* Repeats are dropped. */
void report_note(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);
void report_notes(Report *report, const Strings *notes);

Grid *report_grid(Report *report, const char *key, GridShape shape, const GridColumn *columns,
                  size_t column_count);
void grid_add_row(Grid *grid, const Value *cells);

/* False if memory ran out while a grid was being filled. */
bool report_complete(const Report *report, Error *error);

/* An empty plot for the caller to fill. One that is the whole report is also its JSON. */
Plot *report_plot(Report *report, const char *kind, const char *title_format, ...)
    PRINTF_LIKE(3, 4);

/* Each is NULL if there is none. */
const char *report_headline(const Report *report);
const Value *report_find_field(const Report *report, const char *key);
const Grid *report_find_grid(const Report *report, const char *key); /* NULL key: the first */
const Plot *report_find_plot(const Report *report);
const Value *grid_find_cell(const Grid *grid, const char *first_cell, const char *key);
