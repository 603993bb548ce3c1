#include "eval/metric.h"

#include "base/suggest.h"

#include <math.h>
#include <string.h>

/* A metric takes the name of its formula. */
#define METRIC(position, function, of_task, from, ...)                                             \
    static const Metric position##_ENTRY = {.id = (position),                                      \
                                            .name = #function,                                     \
                                            .formula = (function),                                 \
                                            .task = (of_task),                                     \
                                            .basis = (from),                                       \
                                            __VA_ARGS__}

static double r2(const ScoreTotals *totals)
{
    const double explained = totals->spread > 0 ? 1 - totals->squared / totals->spread : NAN;
    return fabs(explained) < 1e-13 ? 0 : explained; /* the mean itself, but for rounding */
}
METRIC(METRIC_R2, r2, TASK_REGRESSION, FROM_SQUARES,
       .summary = "the share of the mean's squared error that is removed", .needs_variety = true,
       .unbounded = true);

static double rmse(const ScoreTotals *totals)
{
    return sqrt(totals->squared / totals->rows) / totals->scale;
}
METRIC(METRIC_RMSE, rmse, TASK_REGRESSION, FROM_SQUARES, .summary = "root mean squared error",
       .in_units = true, .lower_is_better = true, .unbounded = true);

static double mse(const ScoreTotals *totals)
{
    return totals->squared / totals->rows / totals->scale / totals->scale;
}
METRIC(METRIC_MSE, mse, TASK_REGRESSION, FROM_SQUARES, .summary = "mean squared error",
       .lower_is_better = true, .unbounded = true);

static double mae(const ScoreTotals *totals)
{
    return totals->absolute / totals->rows / totals->scale;
}
METRIC(METRIC_MAE, mae, TASK_REGRESSION, FROM_MISSES, .summary = "mean absolute error",
       .in_units = true, .lower_is_better = true, .unbounded = true);

static double medae(const ScoreTotals *totals)
{
    return totals->median_miss;
}
METRIC(METRIC_MEDAE, medae, TASK_REGRESSION, FROM_MEDIAN, .summary = "median absolute error",
       .in_units = true, .lower_is_better = true, .unbounded = true);

static double accuracy(const ScoreTotals *totals)
{
    double hits = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        hits += totals->classes[c].hits;
    }
    return hits / totals->rows;
}
METRIC(METRIC_ACCURACY, accuracy, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the share of rows that get the right class");

/* As in scikit-learn, a share of nothing counts as 0. */
static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double balanced_accuracy(const ScoreTotals *totals)
{
    double sum = 0;
    size_t present = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        sum += share(totals->classes[c].hits, totals->classes[c].actual);
        present += totals->classes[c].actual > 0;
    }
    return present > 1 ? sum / (double)present : NAN;
}
METRIC(METRIC_BALANCED_ACCURACY, balanced_accuracy, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the mean of each class's recall", .needs_variety = true);

/* Hits over a weighted mean of a class's actual and predicted rows. It is the positive class's or,
 * beyond two, the mean over those that occur or are predicted. */
static double f_measure(const ScoreTotals *totals, double actual_weight, double predicted_weight)
{
    const bool two = totals->class_count == 2;
    double sum = 0;
    size_t averaged = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        const ClassCounts *counts = &totals->classes[c];
        if (two ? c == totals->positive && counts->actual > 0
                : counts->actual + counts->predicted > 0) {
            sum += share((actual_weight + predicted_weight) * counts->hits,
                         actual_weight * counts->actual + predicted_weight * counts->predicted);
            averaged++;
        }
    }
    return averaged > 0 ? sum / (double)averaged : NAN;
}

static double precision(const ScoreTotals *totals)
{
    return f_measure(totals, 0, 1);
}
METRIC(METRIC_PRECISION, precision, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the share of predicted positives that are positive", .needs_variety = true,
       .of_positives = true);

static double recall(const ScoreTotals *totals)
{
    return f_measure(totals, 1, 0);
}
METRIC(METRIC_RECALL, recall, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the share of positives that are found", .needs_variety = true,
       .of_positives = true);

static double f1(const ScoreTotals *totals)
{
    return f_measure(totals, 1, 1);
}
METRIC(METRIC_F1, f1, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the harmonic mean of precision and recall", .needs_variety = true,
       .of_positives = true);

static double auc(const ScoreTotals *totals)
{
    return totals->auc;
}
METRIC(METRIC_AUC, auc, TASK_CLASSIFICATION, FROM_RANKS,
       .summary = "the chance that a positive outranks a negative", .needs_variety = true);

static double ks(const ScoreTotals *totals)
{
    return totals->ks;
}
METRIC(METRIC_KS, ks, TASK_CLASSIFICATION, FROM_RANKS,
       .summary = "the widest gap between true and false positive rates", .needs_variety = true);

static double logloss(const ScoreTotals *totals)
{
    return totals->log_loss / totals->rows;
}
METRIC(METRIC_LOGLOSS, logloss, TASK_CLASSIFICATION, FROM_PROBABILITIES,
       .summary = "minus the mean log probability of the right class", .cost_of_mistake = 3,
       .lower_is_better = true, .unbounded = true);

static double brier(const ScoreTotals *totals)
{
    return totals->brier / totals->rows;
}
METRIC(METRIC_BRIER, brier, TASK_CLASSIFICATION, FROM_PROBABILITIES,
       .summary = "mean squared error of the probabilities", .cost_of_mistake = 0.8,
       .lower_is_better = true);

static double average_precision(const ScoreTotals *totals)
{
    return totals->average_precision;
}
METRIC(METRIC_AVERAGE_PRECISION, average_precision, TASK_CLASSIFICATION, FROM_RANKS,
       .summary = "the mean precision down to each positive, in order of score",
       .needs_variety = true, .of_positives = true, .specialised = true);

/* Gorodkin's form, which serves any number of classes. */
static double mcc(const ScoreTotals *totals)
{
    double covariance = 0;
    double actual_variance = 0;
    double predicted_variance = 0;
    size_t present = 0;
    size_t predicted_classes = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        const double actual = totals->classes[c].actual / totals->rows;
        const double predicted = totals->classes[c].predicted / totals->rows;
        covariance += totals->classes[c].hits / totals->rows - actual * predicted;
        actual_variance += actual * (1 - actual);
        predicted_variance += predicted * (1 - predicted);
        present += actual > 0;
        predicted_classes += predicted > 0;
    }
    return present < 2             ? NAN
           : predicted_classes < 2 ? 0
                                   : covariance / sqrt(actual_variance * predicted_variance);
}
METRIC(METRIC_MCC, mcc, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "Matthews' correlation of predicted and actual classes", .needs_variety = true,
       .from_minus_one = true, .specialised = true);

static double specificity(const ScoreTotals *totals)
{
    if (totals->class_count == 2) {
        const ClassCounts *negatives = &totals->classes[1 - totals->positive];
        return negatives->actual > 0 ? negatives->hits / negatives->actual : NAN;
    }
    double sum = 0;
    size_t averaged = 0;
    size_t present = 0;
    for (size_t c = 0; c < totals->class_count; c++) {
        const ClassCounts *counts = &totals->classes[c];
        if (counts->actual + counts->predicted > 0) {
            sum += 1 - share(counts->predicted - counts->hits, totals->rows - counts->actual);
            averaged++;
            present += counts->actual > 0;
        }
    }
    return present > 1 ? sum / (double)averaged : NAN;
}
METRIC(METRIC_SPECIFICITY, specificity, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the share of negatives that are predicted negative", .needs_variety = true,
       .specialised = true);

static double finite_mean(double sum, const ScoreTotals *totals)
{
    return isfinite(sum) ? fmax(sum, 0) / totals->rows : NAN;
}

static double deviance(const ScoreTotals *totals)
{
    return finite_mean(totals->deviance, totals);
}
METRIC(METRIC_DEVIANCE, deviance, TASK_REGRESSION, FROM_DEVIANCES,
       .summary = "mean Poisson deviance, or that of loss=gamma or tweedie",
       .lower_is_better = true, .unbounded = true, .specialised = true);

static double pinball(const ScoreTotals *totals)
{
    return finite_mean(totals->absolute / 2 + (totals->quantile - 0.5) * totals->missed, totals) /
           totals->scale;
}
METRIC(METRIC_PINBALL, pinball, TASK_REGRESSION, FROM_MISSES,
       .summary = "mean pinball loss, at the model's quantile= or else 0.5", .in_units = true,
       .lower_is_better = true, .unbounded = true, .specialised = true);

static double bias(const ScoreTotals *totals)
{
    const bool rounding = fabs(totals->missed) <= 1e-7 * totals->absolute;
    return rounding ? 0 : -totals->missed / totals->rows / totals->scale;
}
METRIC(METRIC_BIAS, bias, TASK_REGRESSION, FROM_MISSES,
       .summary = "the mean prediction less the mean target; nearer 0 is better", .in_units = true,
       .lower_is_better = true, .two_sided = true, .unbounded = true, .specialised = true);

static double mape(const ScoreTotals *totals)
{
    return finite_mean(totals->relative, totals);
}
METRIC(METRIC_MAPE, mape, TASK_REGRESSION, FROM_RATIOS,
       .summary = "mean absolute error as a share of the target, if none is 0",
       .lower_is_better = true, .unbounded = true, .specialised = true);

static double rmsle(const ScoreTotals *totals)
{
    return sqrt(finite_mean(totals->log_squared, totals));
}
METRIC(METRIC_RMSLE, rmsle, TASK_REGRESSION, FROM_LOGS,
       .summary = "rmse of log(1 + target), if none is negative", .lower_is_better = true,
       .unbounded = true, .specialised = true);

static double cost(const ScoreTotals *totals)
{
    return totals->cost / totals->rows;
}
METRIC(METRIC_COST, cost, TASK_CLASSIFICATION, FROM_COUNTS,
       .summary = "the mean cost of a row's mistake, as `costs` sets them", .lower_is_better = true,
       .specialised = true);

static double coverage(const ScoreTotals *totals)
{
    return totals->covered / totals->bounded;
}
METRIC(METRIC_COVERAGE, coverage, TASK_REGRESSION, FROM_BOUNDS,
       .summary = "with interval=, the share of rows that their range or set holds",
       .specialised = true);

static double width(const ScoreTotals *totals)
{
    return totals->width / totals->bounded;
}
METRIC(METRIC_WIDTH, width, TASK_REGRESSION, FROM_BOUNDS,
       .summary = "with interval=, the mean length of a range or size of a set",
       .lower_is_better = true, .specialised = true);

#define METRIC_ADDRESS(id) &id##_ENTRY,
const Metric *const metrics[] = {EACH_METRIC(METRIC_ADDRESS) NULL};

const Metric *metric_find(const char *name, Error *error)
{
    const char *names[METRIC_LIMIT + 1] = {NULL};
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        names[m] = metrics[m]->name;
    }
    size_t index = 0;
    return suggest_choose(name, names, "metric", &index, error) ? metrics[index] : NULL;
}

const Metric *metric_default(Task task, const Loss *loss)
{
    return metrics[task != TASK_REGRESSION       ? METRIC_ACCURACY
                   : loss->kind == LOSS_SQUARED  ? METRIC_R2
                   : loss->kind == LOSS_QUANTILE ? METRIC_PINBALL
                   : loss_has_log_link(loss)     ? METRIC_DEVIANCE
                                                 : METRIC_MAE];
}

double metric_gain(const Metric *metric, double score, double other)
{
    if (metric->two_sided) {
        return fabs(other) - fabs(score);
    }
    return metric->lower_is_better ? other - score : score - other;
}

double metric_worsening(const Metric *metric, double score)
{
    return metric->lower_is_better && !(metric->two_sided && score < 0) ? 1 : -1;
}

double metric_loss(const Metric *metric, double score)
{
    return metric->two_sided ? fabs(score) : metric->lower_is_better ? score : 1 - score;
}

double metric_of_loss(const Metric *metric, double loss)
{
    return metric_clamp(metric, metric_loss(metric, loss));
}

double metric_clamp(const Metric *metric, double score)
{
    const double least = metric->from_minus_one ? -1 : 0;
    if (score < least && !metric->two_sided && (metric->lower_is_better || !metric->unbounded)) {
        return least;
    }
    return score > 1 && !metric->lower_is_better ? 1 : score;
}

MetricSet metrics_of_task(Task task)
{
    MetricSet set = 0;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        set |= metric_suits(metrics[m], task) ? METRIC_BIT(m) : 0;
    }
    return set;
}

MetricSet metrics_from(unsigned bases)
{
    MetricSet set = 0;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        set |= metrics[m]->basis & bases ? METRIC_BIT(m) : 0;
    }
    return set;
}

MetricSet metrics_keeping_rows(void)
{
    return metrics_from(FROM_KEPT_ROWS);
}

MetricSet metrics_needing_variety(void)
{
    MetricSet set = 0;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        set |= metrics[m]->needs_variety ? METRIC_BIT(m) : 0;
    }
    return set;
}

void metrics_compute(MetricSet wanted, const ScoreTotals *totals, double scores[METRIC_LIMIT])
{
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        scores[m] = wanted & METRIC_BIT(m) && totals->rows > 0 ? metrics[m]->formula(totals) : NAN;
    }
}

void totals_add(ScoreTotals *sum, const ScoreTotals *part, double weight)
{
    if (part->rows == 0) {
        return;
    }
    sum->scale = sum->rows > 0 ? sum->scale : part->scale;
    const double unit = part->scale > 0 ? sum->scale / part->scale : 0;
    sum->rows += weight * part->rows;
    sum->spread += weight * part->spread * unit * unit;
    sum->squared += weight * part->squared * unit * unit;
    sum->missed += weight * part->missed * unit;
    sum->absolute += weight * part->absolute * unit;
    sum->quantile = part->quantile;
    sum->relative += weight * part->relative;
    sum->log_squared += weight * part->log_squared;
    sum->deviance += weight * part->deviance;
    sum->cost += weight * part->cost;
    sum->bounded += weight * part->bounded;
    sum->covered += weight * part->covered;
    sum->width += weight * part->width;
    sum->log_loss += weight * part->log_loss;
    sum->brier += weight * part->brier;
    for (size_t c = 0; c < sum->class_count; c++) {
        sum->classes[c].actual += weight * part->classes[c].actual;
        sum->classes[c].predicted += weight * part->classes[c].predicted;
        sum->classes[c].hits += weight * part->classes[c].hits;
    }
}

void totals_clear(ScoreTotals *totals)
{
    memset(totals->classes, 0, totals->class_count * sizeof *totals->classes);
    *totals = (ScoreTotals){.classes = totals->classes,
                            .class_count = totals->class_count,
                            .positive = totals->positive};
}

void totals_against(ScoreTotals *totals, double baseline)
{
    const double offset = (totals->mean - baseline) * totals->scale;
    totals->spread += totals->rows * offset * offset;
}

bool totals_all_right(const ScoreTotals *totals)
{
    return accuracy(totals) > 1 - 1e-12;
}
