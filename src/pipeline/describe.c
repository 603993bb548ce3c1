/* What a fitted pipeline shows, in terms of the user's own columns. */
#include "pipeline/pipeline.h"

#include "model/prep/prep.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_COEFFICIENTS = 60, AT_A_GLANCE = 20 };

/* From weights of the design's columns to those of raw terms. The intercept is a sum that cancels
 * badly for polynomials and timestamps, so it is taken in the widest type. */
static void to_own_units(const Prep *prep, const double *weights, double *values,
                         double *standardised)
{
    long double intercept = weights[0];
    for (size_t t = 0; t < prep->term_count; t++) {
        const DesignColumn *column = &prep->terms[t].column;
        double weight = prep->component_count > 0 ? 0 : weights[1 + t];
        for (size_t k = 0; k < prep->component_count; k++) {
            weight += weights[1 + k] * prep->loadings[k * prep->term_count + t];
        }
        intercept -= prep->component_count > 0 ? (long double)weight * column->mean : 0;
        intercept -= (long double)weight * column->shift / column->scale;
        values[1 + t] = weight / column->scale;
        standardised[1 + t] = weight * column->sd;
    }
    values[0] = (double)intercept;
    standardised[0] = NAN;
}

static void name_coefficients(const Prep *prep, const Dataset *data, const char *label,
                              Strings *names)
{
    const char *joint = *label ? ": " : "";
    strings_add(names, "%s%s(intercept)", label, joint);
    for (size_t t = 0; t < prep->term_count; t++) {
        Text name = {0};
        term_name(&prep->terms[t], data, &name);
        strings_add(names, "%s%s%s", label, joint, text_chars(&name));
        text_free(&name);
    }
}

/* A fit's weights are towards the second of two classes; those shown, towards the positive one. */
static void negate(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = 0 - values[i]; /* never -0 */
    }
}

/* The features that the model sees, without rows; NULL if memory runs out. */
static const Dataset *seen_features(const Pipeline *pipeline, const Dataset *data, Arena *scratch,
                                    Error *error)
{
    Rows shape = {.data = data};
    return steps_transform(&pipeline->steps, &shape, scratch, &(Job){0}, error) ? shape.data
                                                                                : nullptr;
}

static bool find_coefficients(const Pipeline *pipeline, size_t variant, const Dataset *data,
                              Coefficients *coefficients, Error *error)
{
    const Fitted *fitted = &pipeline->fitted;
    if (!fitted->coefficients) {
        return true;
    }
    const size_t sets = MAX(fitted->coefficient_sets, 1);
    const size_t length = 1 + pipeline->prep->term_count;
    const size_t stride = 1 + prep_design(pipeline->prep, data, &(Sample){0}, NULL).columns;
    coefficients->values = mem_array(sets * length, sizeof(double), error);
    coefficients->standardised = mem_array(sets * length, sizeof(double), error);
    if (!coefficients->values || !coefficients->standardised) {
        coefficients_free(coefficients);
        return false;
    }
    for (size_t set = 0; set < sets; set++) {
        to_own_units(pipeline->prep, fitted->coefficients + (variant * sets + set) * stride,
                     coefficients->values + set * length,
                     coefficients->standardised + set * length);
        name_coefficients(pipeline->prep, data, sets > 1 ? data->classes[set] : "",
                          &coefficients->names);
    }
    if (data->class_count == 2 && data->positive == 0) {
        negate(coefficients->values, length);
        negate(coefficients->standardised, length);
    }
    return true;
}

bool pipeline_coefficients(const Pipeline *pipeline, size_t variant, const Dataset *data,
                           Coefficients *coefficients, Error *error)
{
    Arena scratch = {0};
    const Dataset *seen = seen_features(pipeline, data, &scratch, error);
    const bool ok = seen && find_coefficients(pipeline, variant, seen, coefficients, error);
    arena_free(&scratch);
    return ok;
}

void coefficients_free(Coefficients *coefficients)
{
    strings_free(&coefficients->names);
    free(coefficients->values);
    free(coefficients->standardised);
    *coefficients = (Coefficients){0};
}

/* A product's share goes equally to its factors. */
static void credit_term(const Term *term, double importance, double *values)
{
    if (term->column.kind != DESIGN_PRODUCT) {
        values[term->column.feature] += importance;
    }
    for (size_t k = 0; k < term->degree; k++) {
        values[term->factors[k]] += importance / (double)term->degree;
    }
}

bool pipeline_importances(const Pipeline *pipeline, const Dataset *data, double *values,
                          Error *error)
{
    const Prep *prep = pipeline->prep;
    const double *importances = pipeline->fitted.importances;
    if (!importances) {
        return FAIL(error, "%s has no impurity importance; use `method=permutation`",
                    pipeline->spec->type->name);
    }
    Arena scratch = {0};
    double *seen = ARENA_ZEROED(&scratch, double, MAX(prep->feature_count, data->feature_count));
    if (!arena_ok(&scratch, error)) {
        return false;
    }
    if (pipeline->spec->type->encoding == ENCODE_NONE) {
        memcpy(seen, importances, data->feature_count * sizeof *values);
    }
    for (size_t t = 0; t < prep->term_count; t++) {
        double importance = prep->component_count > 0 ? 0 : importances[t];
        for (size_t k = 0; k < prep->component_count; k++) {
            const double loading = prep->loadings[k * prep->term_count + t];
            importance += importances[k] * loading * loading;
        }
        credit_term(&prep->terms[t], importance, seen);
    }
    steps_sum_by_source(&pipeline->steps, data->feature_count, seen);
    memcpy(values, seen, data->feature_count * sizeof *values);
    arena_free(&scratch);
    const double total = vector_sum(values, data->feature_count);
    for (size_t f = 0; total > 0 && f < data->feature_count; f++) {
        values[f] /= total;
    }
    return true;
}

static double share_of(const DesignColumn *indicator)
{
    return indicator->mean * indicator->scale + indicator->shift;
}

static bool is_level_of(const Prep *prep, size_t term, size_t feature)
{
    const DesignColumn *column = &prep->terms[term].column;
    return column->kind == DESIGN_INDICATOR && column->feature == feature;
}

/* How much each term moves the prediction. A level is measured from its category's average, as
 * against a rare first level all the others would look large. */
static void weigh_terms(const Prep *prep, const double *values, double *weights)
{
    for (size_t first = 0, end = 0; first < prep->term_count; first = end) {
        const size_t feature = prep->terms[first].column.feature;
        double average = 0;
        for (; end < prep->term_count && is_level_of(prep, end, feature); end++) {
            average += values[end] * share_of(&prep->terms[end].column);
        }
        average = end - first > 1 ? average : 0;
        end = MAX(end, first + 1);
        for (size_t t = first; t < end; t++) {
            const DesignColumn *column = &prep->terms[t].column;
            weights[t] = values[t] == 0 ? 0 : (values[t] - average) * column->scale * column->sd;
        }
    }
}

static void show_coefficients(const Prep *prep, const Coefficients *coefficients, Report *report)
{
    static const GridColumn columns[] = {
        {.key = "name", .title = "term"},
        {.key = "value", .title = "coefficient"},
        {.key = "standardised", .title = "per sd", .drop_order = 1},
        {0}, /* the weight that ranks the text */
    };
    const size_t length = 1 + prep->term_count;
    const bool many = length > AT_A_GLANCE;
    if (many) {
        report_line(report, "The terms that matter most come first.");
    }
    Grid *grid = report_grid(report, "coefficients", GRID_RECORDS, columns, COUNT_OF(columns));
    grid->text_rank = many ? COUNT_OF(columns) - 1 : 0;
    grid->text_rows = SHOWN_COEFFICIENTS;
    size_t nonzero = 0;
    double *weights = mem_small(length, sizeof *weights);
    weights[0] = NAN;
    for (size_t i = 0; i < coefficients->names.count; i++) {
        if (i % length == 0) {
            weigh_terms(prep, coefficients->values + i + 1, weights + 1);
        }
        nonzero += i % length > 0 && coefficients->values[i] != 0;
        grid_add_row(grid, (const Value[]){value_text(coefficients->names.items[i]),
                                           value_number(coefficients->values[i]),
                                           value_number(coefficients->standardised[i]),
                                           value_number(weights[i % length])});
    }
    free(weights);
    report_field(report, "nonzero", value_integer(nonzero));
}

static void describe_reduction(const Pipeline *pipeline, const Dataset *data, Report *report)
{
    const Prep *prep = pipeline->prep;
    if (spec_count(pipeline->spec, "select", 0) > 0 && prep->term_count > 0 &&
        !pipeline->fitted.coefficients) {
        Text names = {0};
        for (size_t t = 0; t < MIN(prep->term_count, SHOWN_COEFFICIENTS); t++) {
            text_add(&names, "%s", t > 0 ? ", " : "");
            term_name(&prep->terms[t], data, &names);
        }
        report_line(report, "selected: %s%s", text_chars(&names),
                    prep->term_count > SHOWN_COEFFICIENTS ? "..." : "");
        text_free(&names);
    }
    double unit = 0;
    for (size_t t = 0; t < prep->term_count; t++) {
        unit = fmax(unit, prep->terms[t].column.sd);
    }
    if (prep->component_count > 0 && unit > 0) {
        double kept = 0;
        double total = 0;
        for (size_t t = 0; t < prep->term_count; t++) {
            kept += t < prep->component_count ? pow(prep->components[t].sd / unit, 2) : 0;
            total += pow(prep->terms[t].column.sd / unit, 2);
        }
        report_field(report, "explained_variance", value_number(kept / total));
        report_line(report, "pca keeps %.1f%% of the variance in %zu of %zu dimensions",
                    100 * kept / total, prep->component_count, prep->term_count);
    }
}

static bool describe_model(const Pipeline *pipeline, const Dataset *data, Report *report,
                           Error *error)
{
    const Fitted *fitted = &pipeline->fitted;
    Coefficients coefficients = {0};
    if (!find_coefficients(pipeline, 0, data, &coefficients, error)) {
        return false;
    }
    describe_reduction(pipeline, data, report);
    if (data->class_count == 2) {
        const char *positive = data->classes[data->positive];
        report_field(report, "positive", value_text(positive));
        report_line(report, "The positive class is %s%s.", positive,
                    fitted->coefficients ? ": a coefficient above 0 favours it" : "");
    }
    if (coefficients.names.count > 0) {
        show_coefficients(pipeline->prep, &coefficients, report);
    }
    coefficients_free(&coefficients);
    if (fitted->leaves > 0) {
        report_field(report, "leaves", value_integer(fitted->leaves));
    }
    if (fitted->iterations > 0) {
        report_field(report, "iterations", value_integer(fitted->iterations));
    }
    if (pipeline->spec->type->describe) {
        const Design design = prep_design(pipeline->prep, data, &(Sample){0}, NULL);
        pipeline->spec->type->describe(fitted->state, &design, report);
    }
    return true;
}

bool pipeline_describe(const Pipeline *pipeline, const Dataset *data, Report *report, Error *error)
{
    Arena scratch = {0};
    const Dataset *seen = seen_features(pipeline, data, &scratch, error);
    const bool ok = seen && describe_model(pipeline, seen, report, error) &&
                    steps_describe(&pipeline->steps, data, report, error);
    arena_free(&scratch);
    outputs_describe(&pipeline->outputs, pipeline->spec, data, report);
    report_notes(report, &pipeline->fitted.notes);
    return ok;
}
