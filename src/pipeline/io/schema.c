#include "pipeline/io/schema.h"

#include "base/suggest.h"
#include "data/expr/lineage.h"
#include "pipeline/io/booleans.h"
#include "pipeline/io/history.h"
#include "pipeline/io/missing_shift.h"

#include <stdlib.h>

static bool is_required(const SchemaColumn *column)
{
    return column->needed && !column->past_only && !column->like.formula;
}

Strings schema_required_names(const TrainedModel *trained)
{
    Strings names = {0};
    for (size_t c = 0; c < trained->column_count; c++) {
        if (is_required(&trained->columns[c])) {
            strings_add(&names, "%s", trained->columns[c].like.name);
        }
    }
    return names;
}

/* Exact names first, so that a looser match cannot take another column's field. */
static bool match_fields(SchemaMatch *match, Error *error)
{
    const TrainedModel *trained = match->trained;
    const FileLayout *layout = &match->reader->layout;
    char **names = mem_small(layout->width, sizeof *names);
    bool *taken = mem_small(layout->width, sizeof *taken);
    for (size_t f = 0; f < layout->width; f++) {
        names[f] = layout->fields[f].name;
    }
    LevelIndex index = {0};
    const bool ok = level_index_fill(&index, names, layout->width, error);
    for (size_t step = 0; ok && step < 2 * trained->column_count; step++) {
        const size_t c = step % trained->column_count;
        const Column *like = &trained->columns[c].like;
        const int32_t f = like->formula ? CODE_UNSEEN : level_index_find(&index, like->name);
        if (f >= 0 && !taken[f] && (step > c || text_equal(names[f], like->name))) {
            match->fields[c] = (size_t)f;
            taken[f] = true;
        }
    }
    level_index_free(&index);
    free(taken);
    free(names);
    return ok;
}

static bool is_absent(const SchemaMatch *match, size_t c)
{
    return match->fields[c] == NO_COLUMN && !match->trained->columns[c].like.formula;
}

/* Whether the file has all that a column comes from. */
static bool find_sources(const SchemaMatch *match, size_t column, bool *found, Error *error)
{
    const TrainedModel *trained = match->trained;
    const Table schema = history_schema_table(trained);
    bool *sources = mem_small(trained->column_count, sizeof *sources);
    sources[column] = true;
    const bool ok = lineage_mark_sources(&schema, sources, error);
    *found = true;
    for (size_t c = 0; c < trained->column_count; c++) {
        *found &= !(sources[c] && is_absent(match, c));
    }
    free(sources);
    free(schema.columns);
    return ok;
}

static bool find_target(SchemaMatch *match, Error *error)
{
    const TrainedModel *trained = match->trained;
    return find_sources(match, trained->target, &match->has_target, error) &&
           (!match->has_target || trained->weight == NO_COLUMN ||
            find_sources(match, trained->weight, &match->has_weight, error));
}

static bool check_fields(SchemaMatch *match, Error *error)
{
    const TrainedModel *trained = match->trained;
    const FileLayout *layout = &match->reader->layout;
    size_t lacking = 0;
    for (size_t c = 0; c < trained->column_count; c++) {
        lacking += is_absent(match, c) && is_required(&trained->columns[c]);
    }
    if (lacking == 0) {
        return true;
    }
    Text list = {0};
    Suggestion suggestion = {0};
    for (size_t c = 0, position = 0; c < trained->column_count; c++) {
        if (is_absent(match, c) && is_required(&trained->columns[c])) {
            suggestion.typed = trained->columns[c].like.name;
            text_add_listed(&list, suggestion.typed, position++, lacking);
        }
    }
    for (size_t f = 0; lacking == 1 && f < layout->width; f++) {
        bool used = false;
        for (size_t c = 0; c < trained->column_count; c++) {
            used = used || match->fields[c] == f;
        }
        if (!used) {
            suggest_offer(&suggestion, layout->fields[f].name);
        }
    }
    char *way_out = !layout->header_line ? mem_string("it seems to have no header, so add one")
                    : suggestion.nearest
                        ? text_format("if that is '%s', rename it", suggestion.nearest)
                        : text_format("add %s, empty if need be", lacking > 1 ? "them" : "it");
    error_set(error, "%s lacks the column%s %s, which the model needs; %s",
              origin_name(match->reader->origin), text_plural(lacking), text_chars(&list), way_out);
    free(way_out);
    text_free(&list);
    return false;
}

/* Dates keep the trained format. If that had no need of an order, the new file may prove one. */
static bool plan_dates(const Column *like, const Evidence *head, FieldPlan *plan, Error *error)
{
    const TypeVerdict verdict = evidence_judge_dates(head);
    const char *trained = like->format.dates;
    const char *proven = verdict.format.dates;
    *plan = (FieldPlan){READ_DATE, *trained ? like->format : verdict.format};
    if (!*trained && verdict.doubtful) {
        return FAIL(error,
                    "the first dates in '%s' do not settle whether the day or the month "
                    "comes first; write them as 2024-01-31",
                    like->name);
    }
    const bool opposed = *proven && text_equal(trained, *proven == 'd' ? "mdy" : "dmy");
    return !opposed || FAIL(error,
                            "the dates in '%s' are written %s, but the model reads them as "
                            "%s; write them so, or as 2024-01-31",
                            like->name, proven, trained);
}

/* The decimal mark is part of the dialect, so the new file has the first word on it. Trained commas
 * settle 1,234; they make 1.234 a thousand only among semicolons, where such files come from. */
static FieldPlan plan_numbers(const Column *like, const FileLayout *layout, size_t field)
{
    const Evidence *head = &layout->fields[field].head;
    MarkHints hints = layout->hints;
    if (!hints.proven && like->format.decimal == ',' &&
        (head->doubtful_commas > 0 || (head->doubtful_points > 0 && hints.separator == ';'))) {
        hints.proven = ',';
    }
    FieldPlan plan = {READ_NUMBER, evidence_judge_numbers(head, &hints).format};
    memcpy(plan.format.unit, like->format.unit, sizeof plan.format.unit);
    return plan;
}

/* Whether words may stand for a trained column's 1 and 0. Of one that is neither a feature nor the
 * classes nothing is known, so the file must show no numbers in it. */
static bool may_hold_booleans(const TrainedModel *trained, size_t c, const Evidence *head)
{
    const Dataset *shape = &trained->shape;
    if (head->words == 0 || head->by_point != head->by_comma) {
        return false;
    }
    if (c == trained->target && shape->class_count > 0) {
        return booleans_are(shape->classes, shape->class_count);
    }
    for (size_t f = 0; f < shape->feature_count; f++) {
        if (shape->features[f].column == c) {
            const FeatureDomain *domain = &trained->domains[f];
            return (domain->low == 0 || domain->low == 1) &&
                   (domain->high == 0 || domain->high == 1);
        }
    }
    return head->by_point == 0;
}

static bool plan_field(Reader *reader, const TrainedModel *trained, size_t c, size_t field,
                       Error *error)
{
    const Column *like = &trained->columns[c].like;
    const Evidence *head = &reader->layout.fields[field].head;
    FieldPlan *plan = &reader->plan.fields[field];
    if (like->type == COLUMN_DATE) {
        return plan_dates(like, head, plan, error);
    }
    *plan = like->type == COLUMN_NUMBER && !may_hold_booleans(trained, c, head)
                ? plan_numbers(like, &reader->layout, field)
                : (FieldPlan){.as = READ_TEXT};
    return true;
}

static bool mark_is_open(const Reader *reader)
{
    const FileLayout *layout = &reader->layout;
    bool open = !layout->hints.given && !layout->hints.proven;
    for (size_t f = 0; open && f < layout->width; f++) {
        const Evidence *head = &layout->fields[f].head;
        open = reader->plan.fields[f].as != READ_NUMBER ||
               (head->by_point == head->by_comma &&
                head->doubtful_points + head->doubtful_commas == 0);
    }
    return open;
}

static bool index_levels(LevelIndex *index, char *const *levels, size_t count, Error *error)
{
    return level_index_fill(index, levels, count, error) &&
           booleans_add_aliases(index, levels, count, error);
}

bool schema_match(SchemaMatch *match, const TrainedModel *trained, Reader *reader, Error *error)
{
    *match = (SchemaMatch){.trained = trained,
                           .reader = reader,
                           .fields = mem_small(trained->column_count, sizeof *match->fields),
                           .indexes = mem_small(trained->column_count, sizeof *match->indexes),
                           .missing_shares = missing_shares(trained)};
    for (size_t c = 0; c < trained->column_count; c++) {
        match->fields[c] = NO_COLUMN;
    }
    bool ok =
        match_fields(match, error) && check_fields(match, error) && find_target(match, error) &&
        index_levels(&match->classes, trained->shape.classes, trained->shape.class_count, error);
    for (size_t c = 0; ok && c < trained->column_count; c++) {
        const Column *like = &trained->columns[c].like;
        if (!schema_reads(match, c)) {
            match->fields[c] = NO_COLUMN;
        }
        const size_t field = match->fields[c];
        ok = (field == NO_COLUMN || plan_field(reader, trained, c, field, error)) &&
             index_levels(&match->indexes[c], like->levels, like->level_count, error);
    }
    reader->plan.mark_open = mark_is_open(reader);
    return ok;
}

void schema_match_free(SchemaMatch *match)
{
    for (size_t c = 0; match->indexes && c < match->trained->column_count; c++) {
        level_index_free(&match->indexes[c]);
    }
    level_index_free(&match->classes);
    free(match->indexes);
    free(match->fields);
    free(match->missing_shares);
    *match = (SchemaMatch){0};
}
