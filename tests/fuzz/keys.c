/* The input is what a terminal sends. It must give the same keys whether it comes at once or in
 * pieces, and leave nothing waiting once it has stalled. */
#include "harness.h"

#include "tui/input.h"

#include <string.h>

static void take_keys(Keyboard *input, bool stalled, Text *keys)
{
    for (Key key; input_next(input, stalled, &key);) {
        if (key.kind == INPUT_PASTE) {
            text_add(keys, "paste %s\n", key.pasted);
            continue;
        }
        require(memchr(key.name, '\0', sizeof key.name) &&
                    memchr(key.bytes, '\0', sizeof key.bytes),
                "a key's name and bytes are strings");
        Key second = {0};
        key_after_escape(&key, &second);
        text_add(keys, "%s %s %s\n", key.name, key.bytes, second.name);
    }
}

static Text decode(const char *bytes, size_t size, size_t piece, bool stalls)
{
    Keyboard input = {0};
    Text keys = {0};
    for (size_t at = 0; at < size; at += piece) {
        input_feed(&input, bytes + at, MIN(piece, size - at));
        take_keys(&input, false, &keys);
        if (stalls || at + piece >= size) {
            take_keys(&input, true, &keys);
            require(input_patience(&input) == 0, "nothing is left waiting after a stall");
        }
    }
    input_free(&input);
    return keys;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *sent = (const char *)bytes;
    const size_t piece = 1 + size % 7;
    Text whole = decode(sent, size, size, false);
    Text in_pieces = decode(sent, size, piece, false);
    Text stalling = decode(sent, size, piece, true);
    require(text_equal(whole.chars, in_pieces.chars), "keys do not depend on how the bytes came");
    text_free(&whole);
    text_free(&in_pieces);
    text_free(&stalling);
    return 0;
}
