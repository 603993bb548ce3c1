/* Dates as days since 1970-01-01, on the Gregorian calendar and in no time zone. */
#pragma once

#include "base/text.h"

constexpr int SECONDS_IN_DAY = 86400;

typedef struct {
    int year, month, day; /* months and days count from 1 */
} CivilDate;

bool calendar_valid(CivilDate date);
long calendar_days(CivilDate date);
CivilDate calendar_date(long days);

/* 2024-01-31, with the time of day, to the millisecond, unless that is midnight. */
NumberText calendar_format(double days);
