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
    Stream stream = {0};
    for (size_t i = 0; i < rows->size && sample->size < room; i++) {
        drawn[sample->size] = (Row)sample_row(rows, i);
        sample->size += !column_is_missing(target, drawn[sample->size]);
        i += rate < 0 ? (size_t)(log1p(-stream_uniform(&stream)) / rate) : 0;
    }
    stream_shuffle(&stream, drawn, sample->size);
    sample->rows = drawn;
    return true;
}

/* Features are nearly constant within a month of a series too, so time comes before that sign. */
static bool weigh_signs(const RowSample *sample, Detection *detection, Error *error)
{
    Subjects subjects;
    size_t time = NO_COLUMN;
    if (!sample_has_copies(sample, &detection->copies, error) ||
        !sample_find_subjects(sample, detection->copies, &subjects, error) ||
        (subjects.named == NO_COLUMN && !sample_find_time(sample, &time, error))) {
        return false;
    }
    if (subjects.named != NO_COLUMN) {
        detection->structure = (Structure){.kind = STRUCTURE_GROUP, .column = subjects.named};
        detection->reason = "its name says subjects";
        detection->sign = "by name";
    } else if (time != NO_COLUMN) {
        detection->structure = (Structure){.kind = STRUCTURE_TIME, .column = time};
        detection->reason = "the target drifts along it";
        detection->sign = "drifts";
    } else if (subjects.alike != NO_COLUMN) {
        detection->structure = (Structure){.kind = STRUCTURE_GROUP, .column = subjects.alike};
        detection->reason = "rows of one level are alike";
        detection->sign = "rows alike";
    } else if (detection->copies) {
        detection->structure = (Structure){.kind = STRUCTURE_DUPLICATES};
        detection->reason = "more rows repeat than by chance";
        detection->sign = "many repeat";
    }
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

bool structure_find_doubt(const Table *table, const Sample *rows, size_t target, Task task,
                          size_t *column, Error *error)
{
    Arena arena = {0};
    RowSample sample = {.table = table, .target = target, .task = task};
    Subjects subjects = {NO_COLUMN, NO_COLUMN, NO_COLUMN};
    const bool ok =
        draw_sample(&sample, rows, &arena, error) &&
        (sample.size < FEWEST_ROWS || sample_find_subjects(&sample, false, &subjects, error));
    *column = subjects.doubtful;
    arena_free(&arena);
    return ok;
}
