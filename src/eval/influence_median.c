#include "eval/influence.h"

#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool median_add(MedianInfluence *median, const BatchedRows *rows, Error *error)
{
    const size_t size = median->size + rows->size;
    if (!mem_reserve((void *)&median->residuals, &median->residual_capacity, size, sizeof(double),
                     error) ||
        (rows->weights && !mem_reserve((void *)&median->weights, &median->weight_capacity, size,
                                       sizeof(double), error)) ||
        !mem_reserve((void *)&median->batches, &median->batch_capacity, size, 1, error)) {
        return false;
    }
    for (size_t b = 0; b < BATCH_LIMIT; b++) {
        for (size_t i = rows->starts[b]; i < rows->starts[b + 1]; i++) {
            const double miss = fabs(rows->targets[i] - rows->predictions[i]);
            median->residuals[median->size] = isnan(miss) ? INFINITY : miss;
            if (rows->weights) {
                median->weights[median->size] = rows->weights[i];
            }
            median->batches[median->size++] = (uint8_t)b;
        }
    }
    return true;
}

static double quantile_of(double *values, double *weights, size_t count, double fraction)
{
    return weights ? select_weighted_quantile(values, weights, count, fraction)
                   : select_quantile(values, count, fraction);
}

/* A row moves the median by (1/2 - [it is below]) / (n density). One over the density is the slope
 * of the quantiles on either side (Siddiqui), for which some of the rows are enough. */
bool median_finish(const MedianInfluence *median, Influence *medae, Error *error)
{
    enum { SLOPE_ROWS = 4096 };
    const size_t size = median->size;
    *medae = (Influence){.score = NAN};
    double *residuals =
        size > 0 ? mem_array(median->weights ? 2 * size : size, sizeof *residuals, error) : NULL;
    if (!residuals) {
        return size == 0;
    }
    double *weights = median->weights ? residuals + size : nullptr;
    const size_t few = MIN(size, SLOPE_ROWS);
    for (size_t i = 0; i < few; i++) {
        residuals[i] = median->residuals[i * size / few];
        if (weights) {
            weights[i] = median->weights[i * size / few];
        }
    }
    const double reach = fmin(fmax(1 / cbrt((double)few), 0.1), 0.5);
    const double high = quantile_of(residuals, weights, few, 0.5 + reach);
    const double slope = (high - quantile_of(residuals, weights, few, 0.5 - reach)) / (2 * reach);
    memcpy(residuals, median->residuals, size * sizeof *residuals);
    if (weights) {
        memcpy(weights, median->weights, size * sizeof *weights);
    }
    const double middle = medae->score = select_weighted_median(residuals, weights, size);
    const double step = slope / 2 / (weights ? vector_sum(weights, size) : (double)size);
    for (size_t i = 0; i < size; i++) {
        const int side = (median->residuals[i] > middle) - (median->residuals[i] < middle);
        medae->batches[median->batches[i]] += side * step * (weights ? median->weights[i] : 1);
    }
    free(residuals);
    return true;
}

void median_free(MedianInfluence *median)
{
    free(median->residuals);
    free(median->weights);
    free(median->batches);
}
