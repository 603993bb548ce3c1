#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void make_room(Text *text, size_t more)
{
    if (!text->chars || text->length + more >= text->capacity) {
        text->capacity = MAX(2 * text->capacity, text->length + more + 32);
        text->chars = mem_resize_small(text->chars, text->capacity);
    }
}

void text_add_list(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    make_room(text, 0);
    const size_t room = text->capacity - text->length;
    const int written = vsnprintf(text->chars + text->length, room, format, arguments);
    const size_t length = (size_t)MAX(written, 0);
    if (length >= room) {
        make_room(text, length);
        vsnprintf(text->chars + text->length, length + 1, format, again);
    }
    va_end(again);
    text->length += length;
}

void text_add(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    make_room(text, length);
    if (length) {
        memcpy(text->chars + text->length, bytes, length);
    }
    text->length += length;
    text->chars[text->length] = '\0';
}

void text_add_listed(Text *list, const char *item, size_t position, size_t total)
{
    enum { LISTED = 8 };
    if (position < LISTED || total == LISTED + 1) {
        text_add(list, "%s%s", position ? ", " : "", item);
    } else if (position == LISTED) {
        text_add(list, " and %s more", number_grouped(total - position).chars);
    }
}

const char *text_chars(const Text *text)
{
    return text->chars ? text->chars : "";
}

char *text_take(Text *text)
{
    char *chars = text->chars ? text->chars : mem_string("");
    *text = (Text){0};
    return chars;
}

void text_clear(Text *text)
{
    if (text->chars) {
        text->chars[0] = '\0';
    }
    text->length = 0;
}

void text_free(Text *text)
{
    free(text->chars);
    *text = (Text){0};
}

char *text_format(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    return text_take(&text);
}

bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_is_ascii(const char *text)
{
    while ((signed char)*text > 0) {
        text++;
    }
    return *text == '\0';
}

bool text_is_among(const char *text, const char *const *words)
{
    while (words && *words && !text_equal(*words, text)) {
        words++;
    }
    return words && *words;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void strings_add(Strings *list, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    *(char **)PUSH(list->items, list->count) = text_take(&text);
}

size_t strings_find(const Strings *list, const char *text)
{
    size_t index = 0;
    while (index < list->count && strcmp(list->items[index], text) != 0) {
        index++;
    }
    return index;
}

void strings_merge(Strings *list, const Strings *more)
{
    for (size_t i = 0; i < more->count; i++) {
        if (strings_find(list, more->items[i]) == list->count) {
            strings_add(list, "%s", more->items[i]);
        }
    }
}

Strings strings_copy(const Strings *list)
{
    Strings copy = {0};
    for (size_t i = 0; i < list->count; i++) {
        *(char **)PUSH(copy.items, copy.count) = mem_string(list->items[i]);
    }
    return copy;
}

void strings_free(Strings *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    free(list->items);
    *list = (Strings){0};
}

/* printf's 1e+06 and 1e-05 become 1e6 and 1e-5. */
static NumberText tidy_exponent(NumberText number)
{
    char *mark = strchr(number.chars, 'e');
    if (mark) {
        const long exponent = strtol(mark + 1, NULL, 10);
        snprintf(mark, sizeof number.chars - (size_t)(mark - number.chars), "e%ld", exponent);
    }
    return number;
}

NumberText number_exact(double value)
{
    NumberText number;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(number.chars, sizeof number.chars, "%.*g", digits, value);
        if (strtod(number.chars, NULL) == value) {
            break;
        }
    }
    return tidy_exponent(number);
}

NumberText number_rounded(double value, int digits)
{
    NumberText number;
    digits = MIN(MAX(digits, 1), DBL_DECIMAL_DIG);
    snprintf(number.chars, sizeof number.chars, "%.*g", digits, value == 0 ? 0 : value);
    /* 123456 is easier on the eye than 1.23e5, and no longer. */
    if (fabs(value) >= 1 && fabs(value) < 1e7 && strchr(number.chars, 'e')) {
        snprintf(number.chars, sizeof number.chars, "%.0f", value);
    }
    return tidy_exponent(number);
}

NumberText number_grouped(size_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%zu", count);
    NumberText number = {{0}};
    char *out = number.chars;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits[i];
    }
    return number;
}

static NumberText with_unit(double amount, const char *unit)
{
    NumberText number;
    snprintf(number.chars, sizeof number.chars, "%.24s %.8s", number_rounded(amount, 2).chars,
             unit);
    return number;
}

NumberText number_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= 1000;
    }
    return with_unit(bytes, units[unit]);
}

NumberText number_duration(double seconds)
{
    if (seconds < 0.9995) {
        return with_unit(fmax(1, round(seconds * 1000)), "ms");
    }
    if (seconds < 100) {
        return with_unit(seconds, "s");
    }
    if (seconds < 6000) {
        return with_unit(round(seconds / 60), "min");
    }
    return seconds < 172800 ? with_unit(seconds / 3600, "h") : with_unit(seconds / 86400, "days");
}

Strings text_name_words(const char *name)
{
    Strings words = {0};
    Text word = {0};
    for (const unsigned char *at = (const unsigned char *)name;; at++) {
        const bool letter = *at >= 0x80 || isalpha(*at);
        if (word.length > 0 && (!letter || (isupper(*at) && islower(at[-1])))) {
            strings_add(&words, "%s", word.chars);
            text_free(&word);
        }
        if (!*at) {
            return words;
        }
        if (letter) {
            text_add(&word, "%c", tolower(*at));
        }
    }
}
