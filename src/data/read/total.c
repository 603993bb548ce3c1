#include "data/read/total.h"

#include "data/read/lines.h"
#include "data/read/tokens.h"

#include <strings.h>

typedef struct {
    bool past_label;
    size_t totals;
} Labels;

RowLabel total_label(const char *cell)
{
    static const char *const labels[] = {"total", "totals", "grand total", "sum"};
    if (cell[strspn(cell, "0123456789")] == '\0') {
        return LABEL_NOT_YET;
    }
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (strncasecmp(cell, labels[i], strlen(labels[i])) == 0) {
            const char *rest = cell + strlen(labels[i]);
            rest += strspn(rest, " ");
            if (*rest == '\0' || *rest == '(' || text_equal(rest, ":")) {
                return LABEL_TOTAL;
            }
        }
    }
    return LABEL_OTHER;
}

static void on_field(void *text, size_t length, void *context)
{
    Labels *labels = context;
    if (length > 0 && !labels->past_label) {
        const RowLabel label = total_label(token_trim(text, &length));
        labels->past_label = label != LABEL_NOT_YET;
        labels->totals += label == LABEL_TOTAL;
    }
}

static void on_line_end(int character, void *context)
{
    (void)character;
    ((Labels *)context)->past_label = false;
}

static bool count_totals(const char *text, size_t size, char separator, size_t *count, Error *error)
{
    Labels labels = {0};
    const bool ok =
        tokens_split(text, size, separator, &(TokenSink){on_field, on_line_end, &labels}, error);
    *count = labels.totals;
    return ok;
}

bool total_remove(Chunk *chunk, const FileLayout *layout, size_t *line, Error *error)
{
    const char separator = layout->hints.separator;
    Buffer *text = &chunk->text;
    size_t start = text->size;
    while (start > 0 && !is_line_end(text->bytes[start - 1])) {
        start--;
    }
    size_t in_last_line = 0;
    size_t in_chunk = 0;
    if (layout->total_is_data || layout->width == 1) {
        return true;
    }
    if (!count_totals(text->bytes + start, text->size - start, separator, &in_last_line, error) ||
        (in_last_line && !count_totals(text->bytes, text->size, separator, &in_chunk, error))) {
        return false;
    }
    if (in_chunk == 1) {
        *line = chunk->first_line + chunk->line_count;
        text->size = start;
    }
    return true;
}
