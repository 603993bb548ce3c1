/* CSV in which users' text stays text. Rows gather in memory until they are flushed. */
#pragma once

#include "data/table.h"

#include <stdio.h>
#include <string.h>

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

/* Room for so many more bytes. */
bool csv_out_make_room(CsvOut *out, size_t more);

/* A cell, or several, already fit to be written. */
static inline void csv_out_plain(CsvOut *out, const char *text, size_t length)
{
    if (out->capacity - out->size > length || csv_out_make_room(out, length + 1)) {
        char *at = out->bytes + out->size;
        *at = ',';
        at += out->in_row;
        out->size += out->in_row + length;
        out->in_row = true;
        memcpy(at, text, length);
    }
}

/* Writes what has gathered, between rows. Call it every few thousand rows, and at the end. */
bool csv_out_flush(CsvOut *out, FILE *stream, Error *error);
void csv_out_free(CsvOut *out);
