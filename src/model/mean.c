#include "model/mean.h"

#include "num/vector.h"

#include <math.h>

enum { RUN = 512 };

/* Shares of the differences from one value keep the digits of timestamps, and do not overflow. */
VECTORISED double sample_mean(const Dataset *data, const Sample *sample, const double *values)
{
    size_t start = 0;
    while (start < sample->size && isnan(values[sample_row(sample, start)])) {
        start++;
    }
    if (start == sample->size) {
        return 0;
    }
    const double pivot = values[sample_row(sample, start)];
    const double total = fit_weight_total(data, sample);
    const double share = 1 / total;
    double offset = 0;
    double present = 0;
    for (size_t first = start; first < sample->size; first += RUN) {
        const size_t count = MIN(RUN, sample->size - first);
        double cells[RUN];
        double weights[RUN];
        vector_fill(1, weights, count);
        for (size_t i = 0; fit_is_weighted(data, sample) && i < count; i++) {
            weights[i] = fit_weight(data, sample, first + i);
        }
        for (size_t i = 0; i < count; i++) {
            cells[i] = values[sample_row(sample, first + i)];
        }
#pragma omp simd reduction(+ : offset, present)
        for (size_t i = 0; i < count; i++) {
            const double part = (cells[i] - pivot) * share * weights[i];
            offset += isnan(cells[i]) ? 0 : part;
            present += isnan(cells[i]) ? 0 : weights[i];
        }
    }
    return pivot + offset * (total / present);
}
