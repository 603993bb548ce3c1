#include "eval/metric.h"

#include "base/suggest.h"

#define METRIC(position, ...) [position] = (&(const Metric){.id = (position), __VA_ARGS__})
#define OF_NUMBERS .task = TASK_REGRESSION
#define OF_CLASSES .task = TASK_CLASSIFICATION

const Metric *const metrics[] = {
    METRIC(METRIC_R2, OF_NUMBERS, .name = "r2",
           .summary = "the share of the target's variance that is explained"),
    METRIC(METRIC_RMSE, OF_NUMBERS, .name = "rmse", .summary = "root mean squared error",
           .lower_is_better = true),
    METRIC(METRIC_MSE, OF_NUMBERS, .name = "mse", .summary = "mean squared error",
           .lower_is_better = true),
    METRIC(METRIC_MAE, OF_NUMBERS, .name = "mae", .summary = "mean absolute error",
           .lower_is_better = true),
    METRIC(METRIC_MEDAE, OF_NUMBERS, .name = "medae", .summary = "median absolute error",
           .lower_is_better = true, .keeps_rows = true),
    METRIC(METRIC_ACCURACY, OF_CLASSES, .name = "accuracy",
           .summary = "the share of rows that get the right class"),
    METRIC(METRIC_BALANCED_ACCURACY, OF_CLASSES, .name = "balanced_accuracy",
           .summary = "the mean of each class's recall"),
    METRIC(METRIC_PRECISION, OF_CLASSES, .name = "precision",
           .summary = "the share of predicted positives that are positive"),
    METRIC(METRIC_RECALL, OF_CLASSES, .name = "recall",
           .summary = "the share of positives that are found"),
    METRIC(METRIC_F1, OF_CLASSES, .name = "f1",
           .summary = "the harmonic mean of precision and recall"),
    METRIC(METRIC_AUC, OF_CLASSES, .name = "auc",
           .summary = "the chance that a positive outranks a negative", .keeps_rows = true),
    METRIC(METRIC_KS, OF_CLASSES, .name = "ks",
           .summary = "the widest gap between true and false positive rates", .keeps_rows = true),
    METRIC(METRIC_LOGLOSS, OF_CLASSES, .name = "logloss",
           .summary = "minus the mean log probability of the right class", .lower_is_better = true),
    METRIC(METRIC_BRIER, OF_CLASSES, .name = "brier",
           .summary = "mean squared error of the probabilities", .lower_is_better = true),
    [METRIC_LIMIT] = NULL,
};

const Metric *metric_find(const char *name, Error *error)
{
    const char *names[METRIC_LIMIT + 1] = {NULL};
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        names[m] = metrics[m]->name;
    }
    size_t index = 0;
    return suggest_choose(name, names, "metric", &index, error) ? metrics[index] : NULL;
}

const Metric *metric_default(Task task)
{
    return metrics[task == TASK_REGRESSION ? METRIC_R2 : METRIC_ACCURACY];
}

double metric_gain(const Metric *metric, double score, double other)
{
    return metric->lower_is_better ? other - score : score - other;
}

double metric_clamp(const Metric *metric, double score)
{
    if (score < 0 && metric->id != METRIC_R2) {
        return 0;
    }
    return score > 1 && !metric->lower_is_better ? 1 : score;
}

MetricSet metrics_of_task(Task task)
{
    MetricSet set = 0;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        set |= metrics[m]->task == task ? METRIC_BIT(m) : 0;
    }
    return set;
}

MetricSet metrics_keeping_rows(void)
{
    MetricSet set = 0;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        set |= metrics[m]->keeps_rows ? METRIC_BIT(m) : 0;
    }
    return set;
}
