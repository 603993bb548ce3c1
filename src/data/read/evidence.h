/* What a column's cells say about its type. */
#pragma once

#include "data/read/missing.h"
#include "data/table.h"

/* Counts of cells. Start from {0}. */
typedef struct {
    size_t cells;                  /* that are not missing */
    size_t words;                  /* of those, the ones that are neither numbers nor dates */
    size_t by_point, by_comma;     /* numbers under each decimal mark */
    size_t doubtful_points;        /* 1.234, which the two marks read differently */
    size_t doubtful_commas;        /* 1,234 */
    size_t flagged;                /* numbers with a flag */
    size_t with_unit;              /* by evidence_add_measure() */
    size_t commas;                 /* cells that have one */
    size_t lists, long_lists;      /* of those, ones like 1,3 or 2,3,5; and the latter alone */
    size_t unordered_pairs;        /* and ones like 3,1 */
    size_t plain_dates;            /* that need no format */
    size_t day_first, month_first; /* the other dates, by the orders that they fit */
    size_t either_first;           /* ...and those that fit both */
    unsigned notation;             /* of the numbers */
} Evidence;

/* Weighs `count` cells that are written alike. */
void evidence_add(Evidence *evidence, const Markers *markers, const char *text, size_t count);

/* The same for one cell, but a number with any unit counts as a number. */
void evidence_add_measure(Evidence *evidence, const Markers *markers, const char *text);

/* Whether every comma could part the boxes that were ticked in a multiple choice. */
bool evidence_may_be_choices(const Evidence *evidence);

/* The decimal mark that the cells prove, or 0. */
char evidence_mark(const Evidence *evidence);

/* What the rest of the file says about the decimal mark. */
typedef struct {
    char given;  /* by decimal=, or 0 */
    char proven; /* by other columns, or 0 */
    char separator;
} MarkHints;

/* Whether they could as well be those as decimals: among commas, with single choices too. */
bool evidence_doubts_choices(const Evidence *evidence, const MarkHints *hints);

typedef struct {
    ColumnType type; /* of most cells: number, date or text */
    CellFormat format;
    size_t invalid; /* cells that are neither of that type nor missing */
    bool doubtful;  /* the decimal mark or the order of dates is a guess */
    bool choices;   /* it is text because 3,4 is taken for a multiple choice */
} TypeVerdict;

TypeVerdict evidence_judge(const Evidence *evidence, const MarkHints *hints);

/* The same, where the type is already known. */
TypeVerdict evidence_judge_numbers(const Evidence *evidence, const MarkHints *hints);
TypeVerdict evidence_judge_dates(const Evidence *evidence);

/* Whether a column may lose its invalid cells and keep its type: 90% of its cells must fit, with
 * more than DISTINCT_NEEDED different values. */
enum { DISTINCT_NEEDED = 20 };
bool invalid_cells_are_few(const double *values, size_t rows, size_t invalid);
