#include "base/suggest.h"

#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_COMPARED = 64 };

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = MIN(MIN(row[j - 1], above[j]) + 1, above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1])) {
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

void suggest_offer(Suggestion *suggestion, const char *name)
{
    const size_t typed_length = strnlen(suggestion->typed, LONGEST_COMPARED);
    const size_t name_length = strnlen(name, LONGEST_COMPARED);
    const size_t distance = edit_distance(suggestion->typed, typed_length, name, name_length);
    const bool close = distance <= (typed_length + 1) / 3 ||
                       (typed_length >= 3 && strcasestr(name, suggestion->typed)) ||
                       (name_length >= 4 && strcasestr(suggestion->typed, name));
    if (close && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}

void suggest_error(const Suggestion *suggestion, const char *noun, const char *way_out,
                   Error *error)
{
    if (suggestion->nearest) {
        error_set(error, "no %s '%s'; did you mean '%s'?", noun, suggestion->typed,
                  suggestion->nearest);
    } else {
        error_set(error, "no %s '%s'; %s", noun, suggestion->typed, way_out);
    }
}

bool suggest_choose(const char *typed, const char *const *words, const char *noun, size_t *index,
                    Error *error)
{
    for (size_t i = 0; words[i]; i++) {
        if (strcasecmp(typed, words[i]) == 0) {
            *index = i;
            return true;
        }
    }
    Suggestion suggestion = {.typed = typed};
    Text choices = {0};
    for (size_t i = 0; words[i]; i++) {
        suggest_offer(&suggestion, words[i]);
        text_add(&choices, "%s%s", i == 0 ? "use " : words[i + 1] ? ", " : " or ", words[i]);
    }
    suggest_error(&suggestion, noun, text_chars(&choices), error);
    text_free(&choices);
    return false;
}
