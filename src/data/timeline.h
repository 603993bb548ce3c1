/* A dataset's target along time, and how much of it is known when each row is forecast. */
#pragma once

#include "data/structure.h"
#include "data/time_index.h"

typedef struct {
    double period;    /* in ticks */
    const char *name; /* static: "weekday" */
} Season;

constexpr uint32_t NO_POINT = UINT32_MAX;

struct Timeline {
    TimeIndex index;
    double *values;          /* [point][width]: the mean response, or the class shares */
    double *ticks;           /* [point]: its time, in whole steps of the usual size */
    uint32_t *points;        /* [row], or NO_POINT */
    uint32_t *series_starts; /* [point]: the first point of its series */
    const double *times;     /* [row] */
    double tick;
    Season seasons[3];
    size_t season_count;

    /* How many rows ahead the features are known: by their shortest lag, or the gap if that is
     * longer. With neither it is 0, for any distance, and there are no `origins`. */
    size_t horizon;
    bool horizon_is_gap;
    const double *origins; /* [row]: the latest time whose target is known, or NaN */
};

/* Gives a dataset of the table's rows its timeline, under a time structure. */
bool timeline_attach(Dataset *data, const Table *table, const bool *is_feature, size_t target,
                     const Structure *structure, Error *error);
