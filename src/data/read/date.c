#include "data/read/date.h"

#include "data/calendar.h"
#include "data/read/number.h"
#include "data/read/zone.h"
#include "data/table.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* One of a date's three parts. */
typedef struct {
    int value;
    int digits; /* 0 for a month's name */
} Part;

typedef struct {
    Part parts[3];
    char joint; /* what follows the first part; T if only a time follows 20240131 */
    double seconds;
} Written;

static const char *const month_names[] = {"january",  "february", "march",  "april",     "may",
                                          "june",     "july",     "august", "september", "october",
                                          "november", "december", NULL};
static const char *const day_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL};

static int take_digits(const char **at, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && isdigit((unsigned char)**at); count++) {
        *value = *value * 10 + (*(*at)++ - '0');
    }
    return count;
}

static bool is_letter(char c)
{
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

/* A name, or three or more of its first letters. Returns its position plus 1, or 0. */
static int take_name(const char **at, const char *const *names)
{
    const char *text = *at;
    for (int i = 0; is_letter(text[0]) && names[i]; i++) {
        size_t length = 0;
        while ((text[length] | ' ') == names[i][length]) {
            length++;
        }
        if (length >= 3 && !is_letter(text[length])) {
            *at += length;
            return i + 1;
        }
    }
    return 0;
}

static bool take_word(const char **at, const char *word)
{
    const char *start = *at + (**at == ' ');
    if (!*start || strncasecmp(start, word, strlen(word)) != 0) {
        return false;
    }
    *at = start + strlen(word);
    return true;
}

static bool take_part(const char **at, Part *part)
{
    part->digits = take_digits(at, 8, &part->value);
    if (part->digits == 0) {
        part->value = take_name(at, month_names);
        return part->value > 0;
    }
    if (islower((unsigned char)**at)) {
        (void)(take_word(at, "st") || take_word(at, "nd") || take_word(at, "rd") ||
               take_word(at, "th"));
    }
    return true;
}

static void take_zone(const char **at, long *seconds)
{
    const char *name = *at + (**at == ' ');
    *at = zone_take(&name, seconds) ? name : *at;
}

/* A zone's name, its offset, or both, as in GMT+01:00 and +0100 CET. The offset is the surer. */
static bool take_offset(const char **at, double *seconds)
{
    long named = 0;
    take_zone(at, &named);
    const int sign = take_word(at, "+") ? 1 : -take_word(at, "-");
    int hours = 0;
    int minutes = 0;
    if (sign != 0) {
        if (take_digits(at, 2, &hours) == 0) {
            return false;
        }
        *at += **at == ':';
        if (take_digits(at, 2, &minutes) == 1) {
            return false;
        }
        take_zone(at, &named);
    }
    *seconds -= sign != 0 ? sign * (hours * 3600 + minutes * 60) : (double)named;
    return hours <= 14 && minutes < 60;
}

/* The rest of the text, after a date, as a time of day. */
static bool read_time(const char *at, double *seconds)
{
    int hour = 0;
    int minute = 0;
    int second = 0;
    double fraction = 0;
    const size_t run = strspn(at, "0123456789");
    const bool compact = at[-1] == 'T' && (run == 4 || run == 6); /* T1200 or T120000 */
    if (!take_digits(&at, 2, &hour) || (!compact && *at++ != ':') ||
        take_digits(&at, 2, &minute) != 2) {
        return false;
    }
    if ((compact ? run == 6 : take_word(&at, ":")) && take_digits(&at, 2, &second) != 2) {
        return false;
    }
    if (*at == '.' || *at == ',') {
        double place = 1;
        for (at++; isdigit((unsigned char)*at); at++) {
            place /= 10;
            fraction += place * (*at - '0');
        }
    }
    const bool afternoon = take_word(&at, "pm");
    if (afternoon || take_word(&at, "am")) {
        hour = hour <= 12 ? hour % 12 + 12 * afternoon : 99;
    }
    *seconds = hour * 3600 + minute * 60 + second + fraction;
    return *seconds <= SECONDS_IN_DAY && minute < 60 && second <= 60 && take_offset(&at, seconds) &&
           *at == '\0';
}

static bool take_year(const char **at, Part *year)
{
    year->digits = take_digits(at, 5, &year->value);
    return year->digits == 4 && year->value >= 1500 && year->value <= 2200;
}

/* 03, M03, Mar, or Q1 for January. */
static bool take_month(const char **at, bool after_joint, Part *month)
{
    month->digits = 2;
    if (**at == 'Q' && (*at)[1] >= '1' && (*at)[1] <= '4') {
        month->value = 3 * ((*at)[1] - '1') + 1;
        *at += 2;
        return true;
    }
    month->value = take_name(at, month_names);
    const bool lettered = month->value == 0 && **at == 'M';
    *at += lettered;
    return month->value > 0 ||
           ((lettered || after_joint) && take_digits(at, 3, &month->value) == 2 &&
            month->value >= 1 && month->value <= 12);
}

/* A month or a quarter, as its first day: 2019-01, 2019M01, 2019 Q1, Jan 2019 or 01/2019. */
static bool split_period(const char *text, Written *date)
{
    *date = (Written){.parts[2] = {1, 2}, .joint = '-'};
    const char *at = text;
    if (take_year(&at, &date->parts[0])) {
        const bool joined = *at == '-' || *at == '/';
        at += joined || *at == ' ';
        return take_month(&at, joined, &date->parts[1]) && !*at;
    }
    at = text;
    if (!take_month(&at, true, &date->parts[1]) || !*at ||
        !strchr(isalpha((unsigned char)*text) ? "-/ " : "-/", *at)) {
        return false;
    }
    at++;
    return take_year(&at, &date->parts[0]) && !*at;
}

static bool split_day(const char *at, Written *date)
{
    *date = (Written){0};
    if (take_name(&at, day_names)) {
        at += strspn(at, ", ");
    }
    Part *parts = date->parts;
    if (!take_part(&at, &parts[0])) {
        return false;
    }
    if (parts[0].digits == 8) {
        parts[2] = (Part){parts[0].value % 100, 2};
        parts[1] = (Part){parts[0].value / 100 % 100, 2};
        parts[0] = (Part){parts[0].value / 10000, 4};
        date->joint = (char)(*at == 'T' ? 'T' : 0);
    } else {
        date->joint = *at;
        for (size_t i = 1; i < 3; i++) {
            const char joint = *at;
            at += strspn(at, "-/., ");
            if (!take_part(&at, &parts[i])) {
                return false;
            }
            const bool numeric = parts[0].digits && parts[1].digits;
            if (numeric && (joint != date->joint || !joint || !strchr("-/.", joint))) {
                return false;
            }
        }
    }
    const size_t gap = *at == 'T' ? 1 : strspn(at, ", ");
    return *at == '\0' || (gap > 0 && read_time(at + gap, &date->seconds));
}

static bool split_date(const char *text, Written *date)
{
    return split_day(text, date) || split_period(text, date);
}

/* Which part is the year, the month and the day: "ymd", "dmy", "mdy", or "" if nothing tells. */
static const char *order_of(const Written *date, const char *format)
{
    if (date->parts[0].digits == 4) {
        return date->joint || *format ? "ymd" : "";
    }
    if (date->parts[0].digits == 0) {
        return "mdy";
    }
    return date->parts[1].digits == 0 && *format != 'y' ? "dmy" : format;
}

/* strptime() passes over a zone's name, so the pattern is cut in two there. */
static const char *match_pattern(const char *text, const char *pattern, struct tm *time)
{
    const char *zone = pattern;
    while ((zone = strchr(zone, '%')) && zone[1] != 'Z') {
        zone += zone[1] ? 2 : 1;
    }
    if (!zone) {
        return strptime(text, pattern, time);
    }
    char before[DATE_FORMAT_SIZE];
    snprintf(before, sizeof before, "%.*s", (int)(zone - pattern), pattern);
    const char *at = strptime(text, before, time);
    long named = 0;
    if (!at) {
        return NULL;
    }
    at += strspn(at, " ");
    if (!zone_take(&at, &named)) {
        return NULL;
    }
    time->tm_gmtoff = strstr(before, "%z") ? time->tm_gmtoff : named;
    return match_pattern(at, zone + strlen("%Z"), time);
}

static bool read_pattern(const char *text, const char *pattern, double *days)
{
    struct tm time = {.tm_year = 70, .tm_mday = 1};
    const char *end = match_pattern(text, pattern, &time);
    const CivilDate date = {time.tm_year + 1900, time.tm_mon + 1, time.tm_mday};
    if (!end || *end || !calendar_valid(date)) {
        return false;
    }
    const long seconds = time.tm_hour * 3600L + time.tm_min * 60L + time.tm_sec - time.tm_gmtoff;
    *days = (double)calendar_days(date) + (double)seconds / SECONDS_IN_DAY;
    return true;
}

/* Spreadsheets count days, in effect from 1899-12-30; Unix counts seconds. */
static bool read_count(const char *text, const char *format, double *days)
{
    double count;
    if (!number_read_plain(text, strchr(text, ',') ? ',' : '.', &count)) {
        return false;
    }
    *days = text_equal(format, "unix") ? count / SECONDS_IN_DAY
                                       : count + (double)calendar_days((CivilDate){1899, 12, 30});
    return fabs(*days) < 3e6;
}

static bool is_order(const char *format)
{
    return text_equal(format, "dmy") || text_equal(format, "mdy") || text_equal(format, "ymd");
}

bool date_read(const char *text, const char *format, double *days)
{
    if (*format && !is_order(format)) {
        return (strchr(format, '%') ? read_pattern : read_count)(text, format, days) ||
               date_read(text, "", days);
    }
    Written written;
    if (!split_date(text, &written)) {
        return false;
    }
    const char *order = order_of(&written, format);
    if (!*order) {
        return false;
    }
    const Part year = written.parts[order[0] == 'y' ? 0 : 2];
    const Part month = written.parts[order[0] == 'm' ? 0 : 1];
    const Part day = written.parts[strchr(order, 'd') - order];
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits < 1 ||
        day.digits > 2) {
        return false;
    }
    const int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900;
    const CivilDate date = {century + year.value, month.value, day.value};
    if (!calendar_valid(date)) {
        return false;
    }
    *days = (double)calendar_days(date) + written.seconds / SECONDS_IN_DAY;
    return true;
}

bool date_is_evident(const char *text)
{
    Written date;
    if (!split_date(text, &date) || !date.joint) {
        return false;
    }
    const Part *parts = date.parts;
    return date.joint == '/' || parts[0].digits == 4 || parts[2].digits == 4 ||
           parts[0].digits == 0 || parts[1].digits == 0;
}

bool date_check_format(const char *format, Error *error)
{
    if (strlen(format) >= DATE_FORMAT_SIZE) {
        return FAIL(error, "format= is longer than the limit of %d bytes", DATE_FORMAT_SIZE - 1);
    }
    if (strstr(format, "%s")) {
        return FAIL(error, "%%s depends on the time zone; use format=unix");
    }
    return strchr(format, '%') || is_order(format) || text_equal(format, "excel") ||
           text_equal(format, "unix") ||
           FAIL(error,
                "no date format '%s'; use dmy, mdy, ymd, excel, unix or a pattern such as "
                "%%d/%%m/%%Y",
                format);
}
