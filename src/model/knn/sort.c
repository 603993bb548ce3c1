/* Putting neighbours in order. Lists are mostly short, where wrongly guessed branches would cost
 * more than the comparisons, so short runs are sorted without any and then merged. */
#include "model/knn/neighbours.h"

#include <string.h>

enum { RUN = 24 };

/* Each goes to its rank: the number that are nearer. A difference's top bit says which is less. */
VECTORISED static void sort_run(const Neighbour *from, size_t count, Neighbour *to)
{
    uint64_t grades[RUN] = {0};
    uint64_t points[RUN] = {0};
    uint64_t ranks[RUN] = {0};
    for (size_t i = 0; i < count; i++) {
        grades[i] = neighbour_sort_key(from[i]);
        points[i] = from[i].point;
    }
    for (size_t other = 0; other < count; other++) {
#pragma GCC unroll 6
        for (size_t i = 0; i < RUN; i++) {
            const uint64_t earlier = (points[other] - points[i]) >> 63;
            ranks[i] += (grades[other] - grades[i] - earlier) >> 63;
        }
    }
    for (size_t i = 0; i < count; i++) {
        to[ranks[i]] = from[i];
    }
}

static void merge(const Neighbour *from, size_t middle, size_t count, Neighbour *to)
{
    size_t left = 0;
    size_t right = middle;
    while (left < middle && right < count) {
        const bool later = neighbour_is_farther(from[left], from[right]);
        *to++ = from[later ? right : left];
        left += !later;
        right += later;
    }
    memcpy(to, from + (left < middle ? left : right), (middle - left + count - right) * sizeof *to);
}

Neighbour *neighbours_sort(Neighbour *items, size_t count, Neighbour *spare)
{
    for (size_t at = 0; at < count; at += RUN) {
        sort_run(items + at, MIN(RUN, count - at), spare + at);
    }
    for (size_t run = RUN; run < count; run *= 2) {
        for (size_t at = 0; at < count; at += 2 * run) {
            merge(spare + at, MIN(run, count - at), MIN(2 * run, count - at), items + at);
        }
        Neighbour *merged = items;
        items = spare;
        spare = merged;
    }
    return spare;
}
