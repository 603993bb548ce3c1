#include "base/param.h"

#include "base/memory.h"
#include "base/suggest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const switch_words[] = {"no", "yes", NULL};

/* Beyond this a limit is only there to keep arithmetic safe, and is not worth telling. */
static const double unremarkable_limit = 1e9;

const char *const *param_words(const ParamSpec *spec)
{
    return spec->kind == PARAM_SWITCH ? switch_words : spec->words;
}

bool param_is_numeric(const ParamSpec *spec)
{
    return spec->kind == PARAM_INTEGER || spec->kind == PARAM_REAL || spec->kind == PARAM_AMOUNT;
}

bool param_allows(const ParamSpec *spec, double number)
{
    const bool whole = spec->kind == PARAM_INTEGER || spec->kind == PARAM_AMOUNT;
    return isfinite(number) && (spec->above_low ? number > spec->low : number >= spec->low) &&
           (spec->below_high ? number < spec->high : number <= spec->high) &&
           (!whole || (number == floor(number) && fabs(number) < 0x1p53));
}

static void describe_range(const ParamSpec *spec, Text *text)
{
    if (spec->low > -unremarkable_limit) {
        text_add(text, spec->above_low ? " above %s" : " from %s", number_exact(spec->low).chars);
    }
    if (spec->high < unremarkable_limit) {
        const char *link = spec->below_high ? "and below" : spec->above_low ? "up to" : "to";
        text_add(text, " %s %s", link, number_exact(spec->high).chars);
    }
}

void param_describe(const ParamSpec *spec, Text *text)
{
    static const char *const nouns[] = {
        [PARAM_INTEGER] = "a whole number",
        [PARAM_REAL] = "a number",
        [PARAM_AMOUNT] = "a fraction, or a count",
        [PARAM_SWITCH] = "",
        [PARAM_CHOICE] = "",
        [PARAM_LIST] = "numbers joined by x or commas, each",
        [PARAM_TEXT] = "text",
        [PARAM_COLUMN] = "a column",
        [PARAM_PATH] = "a file",
    };
    const char *noun = nouns[spec->kind];
    text_add(text, "%s", noun);
    if (param_is_numeric(spec) || spec->kind == PARAM_LIST) {
        describe_range(spec, text);
    }
    const char *const *words = param_words(spec);
    for (size_t i = 0; words && words[i]; i++) {
        const char *link = words[i + 1] ? ", " : *noun ? ", or " : " or ";
        text_add(text, "%s%s", i == 0 && !*noun ? "" : link, words[i]);
    }
}

const char *param_read_number(const char *text, double *number)
{
    /* strtod alone would take 0x10, inf, and the first dot of 1..5. */
    size_t length = strspn(text, "+-.0123456789eE");
    const char *dots = strstr(text, "..");
    length = dots ? MIN(length, (size_t)(dots - text)) : length;
    char *digits = mem_substring(text, length);
    char *end = NULL;
    *number = strtod(digits, &end);
    const bool whole_text = length > 0 && !*end && isfinite(*number);
    free(digits);
    return whole_text ? text + length : NULL;
}

static bool parse_number(const ParamSpec *spec, const char *text, ParamValue *value)
{
    const char *end = param_read_number(text, &value->number);
    if (!end || *end) {
        return false;
    }
    value->fraction = spec->kind == PARAM_AMOUNT && value->number > 0 &&
                      (value->number < 1 || (value->number == 1 && strchr(text, '.')));
    if (!value->fraction && !param_allows(spec, value->number)) {
        return false;
    }
    const bool all = value->fraction && value->number == 1;
    value->text = mem_string(all ? "1.0" : number_exact(value->number + 0.0).chars);
    return true;
}

static bool parse_list(const ParamSpec *spec, const char *text, ParamValue *value)
{
    Text usual = {0};
    for (const char *at = text;; at++) {
        double number = 0;
        at = param_read_number(at, &number);
        if (!at || !param_allows(spec, number) || (*at && !strchr("x,", *at))) {
            text_free(&usual);
            return false;
        }
        text_add(&usual, "%s%.1s", number_exact(number).chars, at);
        if (!*at) {
            value->text = text_take(&usual);
            return true;
        }
    }
}

double param_word_share(const ParamValue *value)
{
    const char *colon = value->word ? strchr(value->text, ':') : NULL;
    return colon ? strtod(colon + 1, NULL) : NAN;
}

static bool parse_word_with_share(const char *word, const char *text, ParamValue *value)
{
    const size_t stem = strcspn(word, ":") + 1;
    double share = 0;
    const char *end =
        strncasecmp(text, word, stem) == 0 ? param_read_number(text + stem, &share) : NULL;
    if (!end || *end || share <= 0 || share > 1) {
        return false;
    }
    value->word = word;
    value->text = text_format("%.*s%s", (int)stem, word, number_exact(share).chars);
    return true;
}

static bool parse_word(const ParamSpec *spec, const char *text, ParamValue *value)
{
    const char *const *words = param_words(spec);
    for (size_t i = 0; words && words[i]; i++) {
        if (strchr(words[i], ':')) {
            if (parse_word_with_share(words[i], text, value)) {
                return true;
            }
        } else if (strcasecmp(text, words[i]) == 0) {
            const bool listed = spec->kind == PARAM_CHOICE || spec->kind == PARAM_SWITCH;
            value->number = listed ? (double)i : NAN;
            value->word = words[i];
            value->text = mem_string(words[i]);
            return true;
        }
    }
    return false;
}

static bool parse_other(const ParamSpec *spec, const char *text, ParamValue *value)
{
    if (param_is_numeric(spec)) {
        return parse_number(spec, text, value);
    }
    if (spec->kind == PARAM_LIST) {
        return parse_list(spec, text, value);
    }
    if (spec->kind == PARAM_CHOICE || spec->kind == PARAM_SWITCH) {
        return false;
    }
    value->text = mem_string(text);
    return true;
}

bool param_parse(const ParamSpec *spec, const char *text, ParamValue *value, Error *error)
{
    ParamValue parsed = {.number = NAN};
    if (parse_word(spec, text, &parsed) || parse_other(spec, text, &parsed)) {
        param_free(value);
        *value = parsed;
        return true;
    }
    Text allowed = {0};
    param_describe(spec, &allowed);
    if (param_is_numeric(spec) && spec->high >= unremarkable_limit && parsed.number > spec->high) {
        text_add(&allowed, "; the limit is %s", number_exact(spec->high).chars);
    }
    if (*text) {
        error_set(error, "%s cannot be '%s'; it takes %s", spec->name, text, allowed.chars);
    } else {
        error_set(error, "%s has no value; it takes %s", spec->name, allowed.chars);
    }
    text_free(&allowed);
    return false;
}

ParamValue param_initial(const ParamSpec *spec)
{
    ParamValue value = {.number = NAN};
    Error error;
    if (spec->initial) {
        param_parse(spec, spec->initial, &value, &error);
    }
    return value;
}

ParamValue param_copy(const ParamValue *value)
{
    ParamValue copy = *value;
    copy.text = value->text ? mem_string(value->text) : NULL;
    return copy;
}

void param_free(ParamValue *value)
{
    free(value->text);
    value->text = NULL;
}

size_t param_amount(const ParamValue *value, size_t total)
{
    if (isnan(value->number)) {
        return total;
    }
    return (size_t)(value->fraction ? ceil(value->number * (double)total) : value->number);
}

size_t param_list(const ParamValue *value, double *numbers, size_t capacity)
{
    size_t count = 0;
    for (const char *at = value->word ? NULL : value->text; at && *at; count++) {
        double number = 0;
        at = param_read_number(at + (count > 0), &number);
        if (count < capacity) {
            numbers[count] = number;
        }
    }
    return count;
}
