/* Leave-one-out from one search. Leaving a row out changes each column's scale and imputed
 * value a little, so its nearest candidates are measured again. A row for which that settles
 * nothing is refitted. */
#include "model/loo/loo.h"

#include "base/tasks.h"
#include "model/knn/knn.h"
#include "model/loo/imputation.h"

#include <math.h>
#include <stdlib.h>

/* What a column's preprocessing takes from single rows. */
typedef struct {
    const double *values; /* the feature's, if it has missing cells */
    LooImputer imputer;
    size_t lowest, highest; /* points, which set the scale under minmax */
} LooColumn;

typedef struct {
    const FitInput *input;
    const Output *output;
    const Knn *knn;
    bool standard, minmax;
    LooColumn *facts; /* [column] */
    bool *settled;    /* [design row] */
    Job *job;
} Loo;

/* Whether the kept levels stay, and each column's change follows from the row alone. */
static bool is_predictable(const Spec *spec, const Dataset *data)
{
    const bool products = spec_count(spec, "degree", 1) > 1;
    bool simple = true;
    for (size_t f = 0; f < data->feature_count; f++) {
        const Feature *feature = &data->features[f];
        simple &= feature->codes ? feature->level_count <= spec_count(spec, "max_levels", 0)
                                 : !(products && feature->has_missing);
    }
    return simple;
}

static bool study_column(void *context, size_t c, Error *error)
{
    const Loo *loo = context;
    const Design *design = &loo->input->design;
    const DesignColumn *column = design_column(design, c);
    const double *cells = loo->knn->points + c;
    LooColumn *facts = &loo->facts[c];
    for (size_t i = 0; loo->minmax && i < loo->knn->count; i++) {
        const double value = cells[i * design->columns];
        facts->lowest = value < cells[facts->lowest * design->columns] ? i : facts->lowest;
        facts->highest = value > cells[facts->highest * design->columns] ? i : facts->highest;
    }
    if (column->kind != DESIGN_NUMBER || !design->data->features[column->feature].has_missing) {
        return job_check(loo->job, error);
    }
    facts->values = design->data->features[column->feature].values;
    return loo_imputer_init(design, loo->input->specs[0], facts->values, &facts->imputer, error);
}

/* What leaving a row out does to a column's imputed cells, in the column's units. */
typedef struct {
    double move; /* NaN if no cell is left to impute them from */
    double gap;  /* from them to the row's own value */
} ImputedChange;

static ImputedChange change_imputed(const Loo *loo, size_t row, size_t c)
{
    const Design *design = &loo->input->design;
    const DesignColumn *column = design_column(design, c);
    const LooColumn *facts = &loo->facts[c];
    if (!facts->values) {
        return (ImputedChange){0};
    }
    if (facts->imputer.count == 1 && row == facts->imputer.last) {
        return (ImputedChange){.move = NAN};
    }
    const double value = facts->values[sample_row(&design->sample, row)];
    const double imputed = loo_imputed_value(&facts->imputer, column->fill, value);
    return (ImputedChange){(imputed - column->fill) / column->scale,
                           (value - imputed) / column->scale};
}

/* The column's variance without the row, as a share of that with it. */
static double variance_left(const Loo *loo, size_t row, size_t c, double move)
{
    const Knn *knn = loo->knn;
    const DesignColumn *column = design_column(&loo->input->design, c);
    const double rows = (double)knn->count;
    const double own = knn->points[row * knn->index.columns + c] / knn->unit;
    const double z = (own - column->mean) / column->sd;
    double sum = -z;
    double squares = rows - z * z;
    if (move != 0) {
        const double missing = rows - (double)loo->facts[c].imputer.count;
        const double imputed = (column->fill - column->shift) / column->scale - column->mean;
        sum += missing * move / column->sd;
        squares += missing * (move / column->sd) * ((2 * imputed + move) / column->sd);
    }
    return (squares - sum * sum / (rows - 1)) / (rows - 1);
}

/* What leaving the row out multiplies a column's squared differences by; NaN if only a refit can
 * tell, as when the column would be constant or gone. */
static double stretch(const Loo *loo, size_t row, size_t c, double move)
{
    const DesignColumn *column = design_column(&loo->input->design, c);
    const bool indicator = column->kind == DESIGN_INDICATOR;
    if (column->sd == 0 || (!indicator && !loo->standard && !loo->minmax)) {
        return 1;
    }
    if (!indicator && loo->minmax) {
        return row == loo->facts[c].lowest || row == loo->facts[c].highest ? NAN : 1;
    }
    const double variance = variance_left(loo, row, c, move);
    if (variance < 1e-4 || (!indicator && column->sd != 1)) {
        return NAN;
    }
    return indicator ? 1 : 1 / variance;
}

/* How a row's absence changes all distances from it. */
typedef struct {
    double least, most; /* of the columns' stretches */
    double moved;       /* the squared length of the imputed values' move */
    bool meets;         /* an imputed value has moved onto the row's own value */
} Distortion;

/* False if only a refit can tell the distances. */
static bool measure_again(const Loo *loo, size_t row, Neighbour *found, size_t count,
                          Distortion *distortion)
{
    const Knn *knn = loo->knn;
    const size_t columns = knn->index.columns;
    const Sample *sample = &loo->input->design.sample;
    *distortion = (Distortion){.least = INFINITY};
    for (size_t c = 0; c < columns; c++) {
        const ImputedChange imputed = change_imputed(loo, row, c);
        const double factor = stretch(loo, row, c, imputed.move);
        if (isnan(imputed.move + factor)) {
            return false;
        }
        distortion->least = fmin(distortion->least, factor);
        distortion->most = fmax(distortion->most, factor);
        distortion->moved += (imputed.move * knn->unit) * (imputed.move * knn->unit);
        distortion->meets |= imputed.move != 0 && imputed.gap == 0;
        const double *cells = knn->points + c;
        for (size_t i = 0; i < count; i++) {
            const size_t other = found[i].point;
            const bool reimputed =
                imputed.move != 0 && isnan(loo->facts[c].values[sample_row(sample, other)]);
            const double gap =
                reimputed ? imputed.gap * knn->unit : cells[row * columns] - cells[other * columns];
            found[i].distance += factor * gap * gap;
        }
    }
    return true;
}

/* Whether no point that the search left out can now come before `last`. They all lay at `horizon`
 * or beyond, and those right at it are later in the file. */
static bool is_clear_cut(double last, double horizon, Distortion distortion)
{
    if ((last == 0 && !distortion.meets) ||
        (distortion.moved == 0 && distortion.least == distortion.most)) {
        return true;
    }
    const double reach = fmax(0, sqrt(horizon) - sqrt(distortion.moved));
    return last * (1 + TIE_MARGIN) < distortion.least * reach * reach;
}

static int compare_neighbours(const void *one, const void *other)
{
    const Neighbour *a = one;
    const Neighbour *b = other;
    return neighbour_is_farther(*a, *b) - neighbour_is_farther(*b, *a);
}

static void settle_row(void *context, size_t row, Neighbour *found)
{
    const Loo *loo = context;
    const Knn *knn = loo->knn;
    const size_t wanted = knn->index.wanted;
    const double horizon = wanted < knn->count ? found[wanted - 1].distance : INFINITY;
    size_t count = 0;
    for (size_t i = 0; i < wanted; i++) {
        const uint32_t other = found[i].point;
        found[count] = (Neighbour){0, other};
        count += other != row && other != NO_POINT;
    }
    const size_t largest = (size_t)knn->sizes[knn->by_size[knn->variants - 1]];
    Distortion distortion;
    if (largest > count || !measure_again(loo, row, found, count, &distortion)) {
        return;
    }
    qsort(found, count, sizeof *found, compare_neighbours);
    if (is_clear_cut(found[largest - 1].distance, horizon, distortion)) {
        knn_vote(knn, found, count, loo->input->design.data->class_count, loo->output, row);
        loo->settled[row] = true;
    }
}

static bool refit_row(void *context, size_t row, Error *error)
{
    const Loo *loo = context;
    Job job = JOB_PART(loo->job, 1 / (double)loo->input->design.sample.size);
    return loo->settled[row] ||
           loo->input->refit_without(loo->input, row, loo->output, &job, error);
}

bool loo_knn(const FitInput *input, const Output *output, bool *done, Error *error)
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
               .standard = spec_is(input->specs[0], "scale", "standard"),
               .minmax = spec_is(input->specs[0], "scale", "minmax"),
               .facts = ARENA_ZEROED(&whole.arena, LooColumn, design->columns),
               .settled = ARENA_ZEROED(&whole.arena, bool, design->sample.size),
               .job = &JOB_PART(input->job, 0.5)};
    bool ok = arena_ok(&whole.arena, error);
    if (ok && is_predictable(input->specs[0], design->data)) {
        ok = knn_fit(input, SPARE + largest / 2, &whole, error);
        loo.knn = whole.state;
        ok = ok && tasks_run(input->job, design->columns, study_column, &loo, error) &&
             knn_search(loo.knn, design, settle_row, &loo, &JOB_PART(input->job, 0.5), error);
    }
    *done = ok && tasks_run(input->job, design->sample.size, refit_row, &loo, error);
    arena_free(&whole.arena);
    return *done;
}

double loo_knn_cost(const Spec *spec, const Workload *load, double variants)
{
    (void)variants;
    const double refit = 2e-5 + 6e-9 * load->rows * load->columns;
    return is_predictable(spec, load->data) ? spec->type->cost(spec, load) : load->rows * refit;
}
