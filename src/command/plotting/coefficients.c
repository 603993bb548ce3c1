/* Coefficients as bars, and along the penalty. Each is multiplied by its column's standard
 * deviation, so that their sizes compare. */
#include "command/plotting/draw.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BARS = 200, PATH_STEPS = 40, NAMED_PATHS = 6, MOST_PATHS = 50 };

static bool is_intercept(const char *name)
{
    static const char ending[] = "(intercept)";
    const size_t length = strlen(name);
    return length >= strlen(ending) && text_equal(name + length - strlen(ending), ending);
}

/* The coefficients but for intercepts, by their greatest size over several fits. */
static uint32_t *largest_first(const Coefficients *fits, size_t fit_count, size_t *count,
                               Arena *arena, Error *error)
{
    const size_t total = fits->names.count;
    double *keys = ARENA_ZEROED(arena, double, total);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, total);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        for (size_t fit = 0; fit < fit_count; fit++) {
            keys[i] = fmin(keys[i], -fabs(fits[fit].standardised[i]));
        }
        keys[i] = is_intercept(fits->names.items[i]) ? NAN : keys[i];
        *count += isnan(keys[i]) ? 0 : 1;
    }
    if (*count == 0) {
        error_set(error, "this fit has no coefficients; try `importance`");
        return NULL;
    }
    return sort_order(keys, total, order, error) ? order : NULL;
}

static void name_axes(Call *call, Plot *plot, const char *x_name)
{
    const Dataset *data = call_dataset(call);
    const char *positive = data->class_count == 2 ? data->classes[data->positive] : NULL;
    char *y_name = positive ? text_format("effect of one sd, towards %s", positive)
                            : mem_string("effect of one sd");
    plot_name_axes(plot, x_name, y_name);
    free(y_name);
}

static bool add_bars(Call *call, const Coefficients *coefficients, Arena *arena)
{
    size_t count = 0;
    const uint32_t *order = largest_first(coefficients, 1, &count, arena, call->error);
    if (!order) {
        return false;
    }
    if (count > MOST_BARS) {
        report_note(call->report, "only the %d largest of %s coefficients are kept; `fit` has all",
                    MOST_BARS, number_grouped(count).chars);
    }
    Plot *plot = report_plot(call->report, "coef", "Coefficients, largest first");
    name_axes(call, plot, "");
    Series *bars = plot_add_series(plot, "coefficient", SERIES_BARS, ROLE_DATA,
                                   MIN(count, MOST_BARS), call->error);
    for (size_t i = 0; bars && i < bars->count; i++) {
        strings_add(&plot->labels, "%s", coefficients->names.items[order[i]]);
        bars->y[i] = coefficients->standardised[order[i]];
    }
    return bars != NULL;
}

static bool draw_coef(Call *call, const size_t columns[2])
{
    (void)columns;
    const Pipeline *model = call_model(call);
    Coefficients coefficients = {0};
    Arena arena = {0};
    const bool ok =
        model && pipeline_coefficients(model, 0, call_dataset(call), &coefficients, call->error) &&
        add_bars(call, &coefficients, &arena);
    coefficients_free(&coefficients);
    arena_free(&arena);
    return ok;
}

typedef struct {
    const char *param;
    double values[PATH_STEPS];
    Spec *specs[PATH_STEPS];
    Coefficients fits[PATH_STEPS];
    Arena arena;
} Penalties;

static bool choose_penalties(Call *call, const Dataset *data, Penalties *path)
{
    const Spec *spec = call->state->spec;
    PlotRange range;
    Job unseen = JOB_PART(call->job, 0);
    if (!pipeline_range(spec, data, path->param, &range.low, &range.high, &unseen, call->error)) {
        return false;
    }
    for (size_t i = 0; i < PATH_STEPS; i++) {
        path->values[i] = exp(grid_point(log(range.low), log(range.high), i, PATH_STEPS));
        path->specs[i] = spec_copy(spec);
        if (!spec_set(path->specs[i], path->param, number_exact(path->values[i]).chars,
                      call->error)) {
            return false;
        }
    }
    return true;
}

static bool fit_penalties(Call *call, const Dataset *data, Penalties *path)
{
    const size_t together = pipeline_path_param(path->specs[0], path->specs[1]) ? PATH_STEPS : 1;
    const double share = (double)together / PATH_STEPS;
    bool ok =
        call_admit(call, pipeline_cost(call->state->spec, data, data->rows) / share, "plot path");
    job_begin(call->job, "fitting");
    for (size_t first = 0; ok && first < PATH_STEPS; first += together) {
        Job part = JOB_PART(call->job, share);
        Pipeline *model =
            call_fit(call, data, (const Spec *const *)path->specs + first, together, &part);
        ok = model != NULL;
        for (size_t i = 0; ok && i < together; i++) {
            ok = pipeline_coefficients(model, i, data, &path->fits[first + i], call->error);
        }
        pipeline_free(model);
    }
    return ok;
}

static bool add_paths(Call *call, Penalties *path)
{
    size_t count = 0;
    const uint32_t *order =
        largest_first(path->fits, PATH_STEPS, &count, &path->arena, call->error);
    if (!order) {
        return false;
    }
    if (count > MOST_PATHS) {
        report_note(call->report, "only the %d largest of %s coefficients are drawn", MOST_PATHS,
                    number_grouped(count).chars);
    }
    Plot *plot = report_plot(call->report, "path", "Coefficients against %s", path->param);
    name_axes(call, plot, path->param);
    plot->log_x = true;
    plot_add_mark(plot, "current", spec_number(call->state->spec, path->param));
    for (size_t i = 0; i < MIN(count, MOST_PATHS); i++) {
        const bool named = i < NAMED_PATHS;
        Series *line =
            plot_add_series(plot, named ? path->fits->names.items[order[i]] : "others", SERIES_LINE,
                            named ? ROLE_GROUP : ROLE_GUIDE, PATH_STEPS, call->error);
        if (!line) {
            return false;
        }
        line->group = i;
        for (size_t step = 0; step < PATH_STEPS; step++) {
            line->x[step] = path->values[step];
            line->y[step] = path->fits[step].standardised[order[i]];
        }
    }
    return true;
}

static bool draw_path(Call *call, const size_t columns[2])
{
    (void)columns;
    const Dataset *data = call_dataset(call);
    Penalties path = {.param = call->state->spec->type->complexity};
    const bool ok = data && choose_penalties(call, data, &path) &&
                    fit_penalties(call, data, &path) && add_paths(call, &path);
    for (size_t i = 0; i < PATH_STEPS; i++) {
        spec_free(path.specs[i]);
        coefficients_free(&path.fits[i]);
    }
    arena_free(&path.arena);
    return ok;
}

static bool is_linear(const Spec *spec)
{
    return spec->type->linear_family;
}

static bool is_penalised(const Spec *spec)
{
    Error unused;
    return is_linear(spec) && spec->type->complexity &&
           spec_param(spec, spec->type->complexity, &unused)->logarithmic;
}

const PlotKind coef_plot = {
    .name = "coef",
    .summary = "coefficients as bars, each times its column's sd",
    .regression = true,
    .classification = true,
    .suits_model = is_linear,
    .needs = "a linear model; `importance` serves any",
    .draw = draw_coef,
};

const PlotKind path_plot = {
    .name = "path",
    .summary = "those coefficients against the penalty, alpha or C",
    .regression = true,
    .classification = true,
    .suits_model = is_penalised,
    .needs = "a penalised linear model; try `model lasso`, or `model logistic` for classes",
    .draw = draw_path,
};
