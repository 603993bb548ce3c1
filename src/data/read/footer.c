#include "data/read/footer.h"

#include "data/read/lines.h"

#include <stdlib.h>

enum { LONGEST_FOOTER = 64 << 20 };

typedef struct {
    Source source;
    size_t lines;
    Strings *notes;
    Buffer held;
    size_t line; /* of its first byte */
} Footer;

static size_t content_size(const Buffer *text)
{
    size_t size = text->size;
    while (size > 0 && text->bytes[size - 1] && strchr(" \t\r\n,;\x1a", text->bytes[size - 1])) {
        size--;
    }
    return size;
}

static bool pass_all_but_the_end(Source *source, Buffer *text, Error *error)
{
    Footer *footer = (Footer *)source;
    Buffer *held = &footer->held;
    size_t size = 0;
    size_t cut = 0;
    while (cut == 0 && !source->drained) {
        if (held->size > LONGEST_FOOTER) {
            return FAIL(error,
                        "the lines of footer= are longer than the limit of 64 MiB; give fewer");
        }
        /* Doubling keeps the search for line ends linear. */
        for (const size_t enough = 2 * held->size; held->size <= enough && !source->drained;) {
            if (!source_read(source->inner, held, error)) {
                return false;
            }
            source->drained = source_ended(source->inner);
        }
        size = content_size(held);
        cut = (size_t)(lines_back(held->bytes, held->bytes + size, footer->lines) - held->bytes);
    }
    footer->line += lines_count(held->bytes, cut);
    if (source->drained) {
        /* Decoding ends at a fault, which must not be taken for the footer. */
        if (!lines_check_text(held->bytes + cut, size - cut, footer->line, error)) {
            return false;
        }
        const size_t last = footer->line + lines_count(held->bytes + cut, size - cut);
        strings_add(footer->notes, "skipped %s, by footer=", lines_named(footer->line, last).chars);
    }
    if (!buffer_add(text, held->bytes, cut, error)) {
        return false;
    }
    buffer_drop(held, cut);
    source->progress = source_progress(source->inner, held->size);
    return true;
}

static void release_footer(Source *source)
{
    free(((Footer *)source)->held.bytes);
}

Source *footer_open(Source *inner, size_t lines, Strings *notes)
{
    static const SourceType type = {pass_all_but_the_end, release_footer};
    Footer *footer = source_new(&type, sizeof *footer, inner);
    footer->lines = lines;
    footer->notes = notes;
    footer->line = 1;
    return &footer->source;
}
