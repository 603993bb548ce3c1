/* Naive forecasts: the last value, the same season's, or a recent mean or median. */
#pragma once

#include "data/timeline.h"

/* A plain value. {0} is the training mean. */
typedef struct {
    size_t count;  /* of the latest known points */
    Season season; /* that they share with the row; or {0} */
    bool median;
    double weight;       /* against the training mean, which keeps class shares off 0 and 1 */
    double last_trained; /* the time beyond which nothing is known, where there is no horizon */
} Naive;

/* The one with the least squared error on the training rows, if it clearly beats their mean. */
Naive naive_choose(const Dataset *data, const Sample *train);

/* scores[row][width] come as the training mean, and stay so where a row has no history. */
void naive_forecast(const Naive *naive, const Dataset *data, const Sample *rows, double *scores);

/* Appends "the mean of the last 4 values for the same weekday". */
void naive_describe(const Naive *naive, Text *text);
