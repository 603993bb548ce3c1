#include "pipeline/io/booleans.h"

#include <stdlib.h>
#include <string.h>

typedef enum { BOOLEAN_FALSE, BOOLEAN_TRUE, BOOLEAN_NEITHER } Boolean;

/* In the loose form of a LevelIndex. The digit comes first. */
static const char *const spellings[][4] = {
    [BOOLEAN_FALSE] = {"0", "0.0", "false", nullptr},
    [BOOLEAN_TRUE] = {"1", "1.0", "true", nullptr},
};

static Boolean boolean_of(const char *text)
{
    char *folded = spelling_folded(text);
    const Boolean value = text_is_among(folded, spellings[BOOLEAN_FALSE])  ? BOOLEAN_FALSE
                          : text_is_among(folded, spellings[BOOLEAN_TRUE]) ? BOOLEAN_TRUE
                                                                           : BOOLEAN_NEITHER;
    free(folded);
    return value;
}

bool booleans_are(char *const *levels, size_t count)
{
    bool seen[] = {[BOOLEAN_NEITHER] = true};
    for (size_t level = 0; level < count; level++) {
        const Boolean value = boolean_of(levels[level]);
        if (seen[value]) {
            return false;
        }
        seen[value] = true;
    }
    return true;
}

bool booleans_add_aliases(LevelIndex *index, char *const *levels, size_t count, Error *error)
{
    if (!booleans_are(levels, count)) {
        return true;
    }
    bool ok = true;
    for (size_t level = 0; level < count; level++) {
        const Boolean value = boolean_of(levels[level]);
        for (size_t i = 0; ok && value != BOOLEAN_NEITHER && spellings[value][i]; i++) {
            const char *alias = spellings[value][i];
            int32_t unused;
            ok = dictionary_add(&index->loose, alias, strlen(alias), level, &unused, error);
        }
    }
    return ok;
}

void booleans_to_digits(RawColumn *raw)
{
    for (size_t i = 0; i < raw->dictionary.count; i++) {
        DictionaryEntry *item = &raw->dictionary.items[i];
        const Boolean value = boolean_of(item->text);
        if (value != BOOLEAN_NEITHER) {
            memcpy(item->text, spellings[value][0], sizeof "0");
            item->length = 1;
        }
    }
}
