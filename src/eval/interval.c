#include "eval/interval.h"

#include "base/random.h"
#include "eval/spread.h"
#include "num/sort.h"
#include "num/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

enum { FEW_BATCHES = 15 };

/* How a sum of the batches' deviations varies. */
typedef struct {
    double error;   /* its standard error; NaN with fewer than two batches */
    double skew;    /* from -1 to 1: near 1 where one batch decides it */
    double freedom; /* fewer than the batches less one, where a few of them decide it */
} Variation;

static Variation variation_of(const double *deviations, const double *weights, size_t count)
{
    const double largest = vector_max_abs(deviations, count);
    double filled = 0, squares = 0, cubes = 0, fourths = 0;
    for (size_t b = 0; b < count; b++) {
        /* A batch pulls the mean towards itself by its weight. */
        const double size = largest > 0 ? deviations[b] / largest / sqrt(1 - weights[b]) : 0;
        filled += weights[b] > 0;
        squares += size * size;
        cubes += size * size * size;
        fourths += size * size * size * size;
    }
    if (filled < 2 || !(squares > 0)) {
        return (Variation){filled < 2 || isnan(squares) ? NAN : 0, 0, filled - 1};
    }
    return (Variation){largest * sqrt(squares), cubes / (squares * sqrt(squares)),
                       fmin(filled - 1, 3 * squares * squares / fourths)};
}

static void deviations_of(const Losses *losses, double *deviations)
{
    const double loss = vector_sum(losses->shares, losses->count);
    for (size_t b = 0; b < losses->count; b++) {
        deviations[b] = losses->shares[b] - loss * losses->weights[b];
    }
}

static double held_out_share(const SplitPlan *plan, const Dataset *data)
{
    return fmin(plan_facts(plan)->test_rows * (double)plan_count(plan) / (double)data->rows, 1);
}

/* From 0, where the scored model is the final one, to 1, where every row both trains and is held
 * out. Two such rows move each other's loss alike, which can double the variance of their sum. */
static double overlap_of(const SplitPlan *plan)
{
    const PlanFacts *facts = plan_facts(plan);
    const double held_out = facts->test_rows * (double)plan_count(plan);
    return facts->train_share < 1 ? fmin(held_out / facts->train_rows, 1) : 0;
}

/* The share of the baseline's loss that the model removes: r2, or Cohen's kappa. */
static double skill_of(const ScoreTotals *totals)
{
    double hits = 0;
    double chance = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        const ClassCounts *counts = &totals->classes[c];
        hits += counts->hits / totals->rows;
        chance += counts->actual / totals->rows * counts->predicted / totals->rows;
    }
    const double skill = totals->class_count > 0 ? (hits - chance) / (1 - chance)
                                                 : 1 - totals->squared / totals->spread;
    return fmax(skill, 0);
}

/* The share of the held-out rows that a proportion is a proportion of, or is as uncertain as. */
static double trials_share(const Metric *metric, const ScoreTotals *totals)
{
    if (!metric->needs_variety) {
        return 1;
    }
    const bool two = totals->class_count == 2;
    double classes = 0;
    double variance = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        const ClassCounts *counts = &totals->classes[c];
        double trials = counts->actual;
        const bool of_negatives = metric->id == METRIC_SPECIFICITY;
        if (trials == 0 || (two && (c == totals->positive ? of_negatives : metric->of_positives))) {
            continue;
        }
        if (of_negatives && !two) {
            trials = totals->rows - trials;
        } else if (metric->basis == FROM_RANKS && !metric->of_positives) {
            trials *=
                (1 - trials / totals->rows) * (metric->id == METRIC_AUC ? 3 : 4) / (two ? 2 : 1);
        } else if (two && metric->id == METRIC_PRECISION) {
            trials = counts->predicted;
        }
        classes++;
        variance += 1 / trials;
    }
    return classes * classes / variance / totals->rows;
}

/* Wilson's interval, for as many trials as would give this standard error (Korn and Graubard).
 * Few failures say little of their own spread, so two are added at the nominal number of trials. */
static void wilson(double loss, double error, double trials, double t, double ends[2])
{
    const double n = (loss * (1 - loss) * trials + 2) / (error * error * trials + 2 / trials);
    const double pull = t * t / n;
    const double half = sqrt(pull * loss * (1 - loss) + pull * pull / 4);
    ends[0] = trials > 0 ? (loss + pull / 2 - half) / (1 + pull) : 0;
    ends[1] = trials > 0 ? (loss + pull / 2 + half) / (1 + pull) : 1;
}

/* A sample that is skewed has most likely missed a worse tail still, so that side reaches further,
 * by nearly three times Cornish and Fisher's term. The upper end is found on the scale of the cube
 * root, as for a sum of squares, and the lower on that of the logarithm. */
static void skewed(double loss, double error, double skew, double t, double power, double ends[2])
{
    const double spread = loss > 0 ? power * error / loss : 0;
    ends[0] = loss * exp(-spread * (t + 4 * fmax(-skew, 0)) / power);
    ends[1] = loss * pow(1 + spread * (t + 4 * fmax(skew, 0)) / 3, 3 / power);
}

/* How much larger errors would be if the held-out rows had their share of the table's far-out
 * targets: by as much as the baseline's, for a model that is no better. */
static double missed_tail(const ScoreTotals *totals, const Study *study)
{
    const Dataset *data = study->data;
    if (data->times || data->weights || held_out_share(study->plan, data) >= 0.5) {
        return 1;
    }
    const double sd = spread_of(data->target, MIN(data->rows, 1 << 16), 1).sd * totals->scale;
    return pow(fmax(sd * sd * totals->rows / totals->spread, 1), 1 - skill_of(totals));
}

void interval_set(Score *score, const Metric *metric, const double *influence,
                  const HeldOutFacts *facts, const Study *study)
{
    const ScoreTotals *totals = facts->totals;
    const Dataset *data = study->data;
    const Losses *losses = &score->losses;
    const double loss = metric_loss(metric, score->expect);
    double deviations[BATCH_LIMIT];
    deviations_of(losses, deviations);
    const Variation own = variation_of(influence, losses->weights, losses->count);
    const Variation rows = variation_of(deviations, losses->weights, losses->count);
    if (isnan(own.error)) {
        return;
    }
    if (metric->id == METRIC_R2 && own.error <= 1e-9 * loss) {
        score->standard_error = 0;
        score->low = score->high = score->expect; /* the baseline's r2 is 0 for sure */
        return;
    }
    /* How far the model follows its training rows, from 0 to 1. */
    const double power = metric->in_units || metric->basis & (FROM_RATIOS | FROM_LOGS) ? 2 : 1;
    const double overfit = metric->basis == FROM_BOUNDS
                               ? 0
                               : fmax(1 - pow(metric_loss(metric, score->train) / loss, power), 0);
    /* The cut of ks is fitted too, to the other batches. */
    const double refitting =
        metric->id == METRIC_KS ? 0.6 : overlap_of(study->plan) * fmin(2 * overfit, 0.6);
    /* The time to come differs from the past as much as the past leaves in doubt, and the part of
     * the error that is drift will be drawn afresh. */
    const double later = data->times ? hypot(own.error, loss * facts->drift / power) : 0;
    /* The final fit takes quantiles of its own errors, which the held-out rows cannot foretell. */
    const double requantiled =
        metric->id == METRIC_WIDTH ? loss / sqrt((double)dataset_units(data)) : 0;
    const double error =
        hypot(hypot(own.error, rows.error * sqrt(refitting)), hypot(later, requantiled));
    score->standard_error = own.error;

    double filled = 0;
    for (size_t b = 0; b < losses->count; b++) {
        filled += losses->weights[b] > 0;
    }
    const double t = gsl_cdf_tdist_Pinv(0.975, filled - 1);
    if (metric->two_sided) {
        score->low = score->expect - t * hypot(own.error, later);
        score->high = score->expect + t * hypot(own.error, later);
        return;
    }
    const double held_out = held_out_share(study->plan, data) * dataset_effective_share(data) *
                            (double)(totals_all_right(totals) ? dataset_units(data) : data->rows);
    double ends[2];
    if (metric->lower_is_better || metric->unbounded) {
        /* Few stretches of time have had their allowance in t. */
        skewed(loss, error, data->times ? 0 : own.skew, t, power, ends);
    } else {
        /* ks is twice a balanced accuracy, less 1, and mcc is much like it. */
        const double unit = metric->id == METRIC_KS || metric->from_minus_one ? 2 : 1;
        score->trials = held_out * trials_share(metric, totals);
        wilson(loss / unit, error / unit, score->trials, t, ends);
        vector_scale(unit, ends, 2);
    }
    if (metric->lower_is_better && metric->basis & (FROM_SQUARES | FROM_MISSES)) {
        ends[1] *= pow(missed_tail(totals, study), 1 / power);
    }
    /* Among few rows there may have been no confident mistake at all: the rule of three. */
    ends[1] = loss + hypot(ends[1] - loss, 3 * metric->cost_of_mistake / held_out);

    /* The final fit has more rows. The loss of least squares falls as the rows to the power of half
     * its overfit; a model that follows every row gains only as far as there is something to learn.
     */
    const double learning = overfit / 2 * fmin(skill_of(totals) + 2 * (1 - overfit), 1);
    ends[0] *= pow(plan_facts(study->plan)->train_share, learning / power);

    score->low = metric_of_loss(metric, ends[!metric->lower_is_better]);
    score->high = metric_of_loss(metric, ends[metric->lower_is_better]);
}

static bool are_paired(const Score *a, const Score *b)
{
    return a->losses.count > 0 && a->losses.count == b->losses.count;
}

/* Of the batches' gains, which add up to the whole. */
static Variation variation_of_gains(double *gains, const Losses *like, double *sum)
{
    double deviations[BATCH_LIMIT];
    deviations_of(&(Losses){like->count, gains, like->weights}, deviations);
    *sum = vector_sum(gains, like->count);
    return variation_of(deviations, like->weights, like->count);
}

static double two_sided_p(double gain, const Variation *variation, double widening)
{
    const double t = gain / (variation->error * widening);
    return !(t > 0) ? 1 : isinf(t) ? 0 : 2 * gsl_cdf_tdist_Q(t, variation->freedom);
}

/* One batch on which the loser goes wild widens the test until it shows nothing. A gain that holds
 * with the best tenth of the batches cut down to the rest holds all the more with them. */
static double winsorised_p(double *gains, const Losses *like, double widening)
{
    double rates[BATCH_LIMIT];
    size_t filled = 0;
    for (size_t b = 0; b < like->count; b++) {
        rates[filled] = gains[b] / like->weights[b];
        filled += like->weights[b] > 0;
    }
    const double most = select_kth(rates, filled, filled - 1 - filled / 10);
    for (size_t b = 0; b < like->count; b++) {
        gains[b] = fmin(gains[b], most * like->weights[b]);
    }
    double gain = 0;
    const Variation variation = variation_of_gains(gains, like, &gain);
    return two_sided_p(gain, &variation, widening);
}

/* Rows show how these fits differ. Other fits, such as networks from other seeds, would differ
 * otherwise, which only the splits can show, if they are large enough to show anything. */
static double error_between_splits(const Score *score, const Score *other, const SplitPlan *plan)
{
    enum { FEWEST = 3, MOST = 1000, FEWEST_ROWS = 50 };
    const PlanFacts *facts = plan_facts(plan);
    const size_t count = MIN(plan_count(plan), MOST);
    if (facts->test_rows < FEWEST_ROWS || facts->narrow_tests || isfinite(facts->first_time) ||
        !score->test_splits || !other->test_splits) {
        return 0;
    }
    double gains[MOST];
    for (size_t s = 0; s < count; s++) {
        gains[s] = score->test_splits[s] - other->test_splits[s];
    }
    const Spread spread = spread_of(gains, count, 1);
    return spread.count >= FEWEST ? spread.sd / sqrt((double)spread.count) : 0;
}

Contrast contrast_of(const Score *score, const Score *other, const Metric *metric,
                     const SplitPlan *plan)
{
    Contrast contrast = {metric_gain(metric, score->expect, other->expect), NAN, NAN, NAN};
    if (!isfinite(contrast.gain) || !are_paired(score, other)) {
        return contrast;
    }
    const Losses *losses = &score->losses;
    double gains[BATCH_LIMIT];
    for (size_t b = 0; b < losses->count; b++) {
        gains[b] = copysign(1, contrast.gain) * (other->losses.shares[b] - losses->shares[b]);
    }
    double size = 0;
    Variation variation = variation_of_gains(gains, losses, &size);
    /* As in wilson(): few rows that disagree say little of their own spread. */
    variation.error = hypot(variation.error, M_SQRT2 / fmax(fmax(score->trials, other->trials), 1));
    if (!isfinite(variation.error)) {
        return contrast;
    }
    const double widening = plan_facts(plan)->forward ? 1 : sqrt(1 + overlap_of(plan));
    const bool wild = metric->unbounded && variation.freedom < FEW_BATCHES;
    variation.error = fmax(variation.error, error_between_splits(score, other, plan) / widening);
    const double half = gsl_cdf_tdist_Pinv(0.975, variation.freedom) * variation.error * widening;
    contrast.low = contrast.gain - half;
    contrast.high = contrast.gain + half;
    /* Scores that differ only by rounding do not differ, however steadily they do so. */
    const bool same = fabs(contrast.gain) <= 1e-9 * fmax(fabs(score->expect), fabs(other->expect));
    contrast.p = same ? 1 : two_sided_p(size, &variation, widening);
    if (!same && wild) {
        contrast.p = fmin(contrast.p, winsorised_p(gains, losses, widening));
    }
    return contrast;
}

double signed_sum(const double *values, size_t count, size_t draw)
{
    Rng rng = {seed_derive(0, draw)};
    double sum = 0;
    for (size_t first = 0; first < count; first += 64) {
        const uint64_t signs = rng_next(&rng);
        for (size_t b = first; b < MIN(first + 64, count); b++) {
            sum += (signs >> (b - first) & 1) ? values[b] : -values[b];
        }
    }
    return sum;
}

enum { DRAWS = 1000 };

/* Raises each draw's largest z to that of the difference between two scores. */
static void raise_maxima(const Score *a, const Score *b, const double *sums_a, const double *sums_b,
                         double *maxima)
{
    double own[BATCH_LIMIT];
    double other[BATCH_LIMIT];
    deviations_of(&a->losses, own);
    deviations_of(&b->losses, other);
    vector_axpy(-1, other, own, a->losses.count);
    const double sd = sqrt(vector_dot(own, own, a->losses.count));
    for (size_t draw = 0; sd > 0 && draw < DRAWS; draw++) {
        maxima[draw] = fmax(maxima[draw], fabs(sums_a[draw] - sums_b[draw]) / sd);
    }
}

/* Westfall and Young's single step, by a wild bootstrap of the batches. */
void contrasts_adjust(Contrast *contrasts, size_t count, const Family *family)
{
    double (*sums)[DRAWS] = mem_small(family->count, sizeof *sums);
    double maxima[DRAWS] = {0};
    size_t pairs = 0;
    for (size_t i = 0; i < family->count; i++) {
        const Losses *losses = &family->scores[i]->losses;
        double deviations[BATCH_LIMIT];
        deviations_of(losses, deviations);
        for (size_t draw = 0; draw < DRAWS; draw++) {
            sums[i][draw] = signed_sum(deviations, losses->count, draw);
        }
        for (size_t j = 0; j < i; j++) {
            const bool tested = family->reference == family->count || family->reference == i ||
                                family->reference == j;
            if (tested && are_paired(family->scores[i], family->scores[j])) {
                raise_maxima(family->scores[i], family->scores[j], sums[i], sums[j], maxima);
                pairs++;
            }
        }
    }
    for (Contrast *contrast = contrasts; pairs > 1 && contrast < contrasts + count; contrast++) {
        const double z = gsl_cdf_ugaussian_Qinv(contrast->p / 2);
        double beyond = 0;
        for (size_t draw = 0; draw < DRAWS; draw++) {
            beyond += maxima[draw] >= z;
        }
        /* Past what the draws can show, Bonferroni's bound holds. */
        const double bound = fmin(contrast->p * (double)pairs, 1);
        contrast->p = isnan(z) ? NAN : fmax(contrast->p, fmin((beyond + 1) / (DRAWS + 1), bound));
    }
    free((void *)sums);
}
