#include "base/random.h"

#include "base/memory.h"

#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* GSL's generator, in storage of our own so that making one cannot fail. */
struct Twister {
    gsl_rng generator;
    max_align_t state[];
};

static Twister *twister_blank(void)
{
    Twister *twister = mem_small(1, sizeof *twister + gsl_rng_mt19937->size);
    twister->generator = (gsl_rng){gsl_rng_mt19937, twister->state};
    return twister;
}

Twister *twister_new(uint32_t seed)
{
    Twister *twister = twister_blank();
    /* GSL swaps seed 0 for another, but only before it masks the seed to 32 bits. */
    gsl_rng_set(&twister->generator, seed | 1UL << 32);
    return twister;
}

Twister *twister_copy(const Twister *twister)
{
    Twister *copy = twister_blank();
    gsl_rng_memcpy(&copy->generator, &twister->generator);
    return copy;
}

void twister_free(Twister *twister)
{
    free(twister);
}

void twister_fill(Twister *twister, uint32_t most, uint32_t *draws, size_t count)
{
    if (most == 0) {
        memset(draws, 0, count * sizeof *draws);
        return;
    }
    unsigned long (*const next)(void *) = twister->generator.type->get;
    const uint32_t mask = UINT32_MAX >> __builtin_clz(most);
    /* Rejections are unpredictable, so a rejected draw is overwritten rather than branched on. */
    for (size_t done = 0; done < count;) {
        draws[done] = (uint32_t)next(twister->state) & mask;
        done += draws[done] <= most;
    }
}

uint32_t twister_up_to(Twister *twister, uint32_t most)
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
