#include "base/unicode.h"

#include "base/memory.h"
#include "base/text.h"

#include <utf8proc.h>

enum { NON_JOINER = 0x200c, JOINER = 0x200d, REPLACEMENT = 0xfffd };

static int32_t decode(const char **text)
{
    utf8proc_int32_t code = REPLACEMENT;
    const utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &code);
    *text += MAX(length, 1);
    return length > 0 ? code : REPLACEMENT;
}

static void encode(Text *text, int32_t code)
{
    utf8proc_uint8_t bytes[4];
    text_add_bytes(text, (const char *)bytes, (size_t)utf8proc_encode_char(code, bytes));
}

Glyph unicode_next(const char **text)
{
    const unsigned char first = (unsigned char)**text;
    if (first < 0x80) {
        ++*text;
        const bool blank = first == '\t' || first == '\n' || first == '\r';
        return (Glyph){blank ? ' ' : first < ' ' || first == 0x7f ? '?' : first, 1};
    }
    const int32_t code = decode(text);
    if (code == NON_JOINER || code == JOINER) { /* part of Persian and Indic spelling */
        return (Glyph){code, 0};
    }
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_MC: /* a spacing mark, such as a vowel sign: utf8proc gives it no cell */
        return (Glyph){code, MAX(utf8proc_charwidth(code), 1)};
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF: /* direction overrides are among these */
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return (Glyph){'?', 1};
    default:
        return (Glyph){code, utf8proc_charwidth(code)};
    }
}

size_t unicode_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        width += (size_t)unicode_next(&text).width;
    }
    return width;
}

char *unicode_printable(const char *text)
{
    return unicode_clip(text, SIZE_MAX);
}

char *unicode_clip(const char *text, size_t width)
{
    Text clipped = {0};
    size_t used = 0;
    size_t length_before_mark = 0;
    while (*text && width > 0) {
        const Glyph glyph = unicode_next(&text);
        used += (size_t)glyph.width;
        if (used > width) {
            clipped.length = length_before_mark;
            text_add(&clipped, "~");
            break;
        }
        encode(&clipped, glyph.code);
        if (used < width) {
            length_before_mark = clipped.length;
        }
    }
    return text_take(&clipped);
}

char *unicode_valid(const char *text)
{
    Text valid = {0};
    while (*text) {
        encode(&valid, decode(&text));
    }
    return text_take(&valid);
}

char *unicode_fold(const char *text)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    return folded ? folded : mem_string(text);
}
