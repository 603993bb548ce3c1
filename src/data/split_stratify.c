/* Deals whole groups so that every side keeps the classes' shares. */
#include "data/split_marks.h"

#include "base/bits.h"
#include "num/sort.h"

#include <math.h>

typedef struct {
    const Dataset *data;
    uint32_t *starts;  /* [group], and then the end: where its rows are in `classes` */
    uint32_t *classes; /* of the rows, group by group */
    double *weights;   /* [class]: one over its size squared */
    double *loads;     /* [side][class]: rows dealt so far */
} GroupDeal;

static void list_classes(const GroupDeal *deal)
{
    const Dataset *data = deal->data;
    for (size_t row = 0; row < data->rows; row++) {
        deal->starts[data->groups[row]]++;
        deal->weights[(size_t)data->target[row]]++;
    }
    for (size_t group = 0; group < data->group_count; group++) {
        deal->starts[group + 1] += deal->starts[group];
    }
    for (size_t row = 0; row < data->rows; row++) {
        deal->classes[--deal->starts[data->groups[row]]] = (uint32_t)data->target[row];
    }
    for (size_t c = 0; c < data->class_count; c++) {
        deal->weights[c] = 1 / fmax(deal->weights[c] * deal->weights[c], 1);
    }
}

/* By how much the group would raise the sum over classes of (the side's share of it)^2. With
 * `keep`, it stays there. */
static double add_group(const GroupDeal *deal, size_t group, size_t side, bool keep)
{
    double *loads = deal->loads + side * deal->data->class_count;
    double rise = 0;
    for (uint32_t i = deal->starts[group]; i < deal->starts[group + 1]; i++) {
        rise += (2 * loads[deal->classes[i]]++ + 1) * deal->weights[deal->classes[i]];
    }
    for (uint32_t i = deal->starts[group]; !keep && i < deal->starts[group + 1]; i++) {
        loads[deal->classes[i]]--;
    }
    return rise;
}

bool groups_stratify(const Dataset *data, const uint32_t *order, const double *shares, size_t sides,
                     uint32_t *marks, Error *error)
{
    const size_t groups = data->group_count;
    Arena arena = {0};
    const GroupDeal deal = {data, ARENA_ZEROED(&arena, uint32_t, groups + 1),
                            ARENA_ARRAY(&arena, uint32_t, data->rows),
                            ARENA_ZEROED(&arena, double, data->class_count),
                            ARENA_ZEROED(&arena, double, sides * data->class_count)};
    double *rows = ARENA_ZEROED(&arena, double, sides);
    double *keys = ARENA_ARRAY(&arena, double, groups);
    uint32_t *turns = ARENA_ARRAY(&arena, uint32_t, groups);
    bool ok = arena_ok(&arena, error);
    if (ok) {
        list_classes(&deal);
    }
    /* Groups that would upset the shares if they came last go first; the rest stay shuffled. */
    for (size_t i = 0; ok && i < groups; i++) {
        const size_t size = deal.starts[order[i] + 1] - deal.starts[order[i]];
        keys[i] = -(double)bit_length(size * groups / data->rows / 2);
    }
    ok = ok && sort_order(keys, groups, turns, error);
    for (size_t i = 0, empty = sides; ok && i < groups; i++) {
        const size_t group = order[turns[i]];
        size_t best = 0;
        double least = INFINITY;
        for (size_t side = 0; side < sides; side++) {
            const bool barred = groups - i == empty && rows[side] > 0; /* none may stay empty */
            const double cost =
                barred ? INFINITY : add_group(&deal, group, side, false) / shares[side];
            if (cost < least || (cost == least && rows[side] < rows[best])) {
                least = cost;
                best = side;
            }
        }
        add_group(&deal, group, best, true);
        empty -= rows[best] == 0;
        rows[best] += deal.starts[group + 1] - deal.starts[group];
        marks[group] = (uint32_t)best;
    }
    arena_free(&arena);
    return ok;
}
