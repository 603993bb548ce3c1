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
           a->repeats == b->repeats && a->shuffle == b->shuffle && a->stratify == b->stratify &&
           a->has_seed == b->has_seed && (!a->has_seed || a->seed == b->seed) &&
           a->column == b->column && strcmp(a->train_level, b->train_level) == 0 &&
           strcmp(a->test_level, b->test_level) == 0;
}

bool scheme_is_random(const Scheme *scheme, bool timed)
{
    return scheme->kind == SCHEME_BOOTSTRAP ||
           (scheme->kind != SCHEME_LOO && scheme->shuffle && !timed && scheme->column == NO_COLUMN);
}

Scheme scheme_as_kfold(const Scheme *scheme, size_t folds)
{
    Scheme kfold = scheme_default(SCHEME_KFOLD);
    kfold.count = folds;
    kfold.shuffle = scheme->shuffle;
    kfold.stratify = scheme->stratify;
    kfold.has_seed = scheme->has_seed;
    kfold.seed = scheme->seed;
    return kfold;
}

static void add_word(Text *text, const char *option, const char *word)
{
    if (word[0]) {
        text_add(text, " %s=", option);
        words_quote(text, word);
    }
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
    add_word(text, "column",
             scheme->column == NO_COLUMN ? "" : table->columns[scheme->column]->name);
    add_word(text, "train", scheme->train_level);
    add_word(text, "test", scheme->test_level);
}

void scheme_spell_out(const Scheme *scheme, const Table *table, Text *text)
{
    scheme_format(scheme, table, text);
    if (scheme->column == NO_COLUMN &&
        (scheme->kind == SCHEME_KFOLD || scheme->kind == SCHEME_HOLDOUT)) {
        add_word(text, "repeats", scheme->repeats == 1 ? "1" : "");
        add_word(text, "shuffle", scheme->shuffle && scheme->kind == SCHEME_KFOLD ? "yes" : "");
        add_word(text, "stratify", scheme->stratify ? "yes" : "");
    }
}
