/* The keys in force, and the commands that they run. */
#include "command/screen/keys.h"
#include "tui/app.h"

static void draw(App *app, Rect inside)
{
    Pager *pager = &app->pagers[PANE_HELP];
    Report *report = report_new("help", "help keys");
    report_line(report, "Every key runs a command, which also works at the prompt and in a script. "
                        "Type :help for all the commands. Ctrl-C stops a job.");
    keys_describe(app->state, report);
    const Layout layout = result_layout(app, inside);
    pager_renew(pager, report, &layout);
    pager_add_report(pager, report, NULL);
    pager_draw(pager, inside, true, false, app->fine_lines);
    report_release(report);
}

const Pane help_pane = {
    .title = "Keys",
    .hints = "Esc:back  Down PgDn:scroll  /:search",
    .draw = draw,
};
