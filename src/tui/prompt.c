#include "tui/prompt.h"

#include "command/script.h"
#include "tui/editor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <readline/readline.h>

/* Readline's hooks take no context. */
static struct {
    const char *unread; /* the rest of the key that is being fed */
    FILE *nowhere;
    PromptResult result;
    Text entered;
    Strings matches;
} prompt = {.unread = ""};

static int next_byte(FILE *stream)
{
    (void)stream;
    /* A command that reads a further key at once is told to give up. */
    return *prompt.unread ? (unsigned char)*prompt.unread++ : CTRL('G');
}

static int has_byte(void)
{
    return *prompt.unread != '\0';
}

static void do_nothing(void)
{
}

static void prepare_nothing(int eight_bits)
{
    (void)eight_bits;
}

/* A macro in the user's inputrc may enter several lines with one key. */
static void on_line(char *line)
{
    if (!line) {
        prompt.result = prompt.entered.length ? PROMPT_ENTERED : PROMPT_ENDED;
        return;
    }
    editor_remember(line);
    text_add(&prompt.entered, "%s%s", prompt.entered.length ? "; " : "", line);
    prompt.result = PROMPT_ENTERED;
    free(line);
}

static void on_matches(char **matches, int count, int longest)
{
    (void)longest;
    strings_free(&prompt.matches);
    for (int i = 1; i <= count; i++) {
        strings_add(&prompt.matches, "%s", matches[i] + editor_match_prefix());
    }
}

static void bind_editing_keys(Keymap map)
{
    rl_bind_keyseq_if_unbound_in_map("\\e[H", rl_beg_of_line, map);
    rl_bind_keyseq_if_unbound_in_map("\\e[F", rl_end_of_line, map);
    rl_bind_keyseq_if_unbound_in_map("\\e[3~", rl_delete, map);
}

void prompt_open(Workspace *workspace)
{
    editor_open(workspace);
    prompt.nowhere = fopen("/dev/null", "r+e");
    rl_instream = prompt.nowhere;
    rl_outstream = prompt.nowhere;
    rl_prep_term_function = prepare_nothing;
    rl_deprep_term_function = do_nothing;
    rl_redisplay_function = do_nothing;
    rl_getc_function = next_byte;
    rl_input_available_hook = has_byte;
    rl_completion_display_matches_hook = on_matches;
    rl_callback_handler_install(PROMPT_TEXT, on_line);
    rl_variable_bind("blink-matching-paren", "off");
    bind_editing_keys(emacs_standard_keymap);
    bind_editing_keys(vi_insertion_keymap);
    bind_editing_keys(vi_movement_keymap);
}

void prompt_close(void)
{
    editor_abandon_line();
    rl_callback_handler_remove();
    editor_close();
    strings_free(&prompt.matches);
    if (prompt.nowhere) {
        (void)fclose(prompt.nowhere);
    }
}

void prompt_hide_matches(void)
{
    strings_free(&prompt.matches);
}

bool prompt_is_searching(void)
{
    return RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH);
}

bool prompt_wants(const Key *key)
{
    if (key->bytes[0] != '\033') {
        return key->name[0] != '\0';
    }
    if (key->bytes[1] == '\0') {
        return prompt_is_searching() || RL_ISSTATE(RL_STATE_VIMOTION) ||
               rl_get_keymap() == vi_insertion_keymap;
    }
    int type = ISFUNC;
    rl_command_func_t *function = rl_function_of_keyseq(key->bytes, NULL, &type);
    /* On an empty line, an Alt key is most likely a quick Esc and then a key for the panes. */
    if (rl_end == 0 && key->bytes[2] == '\0' && type == ISFUNC) {
        return function == rl_yank_last_arg;
    }
    /* Esc and then Enter must not switch to vi mode. */
    return function && type != ISKMAP && function != rl_do_lowercase_version &&
           function != rl_vi_editing_mode;
}

PromptResult prompt_feed(const Key *key, char **line)
{
    strings_free(&prompt.matches);
    prompt.result = PROMPT_EDITING;
    prompt.unread = key->bytes;
    while (has_byte()) {
        editor_take_input();
    }
    prompt.unread = "";
    *line = text_take(&prompt.entered);
    return prompt.result;
}

/* Terminals paste a line's end as a carriage return. */
static void join_statements(const char *text, Text *joined)
{
    char *lines = mem_string(text);
    for (char *at = strchr(lines, '\r'); at; at = strchr(at, '\r')) {
        *at = at[1] == '\n' ? ' ' : '\n';
    }
    ScriptCursor cursor = {.at = lines};
    for (char *statement; (statement = script_next(&cursor)); free(statement)) {
        text_add(joined, "%s%s", joined->length ? "; " : "", statement);
    }
    free(lines);
}

void prompt_insert(const char *text)
{
    Text joined = {0};
    if (strpbrk(text, "\r\n")) {
        join_statements(text, &joined);
    } else {
        text_add(&joined, "%s", text);
    }
    for (size_t i = 0; i < joined.length; i++) {
        if ((unsigned char)joined.chars[i] < ' ') {
            joined.chars[i] = ' ';
        }
    }
    rl_insert_text(text_chars(&joined));
    text_free(&joined);
}

void prompt_clear(void)
{
    strings_free(&prompt.matches);
    editor_abandon_line();
    rl_clear_message();
}

PromptView prompt_view(void)
{
    return (PromptView){
        .label = rl_display_prompt ? rl_display_prompt : PROMPT_TEXT,
        .line = rl_line_buffer,
        .point = (size_t)rl_point,
        .matches = &prompt.matches,
        .unlisted = editor_unlisted_matches(),
    };
}
