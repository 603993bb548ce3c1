/* The terminal's bytes become whole keys, however they are cut up on the way. */
#include "support/session.h"

#include "base/random.h"
#include "command/screen/keys.h"
#include "tui/input.h"

#include <stdlib.h>
#include <string.h>

static void take_keys(Keyboard *input, bool stalled, Text *names)
{
    for (Key key; input_next(input, stalled, &key);) {
        if (key.kind == INPUT_PASTE) {
            text_add(names, "{%s} ", key.pasted);
        } else {
            text_add(names, "%s ", key.name[0] ? key.name : "unknown");
        }
    }
}

/* Feeds `piece` bytes at a time, and then lets the line fall silent. */
static char *decode(const char *bytes, size_t count, size_t piece)
{
    Keyboard input = {0};
    Text names = {0};
    for (size_t at = 0; at < count; at += piece) {
        input_feed(&input, bytes + at, MIN(piece, count - at));
        take_keys(&input, false, &names);
    }
    take_keys(&input, true, &names);
    assert_true(input_patience(&input) == 0);
    input_free(&input);
    text_add(&names, ".");
    return text_take(&names);
}

static void check_keys(const char *bytes, const char *expected)
{
    for (size_t piece = 1; piece <= strlen(bytes); piece++) {
        char *names = decode(bytes, strlen(bytes), piece);
        assert_string_equal(names, expected);
        free(names);
    }
}

static void plain_keys_have_names(void **unused)
{
    check_keys("a \t\r\022\177<", "a Space Tab Enter Ctrl-R Backspace < .");
    check_keys("é价", "é 价 .");
}

static void terminals_spell_keys_differently(void **unused)
{
    check_keys("\033[A\033OA\033[H\033OH\033[1~\033[7~", "Up Up Home Home Home Home .");
    check_keys("\033[Z\033[6~\033OP\033[[A\033[15~", "Shift-Tab PgDn F1 F1 F5 .");
}

static void escape_is_a_key_too(void **unused)
{
    check_keys("\033", "Esc .");
    check_keys("\033\033[B", "Esc Down .");
    check_keys("\033x", "Alt-x .");
    check_keys("\033[", "Alt-[ .");
}

static void unknown_sequences_type_nothing(void **unused)
{
    check_keys("\033[99;5~a", "unknown a .");
    check_keys("\xe4q", "unknown q .");
}

static void a_paste_is_one_event(void **unused)
{
    check_keys("a\033[200~q\rquit\033[B\033[201~b", "a {q\rquit\033[B} b .");
    check_keys("\033[200~never ends", "{never ends} .");
}

static void any_bytes_decode_alike_in_any_pieces(void **unused)
{
    static const char alphabet[] = "\033\033\033[[O0123;~AZq\r\0\xe4\xbb\xb7\xff";
    Rng rng = {1};
    for (int round = 0; round < 2000; round++) {
        char bytes[60];
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = alphabet[rng_below(&rng, sizeof alphabet - 1)];
        }
        char *whole = decode(bytes, sizeof bytes, sizeof bytes);
        char *pieces = decode(bytes, sizeof bytes, 1 + rng_below(&rng, 5));
        assert_string_equal(whole, pieces);
        free(whole);
        free(pieces);
    }
}

static void every_default_key_has_a_usual_name_and_one_meaning(void **unused)
{
    State *state = state_new();
    for (const KeyBinding *binding = default_keys; binding->keys; binding++) {
        char *names = mem_string(binding->keys);
        for (const char *name = strtok(names, " "); name; name = strtok(NULL, " ")) {
            Error error;
            char *parsed = key_parse(name, &error);
            assert_string_equal(parsed, name);
            assert_string_equal(key_command(state, name), binding->command);
            free(parsed);
        }
        free(names);
    }
    state_release(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_keys_have_names),
        cmocka_unit_test(terminals_spell_keys_differently),
        cmocka_unit_test(escape_is_a_key_too),
        cmocka_unit_test(unknown_sequences_type_nothing),
        cmocka_unit_test(a_paste_is_one_event),
        cmocka_unit_test(any_bytes_decode_alike_in_any_pieces),
        cmocka_unit_test(every_default_key_has_a_usual_name_and_one_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
