/* Reading a design's values and names. */
#include "model/prep/steps.h"

#include "num/vector.h"

#include <math.h>
#include <string.h>

const DesignColumn *design_column(const Design *design, size_t column)
{
    const Prep *prep = design->prep;
    return prep->component_count > 0 ? &prep->components[column] : &prep->terms[column].column;
}

bool design_pools_levels(const Design *design)
{
    bool pools = false;
    for (size_t f = 0; f < design->prep->feature_count; f++) {
        pools |= design->prep->encoders[f].pools;
    }
    return pools;
}

bool design_keeps_missing(const Design *design, size_t column)
{
    const DesignColumn *about = design_column(design, column);
    bool keeps = about->kind == DESIGN_NUMBER && isnan(about->fill);
    const Term *term = &design->prep->terms[column];
    for (size_t k = 0; about->kind == DESIGN_PRODUCT && k < term->degree; k++) {
        keeps |= isnan(design->prep->encoders[term->factors[k]].fill);
    }
    return keeps;
}

RowRun run_widened(const RowRun *run)
{
    if (!run->rows || run->count == 0) {
        return *run;
    }
    const size_t span = (size_t)run->rows[run->count - 1] - run->rows[0] + 1;
    return span <= WIDENING_LIMIT * run->count ? (RowRun){NULL, run->rows[0], span} : *run;
}

const double *term_in_place(const Design *design, const Term *term, const RowRun *run)
{
    if (run->rows || term->column.kind != DESIGN_NUMBER) {
        return NULL;
    }
    const Feature *feature = &design->data->features[term->column.feature];
    return feature->has_missing ? NULL : feature->values + run->first;
}

VECTORISED static void read_numbers(const double *values, const RowRun *run, double fill,
                                    double shift, double *out)
{
    const size_t count = run->count;
    const Row *rows = run->rows;
    if (rows) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            const double value = values[rows[i]];
            out[i] = (isnan(value) ? fill : value) - shift;
        }
        return;
    }
    values += run->first;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = (isnan(values[i]) ? fill : values[i]) - shift;
    }
}

/* high + low, times the factor. What rounding takes from `high` is kept in `low`. */
VECTORISED static void multiply_exactly(double *high, double *low, const double *factor,
                                        size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double product = high[i] * factor[i];
        low[i] = low[i] * factor[i] + fma(high[i], factor[i], -product);
        high[i] = product;
    }
}

/* In twice the precision, since high powers and timestamps lose their meaning in the last bits. */
static void read_product(const Design *design, const Term *term, const RowRun *run, double shift,
                         double *out)
{
    double factor[TERM_BLOCK];
    double low[TERM_BLOCK];
    memset(low, 0, run->count * sizeof *low);
    for (size_t k = 0; k < term->degree; k++) {
        const size_t feature = term->factors[k];
        if (k < 2 || feature != term->factors[k - 1]) {
            read_numbers(design->data->features[feature].values, run,
                         design->prep->encoders[feature].fill, 0, k == 0 ? out : factor);
        }
        if (k > 0) {
            multiply_exactly(out, low, factor, run->count);
        }
    }
    vector_shift(-shift, out, run->count);
    vector_axpy(1, low, out, run->count);
}

void read_slots(const Design *design, size_t feature, const RowRun *run, int16_t *out)
{
    const Encoder *encoder = &design->prep->encoders[feature];
    const int32_t *codes = design->data->features[feature].codes;
    const int16_t *slots = encoder->slots;
    const size_t known = encoder->code_count;
    const RowRun rows = *run;
    for (size_t i = 0; i < rows.count; i++) {
        const size_t at = level_slot(codes[rows.rows ? rows.rows[i] : rows.first + i]);
        out[i] = slots[at < known ? at : 0];
    }
}

VECTORISED static void widen_slots(const int16_t *slots, size_t count, const Term *term,
                                   double shift, double *out)
{
    const bool indicator = term->column.kind == DESIGN_INDICATOR;
    const int16_t own = (int16_t)term->slot;
    const double unseen = indicator ? term->column.fill : -1;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const int value = indicator ? slots[i] == own : slots[i];
        out[i] = (slots[i] < 0 ? unseen : value) - shift;
    }
}

void term_read_raw(const Design *design, const Term *term, const RowRun *run, double shift,
                   double *out)
{
    const DesignColumn *column = &term->column;
    if (column->kind == DESIGN_NUMBER) {
        read_numbers(design->data->features[column->feature].values, run, column->fill, shift, out);
    } else if (column->kind == DESIGN_PRODUCT) {
        read_product(design, term, run, shift, out);
    } else {
        int16_t slots[TERM_BLOCK];
        read_slots(design, column->feature, run, slots);
        widen_slots(slots, run->count, term, shift, out);
    }
}

VECTORISED static void divide(double *values, size_t count, double divisor)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] /= divisor;
    }
}

size_t count_indicators(const Term *terms, size_t most)
{
    size_t count = 0;
    while (count < most && terms[count].column.kind == DESIGN_INDICATOR &&
           terms[count].column.feature == terms[0].column.feature) {
        count++;
    }
    return count;
}

/* A block's piece of a column is too short for the CPU to learn to fetch ahead by itself.
 * Inline, or GCC drops the call as one without effect. */
ALWAYS_INLINE void fetch_ahead(const Design *design, const Term *term, const RowRun *run)
{
    const RowRun span = run_widened(run);
    if (!span.rows && term->column.kind == DESIGN_NUMBER) {
        const double *values = design->data->features[term->column.feature].values + span.first;
        for (size_t i = 0; i < span.count; i += CACHE_LINE / sizeof *values) {
            __builtin_prefetch(values + i);
        }
    }
}

/* A category's levels are looked up once for all its indicators. */
static void read_terms(const Design *design, const Term *terms, size_t count, const RowRun *run,
                       double *out, size_t stride)
{
    for (size_t t = 0; t < count;) {
        const DesignColumn *column = &terms[t].column;
        const size_t end = t + count_indicators(terms + t, count - t);
        if (end == t) {
            if (t + 2 < count) {
                fetch_ahead(design, &terms[t + 2], run);
            }
            term_read_raw(design, &terms[t], run, column->shift, out + t * stride);
            if (column->scale != 1) {
                divide(out + t * stride, run->count, column->scale);
            }
            t++;
            continue;
        }
        int16_t slots[TERM_BLOCK];
        read_slots(design, column->feature, run, slots);
        for (; t < end; t++) {
            widen_slots(slots, run->count, &terms[t], 0, out + t * stride);
        }
    }
}

/* Not by BLAS, whose rounding depends on a row's place: equal rows must get equal values. */
static void read_components(const Design *design, size_t first, size_t count, const RowRun *run,
                            double *out, size_t stride)
{
    const Prep *prep = design->prep;
    double values[TERM_BLOCK];
    for (size_t k = 0; k < count; k++) {
        vector_fill(0, out + k * stride, run->count);
    }
    for (size_t t = 0; t < prep->term_count; t++) {
        read_terms(design, &prep->terms[t], 1, run, values, 0);
        vector_shift(-prep->terms[t].column.mean, values, run->count);
        for (size_t k = 0; k < count; k++) {
            vector_axpy(prep->loadings[(first + k) * prep->term_count + t], values,
                        out + k * stride, run->count);
        }
    }
}

void design_read_columns(const Design *design, size_t first_column, size_t columns, size_t first,
                         size_t count, double *out, size_t stride)
{
    const RowRun all = sample_run(&design->sample, first, count);
    for (size_t at = 0; at < count; at += TERM_BLOCK) {
        const RowRun run = run_part(&all, at, TERM_BLOCK);
        if (design->prep->component_count > 0) {
            read_components(design, first_column, columns, &run, out + at, stride);
        } else {
            read_terms(design, design->prep->terms + first_column, columns, &run, out + at, stride);
        }
    }
}

void design_read_column(const Design *design, size_t column, size_t first, size_t count,
                        double *out)
{
    design_read_columns(design, column, 1, first, count, out, 0);
}

void design_read_block(const Design *design, size_t first, size_t count, double *out, size_t stride)
{
    design_read_columns(design, 0, design->columns, first, count, out, stride);
}

void design_read_rows(const Design *design, size_t first, size_t count, double *out)
{
    enum { ROWS = 128, COLUMNS = 32 };
    double tile[COLUMNS * ROWS];
    const size_t width = design->columns;
    for (size_t row = 0; row < count; row += ROWS) {
        const size_t rows = MIN(ROWS, count - row);
        for (size_t column = 0; column < width; column += COLUMNS) {
            const size_t columns = MIN(COLUMNS, width - column);
            design_read_columns(design, column, columns, first + row, rows, tile, ROWS);
            for (size_t i = 0; i < rows; i++) {
                for (size_t c = 0; c < columns; c++) {
                    out[(row + i) * width + column + c] = tile[c * ROWS + i];
                }
            }
        }
    }
}

void design_read_response(const Design *design, size_t first, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = design->data->response[sample_row(&design->sample, first + i)];
    }
}

ResponseScale design_standardise_response(const Design *design, double *out)
{
    const Sample *sample = &design->sample;
    const double total = fit_weight_total(design->data, sample);
    design_read_response(design, 0, sample->size, out);
    const double pivot = out[0];
    vector_shift(-pivot, out, sample->size);
    const double unit = vector_max_abs(out, sample->size);
    if (unit == 0) {
        return (ResponseScale){pivot, 0};
    }
    divide(out, sample->size, unit);
    double mean = 0;
    for (size_t i = 0; i < sample->size; i++) {
        mean += design_weight(design, i) * out[i];
    }
    mean /= total;
    vector_shift(-mean, out, sample->size);
    double squares = 0;
    for (size_t i = 0; i < sample->size; i++) {
        squares += design_weight(design, i) * out[i] * out[i];
    }
    const double sd = sqrt(squares / total);
    divide(out, sample->size, sd);
    return (ResponseScale){pivot + mean * unit, sd * unit};
}

static void name_level(const Feature *feature, int32_t level, Text *text)
{
    text_add(text, "%s",
             level >= 0              ? feature->levels[level]
             : level == CODE_MISSING ? "(missing)"
                                     : "(other)");
}

void term_name(const Term *term, const Dataset *data, Text *text)
{
    if (term->column.kind != DESIGN_PRODUCT) {
        const Feature *feature = &data->features[term->column.feature];
        text_add(text, "%s", feature->name);
        if (term->column.kind == DESIGN_INDICATOR) {
            text_add(text, "=");
            name_level(feature, term->column.level, text);
        }
        return;
    }
    for (size_t k = 0, power; k < term->degree; k += power) {
        power = 1;
        while (k + power < term->degree && term->factors[k + power] == term->factors[k]) {
            power++;
        }
        text_add(text, "%s%s", k > 0 ? "*" : "", data->features[term->factors[k]].name);
        if (power > 1) {
            text_add(text, "^%zu", power);
        }
    }
}

void design_name_column(const Design *design, size_t column, Text *text)
{
    if (design->prep->component_count > 0) {
        text_add(text, "pc%zu", column + 1);
    } else {
        term_name(&design->prep->terms[column], design->data, text);
    }
}

void design_name_level(const Design *design, size_t column, size_t level, Text *text)
{
    const size_t feature = design_column(design, column)->feature;
    name_level(&design->data->features[feature],
               encoder_level(&design->prep->encoders[feature], level), text);
}
