#include "num/vector.h"

#include "base/bits.h"
#include "base/compiler.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Partial sums kept apart, so that additions overlap and every CPU adds in the same order. */
enum { LANES = 16 };

/* log 2 in two parts, the first short enough that its multiples are exact. */
static const double LN2_HIGH = 0x1.62e42feep-1;
static const double LN2_LOW = 0x1.a39ef35793c76p-33;

ALWAYS_INLINE double sum_products(const double *x, const double *y, bool times_y, size_t count)
{
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma GCC unroll 16
        for (size_t k = 0; k < LANES; k++) {
            lanes[k] += times_y ? x[i + k] * y[i + k] : x[i + k];
        }
    }
    double sum = 0;
    for (; i < count; i++) {
        sum += times_y ? x[i] * y[i] : x[i];
    }
    for (size_t k = 0; k < LANES / 4; k++) {
        sum += (lanes[k] + lanes[k + 4]) + (lanes[k + 8] + lanes[k + 12]);
    }
    return sum;
}

VECTORISED double vector_sum(const double *x, size_t count)
{
    return sum_products(x, x, false, count);
}

VECTORISED double vector_dot(const double *x, const double *y, size_t count)
{
    return sum_products(x, y, true, count);
}

VECTORISED double vector_max_abs(const double *x, size_t count)
{
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++) {
        largest = RUNNING_MAX(fabs(x[i]), largest);
    }
    return largest;
}

VECTORISED void vector_axpy(double factor, const double *x, double *y, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        y[i] += factor * x[i];
    }
}

VECTORISED void vector_scale(double factor, double *x, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        x[i] *= factor;
    }
}

VECTORISED void vector_shift(double addend, double *x, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        x[i] += addend;
    }
}

VECTORISED void vector_multiply(const double *x, const double *y, double *out, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = x[i] * y[i];
    }
}

VECTORISED void vector_fill(double value, double *out, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = value;
    }
}

/* exp x = 2^k exp r, with |r| at most log(2) / 2, where 13 terms of the series suffice. */
ALWAYS_INLINE double exp_of(double x)
{
    const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    const double bounded = x > 710 ? 710 : x;
    const double shifted = bounded * M_LOG2E + rounder;
    const double k = shifted - rounder;
    const double r = (bounded - k * LN2_HIGH) - k * LN2_LOW;
    const double r2 = r * r;
    const double r4 = r2 * r2;
    const double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    const double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    const double high =
        (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    const double series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
    const double half_power = double_of((bits_of(shifted) + 1022) << 52);
    return x < -708 ? 0 : 2 * series * half_power;
}

/* x = 2^k m with m near 1, and log m = 2 atanh s, where s = (m - 1) / (m + 1). */
ALWAYS_INLINE double log_of(double x)
{
    const uint64_t exponent = (bits_of(x) + (bits_of(1.0) - bits_of(M_SQRT1_2))) >> 52;
    const double k = double_of(exponent | bits_of(0x1p52)) - (0x1p52 + 1023);
    const double f = double_of(bits_of(x) - ((exponent - 1023) << 52)) - 1;
    const double s = f / (2 + f);
    const double z = s * s;
    const double z2 = z * z;
    const double z4 = z2 * z2;
    const double low = (2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9));
    const double middle = (2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17));
    const double tail = z * (low + z4 * (middle + z4 * (2.0 / 19 + z * (2.0 / 21))));
    return k * LN2_HIGH + (f - (s * (f - tail) - k * LN2_LOW));
}

VECTORISED void vector_exp(const double *x, double *out, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = exp_of(x[i]);
    }
}

VECTORISED void vector_log(const double *x, double *out, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = log_of(x[i]);
    }
}

VECTORISED void vector_sigmoid(const double *x, double *out, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = 1 / (1 + exp_of(-x[i]));
    }
}

VECTORISED void vector_softmax(double *values, size_t rows, size_t width)
{
    for (double *row = values; row < values + rows * width; row += width) {
        double top = row[0];
        for (size_t k = 1; k < width; k++) {
            top = MAX(top, row[k]);
        }
        for (size_t k = 0; k < width; k++) {
            row[k] -= top;
        }
    }
    vector_exp(values, values, rows * width);
    for (double *row = values; row < values + rows * width; row += width) {
        double sum = 0;
        for (size_t k = 0; k < width; k++) {
            sum += row[k];
        }
        const double share = 1 / sum;
        for (size_t k = 0; k < width; k++) {
            row[k] *= share;
        }
    }
}
