#include "data/expr/lags.h"

#include "data/expr.h"
#include "data/expr/lag_call.h"
#include "data/read/dictionary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool lags_in_table(const Table *table)
{
    for (size_t c = 0; c < table->column_count; c++) {
        if (expr_looks_back(table->columns[c]->formula)) {
            return true;
        }
    }
    return false;
}

typedef struct {
    Reads *reads;
    Dictionary names; /* of the columns so far; each one's `line` is its position */
    size_t reader;
    Error *error;
} Finder;

static bool find_name(const Finder *finder, const char *name, size_t *column)
{
    const int32_t found =
        name && finder->names.items ? dictionary_find(&finder->names, name, strlen(name)) : -1;
    *column = found < 0 ? NO_COLUMN : finder->names.items[found].line;
    return !name || found >= 0 || FAIL(finder->error, "a formula reads no column '%s'", name);
}

static void add_read(const Finder *finder, Read read)
{
    read.reader = finder->reader;
    if (read.back == 0) {
        read.time = read.within = NO_COLUMN;
    }
    if (read.column != NO_COLUMN) {
        *(Read *)PUSH(finder->reads->items, finder->reads->count) = read;
    }
}

static bool add_call(const Finder *finder, Lexer *lexer)
{
    LagCall call;
    Read read = {};
    const bool ok = lag_call_read(lexer, &call, finder->error) &&
                    (call.time || FAIL(finder->error, "a formula looks back along no column")) &&
                    find_name(finder, call.source, &read.column) &&
                    find_name(finder, call.time, &read.time) &&
                    find_name(finder, call.within, &read.within);
    if (ok) {
        read.back = call.back;
        read.length = call.length;
        add_read(finder, read);
        add_read(finder, (Read){.column = read.time, .is_key = true});
        add_read(finder, (Read){.column = read.within, .is_key = true});
    }
    lag_call_free(&call);
    return ok;
}

static bool add_formula(const Finder *finder, const char *formula)
{
    Lexer lexer = {.source = formula, .end = formula};
    bool ok = lexer_next(&lexer, finder->error);
    while (ok && lexer.kind != TOKEN_END) {
        if (lag_call_opens(&lexer)) {
            ok = add_call(finder, &lexer);
            continue;
        }
        Read read = {.column = NO_COLUMN};
        ok = (lexer.kind != TOKEN_COLUMN ||
              find_name(finder, text_chars(&lexer.text), &read.column)) &&
             lexer_next(&lexer, finder->error);
        add_read(finder, read);
    }
    text_free(&lexer.text);
    return ok;
}

bool reads_find(Reads *reads, const Table *table, Error *error)
{
    *reads = (Reads){.table = table};
    Finder finder = {.reads = reads, .error = error};
    const size_t count = lags_in_table(table) ? table->column_count : 0;
    bool ok = true;
    for (; ok && finder.reader < count; finder.reader++) {
        const Column *column = table->columns[finder.reader];
        ok = (!column->formula || add_formula(&finder, column->formula)) &&
             dictionary_add(&finder.names, column->name, strlen(column->name), finder.reader,
                            &(int32_t){0}, error);
    }
    dictionary_free(&finder.names);
    return ok;
}

void reads_free(Reads *reads)
{
    free(reads->items);
    *reads = (Reads){};
}

Window reads_window(const Reads *reads, const Read *read)
{
    Column *const *columns = reads->table->columns;
    return (Window){columns[read->column], columns[read->time],
                    read->within == NO_COLUMN ? nullptr : columns[read->within], read->back,
                    read->length};
}

void reads_mark_same_row(const Reads *reads, bool *marked)
{
    for (size_t i = reads->count; i-- > 0;) {
        const Read *read = &reads->items[i];
        marked[read->column] |= marked[read->reader] && read->back == 0;
    }
}

static bool is_followed(const Read *read, const Structure *structure)
{
    return (structure->kind == STRUCTURE_TIME && structure->column == read->time) ||
           (structure->kind == STRUCTURE_GROUP && structure->column == read->within);
}

void reads_target_lags(const Reads *reads, size_t target, const Structure *structure, double *lags)
{
    const Table *table = reads->table;
    /* First, how far back the target itself takes each of its sources. */
    for (size_t c = 0; c < table->column_count; c++) {
        lags[c] = c == target ? 0 : INFINITY;
    }
    for (size_t i = reads->count; i-- > 0;) {
        const Read *read = &reads->items[i];
        if (!read->is_key) {
            lags[read->column] = fmin(lags[read->column], lags[read->reader] + (double)read->back);
        }
    }
    for (size_t c = 0; c < table->column_count; c++) {
        const bool loaded_source = isfinite(lags[c]) && !table->columns[c]->formula;
        lags[c] = loaded_source || c == target ? -lags[c] : INFINITY;
    }
    for (size_t i = 0; i < reads->count; i++) {
        const Read *read = &reads->items[i];
        const double lag = lags[read->column];
        const double moved = read->back == 0 || is_followed(read, structure)
                                 ? lag + (double)read->back
                             : isfinite(lag) ? fmin(lag, 0)
                                             : lag;
        lags[read->reader] = fmin(lags[read->reader], moved);
    }
}

/* Of equals, rows counted across all levels are the nearer. */
static void take_nearer(Horizon *horizon, Horizon other)
{
    if (other.rows > 0 && (horizon->rows == 0 || other.rows < horizon->rows ||
                           (other.rows == horizon->rows && other.within == NO_COLUMN))) {
        horizon->rows = other.rows;
        horizon->within = other.within;
    }
    horizon->series = horizon->series == NO_COLUMN ? other.series : horizon->series;
}

Horizon reads_horizon(const Reads *reads, const bool *is_feature, size_t target,
                      const Structure *structure)
{
    const size_t count = reads->count > 0 ? reads->table->column_count : 0;
    Horizon nearest = {0, NO_COLUMN, NO_COLUMN};
    Horizon *horizons = mem_small(count, sizeof *horizons);
    double *lags = mem_small(count, sizeof *lags);
    for (size_t c = 0; c < count; c++) {
        horizons[c] = nearest;
    }
    if (count > 0) {
        reads_target_lags(reads, target, structure, lags);
    }
    for (size_t i = 0; i < reads->count; i++) {
        const Read *read = &reads->items[i];
        Horizon through = horizons[read->column];
        if (read->back > 0 && read->time == structure->column) {
            const bool keeps_apart = read->within != NO_COLUMN && isfinite(lags[read->column]);
            through = (Horizon){through.rows + read->back,
                                read->within == NO_COLUMN ? through.within : read->within,
                                keeps_apart ? read->within : through.series};
        }
        take_nearer(&horizons[read->reader], through);
    }
    for (size_t c = 0; c < count; c++) {
        if (is_feature[c]) {
            take_nearer(&nearest, horizons[c]);
        }
    }
    free(lags);
    free(horizons);
    return nearest;
}

bool lags_spanning_gap(const Column *time, const Sample *rows, size_t gap, size_t *lag,
                       Error *error)
{
    Arena arena = {};
    TimeIndex index = {};
    const bool ok = gap == 0 || time_index_build(time, nullptr, rows, &arena, &index, error);
    *lag = 0;
    if (ok && index.point_count > 0) {
        const double share = (double)index.point_count / index.point_starts[index.point_count];
        *lag = (size_t)fmax(round((double)gap * share), 1);
    }
    arena_free(&arena);
    return ok;
}
