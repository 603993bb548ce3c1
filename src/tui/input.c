#include "tui/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define ESCAPE '\033'
#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

const Key escape_key = {.name = "Esc", .bytes = "\033"};

/* What follows Esc. Readline is given the first spelling of each key. */
static const struct {
    const char *name, *spellings[5];
} sequences[] = {
    {"Up", {"[A", "OA"}},
    {"Down", {"[B", "OB"}},
    {"Right", {"[C", "OC"}},
    {"Left", {"[D", "OD"}},
    {"Home", {"[H", "OH", "[1~", "[7~"}},
    {"End", {"[F", "OF", "[4~", "[8~"}},
    {"Insert", {"[2~"}},
    {"Delete", {"[3~"}},
    {"PgUp", {"[5~"}},
    {"PgDn", {"[6~"}},
    {"Shift-Tab", {"[Z"}},
    {"F1", {"OP", "[11~", "[[A"}},
    {"F2", {"OQ", "[12~", "[[B"}},
    {"F3", {"OR", "[13~", "[[C"}},
    {"F4", {"OS", "[14~", "[[D"}},
    {"F5", {"[15~", "[[E"}},
    {"F6", {"[17~"}},
    {"F7", {"[18~"}},
    {"F8", {"[19~"}},
    {"F9", {"[20~"}},
    {"F10", {"[21~"}},
    {"F11", {"[23~"}},
    {"F12", {"[24~"}},
};

void input_feed(Keyboard *input, const char *bytes, size_t count)
{
    if (input->position == input->pending.length) {
        text_free(&input->pending);
        input->position = 0;
    }
    text_add_bytes(&input->pending, bytes, count);
}

/* The measures below give a length in bytes, or 0 where more are needed. */

static size_t measure_character(const char *bytes, size_t count)
{
    const size_t length = (size_t)MAX(utf8proc_utf8class[(unsigned char)bytes[0]], 1);
    for (size_t i = 1; i < length; i++) {
        if (i == count) {
            return 0;
        }
        if (((unsigned char)bytes[i] & 0xc0) != 0x80) {
            return i;
        }
    }
    return length;
}

/* ECMA-48: parameter bytes, then one final byte from @ to ~. */
static size_t measure_sequence(const char *bytes, size_t count)
{
    const bool console_key = count > 2 && bytes[1] == '[' && bytes[2] == '[';
    for (size_t i = console_key ? 3 : 2; i < count; i++) {
        if (bytes[i] >= '@' && bytes[i] <= '~') {
            return i + 1;
        }
        if (bytes[i] < ' ' || bytes[i] > '?' || i + 2 >= KEY_BYTE_LIMIT) {
            return i;
        }
    }
    return 0;
}

static size_t measure_key(const char *bytes, size_t count)
{
    if (bytes[0] != ESCAPE) {
        return measure_character(bytes, count);
    }
    if (count == 1) {
        return 0;
    }
    if (bytes[1] == '[' || bytes[1] == 'O') {
        return measure_sequence(bytes, count);
    }
    return bytes[1] == ESCAPE || bytes[1] == '\0' || (unsigned char)bytes[1] >= 0x80 ? 1 : 2;
}

static void name_sequence(Key *key)
{
    for (size_t i = 0; i < COUNT_OF(sequences); i++) {
        for (const char *const *spelling = sequences[i].spellings; *spelling; spelling++) {
            if (strcmp(key->bytes + 1, *spelling) == 0) {
                (void)snprintf(key->name, sizeof key->name, "%s", sequences[i].name);
                (void)snprintf(key->bytes, sizeof key->bytes, "\033%s", sequences[i].spellings[0]);
                return;
            }
        }
    }
}

static void name_character(const char *bytes, char *name, size_t size)
{
    static const char *const names[128] = {
        ['\t'] = "Tab",   ['\n'] = "Enter", ['\r'] = "Enter",    ['\b'] = "Backspace",
        [ESCAPE] = "Esc", [' '] = "Space",  [127] = "Backspace",
    };
    const unsigned char first = (unsigned char)bytes[0];
    utf8proc_int32_t code;
    if (first < COUNT_OF(names) && names[first]) {
        (void)snprintf(name, size, "%s", names[first]);
    } else if (first < ' ') {
        (void)snprintf(name, size, "Ctrl-%c", first + '@');
    } else if (utf8proc_iterate((const utf8proc_uint8_t *)bytes, -1, &code) > 0) {
        (void)snprintf(name, size, "%.4s", bytes);
    }
}

static Key make_key(const char *bytes, size_t length)
{
    Key key = {.kind = INPUT_KEY};
    memcpy(key.bytes, bytes, length);
    if (bytes[0] != ESCAPE || length == 1) {
        name_character(key.bytes, key.name, sizeof key.name);
    } else if (length == 2) {
        strcpy(key.name, "Alt-");
        name_character(key.bytes + 1, key.name + 4, sizeof key.name - 4);
    } else {
        name_sequence(&key);
    }
    return key;
}

static bool continue_paste(Keyboard *input, bool stalled, Key *key)
{
    const size_t marker = strlen(PASTE_END);
    const char *bytes = text_chars(&input->pending) + input->position;
    const size_t count = input->pending.length - input->position;
    const char *end = memmem(bytes, count, PASTE_END, marker);
    size_t taken = end ? (size_t)(end - bytes) : count;
    if (!end && !stalled) {
        taken -= MIN(count, marker - 1); /* these may be the start of the marker */
    }
    text_add_bytes(&input->paste, bytes, MIN(taken, PASTE_LIMIT - input->paste.length));
    input->position += taken + (end ? marker : 0);
    input->pasting = !end && !stalled;
    *key = (Key){.kind = INPUT_PASTE, .pasted = text_chars(&input->paste)};
    return !input->pasting;
}

bool input_next(Keyboard *input, bool stalled, Key *key)
{
    if (input->pasting) {
        return continue_paste(input, stalled, key);
    }
    const char *bytes = text_chars(&input->pending) + input->position;
    const size_t count = input->pending.length - input->position;
    size_t length = count ? measure_key(bytes, count) : 0;
    if (length == 0 && stalled) {
        length = count;
    }
    if (length == 0) {
        return false;
    }
    input->position += length;
    *key = make_key(bytes, length);
    if (strcmp(key->bytes, PASTE_START) == 0) {
        text_free(&input->paste);
        return continue_paste(input, false, key);
    }
    return true;
}

double input_patience(const Keyboard *input)
{
    if (input->pasting) {
        return 2;
    }
    return input->position < input->pending.length ? 0.05 : 0;
}

bool key_after_escape(const Key *key, Key *second)
{
    if (!text_starts_with(key->name, "Alt-")) {
        return false;
    }
    *second = make_key(key->bytes + 1, 1);
    return true;
}

void input_free(Keyboard *input)
{
    text_free(&input->pending);
    text_free(&input->paste);
}
