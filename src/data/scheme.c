#include "data/split.h"

#include "base/words.h"

#include <string.h>

Scheme scheme_default(SchemeKind kind)
{
    return (Scheme){.kind = kind,
                    .count = kind == SCHEME_BOOTSTRAP ? 200 : 5,
                    .fraction = 0.25,
                    .repeats = 1,
                    .shuffle = true,
                    .stratify = true,
                    .group = NO_COLUMN,
                    .time = NO_COLUMN,
                    .column = NO_COLUMN};
}

const char *scheme_name(SchemeKind kind)
{
    static const char *const names[] = {[SCHEME_KFOLD] = "kfold",
                                        [SCHEME_HOLDOUT] = "holdout",
                                        [SCHEME_LOO] = "loo",
                                        [SCHEME_BOOTSTRAP] = "bootstrap"};
    return names[kind];
}

bool scheme_equal(const Scheme *a, const Scheme *b)
{
    return a->kind == b->kind && a->count == b->count && a->fraction == b->fraction &&
           a->repeats == b->repeats && a->gap == b->gap && a->shuffle == b->shuffle &&
           a->stratify == b->stratify && a->has_seed == b->has_seed &&
           (!a->has_seed || a->seed == b->seed) && a->group == b->group && a->time == b->time &&
           a->column == b->column && a->group_duplicates == b->group_duplicates &&
           strcmp(a->train_level, b->train_level) == 0 && strcmp(a->test_level, b->test_level) == 0;
}

bool scheme_is_grouped(const Scheme *scheme)
{
    return scheme->group != NO_COLUMN || scheme->group_duplicates;
}

bool scheme_is_random(const Scheme *scheme)
{
    return scheme->kind != SCHEME_LOO && scheme->shuffle && scheme->time == NO_COLUMN &&
           scheme->column == NO_COLUMN;
}

Scheme scheme_as_kfold(const Scheme *scheme, size_t folds)
{
    Scheme kfold = scheme_default(SCHEME_KFOLD);
    kfold.count = folds;
    kfold.gap = scheme->gap;
    kfold.shuffle = scheme->shuffle;
    kfold.stratify = scheme->stratify;
    kfold.has_seed = scheme->has_seed;
    kfold.seed = scheme->seed;
    kfold.group = scheme->group;
    kfold.time = scheme->time;
    kfold.group_duplicates = scheme->group_duplicates;
    return kfold;
}

static void add_word(Text *text, const char *option, const char *word)
{
    if (word[0]) {
        text_add(text, " %s=", option);
        words_quote(text, word);
    }
}

static const char *column_name(const Table *table, size_t column)
{
    return column == NO_COLUMN ? "" : table->columns[column]->name;
}

void scheme_format(const Scheme *scheme, const Table *table, Text *text)
{
    text_add(text, "%s", scheme_name(scheme->kind));
    if (scheme->column == NO_COLUMN && scheme->kind == SCHEME_HOLDOUT) {
        text_add(text, " %s", number_exact(scheme->fraction).chars);
    } else if (scheme->column == NO_COLUMN && scheme->kind != SCHEME_LOO) {
        text_add(text, " %zu", scheme->count);
    }
    if (scheme->repeats > 1) {
        text_add(text, " repeats=%zu", scheme->repeats);
    }
    if (scheme->has_seed) {
        text_add(text, " seed=%lu", (unsigned long)scheme->seed);
    }
    add_word(text, "shuffle", scheme->shuffle ? "" : "no");
    add_word(text, "stratify", scheme->stratify ? "" : "no");
    add_word(text, "group",
             scheme->group_duplicates ? "duplicates" : column_name(table, scheme->group));
    add_word(text, "time", column_name(table, scheme->time));
    if (scheme->gap > 0) {
        text_add(text, " gap=%zu", scheme->gap);
    }
    add_word(text, "column", column_name(table, scheme->column));
    add_word(text, "train", scheme->train_level);
    add_word(text, "test", scheme->test_level);
}
