#include "tui/status.h"

#include "base/unicode.h"

#include <string.h>

enum { GAP = 3 };

void status_clear(Status *status)
{
    text_free(&status->echo);
    text_free(&status->message);
    text_free(&status->score);
    text_free(&status->aside);
    strings_free(&status->notes);
    *status = (Status){0};
}

void status_say(Status *status, Style style, const char *format, ...)
{
    status_clear(status);
    status->style = style;
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&status->message, format, arguments);
    va_end(arguments);
}

void status_show_report(Status *status, const Report *report, bool with_notes)
{
    if (report->error.kind == ERROR_CANCELLED) {
        status_say(status, STYLE_NOTE, "stopped");
    } else if (report->error.kind != ERROR_NONE) {
        status_say(status, STYLE_ERROR, "error: %s", report->error.message);
    } else {
        const char *headline = report_headline(report);
        status_say(status, STYLE_PLAIN, "%s", headline ? headline : "");
        status_set_time(status, report->seconds);
    }
    const Value *equivalent = report_find_field(report, "equivalent");
    text_add(&status->echo, "%s", equivalent ? equivalent->text : report->statement);
    if (text_equal(text_chars(&status->echo), text_chars(&status->message))) {
        text_free(&status->message);
    }
    if (with_notes) {
        status->notes = strings_copy(&report->notes);
    }
}

void status_set_time(Status *status, double seconds)
{
    text_free(&status->aside);
    text_add(&status->aside, "%s", number_duration(seconds).chars);
}

static int part_width(const Text *text)
{
    return text->length ? (int)unicode_width(text->chars) + GAP : 0;
}

/* A message that does not fit beside the command gets lines of its own, unless a score tells more.
 */
static bool message_fits(const Status *status, int width)
{
    const int time = status->echo.length ? part_width(&status->aside) : 0;
    return part_width(&status->echo) + part_width(&status->message) + part_width(&status->score) +
               time - GAP <=
           width - 2;
}

static bool has_first_line(const Status *status, int width)
{
    return !status->message.length || message_fits(status, width) || status->score.length ||
           status->asked > 0 ||
           (status->style == STYLE_PLAIN && (!status->echo.length || status->notes.count));
}

static Page further_lines(const Status *status, int width)
{
    const Layout layout = {.width = (size_t)MAX(width - 2, 8)};
    Page page = {0};
    if (!has_first_line(status, width)) {
        render_sentence(&page, text_chars(&status->message), status->style, &layout);
    }
    render_notes(&page, &(Report){.notes = status->notes}, &layout);
    return page;
}

int status_height(const Status *status, int width, int most)
{
    Page page = further_lines(status, width);
    const size_t lines = page.count + has_first_line(status, width);
    page_free(&page);
    return (int)MAX(MIN(lines, (size_t)most), 1);
}

static int draw_part(int y, int x, int right, const Text *text, attr_t look)
{
    return text->length ? x + draw_text(y, x, right - x, text->chars, look) + GAP : x;
}

/* A sentence that is too long reads better without its closing parenthesis or clause than cut
 * short. */
static void add_fitted(Text *text, const char *sentence, int width)
{
    const size_t length = strlen(sentence);
    const char *tail = (int)unicode_width(sentence) > MAX(width, 0)
                           ? strrchr(sentence, sentence[length - 1] == ')' ? '(' : ';')
                           : NULL;
    text_add_bytes(text, sentence, tail ? (size_t)(tail - sentence) : length);
}

static void draw_first_line(const Status *status, int y, int width)
{
    const int right = width - 1;
    const int kept = part_width(&status->score);
    const bool fits = message_fits(status, width);
    const bool message_alone =
        !fits && status->message.length && !status->score.length && status->asked == 0;
    int x = 1;
    if (!message_alone) {
        x = draw_part(y, x, MAX(right - kept, MIN(right, 24)), &status->echo, A_BOLD);
    }
    if (fits || message_alone) {
        Text message = {0};
        add_fitted(&message, text_chars(&status->message), right - x);
        x = draw_part(y, x, right, &message, draw_style(status->style));
        text_free(&message);
    }
    x = draw_part(y, x, right, &status->score, A_NORMAL);
    if (x + part_width(&status->aside) - GAP <= right) {
        draw_right(y, x, right - x, text_chars(&status->aside), A_DIM);
    }
}

void status_draw(const Status *status, Rect area)
{
    const int first = has_first_line(status, area.width);
    if (first) {
        draw_first_line(status, area.top, area.width);
    }
    Page page = further_lines(status, area.width);
    for (int i = 0; i < area.height - first && (size_t)i < page.count; i++) {
        draw_line(area.top + first + i, 1, area.width - 1, &page.lines[i], 0, A_NORMAL);
    }
    if (page.count + (size_t)first > (size_t)area.height) {
        draw_right(area.top + area.height - 1, 0, area.width, "... more in the Log tab ", A_BOLD);
    }
    page_free(&page);
}
