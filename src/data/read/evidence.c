#include "data/read/evidence.h"

#include "data/read/date.h"
#include "data/read/number.h"

#include <math.h>

static bool add_number(Evidence *evidence, const char *text, size_t count)
{
    double by_point = NAN;
    double by_comma = NAN;
    const bool point = number_read(text, '.', &by_point, &evidence->dress);
    const bool comma = number_read(text, ',', &by_comma, &evidence->dress);
    evidence->by_point += point ? count : 0;
    evidence->by_comma += comma ? count : 0;
    if (point && comma && by_point != by_comma) {
        *(strchr(text, ',') ? &evidence->doubtful_commas : &evidence->doubtful_points) += count;
    }
    return point || comma;
}

static void add_date(Evidence *evidence, const char *text, size_t count)
{
    double days;
    if (date_read(text, "", &days)) {
        evidence->plain_dates += count;
        return;
    }
    const bool day_first = date_read(text, "dmy", &days);
    const bool month_first = date_read(text, "mdy", &days);
    evidence->day_first += day_first ? count : 0;
    evidence->month_first += month_first ? count : 0;
    evidence->either_first += day_first && month_first ? count : 0;
}

void evidence_add(Evidence *evidence, const Markers *markers, const char *text, size_t count)
{
    if (markers_match(markers, text)) {
        return;
    }
    if (!add_number(evidence, text, count)) {
        if (missing_among_numbers(markers, text)) {
            return;
        }
        if (date_is_evident(text)) {
            add_date(evidence, text, count);
        } else {
            evidence->words += count;
        }
    }
    evidence->cells += count;
}

char evidence_mark(const Evidence *evidence)
{
    if (evidence->by_point == evidence->by_comma ||
        2 * MAX(evidence->by_point, evidence->by_comma) <= evidence->cells) {
        return 0;
    }
    return evidence->by_point > evidence->by_comma ? '.' : ',';
}

static char choose_mark(const Evidence *evidence, const MarkHints *hints)
{
    if (hints->given) {
        return hints->given;
    }
    if (evidence->by_point != evidence->by_comma) {
        return evidence->by_point > evidence->by_comma ? '.' : ',';
    }
    if (hints->proven) {
        return hints->proven;
    }
    return hints->separator == ';' && evidence->doubtful_points == 0 ? ',' : '.';
}

TypeVerdict evidence_judge_numbers(const Evidence *evidence, const MarkHints *hints)
{
    const char mark = choose_mark(evidence, hints);
    const bool settled = hints->given || evidence->by_point != evidence->by_comma;

    /* Nobody doubts 1.234 where nothing hints at decimal commas. */
    const bool points_usual = mark == '.' && (hints->proven == '.' || hints->separator != ';');
    return (TypeVerdict){
        .type = COLUMN_NUMBER,
        .format = {.decimal = mark},
        .odd = evidence->cells - (mark == '.' ? evidence->by_point : evidence->by_comma),
        .doubtful = !settled && (evidence->doubtful_commas > 0 ||
                                 (evidence->doubtful_points > 0 && !points_usual)),
    };
}

TypeVerdict evidence_judge_dates(const Evidence *evidence)
{
    const bool day_proven = evidence->day_first > evidence->either_first;
    const bool month_proven = evidence->month_first > evidence->either_first;
    TypeVerdict verdict = {
        .type = COLUMN_DATE,
        .odd = evidence->cells - evidence->plain_dates -
               (evidence->day_first + evidence->month_first - evidence->either_first),
        .doubtful = day_proven == month_proven && evidence->day_first > 0,
    };
    if (day_proven != month_proven) {
        memcpy(verdict.format.dates, day_proven ? "dmy" : "mdy", sizeof "dmy");
    }
    return verdict;
}

TypeVerdict evidence_judge(const Evidence *evidence, const MarkHints *hints)
{
    const TypeVerdict numbers = evidence_judge_numbers(evidence, hints);
    if (numbers.odd == 0 || 2 * numbers.odd < evidence->cells) {
        return numbers;
    }
    const TypeVerdict dates = evidence_judge_dates(evidence);
    return 2 * dates.odd < evidence->cells ? dates : (TypeVerdict){.type = COLUMN_TEXT};
}

bool odd_cells_are_few(const double *values, size_t rows, size_t odd)
{
    double distinct[DISTINCT_NEEDED + 1];
    size_t distinct_count = 0;
    size_t fitting = 0;
    for (size_t row = 0; row < rows; row++) {
        if (isnan(values[row])) {
            continue;
        }
        fitting++;
        bool is_new = distinct_count <= DISTINCT_NEEDED;
        for (size_t i = 0; is_new && i < distinct_count; i++) {
            is_new = distinct[i] != values[row];
        }
        if (is_new) {
            distinct[distinct_count++] = values[row];
        }
    }
    return distinct_count > DISTINCT_NEEDED && fitting >= 9 * odd;
}
