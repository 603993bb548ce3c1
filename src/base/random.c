#include "base/random.h"

#include <math.h>

/* Box and Muller's transform. */
double stream_normal(Stream *stream)
{
    const double radius = sqrt(-2 * log(1 - stream_uniform(stream)));
    return radius * cos(2 * M_PI * stream_uniform(stream));
}

void stream_shuffle(Stream *stream, uint32_t *items, size_t count)
{
    for (size_t i = count; i-- > 1;) {
        swap_items(items, i, stream_below(stream, (uint32_t)i + 1));
    }
}
