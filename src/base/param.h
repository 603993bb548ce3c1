/* A parameter spec drives parsing, checking, completion, stepping, help and the man pages, for
 * model parameters and command options alike. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum {
    PARAM_INTEGER,
    PARAM_REAL,
    PARAM_AMOUNT, /* a count (20) or, with a decimal point, a fraction (0.13, 1.0) */
    PARAM_SWITCH, /* yes or no */
    PARAM_CHOICE, /* one of `words` */
    PARAM_LIST,   /* numbers joined by x or commas, each within the range: 64x64, 2,1,1 */
    PARAM_TEXT,
    PARAM_COLUMN, /* text that completes as a column */
    PARAM_PATH,   /* text that completes as a file */
} ParamKind;

/* The way in which a number makes a model follow its training rows more closely. */
typedef enum { RICHER_LOWER = -1, RICHER_NEITHER, RICHER_HIGHER } Richer;

/* The targets for which a model's parameter makes any difference. */
typedef enum { FOR_ANY_TARGET, FOR_NUMBERS, FOR_CLASSES } Relevance;

typedef struct {
    const char *name;
    ParamKind kind;
    const char *initial; /* the default as a user would type it; NULL for "not given" */
    double low, high;    /* the allowed numbers (counts, for an amount), both included */
    bool above_low;      /* `low` itself is not allowed */
    bool below_high;     /* nor is `high` */
    bool logarithmic;    /* steps go 1, 2, 5, 10 and ranges are log-spaced */
    double step;         /* of other numbers; 0 means 1 */
    const char *const
        *words;       /* NULL-ended: the choices, or a number's special values (auto, none) */
    const char *help; /* one line */
    Richer richer;
    Relevance relevance;
} ParamSpec;

#define PARAM_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PARAM_SPECS(...) ((const ParamSpec *const[]){__VA_ARGS__, NULL})

typedef struct {
    double number;    /* NaN for a special value or text; the position of a choice; 1 for yes */
    const char *word; /* the spec's own choice or special value, else NULL */
    bool fraction;    /* an amount given as a fraction */
    char *text;       /* owned, and in its usual spelling; NULL while not given */
} ParamValue;

/* Replaces *value, which starts as {0}, on success only. */
bool param_parse(const ParamSpec *spec, const char *text, ParamValue *value, Error *error);
ParamValue param_initial(const ParamSpec *spec);
ParamValue param_copy(const ParamValue *value);
void param_free(ParamValue *value);

/* A stand-in such as "recall:R" takes a share in place of R. This is it, or NaN. */
double param_word_share(const ParamValue *value);

bool param_is_numeric(const ParamSpec *spec);
const char *const *param_words(const ParamSpec *spec); /* `words`, or a switch's two */
bool param_allows(const ParamSpec *spec, double number);

/* Reads a decimal number and returns what follows it, or NULL if there is none. */
const char *param_read_number(const char *text, double *number);

/* "a whole number from 1 to 64, or none". */
void param_describe(const ParamSpec *spec, Text *text);

/* A count as it is, or ceil(fraction * total). */
size_t param_amount(const ParamValue *value, size_t total);

/* Writes at most `capacity` numbers of a list, and returns how many it has. */
size_t param_list(const ParamValue *value, double *numbers, size_t capacity);

/* The text of the next value up (direction 1) or down (-1); false at the end of the range.
 * From a special value, the step goes to `entry`. */
bool param_step(const ParamSpec *spec, const ParamValue *value, int direction, double entry,
                NumberText *next);

enum { CANDIDATE_LIMIT = 100000 };

/* Expands VALUES (1,2,5 or 1..20 or 1e-4..100:50) into checked, distinct value texts. */
bool param_expand(const ParamSpec *spec, const char *values, Strings *texts, Error *error);
