#include "base/random.h"

#include <math.h>

/* Box and Muller's transform. */
double rng_normal(Rng *rng)
{
    const double radius = sqrt(-2 * log(1 - rng_uniform(rng)));
    return radius * cos(2 * M_PI * rng_uniform(rng));
}

void rng_shuffle(Rng *rng, uint32_t *items, size_t count)
{
    for (size_t i = count; i-- > 1;) {
        swap_items(items, i, rng_below(rng, (uint32_t)i + 1));
    }
}
