#include "render/page.h"

#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>

enum { OWN = -1, RED = 1, GREEN, BLUE = 4, MAGENTA, CYAN };

StyleLook style_look(Style style)
{
    static const StyleLook looks[STYLE_COUNT] = {
        [STYLE_PLAIN] = {.colour = OWN},
        [STYLE_HEADING] = {.colour = OWN, .bold = true},
        [STYLE_FAINT] = {.colour = OWN, .faint = true},
        [STYLE_NOTE] = {.colour = MAGENTA},
        [STYLE_ERROR] = {.colour = RED, .bold = true},
        [STYLE_TRAIN] = {.colour = CYAN},
        [STYLE_TEST] = {.colour = MAGENTA},
        [STYLE_MODEL] = {.colour = RED, .bold = true},
        [STYLE_TRUTH] = {.colour = GREEN, .bold = true},
        [STYLE_GROUP] = {.colour = CYAN},
        [STYLE_GROUP + 1] = {.colour = MAGENTA},
        [STYLE_GROUP + 2] = {.colour = GREEN},
        [STYLE_GROUP + 3] = {.colour = RED},
        [STYLE_GROUP + 4] = {.colour = BLUE},
        [STYLE_GROUP + 5] = {.colour = OWN}, /* yellow is lost on a light background */
    };
    return looks[style];
}

Line *page_add_line(Page *page)
{
    return PUSH(page->lines, page->count);
}

/* Takes over `printable`. */
static void add_span(Line *line, Style style, char *printable)
{
    Span *last = line->span_count > 0 ? &line->spans[line->span_count - 1] : NULL;
    if (*printable == '\0') {
        free(printable);
    } else if (last && last->style == style) {
        char *joined = text_format("%s%s", last->text, printable);
        free(last->text);
        free(printable);
        last->text = joined;
    } else {
        *(Span *)PUSH(line->spans, line->span_count) = (Span){printable, style};
    }
}

void line_add(Line *line, Style style, const char *text)
{
    add_span(line, style, unicode_printable(text));
}

void line_pad(Line *line, size_t cells)
{
    add_span(line, STYLE_PLAIN, text_format("%*s", (int)cells, ""));
}

/* Appends at most `width` cells of text, and returns how many that was. */
static size_t line_add_clipped(Line *line, Style style, const char *text, size_t width)
{
    char *clipped = unicode_clip(text, width);
    const size_t used = unicode_width(clipped);
    add_span(line, style, clipped);
    return used;
}

void line_trim(Line *line)
{
    while (line->span_count > 0) {
        char *text = line->spans[line->span_count - 1].text;
        size_t length = strlen(text);
        while (length > 0 && text[length - 1] == ' ') {
            text[--length] = '\0';
        }
        if (length > 0) {
            return;
        }
        free(text);
        line->span_count--;
    }
}

char *wrap_next(const char **text, size_t width)
{
    const char *start = *text;
    const char *end = start;
    const char *blank = NULL;
    for (size_t used = 0; *end != '\0';) {
        if (*end == ' ' && end > start && end[-1] != ' ') {
            blank = end;
        }
        const char *next = end;
        used += (size_t)unicode_next(&next).width;
        if (used > width && end > start) {
            end = blank ? blank : end;
            break;
        }
        end = next;
    }
    *text = end + strspn(end, " ");
    return mem_substring(start, (size_t)(end - start));
}

static void write_span(const Span *span, bool colour, FILE *stream)
{
    if (!colour || span->style == STYLE_PLAIN) {
        fputs(span->text, stream);
        return;
    }
    const StyleLook look = style_look(span->style);
    fprintf(stream, "\033[%d%s%sm%s\033[0m", look.colour == OWN ? 39 : 30 + look.colour,
            look.bold ? ";1" : "", look.faint ? ";2" : "", span->text);
}

void page_write(const Page *page, bool colour, FILE *stream)
{
    for (size_t i = 0; i < page->count; i++) {
        for (size_t j = 0; j < page->lines[i].span_count; j++) {
            write_span(&page->lines[i].spans[j], colour, stream);
        }
        fputc('\n', stream);
    }
}

void page_free(Page *page)
{
    for (size_t i = 0; i < page->count; i++) {
        for (size_t j = 0; j < page->lines[i].span_count; j++) {
            free(page->lines[i].spans[j].text);
        }
        free(page->lines[i].spans);
    }
    free(page->lines);
    *page = (Page){0};
}

/* Later lines hang under the text, clear of its lead and its own indent. */
static void add_wrapped(Page *page, const char *lead, const char *text, Style style, size_t width)
{
    const size_t blanks = strspn(text, " ");
    const size_t indent = MIN(strlen(lead) + blanks, width / 2);
    text += blanks;
    do {
        Line *line = page_add_line(page);
        line_pad(line, indent - line_add_clipped(line, style, lead, indent));
        char *piece = wrap_next(&text, width - indent);
        line_add(line, style, piece);
        line_trim(line);
        free(piece);
        lead = "";
    } while (*text != '\0');
}

void render_sentence(Page *page, const char *text, Style style, const Layout *layout)
{
    const char *bullet = text_starts_with(text, "* ") ? "* " : "";
    add_wrapped(page, bullet, text + strlen(bullet), style, layout->width);
}

void render_notes(Page *page, const Report *report, const Layout *layout)
{
    for (size_t i = 0; i < report->notes.count; i++) {
        add_wrapped(page, "note: ", report->notes.items[i], STYLE_NOTE, layout->width);
    }
    if (report->error.kind != ERROR_NONE) {
        add_wrapped(page, "error: ", report->error.message, STYLE_ERROR, layout->width);
    }
}
