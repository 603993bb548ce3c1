/* Tables to open: the samples, generated data, and the files in this folder. */
#include "base/bundle.h"
#include "base/unicode.h"
#include "base/words.h"
#include "data/truth.h"
#include "tui/app.h"

#include <dirent.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FILE_LIMIT = 1000, LABEL_LIMIT = 40, HEADING_LINES = 2 };

static void add_opening(App *app, Opening opening)
{
    *(Opening *)PUSH(app->openings, app->opening_count) = opening;
}

static regex_t table_names; /* scandir() gives its filter no context */

static int looks_like_table(const struct dirent *entry)
{
    return regexec(&table_names, entry->d_name, 0, nullptr, 0) == 0;
}

static void add_files(App *app)
{
    struct dirent **entries = NULL;
    if (regcomp(&table_names,
                "^[^.].*\\.(csv|tsv|tab|data|dat|txt|arff|xlsx)(\\.(gz|xz|bz2|zst|zip))?$",
                REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) {
        return;
    }
    const int count = scandir(".", &entries, looks_like_table, alphasort);
    regfree(&table_names);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct stat facts;
        if (i < FILE_LIMIT && stat(name, &facts) == 0 && S_ISREG(facts.st_mode)) {
            Text command = {0};
            text_add(&command, "load ");
            words_quote(&command, name);
            add_opening(app, (Opening){mem_string(name),
                                       text_format("in this folder: %s",
                                                   number_bytes((double)facts.st_size).chars),
                                       text_take(&command)});
        }
        free(entries[i]);
    }
    free((void *)entries);
}

void start_list(App *app)
{
    start_free(app);
    app->cursors[PANE_START] = (Cursor){0};
    for (const SampleTable *sample = sample_tables; sample->name; sample++) {
        add_opening(app, (Opening){text_format(BUNDLE_PREFIX "%s", sample->name),
                                   mem_string(sample->about),
                                   text_format("load " BUNDLE_PREFIX "%s", sample->name)});
    }
    for (const Truth *const *truth = truths; *truth; truth++) {
        add_opening(app, (Opening){text_format("generate %s", (*truth)->name),
                                   mem_string((*truth)->summary),
                                   text_format("generate %s", (*truth)->name)});
    }
    add_files(app);
}

void start_free(App *app)
{
    for (size_t i = 0; i < app->opening_count; i++) {
        free(app->openings[i].label);
        free(app->openings[i].about);
        free(app->openings[i].command);
    }
    free(app->openings);
    app->openings = NULL;
    app->opening_count = 0;
}

static size_t count_openings(const App *app)
{
    return app->foreground.worker.busy && !app->state->table ? 0 : app->opening_count;
}

static void label_opening(const void *list, size_t index, Text *label)
{
    text_add(label, "%s", ((const App *)list)->openings[index].label);
}

static void draw(App *app, Rect inside)
{
    if (count_openings(app) == 0) {
        draw_notice(inside, app->foreground.running.commands, STYLE_FAINT);
        return;
    }
    draw_text(inside.top, inside.left + 1, inside.width - 1,
              "Choose a table and press Enter, or type `:load FILE`", A_NORMAL);
    const Cursor *cursor = &app->cursors[PANE_START];
    inside.top += inside.height > HEADING_LINES ? HEADING_LINES : 0;
    int width = 0;
    for (size_t i = 0; i < app->opening_count; i++) {
        width = MAX(width, (int)unicode_width(app->openings[i].label));
    }
    width = MIN(width, MIN(inside.width - 2, MAX(inside.width / 3, LABEL_LIMIT / 2)));
    for (size_t i = cursor->top; i < MIN(app->opening_count, cursor->top + cursor->height); i++) {
        const int y = inside.top + (int)(i - cursor->top);
        const attr_t line = list_line_look(app, PANE_START, i, y, inside);
        draw_text(y, inside.left + 1, width, app->openings[i].label, line | A_BOLD);
        draw_text(y, inside.left + width + 3, inside.width - width - 3, app->openings[i].about,
                  line);
    }
}

static const char *chosen_command(const App *app)
{
    const size_t at = app->cursors[PANE_START].at;
    return at < count_openings(app) ? app->openings[at].command : NULL;
}

static void explain(const App *app, Text *text)
{
    if (chosen_command(app)) {
        text_add(text, "Enter runs: %s", chosen_command(app));
    }
}

static void choose(App *app)
{
    if (chosen_command(app)) {
        app_request(app, chosen_command(app));
        app->focus = PANE_FEATURES;
    }
}

const Pane start_pane = {
    .title = "Open a table",
    .hints = "Up Down:move  Enter:open  /:search",
    .draw = draw,
    .count = count_openings,
    .heading_lines = HEADING_LINES,
    .label = label_opening,
    .explain = explain,
    .choose = choose,
};
