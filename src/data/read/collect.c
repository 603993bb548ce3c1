#include "data/read/collect.h"

#include "base/tasks.h"

#include <stdlib.h>

enum { PARTS_PER_THREAD = 2 };

typedef struct {
    const Reader *reader;
    Collected *fields;
    size_t parts, rows;
    size_t expected_rows, admitted_rows;
} Collection;

static bool holds_values(const FieldPlan *plan)
{
    return plan->as == READ_NUMBER || plan->as == READ_DATE;
}

/* A little over what the rows so far suggest: memory that stays untouched costs nothing. */
static size_t expect_rows(const Batch *batch)
{
    const size_t rows = batch->first_row + batch->rows;
    if (batch->progress >= 1 || batch->progress <= 0) {
        return rows;
    }
    return (size_t)((double)rows / batch->progress * 1.02) + 64;
}

/* A well-packed file may show its true size late, so this is asked again as the estimate grows. */
static bool admit_rows(Collection *collection, size_t rows_held, Error *error)
{
    const Reader *reader = collection->reader;
    size_t row_bytes = 0;
    for (size_t f = 0; f < reader->layout.width; f++) {
        const FieldPlan *plan = &reader->plan.fields[f];
        row_bytes += holds_values(plan)      ? sizeof(double)
                     : plan->as == READ_TEXT ? sizeof(int32_t)
                                             : 0;
    }
    const size_t rows = collection->expected_rows;
    if (rows <= collection->admitted_rows + collection->admitted_rows / 8) {
        return true;
    }
    collection->admitted_rows = rows;
    return mem_admit((double)(rows - rows_held) * (double)row_bytes, "the table", error);
}

static bool start_columns(Collection *collection, Error *error)
{
    const FileLayout *layout = &collection->reader->layout;
    const FieldPlan *plans = collection->reader->plan.fields;
    const size_t rows = collection->expected_rows | 8; /* columns then start in different sets */
    size_t count = 0;
    for (size_t f = 0; f < layout->width; f++) {
        count += holds_values(&plans[f]);
    }
    Slab *slab = slab_new(count * rows, error);
    bool ok = slab != NULL;
    for (size_t f = 0, taken = 0; ok && f < layout->width; f++) {
        if (!holds_values(&plans[f])) {
            continue;
        }
        const ColumnType type = plans[f].as == READ_DATE ? COLUMN_DATE : COLUMN_NUMBER;
        Column *column = column_new(layout->fields[f].name, type, 0, error);
        ok = column != NULL;
        if (ok) {
            free(column->values);
            column->values = slab->values + rows * taken++;
            column->slab = slab;
            atomic_fetch_add(&slab->references, 1);
            column->format = plans[f].format;
            collection->fields[f].column = column;
            collection->fields[f].capacity = rows;
        }
    }
    slab_release(slab);
    return ok;
}

static bool prepare(void *context, const Batch *batch, Error *error)
{
    Collection *collection = context;
    const bool first = collection->expected_rows == 0;
    collection->rows = batch->first_row + batch->rows;
    collection->expected_rows = MAX(expect_rows(batch), 1);
    if (collection->rows >= INT32_MAX) {
        return FAIL(error, "it has more than the limit of 2 billion rows; load a sample of them");
    }
    return admit_rows(collection, batch->first_row, error) &&
           (!first || start_columns(collection, error));
}

/* Where the rows outrun the estimate, a column moves to memory of its own. */
static bool grow_values(Collected *field, size_t rows, Error *error)
{
    Column *column = field->column;
    if (!column->slab) {
        return mem_reserve(&column->values, &field->capacity, rows, sizeof(double), error);
    }
    double *values = mem_array(rows, sizeof *values, error);
    if (!values) {
        return false;
    }
    column->values = memcpy(values, column->values, column->rows * sizeof *values);
    slab_release(column->slab);
    column->slab = NULL;
    field->capacity = rows;
    return true;
}

void collect_tally(Conversion *conversion, const RowBlock *block, size_t field)
{
    const FieldTally *tally = &block->tallies[field];
    if (tally->invalid > 0 && conversion->invalid == 0) {
        conversion->first_invalid = mem_string(block->pool.bytes + tally->first_invalid_offset);
        conversion->first_invalid_line = block->lines[tally->first_invalid_row];
    }
    conversion->invalid += tally->invalid;
    conversion->notation |= tally->notation;
}

static void add_values(Collected *field, const RowBlock *block, size_t f)
{
    Column *column = field->column;
    memcpy(column->values + column->rows, block_field(block, f), block->rows * sizeof(double));
    column->rows += block->rows;
    collect_tally(&field->conversion, block, f);
    field->other_mark |= block->tallies[f].other_mark;
}

bool collect_texts(RawColumn *raw, const RowBlock *block, size_t field, Error *error)
{
    const BlockCell *cells = block_field(block, field);
    for (size_t first = 0; first < block->rows; first += DICTIONARY_RUN) {
        CellText run[DICTIONARY_RUN];
        const size_t count = MIN(DICTIONARY_RUN, block->rows - first);
        for (size_t i = 0; i < count; i++) {
            const BlockCell cell = cells[first + i];
            run[i] = (CellText){block_text(block, cell), cell.text.length, block->lines[first + i]};
        }
        if (!raw_column_add(raw, run, count, error)) {
            return false;
        }
    }
    return true;
}

static bool gather(void *context, const Batch *batch, size_t part, Error *error)
{
    const Collection *collection = context;
    const size_t width = collection->reader->layout.width;

    /* Runs of fields are dealt out in turn, as the costly text fields tend to be neighbours. */
    const size_t run = MAX(width / collection->parts / 16, 1);
    for (size_t f = 0; f < width; f++) {
        const ReadAs as = collection->reader->plan.fields[f].as;
        Collected *field = &collection->fields[f];
        if (f / run % collection->parts != part || as == READ_NOTHING) {
            continue;
        }
        if (as != READ_TEXT && collection->rows > field->capacity &&
            !grow_values(field, collection->expected_rows, error)) {
            return false;
        }
        for (size_t b = 0; b < batch->count; b++) {
            if (as != READ_TEXT) {
                add_values(field, &batch->blocks[b], f);
            } else if (!collect_texts(&field->raw, &batch->blocks[b], f, error)) {
                return false;
            }
        }
    }
    return true;
}

bool collect_fields(Reader *reader, Collected *collected, size_t *rows, Job *job, Error *error)
{
    const size_t parts = MIN(reader->layout.width, runner_threads(job->runner) * PARTS_PER_THREAD);
    Collection collection = {.reader = reader, .fields = collected, .parts = parts};
    const BlockConsumer consumer = {
        .context = &collection, .prepare = prepare, .gather = gather, .parts = parts};
    const bool ok = reader_run(reader, &consumer, job, error);
    *rows = collection.rows;
    return ok;
}

void collected_free(Collected *collected)
{
    raw_column_free(&collected->raw);
    column_release(collected->column);
    free(collected->conversion.first_invalid);
    *collected = (Collected){0};
}

bool collect_raw(Origin *origin, uint32_t checksum, const bool *wanted, size_t width,
                 Collected *collected, Job *job, Error *error)
{
    Reader *reader = reader_open(origin, NULL, job, error);
    if (!reader) {
        return false;
    }
    for (size_t f = 0; f < MIN(width, reader->layout.width); f++) {
        reader->plan.fields[f].as = wanted[f] ? READ_TEXT : READ_NOTHING;
    }
    size_t rows;
    const bool ok =
        collect_fields(reader, collected, &rows, job, error) &&
        (input_checksum(reader->chunker.input) == checksum ||
         FAIL(error, "%s has changed since it was read; load it again", origin_name(origin)));
    reader_close(reader);
    return ok;
}
