/* Takes each key to the prompt, the search, a question, or the command that it is bound to. */
#include "command/screen/keys.h"
#include "tui/app.h"
#include "tui/editor.h"
#include "tui/prompt.h"

#include <stdlib.h>
#include <string.h>

static bool is_key(const Key *key, const char *name)
{
    return text_equal(key->name, name);
}

static void key_in_panes(App *app, const Key *key)
{
    const char *command = key_command(app->state, key->name);
    Key second;
    if (command) {
        char *kept = mem_string(command); /* the state that holds it may go meanwhile */
        action_run_key(app, kept);
        free(kept);
    } else if (key_after_escape(key, &second)) {
        dispatch_key(app, &escape_key);
        dispatch_key(app, &second);
    } else if (key->name[0]) {
        status_say(&app->status, STYLE_PLAIN,
                   "%s does nothing here; ? lists the keys, : opens "
                   "the prompt",
                   key->name);
    }
}

static void leave_prompt(App *app)
{
    if (app->mode == MODE_VALUE) {
        prompt_clear();
    }
    prompt_hide_matches();
    app->mode = MODE_PANES;
}

static void scroll_from_prompt(App *app, ViewAction motion)
{
    const PaneId focus = app->focus;
    app->focus = focus >= PANE_START ? focus : app->tab;
    action_perform(app, &(ViewRequest){.action = motion});
    app->focus = focus;
}

static void key_at_prompt(App *app, const Key *key)
{
    Key second;
    if (is_key(key, "Ctrl-L")) {
        action_perform(app, &(ViewRequest){.action = VIEW_REDRAW});
    } else if (is_key(key, "PgUp") || is_key(key, "PgDn")) {
        scroll_from_prompt(app, is_key(key, "PgUp") ? VIEW_PAGE_UP : VIEW_PAGE_DOWN);
    } else if (is_key(key, ":") && *prompt_view().line == '\0' && !prompt_is_searching()) {
        return; /* no command starts so: the user forgot that the prompt was already open */
    } else if (prompt_wants(key)) {
        char *line;
        const PromptResult result = prompt_feed(key, &line);
        if (result == PROMPT_ENTERED) {
            action_run_line(app, editor_meaning(line));
        } else if (result == PROMPT_ENDED) {
            leave_prompt(app);
            question_stop_job(app, QUESTION_QUIT);
        }
        free(line);
    } else if (is_key(key, "Esc")) {
        leave_prompt(app);
    } else if (key_after_escape(key, &second)) {
        dispatch_key(app, &escape_key);
        dispatch_key(app, &second);
    }
}

static void extend_search(App *app, const char *text)
{
    text_add_bytes(&app->search, text, strcspn(text, "\r\n"));
    action_search(app, 1, false);
}

static void key_in_search(App *app, const Key *key)
{
    Text *search = &app->search;
    Key second;
    if (is_key(key, "Down") || is_key(key, "Up") || is_key(key, "Tab")) {
        action_search(app, is_key(key, "Up") ? -1 : 1, true);
    } else if (is_key(key, "Backspace") && search->length > 0) {
        while (search->length > 1 && (search->chars[search->length - 1] & 0xc0) == 0x80) {
            search->length--;
        }
        search->chars[--search->length] = '\0';
        action_search(app, 1, false);
    } else if (is_key(key, "Ctrl-U")) {
        text_free(search);
    } else if (is_key(key, "Space") || text_equal(key->name, key->bytes)) {
        extend_search(app, key->bytes);
    } else {
        app->mode = MODE_PANES;
        if (key_after_escape(key, &second)) {
            dispatch_key(app, &second);
        }
    }
}

static void key_for_question(App *app, const Key *key)
{
    if (is_key(key, "y") || is_key(key, "Y") ||
        (app->question_kind == QUESTION_QUIT && is_key(key, "q"))) {
        question_answer(app, true);
    } else if (is_key(key, "n") || is_key(key, "N") || is_key(key, "Esc") || is_key(key, "Enter")) {
        question_answer(app, false);
    }
}

static void paste(App *app, const char *text)
{
    if (app->question) {
        return;
    }
    if (app->mode == MODE_SEARCH) {
        extend_search(app, text);
    } else if (app->mode != MODE_PANES) {
        prompt_insert(text);
    } else {
        status_say(&app->status, STYLE_NOTE, "pasted text was ignored; press : first");
    }
}

void dispatch_interrupt(App *app)
{
    if (app->question) {
        question_answer(app, false);
    }
    if (app->foreground.worker.busy) {
        app->dropped += foreground_interrupt(&app->foreground);
        if (!app->ahead) { /* or else the refresh is for a later change, which is kept */
            app->live.halted = true;
            worker_cancel(&app->live.worker);
        }
    } else if (app->mode == MODE_SEARCH) {
        app->mode = MODE_PANES;
    } else if (app->live.worker.busy && (app->mode == MODE_PANES || !*prompt_view().line)) {
        app->live.halted = true;
        worker_cancel(&app->live.worker);
        status_say(&app->status, STYLE_NOTE, "stopped refreshing; `option live=no` keeps it off");
    } else if (app->mode != MODE_PANES) {
        prompt_clear();
    } else {
        status_say(&app->status, STYLE_PLAIN, "nothing is running; q quits");
    }
}

void dispatch_key(App *app, const Key *key)
{
    app->keyed |= app->mode == MODE_PANES;
    if (key->kind == INPUT_PASTE) {
        paste(app, key->pasted);
    } else if (is_key(key, "Ctrl-C")) {
        dispatch_interrupt(app);
    } else if (app->question) {
        key_for_question(app, key);
    } else if (app->mode == MODE_SEARCH) {
        key_in_search(app, key);
    } else if (app->mode == MODE_PANES) {
        key_in_panes(app, key);
    } else {
        key_at_prompt(app, key);
    }
}
