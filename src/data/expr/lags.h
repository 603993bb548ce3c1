/* How far back derived columns look, through chains of any length. */
#pragma once

#include "data/structure.h"
#include "data/window.h"

/* One mention of a column in the formula of another. */
typedef struct {
    size_t reader, column;
    size_t back, length; /* of a lag or rolling mean; else 0 */
    size_t time, within; /* of the same; else NO_COLUMN */
    bool is_key;         /* it is there only as one of those two */
} Read;

/* In the order of their readers. There are none unless some formula looks back. */
typedef struct {
    const Table *table;
    Read *items;
    size_t count;
} Reads;

bool lags_in_table(const Table *table);

/* Free them either way. */
bool reads_find(Reads *reads, const Table *table, Error *error);
void reads_free(Reads *reads);

/* Of a read whose `back` is not 0. */
Window reads_window(const Reads *reads, const Read *read);

/* Also marks every column whose cell on the same row a marked one needs. */
void reads_mark_same_row(const Reads *reads, bool *marked);

/* lags[column]: how many rows back lies the latest value that it takes from the target or from the
 * target's sources; at most 0 for a leak, and infinite if it takes none. Looking back counts for
 * nothing where the structure would let held-out targets into training rows that way. */
void reads_target_lags(const Reads *reads, size_t target, const Structure *structure, double *lags);

/* How far ahead some features are known. */
typedef struct {
    size_t rows;   /* the shortest lag along the time; 0 if they have none */
    size_t within; /* whose levels those rows are counted in, or NO_COLUMN */
    size_t series; /* whose levels a lag of the target keeps apart, or NO_COLUMN */
} Horizon;

Horizon reads_horizon(const Reads *reads, const bool *is_feature, size_t target,
                      const Structure *structure);

/* A gap counts rows, but a lag counts times, which several rows may share. */
bool lags_spanning_gap(const Column *time, const Sample *rows, size_t gap, size_t *lag,
                       Error *error);
