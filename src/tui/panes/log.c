/* Every command so far, with its output. */
#include "tui/app.h"

#include <stdlib.h>
#include <string.h>

/* Past either limit, the oldest entries go. */
enum { ENTRY_LIMIT = 500, ITEM_LIMIT = 4000000 };

static size_t count_items(const Report *report)
{
    size_t items = 0;
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        items += block->grid ? block->grid->rows * block->grid->column_count : 1;
        for (size_t s = 0; block->plot && s < block->plot->series_count; s++) {
            items += block->plot->series[s]->count;
        }
    }
    return items;
}

static void drop_oldest(App *app)
{
    Log *log = &app->log;
    size_t items = 0;
    for (size_t i = 0; i < log->count; i++) {
        items += log->entries[i].items;
    }
    if (log->count < ENTRY_LIMIT && items < ITEM_LIMIT) {
        return;
    }
    size_t dropped = 0;
    for (; log->count - dropped > ENTRY_LIMIT / 2 || items > ITEM_LIMIT / 2; dropped++) {
        items -= log->entries[dropped].items;
        report_release(log->entries[dropped].report);
    }
    log->count -= dropped;
    memmove(log->entries, log->entries + dropped, log->count * sizeof *log->entries);
    app->first_output -= MIN(app->first_output, dropped);
    pager_free(&app->pagers[PANE_LOG]);
    log->rendered = 0;
}

void log_add(App *app, Report *report)
{
    Log *log = &app->log;
    drop_oldest(app);
    *(LogEntry *)PUSH(log->entries, log->count) =
        (LogEntry){.report = report_retain(report), .items = count_items(report)};
    log->opening = log->count;
    log->at_top = false;
}

static void render_entry(Pager *pager, LogEntry *entry)
{
    if (pager->page.count > 0) {
        pager_add_line(pager, "", STYLE_PLAIN);
    }
    entry->line = pager->page.count;
    char *heading = text_format("> %s", entry->report->statement);
    pager_add_line(pager, heading, STYLE_HEADING);
    free(heading);
    const Report *report = entry->report;
    if (report->block_count == 1 && text_equal(report_headline(report), report->statement)) {
        render_notes(&pager->page, report, &pager->layout);
    } else {
        pager_add_report(pager, report, NULL);
    }
}

/* The entry at the top of the pane, counted from 1; 0 if there is none. */
static size_t entry_in_view(const Log *log, const Pager *pager)
{
    size_t entry = 0;
    while (entry < log->rendered && log->entries[entry].line <= pager->top) {
        entry++;
    }
    return entry;
}

static void draw(App *app, Rect inside)
{
    Log *log = &app->log;
    Pager *pager = &app->pagers[PANE_LOG];
    if (log->count == 0) {
        draw_notice(inside, "Each command and its output will appear here.", STYLE_FAINT);
        return;
    }
    Layout layout = result_layout(app, inside);
    layout.plot_height = (size_t)MIN(MAX(LINES / 2, 8), 26); /* steady as the status line grows */
    if (pager_renew(pager, NULL, &layout)) {
        log->opening = log->opening ? log->opening : entry_in_view(log, pager);
        log->rendered = 0;
    }
    for (; log->rendered < log->count; log->rendered++) {
        render_entry(pager, &log->entries[log->rendered]);
    }
    if (log->opening) {
        pager->top = pager->chosen = log->entries[log->opening - 1].line;
        pager->reach = log->at_top ? pager->top : pager->reach;
        log->opening = 0;
    }
    pager_draw(pager, inside, app_focused(app) == PANE_LOG, false, app->fine_lines);
}

void log_free(Log *log)
{
    for (size_t i = 0; i < log->count; i++) {
        report_release(log->entries[i].report);
    }
    free(log->entries);
}

const Pane log_pane = {
    .title = "Log",
    .hints = "Esc:back  z:zoom",
    .more_hints = "/:search",
    .draw = draw,
};
