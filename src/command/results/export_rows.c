#include "command/results/export_rows.h"

#include "command/derived.h"
#include "command/resampling/scores.h"
#include "data/csv_out.h"
#include "eval/scorer.h"

#include <math.h>
#include <stdlib.h>

enum { FLUSH_BYTES = 1 << 16 };

typedef struct {
    Call *call;
    const Dataset *data;
    FILE *stream;
    CsvOut out;
    size_t lines, splits_done;
    bool probabilities, intervals;
    Error failure; /* of a write; it sticks */
} Sheet;

static bool sheet_ok(const Sheet *sheet)
{
    return sheet->failure.kind == ERROR_NONE;
}

/* Rows are numbered as in the table, from 1, whatever is filtered out. */
static void start_line(Sheet *sheet, size_t row, size_t split)
{
    csv_out_number(&sheet->out, (double)dataset_table_row(sheet->data, row) + 1);
    csv_out_number(&sheet->out, (double)split + 1);
}

static void end_line(Sheet *sheet)
{
    csv_out_end_row(&sheet->out);
    sheet->lines++;
    if (sheet->out.size >= FLUSH_BYTES && job_check(sheet->call->job, &sheet->failure)) {
        (void)csv_out_flush(&sheet->out, sheet->stream, &sheet->failure);
    }
}

static bool sheet_close(Sheet *sheet, bool ok)
{
    if (ok && !(sheet_ok(sheet) && csv_out_flush(&sheet->out, sheet->stream, &sheet->failure))) {
        *sheet->call->error = sheet->failure;
        ok = false;
    }
    csv_out_free(&sheet->out);
    report_field(sheet->call->report, "rows", value_integer(sheet->lines));
    return ok;
}

static void add_titles(Sheet *sheet, const char *const *titles)
{
    for (; *titles; titles++) {
        csv_out_text(&sheet->out, *titles);
    }
}

static void head_predictions(Sheet *sheet)
{
    const Dataset *data = sheet->data;
    add_titles(sheet, PARAM_WORDS("row", "split", "actual", "prediction"));
    if (data->task == TASK_REGRESSION) {
        csv_out_text(&sheet->out, "residual");
    }
    for (size_t k = 0; sheet->probabilities && k < data->class_count; k++) {
        char *title = text_format("p_%s", data->classes[k]);
        csv_out_text(&sheet->out, title);
        free(title);
    }
    if (sheet->intervals) {
        add_titles(sheet, data->class_count > 0 ? PARAM_WORDS("prediction_set")
                                                : PARAM_WORDS("prediction_low", "prediction_high"));
    }
    csv_out_end_row(&sheet->out);
}

static void add_prediction(Sheet *sheet, size_t row, size_t split, const Predicted *rows, size_t i)
{
    const Dataset *data = sheet->data;
    const double *prediction = rows->scores + i * dataset_width(data);
    CsvOut *out = &sheet->out;
    const size_t table_row = dataset_table_row(data, row);
    const State *state = sheet->call->state;
    const Column *target = state->table->columns[state->target.column];
    start_line(sheet, row, split);
    csv_out_cell(out, target, table_row);
    if (data->task == TASK_REGRESSION) {
        csv_out_number(out, *prediction);
        csv_out_number(out, data->target[row] - *prediction);
    } else {
        const char *name =
            data->classes[decision_class(&rows->decision, prediction, data->class_count)];
        if (target->type == COLUMN_NUMBER) {
            csv_out_number(out, strtod(name, NULL));
        } else {
            csv_out_text(out, name);
        }
    }
    for (size_t k = 0; sheet->probabilities && k < data->class_count; k++) {
        csv_out_number(out, prediction[k]);
    }
    if (rows->low) {
        csv_out_number(out, rows->low[i]);
        csv_out_number(out, rows->high[i]);
    } else if (rows->decision.has_sets) {
        Text set = {0};
        decision_write_set(&rows->decision, prediction, data, &set);
        csv_out_text(out, text_chars(&set));
        text_free(&set);
    }
    end_line(sheet);
}

static void add_split(void *self, size_t candidate, const Sample *test, const Predicted *rows)
{
    (void)candidate;
    Sheet *sheet = self;
    for (size_t i = 0; i < test->size && sheet_ok(sheet); i++) {
        add_prediction(sheet, sample_row(test, i), sheet->splits_done, rows, i);
    }
    sheet->splits_done++;
}

/* An evaluation keeps one prediction for each row, so the others take the fits again. */
static bool refit_splits(Sheet *sheet)
{
    Call *call = sheet->call;
    Study study;
    if (!call_study(call, &study)) {
        return false;
    }
    const Candidate candidate = {.spec = call->state->spec};
    study.candidates = &candidate;
    study.count = 1;
    study.training = study.intervals = false;
    study.hooks = (StudyHooks){.self = sheet, .on_predictions = add_split};
    job_begin(call->job, "predicting");
    Evaluation *evaluation = study_run_one(&study, call->job, call->error);
    const bool ok = evaluation != NULL;
    evaluation_free(evaluation);
    return ok;
}

bool export_predictions(Call *call, const char *path, FILE *stream)
{
    const Evaluation *evaluation = call_evaluation(call);
    const Dataset *data = evaluation ? call_dataset(call) : NULL;
    if (!data) {
        return false;
    }
    const Scheme *scheme = &call->state->scheme;
    Sheet sheet = {.call = call,
                   .data = data,
                   .stream = stream,
                   .probabilities = evaluation->probabilities,
                   .intervals = outputs_give_intervals(call->state->spec)};
    head_predictions(&sheet);
    const bool once_each = scheme->kind != SCHEME_BOOTSTRAP && scheme->repeats <= 1;
    for (size_t row = 0; once_each && row < data->rows && sheet_ok(&sheet); row++) {
        if (evaluation->held_out_split[row] >= 0) {
            const Predicted held = evaluation_held_out(evaluation, data, row);
            add_prediction(&sheet, row, (size_t)evaluation->held_out_split[row], &held, 0);
        }
    }
    if (!sheet_close(&sheet, once_each || refit_splits(&sheet))) {
        return false;
    }
    char *model = spec_text(call->state->spec),
         *splits = scheme_text(&call->state->scheme, call->state);
    report_line(call->report, "wrote %s: %s held-out predictions of %s under %s", path,
                number_grouped(sheet.lines).chars, model, splits);
    free(model);
    free(splits);
    return true;
}

static void add_members(Sheet *sheet, size_t split, const Sample *rows, const char *role)
{
    for (size_t i = 0; i < rows->size && sheet_ok(sheet); i++) {
        start_line(sheet, sample_row(rows, i), split);
        csv_out_text(&sheet->out, role);
        csv_out_number(&sheet->out, sample_count(rows, i));
        end_line(sheet);
    }
}

bool export_splits(Call *call, const char *path, FILE *stream)
{
    const SplitPlan *plan = call_plan(call);
    Sheet sheet = {.call = call, .data = plan ? call_dataset(call) : NULL, .stream = stream};
    if (!sheet.data) {
        return false;
    }
    add_titles(&sheet, PARAM_WORDS("row", "split", "role", "count"));
    csv_out_end_row(&sheet.out);
    const size_t count = plan_count(plan);
    for (size_t index = 0; index < count && sheet_ok(&sheet); index++) {
        Arena arena = {0};
        Split split;
        if (plan_facts(plan)->each_row) {
            add_members(&sheet, index, &(Sample){.rows = &(Row){(Row)index}, .size = 1}, "test");
        } else if (plan_split(plan, index, &arena, &split, &sheet.failure)) {
            add_members(&sheet, index, &split.train, "train");
            add_members(&sheet, index, &split.test, "test");
        }
        arena_free(&arena);
        job_advance(call->job, 1.0 / (double)count);
    }
    if (!sheet_close(&sheet, true)) {
        return false;
    }
    char *splits = scheme_text(&call->state->scheme, call->state);
    report_line(call->report, "wrote %s: the %s split%s of %s", path, number_grouped(count).chars,
                text_plural(count), splits);
    free(splits);
    return true;
}
