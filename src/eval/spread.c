#include "eval/spread.h"

#include "base/compiler.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

Spread spread_of(const double *values, size_t count, size_t stride)
{
    Spread spread = {0};
    double largest = 0;
    double first = NAN;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i * stride];
        if (!isnan(value)) {
            first = spread.count++ == 0 ? value : first;
            sum += value - first;
            largest = MAX(largest, fabs(value - first));
        }
    }
    spread.mean = first + sum / (double)spread.count;
    double squares = 0;
    for (size_t i = 0; largest > 0 && i < count; i++) {
        const double deviation = (values[i * stride] - spread.mean) / largest;
        squares += isnan(deviation) ? 0 : deviation * deviation;
    }
    spread.sd = spread.count > 1 ? largest * sqrt(squares / (double)(spread.count - 1)) : NAN;
    return spread;
}

bool middle_95(const double *values, size_t count, size_t stride, double ends[2], Error *error)
{
    double *defined = mem_array(count, sizeof *defined, error);
    if (!defined) {
        return false;
    }
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        defined[size] = values[i * stride];
        size += isnan(defined[size]) ? 0 : 1;
    }
    ends[0] = size > 1 ? select_quantile(defined, size, 0.025) : NAN;
    ends[1] = size > 1 ? select_quantile(defined, size, 0.975) : NAN;
    free(defined);
    return true;
}
