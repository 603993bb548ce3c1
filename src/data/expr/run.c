/* Runs a program over blocks of rows, so that each step is one vector loop. */
#include "data/expr/program.h"

#include "base/tasks.h"
#include "data/distinct.h"
#include "data/read/levels.h"

#include <stdlib.h>

enum { ROWS_PER_TASK = 64 * EXPR_BLOCK };

typedef struct {
    const Program *program;
    size_t rows;
    double *numbers;    /* the result, */
    const char **texts; /* or this is */
    Job *job;
} Execution;

static void load_constant(const Step *step, Cells *cells)
{
    for (size_t i = 0; step->text && i < EXPR_BLOCK; i++) {
        cells->texts[i] = step->text;
    }
    for (size_t i = 0; !step->text && i < EXPR_BLOCK; i++) {
        cells->numbers[i] = step->number;
    }
}

static void load_column(const Step *step, size_t first, size_t count, Cells *cells)
{
    const Column *column = step->column;
    if (count < EXPR_BLOCK) {
        memset(cells, 0, sizeof *cells);
    }
    if (column->values) {
        memcpy(cells->numbers, column->values + first, count * sizeof(double));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t code = column->codes[first + i];
        if (step->type == 't') {
            cells->texts[i] = code < 0 ? NULL : column->levels[code];
        } else {
            cells->numbers[i] = code < 0 ? (double)NAN : step->level_numbers[code];
        }
    }
}

static void run_block(const Execution *execution, size_t first, size_t count, Cells *stack)
{
    const Program *program = execution->program;
    size_t depth = 0;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++) {
        if (step->operation) {
            depth -= strlen(step->operation->takes);
            step->operation->kernel(&stack[depth]);
        } else if (step->column) {
            load_column(step, first, count, &stack[depth]);
        } else {
            load_constant(step, &stack[depth]);
        }
        depth++;
    }
    if (execution->texts) {
        memcpy((void *)(execution->texts + first), (void *)stack->texts, count * sizeof(char *));
    } else {
        memcpy(execution->numbers + first, stack->numbers, count * sizeof(double));
    }
}

static bool run_rows(void *context, size_t task, Error *error)
{
    const Execution *execution = context;
    const size_t start = task * ROWS_PER_TASK, end = MIN(start + ROWS_PER_TASK, execution->rows);
    Cells *stack = mem_array(execution->program->deepest, sizeof *stack, error);
    bool ok = stack != NULL;
    for (size_t first = start; ok && first < end; first += EXPR_BLOCK) {
        run_block(execution, first, MIN(EXPR_BLOCK, end - first), stack);
        ok = job_check(execution->job, error);
    }
    free(stack);
    return ok;
}

static bool execute(Execution *execution, Error *error)
{
    const size_t tasks = divide_up(execution->rows, ROWS_PER_TASK);
    return tasks_run(execution->job, tasks, run_rows, execution, error);
}

typedef struct {
    const char *text;
    int32_t number;
} ResultText;

static int compare_spellings(const void *left, const void *right)
{
    return strcmp(((const ResultText *)left)->text, ((const ResultText *)right)->text);
}

/* The texts are told apart by address first, so that only a few need comparing. An empty one is a
 * missing cell, as it is in a file. */
static bool fill_levels(Column *column, const char *const *texts, Arena *arena, Error *error)
{
    uint64_t *addresses = ARENA_ARRAY(arena, uint64_t, column->rows);
    for (size_t row = 0; addresses && row < column->rows; row++) {
        addresses[row] = (uintptr_t)texts[row];
    }
    size_t found = 0, count = 0;
    if (!arena_ok(arena, error) ||
        !distinct_keys(addresses, column->rows, SIZE_MAX, column->codes, &found, error)) {
        return false;
    }
    ResultText *dictionary = ARENA_ARRAY(arena, ResultText, found);
    int32_t *codes = ARENA_ARRAY(arena, int32_t, found);
    column->levels = mem_array(found, sizeof *column->levels, error);
    if (!column->levels || !arena_ok(arena, error)) {
        return false;
    }
    for (size_t row = 0, next = 0; next < found; row++) {
        if ((size_t)column->codes[row] == next) {
            dictionary[count] = (ResultText){texts[row], (int32_t)next};
            count += texts[row] && *texts[row];
            codes[next++] = CODE_MISSING;
        }
    }
    qsort(dictionary, count, sizeof *dictionary, compare_spellings);
    for (size_t i = 0; i < count; i++) {
        if ((i == 0 || compare_spellings(&dictionary[i - 1], &dictionary[i]) != 0) &&
            !column_add_level(column, dictionary[i].text, error)) {
            return false;
        }
        codes[dictionary[i].number] = (int32_t)column->level_count - 1;
    }
    for (size_t row = 0; row < column->rows; row++) {
        column->codes[row] = codes[column->codes[row]];
    }
    return true;
}

Column *program_run(const Program *program, const char *name, size_t rows, Job *job, Error *error)
{
    const char type = program_type(program);
    const ColumnType plain = type == 'd' ? COLUMN_DATE : COLUMN_NUMBER;
    Column *column = column_new(name, type == 't' ? COLUMN_TEXT : plain, rows, error);
    if (!column) {
        return NULL;
    }
    column->formula = mem_string(text_chars(&program->formula));
    Arena arena = {0};
    Execution execution = {program, rows, column->values,
                           type == 't' ? ARENA_ARRAY(&arena, const char *, rows) : NULL, job};
    bool ok = arena_ok(&arena, error) && execute(&execution, error);
    if (ok && execution.texts) {
        /* A few constants are a category even in a table so short that they are all distinct. */
        ok = fill_levels(column, execution.texts, &arena, error) &&
             ((column->level_count > program->step_count && levels_are_free_text(column)) ||
              levels_make_category(column, error));
    }
    arena_free(&arena);
    if (!ok || !column_finish(column, error)) {
        column_release(column);
        return NULL;
    }
    return column;
}
