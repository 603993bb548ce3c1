#include "model/tree/bags.h"

#include "base/random.h"
#include "base/tasks.h"
#include "model/inner_split.h"
#include "model/out_of_bag.h"

enum { WAVE_CELLS = 1 << 24 }; /* predictions that may wait to be averaged */

bool bags_draw(const FitInput *input, size_t tree, uint32_t *repeats, Error *error)
{
    const Sample *sample = &input->design.sample;
    return inner_bag(input->design.data, sample, sample_total(sample),
                     seed_derive(input->seed, 2 * tree), repeats, error);
}

/* One tree's bag, and its predictions at the rows that the bag left out. */
typedef struct {
    uint32_t *repeats;
    double *predictions;
} LeftOut;

/* Trees predict side by side, and are then averaged in order. */
typedef struct {
    const FitInput *input;
    const TreeEnsemble *ensemble;
    size_t first_tree;
    LeftOut *slots;
} TreeWave;

static bool predict_left_out(void *context, size_t index, Error *error)
{
    const TreeWave *wave = context;
    const FitInput *input = wave->input;
    const TreeEnsemble *ensemble = wave->ensemble;
    const LeftOut *slot = &wave->slots[index];
    const size_t tree = wave->first_tree + index;
    size_t end = 1;
    const TreeEnsemble alone = {COMBINE_NONE,          &ensemble->trees[tree], 1, &end, 1,
                                .unit = ensemble->unit};
    Design left_out = input->design;
    Arena arena = {0};
    const bool ok = bags_draw(input, tree, slot->repeats, error) &&
                    inner_bag_rows(&input->design.sample, slot->repeats, false, &arena,
                                   &left_out.sample, error) &&
                    tree_ensemble_predict(&alone, &left_out, &(Output){slot->predictions, 0},
                                          input->job, error);
    arena_free(&arena);
    return ok;
}

static size_t count_cells(const FitInput *input)
{
    return input->design.sample.size * dataset_width(input->design.data);
}

static size_t count_slots(const FitInput *input)
{
    return MIN(runner_threads(input->job->runner), WAVE_CELLS / count_cells(input) + 1);
}

bool bags_admit(const FitInput *input, Error *error)
{
    const double cells = (double)(count_slots(input) + 1) * (double)count_cells(input);
    return mem_admit(cells * sizeof(double), "the out-of-bag predictions", error);
}

bool bags_score(const FitInput *input, const TreeEnsemble *ensemble, Fitted *fitted, Arena *arena,
                Error *error)
{
    const Design *design = &input->design;
    Job *job = input->job;
    const size_t trees = ensemble->tree_count;
    const size_t rows = design->sample.size;
    const size_t cells = count_cells(input);
    const size_t slots = count_slots(input);
    if (!bags_admit(input, error)) {
        return false;
    }
    TreeWave wave = {input, ensemble, .slots = ARENA_ARRAY(arena, LeftOut, slots)};
    for (size_t i = 0; wave.slots && i < slots; i++) {
        wave.slots[i] =
            (LeftOut){ARENA_ARRAY(arena, uint32_t, rows), ARENA_ARRAY(arena, double, cells)};
    }
    OutOfBag average;
    if (!arena_ok(arena, error) || !out_of_bag_start(&average, design, trees, fitted, error)) {
        return false;
    }
    for (; wave.first_tree < trees; wave.first_tree += slots) {
        const size_t count = MIN(slots, trees - wave.first_tree);
        if (!tasks_run(job, count, predict_left_out, &wave, error)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            if (!job_check(job, error)) {
                return false;
            }
            out_of_bag_add(&average, wave.slots[i].repeats, wave.slots[i].predictions);
        }
    }
    return true;
}
