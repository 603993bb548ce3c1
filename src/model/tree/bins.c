#include "model/tree/bins.h"

#include "base/tasks.h"
#include "model/tree/nodes.h"

#include <string.h>

typedef struct {
    Bins *bins;
    Ranker ranker;
    const uint32_t *repeats;
    Job *job;
} Binning;

/* Bins hold about equal numbers of rows. A value that could fill one gets its own, and so does
 * every value once there are bins enough. */
static void place_edges(const RankedColumn *ranked, const uint32_t *rows_at, BinnedColumn *column)
{
    size_t rows_left = 0;
    size_t values_left = 0;
    for (size_t rank = ranked->has_missing; rank < ranked->count; rank++) {
        rows_left += rows_at[rank];
        values_left += rows_at[rank] > 0;
    }
    size_t held = 0; /* by the open bin, whose rows are among those left */
    double last = 0;
    column->edges[0] = -INFINITY;
    column->count = 1 + ranked->has_missing;
    for (size_t rank = ranked->has_missing; rank < ranked->count; rank++) {
        if (rows_at[rank] == 0) {
            continue;
        }
        const size_t bins_left = BIN_LIMIT - column->count;
        const size_t larger = MAX(held, rows_at[rank]);
        if (held > 0 && bins_left > 0 &&
            (values_left <= bins_left || larger * (bins_left + 1) >= rows_left)) {
            column->edges[column->count++ - 1] = threshold_between(last, ranked->values[rank]);
            rows_left -= held;
            held = 0;
        }
        held += rows_at[rank];
        last = ranked->values[rank];
        values_left--;
    }
}

/* `by_rank` is scratch. */
static void bin_column(const Binning *binning, size_t index, const RankedColumn *ranked,
                       uint32_t *by_rank)
{
    const size_t rows = binning->bins->rows;
    BinnedColumn *column = &binning->bins->columns[index];
    column->is_levels = ranked->is_levels;
    column->has_missing = ranked->has_missing;
    column->count = ranked->count;
    if (ranked->is_levels) {
        memcpy(column->weights, ranked->weights, ranked->count * sizeof *column->weights);
    } else {
        memset(by_rank, 0, ranked->count * sizeof *by_rank);
        for (size_t row = 0; row < rows; row++) {
            by_rank[ranked->keys[row]] += binning->repeats[row];
        }
        place_edges(ranked, by_rank, column);
    }
    for (uint32_t rank = 0, bin = 0; rank < ranked->count; rank++) {
        while (!ranked->is_levels && bin + 1 < column->count &&
               ranked->values[rank] > column->edges[bin]) {
            bin++;
        }
        by_rank[rank] = ranked->is_levels ? rank : bin;
    }
    uint8_t *cells = bins_column(binning->bins, index);
    for (size_t row = 0; row < rows; row++) {
        cells[row * PANEL_COLUMNS] = (uint8_t)by_rank[ranked->keys[row]];
    }
}

static bool bin_panel(void *context, size_t panel, Error *error)
{
    const Binning *binning = context;
    const Bins *bins = binning->bins;
    const size_t capacity = MAX(bins->rows, MASK_LEVELS);
    Arena arena = {0};
    RankedColumn ranked = {.keys = ARENA_ARRAY(&arena, uint32_t, bins->rows),
                           .values = ARENA_ARRAY(&arena, double, capacity)};
    uint32_t *by_rank = ARENA_ARRAY(&arena, uint32_t, capacity);
    bool ok = arena_ok(&arena, error);
    for (size_t c = panel * PANEL_COLUMNS; ok && c < (panel + 1) * PANEL_COLUMNS; c++) {
        if (c < bins->column_count) {
            ok = job_check(binning->job, error) && rank_column(&binning->ranker, c, &ranked, error);
            if (ok) {
                bin_column(binning, c, &ranked, by_rank);
            }
            continue;
        }
        /* Padding is spread out, since additions to one bin would wait for each other. */
        for (size_t row = 0; row < bins->rows; row++) {
            bins_column(bins, c)[row * PANEL_COLUMNS] = row % PADDING_BINS;
        }
    }
    arena_free(&arena);
    return ok;
}

bool bins_make(Bins *bins, const FitInput *input, const uint32_t *repeats, Arena *arena,
               Error *error)
{
    const Design *design = &input->design;
    const size_t panels = divide_up(design->columns, PANEL_COLUMNS);
    *bins = (Bins){
        .rows = design->sample.size,
        .column_count = design->columns,
        .panel_count = panels,
        .columns = ARENA_ZEROED(arena, BinnedColumn, design->columns),
        .cells = ARENA_ARRAY(arena, uint8_t, panels * PANEL_COLUMNS * design->sample.size),
    };
    double *edges = ARENA_ARRAY(arena, double, BIN_LIMIT * design->columns);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t c = 0; c < design->columns; c++) {
        bins->columns[c].edges = edges + c * BIN_LIMIT;
    }
    Binning binning = {.bins = bins, .repeats = repeats, .job = input->job};
    return ranker_start(&binning.ranker, design, input->shared, arena, error) &&
           tasks_run(input->job, panels, bin_panel, &binning, error);
}
