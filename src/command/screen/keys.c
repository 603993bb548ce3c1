#include "command/screen/keys.h"

#include "base/suggest.h"
#include "base/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const KeyBinding default_keys[] = {
    {"Tab", "view next-pane", "next pane"},
    {"Shift-Tab", "view previous-pane", "previous pane"},
    {"]", "view next-tab", "next tab"},
    {"[", "view previous-tab", "previous tab"},
    {"Enter", "view choose", "choose the model or row; type a value"},
    {"Space", "view toggle", "use this feature, or leave it out"},
    {"<", "simpler", "turn the complexity dial down"},
    {">", "richer", "turn the complexity dial up"},
    {"H", "holdout", "score on one held-out part"},
    {"B", "bootstrap", "score on bootstrap replicates"},
    {"K", "kfold", "score by K-fold cross-validation"},
    {"V", "curve", "validation curve"},
    {"L", "learning", "learning curve: the worth of more rows"},
    {"C", "compare", "compare every kind of model"},
    {"M", "auto", "build the best model for this table"},
    {"T", "tune", "search for the best parameters"},
    {"D", "diagnose", "overfit or underfit, with a remedy"},
    {"A", "view apply", "apply the remedy or model that was last offered"},
    {"I", "importance", "which features matter"},
    {"a", "toggle", "use all features, or none"},
    {"t", "view target", "make this column the target"},
    {"x", "view against", "plot against this column"},
    {"s", "view sort", "sort the features: association, name, file"},
    {"p", "view next-plot", "next kind of plot"},
    {"P", "view previous-plot", "previous kind of plot"},
    {"z", "view zoom", "zoom the pane, and back"},
    {"b", "view glyphs", "plot in ASCII or braille"},
    {"u", "undo", "undo the last change"},
    {"Ctrl-R", "redo", "redo it"},
    {"Down j", "view down", "move down"},
    {"Up k", "view up", "move up"},
    {"Left h", "view left", "step a parameter down; scroll left"},
    {"Right l", "view right", "step a parameter up; scroll right"},
    {"PgDn Ctrl-F", "view page-down", "a page down"},
    {"PgUp Ctrl-B", "view page-up", "a page up"},
    {"Home g", "view first", "to the top"},
    {"End G", "view last", "to the bottom"},
    {"/", "view search", "search the pane"},
    {"n", "view next-match", "next match"},
    {"N", "view previous-match", "previous match"},
    {"o", "view start", "open another table"},
    {":", "view prompt", "to the prompt; Esc comes back"},
    {"Esc", "view back", "back: out of the zoom, the help, a tab"},
    {"? F1", "view help", "this list"},
    {"Ctrl-L", "view redraw", "redraw the screen"},
    {"q", "quit", "quit"},
    {NULL, NULL, NULL},
};

const char *const key_names[] = {
    "Space", "Enter", "Tab",  "Shift-Tab", "Esc",  "Backspace", "Delete", "Insert", "Up", "Down",
    "Left",  "Right", "Home", "End",       "PgUp", "PgDn",      "F1",     "F2",     "F3", "F4",
    "F5",    "F6",    "F7",   "F8",        "F9",   "F10",       "F11",    "F12",    NULL};

static bool is_one_character(const char *text)
{
    if ((unsigned char)*text <= ' ') {
        return false;
    }
    unicode_next(&text);
    return *text == '\0';
}

static char *parse_control_key(char letter, Error *error)
{
    const int capital = toupper((unsigned char)letter);
    if (strchr("CZ", capital)) {
        error_set(error, "Ctrl-%c always %s; choose another key", capital,
                  capital == 'C' ? "stops the job" : "suspends fitscope");
        return NULL;
    }
    if (strchr("HIJM", capital)) {
        error_set(error, "terminals send Ctrl-%c for Backspace, Tab or Enter; choose another key",
                  capital);
        return NULL;
    }
    return text_format("Ctrl-%c", capital);
}

char *key_parse(const char *typed, Error *error)
{
    if (is_one_character(typed)) {
        return mem_string(typed);
    }
    if (strlen(typed) == 6 && strncasecmp(typed, "Ctrl-", 5) == 0 &&
        isalpha((unsigned char)typed[5])) {
        return parse_control_key(typed[5], error);
    }
    if (strncasecmp(typed, "Alt-", 4) == 0 && is_one_character(typed + 4)) {
        return text_format("Alt-%s", typed + 4);
    }
    Suggestion suggestion = {.typed = typed};
    for (const char *const *name = key_names; *name; name++) {
        if (strcasecmp(*name, typed) == 0) {
            return mem_string(*name);
        }
        suggest_offer(&suggestion, *name);
    }
    suggest_error(&suggestion, "key", "give one character, or a name like F5, Ctrl-T or Alt-x",
                  error);
    return NULL;
}

static const char *bound_command(const State *state, const char *key, size_t length)
{
    for (size_t i = 0; i < state->bound_keys.count; i++) {
        const char *bound = state->bound_keys.items[i];
        if (strlen(bound) == length && memcmp(bound, key, length) == 0) {
            return state->bound_commands.items[i];
        }
    }
    return NULL;
}

/* The name after the one that `names` starts with, or the end of the text. */
static const char *next_name(const char *names)
{
    names += strcspn(names, " ");
    return names + (*names == ' ');
}

const char *key_command(const State *state, const char *key)
{
    const size_t length = strlen(key);
    const char *bound = bound_command(state, key, length);
    if (bound) {
        return bound;
    }
    for (const KeyBinding *binding = default_keys; binding->keys; binding++) {
        for (const char *name = binding->keys; *name; name = next_name(name)) {
            if (strcspn(name, " ") == length && memcmp(name, key, length) == 0) {
                return binding->command;
            }
        }
    }
    return NULL;
}

void keys_describe(const State *state, Report *report)
{
    static const GridColumn columns[] = {
        {.key = "key", .title = "key"},
        {.key = "help", .title = "does"},
        {.key = "command", .title = "command", .drop_order = 1},
    };
    Grid *grid = report_grid(report, "keys", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t i = 0; i < state->bound_keys.count; i++) {
        grid_add_row(grid, (Value[]){value_text(state->bound_keys.items[i]),
                                     value_text("your own binding"),
                                     value_text(state->bound_commands.items[i])});
    }
    for (const KeyBinding *binding = default_keys; binding->keys; binding++) {
        Text names = {0};
        for (const char *name = binding->keys; *name; name = next_name(name)) {
            const size_t length = strcspn(name, " ");
            if (!bound_command(state, name, length)) {
                text_add(&names, "%s%.*s", names.length ? " " : "", (int)length, name);
            }
        }
        if (names.length) {
            grid_add_row(grid, (Value[]){value_text(names.chars), value_text(binding->help),
                                         value_text(binding->command)});
        }
        text_free(&names);
    }
}
