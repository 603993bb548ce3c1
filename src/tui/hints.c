/* The bottom line: the keys that matter where the focus is. */
#include "tui/app.h"
#include "tui/prompt.h"

#include <stdlib.h>
#include <string.h>

/* A hint is a key, a colon and what it does; two blanks part the hints. */
static int hint_length(const char *hint)
{
    const char *end = strstr(hint, "  ");
    return end ? (int)(end - hint) : (int)strlen(hint);
}

/* Takes from *hints as many as fit in `room`. The caller frees them. */
static char *take_fitting(const char **hints, int room)
{
    Text taken = {0};
    while (*(*hints += strspn(*hints, " ")) && (int)taken.length + hint_length(*hints) <= room) {
        text_add(&taken, "%.*s  ", hint_length(*hints), *hints);
        *hints += hint_length(*hints);
    }
    return text_take(&taken);
}

/* Returns the next x. */
static int draw_hints(int y, int x, const char *hints, attr_t look)
{
    char *fitting = take_fitting(&hints, COLS - x);
    for (const char *hint = fitting; *hint; hint += hint_length(hint) + 2) {
        const int length = hint_length(hint);
        const int key = 1 + (int)strcspn(hint + 1, ":");
        draw_format(y, x, key, (look ? look : A_BOLD) | draw_accent(), "%.*s", key, hint);
        draw_format(y, x + key + 1, length, look, "%.*s", length - key - 1, hint + key + 1);
        x += length + 2;
    }
    free(fitting);
    return x;
}

static const char *offer_hint(const App *app)
{
    const Report *comparison = app->comparison.report;
    return !app->remedy                                                ? ""
           : comparison && text_equal(comparison->action, app->remedy) ? "A:adopt the simplest"
                                                                       : "A:apply the remedy";
}

/* The most useful first. */
static char *pane_hints(const App *app)
{
    const PaneId focus = app_focused(app);
    const Pane *pane = panes[focus];
    if (!app->state->table || focus >= PANE_START) {
        return mem_string(pane->hints);
    }
    return text_format("%s  Tab:pane  %s  <>:complexity  H B K:evaluate  %s  [ ]:tab  C:compare  "
                       "M:auto  D:diagnose  T:tune  u:undo",
                       offer_hint(app), pane->hints, pane->more_hints ? pane->more_hints : "");
}

/* Those that do not fit go at the right of the line above, while the prompt is empty. */
static void draw_for_panes(const App *app, int y)
{
    static const char always[] = "::prompt  ?:help  q:quit";
    enum { PROMPT_ROOM = 18 };
    char *hints = pane_hints(app);
    const char *rest = hints;
    char *first = take_fitting(&rest, COLS - 3 - (int)strlen(always));
    char *second = take_fitting(&rest, *prompt_view().line ? 0 : COLS - PROMPT_ROOM);
    draw_hints(y, draw_hints(y, 1, first, A_NORMAL), always, A_NORMAL);
    draw_hints(y - 1, COLS + 1 - (int)strlen(second), second, A_DIM);
    free(second);
    free(first);
    free(hints);
}

void hints_draw(const App *app, int y)
{
    if (app->question) {
        draw_hints(y, 1, "y:yes  n:no", A_NORMAL);
    } else if (app->mode == MODE_SEARCH) {
        draw_hints(y, 1, "Enter:done  Down Up:next and previous match  Esc:leave", A_NORMAL);
    } else if (app->mode != MODE_PANES) {
        draw_hints(y, 1, "Esc:panes  Tab:complete  Ctrl-R:history  PgUp PgDn:scroll  help:commands",
                   A_NORMAL);
    } else {
        draw_for_panes(app, y);
    }
}
