#include "data/read/missing.h"

#include "base/memory.h"
#include "data/read/number.h"
#include "data/read/tokens.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_USUAL_MARKER = 24 };

Markers markers_parse(const char *list)
{
    Markers markers = {0};
    while (list && *list) {
        size_t length = strcspn(list, ",");
        char *copy = mem_substring(list, length);
        list += length + (list[length] == ',');
        const char *word = token_trim(copy, &length);
        double value;
        if (number_read_plain(word, '.', &value)) {
            *(double *)PUSH(markers.values, markers.value_count) = value;
        } else {
            strings_add(&markers.words, "%s", word);
        }
        free(copy);
    }
    return markers;
}

void markers_free(Markers *markers)
{
    strings_free(&markers->words);
    free(markers->values);
    *markers = (Markers){0};
}

void markers_apply(const Markers *markers, double *values, size_t count)
{
    for (size_t m = 0; m < markers->value_count; m++) {
        for (size_t i = 0; i < count; i++) {
            values[i] = values[i] == markers->values[m] ? NAN : values[i];
        }
    }
}

static bool is_marker_word(const Markers *markers, const char *text)
{
    return strings_find(&markers->words, text) < markers->words.count;
}

bool markers_match(const Markers *markers, const char *text)
{
    double value;
    if (markers->value_count > 0 && number_read_plain(text, '.', &value)) {
        markers_apply(markers, &value, 1);
        return isnan(value);
    }
    return is_marker_word(markers, text);
}

static bool is_listed(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if ((text[0] | ' ') == (**words | ' ') && strcasecmp(text, *words) == 0) {
            return true;
        }
    }
    return false;
}

/* #DIV/0! and #NAME? in any language, the ##### of a narrow column, and LibreOffice's Err:502. */
static bool is_spreadsheet_error(const char *text)
{
    return (text[0] == '#' && text[1] && strchr("!?#", text[strlen(text) - 1])) ||
           text_starts_with(text, "Err:");
}

bool missing_among_numbers(const Markers *markers, const char *text)
{
    static const char *const words[] = {
        "NA",  "N/A",  "?",   "null", "None", ".",        "-",    "--",   "\u2013", "\u2014",
        "\\N", "<NA>", "NaT", "n.a.", "#N/A", "#N/A N/A", "#N/D", "#N/B", "#NV",    "#GETTING_DATA",
        "..",  "...",  "…",   "---",  "*",    "**",       "***",  ":",    "(NA)",   "(D)",
        "(S)", "(X)",  "[x]", "[c]",  "[z]",  "[u]",      NULL};
    static const char *const signed_words[] = {"NaN",    "inf",    "infinity", "∞", "nan(ind)",
                                               "1.#INF", "1.#IND", "1.#QNAN",  NULL};
    /* Past the largest double: SQLite's infinities, and .NET's Double.MaxValue rounded up. */
    static const char *const overflows[] = {
        "1e999", "1e+999", "9e999", "9.0e+999", "1.79769313486232E+308", "1,79769313486232E+308",
        NULL};
    const char *magnitude = text + (*text == '-' || *text == '+');
    if (!*text || is_marker_word(markers, text)) {
        return true;
    }
    return strnlen(text, LONGEST_USUAL_MARKER + 1) <= LONGEST_USUAL_MARKER &&
           (is_listed(text, words) || is_spreadsheet_error(text) ||
            (text_starts_with(text, ": ") && number_is_flag(text + 2)) ||
            is_listed(magnitude, signed_words) || is_listed(magnitude, overflows));
}

bool missing_among_text(const Markers *markers, const char *text)
{
    static const char *const words[] = {"?", "N/A", "#N/A", "\\N", "<NA>", NULL};
    return !*text || strcmp(text, "NA") == 0 || is_listed(text, words) ||
           markers_match(markers, text);
}
