#include "data/expr/token.h"

#include "base/unicode.h"
#include "base/words.h"
#include "data/expr.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { EXCERPT_WIDTH = 24 };

static const char *const BLANKS = " \t\r\n";

bool lexer_point(const Lexer *lexer, const char *at, Error *error)
{
    if (*at == '\0') {
        error_prefix(error, "at the end of the expression: ");
        return false;
    }
    size_t position = 1;
    for (const char *before = lexer->source; before < at; position++) {
        (void)unicode_next(&before);
    }
    char *excerpt = unicode_clip(at, EXCERPT_WIDTH);
    error_prefix(error, "at character %zu, '%s': ", position, excerpt);
    free(excerpt);
    return false;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (unsigned char)c >= 0x80;
}

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (starts_name(at[length]) || is_digit(at[length]) || at[length] == '.') {
        length++;
    }
    return length;
}

static const char *logical_word(const char *name)
{
    static const char *const words[] = {"and", "or", "not"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(name, words[i]) == 0) {
            return words[i];
        }
    }
    return NULL;
}

void expr_quote_name(Text *text, const char *name)
{
    if (starts_name(name[0]) && name[name_length(name)] == '\0' && !logical_word(name)) {
        text_add(text, "%s", name);
        return;
    }
    text_add(text, "`");
    for (const char *at = name; *at; at++) {
        text_add_bytes(text, *at == '`' ? "``" : at, *at == '`' ? 2 : 1);
    }
    text_add(text, "`");
}

static bool read_number(Lexer *lexer, Error *error)
{
    const char *start = lexer->start;
    char *end = NULL;
    lexer->kind = TOKEN_NUMBER;
    lexer->number = strtod(start, &end);
    lexer->end = end;
    if (name_length(end) > 0 || strspn(start, "0123456789.eE+-") < (size_t)(end - start)) {
        return FAIL_AT(lexer, start, error,
                       "this is not a number; put a name that starts with a digit in `backticks`");
    }
    return isfinite(lexer->number) ||
           FAIL_AT(lexer, start, error, "this number is too large; the limit is about 1e308");
}

/* In a name, two backticks stand for one. */
static bool read_quoted(Lexer *lexer, Error *error)
{
    const bool name = *lexer->start == '`';
    lexer->kind = name ? TOKEN_COLUMN : TOKEN_TEXT;
    const char *end = words_read_quoted(lexer->start, &lexer->text);
    while (name && end && *end == '`') {
        text_add(&lexer->text, "`");
        end = words_read_quoted(end, &lexer->text);
    }
    if (!end) {
        return FAIL_AT(lexer, lexer->start, error, "this quote never closes; end it with %c",
                       *lexer->start);
    }
    lexer->end = end;
    return true;
}

/* No column can follow a closing bracket, so one may still be called along. */
static void read_name(Lexer *lexer, bool after_bracket)
{
    lexer->end = lexer->start + name_length(lexer->start);
    text_add_bytes(&lexer->text, lexer->start, (size_t)(lexer->end - lexer->start));
    const bool along = after_bracket && strcasecmp(text_chars(&lexer->text), "along") == 0;
    const char *word = along ? "along" : logical_word(text_chars(&lexer->text));
    if (word) {
        text_free(&lexer->text);
        text_add(&lexer->text, "%s", word);
        lexer->kind = TOKEN_SYMBOL;
    } else {
        const bool called = lexer->end[strspn(lexer->end, BLANKS)] == '(';
        lexer->kind = called ? TOKEN_FUNCTION : TOKEN_COLUMN;
    }
}

static bool read_symbol(Lexer *lexer, Error *error)
{
    /* Other languages' spellings are read as ours. The longer of two comes first. */
    static const char *const dictionary[][2] = {
        {"<=", "<="}, {">=", ">="},  {"==", "=="}, {"!=", "!="}, {"<>", "!="},
        {"**", "^"},  {"&&", "and"}, {"||", "or"}, {"=", "=="},  {"<", "<"},
        {">", ">"},   {"+", "+"},    {"-", "-"},   {"*", "*"},   {"/", "/"},
        {"^", "^"},   {"(", "("},    {")", ")"},   {",", ","}};
    for (size_t i = 0; i < COUNT_OF(dictionary); i++) {
        if (*lexer->start == *dictionary[i][0] &&
            text_starts_with(lexer->start, dictionary[i][0])) {
            lexer->kind = TOKEN_SYMBOL;
            lexer->end = lexer->start + strlen(dictionary[i][0]);
            text_add_bytes(&lexer->text, dictionary[i][1], strlen(dictionary[i][1]));
            return true;
        }
    }
    return FAIL_AT(lexer, lexer->start, error, "this sign means nothing here; %s",
                   strchr("&|!~", *lexer->start) ? "write and, or, not"
                                                 : "put a name with odd characters in `backticks`");
}

bool lexer_next(Lexer *lexer, Error *error)
{
    const char *start = lexer->end + strspn(lexer->end, BLANKS);
    const bool after_bracket = lexer->kind == TOKEN_SYMBOL && *lexer->start == ')';
    lexer->start = lexer->end = start;
    text_clear(&lexer->text);
    if (*start == '\0') {
        lexer->kind = TOKEN_END;
        return true;
    }
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]))) {
        return read_number(lexer, error);
    }
    if (strchr("\"'`", *start)) {
        return read_quoted(lexer, error);
    }
    if (starts_name(*start)) {
        read_name(lexer, after_bracket);
        return true;
    }
    return read_symbol(lexer, error);
}
