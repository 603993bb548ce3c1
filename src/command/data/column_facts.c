#include "command/data/column_facts.h"

#include "base/tasks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const State *state;
    TableFacts *table;
    bool brief;
    ProfiledTarget outcome;
    Job *job;
} ColumnSurvey;

static bool count_levels(const Column *column, const ColumnSurvey *survey, ColumnFacts *facts,
                         Error *error)
{
    const Sample *rows = &survey->table->rows;
    if (survey->brief && !rows->rows) {
        facts->levels = column->level_count;
        return true;
    }
    LevelCount *levels = profile_levels(column, rows, &facts->levels, error);
    if (!levels) {
        return false;
    }
    memcpy(facts->commonest, levels, MIN(facts->levels, COMMONEST_KEPT) * sizeof *levels);
    for (size_t bin = 0; bin < MIN(facts->levels, SMALL_BINS); bin++) {
        facts->histogram[bin] = (double)levels[bin].count;
    }
    free(levels);
    return true;
}

static bool survey_column(void *context, size_t index, Error *error)
{
    static const double quarters[QUARTILE_COUNT] = {0.25, 0.5, 0.75};
    const ColumnSurvey *survey = context;
    const Sample *rows = &survey->table->rows;
    const size_t c = survey->table->first + index;
    const Column *column = survey->state->table->columns[c];
    ColumnFacts *facts = &survey->table->facts[index];
    *facts = (ColumnFacts){.extent = profile_summary(column, rows),
                           .sd = NAN,
                           .quartiles = {NAN, NAN, NAN},
                           .association = NAN};
    if (!job_check(survey->job, error) ||
        (column->codes && !count_levels(column, survey, facts, error))) {
        return false;
    }
    if (survey->brief) {
        return true;
    }
    facts->sd = profile_sd(column, rows, &facts->extent);
    if (column->values &&
        !(profile_histogram(column, rows, facts->histogram, SMALL_BINS, error) &&
          profile_quantiles(column, rows, quarters, QUARTILE_COUNT, facts->quartiles, error))) {
        return false;
    }
    Association association = {.value = NAN};
    const bool ok = c == survey->state->target.column ||
                    profile_association(column, &survey->outcome, &association, error);
    facts->association = association.value;
    job_advance(survey->job, 1.0 / (double)survey->table->count);
    return ok;
}

bool table_facts(Call *call, size_t only, bool brief, TableFacts *facts)
{
    const State *state = call->state;
    const Table *table = state->table;
    facts->first = only == NO_COLUMN ? 0 : only;
    facts->count = only == NO_COLUMN ? table->column_count : 1;
    facts->uses = ARENA_ARRAY(&facts->arena, ColumnUse, table->column_count);
    facts->facts = ARENA_ARRAY(&facts->arena, ColumnFacts, facts->count);
    if (!arena_ok(&facts->arena, call->error) ||
        !selection_visible_rows(state, &facts->arena, &facts->rows, call->error)) {
        return false;
    }
    selection_columns(state, facts->uses);
    ColumnSurvey survey = {.state = state, .table = facts, .brief = brief, .job = call->job};
    if (!brief && state->target.column != NO_COLUMN &&
        !profile_target(table->columns[state->target.column], state->target.task, &facts->rows,
                        &facts->arena, &survey.outcome, call->error)) {
        return false;
    }
    return tasks_run(call->job, facts->count, survey_column, &survey, call->error);
}

/* Dates are kept as days, which would mean nothing to a reader. */
static Value figure(const Column *column, double number)
{
    return column->type == COLUMN_NUMBER ? value_number(number) : value_null();
}

void table_facts_record(Call *call, const TableFacts *table, bool brief)
{
    static const GridColumn keys[] = {
        {.key = "name"},   {.key = "type"},      {.key = "missing"},     {.key = "selected"},
        {.key = "reason"}, {.key = "mean"},      {.key = "levels"},      {.key = "sd"},
        {.key = "min"},    {.key = "q1"},        {.key = "median"},      {.key = "q3"},
        {.key = "max"},    {.key = "commonest"}, {.key = "association"},
    };
    enum { BRIEF_KEYS = 7 };
    report_field(call->report, "rows", value_integer(table->rows.size));
    Grid *grid = report_grid(call->report, "columns", GRID_RECORDS, keys,
                             brief ? BRIEF_KEYS : COUNT_OF(keys));
    for (size_t i = 0; i < table->count; i++) {
        const Column *column = call->state->table->columns[table->first + i];
        const ColumnUse *use = &table->uses[table->first + i];
        const ColumnFacts *facts = &table->facts[i];
        const LevelCount *top = facts->commonest;
        const Value cells[COUNT_OF(keys)] = {
            value_text(column->name),
            value_text(column_type_name(column->type)),
            value_integer(facts->extent.missing),
            value_bool(use->selected),
            value_text(use->reason),
            figure(column, facts->extent.mean),
            column->codes ? value_integer(facts->levels) : value_null(),
            figure(column, facts->sd),
            figure(column, facts->extent.min),
            figure(column, facts->quartiles[LOWER_QUARTILE]),
            figure(column, facts->quartiles[MEDIAN]),
            figure(column, facts->quartiles[UPPER_QUARTILE]),
            figure(column, facts->extent.max),
            value_text(top->count > 0 ? column->levels[top->code] : NULL),
            value_number(facts->association)};
        grid_add_row(grid, cells);
    }
}
