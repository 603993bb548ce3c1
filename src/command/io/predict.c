#include "command/derived.h"
#include "command/io/history_notes.h"
#include "command/io/options.h"
#include "command/resampling/scores.h"
#include "data/read/infer.h"
#include "data/read/number.h"
#include "eval/predict_file.h"
#include "pipeline/io/lagged.h"
#include "pipeline/io/missing_shift.h"
#include "pipeline/io/model_file.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { COLUMNS_NOTED = 3 };

static const ParamSpec model_option = {.name = "model",
                                       .kind = PARAM_PATH,
                                       .help = "a file from `save model`; else the current model"};
static const ParamSpec out_option = {
    .name = "out", .kind = PARAM_PATH, .help = "where to write the rows with their predictions"};

/* As in training, a few invalid cells are missing. Many mean that the column is not what it was. */
static bool check_invalid_cells(Call *call, const SchemaMatch *match, const FilePredictions *result)
{
    size_t noted = 0;
    for (size_t c = 0; c < result->column_count; c++) {
        const SchemaColumn *column = &match->trained->columns[c];
        const Conversion *conversion = &result->conversions[c];
        if (conversion->invalid == 0) {
            continue;
        }
        const size_t fitting = result->rows - result->missing[c];
        const bool tolerated = !column->needed || fitting >= 9 * conversion->invalid ||
                               (column->like.format.forced && column->like.type == COLUMN_NUMBER);
        char *invalid = describe_invalid(conversion, column->like.type);
        if (!tolerated) {
            error_set(call->error, "%s: in '%s', %s; %s, or mark them as missing with na=",
                      origin_name(match->reader->origin), column->like.name, invalid,
                      column->like.type == COLUMN_DATE ? "write them as 2024-01-31"
                                                       : "mend such cells");
        } else if (noted++ < COLUMNS_NOTED) {
            report_note(call->report, "in '%s', %s; read as missing", column->like.name, invalid);
        }
        free(invalid);
        if (!tolerated) {
            return false;
        }
    }
    return true;
}

static void note_novel(Report *report, const Dataset *shape, const FilePredictions *result,
                       bool levels)
{
    const size_t rows = levels ? result->unseen : result->outside;
    report_field(report, levels ? "unseen" : "outside", value_integer(rows));
    size_t total = 0;
    for (size_t f = 0; f < shape->feature_count; f++) {
        total += result->novel[f] > 0 && !shape->features[f].values == levels;
    }
    Text list = {0};
    for (size_t f = 0, position = 0; f < shape->feature_count; f++) {
        if (result->novel[f] > 0 && !shape->features[f].values == levels) {
            text_add_listed(&list, shape->features[f].name, position++, total);
        }
    }
    if (rows > 0) {
        report_note(
            report, "%s row%s %s, in %s", number_grouped(rows).chars, rows == 1 ? " has" : "s have",
            levels ? "a level that training did not see" : "a value beyond the training range",
            text_chars(&list));
    }
    text_free(&list);
}

static void note_empty_columns(Report *report, const TrainedModel *trained,
                               const FilePredictions *result)
{
    size_t noted = 0;
    for (size_t c = 0; c < result->column_count && result->rows > 0; c++) {
        if (trained->columns[c].needed && !trained->columns[c].past_only &&
            result->missing[c] == result->rows && noted++ < COLUMNS_NOTED) {
            report_note(report, "'%s' is missing on every row", trained->columns[c].like.name);
        }
    }
}

static void note_imputed(Report *report, const SchemaMatch *match, const FilePredictions *result)
{
    const Dataset *shape = &match->trained->shape;
    Strings risen = {};
    for (size_t f = 0; f < shape->feature_count; f++) {
        const size_t missing = result->missing[shape->features[f].column];
        if (missing_has_risen(match->missing_shares[f], missing, result->rows)) {
            strings_add(&risen, "%s (%s%%)", shape->features[f].name,
                        number_rounded(100 * (double)missing / (double)result->rows, 3).chars);
        }
    }
    Text list = {};
    for (size_t i = 0; i < risen.count; i++) {
        text_add_listed(&list, risen.items[i], i, risen.count);
    }
    report_field(report, "imputed", value_integer(result->imputed));
    if (result->imputed > 0) {
        report_note(report, "%s row%s imputed values where training seldom needed them, in %s",
                    number_grouped(result->imputed).chars, result->imputed == 1 ? " has" : "s have",
                    text_chars(&list));
    }
    text_free(&list);
    strings_free(&risen);
}

static void note_marks(Report *report, const SchemaMatch *match, const FilePredictions *result)
{
    const FileLayout *layout = &match->reader->layout;
    size_t noted = 0;
    for (size_t c = 0; c < result->column_count && !layout->hints.given; c++) {
        const size_t field = match->fields[c];
        if (field == NO_COLUMN || match->reader->plan.fields[field].as != READ_NUMBER) {
            continue;
        }
        const Evidence *head = &layout->fields[field].head;
        const bool doubtful =
            evidence_judge_numbers(head, &layout->hints).doubtful ||
            (result->conversions[c].notation & NUMBER_GROUPED && !evidence_mark(head));
        if (doubtful && noted++ < COLUMNS_NOTED) {
            report_note(report, "'%s' is read with a decimal %s; decimal= overrules that",
                        layout->fields[field].name,
                        match->reader->plan.fields[field].format.decimal == ',' ? "comma"
                                                                                : "point");
        }
    }
}

static void report_metrics(Report *report, const Dataset *shape, const Metric *leading,
                           const Metric *chosen, const FilePredictions *result)
{
    static const GridColumn columns[] = {{.key = "metric", .title = ""},
                                         {.key = "test", .title = "test"}};
    Grid *grid = report_grid(report, "metrics", GRID_KEYED, columns, COUNT_OF(columns));
    for (int shown = 1; shown >= 0; shown--) {
        grid->text_rows = grid->rows;
        for (size_t m = 0; metrics[m]; m++) {
            if (metric_suits(metrics[m], shape->task) &&
                (!metrics[m]->specialised || metrics[m] == leading || metrics[m] == chosen ||
                 (m == METRIC_BIAS && leading->id == METRIC_DEVIANCE) ||
                 ((m == METRIC_COST || metrics[m]->basis == FROM_BOUNDS) &&
                  !isnan(result->scores[m]))) == shown) {
                grid_add_row(
                    grid, (Value[]){value_text(metrics[m]->name), value_number(result->scores[m])});
            }
        }
    }
    if (shape->class_count == 2) {
        report_line(report, "The positive class is %s.", shape->classes[shape->positive]);
    }
    report_field(report, "scored", value_integer(result->scored));
    const size_t unknown = result->rows - result->scored - result->new_classes;
    if (unknown > 0) {
        report_note(report, "the scores leave out %s row%s without a value of '%s'",
                    number_grouped(unknown).chars, text_plural(unknown), shape->target_name);
    }
    if (result->ranks_dropped) {
        report_note(report,
                    "with so many rows, scores that need all of them in memory are left out");
    }
}

static void report_preview(Report *report, const Dataset *shape, const FilePredictions *result)
{
    static const GridColumn columns[] = {
        {.key = "line", .title = "line"},
        {.key = "prediction", .title = "prediction"},
        {.key = "probability", .title = "probability"},
        {.key = "low", .title = "low"},
        {.key = "high", .title = "high"},
    };
    Grid *grid = report_grid(report, "preview", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t row = 0; row < MIN(result->rows, PREVIEW_ROWS); row++) {
        const PreviewRow *at = &result->preview[row];
        const Value prediction = shape->class_count > 0
                                     ? value_text(shape->classes[(size_t)at->prediction])
                                     : value_number(at->prediction);
        grid_add_row(grid,
                     (Value[]){value_integer(at->line), prediction, value_number(at->probability),
                               value_number(at->low), value_number(at->high)});
    }
    if (result->rows > PREVIEW_ROWS) {
        report_line(report, "those are the first %d; out=FILE writes them all", PREVIEW_ROWS);
    }
}

static void report_predictions(Call *call, const SchemaMatch *match, const FilePredictions *result)
{
    Report *report = call->report;
    const TrainedModel *trained = match->trained;
    const Dataset *shape = &trained->shape;
    const char *out = call_option(call, "out")->text;
    char *model = spec_text(trained->pipeline->spec);
    const Loss loss = spec_loss(trained->pipeline->spec);
    const Metric *metric =
        costs_are_set(&shape->costs) ? metrics[METRIC_COST] : metric_default(shape->task, &loss);
    Text line = {0};
    text_add(&line, "predicted %s for %s row%s with ", shape->target_name,
             number_grouped(result->rows).chars, text_plural(result->rows));
    spec_format_label(trained->pipeline->spec, &line);
    if (result->scored > 0) {
        text_add(&line, ": %s %s", metric->name, score_text(result->scores[metric->id]).chars);
    }
    report_line(report, "%s%s%s", text_chars(&line), out ? "; wrote " : "",
                out ? outfile_name(out) : "");
    report_field(report, "rows", value_integer(result->rows));
    report_field(report, "model", value_text(model));
    report_field(report, "model_file", value_text(call_option(call, "model")->text));
    report_field(report, "target", value_text(shape->target_name));
    if (shape->class_count == 2) {
        report_field(report, "positive", value_text(shape->classes[shape->positive]));
    }
    report_field(report, "features", value_integer(shape->feature_count));
    report_field(report, "metric", value_text(metric->name));
    report_field(report, "training_rows", value_integer(trained->training_rows));
    text_free(&line);
    free(model);

    reader_add_notes(match->reader, &report->notes);
    note_marks(report, match, result);
    report_history(report, match, result);
    note_novel(report, shape, result, true);
    note_novel(report, shape, result, false);
    note_imputed(report, match, result);
    note_empty_columns(report, trained, result);
    if (result->new_classes > 0) {
        report_note(report,
                    "the scores leave out %s row%s of a class that the model cannot predict",
                    number_grouped(result->new_classes).chars, text_plural(result->new_classes));
    }
    if (result->unexposed > 0) {
        report_note(report, "%s row%s no prediction, as the exposure '%s' is missing",
                    number_grouped(result->unexposed).chars,
                    result->unexposed == 1 ? " has" : "s have",
                    trained->columns[trained->exposure].like.name);
    }
    if (result->scored > 0 && trained->weight != NO_COLUMN) {
        const char *name = trained->columns[trained->weight].like.name;
        report_field(report, "weighted", value_bool(match->has_weight));
        if (match->has_weight) {
            report_line(report, "Scores are weighted by %s.", name);
        } else {
            report_note(report, "these scores are unweighted, as the file lacks the weight '%s'",
                        name);
        }
    }
    if (result->scored > 0) {
        report_metrics(report, shape, metric, call->state->options.metric, result);
    }
    if (!out && result->rows > 0) {
        report_preview(report, shape, result);
    }
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool open_output(Call *call, OutFile *file)
{
    const char *out = call_option(call, "out")->text;
    const char *model = call_option(call, "model")->text;
    if (out && model && is_same_file(out, model)) {
        return FAIL(call->error, "out= would overwrite the model '%s'; choose another name", model);
    }
    return !out || call_open_output(call, out, file);
}

static void note_known_rows(Call *call, const Reader *reader)
{
    const Table *table = call->state->table;
    if (!table || !table->origin || table->checksum != input_checksum(reader->chunker.input)) {
        return;
    }
    /* A model file does not say which rows it was fitted to. */
    report_note(call->report, "%s these scores are optimistic; %s",
                call_given(call, "model")
                    ? "this file is the loaded table, so if the model was fitted to that,"
                    : "this file has the rows that the model was fitted to, so",
                call->state->sealed ? "it has the sealed rows too, which only `final` should score"
                                    : "`kfold` scores it on held-out rows");
}

static bool predict_rows(Call *call, const TrainedModel *trained, const Lagged *lagged,
                         Reader *reader)
{
    SchemaMatch match;
    FilePredictions result = {0};
    OutFile file = {0};
    Strings *notes = &call->report->notes;
    layout_drop_padding(&reader->layout);
    const bool matched = schema_match(&match, trained, reader, call->error);
    match.lagged = lagged;
    const bool ok =
        matched && open_output(call, &file) &&
        predict_file(&result, &match, reader, file.stream, notes, call->job, call->error) &&
        (!lagged || lagged_check_unchanged(lagged, reader, call->error)) &&
        check_invalid_cells(call, &match, &result) &&
        (!file.stream || outfile_commit(&file, call->error));
    if (ok) {
        report_predictions(call, &match, &result);
        note_known_rows(call, reader);
    }
    outfile_discard(&file);
    file_predictions_free(&result);
    schema_match_free(&match);
    return ok;
}

static bool read_history(Call *call, const TrainedModel *trained, Origin *origin,
                         const Strings *names, Lagged *lagged)
{
    origin->keeps = true;
    job_begin(call->job, "looking back");
    Reader *reader = reader_open(origin, names, call->job, call->error);
    if (reader) {
        layout_drop_padding(&reader->layout);
    }
    const bool ok = reader && lagged_read(lagged, trained, reader, call->job, call->error);
    reader_close(reader);
    return ok;
}

static bool open_and_predict(Call *call, const TrainedModel *trained, ReadOptions options)
{
    const char *path = call->words.items[0].text;
    char *markers = text_format("%s%s%s", trained->markers ? trained->markers : "",
                                trained->markers && options.markers ? "," : "",
                                options.markers ? options.markers : "");
    options.markers = markers;
    Origin *origin = origin_new(path, &options);
    Strings names = schema_required_names(trained);
    const bool looks_back = trained->histories.count > 0;
    Lagged lagged = {};
    const bool ready = !looks_back || read_history(call, trained, origin, &names, &lagged);
    job_begin(call->job, "predicting");
    Reader *reader = ready ? reader_open(origin, &names, call->job, call->error) : nullptr;
    if (reader) {
        reading_protect(call, path);
    }
    const bool ok = reader && predict_rows(call, trained, looks_back ? &lagged : nullptr, reader);
    lagged_free(&lagged);
    reader_close(reader);
    strings_free(&names);
    origin_release(origin);
    free(markers);
    return ok;
}

static bool run_predict(Call *call)
{
    const char *model = call_option(call, "model")->text;
    ReadOptions options;
    if (!reading_options(call, &options)) {
        return false;
    }
    if (!model && !call->state->table) {
        return FAIL(call->error,
                    "there is no model; give model=FILE, or `load` a table to fit one");
    }
    TrainedModel trained;
    const bool ok = (model ? model_file_open(model, &trained, call->error)
                           : call_trained_model(call, &trained)) &&
                    open_and_predict(call, &trained, options);
    trained_model_free(&trained);
    return ok;
}

const Command predict_command = {
    .name = "predict",
    .usage = "FILE",
    .summary = "score the rows of another file",
    .details =
        "Uses a saved model, or else the current one fitted to all rows in use. Columns match by "
        "name, in any order and dialect; cells are read as the training file's were, and derived "
        "columns are derived again. The file is streamed, so it may be larger than memory.\n\n"
        "The output has the input's columns, then prediction, then p_CLASS for each class. With "
        "interval= it has prediction_low and prediction_high, or prediction_set; bayes has the "
        "first two anyway, at 95%. The report counts the "
        "rows with a new level or a value beyond the training range, and scores the predictions "
        "if the file has the target. It also counts, as imputed, the rows with a missing cell in a "
        "column that had none, or far fewer, in training. True and False match 1 and 0.\n\n"
        "A model with lags looks back at the file's earlier rows, in any order, and at the end of "
        "the training rows, which it keeps. The target may be blank or absent; the report names "
        "the lines that then had no history. Such a file is read twice, and the lags and their "
        "sources are held in memory, as is all of a pipe.\n\n"
        "An out= that ends in .gz is compressed. In a batch run, out=- is standard output, and all "
        "reports then go to standard error.\n\n"
        "  predict new.csv\n"
        "  predict new.csv.gz model=price.fsm out=priced.csv",
    .options = PARAM_SPECS(&model_option, &out_option, READING_OPTIONS),
    .least_words = 1,
    .most_words = 1,
    .takes = TAKES_PATHS,
    .evaluates = true,
    .writes = true,
    .run = run_predict,
};
