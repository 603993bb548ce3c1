#include "tui/survey.h"

#include "command/selection.h"

#include <math.h>

#define NEWS_SECONDS 0.1

static bool same_rows(const State *a, const State *b)
{
    return a && a->table == b->table && a->filter == b->filter && a->sealed == b->sealed;
}

static bool same_survey(const State *a, const State *b)
{
    return same_rows(a, b) && a->target.column == b->target.column &&
           a->target.task == b->target.task;
}

static void glance_at(const Column *column, const Sample *rows, const ProfiledTarget *outcome,
                      Glance *glance)
{
    Error unused;
    *glance = (Glance){.extent = profile_summary(column, rows)};
    if (!outcome || !profile_association(column, outcome, &glance->association, &unused)) {
        glance->association.value = NAN;
    }
    if (column->type != COLUMN_TEXT) {
        profile_histogram(column, rows, glance->histogram, GLANCE_BINS, &unused);
    }
}

static void take_survey(Worker *worker, void *self)
{
    Survey *survey = self;
    const State *state = survey->state;
    const Table *table = state->table;
    Error unused; /* without the memory, the panes go without these details */
    survey->glances = ARENA_ARRAY(&survey->arena, Glance, table->column_count);
    if (!arena_ok(&survey->arena, &unused) ||
        !selection_visible_rows(state, &survey->arena, &survey->rows, &unused)) {
        return;
    }
    atomic_store(&survey->has_rows, true);
    worker_send(worker, (Mail){.kind = MAIL_PROGRESS});

    ProfiledTarget outcome;
    const bool has_outcome =
        state->target.column != NO_COLUMN &&
        profile_target(table->columns[state->target.column], state->target.task, &survey->rows,
                       &survey->arena, &outcome, &unused);
    double told = clock_seconds();
    for (size_t c = 0; c < table->column_count && !job_cancelled(&worker->job); c++) {
        glance_at(table->columns[c], &survey->rows, has_outcome ? &outcome : NULL,
                  &survey->glances[c]);
        atomic_store(&survey->glanced, c + 1);
        if (clock_seconds() - told > NEWS_SECONDS) {
            worker_send(worker, (Mail){.kind = MAIL_PROGRESS});
            told = clock_seconds();
        }
    }
}

void survey_follow(Survey *survey, const State *state)
{
    const bool cut_short = job_cancelled(&survey->worker.job);
    if (!state->table || (same_survey(survey->state, state) && !cut_short)) {
        return;
    }
    if (survey->worker.busy) {
        worker_cancel(&survey->worker);
        return;
    }
    survey_free(survey);
    survey->state = state_retain(state);
    worker_start(&survey->worker, take_survey, survey);
}

const Sample *survey_rows(const Survey *survey, const State *state)
{
    return same_rows(survey->state, state) && atomic_load(&survey->has_rows) ? &survey->rows : NULL;
}

const Glance *survey_glance(const Survey *survey, const State *state, size_t column)
{
    const bool known = same_survey(survey->state, state) && column < atomic_load(&survey->glanced);
    return known ? &survey->glances[column] : NULL;
}

void survey_free(Survey *survey)
{
    atomic_store(&survey->has_rows, false);
    atomic_store(&survey->glanced, 0);
    arena_free(&survey->arena);
    state_release(survey->state);
    survey->state = NULL;
}
