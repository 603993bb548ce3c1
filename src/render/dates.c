/* Ticks on an axis of dates. */
#include "render/axis.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MONTH = 2629746, YEAR = 12 * MONTH };

/* A label is letters `from` to `to` of 2024-01-31 23:59:59. */
typedef struct {
    long seconds;
    size_t from, to;
} CalendarStep;

static const CalendarStep steps[] = {
    {1, 11, 19},         {5, 11, 19},           {15, 11, 19},
    {MINUTE, 11, 16},    {5L * MINUTE, 11, 16}, {15L * MINUTE, 11, 16},
    {HOUR, 11, 16},      {3L * HOUR, 5, 16},    {6L * HOUR, 5, 16},
    {12L * HOUR, 5, 16}, {DAY, 0, 10},          {2L * DAY, 0, 10},
    {7L * DAY, 0, 10},   {14L * DAY, 0, 10},    {MONTH, 0, 7},
    {2L * MONTH, 0, 7},  {3L * MONTH, 0, 7},    {6L * MONTH, 0, 7},
    {YEAR, 0, 4},        {2L * YEAR, 0, 4},     {5L * YEAR, 0, 4},
    {10L * YEAR, 0, 4},  {20L * YEAR, 0, 4},    {50L * YEAR, 0, 4},
};

/* The index-th multiple of the step since 1970 or, for months and years, since 2000. */
static time_t moment_at(const CalendarStep *step, long index)
{
    if (step->seconds < MONTH) {
        return (time_t)index * step->seconds;
    }
    struct tm date = {
        .tm_year = 100, .tm_mon = (int)(index * (step->seconds / MONTH)), .tm_mday = 1};
    return timegm(&date);
}

static void add_ticks(Axis *axis, const CalendarStep *step, double first_day)
{
    const double origin = step->seconds < MONTH ? 0 : (double)moment_at(step, 0);
    const long first = (long)floor((first_day * DAY - origin) / (double)step->seconds);
    for (long i = 0; i < TICK_LIMIT; i++) {
        const time_t moment = moment_at(step, first + i);
        struct tm date;
        char whole[sizeof(NumberText)] = "";
        NumberText label = {""};
        if (gmtime_r(&moment, &date) && strftime(whole, sizeof whole, "%F %T", &date) > 0) {
            memcpy(label.chars, whole + step->from, step->to - step->from);
            axis_add_tick(axis, (double)moment / DAY, label, NULL);
        }
    }
}

bool axis_tick_dates(Axis *axis, const Domain *domain, const AxisRoom *room)
{
    const double year_1000 = -354285;
    const double year_9999 = 2932532;
    if (domain->low < year_1000 || domain->high > year_9999) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const double gap = (double)steps[i].seconds / DAY * axis->scale;
        const double label = room->letter * (double)(steps[i].to - steps[i].from);
        if (gap >= fmax(room->least_gap + label, 0.7 * room->ideal_gap) &&
            (!domain->whole || steps[i].seconds >= DAY)) {
            add_ticks(axis, &steps[i], domain->low);
            return true;
        }
    }
    return false;
}
