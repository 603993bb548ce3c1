/* MT19937 (Matsumoto and Nishimura, 1998). A bootstrap draws millions of numbers before any fit can
 * start; making them a block at a time is several times faster than GSL's one at a time. */
#include "base/random.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { WORDS = 624, LAG = 397 };

struct Twister {
    uint32_t state[WORDS], outputs[WORDS];
    size_t used;
};

Twister *twister_new(uint32_t seed)
{
    Twister *twister = mem_small(1, sizeof *twister);
    for (uint32_t i = 0; i < WORDS; i++) {
        twister->state[i] = seed;
        seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
    }
    twister->used = WORDS;
    return twister;
}

Twister *twister_copy(const Twister *twister)
{
    return memcpy(mem_small(1, sizeof *twister), twister, sizeof *twister);
}

void twister_free(Twister *twister)
{
    free(twister);
}

ALWAYS_INLINE uint32_t twist(uint32_t word, uint32_t next, uint32_t lagged)
{
    const uint32_t joined = (word & 0x80000000U) | (next & 0x7fffffffU);
    return lagged ^ joined >> 1 ^ (-(joined & 1) & 0x9908b0dfU);
}

VECTORISED static void make_block(Twister *twister)
{
    uint32_t *state = twister->state;
    for (size_t i = 0; i < WORDS - LAG; i++) {
        state[i] = twist(state[i], state[i + 1], state[i + LAG]);
    }
    for (size_t i = WORDS - LAG; i < WORDS - 1; i++) {
        state[i] = twist(state[i], state[i + 1], state[i - (WORDS - LAG)]);
    }
    state[WORDS - 1] = twist(state[WORDS - 1], state[0], state[LAG - 1]);
    for (size_t i = 0; i < WORDS; i++) {
        uint32_t bits = state[i] ^ state[i] >> 11;
        bits ^= bits << 7 & 0x9d2c5680U;
        bits ^= bits << 15 & 0xefc60000U;
        twister->outputs[i] = bits ^ bits >> 18;
    }
    twister->used = 0;
}

void twister_fill(Twister *twister, uint32_t most, uint32_t *draws, size_t count)
{
    if (most == 0) {
        memset(draws, 0, count * sizeof *draws);
        return;
    }
    const uint32_t mask = UINT32_MAX >> __builtin_clz(most);
    for (size_t done = 0; done < count;) {
        if (twister->used == WORDS) {
            make_block(twister);
        }
        /* Rejections are unpredictable, so a rejected draw is overwritten, not branched on. */
        const size_t end = MIN(twister->used + count - done, WORDS);
        for (size_t i = twister->used; i < end; i++) {
            const uint32_t draw = twister->outputs[i] & mask;
            draws[done] = draw;
            done += draw <= most;
        }
        twister->used = end;
    }
}

/* A block's draws come first and then their swaps, so that the swaps wait for memory together. */
void twister_shuffle(Twister *twister, uint32_t *items, size_t count)
{
    for (uint32_t last = (uint32_t)MAX(count, 1) - 1; last > 0;) {
        if (twister->used == WORDS) {
            make_block(twister);
        }
        uint32_t partners[WORDS] = {0};
        const uint32_t start = last;
        size_t used = twister->used;
        while (used < WORDS && last > 0) {
            const uint32_t draw = twister->outputs[used++] & UINT32_MAX >> __builtin_clz(last);
            partners[start - last] = draw;
            last -= draw <= last;
        }
        twister->used = used;
        for (uint32_t i = 0; i < start - last; i++) {
            swap_items(items, start - i, partners[i]);
        }
    }
}
