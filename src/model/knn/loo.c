/* Leave-one-out from one search. Leaving a row out changes each column's scale a little, so its
 * nearest candidates are measured again. A row for which that settles nothing is refitted. */
#include "model/knn/knn.h"

#include "base/tasks.h"
#include "model/member.h"

#include <math.h>
#include <stdlib.h>

/* Distances this close may come out in either order from a refit. */
static const double rounding = 1e-7;

typedef struct {
    const FitInput *input;
    const Output *output;
    const Knn *knn;
    bool rescales;
    bool *settled; /* [design row] */
    Job *job;
} Loo;

/* Whether the fills and the kept levels stay, and the scales follow from the row alone. */
static bool changes_only_scales(const Spec *spec, const Dataset *data)
{
    bool simple = !spec_is(spec, "scale", "minmax");
    for (size_t f = 0; f < data->feature_count; f++) {
        const Feature *feature = &data->features[f];
        simple &=
            feature->codes ? feature->level_count < DESIGN_LEVEL_LIMIT : !feature->has_missing;
    }
    return simple;
}

/* What leaving the point out multiplies a column's squared differences by; NaN if the column
 * would be constant or gone. */
static double stretch(const Loo *loo, const double *point, size_t c)
{
    const DesignColumn *column = design_column(&loo->input->design, c);
    const double rest = (double)loo->knn->count - 1;
    const bool scaled = loo->rescales && column->kind != DESIGN_INDICATOR;
    if (column->sd == 0 || (!scaled && column->kind != DESIGN_INDICATOR)) {
        return 1;
    }
    const double z = (point[c] / loo->knn->unit - column->mean) / column->sd;
    const double variance = (rest + 1) / rest * (1 - z * z / rest);
    if (variance < 1e-4 || (scaled && column->sd != 1)) {
        return NAN;
    }
    return scaled ? 1 / variance : 1;
}

static int compare_neighbours(const void *one, const void *other)
{
    const Neighbour *a = one;
    const Neighbour *b = other;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (a->point > b->point) - (a->point < b->point);
}

/* Whether the nearest `size` would be the same in a refit. Points not found lie past `horizon`. */
static bool is_clear_cut(const Knn *knn, const Neighbour *found, size_t count, size_t size,
                         double horizon)
{
    const Neighbour *last = &found[size - 1];
    bool clear = last->distance == 0 || last->distance * (1 + rounding) < horizon;
    if (size == count || found[size].distance > last->distance * (1 + rounding)) {
        return clear;
    }
    for (size_t i = 0; clear && i < count; i++) {
        clear = fabs(found[i].distance - last->distance) > rounding * last->distance ||
                neighbours_same(&knn->index, found[i].point, last->point);
    }
    return clear;
}

static void settle_row(void *context, size_t row, Neighbour *found)
{
    const Loo *loo = context;
    const Knn *knn = loo->knn;
    const size_t columns = knn->index.columns;
    const double *point = knn->points + row * columns;
    const size_t wanted = knn->index.wanted;
    double horizon = wanted < knn->count ? found[wanted - 1].distance : INFINITY;
    size_t count = 0;
    for (size_t i = 0; i < wanted; i++) {
        const uint32_t other = found[i].point;
        found[count] = (Neighbour){0, other};
        count += other != row && other != NO_POINT;
    }
    double least = INFINITY;
    for (size_t c = 0; c < columns; c++) {
        const double factor = stretch(loo, point, c);
        if (isnan(factor)) {
            return;
        }
        least = fmin(least, factor);
        for (size_t i = 0; i < count; i++) {
            const double gap = point[c] - knn->points[found[i].point * columns + c];
            found[i].distance += factor * gap * gap;
        }
    }
    horizon *= least;
    qsort(found, count, sizeof *found, compare_neighbours);
    for (size_t v = 0; v < knn->variants; v++) {
        const size_t size = (size_t)knn->sizes[v];
        if (size > count || !is_clear_cut(knn, found, count, size, horizon)) {
            return;
        }
    }
    knn_poll(knn, found, count, loo->input->design.data->class_count, loo->output, row);
    loo->settled[row] = true;
}

static bool refit_row(void *context, size_t row, Error *error)
{
    const Loo *loo = context;
    Job job = JOB_PART(loo->job, 1 / (double)loo->input->design.sample.size);
    return loo->settled[row] || member_predict_left_out(loo->input, row, loo->output, &job, error);
}

bool knn_leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    enum { SPARE = 12 };
    const Design *design = &input->design;
    if (design->sample.counts || design->sample.size < 3) {
        return true;
    }
    size_t largest = 0;
    for (size_t v = 0; v < input->variants; v++) {
        largest = MAX(largest, spec_count(input->specs[v], "n_neighbors", 1));
    }
    Fitted whole = {0};
    Loo loo = {.input = input,
               .output = output,
               .rescales = spec_is(input->specs[0], "scale", "standard"),
               .settled = ARENA_ZEROED(&whole.arena, bool, design->sample.size),
               .job = &JOB_PART(input->job, 0.5)};
    bool ok = arena_ok(&whole.arena, error);
    if (ok && changes_only_scales(input->specs[0], design->data)) {
        ok = knn_fit(input, SPARE + largest / 2, &whole, error);
        loo.knn = whole.state;
        ok = ok && knn_search(loo.knn, design, settle_row, &loo, &JOB_PART(input->job, 0.5), error);
    }
    *done = ok && tasks_run(input->job, design->sample.size, refit_row, &loo, error);
    arena_free(&whole.arena);
    return *done;
}

double knn_leave_one_out_cost(const Spec *spec, const Workload *load, double variants)
{
    (void)variants;
    const double refit = 2e-5 + 6e-9 * load->rows * load->columns;
    return changes_only_scales(spec, load->data) ? spec->type->cost(spec, load)
                                                 : load->rows * refit;
}
