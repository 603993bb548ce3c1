/* A place in a list that may be longer than its pane. */
#pragma once

#include "command/screen/view.h"

typedef struct {
    size_t at, top;
    size_t height; /* as last drawn */
} Cursor;

/* Where a motion (up, down, a page, first, last) leads from `at`, among `count` places. */
size_t cursor_step(size_t at, size_t count, size_t page, ViewAction motion);

/* Keeps the cursor within the list and in view. */
void cursor_fit(Cursor *cursor, size_t count, int height);

/* Looks for `wanted`, ignoring case, in the labels of places `from` on (or back), wrapping round.
 */
typedef void Labeller(const void *list, size_t index, Text *label);
bool cursor_search(const void *list, Labeller *labeller, size_t count, const char *wanted,
                   size_t from, int direction, size_t *found);
