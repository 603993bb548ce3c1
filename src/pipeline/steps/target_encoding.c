/* Target encoding (Micci-Barreca, 2001), cross-fitted: a category with many levels becomes each
 * level's mean target, shrunk by empirical Bayes. A numeric target also gives each level's effect:
 * the same, of what the other columns leave unexplained, as in a mixed model. */
#include "pipeline/steps/type.h"

#include "model/prep/prep.h"
#include "num/vector.h"
#include "pipeline/cross_fit.h"
#include "pipeline/steps/level_means.h"
#include "pipeline/steps/residuals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Backfitting finds the effects of several categories, and the other columns' slopes, in turns. */
enum { SWEEPS = 3 };

typedef struct {
    size_t width, slots;
    bool effect;    /* the last column is one */
    double *tables; /* [column][slot] */
} Encoded;

static bool has_many_levels(const Spec *spec, size_t levels)
{
    return spec_is(spec, "encode", "target") ||
           (spec_is(spec, "encode", "auto") && levels > spec_count(spec, "max_levels", 0));
}

static void choose(const Spec *spec, const Dataset *data, size_t *widths)
{
    for (size_t f = 0; f < data->feature_count; f++) {
        const Feature *feature = &data->features[f];
        if (feature->codes && !feature->is_text && has_many_levels(spec, feature->level_count)) {
            widths[f] = step_score_count(data);
        }
    }
}

/* A linear model has slopes of its own for the other columns, and wants the effect alone. */
static bool learn(const StepInput *input, const Feature *source, void *state, Error *error)
{
    const Dataset *data = input->data;
    bool *seen = mem_zeroed(source->level_count, sizeof *seen, error);
    size_t levels = 0;
    for (size_t row = 0; seen && row < data->rows; row++) {
        if (source->codes[row] >= 0) {
            levels += !seen[source->codes[row]];
            seen[source->codes[row]] = true;
        }
    }
    if (seen && has_many_levels(input->spec, levels)) {
        const bool effect = data->task == TASK_REGRESSION && data->feature_count > 1;
        const size_t means =
            effect && input->spec->type->linear_family ? 0 : step_score_count(data);
        *(Encoded *)state = (Encoded){means + effect, level_slots(source), effect, nullptr};
    }
    const bool ok = seen != nullptr;
    free(seen);
    return ok;
}

static size_t width(const void *state)
{
    return ((const Encoded *)state)->width;
}

static void name_column(const void *state, const Dataset *data, const Feature *, size_t column,
                        Text *suffix, Feature *)
{
    const Encoded *encoded = state;
    if (data->class_count > 2) {
        text_add(suffix, ".logit(%s)", data->classes[column]);
    } else {
        text_add(suffix, data->class_count > 0                             ? ".logit"
                         : encoded->effect && column + 1 == encoded->width ? ".effect"
                                                                           : ".mean");
    }
}

/* One column of each of some categories, which together explain one target. */
typedef struct {
    const StepInput *input;
    size_t count;
    LevelMeans *levels;   /* [category] */
    double **columns;     /* [category][row] */
    const double *target; /* [row], centred */
    double centre, unit;  /* that turn it back */
} Backfit;

static double finish(const Backfit *work, double value)
{
    const double restored = work->centre + value * work->unit;
    if (work->input->data->task == TASK_REGRESSION) {
        return restored;
    }
    const double share = fmin(fmax(restored, 1e-6), 1 - 1e-6);
    return log(share / (1 - share));
}

/* Fills tables[category][slot] from the rows. `rest` has room for every row of the data. */
static bool solve(const Backfit *work, const Sample *rows, double *const *tables, double *rest,
                  Error *error)
{
    memcpy(rest, work->target, work->input->data->rows * sizeof *rest);
    for (size_t c = 0; c < work->count; c++) {
        level_means_start(&work->levels[c], rows, tables[c], rest);
    }
    bool ok = true;
    for (size_t turn = 0; ok && turn < work->count * (work->count > 1 ? SWEEPS : 1); turn++) {
        LevelMeans levels = work->levels[turn % work->count];
        ok = level_means_update(&levels, rows, false, tables[turn % work->count], rest, error);
    }
    for (size_t c = 0; ok && c < work->count; c++) {
        for (size_t slot = 0; slot < work->levels[c].slots; slot++) {
            tables[c][slot] = finish(work, tables[c][slot]);
        }
    }
    return ok;
}

static double **new_tables(const Backfit *work, Arena *arena)
{
    double **tables = ARENA_ARRAY(arena, double *, work->count);
    for (size_t c = 0; tables && c < work->count; c++) {
        tables[c] = ARENA_ZEROED(arena, double, work->levels[c].slots);
    }
    return tables;
}

static bool encode_fold(void *context, size_t, const Split *split, Job *, Error *error)
{
    const Backfit *work = context;
    Arena arena = {0};
    double **tables = new_tables(work, &arena);
    double *rest = ARENA_ARRAY(&arena, double, work->input->data->rows);
    const bool ok = arena_ok(&arena, error) && solve(work, &split->train, tables, rest, error);
    for (size_t c = 0; ok && c < work->count; c++) {
        for (size_t i = 0; i < split->test.size; i++) {
            const size_t row = sample_row(&split->test, i);
            work->columns[c][row] = tables[c][level_slot(work->levels[c].codes[row])];
        }
    }
    arena_free(&arena);
    return ok;
}

/* Sets each category's prior and, with `others`, takes what they explain out of `target`. These
 * few numbers come from all the rows, so that every fold's values are on one scale. */
static bool find_priors(const Backfit *work, const Dataset *others, double *target, Error *error)
{
    const Sample *all = &work->input->sample;
    Arena arena = {0};
    double **tables = new_tables(work, &arena);
    double *rest = arena_copy(&arena, target, all->size, sizeof *rest);
    double *change = ARENA_ARRAY(&arena, double, all->size);
    bool ok = arena_ok(&arena, error);
    for (size_t sweep = 0; ok && sweep < (others || work->count > 1 ? SWEEPS : 1); sweep++) {
        if (others) {
            ok = residuals_explain(others, all, rest, change, work->input->job, error);
            vector_axpy(-1, change, rest, ok ? all->size : 0);
            vector_axpy(-1, change, target, ok ? all->size : 0);
        }
        for (size_t c = 0; ok && c < work->count; c++) {
            ok = level_means_update(&work->levels[c], all, true, tables[c], rest, error);
        }
    }
    arena_free(&arena);
    return ok;
}

/* Writes column `column` of the parts, or with `others` their last. */
static bool encode(Backfit work, const StepPart *parts, Cells *const *cells, size_t column,
                   const InnerFolds *folds, const Dataset *others, Error *error)
{
    const Dataset *data = work.input->data;
    Arena arena = {0};
    double *target = arena_copy(&arena, work.target, data->rows, sizeof *target);
    double *rest = ARENA_ARRAY(&arena, double, data->rows);
    double **tables = ARENA_ARRAY(&arena, double *, work.count);
    work.levels = ARENA_ARRAY(&arena, LevelMeans, work.count);
    work.columns = ARENA_ARRAY(&arena, double *, work.count);
    work.target = target;
    bool ok = arena_ok(&arena, error);
    for (size_t c = 0; ok && c < work.count; c++) {
        const Encoded *encoded = parts[c].state;
        work.levels[c] = (LevelMeans){.data = data,
                                      .codes = data->features[parts[c].source].codes,
                                      .slots = encoded->slots,
                                      .least_strength = data->class_count > 0 ? 1 : 0.01};
        work.columns[c] = cells[c][column].values;
        tables[c] = encoded->tables + column * encoded->slots;
    }
    ok = ok && find_priors(&work, others, target, error) &&
         solve(&work, &work.input->sample, tables, rest, error);
    for (size_t c = 0; ok && c < work.count; c++) {
        vector_fill(tables[c][level_slot(CODE_UNSEEN)], work.columns[c], data->rows);
    }
    ok = ok && cross_fit(folds, encode_fold, &work, &JOB_PART(work.input->job, 0), error);
    arena_free(&arena);
    return ok;
}

static bool encode_effects(Backfit work, const StepPart *parts, Cells *const *cells,
                           const InnerFolds *folds, Error *error)
{
    const Dataset *data = work.input->data;
    Feature *features = mem_small(data->feature_count, sizeof *features);
    Dataset others = dataset_blank(data, data->rows);
    others.features = features;
    others.feature_count = 0;
    others.fit_weights = data->fit_weights;
    others.fit_scale = data->fit_scale;
    for (size_t f = 0, p = 0; f < data->feature_count; f++) {
        if (p < work.count && parts[p].source == f) {
            p++;
        } else if (!data->features[f].is_text) {
            features[others.feature_count++] = data->features[f];
        }
    }
    work.centre = 0;
    const bool ok = encode(work, parts, cells, parts->width - 1, folds,
                           residuals_are_worth_it(&others) ? &others : nullptr, error);
    free(features);
    return ok;
}

static bool fit_transform(const StepInput *input, const StepPart *parts, size_t count,
                          Cells *const *cells, Arena *arena, Error *error)
{
    const Dataset *data = input->data;
    for (size_t p = 0; p < count; p++) {
        Encoded *encoded = parts[p].state;
        encoded->tables = ARENA_ARRAY(arena, double, encoded->width * encoded->slots);
    }
    Arena scratch = {0};
    InnerFolds folds;
    double *target = ARENA_ARRAY(&scratch, double, data->rows);
    bool ok =
        arena_ok(arena, error) && arena_ok(&scratch, error) &&
        inner_folds(data, &input->sample, CROSS_FIT_FOLDS, input->seed, &scratch, &folds, error);
    const Encoded *first = parts->state;
    for (size_t score = 0; ok && score < step_score_count(data); score++) {
        const ResponseScale scale = step_read_target(input, score, target);
        Backfit work = {input, 1, .target = target, .centre = scale.mean, .unit = scale.sd};
        for (size_t p = 0; ok && p < count && first->width > first->effect; p++) {
            ok = encode(work, parts + p, cells + p, score, &folds, nullptr, error);
        }
        work.count = count;
        ok = ok && (!first->effect || encode_effects(work, parts, cells, &folds, error));
    }
    arena_free(&scratch);
    return ok;
}

static bool transform(const void *state, const Feature *source, size_t rows, const Cells *columns,
                      Job *, Error *)
{
    const Encoded *encoded = state;
    for (size_t c = 0; c < encoded->width; c++) {
        const double *table = encoded->tables + c * encoded->slots;
        for (size_t row = 0; row < rows; row++) {
            const size_t slot = level_slot(source->codes[row]);
            columns[c].values[row] = table[slot < encoded->slots ? slot : level_slot(CODE_UNSEEN)];
        }
    }
    return true;
}

static void archive(void *state, const Dataset *data, const Feature *source, Archive *bytes,
                    Arena *arena)
{
    Encoded *encoded = state;
    encoded->slots = level_slots(source);
    archive_size(bytes, &encoded->width);
    archive_bool(bytes, &encoded->effect);
    if (archive_require(bytes, source->codes && encoded->width <= step_score_count(data) +
                                                                      (data->class_count == 0))) {
        ARCHIVE_ARRAY(bytes, arena, encoded->tables, encoded->width * encoded->slots);
        archive_require(bytes, encoded->tables != nullptr);
    }
}

enum { SHOWN_COLUMNS = 8, SHOWN_LEVELS = 3 };

/* The levels furthest from an unseen one's value, in one direction. */
static void list_extremes(const double *table, const Feature *source, double sign, Text *text)
{
    size_t shown[SHOWN_LEVELS];
    const double typical = table[level_slot(CODE_UNSEEN)];
    for (size_t count = 0; count < SHOWN_LEVELS; count++) {
        size_t best = level_slot(CODE_UNSEEN);
        for (size_t slot = best + 1; slot < level_slots(source); slot++) {
            bool taken = false;
            for (size_t k = 0; k < count; k++) {
                taken |= shown[k] == slot;
            }
            best = !taken && sign * table[slot] > sign * table[best] ? slot : best;
        }
        if (best == level_slot(CODE_UNSEEN)) {
            return;
        }
        shown[count] = best;
        const int32_t code = (int32_t)best + CODE_UNSEEN;
        text_add(text, "%s%s %s%s", count > 0 ? ", " : "",
                 code < 0 ? "(missing)" : source->levels[code], sign > 0 ? "+" : "",
                 number_rounded(table[best] - typical, 3).chars);
    }
}

static void describe(const StepPart *parts, size_t count, const Dataset *data, Report *report)
{
    static const GridColumn columns[] = {{.key = "name"}, {.key = "highest"}, {.key = "lowest"}};
    Grid *grid = report_grid(report, "encoded", GRID_RECORDS, columns, COUNT_OF(columns));
    for (const StepPart *part = parts; part < parts + count; part++) {
        const Encoded *encoded = part->state;
        for (size_t c = encoded->effect ? encoded->width - 1 : 0; c < encoded->width; c++) {
            Text ends[2] = {};
            for (size_t end = 0; end < 2; end++) {
                list_extremes(encoded->tables + c * encoded->slots, &data->features[part->source],
                              end ? -1 : 1, &ends[end]);
            }
            grid_add_row(grid, (const Value[]){value_text(part->columns[c].name),
                                               value_text(text_chars(&ends[0])),
                                               value_text(text_chars(&ends[1]))});
            if (grid->rows <= SHOWN_COLUMNS && ends[0].length > 0 && ends[1].length > 0) {
                report_line(report,
                            "%s is target-encoded. Against an unseen level, it is highest for %s; "
                            "and lowest for %s.",
                            part->columns[c].name, text_chars(&ends[0]), text_chars(&ends[1]));
            }
            text_free(&ends[0]);
            text_free(&ends[1]);
        }
    }
}

const StepType target_encoding_step = {
    .name = "target encoding",
    .example = "encode=target",
    .state_size = sizeof(Encoded),
    .cell_seconds = 2e-7,
    .choose = choose,
    .learn = learn,
    .width = width,
    .name_column = name_column,
    .transform = transform,
    .archive = archive,
    .fit_transform = fit_transform,
    .describe = describe,
};
