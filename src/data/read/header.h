/* Where a table starts among the first rows of its file. */
#pragma once

#include "data/read/head.h"
#include "data/read/origin.h"

#define NO_ROW SIZE_MAX

/* Rows of the head. */
typedef struct {
    size_t first; /* whatever is above it is a title */
    size_t names; /* or NO_ROW */
    size_t upper; /* of two rows that share the naming, one of which is `names`; or NO_ROW */
    size_t body;  /* the first row of data */
    size_t width;
    bool units;          /* the row below the names gives units, or underlines them */
    bool row_names;      /* as R writes them: the first column has no field in the header */
    bool names_expected; /* they are the ones that were sought */
    bool names_doubtful; /* most of the names are numbers, like the cells below them */
} HeaderPlace;

/* A row that has most of the `expected` names, if any are given, is the header. */
HeaderPlace header_find(const Head *head, const ReadOptions *options, const Strings *expected);
