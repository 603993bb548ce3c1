/* A trial as bytes, to pass from the task that ran it. */
#include "eval/trial.h"

static void archive_scores(Archive *archive, Trial *trial, ScoreRow **scores)
{
    archive_array(archive, &trial->arena, (void *)scores, trial->variants * METRIC_LIMIT,
                  sizeof(double));
}

static void archive_totals(Archive *archive, ScoreTotals *totals)
{
    double *const sums[] = {&totals->rows,        &totals->scale,    &totals->spread,
                            &totals->squared,     &totals->mean,     &totals->missed,
                            &totals->absolute,    &totals->cost,     &totals->bounded,
                            &totals->covered,     &totals->width,    &totals->log_loss,
                            &totals->brier,       &totals->quantile, &totals->relative,
                            &totals->log_squared, &totals->deviance};
    for (size_t s = 0; s < COUNT_OF(sums); s++) {
        archive_double(archive, sums[s]);
    }
    for (size_t c = 0; c < totals->class_count; c++) {
        archive_double(archive, &totals->classes[c].actual);
        archive_double(archive, &totals->classes[c].predicted);
        archive_double(archive, &totals->classes[c].hits);
    }
}

static void archive_decision(Archive *archive, Decision *decision)
{
    archive_bool(archive, &decision->has_threshold);
    archive_bool(archive, &decision->has_sets);
    archive_bool(archive, &decision->for_cost_alone);
    archive_size(archive, &decision->positive);
    archive_double(archive, &decision->threshold);
    archive_double(archive, &decision->least_in_set);
}

bool trial_archive(Trial *trial, const Study *study, Archive *archive, Error *error)
{
    Arena *arena = &trial->arena;
    archive_size(archive, &trial->variants);
    if (trial->variants == 0 || !archive_structs(archive, arena, (void *)&trial->failures,
                                                 trial->variants, sizeof *trial->failures)) {
        return archive_ok(archive, error);
    }
    if (!archive_structs(archive, arena, (void *)&trial->decisions, trial->variants,
                         sizeof(Decision))) {
        return archive_ok(archive, error);
    }
    if (archive->reading && !trial_make_totals(trial, study->data)) {
        return arena_ok(arena, error);
    }
    for (size_t v = 0; v < trial->variants; v++) {
        archive_string(archive, arena, &trial->failures[v]);
        archive_totals(archive, &trial->totals[v]);
        archive_decision(archive, &trial->decisions[v]);
    }
    archive_scores(archive, trial, &trial->train);
    archive_scores(archive, trial, &trial->test);
    archive_scores(archive, trial, &trial->novel);
    archive_bool(archive, &trial->probabilities);
    archive_double(archive, &trial->seconds);
    archive_size(archive, &trial->train_rows);
    archive_size(archive, &trial->test_size);
    archive_string(archive, arena, &trial->notes);
    ARCHIVE_ARRAY(archive, arena, trial->test_rows, trial->test_size);
    ARCHIVE_ARRAY(archive, arena, trial->duplicated, trial->test_size);
    archive_size(archive, &trial->predicted_size);
    ARCHIVE_ARRAY(archive, arena, trial->predicted_rows, trial->predicted_size);
    ARCHIVE_ARRAY(archive, arena, trial->predictions,
                  trial->variants * trial->predicted_size * dataset_width(study->data));
    ARCHIVE_ARRAY(archive, arena, trial->bounds, 2 * trial->variants * trial->predicted_size);
    ARCHIVE_ARRAY(archive, arena, trial->inspected, study->inspected_count);
    return archive_ok(archive, error);
}
