#include "tui/editor.h"

#include "base/folders.h"
#include "command/complete.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { HISTORY_LINES = 2000 };

/* Readline's hooks take no context. */
static struct {
    Workspace *workspace;
    char *history_path; /* NULL if there is nowhere to keep it */
    size_t match_prefix, unlisted;
} editor;

static bool ends_word(const char *match)
{
    const size_t length = strlen(match);
    return length > 0 && !strchr("=/", match[length - 1]);
}

/* Readline replaces the line from `start`, its own idea of where the word begins. */
static char *replacement(const Completion *completion, const char *match, bool quote, bool whole,
                         size_t start)
{
    Text text = {0};
    text_add_bytes(&text, rl_line_buffer, completion->start);
    complete_spell(completion, match, quote, whole, &text);
    char *result = mem_string(text_chars(&text) + MIN(start, text.length));
    text_free(&text);
    return result;
}

/* In readline's form: what to insert, then each match if there are several, then NULL. */
static char **list_matches(const Completion *completion, size_t start)
{
    const Strings *matches = &completion->matches;
    bool quote = false;
    for (size_t i = 0; i < matches->count && !quote; i++) {
        quote = complete_needs_quotes(completion, matches->items[i]);
    }
    char **list = (char **)mem_small(matches->count + 2, sizeof *list);
    const bool single = matches->count == 1;
    for (size_t i = 0; i < matches->count; i++) {
        const char *match = matches->items[i];
        list[i + !single] = replacement(completion, match, quote, ends_word(match), start);
    }
    if (!single) {
        char *shared = mem_substring(matches->items[0], completion->shared);
        list[0] = replacement(completion, shared, quote && *shared, false, start);
        free(shared);
    }
    rl_completion_suppress_append = !single || !ends_word(matches->items[0]);
    editor.match_prefix = completion->start - MIN(start, completion->start);
    editor.unlisted = completion->unlisted;
    return list;
}

static char **complete(const char *word, int start, int end)
{
    (void)word;
    rl_attempted_completion_over = 1;
    char *line = mem_substring(rl_line_buffer, (size_t)end);
    State *state = workspace_state(editor.workspace);
    Completion completion = complete_line(state, line);
    char **list = completion.matches.count ? list_matches(&completion, (size_t)start) : NULL;
    strings_free(&completion.matches);
    state_release(state);
    free(line);
    return list;
}

static void load_history(void)
{
    Error unused;
    char *folder = state_folder(&unused);
    if (!folder) {
        return;
    }
    editor.history_path = text_format("%s/history", folder);
    free(folder);
    if (read_history(editor.history_path) == 0 && history_length > 2 * HISTORY_LINES) {
        history_truncate_file(editor.history_path, HISTORY_LINES);
    }
    using_history();
}

/* After a search of the history that is not incremental, readline 8.2 leaks and may free a line
 * twice, which aborts the program. An inputrc can still bind those searches. */
static void avoid_whole_searches(void)
{
    rl_unbind_key_in_map('p', emacs_meta_keymap);
    rl_unbind_key_in_map('n', emacs_meta_keymap);
    rl_bind_key_in_map('/', rl_reverse_search_history, vi_movement_keymap);
    rl_bind_key_in_map('?', rl_forward_search_history, vi_movement_keymap);
}

void editor_open(Workspace *workspace)
{
    editor.workspace = workspace;
    rl_readline_name = "fitscope";
    rl_catch_signals = 0;
    rl_catch_sigwinch = 0;
    rl_change_environment = 0;
    rl_completer_word_break_characters = " \t;";
    rl_attempted_completion_function = complete;
    rl_variable_bind("show-all-if-ambiguous", "on");
    rl_variable_bind("completion-ignore-case", "on");
    avoid_whole_searches();
    load_history();
}

void editor_close(void)
{
    rl_clear_history();
    free(editor.history_path);
    editor.history_path = NULL;
}

const char *editor_meaning(const char *line)
{
    static const char *const habits[][2] = {{"q", "quit"}, {"exit", "quit"}, {"?", "help"}};
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (text_equal(line, habits[i][0])) {
            return habits[i][1];
        }
    }
    return line;
}

void editor_remember(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (line[strspn(line, " \t")] == '\0' || (last && text_equal(last->line, line))) {
        return;
    }
    add_history(line);
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
    const int file = editor.history_path ? open(editor.history_path, flags, 0600) : -1;
    if (file >= 0) {
        dprintf(file, "%s\n", line);
        close(file);
    }
}

void editor_take_input(void)
{
    rl_callback_read_char();

    /* After a count (Alt-7), readline 8.2 hands over an entered line only with the next key, and
     * reads freed memory if that key starts a search. A second Enter settles it. */
    if (rl_done && RL_ISSTATE(RL_STATE_CALLBACK)) {
        rl_execute_next('\n');
        rl_callback_read_char();
    }
}

void editor_abandon_line(void)
{
    /* These show in place of the prompt, which the clean-up would not bring back. */
    if (RL_ISSTATE(RL_STATE_NUMERICARG | RL_STATE_NSEARCH)) {
        rl_restore_prompt();
    }
    rl_callback_sigcleanup();
    rl_free_line_state();

    /* A line that was put aside to browse the history goes too; without one, the second rings. */
    using_history();
    rl_maybe_save_line();
    rl_maybe_unsave_line();
    rl_replace_line("", 1);
    rl_point = 0;
}

size_t editor_match_prefix(void)
{
    return editor.match_prefix;
}

size_t editor_unlisted_matches(void)
{
    return editor.unlisted;
}
