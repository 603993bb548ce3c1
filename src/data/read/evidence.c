#include "data/read/evidence.h"

#include "data/read/date.h"
#include "data/read/number.h"
#include "data/read/unit.h"

#include <math.h>
#include <stdlib.h>

static bool add_number(Evidence *evidence, const char *text, size_t count)
{
    double by_point = NAN;
    double by_comma = NAN;
    unsigned notation = 0;
    const bool point = number_read(text, '.', &by_point, &notation);
    const bool comma = number_read(text, ',', &by_comma, &notation);
    evidence->notation |= notation;
    evidence->flagged += notation & NUMBER_FLAGGED ? count : 0;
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

/* How many different codes from 1 to 63 the text lists; 0 if it is anything else. Codes out of
 * order must be small, as 12,5 is an everyday decimal. */
static size_t list_length(const char *text, bool *rising)
{
    enum { HIGHEST_CODE = 63, HIGHEST_UNORDERED = 9 };
    uint64_t seen = 0;
    *rising = true;
    for (size_t length = 1; *text >= '1' && *text <= '9'; length++) {
        char *end;
        const long code = strtol(text, &end, 10);
        if (code > HIGHEST_CODE || seen >> code & 1 || (*end && *end != ',')) {
            break;
        }
        *rising = *rising && seen >> code == 0;
        seen |= UINT64_C(1) << code;
        if (!*end) {
            return *rising || length > 2 || seen >> (HIGHEST_UNORDERED + 1) == 0 ? length : 0;
        }
        text = end + 1;
    }
    return 0;
}

void evidence_add(Evidence *evidence, const Markers *markers, const char *text, size_t count)
{
    if (markers_match(markers, text)) {
        return;
    }
    if (strchr(text, ',')) {
        bool rising;
        const size_t listed = list_length(text, &rising);
        evidence->unordered_pairs += listed == 2 && !rising ? count : 0;
        evidence->commas += count;
        evidence->lists += listed > 0 ? count : 0;
        evidence->long_lists += listed > 2 ? count : 0;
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

void evidence_add_measure(Evidence *evidence, const Markers *markers, const char *text)
{
    const char *unit = unit_of(text);
    BareNumber bare;
    if (unit && !number_is_flag(unit) && !date_is_evident(text)) {
        double value;
        unsigned notation = 0;
        const bool in_currency =
            number_read(text, '.', &value, &notation) || number_read(text, ',', &value, &notation);
        evidence->with_unit += !in_currency;
        text = in_currency ? text : unit_remove(text, unit, &bare);
    }
    evidence_add(evidence, markers, text, 1);
}

bool evidence_may_be_choices(const Evidence *evidence)
{
    return evidence->lists > 0 && evidence->lists == evidence->commas &&
           (evidence->unordered_pairs == 0 || evidence->long_lists > 0 ||
            4 * evidence->lists <= 3 * evidence->cells);
}

char evidence_mark(const Evidence *evidence)
{
    if (evidence->by_point == evidence->by_comma ||
        2 * MAX(evidence->by_point, evidence->by_comma) <= evidence->cells) {
        return 0;
    }
    return evidence->by_point > evidence->by_comma ? '.' : ',';
}

bool evidence_doubts_choices(const Evidence *evidence, const MarkHints *hints)
{
    return evidence_may_be_choices(evidence) && !hints->given && hints->separator == ',' &&
           evidence->lists < evidence->cells;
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
        .invalid = evidence->cells - (mark == '.' ? evidence->by_point : evidence->by_comma),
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
        .invalid = evidence->cells - evidence->plain_dates -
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
    const char elsewhere = (char)(hints->given ? hints->given : hints->proven);
    if (evidence_may_be_choices(evidence) &&
        2 * evidence->words < evidence->cells + 2 * evidence->long_lists &&
        (elsewhere == '.' || evidence->long_lists > 0)) {
        return (TypeVerdict){.type = COLUMN_TEXT, .choices = true};
    }
    /* Where nearly all have one, it is a unit or part of a label. */
    if (10 * evidence->flagged > 9 * evidence->cells) {
        return (TypeVerdict){.type = COLUMN_TEXT};
    }
    if (numbers.invalid == 0 || 2 * numbers.invalid < evidence->cells) {
        return numbers;
    }
    const TypeVerdict dates = evidence_judge_dates(evidence);
    return 2 * dates.invalid < evidence->cells ? dates : (TypeVerdict){.type = COLUMN_TEXT};
}

bool invalid_cells_are_few(const double *values, size_t rows, size_t invalid)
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
    return distinct_count > DISTINCT_NEEDED && fitting >= 9 * invalid;
}
