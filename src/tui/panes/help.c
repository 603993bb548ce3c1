/* The keys in force, and the commands that they run. */
#include "command/screen/keys.h"
#include "tui/app.h"

static Report *describe_keys(const State *state)
{
    Report *report = report_new("help", "help keys");
    report_line(report, "Every key runs a command, which also works at the prompt and in a script. "
                        "Type `:help` for all the commands. Ctrl-C stops a job.");
    keys_describe(state, report);
    return report;
}

static void draw(App *app, Rect inside)
{
    Pager *pager = &app->pagers[PANE_HELP];
    Report *report = pager->source ? report_retain(pager->source) : describe_keys(app->state);
    const Layout layout = result_layout(app, inside);
    if (pager_renew(pager, report, &layout)) {
        pager_add_report(pager, report, NULL);
    }
    pager_draw(pager, inside, true, false, app->fine_lines);
    report_release(report);
}

const Pane help_pane = {
    .title = "Keys",
    .hints = "Esc:back  Down PgDn:scroll  /:search",
    .draw = draw,
};
