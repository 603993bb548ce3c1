/* Random numbers. A Twister gives scikit-learn's splits; an Rng is for everything else. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline void swap_items(uint32_t *items, size_t a, size_t b)
{
    const uint32_t item = items[a];
    items[a] = items[b];
    items[b] = item;
}

/* MT19937, seeded and drawn from as NumPy's RandomState is. */
typedef struct Twister Twister;

Twister *twister_new(uint32_t seed);
Twister *twister_copy(const Twister *twister);
void twister_free(Twister *twister);
void twister_fill(Twister *twister, uint32_t most, uint32_t *draws, size_t count); /* many draws */
void twister_shuffle(Twister *twister, uint32_t *items, size_t count);

/* SplitMix64: cheap to start, so every split and ensemble member has its own. */
typedef struct {
    uint64_t state;
} Rng;

static inline uint64_t rng_next(Rng *rng)
{
    uint64_t bits = rng->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* The seed of the index-th part of whatever `seed` drives. */
static inline uint64_t seed_derive(uint64_t seed, uint64_t index)
{
    Rng parent = {seed};
    Rng child = {rng_next(&parent) ^ index};
    return rng_next(&child);
}

static inline uint32_t rng_below(Rng *rng, uint32_t bound)
{
    const uint64_t bits = rng_next(rng);
    return (uint32_t)(((bits >> 32) * bound + (((bits & UINT32_MAX) * bound) >> 32)) >> 32);
}

/* Uniform in [0, 1). */
static inline double rng_uniform(Rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

double rng_normal(Rng *rng);
void rng_shuffle(Rng *rng, uint32_t *items, size_t count);
