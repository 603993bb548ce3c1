#include "command/recovery/replay.h"

#include "base/words.h"
#include "command/outline.h"
#include "command/selection.h"
#include "data/distinct.h"
#include "data/expr.h"
#include "data/expr/lags.h"
#include "data/profile.h"
#include "model/type.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Moves the text into the list. */
static void add_line(Strings *lines, Text *line)
{
    strings_add(lines, "%s", text_chars(line));
    text_free(line);
}

bool replay_same_source(const State *a, const State *b)
{
    return a->table && b->table && a->table->checksum == b->table->checksum &&
           text_equal(a->recipe.items[0], b->recipe.items[0]);
}

bool replay_leads_to(const State *from, const State *to)
{
    bool leads = replay_same_source(from, to) && from->recipe.count <= to->recipe.count;
    for (size_t i = 0; leads && i < from->recipe.count; i++) {
        leads = text_equal(from->recipe.items[i], to->recipe.items[i]);
    }
    return leads;
}

static const char *filter_of(const State *state)
{
    return state && state->filter ? state->filter->formula : NULL;
}

static void add_filter(const State *state, Strings *lines)
{
    /* A column may be called off. */
    const char *formula = filter_of(state);
    const bool ambiguous = formula && strcasecmp(formula, "off") == 0;
    strings_add(lines, ambiguous ? "filter (%s)" : "filter %s", formula ? formula : "off");
}

static void add_role(Text *line, const char *role, const Table *table, size_t column)
{
    if (column != NO_COLUMN) {
        text_add(line, " %s=", role);
        words_quote(line, table->columns[column]->name);
    }
}

static void add_target(const State *state, const char *positive, Strings *lines)
{
    const Target *target = &state->target;
    const Column *column = state->table->columns[target->column];
    Text line = {0};
    text_add(&line, "target ");
    words_quote(&line, column->name);
    text_add(&line, " task=%s", selection_task_name(target->task));
    if (positive) {
        text_add(&line, " positive=");
        words_quote(&line, positive);
    }
    if (target->transform) {
        text_add(&line, " transform=%s", transform_names[target->transform]);
    }
    add_role(&line, "weight", state->table, target->weight);
    add_role(&line, "exposure", state->table, target->exposure);
    add_line(lines, &line);
}

static void add_costs(const Costs *costs, Strings *lines)
{
    if (costs_are_set(costs)) {
        strings_add(lines, "costs fp=%s fn=%s", number_exact(costs->false_alarm).chars,
                    number_exact(costs->miss).chars);
    } else {
        strings_add(lines, "costs off");
    }
}

static bool has_class(const Column *column, const Sample *rows, const char *name, size_t most)
{
    Arena arena = {0};
    Distinct classes;
    Error unused;
    char **names =
        distinct_values(column, rows, most, &arena, &classes, &unused) && classes.count <= most
            ? distinct_names(&classes, column, &arena, &unused)
            : NULL;
    bool found = false;
    for (size_t k = 0; names && k < classes.count; k++) {
        found = found || text_equal(names[k], name);
    }
    arena_free(&arena);
    return found;
}

/* Whether the column has the class, but not as one of two among these rows. */
static bool lacks_class(const Column *column, const Sample *rows, const char *name)
{
    return !has_class(column, rows, name, 2) &&
           has_class(column, &(Sample){.size = column->rows}, name, CLASS_LIMIT);
}

/* Starts a further condition on a column. */
static Text *add_subject(Text *conditions, const Column *column)
{
    text_add(conditions, "%s", conditions->length > 0 ? " and " : "");
    expr_quote_name(conditions, column->name);
    return conditions;
}

/* `target` checks its options against the rows in use, which may have changed since.
 * If it would refuse them now, or an outline cannot tell, this adds a filter that keeps only rows
 * that suit. */
static bool add_filter_for_target(const State *state, Strings *lines)
{
    const Target *target = &state->target;
    const size_t roles[] = {target->weight, target->exposure};
    if (!target->transform && !target->positive && roles[0] == NO_COLUMN && roles[1] == NO_COLUMN) {
        return false;
    }
    const Column *column = state->table->columns[target->column];
    Arena arena = {0};
    Sample rows;
    Text condition = {0};
    const bool outline = state_is_outline(state);
    const bool known = !outline && selection_visible_rows(state, &arena, &rows, &(Error){0});
    if (target->transform &&
        (outline ||
         (known && !target_check_transform(target->transform, column->name,
                                           profile_summary(column, &rows).min, &(Error){0})))) {
        text_add(add_subject(&condition, column),
                 target->transform == TRANSFORM_LOG ? " > 0" : " > -1");
    } else if (target->positive &&
               (outline || (known && lacks_class(column, &rows, target->positive)))) {
        const char *quote = column->type == COLUMN_NUMBER ? "" : "\"";
        text_add(add_subject(&condition, column), " == %s", quote);
        words_add_escaped(&condition, target->positive);
        text_add(&condition, "%s", quote);
    }
    for (size_t r = 0; r < COUNT_OF(roles); r++) {
        const Column *weights = roles[r] == NO_COLUMN ? nullptr : state->table->columns[roles[r]];
        if (weights &&
            (outline || (known && !target_check_weights(weights, &rows, "", &(Error){0})))) {
            text_add(add_subject(&condition, weights), " >= 0");
        }
    }
    const bool needed = condition.length > 0;
    if (needed) {
        strings_add(lines, "filter %s", condition.chars);
    }
    text_free(&condition);
    arena_free(&arena);
    return needed;
}

static bool has_picks(const State *state)
{
    for (size_t c = 0; state && c < state->table->column_count; c++) {
        if (state->picks[c] != PICK_AUTO) {
            return true;
        }
    }
    return false;
}

static void add_feature(Text *line, const char *sign, const char *name)
{
    text_add(line, " %s", sign);
    if (text_equal(name, "all") || text_equal(name, "none")) {
        text_add(line, "\"%s\"", name);
    } else {
        words_quote(line, name);
    }
}

/* The features; or, if that is shorter and will do, how they differ from all. */
static void add_features(const State *state, bool spell_out, bool at_all, Strings *lines)
{
    const Table *table = state->table;
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(state, uses);
    Text listed = {0}, differences = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        const bool usual = !table->columns[c]->unusable && !uses[c].leaks;
        const bool wanted = state->picks[c] == PICK_AUTO ? usual : state->picks[c] == PICK_ON;
        if (wanted && c != state->target.column && !(spell_out && uses[c].barred)) {
            add_feature(&listed, "", table->columns[c]->name);
        }
        if (wanted != usual && c != state->target.column) {
            add_feature(&differences, wanted ? "+" : "-", table->columns[c]->name);
        }
    }
    if (spell_out || listed.length <= differences.length) {
        strings_add(lines, "features%s", listed.length ? listed.chars : " none");
    } else if (differences.length > 0 || !at_all) {
        strings_add(lines, "features%s%s", at_all ? "" : " all", text_chars(&differences));
    }
    text_free(&listed);
    text_free(&differences);
    free(uses);
}

void replay_recipe(const State *state, size_t first, Strings *lines)
{
    for (size_t i = first; i < state->recipe.count; i++) {
        const bool seals = text_starts_with(state->recipe.items[i], "seal ");
        /* A seal's gap would refuse the short lags that are to be left out later. */
        const bool bars = seals && state->seal_structure.gap > 0 && lags_in_table(state->table);
        if (seals) {
            strings_add(lines, "structure none"); /* the seal names any other that it had */
        }
        if (bars) {
            strings_add(lines, "features none");
        }
        strings_add(lines, "%s", state->recipe.items[i]);
        if (bars) {
            strings_add(lines, "structure none");
            strings_add(lines, "features all");
        }
    }
}

static void add_structure(const Structure *structure, const Table *table, Strings *lines)
{
    Text text = {0};
    structure_format(structure, table, &text);
    strings_add(lines, "structure%s", text.length ? text.chars : " none");
    text_free(&text);
}

/* Whether a lag is a leak, or is refused, depends on the structure. So the gap is set last. */
static bool sets_gap_last(const State *kept, const State *to)
{
    return lags_in_table(to->table) &&
           (!kept || !replay_leads_to(to, kept) || !target_equal(&kept->target, &to->target) ||
            !text_equal(filter_of(kept), filter_of(to)) ||
            memcmp(kept->picks, to->picks, to->table->column_count * sizeof *to->picks) != 0);
}

/* `kept` is the earlier state if its table is being built on, else NULL. Returns whether the task
 * may have changed, which can change the model too. */
static bool add_data(const State *kept, const State *to, ReplayOptions options, Strings *lines)
{
    const size_t done = kept ? kept->recipe.count : 0;
    bool retyped = false; /* which can change the task */
    for (size_t i = done; i < to->recipe.count; i++) {
        retyped = retyped || text_starts_with(to->recipe.items[i], "type ");
    }
    const bool gap_last = sets_gap_last(kept, to);
    if (gap_last && kept && kept->structure.gap > 0) {
        strings_add(lines, "structure none");
    }
    replay_recipe(to, done, lines);
    const bool rebuilt = done < to->recipe.count;
    const bool retargeted = !kept || !target_equal(&kept->target, &to->target) || retyped;
    const bool narrowed = retargeted && add_filter_for_target(to, lines);
    if (!narrowed && !text_equal(filter_of(kept), filter_of(to))) {
        add_filter(to, lines);
    }
    if (retargeted && to->target.column != NO_COLUMN) {
        add_target(to, to->target.positive ? to->target.positive : options.positive, lines);
        if (costs_are_set(&to->target.costs) || (kept && costs_are_set(&kept->target.costs))) {
            add_costs(&to->target.costs, lines);
        }
    }
    if (narrowed) {
        add_filter(to, lines);
    }
    if (gap_last) {
        add_structure(&(Structure){to->structure.kind, to->structure.column, 0}, to->table, lines);
    }
    const size_t size = to->table->column_count * sizeof *to->picks;
    if ((options.spell_out || has_picks(kept) || has_picks(to)) &&
        (retargeted || rebuilt || memcmp(kept->picks, to->picks, size) != 0)) {
        add_features(to, options.spell_out, !has_picks(kept), lines);
    }
    return retargeted;
}

static void add_count(Text *line, const char *name, size_t before, size_t now)
{
    if (before != now) {
        text_add(line, " %s=%s", name, now ? number_exact((double)now).chars : "auto");
    }
}

static void add_switch(Text *line, const char *name, bool before, bool now)
{
    if (before != now) {
        text_add(line, " %s=%s", name, now ? "yes" : "no");
    }
}

static void add_options(const State *from, const State *to, ReplayOptions options, Strings *lines)
{
    const bool all = options.spell_out && !from->table;
    const Options *before = &from->options, *now = &to->options;
    Text changes = {0};
    if (all || before->seed != now->seed) {
        text_add(&changes, " seed=%" PRIu32, now->seed);
    }
    const Metric *metric =
        options.spell_out || now->metric == state_metric(to) ? state_metric(to) : NULL;
    if (all ||
        metric != (options.spell_out || before->metric == state_metric(from) ? state_metric(from)
                                                                             : NULL)) {
        text_add(&changes, " metric=%s", metric ? metric->name : "auto");
    }
    if (options.preferences) {
        add_count(&changes, "threads", before->threads, now->threads);
        add_count(&changes, "width", before->width, now->width);
        add_count(&changes, "height", before->height, now->height);
        add_switch(&changes, "color", before->colour, now->colour);
        add_switch(&changes, "live", before->live, now->live);
        if (before->braille != now->braille) {
            text_add(&changes, " glyphs=%s", now->braille ? "braille" : "ascii");
        }
    }
    if (changes.length > 0) {
        strings_add(lines, "option%s", changes.chars);
    }
    text_free(&changes);
}

static const char *binding_of(const State *state, const char *key)
{
    const size_t index = strings_find(&state->bound_keys, key);
    return index < state->bound_keys.count ? state->bound_commands.items[index] : NULL;
}

static void add_binding(const char *key, const char *command, Strings *lines)
{
    Text line = {0};
    text_add(&line, "bind ");
    words_quote(&line, key);
    text_add(&line, " ");
    words_quote(&line, command);
    add_line(lines, &line);
}

static void add_bindings(const State *from, const State *to, Strings *lines)
{
    for (size_t i = 0; i < from->bound_keys.count; i++) {
        if (!binding_of(to, from->bound_keys.items[i])) {
            add_binding(from->bound_keys.items[i], "default", lines);
        }
    }
    for (size_t i = 0; i < to->bound_keys.count; i++) {
        const char *key = to->bound_keys.items[i], *command = to->bound_commands.items[i];
        if (!text_equal(binding_of(from, key), command)) {
            add_binding(key, command, lines);
        }
    }
}

/* Members in brackets, and then every parameter. */
static void spell_out_spec(const Spec *spec, Text *line)
{
    text_add(line, "%s", spec->type->name);
    for (size_t m = 0; m < spec->member_count; m++) {
        text_add(line, " (");
        spell_out_spec(spec->members[m], line);
        text_add(line, ")");
    }
    for (size_t i = 0; spec_param_at(spec, i); i++) {
        const char *name = spec_param_at(spec, i)->name;
        const ParamValue *value = spec_value(spec, name);
        if (value->text && value >= spec->values && value < spec->values + spec->value_count) {
            text_add(line, " %s=", name);
            words_quote(line, value->text);
        }
    }
}

void replay_changes(const State *from, const State *to, ReplayOptions options, Strings *lines)
{
    State *start = from ? state_retain(from) : state_new();
    const bool builds_on = replay_leads_to(start, to);
    const bool rebuilt = !builds_on || start->recipe.count < to->recipe.count;
    const bool retargeted = add_data(builds_on ? start : NULL, to, options, lines);
    const bool automatic = !options.spell_out && !to->structure_chosen;
    const bool restructured = sets_gap_last(builds_on ? start : NULL, to)
                                  ? automatic || to->structure.gap > 0
                                  : rebuilt || retargeted ||
                                        start->structure_chosen != to->structure_chosen ||
                                        !structure_equal(&start->structure, &to->structure);
    if (restructured && automatic) {
        strings_add(lines, "structure auto");
    } else if (restructured) {
        add_structure(&to->structure, to->table, lines);
    }
    Text line = {0};
    if (retargeted || !spec_equal(start->spec, to->spec, NULL)) {
        text_add(&line, "model ");
        (options.spell_out ? spell_out_spec : spec_format)(to->spec, &line);
        add_line(lines, &line);
    }
    add_options(start, to, options, lines);
    /* A new table starts without the column that the scheme named. */
    const bool restarted = !builds_on && (start->table || options.spell_out);
    if (!options.skip_scheme && (restarted || !scheme_equal(&start->scheme, &to->scheme))) {
        text_add(&line, "scheme ");
        (options.spell_out ? scheme_spell_out : scheme_format)(&to->scheme, to->table, &line);
        add_line(lines, &line);
    }
    if (options.preferences) {
        add_bindings(start, to, lines);
    }
    state_release(start);
}

static void add_word(Text *line, const Word *word)
{
    if (word->name) {
        text_add(line, "%s=", word->name);
    }
    if (word->bracketed) {
        text_add(line, "(");
        for (const char *at = word->text; *at; at++) {
            text_add(line, "%c", *at == '\n' ? ' ' : *at);
        }
        text_add(line, ")");
    } else {
        words_quote(line, word->text);
    }
}

char *replay_statement(const char *statement, const char *first_word)
{
    Words words = {0};
    Error unused;
    Text line = {0};
    (void)words_split(statement, &words, &unused); /* it was split once already, to be run */
    for (size_t i = 0; i < words.count; i++) {
        text_add(&line, "%s", i ? " " : "");
        if (i > 0 && first_word && !words.items[i].name) {
            words_quote(&line, first_word);
            first_word = NULL;
        } else {
            add_word(&line, &words.items[i]);
        }
    }
    words_free(&words);
    return text_take(&line);
}
