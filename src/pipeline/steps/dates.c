/* The cycles in a date: its weekday, season and time of day. The date itself stays, as the trend.
 * Trees take a cycle's phase; other models its harmonics (Fourier terms), which join up at
 * midnight and at the year's end. */
#include "pipeline/steps/type.h"

#include "base/bits.h"
#include "data/calendar.h"

#include <math.h>

static const ParamSpec dates = {
    .name = "dates",
    .kind = PARAM_CHOICE,
    .initial = "parts",
    .words = PARAM_WORDS("parts", "days"),
    .help = "a date gives its trend, weekday, season and time of day; or only a count of days",
};

constexpr double DAYS_IN_YEAR = 365.2425;

/* Beyond it a date has no calendar, and counts as missing. */
constexpr double FARTHEST_DAY = 3e6;

enum { MOST_OF_YEAR = 6, MOST_OF_DAY = 8, ROWS_PER_HARMONIC = 60 };

typedef struct {
    bool weekday, month;
    bool phases;            /* a cycle with any harmonics is one column instead */
    size_t of_year, of_day; /* harmonics */
} DateParts;

static void choose(const Spec *spec, const Dataset *data, size_t *widths)
{
    const bool wanted = spec_is(spec, dates.name, "parts");
    const size_t usual = spec->type->encoding == ENCODE_LEVELS ? 3 : 16;
    for (size_t f = 0; wanted && f < data->feature_count; f++) {
        widths[f] = data->features[f].is_date ? usual : 0;
    }
}

static bool has_calendar(double days)
{
    return fabs(days) < FARTHEST_DAY;
}

/* Monday is 0; 1970 began on a Thursday. */
static int32_t weekday_of(double days)
{
    return (int32_t)((((long)floor(days) + 3) % 7 + 7) % 7);
}

static double phase_of(double days, double period)
{
    return days / period - floor(days / period);
}

/* Sets of bits: which of each the training dates have. */
typedef struct {
    unsigned weekdays, months, month_days, hours;
    double first, last;
} DateSurvey;

static DateSurvey survey_dates(const double *values, size_t rows)
{
    DateSurvey seen = {.first = INFINITY, .last = -INFINITY};
    for (size_t row = 0; row < rows; row++) {
        const double days = values[row];
        if (has_calendar(days)) {
            const CivilDate date = calendar_date((long)floor(days));
            seen.weekdays |= 1U << weekday_of(days);
            seen.months |= 1U << date.month;
            seen.month_days |= 1U << MIN(date.day, 28);
            seen.hours |= 1U << (int)(24 * phase_of(days, 1) + 1e-6) % 24;
            seen.first = MIN(seen.first, days);
            seen.last = MAX(seen.last, days);
        }
    }
    return seen;
}

/* A cycle that the rows do not go round cannot be told from the trend. Under a year, months stand
 * for the season, unless the months to come are what is asked about. */
static bool learn(const StepInput *input, const Feature *source, void *state, Error *)
{
    const DateSurvey seen = survey_dates(source->values, input->data->rows);
    const double span = seen.last - seen.first;
    const bool monthly = bit_count(seen.month_days) == 1;
    const size_t months = bit_count(seen.months), hours = bit_count(seen.hours);
    const size_t affordable =
        input->spec->type->linear_family ? 1 + sample_total(&input->sample) / ROWS_PER_HARMONIC : 2;
    DateParts *parts = state;
    parts->phases = input->spec->type->encoding == ENCODE_LEVELS;
    parts->weekday = span >= 13 && !monthly && bit_count(seen.weekdays) > 1;
    parts->of_year =
        span >= 0.97 * DAYS_IN_YEAR ? MIN(MIN(affordable, MOST_OF_YEAR), months / 2) : 0;
    parts->month = parts->of_year == 0 && months > 2 && !monthly && !parts->phases &&
                   !input->data->times && affordable > 1;
    parts->of_day = span >= 1 ? MIN(MIN(affordable, MOST_OF_DAY), hours / 2) : 0;
    return true;
}

static size_t cycle_width(const DateParts *parts, size_t harmonics)
{
    return parts->phases ? harmonics > 0 : 2 * harmonics;
}

static size_t width(const void *state)
{
    const DateParts *parts = state;
    return (size_t)parts->weekday + parts->month + cycle_width(parts, parts->of_year) +
           cycle_width(parts, parts->of_day);
}

static void name_column(const void *state, const Dataset *, const Feature *, size_t column,
                        Text *suffix, Feature *made)
{
    static char names[][4] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar",
                              "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    static char *const levels[] = {names[0],  names[1],  names[2],  names[3],  names[4],
                                   names[5],  names[6],  names[7],  names[8],  names[9],
                                   names[10], names[11], names[12], names[13], names[14],
                                   names[15], names[16], names[17], names[18]};
    const DateParts *parts = state;
    const size_t categories = (size_t)parts->weekday + parts->month;
    if (column < categories) {
        const bool weekday = column < parts->weekday;
        text_add(suffix, weekday ? ".weekday" : ".month");
        made->levels = levels + (weekday ? 0 : 7);
        made->level_count = weekday ? 7 : 12;
        return;
    }
    column -= categories;
    const bool yearly = column < cycle_width(parts, parts->of_year);
    column -= yearly ? 0 : cycle_width(parts, parts->of_year);
    if (parts->phases) {
        text_add(suffix, yearly ? ".day_of_year" : ".hour");
    } else {
        text_add(suffix, ".%s_%s%zu", yearly ? "year" : "day", column % 2 ? "cos" : "sin",
                 column / 2 + 1);
    }
}

/* Each harmonic is the one before, turned by the first. */
static void write_harmonics(double phase, size_t harmonics, const Cells *columns, size_t row)
{
    const double sine = sin(2 * M_PI * phase), cosine = cos(2 * M_PI * phase);
    double own_sine = 0, own_cosine = 1;
    for (size_t k = 0; k < harmonics; k++) {
        const double turned = own_sine * cosine + own_cosine * sine;
        own_cosine = own_cosine * cosine - own_sine * sine;
        own_sine = turned;
        /* Rounded, or a column that is 0 on every row would be noise for scaling to blow up. */
        columns[2 * k].values[row] = rint(own_sine * 0x1p20) * 0x1p-20;
        columns[2 * k + 1].values[row] = rint(own_cosine * 0x1p20) * 0x1p-20;
    }
}

static void write_row(const DateParts *parts, double days, const Cells *columns, size_t row)
{
    const bool known = has_calendar(days);
    const CivilDate date = calendar_date(known ? (long)floor(days) : 0);
    if (parts->weekday) {
        columns++->codes[row] = known ? weekday_of(days) : CODE_MISSING;
    }
    if (parts->month) {
        columns++->codes[row] = known ? date.month - 1 : CODE_MISSING;
    }
    const double whole = known ? floor(days) : NAN;
    const double seconds = rint((days - whole) * SECONDS_IN_DAY);
    if (parts->of_year > 0 && parts->phases) {
        columns->values[row] = whole + 1 - (double)calendar_days((CivilDate){date.year, 1, 1});
    } else if (parts->of_year > 0) {
        write_harmonics(phase_of(whole, DAYS_IN_YEAR), parts->of_year, columns, row);
    }
    columns += cycle_width(parts, parts->of_year);
    if (parts->of_day > 0 && parts->phases) {
        columns->values[row] = seconds / 3600;
    } else if (parts->of_day > 0) {
        write_harmonics(seconds / SECONDS_IN_DAY, parts->of_day, columns, row);
    }
}

static bool transform(const void *state, const Feature *source, size_t rows, const Cells *columns,
                      Job *, Error *)
{
    for (size_t row = 0; row < rows; row++) {
        write_row(state, source->values[row], columns, row);
    }
    return true;
}

static void archive(void *state, const Dataset *, const Feature *source, Archive *bytes, Arena *)
{
    DateParts *parts = state;
    archive_bool(bytes, &parts->weekday);
    archive_bool(bytes, &parts->month);
    archive_bool(bytes, &parts->phases);
    archive_size(bytes, &parts->of_year);
    archive_size(bytes, &parts->of_day);
    archive_require(bytes, source->values && parts->of_year <= MOST_OF_YEAR &&
                               parts->of_day <= MOST_OF_DAY);
}

const StepType dates_step = {
    .name = "dates",
    .params = PARAM_SPECS(&dates),
    .example = "dates=parts",
    .state_size = sizeof(DateParts),
    .keeps_source = true,
    .cell_seconds = 1e-7,
    .choose = choose,
    .learn = learn,
    .width = width,
    .name_column = name_column,
    .transform = transform,
    .archive = archive,
};
