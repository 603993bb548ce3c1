#include "num/deviance.h"

#include "base/compiler.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>

ALWAYS_INLINE double loggable(double x)
{
    const double normal = x > DBL_MIN ? x : DBL_MIN;
    return normal < DBL_MAX ? normal : DBL_MAX;
}

static void raise_to(double exponent, const double *x, double *out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = loggable(x[i]);
    }
    vector_log(out, out, count);
    vector_scale(exponent, out, count);
    vector_exp(out, out, count);
}

/* 2 (y^(2-p) / ((1-p) (2-p)) - y m^(1-p) / (1-p) + m^(2-p) / (2-p)) */
static void compound_deviances(double power, const double *targets, const double *means,
                               size_t count, double *out)
{
    double slopes[DEVIANCE_RUN];
    raise_to(2 - power, targets, out, count);
    raise_to(1 - power, means, slopes, count);
    for (size_t i = 0; i < count; i++) {
        const double own = targets[i] > 0 ? out[i] / (2 - power) : 0;
        out[i] =
            2 * ((own - targets[i] * slopes[i]) / (1 - power) + means[i] * slopes[i] / (2 - power));
    }
}

VECTORISED void unit_deviances(double power, const double *targets, const double *means,
                               size_t count, double *out)
{
    if (power > 1 && power < 2) {
        compound_deviances(power, targets, means, count, out);
    } else {
        for (size_t i = 0; i < count; i++) {
            out[i] = loggable(targets[i] / means[i]);
        }
        vector_log(out, out, count);
    }
    if (power == 1) {
        for (size_t i = 0; i < count; i++) {
            out[i] = 2 * (targets[i] * out[i] - targets[i] + means[i]);
        }
    } else if (power == 2) {
        for (size_t i = 0; i < count; i++) {
            const double deviance = 2 * (targets[i] / means[i] - 1 - out[i]);
            out[i] = targets[i] > 0 ? deviance : NAN;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const bool possible =
            (targets[i] >= 0) & (means[i] >= 0) & ((means[i] > 0) | (targets[i] == 0));
        out[i] = possible ? out[i] : NAN;
    }
}
