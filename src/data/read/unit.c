#include "data/read/unit.h"

#include "data/read/number.h"
#include "data/read/tokens.h"

#include <ctype.h>

enum { FEWEST_DISTINCT = 3, SPELLINGS_POLLED = 200 };

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* A digit may only end it, as in m2. 4th and 9am are labels, and 3+ is no amount. */
const char *unit_of(const char *text)
{
    static const char *const labels[] = {"st", "nd", "rd", "th", "am", "pm", "AM", "PM", NULL};
    const char *digits = text + (*text == '-' || *text == '+');
    const char *unit = digits;
    while (is_digit(*unit) || (*unit && strchr(".,", *unit) && is_digit(unit[1])) ||
           (*unit == ' ' && unit > digits && strspn(unit + 1, "0123456789") == 3)) {
        unit++;
    }
    if (unit == digits) {
        return NULL;
    }
    unit += *unit == ' '                       ? 1
            : text_starts_with(unit, "\u00a0") ? 2
            : text_starts_with(unit, "\u202f") ? 3
                                               : 0;
    const size_t length = strnlen(unit, UNIT_SIZE);
    const bool starts_well = isalpha((unsigned char)*unit) || (signed char)*unit < 0 ||
                             *unit == '"' || (*unit == '/' && !is_digit(unit[1]));
    if (!starts_well || length >= UNIT_SIZE || text_is_among(unit, labels)) {
        return NULL;
    }
    const char *digit = strpbrk(unit, "0123456789");
    const bool power = digit && !digit[1] && strchr("23", *digit) && strchr("mtn", digit[-1]);
    return !digit || power || (digit[-1] == '/' && !is_digit(unit[length - 1])) ? unit : NULL;
}

/* 1 year and 2 years, but not m and ms. */
static size_t singular_length(const char *unit, size_t length)
{
    return length - (length > 2 && unit[length - 1] == 's');
}

static bool is_same_unit(const char *a, const char *b)
{
    const size_t length = singular_length(a, strlen(a));
    return length == singular_length(b, strlen(b)) && memcmp(a, b, length) == 0;
}

const char *unit_remove(const char *text, const char *unit, BareNumber *bare)
{
    const size_t length = *unit ? strnlen(text, sizeof bare->chars) : sizeof bare->chars;
    const char *own = length < sizeof bare->chars ? unit_of(text) : NULL;
    if (!own && length < sizeof bare->chars && length >= strlen(unit)) {
        /* "null bhp", or the unit by itself */
        const char *end = text + length - strlen(unit);
        own = end == text || end[-1] == ' ' ? end : NULL;
    }
    if (!own || !is_same_unit(own, unit)) {
        return text;
    }
    size_t kept = (size_t)(own - text);
    memcpy(bare->chars, text, kept);
    bare->chars[kept] = '\0';
    return token_trim(bare->chars, &kept);
}

/* Boyer and Moore's majority vote. */
static const DictionaryEntry *poll(const Dictionary *dictionary)
{
    const DictionaryEntry *leader = NULL;
    size_t lead = 0;
    for (size_t i = 0; i < MIN(dictionary->count, SPELLINGS_POLLED); i++) {
        const DictionaryEntry *spelling = &dictionary->items[i];
        const char *unit = unit_of(spelling->text);
        if (unit) {
            leader = lead == 0 ? spelling : leader;
            lead = is_same_unit(unit, unit_of(leader->text)) ? lead + 1 : lead - 1;
        }
    }
    return leader;
}

UnitSurvey unit_survey(const Dictionary *dictionary, const Markers *markers)
{
    UnitSurvey survey = {.example = poll(dictionary)};
    if (!survey.example) {
        return survey;
    }
    const char *unit = unit_of(survey.example->text);
    memcpy(survey.unit, unit, strlen(unit) + 1);
    for (size_t i = 0; i < dictionary->count; i++) {
        const DictionaryEntry *spelling = &dictionary->items[i];
        BareNumber bare;
        const char *text = unit_remove(spelling->text, unit, &bare);
        double value;
        unsigned notation = 0;
        if (missing_among_numbers(markers, text) || markers_match(markers, spelling->text)) {
            continue;
        }
        if (!number_read(text, '.', &value, &notation) &&
            !number_read(text, ',', &value, &notation)) {
            survey.others += spelling->count;
        } else if (text == spelling->text) {
            survey.bare += value != 0 ? spelling->count : 0;
        } else {
            survey.with += spelling->count;
            survey.distinct++;
            survey.padded = survey.padded || (text[0] == '0' && is_digit(text[1]));
        }
    }
    return survey;
}

bool unit_is_evident(const UnitSurvey *survey)
{
    /* Beside 1.2k, a bare 950 is on another scale. */
    static const char *const multipliers[] = {"k",  "K",  "m",       "M",    "b",    "B",
                                              "bn", "mn", "million", "Lakh", "lakh", "Cr",
                                              "千", "万", "萬",      "亿",   "億",   NULL};
    return survey->distinct >= FEWEST_DISTINCT && !survey->padded &&
           survey->with >= 9 * (survey->bare + survey->others) &&
           !(survey->bare > 0 && text_is_among(survey->unit, multipliers));
}
