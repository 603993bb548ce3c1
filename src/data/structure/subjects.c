/* Finds a column whose levels are subjects, by comparing pairs of rows that share a level with
 * pairs that need not. */
#include "data/structure/signs.h"
#include "num/sort.h"

enum {
    PAIRS = 256,
    FEWEST_PAIRS = 5,
    FIRST_ROWS = 512,
    FEATURES_COMPARED = 24,
    UNNAMED_TRIED = 48,
    FEW_LEVELS = 5, /* with fewer, five folds cannot be dealt */
    MANY_LEVELS = 10,
};

/* Intraclass correlations. */
static const double slightly_alike = 0.1, alike = 0.3, nearly_constant = 0.75,
                    all_but_constant = 0.9;

typedef struct {
    Row rows[PAIRS][2];
    size_t count;
} Pairs;

typedef struct {
    const RowSample *sample;
    bool copies;
    size_t features[FEATURES_COMPARED], feature_count;
    Pairs random;
    uint64_t *keys;
    int32_t *numbers;
    Row *latest; /* [level] */
} SubjectSearch;

/* What one column's levels look like. */
typedef struct {
    size_t levels;
    double repeats;          /* the share of the table's rows whose level came before */
    double features, target; /* intraclass correlations: the features' mean, and the target's */
    double shared;           /* the chance that two rows have the same level */
    size_t compared;         /* features */
} Clustering;

/* NaN where a number is missing. */
static double distance(const Column *column, bool as_classes, const Row pair[2])
{
    if (column->codes) {
        return column->codes[pair[0]] != column->codes[pair[1]];
    }
    const double gap = fabs(column->values[pair[0]] - column->values[pair[1]]);
    return as_classes ? gap > 0 : gap;
}

static double mean_distance(const Column *column, bool as_classes, const Pairs *pairs)
{
    double sum = 0;
    size_t count = 0;
    for (size_t p = 0; p < pairs->count; p++) {
        const double gap = distance(column, as_classes, pairs->rows[p]);
        sum += isnan(gap) ? 0 : gap;
        count += isnan(gap) ? 0 : 1;
    }
    return sum / (double)count;
}

/* From mean distances rather than variances, which a few outliers would decide. */
static double likeness(const SubjectSearch *search, size_t c, const Pairs *pairs)
{
    const RowSample *sample = search->sample;
    const Column *column = sample->table->columns[c];
    const bool classes =
        column->codes || (c == sample->target && sample->task == TASK_CLASSIFICATION);
    const double ratio =
        mean_distance(column, classes, pairs) / mean_distance(column, classes, &search->random);
    return isfinite(ratio) ? fmax(1 - (classes ? ratio : ratio * ratio), -1) : NAN;
}

static double features_likeness(const SubjectSearch *search, size_t own, const Pairs *pairs,
                                size_t *compared)
{
    double sum = 0;
    *compared = 0;
    for (size_t f = 0; f < search->feature_count; f++) {
        const size_t c = search->features[f];
        const double value = c == own ? NAN : likeness(search, c, pairs);
        sum += isnan(value) ? 0 : value;
        *compared += isnan(value) ? 0 : 1;
    }
    return *compared > 0 ? sum / (double)*compared : 0;
}

static bool are_copies(const SubjectSearch *search, const Row pair[2])
{
    bool same = search->copies;
    for (size_t f = 0; same && f < search->feature_count; f++) {
        same = !(distance(search->sample->table->columns[search->features[f]], false, pair) > 0);
    }
    return same;
}

/* Pairs each of the first `size` rows with the last one of its level. */
static bool pair_rows(const SubjectSearch *search, const Column *column, size_t size, Pairs *pairs,
                      Clustering *found, Error *error)
{
    const RowSample *sample = search->sample;
    for (size_t i = 0; i < size; i++) {
        search->keys[i] = sample_key(sample, column, i);
    }
    if (!distinct_keys(search->keys, size, SIZE_MAX, search->numbers, &found->levels, error)) {
        return false;
    }
    size_t repeats = 0;
    pairs->count = 0;
    for (size_t i = 0, seen = 0; i < size; i++) {
        const size_t level = (size_t)search->numbers[i];
        const Row pair[2] = {level < seen ? search->latest[level] : 0, sample->rows[i]};
        if (level < seen && !column_is_missing(column, pair[1]) && !are_copies(search, pair)) {
            /* Later pairs take the place of earlier ones, which favour the commonest levels. */
            memcpy(pairs->rows[repeats++ % PAIRS], pair, sizeof pair);
        }
        seen += level == seen;
        search->latest[level] = pair[1];
    }
    pairs->count = MIN(repeats, PAIRS);
    const double share = sample->share * (double)size / (double)sample->size;
    found->repeats = fmin((double)repeats / (double)size / share, 1);
    return true;
}

static bool measure(const SubjectSearch *search, size_t c, size_t fewest_levels, Clustering *found,
                    Error *error)
{
    const RowSample *sample = search->sample;
    Pairs pairs = {0};
    *found = (Clustering){0};
    for (size_t size = 0; size < sample->size && pairs.count < PAIRS;) {
        size = MIN(MAX(4 * size, FIRST_ROWS), sample->size);
        if (!pair_rows(search, sample->table->columns[c], size, &pairs, found, error)) {
            return false;
        }
    }
    if (pairs.count < FEWEST_PAIRS || found->levels < fewest_levels) {
        *found = (Clustering){0};
        return true;
    }
    found->shared = 1 - mean_distance(sample->table->columns[c], true, &search->random);
    found->features = features_likeness(search, c, &pairs, &found->compared);
    found->target = fmax(likeness(search, sample->target, &pairs), 0);
    return true;
}

/* Rows are alike within the values of a measurement too, but then so are those of neighbouring
 * values. This follows measure(), whose levels it uses. */
static bool is_a_measurement(const SubjectSearch *search, size_t c, const Clustering *found,
                             bool *measurement, Error *error)
{
    Arena arena = {0};
    const Sample examples = {.rows = search->latest, .size = found->levels};
    const double *values =
        sample_values(&examples, search->sample->table->columns[c]->values, &arena);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, found->levels);
    const bool ok = arena_ok(&arena, error) && sort_order(values, found->levels, order, error);
    Pairs pairs = {.count = ok ? MIN(found->levels - 1, PAIRS) : 0};
    for (size_t p = 0; p < pairs.count; p++) {
        const size_t place = p * (found->levels - 1) / pairs.count;
        pairs.rows[p][0] = search->latest[order[place]];
        pairs.rows[p][1] = search->latest[order[place + 1]];
    }
    size_t compared = 0;
    const double features = ok ? features_likeness(search, c, &pairs, &compared) : 0;
    const double target = ok ? likeness(search, search->sample->target, &pairs) : 0;
    /* Subjects are often numbered class by class, so only a numeric target counts. */
    const bool by_target = search->sample->task == TASK_REGRESSION && found->target >= alike &&
                           target > found->target / 2;
    *measurement = by_target || features > found->features / 2;
    arena_free(&arena);
    return ok;
}

static bool could_be_labels(const RowSample *sample, const Column *column)
{
    bool whole = column->type != COLUMN_DATE && !column->formula;
    for (size_t i = 0; whole && column->values && i < MIN(sample->size, FIRST_ROWS); i++) {
        whole = !(column->values[sample->rows[i]] > floor(column->values[sample->rows[i]]));
    }
    return whole && 2 * column->missing < column->rows;
}

static bool names_labels(NameSign sign)
{
    return sign > NAMES_NOTHING && sign <= NAMES_CATEGORY;
}

/* Beyond what so few pairs of rows show by chance. */
static bool features_are_alike(const Clustering *found)
{
    return found->features >= slightly_alike + 0.2 / sqrt((double)found->compared);
}

static bool has_numbered_levels(const Column *column)
{
    return column->values || strpbrk(column->levels[column->level_count / 2], "0123456789");
}

/* A bare `child` may be a count, whose levels are few or uneven, and a `subject` may be taught. */
static bool is_named_subject(NameSign sign, const Column *column, const Clustering *found)
{
    const bool even = found->shared <= fmax(1.5 / (double)found->levels + 0.03, 0.1);
    const size_t many = has_numbered_levels(column) ? MANY_LEVELS : 3 * MANY_LEVELS;
    const bool plausible = features_are_alike(found) || (even && found->levels >= many);
    return found->levels >= FEW_LEVELS && found->repeats >= 0.02 &&
           (sign == NAMES_SUBJECT_ID || (sign == NAMES_SUBJECT && plausible));
}

static bool is_alike_subject(NameSign sign, const Clustering *found)
{
    const double needed = sign == NAMES_OTHER_ID   ? alike
                          : sign == NAMES_CATEGORY ? all_but_constant
                                                   : nearly_constant;
    /* A level that has one label, and some traits of its own, is a subject however its rows vary.
     */
    const bool labelled =
        sign != NAMES_CATEGORY && found->target >= all_but_constant && found->features >= alike;
    return found->levels >= MANY_LEVELS && found->repeats >= 0.1 &&
           (found->features >= needed || labelled) &&
           found->compared >= (sign == NAMES_OTHER_ID ? 1 : 2) && found->target >= slightly_alike;
}

static bool is_doubtful(NameSign sign, const Clustering *found)
{
    const size_t fewest = sign == NAMES_SUBJECT_ID ? 2
                          : names_labels(sign)     ? FEW_LEVELS
                                                   : MANY_LEVELS;
    return found->levels >= fewest && found->repeats >= 0.1 &&
           (found->target >= alike || features_are_alike(found));
}

typedef struct {
    Dependency found;
    double strength;
} Leader;

static void offer(Leader *leader, size_t column, const Clustering *found, double strength)
{
    if (leader->found.column == NO_COLUMN || strength > leader->strength) {
        *leader = (Leader){{column, found->repeats * found->target, found->repeats}, strength};
    }
}

static bool search_columns(const SubjectSearch *search, Subjects *subjects, Error *error)
{
    const RowSample *sample = search->sample;
    Leader named = {.found.column = NO_COLUMN}, by_likeness = named, doubtful = named;
    for (size_t c = 0, unnamed = 0; c < sample->table->column_count; c++) {
        const Column *column = sample->table->columns[c];
        const bool only_feature = search->feature_count == (search->features[0] == c ? 1U : 0U);
        if (c == sample->target || only_feature || !could_be_labels(sample, column)) {
            continue;
        }
        const NameSign sign = name_sign(column->name);
        Clustering found;
        if (!names_labels(sign) && ++unnamed > UNNAMED_TRIED) {
            continue;
        }
        if (!measure(search, c, names_labels(sign) ? 2 : MANY_LEVELS, &found, error)) {
            return false;
        }
        if (found.levels > 0 && is_named_subject(sign, column, &found)) {
            offer(&named, c, &found, found.target + found.features);
            continue;
        }
        const bool label = column->codes || names_labels(sign);
        const bool subject = is_alike_subject(sign, &found);
        bool measurement = false;
        if (!subject && !is_doubtful(sign, &found)) {
            continue;
        }
        if (!label && !is_a_measurement(search, c, &found, &measurement, error)) {
            return false;
        }
        if (!measurement) {
            offer(subject ? &by_likeness : &doubtful, c, &found,
                  subject ? found.features + label : found.features + found.target);
        }
    }
    *subjects = (Subjects){named.found, by_likeness.found, doubtful.found};
    return true;
}

static void choose_features(SubjectSearch *search)
{
    const RowSample *sample = search->sample;
    const Table *table = sample->table;
    size_t total = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        total += c != sample->target && structure_compares(table->columns[c]);
    }
    for (size_t c = 0, seen = 0; c < table->column_count; c++) {
        if (c != sample->target && structure_compares(table->columns[c]) &&
            seen++ * FEATURES_COMPARED >= search->feature_count * total) {
            search->features[search->feature_count++] = c;
        }
    }
}

bool sample_find_subjects(const RowSample *sample, bool copies, Subjects *subjects, Error *error)
{
    Arena arena = {0};
    SubjectSearch search = {.sample = sample,
                            .copies = copies,
                            .random.count = MIN(sample->size - 1, PAIRS),
                            .keys = ARENA_ARRAY(&arena, uint64_t, sample->size),
                            .numbers = ARENA_ARRAY(&arena, int32_t, sample->size),
                            .latest = ARENA_ARRAY(&arena, Row, sample->size)};
    for (size_t p = 0; p < search.random.count; p++) {
        memcpy(search.random.rows[p], sample->rows + p, sizeof search.random.rows[p]);
    }
    choose_features(&search);
    const bool ok = arena_ok(&arena, error) && search_columns(&search, subjects, error);
    arena_free(&arena);
    return ok;
}
