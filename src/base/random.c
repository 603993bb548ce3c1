#include "base/random.h"

#include <math.h>

static uint32_t twister_up_to(Twister *twister, uint32_t most)
{
    uint32_t draw = 0;
    twister_fill(twister, most, &draw, 1);
    return draw;
}

static void swap_items(uint32_t *items, size_t a, size_t b)
{
    const uint32_t item = items[a];
    items[a] = items[b];
    items[b] = item;
}

void twister_shuffle(Twister *twister, uint32_t *items, size_t count)
{
    for (size_t i = count; i-- > 1;) {
        swap_items(items, i, twister_up_to(twister, (uint32_t)i));
    }
}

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
