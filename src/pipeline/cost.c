/* How much fits will cost, and which of them can share one. */
#include "pipeline/member.h"

#include "model/prep/prep.h"
#include "pipeline/out_of_fold.h"

#include <math.h>

const char *pipeline_path_param(const Spec *a, const Spec *b)
{
    if (spec_equal(a, b, NULL)) {
        return NULL;
    }
    for (const Spec *owner = a; owner;) {
        for (const char *const *name = owner->type->path_params; name && *name; name++) {
            if (spec_equal(a, b, *name)) {
                return *name;
            }
        }
        owner = owner->type->most_members == 1 ? owner->members[0] : NULL;
    }
    return NULL;
}

double pipeline_path_cost(const Spec *spec, const char *param, double others, double own)
{
    while (param && !text_is_among(param, spec->type->path_params)) {
        spec = spec->members[0];
    }
    return spec->type->solves_each_variant ? others + own : fmax(others, own);
}

double pipeline_columns(const Spec *spec, const Dataset *data)
{
    return steps_estimate_columns(spec, data, &(double){0});
}

double member_cost(const Spec *spec, const Dataset *data, size_t rows)
{
    Workload load = {(double)rows, (double)data->feature_count, (double)dataset_width(data), data};
    if (spec->type->encoding == ENCODE_NONE) {
        return spec->type->cost(spec, &load);
    }
    double seconds;
    load.columns = fmin(steps_estimate_columns(spec, data, &seconds), DESIGN_COLUMN_LIMIT);
    seconds *= load.rows;
    load.rows *= 1 + spec_number(spec, "augment");
    seconds += 2e-9 * load.rows * load.columns * spec_number(spec, "degree");
    load.columns = fmin(load.columns, spec_number(spec, "select")); /* fmin passes over NaN */
    if (spec_count(spec, "pca", 0) > 0) {
        const double side = fmin(load.rows, load.columns);
        const double kept = fmin(side, spec_number(spec, "pca"));
        seconds += load.rows * load.columns * (5e-11 * side + 1e-9 * kept) + 2e-10 * pow(side, 3);
        load.columns = kept;
    }
    return seconds + spec->type->cost(spec, &load);
}

double pipeline_cost(const Spec *spec, const Dataset *data, size_t rows)
{
    return member_cost(spec, data, rows) *
           (1 + out_of_fold_fits(spec, data, rows, outputs_needs(spec, data)));
}

double pipeline_leave_one_out_cost(const Spec *spec, const Dataset *data, size_t variants)
{
    if (!pipeline_may_take_shortcut(spec, data)) {
        return INFINITY;
    }
    const Workload load = {(double)data->rows, prep_estimate_terms(spec, data),
                           (double)dataset_width(data), data};
    return spec->type->leave_one_out_cost
               ? spec->type->leave_one_out_cost(spec, &load, (double)variants)
               : pipeline_cost(spec, data, data->rows);
}
