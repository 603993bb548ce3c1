/* Rendered lines in a pane: they scroll, and those with an action can be chosen. */
#pragma once

#include "command/screen/view.h"
#include "tui/draw.h"

/* Start from {0}. */
typedef struct {
    Page page;
    Report *source; /* what the page was rendered from, if it was one report */
    Layout layout;
    size_t top, left;
    size_t reach;   /* this line can come to the top, even if little follows it */
    size_t chosen;  /* a line with an action, if it is in view */
    size_t matched; /* 1 + the line that a search found, or 0 */
    size_t height;  /* as last drawn */
} Pager;

/* Empties the page, keeping the place, unless it already shows this. Returns whether it did. */
bool pager_renew(Pager *pager, Report *source, const Layout *layout);

/* Appends a report and its notes; of a huge table, only the first rows. The block that `goes_last`,
 * which may be NULL, is moved to the end. */
void pager_add_report(Pager *pager, const Report *report, bool (*goes_last)(const Block *));
void pager_add_line(Pager *pager, const char *text, Style style);

void pager_draw(Pager *pager, Rect inside, bool focused, bool stale, bool fine);
void pager_move(Pager *pager, ViewAction motion);
bool pager_search(Pager *pager, const char *wanted, int direction, bool again);

/* The chosen line's command, or NULL. */
const char *pager_action(const Pager *pager);
void pager_free(Pager *pager);
