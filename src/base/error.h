/* A function that can fail takes an Error last and returns false or NULL. */
#pragma once

#include "base/compiler.h"

typedef enum { ERROR_NONE, ERROR_FAILED, ERROR_CANCELLED, ERROR_ASSERTION } ErrorKind;

enum { ERROR_MESSAGE_SIZE = 1024 };

/* The message is one line in lower case with no full stop: "the cause; the way out". */
typedef struct {
    ErrorKind kind;
    char message[ERROR_MESSAGE_SIZE];
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts context, such as a file and line, before the message. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* For `return FAIL(error, ...);`. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
