/* The terminal under curses: taking it, and giving it back on every way out. */
#pragma once

#include "base/error.h"

/* Makes characters UTF-8 where the locale is missing or plain C. Returns whether the user's own
 * locale was UTF-8, and so whether the terminal can be trusted with line-drawing characters. */
bool terminal_choose_locale(void);

/* Takes the terminal. False if there is none, or it cannot move its cursor. */
bool terminal_open(void);
void terminal_close(void);

/* Around a suspension. */
void terminal_enter(void);
void terminal_leave(void);

int terminal_descriptor(void);
void terminal_fit_size(void);
