/* Reads a whole file into a table. */
#pragma once

#include "data/read/origin.h"

/* What was decided. */
typedef struct {
    const char *format;   /* such as "xlsx"; NULL for delimited text */
    char *sheet, *member; /* or NULL */
    char separator;
    size_t header_line; /* 0 if there is none */
    bool decimal_commas, day_first, month_first;
    Strings notes;
} LoadSummary;

/* The table keeps a reference to the origin. Free the summary if it succeeds. */
Table *load_table(Origin *origin, LoadSummary *summary, Job *job, Error *error);
void load_summary_free(LoadSummary *summary);
