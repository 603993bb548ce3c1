/* CSV in which users' text stays text. Rows gather in memory until they are flushed. */
#pragma once

#include "data/table.h"

#include <stdio.h>

/* Start from {0}. Running out of memory sticks, and csv_out_flush() reports it. */
typedef struct {
    char *bytes;
    size_t size, capacity;
    size_t row_start;
    bool in_row, out_of_memory;
} CsvOut;

/* Quoted if need be, and after an apostrophe if a spreadsheet would run it. NULL is empty. */
void csv_out_text(CsvOut *out, const char *text);
void csv_out_bytes(CsvOut *out, const char *text, size_t length);

/* The shortest digits that read back the same; empty for NaN. */
void csv_out_number(CsvOut *out, double value);
void csv_out_cell(CsvOut *out, const Column *column, size_t row);
void csv_out_end_row(CsvOut *out);

/* Writes what has gathered, between rows. Call it every few thousand rows, and at the end. */
bool csv_out_flush(CsvOut *out, FILE *stream, Error *error);
void csv_out_free(CsvOut *out);
