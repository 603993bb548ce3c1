/* An expression as steps on a stack, with its columns found and its types checked. */
#pragma once

#include "base/job.h"
#include "base/memory.h"
#include "data/expr.h"
#include "data/expr/operation.h"
#include "data/expr/token.h"

/* An operation, else a column, else a constant. */
typedef struct {
    const Operation *operation;
    const Column *column;
    const double *level_numbers; /* where a column's levels are read as numbers */
    double number;
    const char *written; /* a number constant's place in the source, while that is parsed */
    char *text;          /* of a text constant, else NULL */
    char type;           /* of its value; see Operation */
    size_t below;        /* the step whose value is under its own on the stack */
} Step;

/* Start from {0}, or {.past}. */
typedef struct {
    const Past *past;
    Column **windows; /* the values of its lags and rolling means, which steps read */
    size_t window_count;
    Step *steps;
    size_t step_count;
    size_t top; /* the step whose value is on top of the stack */
    size_t depth, deepest;
    Text formula; /* the source, with exact names and safe quotes */
    Arena arena;
} Program;

/* `warnings` may be NULL. With them the program is only checked, and cannot be run. */
bool program_parse(Program *program, const Table *table, const char *source, Strings *warnings,
                   Error *error);
void program_free(Program *program);

/* Adds a column or a constant. */
void program_push(Program *program, Step step);

/* Adds the operation called `name` that suits the top `count` values. */
bool program_apply(Program *program, const Table *table, const char *name, size_t count,
                   Strings *warnings, Error *error);

static inline char program_type(const Program *program)
{
    return program->steps[program->step_count - 1].type;
}

/* A finished column of its values. */
Column *program_run(const Program *program, const char *name, size_t rows, Job *job, Error *error);
