/* auc by the placements of DeLong et al. (1988), ks at a cut that other rows choose, and average
 * precision among the other rows. */
#include "eval/influence.h"

#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

enum { LEVELS = 256, PARTS = 10, UNRANKED = UINT16_MAX };

typedef struct RankedRow {
    uint16_t class;
    uint8_t batch;
    float weight;
} RankedRow;

/* One class against the rest. A pair of rows counts half in the batch of each. */
typedef struct RankedClass {
    size_t class;
    double wins[BATCH_LIMIT], pairs[BATCH_LIMIT];
    double members[BATCH_LIMIT], precisions[BATCH_LIMIT];
    double pulls[BATCH_LIMIT]; /* on the precisions of the members that its rows outrank */
    uint16_t *levels; /* [row]: the share of its split's other-class rows that it outranks */
    size_t capacity;
} RankedClass;

/* Members and the rest, by weight. */
typedef struct {
    double members, rest;
} Sides;

static void add_row(Sides *sides, bool member, double weight)
{
    sides->members += member ? weight : 0;
    sides->rest += member ? 0 : weight;
}

/* For auc a split counts by members * rest / rows, which is about one over its variance. A member
 * is left out of its own precision, which would otherwise be too high in a small split. */
static void place_rows(RankedClass *ranked, const BatchedRows *rows, const RankedRow *labels,
                       const double *scores, const uint32_t *order, uint16_t *levels)
{
    Sides all = {};
    for (size_t i = 0; i < rows->size; i++) {
        add_row(&all, labels[i].class == ranked->class, batched_weight(rows, i));
        levels[i] = UNRANKED;
    }
    const double total = all.members + all.rest;
    const double half_pair = rows->weight / total / 2;
    Sides below = {};
    Sides pull = {};
    for (size_t first = 0, end = 0; all.members > 0 && all.rest > 0 && first < rows->size;
         first = end) {
        Sides tied = {};
        do {
            add_row(&tied, labels[order[end]].class == ranked->class,
                    batched_weight(rows, order[end]));
        } while (++end < rows->size && scores[order[end]] == scores[order[first]]);
        const double beaten = below.rest + tied.rest / 2;
        const double above = all.members - below.members - tied.members / 2;
        const double found = fmax(all.members - below.members, tied.members);
        const double flagged = found + fmax(all.rest - below.rest, 0);
        if (tied.members > 0) {
            pull.members += tied.members * (flagged - found) / (flagged * flagged);
            pull.rest -= tied.members * found / (flagged * flagged);
        }
        for (size_t i = first; i < end; i++) {
            const size_t b = labels[order[i]].batch;
            const bool member = labels[order[i]].class == ranked->class;
            const double own = batched_weight(rows, order[i]);
            const double weight = rows->weight * own;
            ranked->wins[b] += own * half_pair * (member ? beaten : above);
            ranked->pairs[b] += own * half_pair * (member ? all.rest : all.members);
            ranked->pulls[b] += weight * (member ? pull.members : pull.rest);
            if (member) {
                const bool alone = flagged - own <= 1e-12 * total;
                ranked->members[b] += weight;
                ranked->precisions[b] += weight * (alone ? 1 : (found - own) / (flagged - own));
            }
            levels[order[i]] = (uint16_t)(beaten / all.rest * (LEVELS - 1));
        }
        below.members += tied.members;
        below.rest += tied.rest;
    }
}

bool ranks_add(RankInfluence *ranks, const Dataset *data, const BatchedRows *rows, Error *error)
{
    if (!ranks->classes) {
        const size_t count = data->class_count == 2 ? 1 : data->class_count;
        ranks->classes = mem_zeroed(count, sizeof *ranks->classes, error);
        ranks->class_count = ranks->classes ? count : 0;
        for (size_t c = 0; c < ranks->class_count; c++) {
            ranks->classes[c].class = count == 1 ? data->positive : c;
        }
    }
    const size_t size = ranks->size + rows->size;
    Arena arena = {0};
    double *scores = ARENA_ARRAY(&arena, double, rows->size);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, rows->size);
    bool ok =
        ranks->classes && arena_ok(&arena, error) &&
        mem_reserve((void *)&ranks->rows, &ranks->capacity, size + 1, sizeof(RankedRow), error);
    for (size_t b = 0; ok && b < BATCH_LIMIT; b++) {
        for (size_t i = rows->starts[b]; i < rows->starts[b + 1]; i++) {
            ranks->rows[ranks->size + i] =
                (RankedRow){(uint16_t)rows->targets[i], (uint8_t)b,
                            (float)(rows->weight * batched_weight(rows, i))};
        }
    }
    for (size_t c = 0; ok && c < ranks->class_count; c++) {
        RankedClass *ranked = &ranks->classes[c];
        for (size_t i = 0; i < rows->size; i++) {
            scores[i] = rows->predictions[i * rows->width + ranked->class];
        }
        ok = sort_order(scores, rows->size, order, error) &&
             mem_reserve((void *)&ranked->levels, &ranked->capacity, size + 1, sizeof(uint16_t),
                         error);
        if (ok) {
            place_rows(ranked, rows, ranks->rows + ranks->size, scores, order,
                       ranked->levels + ranks->size);
        }
    }
    ranks->size = ok ? size : ranks->size;
    arena_free(&arena);
    return ok;
}

static bool add_auc(const RankedClass *ranked, Influence *auc)
{
    double wins = 0;
    double pairs = 0;
    for (size_t b = 0; b < BATCH_LIMIT; b++) {
        wins += ranked->wins[b];
        pairs += ranked->pairs[b];
    }
    for (size_t b = 0; pairs > 0 && b < BATCH_LIMIT; b++) {
        auc->batches[b] += 2 * (ranked->wins[b] - wins / pairs * ranked->pairs[b]) / pairs;
    }
    auc->score += pairs > 0 ? wins / pairs : 0;
    return pairs > 0;
}

/* Weights of rows by level, and their sum after them: of the rest, then of the members. */
typedef struct {
    double sides[2][LEVELS + 1];
} Histogram;

/* The level from which on the members most outnumber the rest, among rows of the other parts. Of
 * equal cuts it takes the middle one, as rows yet to come will fall on either side. */
static size_t best_cut(const Histogram *all, const Histogram *part)
{
    double gap = 0;
    double widest = 0;
    size_t highest = LEVELS;
    size_t lowest = LEVELS;
    const double rest = all->sides[0][LEVELS] - part->sides[0][LEVELS];
    const double members = all->sides[1][LEVELS] - part->sides[1][LEVELS];
    for (size_t level = LEVELS; level-- > 1;) {
        gap += (all->sides[1][level] - part->sides[1][level]) / members -
               (all->sides[0][level] - part->sides[0][level]) / rest;
        if (gap > widest + 1e-9) {
            widest = gap;
            highest = lowest = level;
        } else if (gap > widest - 1e-9 && lowest == level + 1) {
            lowest = level;
        }
    }
    return (lowest + highest + 1) / 2;
}

static void add_ks(const RankInfluence *ranks, const RankedClass *ranked, size_t parts,
                   Influence *ks)
{
    Histogram *histograms = mem_small(parts + 1, sizeof *histograms);
    const Histogram *all = &histograms[parts];
    for (size_t i = 0; i < ranks->size; i++) {
        const RankedRow *row = &ranks->rows[i];
        const size_t homes[] = {row->batch % parts, parts};
        for (size_t h = 0; ranked->levels[i] != UNRANKED && h < COUNT_OF(homes); h++) {
            double *side = histograms[homes[h]].sides[row->class == ranked->class];
            side[ranked->levels[i]] += row->weight;
            side[LEVELS] += row->weight;
        }
    }
    size_t cuts[BATCH_LIMIT];
    for (size_t b = 0; b < BATCH_LIMIT; b++) {
        cuts[b] = b < parts ? best_cut(all, &histograms[b]) : cuts[b % parts];
    }
    double rows[2][BATCH_LIMIT] = {{0}};
    double passed[2][BATCH_LIMIT] = {{0}};
    double rates[2] = {0};
    for (size_t i = 0; i < ranks->size; i++) {
        const RankedRow *row = &ranks->rows[i];
        const bool side = row->class == ranked->class;
        const double share =
            ranked->levels[i] == UNRANKED ? 0 : row->weight / all->sides[side][LEVELS];
        const double passing = ranked->levels[i] >= cuts[row->batch] ? share : 0;
        rows[side][row->batch] += share;
        passed[side][row->batch] += passing;
        rates[side] += passing;
    }
    ks->score += rates[1] - rates[0];
    for (size_t b = 0; b < BATCH_LIMIT; b++) {
        ks->batches[b] +=
            passed[1][b] - rates[1] * rows[1][b] - (passed[0][b] - rates[0] * rows[0][b]);
    }
    free(histograms);
}

static void add_average_precision(const RankedClass *ranked, Influence *influence)
{
    const double members = vector_sum(ranked->members, BATCH_LIMIT);
    const double score = vector_sum(ranked->precisions, BATCH_LIMIT) / members;
    for (size_t b = 0; b < BATCH_LIMIT; b++) {
        influence->batches[b] +=
            (ranked->precisions[b] - score * ranked->members[b] + ranked->pulls[b]) / members;
    }
    influence->score += score;
}

static void average(Influence *influence, size_t classes)
{
    influence->score = classes > 0 ? influence->score / (double)classes : NAN;
    for (size_t b = 0; classes > 0 && b < BATCH_LIMIT; b++) {
        influence->batches[b] /= (double)classes;
    }
}

void ranks_finish(const RankInfluence *ranks, const Batches *batches, Influence *auc, Influence *ks,
                  Influence *average_precision)
{
    *auc = *ks = *average_precision = (Influence){0};
    size_t classes = 0;
    for (size_t c = 0; c < ranks->class_count; c++) {
        if (add_auc(&ranks->classes[c], auc)) {
            add_ks(ranks, &ranks->classes[c], MAX(MIN(batches->count, PARTS), 1), ks);
            add_average_precision(&ranks->classes[c], average_precision);
            classes++;
        }
    }
    average(auc, classes);
    average(ks, classes);
    average(average_precision, classes);
    /* ks cannot be negative, so noise alone would give some. This is half of James and Stein's
     * shrinkage, which leaves a clear gap nearly as it is. */
    const double variance = vector_dot(ks->batches, ks->batches, BATCH_LIMIT);
    ks->score -= ks->score > 0 ? variance / ks->score / 2 : 0;
}

void ranks_free(RankInfluence *ranks)
{
    for (size_t c = 0; c < ranks->class_count; c++) {
        free(ranks->classes[c].levels);
    }
    free(ranks->classes);
    free(ranks->rows);
}
