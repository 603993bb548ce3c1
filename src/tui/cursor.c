#include "tui/cursor.h"

#include "base/text.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>

size_t cursor_step(size_t at, size_t count, size_t page, ViewAction motion)
{
    const size_t last = count ? count - 1 : 0;
    const size_t stride = motion == VIEW_PAGE_UP || motion == VIEW_PAGE_DOWN ? MAX(page, 1) : 1;
    switch (motion) {
    case VIEW_UP:
    case VIEW_PAGE_UP:
        return MIN(at - MIN(at, stride), last);
    case VIEW_DOWN:
    case VIEW_PAGE_DOWN:
        return MIN(at + stride, last);
    case VIEW_FIRST:
        return 0;
    default:
        return last;
    }
}

void cursor_fit(Cursor *cursor, size_t count, int height)
{
    cursor->height = (size_t)MAX(height, 1);
    cursor->at = MIN(cursor->at, count ? count - 1 : 0);
    if (cursor->at >= cursor->top + cursor->height) {
        cursor->top = cursor->at + 1 - cursor->height;
    }
    cursor->top = MIN(MIN(cursor->top, cursor->at), count - MIN(count, cursor->height));
}

static bool contains(const char *label, const char *folded)
{
    if (text_is_ascii(label)) {
        return strcasestr(label, folded) != NULL;
    }
    char *plain = unicode_fold(label);
    const bool found = strstr(plain, folded) != NULL;
    free(plain);
    return found;
}

bool cursor_search(const void *list, Labeller *labeller, size_t count, const char *wanted,
                   size_t from, int direction, size_t *found)
{
    char *folded = unicode_fold(wanted);
    bool any = false;
    for (size_t i = 0; i < count && !any; i++) {
        const size_t index = (from + (direction < 0 ? count - i : i)) % count;
        Text label = {0};
        labeller(list, index, &label);
        any = contains(text_chars(&label), folded);
        *found = any ? index : *found;
        text_free(&label);
    }
    free(folded);
    return any;
}
