#include "pipeline/io/lagged.h"

#include "data/calendar.h"
#include "data/column_rows.h"
#include "data/expr/lineage.h"
#include "pipeline/io/history.h"
#include "pipeline/io/new_column.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Lagged *lagged;
    SchemaMatch match;
    bool *wanted;      /* [column] */
    FieldCells *cells; /* [column] */
} FirstPass;

static bool choose_columns(FirstPass *pass, Reader *reader, Error *error)
{
    const TrainedModel *trained = pass->match.trained;
    for (size_t c = 0; c < trained->column_count; c++) {
        pass->wanted[c] =
            expr_looks_back(trained->columns[c].like.formula) && schema_reads(&pass->match, c);
    }
    const Table schema = history_schema_table(trained);
    const bool ok = lineage_mark_sources(&schema, pass->wanted, error);
    for (size_t c = 0; c < trained->column_count; c++) {
        if (!pass->wanted[c] && pass->match.fields[c] != NO_COLUMN) {
            reader->plan.fields[pass->match.fields[c]].as = READ_NOTHING;
        }
    }
    free(schema.columns);
    return ok;
}

/* Asked as the rows come, so that a file too large is refused before memory runs out. */
static bool admit_rows(const FirstPass *pass, Error *error)
{
    enum { SWEEP_BYTES = 64 }; /* a row, while one lag is worked out */
    const size_t rows = pass->lagged->rows;
    size_t row_bytes = SWEEP_BYTES;
    for (size_t c = 0; c < pass->lagged->column_count; c++) {
        row_bytes += pass->wanted[c] && pass->match.fields[c] == NO_COLUMN ? sizeof(double) : 0;
    }
    return (rows < INT32_MAX && mem_admit((double)rows * (double)row_bytes, "lags", error)) ||
           FAIL(error,
                "not enough memory for the lags of %s rows or more; split the file by series, or "
                "into periods that overlap by the longest lag",
                number_grouped(rows).chars);
}

static bool add_block(FirstPass *pass, const RowBlock *block, Error *error)
{
    Lagged *lagged = pass->lagged;
    *(BlockStart *)PUSH(lagged->blocks, lagged->block_count) =
        (BlockStart){block->lines[0], lagged->rows};
    lagged->rows += block->rows;
    bool ok = true;
    for (size_t c = 0; ok && c < lagged->column_count; c++) {
        ok = !pass->wanted[c] || field_cells_add(&pass->cells[c], &pass->match, c, block, error);
    }
    return ok;
}

static bool gather(void *context, const Batch *batch, size_t, Error *error)
{
    bool ok = true;
    for (size_t b = 0; ok && b < batch->count; b++) {
        ok = batch->blocks[b].rows == 0 || add_block(context, &batch->blocks[b], error);
    }
    return ok && admit_rows(context, error);
}

static Column *look_back(FirstPass *pass, const Table *table, size_t c, Job *job, Error *error)
{
    Lagged *lagged = pass->lagged;
    const TrainedModel *trained = pass->match.trained;
    const SchemaColumn *schema = &trained->columns[c];
    uint8_t *lacking = mem_zeroed(lagged->rows, 1, error);
    const Past past = {.histories = &trained->histories, .lacking = lacking};
    Column *column = lacking ? new_column_derive(&schema->like, table, &past, job, error) : nullptr;
    if (column && schema->needed && !schema->past_only && memchr(lacking, 1, lagged->rows)) {
        strings_add(&lagged->lacks, "%s", column->name);
        for (size_t row = 0; row < lagged->rows; row++) {
            lagged->lacking[row] |= lacking[row];
        }
    }
    free(lacking);
    lagged->columns[c] = expr_looks_back(schema->like.formula) ? column_retain(column) : nullptr;
    return column;
}

static void compare_times(Lagged *lagged, const History *history, const Table *table)
{
    const Column *kept = history->window.time;
    size_t index = 0;
    if (!table_find(table, kept->name, &index, &(Error){}) || !table->columns[index]->values) {
        return;
    }
    double last = -INFINITY, next = INFINITY;
    for (size_t row = 0; row < kept->rows; row++) {
        last = fmax(last, kept->values[row]);
    }
    for (size_t row = 0; row < table->rows; row++) {
        const double time = table->columns[index]->values[row];
        lagged->overlapping += time <= last;
        next = fmin(next, time);
    }
    if (isfinite(last) && isfinite(next)) {
        lagged->last_trained =
            kept->type == COLUMN_DATE ? calendar_format(last) : number_exact(last);
        lagged->skipped = spacing_skipped(&history->spacing, next - last);
    }
}

static bool derive_columns(FirstPass *pass, Job *job, Error *error)
{
    Lagged *lagged = pass->lagged;
    const TrainedModel *trained = pass->match.trained;
    Table *table = table_new("", lagged->rows, trained->column_count);
    table->column_count = 0;
    lagged->lacking = mem_zeroed(lagged->rows, 1, error);
    bool ok = lagged->lacking != nullptr;
    for (size_t c = 0; ok && c < trained->column_count; c++) {
        if (!pass->wanted[c]) {
            continue;
        }
        Conversion unused = {};
        Column *column = trained->columns[c].like.formula
                             ? look_back(pass, table, c, job, error)
                             : new_column_read(&pass->cells[c], &pass->match, c, &unused, error);
        free(unused.first_invalid);
        table->columns[table->column_count++] = column;
        ok = column != nullptr;
    }
    if (ok) {
        compare_times(lagged, trained->histories.items, table);
    }
    table_release(table);
    return ok;
}

bool lagged_read(Lagged *lagged, const TrainedModel *trained, Reader *reader, Job *job,
                 Error *error)
{
    const size_t count = trained->column_count;
    *lagged = (Lagged){.column_count = count, .columns = mem_small(count, sizeof(Column *))};
    FirstPass pass = {.lagged = lagged,
                      .wanted = mem_small(count, sizeof *pass.wanted),
                      .cells = mem_small(count, sizeof *pass.cells)};
    const BlockConsumer consumer = {.context = &pass, .gather = gather, .parts = 1};
    const bool ok = schema_match(&pass.match, trained, reader, error) &&
                    choose_columns(&pass, reader, error) &&
                    reader_run(reader, &consumer, job, error) &&
                    (lagged->rows == 0 || derive_columns(&pass, job, error));
    lagged->checksum = input_checksum(reader->chunker.input);
    for (size_t c = 0; c < count; c++) {
        field_cells_free(&pass.cells[c]);
    }
    free(pass.cells);
    free(pass.wanted);
    schema_match_free(&pass.match);
    return ok;
}

void lagged_free(Lagged *lagged)
{
    for (size_t c = 0; c < lagged->column_count; c++) {
        column_release(lagged->columns[c]);
    }
    free((void *)lagged->columns);
    free(lagged->lacking);
    free(lagged->blocks);
    strings_free(&lagged->lacks);
    *lagged = (Lagged){};
}

static bool refuse_changed(Error *error)
{
    return FAIL(error, "the file changed while it was being read; predict again");
}

static int compare_lines(const void *left, const void *right)
{
    const size_t a = ((const BlockStart *)left)->line, b = ((const BlockStart *)right)->line;
    return (a > b) - (a < b);
}

bool lagged_find_block(const Lagged *lagged, const RowBlock *block, size_t *first_row, Error *error)
{
    const BlockStart key = {.line = block->lines[0]};
    const BlockStart *start =
        lagged->block_count > 0
            ? bsearch(&key, lagged->blocks, lagged->block_count, sizeof key, compare_lines)
            : nullptr;
    *first_row = start ? start->row : 0;
    return (start && start->row + block->rows <= lagged->rows) || refuse_changed(error);
}

Column *lagged_slice(const Lagged *lagged, size_t column, const RowBlock *block, Error *error)
{
    if (!lagged || !lagged->columns[column]) {
        error_set(error, "the model has lags, whose history only `predict` looks up");
        return nullptr;
    }
    size_t first = 0;
    Row *rows = lagged_find_block(lagged, block, &first, error)
                    ? mem_array(block->rows, sizeof *rows, error)
                    : nullptr;
    for (size_t i = 0; rows && i < block->rows; i++) {
        rows[i] = (Row)(first + i);
    }
    Column *slice = rows ? column_take(lagged->columns[column],
                                       &(Sample){.rows = rows, .size = block->rows}, error)
                         : nullptr;
    free(rows);
    return column_kept_if(slice && column_finish(slice, error), slice);
}

bool lagged_check_unchanged(const Lagged *lagged, const Reader *reader, Error *error)
{
    return input_checksum(reader->chunker.input) == lagged->checksum || refuse_changed(error);
}
