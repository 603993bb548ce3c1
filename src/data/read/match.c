#include "data/read/match.h"

#include "base/memory.h"
#include "data/read/number.h"

#include <math.h>
#include <stdlib.h>

/* 3.0 is 3, but 007 is a code and not 7, and a long number may not survive as a double. */
static bool is_quantity(const char *text, double *value)
{
    const bool padded = text[0] == '0' && text[1] >= '0' && text[1] <= '9';
    return !padded &&
           (number_read_plain(text, '.', value) || number_read_plain(text, ',', value)) &&
           fabs(*value) < 1e15;
}

static char *loose_form(const char *text)
{
    double value;
    return is_quantity(text, &value) ? mem_string(number_exact(value).chars)
                                     : spelling_folded(text);
}

bool level_index_fill(LevelIndex *index, char *const *levels, size_t count, Error *error)
{
    bool ok = true;
    for (size_t level = 0; ok && level < count; level++) {
        char *loose = loose_form(levels[level]);
        int32_t code;
        ok = dictionary_add(&index->exact, levels[level], strlen(levels[level]), level, &code,
                            error) &&
             dictionary_add(&index->loose, loose, strlen(loose), level, &code, error);
        free(loose);
    }
    return ok;
}

void level_index_free(LevelIndex *index)
{
    dictionary_free(&index->exact);
    dictionary_free(&index->loose);
}

int32_t level_index_find(const LevelIndex *index, const char *text)
{
    const int32_t exact = dictionary_find(&index->exact, text, strlen(text));
    if (exact >= 0) {
        return (int32_t)index->exact.items[exact].line;
    }
    char *form = loose_form(text);
    const int32_t loose = dictionary_find(&index->loose, form, strlen(form));
    free(form);
    return loose >= 0 ? (int32_t)index->loose.items[loose].line : CODE_UNSEEN;
}
