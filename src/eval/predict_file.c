#include "eval/predict_file.h"

#include "data/read/collect.h"
#include "eval/scorer.h"
#include "pipeline/io/lagged.h"
#include "pipeline/io/missing_shift.h"
#include "pipeline/io/new_rows.h"

#include <math.h>
#include <stdlib.h>

/* What one block came to. */
typedef struct {
    NewRows rows;
    double *predictions; /* [row * width + class] */
    double *low, *high;  /* or NULL */
    CsvOut text;
} BlockResult;

typedef struct {
    FilePredictions *result;
    const SchemaMatch *match;
    const Pipeline *model;
    Decision decision;
    FILE *stream;
    BlockResult *blocks; /* [slot] */
    Scorer *sums, *ranks;
    bool planned_mark; /* the first rows, or a later cell, went by the planned decimal mark */
    size_t other_mark_line, other_mark_field; /* of the first cell with the other; or 0 */
    Job *job;
} Streaming;

/* A model's own intervals take the noise to be alike in every row, which a rate's is not. */
static bool has_intervals(const Streaming *streaming)
{
    return pipeline_has_bounds(streaming->model) &&
           (streaming->match->trained->exposure == NO_COLUMN ||
            outputs_give_intervals(streaming->model->spec));
}

static bool is_taken(const FileLayout *layout, const char *name)
{
    for (size_t f = 0; f < layout->width; f++) {
        if (text_equal(layout->fields[f].name, name)) {
            return true;
        }
    }
    return false;
}

static void add_name(CsvOut *out, const FileLayout *layout, const char *prefix, const char *stem,
                     Strings *notes)
{
    char *name = text_format("%s%s", prefix, stem);
    for (size_t count = 1; is_taken(layout, name); count++) {
        free(name);
        name = text_format("%s%s.%zu", prefix, stem, count);
    }
    if (notes && !text_equal(name, stem)) {
        strings_add(notes, "the file already has a column '%s', so the new one is '%s'", stem,
                    name);
    }
    csv_out_text(out, name);
    free(name);
}

static bool write_header(const Streaming *streaming, Strings *notes, Error *error)
{
    const FileLayout *layout = &streaming->match->reader->layout;
    const Dataset *shape = &streaming->match->trained->shape;
    CsvOut out = {0};
    for (size_t f = 0; f < layout->width; f++) {
        csv_out_text(&out, layout->fields[f].unnamed ? "" : layout->fields[f].name);
    }
    add_name(&out, layout, "", "prediction", notes);
    for (size_t k = 0; streaming->model->probabilities && k < shape->class_count; k++) {
        add_name(&out, layout, "p_", shape->classes[k], NULL);
    }
    if (has_intervals(streaming)) {
        add_name(&out, layout, "prediction_", "low", NULL);
        add_name(&out, layout, "prediction_", "high", NULL);
    }
    if (streaming->decision.has_sets) {
        add_name(&out, layout, "prediction_", "set", NULL);
    }
    csv_out_end_row(&out);
    const bool ok = csv_out_flush(&out, streaming->stream, error);
    csv_out_free(&out);
    return ok;
}

static void format_rows(const Streaming *streaming, const RowBlock *block, BlockResult *done)
{
    const Pipeline *model = streaming->model;
    Text set = {0};
    const Dataset *data = &done->rows.data;
    CsvOut *out = &done->text;
    for (size_t row = 0, start = 0; row < block->rows; start = block->echo_ends[row++]) {
        const double *scores = done->predictions + row * model->width;
        csv_out_plain(out, block->echo.bytes + start, block->echo_ends[row] - start);
        if (data->task == TASK_REGRESSION) {
            csv_out_number(out, scores[0]);
        } else {
            csv_out_text(out,
                         data->classes[decision_class(&streaming->decision, scores, model->width)]);
        }
        for (size_t k = 0; model->probabilities && k < model->width; k++) {
            csv_out_number(out, scores[k]);
        }
        if (done->low) {
            csv_out_number(out, done->low[row]);
            csv_out_number(out, done->high[row]);
        }
        if (streaming->decision.has_sets) {
            text_clear(&set);
            decision_write_set(&streaming->decision, scores, data, &set);
            csv_out_text(out, text_chars(&set));
        }
        csv_out_end_row(out);
    }
    text_free(&set);
}

static bool predict_block(void *context, const RowBlock *block, size_t slot, Error *error)
{
    const Streaming *streaming = context;
    const Pipeline *model = streaming->model;
    BlockResult *done = &streaming->blocks[slot];
    Job job = JOB_PART(streaming->job, 0);
    new_rows_free(&done->rows);
    if (block->rows == 0) {
        return true;
    }
    if (!new_rows_read(streaming->match, block, &done->rows, &job, error)) {
        return false;
    }
    Dataset *data = &done->rows.data;
    const Sample all = dataset_all(data);
    const size_t size = block->rows * model->width;
    done->predictions = ARENA_ARRAY(&data->arena, double, size);
    done->low = has_intervals(streaming) ? ARENA_ARRAY(&data->arena, double, size) : NULL;
    done->high = has_intervals(streaming) ? ARENA_ARRAY(&data->arena, double, size) : NULL;
    if (!arena_ok(&data->arena, error) ||
        !pipeline_predict_bounds(
            model, data, &all, &(Output){done->predictions, size},
            done->low ? (Output[]){{done->low, size}, {done->high, size}} : nullptr, &job, error)) {
        return false;
    }
    if (streaming->stream) {
        format_rows(streaming, block, done);
    }
    return true;
}

static void add_preview(const Streaming *streaming, const RowBlock *block, const BlockResult *done)
{
    FilePredictions *result = streaming->result;
    const Pipeline *model = streaming->model;
    for (size_t row = 0; row < block->rows && result->rows + row < PREVIEW_ROWS; row++) {
        const double *scores = done->predictions + row * model->width;
        const size_t best = decision_class(&streaming->decision, scores, model->width);
        result->preview[result->rows + row] =
            (PreviewRow){.line = block->lines[row],
                         .prediction = model->width > 1 ? (double)best : scores[0],
                         .probability = model->probabilities ? scores[best] : NAN,
                         .low = done->low ? done->low[row] : NAN,
                         .high = done->low ? done->high[row] : NAN};
    }
}

/* A stream cannot be read again, so the other mark is welcome only if no cell needs this one. */
static bool check_marks(Streaming *streaming, const RowBlock *block, Error *error)
{
    const FileLayout *layout = &streaming->match->reader->layout;
    for (size_t f = 0; f < layout->width && !layout->hints.given; f++) {
        const FieldTally *tally = &block->tallies[f];
        streaming->planned_mark |= tally->planned_mark;
        if (tally->other_mark && !streaming->other_mark_line &&
            !evidence_mark(&layout->fields[f].head)) {
            streaming->other_mark_line = block->lines[tally->other_mark_row];
            streaming->other_mark_field = f;
        }
    }
    return !streaming->planned_mark || !streaming->other_mark_line ||
           FAIL(error,
                "on line %zu, '%s' has another decimal mark than other cells were read with; give "
                "decimal=comma or decimal=point",
                streaming->other_mark_line, layout->fields[streaming->other_mark_field].name);
}

static void add_invalid_cells(Conversion *total, const Conversion *more)
{
    if (total->invalid == 0 && more->invalid > 0) {
        total->first_invalid = mem_string(more->first_invalid);
        total->first_invalid_line = more->first_invalid_line;
    }
    total->invalid += more->invalid;
}

static void add_no_history(NoHistory *found, const uint8_t *lacking, const RowBlock *block)
{
    for (size_t row = 0; row < block->rows; row++) {
        const bool opens = lacking[row] && !found->in_run;
        found->in_run = lacking[row];
        found->rows += lacking[row];
        found->run_count += opens;
        if (lacking[row] && found->run_count <= COUNT_OF(found->runs)) {
            size_t *run = found->runs[found->run_count - 1];
            run[0] = opens ? block->lines[row] : run[0];
            run[1] = block->lines[row];
        }
    }
}

static void add_counts(FilePredictions *result, const SchemaMatch *match, const RowBlock *block,
                       const NewRows *rows)
{
    for (size_t c = 0, place = 0; c < result->column_count; c++) {
        const size_t field = match->fields[c];
        if (schema_reads(match, c)) {
            result->missing[c] += rows->table->columns[place++]->missing;
        }
        if (field != NO_COLUMN) {
            collect_tally(&result->conversions[c], block, field);
            add_invalid_cells(&result->conversions[c], &rows->booleans[c]);
        }
    }
    for (size_t f = 0; f < rows->data.feature_count; f++) {
        result->novel[f] += rows->novel[f];
    }
    size_t first = 0;
    if (match->lagged && lagged_find_block(match->lagged, block, &first, &(Error){})) {
        add_no_history(&result->no_history, match->lagged->lacking + first, block);
    }
    result->rows += block->rows;
    result->unseen += rows->unseen;
    result->unexposed += rows->unexposed;
    result->outside += rows->outside;
    result->imputed += rows->imputed;
    result->new_classes += rows->new_classes;
}

/* Each block could judge only by its own rows. The whole file settles which features count, and
 * their missing cells bound the number of rows. */
static void settle_imputed(FilePredictions *result, const SchemaMatch *match)
{
    const Dataset *shape = &match->trained->shape;
    size_t least = 0;
    size_t most = 0;
    for (size_t f = 0; f < shape->feature_count; f++) {
        const size_t missing = result->missing[shape->features[f].column];
        if (missing_has_risen(match->missing_shares[f], missing, result->rows)) {
            least = MAX(least, missing);
            most += missing;
        }
    }
    result->imputed = MIN(MAX(result->imputed, least), most);
}

/* Closes up the block's rows around those that cannot be scored. */
static bool add_scores(Streaming *streaming, BlockResult *done, Error *error)
{
    FilePredictions *result = streaming->result;
    const size_t width = streaming->model->width;
    double *targets = done->rows.targets;
    double *predictions = done->predictions;
    const bool bounded = done->low && outputs_give_intervals(streaming->model->spec);
    double *weights = done->rows.weights;
    size_t kept = 0;
    for (size_t row = 0; row < done->rows.data.rows; row++) {
        const double weight = weights ? weights[row] : 1;
        if (isnan(targets[row]) || !(weight > 0 && dataset_exposure(&done->rows.data, row) > 0)) {
            continue;
        }
        if (bounded) {
            scorer_add_bounds(streaming->sums, targets[row], done->low[row], done->high[row],
                              weight);
        }
        if (kept < row) {
            targets[kept] = targets[row];
            memcpy(predictions + kept * width, predictions + row * width, width * sizeof(double));
        }
        if (weights) {
            weights[kept] = weight;
        }
        kept++;
    }
    result->scored += kept;
    if (streaming->ranks && result->scored * width > RANKED_CELL_LIMIT) {
        scorer_free(streaming->ranks);
        streaming->ranks = NULL;
        result->ranks_dropped = true;
    }
    return scorer_add(streaming->sums, targets, predictions, weights, kept, error) &&
           (!streaming->ranks ||
            scorer_add(streaming->ranks, targets, predictions, weights, kept, error));
}

static bool gather(void *context, const Batch *batch, size_t part, Error *error)
{
    (void)part;
    Streaming *streaming = context;
    for (size_t b = 0; b < batch->count; b++) {
        const RowBlock *block = &batch->blocks[b];
        BlockResult *done = &streaming->blocks[batch->first_slot + b];
        if (block->rows == 0) {
            continue;
        }
        add_preview(streaming, block, done);
        add_counts(streaming->result, streaming->match, block, &done->rows);
        if (!check_marks(streaming, block, error) ||
            (done->rows.targets && !add_scores(streaming, done, error)) ||
            (streaming->stream && !csv_out_flush(&done->text, streaming->stream, error))) {
            return false;
        }
    }
    return true;
}

static Scorer *start_scorer(const TrainedModel *trained, MetricSet wanted)
{
    Dataset shape = trained->shape;
    const Loss loss = spec_loss(trained->pipeline->spec);
    loss_set_scoring(&loss, &shape);
    const Scoring scoring =
        scoring_of(&shape, metrics_of_task(shape.task) & wanted, trained->pipeline->probabilities);
    Scorer *scorer = scorer_new(&scoring);
    const Decision decision = pipeline_decision(trained->pipeline, &shape);
    scorer_decide(scorer, &decision);
    return scorer;
}

static bool finish_scores(const Streaming *streaming, Error *error)
{
    double *scores = streaming->result->scores;
    double ranked[METRIC_LIMIT];
    if (!scorer_finish(streaming->sums, scores, error) ||
        (streaming->ranks && !scorer_finish(streaming->ranks, ranked, error))) {
        return false;
    }
    for (size_t m = 0; streaming->ranks && m < METRIC_LIMIT; m++) {
        scores[m] = metrics_keeping_rows() & METRIC_BIT(m) ? ranked[m] : scores[m];
    }
    return true;
}

bool predict_file(FilePredictions *result, const SchemaMatch *match, Reader *reader, FILE *stream,
                  Strings *notes, Job *job, Error *error)
{
    const TrainedModel *trained = match->trained;
    const size_t slots = reader_slots(job);
    *result = (FilePredictions){.novel = mem_small(trained->shape.feature_count, sizeof(size_t)),
                                .conversions = mem_small(trained->column_count, sizeof(Conversion)),
                                .missing = mem_small(trained->column_count, sizeof(size_t)),
                                .column_count = trained->column_count};
    Streaming streaming = {.result = result,
                           .match = match,
                           .model = trained->pipeline,
                           .decision = pipeline_decision(trained->pipeline, &trained->shape),
                           .stream = stream,
                           .blocks = mem_small(slots, sizeof(BlockResult)),
                           .sums = start_scorer(trained, ~metrics_keeping_rows()),
                           .ranks = start_scorer(trained, metrics_keeping_rows()),
                           .planned_mark = !reader->plan.mark_open,
                           .job = job};
    const BlockConsumer consumer = {
        .context = &streaming, .digest = predict_block, .gather = gather, .parts = 1};
    reader->plan.echo = stream != NULL;
    const bool ok = (!stream || write_header(&streaming, notes, error)) &&
                    reader_run(reader, &consumer, job, error) &&
                    (result->scored == 0 || finish_scores(&streaming, error));
    settle_imputed(result, match);
    for (size_t slot = 0; slot < slots; slot++) {
        new_rows_free(&streaming.blocks[slot].rows);
        csv_out_free(&streaming.blocks[slot].text);
    }
    free(streaming.blocks);
    scorer_free(streaming.sums);
    scorer_free(streaming.ranks);
    return ok;
}

void file_predictions_free(FilePredictions *result)
{
    for (size_t c = 0; c < result->column_count; c++) {
        free(result->conversions[c].first_invalid);
    }
    free(result->conversions);
    free(result->missing);
    free(result->novel);
    *result = (FilePredictions){0};
}
