/* lag() and rolling_mean(): a column's values at earlier times. */
#pragma once

#include "data/time_index.h"

/* The `length` points that end `back` points before a row's own. `back` is at least 1. */
typedef struct {
    Column *source, *time;
    Column *within; /* or NULL */
    size_t back, length;
} Window;

/* The end of an earlier table: as many of each series' last points as a window can reach. */
typedef struct {
    Window window; /* its columns are references, to those rows alone */
    Spacing spacing;
} History;

/* Start from {0}. */
typedef struct {
    History *items;
    size_t count;
} Histories;

/* For each row, the mean of the window's points, where a point is the mean of its rows; or for
 * levels, the one that its rows agree on. It is missing where the series is too short or the last
 * point is missing; other missing points are passed over. `history` may be NULL. Its rows count
 * where the window's own have no value for that time. The column is not yet finished. */
Column *window_column(const Window *window, const History *history, Error *error);

/* Keeps what the window would need of these rows. */
bool histories_keep(Histories *histories, const Window *window, const Sample *rows, Error *error);

/* The one with the window's columns, by their names; or NULL. */
History *histories_find(const Histories *histories, const Window *window);
void histories_free(Histories *histories);
