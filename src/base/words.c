#include "base/words.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_letter_or_digit(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

bool words_quote_opens(const char *line, const char *at)
{
    return (*at == '"' || *at == '\'' || *at == '`') && (at == line || !is_letter_or_digit(at[-1]));
}

/* Reads the character at `at` inside "...", escaped or not, and returns the next. */
static const char *read_escaped(const char *at, char *meaning)
{
    static const char letters[] = "\"\\$nrt";
    static const char meanings[] = "\"\\$\n\r\t";
    *meaning = *at;
    if (*at != '\\' || !at[1]) {
        return at + 1;
    }
    const char *letter = strchr(letters, at[1]);
    if (letter) {
        *meaning = meanings[letter - letters];
        return at + 2;
    }
    if (at[1] == 'x' && isxdigit((unsigned char)at[2]) && isxdigit((unsigned char)at[3])) {
        const long byte = strtol((const char[]){at[2], at[3], '\0'}, NULL, 16);
        if (byte != 0) {
            *meaning = (char)byte;
            return at + 4;
        }
    }
    return at + 1;
}

const char *words_read_quoted(const char *at, Text *text)
{
    const char quote = *at++;
    while (*at != quote) {
        if (!*at || *at == '\n') {
            return NULL;
        }
        char meaning = *at;
        at = quote == '"' ? read_escaped(at, &meaning) : at + 1;
        if (text) {
            text_add_bytes(text, &meaning, 1);
        }
    }
    return at + 1;
}

static const char *unclosed_quote(const char *at, Error *error)
{
    error_set(error, "the quote in %.30s never closes; add the closing %c", at, *at);
    return NULL;
}

static const char *read_bracketed(const char *line, const char *start, Word *word, Error *error)
{
    size_t depth = 0;
    for (const char *at = start; *at;) {
        if (words_quote_opens(line, at)) {
            const char *end = words_read_quoted(at, NULL);
            if (!end) {
                return unclosed_quote(at, error);
            }
            at = end;
            continue;
        }
        if (*at == '(' && ++depth > NESTING_LIMIT) {
            error_set(error, "brackets nest more than %d deep, which is the limit", NESTING_LIMIT);
            return NULL;
        }
        if (*at++ == ')' && --depth == 0) {
            word->text = mem_substring(start + 1, (size_t)(at - start - 2));
            word->bracketed = true;
            return at;
        }
    }
    error_set(error, "the bracket in %.30s never closes; add the closing )", start);
    return NULL;
}

static const char *read_plain(const char *line, const char *at, Word *word, Error *error)
{
    Text text = {0};
    if (*at == '+' || *at == '-') {
        word->sign = *at;
    }
    while (*at && !is_blank(*at)) {
        if (words_quote_opens(line, at)) {
            const char *end = words_read_quoted(at, &text);
            if (!end) {
                text_free(&text);
                return unclosed_quote(at, error);
            }
            word->quoted = true;
            at = end;
        } else if (*at == '=' && text.length && !word->name && !word->quoted && !word->sign) {
            word->name = text_take(&text);
            at++;
        } else {
            text_add_bytes(&text, at++, 1);
        }
    }
    word->text = text_take(&text);
    return at;
}

bool words_split(const char *line, Words *words, Error *error)
{
    *words = (Words){0};
    for (const char *at = line; *at;) {
        if (is_blank(*at)) {
            at++;
            continue;
        }
        Word *word = PUSH(words->items, words->count);
        at = *at == '(' ? read_bracketed(line, at, word, error) : read_plain(line, at, word, error);
        if (!at) {
            words_free(words);
            return false;
        }
    }
    return true;
}

void words_free(Words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        free(words->items[i].name);
        free(words->items[i].text);
    }
    free(words->items);
    *words = (Words){0};
}

/* The length of the character at `at`, and whether a terminal may be given it. */
static size_t measure_character(const char *at, bool *printable)
{
    const char *end = at;
    const Glyph glyph = unicode_next(&end);
    *printable = glyph.code < 0x80 ? glyph.code == *at : glyph.code != 0xfffd;
    return (size_t)(end - at);
}

static bool reads_back_bare(const char *raw)
{
    bool plain = *raw && *raw != '-';
    while (plain && *raw) {
        const bool harmless = is_letter_or_digit(*raw) || strchr("_./:,@%^-", *raw);
        raw += measure_character(raw, &plain);
        plain = plain && harmless;
    }
    return plain;
}

void words_add_escaped(Text *text, const char *raw)
{
    while (*raw) {
        bool printable = false;
        const size_t length = measure_character(raw, &printable);
        if (printable) {
            text_add(text, "%s%.*s", strchr("\"\\$", *raw) ? "\\" : "", (int)length, raw);
        }
        for (size_t i = 0; !printable && i < length; i++) {
            text_add(text, "\\x%02x", (unsigned char)raw[i]);
        }
        raw += length;
    }
}

void words_quote(Text *text, const char *raw)
{
    if (reads_back_bare(raw)) {
        text_add(text, "%s", raw);
        return;
    }
    text_add(text, "\"");
    words_add_escaped(text, raw);
    text_add(text, "\"");
}
