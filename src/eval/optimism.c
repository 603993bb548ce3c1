#include "eval/optimism.h"

#include "base/random.h"
#include "num/vector.h"

#include <math.h>

enum { DRAWS = 500 };

/* A setting that goes wild on one batch wins the draws that lack it, yet nobody who saw its score
 * would choose it. So only those within this many of the winner's standard errors are rivals. */
static const double rivalry = 4;

/* Of the shares, some of which come from numerical derivatives. */
static const double precision = 1e-4;

static double error_of(const Losses *losses, double loss)
{
    double squares = 0;
    for (size_t b = 0; b < losses->count; b++) {
        const double deviation = (losses->shares[b] - loss * losses->weights[b]) / loss;
        squares += deviation * deviation;
    }
    return loss > 0 ? loss * sqrt(squares) : 0;
}

/* Ties are broken at random: giving them to the winner on all batches would consult the judges. */
static const Losses *winner_of(const Losses *losses, size_t count, const double *drawn,
                               double slack, Rng *rng)
{
    const Losses *winner = losses;
    double least = INFINITY;
    uint32_t tied = 0;
    for (size_t i = 0; i < count; i++) {
        const double loss = vector_dot(drawn, losses[i].shares, losses[i].count);
        tied = loss < least - slack ? 0 : tied;
        if (loss <= least + slack && rng_below(rng, ++tied) == 0) {
            winner = &losses[i];
        }
        least = fmin(loss, least);
    }
    return winner;
}

/* Each draw of batches picks a winner, which the batches that were not drawn then judge. It is
 * judged beside the winner on all batches, so that a clear winner keeps its score exactly. */
double optimism_corrected_loss(Losses *losses, size_t count)
{
    const size_t size = losses->count;
    Losses leader = losses[0];
    for (size_t i = 1; i < count; i++) {
        leader = vector_sum(losses[i].shares, size) < vector_sum(leader.shares, size) ? losses[i]
                                                                                      : leader;
    }
    const Losses *best = &leader;
    const double best_loss = vector_sum(best->shares, size);
    const double reach = best_loss + rivalry * error_of(best, best_loss);
    size_t rivals = 0;
    for (size_t i = 0; i < count; i++) {
        losses[rivals] = losses[i];
        rivals += vector_sum(losses[i].shares, size) <= reach;
    }
    uint32_t filled[BATCH_LIMIT];
    uint32_t filled_count = 0;
    for (uint32_t b = 0; b < size; b++) {
        filled[filled_count] = b;
        filled_count += best->weights[b] > 0;
    }
    Rng rng = {0};
    double regret = 0;
    double judged = 0;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        double drawn[BATCH_LIMIT] = {0};
        for (size_t b = 0; b < filled_count; b++) {
            drawn[filled[rng_below(&rng, filled_count)]]++;
        }
        const Losses *winner = winner_of(losses, rivals, drawn, precision * best_loss, &rng);
        for (size_t b = 0; b < size; b++) {
            regret += drawn[b] == 0 ? winner->shares[b] - best->shares[b] : 0;
            judged += drawn[b] == 0 ? best->weights[b] : 0;
        }
    }
    return best_loss + (judged > 0 ? regret / judged : 0);
}

/* The slope of one loss on the other, over the batches. */
static double slope_of(const Losses *losses, const Losses *searched)
{
    const size_t size = searched->count;
    const double own_loss = vector_sum(losses->shares, size);
    const double searched_loss = vector_sum(searched->shares, size);
    double products = 0;
    double squares = 0;
    for (size_t b = 0; b < size; b++) {
        const double x = searched->shares[b] - searched_loss * searched->weights[b];
        products += x * (losses->shares[b] - own_loss * losses->weights[b]);
        squares += x * x;
    }
    return losses->shares == searched->shares ? 1 : fmax(products / squares, 0);
}

/* The correction is itself unsure, so the interval's better end moves only half as far. Luck
 * says nothing of which way a bias lies. */
void optimism_remove(Score *score, const Metric *metric, const Losses *searched, double optimism)
{
    if (searched->count == 0 || score->losses.count != searched->count || metric->two_sided) {
        return;
    }
    const double rise = optimism * slope_of(&score->losses, searched);
    const double step = metric->lower_is_better ? rise : -rise;
    score->expect = metric_clamp(metric, score->expect + step);
    score->low = metric_clamp(metric, score->low + (step < 0 ? step : step / 2));
    score->high = metric_clamp(metric, score->high + (step < 0 ? step / 2 : step));
    score->low = fmin(score->low, isnan(score->low) ? NAN : score->expect);
    score->high = fmax(score->high, isnan(score->high) ? NAN : score->expect);
}
