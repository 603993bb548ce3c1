/* Takes each key to the prompt, the search, a question, or the command that it is bound to. */
#include "command/screen/keys.h"
#include "tui/app.h"
#include "tui/editor.h"
#include "tui/prompt.h"

#include <stdlib.h>
#include <string.h>

/* A job that has run this long is not thrown away by a stray key. */
#define PRECIOUS_SECONDS 10.0

static bool is_key(const Key *key, const char *name)
{
    return text_equal(key->name, name);
}

static void perform_view(App *app, const Report *report, const ViewRequest *request)
{
    /* The score that a change is about to bring matters more than an echo of a movement. */
    if (app->status.asked == 0) {
        status_clear(&app->status);
        text_add(&app->status.aside, "%s", report->statement);
    }
    action_perform(app, request);
}

static bool show_at_once(void *self, Report *report, Error *error)
{
    (void)error;
    App *app = self;
    ViewRequest request;
    if (view_request(report, &request)) {
        perform_view(app, report, &request);
        return true;
    }
    status_show_report(&app->status, report, false);
    if (report->error.kind == ERROR_NONE) {
        text_free(&app->status.message);
        log_add(app, report);
        action_show_output(app, app->log.count - 1);
    }
    return true;
}

static void run_at_once(App *app, const char *command)
{
    Workspace *scratch = workspace_fork(app->workspace);
    Job job = {0};
    workspace_run(scratch, command, NULL, &(Host){.self = app, .on_report = show_at_once}, &job);
    workspace_free(scratch);
}

static bool long_job_runs(const App *app)
{
    return frame_slow_worker(app) == &app->foreground.worker;
}

/* The panes draw on a fork, so the workspace has to be told what `export plot` would mean. Behind
 * another command, that command's plot is meant. */
static Report *plot_on_show(const App *app)
{
    Report *report = app->tab == PANE_FIT       ? app->live.results[SLOT_PLOT].report
                     : app->tab == PANE_CURVE   ? app->live.results[SLOT_CURVE].report
                     : app->tab == PANE_COMPARE ? app->comparison.report
                                                : NULL;
    const bool alone = !app->foreground.worker.busy && app->foreground.waiting_count == 0;
    return alone && report && report_find_plot(report) ? report : NULL;
}

/* A command that has to wait says so, or it would seem to have been ignored. */
static void submit(App *app, const char *command, Source source)
{
    const bool shown_ahead = source == FROM_KEY && sole_command(command)->sets;
    foreground_submit(&app->foreground, command, source, plot_on_show(app));
    app->look_ahead |= shown_ahead;
    status_clear(&app->status);
    text_add(&app->status.echo, "%s", command);
    if (!shown_ahead && long_job_runs(app)) {
        text_add(&app->status.aside, "waits its turn");
    }
}

static void ask_to_stop(App *app, QuestionKind reason)
{
    app->question = text_format("A command is still running. Stop it and %s?",
                                reason == QUESTION_QUIT ? "quit" : "change the settings");
    app->question_kind = reason;
}

static void stop_job(App *app, QuestionKind reason)
{
    if (reason == QUESTION_QUIT) {
        app->quitting = true;
    } else {
        worker_cancel(&app->foreground.worker);
    }
}

void dispatch_stop_job(App *app, QuestionKind reason)
{
    const Foreground *foreground = &app->foreground;
    bool precious = foreground_is_writing(foreground) ||
                    (foreground->worker.busy &&
                     clock_seconds() - foreground->worker.started > PRECIOUS_SECONDS);
    for (size_t i = 0; reason == QUESTION_QUIT && i < foreground->waiting_count; i++) {
        precious |= foreground->waiting[i].source == FROM_PROMPT;
    }
    (precious ? ask_to_stop : stop_job)(app, reason);
}

static void close_question(App *app)
{
    free(app->question);
    app->question = NULL;
    app->question_kind = QUESTION_COMMAND;
}

void dispatch_job_ended(App *app)
{
    app->quitting |= app->question_kind == QUESTION_QUIT && app->foreground.waiting_count == 0;
    if (app->question_kind == QUESTION_RETRACE) {
        close_question(app);
    }
}

/* The key of the scheme that is set runs it as it is. */
static char *scheme_for_key(const App *app, const char *command)
{
    const State *state = app->state;
    return state->table && text_equal(command, scheme_name(state->scheme.kind))
               ? scoring_command(state)
               : mem_string(command);
}

void dispatch_command(App *app, const char *command)
{
    const Turn turn = sole_command(command)->turn;
    if (turn == TURN_AT_ONCE) {
        run_at_once(app, command);
    } else if (turn == TURN_QUIT) {
        dispatch_stop_job(app, QUESTION_QUIT);
    } else {
        char *full = scheme_for_key(app, command);
        submit(app, full, FROM_KEY);
        free(full);
    }
}

static void key_in_panes(App *app, const Key *key)
{
    const char *command = key_command(app->state, key->name);
    Key second;
    if (command) {
        char *kept = mem_string(command); /* the state that holds it may go meanwhile */
        dispatch_command(app, kept);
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

static void submit_line(App *app, const char *line)
{
    const Turn turn = long_job_runs(app) ? sole_command(line)->turn : TURN_WAIT;
    if (turn == TURN_AT_ONCE) {
        run_at_once(app, line);
    } else if (turn == TURN_QUIT) {
        ask_to_stop(app, QUESTION_QUIT);
    } else if (line[strspn(line, " \t")] != '\0') {
        submit(app, line, FROM_PROMPT);
    }
    if (app->mode == MODE_VALUE) {
        app->mode = MODE_PANES;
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
            submit_line(app, editor_meaning(line));
        } else if (result == PROMPT_ENDED) {
            leave_prompt(app);
            dispatch_stop_job(app, QUESTION_QUIT);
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

static void answer(App *app, bool yes)
{
    if (app->question_kind == QUESTION_COMMAND) {
        worker_answer(&app->foreground.worker, yes);
    } else if (yes) {
        stop_job(app, app->question_kind);
    } else if (app->question_kind == QUESTION_RETRACE) {
        foreground_drop_last_retrace(&app->foreground);
        app->look_ahead = true;
        status_clear(&app->status);
    }
    close_question(app);
}

static void key_for_question(App *app, const Key *key)
{
    if (is_key(key, "y") || is_key(key, "Y") ||
        (app->question_kind == QUESTION_QUIT && is_key(key, "q"))) {
        answer(app, true);
    } else if (is_key(key, "n") || is_key(key, "N") || is_key(key, "Esc") || is_key(key, "Enter")) {
        answer(app, false);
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
        answer(app, false);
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
