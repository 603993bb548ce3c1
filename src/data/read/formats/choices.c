#include "data/read/formats/choices.h"

#include "base/unicode.h"

#include <stdlib.h>

enum { NAME_WIDTH = 120, LIST_BYTES = 600 };

char *choices_list(const Strings *names)
{
    Text list = {0};
    size_t shown = 0;
    for (; shown < names->count && list.length < LIST_BYTES; shown++) {
        const bool last = shown + 1 == names->count;
        char *name = unicode_clip(names->items[shown], NAME_WIDTH);
        text_add(&list, "%s'%s'", shown == 0 ? "" : last ? " and " : ", ", name);
        free(name);
    }
    if (shown < names->count) {
        text_add(&list, " and %s more", number_grouped(names->count - shown).chars);
    }
    text_add(&list, "%s", shown == 0 ? "none" : "");
    return text_take(&list);
}
