#include "model/prep/refill.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

bool refill_start(const Design *design, const Spec *spec, const double *values, Refill *refill,
                  Error *error)
{
    double *present = mem_array(design->sample.size, sizeof *present, error);
    if (!present) {
        return false;
    }
    *refill = (Refill){.by_mean = spec_is(spec, "impute", "mean")};
    for (size_t i = 0; i < design->sample.size; i++) {
        const double value = values[sample_row(&design->sample, i)];
        if (!isnan(value)) {
            present[refill->count++] = value;
            refill->last = i;
        }
    }
    const size_t count = refill->count;
    for (size_t k = 0; count > 1 && k < COUNT_OF(refill->middle); k++) {
        refill->middle[k] = select_kth(present, count, MIN(count / 2 - 1 + k, count - 1));
    }
    free(present);
    return job_check(design->job, error);
}

double refill_without(const Refill *refill, double fill, double value)
{
    if (isnan(value) || refill->count < 2) {
        return fill;
    }
    if (refill->by_mean) {
        return fill + (fill - value) / (double)(refill->count - 1);
    }
    const double *middle = refill->middle;
    const double rest[] = {middle[value <= middle[0]], middle[1 + (value <= middle[1])]};
    return sorted_quantile(rest, 1 + refill->count % 2, 0.5);
}
