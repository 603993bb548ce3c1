#include "pipeline/io/trained_model.h"

#include "data/expr.h"
#include "data/read/date.h"
#include "data/read/origin.h"
#include "pipeline/io/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A derived column reads only those before it, so one pass backwards finds every source. */
static bool mark_sources(const Table *table, bool *marked, Error *error)
{
    for (size_t c = table->column_count; c-- > 0;) {
        const char *formula = table->columns[c]->formula;
        if (marked[c] && formula && !expr_inputs(table, formula, marked, error)) {
            return false;
        }
    }
    return true;
}

static SchemaColumn describe_column(const Column *column, bool needed)
{
    const bool keeps_levels = column->type == COLUMN_CATEGORY;
    return (SchemaColumn){.like = {.name = column->name,
                                   .type = column->type,
                                   .format = column->format,
                                   .formula = column->formula,
                                   .levels = keeps_levels ? column->levels : NULL,
                                   .level_count = keeps_levels ? column->level_count : 0},
                          .needed = needed};
}

static bool choose_columns(TrainedModel *trained, const Table *table, const Target *target,
                           const Dataset *data, Feature *features, Error *error)
{
    bool *needed = mem_small(table->column_count, sizeof *needed);
    bool *for_target = mem_small(table->column_count, sizeof *for_target);
    for (size_t f = 0; f < data->feature_count; f++) {
        needed[data->features[f].column] = true;
    }
    bool *for_weight = mem_small(table->column_count, sizeof *for_weight);
    for_target[target->column] = true;
    trained->weight = trained->exposure = NO_COLUMN;
    if (target->exposure != NO_COLUMN) {
        needed[target->exposure] = true;
    }
    if (target->weight != NO_COLUMN) {
        for_weight[target->weight] = true;
    }
    const bool ok = mark_sources(table, needed, error) && mark_sources(table, for_target, error) &&
                    mark_sources(table, for_weight, error);
    for (size_t c = 0, f = 0; ok && c < table->column_count; c++) {
        if (f < data->feature_count && data->features[f].column == c) {
            features[f] = data->features[f];
            features[f++].column = trained->column_count;
        }
        trained->target = c == target->column ? trained->column_count : trained->target;
        trained->weight = c == target->weight ? trained->column_count : trained->weight;
        trained->exposure = c == target->exposure ? trained->column_count : trained->exposure;
        if (needed[c] || for_target[c] || for_weight[c]) {
            SchemaColumn *column = &trained->columns[trained->column_count++];
            *column = describe_column(table->columns[c], needed[c]);
            column->only_weighs = !needed[c] && !for_target[c];
        }
    }
    free(for_weight);
    free(for_target);
    free(needed);
    return ok;
}

static bool measure_domain(FeatureDomain *domain, const Feature *feature, size_t rows, Arena *arena,
                           Error *error)
{
    *domain = (FeatureDomain){.low = INFINITY, .high = -INFINITY};
    if (feature->values) {
        for (size_t row = 0; row < rows; row++) {
            const double value = feature->values[row];
            domain->low = value < domain->low ? value : domain->low;
            domain->high = value > domain->high ? value : domain->high;
        }
        return true;
    }
    if (feature->is_text) {
        return true;
    }
    domain->seen = ARENA_ZEROED(arena, uint8_t, feature->level_count);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t row = 0; row < rows; row++) {
        if (feature->codes[row] >= 0) {
            domain->seen[feature->codes[row]] = 1;
        }
    }
    return true;
}

bool trained_model_init(TrainedModel *trained, const Pipeline *pipeline, const Dataset *data,
                        const Table *table, const Target *target, Error *error)
{
    *trained = (TrainedModel){.pipeline = pipeline};
    Arena *arena = &trained->arena;
    Feature *features = ARENA_ARRAY(arena, Feature, data->feature_count);
    trained->domains = ARENA_ARRAY(arena, FeatureDomain, data->feature_count);
    trained->columns = ARENA_ARRAY(arena, SchemaColumn, table->column_count);
    trained->markers = table->origin ? table->origin->markers : NULL;
    trained->training_rows = data->rows;
    trained->shape = dataset_blank(data, 0);
    trained->shape.features = features;
    bool ok =
        arena_ok(arena, error) && choose_columns(trained, table, target, data, features, error);
    for (size_t f = 0; ok && f < data->feature_count; f++) {
        ok = measure_domain(&trained->domains[f], &data->features[f], data->rows, arena, error);
    }
    return ok;
}

static void archive_names(Archive *archive, Arena *arena, char ***names, size_t *count)
{
    archive_size(archive, count);
    if (!archive_structs(archive, arena, names, *count, sizeof **names)) {
        return;
    }
    for (size_t i = 0; i < *count && archive_require(archive, true); i++) {
        archive_string(archive, arena, &(*names)[i]);
        archive_require(archive, (*names)[i] != NULL);
    }
}

static void archive_unit(CellFormat *format, Archive *archive, Arena *arena)
{
    char *unit = format->unit;
    archive_string(archive, arena, &unit);
    const bool sound = unit && strlen(unit) < sizeof format->unit;
    if (archive_require(archive, sound) && sound && archive->reading) {
        memcpy(format->unit, unit, strlen(unit) + 1);
    }
}

static void archive_column(SchemaColumn *column, Archive *archive, Arena *arena)
{
    Column *like = &column->like;
    CellFormat *format = &like->format;
    uint32_t type = like->type;
    char *dates = format->dates;
    archive_string(archive, arena, &like->name);
    archive_u32(archive, &type);
    archive_bool(archive, &column->needed);
    if (archive_since(archive, 3)) {
        archive_bool(archive, &column->only_weighs);
    }
    archive_numbers(archive, &format->decimal, 1, 1);
    archive_bool(archive, &format->fold);
    archive_bool(archive, &format->forced);
    archive_string(archive, arena, &dates);
    archive_string(archive, arena, &like->formula);
    archive_names(archive, arena, &like->levels, &like->level_count);
    Error unused;
    const bool sound = like->name && type <= COLUMN_TEXT && dates &&
                       (!*dates || date_check_format(dates, &unused));
    if (archive_require(archive, sound) && sound && archive->reading) {
        like->type = (ColumnType)type;
        memcpy(format->dates, dates, strlen(dates) + 1);
    }
}

/* Models tell numbers from categories by which of a feature's arrays is there. */
static void archive_feature(const TrainedModel *trained, Feature *feature, FeatureDomain *domain,
                            Archive *archive, Arena *arena)
{
    static const double no_values[1];
    static const int32_t no_codes[1];
    archive_size(archive, &feature->column);
    archive_bool(archive, &feature->has_missing);
    if (!archive_require(archive, feature->column < trained->column_count &&
                                      trained->columns[feature->column].needed)) {
        return;
    }
    const Column *like = &trained->columns[feature->column].like;
    feature->name = like->name;
    if (like->type == COLUMN_NUMBER || like->type == COLUMN_DATE) {
        feature->values = no_values;
        archive_double(archive, &domain->low);
        archive_double(archive, &domain->high);
    } else if (like->type == COLUMN_TEXT && archive_since(archive, 3)) {
        feature->codes = no_codes;
        feature->is_text = true;
    } else {
        feature->codes = no_codes;
        feature->levels = like->levels;
        feature->level_count = like->level_count;
        ARCHIVE_ARRAY(archive, arena, domain->seen, like->level_count);
        archive_require(archive, domain->seen != NULL);
    }
}

static void archive_features(TrainedModel *trained, Archive *archive)
{
    Dataset *shape = &trained->shape;
    Arena *arena = &trained->arena;
    archive_size(archive, &shape->feature_count);
    const size_t count = shape->feature_count;
    Feature *features = NULL;
    if (!archive_require(archive, count > 0 && count <= trained->column_count) ||
        !archive_structs(archive, arena, &features, count, sizeof *features) ||
        !archive_structs(archive, arena, &trained->domains, count, sizeof *trained->domains)) {
        return;
    }
    for (size_t f = 0; f < count; f++) {
        Feature copy = features ? features[f] : shape->features[f];
        archive_feature(trained, features ? &features[f] : &copy, &trained->domains[f], archive,
                        arena);
    }
    shape->features = features ? features : shape->features;
}

static void archive_target(TrainedModel *trained, Archive *archive)
{
    Dataset *shape = &trained->shape;
    char **classes;
    memcpy(&classes, &shape->classes, sizeof classes); /* writing leaves them as they are */
    archive_size(archive, &trained->target);
    archive_names(archive, &trained->arena, &classes, &shape->class_count);
    archive_size(archive, &shape->positive);
    bool logged = shape->transform != TRANSFORM_NONE,
         plus_one = shape->transform == TRANSFORM_LOG1P;
    archive_bool(archive, &logged);
    if (archive_since(archive, 3)) {
        archive_bool(archive, &plus_one);
    }
    if (archive_since(archive, 3) && shape->class_count == 2) {
        archive_double(archive, &shape->costs.false_alarm);
        archive_double(archive, &shape->costs.miss);
    }
    shape->transform = !logged ? TRANSFORM_NONE : plus_one ? TRANSFORM_LOG1P : TRANSFORM_LOG;
    const size_t count = shape->class_count;
    if (archive_require(archive, trained->target < trained->column_count && count != 1 &&
                                     !(logged && count > 0) && count <= CLASS_LIMIT &&
                                     shape->positive < MAX(count, 1))) {
        const Column *like = &trained->columns[trained->target].like;
        shape->classes = classes;
        shape->task = count > 0 ? TASK_CLASSIFICATION : TASK_REGRESSION;
        shape->target_name = like->name;
        archive_require(archive, !trained->columns[trained->target].only_weighs);
        archive_require(archive,
                        count > 0 || like->type == COLUMN_NUMBER || like->type == COLUMN_DATE);
    }
}

/* The column of the weights or of the exposures, if there is one. */
static void archive_role(const TrainedModel *trained, size_t *column, Archive *archive)
{
    bool present = !archive->reading && *column != NO_COLUMN;
    if (archive_since(archive, 3)) {
        archive_bool(archive, &present);
    }
    if (present) {
        archive_size(archive, column);
    }
    if (!present || !archive_require(archive, true) ||
        !archive_require(archive, *column < trained->column_count &&
                                      trained->columns[*column].like.type == COLUMN_NUMBER)) {
        *column = NO_COLUMN;
    }
}

void trained_model_archive(TrainedModel *trained, Archive *archive)
{
    Arena *arena = &trained->arena;
    archive_string(archive, arena, &trained->markers);
    archive_size(archive, &trained->training_rows);
    archive_size(archive, &trained->column_count);
    archive_structs(archive, arena, &trained->columns, trained->column_count, sizeof(SchemaColumn));
    for (size_t c = 0; c < trained->column_count && archive_require(archive, true); c++) {
        archive_column(&trained->columns[c], archive, arena);
        if (archive_since(archive, 2)) {
            archive_unit(&trained->columns[c].like.format, archive, arena);
        }
    }
    archive_features(trained, archive);
    archive_target(trained, archive);
    archive_role(trained, &trained->weight, archive);
    archive_role(trained, &trained->exposure, archive);
    archive_require(archive,
                    trained->exposure == NO_COLUMN || (trained->columns[trained->exposure].needed &&
                                                       trained->shape.task == TASK_REGRESSION));
    history_archive(trained, archive);
    if (!archive_require(archive, true)) {
        return;
    }
    Pipeline *pipeline;
    memcpy(&pipeline, &trained->pipeline, sizeof pipeline); /* writing leaves it as it is */
    pipeline_archive(&pipeline, &trained->shape, archive);
    if (archive->reading) {
        trained->pipeline = trained->own_pipeline = pipeline;
    }
}

void trained_model_free(TrainedModel *trained)
{
    pipeline_free(trained->own_pipeline);
    histories_free(&trained->histories);
    arena_free(&trained->arena);
    *trained = (TrainedModel){0};
}
