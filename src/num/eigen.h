/* Eigenvalues and eigenvectors of a symmetric matrix. */
#pragma once

#include "base/job.h"

#include <stddef.h>

/* Reads the entries matrix[i * size + j] with j >= i, and destroys the matrix. Gives the `wanted`
 * largest eigenvalues, largest first, and a unit vector for each: vectors[k * size + i], with its
 * largest entry positive. `vectors` may not be `matrix`. A job that is stopped meanwhile
 * waits for LAPACK's dsyevr to return. */
bool eigen_symmetric(double *matrix, size_t size, size_t wanted, double *values, double *vectors,
                     Job *job, Error *error);
