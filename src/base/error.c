#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* A message that is too long keeps both ends: the cause is at one and the way out at the other. */
static void store(Error *error, const Text *text)
{
    const char *chars = text_chars(text);
    if (text->length < sizeof error->message) {
        memcpy(error->message, chars, text->length + 1);
        return;
    }
    const int half = ERROR_MESSAGE_SIZE / 2 - 4;
    snprintf(error->message, sizeof error->message, "%.*s...%.*s", half, chars, half,
             chars + text->length - half);
}

void error_set(Error *error, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    error->kind = ERROR_FAILED;
    store(error, &text);
    text_free(&text);
}

void error_prefix(Error *error, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    text_add(&text, "%s", error->message);
    store(error, &text);
    text_free(&text);
}
