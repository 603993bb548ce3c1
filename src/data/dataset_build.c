#include "data/dataset_build.h"

#include "base/param.h"
#include "base/tasks.h"
#include "data/distinct.h"
#include "data/timeline.h"

#include <stdlib.h>
#include <strings.h>

bool target_equal(const Target *a, const Target *b)
{
    return a->column == b->column && a->task == b->task &&
           a->costs.false_alarm == b->costs.false_alarm && a->costs.miss == b->costs.miss &&
           a->weight == b->weight && a->exposure == b->exposure && a->transform == b->transform &&
           text_equal(a->positive, b->positive);
}

bool target_check_weights(const Column *column, const Sample *rows, const char *role, Error *error)
{
    if (column->type != COLUMN_NUMBER) {
        return FAIL(error,
                    "%s= needs numbers, but '%s' is not of numbers; try `type %s number` first",
                    role, column->name, column->name);
    }
    for (size_t i = 0; i < rows->size; i++) {
        const double value = column->values[sample_row(rows, i)];
        if (value < 0) {
            return FAIL(error,
                        "%s= cannot be negative, but '%s' has %s; `filter` those rows out, or "
                        "choose another column",
                        role, column->name, number_rounded(value, 4).chars);
        }
        if (value > 1e100 || (value > 0 && value < 1e-100)) {
            return FAIL(
                error,
                "%s= takes 0, or 1e-100 to 1e100, but '%s' has %s; `derive` a rescaled column",
                role, column->name, number_rounded(value, 4).chars);
        }
    }
    return true;
}

static bool is_among_ignoring_case(const char *name, const char *const *words)
{
    while (*words && strcasecmp(name, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

/* 1 says yes only beside a no: of 1 and 2, either may be meant. */
size_t target_default_positive(char *const names[2], const size_t sizes[2])
{
    int votes[2];
    for (size_t k = 0; k < 2; k++) {
        votes[k] =
            is_among_ignoring_case(names[k], PARAM_WORDS("true", "yes", "positive", "pos", "+")) -
            is_among_ignoring_case(
                names[k], PARAM_WORDS("0", "-1", "false", "no", "negative", "neg", "none", "-")) +
            (is_among_ignoring_case(names[k], PARAM_WORDS("y")) &&
             is_among_ignoring_case(names[!k], PARAM_WORDS("n"))) +
            (is_among_ignoring_case(names[k], PARAM_WORDS("t")) &&
             is_among_ignoring_case(names[!k], PARAM_WORDS("f")));
    }
    return votes[0] != votes[1] ? votes[1] > votes[0] : sizes[1] <= sizes[0];
}

typedef struct {
    const DatasetRequest *request;
    const Column *target;
    Dataset *data;
    Feature *features;
    Sample rows; /* of the table */
    Strings *notes;
    Job *job;
    Error *error;
} DatasetBuilder;

static bool choose_features(DatasetBuilder *builder)
{
    const Table *table = builder->request->table;
    Dataset *data = builder->data;
    data->features = builder->features = ARENA_ARRAY(&data->arena, Feature, table->column_count);
    if (!arena_ok(&data->arena, builder->error)) {
        return false;
    }
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c];
        if (builder->request->is_feature[c]) {
            builder->features[data->feature_count++] =
                (Feature){.name = column->name,
                          .column = c,
                          .values = column->values,
                          .codes = column->codes,
                          .levels = column->levels,
                          .level_count = column->level_count,
                          .has_missing = column->missing > 0,
                          .is_date = column->type == COLUMN_DATE,
                          .is_text = column->type == COLUMN_TEXT};
        }
    }
    return true;
}

/* Drops the rows where `column` is missing, and returns how many there were. */
static size_t drop_missing(const Column *column, Row *rows, size_t *count)
{
    const size_t before = *count;
    if (column->missing > 0) {
        *count = 0;
        for (size_t i = 0; i < before; i++) {
            rows[*count] = rows[i];
            *count += !column_is_missing(column, rows[i]);
        }
    }
    return before - *count;
}

static void add_cause(Text *causes, size_t count, const char *cause)
{
    if (count > 0) {
        text_add(causes, "%s%s %s", causes->length ? ", " : "", number_grouped(count).chars, cause);
    }
}

/* A row without a weight or an exposure, or with one of 0, tells nothing. */
static bool drop_weightless(const DatasetBuilder *builder, size_t index, const char *role,
                            Row *rows, size_t *count, Text *causes)
{
    if (index == NO_COLUMN) {
        return true;
    }
    const Column *column = builder->request->table->columns[index];
    if (!target_check_weights(column, &(Sample){.rows = rows, .size = *count}, role,
                              builder->error)) {
        return false;
    }
    const size_t missing = drop_missing(column, rows, count);
    const size_t before = *count;
    *count = 0;
    for (size_t i = 0; i < before; i++) {
        rows[*count] = rows[i];
        *count += column->values[rows[i]] > 0;
    }
    const size_t sizes[] = {missing, before - *count};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        char *cause = text_format("whose %s is %s", role, k == 0 ? "missing" : "0");
        add_cause(causes, sizes[k], cause);
        free(cause);
    }
    return true;
}

static bool choose_rows(DatasetBuilder *builder)
{
    const DatasetRequest *request = builder->request;
    const size_t total = request->table->rows;
    Dataset *data = builder->data;
    Row *rows = ARENA_ARRAY(&data->arena, Row, total);
    if (!arena_ok(&data->arena, builder->error)) {
        return false;
    }
    size_t count = 0, sealed = 0, incomplete = 0;
    for (size_t row = 0; row < total; row++) {
        const bool hidden = request->sealed && request->sealed->values[row] == 1;
        sealed += hidden;
        rows[count] = (Row)row;
        count += !hidden && (!request->filter || request->filter->values[row] == 1);
    }
    Text causes = {0};
    add_cause(&causes, sealed, "sealed");
    add_cause(&causes, total - sealed - count, "filtered out");
    add_cause(&causes, drop_missing(builder->target, rows, &count), "without a target");
    if (!drop_weightless(builder, request->target->weight, "weight", rows, &count, &causes) ||
        !drop_weightless(builder, request->target->exposure, "exposure", rows, &count, &causes)) {
        text_free(&causes);
        return false;
    }
    if (request->structure.kind == STRUCTURE_TIME) {
        add_cause(&causes,
                  drop_missing(request->table->columns[request->structure.column], rows, &count),
                  "without a time");
    }
    for (size_t f = 0; request->drop_incomplete && f < data->feature_count; f++) {
        if (data->features[f].values) {
            incomplete +=
                drop_missing(request->table->columns[data->features[f].column], rows, &count);
        }
    }
    add_cause(&causes, incomplete, "incomplete (impute=drop)");
    if (count < 2) {
        error_set(builder->error, "%s in use%s%s; a model needs at least 2",
                  count ? "only 1 row is" : "no rows are", causes.length ? ": " : "",
                  text_chars(&causes));
    } else if (count < total) {
        strings_add(builder->notes, "%s of %s rows are in use: %s", number_grouped(count).chars,
                    number_grouped(total).chars, text_chars(&causes));
    }
    text_free(&causes);
    data->rows = count;
    data->table_rows = count < total ? rows : NULL;
    builder->rows = (Sample){.rows = data->table_rows, .size = count};
    return count >= 2;
}

/* The column's own array if every row is in use. */
static const double *values_in_use(DatasetBuilder *builder, const Column *column)
{
    const Sample *rows = &builder->rows;
    if (!rows->rows) {
        return column->values;
    }
    const double *values = sample_values(rows, column->values, &builder->data->arena);
    return arena_ok(&builder->data->arena, builder->error) ? values : NULL;
}

typedef struct {
    const DatasetBuilder *builder;
    void **copies; /* [feature] */
} FeatureCopies;

static bool gather_feature(void *context, size_t index, Error *error)
{
    const FeatureCopies *work = context;
    Feature *feature = &work->builder->features[index];
    const Sample rows = work->builder->rows;
    bool missing = false;
    if (feature->values) {
        double *values = work->copies[index];
        for (size_t i = 0; i < rows.size; i++) {
            values[i] = feature->values[rows.rows[i]];
            missing |= isnan(values[i]) != 0;
        }
        feature->values = values;
    } else {
        int32_t *codes = work->copies[index];
        for (size_t i = 0; i < rows.size; i++) {
            codes[i] = feature->codes[rows.rows[i]];
            missing |= codes[i] < 0;
        }
        feature->codes = codes;
    }
    feature->has_missing = missing;
    return job_check(work->builder->job, error);
}

static bool gather_features(DatasetBuilder *builder)
{
    Dataset *data = builder->data;
    if (!data->table_rows) {
        return true;
    }
    if (!mem_admit((double)data->rows * (double)data->feature_count * sizeof(double),
                   "a copy of the rows in use", builder->error)) {
        return false;
    }
    FeatureCopies work = {builder, ARENA_ARRAY(&data->arena, void *, data->feature_count)};
    for (size_t f = 0; work.copies && f < data->feature_count; f++) {
        const size_t size = data->features[f].values ? sizeof(double) : sizeof(int32_t);
        work.copies[f] = arena_array(&data->arena, data->rows, size);
    }
    return arena_ok(&data->arena, builder->error) &&
           tasks_run(builder->job, data->feature_count, gather_feature, &work, builder->error);
}

bool target_check_transform(Transform transform, const char *name, double least, Error *error)
{
    const bool plain = transform == TRANSFORM_LOG;
    return transform == TRANSFORM_NONE || !(least <= (plain ? 0 : -1)) ||
           FAIL(error, "transform=%s needs a target above %s, but '%s' goes down to %s; %s",
                transform_names[transform], plain ? "0" : "-1", name,
                number_rounded(least, 4).chars,
                least > -1 ? "use transform=log1p" : "`filter` those rows out, or go without it");
}

static bool transform_target(DatasetBuilder *builder)
{
    Dataset *data = builder->data;
    double *logs = ARENA_ARRAY(&data->arena, double, data->rows);
    if (!arena_ok(&data->arena, builder->error)) {
        return false;
    }
    data->response = logs;
    data->transform = builder->request->target->transform;
    double least = INFINITY;
    for (size_t i = 0; i < data->rows; i++) {
        least = MIN(least, data->target[i]);
        logs[i] = data->transform == TRANSFORM_LOG ? log(data->target[i]) : log1p(data->target[i]);
    }
    return target_check_transform(data->transform, data->target_name, least, builder->error);
}

static bool fill_numbers(DatasetBuilder *builder)
{
    Dataset *data = builder->data;
    data->target = data->response = values_in_use(builder, builder->target);
    if (!data->target) {
        return false;
    }
    size_t alike = 1;
    while (alike < data->rows && data->target[alike] == data->target[0]) {
        alike++;
    }
    if (alike == data->rows) {
        return FAIL(builder->error,
                    "the target '%s' is constant, %s on every row in use; choose another with "
                    "`target`%s",
                    data->target_name, number_exact(data->target[0]).chars,
                    builder->request->filter ? ", or widen the filter" : "");
    }
    return !builder->request->target->transform || transform_target(builder);
}

static bool find_positive(DatasetBuilder *builder)
{
    Dataset *data = builder->data;
    const char *wanted = builder->request->target->positive;
    size_t *sizes = dataset_class_sizes(data);
    data->positive = data->class_count == 2 ? target_default_positive(data->classes, sizes)
                                            : data->class_count - 1;
    free(sizes);
    for (size_t k = 0; wanted && k < data->class_count; k++) {
        if (text_equal(data->classes[k], wanted)) {
            data->positive = k;
            return true;
        }
    }
    return !wanted || FAIL(builder->error,
                           "no row in use has the positive class '%s'; run `target` again with "
                           "another positive=",
                           wanted);
}

static bool fill_classes(DatasetBuilder *builder)
{
    Dataset *data = builder->data;
    Error *error = builder->error;
    Distinct classes;
    if (!distinct_values(builder->target, &builder->rows, CLASS_LIMIT, &data->arena, &classes,
                         error)) {
        return false;
    }
    if (classes.count > CLASS_LIMIT) {
        return FAIL(error, "the target '%s' has more classes than the limit of %s; %s",
                    data->target_name, number_grouped(CLASS_LIMIT).chars,
                    builder->target->values ? "use `task=regression`, or choose another `target`"
                                            : "choose another with `target`");
    }
    double *numbers = ARENA_ARRAY(&data->arena, double, data->rows);
    data->classes = distinct_names(&classes, builder->target, &data->arena, error);
    if (!data->classes) {
        return false;
    }
    if (classes.count < 2) {
        return FAIL(
            error,
            "the target '%s' has only one class, '%s', among the rows in use; choose another "
            "with `target`%s",
            data->target_name, data->classes[0],
            builder->request->filter ? ", or widen the filter" : "");
    }
    for (size_t i = 0; i < data->rows; i++) {
        numbers[i] = classes.codes[i];
    }
    data->target = data->response = numbers;
    data->class_count = classes.count;
    data->costs = classes.count == 2 ? builder->request->target->costs : (Costs){0};
    return find_positive(builder);
}

/* A count over an exposure is a rate, which is as certain as the exposure is long. */
static bool fill_weights(DatasetBuilder *builder)
{
    const Target *target = builder->request->target;
    Column *const *columns = builder->request->table->columns;
    Dataset *data = builder->data;
    data->fit_scale = 1;
    if (target->weight != NO_COLUMN) {
        data->fit_weights = data->weights = values_in_use(builder, columns[target->weight]);
    }
    if (target->exposure == NO_COLUMN) {
        return arena_ok(&data->arena, builder->error);
    }
    data->exposure = values_in_use(builder, columns[target->exposure]);
    double *rates = ARENA_ARRAY(&data->arena, double, data->rows);
    double *products = ARENA_ARRAY(&data->arena, double, data->rows);
    if (!arena_ok(&data->arena, builder->error)) {
        return false;
    }
    for (size_t row = 0; row < data->rows; row++) {
        rates[row] = data->target[row] / data->exposure[row];
        products[row] = dataset_weight(data, row) * data->exposure[row];
    }
    data->response = rates;
    data->fit_weights = products;
    return true;
}

static bool fill_structure(DatasetBuilder *builder)
{
    const DatasetRequest *request = builder->request;
    if (request->structure.kind == STRUCTURE_GROUP) {
        const Column *column = request->table->columns[request->structure.column];
        size_t unknown = 0;
        for (size_t i = 0; column->missing > 0 && i < builder->rows.size; i++) {
            unknown += column_is_missing(column, sample_row(&builder->rows, i));
        }
        if (unknown > 1) {
            strings_add(builder->notes, "the %s rows where '%s' is missing count as one group",
                        number_grouped(unknown).chars, column->name);
        }
    }
    return structure_apply(&request->structure, request->table, request->target->column,
                           &builder->rows, builder->data, builder->error) &&
           timeline_attach(builder->data, request->table, request->is_feature,
                           request->target->column, &request->structure, builder->error);
}

static bool fill_parts(DatasetBuilder *builder)
{
    if (builder->request->part_column == NO_COLUMN) {
        return true;
    }
    Dataset *data = builder->data;
    const Column *column = builder->request->table->columns[builder->request->part_column];
    Distinct parts;
    if (!distinct_values(column, &builder->rows, SIZE_MAX, &data->arena, &parts, builder->error)) {
        return false;
    }
    data->parts = parts.codes;
    data->part_count = parts.count;
    data->part_names = distinct_names(&parts, column, &data->arena, builder->error);
    return data->part_names != NULL;
}

Dataset *dataset_build(const DatasetRequest *request, Strings *notes, Job *job, Error *error)
{
    Dataset *data = mem_small(1, sizeof *data);
    DatasetBuilder builder = {.request = request,
                              .target = request->table->columns[request->target->column],
                              .data = data,
                              .notes = notes,
                              .job = job,
                              .error = error};
    data->task = request->target->task;
    data->target_name = builder.target->name;
    if (choose_features(&builder) && choose_rows(&builder) &&
        (data->task == TASK_REGRESSION ? fill_numbers(&builder) : fill_classes(&builder)) &&
        fill_weights(&builder) && gather_features(&builder) && fill_structure(&builder) &&
        fill_parts(&builder)) {
        return data;
    }
    dataset_free(data);
    return NULL;
}
