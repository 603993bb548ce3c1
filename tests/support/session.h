/* Runs commands as a user would, and reads their JSON records. Including it brings in cmocka. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

/* A macro of cmocka 2, and a name in the program. */
#undef stop

#include "command/workspace.h"

typedef struct Session Session;

Session *session_new(void);
void session_free(Session *session);
Workspace *session_workspace(Session *session);

/* Fails the test if a command fails. */
void session_run(Session *session, const char *format, ...) PRINTF_LIKE(2, 3);

/* Runs commands without keeping their reports. */
ErrorKind session_try(Session *session, const char *commands);
/* Fails the test unless a command fails with `fragment` in its message. */
void session_refuses(Session *session, const char *commands, const char *fragment);

/* A member of the last record, by a path such as "metrics/r2/test". In a list, a number picks by
 * position and a word picks the item with that name. Fails the test if there is none. */
json_t *session_json(Session *session, const char *path);
double session_number(Session *session, const char *path); /* NaN for null */
const char *session_string(Session *session, const char *path);
bool session_noted(Session *session, const char *fragment);

/* The last report as text, 80 columns wide. */
const char *session_text(Session *session);

/* The path of a file in the session's own folder, written first unless `contents` is NULL. */
const char *session_file(Session *session, const char *name, const char *contents);

/* TEST_DATA "name.csv" is a file of tests/data. */
#define TEST_DATA TOP_SRCDIR "/tests/data/"

void check_near(double value, double expected, double tolerance, const char *file, int line);
#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)
