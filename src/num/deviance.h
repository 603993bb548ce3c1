/* The deviances of the Tweedie family: Poisson at power 1, gamma at 2, and compound between. */
#pragma once

#include <stddef.h>

enum { DEVIANCE_RUN = 1024 };

/* Of at most DEVIANCE_RUN rows, for a power from 1 to 2. Each is NaN or infinite where the target
 * or the mean is outside the family's range. */
void unit_deviances(double power, const double *targets, const double *means, size_t count,
                    double *out);
