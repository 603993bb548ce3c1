#include "command/screen/view.h"

#include "base/suggest.h"
#include "command/command.h"

static const struct {
    const char *name, *summary;
} actions[VIEW_ACTION_COUNT] = {
    [VIEW_FEATURES] = {"features", "the list of columns"},
    [VIEW_MODELS] = {"models", "the list of models"},
    [VIEW_PARAMETERS] = {"parameters", "the model's parameters"},
    [VIEW_SCORES] = {"scores", "the scores"},
    [VIEW_FIT] = {"fit", "the tab of plots"},
    [VIEW_CURVE] = {"curve", "the tab with the validation curve"},
    [VIEW_COMPARE] = {"compare", "the tab with the last comparison"},
    [VIEW_MODEL] = {"model", "the tab with the fitted model"},
    [VIEW_DATA] = {"data", "the tab with the rows"},
    [VIEW_LOG] = {"log", "the tab with every command's output"},
    [VIEW_START] = {"start", "the list of tables to open"},
    [VIEW_HELP] = {"help", "the list of keys"},
    [VIEW_ROW] = {"row", "row N of the table, in the Data tab"},
    [VIEW_NEXT_PANE] = {"next-pane", "move the focus on"},
    [VIEW_PREVIOUS_PANE] = {"previous-pane", "move the focus back"},
    [VIEW_NEXT_TAB] = {"next-tab", "the tab to the right"},
    [VIEW_PREVIOUS_TAB] = {"previous-tab", "the tab to the left"},
    [VIEW_NEXT_PLOT] = {"next-plot", "the next kind of plot that suits the model"},
    [VIEW_PREVIOUS_PLOT] = {"previous-plot", "the kind before"},
    [VIEW_UP] = {"up", "a line up"},
    [VIEW_DOWN] = {"down", "a line down"},
    [VIEW_LEFT] = {"left", "step the parameter down, or scroll left"},
    [VIEW_RIGHT] = {"right", "step the parameter up, or scroll right"},
    [VIEW_PAGE_UP] = {"page-up", "a page up"},
    [VIEW_PAGE_DOWN] = {"page-down", "a page down"},
    [VIEW_FIRST] = {"first", "to the top"},
    [VIEW_LAST] = {"last", "to the bottom"},
    [VIEW_SEARCH] = {"search", "search the pane as you type"},
    [VIEW_NEXT_MATCH] = {"next-match", "repeat the search downwards"},
    [VIEW_PREVIOUS_MATCH] = {"previous-match", "repeat it upwards"},
    [VIEW_CHOOSE] = {"choose", "act on the line under the cursor"},
    [VIEW_TOGGLE] = {"toggle", "toggle the column under the cursor"},
    [VIEW_TARGET] = {"target", "make that column the target"},
    [VIEW_AGAINST] = {"against", "plot against that column"},
    [VIEW_SORT] = {"sort", "list the columns by association, by name, or as in the file"},
    [VIEW_APPLY] = {"apply", "run the command that was last recommended"},
    [VIEW_GLYPHS] = {"glyphs", "switch between ASCII and braille"},
    [VIEW_ZOOM] = {"zoom", "give the pane the whole screen, or take it back"},
    [VIEW_PROMPT] = {"prompt", "go to the prompt"},
    [VIEW_BACK] = {"back", "step back, out of the zoom, the help or a tab"},
    [VIEW_REDRAW] = {"redraw", "draw the screen afresh"},
};

static const char *action_keyword(size_t index, const char **summary)
{
    if (index >= VIEW_ACTION_COUNT) {
        return NULL;
    }
    *summary = actions[index].summary;
    return actions[index].name;
}

static bool find_action(const char *name, ViewAction *action, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (ViewAction each = 0; each < VIEW_ACTION_COUNT; each++) {
        if (text_equal(actions[each].name, name)) {
            *action = each;
            return true;
        }
        suggest_offer(&suggestion, actions[each].name);
    }
    suggest_error(&suggestion, "view", "`help view` lists them", error);
    return false;
}

static bool read_row(Call *call)
{
    if (call->words.count < 2 || !call->state->table) {
        return FAIL(call->error, "`view row` needs a table and a row number, as in `view row 12`");
    }
    const ParamSpec spec = {
        .name = "row", .kind = PARAM_INTEGER, .low = 1, .high = (double)call->state->table->rows};
    ParamValue row = {0};
    if (!param_parse(&spec, call->words.items[1].text, &row, call->error)) {
        return false;
    }
    report_field(call->report, "row", value_integer((size_t)row.number));
    param_free(&row);
    return true;
}

static bool run_view(Call *call)
{
    ViewAction action;
    if (!find_action(call->words.items[0].text, &action, call->error)) {
        return false;
    }
    if (action != VIEW_ROW && call->words.count > 1) {
        return FAIL(call->error, "nothing may follow `view %s`", actions[action].name);
    }
    report_field(call->report, "view", value_text(actions[action].name));
    return action != VIEW_ROW || read_row(call);
}

const Command view_command = {
    .name = "view",
    .usage = "WHAT [N]",
    .summary = "move about the screen",
    .details =
        "Shows a pane or tab, or acts on the pane that has the focus. The keys that move "
        "about the screen run this command, so `bind` can move them, and init.fsc can choose "
        "the first tab. Without panes it does nothing.\n\n"
        "  view curve\n"
        "  view row 120",
    .least_words = 1,
    .most_words = 2,
    .keyword = action_keyword,
    .turn = TURN_AT_ONCE,
    .run = run_view,
};

bool view_request(const Report *report, ViewRequest *request)
{
    if (!text_equal(report->command, view_command.name) || report->error.kind != ERROR_NONE) {
        return false;
    }
    const Value *row = report_find_field(report, "row");
    request->row = row ? (size_t)row->number - 1 : 0;
    Error unused;
    return find_action(report_find_field(report, "view")->text, &request->action, &unused);
}
