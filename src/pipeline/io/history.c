#include "pipeline/io/history.h"

#include "data/expr/lags.h"

#include <stdlib.h>
#include <string.h>

Table history_schema_table(const TrainedModel *trained)
{
    Table table = {.column_count = trained->column_count,
                   .columns = mem_small(trained->column_count, sizeof(Column *))};
    for (size_t c = 0; c < trained->column_count; c++) {
        table.columns[c] = &trained->columns[c].like;
    }
    return table;
}

static void mark_past_only(TrainedModel *trained, const Reads *reads)
{
    bool *present = mem_small(trained->column_count, sizeof *present);
    for (size_t f = 0; f < trained->shape.feature_count; f++) {
        present[trained->shape.features[f].column] = true;
    }
    if (trained->exposure != NO_COLUMN) {
        present[trained->exposure] = true;
    }
    reads_mark_same_row(reads, present);
    for (size_t c = 0; reads->count > 0 && c < trained->column_count; c++) {
        trained->columns[c].past_only = trained->columns[c].needed && !present[c];
    }
    free(present);
}

static bool find_namesake(const Table *table, Column **column, Error *error)
{
    size_t index = 0;
    const bool ok = !*column || table_find(table, (*column)->name, &index, error);
    *column = ok && *column ? table->columns[index] : nullptr;
    return ok;
}

bool history_keep(TrainedModel *trained, const Table *table, const Sample *rows, Error *error)
{
    const Table schema = history_schema_table(trained);
    Reads reads;
    bool ok = reads_find(&reads, &schema, error);
    for (size_t i = 0; ok && i < reads.count; i++) {
        if (reads.items[i].back > 0) {
            Window window = reads_window(&reads, &reads.items[i]);
            ok = find_namesake(table, &window.source, error) &&
                 find_namesake(table, &window.time, error) &&
                 find_namesake(table, &window.within, error) &&
                 histories_keep(&trained->histories, &window, rows, error);
        }
    }
    mark_past_only(trained, &reads);
    reads_free(&reads);
    free(schema.columns);
    return ok;
}

static void archive_levels(Column *column, Archive *archive, Arena *arena)
{
    const bool reading = archive->reading;
    size_t count = column->level_count;
    archive_size(archive, &count);
    if (reading && archive_require(archive, count <= column->rows)) {
        column->levels = mem_array(count, sizeof *column->levels, &(Error){});
        archive->out_of_memory |= !column->levels;
    }
    for (size_t level = 0; level < count && archive_require(archive, true); level++) {
        char *text = reading ? nullptr : column->levels[level];
        archive_string(archive, arena, &text);
        if (archive_require(archive, text != nullptr) && reading) {
            archive->out_of_memory |= !column_add_level(column, text, &(Error){});
        }
    }
    archive_numbers(archive, column->codes, column->rows, sizeof *column->codes);
    for (size_t row = 0; row < column->rows && archive_require(archive, true); row++) {
        archive_require(archive, column->codes[row] >= CODE_MISSING &&
                                     column->codes[row] < (int64_t)column->level_count);
    }
}

/* `like` is the schema's, and NULL where the window has no such column. */
static void archive_cells(Column **column, const Column *like, size_t rows, Archive *archive)
{
    if (!like || !archive_require(archive, true)) {
        return;
    }
    if (archive->reading) {
        *column = column_new(like->name, like->type, rows, &(Error){});
        archive->out_of_memory |= !*column;
    }
    Arena arena = {};
    if (*column && (*column)->values) {
        archive_numbers(archive, (*column)->values, rows, sizeof(double));
    } else if (*column) {
        archive_levels(*column, archive, &arena);
    }
    arena_free(&arena);
}

static void archive_one(History *history, const Window *like, Archive *archive)
{
    Window *kept = &history->window;
    size_t rows = archive->reading ? 0 : kept->source->rows;
    archive_size(archive, &rows);
    archive_require(archive, !archive->reading || rows <= archive->size - archive->position);
    archive_double(archive, &history->spacing.longest);
    archive_double(archive, &history->spacing.mean);
    archive_cells(&kept->source, like->source, rows, archive);
    archive_cells(&kept->time, like->time, rows, archive);
    archive_cells(&kept->within, like->within, rows, archive);
    archive_require(archive, kept->time && kept->time->values);
}

/* The formulas say which histories there are, in the order in which history_keep() met them. */
void history_archive(TrainedModel *trained, Archive *archive)
{
    if (!archive_since(archive, 3) || !archive_require(archive, true)) {
        return;
    }
    Histories *histories = &trained->histories;
    const Table schema = history_schema_table(trained);
    Reads reads;
    archive_require(archive, reads_find(&reads, &schema, &(Error){}));
    for (size_t i = 0, done = 0; i < reads.count && archive_require(archive, true); i++) {
        if (reads.items[i].back == 0) {
            continue;
        }
        const Window like = reads_window(&reads, &reads.items[i]);
        History *history = histories_find(histories, &like);
        history = history || !archive->reading ? history : PUSH(histories->items, histories->count);
        if (archive_require(archive, history != nullptr) && history &&
            history == &histories->items[done]) {
            archive_one(history, &like, archive);
            done++;
        }
    }
    if (archive->reading && archive_require(archive, true)) {
        mark_past_only(trained, &reads);
    }
    reads_free(&reads);
    free(schema.columns);
}
