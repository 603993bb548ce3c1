/* Vector kernels. An output may be the same array as an input, but may not overlap it otherwise. */
#pragma once

#include <stddef.h>

double vector_sum(const double *x, size_t count);
double vector_dot(const double *x, const double *y, size_t count);
double vector_max_abs(const double *x, size_t count); /* max |x|; 0 of nothing */

void vector_axpy(double factor, const double *x, double *y, size_t count); /* y += factor x */
void vector_scale(double factor, double *x, size_t count);
void vector_shift(double addend, double *x, size_t count);
void vector_multiply(const double *x, const double *y, double *out, size_t count);
void vector_fill(double value, double *out, size_t count);

/* Within two units in the last place. exp is 0 below -708; log takes positive normal numbers. */
void vector_exp(const double *x, double *out, size_t count);
void vector_log(const double *x, double *out, size_t count);

/* 1 / (1 + exp(-x)). */
void vector_sigmoid(const double *x, double *out, size_t count);

/* Turns each row of values[row * width + class] into probabilities. Scores may be -infinity. */
void vector_softmax(double *values, size_t rows, size_t width);
