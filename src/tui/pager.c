#include "tui/pager.h"

#include "base/unicode.h"
#include "tui/cursor.h"

#include <stdlib.h>

enum { SHOWN_CELL_LIMIT = 20000, SIDEWAYS_STEP = 8 };

static bool same_layout(const Layout *a, const Layout *b)
{
    return a->width == b->width && a->plot_height == b->plot_height && a->braille == b->braille &&
           a->untitled == b->untitled;
}

bool pager_renew(Pager *pager, Report *source, const Layout *layout)
{
    if (pager->source == source && same_layout(&pager->layout, layout)) {
        return false;
    }
    page_free(&pager->page);
    Report *former = pager->source;
    pager->source = source ? report_retain(source) : NULL;
    report_release(former);
    pager->layout = *layout;
    pager->matched = pager->reach = 0;
    return true;
}

void pager_add_report(Pager *pager, const Report *report, bool (*goes_last)(const Block *))
{
    Report brief = {.command = report->command,
                    .statement = report->statement,
                    .blocks = mem_small(report->block_count + 1, sizeof(Block)),
                    .block_count = report->block_count};
    Grid *grids = mem_small(report->block_count + 1, sizeof *grids);
    for (size_t i = 0; i < report->block_count; i++) {
        const Grid *grid = report->blocks[i].grid;
        brief.blocks[i] = report->blocks[i];
        if (report->blocks[i].kind == BLOCK_GRID && !grid->text_rows &&
            grid->rows * grid->column_count > SHOWN_CELL_LIMIT) {
            grids[i] = *grid;
            grids[i].text_rows = MAX(SHOWN_CELL_LIMIT / grid->column_count, 1);
            brief.blocks[i].grid = &grids[i];
        }
    }
    for (size_t i = 0; goes_last && i + 1 < brief.block_count; i++) {
        const Block block = brief.blocks[i];
        if (goes_last(&block)) {
            brief.blocks[i] = brief.blocks[i + 1];
            brief.blocks[i + 1] = block;
        }
    }
    render_report(&pager->page, &brief, &pager->layout);
    render_notes(&pager->page, report, &pager->layout);
    free(grids);
    free(brief.blocks);
}

void pager_add_line(Pager *pager, const char *text, Style style)
{
    if (*text) {
        render_sentence(&pager->page, text, style, &pager->layout);
    } else {
        PUSH(pager->page.lines, pager->page.count);
    }
}

static bool in_view(const Pager *pager, size_t line)
{
    return line >= pager->top && line < MIN(pager->top + pager->height, pager->page.count);
}

static bool has_action(const Pager *pager, size_t line)
{
    const char *action = in_view(pager, line) ? pager->page.lines[line].action : NULL;
    return action && *action;
}

/* Moves the choice to the next line in view that has an action, from `from` on. */
static bool choose_next(Pager *pager, size_t from, int direction)
{
    for (size_t line = from; in_view(pager, line); line += (size_t)direction) {
        if (has_action(pager, line)) {
            pager->chosen = line;
            return true;
        }
    }
    return false;
}

static size_t last_top(const Pager *pager)
{
    return MAX(pager->page.count - MIN(pager->page.count, pager->height), pager->reach);
}

static void settle(Pager *pager)
{
    pager->top = MIN(pager->top, last_top(pager));
    if (!has_action(pager, pager->chosen)) {
        choose_next(pager, pager->top, 1);
    }
}

void pager_draw(Pager *pager, Rect inside, bool focused, bool stale, bool fine)
{
    pager->height = (size_t)MAX(inside.height, 0);
    settle(pager);
    const int margin = (size_t)inside.width > pager->layout.width;
    for (size_t line = pager->top; in_view(pager, line); line++) {
        const int y = inside.top + (int)(line - pager->top);
        attr_t look = stale ? A_DIM : A_NORMAL;
        if (focused && line == pager->chosen && has_action(pager, line)) {
            look = A_REVERSE;
            draw_fill(y, inside.left, inside.width, look);
        } else if (focused && line + 1 == pager->matched) {
            look = A_BOLD | A_UNDERLINE;
        }
        draw_line(y, inside.left + margin, inside.width - margin, &pager->page.lines[line],
                  pager->left, look);
    }
    draw_scrollbar(inside, pager->top, last_top(pager) + pager->height, focused, fine);
}

static void line_label(const void *list, size_t index, Text *label)
{
    const Line *line = &((const Page *)list)->lines[index];
    for (size_t i = 0; i < line->span_count; i++) {
        text_add(label, "%s", line->spans[i].text);
    }
}

static bool passes_right_edge(const Pager *pager)
{
    bool passes = false;
    for (size_t line = pager->top; in_view(pager, line) && !passes; line++) {
        Text text = {0};
        line_label(&pager->page, line, &text);
        passes = unicode_width(text_chars(&text)) > pager->left + pager->layout.width;
        text_free(&text);
    }
    return passes;
}

void pager_move(Pager *pager, ViewAction motion)
{
    if (motion == VIEW_LEFT) {
        pager->left -= MIN(pager->left, SIDEWAYS_STEP);
        return;
    }
    if (motion == VIEW_RIGHT) {
        pager->left += passes_right_edge(pager) ? SIDEWAYS_STEP : 0;
        return;
    }
    const int direction = (motion == VIEW_DOWN) - (motion == VIEW_UP);
    const size_t next = pager->chosen + (size_t)direction;
    if (direction && has_action(pager, pager->chosen) && choose_next(pager, next, direction)) {
        return;
    }
    const size_t page = MAX(pager->height, 2) - 1;
    pager->top = cursor_step(MIN(pager->top, last_top(pager)), last_top(pager) + 1, page, motion);
    if (direction) {
        choose_next(pager, next, direction);
    } else if (motion == VIEW_FIRST) {
        choose_next(pager, 0, 1);
    } else if (motion == VIEW_LAST) {
        choose_next(pager, pager->page.count - 1, -1);
    }
}

bool pager_search(Pager *pager, const char *wanted, int direction, bool again)
{
    const size_t count = pager->page.count;
    size_t line =
        pager->matched && in_view(pager, pager->matched - 1) ? pager->matched - 1 : pager->top;
    const size_t from = again && pager->matched ? line + count + (size_t)direction : line;
    if (!cursor_search(&pager->page, line_label, count, wanted, from, direction, &line)) {
        return false;
    }
    if (!in_view(pager, line)) {
        pager->top = line - MIN(line, pager->height / 3);
    }
    pager->matched = line + 1;
    pager->chosen = line;
    return true;
}

const char *pager_action(const Pager *pager)
{
    return has_action(pager, pager->chosen) ? pager->page.lines[pager->chosen].action : NULL;
}

void pager_free(Pager *pager)
{
    page_free(&pager->page);
    report_release(pager->source);
    *pager = (Pager){0};
}
