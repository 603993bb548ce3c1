/* Turns the terminal's bytes into whole keys. It reads nothing itself. */
#pragma once

#include "base/text.h"

enum { KEY_BYTE_LIMIT = 32, PASTE_LIMIT = 1 << 20 };

typedef enum { INPUT_KEY, INPUT_PASTE } InputKind;

typedef struct {
    InputKind kind;
    char name[16];              /* "a", "Up", "Ctrl-R", "Alt-x"; "" for an unknown sequence */
    char bytes[KEY_BYTE_LIMIT]; /* as readline expects them */
    const char *pasted;         /* valid until the next call of input_next() */
} Key;

/* Start from {0}. */
typedef struct {
    Text pending, paste;
    size_t position;
    bool pasting;
} Keyboard;

void input_feed(Keyboard *input, const char *bytes, size_t count);

/* False if no whole key is there. `stalled` says that no more bytes came in time, so a lone Esc is
 * that key and a paste that never ended is over. */
bool input_next(Keyboard *input, bool stalled, Key *key);

/* The seconds to wait for the rest of an unfinished key; 0 if there is none. */
double input_patience(const Keyboard *input);

/* Takes an Alt key apart: false unless it is one, else the key that followed its Esc. */
bool key_after_escape(const Key *key, Key *second);

extern const Key escape_key;

void input_free(Keyboard *input);
