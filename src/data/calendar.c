#include "data/calendar.h"

#include <math.h>
#include <stdio.h>

/* Years are counted from March, which puts the leap day last. 400 of them make an era. */
enum { DAYS_IN_ERA = 146097, DAYS_BEFORE_1970 = 719468 };

static long floor_divide(long number, long divisor)
{
    return number / divisor - (number % divisor < 0);
}

static long days_before_year(long year_of_era)
{
    return year_of_era * 365 + year_of_era / 4 - year_of_era / 100 + year_of_era / 400;
}

static long days_before_month(long months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

bool calendar_valid(CivilDate date)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (date.month < 1 || date.month > 12 || date.day < 1) {
        return false;
    }
    const bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    return date.day <= lengths[date.month - 1] + (leap && date.month == 2);
}

long calendar_days(CivilDate date)
{
    const long year = date.year - (date.month <= 2);
    const long era = floor_divide(year, 400);
    return era * DAYS_IN_ERA + days_before_year(year - era * 400) +
           days_before_month((date.month + 9) % 12) + date.day - 1 - DAYS_BEFORE_1970;
}

CivilDate calendar_date(long days)
{
    const long era = floor_divide(days + DAYS_BEFORE_1970, DAYS_IN_ERA);
    const long day_of_era = days + DAYS_BEFORE_1970 - era * DAYS_IN_ERA;
    long year = day_of_era / 365;
    year -= days_before_year(year) > day_of_era;
    const long day_of_year = day_of_era - days_before_year(year);
    const long month = (5 * day_of_year + 2) / 153;
    return (CivilDate){.year = (int)(era * 400 + year + (month >= 10)),
                       .month = (int)((month + 2) % 12 + 1),
                       .day = (int)(day_of_year - days_before_month(month) + 1)};
}

NumberText calendar_format(double days)
{
    const long day_length = SECONDS_IN_DAY * 1000L;
    if (!(fabs(days) < 1e8)) {
        return number_exact(days);
    }
    const long instant = lround(days * (double)day_length);
    const long whole_days = floor_divide(instant, day_length);
    const int milliseconds = (int)(instant - whole_days * day_length);
    const int seconds = milliseconds / 1000;
    const CivilDate date = calendar_date(whole_days);

    NumberText text;
    const int length = snprintf(text.chars, sizeof text.chars, "%04d-%02d-%02d %02d:%02d:%02d.%03d",
                                date.year, date.month, date.day, seconds / 3600, seconds / 60 % 60,
                                seconds % 60, milliseconds % 1000);
    if (milliseconds == 0) {
        text.chars[(size_t)length - (sizeof " 00:00:00.000" - 1)] = '\0';
    } else if (milliseconds % 1000 == 0) {
        text.chars[(size_t)length - (sizeof ".000" - 1)] = '\0';
    }
    return text;
}
