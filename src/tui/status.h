/* The status line: the last command, what came of it, and how long that took. */
#pragma once

#include "tui/draw.h"

/* Start from {0}. */
typedef struct {
    Text echo, message, score;
    Style style;   /* of the message */
    Strings notes; /* on lines of their own */
    Text aside;    /* at the right, if it fits */
    double asked;  /* while not 0, a score and the time since then are still to come */
} Status;

void status_clear(Status *status);

/* Replaces everything. */
void status_say(Status *status, Style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Shows a report's command, then its error or headline, with its notes if they are wanted. */
void status_show_report(Status *status, const Report *report, bool with_notes);

void status_set_time(Status *status, double seconds);

/* One line, or up to `most` for a long message and notes. */
int status_height(const Status *status, int width, int most);
void status_draw(const Status *status, Rect area);
