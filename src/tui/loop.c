#include "tui/loop.h"

#include "tui/app.h"
#include "tui/prompt.h"
#include "tui/signals.h"
#include "tui/terminal.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* A frame waits this long for results that are about to come, so that nothing flickers. */
#define FRAME_PATIENCE 0.02
#define STARTUP_PATIENCE 0.25
#define PROGRESS_TICK 0.1
#define BRIEF_TICK 0.005

typedef struct {
    App app;
    Keyboard input;
    double opened, last_byte, last_frame;
    double changed; /* when the screen first fell behind the app; 0 if it has not */
    bool keys_held;
} Loop;

static void note_change(Loop *loop)
{
    loop->changed = loop->changed > 0 ? loop->changed : clock_seconds();
}

static void suspend(void)
{
    terminal_leave();
    signals_suspend();
    terminal_enter();
}

static void take_signals(Loop *loop)
{
    signals_drain();
    loop->app.quitting |= signals_ending() != 0;
    if (signals_take(SIGINT)) {
        dispatch_interrupt(&loop->app);
        note_change(loop);
    }
    if (signals_take(SIGTSTP)) {
        suspend();
    }
    const bool continued = signals_take(SIGCONT);
    if (signals_take(SIGWINCH) || continued) {
        terminal_enter();
        note_change(loop);
    }
}

/* A key acts on what the keys before it did, so it waits a moment for a quick command to end. */
static bool holds_keys(const Loop *loop)
{
    const App *app = &loop->app;
    return schedule_is_brief(app) ||
           (schedule_is_starting_up(app) && clock_seconds() - loop->opened < STARTUP_PATIENCE);
}

static void take_keys(Loop *loop)
{
    App *app = &loop->app;
    const bool stalled = clock_seconds() - loop->last_byte >= input_patience(&loop->input);
    Key key;
    while (!app->quitting && !(loop->keys_held = holds_keys(loop)) &&
           input_next(&loop->input, stalled, &key)) {
        if (text_equal(key.name, "Ctrl-Z")) {
            suspend();
        } else {
            dispatch_key(app, &key);
        }
        if (app->foreground.waiting_count > 0) {
            schedule_work(app);
        }
        note_change(loop);
    }
}

static bool is_working(const App *app)
{
    return (app->foreground.worker.busy && !app->question) || app->live.worker.busy;
}

static void draw_if_due(Loop *loop)
{
    App *app = &loop->app;
    const double now = clock_seconds();
    const Worker *live = &app->live.worker;
    const bool scores_near = live->busy && now - live->started < FRAME_PATIENCE &&
                             !live_is_fresh(&app->live, SLOT_SCORES, app->state);
    const bool news_near = schedule_is_brief(app) || scores_near;
    const bool changed = loop->changed > 0 && !(news_near && now - loop->changed < FRAME_PATIENCE);
    if (changed || (app_slow_worker(app) && now - loop->last_frame >= PROGRESS_TICK)) {
        frame_draw(app);
        loop->changed = 0;
        loop->last_frame = now;
    }
}

/* With nothing to do it is for ever, so that an idle screen costs nothing. */
static int milliseconds_to_wait(const Loop *loop)
{
    double seconds = is_working(&loop->app) ? PROGRESS_TICK : INFINITY;
    if (loop->changed > 0 || loop->keys_held || schedule_is_brief(&loop->app)) {
        seconds = BRIEF_TICK;
    } else if (input_patience(&loop->input) > 0) {
        seconds = fmin(seconds, loop->last_byte + input_patience(&loop->input) - clock_seconds());
    }
    return isinf(seconds) ? -1 : (int)ceil(fmax(seconds, 0) * 1000);
}

static void wait_for_events(Loop *loop)
{
    struct pollfd sources[] = {{.fd = terminal_descriptor(), .events = POLLIN},
                               {.fd = signals_descriptor(), .events = POLLIN}};
    if (poll(sources, COUNT_OF(sources), milliseconds_to_wait(loop)) <= 0 || !sources[0].revents) {
        return;
    }
    char bytes[4096];
    const ssize_t count = read(sources[0].fd, bytes, sizeof bytes);
    if (count > 0) {
        input_feed(&loop->input, bytes, (size_t)count);
        loop->last_byte = clock_seconds();
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        loop->app.quitting = true; /* a hang-up */
    }
}

static void run(Loop *loop)
{
    App *app = &loop->app;
    note_change(loop);
    while (!app->quitting) {
        take_signals(loop);
        const bool news = results_collect(app);
        if (schedule_make_way(app) || news) {
            note_change(loop);
        }
        if (app->foreground.waiting_count > 0) {
            schedule_work(app);
        }
        take_keys(loop);
        schedule_work(app);
        if (!app->quitting) {
            draw_if_due(loop);
            wait_for_events(loop);
        }
    }
}

static void free_app(App *app)
{
    for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
        pager_free(&app->pagers[pane]);
    }
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        pager_free(&app->plots[slot]);
    }
    foreground_free(&app->foreground);
    live_free(&app->live);
    survey_free(&app->survey);
    log_free(&app->log);
    start_free(app);
    status_clear(&app->status);
    result_clear(&app->comparison);
    state_release(app->state);
    text_free(&app->search);
    free(app->uses);
    free(app->feature_order);
    free(app->plot_command);
    free(app->curve_command);
    free(app->remedy);
    free(app->question);
}

static void start_app(App *app, const TuiSetup *setup, Report *resumed)
{
    State *state = workspace_state(setup->workspace);
    results_adopt_state(app, state);
    state_release(state);
    start_list(app);
    if (resumed) {
        log_add(app, resumed);
        status_show_report(&app->status, resumed, true);
    }
    for (size_t i = 0; i < setup->startup.count; i++) {
        foreground_submit(&app->foreground, setup->startup.items[i], FROM_STARTUP, NULL);
    }
}

bool loop_run(const TuiSetup *setup, Report *resumed, bool fine_lines, Error *error)
{
    Loop *loop = mem_small(1, sizeof *loop);
    App *app = &loop->app;
    app->workspace = app->foreground.workspace = setup->workspace;
    app->tab = PANE_FIT;
    app->fine_lines = fine_lines;
    loop->opened = clock_seconds();

    Worker *const workers[] = {&app->foreground.worker, &app->live.worker, &app->survey.worker};
    size_t opened = 0;
    while (opened < COUNT_OF(workers) && worker_open(workers[opened], setup->runner, error)) {
        opened++;
    }
    if (opened == COUNT_OF(workers)) {
        prompt_open(setup->workspace);
        start_app(app, setup, resumed);
        run(loop);
        prompt_close();
    }
    terminal_close();
    for (size_t i = 0; i < opened; i++) {
        worker_cancel(workers[i]);
    }
    for (size_t i = 0; i < opened; i++) {
        if (!worker_close(workers[i])) {
            /* It is reading a pipe or inside LAPACK, and still uses the workspace. */
            _exit(signals_ending() ? EXIT_BY_SIGNAL + signals_ending() : EXIT_SUCCESS);
        }
    }
    free_app(app);
    input_free(&loop->input);
    free(loop);
    return opened == COUNT_OF(workers);
}
