/* Precedence climbing, straight into the steps of a program. */
#include "data/expr/program.h"

#include "base/suggest.h"
#include "base/words.h"
#include "data/expr/lag_call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_SIGN,
    LEVEL_POWER
} Precedence;

typedef struct {
    Lexer lexer;
    const char *copied; /* how far the formula has got in the source */
    size_t nesting;
    Program *program;
    const Table *table;
    Strings *warnings;
    Error *error;
} Parser;

static bool parse_from(Parser *parser, Precedence least);

static bool advance(Parser *parser)
{
    return lexer_next(&parser->lexer, parser->error);
}

static bool at_symbol(const Parser *parser, const char *symbol)
{
    return parser->lexer.kind == TOKEN_SYMBOL &&
           text_equal(text_chars(&parser->lexer.text), symbol);
}

static bool apply(Parser *parser, const char *name, size_t count, const char *place)
{
    return program_apply(parser->program, parser->table, name, count, parser->warnings,
                         parser->error) ||
           lexer_point(&parser->lexer, place, parser->error);
}

/* Brings the formula up to the current token, for the caller to spell. */
static Text *respell(Parser *parser)
{
    Text *formula = &parser->program->formula;
    text_add_bytes(formula, parser->copied, (size_t)(parser->lexer.start - parser->copied));
    /* Straight after a letter, a quote mark would not open a quotation in a command. */
    if (formula->length > 0 && !strchr(" (+-*/^<>=,", formula->chars[formula->length - 1])) {
        text_add(formula, " ");
    }
    parser->copied = parser->lexer.end;
    return formula;
}

static bool parse_nested(Parser *parser, Precedence least)
{
    if (++parser->nesting > NESTING_LIMIT) {
        return FAIL_AT(&parser->lexer, parser->lexer.start, parser->error,
                       "the nesting passes the limit of %d; `derive` a part first", NESTING_LIMIT);
    }
    const bool ok = advance(parser) && parse_from(parser, least);
    parser->nesting--;
    return ok;
}

static bool expect_operator(const Parser *parser, const char *or_else)
{
    const TokenKind kind = parser->lexer.kind;
    return FAIL_AT(&parser->lexer, parser->lexer.start, parser->error,
                   "expected an operator or %s%s", or_else,
                   kind == TOKEN_COLUMN ? "; put a name with spaces in `backticks`" : "");
}

static bool close_bracket(Parser *parser)
{
    return at_symbol(parser, ")") ? advance(parser) : expect_operator(parser, "a closing bracket");
}

/* A name such as "sepal length" typed without its backticks, or a level without its quotes. */
static void explain_unknown_name(const Parser *parser)
{
    const Table *table = parser->table;
    const char *typed = text_chars(&parser->lexer.text);
    for (size_t c = 0; c < table->column_count; c++) {
        const char *name = table->columns[c]->name;
        if (strlen(name) > strlen(typed) &&
            strncasecmp(parser->lexer.start, name, strlen(name)) == 0) {
            error_set(parser->error, "no column '%s'; write `%s`, with the backticks", typed, name);
            return;
        }
    }
    const Program *program = parser->program;
    const Column *before =
        program->step_count ? program->steps[program->step_count - 1].column : NULL;
    for (size_t level = 0; before && level < before->level_count; level++) {
        if (strcasecmp(before->levels[level], typed) == 0) {
            error_set(parser->error, "no column '%s'; text goes in quotes, as in \"%s\"", typed,
                      before->levels[level]);
            return;
        }
    }
}

static void push_column(const Parser *parser, const Column *column)
{
    static const char types[] = {
        [COLUMN_NUMBER] = 'n', [COLUMN_CATEGORY] = 't', [COLUMN_DATE] = 'd', [COLUMN_TEXT] = 't'};
    program_push(parser->program, (Step){.column = column, .type = types[column->type]});
}

static bool parse_column(Parser *parser)
{
    size_t index = 0;
    if (!table_find(parser->table, text_chars(&parser->lexer.text), &index, parser->error)) {
        explain_unknown_name(parser);
        return lexer_point(&parser->lexer, parser->lexer.start, parser->error);
    }
    const Column *column = parser->table->columns[index];
    expr_quote_name(respell(parser), column->name);
    push_column(parser, column);
    return advance(parser);
}

static bool push_window(const Parser *parser, const Window *window)
{
    Program *program = parser->program;
    const Past *past = program->past;
    Column *column =
        parser->warnings
            ? column_retain(window->source)
            : window_column(window,
                            past->histories ? histories_find(past->histories, window) : nullptr,
                            parser->error);
    if (!column) {
        return false;
    }
    for (size_t row = 0; past->lacking && row < column->rows; row++) {
        past->lacking[row] |= column_is_missing(column, row);
    }
    *(Column **)PUSH(program->windows, program->window_count) = column;
    push_column(parser, column);
    return true;
}

static bool parse_lag(Parser *parser)
{
    const Past *past = parser->program->past;
    Lexer *lexer = &parser->lexer;
    if (!past) {
        return FAIL_AT(lexer, lexer->start, parser->error,
                       "only `derive` looks back; make this a column first");
    }
    Text *formula = respell(parser);
    LagCall call;
    Window window;
    const bool ok = lag_call_read(lexer, &call, parser->error) &&
                    (lag_call_window(&call, parser->table, past->time, &window, parser->error) ||
                     lexer_point(lexer, call.start, parser->error)) &&
                    push_window(parser, &window);
    if (ok) {
        lag_call_format(&call, &window, formula);
        parser->copied = call.end;
        /* As in lag(x, 1)or y, which now ends in a name. */
        if (call.end == lexer->start && isalpha((unsigned char)*call.end)) {
            text_add(formula, " ");
        }
    }
    lag_call_free(&call);
    return ok;
}

static bool parse_text(Parser *parser)
{
    const char *text = text_chars(&parser->lexer.text);
    Text *formula = respell(parser);
    text_add(formula, "\"");
    words_add_escaped(formula, text);
    text_add(formula, "\"");
    program_push(parser->program, (Step){.text = mem_string(text), .type = 't'});
    return advance(parser);
}

static const Operation *find_function(const Parser *parser)
{
    Suggestion suggestion = {.typed = text_chars(&parser->lexer.text)};
    for (const Operation *operation = operations; operation->name; operation++) {
        if (strcasecmp(operation->name, suggestion.typed) == 0) {
            return operation;
        }
        suggest_offer(&suggestion, operation->name);
    }
    for (const char *const *name = lag_function_names; *name; name++) {
        suggest_offer(&suggestion, *name);
    }
    suggest_error(&suggestion, "function", "`help derive` lists them", parser->error);
    explain_unknown_name(parser);
    (void)lexer_point(&parser->lexer, parser->lexer.start, parser->error);
    return NULL;
}

/* A function of two values (min, max) takes any number, pair by pair. */
static bool parse_call(Parser *parser)
{
    const char *place = parser->lexer.start;
    const Operation *function = find_function(parser);
    if (!function || !advance(parser)) {
        return false;
    }
    const size_t wanted = strlen(function->takes);
    size_t given = 0;
    do {
        if ((given == 2 && wanted == 2 && !apply(parser, function->name, given--, place)) ||
            !parse_nested(parser, LEVEL_OR)) {
            return false;
        }
        given++;
    } while (at_symbol(parser, ","));
    if (!close_bracket(parser)) {
        return false;
    }
    if (given != wanted) {
        static const char *const counts[] = {"one value", "two or more values from the same row",
                                             "three values: if(condition, then, else)"};
        return FAIL_AT(&parser->lexer, place, parser->error, "%s takes %s", function->name,
                       counts[wanted - 1]);
    }
    return apply(parser, function->name, given, place);
}

static bool parse_operand(Parser *parser)
{
    const Lexer *lexer = &parser->lexer;
    const char *place = lexer->start;
    switch (lexer->kind) {
    case TOKEN_NUMBER:
        program_push(parser->program,
                     (Step){.number = lexer->number, .written = place, .type = 'n'});
        return advance(parser);
    case TOKEN_TEXT:
        return parse_text(parser);
    case TOKEN_COLUMN:
        return parse_column(parser);
    case TOKEN_FUNCTION:
        return lag_call_opens(lexer) ? parse_lag(parser) : parse_call(parser);
    default:
        break;
    }
    if (at_symbol(parser, "(")) {
        return parse_nested(parser, LEVEL_OR) && close_bracket(parser);
    }
    if (at_symbol(parser, "-")) {
        return parse_nested(parser, LEVEL_SIGN) && apply(parser, "-", 1, place);
    }
    if (at_symbol(parser, "+")) {
        return parse_nested(parser, LEVEL_SIGN);
    }
    if (at_symbol(parser, "not")) {
        return parse_nested(parser, LEVEL_NOT) && apply(parser, "not", 1, place);
    }
    return FAIL_AT(lexer, place, parser->error, "expected a number, a column or \"text\"");
}

typedef struct {
    const char *name;
    Precedence level;
} Operator;

static Operator current_operator(const Parser *parser)
{
    static const Operator operators[] = {
        {"or", LEVEL_OR},     {"and", LEVEL_AND},    {"==", LEVEL_COMPARE}, {"!=", LEVEL_COMPARE},
        {"<", LEVEL_COMPARE}, {"<=", LEVEL_COMPARE}, {">", LEVEL_COMPARE},  {">=", LEVEL_COMPARE},
        {"+", LEVEL_ADD},     {"-", LEVEL_ADD},      {"*", LEVEL_MULTIPLY}, {"/", LEVEL_MULTIPLY},
        {"^", LEVEL_POWER}};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (at_symbol(parser, operators[i].name)) {
            return operators[i];
        }
    }
    return (Operator){NULL, LEVEL_NONE};
}

/* An operand, and the operators after it that bind at least as tightly as `least`. */
static bool parse_from(Parser *parser, Precedence least)
{
    if (!parse_operand(parser)) {
        return false;
    }
    Precedence previous = LEVEL_NONE;
    for (Operator next; (next = current_operator(parser)).level >= least; previous = next.level) {
        const char *place = parser->lexer.start;
        if (next.level == LEVEL_COMPARE && previous == LEVEL_COMPARE) {
            return FAIL_AT(&parser->lexer, place, parser->error,
                           "comparisons do not chain; write a < b and b < c");
        }
        const bool parsed =
            next.level == LEVEL_POWER
                ? parse_nested(parser, LEVEL_POWER)
                : advance(parser) && parse_from(parser, (Precedence)(next.level + 1));
        if (!parsed || !apply(parser, next.name, 2, place)) {
            return false;
        }
    }
    return true;
}

bool program_parse(Program *program, const Table *table, const char *source, Strings *warnings,
                   Error *error)
{
    source += strspn(source, " \t");
    Parser parser = {.lexer = {.source = source, .end = source},
                     .copied = source,
                     .program = program,
                     .table = table,
                     .warnings = warnings,
                     .error = error};
    const bool ok = advance(&parser) && parse_from(&parser, LEVEL_OR) &&
                    (parser.lexer.kind == TOKEN_END || expect_operator(&parser, "the end"));
    size_t rest = strlen(parser.copied);
    while (rest > 0 && strchr(" \t\r\n", parser.copied[rest - 1])) {
        rest--;
    }
    text_add_bytes(&program->formula, parser.copied, rest);
    /* A formula is one line of a command file. */
    for (size_t i = 0; i < program->formula.length; i++) {
        if (strchr("\r\n", program->formula.chars[i])) {
            program->formula.chars[i] = ' ';
        }
    }
    text_free(&parser.lexer.text);
    return ok;
}
