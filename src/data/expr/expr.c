#include "data/expr.h"

#include "data/expr/lag_call.h"
#include "data/expr/program.h"

#include <string.h>

Column *expr_column(const Table *table, const char *name, const char *source, const Past *past,
                    Job *job, Error *error)
{
    Program program = {.past = past};
    Column *column = program_parse(&program, table, source, NULL, error)
                         ? program_run(&program, name, table->rows, job, error)
                         : NULL;
    program_free(&program);
    return column;
}

/* A column of ones and zeros serves as a condition; any other value is surely a slip. */
static bool is_condition(const Column *column)
{
    bool plain = column->type == COLUMN_NUMBER;
    for (size_t row = 0; plain && row < column->rows; row++) {
        const double value = column->values[row];
        plain = !(value < 0 || value > 1 || (value > 0 && value < 1));
    }
    return plain;
}

Column *expr_condition(const Table *table, const char *name, const char *source, Job *job,
                       Error *error)
{
    Column *column = expr_column(table, name, source, nullptr, job, error);
    if (column && !is_condition(column)) {
        error_set(error, "this is a value, not a condition; compare it with ==, !=, < or >");
        column_release(column);
        return NULL;
    }
    return column;
}

bool expr_visit_names(const char *source, NameVisitor *visit, void *context, Error *error)
{
    Lexer lexer = {.source = source, .end = source};
    bool ok = true;
    do {
        ok = lexer_next(&lexer, error) &&
             (lexer.kind != TOKEN_COLUMN || visit(context, text_chars(&lexer.text), error) ||
              lexer_point(&lexer, lexer.start, error));
    } while (ok && lexer.kind != TOKEN_END);
    text_free(&lexer.text);
    return ok;
}

bool expr_looks_back(const char *formula)
{
    if (!formula || !strstr(formula, " along ")) {
        return false;
    }
    Lexer lexer = {.source = formula, .end = formula};
    bool found = false;
    while (!found && lexer_next(&lexer, &(Error){}) && lexer.kind != TOKEN_END) {
        found = lag_call_opens(&lexer);
    }
    text_free(&lexer.text);
    return found;
}

typedef struct {
    const Table *table;
    bool *reads;
} Inputs;

static bool mark_input(void *context, const char *name, Error *error)
{
    const Inputs *inputs = context;
    size_t index = 0;
    const bool found = table_find(inputs->table, name, &index, error);
    if (found) {
        inputs->reads[index] = true;
    }
    return found;
}

bool expr_inputs(const Table *table, const char *source, bool *reads, Error *error)
{
    Inputs inputs = {.table = table};
    inputs.reads = reads;
    return expr_visit_names(source, mark_input, &inputs, error);
}

void expr_warnings(const Table *table, const char *source, Strings *notes)
{
    Program program = {.past = &(Past){}};
    Error unused;
    (void)program_parse(&program, table, source, notes, &unused);
    program_free(&program);
}
