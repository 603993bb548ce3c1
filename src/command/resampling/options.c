#include "command/resampling/options.h"

#include <stdio.h>
#include <string.h>

static const ParamSpec fraction_word = {
    .name = "FRACTION", .kind = PARAM_REAL, .high = 1, .above_low = true, .below_high = true};
static const ParamSpec folds_word = {
    .name = "K", .kind = PARAM_INTEGER, .low = 2, .high = SPLIT_LIMIT};
static const ParamSpec replicates_word = {
    .name = "B", .kind = PARAM_INTEGER, .low = 1, .high = SPLIT_LIMIT};

const ParamSpec repeats_option = {.name = "repeats",
                                  .kind = PARAM_INTEGER,
                                  .initial = "1",
                                  .low = 1,
                                  .high = SPLIT_LIMIT,
                                  .help = "how many times to split afresh"};
const ParamSpec seed_option = {.name = "seed",
                               .kind = PARAM_INTEGER,
                               .high = UINT32_MAX,
                               .help = "in place of the session's seed"};
const ParamSpec shuffle_option = {.name = "shuffle",
                                  .kind = PARAM_SWITCH,
                                  .initial = "yes",
                                  .help = "shuffle the rows before cutting them into folds"};
const ParamSpec stratify_option = {.name = "stratify",
                                   .kind = PARAM_SWITCH,
                                   .initial = "yes",
                                   .help = "keep class shares; not with groups or times"};
const ParamSpec group_option = {.name = "group",
                                .kind = PARAM_COLUMN,
                                .help = "keep this column's groups, or duplicates, on one side"};
const ParamSpec time_option = {.name = "time",
                               .kind = PARAM_COLUMN,
                               .help = "order by this column, and train on the past only"};
const ParamSpec gap_option = {.name = "gap",
                              .kind = PARAM_INTEGER,
                              .initial = "0",
                              .high = UINT32_MAX,
                              .help = "with time=, rows to skip before each test set"};
const ParamSpec column_option = {
    .name = "column", .kind = PARAM_COLUMN, .help = "take the split from this column's levels"};
const ParamSpec train_option = {.name = "train",
                                .kind = PARAM_TEXT,
                                .help = "with column=, the level to train on; else all others"};
const ParamSpec test_option = {.name = "test",
                               .kind = PARAM_TEXT,
                               .help = "with column=, the level to test on; else all others"};

static bool read_size(Call *call, const char *word, Scheme *scheme)
{
    if (scheme->kind == SCHEME_LOO) {
        return FAIL(call->error, "loo takes no size; write just `loo`");
    }
    const ParamSpec *spec = scheme->kind == SCHEME_HOLDOUT ? &fraction_word
                            : scheme->kind == SCHEME_KFOLD ? &folds_word
                                                           : &replicates_word;
    ParamValue value = {0};
    if (!param_parse(spec, word, &value, call->error)) {
        return false;
    }
    if (scheme->kind == SCHEME_HOLDOUT) {
        scheme->fraction = value.number;
    } else {
        scheme->count = (size_t)value.number;
    }
    param_free(&value);
    return true;
}

static bool read_column(Call *call, const char *option, const char *name, size_t *column)
{
    const Table *table = call->state->table;
    if (!table_find(table, name, column, call->error)) {
        return false;
    }
    if (text_equal(option, "time") && !table->columns[*column]->values) {
        return FAIL(call->error,
                    "time= needs dates or numbers, but '%s' holds text; convert it with `type`",
                    name);
    }
    return true;
}

static bool read_level(Call *call, const char *level, char *place)
{
    if (level[0] == '\0' || strlen(level) >= SCHEME_LEVEL_SIZE) {
        return FAIL(call->error,
                    "a level to split by must have from 1 to %d bytes; `derive` a simpler column",
                    SCHEME_LEVEL_SIZE - 1);
    }
    (void)snprintf(place, SCHEME_LEVEL_SIZE, "%s", level);
    return true;
}

static bool read_option(Call *call, const char *name, Scheme *scheme)
{
    const ParamValue *value = call_option(call, name);
    if (text_equal(name, "repeats")) {
        scheme->repeats = (size_t)value->number;
    } else if (text_equal(name, "gap")) {
        scheme->gap = (size_t)value->number;
    } else if (text_equal(name, "seed")) {
        scheme->has_seed = true;
        scheme->seed = (uint32_t)value->number;
    } else if (text_equal(name, "shuffle")) {
        scheme->shuffle = value->number != 0;
    } else if (text_equal(name, "stratify")) {
        scheme->stratify = value->number != 0;
    } else if (text_equal(name, "train")) {
        return read_level(call, value->text, scheme->train_level);
    } else if (text_equal(name, "test")) {
        return read_level(call, value->text, scheme->test_level);
    } else if (text_equal(name, "group") && text_equal(value->text, "duplicates")) {
        scheme->group_duplicates = true;
    } else {
        return read_column(call, name, value->text,
                           text_equal(name, "group")  ? &scheme->group
                           : text_equal(name, "time") ? &scheme->time
                                                      : &scheme->column);
    }
    return true;
}

static const char *find_conflict(const Scheme *scheme, bool sized)
{
    const bool by_column = scheme->column != NO_COLUMN;
    const bool by_time = scheme->time != NO_COLUMN;
    const bool levels = scheme->train_level[0] || scheme->test_level[0];
    if (by_column + by_time + scheme_is_grouped(scheme) > 1) {
        return "group=, time= and column= each decide the split; give only one";
    }
    if (by_column && sized) {
        return "column= decides the sizes; leave the number out";
    }
    if (levels && !by_column) {
        return "train= and test= name levels of a column; add `column=COL`";
    }
    if (by_column && !levels && scheme->kind == SCHEME_HOLDOUT) {
        return "column= does not say which rows to hold out; add `train=LEVEL test=LEVEL`";
    }
    if (scheme->gap > 0 && !by_time) {
        return "gap= counts rows in order of time; add `time=COL`";
    }
    if (scheme->repeats > 1 && !scheme_is_random(scheme)) {
        return "splits that are not shuffled would be the same each time; leave repeats= out";
    }
    return NULL;
}

bool scheme_read(Call *call, SchemeKind kind, const char *size, Scheme *scheme)
{
    *scheme = scheme_default(kind);
    bool ok = !size || read_size(call, size, scheme);
    for (const ParamSpec *const *option = call->command->options; ok && option && *option;
         option++) {
        ok = !call_given(call, (*option)->name) || read_option(call, (*option)->name, scheme);
    }
    const char *conflict = ok ? find_conflict(scheme, size != NULL) : NULL;
    return conflict ? FAIL(call->error, "%s", conflict) : ok;
}
