/* Strings: building them, listing them, and writing numbers into them. */
#pragma once

#include "base/compiler.h"

#include <stdarg.h>
#include <stddef.h>

/* A growing string. Start from {0}. */
typedef struct {
    char *chars;
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_list(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_add_bytes(Text *text, const char *bytes, size_t length);
/* Appends the item at `position` of `total`, and cuts a long list short: "a, b and 9 more". */
void text_add_listed(Text *list, const char *item, size_t position, size_t total);
const char *text_chars(const Text *text); /* "" while empty */
char *text_take(Text *text);              /* the caller frees it; the Text is empty again */
void text_clear(Text *text);              /* keeps its room */
void text_free(Text *text);

char *text_format(const char *format, ...) PRINTF_LIKE(1, 2); /* the caller frees it */
bool text_equal(const char *a, const char *b);                /* either may be NULL */
bool text_starts_with(const char *text, const char *prefix);
bool text_is_ascii(const char *text);
bool text_is_among(const char *text, const char *const *words); /* NULL-ended, or NULL */
const char *text_plural(size_t count);                          /* "" or "s" */

/* A list of owned strings. Start from {0}. */
typedef struct {
    char **items;
    size_t count;
} Strings;

void strings_add(Strings *list, const char *format, ...) PRINTF_LIKE(2, 3);
void strings_merge(Strings *list, const Strings *more);     /* skips those already in the list */
size_t strings_find(const Strings *list, const char *text); /* the count, if it is not there */
Strings strings_copy(const Strings *list);
void strings_free(Strings *list);

/* "PatientID_2" gives patient and id. Letters beyond ASCII stay as they are. */
Strings text_name_words(const char *name);

/* A formatted number, by value: printf("%s", number_exact(x).chars). */
typedef struct {
    char chars[40];
} NumberText;

NumberText number_exact(double value);               /* the shortest that reads back the same */
NumberText number_rounded(double value, int digits); /* significant digits, for people */
NumberText number_grouped(size_t count);             /* 1,234,567 */
NumberText number_bytes(double bytes);               /* 1.5 GB */
NumberText number_duration(double seconds);          /* 4 ms, 2.1 s, 3 min */
