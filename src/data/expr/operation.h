/* The operators and functions of expressions. Each works on a block of rows. */
#pragma once

#include <stddef.h>

enum { EXPR_BLOCK = 256, MOST_OPERANDS = 3 };

/* A missing cell is NaN, or NULL. */
typedef union {
    double numbers[EXPR_BLOCK];
    const char *texts[EXPR_BLOCK];
} Cells;

/* Replaces operands[0] with the result. */
typedef void Kernel(Cells *operands);

/* Several may share a name. Types are letters: n for a number, c for a condition (1 or 0, which
 * also serves as a number), d for a date and t for text. */
typedef struct {
    const char *name;
    const char *takes; /* a type for each operand */
    char gives;
    Kernel *kernel;
} Operation;

extern const Operation operations[]; /* ends with a NULL name */
