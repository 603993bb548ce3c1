#include "model/loo/imputation.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

bool loo_imputer_init(const Design *design, const Spec *spec, const double *values,
                      LooImputer *imputer, Error *error)
{
    double *present = mem_array(design->sample.size, sizeof *present, error);
    if (!present) {
        return false;
    }
    *imputer = (LooImputer){.by_mean = spec_is(spec, "impute", "mean")};
    for (size_t i = 0; i < design->sample.size; i++) {
        const double value = values[sample_row(&design->sample, i)];
        if (!isnan(value)) {
            present[imputer->count++] = value;
            imputer->last = i;
        }
    }
    const size_t count = imputer->count;
    for (size_t k = 0; count > 1 && k < COUNT_OF(imputer->middle); k++) {
        imputer->middle[k] = select_kth(present, count, MIN(count / 2 - 1 + k, count - 1));
    }
    free(present);
    return job_check(design->job, error);
}

double loo_imputed_value(const LooImputer *imputer, double imputed, double value)
{
    if (isnan(value) || imputer->count < 2) {
        return imputed;
    }
    if (imputer->by_mean) {
        return imputed + (imputed - value) / (double)(imputer->count - 1);
    }
    const double *middle = imputer->middle;
    const double rest[] = {middle[value <= middle[0]], middle[1 + (value <= middle[1])]};
    return sorted_quantile(rest, 1 + imputer->count % 2, 0.5);
}
