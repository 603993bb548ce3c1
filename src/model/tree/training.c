#include "model/tree/training.h"

#include "base/tasks.h"
#include "model/tree/responses.h"

typedef struct {
    Ranker ranker;
    RankedColumn *columns;
    Job *job;
} ColumnRanking;

static bool rank_one(void *context, size_t column, Error *error)
{
    const ColumnRanking *ranking = context;
    return job_check(ranking->job, error) &&
           rank_column(&ranking->ranker, column, &ranking->columns[column], error);
}

static bool tabulate_entropies(Training *training, Arena *arena, Error *error)
{
    enum { TERMS_FOR_A_ROW = 4 }; /* bagging may draw a few rows a billion times */
    const size_t total = sample_total(&training->design->sample);
    const size_t count = MIN(total, TERMS_FOR_A_ROW * training->rows) + 1;
    training->entropies = arena_array(arena, 1, sizeof(Entropies) + count * sizeof(int64_t));
    if (!arena_ok(arena, error)) {
        return false;
    }
    training->entropies->count = count;
    for (size_t n = 0; n < count; n++) {
        training->entropies->terms[n] = entropy_term(n);
    }
    return true;
}

double training_fixed_point(const Design *design)
{
    const double room = 0x1p27 / (double)sample_total(&design->sample);
    return design->data->fit_weights ? fmin(fmax(room, 1), 0x1p16) : 0;
}

void training_weigh(const Training *training, uint32_t *repeats)
{
    const Design *design = training->design;
    for (size_t i = 0; i < training->rows; i++) {
        const double each = design_weight(design, i) / sample_count(&design->sample, i);
        repeats[i] =
            repeats[i] ? (uint32_t)fmax(rint(repeats[i] * each * training->fixed_point), 1) : 0;
    }
}

bool training_read(Training *training, const FitInput *input, bool entropy, bool at_random,
                   Arena *arena, Error *error)
{
    const Design *design = &input->design;
    *training = (Training){
        .design = design,
        .rows = design->sample.size,
        .column_count = design->columns,
        .class_count = design->data->class_count,
        .columns = ARENA_ZEROED(arena, RankedColumn, design->columns),
        .at_random = at_random,
        .fixed_point = training_fixed_point(design),
    };
    const double cells = (double)training->rows * (double)design->columns;
    if (!mem_admit(cells * (sizeof(uint32_t) + sizeof(double)), "ranking the columns", error) ||
        !arena_ok(arena, error)) {
        return false;
    }
    uint32_t *keys = ARENA_ARRAY(arena, uint32_t, design->columns * training->rows);
    for (size_t c = 0; keys && c < design->columns; c++) {
        const bool ranked = !at_random || design_column(design, c)->kind == DESIGN_LEVELS;
        training->columns[c].keys = ranked ? keys + c * training->rows : nullptr;
        training->columns[c].values = ARENA_ARRAY(arena, double, rank_capacity(design, c));
    }
    ColumnRanking ranking = {.columns = training->columns, .job = input->job};
    training->responses = read_responses(design, &training->unit, arena, error);
    return training->responses &&
           ranker_start(&ranking.ranker, design, input->shared, arena, error) &&
           tasks_run(input->job, design->columns, rank_one, &ranking, error) &&
           (!entropy || training->class_count == 0 || tabulate_entropies(training, arena, error));
}
