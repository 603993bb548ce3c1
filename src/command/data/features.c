#include "command/data/columns.h"
#include "command/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t column;
} NamedColumn;

typedef struct {
    Call *call;
    const Table *table;
    Pick *picks;
    ColumnUse *uses;    /* as they were before the command */
    NamedColumn *index; /* sorted, so that a long list of names costs no more than its length */
} Picker;

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const NamedColumn *)left)->name, ((const NamedColumn *)right)->name);
}

static void pick_all(const Picker *picker, Pick pick)
{
    for (size_t c = 0; c < picker->table->column_count; c++) {
        picker->picks[c] = pick;
    }
}

/* Only a name overrides the reason that a column is left out; a glob does not. */
static void pick_named(const Picker *picker, size_t c, bool on)
{
    const Column *column = picker->table->columns[c];
    const ColumnUse *use = &picker->uses[c];
    const Target *target = &picker->call->state->target;
    const Pick selected = column->unusable || use->leaks ? PICK_ON : PICK_AUTO;
    picker->picks[c] = on ? selected : PICK_OFF;
    if (on && c == target->column) {
        report_note(picker->call->report, "'%s' is the target, so it is not a feature",
                    column->name);
    } else if (on && (c == target->weight || c == target->exposure)) {
        report_note(picker->call->report, "'%s' is the %s, so it is not a feature", column->name,
                    use->reason);
    } else if (on && use->barred) {
        report_note(picker->call->report, "'%s' stays out while it is %s", column->name,
                    use->reason);
    } else if (on && use->leaks) {
        report_note(picker->call->report,
                    "'%s' is tied to the target by `derive`, so scores may be optimistic",
                    column->name);
    }
}

static bool pick_matching(const Picker *picker, const char *pattern, int flags, bool on)
{
    bool matched = false;
    for (size_t c = 0; c < picker->table->column_count; c++) {
        if (fnmatch(pattern, picker->table->columns[c]->name, flags) == 0) {
            matched = true;
            if (!on || picker->picks[c] == PICK_OFF) {
                picker->picks[c] = on ? PICK_AUTO : PICK_OFF;
            }
        }
    }
    return matched;
}

static bool pick_word(const Picker *picker, const Word *word)
{
    const Table *table = picker->table;
    Error *error = picker->call->error;
    const bool on = word->sign != '-';
    const NamedColumn key = {.name = word->text + (word->sign != 0)};
    if (!word->quoted && !word->sign &&
        (text_equal(key.name, "all") || text_equal(key.name, "none"))) {
        pick_all(picker, text_equal(key.name, "all") ? PICK_AUTO : PICK_OFF);
        return true;
    }
    const NamedColumn *exact =
        bsearch(&key, picker->index, table->column_count, sizeof key, compare_names);
    size_t column = exact ? exact->column : NO_COLUMN;
    if (exact || table_find(table, key.name, &column, error)) {
        pick_named(picker, column, on);
        return true;
    }
    if (strpbrk(key.name, "*?[")) {
        *error = (Error){0};
        return pick_matching(picker, key.name, 0, on) ||
               pick_matching(picker, key.name, FNM_CASEFOLD, on) ||
               FAIL(error, "no column matches '%s'; `describe` lists the columns", key.name);
    }
    if (strchr(key.name, ',') && !word->quoted) {
        error_set(error, "no column '%s'; separate names with spaces, not commas", key.name);
    }
    return false;
}

static bool pick_words(Call *call, ColumnUse *uses)
{
    const Table *table = call->state->table;
    const Picker picker = {call, table, call_edit(call)->picks, uses,
                           mem_small(table->column_count, sizeof(NamedColumn))};
    selection_columns(call->state, uses);
    for (size_t c = 0; c < table->column_count; c++) {
        picker.index[c] = (NamedColumn){table->columns[c]->name, c};
    }
    qsort(picker.index, table->column_count, sizeof *picker.index, compare_names);
    if (!call->words.items[0].sign) {
        pick_all(&picker, PICK_OFF);
    }
    bool ok = true;
    for (size_t w = 0; ok && w < call->words.count; w++) {
        ok = job_check(call->job, call->error) && pick_word(&picker, &call->words.items[w]);
    }
    free(picker.index);
    return ok;
}

static void report_features(Call *call, ColumnUse *uses)
{
    const Table *table = call->state->table;
    selection_columns(call->state, uses);
    const size_t total = selection_feature_count(call->state);
    Text list = {0};
    for (size_t c = 0, listed = 0; c < table->column_count; c++) {
        if (uses[c].selected) {
            text_add_listed(&list, table->columns[c]->name, listed++, total);
        }
    }
    report_field(call->report, "features", value_integer(total));
    report_line(call->report, "%s feature%s%s%s", total ? number_grouped(total).chars : "no",
                text_plural(total), total ? ": " : "", text_chars(&list));
    text_free(&list);
}

static bool run_features(Call *call)
{
    ColumnUse *uses = mem_small(call->state->table->column_count, sizeof *uses);
    const bool ok = call->words.count == 0 || pick_words(call, uses);
    if (ok) {
        report_features(call, uses);
    }
    if (call->words.count == 0 || (ok && text_equal(call->words.items[0].text, "all"))) {
        columns_report_left_out(call, false);
    }
    free(uses);
    return ok;
}

static const char *keyword_at(size_t index, const char **summary)
{
    static const char *const keywords[][2] = {{"all", "every usable column but the target"},
                                              {"none", "no column, to start afresh"}};
    if (index >= COUNT_OF(keywords)) {
        return NULL;
    }
    *summary = keywords[index][1];
    return keywords[index][0];
}

const Command features_command = {
    .name = "features",
    .usage = "[all|none|A B...|+A -B]",
    .summary = "choose the columns that models learn from",
    .details = "Names replace the selection; +NAME and -NAME change it. Globs (*, ? and [...]) "
               "work. With no words it lists the features, and why columns are left out.\n\n"
               "Constants, empty columns, dates, free text and identifiers start left out. So do "
               "columns that would give the target away: those derived from it, those that it was "
               "derived from, and others derived from those. Naming one selects it, but `all` and "
               "globs do not. The structure's group and a scheme's column= are never features.\n\n"
               "  features age bmi \"blood pressure\"\n"
               "  features all -sensor_*",
    .most_words = ANY_NUMBER,
    .keyword = keyword_at,
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .sets = true,
    .run = run_features,
};
