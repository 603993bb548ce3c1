/* The tokens of an expression. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_TEXT,
    TOKEN_COLUMN,
    TOKEN_FUNCTION, /* a name with a bracket after it */
    TOKEN_SYMBOL,   /* punctuation, and the words and, or, not, along */
} TokenKind;

/* Start from {.source = source, .end = source}, and free `text` when done. */
typedef struct {
    const char *source;
    const char *start, *end; /* of the current token */
    TokenKind kind;
    Text text; /* without quotes; a symbol in its usual spelling */
    double number;
} Lexer;

bool lexer_next(Lexer *lexer, Error *error);

/* Puts the place `at` before the error's message. Returns false. */
bool lexer_point(const Lexer *lexer, const char *at, Error *error);

#define FAIL_AT(lexer, at, error, ...)                                                             \
    (error_set(error, __VA_ARGS__), lexer_point(lexer, at, error), false)
