#include "data/read/unescape.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    Source source;
    Buffer raw;
    bool quoted, after_backslash, after_word;
} Unescaper;

/* Any other backslash stays, as in \N and C:\data. */
static char *put(Unescaper *state, char c, char *to)
{
    const bool escaped = state->after_backslash;
    state->after_backslash = c == '\\' && !escaped;
    if (escaped && c == '"' && state->quoted) {
        *to++ = '"';
    } else if (escaped && c != '"' && c != '\\') {
        *to++ = '\\';
    } else if (!escaped && c == '"') {
        state->quoted = !state->quoted && !state->after_word; /* 5" opens nothing */
    }
    if (!state->after_backslash) {
        *to++ = c;
        state->after_word = isalnum((unsigned char)c);
    }
    return to;
}

static bool unescape(Source *source, Buffer *text, Error *error)
{
    Unescaper *state = (Unescaper *)source;
    state->raw.size = 0;
    if (!source_read(source->inner, &state->raw, error) ||
        !buffer_make_room(text, state->raw.size + 1, error)) {
        return false;
    }
    char *to = text->bytes + text->size;
    for (size_t i = 0; i < state->raw.size; i++) {
        to = put(state, state->raw.bytes[i], to);
    }
    source->drained = source_ended(source->inner);
    source->progress = source_progress(source->inner, 0);
    if (source->drained && state->after_backslash) {
        *to++ = '\\';
    }
    text->size = (size_t)(to - text->bytes);
    return true;
}

static void release_unescaper(Source *source)
{
    free(((Unescaper *)source)->raw.bytes);
}

Source *unescape_open(Source *inner)
{
    static const SourceType type = {unescape, release_unescaper};
    return source_new(&type, sizeof(Unescaper), inner);
}
