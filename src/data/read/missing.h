/* The ways in which a cell says that it is missing. */
#pragma once

#include "base/text.h"

/* The user's own, from na=. */
typedef struct {
    Strings words;
    double *values; /* those that are numbers */
    size_t value_count;
} Markers;

/* `list` is joined by commas, or NULL. */
Markers markers_parse(const char *list);
void markers_free(Markers *markers);

/* Makes NaN of each value that is a marker. */
void markers_apply(const Markers *markers, double *values, size_t count);

bool missing_among_numbers(const Markers *markers, const char *text);
bool missing_among_text(const Markers *markers, const char *text);

/* Whether na= names it, by spelling or by value. */
bool markers_match(const Markers *markers, const char *text);
