#include "data/read/formats/cell_style.h"

#include "base/digits.h"
#include "data/calendar.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* ECMA-376, 18.8.30; those from 27 are East Asian and Thai. */
CellStyle cell_style_of_id(unsigned long id)
{
    static const struct {
        unsigned long first, last;
        CellStyle style;
    } ranges[] = {{14, 17, STYLE_DATE}, {18, 21, STYLE_TIME}, {22, 22, STYLE_DATE},
                  {27, 31, STYLE_DATE}, {32, 33, STYLE_TIME}, {34, 36, STYLE_DATE},
                  {45, 47, STYLE_TIME}, {50, 58, STYLE_DATE}, {71, 74, STYLE_DATE},
                  {75, 76, STYLE_TIME}, {77, 77, STYLE_DATE}, {78, 80, STYLE_TIME},
                  {81, 81, STYLE_DATE}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (ranges[i].first <= id && id <= ranges[i].last) {
            return ranges[i].style;
        }
    }
    return STYLE_NUMBER;
}

/* Quotes, escapes and brackets, as in [Red], hide their letters; but [h] counts hours. */
CellStyle cell_style_of_code(const char *code)
{
    bool date = false;
    bool time = false;
    bool month_or_minute = false;
    for (const char *at = code; *at && *at != ';'; at += *at != '\0') {
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"");
        } else if (*at == '[') {
            time = time || at[1 + strspn(at + 1, "hmsHMS")] == ']';
            at += strcspn(at, "]");
        } else if (strchr("\\_*", *at)) {
            at++;
        } else {
            date = date || strchr("dyDY", *at);
            time = time || strchr("hsHS", *at);
            month_or_minute = month_or_minute || strchr("mM", *at);
        }
    }
    return date || (month_or_minute && !time) ? STYLE_DATE : time ? STYLE_TIME : STYLE_NUMBER;
}

NumberText cell_style_format(CellStyle style, double value, bool from_1904)
{
    constexpr double LAST_DAY = 2958465;
    constexpr double FALSE_LEAP_DAY = 60; /* 1900 is taken to have had one */
    NumberText text;
    if (style == STYLE_NUMBER || !(fabs(value) <= LAST_DAY)) {
        digits_write(value, &text);
    } else if (style == STYLE_DATE) {
        const CivilDate start = from_1904 ? (CivilDate){1904, 1, 1} : (CivilDate){1899, 12, 30};
        const bool early = !from_1904 && value >= 1 && value < FALSE_LEAP_DAY;
        text = calendar_format(value + early + (double)calendar_days(start));
    } else {
        const long seconds = lround(fabs(value) * SECONDS_IN_DAY);
        snprintf(text.chars, sizeof text.chars, "%s%02ld:%02ld:%02ld", value < 0 ? "-" : "",
                 seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    return text;
}
