/* The screen's own state. Only the event loop's thread touches it, and that thread never computes:
 * it draws from finished states and reports. */
#pragma once

#include "command/selection.h"
#include "tui/foreground.h"
#include "tui/input.h"
#include "tui/live.h"
#include "tui/pager.h"
#include "tui/pane.h"
#include "tui/progress.h"
#include "tui/status.h"
#include "tui/survey.h"

/* Where keys go. */
typedef enum { MODE_PANES, MODE_PROMPT, MODE_VALUE /* the prompt, once */, MODE_SEARCH } Mode;

/* Who asks: the running command, or a key that would stop it. */
typedef enum { QUESTION_COMMAND, QUESTION_QUIT, QUESTION_RETRACE } QuestionKind;

typedef struct {
    Report *report;
    size_t items; /* cells and points, as a measure of its memory */
    size_t line;  /* where it starts in the pane's page */
} LogEntry;

typedef struct {
    LogEntry *entries;
    size_t count, rendered;
    size_t opening; /* 1 + the entry to scroll to, or 0 */
    bool at_top;    /* it is to start the pane, however short it is */
} Log;

typedef struct {
    char *label, *about, *command;
} Opening;

typedef enum { SORT_FILE, SORT_ASSOCIATION, SORT_NAME, SORT_COUNT } FeatureSort;

struct App {
    Workspace *workspace;
    Foreground foreground;
    Live live;
    Survey survey;

    State *state;    /* the settings on show */
    ColumnUse *uses; /* [column], of that state */
    bool ahead;      /* they include changes that still wait behind a long job */
    bool look_ahead; /* there are more of those to show */
    bool retracing;  /* one of them is an undo or redo that the job is in the way of */
    bool keyed;      /* a key was pressed since the running job began */
    size_t outputs;  /* reports of the running request that needed more than the status line */
    size_t first_output;
    size_t dropped; /* requests that Ctrl-C threw away */
    bool comparing; /* the comparison is still growing */

    PaneId focus, tab;
    PaneId covered;      /* the focus under the help or the start list */
    bool showing_output; /* the Log came up by itself, in place of the next two */
    PaneId former_focus, former_tab;
    bool row_came_from_log;
    bool zoomed;
    bool scores_in_sight; /* in the frame that is being drawn */
    Cursor cursors[PANE_COUNT];
    Pager pagers[PANE_COUNT];
    Pager plots[SLOT_COUNT];
    FeatureSort feature_sort;
    size_t *feature_order; /* [line of the list]: its column */
    size_t feature_count;
    size_t data_column, data_left;
    size_t wanted_row; /* 1 + the table row that the Data tab is to move to, or 0 */
    char *plot_command, *curve_command; /* the user's choice, or NULL */
    Result comparison;                  /* the last */
    Log log;
    Opening *openings;
    size_t opening_count;
    char *remedy;    /* the last report's action */
    char *requested; /* by a pane's hook */

    Mode mode;
    Text search;
    char *question; /* waiting for y or n */
    QuestionKind question_kind;
    Status status;
    Pace pace;

    bool fine_lines;
    bool quitting;
};

/* app.c */

/* The pane that keys go to. Without a table, most panes give way to the start list. */
PaneId app_focused(const App *app);

/* The worker whose progress is on show, or NULL. */
const Worker *app_slow_worker(const App *app);

/* For a pane's `choose` or `sideways`: a command to run once that returns. NULL is none. */
void app_request(App *app, const char *command);

/* The command that scores a state that has a table. The caller frees it. */
char *scoring_command(const State *state);

/* The look of a list's line, whose background it draws. */
attr_t list_line_look(const App *app, PaneId pane, size_t index, int y, Rect inside);

/* focus.c */

void focus_pane(App *app, PaneId pane);
void focus_output(App *app, size_t log_entry);
void focus_leave_output(App *app);

/* question.c */

void question_ask_to_stop(App *app, QuestionKind reason);
void question_answer(App *app, bool yes);

/* Stops the running command in order to quit or retrace; asks first if much would be lost. */
void question_stop_job(App *app, QuestionKind reason);

/* The command has ended, so a question about stopping it needs no answer. */
void question_job_ended(App *app);

/* layout.c */

typedef struct {
    Rect panes[PANE_COUNT]; /* the inside of each; of no width if it is out of sight */
    Rect status;
    int prompt_line, hint_line; /* -1 where the screen is too small for it */
} Arrangement;

Arrangement layout_arrange(const App *app);

/* frame.c */

void frame_draw(App *app);

/* hints.c */

void hints_draw(const App *app, int y);

/* dispatch.c */

void dispatch_key(App *app, const Key *key);
void dispatch_interrupt(App *app);

/* actions.c */

/* Runs a command for a key: at once if it only moves about the screen, else in its turn. */
void action_run_key(App *app, const char *command);
void action_run_line(App *app, const char *line); /* the same, from the prompt */
void action_perform(App *app, const ViewRequest *request);
bool action_search(App *app, int direction, bool again);

/* results.c */

void results_adopt_state(App *app, const State *state);

/* Takes the workers' mail. Returns whether there was any. */
bool results_collect(App *app);

/* schedule.c */

/* Starts whatever work is due, and cancels what is no longer wanted. */
void schedule_work(App *app);

/* Stops a long job that an undo or redo waits behind, or asks to. Returns whether it did. */
bool schedule_make_way(App *app);

/* Whether the running command began so lately that it may be about to end. */
bool schedule_is_brief(const App *app);
bool schedule_is_starting_up(const App *app);

/* panes/ */

/* Draws a slot's report, or only its plot; or else why there is none. */
void result_draw_report(App *app, Slot slot, PaneId pane, Rect inside);
void result_draw_plot(App *app, Slot slot, Rect inside, bool titled);
bool result_draw_absence(App *app, Slot slot, Rect inside);
bool result_mark_stale(const App *app, Slot slot, Rect inside); /* returns whether it is */
Layout result_layout(const App *app, Rect inside);

/* Orders the feature list afresh, for other columns or a finished survey. */
void features_arrange(App *app);
void features_sort_next(App *app);
Labeller column_label; /* by position in the table */

typedef struct {
    Rect areas[SLOT_COUNT];
} FitAreas;

FitAreas fit_arrange(const App *app, Rect inside);
char *fit_plot_command(const App *app, Slot slot);
void fit_choose_kind(App *app, int direction);
void fit_choose_column(App *app, size_t column);

int scores_lines(const App *app); /* about how many the whole report takes */
void scores_describe_change(const Result *before, const Result *now, Text *text);

void log_add(App *app, Report *report);
void log_free(Log *log);

void start_list(App *app);
void start_free(App *app);
