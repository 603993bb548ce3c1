/* A fold's moments are in the columns' own units, so they owe nothing to any other fold, and each
 * training set applies its own shifts and scales to them. Its own imputed values too: a column with
 * missing cells is kept with a placeholder for them, beside their indicator. */
#include "model/linear/folds.h"

#include "base/tasks.h"
#include "model/linear/gather.h"
#include "model/linear/predictor.h"
#include "model/linear/squares.h"
#include "model/loss.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

#define NO_INDICATOR SIZE_MAX
#define CANCELLATION_LIMIT 1e-4

/* A merger costs about as much as reading so many rows. */
enum { MERGER_ROWS = 16 };

/* More folds than this are merged in pairs beforehand, and the pairs in pairs. */
enum { MOST_FLAT_FOLDS = 20 };

/* With more columns the products outweigh the reading, and whole folds share out better. */
enum { STRETCH_CELLS = 1 << 18, MOST_STRETCHED_COLUMNS = 160, LEAST_PIECE_ROWS = 128 };

typedef struct {
    Moments moments; /* of the design's columns, the response, and each incomplete column's missing
                        indicator */
    double *placeholders; /* [incomplete column] */
} Fold;

typedef struct {
    size_t folds_per_round, columns;
    DesignColumn *sources; /* [column] */
    size_t *indicators;    /* [column]: which incomplete column it is, or NO_INDICATOR */
    IncompleteColumns incomplete;
    Fold *folds; /* [split]: the rows that it holds out */

    /* [split], or NULL: each round's binary tree, in which node i merges nodes 2i and 2i+1, and the
     * K folds are nodes K to 2K-1. A training set is the siblings on the way from its held-out fold
     * to the root, none of which has seen that fold. */
    Fold *nodes;
} Folds;

static Fold *node_at(const Folds *folds, size_t first, size_t node)
{
    const size_t count = folds->folds_per_round;
    return node < count ? &folds->nodes[first + node] : &folds->folds[first + node - count];
}

/* One round's folds, gathered a stretch of the table at a time. Shuffled folds each touch most of a
 * stretch's cache lines, so it is fetched from memory once rather than once for each fold. */
typedef struct {
    const PrepareInput *input;
    const Folds *folds;
    size_t first;  /* split */
    Sample *tests; /* [fold] */
    Arena *arenas; /* [fold] */
    size_t stretch, stretches;
} FoldRound;

static bool list_fold(void *context, size_t index, Error *error)
{
    const FoldRound *round = context;
    const IncompleteColumns *incomplete = &round->folds->incomplete;
    Arena arena = {0};
    Split split;
    if (!plan_split(round->input->plan, round->first + index, &arena, &split, error)) {
        arena_free(&arena);
        return false;
    }
    for (size_t g = 0; g < incomplete->count; g++) {
        double value = NAN;
        for (size_t i = 0; isnan(value) && i < split.test.size; i++) {
            value =
                incomplete_values(incomplete, &round->input->design, g)[sample_row(&split.test, i)];
        }
        round->folds->folds[round->first + index].placeholders[g] = isnan(value) ? 0 : value;
    }
    round->tests[index] = (Sample){
        .rows = arena_copy(&round->arenas[index], split.test.rows, split.test.size, sizeof(Row)),
        .size = split.test.size};
    arena_free(&arena);
    return arena_ok(&round->arenas[index], error);
}

static bool gather_stretch(void *context, size_t index, Error *error)
{
    const FoldRound *round = context;
    const PrepareInput *input = round->input;
    Fold *fold = &round->folds->folds[round->first + index];
    const Sample *test = &round->tests[index];
    const size_t start = test->size * round->stretch / round->stretches;
    const size_t end = test->size * (round->stretch + 1) / round->stretches;
    Design design = input->design;
    design.sample = (Sample){.rows = test->rows + start, .size = end - start};
    const MomentSource source = {&design, 1, round->folds->incomplete, fold->placeholders,
                                 .job = input->job};
    return gather_moments(&source, &fold->moments,
                          1 / (double)(plan_count(input->plan) * round->stretches), error);
}

static bool gather_round(const PrepareInput *input, const Folds *folds, size_t first, Error *error)
{
    const size_t count = folds->folds_per_round;
    const size_t rows = input->design.data->rows;
    const size_t stretch_rows =
        folds->columns > MOST_STRETCHED_COLUMNS
            ? rows
            : MAX(STRETCH_CELLS / (folds->columns + 1), LEAST_PIECE_ROWS * count);
    FoldRound round = {input,
                       folds,
                       first,
                       mem_small(count, sizeof(Sample)),
                       mem_small(count, sizeof(Arena)),
                       .stretches = divide_up(rows, stretch_rows)};
    bool ok = tasks_run(input->job, count, list_fold, &round, error);
    for (; ok && round.stretch < round.stretches; round.stretch++) {
        ok = tasks_run(input->job, count, gather_stretch, &round, error);
    }
    for (size_t f = 0; f < count; f++) {
        arena_free(&round.arenas[f]);
    }
    free(round.arenas);
    free(round.tests);
    return ok;
}

/* Whether each training set's columns follow from these. Pooling differs from one to the next. */
static bool can_share(const Design *design)
{
    return !design_pools_levels(design) && !incomplete_reach_products(design);
}

static void describe_columns(const Design *design, const Folds *folds)
{
    for (size_t j = 0; j < design->columns; j++) {
        folds->sources[j] = *design_column(design, j);
        folds->indicators[j] = NO_INDICATOR;
    }
    for (size_t g = 0; g < folds->incomplete.count; g++) {
        folds->indicators[folds->incomplete.columns[g]] = g;
    }
}

/* One of a training set's columns: (source + imputed * indicator - shift) / scale. */
typedef struct {
    size_t source, indicator;
    double imputed, shift, scale;
} ColumnMap;

static bool same_column(const DesignColumn *a, const DesignColumn *b)
{
    return a->kind == b->kind && (a->kind == DESIGN_PRODUCT || a->feature == b->feature) &&
           (a->kind != DESIGN_INDICATOR || a->level == b->level);
}

/* A training set has the same columns in the same order, less the levels that it never saw. */
static bool match_columns(const Folds *folds, const Design *design, double unit, ColumnMap *maps)
{
    size_t source = 0;
    for (size_t j = 0; j < design->columns; j++, source++) {
        const DesignColumn *column = design_column(design, j);
        while (source < folds->columns && folds->sources[source].kind == DESIGN_INDICATOR &&
               !same_column(&folds->sources[source], column)) {
            source++;
        }
        if (source == folds->columns || !same_column(&folds->sources[source], column)) {
            return false;
        }
        maps[j] = (ColumnMap){source, source, 0, column->shift, column->scale};
    }
    maps[design->columns] = (ColumnMap){folds->columns, folds->columns, 0, 0, unit};
    return source == folds->columns || folds->sources[folds->columns - 1].kind != DESIGN_PRODUCT;
}

static double scatter_at(const Moments *moments, size_t i, size_t j)
{
    return matrix_column(moments->scatter, MAX(i, j))[MIN(i, j)];
}

static void apply_recipes(const Moments *from, const ColumnMap *maps, Moments *to)
{
    to->total = from->total;
    for (size_t j = 0; j < to->scatter.columns; j++) {
        const ColumnMap *b = &maps[j];
        to->origin[j] =
            (from->origin[b->source] - b->shift + b->imputed * from->origin[b->indicator]) /
            b->scale;
        to->mean[j] = (from->mean[b->source] + b->imputed * from->mean[b->indicator]) / b->scale;
        for (size_t i = 0; i <= j; i++) {
            const ColumnMap *a = &maps[i];
            double sum = scatter_at(from, a->source, b->source);
            if (a->imputed != 0 || b->imputed != 0) {
                sum += a->imputed * scatter_at(from, a->indicator, b->source) +
                       b->imputed * (scatter_at(from, a->source, b->indicator) +
                                     a->imputed * scatter_at(from, a->indicator, b->indicator));
            }
            matrix_column(to->scatter, j)[i] = sum / (a->scale * b->scale);
        }
    }
}

static bool is_all_missing(const Folds *folds, const Fold *fold, size_t gap)
{
    const size_t indicator = folds->columns + 1 + gap;
    return fold->moments.origin[indicator] == 1 &&
           scatter_at(&fold->moments, indicator, indicator) == 0;
}

/* Both children are restated with one placeholder, which is a real value if either has any. */
static void merge_children(const Folds *folds, size_t first, size_t node, ColumnMap *maps,
                           Moments *part)
{
    Fold *parent = node_at(folds, first, node);
    const Fold *children[] = {node_at(folds, first, 2 * node), node_at(folds, first, 2 * node + 1)};
    for (size_t g = 0; g < folds->incomplete.count; g++) {
        parent->placeholders[g] = children[is_all_missing(folds, children[0], g)]->placeholders[g];
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t j = 0; j < part->scatter.columns; j++) {
            maps[j] = (ColumnMap){j, j, .scale = 1};
        }
        for (size_t g = 0; g < folds->incomplete.count; g++) {
            ColumnMap *recipe = &maps[folds->incomplete.columns[g]];
            recipe->indicator = folds->columns + 1 + g;
            recipe->imputed = parent->placeholders[g] - children[side]->placeholders[g];
        }
        apply_recipes(&children[side]->moments, maps, part);
        moments_merge(&parent->moments, part);
    }
}

static bool grow_tree(const Folds *folds, size_t first, const Job *job, Error *error)
{
    const size_t size = folds->columns + 1 + folds->incomplete.count;
    Arena arena = {0};
    ColumnMap *maps = ARENA_ARRAY(&arena, ColumnMap, size);
    Moments part = moments_new(&arena, size);
    bool ok = arena_ok(&arena, error);
    for (size_t node = folds->folds_per_round - 1; ok && node > 1; node--) {
        merge_children(folds, first, node, maps, &part);
        ok = job_check(job, error);
    }
    arena_free(&arena);
    return ok;
}

static Fold *new_folds(size_t count, size_t size, size_t incomplete, Arena *arena)
{
    Fold *folds = ARENA_ARRAY(arena, Fold, count);
    for (size_t s = 0; folds && s < count; s++) {
        folds[s] = (Fold){moments_new(arena, size), ARENA_ARRAY(arena, double, incomplete)};
    }
    return folds;
}

bool folds_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error)
{
    const Design *design = &input->design;
    const size_t count = input->plan ? plan_folds(input->plan) : 0, rows = design->data->rows;
    if (spec_loss(input->spec).kind != LOSS_SQUARED || count < 2 ||
        rows < MERGER_ROWS * MIN(count, MOST_FLAT_FOLDS) || count == rows ||
        squares_is_wide(plan_facts(input->plan)->train_rows, (double)design->columns) ||
        !can_share(design)) {
        return true;
    }
    Folds shape = {.folds_per_round = count,
                   .columns = design->columns,
                   .incomplete = incomplete_find(design, arena)};
    const size_t splits = plan_count(input->plan);
    const size_t size = design->columns + 1 + shape.incomplete.count;
    const size_t bytes = splits * (size + 3) * size * sizeof(double);
    const bool tree = count > MOST_FLAT_FOLDS && 2 * bytes <= input->budget;
    if (!tree && (bytes > input->budget || rows < MERGER_ROWS * count)) {
        return arena_ok(arena, error);
    }
    shape.sources = ARENA_ARRAY(arena, DesignColumn, design->columns);
    shape.indicators = ARENA_ARRAY(arena, size_t, design->columns);
    shape.folds = new_folds(splits, size, shape.incomplete.count, arena);
    shape.nodes = tree ? new_folds(splits, size, shape.incomplete.count, arena) : NULL;
    Folds *folds = arena_copy(arena, &shape, 1, sizeof shape);
    if (!arena_ok(arena, error)) {
        return false;
    }
    describe_columns(design, folds);
    *shared = folds;
    bool ok = true;
    for (size_t first = 0; ok && first < splits; first += count) {
        ok = gather_round(input, folds, first, error) &&
             (!tree || grow_tree(folds, first, input->job, error));
    }
    return ok;
}

/* Whether squares in the columns' own units kept their digits. */
static bool in_range(const Design *design, const ColumnMap *maps, const Moments *moments)
{
    for (size_t j = 0; j <= design->columns; j++) {
        const double squares = scatter_at(moments, j, j);
        const double own = squares * maps[j].scale * maps[j].scale;
        const bool constant = j < design->columns && design_column(design, j)->sd == 0;
        if (constant ? squares != 0 : !(own > 1e-200 && own < 1e200)) {
            return false;
        }
    }
    return true;
}

/* A fold's moments in the design's own imputed values, shifts and scales. */
static void view_fold(const Folds *folds, const Fold *fold, const Design *design, ColumnMap *maps,
                      Moments *view)
{
    for (size_t j = 0; j < design->columns; j++) {
        const size_t g = folds->indicators[maps[j].source];
        if (g != NO_INDICATOR) {
            maps[j].indicator = folds->columns + 1 + g;
            maps[j].imputed = design_column(design, j)->fill - fold->placeholders[g];
        }
    }
    apply_recipes(&fold->moments, maps, view);
}

static bool merge_folds(const FitInput *input, ColumnMap *maps, Moments *part, Moments *moments,
                        Error *error)
{
    const Folds *folds = input->shared;
    const size_t first = input->split - input->split % folds->folds_per_round;
    const size_t count = folds->folds_per_round, own = input->split - first;
    /* Each step is to another fold or, in a tree, up a level. */
    for (size_t at = folds->nodes ? count + own : count; at > 1;
         at = folds->nodes ? at / 2 : at - 1) {
        const size_t f = count - at;
        const Fold *fold =
            folds->nodes ? node_at(folds, first, at ^ 1) : &folds->folds[first + f + (f >= own)];
        if (!job_check(input->job, error)) {
            return false;
        }
        view_fold(folds, fold, &input->design, maps, part);
        moments_merge(moments, part);
    }
    return true;
}

/* The folds were summed with the weights as given. */
static void rescale_weights(Moments *moments, double scale)
{
    moments->total *= scale;
    for (size_t j = 0; scale != 1 && j < moments->scatter.columns; j++) {
        vector_scale(scale, matrix_column(moments->scatter, j), j + 1);
    }
}

bool folds_merge(const FitInput *input, double unit, Moments *moments, Error *error)
{
    if (!input->shared || input->split == NO_SPLIT) {
        return true;
    }
    const Design *design = &input->design;
    Arena arena = {0};
    ColumnMap *maps = ARENA_ARRAY(&arena, ColumnMap, design->columns + 1);
    Moments part = moments_new(&arena, design->columns + 1);
    bool ok = arena_ok(&arena, error);
    if (ok && match_columns(input->shared, design, unit, maps)) {
        ok = merge_folds(input, maps, &part, moments, error);
        rescale_weights(moments, fit_penalty_scale(design->data));
        if (fabs(moments->total - (double)sample_total(&design->sample)) > 1e-3 ||
            !in_range(design, maps, moments)) {
            moments->total = 0;
            vector_fill(0, moments->mean, design->columns + 1);
            matrix_clear(moments->scatter);
        }
    }
    arena_free(&arena);
    return ok;
}

/* With u = (-slopes, 1) it is u'Su + n (mean residual)^2. NaN where too many digits cancel. */
static double squared_error(const Moments *moments, const double *weights, double *u)
{
    const size_t last = moments->scatter.columns - 1;
    double residual = -weights[0];
    double diagonal = 0;
    double above = 0;
    for (size_t j = 0; j <= last; j++) {
        const double *column = matrix_column(moments->scatter, j);
        u[j] = j < last ? -weights[1 + j] : 1;
        residual += u[j] * (moments->origin[j] + moments->mean[j]);
        diagonal += u[j] * u[j] * column[j];
        above += u[j] * vector_dot(u, column, j);
    }
    const double sum = diagonal + 2 * above + moments->total * residual * residual;
    return isnormal(sum) && sum > CANCELLATION_LIMIT * diagonal ? sum : NAN;
}

bool folds_held_out_squares(const void *state, const Design *design, const void *shared,
                            size_t split, double *sums)
{
    const Predictor *predictor = state;
    const Folds *folds = shared;
    Arena arena = {0};
    Error ignored;
    ColumnMap *maps = ARENA_ARRAY(&arena, ColumnMap, design->columns + 1);
    double *scratch = ARENA_ARRAY(&arena, double, design->columns + 1);
    Moments view = moments_new(&arena, design->columns + 1);
    const bool every_level_seen = design->columns == folds->columns;
    bool ok = every_level_seen && design->sample.size > design->columns &&
              arena_ok(&arena, &ignored) && match_columns(shared, design, 1, maps);
    if (ok) {
        view_fold(folds, &folds->folds[split], design, maps, &view);
        ok = view.total == (double)design->sample.size && in_range(design, maps, &view);
    }
    for (size_t v = 0; ok && v < predictor->variants; v++) {
        sums[v] = squared_error(&view, predictor_weights(predictor, v, 0), scratch);
        ok = !isnan(sums[v]);
    }
    arena_free(&arena);
    return ok;
}
