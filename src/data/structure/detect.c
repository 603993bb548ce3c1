/* Weighs the signs of each structure against each other. */
#include "base/random.h"
#include "data/structure/signs.h"

enum { FEWEST_ROWS = 20, SMALLEST_SAMPLE = 2048 };

/* 30 sqrt(n) random rows hold 900 of every n pairs, such as a row and its copy, whatever n is. */
static bool draw_sample(RowSample *sample, const Sample *rows, Arena *arena, Error *error)
{
    const double wanted = fmax(SMALLEST_SAMPLE, 30 * sqrt((double)rows->size));
    sample->share = fmin(wanted / (double)rows->size, 1);
    const size_t room = MIN(rows->size, (size_t)(2 * wanted));
    Row *drawn = ARENA_ARRAY(arena, Row, room);
    if (!arena_ok(arena, error)) {
        return false;
    }
    const Column *target = sample->table->columns[sample->target];
    const double rate = sample->share < 1 ? log1p(-sample->share) : 0;
    Rng rng = {0};
    for (size_t i = 0; i < rows->size && sample->size < room; i++) {
        drawn[sample->size] = (Row)sample_row(rows, i);
        sample->size += !column_is_missing(target, drawn[sample->size]);
        i += rate < 0 ? (size_t)(log1p(-rng_uniform(&rng)) / rate) : 0;
    }
    rng_shuffle(&rng, drawn, sample->size);
    sample->rows = drawn;
    return true;
}

static Structure structure_of(StructureKind kind, const Dependency *dependency)
{
    return dependency->column == NO_COLUMN
               ? (Structure){0}
               : (Structure){.kind = kind, .column = dependency->column};
}

/* A named subject comes first, unless time or copies would leak far more. Features are nearly
 * constant within a month of a series too, so time comes before that sign. */
static bool weigh_signs(const RowSample *sample, Detection *found, Error *error)
{
    Subjects subjects;
    Dependency time;
    double copies = 0;
    if (!sample_find_duplicates(sample, &copies, error) ||
        !sample_find_subjects(sample, copies > 0, &subjects, error) ||
        !sample_find_time(sample, &time, error)) {
        return false;
    }
    const Structure named = structure_of(STRUCTURE_GROUP, &subjects.named);
    const Structure timed = structure_of(STRUCTURE_TIME, &time);
    const Structure alike = structure_of(STRUCTURE_GROUP, &subjects.alike);
    const Structure doubtful = structure_of(STRUCTURE_GROUP, &subjects.doubtful);
    if (named.kind && time.leak <= 2 * subjects.named.leak + 0.05 &&
        copies <= subjects.named.repeats + 0.05) {
        *found = (Detection){named, timed, "its name says subjects", "by name", false};
    } else if (timed.kind) {
        *found = (Detection){timed, named.kind ? named : doubtful, "the target drifts along it",
                             "drifts", false};
    } else if (alike.kind && !named.kind) {
        *found = (Detection){alike, {0}, "rows of one level are alike", "rows alike", false};
    } else if (copies > 0) {
        *found = (Detection){{.kind = STRUCTURE_DUPLICATES},
                             named.kind ? named : doubtful,
                             "more rows repeat than by chance",
                             "many repeat",
                             false};
    } else {
        found->alternative = doubtful;
    }
    found->copies = copies > 0;
    return true;
}

bool structure_detect(const Table *table, const Sample *rows, size_t target, Task task,
                      Detection *detection, Error *error)
{
    *detection = (Detection){.reason = "no sign of subjects, time or copies"};
    if (table->truth || target == NO_COLUMN) {
        return true;
    }
    Arena arena = {0};
    RowSample sample = {.table = table, .target = target, .task = task};
    const bool ok = draw_sample(&sample, rows, &arena, error) &&
                    (sample.size < FEWEST_ROWS || weigh_signs(&sample, detection, error));
    arena_free(&arena);
    return ok;
}
