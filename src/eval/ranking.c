/* Only one of a class and the rest is sorted: the smaller, or for average precision the class. Each
 * row of the other side is then looked up among those scores, which with many classes or tied
 * scores is far less work than sorting it. */
#include "eval/ranking.h"

#include "base/bits.h"
#include "base/tasks.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LOOKUPS_ABREAST = 256, SHARED_OUT_FROM_ROWS = 10000 };

/* One class against the rest. Two classes need only the positive one's. */
typedef struct {
    uint32_t class;
    double *scores; /* [row] */
    size_t capacity;
    Separation separation;
} OneVsRest;

struct RankedRows {
    size_t class_count, problem_count;
    size_t rows, expected_rows, capacity, weight_capacity;
    bool precisions;
    double *weights;   /* [row], or NULL */
    uint32_t *classes; /* [row] */
    size_t *sizes;     /* [class] */
    OneVsRest *problems;
};

RankedRows *ranked_new(size_t class_count, size_t positive, size_t expected_rows, bool precisions)
{
    RankedRows *ranked = mem_small(1, sizeof *ranked);
    const size_t count = class_count == 2 ? 1 : class_count;
    *ranked = (RankedRows){.class_count = class_count,
                           .problem_count = count,
                           .expected_rows = expected_rows,
                           .precisions = precisions,
                           .sizes = mem_small(class_count, sizeof(size_t)),
                           .problems = mem_small(count, sizeof(OneVsRest))};
    for (size_t r = 0; r < count; r++) {
        ranked->problems[r].class = (uint32_t)(class_count == 2 ? positive : r);
    }
    return ranked;
}

void ranked_free(RankedRows *ranked)
{
    if (!ranked) {
        return;
    }
    for (size_t r = 0; r < ranked->problem_count; r++) {
        free(ranked->problems[r].scores);
    }
    free(ranked->problems);
    free(ranked->sizes);
    free(ranked->weights);
    free(ranked->classes);
    free(ranked);
}

bool ranked_add(RankedRows *ranked, const double *targets, const double *predictions,
                const double *weights, size_t rows, Error *error)
{
    const size_t needed = MAX(ranked->rows + rows, ranked->expected_rows);
    const size_t width = ranked->class_count;
    if (needed > ranked->capacity &&
        (!mem_admit((double)needed * (double)ranked->problem_count * sizeof(double), "auc and ks",
                    error) ||
         !mem_reserve((void *)&ranked->classes, &ranked->capacity, needed, sizeof(uint32_t),
                      error))) {
        return false;
    }
    if (weights) {
        if (!mem_reserve((void *)&ranked->weights, &ranked->weight_capacity, needed, sizeof(double),
                         error)) {
            return false;
        }
        memcpy(ranked->weights + ranked->rows, weights, rows * sizeof *weights);
    }
    for (size_t r = 0; r < ranked->problem_count; r++) {
        OneVsRest *problem = &ranked->problems[r];
        if (!mem_reserve((void *)&problem->scores, &problem->capacity, needed, sizeof(double),
                         error)) {
            return false;
        }
        for (size_t i = 0; i < rows; i++) {
            problem->scores[ranked->rows + i] = predictions[i * width + problem->class];
        }
    }
    for (size_t i = 0; i < rows; i++) {
        ranked->classes[ranked->rows + i] = (uint32_t)targets[i];
        ranked->sizes[(uint32_t)targets[i]]++;
    }
    ranked->rows += rows;
    return true;
}

/* The distinct scores of one side, and an index that narrows a search among them. */
typedef struct {
    double *levels;  /* rising, then padded with infinity for a search to run into */
    double *repeats; /* [level] */
    double *between; /* the other side's: [2 r] just below level r, and [2 r + 1] equal to it */
    size_t count;
    uint32_t *starts; /* [bucket]: the levels in earlier buckets */
    double scale,
        last_bucket;       /* the buckets are equal stretches from the first level to the last */
    uint32_t first_stride; /* of a binary search that covers the fullest bucket */
} SortedScores;

ALWAYS_INLINE int32_t bucket_of(const SortedScores *sorted_side, double lowest, double score)
{
    const double place = MAX((score - lowest) * sorted_side->scale, 0); /* 0 for NaN */
    return (int32_t)MIN(place, sorted_side->last_bucket);
}

/* It leaves `repeats` at 0 for weighted rows. */
static bool index_scores(SortedScores *sorted_side, const double *sorted, size_t size,
                         bool weighted, Arena *arena, Error *error)
{
    size_t count = 1;
    for (size_t i = 1; i < size; i++) {
        count += sorted[i] != sorted[i - 1];
    }
    const size_t buckets = MIN(2 * count + 256, 1 << 20);
    *sorted_side = (SortedScores){.levels = ARENA_ARRAY(arena, double, 3 * count + 1),
                                  .repeats = ARENA_ZEROED(arena, double, count),
                                  .between = ARENA_ZEROED(arena, double, 2 * count + 2),
                                  .count = count,
                                  .starts = ARENA_ZEROED(arena, uint32_t, buckets),
                                  .scale = (double)buckets / (sorted[size - 1] - sorted[0]),
                                  .last_bucket = (double)buckets - 1};
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0, level = 0; i < size; i++) {
        level += i > 0 && sorted[i] != sorted[i - 1];
        sorted_side->levels[level] = sorted[i];
        sorted_side->repeats[level] += !weighted;
    }
    for (size_t level = 0; level < count; level++) {
        sorted_side->starts[bucket_of(sorted_side, sorted[0], sorted_side->levels[level])]++;
    }
    uint32_t fullest = 0;
    for (uint32_t bucket = 0, before = 0; bucket < buckets; bucket++) {
        const uint32_t inside = sorted_side->starts[bucket];
        fullest = MAX(fullest, inside);
        sorted_side->starts[bucket] = before;
        before += inside;
    }
    sorted_side->first_stride = (uint32_t)1 << (bit_length(fullest) - 1);
    vector_fill(INFINITY, sorted_side->levels + count, 2 * (size_t)sorted_side->first_stride + 1);
    return true;
}

/* Many searches go step by step together, so that none waits for memory or a branch. */
VECTORISED static void place_scores(const SortedScores *sorted_side, const double *scores,
                                    const double *weights, size_t count)
{
    const double *levels = sorted_side->levels;
    const SortedScores index = *sorted_side;
    uint32_t below[LOOKUPS_ABREAST];
    for (size_t i = 0; i < count; i++) {
        below[i] = index.starts[bucket_of(&index, levels[0], scores[i])];
    }
    for (uint32_t stride = index.first_stride; stride > 0; stride /= 2) {
        const double *ahead = levels + stride - 1;
        for (size_t i = 0; i < count; i++) {
            below[i] += stride & -(uint32_t)(ahead[below[i]] < scores[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        index.between[2 * (size_t)below[i] + (levels[below[i]] <= scores[i])] +=
            weights ? weights[i] : 1;
    }
}

/* Over the sorted side's rows: their share of all the rows that score at least as high. */
static double sum_precisions(const SortedScores *sorted_side)
{
    double found = 0;
    double others = 0;
    double sum = 0;
    for (size_t level = sorted_side->count; level-- > 0;) {
        found += sorted_side->repeats[level];
        others += sorted_side->between[2 * level + 2] + sorted_side->between[2 * level + 1];
        sum += sorted_side->repeats[level] * found / (found + others);
    }
    return sum;
}

/* Counted in pairs of one row from each side, which is exact. The gap between the two
 * distributions is widest just before or just after some level. */
static Separation climb(const SortedScores *sorted_side, bool of_members)
{
    const double *between = sorted_side->between;
    const double own = vector_sum(sorted_side->repeats, sorted_side->count);
    const double other = vector_sum(between, 2 * sorted_side->count + 2);
    double wins = 0;
    double widest = 0;
    double climbed = 0;
    double passed = 0;
    for (size_t level = 0; level < sorted_side->count; level++) {
        passed += between[2 * level];
        wins += sorted_side->repeats[level] * (passed + between[2 * level + 1] / 2.0);
        const double before = fabs(passed * own - climbed * other);
        passed += between[2 * level + 1];
        climbed += sorted_side->repeats[level];
        const double after = fabs(passed * own - climbed * other);
        widest = MAX(widest, MAX(before, after));
    }
    const double pairs = own * other;
    return (Separation){(of_members ? wins : pairs - wins) / pairs, widest / pairs,
                        of_members ? sum_precisions(sorted_side) / own : NAN};
}

/* Copies the values of the class's members, or else of the rest, among `count` rows from `first`.
 * `side` has one spare place, so that every value can be written and only some be kept. */
static size_t take_side(const RankedRows *ranked, const OneVsRest *problem, const double *values,
                        bool members, size_t first, size_t count, double *side)
{
    const uint32_t *classes = ranked->classes + first;
    const uint32_t class = problem->class;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        side[size] = values[first + i];
        size += (classes[i] == class) == members;
    }
    return size;
}

/* Looks up the rows of one side among the sorted scores, and adds them to `between`. */
static void place_side(const RankedRows *ranked, const OneVsRest *problem, bool members,
                       const SortedScores *sorted_side)
{
    for (size_t first = 0; first < ranked->rows; first += LOOKUPS_ABREAST) {
        double scores[LOOKUPS_ABREAST + 1];
        double weights[LOOKUPS_ABREAST + 1];
        const size_t rows = MIN(ranked->rows - first, LOOKUPS_ABREAST);
        const size_t count =
            take_side(ranked, problem, problem->scores, members, first, rows, scores);
        if (ranked->weights) {
            take_side(ranked, problem, ranked->weights, members, first, rows, weights);
        }
        place_scores(sorted_side, scores, ranked->weights ? weights : nullptr, count);
    }
}

static bool separate(const RankedRows *ranked, OneVsRest *problem, Arena *arena, Error *error)
{
    const size_t rows = ranked->rows;
    const size_t members = ranked->sizes[problem->class];
    const bool of_members = ranked->precisions || members <= rows - members;
    const size_t size = of_members ? members : rows - members;
    double *scores = ARENA_ARRAY(arena, double, size + 1);
    if (!arena_ok(arena, error)) {
        return false;
    }
    take_side(ranked, problem, problem->scores, of_members, 0, rows, scores);
    SortedScores sorted_side;
    if (!sort_doubles(scores, size, error) ||
        !index_scores(&sorted_side, scores, size, ranked->weights, arena, error)) {
        return false;
    }
    if (ranked->weights) {
        place_side(ranked, problem, of_members, &sorted_side);
        for (size_t level = 0; level < sorted_side.count; level++) {
            sorted_side.repeats[level] = sorted_side.between[2 * level + 1];
            sorted_side.between[2 * level + 1] = 0;
        }
    }
    place_side(ranked, problem, !of_members, &sorted_side);
    problem->separation = climb(&sorted_side, of_members);
    return true;
}

static bool has_both_sides(const RankedRows *ranked, const OneVsRest *problem)
{
    const size_t members = ranked->sizes[problem->class];
    return members > 0 && members < ranked->rows;
}

VECTORISED static bool any_undefined(const double *scores, size_t count)
{
    size_t undefined = 0;
    for (size_t i = 0; i < count; i++) {
        undefined += isnan(scores[i]) ? 1 : 0;
    }
    return undefined > 0;
}

static bool separate_class(void *context, size_t index, Error *error)
{
    const RankedRows *ranked = context;
    OneVsRest *problem = &ranked->problems[index];
    problem->separation = (Separation){NAN, NAN, NAN};
    Arena arena = {0};
    const bool ok = !has_both_sides(ranked, problem) ||
                    any_undefined(problem->scores, ranked->rows) ||
                    separate(ranked, problem, &arena, error);
    arena_free(&arena);
    return ok;
}

bool ranked_finish(RankedRows *ranked, bool every_class, Separation *mean, Job *job, Error *error)
{
    const size_t count = ranked->problem_count;
    const bool ok = tasks_run(ranked->rows >= SHARED_OUT_FROM_ROWS ? job : NULL, count,
                              separate_class, ranked, error);
    Separation total = {0};
    size_t counted = 0;
    for (size_t r = 0; ok && r < count; r++) {
        if (has_both_sides(ranked, &ranked->problems[r])) {
            total.auc += ranked->problems[r].separation.auc;
            total.ks += ranked->problems[r].separation.ks;
            total.average_precision += ranked->problems[r].separation.average_precision;
            counted++;
        }
    }
    const bool defined = counted == count || (counted > 0 && !every_class);
    *mean = defined ? (Separation){total.auc / (double)counted, total.ks / (double)counted,
                                   total.average_precision / (double)counted}
                    : (Separation){NAN, NAN, NAN};
    ranked->rows = 0;
    memset(ranked->sizes, 0, ranked->class_count * sizeof *ranked->sizes);
    return ok;
}
