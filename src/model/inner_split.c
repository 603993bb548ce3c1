#include "model/inner_split.h"

#include "base/random.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is dealt to one side or the other: a group, or else a single row. */
typedef struct {
    size_t count;
    uint32_t *of_row; /* by position in the sample; numbered in order of first appearance */
} Units;

/* With `blocks`, which may be NULL, those are the units. */
static bool find_units(const Dataset *data, const Sample *sample, const TimeBlocks *blocks,
                       Arena *arena, Units *units, Error *error)
{
    *units = (Units){.of_row = ARENA_ARRAY(arena, uint32_t, sample->size)};
    uint32_t *numbers = ARENA_ZEROED(arena, uint32_t,
                                     blocks         ? blocks->count
                                     : data->groups ? data->group_count
                                                    : 0);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < sample->size; i++) {
        const size_t row = sample_row(sample, i);
        if (!blocks && !data->groups) {
            units->of_row[i] = (uint32_t)units->count++;
            continue;
        }
        uint32_t *number =
            &numbers[blocks ? time_block_of(blocks, data->times[row]) : (size_t)data->groups[row]];
        if (*number == 0) {
            *number = (uint32_t)++units->count;
        }
        units->of_row[i] = *number - 1;
    }
    return true;
}

/* The units being dealt. A unit has the class of its first row and the time of its latest. */
typedef struct {
    size_t count;
    double *weights, *times;
    uint32_t *classes, *order;
    bool *held, *skipped; /* the second are in the gap before the first */
} Deal;

static bool deal_start(const Dataset *data, const Sample *sample, const Units *units, Arena *arena,
                       Deal *deal, Error *error)
{
    *deal = (Deal){
        .count = units->count,
        .weights = ARENA_ZEROED(arena, double, units->count),
        .times = ARENA_ZEROED(arena, double, units->count),
        .classes = ARENA_ZEROED(arena, uint32_t, units->count),
        .order = ARENA_ARRAY(arena, uint32_t, units->count),
        .held = ARENA_ZEROED(arena, bool, units->count),
        .skipped = ARENA_ZEROED(arena, bool, units->count),
    };
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < sample->size; i++) {
        const size_t row = sample_row(sample, i);
        const uint32_t unit = units->of_row[i];
        const bool first = deal->weights[unit] == 0;
        if (first && data->class_count > 0) {
            deal->classes[unit] = (uint32_t)data->target[row];
        }
        if (data->times && (first || data->times[row] > deal->times[unit])) {
            deal->times[unit] = data->times[row];
        }
        deal->weights[unit] += sample_count(sample, i);
        deal->order[unit] = unit;
    }
    return true;
}

/* The gap takes at most half of what is left to train on. */
static double last_time_trained(double earliest, double first_held, size_t gap)
{
    return fmax(first_held - (double)gap - 1, (first_held + earliest) / 2);
}

/* Equal times stay together, and the earliest always trains. */
static bool hold_latest(Deal *deal, double wanted, size_t gap, Error *error)
{
    if (!sort_order(deal->times, deal->count, deal->order, error)) {
        return false;
    }
    const double earliest = deal->times[deal->order[0]];
    double previous = NAN;
    for (size_t i = deal->count; i-- > 0;) {
        const uint32_t unit = deal->order[i];
        const double time = deal->times[unit];
        if (time == earliest || (wanted <= 0 && time != previous)) {
            break;
        }
        deal->held[unit] = true;
        wanted -= deal->weights[unit];
        previous = time;
    }
    const double last_trained = last_time_trained(earliest, previous, gap);
    for (size_t unit = 0; gap > 0 && unit < deal->count; unit++) {
        deal->skipped[unit] = !deal->held[unit] && deal->times[unit] > last_trained;
    }
    return true;
}

/* Each class gives its share, but keeps a unit to train on. */
static void hold_random(Deal *deal, double fraction, uint64_t seed)
{
    double wanted[CLASS_LIMIT] = {0};
    size_t left[CLASS_LIMIT] = {0};
    for (size_t unit = 0; unit < deal->count; unit++) {
        wanted[deal->classes[unit]] += fraction * deal->weights[unit];
        left[deal->classes[unit]]++;
    }
    rng_shuffle(&(Rng){seed}, deal->order, deal->count);
    uint32_t spare = deal->order[0];
    bool any = false;
    for (size_t i = 0; i < deal->count; i++) {
        const uint32_t unit = deal->order[i];
        const uint32_t label = deal->classes[unit];
        spare = left[label] > left[deal->classes[spare]] ? unit : spare;
        if (left[label] > 1 && wanted[label] >= deal->weights[unit] / 2) {
            deal->held[unit] = any = true;
            wanted[label] -= deal->weights[unit];
            left[label]--;
        }
    }
    if (!any && deal->count > 1) {
        deal->held[spare] = true;
    }
}

static bool take_side(const Sample *sample, const Units *units, const Deal *deal, bool held,
                      Arena *arena, Sample *side, Error *error)
{
    Row *rows = ARENA_ARRAY(arena, Row, sample->size);
    uint32_t *counts = sample->counts ? ARENA_ARRAY(arena, uint32_t, sample->size) : NULL;
    if (!arena_ok(arena, error)) {
        return false;
    }
    size_t size = 0;
    for (size_t i = 0; i < sample->size; i++) {
        const uint32_t unit = units->of_row[i];
        rows[size] = (Row)sample_row(sample, i);
        if (counts) {
            counts[size] = sample->counts[i];
        }
        size += (deal->held[unit] == held) & !deal->skipped[unit]; /* a branch would be a guess */
    }
    *side = (Sample){rows, counts, size};
    return size > 0 ||
           FAIL(error, "too few rows, groups or times to hold some out inside the fit; turn "
                       "off early stopping or pruning on held-out rows");
}

bool inner_split(const Dataset *data, const Sample *sample, double fraction, uint64_t seed,
                 Arena *arena, Split *split, Error *error)
{
    Arena scratch = {0};
    Units units;
    Deal deal;
    bool ok = find_units(data, sample, NULL, &scratch, &units, error) &&
              deal_start(data, sample, &units, &scratch, &deal, error);
    if (ok && deal.count > 1) {
        if (data->times) {
            ok = hold_latest(&deal, fraction * (double)sample_total(sample), data->gap, error);
        } else {
            hold_random(&deal, fraction, seed);
        }
    }
    ok = ok && take_side(sample, &units, &deal, false, arena, &split->train, error) &&
         take_side(sample, &units, &deal, true, arena, &split->test, error);
    arena_free(&scratch);
    return ok;
}

/* Each unit goes to the fold that has least of its class, and of those to the lightest. */
static size_t deal_random(Deal *deal, size_t class_count, size_t count, uint64_t seed,
                          uint32_t *fold_of)
{
    double *totals = mem_small((1 + class_count) * count, sizeof *totals);
    rng_shuffle(&(Rng){seed}, deal->order, deal->count);
    for (size_t i = 0; i < deal->count; i++) {
        const uint32_t unit = deal->order[i];
        double *own = totals + (1 + deal->classes[unit]) * count;
        size_t best = 0;
        for (size_t k = 1; k < count; k++) {
            best =
                own[k] < own[best] || (own[k] == own[best] && totals[k] < totals[best]) ? k : best;
        }
        fold_of[unit] = (uint32_t)best;
        own[best] += deal->weights[unit];
        totals[best] += deal->weights[unit];
    }
    free(totals);
    return count;
}

/* Cuts the units, in order of time, into count + 1 blocks, or fewer where times are equal. Block
 * k + 1 is fold k, and starts at starts[k]. Returns the number of folds. */
static size_t deal_by_time(const Deal *deal, double total, size_t count, uint32_t *fold_of,
                           double *starts)
{
    size_t begun = 0;
    double before = 0;
    for (size_t i = 0; i < deal->count; i++) {
        const uint32_t unit = deal->order[i];
        const bool later = i > 0 && deal->times[unit] > deal->times[deal->order[i - 1]];
        const bool last_chance =
            begun == 0 && deal->times[unit] == deal->times[deal->order[deal->count - 1]];
        if (later && begun < count &&
            (last_chance || before * (double)(count + 1) >= total * (double)(begun + 1))) {
            starts[begun++] = deal->times[unit];
        }
        fold_of[unit] = (uint32_t)begun - 1;
        before += deal->weights[unit];
    }
    return begun;
}

bool inner_folds(const Dataset *data, const Sample *sample, size_t wanted, uint64_t seed,
                 Arena *arena, InnerFolds *folds, Error *error)
{
    Arena scratch = {0};
    Units units;
    Deal deal;
    *folds = (InnerFolds){.splits = ARENA_ARRAY(arena, Split, wanted)};
    uint32_t *fold_of = ARENA_ARRAY(&scratch, uint32_t, sample->size);
    double *starts = ARENA_ARRAY(&scratch, double, wanted);
    bool ok = arena_ok(arena, error) && find_units(data, sample, NULL, &scratch, &units, error) &&
              deal_start(data, sample, &units, &scratch, &deal, error) &&
              (!data->times || sort_order(deal.times, deal.count, deal.order, error));
    if (ok && deal.count > 1) {
        folds->count =
            data->times
                ? deal_by_time(&deal, (double)sample_total(sample), wanted, fold_of, starts)
                : deal_random(&deal, dataset_width(data), MIN(wanted, deal.count), seed, fold_of);
    }
    for (size_t k = 0; ok && k < folds->count; k++) {
        const double last_trained =
            data->times ? last_time_trained(deal.times[deal.order[0]], starts[k], data->gap)
                        : INFINITY;
        for (size_t unit = 0; unit < deal.count; unit++) {
            deal.held[unit] = fold_of[unit] == k;
            deal.skipped[unit] = (fold_of[unit] != k) & (deal.times[unit] > last_trained);
        }
        ok = take_side(sample, &units, &deal, false, arena, &folds->splits[k].train, error) &&
             take_side(sample, &units, &deal, true, arena, &folds->splits[k].test, error);
    }
    arena_free(&scratch);
    return ok;
}

static void draw_units(size_t units, double share, uint64_t seed, uint32_t *drawn)
{
    memset(drawn, 0, units * sizeof *drawn);
    Rng rng = {seed};
    for (size_t draws = (size_t)fmax(1, round(share * (double)units)); draws > 0; draws--) {
        drawn[rng_below(&rng, (uint32_t)units)]++;
    }
}

bool inner_bag(const Dataset *data, const Sample *sample, size_t draws, uint64_t seed,
               uint32_t *counts, Error *error)
{
    const double share = (double)draws / (double)sample_total(sample);
    if (data->groups || data->times) {
        Arena scratch = {0};
        Units units;
        const TimeBlocks blocks = data->times ? time_blocks(data, sample) : (TimeBlocks){0};
        if (!find_units(data, sample, data->times ? &blocks : NULL, &scratch, &units, error)) {
            arena_free(&scratch);
            return false;
        }
        /* No row's unit comes after the row itself, so one array can hold both. */
        draw_units(units.count, share, seed, counts);
        for (size_t i = sample->size; i-- > 0;) {
            counts[i] = counts[units.of_row[i]];
        }
        arena_free(&scratch);
    } else {
        draw_units(sample->size, share, seed, counts);
    }
    for (size_t i = 0; sample->counts && i < sample->size; i++) {
        counts[i] *= sample->counts[i];
    }
    return true;
}

bool inner_bag_rows(const Sample *sample, const uint32_t *counts, bool drawn, Arena *arena,
                    Sample *side, Error *error)
{
    Row *rows = ARENA_ARRAY(arena, Row, sample->size);
    uint32_t *own_counts = ARENA_ARRAY(arena, uint32_t, sample->size);
    if (!arena_ok(arena, error)) {
        return false;
    }
    size_t size = 0;
    for (size_t i = 0; i < sample->size; i++) {
        rows[size] = (Row)sample_row(sample, i);
        own_counts[size] = counts[i];
        size += (counts[i] > 0) == drawn;
    }
    *side = (Sample){rows, drawn ? own_counts : NULL, size};
    return true;
}
