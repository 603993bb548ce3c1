#include "model/mean.h"

#include <math.h>

/* Shares of the differences from one value keep the digits of timestamps, and do not overflow. */
double sample_mean(const Dataset *data, const Sample *sample, const double *values)
{
    const double rows = fit_weight_total(data, sample);
    const double share = 1 / rows;
    double pivot = 0;
    double offset = 0;
    double present = 0;
    for (size_t i = 0; i < sample->size; i++) {
        const double value = values[sample_row(sample, i)];
        const double count = fit_weight(data, sample, i);
        if (count > 0 && !isnan(value)) {
            pivot = present > 0 ? pivot : value;
            offset += (value - pivot) * share * count;
            present += count;
        }
    }
    return present > 0 ? pivot + offset * (rows / present) : 0;
}
