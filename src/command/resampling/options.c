#include "command/resampling/options.h"

#include "command/lag_rules.h"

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
                                   .help = "keep class shares, unless splits go by time"};
const ParamSpec group_option = {.name = "group",
                                .kind = PARAM_COLUMN,
                                .help = "set the structure: keep this column's groups on one side"};
const ParamSpec time_option = {.name = "time",
                               .kind = PARAM_COLUMN,
                               .help = "set the structure: train on this column's past only"};
const ParamSpec gap_option = {.name = "gap",
                              .kind = PARAM_INTEGER,
                              .initial = "0",
                              .high = UINT32_MAX,
                              .help = "under time, rows to skip before each test set"};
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
    } else if (text_equal(name, "column")) {
        return table_find(call->state->table, value->text, &scheme->column, call->error);
    }
    return true;
}

static const char *find_conflict(const Call *call, const Scheme *scheme, bool sized)
{
    const bool by_column = scheme->column != NO_COLUMN;
    const bool levels = scheme->train_level[0] || scheme->test_level[0];
    if (by_column && structure_is_given(call)) {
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
    if (scheme->repeats > 1 && !scheme_is_random(scheme, call_given(call, "time"))) {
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
    const char *conflict = ok ? find_conflict(call, scheme, size != NULL) : NULL;
    return conflict ? FAIL(call->error, "%s", conflict) : ok;
}

bool structure_is_given(const Call *call)
{
    return call_given(call, "group") || call_given(call, "time") || call_given(call, "gap");
}

bool structure_read(Call *call, Structure *structure)
{
    const Table *table = call->state->table;
    const char *group = call_option(call, "group")->text;
    const char *time = call_option(call, "time")->text;
    size_t column = 0;
    if (group && time) {
        return FAIL(call->error, "group= and time= each decide the split; give only one");
    }
    if (text_equal(group, "duplicates")) {
        *structure = (Structure){.kind = STRUCTURE_DUPLICATES};
    } else if (group || time) {
        if (!table_find(table, group ? group : time, &column, call->error)) {
            return false;
        }
        const bool same_time =
            time && structure->kind == STRUCTURE_TIME && structure->column == column;
        *structure = (Structure){group ? STRUCTURE_GROUP : STRUCTURE_TIME, column,
                                 same_time ? structure->gap : 0};
    }
    if (time && !table->columns[column]->values) {
        return FAIL(call->error,
                    "time= needs dates or numbers, but '%s' holds text; convert it with `type`",
                    time);
    }
    if (call_given(call, "gap")) {
        structure->gap = (size_t)call_option(call, "gap")->number;
    }
    return structure->gap == 0 || structure->kind == STRUCTURE_TIME ||
           FAIL(call->error, "gap= counts rows in order of time; add `time=COL`");
}

bool splits_may_follow(const Call *call, size_t column)
{
    return column == NO_COLUMN || column != call->state->target.column ||
           FAIL(call->error,
                "'%s' is the target, so it cannot decide the splits; choose another column or "
                "target",
                call->state->table->columns[column]->name);
}

bool structure_choose(Call *call, const Structure *structure)
{
    if (!splits_may_follow(call, structure_column(structure))) {
        return false;
    }
    State *state = call_edit(call);
    state->structure = *structure;
    state->structure_chosen = true;
    return lag_rules_check_gap(state, call->error); /* before a scheme fits anything */
}
