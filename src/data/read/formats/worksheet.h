/* A workbook's sheet as comma-separated text, a line for each of its rows. */
#pragma once

#include "data/read/formats/workbook.h"

/* Start from {0}. */
typedef struct {
    Xml xml;
    size_t filled_rows, wide_rows; /* those with a cell, and with two or more */
    size_t unsaved_formulas;       /* that have no value */

    const Workbook *book;
    bool decimal_commas;
    Buffer *text;
    size_t row, rows_written; /* rows and columns count from 1 */
    size_t column, fields_written, cells_in_row;
    size_t declared_width, widest;
    char type; /* of the cell: the first letter of t=, but f for a formula's text */
    CellStyle style;
    bool has_formula, has_value, phonetic;
} Worksheet;

/* Close it whether or not this succeeds. It must not move. */
bool worksheet_open(Worksheet *sheet, Workbook *book, size_t index, Error *error);
void worksheet_close(Worksheet *sheet);

/* Appends a little more, unless xml.ended. */
bool worksheet_advance(Worksheet *sheet, Buffer *text, Error *error);
