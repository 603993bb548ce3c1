#include "model/knn/shortlist.h"

#include <math.h>
#include <string.h>

static void set_radius(Shortlist *list, double radius)
{
    list->radius = radius;
    list->limit = (float)(radius * (1 + 1e-6) + 1e-25 - list->length);
}

void shortlist_start(Shortlist *list)
{
    list->length = list->length < 1e30 ? list->length : -INFINITY;
    set_radius(list, INFINITY);
    for (size_t k = 0; k < list->index->wanted; k++) {
        list->nearest[k] = (Neighbour){INFINITY, NO_POINT};
    }
}

/* A value that at least `wanted` of the scores do not exceed, and seldom many more. */
VECTORISED static float find_cut(const float *scores, size_t count, size_t wanted)
{
    enum { MOST_HALVINGS = 16 };
    float low = scores[0];
    float high = scores[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        low = RUNNING_MIN(scores[i], low);
        high = RUNNING_MAX(scores[i], high);
    }
    size_t kept = count;
    for (int halving = 0; halving < MOST_HALVINGS && kept > wanted + (wanted + 4) / 6; halving++) {
        const float middle = (low + high) / 2;
        uint32_t under = 0;
        for (size_t i = 0; i < count; i++) {
            under += scores[i] <= middle;
        }
        if (under < wanted) {
            low = middle;
        } else {
            high = middle;
            kept = under;
        }
    }
    return high;
}

/* With s the slack, a squared distance d between p and q exceeds score + length by at most
 * 2s (|p|^2 + |q|^2), and |p|^2 is at most 2 |q|^2 + 2d. */
void shortlist_tighten(Shortlist *list, const float *scores, size_t count)
{
    if (count < list->index->wanted || isinf(list->length)) {
        return;
    }
    const double slack = neighbours_slack(list->index);
    const double cut = find_cut(scores, count, list->index->wanted);
    const double radius = (cut + list->length * (1 + 7 * slack) + 1e-25) / (1 - 5 * slack);
    if (radius < list->radius) {
        set_radius(list, radius);
    }
}

static void drop_beaten(Shortlist *list)
{
    shortlist_tighten(list, list->scores, list->waiting);
    const float limit = list->limit;
    size_t kept = 0;
    for (size_t i = 0; i < list->waiting; i++) {
        const float score = list->scores[i];
        list->scores[kept] = score;
        list->points[kept] = list->points[i];
        kept += score < limit;
    }
    list->waiting = kept;
}

/* The points lie all over memory, so they are fetched some way ahead. */
ALWAYS_INLINE void fetch_point(const NeighbourIndex *index, uint32_t point)
{
    enum { LINE_VALUES = 8, FETCHED_COLUMNS = 32 };
    const double *values = index->points + point * index->columns;
    const size_t count = MIN(index->columns, FETCHED_COLUMNS);
    for (size_t c = 0; c < count; c += LINE_VALUES) {
        __builtin_prefetch(values + c);
    }
    __builtin_prefetch(values + count - 1);
}

/* Summed in one order at every vector width. */
ALWAYS_INLINE double squared_distance(const double *a, const double *b, size_t columns)
{
    enum { LANES = 4 };
    double sums[LANES] = {0};
    size_t c = 0;
    for (; c + LANES <= columns; c += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            sums[lane] += (a[c + lane] - b[c + lane]) * (a[c + lane] - b[c + lane]);
        }
    }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; c < columns; c++) {
        sum += (a[c] - b[c]) * (a[c] - b[c]);
    }
    return sum;
}

VECTORISED static void measure_waiting(Shortlist *list)
{
    enum { FETCH_AHEAD = 24 };
    const NeighbourIndex *index = list->index;
    const Neighbour farthest = list->nearest[index->wanted - 1];
    Neighbour *all = memcpy(list->scratch, list->nearest, list->measured * sizeof *all);
    size_t count = list->measured;
    for (size_t i = 0, fetched = 0; i < list->waiting; i++) {
        for (; fetched < MIN(i + FETCH_AHEAD, list->waiting); fetched++) {
            fetch_point(index, list->points[fetched]);
        }
        const double *point = index->points + list->points[i] * index->columns;
        const double distance = squared_distance(list->query, point, index->columns);
        all[count] = (Neighbour){isnan(distance) ? INFINITY : distance, list->points[i]};
        count += neighbour_is_farther(farthest, all[count]);
    }
    list->waiting = 0;
    list->measured = MIN(count, index->wanted);
    memcpy(list->nearest, neighbours_sort(all, count, all + count), list->measured * sizeof *all);
    set_radius(list, fmin(list->radius, list->nearest[index->wanted - 1].distance));
}

/* Scores cannot part points that are tied, or nearly so. */
void shortlist_prune(Shortlist *list)
{
    drop_beaten(list);
    if (list->waiting > shortlist_patience(list->index) * 3 / 4) {
        measure_waiting(list);
    }
}

void shortlist_finish(Shortlist *list)
{
    drop_beaten(list);
    measure_waiting(list);
}
