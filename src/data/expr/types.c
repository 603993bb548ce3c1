/* Builds a program's steps, choosing each operation by the types of its operands. */
#include "data/expr/program.h"

#include "base/suggest.h"
#include "data/read/date.h"
#include "data/read/number.h"

#include <stdlib.h>
#include <string.h>

void program_free(Program *program)
{
    for (size_t i = 0; i < program->step_count; i++) {
        free(program->steps[i].text);
    }
    for (size_t i = 0; i < program->window_count; i++) {
        column_release(program->windows[i]);
    }
    free((void *)program->windows);
    free(program->steps);
    text_free(&program->formula);
    arena_free(&program->arena);
}

void program_push(Program *program, Step step)
{
    step.below = program->depth > 0 ? program->top : 0;
    program->top = program->step_count;
    *(Step *)PUSH(program->steps, program->step_count) = step;
    program->depth++;
    program->deepest = MAX(program->deepest, program->depth);
}

/* Long codes are not numbers, as they would merge. */
static bool has_numeric_levels(const Column *column)
{
    double number = 0;
    for (size_t level = 0; level < column->level_count; level++) {
        if (!number_read_plain(column->levels[level], '.', &number) || number_is_vast(number)) {
            return false;
        }
    }
    return true;
}

static bool is_equality(const Operation *operation)
{
    return text_equal(operation->name, "==") || text_equal(operation->name, "!=");
}

/* A text constant can be a date, a category of numerals can be numbers, and a number can be
 * compared for equality with a level. */
static bool converts(const Step *step, char type, const Operation *operation)
{
    double days = 0;
    if (step->column) {
        return step->type == 't' && type == 'n' && has_numeric_levels(step->column);
    }
    if (step->text) {
        return type == 'd' && date_read(step->text, "", &days);
    }
    return !step->operation && step->type == 'n' && type == 't' && is_equality(operation);
}

static bool convert(Program *program, Step *step, char type, Error *error)
{
    step->type = type;
    if (step->column) {
        double *numbers = ARENA_ARRAY(&program->arena, double, step->column->level_count);
        for (size_t level = 0; numbers && level < step->column->level_count; level++) {
            (void)number_read_plain(step->column->levels[level], '.', &numbers[level]);
        }
        step->level_numbers = numbers;
        return arena_ok(&program->arena, error);
    }
    if (step->text) {
        (void)date_read(step->text, "", &step->number);
        free(step->text);
        step->text = NULL;
    } else if (number_is_vast(step->number)) {
        step->text = mem_substring(step->written, strspn(step->written, "0123456789.eE"));
    } else {
        step->text = mem_string(number_exact(step->number).chars);
    }
    return true;
}

static bool serves_as(const Step *step, char type)
{
    return step->type == type || (step->type == 'c' && type == 'n');
}

static const Operation *find_operation(const char *name, Step *const *operands, size_t count,
                                       bool converting)
{
    for (const Operation *operation = operations; operation->name; operation++) {
        bool suits = text_equal(operation->name, name) && strlen(operation->takes) == count;
        for (size_t i = 0; suits && i < count; i++) {
            suits = serves_as(operands[i], operation->takes[i]) ||
                    (converting && converts(operands[i], operation->takes[i], operation));
        }
        if (suits) {
            return operation;
        }
    }
    return NULL;
}

static bool names_a_column(const Table *table, const Step *step)
{
    size_t index = 0;
    Error unused;
    return step->text && table_find(table, step->text, &index, &unused);
}

static bool refuse(const Table *table, const char *name, Step *const *operands, size_t count,
                   Error *error)
{
    const char *way_out = "`type` changes how a column is read";
    Text given = {0};
    for (size_t i = 0; i < count; i++) {
        const Step *step = operands[i];
        text_add(&given, "%s%s",
                 i == 0          ? ""
                 : i + 1 < count ? ", "
                                 : " and ",
                 step->type == 't'   ? "text"
                 : step->type == 'd' ? "a date"
                                     : "a number");
        if (step->column) {
            text_add(&given, " (%s)", step->column->name);
        }
        if (step->type == 'd') {
            way_out = "write a date in quotes, as \"2024-01-31\", or take its year()";
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (names_a_column(table, operands[i])) {
            way_out = "a column's name goes in `backticks`, as quotes make text";
        }
    }
    error_set(error, "'%s' cannot take %s; %s", name, text_chars(&given), way_out);
    text_free(&given);
    return false;
}

static void doubt_level(const Column *column, const char *text, Strings *warnings)
{
    Suggestion suggestion = {.typed = text};
    for (size_t level = 0; level < column->level_count; level++) {
        if (text_equal(column->levels[level], text)) {
            return;
        }
    }
    for (size_t level = 0; column->type == COLUMN_CATEGORY && level < column->level_count;
         level++) {
        suggest_offer(&suggestion, column->levels[level]);
    }
    if (suggestion.nearest) {
        strings_add(warnings, "%s is never \"%s\"; did you mean \"%s\"?", column->name, text,
                    suggestion.nearest);
    } else {
        strings_add(warnings, "%s is never \"%s\"", column->name, text);
    }
}

bool program_apply(Program *program, const Table *table, const char *name, size_t count,
                   Strings *warnings, Error *error)
{
    Step *operands[MOST_OPERANDS] = {0};
    bool all_quoted = true;
    for (size_t i = count; i-- > 0; program->depth--) {
        operands[i] = &program->steps[program->top];
        program->top = operands[i]->below;
        all_quoted = all_quoted && operands[i]->text;
    }
    const Operation *operation = find_operation(name, operands, count, false);
    operation = operation ? operation : find_operation(name, operands, count, true);
    if (!operation || (count > 0 && all_quoted && names_a_column(table, operands[0]))) {
        return refuse(table, name, operands, count, error);
    }
    for (size_t i = 0; i < count; i++) {
        if (!serves_as(operands[i], operation->takes[i]) &&
            !convert(program, operands[i], operation->takes[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; warnings && count == 2 && is_equality(operation) && i < count; i++) {
        if (operands[i]->column && operands[1 - i]->text) {
            doubt_level(operands[i]->column, operands[1 - i]->text, warnings);
        }
    }
    program_push(program, (Step){.operation = operation, .type = operation->gives});
    return true;
}
