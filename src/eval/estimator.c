#include "eval/estimator.h"

#include "eval/influence.h"
#include "eval/interval.h"
#include "eval/scorer.h"
#include "eval/signal.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

struct Estimator {
    const Study *study;
    Batches batches;
    MetricSet wanted;
    Scorer *scorer;
    ScoreTotals all, batched, spare;
    ScoreTotals *by_batch;
    RankInfluence ranks;
    MedianInfluence median;
    Signal signal;
    Arena arena;
};

static ScoreTotals blank_totals(const Dataset *data, Arena *arena)
{
    return (ScoreTotals){.classes = ARENA_ZEROED(arena, ClassCounts, data->class_count),
                         .class_count = data->class_count,
                         .positive = data->positive};
}

Estimator *estimator_new(const Study *study, const Batches *batches, bool probabilities,
                         Error *error)
{
    const Dataset *data = study->data;
    const MetricSet wanted = study->metrics & metrics_of_task(data->task) &
                             ~(probabilities ? 0 : metrics_from(FROM_PROBABILITIES));
    const Scoring scoring = scoring_of(data, wanted & ~metrics_keeping_rows(), probabilities);
    Estimator *estimator = mem_small(1, sizeof *estimator);
    *estimator = (Estimator){.study = study,
                             .batches = *batches,
                             .wanted = wanted,
                             .scorer = scorer_new(&scoring),
                             .signal.probabilities = probabilities};
    Arena *arena = &estimator->arena;
    estimator->all = blank_totals(data, arena);
    estimator->batched = blank_totals(data, arena);
    estimator->spare = blank_totals(data, arena);
    estimator->by_batch = ARENA_ZEROED(arena, ScoreTotals, batches->count);
    ClassCounts *counts = ARENA_ZEROED(arena, ClassCounts, batches->count * data->class_count);
    if (!arena_ok(arena, error)) {
        estimator_free(estimator);
        return NULL;
    }
    for (size_t b = 0; b < batches->count; b++) {
        estimator->by_batch[b] = estimator->spare;
        estimator->by_batch[b].classes = counts + b * data->class_count;
    }
    return estimator;
}

void estimator_free(Estimator *estimator)
{
    if (estimator) {
        scorer_free(estimator->scorer);
        ranks_free(&estimator->ranks);
        median_free(&estimator->median);
        arena_free(&estimator->arena);
        free(estimator);
    }
}

/* What the baseline predicts for a split, and by how much it misses the held-out rows. Leaving out
 * each row moves the mean away from it, which stretches its miss. */
typedef struct {
    double mean, stretch;
} Baseline;

static void add_totals(ScoreTotals *sum, ScoreTotals part, Baseline baseline, double weight)
{
    totals_against(&part, baseline.mean);
    part.spread *= baseline.stretch;
    totals_add(sum, &part, weight);
}

static bool add_batches(Estimator *estimator, const BatchedRows *rows, Baseline baseline,
                        Error *error)
{
    for (size_t b = 0; b < estimator->batches.count; b++) {
        const size_t first = rows->starts[b];
        const size_t size = rows->starts[b + 1] - first;
        if (size == 0) {
            continue;
        }
        if (!scorer_add(estimator->scorer, rows->targets + first,
                        rows->predictions + first * rows->width,
                        rows->weights ? rows->weights + first : nullptr, size, error)) {
            return false;
        }
        add_totals(&estimator->by_batch[b], *scorer_totals(estimator->scorer), baseline,
                   rows->weight);
        scorer_clear(estimator->scorer);
    }
    return true;
}

bool estimator_add(Estimator *estimator, size_t split, size_t train_rows, const ScoreTotals *totals,
                   const Sample *test, const Predicted *predicted, Error *error)
{
    const Study *study = estimator->study;
    const PlanFacts *facts = plan_facts(study->plan);
    if (totals->rows == 0) {
        return true;
    }
    const double stretch = totals->rows / (totals->rows - 1);
    const Baseline baseline = split == EVERY_SPLIT
                                  ? (Baseline){totals->mean, stretch * stretch}
                                  : (Baseline){plan_train_mean(study->plan, split), 1};
    /* The more of the past a split trains on, the more it is like the final fit. */
    const double weight = facts->forward ? (double)train_rows / facts->train_rows : 1;
    add_totals(&estimator->all, *totals, baseline, weight);
    if (estimator->batches.splits <= (split == EVERY_SPLIT ? 0 : split)) {
        return true;
    }
    Arena arena = {0};
    BatchedRows rows;
    bool ok = batches_gather(&estimator->batches, test, predicted->scores, &arena, &rows, error);
    scorer_decide(estimator->scorer, &predicted->decision);
    rows.weight = weight;
    const MetricSet wanted = estimator->wanted;
    const bool rankable = plan_scheme(study->plan)->kind != SCHEME_LOO;
    ok = ok && add_batches(estimator, &rows, baseline, error) &&
         (!(wanted & metrics_from(FROM_RANKS)) || !rankable ||
          ranks_add(&estimator->ranks, study->data, &rows, error)) &&
         (!(wanted & metrics_from(FROM_MEDIAN)) || median_add(&estimator->median, &rows, error)) &&
         (!study->signal ||
          signal_add(&estimator->signal, &estimator->batches, &rows, &arena, error));
    for (size_t i = 0; predicted->low && i < test->size; i++) {
        const size_t row = sample_row(test, i);
        if (batches_take(&estimator->batches, row)) {
            totals_add_bounds(&estimator->by_batch[batch_of(&estimator->batches, row)],
                              study->data->target[row], predicted->low[i], predicted->high[i],
                              weight * dataset_weight(study->data, row));
        }
    }
    arena_free(&arena);
    return ok;
}

/* The infinitesimal jackknife, which serves any formula over the totals. */
static void influence_of_sums(Estimator *estimator, const Metric *metric, Influence *influence)
{
    static const double nudge = 0x1p-20;
    ScoreTotals *nudged = &estimator->spare;
    const double score = metric->formula(&estimator->batched);
    for (size_t b = 0; b < estimator->batches.count; b++) {
        if (estimator->by_batch[b].rows > 0) {
            totals_clear(nudged);
            totals_add(nudged, &estimator->batched, 1);
            totals_add(nudged, &estimator->by_batch[b], nudge);
            influence->batches[b] = (metric->formula(nudged) - score) / nudge;
        }
    }
}

/* The baseline's error is the same for every model, so comparisons need only the model's own. Here
 * `deviations` are of that, and `own` of the ratio. */
static void deviations_of_r2(const Estimator *estimator, double loss, const double *weights,
                             double *deviations, double *own)
{
    const ScoreTotals *all = &estimator->batched;
    for (size_t b = 0; all->squared > 0 && b < estimator->batches.count; b++) {
        const ScoreTotals *batch = &estimator->by_batch[b];
        const double unit = batch->rows > 0 ? all->scale / batch->scale : 0;
        const double share = batch->squared * unit * unit / all->squared;
        deviations[b] = loss * (share - weights[b]);
        own[b] = loss * (share - batch->spread * unit * unit / all->spread);
    }
}

static bool find_influences(Estimator *estimator, Influence *influences, Error *error)
{
    for (size_t b = 0; b < estimator->batches.count; b++) {
        totals_add(&estimator->batched, &estimator->by_batch[b], 1);
    }
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        if (estimator->wanted & ~metrics_keeping_rows() & METRIC_BIT(m)) {
            influences[m].score =
                estimator->all.rows > 0 ? metrics[m]->formula(&estimator->all) : NAN;
            if (estimator->batched.rows > 0 && m != METRIC_R2) {
                influence_of_sums(estimator, metrics[m], &influences[m]);
            }
        }
    }
    ranks_finish(&estimator->ranks, &estimator->batches, &influences[METRIC_AUC],
                 &influences[METRIC_KS], &influences[METRIC_AVERAGE_PRECISION]);
    return median_finish(&estimator->median, &influences[METRIC_MEDAE], error);
}

/* Less what the means of independent errors would show. */
static double drift_of(const Estimator *estimator)
{
    const ScoreTotals *all = &estimator->batched;
    double common = 0;
    double chance = 0;
    const Dataset *data = estimator->study->data;
    const double row_weight = data->weights ? vector_dot(data->weights, data->weights, data->rows) /
                                                  vector_sum(data->weights, data->rows)
                                            : 1;
    for (size_t b = 0; data->times && b < estimator->batches.count; b++) {
        const ScoreTotals *batch = &estimator->by_batch[b];
        const double unit = batch->rows > 0 ? all->scale / batch->scale : 0;
        common += batch->rows > 0 ? batch->missed * unit * batch->missed * unit / batch->rows : 0;
        chance += (batch->rows > 0) * row_weight / all->rows;
    }
    return fmax((common / all->squared - chance) / fmax(1 - chance, 0.5), 0);
}

/* Where only some rows are batched, the splits are so large that their mean is better than what
 * those rows give; but not for ks, which is too high on any split. */
static bool is_better_by_splits(const Estimator *estimator, const Metric *metric,
                                const Score *score)
{
    return estimator->batches.share < 1 && (metric->basis & FROM_KEPT_ROWS) &&
           metric->id != METRIC_KS && !score->pooled && !isnan(score->test) &&
           !estimator->study->data->times;
}

static void share_out(const Estimator *estimator, const Metric *metric, const Influence *influence,
                      Score *score)
{
    const Batches *batches = &estimator->batches;
    const Losses *losses = &score->losses;
    const double loss = metric_loss(metric, score->expect);
    double deviations[BATCH_LIMIT] = {0};
    double own[BATCH_LIMIT] = {0};
    const double sign = metric_worsening(metric, score->expect);
    for (size_t b = 0; b < losses->count; b++) {
        own[b] = deviations[b] = sign * influence->batches[b];
    }
    if (metric->id == METRIC_R2) {
        deviations_of_r2(estimator, loss, losses->weights, deviations, own);
    }
    /* A score of all the rows varies less than the batched ones say. */
    const bool whole = batches->by_unit && (!(metric->basis & FROM_KEPT_ROWS) ||
                                            is_better_by_splits(estimator, metric, score));
    const double shrink = whole ? sqrt(batches->share) : 1;
    for (size_t b = 0; b < losses->count; b++) {
        losses->shares[b] = loss * losses->weights[b] + shrink * deviations[b];
        own[b] *= shrink;
    }
    interval_set(score, metric, own, &(HeldOutFacts){&estimator->all, drift_of(estimator)},
                 estimator->study);
}

bool estimator_finish(Estimator *estimator, Evaluation *evaluation, Error *error)
{
    const Study *study = estimator->study;
    const size_t count = study->intervals ? estimator->batches.count : 0;
    Influence *influences = mem_small(METRIC_LIMIT, sizeof *influences);
    double *weights = ARENA_ARRAY(&evaluation->arena, double, count);
    bool ok = arena_ok(&evaluation->arena, error) && find_influences(estimator, influences, error);
    for (size_t b = 0; ok && b < count; b++) {
        weights[b] = estimator->by_batch[b].rows / estimator->batched.rows;
    }
    for (size_t m = 0; ok && m < METRIC_LIMIT; m++) {
        Score *score = &evaluation->scores[m];
        if (!(estimator->wanted & METRIC_BIT(m))) {
            continue;
        }
        score->expect = is_better_by_splits(estimator, metrics[m], score)
                            ? score->test
                            : metric_clamp(metrics[m], influences[m].score);
        if (count > 0 && isfinite(score->expect) && estimator->batched.rows > 0) {
            score->losses =
                (Losses){count, ARENA_ARRAY(&evaluation->arena, double, count), weights};
            ok = arena_ok(&evaluation->arena, error);
        }
        if (ok && score->losses.count > 0) {
            share_out(estimator, metrics[m], &influences[m], score);
        }
    }
    if (ok && study->signal) {
        evaluation->signal = arena_copy(&evaluation->arena, &estimator->signal, 1, sizeof(Signal));
        ok = arena_ok(&evaluation->arena, error);
    }
    free(influences);
    return ok;
}
