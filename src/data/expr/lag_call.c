#include "data/expr/lag_call.h"

#include "data/expr.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_ROWS_BACK = 1'000'000'000 };

const char *const lag_function_names[] = {"lag", "rolling_mean", nullptr};

static bool is_word(const Lexer *lexer, const char *word)
{
    return strcasecmp(text_chars(&lexer->text), word) == 0;
}

bool lag_call_opens(const Lexer *lexer)
{
    return lexer->kind == TOKEN_FUNCTION &&
           (is_word(lexer, lag_function_names[0]) || is_word(lexer, lag_function_names[1]));
}

typedef struct {
    Lexer *lexer;
    LagCall *call;
    Error *error;
} CallReader;

static bool pass_token(const CallReader *reader)
{
    reader->call->end = reader->lexer->end;
    return lexer_next(reader->lexer, reader->error);
}

static bool refuse(const CallReader *reader, const char *expected)
{
    return FAIL_AT(
        reader->lexer, reader->lexer->start, reader->error, "expected %s; write %s", expected,
        reader->call->rolling
            ? "rolling_mean(COL, N, K) for the mean of the N rows that end K rows earlier"
            : "lag(COL, K) for the value K rows earlier");
}

static bool is_symbol(const Lexer *lexer, const char *symbol)
{
    return lexer->kind == TOKEN_SYMBOL && is_word(lexer, symbol);
}

static bool read_symbol(const CallReader *reader, const char *symbol, const char *expected)
{
    return is_symbol(reader->lexer, symbol) ? pass_token(reader) : refuse(reader, expected);
}

static bool read_column(const CallReader *reader, char **name)
{
    if (reader->lexer->kind != TOKEN_COLUMN) {
        return refuse(reader, "a column's name (`derive` anything else first)");
    }
    *name = mem_string(text_chars(&reader->lexer->text));
    return pass_token(reader);
}

static bool read_count(const CallReader *reader, size_t *count, const char *expected)
{
    if (!read_symbol(reader, ",", "a comma")) {
        return false;
    }
    const double number = reader->lexer->number;
    if (reader->lexer->kind != TOKEN_NUMBER || number < 1 || number > MOST_ROWS_BACK ||
        number != floor(number)) {
        return refuse(reader, expected);
    }
    *count = (size_t)number;
    return pass_token(reader);
}

bool lag_call_read(Lexer *lexer, LagCall *call, Error *error)
{
    const CallReader reader = {lexer, call, error};
    *call = (LagCall){
        .rolling = is_word(lexer, lag_function_names[1]), .length = 1, .start = lexer->start};
    const bool ok =
        pass_token(&reader) && read_symbol(&reader, "(", "a bracket") &&
        read_column(&reader, &call->source) &&
        (!call->rolling || read_count(&reader, &call->length, "a whole number N from 1 up")) &&
        read_count(&reader, &call->back, "a whole number K from 1 up, as only the past is known") &&
        (!is_symbol(lexer, ",") || (pass_token(&reader) && read_column(&reader, &call->within))) &&
        read_symbol(&reader, ")", "a closing bracket");
    if (ok && is_symbol(lexer, "along")) {
        return pass_token(&reader) && read_column(&reader, &call->time);
    }
    return ok;
}

void lag_call_free(LagCall *call)
{
    free(call->source);
    free(call->within);
    free(call->time);
    *call = (LagCall){};
}

static bool find_column(const Table *table, const char *name, Column **column, Error *error)
{
    size_t index = 0;
    const bool ok = !name || table_find(table, name, &index, error);
    if (ok && name) {
        *column = table->columns[index];
    }
    return ok;
}

bool lag_call_window(const LagCall *call, const Table *table, Column *time, Window *window,
                     Error *error)
{
    *window = (Window){.time = time, .back = call->back, .length = call->length};
    size_t source = 0;
    if (!table_find(table, call->source, &source, error)) {
        return false;
    }
    window->source = table->columns[source];
    if (!find_column(table, call->within, &window->within, error) ||
        !find_column(table, call->time, &window->time, error)) {
        return false;
    }
    if (!window->time) {
        return FAIL(error, "%s needs an order of time; set `structure time=COL` first",
                    lag_function_names[call->rolling]);
    }
    if (window->time->codes) {
        return FAIL(error,
                    "looking back needs dates or numbers, but '%s' holds text; convert it with "
                    "`type`",
                    window->time->name);
    }
    if (window->within == window->time) {
        return FAIL(error, "the last column names the series, such as a store, and not the time; "
                           "leave it out for a single series");
    }
    return !call->rolling || window->source->type == COLUMN_NUMBER ||
           FAIL(error,
                "rolling_mean takes numbers, which '%s' does not hold; `derive` a number or "
                "a condition from it first",
                window->source->name);
}

void lag_call_format(const LagCall *call, const Window *window, Text *text)
{
    text_add(text, "%s(", lag_function_names[call->rolling]);
    expr_quote_name(text, window->source->name);
    if (call->rolling) {
        text_add(text, ", %zu", window->length);
    }
    text_add(text, ", %zu", window->back);
    if (window->within) {
        text_add(text, ", ");
        expr_quote_name(text, window->within->name);
    }
    text_add(text, ") along ");
    expr_quote_name(text, window->time->name);
}
