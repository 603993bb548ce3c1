#include "eval/roc.h"

#include "num/sort.h"

#include <math.h>

double roc_precision(const RocPoint *point)
{
    const double called = point->true_positives + point->false_positives;
    return called > 0 ? point->true_positives / called : 1;
}

double roc_gap(const RocCurve *curve, const RocPoint *point)
{
    return fabs(point->true_positives / curve->positives -
                point->false_positives / curve->negatives);
}

static void summarise(RocCurve *curve)
{
    double area = 0;
    curve->widest = curve->points;
    for (const RocPoint *at = curve->points + 1; at < curve->points + curve->count; at++) {
        area += (at->false_positives - at[-1].false_positives) *
                (at->true_positives + at[-1].true_positives) / 2;
        curve->average_precision +=
            (at->true_positives - at[-1].true_positives) / curve->positives * roc_precision(at);
        curve->widest = roc_gap(curve, at) > roc_gap(curve, curve->widest) ? at : curve->widest;
    }
    curve->auc = area / curve->positives / curve->negatives;
}

bool roc_curve(const Dataset *data, const Sample *rows, const double *predictions, size_t class,
               RocCurve *curve, Arena *arena, Error *error)
{
    double *scores = ARENA_ARRAY(arena, double, rows->size);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, rows->size);
    *curve = (RocCurve){.class = class, .points = ARENA_ARRAY(arena, RocPoint, rows->size + 1)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < rows->size; i++) {
        scores[i] = predictions[sample_row(rows, i) * data->class_count + class];
    }
    if (!sort_order(scores, rows->size, order, error)) {
        return false;
    }
    RocPoint point = {.threshold = scores[order[rows->size - 1]]};
    curve->points[curve->count++] = point;
    for (size_t i = rows->size; i-- > 0;) {
        const bool positive = (size_t)data->target[sample_row(rows, order[i])] == class;
        const double weight = dataset_weight(data, sample_row(rows, order[i]));
        point = (RocPoint){scores[order[i]], point.true_positives + positive * weight,
                           point.false_positives + !positive * weight};
        if (i == 0 || scores[order[i - 1]] != point.threshold) {
            curve->points[curve->count++] = point;
        }
    }
    curve->positives = point.true_positives;
    curve->negatives = point.false_positives;
    summarise(curve);
    return true;
}
